//! Exact fractions, and the two places where outside numbers become them.

use dashu::base::BitTest;
use dashu::float::{FBig, round::mode::HalfEven};

use crate::error::{ensure, excerpt};
use crate::{Error, Result, limits};

/// An exact fraction of any size.
pub type Rational = dashu::rational::RBig;

/// The fraction `numerator / denominator`.
///
/// # Panics
/// If the denominator is 0, as division does.
pub fn ratio(numerator: i64, denominator: u64) -> Rational {
    Rational::from_parts(numerator.into(), denominator.into())
}

/// Reads a decimal such as `0.6` or `1e-3`, or a fraction such as `3/5`, without rounding.
pub(crate) fn parse_rational(name: &str, text: &str) -> Result<Rational> {
    let decimal = |part: &str| {
        let part = part.trim();
        // Read as a double first, which bounds the exponent before any power of ten is formed.
        let exponent = part.split_once(['e', 'E']).map_or(Some(0), |(_, e)| e.parse::<i16>().ok());
        (part.parse::<f64>().is_ok() && exponent.is_some() && part.len() <= limits::FRACTION_BITS)
            .then(|| Rational::from_str_decimal(part).ok())
            .flatten()
    };
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let value = match (decimal(top), decimal(bottom)) {
        (Some(top), Some(bottom)) if !bottom.is_zero() => top / bottom,
        _ => {
            let shown = excerpt(text);
            return Err(Error::Invalid(format!(
                "{name} must be a decimal such as 0.6 or a fraction such as 3/5, not {shown:?}"
            )));
        }
    };
    ensure!(
        value.denominator().bit_len().max(value.numerator().bit_len()) <= limits::FRACTION_BITS,
        TooLarge,
        "{name} needs more than {} bits as a fraction; give fewer digits",
        limits::FRACTION_BITS
    );
    Ok(value)
}

/// The double nearest e^x, which the platform's `exp` does not promise.
pub(crate) fn exp_to_double(x: f64) -> f64 {
    let precise = FBig::<HalfEven>::try_from(x).ok().filter(|_| (1e-30..800.0).contains(&x.abs()));
    // By way of a fraction, because `FBig::to_f64` flushes the least subnormal to 0.
    let power = precise.and_then(|x| Rational::try_from(x.with_precision(192).value().exp()).ok());
    power.map_or_else(|| x.exp(), |power| power.to_f64().value())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_and_fractions_are_read_exactly() {
        for text in ["0.6", "3/5", " 3 / 5 ", "6e-1", "1.2/2", ".6", "+0.6"] {
            assert_eq!(parse_rational("p", text), Ok(ratio(3, 5)), "{text}");
        }
        for text in ["", "nan", "inf", "1/0", "0,6", "1/2/3", "1e-999999999", "1e-9999"] {
            assert!(parse_rational("p", text).is_err(), "{text}");
        }
    }

    #[test]
    fn exp_is_rounded_to_nearest() {
        assert_eq!(exp_to_double(1.0), std::f64::consts::E);
        assert_eq!(exp_to_double(-0.0), 1.0);
        assert_eq!(exp_to_double(-745.0), 5e-324);
        assert_eq!(exp_to_double(-746.0), 0.0);
    }
}
