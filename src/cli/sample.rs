//! `swtree sample`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::model::ModelArgs;
use super::output::{Context, complain};
use super::saving;
use super::signals::{guarded, lock};
use crate::chain::Chain;
use crate::error::ensure;
use crate::files::destination::Destination;
use crate::files::npz::Npz;
use crate::model::{Hamiltonian, Model};
use crate::sampler::{Observation, Sampler, Start, States};
use crate::{Error, Result, limits, progress};

/// Run a chain and stream its counts as CSV
///
/// A row is a step and a replica: step,replica,agreeing_edges,spin0_vertices,root_spin for spin chains, and
/// step,replica,open_edges for the rc-* chains. Step 0 is the start. On a lattice, with couplings or fields, and
/// under --ising, spin chains have a last column, energy.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree sample -d 2 --height 19 -q 2 --beta 1.2 --chain sw --steps 1000 --start mono
  swtree sample -d 2 --height 5 -q 3 --beta 1 --chain glauber --steps 100000 --every 1000 --replicas 8
  swtree sample --lattice square:32 --ising --beta 0.44 --chain wolff --steps 10000 --every 10 --states run.npy")]
pub(super) struct Args {
    /// The chain, as for `gap`
    #[arg(long, default_value = "sw")]
    chain: Chain,
    /// The steps to take
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    steps: u64,
    /// Print only every K-th step
    #[arg(long, value_name = "K", default_value_t = 1, allow_hyphen_values = true)]
    every: u64,
    /// Independent runs, side by side
    #[arg(long, value_name = "R", default_value_t = 1, allow_hyphen_values = true)]
    replicas: usize,
    /// Where the runs begin [default: gibbs where an exact sample takes seconds at most, and otherwise random]
    #[arg(long, value_enum, ignore_case = true)]
    start: Option<StartName>,
    /// Also save the whole state of each row: for NumPy if FILE ends in .npy or .npz, and otherwise as a line of text.
    /// `-` prints the states in place of the counts
    #[arg(long, value_name = "FILE")]
    states: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum StartName {
    /// An exact sample of the law
    Gibbs,
    /// Spin 0 everywhere, or every edge open
    Mono,
    /// Uniform spins, or a fair coin for each edge
    Random,
    /// No edge open, for the rc-* chains
    Empty,
    /// The last spin everywhere, which is all wrong under a mono boundary
    Wrong,
}

impl From<StartName> for Start {
    fn from(name: StartName) -> Self {
        match name {
            StartName::Gibbs => Self::Gibbs,
            StartName::Mono => Self::Mono,
            StartName::Random => Self::Random,
            StartName::Empty => Self::Empty,
            StartName::Wrong => Self::Wrong,
        }
    }
}

/// How states are saved.
#[derive(Clone, Copy)]
enum Format {
    Npy,
    Npz,
    Text,
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "npy" => Ok(Self::Npy),
            "npz" => Ok(Self::Npz),
            "gz" | "bz2" | "xz" | "zst" | "zip" | "h5" | "hdf5" | "mat" | "pkl" | "parquet" | "xlsx"
            | "json" => {
                Err(Error::Invalid(format!("cannot write {path:?}: states are saved as .npy, .npz or text")))
            }
            _ => Ok(Self::Text),
        }
    }

    /// Saves the states so far, unless that has been done.
    fn save(self, kept: &Mutex<Option<(Destination, States)>>) -> Result<()> {
        let mut kept = lock(kept);
        let Some((file, states)) = kept.take() else { return Ok(()) };
        file.write_by(&|sink| match self {
            Self::Npy => states.write_npy(sink),
            Self::Text => states.write_text(sink),
            Self::Npz => {
                let mut archive = Npz::new(sink);
                states.write_npy(archive.start("states", limits::MEMORY)?)?;
                archive.finish()
            }
        })
    }
}

/// The CSV that is not yet printed.
struct Rows {
    text: Vec<u8>,
    has_energy: bool,
}

impl Rows {
    fn new(model: &Model, chain: &Chain) -> Self {
        let is_general = model.lattice().is_some() || *model.hamiltonian() != Hamiltonian::POTTS;
        let counts =
            if chain.moves_edges() { "open_edges" } else { "agreeing_edges,spin0_vertices,root_spin" };
        let has_energy = is_general && !chain.moves_edges();
        Self {
            text: format!("step,replica,{counts}{}\n", if has_energy { ",energy" } else { "" }).into(),
            has_energy,
        }
    }

