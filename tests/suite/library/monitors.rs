//! Watching and cancelling long calls.

use std::sync::{Arc, Barrier, Mutex};

use swtree::progress::Monitor;
use swtree::{Boundary, Chain, Error, Method, Model, gap, spatial_mixing};

#[test]
fn a_call_stops_at_its_next_step_and_leaves_other_monitors_alone() {
    let (lines, both_run) = (Arc::new(Mutex::new(Vec::new())), Barrier::new(2));
    let listening = |name: &'static str, handle: Option<Monitor>, monitor: Monitor| {
        let lines = lines.clone();
        monitor.threads(1).on_progress(move |line| {
            lines.lock().unwrap().push((name, line.to_string()));
            handle.iter().for_each(Monitor::cancel);
        })
    };
    let handle = Monitor::new();
    let (stopped, other) =
        (listening("stopped", Some(handle.clone()), handle), listening("other", None, Monitor::new()));
    let model = Model::tree(2, 2, 3, 1.2, Boundary::Random(1)).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let found = stopped.run(|| {
                both_run.wait();
                gap(&model, &Chain::Sw, Method::Lanczos, 0)
            });
            assert_eq!(found.err(), Some(Error::Cancelled));
        });
        let found = other.run(|| {
            both_run.wait();
            spatial_mixing(&Model::tree(2, 20, 2, 1.2, Boundary::Mono)?, 2)
        });
        assert!(found.is_ok());
    });
    let lines = lines.lock().unwrap();
    let heard = |name| lines.iter().filter(move |line| line.0 == name).map(|line| &line.1);
    assert_eq!(heard("stopped").count(), 1);
    assert!(heard("other").count() > 1 && heard("other").all(|line| !line.contains("Lanczos")));
}

#[test]
#[should_panic = "a bug of the caller's"]
fn a_panic_is_not_taken_for_a_cancellation() {
    let _ = Monitor::new().run::<()>(|| panic!("a bug of the caller's"));
}
