//! A conjecture of your own: "on a tree, SW is never slower than Glauber". It is false.

use swtree::{Chain, Method, Model, Models, gap, search};

fn main() -> swtree::Result<()> {
    let gap_of =
        |model: &Model, chain| Ok(gap(model, &chain, Method::Certified, 0)?.bounds.unwrap_or_default());
    // Enclosures refute only when they are certain, so rounding cannot raise a false alarm.
    let conjecture = |model: &Model| Ok(!gap_of(model, Chain::Sw)?.is_below(&gap_of(model, Chain::GLAUBER)?));
    match search(Models::trees().min_height(1), 1000, 0, conjecture)? {
        None => println!("It held on 1000 random trees."),
        Some(model) => {
            println!("False. A smallest counterexample:\n\n{}", model.to_toml());
            println!("sw {:.6}, glauber {:.6}", gap_of(&model, Chain::Sw)?, gap_of(&model, Chain::GLAUBER)?);
        }
    }
    Ok(())
}
