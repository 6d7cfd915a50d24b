//! The program, as its users run it.

mod check;
mod commands;
mod entropy;
mod files;
mod gap;
mod heights;
#[cfg(target_os = "linux")]
mod limits;
mod mix;
mod odd_values;
mod proofs;
mod reference;
mod refusals;
mod sample;
#[cfg(unix)]
mod saving;
mod systems;

use std::process::Output;
use std::time::Duration;

use assert_cmd::Command;
use serde_json::Value;

use crate::compiled;

/// Runs a command line whose words have no spaces; SAMPLER is a right sampler of the audit's protocol.
/// The time limit only turns a hang into a failure.
fn run(line: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_swtree"))
        .args(
            line.split_whitespace()
                .map(|word| if word == "SAMPLER" { compiled::SAMPLER.as_os_str() } else { word.as_ref() }),
        )
        .timeout(Duration::from_secs(900))
        .output()
        .unwrap()
}

fn text(line: &str) -> String {
    let output = run(line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn json(line: &str) -> Value {
    serde_json::from_str(&text(&format!("{line} --json"))).unwrap()
}
