//! Word of what a long computation is doing, for a front end to show.

use std::sync::OnceLock;

type Listener = Box<dyn Fn(&str) + Send + Sync>;

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// Sends the progress of all later computations to `listener`, one short line at a time. The first
/// listener stays for the life of the process.
pub fn on_progress(listener: impl Fn(&str) + Send + Sync + 'static) {
    LISTENER.get_or_init(|| Box::new(listener));
}

/// Reports a line. It is only formed if someone listens.
pub(crate) fn report(line: impl FnOnce() -> String) {
    if let Some(listener) = LISTENER.get() {
        listener(&line());
    }
}
