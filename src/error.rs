//! The one error type. Every message is a single line that names the cause.

/// Why a question got no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input describes nothing: a spin out of range, a negative β, a row that does not sum to 1.
    #[error("{0}")]
    Invalid(String),
    /// The input is sound, but the chain or method does not apply to it.
    #[error("{0}")]
    Unsupported(String),
    /// The job is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// A gap was asked of a chain without detailed balance.
    #[error("the chain is not reversible: detailed balance fails between states {0} and {1}")]
    NotReversible(usize, usize),
    /// The chain is reducible or periodic.
    #[error("the chain is not ergodic: {0}")]
    NotErgodic(String),
    /// A step kept drawing, as a rejection loop does, so its branches cannot be listed.
    #[error("a step made over {0} random choices on one branch; a rejection loop cannot be enumerated")]
    RejectionLoop(usize),
    /// A sampler under audit crashed, hung or broke the protocol.
    #[error("{0}")]
    Sampler(String),
    /// The job was stopped by [`Monitor::cancel`](crate::progress::Monitor::cancel).
    #[error("the job was cancelled")]
    Cancelled,
}

impl Error {
    /// Puts where it happened, such as a file or a line, before the message.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::TooLarge(cause) => Self::TooLarge(format!("{place}: {cause}")),
            Self::Unsupported(cause) => Self::Unsupported(format!("{place}: {cause}")),
            Self::Cancelled => Self::Cancelled,
            other => Self::Invalid(format!("{place}: {other}")),
        }
    }
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns the given variant of [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $variant:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::$variant(format!($($message)+))),
        }
    };
}
pub(crate) use ensure;

/// Implements `FromStr` for an enum of names, which derives strum's `Display` and `VariantArray`.
macro_rules! from_name {
    ($type:ty, $what:literal) => {
        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $crate::error::named(<Self as strum::VariantArray>::VARIANTS, $what, text)
            }
        }
    };
}
pub(crate) use from_name;

/// The one of `all` that has this name, in any case.
pub(crate) fn named<T: Clone + ToString>(all: &[T], what: &str, text: &str) -> Result<T> {
    let names = Vec::from_iter(all.iter().map(T::to_string));
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
    let unknown = || Error::Invalid(format!("unknown {what} {:?}; use {}", excerpt(text), names.join(", ")));
    found.map(|at| all[at].clone()).ok_or_else(unknown)
}

/// As much of a user's text as a message should repeat.
pub(crate) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(40)]
}

/// Turns "too large" into `None`, for a caller with another method to try.
pub(crate) fn within_reach<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::TooLarge(_)) => Ok(None),
        other => other.map(Some),
    }
}
