//! `swtree audit`: tests a sampler that runs as another program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::model::ModelArgs;
use super::signals;
use super::{Context, samples, saving};
use crate::audit::{Audit, Feature, Finding, Lattices, Process, Setting, Test};
use crate::chain::Chain;
use crate::error::{ensure, excerpt};
use crate::model::{Case, Model};
use crate::stats::Alpha;
use crate::{Error, Result};

/// The seconds to wait for one answer, by default.
pub(super) const TIMEOUT: f64 = 60.0;

const LATTICE: &str = "Only such lattices: chain, square, triangular or cubic, with sizes as in square:4,6,4x8 \
                       [default: sides from 2 to 16]";
const MODEL: &str =
    "A model file in place of the built-in models; may be repeated. The flags above override it";

/// Test a Potts or Ising sampler, written in any language, against exact laws
///
/// COMMAND is started once, without a shell, and reads one JSON request a line:
///
///   {"q": 2, "beta": 0.9, "vertices": 3, "edges": [[0, 1], [1, 2]], "pinned": [[2, 0]],
///    "steps": 1, "seed": 7, "starts": [[0, 1, 0], [1, 1, 0]]}
///
/// It runs `steps` steps from each start, independently, and prints and flushes one line:
///
///   {"states": [[0, 0, 0], [1, 0, 0]]}
///
/// A state's weight is exp(-beta) for each edge whose ends differ, so an Ising coupling is beta/2.
/// With --ising, spins are -1 and +1 and beta is Ising's. Built-in models are used, as far as -q,
/// --lattice, --open and --ising allow, unless --beta or --model names a model of your own.
/// With --samples there is no COMMAND: the states in a file are tested against one model.
/// The exit status is 0 on a pass, 1 on a finding or a run with too little power (`inconclusive`), and 2 if
/// the sampler crashes, hangs or breaks the protocol.
#[derive(Debug, clap::Args)]
#[command(
    verbatim_doc_comment,
    mut_arg("q", |q| q.value_name("Q,…").help("The only values of q to ask for, such as 2 or 2,3")),
    mut_arg("lattice", |lattice| lattice.value_name("KIND[:SIZES]").help(LATTICE)),
    mut_arg("model", |model| model.action(clap::ArgAction::Append).help(MODEL)),
    after_help = "\
Examples:
  swtree audit -- python3 examples/python/sampler.py
  swtree audit --lattice square --ising --with negative,field --energies -- ./my-ising-sampler
  swtree audit --chain sw --model my-graph.toml -- ./my-sampler
  swtree audit --ising --lattice square:24 --beta 0.44 --samples run.npy"
)]
pub struct Args {
    /// More kinds of model: negative (couplings), couplings (by edge), field, fields (by vertex), parallel (edges), ties
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    with: Vec<Feature>,
    /// Use only models without pinned vertices
    #[arg(long)]
    no_pinned: bool,
    /// Use no model with more vertices
    #[arg(long, value_name = "N")]
    max_vertices: Option<usize>,
    /// Each answer also has "energies", the total H of each state; check them
    #[arg(long)]
    energies: bool,
    /// The sampler takes no start: requests have "runs" in place of "starts", and get independent samples
    #[arg(long)]
    no_starts: bool,
    /// Also require detailed balance
    #[arg(long)]
    reversible: bool,
    /// Also require exactly this chain's kernel, such as sw or glauber
    #[arg(long)]
    chain: Option<Chain>,
    /// Leave out these tests, such as forgetting for a sampler that conserves something
    #[arg(long, value_name = "TEST,…", value_delimiter = ',')]
    skip: Vec<Test>,
    /// The steps that do as much to forget a start as 20 updates of one site; raise it for tinier steps
    #[arg(long, value_name = "K", default_value_t = Audit::default().mix_steps)]
    mix_steps: usize,
    /// The sampler steps to spend on the verdict [default: about 2 million, or 0.5 million on lattices]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Stop after so many seconds, and judge what has been seen
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    max_time: Option<f64>,
    /// Give every request exactly so many runs, for a sampler that is compiled for one shape
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// The false-alarm rate
    #[arg(long, value_name = "A", default_value_t = Alpha::RUN.value(), allow_negative_numbers = true)]
    alpha: f64,
    /// The seconds to wait for one answer
    #[arg(long, value_name = "S", default_value_t = TIMEOUT, allow_negative_numbers = true)]
    timeout: f64,
    #[command(flatten)]
    file: samples::Args,
    #[command(flatten)]
    out: saving::Folder,
    /// The sampler and its arguments
    #[arg(last = true, required_unless_present = "samples")]
    command: Vec<OsString>,
    #[command(flatten)]
    model: ModelArgs,
}

