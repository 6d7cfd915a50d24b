//! The limit on memory, and what signals leave behind.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::share::share;

/// The status of a command line that may hold 4 GiB of data, and a little for stacks and the allocator.
fn capped(line: &str) -> Option<i32> {
    let script =
        format!("ulimit -d 4600000 && exec {} {line} --ising --beta 0.3", env!("CARGO_BIN_EXE_swtree"));
    Command::new("sh").args(["-c", &script]).output().unwrap().status.code()
}

#[test]
#[ignore = "slow: fills the memory limit several times"]
fn jobs_just_inside_the_memory_limit_run_and_those_just_outside_are_refused() {
    for (line, inside) in share([
        ("solve --field 0.1 --lattice chain:", 14_300_000),
        ("solve --open --lattice chain:", 13_400_000),
        ("sample --steps 1 --start gibbs --open --lattice chain:", 13_400_000),
        ("sample --steps 1 --start mono --open --chain tiled:2 --lattice chain:", 22_000_000),
        ("sample --steps 1 --start mono --chain rc-sw --lattice chain:", 33_000_000),
        ("sample --steps 1 --start mono --chain glauber --lattice chain:", 48_000_000),
    ]) {
        assert_eq!(
            [inside, inside + inside / 10].map(|n| capped(&format!("{line}{n}"))),
            [Some(0), Some(2)],
            "{line}"
        );
    }
}

#[test]
#[ignore = "slow: fills the memory limit"]
fn an_edge_list_just_inside_the_memory_limit_is_read_and_one_just_outside_is_refused() {
    for (n, status) in [(14_000_000, 0), (15_400_000, 2)] {
        let mut ring = std::io::BufWriter::new(tempfile::NamedTempFile::new().unwrap());
        (0..n).for_each(|u| writeln!(ring, "{u} {}", (u + 1) % n).unwrap());
        let ring = ring.into_inner().unwrap();
        assert_eq!(capped(&format!("sample --steps 1 --graph {}", ring.path().display())), Some(status));
    }
}

fn started(line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_swtree"));
    command.args(line.split(' ')).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn an_interrupted_run_saves_its_states_so_far() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["run.npy", "run.npz"] {
        let (model, file) =
            ("--ising --lattice square:8 --beta 0.3", folder.path().join(name).display().to_string());
        let mut run = started(&format!("sample {model} --steps 30000000 --states {file}"));
        let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
        assert!(lines.nth(100).is_some());
        kill_process(Pid::from_child(&run), Signal::INT).unwrap();
        assert!(!run.wait().unwrap().success());
        let report = super::run(&format!("audit {model} --samples {file} --json")).stdout;
        assert!(
            serde_json::from_slice::<serde_json::Value>(&report).unwrap()["samples"].as_u64() >= Some(100)
        );
    }
    assert_eq!(
        super::run("sample --lattice chain:3 -q 2 --beta 1 --steps 1 --states a.npy.gz").status.code(),
        Some(2)
    );
}

#[test]
fn a_hang_up_ends_the_sampler_too() {
    let folder = tempfile::tempdir().unwrap();
    let [script, pipe] = ["sampler.sh", "alive"].map(|name| folder.path().join(name).display().to_string());
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::fs::write(&script, format!("exec sleep 600 3> {pipe}")).unwrap();
    let mut audit = started(&format!("audit -- sh {script}"));
    // Opening waits for the sampler to start, and reading for it to end.
    let mut alive = std::fs::File::open(&pipe).unwrap();
    kill_process(Pid::from_child(&audit), Signal::HUP).unwrap();
    let (done, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || done.send(std::io::copy(&mut alive, &mut std::io::sink()).is_ok()));
    assert!(!audit.wait().unwrap().success());
    assert_eq!(ended.recv_timeout(std::time::Duration::from_secs(60)), Ok(true));
}
