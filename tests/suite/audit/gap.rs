//! `swtree gap -- COMMAND`, and a baseline that guards the command.

use std::path::Path;
use std::process::Command;

use rand::RngExt;
use serde_json::Value;
use swtree::analysis::{Baseline, Change, Question};
use swtree::audit::from_fn;
use swtree::model::Lattice;
use swtree::{Coupling, Model};

/// A right sampler at β = 0, whose step redraws each spin with the chance `$0`. That chance is its gap.
const LAZY: &str = r#"while read -r line; do printf '%s\n' "$line" | awk -v gap="$0" '
    function after(key) { return substr($0, index($0, "\"" key "\":") + length(key) + 3) }
    {
        srand(after("seed") % 1000003); stays = (1 - gap) ^ (after("steps") + 0)
        starts = after("starts"); count = split(substr(starts, 1, index(starts, "]]") + 1), parts, /[01]/)
        printf "{\"states\":"
        for (i = 1; i < count; i++) {
            at += length(parts[i]) + 1
            printf "%s%d", parts[i], rand() < stays ? substr(starts, at, 1) : rand() < 0.5
        }
        print parts[count] "}"
    }'; done"#;

/// The exit status, and all that was printed.
fn gap(folder: &Path, options: &str, chance: Option<&str>) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_swtree"));
    command.current_dir(folder).arg("gap").args(options.split(' '));
    command.args(chance.into_iter().flat_map(|chance| ["--", "sh", "-c", LAZY, chance]));
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

const MODEL: &str = "--lattice chain:3 -q 2 --beta 0 --method estimate --samples 40000";

#[test]
fn a_baseline_notices_a_command_that_is_twice_as_slow_until_that_is_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let run = |options: &str, chance| gap(folder.path(), options, chance);
    let (status, saved) = run(&format!("{MODEL} --json"), Some("0.3"));
    assert_eq!(status, Some(0), "{saved}");
    let row: Value = serde_json::from_str(&saved).unwrap();
    assert!((row["gap"].as_f64().unwrap() - 0.3).abs() < 0.03, "{row}");
    assert!(
        row["chain"] == "external" && row["side"] == "from above if reversible" && !saved.contains("awk")
    );
    std::fs::write(folder.path().join("own.json"), &saved).unwrap();

    assert_eq!(run("--baseline own.json", Some("0.3")).0, Some(0));
    let (status, text) = run("--baseline own.json", Some("0.15"));
    assert!(status == Some(1) && text.starts_with("slower"), "{text}");
    assert_eq!(std::fs::read_to_string(folder.path().join("own.json")).unwrap(), saved);
    assert_eq!(run("--baseline own.json --accept", Some("0.15")).0, Some(0));
    assert_eq!(run("--baseline own.json", Some("0.15")).0, Some(0));
}

#[test]
fn by_default_the_runs_grow_until_a_baseline_can_tell() {
    let model =
        Model::new(2, Coupling::from_beta(0.0).unwrap(), "chain:60".parse::<Lattice>().unwrap()).unwrap();
    let lazy = |chance: f64| {
        from_fn(move |_, spins, rng| {
            for spin in spins {
                *spin = if rng.random_bool(chance) { rng.random_range(0..2) } else { *spin };
            }
        })
    };
    // So fast a chain leaves next to no correlation at a lag of 2, and the root of that is hard to measure.
    let answer = Question::of_sampler(model).answer_with(&mut lazy(0.97)).unwrap();
    assert!(answer.question.samples.is_some(), "{answer:?}");
    let saved = Baseline::from_json(&serde_json::to_string(&answer).unwrap()).unwrap();
    let change = |chance| saved.compare_with(&mut lazy(chance)).unwrap().rows[0].change;
    assert_eq!([0.97, 0.96, 0.48].map(change), [Change::None, Change::None, Change::Slower]);
}

#[test]
fn a_table_runs_no_command_and_a_command_is_never_left_unrun() {
    let folder = tempfile::tempdir().unwrap();
    let run = |options: &str, chance| gap(folder.path(), options, chance);
    let mut row: Value = serde_json::from_str(&run(&format!("{MODEL} --json"), None).1).unwrap();
    std::fs::write(folder.path().join("sw.json"), row.to_string()).unwrap();
    let (status, text) = run("--baseline sw.json", Some("0.3"));
    assert!(status == Some(2) && text.contains("would not be run"), "{text}");

    (row["chain"], row["command"]) = ("external".into(), vec!["touch", "ran"].into());
    std::fs::write(folder.path().join("own.json"), row.to_string()).unwrap();
    let (status, text) = run("--baseline own.json", None);
    assert!(
        status == Some(2) && text.contains("given again") && !folder.path().join("ran").exists(),
        "{text}"
    );

    let (status, text) = run("--lattice chain:3 -q 2 --beta 0 --method lanczos", Some("0.3"));
    assert!(status == Some(2) && text.contains("only --method estimate"), "{text}");
}
