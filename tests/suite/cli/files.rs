//! Edge lists and transition matrices, from files.

use serde_json::Value;

use super::{json, run, text};

/// Gives `ask` a command line with a file of these contents in place of its `{}`.
fn on_file<T>(contents: &str, line: &str, ask: fn(&str) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    ask(&line.replace("{}", file.path().to_str().unwrap()))
}

fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < 1e-9, "{found} for {expected}");
}

#[test]
fn an_edge_list_from_1_is_the_lattice_that_it_lists() {
    let ring = json("gap --lattice chain:3 --coupling -0.5 --ising --beta 0.7 --chain glauber");
    for (list, flags) in
        [("u,v,J\n1,2,-0.5\n2,3,-0.5\n3,1,-0.5\n", ""), ("a b 7\nb c 8\nc a 9", "--coupling -0.5")]
    {
        let found =
            on_file(list, &format!("gap --graph {{}} {flags} --ising --beta 0.7 --chain glauber"), json);
        assert_near(&found["gap"], ring["gap"].as_f64().unwrap());
    }
}

#[test]
fn the_gap_of_a_matrix_goes_by_the_size_of_its_eigenvalues() {
    for (matrix, gap, evidence) in [
        // The spectrum is 1, 0.1, −0.9.
        ("0.1 0.9 0\n0.45 0 0.55\n0 0.9 0.1", 0.1, "certified"),
        ("0.5 0.5 0\n0 0.5 0.5\n0.5 0 0.5", 0.5, "numerical"),
        ("0.25 0.75\n0.25 0.75", 1.0, "certified"),
        ("1 1e-20\n1e-20 1", 2e-20, "certified"),
    ] {
        let found = on_file(matrix, "gap --matrix {}", json);
        assert_near(&found["gap"], gap);
        assert_eq!(found["evidence"], evidence);
    }
}

#[test]
fn a_matrix_has_a_mixing_time_and_a_curve() {
    let slow = "0.999,0.001\n0.001,0.999\n";
    assert_eq!(on_file(slow, "mix --matrix {}", json)["mixing_time"], 347);
    assert_eq!(on_file(slow, "mix --matrix {} --eps 0.01", json)["mixing_time"], 1955);
    assert!(on_file(slow, "mix --matrix {}", text).contains("mixing time  347"));
    assert_near(&on_file(slow, "mix --matrix {} --curve --steps 2", json)["rows"][2]["upper"], 0.498002);
    assert_eq!(on_file(slow, "mix --matrix {} --curve --steps 2", text).lines().count(), 4);
    for line in ["mix --matrix {} --beta 1", "mix --matrix {} --chain sw", "gap --matrix {} --method lanczos"]
    {
        assert_eq!(on_file(slow, line, run).status.code(), Some(2), "{line}");
    }
}

#[test]
fn published_layouts_give_their_own_partition_functions() {
    let solve = |file: &str| format!("solve --ising --beta 0.8 --graph fixtures/inputs/{file}");
    for (file, log_z) in [
        ("ijJ.csv", 3.88155166579),
        ("jkJ.csv", 3.88155166579),
        ("jkJ.csv --columns j,k,J", 3.88155166579),
        ("comment_header.txt", 3.88155166579),
        ("gset.txt", 5.26784602691),
        ("coo_fields.txt --loops fields", 3.93167437897),
        ("ijJ.csv --negate", 3.91437014968),
        ("r_write_table.txt", 4.80299208439),
    ] {
        assert_near(&json(&solve(file))["log_z"], log_z);
    }
    assert!(String::from_utf8_lossy(&run(&solve("coo_fields.txt")).stderr).contains("--loops fields"));
    let potts = "solve -q 3 --beta 1 --graph {}";
    let in_field = on_file("0 1 1\n", &format!("{potts} --field 0.5"), json);
    assert_eq!(on_file("0 1 1\n0 0 0.5\n1 1 0.5\n", &format!("{potts} --loops fields"), json), in_field);
}

#[test]
fn the_columns_of_a_matrix_go_by_their_labels() {
    assert!((json("gap --matrix fixtures/inputs/perm.csv")["gap"].as_f64().unwrap() - 0.22984).abs() < 1e-5);
}

#[test]
fn a_cold_chain_that_was_rounded_has_only_bounds() {
    // Before it was rounded its gap was 5.6e-8, and its mixing time 12,318,768.
    let ask = |command: &str| json(&format!("{command} --matrix fixtures/inputs/g8.txt"));
    let (gap, time, spectrum) = (ask("gap"), ask("mix"), ask("spectrum"));
    assert!(gap["gap"].is_null() && time["mixing_time"].is_null() && spectrum["gap"].is_null());
    assert!(
        gap["lower"].as_f64().unwrap() < 5.5e-8 && (5.7e-8..1e-6).contains(&gap["upper"].as_f64().unwrap())
    );
    assert!((1_000_000..=12_318_768).contains(&time["lower"].as_u64().unwrap()));
    assert!(time["upper"].as_u64().is_none_or(|upper| upper >= 12_318_768));
    assert!(spectrum["error"].as_f64().unwrap() > 4e-8);
}
