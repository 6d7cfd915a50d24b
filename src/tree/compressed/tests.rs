//! The checker against exact gaps, with an honest search and with a false one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use nalgebra::DMatrix;
use proptest::prelude::*;

use super::checker::{Message, Proposal, Proposer, Step, Summary, Target, gap_from_above, gap_from_below};
use super::search::Search;
use super::{Effort, bracket};
use crate::analysis::{Method, gap};
use crate::chain::Chain;
use crate::dense::gap_of;
use crate::model::{Model, Models, search};
use crate::numeric::{Interval, Rational, Wide};
use crate::random::{Seed, Source};
use crate::tree::Classes;

const QUICK: Effort = Effort { ratio: 1.01, seconds: 60.0, refining: 0.0, polishing: 1.0 };

fn tree(d: usize, height: usize, q: usize, beta: f64, boundary: &str) -> Classes {
    Classes::new(&Model::tree(d, height, q, beta, boundary.parse().unwrap()).unwrap()).unwrap()
}

fn honest(classes: &Classes, lambda: f64, size: usize) -> Search {
    Search::new(Target { lambda, pinned_spins: classes.pinned_spins() }, size, 60.0)
}

/// Passes a search on, and keeps each message that it was asked to compress.
struct Watched(Search, Mutex<Vec<(Message, Step)>>);

impl Proposer for Watched {
    fn proposals(&self, message: &Message, step: Step) -> Option<impl Iterator<Item = Proposal>> {
        self.0.proposals(message, step).inspect(|_| self.1.lock().unwrap().push((message.clone(), step)))
    }
}

fn small_trees() -> Models {
    Models::trees().min_height(2).max_states(512)
}

#[test]
fn uncompressed_messages_have_the_gap_of_sw() {
    struct Keep;
    impl Proposer for Keep {
        fn proposals(&self, _: &Message, _: Step) -> Option<impl Iterator<Item = Proposal>> {
            None::<std::iter::Empty<_>>
        }
    }
    let agrees = |model: &Model| {
        let (classes, exact) = (Classes::new(model)?, gap_of(model, &Chain::Sw)?);
        let lower = gap_from_below(&classes, honest(&classes, 0.0, 2).target(), &Keep).unwrap();
        let upper = gap_from_above(&classes, |_, _| None);
        Ok(lower <= exact.upper() && exact.lower() <= upper && upper - lower < 1e-9.into())
    };
    assert_eq!(search(Models::trees().max_states(128), 200, 0, agrees), Ok(None));
}

#[test]
fn with_few_states_the_bracket_holds_the_gap_and_no_false_target_is_certified() {
    let (mut compressed, mut narrow) = (0, 0);
    let holds = |(model, size): &(Model, usize)| {
        let (classes, exact) = (Classes::new(model)?, gap_of(model, &Chain::Sw)?);
        let aimed = |share: f64| honest(&classes, (1.0 - share * exact.upper().to_f64()).max(0.0), *size);
        let near = aimed(1.0);
        let upper = gap_from_above(&classes, |message, step| near.subspace(message, step));
        // The last three targets lie below λ₂.
        let lower = [0.3, 0.9, 0.999, 1.000_001, 1.001, 1.2].map(|share| {
            let watched = Watched(aimed(share), Mutex::default());
            let lower = gap_from_below(&classes, watched.0.target(), &watched).unwrap_or_default();
            (lower, !watched.1.into_inner().unwrap().is_empty())
        });
        compressed += usize::from(lower[1].1);
        narrow += usize::from(lower[1].1 && upper < lower[1].0 * Wide::from(1.2));
        Ok(exact.lower() <= upper && lower.iter().all(|lower| lower.0 <= exact.upper()))
    };
    assert_eq!(search((small_trees(), 2..5usize), 300, 0, holds), Ok(None));
    assert!(compressed > 240 && 2 * narrow > compressed, "{narrow} narrow of {compressed} compressed");
}

