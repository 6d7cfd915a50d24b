//! Watching a long computation, and stopping it.

use std::cell::OnceCell;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::error::ensure;
use crate::{Error, Result, limits};

const STACK_BYTES: usize = 16 << 20;
/// Between the lines of a heartbeat.
const BEAT: Duration = Duration::from_secs(30);

type Listener = dyn Fn(&str) + Send + Sync;

thread_local! {
    /// The monitor that this thread works for. Only the threads that [`Monitor::run`] starts have one.
    static EMPLOYER: OnceCell<Monitor> = const { OnceCell::new() };
}

/// Runs calls on threads of their own, hears of their progress, and can cancel them.
///
/// Calls under different monitors do not affect each other. A clone is a handle on the same monitor.
///
/// ```
/// use swtree::progress::Monitor;
/// use swtree::{Boundary, Chain, Error, Method, Model, gap};
///
/// let model = Model::tree(2, 20, 2, 1.2, Boundary::Mono)?;
/// let monitor = Monitor::new().on_progress(|line| eprintln!("{line}"));
/// // Any thread may do this, at any time.
/// monitor.clone().cancel();
/// assert_eq!(monitor.run(|| gap(&model, &Chain::Sw, Method::Bounds, 0)).err(), Some(Error::Cancelled));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    listener: Option<Arc<Listener>>,
    threads: Option<usize>,
    is_cancelled: Arc<AtomicBool>,
}

impl Monitor {
    /// A monitor that nobody listens to, with a thread for each core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sends progress to `listener`, one short line at a time.
    pub fn on_progress(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Writes the latest progress to standard error every half minute, for as long as the monitor lasts. So a log
    /// shows that a long job is alive.
    pub fn with_heartbeat(self) -> Self {
        let latest = Arc::new(Mutex::new(String::new()));
        let (start, watched, (alive, dropped)) = (Instant::now(), latest.clone(), mpsc::channel::<()>());
        std::thread::spawn(move || {
            while dropped.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                let (seconds, line) =
                    (start.elapsed().as_secs(), watched.lock().map(|it| it.clone()).unwrap_or_default());
                _ = writeln!(
                    std::io::stderr(),
                    "note: a long job, which may take minutes; {seconds} s so far{line}"
                );
            }
        });
        self.on_progress(move |line| {
            // The thread ends when this is dropped.
            let _alive = &alive;
            _ = latest.lock().map(|mut latest| *latest = format!(": {line}"));
        })
    }

    /// Sets the number of threads, which changes no result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Makes every call under this monitor, now or later, end soon with [`Error::Cancelled`].
    ///
    /// The job's stack is unwound, so what it was changing, such as a sampler, may be left in the middle of a step.
    /// In a program built with `panic = "abort"` the job runs to its end first.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Runs `job` and waits for it.
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if let Some(threads) = self.threads {
            ensure!(threads > 0, Invalid, "a job needs at least one thread");
            ensure!(threads <= limits::THREADS, TooLarge, "a job has at most {} threads", limits::THREADS);
        }
        let monitor = self.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0))
            .stack_size(STACK_BYTES)
            .start_handler(move |_| EMPLOYER.with(|employer| _ = employer.set(monitor.clone())))
            .build()
            .map_err(|error| Error::Invalid(format!("cannot start threads: {error}")))?;
        let ran = panic::catch_unwind(AssertUnwindSafe(|| {
            pool.install(|| {
                checkpoint();
                job()
            })
        }));
        match ran {
            Err(cause) if !cause.is::<Cancellation>() => panic::resume_unwind(cause),
            Ok(result) if !self.is_cancelled() => result,
            _ => Err(Error::Cancelled),
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// What a cancelled job unwinds with. Unlike an error, it needs no `Result` in the inner loops, and no caller can
/// mistake it for a method's refusal and answer by a weaker one.
struct Cancellation;

/// Leaves the job if it is cancelled. Every loop that can last comes by here, or by [`report`], a few times a second.
pub(crate) fn checkpoint() {
    if cfg!(panic = "unwind") && EMPLOYER.with(|employer| employer.get().is_some_and(Monitor::is_cancelled)) {
        panic::resume_unwind(Box::new(Cancellation));
    }
}

/// A [`checkpoint`] that also says what is being done. The line is only formed if someone listens.
pub(crate) fn report(line: impl FnOnce() -> String) {
    checkpoint();
    EMPLOYER.with(|employer| {
        if let Some(listener) = employer.get().and_then(|monitor| monitor.listener.as_ref()) {
            listener(&line());
        }
    });
}
