//! What each command prints and writes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::{json, run, text};

#[test]
fn the_coldest_and_the_hottest_models_give_finite_answers() {
    let cold = "-d 2 --height 1 -q 2 --beta 700 --boundary free";
    assert!(
        (json(&format!("gap {cold} --chain glauber"))["gap"].as_f64().unwrap() * 3.0 / (-700f64).exp() - 1.0)
            .abs()
            < 1e-8
    );
    assert!(json(&format!("mix {cold} --chain glauber"))["mixing_time"].as_str().unwrap().len() > 300);
    assert_eq!(json(&format!("solve {cold} --lags 1"))["root_marginal"][0], 0.5);
    assert!(
        json("gap -d 2 --height 2 -q 2 --beta 700 --boundary 0,0,0,0,1,1,1,1 --chain sw:glauber")["upper"]
            .is_number()
    );
    assert!(
        json("solve -d 2 --height 1 -q 2 --beta 700")["root_marginal"][1]
            .as_str()
            .unwrap()
            .ends_with("e-609")
    );
    for method in ["certified", "lanczos"] {
        let gap =
            json(&format!("gap -d 2 --height 2 -q 2 --beta 0 --method {method}"))["gap"].as_f64().unwrap();
        assert!((gap - 1.0).abs() < 1e-12);
    }
}

#[test]
fn solve_prints_no_rounding_noise() {
    let lags = |line: &str| {
        let printed = text(&format!("solve {line}"));
        let lags = printed.lines().find_map(|line| line.strip_prefix("  autocorrelation")).unwrap();
        lags.trim().split(", ").map(String::from).collect::<Vec<_>>()
    };
    // Without pins, one step forgets the count of spin 0.
    for boundary in ["free", "wired"] {
        let lags = lags(&format!("-d 2 --height 1 -q 3 --beta 1 --boundary {boundary} --lags 2"));
        assert!(lags.len() == 2 && lags.iter().all(|lag| lag.starts_with("0 ± ")), "{lags:?}");
    }
    let fading = lags("-d 2 --height 1 -q 2 --beta 0.1 --lags 30");
    assert_eq!(fading[0], "0.065789594");
    assert!("2.9717274".starts_with(fading[8].strip_suffix("e-10").unwrap()) || fading[8] == "3.0e-10");
    assert!(fading[8].len() < 9 && fading[29].starts_with("0 ± "), "{fading:?}");
}

#[test]
fn a_certified_value_comes_with_its_two_ends() {
    let (mixing, bottleneck) = (
        json("vm -d 2 --height 2 -q 2 --beta 0.9 --ell 1"),
        json("embed --complete 5 -d 2 -q 3 --beta 0.7 --stem 12"),
    );
    for (found, name) in [(&mixing, "vm"), (&mixing, "pvm"), (&bottleneck, "mass"), (&bottleneck, "flow")] {
        let [lower, value, upper] =
            ["_lower", "", "_upper"].map(|end| found[format!("{name}{end}")].as_f64().unwrap());
        assert!(lower <= value && value <= upper && upper - lower < 1e-9 * value, "{name}");
    }
    // So weak a coupling leaves VM only five digits.
    let wide = json("vm -d 2 --height 2 -q 2 --beta 1e-9 --ell 1");
    assert!(wide["vm"].is_null() && wide["vm_lower"].as_f64() < wide["vm_upper"].as_f64());
}

#[test]
fn check_reports_each_claim_and_replays_on_a_model() {
    let claim = &json("check sw-vs-single-bond --cases 20 --seed 5")["claims"][0];
    let fields = ["verdict", "expected", "evidence", "by_evidence", "controls_caught"]
        .map(|field| claim[field].to_string());
    // Enclosures cannot prove a tie, and four of these cases are ties.
    let counts = "{\"numerical\":4,\"certified\":16}";
    assert_eq!(fields, ["\"holds\"", "\"holds\"", "\"numerical\"", counts, "2"]);
    assert_eq!(claim["cases"].as_u64(), claim["vacuous"].as_u64().map(|vacuous| 20 + vacuous));
    assert_eq!(
        json("check sw-vs-blocks embedding --model fixtures/format-1/case.toml")["claims"][1]["cases"],
        1
    );
    let outside = run("check free-boundary --model fixtures/format-1/tree.toml");
    assert!(
        outside.status.code() == Some(1) && String::from_utf8_lossy(&outside.stdout).contains("undecided")
    );
    assert!(!text("check tiling").contains('\u{1b}'));
}