#[test]
fn any_columns_at_all_give_an_upper_bound() {
    let holds = |(model, scale): &(Model, f64)| {
        let calls = AtomicUsize::new(0);
        let upper = gap_from_above(&Classes::new(model)?, |message, _| {
            let mut stream = Seed::new(calls.fetch_add(1, Ordering::Relaxed) as u64).stream();
            let mut random =
                |n| DMatrix::from_fn(n, 1, |_, _| scale * (stream.uniform(200) as f64 / 100.0 - 1.0));
            Some(message.blocks.iter().map(|block| random(block.ground.len())).collect())
        });
        Ok(gap_of(model, &Chain::Sw)?.lower() <= upper)
    };
    assert_eq!(
        search((small_trees().max_states(64), prop_oneof![0.1..1.0, 1.0..9.0]), 200, 0, holds),
        Ok(None)
    );
}

#[test]
fn the_formula_of_a_free_tree_lies_inside_to_the_last_bit() {
    for (d, height, q, beta) in [(2, 300, 2, 3.0), (3, 30, 3, 0.7), (1, 200, 2, 1.0), (2, 40, 2, 30.0)] {
        let classes = tree(d, height, q, beta, "free");
        let exact =
            classes.coupling().w::<Rational>() + classes.coupling().p::<Rational>() / Rational::from(q);
        let aimed = honest(&classes, 0.999 * (1.0 - exact.to_f64().value()), 4);
        let upper = gap_from_above(&classes, |message, step| aimed.subspace(message, step));
        let bounds = Interval::new(bracket(&classes, upper, QUICK).unwrap().lower(), upper);
        assert!(bounds.contains(&exact) && bounds.relative_width() < 2e-3, "{bounds}");
        assert!((upper - Wide::from(&exact)).to_f64() < 1e-7, "{bounds}");
    }
}

#[test]
fn lanczos_lies_inside_on_trees_past_a_dense_kernel() {
    for (d, height, q, beta, boundary) in [
        (2, 3, 2, 1.2, "mono"),
        (2, 3, 2, 4.0, "mono"),
        (2, 3, 2, 1.5, "random:3"),
        (3, 2, 2, 0.9, "repeat:0,1"),
    ] {
        let model = Model::tree(d, height, q, beta, boundary.parse().unwrap()).unwrap();
        let found = gap(&model, &Chain::Sw, Method::Lanczos, 0).unwrap();
        let exact = Interval::around(found.value.unwrap(), (found.residual.unwrap() + 1e-12).into());
        let bounds = bracket(&Classes::new(&model).unwrap(), Wide::ONE, QUICK).unwrap();
        assert!(bounds.overlaps(&exact) && bounds.relative_width() < 0.01, "{bounds} and {exact} on {model}");
    }
}

#[test]
fn mono_is_narrow_from_the_hottest_to_the_coldest() {
    for (q, beta) in
        [1e-12, 0.01, 3.0, 9.0, 14.0, 20.0, 30.0, 700.0].into_iter().flat_map(|beta| [(2, beta), (3, beta)])
    {
        let bounds =
            bracket(&tree(2, 12, q, beta, "mono"), Wide::ONE, Effort { polishing: 0.0, ..QUICK }).unwrap();
        assert!(bounds.relative_width() < 0.01, "{bounds} at q = {q}, β = {beta}");
    }
}

#[test]
fn rounding_does_not_grow_over_a_thousand_levels() {
    let bounds =
        bracket(&tree(2, 1000, 2, 1.5, "mono"), 0.44.into(), Effort { polishing: 0.0, ..QUICK }).unwrap();
    assert!(bounds.relative_width() < 0.01, "{bounds}");
}

