//! What `entropy` prints, and what follows from it on tall trees.

use super::{json, run, text};

fn ends(line: &str) -> [f64; 2] {
    let found = json(line);
    ["lower", "upper"].map(|side| found[side].as_f64().unwrap())
}

#[test]
fn a_family_has_a_share_under_that_of_its_members() {
    let flags = "entropy -d 2 -q 2 --beta 0.6";
    let all = json(&format!("{flags} --height all --boundary any"));
    assert_eq!([&all["evidence"]["lower"], &all["lower_by"]], ["certified", "hypercontractivity"]);
    let [lower, upper] = ends(&format!("{flags} --height 1 --boundary 0,1,1,1"));
    assert!(all["lower"].as_f64() <= Some(lower) && lower < upper);
    // The bound from above is that of a member.
    let random = |height| ends(&format!("{flags} --height {height} --boundary random:1"))[1];
    assert_eq!(random("all"), random("2"));
    assert!(text(&format!("{flags} --height 1")).contains("a step loses at least"));
    assert_eq!(run(&format!("{flags} --height 2 --boundary worst")).status.code(), Some(2));
}

#[test]
fn a_tall_tree_mixes_in_steps_linear_in_its_height() {
    let [lower, upper] = ends("mix -d 2 --height 1000 -q 2 --beta 0.6");
    assert!(100.0 < lower && upper <= 32_000.0, "{lower} to {upper}");
}

#[test]
fn block_dynamics_on_a_tall_tree_have_a_gap_bounded_from_both_sides() {
    for chain in ["glauber", "subtree:2", "even-odd", "tiled:2"] {
        let found = json(&format!("gap -d 2 --height 30 -q 2 --beta 0.6 --chain {chain} --per-sweep"));
        let [lower, upper] = ["lower", "upper"].map(|side| found["per_sweep"][side].as_f64().unwrap());
        assert!(upper / 10.0 < lower && lower < upper && upper < 0.9, "{chain}: {lower} to {upper}");
    }
}
