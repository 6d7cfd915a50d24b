//! What `gap` prints: digits, estimates, tables, and baselines.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{json, run, text};

/// What follows `label` on its line.
fn field<'a>(text: &'a str, label: &str) -> &'a str {
    let found = text.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix("  "));
    found.unwrap_or_else(|| panic!("no {label} in {text}")).trim()
}

fn bracket(text: &str) -> [f64; 2] {
    serde_json::from_str(text).unwrap()
}

#[test]
fn cold_certified_gaps_are_right() {
    let printed = text("gap -d 2 --height 2 -q 2 --beta 100 --boundary free --chain even-odd");
    // 3w²/2, up to a share of about w.
    assert_eq!(field(&printed, "gap"), format!("{:.9e}", 1.5 * (-200f64).exp()));
    let found = json("gap -d 1 --height 1 -q 17 --beta 300 --boundary free --chain glauber");
    // qw/(2(1 + (q − 1)w)), where (q − 1)w is far below rounding.
    let exact = 8.5 * (-300f64).exp();
    assert!(
        ["gap", "lower", "upper"].iter().all(|key| (found[key].as_f64().unwrap() / exact - 1.0).abs() < 1e-8)
    );
}

#[test]
fn the_numbers_of_a_proof_are_rounded_outward() {
    for beta in [0.2, 0.5, 0.7, 0.9] {
        let line = format!("gap -d 2 --height 12 -q 2 --beta {beta} --method bounds");
        let (printed, exact) = (text(&line), json(&line));
        let shown = |name: &str| {
            let rest = field(&printed, "proof").split(name).nth(1).unwrap();
            rest.split(',').next().unwrap().parse::<f64>().unwrap()
        };
        let ratios = [
            shown("VM ≤ ") / exact["proof"]["vm"].as_f64().unwrap(),
            exact["proof"]["gamma"].as_f64().unwrap() / shown("γ ≥ "),
        ];
        assert!(ratios.iter().all(|ratio| (1.0..1.002).contains(ratio)), "{printed}");
    }
}

#[test]
fn a_small_estimate_keeps_the_digits_of_its_interval() {
    let printed = text("gap -d 2 --height 8 -q 2 --beta 5 --boundary random:1 --method estimate");
    let value: f64 = field(&printed, "gap, from above").parse().unwrap();
    let [low, high] = bracket(field(&printed, "95% interval"));
    assert!(0.0 < low && low < value && value < high && high < 1e-3, "{printed}");
    assert!(field(&printed, "evidence").starts_with("statistical at 95%"));
}

#[test]
fn an_estimate_says_in_every_format_that_it_is_from_above_and_when_it_missed() {
    let line = "gap -d 2 --height 1 -q 7 --boundary wired --chain rc-sw --method estimate --beta";
    for options in ["5", "5 --json", "5 --csv", "1,5", "1,5 --json", "1,5 --csv"] {
        let printed = text(&format!("{line} {options}"));
        let said = ["from above", "95", "has missed a rare slow mode", "at most 0.142"];
        assert!(said.iter().all(|words| printed.contains(words)), "{printed}");
    }
    let right = json("gap -d 2 --height 2 -q 2 --beta 1.2 --boundary free --method estimate --samples 40000");
    assert!(right["side"] == "from above" && right["upper"].is_null(), "{right}");
    // Past the dense kernel, the bound comes from the counts' exact moments.
    let tall = json("gap -d 2 --height 3 -q 7 --beta 5 --boundary wired --chain rc-sw --method estimate");
    assert!(tall["upper"].as_f64().unwrap() < tall["interval"][0].as_f64().unwrap(), "{tall}");
}

#[test]
fn a_table_that_meets_a_refusal_keeps_its_rows() {
    let output = |format: &str| {
        let output = run(&format!("gap -d 2 --height 1,2,60 -q 2 --beta 1 --method certified {format}"));
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!([output("").lines().count(), output("--csv").lines().count()], [3, 3]);
    let table: Value = serde_json::from_str(&output("--json")).unwrap();
    assert_eq!((table["rows"].as_array().unwrap().len(), &table["complete"]), (2, &json!(false)));
    assert_eq!(json("gap -d 2 --height 1,2 -q 2 --beta 1")["complete"], true);
}

#[test]
#[cfg(unix)]
fn ctrl_c_keeps_the_rows_so_far() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    // The second row takes many seconds. A shell may have told its children to ignore Ctrl-C, which only JSON undoes.
    for (format, signal) in [("", Signal::TERM), ("--csv", Signal::TERM), ("--json", Signal::INT)] {
        let line = format!("gap -d 2 --height 1,4 -q 2 --beta 1.2 --method lanczos {format}");
        let mut command = Command::new(env!("CARGO_BIN_EXE_swtree"));
        let mut child = command.args(line.split_whitespace()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, mut printed) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        while !printed.contains("numerical") {
            assert!(output.read_line(&mut printed).unwrap() > 0);
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        output.read_to_string(&mut printed).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(printed.matches("numerical").count(), 1);
        if format == "--json" {
            assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["complete"], false);
            assert!(agrees(&serde_json::from_str(&printed).unwrap()));
        }
    }
}

