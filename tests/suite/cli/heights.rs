//! `gap` at all heights, under any boundary and under the worst, and the boundary of two colours.

use serde_json::{Value, json};

use super::{json, run, text};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn refusal(line: &str) -> String {
    let output = run(line);
    assert_eq!(output.status.code(), Some(2), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn two_colours_are_as_slow_as_an_independent_computation_found() {
    let rows: Vec<Value> = serde_json::from_str(include_str!("../../../fixtures/two-colours.json")).unwrap();
    assert_eq!(rows.len(), 2);
    for row in rows {
        let (upper, most) = (
            number(&json(row["command"].as_str().unwrap())["upper"]),
            number(&row["expect"]["upper_at_most"]),
        );
        assert!(most / 10.0 < upper && upper <= most, "{row}: {upper}");
    }
}

#[test]
fn the_names_of_the_two_colours_do_not_matter() {
    let upper = |spins| {
        number(
            &json(&format!("gap -d 2 --height 40 -q 4 --beta 2.3 --boundary repeat:{spins} --method bounds"))
                ["upper"],
        )
    };
    assert!((upper("3,1") / upper("0,1") - 1.0).abs() < 1e-3);
}

#[test]
fn the_bound_for_all_heights_is_under_the_gap_at_each() {
    for (boundary, member) in
        [("mono", "mono"), ("free", "free"), ("any", "repeat:0,1"), ("repeat:0,1,1", "repeat:0,1,1")]
    {
        let all = json(&format!("gap -d 2 --height all -q 2 --beta 0.9 --boundary {boundary}"));
        assert_eq!([&all["height"], &all["boundary"], &all["evidence"]], ["all", boundary, "certified"]);
        let each = json(&format!("gap -d 2 --height 0..2 -q 2 --beta 0.9 --boundary {member}"));
        let under =
            |row: &Value| 0.0 < number(&all["lower"]) && number(&all["lower"]) <= number(&row["upper"]);
        assert!(each["rows"].as_array().unwrap().iter().all(under), "{all}");
    }
}

#[test]
fn a_table_mixes_heights_with_all_and_says_why_a_row_has_no_bound() {
    let printed = text("gap -d 2 --height 1,ALL -q 3 --beta 0.1,1.8,1.94 --boundary any");
    assert_eq!(printed.matches("at least 0 ").count(), 2, "{printed}");
    assert!(printed.contains("needs β < 1.762747") && printed.contains("does tend to 0 under repeat:0,1"));
    let csv = text("gap -d 2 --height 1,all -q 2 --beta 1 --csv");
    assert!(csv.lines().nth(2).unwrap().starts_with("all,1.0,sw,,0."), "{csv}");
}

#[test]
fn a_baseline_of_such_rows_reruns_and_notices_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gaps.json");
    let mut rows = Vec::new();
    for flags in [
        "all --beta 0.1,1.76,1.9 --boundary any",
        "all --p 9/10,29/30",
        "1,2 --beta 0.1 --boundary any",
        "1 --beta 1,2 --boundary worst",
    ] {
        rows.extend(json(&format!("gap -d 2 -q 2 --height {flags}"))["rows"].as_array().unwrap().clone());
    }
    let rerun = |rows: &[Value], flags: &str| {
        std::fs::write(&path, json!({"rows": rows}).to_string()).unwrap();
        run(&format!("gap --baseline {} {flags}", path.display()))
    };
    assert!(String::from_utf8(rerun(&rows, "").stdout).unwrap().contains("9 of 9 rows agree"));
    assert!(
        String::from_utf8(rerun(&rows, "-d 2 -q 2 --height all --p 29/30").stdout)
            .unwrap()
            .contains("1 of 1")
    );
    // A lower bound that was saved lower is no difference: the rerun is tighter.
    for (factor, status) in [(0.99, 0), (1.01, 1)] {
        let mut edited = rows[0].clone();
        edited["lower"] = json!(number(&edited["lower"]) * factor);
        assert_eq!(rerun(&[edited], "").status.code(), Some(status));
    }
}

#[test]
fn the_worst_boundary_is_printed_as_the_flag_takes_it() {
    let tree = "gap -d 2 --height 2 -q 2 --beta 1.5";
    let worst = json(&format!("{tree} --boundary worst"));
    assert_eq!((&worst["exhaustive"], &worst["tried"]), (&json!(true), &json!(13)));
    assert_eq!(
        json(&format!("{tree} --boundary {}", worst["boundary"].as_str().unwrap()))["gap"],
        worst["gap"]
    );
    assert!(number(&worst["gap"]) < number(&json(tree)["gap"]));
    assert!(text(&format!("{tree} --boundary worst --tries 5")).contains("not exhaustive: 5 boundaries"));
    assert!(text(&format!("{tree} --boundary worst --csv")).contains(",true,13,"));
}

#[test]
fn what_makes_no_sense_is_refused_with_the_reason() {
    for (flags, reason) in [
        ("gap --height all --boundary worst", "take --boundary any"),
        ("gap --height all --boundary 0,1", "one height only"),
        ("gap --height all --chain glauber", "at most about 1/n"),
        ("gap --height all --method lanczos", "only --method bounds"),
        ("gap --height all --boundary any --chain rc-sw", "unequal pins"),
        ("gap --height 2 --boundary worst --chain rc-sw", "unequal pins"),
        ("gap --height 30 --boundary worst --chain glauber", "only for sw"),
        ("gap --height 2 --boundary worst --tries 0", "at least one"),
        ("gap --height 2 --tries 5", "is for --boundary worst"),
        ("solve --height all", "only `gap`"),
        ("solve --height 2 --boundary worst", "is for `gap`"),
    ] {
        let message = refusal(&format!("{flags} -d 2 -q 2 --beta 1"));
        assert!(message.contains(reason), "{flags}: {message}");
    }
}

#[test]
fn thresholds_has_the_three_values_between_percolation_and_reconstruction() {
    let found = json("thresholds -d 2 -q 3");
    for (name, beta) in [("percolation", 1.7627), ("two_colours", 1.8314), ("no_reconstruction", 1.9459)] {
        assert!((number(&found[name]) - beta).abs() < 5e-5, "{found}");
    }
    assert!(json("thresholds -d 3 -q 3")["two_colours"].is_null());
}
