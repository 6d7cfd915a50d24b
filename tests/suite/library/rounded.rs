//! What is said of a rounded matrix holds for every matrix that rounds to it.

use swtree::files::Table;
use swtree::{FiniteChain, Seed, Source, ratio};

/// Random rows, some of whose moves are rare, and which are reversible or not.
fn rows(seed: u64) -> Vec<Vec<f64>> {
    let mut stream = Seed::new(seed).stream();
    let (n, rarest) = (2 + stream.uniform(7), 1 + stream.uniform(6));
    let mut draw = || (1 + stream.uniform(1 << 30)) as f64 * 0.1f64.powi(stream.uniform(rarest) as i32);
    let flows = Vec::from_iter((0..n * n).map(|_| draw()));
    let flow =
        |x: usize, y: usize| flows[if seed.is_multiple_of(2) { x.min(y) * n + x.max(y) } else { x * n + y }];
    let row = |x| {
        let total: f64 = (0..n).map(|y| flow(x, y)).sum();
        (0..n).map(|y| flow(x, y) / total).collect()
    };
    (0..n).map(row).collect()
}

#[test]
fn bounds_hold_the_answers_from_before_the_rounding_and_are_narrow() {
    let formats: [fn(&f64) -> String; 3] =
        [|p| format!("{p:.6} "), |p| format!("{p:.8} "), |p| format!("{p:.6e} ")];
    let (mut narrow, mut moved) = (0, 0);
    for seed in 0..300 {
        let line = |row: &Vec<f64>| row.iter().map(formats[seed as usize % 3]).collect::<String>() + "\n";
        let (whole, text) =
            (FiniteChain::from_rows(rows(seed)).unwrap(), rows(seed).iter().map(line).collect::<String>());
        let saved = FiniteChain::read(Table::from_bytes(text.as_bytes()).unwrap()).unwrap();

        let (truth, bounds) = (
            whole.gap_report().unwrap().value.unwrap().to_f64(),
            saved.gap_report().unwrap().bounds.unwrap(),
        );
        assert!(bounds.overlaps(&truth.into()), "{truth} is outside {bounds}:\n{text}");
        narrow += usize::from(bounds.relative_width() < 1e-3);
        moved += usize::from((1.0 - saved.spectrum(2, 0).unwrap().modes[1].modulus() - truth).abs() > 1e-9);

        let [truth, found] = [&whole, &saved].map(|chain| chain.spectrum(3, 0).unwrap());
        for (truth, mode) in truth.modes.iter().zip(&found.modes) {
            assert!((truth.modulus() - mode.modulus()).abs() <= found.error, "{text}");
        }
        let [truth, found] = [&whole, &saved].map(|chain| chain.mixing_report(&ratio(1, 100)).unwrap().time);
        assert!(
            found.lower <= truth.lower && found.upper.is_none_or(|upper| Some(upper) >= truth.upper),
            "{text}"
        );
        let [truth, found] = [&whole, &saved].map(|chain| chain.curve(Some(20)).unwrap().distances);
        assert!(
            truth.iter().zip(found).all(|(truth, found)| found[0] <= truth[1] && truth[0] <= found[1]),
            "{text}"
        );
    }
    assert!(narrow >= 240 && moved >= 200, "{narrow} are narrow, and rounding moved {moved}");
}