#[test]
fn gap_writes_a_row_for_each_height_and_beta() {
    let csv = text("gap -d 2 --height 1,30 -q 2 --beta 0.1..0.3:0.1 --csv");
    let starts: Vec<_> = csv.lines().map(|line| line.split(",sw,").next().unwrap()).collect();
    assert_eq!(starts[1..], ["1,0.1", "1,0.2", "1,0.3", "30,0.1", "30,0.2", "30,0.3"]);
    assert!(csv.lines().all(|line| line.split(',').count() == 13));
}

#[test]
fn sample_writes_the_steps_asked_for_whatever_the_threads() {
    let line = "sample -d 2 --height 19 -q 3 --beta 1 --boundary random:2 --steps 7 --every 3 --replicas 2 --start mono";
    let csv = text(&format!("{line} --threads 1"));
    let starts: Vec<_> = csv.lines().map(|line| &line[..3]).collect();
    assert_eq!(starts, ["ste", "0,0", "0,1", "3,0", "3,1", "6,0", "6,1"]);
    assert!(csv.lines().nth(1).unwrap().ends_with(",1048575,0"));
    assert_eq!(csv, text(&format!("{line} --threads 2")));
    assert_ne!(csv, text(&format!("{line} --seed 1")));
    assert_eq!(
        text("sample -d 2 --height 1 -q 2 --p 1/2 --chain rc-sw --steps 0 --start mono"),
        "step,replica,open_edges\n0,0,6\n"
    );
}

#[test]
fn a_closed_pipe_ends_sample_quietly() {
    let line = "sample -d 2 --height 3 -q 2 --beta 1 --steps 1000000000000".split(' ');
    let mut child = Command::new(env!("CARGO_BIN_EXE_swtree"))
        .args(line)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(3).count(), 3);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn embed_writes_a_tree_that_the_other_commands_take() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tree.toml");
    let bound = json(&format!("embed --complete 2 -q 3 --p 1/2 -d 2 --stem 1 --out {}", path.display()));
    // v̂ = 1 and q = 3 give v = 3 exactly.
    assert_eq!((bound["height"].as_u64(), bound["p"].as_f64()), (Some(1), Some(0.75)));
    let gap = json(&format!("gap --model {} --chain rc-heat-bath", path.display()));
    assert!(gap["upper"].as_f64() <= bound["heat_bath_gap_upper"].as_f64());
}

#[test]
fn the_page_is_self_contained_and_keeps_a_hostile_file_name_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let name = if cfg!(unix) { "<b>&$(x);'.toml" } else { "&$(x);'.toml" };
    let (model, page) = (folder.path().join(name), folder.path().join("report.html"));
    std::fs::copy("fixtures/format-1/tree.toml", &model).unwrap();
    let report = json(&format!("check --model {} --html {}", model.display(), page.display()));
    let replay = shlex::split(report["claims"][0]["replay"].as_str().unwrap()).unwrap();
    assert_eq!(replay[4], model.to_str().unwrap());
    let page = std::fs::read_to_string(page).unwrap();
    assert_eq!(page.matches("<figcaption").count(), 9);
    assert!(["<b>", "<script", "src=", "<link", "NaN"].iter().all(|piece| !page.contains(piece)));
    assert_eq!(page.matches("href=\"http").count(), 1, "only the paper is linked");
}

#[test]
fn extreme_models_get_answers_or_refusals_and_no_false_verdict() {
    for line in [
        "gap -d 2 --height 36 -q 2 --beta 1.2 --chain sw:tiled:40",
        "mix -d 2 --height 36 -q 2 --beta 1.2 --chain sw:tiled:40",
        "gap -d 4096 --height 31 -q 2 --beta 0.0001 --chain glauber",
        "gap -d 1048576 --height 42 -q 2 --beta 0.000002",
    ] {
        assert_eq!(json(line)["evidence"], "certified", "{line}");
    }
    assert!(json("vm -d 3 --height 6 -q 2 --beta 4.63 --ell 2")["em"].as_f64().unwrap() < 1.0);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.toml");
    swtree::Model::tree(2, 1, 2, 400.0, swtree::Boundary::Mono).unwrap().save(&path).unwrap();
    text(&format!("check --model {}", path.display()));
}
