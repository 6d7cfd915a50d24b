//! Certificates on disk, and those that come with the crate.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::json;

use super::checker::certificate::{Certificate, FORMAT};
use super::checker::statement::Statement;
use crate::Result;
use crate::files::destination::Destination;
use crate::files::read_text;

/// The certificates of `fixtures/proofs/`, which `swtree check` verifies.
pub fn shipped() -> &'static [Certificate] {
    const FILES: [&str; 4] = [
        include_str!("../../fixtures/proofs/mono-d2-q2.json"),
        include_str!("../../fixtures/proofs/mono-d2-q3.json"),
        include_str!("../../fixtures/proofs/mono-d3-q2.json"),
        include_str!("../../fixtures/proofs/any-d2-q2.json"),
    ];
    static READ: LazyLock<Vec<Certificate>> =
        LazyLock::new(|| FILES.iter().filter_map(|text| Certificate::from_json(text).ok()).collect());
    &READ
}

impl Certificate {
    /// What it claims to prove.
    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = read_text(path).and_then(|text| Self::from_json(text.trim_start_matches('\u{feff}')));
        read.map_err(|error| error.within(format!("{path:?}")))
    }

    /// Writes a file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Destination::open(path.as_ref(), [])?.write(&self.to_json())
    }

    /// The text of a file: the statement on the first line, and then a line a slab.
    pub fn to_json(&self) -> String {
        let statement = json!(self.statement).to_string();
        let slabs = Vec::from_iter(self.slabs.iter().map(|slab| json!(slab).to_string())).join(",\n");
        format!("{{\"format\":{FORMAT},{},\"slabs\":[\n{slabs}\n]}}\n", &statement[1..statement.len() - 1])
    }
}
