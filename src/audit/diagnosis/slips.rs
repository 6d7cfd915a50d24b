//! Common mistakes, each as the law that a sampler with that mistake keeps.

use foldhash::HashSet;

use crate::audit::strengths::Strengths;
use crate::model::Potts;

/// The terms that a slip touches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    All,
    /// The edges at pinned vertices.
    Pins,
    Couplings,
    Fields,
}

/// A β in place of the one asked for, and why, in the Potts convention and in the Ising one.
type BetaSlip = (fn(f64) -> f64, &'static str, Option<&'static str>);

/// `{}` stands for the β asked for.
const BETA: [BetaSlip; 7] = [
    (
        |beta| 2.0 * beta,
        "twice the {} asked for: an Ising coupling is β/2, and each edge counts once",
        Some("twice the {} asked for: each edge counts once in H"),
    ),
    (
        |beta| beta / 2.0,
        "half the {} asked for: p is 1 − e^(−β), which is 1 − e^(−2J) for an Ising coupling J",
        Some("half the {} asked for: a flip changes s·s′ by 2, and p is 1 − e^(−2βJ)"),
    ),
    (|beta| -(-(-beta).exp()).ln_1p(), "not the {} asked for: p is 1 − e^(−β), not e^(−β)", None),
    (|beta| 1.0 / beta, INVERSE, Some(INVERSE)),
    (|beta| -beta, MINUS, Some(MINUS)),
    (|beta| beta.exp().ln_1p(), "not the {} asked for: p is 1 − e^(−β), not 1/(1 + e^(−β))", None),
    (|_| 0.0, NOTHING, Some(NOTHING)),
];
const INVERSE: &str = "the inverse of the {} asked for: β is not a temperature";
const MINUS: &str = "minus the {} asked for: the energy has the wrong sign";
const NOTHING: &str = "not the {} asked for: edges have no effect";

/// Factors on one part.
const FACTORS: [(Part, f64, &str); 11] = [
    (Part::Pins, 0.0, "they are ignored, or a cluster that holds a pin is recoloured"),
    (Part::Pins, 0.5, "they have half their weight"),
    (Part::Pins, 2.0, "they have twice their weight"),
    (Part::Pins, -1.0, "their field has the wrong sign"),
    (Part::Fields, -1.0, "the field has the wrong sign"),
    (Part::Fields, 0.0, "the field is ignored"),
    (Part::Fields, 2.0, "the field has twice its weight"),
    (Part::Fields, 0.5, "the field has half its weight"),
    (Part::Couplings, -1.0, "the couplings have the wrong sign"),
    (Part::Couplings, 2.0, "the couplings have twice their weight"),
    (Part::Couplings, 0.5, "the couplings have half their weight"),
];

type Change = fn(&Potts, &mut Strengths);

/// Changes to the terms one by one.
const CHANGES: [(Change, &str); 21] = [
    (
        |potts, law| divide(potts, law, potts.graph().vertices()),
        "behaves like β/n, a factor of 1/n with n the number of vertices: is the energy per spin used?",
    ),
    (
        |potts, law| divide(potts, law, potts.graph().free().len()),
        "behaves like β/n, a factor of 1/n with n the number of free vertices: is the energy per spin used?",
    ),
    (
        |potts, law| divide(potts, law, potts.graph().edges().len().max(1)),
        "behaves like β/m, a factor of 1/m with m the number of edges: is the energy per edge used?",
    ),
    (
        |potts, law| *law = Strengths::at(potts, potts.model().beta() * potts.graph().vertices() as f64),
        "behaves like β·n, a factor of n, the number of vertices: is a total energy taken for one per spin?",
    ),
    (
        keep_parallel_edges_once,
        "parallel edges count once; a periodic side of 2 has two bonds between neighbours",
    ),
    (open_the_boundary, "the boundary is open, where the model's is periodic"),
    (|potts, law| scale(&mut law.fields, 1.0 / potts.model().beta()), "the field is not multiplied by β"),
    (|potts, law| scale(&mut law.fields, potts.model().beta()), "the field is multiplied by β twice"),
    (|potts, law| scale(&mut law.edges, 1.0 / potts.model().beta()), "the couplings are not multiplied by β"),
    (|_, law| law.edges.iter_mut().for_each(|it| *it = it.abs()), "couplings are taken without their sign"),
    (
        |_, law| law.edges.iter_mut().for_each(|it| *it = it.max(0.0)),
        "negative couplings have no effect: is every move against one taken?",
    ),
    (|potts, law| law.edges.fill(unit(potts)), "the couplings are ignored, and each is taken as 1"),
    (
        |potts, law| law.edges.iter_mut().for_each(|it| *it = unit(potts).copysign(*it)),
        "only the signs of the couplings are used",
    ),
    (
        |_, law| reindex(&mut law.edges, 1, |_, _| 0),
        "couplings are read at the wrong index: the first serves every edge",
    ),
    (
        |_, law| reindex(&mut law.edges, 1, |i, n| (i + 1) % n),
        "couplings are read at the wrong index: the next edge's",
    ),
    (
        |_, law| reindex(&mut law.edges, 1, |i, n| (i + n - 1) % n),
        "couplings are read at the wrong index: the previous edge's",
    ),
    (
        |_, law| reindex(&mut law.edges, 1, |i, n| n - 1 - i),
        "couplings are read at the wrong index: in reverse order",
    ),
    (
        |potts, law| {
            reindex(&mut law.edges, 1, |i, n| if potts.model().lattice().is_some() { (i ^ 1) % n } else { i })
        },
        "couplings are read at the wrong index: those along x and along y are exchanged",
    ),
    (
        |potts, law| reindex(&mut law.fields, potts.q(), |_, _| 0),
        "fields are read at the wrong index: the first serves every vertex",
    ),
    (
        |potts, law| reindex(&mut law.fields, potts.q(), |i, n| (i + 1) % n),
        "fields are read at the wrong index: the next vertex's",
    ),
    (
        |potts, law| reindex(&mut law.fields, potts.q(), |i, n| (i + n - 1) % n),
        "fields are read at the wrong index: the previous vertex's",
    ),
];

