//! The macro that turns the list of chains into enums. A step is generic in its source, so it cannot be a trait object.

/// A chain's parameter, or `()` for one without, as an expression or a pattern.
macro_rules! parameter {
    () => {
        &()
    };
    ($name:ident) => {
        $name
    };
}

/// Defines `Chain`, whose methods pass each question on to the chain's own file, and an enum of steps for each
/// kind of state.
macro_rules! chains {
    (spins { $($spins:tt)* } edges { $($edges:tt)* }) => {
        chains!(@names $($spins)* $($edges)*);
        chains!(@steps SpinChain, on_spins, Potts, Vec<Spin>, "edge sets, not spins"; $($spins)*);
        chains!(@steps EdgeChain, on_edges, RandomCluster, Vec<bool>, "spins, not edge sets"; $($edges)*);
        chains!(@moves_edges $($edges)*);
    };
    (@names $($(#[$doc:meta])* $variant:ident $(($name:ident: $type:ty))? = $step:ty,)*) => {
        /// A built-in chain. It parses from, and prints as, its name on the command line.
        ///
        /// ```
        /// use swtree::{Blocks, Chain};
        ///
        /// assert_eq!("tiled:2".parse(), Ok(Chain::Blocks(Blocks::Tiled(2))));
        /// assert!(Chain::Wolff.is_reversible() && !Chain::Wolff.is_positive());
        /// ```
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Chain {
            $($(#[$doc])* $variant $(($type))?,)*
        }

        impl Chain {
            const NAMES: &[&[&str]] = &[$(<$step>::NAMES),*];

            fn named(words: &[&str]) -> Option<Self> {
                None$(.or_else(|| {
                    <$step>::parse(words).as_ref().map(|parameter!($($name)?)| Self::$variant $(($name.clone()))?)
                }))*
            }

            fn eigenvalues(&self) -> Eigenvalues {
                match self {
                    $(Self::$variant { .. } => <$step>::EIGENVALUES,)*
                }
            }

            fn check_own_needs(&self, model: &Model) -> Result<()> {
                match self {
                    $(Self::$variant $(($name))? => <$step>::check(parameter!($($name)?), model),)*
                }
            }

            /// How many steps make a sweep of `model`.
            pub fn sweep(&self, model: &Model) -> Result<Sweep> {
                self.check(model)?;
                match self {
                    $(Self::$variant $(($name))? => <$step>::sweep(parameter!($($name)?), model),)*
                }
            }
        }

        impl fmt::Display for Chain {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&match self {
                    $(Self::$variant $(($name))? => <$step>::name(parameter!($($name)?)),)*
                })
            }
        }
    };
    (@steps $steps:ident, $build:ident, $law:ty, $state:ty, $mismatch:literal;
        $($(#[$doc:meta])* $variant:ident $(($name:ident: $type:ty))? = $step:ty,)*) => {
        /// The step of any built-in chain on this kind of state.
        #[derive(Clone, Debug)]
        pub(crate) enum $steps {
            $($variant($step),)*
        }

        impl Step for $steps {
            type State = $state;

            fn step<S: Source>(&self, state: &mut $state, source: &mut S) {
                match self {
                    $(Self::$variant(chain) => chain.step(state, source),)*
                }
            }
        }

        impl Chain {
            /// This chain's step, which keeps `law`.
            pub(crate) fn $build(&self, law: $law) -> Result<$steps> {
                match self {
                    $(Self::$variant $(($name))? => <$step>::build(parameter!($($name)?), law).map($steps::$variant),)*
                    _ => Err(Error::Unsupported(format!("{self} moves {}", $mismatch))),
                }
            }
        }
    };
    (@moves_edges $($(#[$doc:meta])* $variant:ident $(($name:ident: $type:ty))? = $step:ty,)*) => {
        impl Chain {
            /// Whether the states are edge sets rather than spins.
            pub fn moves_edges(&self) -> bool {
                matches!(self, $(Self::$variant { .. })|*)
            }
        }
    };
}
