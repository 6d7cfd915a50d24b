//! Mixing times and their curves.

use proptest::prelude::*;
use swtree::analysis::Mixing;
use swtree::dense::MixingTime;
use swtree::{
    Boundary, Chain, Evidence, Interval, Kernel, Method, Model, Models, Rational, Start, Wide, gap,
    mixing_time, ratio,
};

use super::holds;

#[test]
fn sw_mixes_in_one_step_at_beta_0_whatever_the_size() {
    for boundary in [Boundary::Mono, Boundary::Free, Boundary::Wired, Boundary::Repeat(vec![0, 1])] {
        let time = mixing_time(&Model::tree(2, 100, 3, 0.0, boundary).unwrap(), &Chain::Sw, 0).unwrap();
        assert_eq!((time.steps(), time.evidence), (Some(&1u8.into()), Evidence::Certified));
    }
    // Each step keeps 6e-12 of the 2^101 disagreements.
    let warm = mixing_time(&Model::tree(2, 100, 2, 1e-12, Boundary::Mono).unwrap(), &Chain::Sw, 0).unwrap();
    assert_eq!(warm.upper, Some(3u8.into()));
}

#[test]
fn cold_chains_with_many_wells_are_exact() {
    // The edge has q wells, equally far apart, so the distance is (1 − 1/q)·e^(−gap·t).
    let edge = Model::tree(1, 1, 5, 700.0, Boundary::Free).unwrap();
    let steps = Interval::from(mixing_time(&edge, &Chain::GLAUBER, 0).unwrap().steps().unwrap());
    let rate = gap(&edge, &Chain::GLAUBER, Method::Certified, 0).unwrap().bounds.unwrap().midpoint();
    assert!((steps.midpoint() * rate / Wide::from(3.2f64.ln()) - Wide::ONE).abs() < Wide::from(1e-9));

    // From a separate program, which squares the whole matrix in 230 bits.
    let tree = Model::tree(2, 2, 2, 30.0, Boundary::Free).unwrap();
    assert_eq!(
        mixing_time(&tree, &Chain::GLAUBER, 0).unwrap().steps(),
        Some(&153_108_082_575_197_048_597_949_777_u128.into())
    );
}

fn ising(height: usize, beta: f64, boundary: Boundary) -> Model {
    Model::tree(2, height, 2, beta, boundary).unwrap()
}

fn bounds(time: &MixingTime) -> [usize; 2] {
    [&time.lower, time.upper.as_ref().unwrap()].map(|steps| steps.try_into().unwrap())
}

#[test]
fn times_and_curves_agree_with_powers_in_fractions() {
    let chains = prop::sample::select(vec![Chain::Sw, Chain::GLAUBER]);
    let starts = prop::sample::select(vec![None, Some(Start::Mono), Some(Start::Wrong), Some(Start::Random)]);
    holds(
        (Models::graphs().max_states(8).max_edges(6), chains, starts, 0..5usize),
        150,
        |(model, chain, start, tie)| {
            let (kernel, law) =
                (Kernel::<Rational>::of_chain(model, chain)?, model.potts()?.law::<Rational>()?);
            let (n, question) = (law.len(), Mixing::new(model, chain));
            let point = |x: usize| (0..n).map(|y| Rational::from(u8::from(x == y))).collect::<Vec<_>>();
            let firsts = match start {
                None => (0..n).map(point).collect(),
                Some(Start::Random) => vec![vec![ratio(1, n as u64); n]],
                Some(start) => vec![point(if *start == Start::Mono { 0 } else { n - 1 })],
            };
            let distance = |row: &Vec<Rational>| {
                row.iter()
                    .zip(&law)
                    .map(|(a, b)| (a - b).max(Rational::ZERO))
                    .fold(Rational::ZERO, |a, b| a + b)
            };
            let laws = std::iter::successors(Some(firsts), |rows| {
                Some(rows.iter().map(|row| kernel.push(row)).collect())
            });
            let truth: Vec<_> =
                laws.take(5).map(|rows: Vec<_>| rows.iter().map(distance).max().unwrap()).collect();

            let question = start.map_or(question, |start| question.start(start));
            let curve = question.curve(Some(4))?;
            let is_close = |([lower, upper], truth): (&[f64; 2], &Rational)| {
                upper - lower < 1e-12 && Interval::new((*lower).into(), (*upper).into()).contains(truth)
            };
            // The distance at some step is the hardest ε: a tie.
            let eps = &truth[*tie];
            let first = truth.iter().position(|distance| distance <= eps).unwrap();
            Ok(curve.distances.iter().zip(&truth).all(is_close)
                && (eps.is_zero() || question.time(eps)?.time.steps() == Some(&first.into())))
        },
    );
}