fn divide(potts: &Potts, law: &mut Strengths, count: usize) {
    *law = Strengths::at(potts, potts.model().beta() / count as f64);
}

fn scale(terms: &mut [f64], factor: f64) {
    terms.iter_mut().for_each(|term| *term *= factor);
}

/// The strength of an edge with J = 1.
fn unit(potts: &Potts) -> f64 {
    potts.model().beta() * potts.model().hamiltonian().penalty(1.0)
}

/// Gives row i of n, each of `width` numbers, the values of row `from(i, n)`.
fn reindex(terms: &mut Vec<f64>, width: usize, from: impl Fn(usize, usize) -> usize) {
    *terms =
        (0..terms.len()).map(|i| terms[from(i / width, terms.len() / width) * width + i % width]).collect();
}

fn keep_parallel_edges_once(potts: &Potts, law: &mut Strengths) {
    let mut seen = HashSet::default();
    for (&[a, b], strength) in potts.graph().edges().iter().zip(&mut law.edges) {
        *strength *= f64::from(seen.insert([a.min(b), a.max(b)]));
    }
}

fn open_the_boundary(potts: &Potts, law: &mut Strengths) {
    let sides = potts.model().lattice().map_or(&[][..], |lattice| lattice.sides());
    for (&[mut from, mut to], strength) in potts.graph().edges().iter().zip(&mut law.edges) {
        // An edge of a lattice leads back along an axis only where it wraps round.
        for side in sides {
            *strength *= f64::from(to % side >= from % side);
            (from, to) = (from / side, to / side);
        }
    }
}

/// One guess at a mistake.
#[derive(Clone, Copy)]
pub(super) enum Slip {
    Beta(fn(f64) -> f64, &'static str),
    /// A factor, and why if it is a common one.
    Factor(Part, f64, Option<&'static str>),
    Change(Change, &'static str),
}

impl Slip {
    pub const NONE: Self = Self::Factor(Part::All, 1.0, None);

    /// The common ones, in this convention.
    pub fn named(ising: bool) -> impl Iterator<Item = Self> {
        let beta = BETA.into_iter().filter_map(move |(slip, potts, other)| {
            Some(Self::Beta(slip, if ising { other? } else { potts }))
        });
        let factors = FACTORS.map(|(part, factor, why)| Self::Factor(part, factor, Some(why)));
        beta.chain(factors).chain(CHANGES.map(|(change, what)| Self::Change(change, what)))
    }

    /// The law that is kept when `potts` is asked for.
    pub fn law(self, potts: &Potts) -> Strengths {
        let (mut law, graph) = (Strengths::of(potts), potts.graph());
        match self {
            Self::Beta(slip, _) => return Strengths::at(potts, slip(potts.model().beta())),
            Self::Factor(Part::All, factor, _) => return Strengths::at(potts, factor * potts.model().beta()),
            Self::Factor(Part::Couplings, factor, _) => scale(&mut law.edges, factor),
            Self::Factor(Part::Fields, factor, _) => scale(&mut law.fields, factor),
            Self::Factor(Part::Pins, factor, _) => {
                let edges = graph.edges().iter().zip(&mut law.edges);
                let at_pins = edges.filter(|(ends, _)| ends.iter().any(|&u| graph.pin(u).is_some()));
                at_pins.for_each(|(_, strength)| *strength *= factor);
            }
            Self::Change(change, _) => change(potts, &mut law),
        }
        law
    }

    /// The cause, for a finding on a model whose β is `asked`.
    pub fn describe(self, asked: f64) -> String {
        match self {
            Self::Beta(slip, why) => {
                format!("behaves like β = {:.2}, {}", slip(asked), why.replace("{}", &format!("{asked:.2}")))
            }
            Self::Factor(Part::All, factor, _) if (factor - 1.0).abs() < 0.15 => {
                let way = if factor > 1.0 { "high" } else { "low" };
                format!("behaves as if β were about {:.1}% too {way}", 100.0 * (factor - 1.0).abs())
            }
            Self::Factor(Part::All, factor, _) => {
                format!(
                    "behaves like β = {:.2}, about {factor:.2} times the {asked:.2} asked for",
                    factor * asked
                )
            }
            Self::Factor(Part::Pins, factor, why) => {
                let why = why.map_or(String::new(), |why| format!(": {why}"));
                format!("edges at pinned vertices behave like β = {:.2}, not {asked:.2}{why}", factor * asked)
            }
            Self::Factor(_, _, Some(what)) | Self::Change(_, what) => what.into(),
            Self::Factor(Part::Fields, factor, None) => {
                format!("the field acts about {factor:.2} times as strongly as asked")
            }
            Self::Factor(Part::Couplings, factor, None) => {
                format!("the couplings act about {factor:.2} times as strongly as asked")
            }
        }
    }
}