    fn add(&mut self, step: u64, sampler: &mut Sampler) {
        let energies = if self.has_energy { sampler.energies().to_vec() } else { Vec::new() };
        for (seen, replica) in sampler.observe().iter().zip(0..) {
            match *seen {
                Observation::Spins { agreeing_edges, spin0_vertices, root_spin } => {
                    self.cells(&[step, replica, agreeing_edges, spin0_vertices, root_spin as u64])
                }
                Observation::Edges { open_edges } => self.cells(&[step, replica, open_edges]),
            }
            match energies.get(replica as usize) {
                // Whole energies are the rule on lattices, and print ten times as fast this way.
                Some(&energy) if energy as i32 as f64 == energy => {
                    self.text.extend_from_slice(itoa::Buffer::new().format(energy as i32).as_bytes());
                }
                Some(energy) => _ = write!(self.text, "{energy:?}"),
                None => _ = self.text.pop(),
            }
            self.text.push(b'\n');
        }
    }

    fn cells(&mut self, cells: &[u64]) {
        for &cell in cells {
            self.text.extend_from_slice(itoa::Buffer::new().format(cell).as_bytes());
            self.text.push(b',');
        }
    }
}

fn start(args: &Args, model: &Model, seed: u64) -> Result<Sampler> {
    let from = |start| Sampler::new(model, &args.chain, args.replicas, start, seed);
    match args.start {
        Some(StartName::Gibbs) => from(Start::Gibbs).map_err(|refusal| match from(Start::Mono) {
            Ok(_) => Error::TooLarge(format!("{refusal}; use --start mono or random")),
            Err(_) => refusal,
        }),
        Some(name) => from(name.into()),
        None => Sampler::with_default_start(model, &args.chain, args.replicas, seed),
    }
}

pub(super) fn run(args: &Args, context: &Context) -> Result<()> {
    ensure!(!context.json, Invalid, "`sample` writes CSV, not JSON");
    ensure!(args.every >= 1, Invalid, "--every must be at least 1");
    let model = args.model.model()?;
    let file = saving::open(args.states.as_ref(), args.model.files(), context)?;
    let (format, has_file) = (args.states.as_deref().map_or(Ok(Format::Text), Format::of)?, file.is_some());
    let mut is_read = !file.as_ref().is_some_and(Destination::is_stdout);
    progress::report(|| "making the start".into());
    let mut sampler = start(args, &model, context.seed)?;
    let times = (args.steps / args.every).saturating_add(1);
    let kept = file.map(|file| Ok::<_, Error>((file, States::with_room(&sampler, times)?))).transpose()?;
    let kept = Arc::new(Mutex::new(kept));
    if has_file {
        let kept = kept.clone();
        guarded(|| Ok(((), move || format.save(&kept).unwrap_or_else(|error| complain(&error)))))?;
    }
    if let Some(note) = sampler.note() {
        saving::aside(&format!("note: {note}"))?;
    }

    let (mut rows, mut step, last) =
        (Rows::new(&model, &args.chain), 0, args.steps - args.steps % args.every);
    let record = |step: u64, sampler: &mut Sampler, rows: &mut Rows| {
        rows.add(step, sampler);
        if has_file {
            lock(&kept).iter_mut().for_each(|(_, states)| states.push(sampler));
        }
    };
    record(0, &mut sampler, &mut rows);
    loop {
        is_read = is_read && context.write(|| std::io::stdout().write_all(&rows.text))?;
        // A closed pipe ends the run, unless the states are still wanted.
        if step == last || (!is_read && !has_file) {
            break;
        }
        progress::report(|| format!("step {step} of {last}"));
        rows.text.clear();
        let pause = last.min(step.saturating_add(sampler.steps_between_reports()));
        while step < pause {
            let ahead = (args.every - step % args.every).min(pause - step);
            sampler.advance(ahead);
            step += ahead;
            if step.is_multiple_of(args.every) {
                record(step, &mut sampler, &mut rows);
            }
        }
    }
    format.save(&kept)
}
