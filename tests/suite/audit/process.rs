//! Samplers in other processes: the protocol, and every way of breaking it.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use swtree::audit::{Audit, Auditee, Driver, Process, Report, Request, Test};
use swtree::{Error, Result};

use crate::audit::samplers::model;

/// Answers each request with its starts.
pub const IDLE: &str = r#"while read -r line; do printf '{"states":%s\n' "${line#*\"starts\":}"; done"#;

fn spawn(script: &str, seconds: f64) -> Process {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    Process::spawn(command, Duration::from_secs_f64(seconds)).unwrap()
}

fn audit(script: &str, seconds: f64) -> Result<Report> {
    let models = vec![model(2, 0.9, &[[0, 1]], &[])];
    Audit { models, budget: Some(4000), mix_steps: 5, ..Audit::default() }.run(spawn(script, seconds))
}

#[track_caller]
fn assert_misbehaves(script: &str, seconds: f64, phrases: &[&str]) {
    let Err(Error::Sampler(message)) = audit(script, seconds) else { panic!("{script} was not refused") };
    assert!(phrases.iter().all(|phrase| message.contains(phrase)) && message.len() < 3000, "{message}");
}

/// Waits for something that must come, for far longer than it should take.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(began.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A script that starts a process which holds the named pipe `fifo` open for as long as it lives.
pub fn with_grandchild(fifo: &Path, rest: &str) -> String {
    assert!(Command::new("mkfifo").arg(fifo).status().unwrap().success());
    format!("exec 3>'{}'; sleep 1000 & {rest}", fifo.display())
}

