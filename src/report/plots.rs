//! What the report plots. Every point is computed when the page is made.

use std::f64::consts::LN_10;

use super::chart::{Band, Chart};
use crate::analysis::{
    Embedding, Method, Mixing, Thresholds, gap, mixing_time, spatial_mixing, sw_from_below,
};
use crate::chain::Chain;
use crate::model::{Boundary, Model};
use crate::numeric::{Interval, Natural, Wide, larger};
use crate::tree::compressed::{self, Effort};
use crate::tree::{Classes, gap_from_above};
use crate::{Error, Result, parallel, progress};

/// A lower and an upper bound.
type Ends = [f64; 2];

/// Stands for a value that is not known.
const ABSENT: f64 = f64::NEG_INFINITY;

/// A series for each name, from the values that `at` gives at each x. −∞, the logarithm of a bound of 0, is left
/// out like [`ABSENT`]. A NaN is kept, for the chart to refuse.
fn bands<const N: usize>(
    names: [&'static str; N],
    xs: impl IntoIterator<Item = f64>,
    at: impl Fn(f64) -> Result<[Ends; N]> + Sync,
) -> Result<Vec<Band>> {
    let rows = parallel::map(Vec::from_iter(xs).into_iter(), |x| Ok((x, at(x)?)));
    let rows: Vec<_> = rows.into_iter().collect::<Result<_>>()?;
    let band = |i: usize| {
        rows.iter().map(|(x, ys)| (*x, ys[i])).filter(|point| !point.1.contains(&ABSENT)).collect()
    };
    Ok((0..N).map(|i| (names[i], band(i))).collect())
}

/// The same for single values.
fn lines<const N: usize>(
    names: [&'static str; N],
    xs: impl IntoIterator<Item = f64>,
    at: impl Fn(f64) -> Result<[f64; N]> + Sync,
) -> Result<Vec<Band>> {
    bands(names, xs, |x| Ok(at(x)?.map(|y| [y; 2])))
}

fn ising(height: f64, beta: f64, boundary: Boundary) -> Result<Model> {
    Model::tree(2, height as usize, 2, beta, boundary)
}

fn missing(model: &Model) -> Error {
    Error::Invalid(format!("cannot plot the gap of {model}"))
}

/// SW's gap under `mono`, to the 1% that a plot can show.
fn bracket(height: f64, beta: f64) -> Result<Ends> {
    let effort = Effort { ratio: 1.01, seconds: 30.0, refining: 0.0, polishing: 0.0 };
    let gap = compressed::bracket_of(&ising(height, beta, Boundary::Mono)?, effort)?;
    Ok([gap.lower(), gap.upper()].map(Wide::to_f64))
}

/// The most by which an upper bound exceeds its lower one, as a percentage that is rounded up.
fn widest(series: &[Band]) -> f64 {
    let ratios = series.iter().flat_map(|series| &series.1).map(|(_, [lower, upper])| upper / lower);
    (1000.0 * (ratios.fold(1.0, larger) - 1.0)).ceil() / 10.0
}

/// SW's gap on a free tree, from its formula.
fn free_gap(model: &Model) -> Result<f64> {
    gap(model, &Chain::Sw, Method::Formula, 0)?.value.map(Wide::to_f64).ok_or_else(|| missing(model))
}

/// An upper bound on SW's gap with three spins under the boundary 0, 1, 0, 1, …, as a power of ten.
fn two_colours(height: f64, beta: f64) -> Result<f64> {
    let model = Model::tree(2, height as usize, 3, beta, Boundary::Repeat(vec![0, 1]))?;
    gap_from_above(&Classes::new(&model)?).map(log10)
}

fn log10(value: Wide) -> f64 {
    value.ln() / LN_10
}

fn gap_against_height(_: u64) -> Result<Chart> {
    let heights = [1, 2, 4, 7, 12, 18, 27, 40].map(f64::from);
    let series = bands(["β = 0.6", "β = 1.2", "β = 2"], heights, |h| {
        Ok([bracket(h, 0.6)?, bracket(h, 1.2)?, bracket(h, 2.0)?])
    })?;
    let caption = format!(
        "SW with d = q = 2 under `mono`. Each line is two: a certified lower and upper bound, at most {}% apart. \
         They settle within a few levels, except at β = 1.2, which is near the uniqueness threshold: there they still fall slowly.",
        widest(&series)
    );
    Ok(Chart { title: "Gap against height", caption, axes: ["height", "gap"], series, ..Chart::default() })
}

fn gap_against_beta(_: u64) -> Result<Chart> {
    let names = ["mono, both bounds", "mono, the proof's bound", "free, exact"];
    let series = bands(names, (1..=20).map(|i| f64::from(15 * i) / 100.0), |beta| {
        let proof = sw_from_below(&Classes::new(&ising(20.0, beta, Boundary::Mono)?)?)?;
        let proved = proof.map_or(Wide::ZERO, |proof| proof.bound()).to_f64();
        Ok([bracket(20.0, beta)?, [proved; 2], [free_gap(&ising(20.0, beta, Boundary::Free)?)?; 2]])
    })?;
    let caption = format!(
        "SW with d = q = 2 at height 20. Under `mono` the certified bounds are at most {}% apart. The gap is smallest \
         just past the uniqueness threshold. The proof of Theorem 1, run with numbers, gives a much weaker bound.",
        widest(&series)
    );
    let marks = vec![("uniqueness", Thresholds::new(2, 2)?.uniqueness())];
    Ok(Chart { title: "Gap against β", caption, axes: ["β", "gap"], series, marks, ..Chart::default() })
}

fn distance_against_time(seed: u64) -> Result<Chart> {
    let curve = |(name, height)| {
        let curve =
            Mixing::new(&ising(height, 0.6, Boundary::Mono)?, &Chain::Sw).seed(seed).curve(Some(24))?;
        Ok((name, (0..).map(f64::from).zip(curve.distances).collect()))
    };
    let series = [("height 2, exact", 2.0), ("height 6", 6.0), ("height 10", 10.0)]
        .into_iter()
        .map(curve)
        .collect::<Result<_>>()?;
    let caption = "SW from the worst start, with d = q = 2 and β = 0.6 under `mono`. Each true curve lies in its band, \
                   except with chance 1e-6 a band; the two bands overlap. Both sides move right as the tree grows.";
    Ok(Chart {
        title: "Total variation against time",
        caption: caption.into(),
        axes: ["step", "total variation"],
        series,
        ..Chart::default()
    })
}

fn mixing_against_size(seed: u64) -> Result<Chart> {
    let series = bands(["mono", "free"], [4, 7, 10, 13, 16].map(f64::from), |height| {
        let ends = |boundary| {
            let time = mixing_time(&ising(height, 1.2, boundary)?, &Chain::Sw, seed)?;
            let plotted = |steps: Natural| steps.to_f64().value();
            Ok::<_, Error>([plotted(time.lower), time.upper.map_or(ABSENT, plotted)])
        };
        Ok([ends(Boundary::Mono)?, ends(Boundary::Free)?])
    })?;
    let caption = "SW with d = q = 2 and β = 1.2. The height is about log₂ n, so a straight line is growth like log n. \
                   The free band, which is certified, is straight. The statistical one under `mono` is too wide to tell: \
                   so near the uniqueness threshold, both its bounds are loose.";
    Ok(Chart {
        title: "Mixing time against height",
        caption: caption.into(),
        axes: ["height", "steps"],
        series,
        ..Chart::default()
    })
}

fn across_the_thresholds(_: u64) -> Result<Chart> {
    let names = ["height 25, at most", "height 50, at most", "height 100, at most"];
    let series = lines(names, (0..=15).map(|i| f64::from(150 + 6 * i) / 100.0), |beta| {
        Ok([two_colours(25.0, beta)?, two_colours(50.0, beta)?, two_colours(100.0, beta)?])
    })?;
    let thresholds = Thresholds::new(2, 3)?;
    let mut marks = vec![("percolation", thresholds.percolation())];
    marks.extend(thresholds.two_colours().map(|beta| ("two colours", beta)));
    marks.extend([
        ("no reconstruction", thresholds.no_reconstruction()),
        ("Kesten-Stigum", thresholds.kesten_stigum()),
    ]);
    let caption = "Certified upper bounds on the gap of SW with d = 2 and q = 3 under `repeat:0,1`. The marks are from \
                   theory: SW is fast under every boundary left of the first, this boundary is slow right of the second, and \
                   the free tree has no reconstruction left of the third. Between those two, the bounds fall steeply with the height.";
    Ok(Chart {
        title: "Two colours, across the thresholds",
        caption: caption.into(),
        axes: ["β", "gap"],
        logarithmic: true,
        series,
        marks,
    })
}

fn two_colours_against_height(_: u64) -> Result<Chart> {
    let names = ["β = 1.94, at most", "β = 1.86, at most", "β = 1.8, at most", "free at β = 1.94, exact"];
    let series = lines(names, [1, 10, 25, 50, 75, 100, 150, 200].map(f64::from), |h| {
        let free = free_gap(&Model::tree(2, h as usize, 3, 1.94, Boundary::Free)?)?;
        Ok([two_colours(h, 1.94)?, two_colours(h, 1.86)?, two_colours(h, 1.8)?, free.log10()])
    })?;
    let caption = "The same bounds against the height. At β = 1.86 and 1.94, where the free tree has no reconstruction, \
                   they fall exponentially. At 1.8 the bound levels off, which alone does not show that the gap does.";
    Ok(Chart {
        title: "Two colours, against height",
        caption: caption.into(),
        axes: ["height", "gap"],
        logarithmic: true,
        series,
        ..Chart::default()
    })
}

fn sw_beside_glauber(_: u64) -> Result<Chart> {
    let series = lines(["SW, exact", "Glauber × n, at most"], (1..=10).map(|i| f64::from(4 * i)), |h| {
        let model = ising(h, 2.5, Boundary::Free)?;
        let step = gap(&model, &Chain::GLAUBER, Method::Bounds, 0)?.bounds.ok_or_else(|| missing(&model))?;
        Ok([free_gap(&model)?.log10(), log10((step * Interval::from(&model.free_vertices())).upper())])
    })?;
    let caption = "The free tree with d = q = 2 and β = 2.5. Glauber's gap falls with the height even when counted per \
                   sweep of n steps. The gap of SW does not change.";
    Ok(Chart {
        title: "SW beside Glauber",
        caption: caption.into(),
        axes: ["height", "gap"],
        logarithmic: true,
        series,
        ..Chart::default()
    })
}

fn spatial_decay(_: u64) -> Result<Chart> {
    let series = lines(["mono, VM", "mono, EM at least", "free, VM"], (1..=4).map(f64::from), |ell| {
        let [mono, free] = [Boundary::Mono, Boundary::Free]
            .map(|boundary| spatial_mixing(&ising(20.0, 2.0, boundary)?, ell as usize));
        let (mono, free) = (mono?, free?);
        Ok([Some(mono.vm.midpoint()), mono.em, Some(free.vm.midpoint())]
            .map(|value| value.map_or(ABSENT, log10)))
    })?;
    let caption = "The tree with d = q = 2 and β = 2, at height 20. Up to ℓ = 4, VM falls fast under `mono` and slowly on \
                   the free tree. A search bounds EM from below only.";
    Ok(Chart {
        title: "Spatial mixing against distance",
        caption: caption.into(),
        axes: ["ℓ", "share kept"],
        logarithmic: true,
        series,
        ..Chart::default()
    })
}

fn slow_beside_wired(_: u64) -> Result<Chart> {
    let names = ["slow, rc-sw at most", "slow, heat bath at most", "wired, rc-sw at least"];
    let series = lines(names, (1..=8).map(|i| f64::from(32 * i)), |n| {
        let embedding = Embedding::new(&Embedding::critical_graph(20, n as usize)?, 2, 4)?;
        let bounds = embedding.bounds()?;
        Ok([bounds.gap_upper(), bounds.heat_bath_gap_upper, embedding.wired_gap_lower()?].map(log10))
    })?;
    let caption = "Certified bounds for a tree with d = 2 and q = 20 whose wiring imitates the complete graph on N \
                   vertices, beside the same tree wholly wired. The height and p both change with N.";
    Ok(Chart {
        title: "The slow boundary beside the wired one",
        caption: caption.into(),
        axes: ["N", "gap"],
        logarithmic: true,
        series,
        ..Chart::default()
    })
}

pub(super) fn all(seed: u64) -> Result<Vec<Chart>> {
    let charts = [
        gap_against_height,
        gap_against_beta,
        distance_against_time,
        mixing_against_size,
        across_the_thresholds,
        two_colours_against_height,
        sw_beside_glauber,
        spatial_decay,
        slow_beside_wired,
    ];
    progress::report(|| "drawing the plots".into());
    charts.iter().map(|chart| chart(seed)).collect()
}
