//! A sampler in another process, built from `program.rs` by the compiler that builds the tests.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// The path of the program.
pub static SAMPLER: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = PathBuf::from(concat!(env!("CARGO_TARGET_TMPDIR"), "/sampler"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/compiled/program.rs");
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    assert!(rustc.args(["--edition=2024", "-O", source, "-o"]).arg(&path).status().unwrap().success());
    path
});
