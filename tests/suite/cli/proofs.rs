//! `prove` and `verify`.

use serde_json::Value;

use super::{json, run, text};

#[test]
fn what_is_proved_is_written_and_verified_and_what_is_not_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("proof.json");
    let prove =
        |gap| format!("prove -d 2 -q 2 --boundary mono --beta 1..1.5 --gap {gap} --out {}", file.display());
    assert_eq!((run(&prove("0.38")).status.code(), file.exists()), (Some(1), false));
    let statement =
        "At q = 2 and every β from 1 to 1.5, the gap of SW is at least 7/20 on the complete tree of arity 2";
    assert!(text(&prove("0.35")).contains(statement));
    let one = json(&format!("verify {}", file.display()));
    assert!(one["verdict"] == "proved" && one["statement"].as_str().unwrap().starts_with(statement), "{one}");

    // As an editor may save it: with a byte order mark, indented, and with other line ends.
    let mut saved: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    std::fs::write(&file, format!("\u{feff}{saved:#}").replace('\n', "\r\n")).unwrap();
    assert_eq!(json(&format!("verify {}", file.display())), one);

    saved["gap"] = "2/5".into();
    std::fs::write(&file, saved.to_string()).unwrap();
    let both = run(&format!("verify fixtures/proofs/mono-d2-q3.json {} --json", file.display()));
    let rows = &serde_json::from_slice::<Value>(&both.stdout).unwrap()["rows"];
    assert_eq!(both.status.code(), Some(1));
    assert_eq!([&rows[0]["verdict"], &rows[1]["verdict"]], ["proved", "rejected"]);
    assert!(rows[1]["reason"].as_str().unwrap().contains("of table"), "{rows}");

    std::fs::write(&file, &saved.to_string()[..200]).unwrap();
    assert_eq!(run(&format!("verify {}", file.display())).status.code(), Some(2));
}

#[test]
fn any_boundary_has_a_gap_near_that_of_the_worst_one_known() {
    for (beta, least, most) in [(0.6, 0.4, 0.5), (0.9, 0.24, 0.29)] {
        let found = json(&format!("gap -d 2 --height all -q 2 --beta {beta} --boundary any"));
        assert!(
            found["route"] == "certificate" && (least..most).contains(&found["lower"].as_f64().unwrap()),
            "{found}"
        );
    }
}

#[test]
fn a_table_for_all_heights_that_was_saved_before_certificates_still_agrees() {
    text("gap --baseline fixtures/format-2/gaps-all-heights.json");
}