#[test]
fn a_bracket_under_4096_states_says_why() {
    let model = Model::tree(1, 5, 3, 30.0, Boundary::Free).unwrap();
    let found = Mixing::new(&model, &Chain::GLAUBER).time(&ratio(1, 4)).unwrap();
    assert!(
        found.time.steps().is_none() && found.notes[0].contains("at most 512 states, not 729"),
        "{found:?}"
    );
}

#[test]
fn a_tall_tree_is_bracketed_within_a_small_factor_and_its_curve_gives_the_same_times() {
    let model = ising(12, 1.2, Boundary::Mono);
    let question = Mixing::new(&model, &Chain::Sw);
    let curve = question.curve(None).unwrap();
    assert!(curve.evidence == Evidence::Statistical && curve.distances.last().unwrap()[1] <= 1e-3);
    assert!(curve.distances.windows(2).all(|pair| (0..2).all(|side| pair[1][side] <= pair[0][side])));
    // A distance of 1/100 takes at most 4 times as long as one of 1/4 does, by any coupling of all starts.
    for (eps, odds, most) in [(0.25, 4, 30), (0.01, 100, 120)] {
        let [lower, upper] = bounds(&question.time(&ratio(1, odds)).unwrap().time);
        assert!(8 <= lower && lower <= upper && upper <= most, "{lower} {upper}");
        let crossings = [0, 1].map(|side| curve.distances.iter().position(|ends| ends[side] <= eps).unwrap());
        assert_eq!(crossings, [lower, upper]);
    }
}

#[test]
fn wired_edges_are_a_step_from_mono_spins() {
    let time = |chain, boundary| bounds(&mixing_time(&ising(7, 2.0, boundary), &chain, 0).unwrap());
    let [lower, upper] = time(Chain::Sw, Boundary::Mono);
    assert_eq!(time(Chain::ClusterSw, Boundary::Wired), [lower - 1, upper + 1]);
}

#[test]
fn without_a_bounding_chain_one_start_is_coupled_with_a_sample() {
    let model = Model::tree(2, 4, 21, 0.08, Boundary::Mono).unwrap();
    let question = Mixing::new(&model, &Chain::Sw);
    let found = question.time(&ratio(1, 4)).unwrap();
    let (start, upper) = found.from_one_start.unwrap();
    assert!(found.notes[0].contains("at most 20 spins") && found.time.lower <= upper && upper < 40u8.into());
    assert_eq!(question.start(start).time(&ratio(1, 4)).unwrap().time.upper, Some(upper));
}

#[test]
fn past_sampling_the_lower_bound_says_so_and_still_grows() {
    let found = |height| {
        let model = Model::tree(2, height, 20, 1e-3, Boundary::Repeat(vec![0, 1])).unwrap();
        Mixing::new(&model, &Chain::Sw).time(&ratio(1, 4)).unwrap()
    };
    let [short, tall] = [40, 200].map(found);
    assert!(
        short.notes[0].contains("can be less than that of a shorter tree")
            && tall.time.lower > short.time.lower
    );
}

#[test]
fn wrong_questions_are_refused() {
    let model = ising(1, 1.0, Boundary::Mono);
    let (spins, edges) = (Mixing::new(&model, &Chain::Sw), Mixing::new(&model, &Chain::ClusterSw));
    assert!([0, 1, -1, 2].iter().all(|&eps| spins.time(&ratio(eps, 1)).is_err()));
    assert!(spins.start(Start::Empty).curve(None).is_err() && edges.start(Start::Wrong).curve(None).is_err());
    assert!(spins.curve(Some(usize::MAX)).is_err());
    assert_eq!(spins.start(Start::Gibbs).curve(Some(1)).unwrap().distances, [[0.0; 2]; 2]);
}
