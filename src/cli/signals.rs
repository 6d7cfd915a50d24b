//! What is done before Ctrl-C, a request to end or a hang-up takes its usual course.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;

type Hook = Box<dyn FnOnce() + Send>;

/// `None` until signals are watched.
static HOOKS: Mutex<Option<Vec<Hook>>> = Mutex::new(None);

/// Takes a lock whatever became of the thread that had it last.
pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes something, and with it a hook that is run if a signal ends the program. No signal acts in between.
pub(super) fn guarded<T, H: FnOnce() + Send + 'static>(make: impl FnOnce() -> Result<(T, H)>) -> Result<T> {
    let mut hooks = lock(&HOOKS);
    if hooks.is_none() {
        watch()?;
    }
    let hooks = hooks.get_or_insert_default();
    let (made, hook) = make()?;
    hooks.push(Box::new(hook));
    Ok(made)
}

#[cfg(unix)]
fn watch() -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::low_level::emulate_default_handler;

    // `nohup` has the program ignore a hang-up, and that must stay so.
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads the present one into it.
    let is_ignored = |signal| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    let watched = [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(watched)
        .map_err(|error| crate::Error::Invalid(format!("cannot watch for signals: {error}")))?;
    std::thread::spawn(move || {
        for (signal, earlier) in signals.forever().zip(0..) {
            // A second signal does not wait for the hooks.
            std::thread::spawn(move || {
                let mut hooks = (earlier == 0).then(|| lock(&HOOKS));
                hooks.iter_mut().flat_map(|hooks| hooks.take()).flatten().rev().for_each(|hook| hook());
                emulate_default_handler(signal)
            });
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn watch() -> Result<()> {
    Ok(())
}
