//! The options that a report points to, and what a pass has not tried.

use std::fmt;

use serde::Serialize;

use super::subject::AuditedModel;
use super::{Audit, Feature};

/// An option of an [`Audit`]. It prints as the name of its field; see [`Report::spelled`](super::Report::spelled).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// [`Audit::budget`].
    Budget,
    /// [`Audit::max_time`].
    MaxTime,
    /// [`Audit::max_vertices`].
    MaxVertices,
    /// [`Audit::mix_steps`].
    MixSteps,
    /// [`Audit::lattices`].
    Lattices,
    /// [`Audit::ising`].
    Ising,
    /// A feature in [`Audit::with`].
    With(Feature),
    /// [`Audit::energies`].
    Energies,
}

impl Setting {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let plain = [
            Self::Budget,
            Self::MaxTime,
            Self::MaxVertices,
            Self::MixSteps,
            Self::Lattices,
            Self::Ising,
            Self::Energies,
        ];
        plain.into_iter().chain(Feature::ALL.map(Self::With))
    }

    /// As a report's sentences name it.
    pub(super) fn quoted(self) -> String {
        format!("`{self}`")
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget => f.write_str("budget"),
            Self::MaxTime => f.write_str("max_time"),
            Self::MaxVertices => f.write_str("max_vertices"),
            Self::MixSteps => f.write_str("mix_steps"),
            Self::Lattices => f.write_str("lattices"),
            Self::Ising => f.write_str("ising"),
            Self::With(feature) => write!(f, "with: {feature}"),
            Self::Energies => f.write_str("energies"),
        }
    }
}

/// Something that an audit did not put to the sampler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Untried {
    /// What it is.
    pub what: String,
    /// The option that would try it. Those that choose models choose among the built-in ones.
    #[serde(skip)]
    pub setting: Setting,
    /// That option, in words.
    pub option: String,
}

/// What none of `subjects` has, and what `audit` does not check.
pub(super) fn untried(audit: &Audit, subjects: &[AuditedModel]) -> Vec<Untried> {
    let lattices: Vec<_> = subjects.iter().filter_map(|subject| subject.model.lattice()).collect();
    let lacks = |parity| !lattices.iter().flat_map(|lattice| lattice.sides()).any(|side| side % 2 == parity);
    let shapes = match (lacks(0), lacks(1)) {
        (true, true) => Some("lattices"),
        (true, false) => Some("even sides"),
        (false, true) => Some("odd sides"),
        (false, false) => None,
    };
    // A lattice has parallel edges by its size alone.
    let is_lacking = |feature: &Feature| {
        !subjects.iter().any(|subject| feature.is_in(&subject.potts))
            && (*feature != Feature::Parallel || lattices.is_empty())
    };
    let features = Feature::ALL.into_iter().filter(is_lacking).map(|it| (it.phrase(), Setting::With(it)));
    let models = shapes.map(|what| (what, Setting::Lattices)).into_iter().chain(features);
    let instead = if audit.models.is_empty() { "" } else { ", with no model or β of your own" };
    let all = models.map(|(what, setting)| (what, setting, instead));
    all.chain((!audit.energies).then_some(("reported energies", Setting::Energies, "")))
        .map(|(what, setting, instead)| Untried {
            what: what.into(),
            setting,
            option: setting.quoted() + instead,
        })
        .collect()
}
