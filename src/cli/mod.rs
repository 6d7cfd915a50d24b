//! The command line: arguments, tables and JSON. No mathematics lives here.

mod answer;
mod audit;
mod baseline;
mod check;
mod embed;
mod entropy;
mod gap;
mod matrix;
mod mix;
mod model;
mod output;
mod proof;
mod questions;
mod sample;
mod samples;
mod saving;
mod signals;
mod spectrum;
mod table;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
use output::Context;

use crate::error::ensure;
use crate::progress::Monitor;
use crate::{Error, Result, limits};

/// Checks "The Swendsen-Wang Dynamics on Trees" by computation, and audits Potts and Ising samplers
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "\
Examples:
  swtree check
  swtree prove -d 2 -q 2 --beta all --gap 1/3
  swtree gap -d 2 --height 20 -q 2 --beta 1.2 --chain sw
  swtree audit -- python3 sampler.py

Exit status: 0 success; 1 an unexpected verdict, no proof, a failed or inconclusive audit, or a changed baseline; 2 bad input or a job past a limit."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// The seed of everything random
    #[arg(long, global = true, default_value_t = 0, allow_hyphen_values = true, help_heading = "General")]
    seed: u64,
    /// The threads to use; no result depends on it [default: all cores]
    #[arg(long, global = true, value_name = "N", allow_hyphen_values = true, help_heading = "General")]
    threads: Option<usize>,
}

#[derive(Debug, Subcommand)]
enum Command {
    Check(check::Args),
    Prove(proof::Prove),
    Verify(proof::Verify),
    Gap(gap::Args),
    Spectrum(spectrum::Args),
    Mix(mix::Args),
    Entropy(entropy::Args),
    Vm(questions::Vm),
    Solve(questions::Solve),
    Sample(sample::Args),
    Thresholds(questions::Thresholds),
    Embed(embed::Args),
    Audit(audit::Args),
}

/// Whether all was as expected.
fn run(cli: &Cli, arguments: &[OsString]) -> Result<bool> {
    let in_range = cli.threads.is_none_or(|threads| (1..=limits::THREADS).contains(&threads));
    ensure!(in_range, Invalid, "--threads must be from 1 to {}", limits::THREADS);
    let context = Context::new(cli.json, cli.seed);
    cli.threads.into_iter().fold(context.monitor(), Monitor::threads).run(|| match &cli.command {
        Command::Check(args) => check::run(args, &context),
        Command::Prove(args) => args.run(&context),
        Command::Verify(args) => args.run(&context),
        Command::Gap(args) => gap::run(args, &context),
        Command::Audit(args) => audit::run(args, &arguments[1..], &context),
        Command::Mix(args) => args.run(&context).map(|()| true),
        Command::Entropy(args) => args.run(&context).map(|()| true),
        Command::Vm(args) => args.run(&context).map(|()| true),
        Command::Solve(args) => args.run(&context).map(|()| true),
        Command::Thresholds(args) => args.run(&context).map(|()| true),
        Command::Sample(args) => sample::run(args, &context).map(|()| true),
        Command::Spectrum(args) => spectrum::run(args, &context).map(|()| true),
        Command::Embed(args) => embed::run(args, &context).map(|()| true),
    })
}

/// Runs the program, and gives its exit status. The first of the `arguments` is its name.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => run(&cli, &arguments),
        Err(help) if !help.use_stderr() || arguments.len() == 1 => help.exit(),
        // The first paragraph names the cause; the rest is usage.
        Err(error) => {
            let text = error.to_string();
            let cause = text.split("\n\n").take_while(|part| {
                !part.starts_with("Usage:") && !part.starts_with("For more") && !part.contains("as a value")
            });
            Err(Error::Invalid(cause.flat_map(str::split_whitespace).skip(1).collect::<Vec<_>>().join(" ")))
        }
    };
    match outcome {
        Ok(as_expected) => u8::from(!as_expected),
        Err(error) => {
            output::complain(&error);
            2
        }
    }
}
