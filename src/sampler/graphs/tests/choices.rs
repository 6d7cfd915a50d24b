//! [`BatchStream`] against what its choices mean.

use rand::Rng;

use super::{graph, with_couplings};
use crate::numeric::{Natural, Rational, sum};
use crate::random::{ROW, Seed, Source};
use crate::sampler::graphs::source::{BatchSource, BatchStream};
use crate::sampler::testing::Script;

#[test]
fn a_pick_rejects_the_draw_that_would_favour_a_vertex_and_leaves_the_other_half() {
    // 2³² is 1 more than a multiple of 3, and the draw 0 is the one too many.
    for (digits, choice) in [(0x7fff_fff0, 0), (0x8000_0010, 1)] {
        let mut source = BatchStream::on(Script::new([0, digits << 32 | 0xaaaa_aaab]), None);
        let (vertex, digits) = source.pick(3);
        assert_eq!((vertex, source.weighted_from(digits, &[1.0, 1.0])), (2, choice));
    }
}

/// Just below and just above each exact threshold, and a few units of the first digits away, the choice is on that side.
#[test]
fn a_weighted_choice_inverts_its_weights_exactly() {
    let lists: [&[f64]; 5] =
        [&[0.3, 0.7], &[1.0, 1e-300], &[1e-300, 0.1, 0.0, 5.0], &[3e-320, 1e-320], &[1e300, 1.0, 3e299]];
    for weights in lists {
        let exact: Vec<_> = weights.iter().map(|&weight| Rational::try_from(weight).unwrap()).collect();
        let scale = Rational::from(Natural::ONE << (32 + 64 * 20)) / sum(exact.iter().cloned());
        let ends: Vec<_> = (1..=weights.len()).map(|i| sum(exact[..i].iter().cloned()) * &scale).collect();
        let gaps = [1u8, 2, 5].map(|units| Natural::from(units) << (64 * 20 - 1));
        for (end, gap) in
            ends.iter().flat_map(|end| gaps.iter().cloned().chain([2u8.into()]).map(move |gap| (end, gap)))
        {
            let points = [end - Rational::from(gap.clone()), end + Rational::from(gap)]
                .map(|point| Natural::try_from(point.floor()));
            for point in points
                .into_iter()
                .flatten()
                .filter(|point| Rational::from(point.clone()) < ends[ends.len() - 1])
            {
                let script = Script::new((0..=20).rev().map(|word| (&point >> (64 * word)) & u64::MAX));
                let expected = ends.partition_point(|end| *end <= Rational::from(point.clone()));
                assert_eq!(BatchStream::on(script, None).weighted(weights), expected, "{weights:?}");
            }
        }
    }
}

#[test]
fn filling_takes_each_spin_from_equally_many_draws() {
    for q in [2, 3, 10, 1000, 40_000, 65_536] {
        // Every draw of 16 bits once. Those that are rejected are drawn again as the last spin.
        let is_rejected = |draw: u64| ((draw * q as u64) as u16 as usize) < 65_536 % q;
        let words = (0..65_536).step_by(4 * ROW).flat_map(|first| {
            let row = (first..).step_by(4).take(ROW).map(|draw| (0..4).map(|i| (draw + i) << (16 * i)).sum());
            row.chain((first..first + 4 * ROW as u64).filter(|&draw| is_rejected(draw)).map(|_| !0))
        });
        let (mut spins, mut counts) = (vec![0; 65_536], vec![0; q]);
        BatchStream::on(Script::new(words), None).fill(q, &mut spins);
        spins.iter().for_each(|&spin| counts[usize::from(spin)] += 1);
        counts[q - 1] -= 65_536 % q;
        assert!(counts.iter().all(|&count| count == 65_536 / q), "q = {q}");
    }
}

#[test]
fn tosses_in_fours_are_the_coins_own_and_each_is_used_once() {
    let potts = with_couplings(graph(2, 3, &[[0, 1], [1, 2]], &[]), &[-2.0, 2.0]).potts().unwrap();
    let [mut by_fours, mut by_words] =
        [(); 2].map(|()| BatchStream::new(BatchStream::coin_of(&potts), Seed::new(0)));
    let mut coin = (crate::sampler::words::Coin::any_of(1, &potts.w(1)), Seed::new(0).bulk());
    let mut asks = Seed::new(1).rng();
    for _ in 0..3 {
        let (mut tosses, mut words) = ([!0; 2 * ROW], [!0; 2 * ROW]);
        coin.0.thin(pulp::Arch::Scalar, &mut tosses, &mut coin.1);
        by_words.thin(&potts, &mut words, |_| unreachable!());
        assert_eq!(words, tosses);
        for four in (0..32 * ROW).rev() {
            let asked = asks.next_u64() % 16;
            assert_eq!(
                by_fours.thin_four(&potts, asked, |_| unreachable!()),
                tosses[four / 16] >> (four % 16 * 4) & asked
            );
        }
    }
    assert!(
        BatchStream::coin_of(&with_couplings(potts.model().clone(), &[1.0, 2.0]).potts().unwrap()).is_none()
    );
}
