//! A model from flags or from a file, and the lists and ranges that `gap` takes.

use std::path::PathBuf;

use crate::error::{ensure, excerpt};
use crate::numeric::parse_rational;
use crate::{Boundary, CompleteTree, Coupling, Error, Model, Rational, Result, limits};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub(super) struct ModelArgs {
    /// The arity of a complete tree
    #[arg(short = 'd', long, value_name = "D", allow_hyphen_values = true)]
    arity: Option<usize>,
    /// Its height; 0 is one vertex
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    height: Option<String>,
    #[command(flatten)]
    law: LawArgs,
    /// mono, wired, free, random:SEED, a pattern as in repeat:0,1, or the spins from the left, as in 0,1,1,0 [default: mono]
    #[arg(long, allow_hyphen_values = true)]
    boundary: Option<String>,
    /// A model file, in place of the flags above
    #[arg(long, value_name = "FILE", conflicts_with_all = ["arity", "height", "q", "beta", "p", "boundary"])]
    model: Option<PathBuf>,
}

/// q and the coupling.
#[derive(Debug, clap::Args)]
pub(super) struct LawArgs {
    /// The number of spins; any positive number for the rc-* chains
    #[arg(short, long, allow_hyphen_values = true)]
    q: Option<String>,
    /// The inverse temperature: an edge whose ends differ weighs exp(-B)
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    beta: Option<String>,
    /// 1 - exp(-beta), as a decimal or a fraction such as 3/5
    #[arg(long, allow_hyphen_values = true, conflicts_with = "beta")]
    p: Option<String>,
}

fn needed<'a, T>(value: &'a Option<T>, flag: &str) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| Error::Invalid(format!("the model needs {flag}, or else --model FILE")))
}

/// Expands `1,4..6` or `0.5..2:0.25` to its values, as text. A range includes both its ends.
fn expand(name: &str, text: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for item in text.split(',').map(str::trim) {
        let Some((first, rest)) = item.split_once("..") else {
            values.push(item.to_string());
            continue;
        };
        let (last, step) =
            rest.trim_start_matches('=').split_once(':').unwrap_or((rest.trim_start_matches('='), "1"));
        let [first, last, step] = [first, last, step].map(|part| parse_rational(name, part));
        let (first, last, step) = (first?, last?, step?);
        ensure!(
            step > Rational::ZERO && first <= last,
            Invalid,
            "the range {:?} is empty; write FIRST..LAST:STEP",
            excerpt(item)
        );
        let range = std::iter::successors(Some(first), |value| Some(value + &step))
            .take_while(|value| *value <= last);
        let typed = |value: Rational| {
            if name == "beta" { value.to_f64().value().to_string() } else { value.to_string() }
        };
        values.extend(range.take(limits::ROWS + 1).map(typed));
        ensure!(values.len() <= limits::ROWS, TooLarge, "a table has at most {} rows", limits::ROWS);
    }
    Ok(values)
}

/// The one item of a list.
pub(super) fn only<T>(items: Vec<T>) -> Result<T> {
    let [item] = items.try_into().map_err(|_| {
        Error::Invalid("only `gap` takes lists and ranges; write decimals with a point".into())
    })?;
    Ok(item)
}

impl LawArgs {
    pub fn q(&self) -> Result<Rational> {
        parse_rational("q", needed(&self.q, "-q")?)
    }

    pub fn couplings(&self) -> Result<Vec<Coupling>> {
        match &self.p {
            Some(p) => expand("p", p)?.iter().map(|p| Coupling::from_p(parse_rational("p", p)?)).collect(),
            None => expand("beta", needed(&self.beta, "--beta or --p")?)?
                .iter()
                .map(|beta| Coupling::parse_beta(beta))
                .collect(),
        }
    }
}

impl ModelArgs {
    /// Whether any model flag was given.
    pub fn is_given(&self) -> bool {
        self.arity.is_some()
            || self.model.is_some()
            || [&self.height, &self.law.q, &self.law.beta, &self.law.p, &self.boundary]
                .iter()
                .any(|flag| flag.is_some())
    }

    /// A model for each height, and within it for each coupling.
    pub fn models(&self) -> Result<Vec<Model>> {
        if let Some(path) = &self.model {
            return Ok(vec![Model::load(path)?]);
        }
        let (arity, heights) =
            (*needed(&self.arity, "-d")?, expand("the height", needed(&self.height, "--height")?)?);
        let (q, couplings) = (self.law.q()?, self.law.couplings()?);
        let boundary = self.boundary.as_deref().map_or(Ok(Boundary::Mono), str::parse)?;
        ensure!(
            heights.len() * couplings.len() <= limits::ROWS,
            TooLarge,
            "a table has at most {} rows",
            limits::ROWS
        );
        let mut models = Vec::new();
        for height in heights {
            let refusal = |_| {
                Error::Invalid(format!(
                    "the height must be a whole number from 0 to {}, not {:?}",
                    limits::PATH_HEIGHT,
                    excerpt(&height)
                ))
            };
            let tree = CompleteTree::new(arity, height.parse().map_err(refusal)?, boundary.clone())?;
            for coupling in &couplings {
                models.push(Model::new(q.clone(), coupling.clone(), tree.clone())?);
            }
        }
        Ok(models)
    }

    pub fn model(&self) -> Result<Model> {
        only(self.models()?)
    }
}
