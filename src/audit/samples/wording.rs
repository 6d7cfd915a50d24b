//! Findings, their likely causes, and notes, in words.

use super::plan::{Direction, Probe, Scheme};
use super::record::Record;
use super::report::OTHER_ORDER;
use super::{SampleFinding, SampleTest};
use crate::audit::report::decimals;

pub(super) const ALL_PHASES: &str = "only the law of each spin given its neighbours is tested, so a run that is stuck in \
    one phase, or that gives phases the wrong weights, can pass";
pub(super) const RARE_PHASES: &str = "phases are told apart only by their energy and magnetisation, and a small error in \
    their weights can pass";

const WRAPS: &str =
    "the sampler's boundary may be open, fixed, helical or antiperiodic, where the model's is periodic";

/// A run shorter than this many autocorrelation times underestimates them.
const SHORT_RUN: f64 = 50.0;

/// What a score is about.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scored {
    All(Direction),
    /// The pairs that face each other across the boundary of this axis.
    Seam(usize),
    One(Probe),
}

impl Scored {
    pub fn test(self) -> SampleTest {
        match self {
            Self::All(Direction::Beta) => SampleTest::Beta,
            Self::All(Direction::Couplings) => SampleTest::Couplings,
            Self::All(Direction::Fields | Direction::Spin(_)) => SampleTest::Field,
            Self::All(Direction::Chance) => SampleTest::Chances,
            Self::Seam(_) => SampleTest::Boundary,
            Self::One(Probe::Vertex(..)) => SampleTest::Vertex,
            Self::One(Probe::Pair(..)) => SampleTest::Pair,
        }
    }
}

/// The β that fits, and half the width of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub beta: f64,
    pub reach: f64,
}

fn spin_name(plan: &Scheme, spin: usize) -> String {
    if plan.model.is_ising() { ["−1", "+1"][spin].into() } else { format!("spin {spin}") }
}

/// The finding for a score whose `sum` is too far from 0.
pub(super) fn score(
    plan: &Scheme,
    subject: Scored,
    sum: f64,
    variance: f64,
    fit: Option<Fit>,
) -> SampleFinding {
    let (more, stronger) = if sum > 0.0 { ("more", "stronger") } else { ("less", "weaker") };
    // To first order, the change in a coupling or a field that would explain it.
    let change = sum / variance / plan.model.beta() / plan.model.hamiltonian().penalty(1.0);
    let is_small = change.is_finite() && (sum / variance).abs() < 0.5;
    let field = |place: &str, spin: u8| {
        let by = if is_small { format!(", by about {:.1e}", change.abs()) } else { String::new() };
        format!("behaves as if the field on {} were {stronger}{place}{by}", spin_name(plan, spin.into()))
    };
    let (event, cause) = match subject {
        Scored::All(Direction::Beta) => {
            ("spins take values of low energy".into(), fit.map(|fit| of_beta(plan, fit)))
        }
        Scored::All(Direction::Couplings) => (
            "spins satisfy their edges".into(),
            Some(format!("the couplings act {stronger} than the model's, against the fields")),
        ),
        Scored::All(Direction::Fields) => {
            let causes = "check their sign, their order, and that they are multiplied by β";
            (
                "spins follow their fields".into(),
                Some(format!("the fields act {stronger} than the model's; {causes}")),
            )
        }
        Scored::All(Direction::Chance) => ("spins take their likelier values".into(), None),
        Scored::All(Direction::Spin(spin)) => {
            (format!("vertices have {}", spin_name(plan, spin.into())), Some(field("", spin)))
        }
        Scored::Seam(axis) => {
            let lattice = plan.graph.lattice().filter(|lattice| lattice.is_periodic());
            let cause = match lattice.map(|lattice| lattice.sides()[axis] % 2) {
                Some(0) => WRAPS.into(),
                Some(_) => format!("{WRAPS}; or a checkerboard meets this odd side"),
                None => "the sampler's boundary may wrap round, where the model's is open".into(),
            };
            (format!("sites at the two ends of the {} axis agree", ["x", "y", "z"][axis]), Some(cause))
        }
        Scored::One(Probe::Vertex(u, spin)) => (
            format!("vertex {u} has {}", spin_name(plan, spin.into())),
            Some(field(&format!(" at vertex {u}"), spin)),
        ),
        Scored::One(Probe::Pair(u, v)) => {
            let joining = plan.graph.incident(u as usize).filter(|&(other, _)| other == v as usize);
            let cause = match joining.map(|(_, edge)| plan.model.hamiltonian().coupling(edge)).sum::<f64>() {
                0.0 => format!("the sampler may have an edge {u}-{v}, which the model lacks"),
                j if j * sum < 0.0 => {
                    format!("the sampler's edge {u}-{v} may be missing, too weak, or of the wrong sign")
                }
                _ => format!("the sampler's edge {u}-{v} may be too strong, or counted twice"),
            };
            (format!("vertices {u} and {v} agree"), Some(cause))
        }
    };
    SampleFinding {
        test: subject.test(),
        expected: format!("{event} as often as the model's conditional laws say"),
        seen: format!(
            "they do so {more} often: the score is {sum:+.1}, at a conditional variance of {variance:.1}"
        ),
        cause,
    }
}

