//! What `mix` prints: times, tables and curves.

use serde_json::json;

use super::{json, run, text};

const SMALL: &str = "mix -d 2 --height 2 -q 2 --beta 1.2";

#[test]
fn a_curve_is_the_same_in_csv_and_json_and_crosses_at_the_mixing_time() {
    let (csv, curve) = (text(&format!("{SMALL} --curve")), json(&format!("{SMALL} --curve")));
    let rows = curve["rows"].as_array().unwrap();
    let lines = rows.iter().map(|row| format!("{},{},{}\n", row["step"], row["lower"], row["upper"]));
    assert_eq!(csv, "step,lower,upper\n".to_string() + &lines.collect::<String>());
    assert_eq!(curve["evidence"], "certified");
    for eps in [0.5, 0.25, 0.01] {
        let crossing = rows.iter().position(|row| row["upper"].as_f64().unwrap() <= eps);
        assert_eq!(json(&format!("{SMALL} --eps {eps}"))["mixing_time"], json!(crossing));
    }
    let from =
        |start| json(&format!("{SMALL} --curve --steps 3 --start {start}"))["rows"][3]["upper"].as_f64();
    assert!(
        from("mono") < from("wrong") && from("wrong") <= rows[3]["upper"].as_f64().map(|worst| worst + 1e-12)
    );
}

#[test]
fn lists_give_a_row_or_a_curve_each() {
    let line = "mix -d 2 --height 1..2 -q 2 --beta 0,1.2";
    let table = json(line);
    let cells = |row: &serde_json::Value| json!([row["height"], row["beta"], row["mixing_time"]]);
    let rows: Vec<_> = table["rows"].as_array().unwrap().iter().map(cells).collect();
    assert_eq!(json!(rows), json!([[1, 0.0, 1], [1, 1.2, 3], [2, 0.0, 1], [2, 1.2, 4]]));
    assert_eq!(text(&format!("{line} --csv")).lines().last(), Some("2,1.2,sw,0.25,worst,4,4,4,certified,"));
    let curves = text(&format!("{line} --curve --steps 2"));
    assert!(curves.starts_with("step,lower,upper,height,beta\n") && curves.lines().count() == 13, "{curves}");
}

#[test]
fn a_lower_bound_that_falls_says_why() {
    let table = json("mix -d 2 --height 2,3 -q 3 --beta 3 --eps 0.01");
    let rows = table["rows"].as_array().unwrap();
    assert!(rows[1]["lower"].as_u64() < rows[0]["lower"].as_u64(), "{table}");
    assert!(rows[1]["note"].as_str().unwrap().contains("that one is exact"));
}

#[test]
fn options_that_do_not_fit_are_refused() {
    for options in ["--eps 0", "--eps 1", "--eps nan", "--steps 3", "--start empty", "--curve --steps 10001"]
    {
        assert_eq!(run(&format!("{SMALL} {options}")).status.code(), Some(2), "{options}");
    }
}

#[test]
fn a_lattice_past_enumeration_gets_both_sides_or_a_refusal_that_names_what_works() {
    let found = json("mix --ising --lattice triangular:6 --beta 0.1 --coupling=-1 --field 0.3 --chain scan");
    assert!(found["upper_by"].as_str().unwrap().starts_with("the bounding chain"), "{found}");
    assert!(
        found["lower"].as_u64() >= Some(1) && found["lower"].as_u64() <= found["upper"].as_u64(),
        "{found}"
    );
    let refused = run("mix -d 2 --height 40 -q 2 --beta 1.2 --field 0.1");
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("uniform tree") && refused.status.code() == Some(2)
    );
}

#[test]
fn a_list_of_q_gets_a_column() {
    let csv = text("mix --lattice chain:3 -q 2,3 --beta 0.5 --chain wolff --csv");
    assert_eq!(Vec::from_iter(csv.lines().filter_map(|line| line.rsplit(',').next())), ["q", "2.0", "3.0"]);
}
