//! The eigenvalues of largest modulus of a chain, with their modes.

use std::io;
use std::path::Path;

use nalgebra::{Complex, ComplexField};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::chain::Chain;
use crate::dense::{FiniteChain, Kernel};
use crate::error::{ensure, within_reach};
use crate::files::destination::Destination;
use crate::files::npz::Npz;
use crate::matrix_free::{Plan, noise};
use crate::model::Model;
use crate::numeric::{Arnoldi, Eigenpair, Wide, error_from_shift, larger, multiply};
use crate::random::Seed;
use crate::{Error, Evidence, Result, limits};

/// What rounding adds to a residual.
const ROUNDING: f64 = 1e-14;
/// The error, against a mode's norm of 1, past which an entry of it gets a note.
const LOOSE_ENTRY: f64 = 1e-6;

/// An eigenvalue λ of a kernel P, and a function f of the state with P f = λ f.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mode {
    /// The real and the imaginary part of λ.
    pub eigenvalue: [f64; 2],
    /// The real part of f, state by state. The mean of |f|² under μ is 1.
    pub real: Vec<f64>,
    /// Its imaginary part, which is empty if λ is real.
    pub imaginary: Vec<f64>,
    /// The norm of P f − λ f, likewise under μ. For a reversible chain an eigenvalue lies within this of λ.
    pub residual: f64,
}

impl Mode {
    /// |λ|.
    pub fn modulus(&self) -> f64 {
        self.eigenvalue[0].hypot(self.eigenvalue[1])
    }

    /// Takes an eigenvector of the kernel in the form `roots`(x) P(x,y) / `roots`(y).
    fn new(pair: Eigenpair, roots: &[f64]) -> Self {
        let Eigenpair { value, real, imaginary, residual } = pair;
        // The sign is free, so it is fixed by the first entry that is clearly not 0.
        let largest = real.iter().map(|entry| entry.abs()).fold(0.0, larger);
        let sign = real.iter().find(|entry| entry.abs() > 0.01 * largest).map_or(1.0, |entry| entry.signum());
        let function = |vector: Vec<f64>| {
            // At a rare state, rounding over √μ would be a huge number that means nothing.
            let error = residual + ROUNDING;
            let is_hidden =
                |entry: f64, root: f64| root < 1e-150 || entry.abs() <= error && LOOSE_ENTRY * root < error;
            let entry =
                |(entry, &root): (f64, &f64)| if is_hidden(entry, root) { 0.0 } else { sign * entry / root };
            vector.into_iter().zip(roots).map(entry).collect()
        };
        Self {
            eigenvalue: [value.re, value.im],
            real: function(real),
            imaginary: function(imaginary),
            residual,
        }
    }
}

#[derive(Clone, Debug)]
enum Source {
    BuiltIn(Box<Model>, Chain),
    Matrix(Kernel<f64>),
}

/// The slowest modes of a chain. Serialised, it has the eigenvalues and not the modes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spectrum {
    /// By falling modulus, each eigenvalue as often as it is repeated. The first is the constant, with λ = 1.
    pub modes: Vec<Mode>,
    /// μ, state by state.
    pub stationary: Vec<f64>,
    /// Whether detailed balance holds, so that the eigenvalues are real and the modes orthogonal under μ.
    pub reversible: bool,
    /// How far an eigenvalue may be from a true one. Unless the chain is reversible this is an estimate, from how far
    /// two runs differ. For a rounded matrix it takes in every matrix that rounds to it.
    pub error: f64,
    /// What stands behind the result.
    pub evidence: Evidence,
    /// What the numbers do not say.
    pub note: Option<String>,
    source: Source,
}

/// The `top` eigenvalues of largest modulus of `chain` on `model`, 1 among them, and their modes.
///
/// ```
/// use swtree::analysis::spectrum;
/// use swtree::{Boundary, Chain, Model};
///
/// let found = spectrum(&Model::tree(2, 2, 2, 1.2, Boundary::Mono)?, &Chain::Sw, 3, 0)?;
/// assert_eq!(format!("{:.8}", 1.0 - found.modes[1].modulus()), "0.47252538");
/// assert_eq!(found.modes[1].real.len(), 128);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn spectrum(model: &Model, chain: &Chain, top: usize, seed: impl Into<Seed>) -> Result<Spectrum> {
    let (count, seed) = (others(top)?, seed.into());
    let plan = Plan::for_modes(model, chain, count)?;
    let source = Source::BuiltIn(model.clone().into(), chain.clone());
    Spectrum::new(source, chain.is_reversible(), None, |run| plan.modes(count, seed.child(run)))
}