/// Each change breaks one condition of the checker, and keeps the others.
#[test]
fn a_proposal_that_breaks_any_one_condition_is_refused() {
    let classes = tree(2, 6, 2, 2.0, "mono");
    let watched = Watched(honest(&classes, 0.6, 5), Mutex::default());
    let target = watched.0.target();
    gap_from_below(&classes, target, &watched).unwrap();
    let (large, step) = watched.1.lock().unwrap().iter().rfind(|seen| seen.1 == Step::Lift).cloned().unwrap();
    let sound = watched.0.proposals(&large, step).unwrap().next().unwrap();
    let (first, second) = (sound.summary.pinned[0].nrows(), sound.summary.pinned[1].nrows());
    let accepts = |target: &Target, change: &dyn Fn(&mut Proposal)| {
        let mut proposal = sound.clone();
        change(&mut proposal);
        target.accept(&large, &proposal).is_some()
    };
    let raise = |pinned: f64, unpinned: f64| {
        move |proposal: &mut Proposal| {
            proposal.summary.pinned[0][(first - 1, first - 1)] += pinned;
            proposal.summary.unpinned[(first - 1, first - 1)] += unpinned;
        }
    };
    let last = [&sound.summary.pinned[0], &sound.summary.unpinned].map(|x| x[(first - 1, first - 1)] + 1e-3);
    assert!(accepts(target, &|_| {}) && accepts(target, &raise(0.01, 0.01)));

    assert!(!accepts(target, &raise(-last[0], 2.0 * last[0])), "P ≥ 0");
    assert!(!accepts(target, &raise(last[1], -last[1])), "U ≥ 0");
    assert!(!accepts(target, &raise(1.0, 0.0)), "Z ≤ 1");
    let pin_the_other = |proposal: &mut Proposal| proposal.summary.pinned[1].fill_diagonal(1e-6);
    assert!(!accepts(target, &pin_the_other), "P = 0 at a spin that no pin has");
    assert!(
        !accepts(&Target { pinned_spins: vec![0, 1], ..target.clone() }, &pin_the_other),
        "Z is dominated"
    );
    let uncouple =
        |proposal: &mut Proposal| proposal.summary.unpinned.view_mut((first, 0), (second, first)).fill(0.0);
    assert!(!accepts(target, &uncouple), "S is dominated");
    let shorten = |proposal: &mut Proposal| {
        raise(0.01, 0.01)(proposal);
        proposal.summary.tilts[0] = proposal.summary.tilts[0] * Wide::from(1.0 - 1e-12);
    };
    assert!(!accepts(target, &shorten), "W is a contraction");
    assert!(!accepts(target, &|proposal| proposal.summary.tilts[1] = 1e-12.into()), "a tilt of 0 stays 0");
}

#[test]
fn a_summary_must_split_into_blocks_as_its_embedding_does() {
    let classes = tree(1, 1, 2, 0.105, "free");
    let watched = Watched(honest(&classes, 0.3, 1), Mutex::default());
    gap_from_below(&classes, watched.0.target(), &watched);
    let large = watched.1.lock().unwrap()[0].0.clone();
    let ground = large.grounds().centre().clone();
    let columns = vec![DMatrix::from_column_slice(2, 1, &[ground[1], -ground[0]]), DMatrix::zeros(2, 0)];
    let accepts = |sizes: [usize; 2]| {
        let mut summary = Summary::bare(vec![Wide::ZERO; 2], sizes.into_iter());
        summary.unpinned.fill_diagonal(0.3);
        watched.0.target().accept(&large, &Proposal { summary, columns: columns.clone() }).is_some()
    };
    assert!(accepts([2, 1]) && !accepts([1, 2]) && !accepts([2, 2]));
}

#[test]
fn a_target_must_suit_the_tree() {
    // Nothing is compressed on so small a tree, so nothing else can be refused.
    let classes = tree(2, 1, 2, 1.0, "repeat:0,1");
    let certify = |lambda, pinned_spins: &[usize]| {
        let search = Search::new(Target { lambda, pinned_spins: pinned_spins.to_vec() }, 99, 60.0);
        gap_from_below(&classes, search.target(), &search).is_some()
    };
    assert!(certify(0.9, &[0, 1]) && !certify(0.9, &[0]) && !certify(-0.1, &[0, 1]));
}
