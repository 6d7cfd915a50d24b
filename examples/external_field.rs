//! A chain of your own: Glauber dynamics in an external field, analysed exactly and then sampled.

use swtree::{Boundary, Constant, FiniteChain, Model, Potts, Seed, Source, Spin, Step, Weight, ratio};

/// Redraws one vertex given its neighbours, with spin 0 favoured by the factor `field`.
struct InField {
    model: Potts,
    field: Constant,
}

impl Step for InField {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        let (graph, w) = (self.model.graph(), self.model.coupling().w::<S::Weight>());
        let u = graph.free()[source.uniform(graph.free().len())];
        let weight = |spin: Spin| {
            let bonds = w.power(graph.neighbours(u).filter(|&v| spins[v] != spin).count());
            if spin == 0 { bonds * self.field.get::<S::Weight>() } else { bonds }
        };
        let weights: Vec<_> = (0..self.model.q()).map(weight).collect();
        spins[u] = source.weighted(&weights);
    }
}

fn main() -> swtree::Result<()> {
    let model = Model::tree(2, 1, 3, 1.2, Boundary::Free)?.potts()?;
    let step = InField { model: model.clone(), field: Constant::new(ratio(3, 2)) };

    let chain = FiniteChain::of_step(&step, model.states()?)?;
    println!("reversible   {}", chain.is_reversible());
    println!("gap          {:.12}", chain.gap()?);
    println!("mixing time  {}", chain.mixing_time()?.lower);
    println!("P(all 0)     {:.4} exactly", chain.stationary()[0].approx());

    // The same code samples.
    let (mut spins, mut stream, steps) = (model.state(0), Seed::new(0).stream(), 1_000_000);
    let visits = (0..steps).filter(|_| {
        step.step(&mut spins, &mut stream);
        model.index(&spins) == 0
    });
    println!("P(all 0)     {:.4} in {steps} steps", visits.count() as f64 / f64::from(steps));
    Ok(())
}