fn of_beta(plan: &Scheme, Fit { beta: fit, reach }: Fit) -> String {
    let beta = plan.model.beta();
    let is_near = |value: f64| (fit - value).abs() <= 2.0 * reach && (beta - value).abs() > 8.0 * reach;
    let convention = "an Ising β is half the Potts β of the same law";
    let why = [
        (2.0 * beta, format!("twice the {beta} asked for: {convention}, or each edge is counted twice")),
        (
            beta / 2.0,
            format!("half the {beta} asked for: {convention}, or a flip's energy lacks its factor of 2"),
        ),
        (-beta, format!("minus the {beta} asked for: the energy has the wrong sign")),
        (1.0 / beta, format!("the inverse of the {beta} asked for: β is taken for a temperature")),
        (0.0, "as if no spin saw its neighbours: are the vertices numbered as in the model?".into()),
    ];
    let why = why.into_iter().find(|(value, _)| is_near(*value)).map_or(format!("not {beta}"), |why| why.1);
    format!("behaves like β = {fit:.*}, {why}", decimals(reach))
}

/// One fault moves many scores, and only the first is likely to name it. But on a lattice with unequal sides, a wrong
/// numbering looks like a hotter model with a wrong boundary.
pub(super) fn settle_causes(plan: &Scheme, findings: &mut [SampleFinding]) {
    let is_oblong =
        plan.graph.lattice().is_some_and(|it| it.sides().windows(2).any(|pair| pair[0] != pair[1]));
    let has = |test| findings.iter().any(|finding| finding.test == test);
    if is_oblong && has(SampleTest::Beta) && has(SampleTest::Boundary) && has(SampleTest::Pair) {
        let rest = findings[0].cause.as_ref().map(|cause| format!("; or else {cause}"));
        findings[0].cause = Some(format!("{OTHER_ORDER}{}", rest.unwrap_or_default()));
    }
    findings.iter_mut().skip(1).for_each(|finding| finding.cause = None);
}

pub(super) fn moved_pin(plan: &Scheme, row: usize, vertex: usize, spin: usize) -> SampleFinding {
    let pin = spin_name(plan, plan.graph.pin(vertex).unwrap_or(0));
    SampleFinding {
        test: SampleTest::Validity,
        expected: format!("vertex {vertex} is pinned to {pin}"),
        seen: format!("it has {} in state {}", spin_name(plan, spin), row + 1),
        cause: None,
    }
}

pub(super) fn repeat(rows: [usize; 2]) -> SampleFinding {
    let [first, second] = rows.map(|row| row + 1);
    let cause = match second - first {
        1 => "rows are written twice, or are steps of one chain",
        _ => "rows are copied, or a seed is used again",
    };
    SampleFinding {
        test: SampleTest::Independence,
        expected: "so unlikely a state does not come twice".into(),
        seen: format!("states {first} and {second} are equal"),
        cause: Some(cause.into()),
    }
}

pub(super) fn lingering(count: &str, crossings: f64) -> SampleFinding {
    SampleFinding {
        test: SampleTest::Independence,
        expected: "independent rows come in random order".into(),
        seen: format!("{count} crosses its median {crossings:.2} times as often as it would then"),
        cause: Some("the rows are one run of a chain, or are sorted or repeated".into()),
    }
}

pub(super) fn stuck(probe: Probe, due: f64) -> String {
    let event = match probe {
        Probe::Vertex(u, _) => format!("vertex {u} never takes or leaves one of its spins"),
        Probe::Pair(u, v) => format!("whether vertices {u} and {v} agree never changes"),
    };
    format!("{event}, where fresh draws would have changed that some {due:.0} times; the sampler may skip it")
}

/// `rows` are those after the burn-in, and `times` those of the energy and of the magnetisation.
pub(super) fn notes(
    record: &Record,
    is_independent: bool,
    rows: f64,
    times: [Option<f64>; 2],
) -> Vec<String> {
    let (stride, remembered) = (record.plan.stride, &record.remembered);
    let unchanged = remembered.windows(2).filter(|pair| pair[0].key == pair[1].key).count();
    let is_short = !is_independent && times.into_iter().flatten().any(|time| rows < SHORT_RUN * time);
    let notes = [
        is_short.then(|| {
            "the run is short beside its autocorrelation time, which may be far longer than is shown".into()
        }),
        (!is_independent && 10 * unchanged > remembered.len())
            .then(|| format!("{}% of the states equal the one before", 100 * unchanged / remembered.len())),
        (stride > 1).then(|| {
            format!("on so large a graph, only one vertex in {stride} is tested on its own, with its edges")
        }),
    ];
    notes.into_iter().flatten().collect()
}
