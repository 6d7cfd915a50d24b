//! `swtree audit`, as a user runs it.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::process::{IDLE, eventually, with_grandchild};

const PROGRAM: &str = env!("CARGO_BIN_EXE_swtree");

fn audit(folder: &Path, options: &[&str], script: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).arg("audit").args(options).args(["--", "sh", "-c", script]);
    command
}

fn json(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_finding_exits_with_1_and_its_replay_command_gives_it_again() {
    let folder = tempfile::tempdir().unwrap();
    let options = ["--json", "--budget", "9000", "--mix-steps", "5", "-q", "3", "--out", "it's here"];
    let output = audit(folder.path(), &options, IDLE).output().unwrap();
    let report = json(&output);
    let finding = &report["findings"][0];
    assert_eq!((output.status.code(), &report["verdict"]), (Some(1), &"fail".into()));
    assert!(finding["test"] == "forgetting" && finding["model"]["q"] == 3 && report["alpha"] == 1e-6);

    let replay = finding["replay"].as_str().unwrap();
    assert!(replay.contains("--model"), "{replay}");
    let replay = replay.replacen("swtree audit", "\"$0\" audit --json", 1);
    let again = Command::new("sh").current_dir(&folder).args(["-c", &replay, PROGRAM]).output().unwrap();
    assert_eq!(&json(&again)["findings"][0]["seen"], &finding["seen"]);
}

#[test]
fn only_a_pass_exits_with_0() {
    let folder = tempfile::tempdir().unwrap();
    let frozen = "q = 2\nbeta = 700\n[tree]\narity = 2\nheight = 0\nboundary = [0, 1]";
    std::fs::write(folder.path().join("frozen.toml"), frozen).unwrap();
    let right = concat!("exec python3 '", env!("CARGO_MANIFEST_DIR"), "/examples/python/sampler.py'");
    for (options, script, status, verdict) in [
        (&["--json", "--budget", "40000"][..], right, 0, "pass"),
        (&["--json", "--budget", "1000"], IDLE, 1, "fail"),
        (&["--json", "--budget", "1000", "--model", "frozen.toml"], right, 1, "inconclusive"),
    ] {
        let output = audit(folder.path(), options, script).output().unwrap();
        let report = json(&output);
        assert!(output.status.code() == Some(status) && report["verdict"] == verdict, "{report}");
        assert_eq!(report["findings"][0].is_object(), verdict == "fail");
        assert_eq!(report["doubt"].is_string(), verdict == "inconclusive");
        assert_eq!(report["skipped"][0]["test"], "forgetting");
    }
}

#[test]
fn misbehaviour_and_bad_options_exit_with_2() {
    let folder = tempfile::tempdir().unwrap();
    for (options, script, why) in [
        (&[][..], "echo out of luck >&2; exit 1", "out of luck"),
        (&["--timeout", "0.1"], "sleep 1000", "no answer in 0.1 s"),
        (&["--timeout", "-1"], IDLE, "positive"),
        (&["--alpha", "1"], IDLE, "between 0 and 1"),
        (&["--model", "missing.toml"], IDLE, "missing.toml"),
    ] {
        let output = audit(folder.path(), options, script).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(why), "{message}");
    }
}

#[test]
fn a_signal_takes_the_sampler_down_too() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    let mut swtree = audit(folder.path(), &[], &with_grandchild(&fifo, "wait")).spawn().unwrap();
    // Opening the pipe waits for the sampler to start.
    let mut pipe = std::fs::File::open(fifo).unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -TERM {}", swtree.id())]).status().unwrap().success()
    );
    assert_eq!(swtree.wait().unwrap().signal(), Some(15));
    let reader = std::thread::spawn(move || std::io::copy(&mut pipe, &mut std::io::sink()));
    eventually(|| reader.is_finished().then_some(()));
}
