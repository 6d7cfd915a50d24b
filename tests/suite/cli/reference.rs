//! The values of an independent computation, through the command line.

use serde_json::Value;

use super::json;

fn rows(group: &str) -> Vec<Value> {
    let files = [
        include_str!("../../../fixtures/reference.json"),
        include_str!("../../../fixtures/reference-systems.json"),
    ];
    let rows = files.into_iter().flat_map(|text| serde_json::from_str::<Vec<Value>>(text).unwrap());
    rows.filter(|row| row["group"] == group).collect()
}

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![value.as_f64().unwrap()], |list| list.iter().flat_map(numbers).collect())
}

fn check(group: &str) {
    assert!(!rows(group).is_empty());
    for row in rows(group) {
        let (command, file) = (row["command"].as_str().unwrap(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, row["file"].as_str().unwrap_or_default()).unwrap();
        let output = json(&command.replace("{}", &file.path().to_string_lossy()));
        for (field, expected) in row["expect"].as_object().unwrap() {
            let (found, allowed) = match field.as_str() {
                // The compressed kernel does a little better than the per-level counts.
                "upper_near" => (&output["upper"], -0.02..=1e-3),
                "em" => (&output[field], -1e-4..=1e-4),
                _ => (&output[field], -1e-8..=1e-8),
            };
            let close = |(found, expected): (f64, f64)| allowed.contains(&(found / expected - 1.0));
            let (found, expected) = (numbers(found), numbers(expected));
            assert!(
                found.len() == expected.len() && found.iter().copied().zip(expected).all(close),
                "{command}: {field} is {found:?}"
            );
        }
    }
}

#[test]
fn small() {
    check("small");
}

#[test]
fn cold() {
    check("cold");
}

#[test]
fn reach() {
    check("reach");
}

#[test]
fn tall() {
    check("tall");
}

#[test]
fn brackets_are_narrow_and_meet_those_of_an_independent_trial() {
    let rows: Vec<Value> = serde_json::from_str(include_str!("../../../fixtures/brackets.json")).unwrap();
    assert_eq!(rows.len(), 9);
    for row in rows {
        let (output, trial) = (json(row["command"].as_str().unwrap()), numbers(&row["expect"]["gap_within"]));
        let [lower, upper] = ["lower", "upper"].map(|end| output[end].as_f64().unwrap());
        assert!(lower <= trial[1] && trial[0] <= upper && upper < 1.02 * lower, "{row}: {output}");
    }
}

#[test]
fn systems() {
    check("system");
}

#[test]
fn rest() {
    check("rest");
}

#[test]
#[ignore = "slow: 2^31 states"]
fn symmetric() {
    check("symmetric");
}

#[test]
fn estimates_are_near_the_exact_gaps_of_sw() {
    for row in [rows("small"), rows("reach"), rows("symmetric")].concat() {
        let command = row["command"].as_str().unwrap().replace(" --method lanczos", "");
        if let Some(exact) =
            row["expect"]["gap"].as_f64().filter(|&gap| gap > 0.1 && command.ends_with("--chain sw"))
        {
            let error = json(&format!("{command} --method estimate"))["gap"].as_f64().unwrap() / exact - 1.0;
            println!("{:+.2}% on {command}", 100.0 * error);
            assert!(
                error.abs() < if command.contains("mono") || command.contains("free") { 0.03 } else { 0.05 }
            );
        }
    }
}
