//! The library and the program as their users meet them. One binary holds it all, since each costs a link.

mod audit;
#[cfg(feature = "cli")]
mod cli;
mod compiled;
mod layout;
mod library;
mod share;