impl FiniteChain {
    /// As [`spectrum`], for this chain. If some state has no mass, the modes are scaled under the uniform law.
    pub fn spectrum(&self, top: usize, seed: impl Into<Seed>) -> Result<Spectrum> {
        let (count, seed, kernel) =
            (others(top)?, seed.into(), self.enclosed().map(|entry| entry.midpoint()));
        let (n, is_reversible) = (kernel.states(), self.is_reversible());
        let law: Vec<_> = self.stationary().iter().map(Wide::from).collect();
        let is_positive = law.iter().all(|&mass| mass > Wide::ZERO);
        let roots: Vec<_> =
            law.iter().map(|&mass| if is_positive { mass } else { (1.0 / n as f64).into() }.sqrt()).collect();
        let scaled = |(x, y): (usize, usize)| (*kernel.entry(x, y) * roots[x] / roots[y]).to_f64();
        // Rows of doubles may balance only up to rounding.
        let entry =
            |(x, y)| if is_reversible { 0.5 * (scaled((x, y)) + scaled((y, x))) } else { scaled((x, y)) };
        let entries: Vec<_> = kernel.pairs().map(entry).collect();
        let asymmetry = kernel
            .pairs()
            .zip(&entries)
            .map(|(pair, entry)| (scaled(pair) - entry).powi(2))
            .sum::<f64>()
            .sqrt();
        let roots: Vec<_> = roots.into_iter().map(Wide::to_f64).collect();
        let source = Source::Matrix(kernel.map(|entry| entry.to_f64()));
        let found = Spectrum::new(source, is_reversible, self.note(), |run| {
            let problem =
                Arnoldi { deflated: &roots, is_symmetric: is_reversible, noise: noise(seed.child(run)) };
            Ok((roots.clone(), problem.leading(count, |x, image| multiply(&entries, x, image))?))
        })?;
        Ok(Spectrum {
            stationary: law.into_iter().map(Wide::to_f64).collect(),
            error: found.error + asymmetry + self.rounded_error(found.modes.len() - 1)?,
            ..found
        })
    }
}

/// The eigenvalues that are sought beside 1.
fn others(top: usize) -> Result<usize> {
    ensure!(top >= 1, Invalid, "a spectrum needs at least 1 eigenvalue");
    ensure!(
        top <= limits::EIGENVALUES,
        TooLarge,
        "a spectrum has at most {} eigenvalues, not {top}",
        limits::EIGENVALUES
    );
    Ok(top - 1)
}

impl Spectrum {
    /// `solve` gives √μ and the eigenpairs of a numbered run.
    fn new(
        source: Source,
        reversible: bool,
        note: Option<String>,
        solve: impl Fn(u64) -> Result<(Vec<f64>, Vec<Eigenpair>)>,
    ) -> Result<Self> {
        let moduli = |pairs: &[Eigenpair]| Vec::from_iter(pairs.iter().map(|pair| pair.value.modulus()));
        // Without symmetry, a small residual does not make an eigenvalue accurate.
        let again = if reversible { Vec::new() } else { moduli(&solve(1)?.1) };
        let (roots, pairs) = solve(0)?;
        let residual = pairs.iter().map(|pair| pair.residual).fold(0.0, larger) + ROUNDING;
        let shift = moduli(&pairs).iter().zip(again).map(|(a, b)| 10.0 * (a - b).abs()).fold(0.0, larger);
        let error = larger(residual, error_from_shift(shift, roots.len()).min(1.0));

        let least_mass = (residual / LOOSE_ENTRY).powi(2);
        let notes = [
            note,
            (error > 1e-8).then(|| format!("some eigenvalues are very sensitive to rounding, and good only to about {error:.0e}")),
            roots.iter().any(|root| root * root < least_mass).then(|| {
                format!("at states of mass under {least_mass:.0e} the modes have few digits, and are 0 where they have none")
            }),
        ];
        let constant = Mode {
            eigenvalue: [1.0, 0.0],
            real: vec![1.0; roots.len()],
            imaginary: Vec::new(),
            residual: 0.0,
        };
        Ok(Self {
            modes: [constant]
                .into_iter()
                .chain(pairs.into_iter().map(|pair| Mode::new(pair, &roots)))
                .collect(),
            stationary: roots.iter().map(|root| root * root).collect(),
            reversible,
            error,
            evidence: Evidence::Numerical,
            note: notes.into_iter().flatten().reduce(|first, second| format!("{first}; {second}")),
            source,
        })
    }

    /// 1 less the second largest modulus, if the error leaves it some digits. [`gap`](super::gap) keeps those of a
    /// tiny gap too.
    pub fn gap(&self) -> Option<f64> {
        self.modes.get(1).map(|mode| 1.0 - mode.modulus()).filter(|gap| self.error <= 1e-6 * gap)
    }