fn agrees(table: &Value) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, table.to_string()).unwrap();
    let output = run(&format!("gap --baseline {}", file.path().display()));
    let differs = String::from_utf8_lossy(&output.stdout).contains("differs");
    assert_eq!(output.status.code(), Some(differs.into()), "{}", String::from_utf8_lossy(&output.stderr));
    !differs
}

/// Whether a baseline notices that the number at `place` is multiplied by `factor`.
fn notices(table: &Value, place: &str, factor: f64) -> bool {
    let mut edited = table.clone();
    let value = edited.pointer_mut(place).unwrap();
    *value = (value.as_f64().unwrap() * factor).into();
    !agrees(&edited)
}

#[test]
fn a_baseline_passes_unchanged_and_notices_each_number_moved_either_way() {
    let tables: [(&str, &[&str], f64); 4] = [
        ("--height 1,2", &["/rows/0/gap", "/rows/0/lower", "/rows/1/upper"], 1.000_001),
        ("--height 30 --boundary free", &["/gap", "/lower", "/upper"], 1.000_001),
        ("--height 3 --method lanczos", &["/gap"], 1.000_001),
        (
            "--height 5 --method estimate --samples 20000 --seed 9",
            &["/gap", "/interval/0", "/interval/1"],
            1.2,
        ),
    ];
    for (options, places, factor) in tables {
        let table = json(&format!("gap -d 2 -q 2 --beta 0.6 {options}"));
        assert!(agrees(&table), "{options}");
        for place in places {
            assert!(
                notices(&table, place, factor) && notices(&table, place, 1.0 / factor),
                "{place} of {options}"
            );
        }
    }
}

#[test]
fn a_saved_bracket_agrees_with_a_tighter_rerun_which_says_so_and_with_no_other() {
    for options in ["--chain sw:tiled:2 --method bounds", "--width 1.01"] {
        let mut table = json(&format!("gap -d 2 --height 8 -q 2 --beta 0.6 {options}"));
        assert!(notices(&table, "/lower", 1.001) && notices(&table, "/upper", 0.999), "{options}");
        let file = tempfile::NamedTempFile::new().unwrap();
        let rerun = |table: &Value, format: &str| {
            std::fs::write(&file, table.to_string()).unwrap();
            text(&format!("gap --baseline {}{format}", file.path().display()))
        };
        assert_eq!(rerun(&table, "").trim(), "1 of 1 rows agree with the baseline.");
        table["lower"] = json!(0.0);
        assert!(
            rerun(&table, "").starts_with("tighter") && rerun(&table, "").contains("tighter in 1 of them")
        );
        assert_eq!(serde_json::from_str::<Value>(&rerun(&table, " --json")).unwrap()["tighter"][0]["row"], 1);
    }
}

#[test]
fn a_bracket_prints_the_digits_that_its_ends_share_and_narrows_when_asked() {
    let line = "gap -d 2 --height 20 -q 2 --beta 1.2";
    assert_eq!(field(&text(line), "gap"), "0.388");
    let asked = json(&format!("{line} --width 1.00002"));
    assert!(asked["upper"].as_f64().unwrap() <= 1.000_02 * asked["lower"].as_f64().unwrap(), "{asked}");
    assert!((asked["proof"]["lower"].as_f64().unwrap() - 0.0097).abs() < 1e-4 && asked["gap"].is_null());
    for wrong in
        ["--width 0.01", "--width nan", "--width 1.1 --chain glauber", "--width 1.1 --method lanczos"]
    {
        let output = run(&format!("{line} {wrong}"));
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("width"));
    }
}

#[test]
fn a_saved_accuracy_cannot_excuse_a_moved_value() {
    let mut table = json("gap -d 2 --height 3 -q 2 --beta 1.2 --method lanczos");
    table["residual"] = json!(0.5);
    assert!(notices(&table, "/gap", 1.01));
}

fn released(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(format!("fixtures/format-1/gaps-{name}.json")).unwrap())
        .unwrap()
}

#[test]
fn baselines_of_the_first_release_agree_where_they_were_right() {
    for name in ["auto", "cold", "formula", "lanczos", "estimate"] {
        assert!(agrees(&released(name)), "{name}");
    }
    assert!(!agrees(&released("wrong")));
    let table = released("auto");
    assert!(notices(&table, "/rows/0/lower", 0.99) && notices(&table, "/rows/5/upper", 0.5));
    // An earlier release's bracket may be wider than today's.
    assert!(!notices(&table, "/rows/5/lower", 0.5));
}
