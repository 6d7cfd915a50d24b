//! Which axes of an array count its states.

use super::plan::Scheme;
use super::states::States;
use super::{SampleAudit, SampleReport};
use crate::audit::Verdict;
use crate::error::ensure;
use crate::{Error, Result, limits};

impl SampleAudit {
    /// `read` gives all that the first index holds at each of its values in turn, and says whether there was one.
    pub(super) fn of_shaped(
        &self,
        plan: &Scheme,
        shape: &[usize],
        read: &mut dyn FnMut(&mut Vec<f64>) -> Result<bool>,
    ) -> Result<SampleReport> {
        let size = |sides: &[usize]| sides.iter().fold(1, |size: usize, &side| size.saturating_mul(side));
        let is_state = |sides: &[usize]| {
            !sides.is_empty() && [plan.graph.vertices(), plan.graph.free().len()].contains(&size(sides))
        };
        let (mut row, mut number) = (Vec::new(), 0);
        let mut push = |states: &mut States, state: &[f64]| {
            number += 1;
            states.push(state, &[]).map_err(|error| error.within(format_args!("row {number}")))
        };
        let (sides, width) = match *shape {
            [_, ref sides @ ..] if is_state(sides) => (sides, usize::MAX),
            [_, _, ref sides @ ..] if is_state(sides) && is_state(&shape[..shape.len() - 1]) => {
                let readings =
                    "may be of chains and draws, or have the states last; reshape it to a state a row";
                return Err(Error::Invalid(format!("the shape {shape:?} {readings}")));
            }
            [_, _, ref sides @ ..] if is_state(sides) && self.independent => (sides, size(sides)),
            [chains, draws, ref sides @ ..] if is_state(sides) => {
                ensure!(
                    (1..=draws).contains(&chains),
                    Invalid,
                    "the shape {shape:?} may be of {chains} chains or of {draws}; put the chains first, or say that the states are independent"
                );
                let (audit, mut reports) = (Self { alpha: self.alpha.split(chains), ..*self }, Vec::new());
                while read(&mut row)? {
                    let mut states = States::new(plan, sides)?;
                    row.chunks(size(sides)).try_for_each(|state| push(&mut states, state))?;
                    reports.push(audit.conclude(states)?);
                }
                return self.of_chains(reports);
            }
            [ref sides @ .., count] if is_state(sides) => {
                let (mut all, most) = (Vec::new(), limits::MEMORY / 16);
                ensure!(
                    size(shape) <= most,
                    TooLarge,
                    "past {most} spins, the first axis must count the states"
                );
                while read(&mut row)? {
                    all.extend(row.iter().map(|&value| value as f32));
                }
                let mut states = States::new(plan, sides)?;
                for t in 0..count {
                    push(
                        &mut states,
                        &Vec::from_iter(all[t..].iter().step_by(count).map(|&value| f64::from(value))),
                    )?;
                }
                return self.conclude(states);
            }
            _ => (shape.get(1..).unwrap_or_default(), usize::MAX),
        };
        let mut states = States::new(plan, sides)?;
        while read(&mut row)? {
            row.chunks(width).try_for_each(|state| push(&mut states, state))?;
        }
        self.conclude(states)
    }

    /// Each chain has its own burn-in, so each is audited alone. The one with the worst verdict speaks for all.
    fn of_chains(&self, reports: Vec<SampleReport>) -> Result<SampleReport> {
        let (chains, samples) = (reports.len(), reports.iter().map(|report| report.samples).sum());
        let rank =
            |report: &SampleReport| [Verdict::Fail, Verdict::Inconclusive].map(|it| report.verdict != it);
        let worst = reports.into_iter().zip(1..).min_by_key(|(report, _)| rank(report));
        let (mut report, number) = worst.ok_or_else(|| Error::Invalid("there is no state".into()))?;
        report.notes.push(format!(
            "each of the {chains} chains was audited alone, and the figures are those of chain {number}"
        ));
        Ok(SampleReport { samples, alpha: self.alpha.value(), ..report })
    }
}