    /// The length of a state, and the states one after another: the spin of every vertex, which is ±1 in the Ising
    /// convention, or 1 for each open edge. A state of a [`FiniteChain`] is its number.
    pub fn states(&self) -> Result<(usize, Vec<i32>)> {
        let count = self.stationary.len();
        let Source::BuiltIn(model, chain) = &self.source else { return Ok((1, (0..count as i32).collect())) };
        if chain.moves_edges() {
            let law = model.random_cluster()?;
            return Ok((law.edges(), (0..count).flat_map(|state| law.state(state)).map(i32::from).collect()));
        }
        let (law, limit) = (model.potts()?, limits::MEMORY / 2);
        let length = law.graph().vertices();
        let fits = count.saturating_mul(length) <= limit / size_of::<i32>();
        ensure!(fits, TooLarge, "{count} states of {length} spins would take over {} GiB", limit >> 30);
        let spin = |spin: usize| if model.is_ising() { 2 * spin as i32 - 1 } else { spin as i32 };
        Ok((length, (0..count).flat_map(|state| law.state(state)).map(spin).collect()))
    }

    /// The transition matrix, up to [`limits::DENSE_STATES`] states.
    pub fn kernel(&self) -> Result<Option<Kernel<f64>>> {
        Ok(match &self.source {
            Source::Matrix(kernel) => Some(kernel.clone()),
            Source::BuiltIn(model, chain) => within_reach(Kernel::<Wide>::of_chain(model, chain))?
                .map(|kernel| kernel.map(|entry| entry.to_f64())),
        })
    }

    /// A NumPy archive with the arrays `eigenvalues`, `modes` (a row each), `residuals`, `states` (a row each), `mu`
    /// and, where there is one, `kernel`. The first two are complex unless the chain is reversible.
    pub fn to_npz(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_npz(&mut bytes)
            .map_err(|error| error.downcast().unwrap_or_else(|it| Error::Invalid(it.to_string())))?;
        Ok(bytes)
    }

    pub(crate) fn write_npz(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let ((length, states), kernel) =
            (self.states().map_err(io::Error::other)?, self.kernel().map_err(io::Error::other)?);
        let (k, n, mut archive) = (self.modes.len(), self.stationary.len(), Npz::new(sink));
        let values = self.modes.iter().map(|mode| Complex::new(mode.eigenvalue[0], mode.eigenvalue[1]));
        let entries = self.modes.iter().flat_map(|mode| {
            (0..n).map(|x| Complex::new(mode.real[x], mode.imaginary.get(x).copied().unwrap_or(0.0)))
        });
        if self.reversible {
            archive.add("eigenvalues", &[k], values.map(|value| value.re))?;
            archive.add("modes", &[k, n], entries.map(|entry| entry.re))?;
        } else {
            archive.add("eigenvalues", &[k], values)?;
            archive.add("modes", &[k, n], entries)?;
        }
        archive.add("residuals", &[k], self.modes.iter().map(|mode| mode.residual))?;
        archive.add("states", &[n, length], states)?;
        archive.add("mu", &[n], self.stationary.iter().copied())?;
        if let Some(kernel) = kernel {
            archive.add("kernel", &[n, n], (0..n).flat_map(|x| kernel.row(x)).copied())?;
        }
        archive.finish()
    }

    /// Writes [`Spectrum::to_npz`] to a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Destination::open(path.as_ref(), None)?.write_by(&|sink| self.write_npz(sink))
    }
}

