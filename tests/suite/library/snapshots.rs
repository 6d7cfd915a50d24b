//! Tables of gaps, to the digits that are the same on every machine. `docs/testing.md` says how to review a change.

use std::fmt::Write;

use swtree::analysis::estimate_gap;
use swtree::{Boundary, Chain, Method, Model, gap};

#[test]
fn gaps_over_chains_boundaries_and_beta() {
    let mut table = format!(
        "d = 2, h = 1, q = 3\n{:16}{:10}{:>14}{:>14}{:>14}\n",
        "chain", "boundary", "β = 0.4", "β = 1.2", "β = 6"
    );
    for chain in [
        "sw",
        "glauber",
        "even-odd",
        "tiled:2",
        "subtree:2",
        "sw:even-odd",
        "rc-sw",
        "rc-heat-bath",
        "rc-single-bond",
    ] {
        for boundary in ["mono", "free", "wired", "0,1,2,2"] {
            let at = |beta| {
                gap(&Model::tree(2, 1, 3, beta, boundary.parse()?)?, &chain.parse()?, Method::Certified, 0)
            };
            if let Ok(gaps) = [0.4, 1.2, 6.0].into_iter().map(at).collect::<Result<Vec<_>, _>>() {
                let cells: String = gaps.iter().map(|gap| format!("{:14.6}", gap.value.unwrap())).collect();
                writeln!(table, "{chain:16}{boundary:10}{cells}").unwrap();
            }
        }
    }
    insta::assert_snapshot!("gaps", table);
}

#[test]
fn estimates_beside_exact_values_and_brackets() {
    let mut table = String::from(
        "sw, d = 2, q = 2\nboundary  height  β    exact   bracket           estimate  95% interval\n",
    );
    for boundary in [Boundary::Mono, Boundary::Free, Boundary::Random(1)] {
        for (height, beta) in
            [2, 3, 6, 9].into_iter().flat_map(|height| [0.6, 1.2].map(|beta| (height, beta)))
        {
            let model = Model::tree(2, height, 2, beta, boundary.clone()).unwrap();
            let exact = (height <= 3 || boundary == Boundary::Free)
                .then(|| gap(&model, &Chain::Sw, Method::Auto, 0).unwrap());
            let exact = exact.map_or("-".into(), |gap| format!("{:.4}", gap.value.unwrap().to_f64()));
            let bounds = gap(&model, &Chain::Sw, Method::Bounds, 0).unwrap().bounds.unwrap();
            let estimate = estimate_gap(&model, &Chain::Sw, Some(40_000), 0).unwrap();
            let (value, [low, high], name) =
                (estimate.value.unwrap().to_f64(), estimate.interval.unwrap(), boundary.to_string());
            writeln!(
                table,
                "{name:10}{height:<8}{beta}  {exact:8}{bounds:.3}    {value:<10.3}[{low:.3}, {high:.3}]"
            )
            .unwrap();
        }
    }
    insta::assert_snapshot!("estimates", table);
}