/// Returns whether the sampler passed.
pub fn run(args: &Args, typed: &[OsString], context: &Context) -> Result<bool> {
    if let Some(path) = &args.file.samples {
        return args.file.run(path, &args.model, Alpha::new(args.alpha)?, context);
    }
    let audit = args.audit(context.seed)?;
    args.out.check()?;
    let report = audit.run(spawn(&args.command, args.timeout)?)?.spelled(flag);

    let (mut text, mut json) = (report.to_string(), json!(report));
    if let Some(finding) = &report.finding {
        let (file, replay) = args.replay(typed, &audit, finding);
        text += &format!("\n  replay    {replay}");
        json["findings"][0]["model_file"] = json!(file.as_ref().map(|file| file.to_string_lossy()));
        json["findings"][0]["replay"] = replay.into();
    }
    context.print(&json, &text).map(|()| report.passed())
}

fn flag(setting: &Setting) -> String {
    match setting {
        Setting::Lattices => "--lattice KIND[:SIZES]".into(),
        Setting::With(feature) => format!("--with {feature}"),
        other => format!("--{other}").replace('_', "-"),
    }
}

fn list<T: ToString>(items: &[T]) -> Option<String> {
    (!items.is_empty()).then(|| items.iter().map(T::to_string).collect::<Vec<_>>().join(","))
}

impl Args {
    fn audit(&self, seed: u64) -> Result<Audit> {
        let flags = &self.model;
        let lattices = flags.lattice.as_deref().map(str::parse::<Lattices>).transpose()?;
        let lattices = lattices.map(|lattices| Lattices { periodic: !flags.open, ..lattices });
        let whole = |q: &str| {
            q.trim()
                .parse()
                .map_err(|_| Error::Invalid(format!("q must be a whole number, not {:?}", excerpt(q))))
        };
        Ok(Audit {
            models: self.models(lattices.as_ref())?,
            q: flags.law.q.iter().flat_map(|list| list.split(',')).map(whole).collect::<Result<_>>()?,
            pinned: !self.no_pinned,
            lattices,
            ising: flags.ising,
            with: self.with.clone(),
            max_vertices: self.max_vertices,
            energies: self.energies,
            starts: !self.no_starts,
            reversible: self.reversible,
            chain: self.chain.clone(),
            mix_steps: self.mix_steps,
            skip: self.skip.clone(),
            budget: self.budget,
            max_time: self.max_time.map(|seconds| duration("--max-time", seconds)).transpose()?,
            runs: self.runs,
            alpha: Alpha::new(self.alpha)?,
            seed,
        })
    }

    /// The models that the flags name: none, if they only choose among the built-in ones.
    fn models(&self, lattices: Option<&Lattices>) -> Result<Vec<Model>> {
        let (mut flags, mut naming) = (self.model.clone(), self.model.clone());
        (naming.law.q, naming.lattice, naming.open, naming.ising) = (None, None, false, false);
        if !naming.is_given() {
            ensure!(!flags.open || lattices.is_some(), Invalid, "--open needs --lattice");
            return Ok(Vec::new());
        }
        let mut files: Vec<_> = flags.model.drain(..).map(|file| vec![file]).collect();
        // Beside a file, a list of q, or a kind of lattice with no size, overrides nothing and must only hold of it.
        let lattices = lattices.filter(|lattices| files.is_empty() || !lattices.sizes.is_empty());
        flags.law.q = flags.law.q.filter(|q| files.is_empty() || !q.contains(','));
        files.resize(files.len().max(1), Vec::new());
        let sizes: Vec<_> = match lattices {
            Some(lattices) => lattices
                .each(self.max_vertices)?
                .iter()
                .map(|it| Some(it.periodic(true).to_string()))
                .collect(),
            None => vec![None],
        };
        let mut models = Vec::new();
        for (file, size) in files.iter().flat_map(|file| sizes.iter().map(move |size| (file, size))) {
            (flags.model, flags.lattice) = (file.clone(), size.clone());
            models.append(&mut flags.models()?);
        }
        Ok(models)
    }