#[test]
fn a_request_is_one_line_with_the_documented_fields() {
    let potts = model(2, 0.9, &[[0, 1], [1, 2]], &[(2, 0)]).potts().unwrap();
    let starts = [vec![0, 1, 0], vec![1, 1, 0]];
    let request = Request::new(&potts, 1, 7, &starts);
    let line = r#"{"q":2,"beta":0.9,"vertices":3,"edges":[[0,1],[1,2]],"pinned":[[2,0]],"steps":1,"seed":7,"starts":[[0,1,0],[1,1,0]]}"#;
    let answer = r#"{"note": "extra keys are allowed", "states": [[0, 0, 0], [1, 0, 0]]}"#;
    let script = format!(r#"read -r line; [ "$line" = '{line}' ] && printf '%s\r\n' '{answer}'"#);
    assert_eq!(spawn(&script, 60.0).answer(&request), Ok(vec![vec![0, 0, 0], vec![1, 0, 0]]));
}

#[test]
fn spins_may_be_floats_or_booleans_and_blank_lines_are_skipped() {
    let potts = model(3, 0.9, &[[0, 1], [1, 2]], &[]).potts().unwrap();
    let starts = [vec![0; 3], vec![0; 3]];
    let request = Request::new(&potts, 1, 7, &starts);
    let answer = r#"{"states": [[1.0, -0.0, 2.000e+00], [true, false, 2]]}"#;
    let mut sampler =
        spawn(&format!(r"while read -r line; do printf '\n \t\r\n%s\n\n' '{answer}'; done"), 60.0);
    (0..3).for_each(|_| assert_eq!(sampler.answer(&request), Ok(vec![vec![1, 0, 2]; 2])));
    assert_misbehaves("yes ''", 60.0, &["bytes of blank lines"]);
    assert_misbehaves("echo; echo", 60.0, &["without an answer"]);
    for spin in ["null", "\"1\"", "1e300", "1.0000001"] {
        assert_misbehaves(&format!(r#"echo '{{"states": [[0, {spin}]]}}'"#), 60.0, &["expected a spin"]);
    }
}

#[test]
fn a_wrong_sampler_that_keeps_the_protocol_gets_a_finding() {
    let chatty = format!("yes log | head -n 100000 >&2; {IDLE}");
    assert_eq!(audit(&chatty, 60.0).unwrap().finding.unwrap().test, Test::Forgetting);
    let ising = audit(r#"read -r line; echo '{"states": [[-1, 1]]}'"#, 60.0).unwrap().finding.unwrap();
    assert!(ising.test == Test::Validity && ising.seen.contains("[-1, 1]"));
}

#[test]
fn crashes_are_reported_with_the_end_of_standard_error() {
    assert_misbehaves(
        "seq 100000 >&2; echo last words >&2; exit 3",
        60.0,
        &["status: 3", "100000\n  last words"],
    );
    assert_misbehaves("read -r line; kill -9 $$", 60.0, &["signal: 9", "standard error is empty"]);
    assert_misbehaves(r#"read -r line; echo '{"states": [[0, 0]]}'"#, 60.0, &["status: 0", "request 2"]);
    assert_misbehaves("exec >&-; sleep 1000", 60.0, &["closed its standard output"]);
    let missing = Process::spawn(Command::new("./no such sampler"), Duration::MAX).err().unwrap();
    assert!(missing.to_string().starts_with("cannot start \"./no such sampler\""));
}

#[test]
fn bad_answers_are_quoted() {
    let says = |answer: &str| format!("while read -r line; do printf '{answer}\\n'; done");
    assert_misbehaves(&says("Loading\\033[0m"), 60.0, &["printed `Loading [0m`"]);
    assert_misbehaves(&says(r#"{"states": [[0.5, 1]]}"#), 60.0, &["floating point"]);
    assert_misbehaves(&says(r#"{"spins": [[0, 1]]}"#), 60.0, &["missing field `states`"]);
    assert_misbehaves(&says(r#"{"states": []}"#), 60.0, &["1 state(s) with 0"]);
    assert_misbehaves(&says(r#"{"states": [[0]]}"#), 60.0, &["length 1", "all 2 vertices"]);
    assert_misbehaves(&says("\\377\\376"), 60.0, &["printed `\u{fffd}"]);
    assert_misbehaves(r#"yes '{"states": [[0, 1]]}'"#, 60.0, &["state(s) with 1"]);
}

#[test]
fn floods_and_hangs_end() {
    assert_misbehaves("yes 0, | tr -d '\\n'", 60.0, &["without ending the line", "`0,0,0,"]);
    assert_misbehaves("yes noise >&2", 60.0, &["flooded standard error", "\n  noise"]);
    assert_misbehaves("sleep 1000", 0.2, &["no answer in 0.2 s"]);
    assert_misbehaves("while printf ' '; do sleep 0.01; done", 0.2, &["no answer in 0.2 s"]);
}

#[test]
fn a_request_larger_than_a_pipe_does_not_block_on_a_sampler_that_never_reads() {
    let potts = model(2, 0.9, &[[0, 1]], &[]).potts().unwrap();
    let starts = vec![vec![0, 1]; 200_000];
    let request = Request::new(&potts, 1, 0, &starts);
    assert!(spawn("sleep 1000", 0.2).answer(&request).unwrap_err().to_string().contains("no answer"));
}

#[test]
fn nothing_that_the_sampler_started_is_left_running() {
    for rest in [IDLE, "exit 1", "wait"] {
        let folder = tempfile::tempdir().unwrap();
        let fifo = folder.path().join("fifo");
        let script = with_grandchild(&fifo, rest);
        let reader = std::thread::spawn(|| std::fs::read(fifo));
        assert_eq!(audit(&script, if rest == "wait" { 2.0 } else { 60.0 }).is_ok(), rest == IDLE);
        eventually(|| reader.is_finished().then_some(()));
    }
}

#[test]
fn a_driver_batches_its_starts_and_refuses_a_state_that_is_none() {
    let (model, starts) = (model(2, 0.9, &[[0, 1]], &[(1, 1)]), vec![vec![0, 1]; 40_000]);
    let mut seeds = Vec::new();
    let mut idle = |request: &Request| {
        seeds.push(request.seed);
        Ok(request.starts.to_vec())
    };
    assert!(Driver::new(&mut idle, &model, 0).unwrap().advance(1, &starts) == Ok(starts.clone()));
    assert!(seeds.len() == 2 && seeds[0] != seeds[1]);
    let mut zeros = spawn(r#"read -r line; echo '{"states": [[0, 0]]}'"#, 60.0);
    let refusal = Driver::new(&mut zeros, &model, 0).unwrap().advance(1, &starts[..1]);
    assert!(matches!(refusal, Err(Error::Sampler(why)) if why.contains("vertex 1 is pinned")));
}
