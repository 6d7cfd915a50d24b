//! How far the entries of a saved matrix may be from those that were meant.

use std::fmt;

use crate::dense::Kernel;

/// With more decimal digits than this, a number cannot be told from any other double.
const DIGITS: i32 = 14;

/// Rounding to a number of places, or of significant digits. The entries may fit both, and then both are allowed for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounding {
    /// Half a unit in the last place.
    absolute: f64,
    base: f64,
    pub digits: i32,
}

impl Rounding {
    /// That of binary floats with so many bits and this least normal exponent.
    pub fn binary((bits, exponent): (i32, i32)) -> Self {
        Self { absolute: 2f64.powi(exponent - bits), base: 2.0, digits: bits }
    }

    /// That of entries that are each off by this much.
    pub fn within(absolute: f64) -> Self {
        Self { absolute, base: 2.0, digits: f64::MANTISSA_DIGITS as i32 }
    }

    /// The coarsest decimal rounding that could have given these entries, if any could.
    pub fn decimal(entries: &Kernel<f64>) -> Option<Self> {
        let all = || (0..entries.states()).flat_map(|x| entries.row(x)).filter(|&&entry| entry > 1e-290);
        let has_places = |entry: f64, places: i32| {
            let scaled = entry * 10f64.powi(places);
            (scaled - scaled.round()).abs() <= 4.0 * f64::EPSILON * scaled
        };
        let least = |places: &dyn Fn(f64) -> i32| {
            all().try_fold(1, |least, &entry| {
                (least..=DIGITS).find(|more| has_places(entry, places(entry) + more))
            })
        };
        let digits = least(&|entry| -1 - entry.log10().floor() as i32)?;
        let absolute = least(&|_| 0).map_or(0.0, |places| 0.5 / 10f64.powi(places));
        Some(Self { absolute, base: 10.0, digits })
    }

    /// The most that `entry` was moved, and a little for reading it back.
    pub fn radius(&self, entry: f64) -> f64 {
        // A chance of 1 was rounded from below.
        let place = (entry.min(0.75).log(self.base) + 1e-12).floor() + f64::from(1 - self.digits);
        self.absolute.max(0.5 * self.base.powf(place)) + f64::EPSILON * entry
    }

    /// The decimal places, if it was to a fixed number of them.
    pub fn places(&self) -> Option<i32> {
        let places = (0.5 / self.absolute).log10().round() as i32;
        (self.base == 10.0 && self.absolute > 0.0).then_some(places)
    }
}

impl fmt::Display for Rounding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.places() {
            Some(places) if places <= self.digits => write!(f, "{places} decimals"),
            _ if self.base == 10.0 => write!(f, "{} digits", self.digits),
            _ if self.absolute > 2f64.powi(-self.digits) => write!(f, "within {:.0e}", self.absolute),
            _ => write!(f, "{} bits", self.digits),
        }
    }
}
