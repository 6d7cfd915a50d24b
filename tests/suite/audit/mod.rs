//! The audits, tried on right samplers, on broken ones, and on programs that misbehave.

mod broken;
#[cfg(all(unix, feature = "cli"))]
mod cli;
mod exact;
mod files;
mod forgetting;
#[cfg(all(unix, feature = "cli"))]
mod gap;
mod general;
mod options;
mod own;
#[cfg(unix)]
mod process;
mod reported;
mod right;
mod samplers;
mod systems;
mod textbook;
