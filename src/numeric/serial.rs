//! How numbers are serialised. One that a double cannot hold becomes a decimal string, so none is lost to JSON.
//!
//! The functions are for `#[serde(serialize_with = "…")]`.

use std::fmt::Display;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use super::{Figure, Interval, Natural, Weight, Wide, parse_rational};

impl Serialize for Wide {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        double_or(*self, self, serializer)
    }
}

impl<'de> Deserialize<'de> for Wide {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let decimal = |text: &str| {
            let (digits, tens) = text.split_once('e').unwrap_or((text, "0"));
            let (digits, tens) =
                (Self::from(&parse_rational("a number", digits).ok()?), tens.parse::<i32>().ok()?);
            let scale = Self::whole(10).power(tens.unsigned_abs() as usize);
            Some(if tens < 0 { digits / scale } else { digits * scale })
        };
        let number = value.as_f64().map(Self::from).or_else(|| decimal(value.as_str()?));
        number.ok_or_else(|| de::Error::custom(format_args!("{value} is not a number")))
    }
}

/// The fields `lower` and `upper`. An end that must be written in decimal is rounded outward.
impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ends(self, serializer)
    }
}

/// A bound is a number that stays a bound, and an enclosure is its value: null if it is too wide to have one.
impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::AtLeast(bound) | Self::AtMost(bound) => {
                double_or(bound, format_args!("{self:.17}"), serializer)
            }
            Self::Within(enclosure) => enclosure.value().serialize(serializer),
        }
    }
}

fn double_or<S: Serializer>(value: Wide, decimal: impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    match value.as_double() {
        Some(double) => serializer.serialize_f64(double),
        None => serializer.collect_str(&decimal),
    }
}

/// The fields `lower` and `upper`, both null if there is no interval. It suits `#[serde(flatten)]`.
pub(crate) fn ends<S: Serializer>(
    bounds: &(impl Into<Option<Interval>> + Copy),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let (bounds, mut fields) = ((*bounds).into(), serializer.serialize_struct("Interval", 2)?);
    fields.serialize_field("lower", &bounds.map(|bounds| Figure::AtLeast(bounds.lower())))?;
    fields.serialize_field("upper", &bounds.map(|bounds| Figure::AtMost(bounds.upper())))?;
    fields.end()
}

/// A whole number: a string past 2⁵³, where readers of JSON would round it.
pub(crate) fn whole<S: Serializer>(
    value: &(impl Into<Natural> + Clone),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    Whole(value.clone().into()).serialize(serializer)
}

/// A number that is serialised by [`whole`], for use inside an `Option` or a list.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Whole(pub Natural);

impl Serialize for Whole {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(&self.0) {
            Ok(small) if small <= 1 << 53 => serializer.serialize_u64(small),
            _ => serializer.collect_str(&self.0),
        }
    }
}

/// Anything, as the text that it prints as.
pub(crate) fn text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_past_a_double_are_strings_that_still_bound() {
        let (third, tiny) = (Wide::from(1.0 / 3.0), Wide::ONE.shifted(-2000));
        assert_eq!(
            json!(Interval::new(tiny, third)),
            json!({"lower": "8.7098098162172166e-603", "upper": 1.0 / 3.0})
        );
        assert_eq!(json!(Figure::AtMost(tiny)), json!("8.7098098162172167e-603"));
        assert_eq!(json!(Figure::Within(Interval::new(tiny, third))), json!(null));
        assert_eq!(
            json!([0, 1].map(|more| Whole(((1u64 << 53) + more).into()))),
            json!([1u64 << 53, "9007199254740993"])
        );
    }
}
