//! Imports point one way.

use std::path::{Path, PathBuf};

/// The folders and files of `src/`. Each may use only itself and the rows before its own.
const ROWS: &[&[&str]] = &[
    &["limits", "error", "evidence"],
    &["progress", "parallel"],
    &["numeric"],
    &["random", "files"],
    &["stats", "proof"],
    &["model"],
    &["tree"],
    &["chain"],
    &["dense"],
    &["matrix_free", "sampler"],
    &["analysis"],
    &["audit", "claims"],
    &["report"],
    &["cli"],
];

fn row(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then(|| path.to_owned())),
    }
}

#[test]
fn a_module_uses_only_those_below_it() {
    let mut upward = Vec::new();
    for path in sources(Path::new("src")) {
        let module = path.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        // A test may take its second witness from anywhere.
        if ["lib", "main"].contains(&module) || path.to_str().unwrap().contains("test") {
            continue;
        }
        let own = row(module).unwrap_or_else(|| panic!("{module} has no row"));
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        for used in
            code.filter(|line| !line.trim().starts_with("//")).flat_map(|line| line.split("crate::").skip(1))
        {
            let used = used.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            if used != module && row(used).is_some_and(|other| other >= own) {
                upward.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_checker_of_certificates_stands_alone() {
    for path in sources(Path::new("src/proof/checker")).iter().filter(|path| !path.ends_with("tests.rs")) {
        let text = std::fs::read_to_string(path).unwrap();
        let imports = text.lines().filter(|line| !line.trim().starts_with("//") && line.contains("crate::"));
        let allowed = "use crate error ensure excerpt from_name Error Result limits parallel progress checkpoint report";
        for word in imports.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')) {
            assert!(word.is_empty() || allowed.split(' ').any(|name| name == word), "{path:?} uses {word}");
        }
        assert!(!text.contains("search::") && !text.contains("super::super"), "{path:?}");
    }
}