impl Serialize for Spectrum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let each = |of: fn(&Mode) -> f64| Vec::from_iter(self.modes.iter().map(of));
        json!({
            "eigenvalues": each(|mode| mode.eigenvalue[0]),
            "imaginary_parts": (!self.reversible).then(|| each(|mode| mode.eigenvalue[1])),
            "moduli": each(Mode::modulus),
            "gap": self.gap(),
            "error": self.error,
            "states": self.stationary.len(),
            "reversible": self.reversible,
            "evidence": self.evidence,
            "note": self.note,
        })
        .serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::model::{Boundary, Models, search};

    /// Whether each mode is one of the dense kernel, and a full decomposition of that has the same moduli on top.
    fn is_right(found: &Spectrum) -> bool {
        let (kernel, law) = (found.kernel().unwrap().unwrap(), &found.stationary);
        let n = kernel.states();
        let is_mode = |mode: &Mode| {
            let f = |x: usize| Complex::new(mode.real[x], mode.imaginary.get(x).copied().unwrap_or(0.0));
            let value = Complex::new(mode.eigenvalue[0], mode.eigenvalue[1]);
            let miss =
                |x: usize| (0..n).map(|y| f(y) * *kernel.entry(x, y)).sum::<Complex<f64>>() - value * f(x);
            let mean = |square: &dyn Fn(usize) -> f64| (0..n).map(|x| law[x] * square(x)).sum::<f64>();
            (mean(&|x| f(x).norm_sqr()) - 1.0).abs() < 1e-9
                && mean(&|x| miss(x).norm_sqr()).sqrt() <= 1e-12 + mode.residual
        };
        let mut moduli: Vec<_> = match found.reversible {
            true => DMatrix::from_fn(n, n, |x, y| {
                (kernel.entry(x, y) * kernel.entry(y, x)).sqrt() + 1e-15 * ((x * y) as f64).sin()
            })
            .symmetric_eigenvalues()
            .iter()
            .map(|value| value.abs())
            .collect(),
            false => Vec::new(),
        };
        moduli.sort_by(|a, b| b.total_cmp(a));
        found.modes.iter().all(|mode| is_mode(mode) && mode.residual < 1e-7)
            && found.modes.iter().zip(moduli).all(|(mode, modulus)| (mode.modulus() - modulus).abs() < 1e-11)
    }

    #[test]
    fn the_error_covers_a_defective_eigenvalue() {
        // A winning streak that is capped forgets its start in 30 steps, so its other eigenvalues are all 0.
        let entry =
            |x: usize, y: usize| 0.5 * f64::from(y == 0) + 0.5 * f64::from(y == usize::min(x + 1, 29));
        let chain =
            FiniteChain::from_rows((0..30).map(|x| Vec::from_iter((0..30).map(|y| entry(x, y))))).unwrap();
        for seed in 0..20 {
            let found = chain.spectrum(2, seed).unwrap();
            assert!(found.modes[1].modulus() <= found.error, "seed {seed}: {}", found.error);
        }
        assert_eq!(chain.gap_report().unwrap().value, None);
    }

    #[test]
    fn the_modes_of_every_chain_are_those_of_its_kernel() {
        for name in ["sw", "wolff", "scan", "glauber", "rc-sw", "rc-heat-bath"] {
            let (chain, mut solved) = (name.parse::<Chain>().unwrap(), 0);
            let holds = |model: &Model| {
                if chain.check(model).is_err() || chain.state_count(model).is_none_or(|states| states > 81) {
                    return Ok(true);
                }
                solved += 1;
                let found = spectrum(model, &chain, 5, 0)?;
                Ok(found.modes.len() == found.stationary.len().min(5) && is_right(&found))
            };
            let models = if chain.moves_edges() { Models::clusters().whole_q() } else { Models::systems() };
            assert_eq!(search(models, 30, 0, holds), Ok(None), "{name}");
            assert!(solved >= 8, "{name} was solved on {solved} models");
        }
    }

    #[test]
    fn trees_keep_the_order_of_their_states_and_their_repeated_eigenvalues() {
        for (arity, height, boundary) in [(1, 5, "0"), (2, 2, "free"), (2, 1, "wired"), (4, 1, "mono")] {
            let model = Model::tree(arity, height, 2, 0.9, boundary.parse::<Boundary>().unwrap()).unwrap();
            assert!(is_right(&spectrum(&model, &Chain::Sw, 9, 0).unwrap()), "{model}");
        }
    }

    #[test]
    fn a_matrix_may_turn_be_periodic_or_have_transient_states() {
        let turn = |x: usize| [0, 1, 2].map(|y| f64::from(y == (x + 1) % 3));
        let found = FiniteChain::from_rows([0, 1, 2].map(turn)).unwrap().spectrum(9, 0).unwrap();
        let is_root = |mode: &Mode| (mode.eigenvalue[0] + 0.5).abs() + (mode.modulus() - 1.0).abs() < 1e-14;
        assert!(is_right(&found) && found.modes.len() == 3 && found.modes[1..].iter().all(is_root));
        assert_eq!(found.gap(), None);

        let rows = [[0.5, 0.25, 0.25], [0.0, 0.1, 0.9], [0.0, 0.8, 0.2]];
        let found = FiniteChain::from_rows(rows).unwrap().spectrum(3, 0).unwrap();
        for (mode, value) in found.modes.iter().zip([1.0, -0.7, 0.5]) {
            let image = |x: usize| (0..3).map(|y| rows[x][y] * mode.real[y]).sum::<f64>();
            assert!((0..3).all(|x| (image(x) - value * mode.real[x]).abs() < 1e-14), "{mode:?}");
        }
        assert_eq!(found.stationary[0], 0.0);
    }
}
