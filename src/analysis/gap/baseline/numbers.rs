//! What a row says of the gap, whether it was saved or has just been found.

use std::fmt;

use serde::Deserialize;
use serde_json::json;

use crate::analysis::gap::{Gap, Side, Subject};
use crate::numeric::{Figure, Wide};

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Numbers {
    gap: Option<Wide>,
    pub lower: Option<Wide>,
    pub upper: Option<Wide>,
    pub residual: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub lag: Option<u64>,
    side: Option<Side>,
    route: Option<String>,
}

impl Numbers {
    pub fn new(gap: &Gap, subject: &Subject) -> Self {
        let Gap { value, bounds, residual, interval, lag, side, .. } = *gap;
        Self {
            gap: value,
            lower: bounds.map(|bounds| bounds.lower()),
            // No upper bound is sought for a family.
            upper: bounds.filter(|_| !matches!(subject, Subject::Family(_))).map(|bounds| bounds.upper()),
            residual,
            interval,
            lag,
            side,
            route: None,
        }
    }

    /// The gap. Format 2 gave an estimate that was only bounded the upper end as its value, which is none.
    pub fn gap(&self) -> Option<Wide> {
        self.gap.filter(|&gap| self.interval.is_none_or(|[low, high]| low > 0.0 || gap != high.into()))
    }

    /// Whether `lower` came from the induction on the compressed kernel, which format 2 used for all heights.
    pub fn is_by_induction(&self) -> bool {
        self.route.as_deref() == Some("compressed kernel")
    }
}

/// With the digits of the JSON.
impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = [self.lower.map(Figure::AtLeast), self.upper.map(Figure::AtMost)]
            .map(|end| end.map_or("?".into(), |end| json!(end).to_string()));
        let within = self.lower.or(self.upper).map(|_| format!("gap in [{low}, {high}]"));
        let side = json!(self.side.unwrap_or(Side::Above));
        let sampled = self.interval.map(|[low, high]| format!("{side}, in [{low:?}, {high:?}] at 95%"));
        let parts = [self.gap().map(|gap| json!(gap).to_string()), sampled, within];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", ").replace('"', ""))
    }
}
