//! `gap` and `spectrum` on general systems.

use std::io::Write;

use serde_json::Value;

use super::{json, run, text};

fn is_near(found: &Value, expected: f64) -> bool {
    (found.as_f64().unwrap() / expected - 1.0).abs() < 1e-8
}

fn refusal(line: &str) -> String {
    let output = run(line);
    assert_eq!(output.status.code(), Some(2), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn gaps_and_spectra_match_an_independent_computation() {
    let rows: Vec<Value> =
        serde_json::from_str(include_str!("../../../fixtures/reference-systems.json")).unwrap();
    let gaps: Vec<_> =
        rows.iter().filter(|row| row["command"].as_str().unwrap().starts_with("gap")).collect();
    assert_eq!(gaps.len(), 6);
    for row in gaps {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(row["file"].as_str().unwrap().as_bytes()).unwrap();
        let line = row["command"].as_str().unwrap().replace("{}", file.path().to_str().unwrap());
        for line in [line.clone(), format!("{line} --method lanczos"), line.replacen("gap", "spectrum", 1)] {
            assert!(is_near(&json(&line)["gap"], row["expect"]["gap"].as_f64().unwrap()), "{line}");
        }
    }
}

#[test]
fn what_needs_the_uniform_tree_says_so_and_names_what_works() {
    for law in ["--field 0.1", "--coupling -1"] {
        let line = format!("gap -d 2 --height 2 -q 2 --beta 1 --boundary free {law}");
        for method in ["formula", "bounds"] {
            let said = refusal(&format!("{line} --method {method}"));
            assert!(said.contains("one coupling J ≥ 0") && said.contains("--method certified"), "{said}");
        }
        assert!(refusal(&line.replace("height 2", "height 30")).contains("too many states"));
        assert!(refusal(&line.replace("free", "worst")).contains("one coupling J ≥ 0"));
    }
    let line = "gap -d 2 --height 2 -q 2 --beta 1 --chain";
    assert!(refusal(&format!("{line} scan --method certified")).contains("--method arnoldi"));
    assert!(refusal(&format!("{line} wolff --method bounds")).contains("--method certified"));
}

#[test]
fn lists_of_chains_and_of_q_give_a_row_each_that_says_which_it_is() {
    let line = "gap --lattice chain:3 -q 2,3 --beta 0.5 --field 0.2 --chain sw,scan";
    let table = json(line);
    let keys = |row: &Value| format!("{} {} {}", row["q"], row["chain"], row["evidence"]).replace('"', "");
    let found: Vec<_> = table["rows"].as_array().unwrap().iter().map(keys).collect();
    assert_eq!(found, ["2 sw certified", "2 scan numerical", "3 sw certified", "3 scan numerical"]);
    assert!(text(line).starts_with("q  beta  chain  gap"));
    let csv = text(&format!("{line} --csv"));
    assert!(csv.lines().next().unwrap().ends_with(",q") && csv.ends_with(",3\n"), "{csv}");
}

#[test]
fn a_sweep_of_wolff_counts_its_mean_cluster() {
    // On a path with free ends, two vertices share a cluster with chance θ to the power of their distance.
    let theta = 0.4f64.tanh();
    for (n, evidence) in [(5, "certified"), (13, "numerical")] {
        let found =
            json(&format!("gap --ising --lattice chain:{n} --open --beta 0.4 --chain wolff --per-sweep"));
        let pairs: f64 = (0..n * n).map(|pair: i32| theta.powi((pair / n - pair % n).abs())).sum();
        let (steps, per_sweep) = (f64::from(n * n) / pairs, &found["per_sweep"]);
        assert!(is_near(&per_sweep["steps"], steps) && per_sweep["evidence"] == evidence, "{found}");
        assert!(is_near(&per_sweep["gap"], steps * found["gap"].as_f64().unwrap()));
    }
}

#[test]
fn a_saved_table_of_general_models_is_a_baseline_that_notices_a_moved_gap_per_sweep() {
    let mut table = json(
        "gap --ising --lattice square:2x3 --beta 0.2,0.4 --coupling -1 --field 0.3 --chain wolff,scan --per-sweep",
    );
    assert!(table["rows"][0]["model"].as_str().unwrap().starts_with("format = 2"));
    assert!(
        json("gap -d 2 --height 1 -q 2 --beta 1 --chain wolff")["model"]
            .as_str()
            .unwrap()
            .starts_with("format = 1")
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    let status = |table: &Value| {
        std::fs::write(&file, table.to_string()).unwrap();
        run(&format!("gap --baseline {}", file.path().display())).status.code()
    };
    assert_eq!(status(&table), Some(0));
    let gap = &mut table["rows"][3]["per_sweep"]["gap"];
    *gap = (gap.as_f64().unwrap() * 1.000_001).into();
    assert_eq!(status(&table), Some(1));
    assert!(text("gap --baseline fixtures/format-2/gaps.json").contains("8 of 8 rows agree"));
}

#[test]
fn a_spectrum_has_the_repeated_eigenvalues_of_independent_spins() {
    let found = json("spectrum --lattice chain:6 -q 2 --beta 0 --chain glauber --top 9");
    let values = found["eigenvalues"].as_array().unwrap();
    assert!(
        values.len() == 9
            && values
                .iter()
                .zip([6, 5, 5, 5, 5, 5, 5, 4, 4])
                .all(|(value, k)| is_near(value, f64::from(k) / 6.0))
    );
    for top in ["0", "257"] {
        assert!(
            refusal(&format!("spectrum --lattice chain:6 -q 2 --beta 0 --top {top}")).contains("eigenvalue")
        );
    }
}

#[test]
fn a_spectrum_writes_its_file_and_never_over_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = [
        ("--model", "q = 2\nbeta = 1\n[graph]\nvertices = 2\nedges = [[0, 1]]\n"),
        ("-q 2 --beta 1 --graph", "0 1\n1 2\n"),
        ("--matrix", "0.9 0.1\n0.2 0.8\n"),
    ];
    for (flags, contents) in inputs {
        let [input, output] = ["input", "modes.npz"].map(|name| folder.path().join(name));
        std::fs::write(&input, contents).unwrap();
        let line = format!("spectrum {flags} {} --out", input.display());
        assert!(refusal(&format!("{line} {}", input.display())).contains("it is the input"));
        assert_eq!(std::fs::read_to_string(&input).unwrap(), contents);
        text(&format!("{line} {}", output.display()));
        let archive = String::from_utf8_lossy(&std::fs::read(output).unwrap()).into_owned();
        let arrays = ["eigenvalues", "modes", "residuals", "states", "mu", "kernel"];
        assert!(arrays.iter().all(|name| archive.contains(&format!("{name}.npy"))));
    }
}

#[test]
fn a_weight_below_the_least_normal_double_keeps_its_digits() {
    let found = json("solve --ising --lattice square:4 --beta 372 --coupling -1 --field 1");
    let log_z = 32.0 * 372.0 + std::f64::consts::LN_2;
    assert!((found["log_z"].as_f64().unwrap() - log_z).abs() <= found["log_z_error"].as_f64().unwrap());
}

#[test]
fn an_estimate_lengthens_its_lag_and_has_no_value_where_it_is_only_bounded() {
    let estimate = "gap --ising --beta 0.4406868 --method estimate --lattice";
    let [chosen, short] =
        ["", "--lag 2"].map(|lag| json(&format!("{estimate} square:24 --chain wolff {lag}")));
    assert!(chosen["lag"].as_u64() > Some(2) && chosen["gap"].as_f64() < short["interval"][0].as_f64());
    let bounded = json(&format!("{estimate} square:16 --chain glauber --samples 100000"));
    assert!(bounded["gap"].is_null() && bounded["interval"][0] == 0.0, "{bounded}");
}

#[test]
fn advice_names_no_method_that_would_refuse() {
    for method in ["auto", "estimate"] {
        let line =
            format!("gap --ising --lattice square:4 --beta 1 --field 0.3 --chain glauber --method {method}");
        assert!(String::from_utf8_lossy(&super::run(&line).stderr).contains("no other method"), "{method}");
    }
}
