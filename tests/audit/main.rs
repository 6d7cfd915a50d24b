//! The audits, tried on right samplers, on broken ones, and on programs that misbehave.

mod broken;
mod exact;
mod options;
mod own;
#[cfg(unix)]
mod process;
mod right;
mod samplers;
