//! Runs a long call without the interpreter's lock, and stops it on Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::prelude::*;
use serde::Serialize;
use swtree::Error;
use swtree::progress::Monitor;

/// How long a signal may wait to be seen.
const PATIENCE: Duration = Duration::from_millis(50);

pyo3::import_exception!(swtree._errors, InvalidInput);
pyo3::import_exception!(swtree._errors, Unsupported);
pyo3::import_exception!(swtree._errors, TooLarge);
pyo3::import_exception!(swtree._errors, SamplerError);

/// An exception, raised by Python code or standing for an error of the library.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let cause = error.to_string();
        Self(match error {
            Error::Invalid(_) => InvalidInput::new_err(cause),
            Error::TooLarge(_) => TooLarge::new_err(cause),
            Error::Sampler(_) => SamplerError::new_err(cause),
            _ => Unsupported::new_err(cause),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(exception: PyErr) -> Self {
        Self(exception)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

pub fn json(result: &impl Serialize) -> Result<String> {
    serde_json::to_string(result).map_err(|error| Error::Invalid(error.to_string()).into())
}

type Task = Box<dyn FnOnce(Python<'_>) + Send>;

/// The Python thread that started a job. Users' functions run there, where their thread-local state and Ctrl-C are.
pub struct Caller(Sender<Task>);

impl Caller {
    pub fn call<T: Send + 'static>(
        &self,
        task: impl FnOnce(Python<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = mpsc::channel();
        // If the caller has been interrupted the task is dropped, and `answer` with it.
        _ = self.0.send(Box::new(move |py| _ = answer.send(task(py))));
        answered.recv().unwrap_or_else(|_| Err(Error::Cancelled.into()))
    }
}

/// The threads and the seed, which every long call takes.
#[derive(Clone, Copy, FromPyObject)]
#[pyo3(from_item_all)]
pub struct Job {
    threads: Option<usize>,
    pub seed: u64,
}

impl Job {
    /// Runs `work` on threads of its own, while this one serves its calls into Python and watches for signals.
    pub fn run<T: Send>(self, py: Python<'_>, work: impl FnOnce(&Caller) -> Result<T> + Send) -> Result<T> {
        let monitor = &self.threads.into_iter().fold(Monitor::new().with_heartbeat(), Monitor::threads);
        py.detach(|| {
            let (sender, tasks) = mpsc::channel::<Task>();
            std::thread::scope(|scope| {
                let worker = scope.spawn(move || monitor.run(move || Ok(work(&Caller(sender)))));
                let interruption = loop {
                    match tasks.recv_timeout(PATIENCE) {
                        Ok(task) => Python::attach(task),
                        Err(RecvTimeoutError::Disconnected) => break Ok(()),
                        Err(RecvTimeoutError::Timeout) => {
                            if let Err(signal) = Python::attach(|py| py.check_signals()) {
                                monitor.cancel();
                                break Err(signal);
                            }
                        }
                    }
                };
                drop(tasks);
                let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                interruption?;
                result?
            })
        })
    }
}
