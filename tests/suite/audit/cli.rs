//! `swtree audit`, as a user runs it.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::audit::process::{IDLE, eventually, with_grandchild};
use crate::compiled::SAMPLER;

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
    replays(&["-q", "3"], 3);
    replays(&["--ising", "--lattice", "square:2,3", "--with", "field"], 2);
}

fn replays(models: &[&str], q: usize) {
    let folder = tempfile::tempdir().unwrap();
    let options =
        [&["--json", "--budget", "9000", "--mix-steps", "5", "--out", "it's here"], models].concat();
    let output = audit(folder.path(), &options, IDLE).output().unwrap();
    let report = json(&output);
    let finding = &report["findings"][0];
    assert_eq!((output.status.code(), &report["verdict"]), (Some(1), &"fail".into()));
    assert!(finding["test"] == "forgetting" && finding["model"]["q"] == q && report["alpha"] == 1e-6);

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
    let right = &format!("exec '{}'", SAMPLER.display())[..];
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
        assert_eq!(report["skipped"][0]["test"] == "forgetting", verdict != "fail");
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
        (&["--open"], IDLE, "needs --lattice"),
        (&["--with", "magnets"], IDLE, "negative, couplings"),
        (&["--lattice", "square:4", "--coupling", "-1", "--ising"], IDLE, "needs --beta"),
        (&["--energies"], IDLE, "without \"energies\""),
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

/// The first request of an audit.
fn first_request(folder: &Path, options: &str) -> Value {
    let options: Vec<_> = options.split(' ').collect();
    let output = audit(folder, &options, "head -n 1 > request.json").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("without an answer"), "{message}");
    serde_json::from_slice(&std::fs::read(folder.join("request.json")).unwrap()).unwrap()
}

#[test]
fn flags_choose_built_in_models_or_name_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let torus = "ising = true\nbeta = 0.3\ncoupling = -1.0\n[lattice]\nkind = 'square'\nsize = 3";
    std::fs::write(folder.path().join("torus.toml"), torus).unwrap();
    std::fs::write(
        folder.path().join("edge.toml"),
        "q = 3\nbeta = 1\n[graph]\nvertices = 2\nedges = [[0, 1]]",
    )
    .unwrap();
    let path = json!({"kind": "chain", "size": [2], "periodic": false});
    for (options, expected) in [
        (
            "--lattice chain:3,2 --open --ising",
            json!({"lattice": path, "starts": [[-1, -1]], "couplings": null}),
        ),
        ("--lattice chain:2 -q 3 --no-starts --with field", json!({"q": 3, "runs": 1, "starts": null})),
        ("--ising --with negative --max-vertices 2", json!({"pinned": [[1, -1]], "beta": 0.45})),
        (
            "--lattice chain --open --ising --beta 0.7 --field -0.5",
            json!({"beta": 0.7, "fields": [-0.5, -0.5]}),
        ),
        ("-d 1 --height 0 -q 2 --beta 1 --coupling 2", json!({"couplings": [2.0], "lattice": null})),
        (
            "--model torus.toml --lattice square --beta 0.1",
            json!({"beta": 0.1, "ising": true, "couplings": vec![-1.0; 18]}),
        ),
        (
            "--model edge.toml --model edge.toml -q 2,3 --with fields",
            json!({"q": 3, "fields": vec![[0.0; 3]; 2]}),
        ),
    ] {
        let request = first_request(folder.path(), options);
        assert!(
            expected.as_object().unwrap().iter().all(|(key, value)| request[key] == *value),
            "{options}: {request}"
        );
    }
}

#[test]
fn a_pass_names_the_flags_that_would_try_more() {
    let folder = tempfile::tempdir().unwrap();
    let right = format!("exec '{}'", SAMPLER.display());
    let options = ["--json", "--budget", "20000", "--lattice", "square:2,3"];
    let report = json(&audit(folder.path(), &options, &right).output().unwrap());
    assert_eq!(report["untried"][0], json!({"what": "negative couplings", "option": "--with negative"}));
    assert_eq!((&report["verdict"], &report["untried"][5]["option"]), (&json!("pass"), &json!("--energies")));
}