    /// Saves the finding's model, and returns its file and a command that gives the finding again. Without
    /// a file, that is the whole audit.
    fn replay(&self, typed: &[OsString], audit: &Audit, finding: &Finding) -> (Option<PathBuf>, String) {
        // Unlike a claim's counterexample, the file keeps β as it was sent, so a replay's requests are the same.
        let case = Case::from(finding.model.clone());
        let file = self.out.save(|folder| case.save_in(folder, &format!("audit-{}", finding.test)));
        let text = |word: &OsString| word.to_string_lossy().into_owned();
        let options = match &file {
            Some(file) if finding.replay != Audit { max_time: None, ..audit.clone() } => {
                self.options(&finding.replay, file)
            }
            _ => {
                // On a slower machine, a limit on the time could end the replay before the finding.
                let mut typed = Vec::from_iter(typed.iter().take_while(|word| *word != "--").map(text));
                if let Some(at) = typed.iter().position(|word| word == "--max-time") {
                    typed.drain(at..at + 2);
                }
                typed.retain(|word| word != "--json" && !word.starts_with("--max-time="));
                typed
            }
        };
        let words = ["swtree".into()].into_iter().chain(options).chain(["--".into()]);
        let words: Vec<_> = words.chain(self.command.iter().map(text)).collect();
        // Only a NUL byte cannot be quoted, and no argument holds one.
        (file, shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())
    }

    /// The words for an audit of the one model in `file`.
    fn options(&self, audit: &Audit, file: &Path) -> Vec<String> {
        let default = Audit::default();
        let options = [
            ("--model", Some(file.to_string_lossy().into_owned())),
            ("--with", list(&audit.with)),
            ("--skip", list(&audit.skip)),
            ("--runs", audit.runs.map(|runs| runs.to_string())),
            ("--chain", audit.chain.as_ref().map(Chain::to_string)),
            ("--mix-steps", (audit.mix_steps != default.mix_steps).then(|| audit.mix_steps.to_string())),
            ("--budget", audit.budget.map(|budget| budget.to_string())),
            ("--alpha", (audit.alpha != default.alpha).then(|| format!("{:?}", audit.alpha.value()))),
            ("--timeout", (self.timeout != TIMEOUT).then(|| self.timeout.to_string())),
            ("--seed", Some(audit.seed.to_string())),
        ];
        let flags = [
            ("--energies", audit.energies),
            ("--no-starts", !audit.starts),
            ("--reversible", audit.reversible),
        ];
        let options = options.into_iter().filter_map(|(name, value)| Some([name.into(), value?])).flatten();
        let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.into());
        ["audit".into()].into_iter().chain(options).chain(flags).collect()
    }
}

fn duration(name: &str, seconds: f64) -> Result<Duration> {
    ensure!(seconds > 0.0, Invalid, "{name} must be a positive number of seconds, not {seconds:?}");
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Starts a sampler from a program and its arguments, which must not be empty.
pub(super) fn spawn(words: &[OsString], timeout: f64) -> Result<Process> {
    let (timeout, mut command) = (duration("the timeout", timeout)?, Command::new(&words[0]));
    command.args(&words[1..]);
    // The sampler has a process group of its own, which Ctrl-C does not reach.
    signals::guarded(|| {
        let process = Process::spawn(command, timeout)?;
        let group = process.group();
        Ok((process, move || group.kill()))
    })
}
