//! What `check` says that it showed.

use swtree::{Boundary, Model};

use super::{json, run, text};

#[test]
fn the_text_and_the_json_open_with_the_summary() {
    let line = "check tiled-gap --cases 5";
    assert!(text(line).starts_with("Theorem 10\n  says "));
    let report = json(line);
    assert_eq!(report.as_object().unwrap().keys().next().unwrap(), "summary");
    let (finding, claim) = (&report["summary"][0], &report["claims"][0]);
    assert_eq!(finding["not_shown"][0], "This run left out `tiling`.");
    // The five drawn trees are tiny: they are decided, and give neither the size nor the margin.
    assert_eq!((&claim["tested"], &claim["by_evidence"]["certified"]), (&7.into(), &12.into()));
    assert!(claim["range"].as_str().unwrap().contains("h up to 128"));
    assert!(!claim["tightest"]["case"].as_str().unwrap().contains("h = 2,"));
}

#[test]
fn a_deep_run_goes_further_and_says_how_to_repeat_it() {
    let report = json("check tiled-gap --cases 1 --deep");
    assert!(report["claims"][0]["range"].as_str().unwrap().contains("h up to 256"));
    assert!(report["claims"][0]["replay"].as_str().unwrap().ends_with(" --deep"));
    assert_eq!(run("check --deep --model fixtures/format-1/tree.toml").status.code(), Some(2));
}

#[test]
fn a_tiny_tree_and_an_ell_past_the_height_show_nothing_of_a_theorem() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.toml");
    let check = |height, beta, ell, id: &str| {
        let model = Model::tree(2, height, 2, beta, Boundary::Mono).unwrap();
        std::fs::write(&path, swtree::model::Case { ell: Some(ell), ..model.into() }.to_toml()).unwrap();
        let output = run(&format!("check {id} --json --model {}", path.display()));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let shown = report["summary"][0]["shown"].as_array().map_or(0, Vec::len);
        let claim = &report["claims"][0];
        format!("{} {} {} {shown}", claim["verdict"].as_str().unwrap(), claim["vacuous"], claim["tested"])
    };
    assert_eq!(check(40, 0.4, 1, "tiled-gap"), "holds 0 1 1");
    assert_eq!(check(2, 0.4, 1, "tiled-gap"), "holds 0 0 0");
    for id in ["tiled-gap", "subtree-gap"] {
        assert_eq!(check(2, 0.4, 3, id), "undecided 1 0 0");
        assert_eq!(check(12, 0.4, 13, id), "undecided 1 0 0");
    }
}
