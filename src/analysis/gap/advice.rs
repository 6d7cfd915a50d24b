//! What to try when a method refuses.

use super::{Method, PATIENCE, bracket, estimate, formula, iterated, smallest_equal};
use crate::Error;
use crate::chain::Chain;
use crate::matrix_free::Plan;
use crate::model::Model;

/// The seconds that advice may take.
const QUICK: f64 = 2.0;

/// Adds to the refusal of `tried` the best other method that reaches the model.
pub(super) fn advised(refusal: Error, model: &Model, chain: &Chain, tried: Method) -> Error {
    match refusal {
        Error::TooLarge(cause) => Error::TooLarge(format!("{cause}; {}", advice(model, chain, tried))),
        Error::Unsupported(cause) => Error::Unsupported(format!("{cause}; {}", advice(model, chain, tried))),
        other => other,
    }
}

fn advice(model: &Model, chain: &Chain, tried: Method) -> String {
    let lanczos_within = |seconds: f64| Plan::new(model, chain).is_ok_and(|plan| plan.seconds() <= seconds);
    let (iteration, is_dense) = match chain.is_reversible() {
        true => (Method::Lanczos, smallest_equal(model, chain).2.is_some()),
        false => (Method::Arnoldi, false),
    };
    let tried = if matches!(tried, Method::Lanczos | Method::Arnoldi) { iteration } else { tried };
    // Sizes settle whether the first three answer. The others can still fail, on a gap too small to see. So they are
    // tried where that is quick, and not named once the other has failed.
    let is_quick = lanczos_within(QUICK);
    let is_too_slow =
        matches!(tried, Method::Auto | Method::Lanczos | Method::Arnoldi) && lanczos_within(PATIENCE);
    let is_untried = !is_quick && tried != Method::Estimate;
    let options: [(Method, &str, &dyn Fn() -> bool); 7] = [
        (Method::Formula, "gives the gap", &|| formula(model, chain).is_ok()),
        (Method::Certified, "gives the gap", &|| is_dense),
        (Method::Bounds, "brackets the gap", &|| bracket::reaches(model, chain)),
        (iteration, "gives the gap", &|| is_quick && iterated(model, chain, QUICK, 0.into()).is_ok()),
        (iteration, "gives the gap unless it is tiny", &|| is_untried && lanczos_within(PATIENCE)),
        (
            Method::Estimate,
            if chain.is_reversible() { "samples a bound from above" } else { "samples a rate near the gap" },
            &|| !is_too_slow && estimate::answers(model, chain),
        ),
        (iteration, "takes over a minute, and gives the gap unless it is tiny", &|| {
            is_untried && lanczos_within(f64::INFINITY)
        }),
    ];
    let is_new = |method| method != tried && (tried != Method::Auto || method == Method::Estimate);
    let found = options.iter().find(|(method, _, reaches)| is_new(*method) && reaches());
    found.map_or("no other method reaches this model".into(), |(method, gives, _)| {
        format!("`method {method}` {gives}")
    })
}
