//! Every claim as a test of its own. `SWTREE_CASES`, `SWTREE_SEED` and `SWTREE_DEEP` scale and vary them.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use swtree::claims::{self, Effort, Report};

/// A claim's report. The snapshots and the claim's own test share the one at the default effort.
fn report(id: &str, effort: &Effort) -> Report {
    static AT_DEFAULT: LazyLock<HashMap<&str, OnceLock<Report>>> =
        LazyLock::new(|| claims::all().map(|claim| (claim.id, OnceLock::new())).collect());
    let run = || claims::find(id).and_then(|claim| claim.run(effort)).unwrap();
    if *effort == Effort::default() { AT_DEFAULT[id].get_or_init(run).clone() } else { run() }
}

fn reports() -> Vec<Report> {
    claims::all().map(|claim| report(claim.id, &Effort::default())).collect()
}

fn assert_as_expected(name: &str) {
    let effort = Effort::from_env().unwrap();
    let report = report(&name.replace('_', "-"), &effort);
    if !report.is_as_expected() {
        let save = |witness: &claims::Witness| {
            witness.case.save_counterexample("counterexamples", report.claim.id).ok()
        };
        let file = report.counterexample.as_ref().and_then(save);
        let witness = report.counterexample.as_ref().or(report.unsettled.as_ref());
        panic!(
            "{} {}; controls missed: {:?}\n{}\nreplay: {}",
            report.claim.id,
            report.verdict_in_full(),
            report.controls_missed,
            witness.map_or(String::new(), |witness| format!("{}\non {}", witness.reason, witness.case)),
            report.replay(&effort, file.as_deref()),
        );
    }
}

macro_rules! a_test_each {
    ($($name:ident)+) => {
        $(#[test] fn $name() { assert_as_expected(stringify!($name)); })+

        #[test]
        fn every_claim_has_a_test() {
            let ids: Vec<_> = claims::all().map(|claim| claim.id.replace('-', "_")).collect();
            assert_eq!(ids, [$(stringify!($name)),+]);
        }
    };
}

a_test_each! {
    stationarity reversibility sampler_kernel ergodicity positivity edwards_sokal free_boundary mixing_vs_gap
    gvm_spectral gvm_product vm_pvm tiling tiled_gap sw_vs_blocks relaxation_time proved_gap
    sw_vs_single_bond heat_bath_vs_single_bond subtree_gap glauber_slowdown
    em_vs_vm em_parallel hypercontractivity tile_entropy even_odd_entropy vertex_entropy entropy_decay log_sobolev
    mixing_lower mixing_upper thresholds spatial_mixing entropy_mixing all_boundaries up_to_reconstruction
    uniqueness_remark uniqueness_remark_corrected wired_mixing
    series_law embedding slow_transfer slow_boundary largest_cluster slow_at_fixed_p
    sampler_stationarity sampler_dynamics
}

#[test]
fn every_claim_has_a_control_and_rests_on_claims_that_exist() {
    for claim in claims::all() {
        assert!(claim.controls().count() > 0, "{}", claim.id);
        assert!(claim.rests_on.iter().all(|id| claims::find(id).is_ok()), "{}", claim.id);
    }
}

fn assert_each_theorem_is_summed_up_in_order_and_in_short(reports: &[Report]) {
    let findings = claims::summary(reports);
    let theorems: Vec<_> =
        findings.iter().map_while(|finding| finding.result.strip_prefix("Theorem ")).collect();
    assert_eq!(theorems, ["1", "2", "3", "4", "6", "10", "38"]);
    assert!(
        findings.iter().all(|finding| !finding.says.is_empty()
            && finding.shown.len() <= 1
            && finding.not_shown.len() <= 1)
    );
    assert_eq!(
        Vec::from_iter(findings[..7].iter().map(|finding| finding.proved.len())),
        [5, 1, 1, 1, 1, 1, 1]
    );
    assert!(findings[4].shown[0].contains("p depends on n"));
}

#[test]
fn the_remark_fails_for_57_of_362_pairs_from_the_smallest_on() {
    let report = report("uniqueness-remark", &Effort::default());
    assert_eq!((report.refuted, report.cases()), (57, 362));
    assert_eq!(report.counterexample.unwrap().reason, "at d = 2, q = 2, β_u = 1.0986 is above 0.8814");
}

#[test]
fn the_expectation_fails_where_two_colours_are_slow_and_holds_below_the_percolation_bound() {
    let report = report("up-to-reconstruction", &Effort::default());
    assert_eq!((report.refuted, report.decided(), report.cases()), (3, 5, 5));
    assert_eq!(report.evidence(), Some(swtree::Evidence::Certified));
    assert!(report.counterexample.unwrap().reason.starts_with("under repeat:0,1 at d = 2, q = 3, β = 1.94"));
}

#[test]
fn the_list_of_claims_its_summary_and_its_page_in_the_docs() {
    let reports = reports();
    assert_each_theorem_is_summed_up_in_order_and_in_short(&reports);
    let line = |report: &Report| {
        format!("{:28} {:8} {}\n", report.claim.id, report.verdict, report.evidence().unwrap())
    };
    insta::assert_snapshot!("claims", reports.iter().map(line).collect::<String>());
    assert!(
        include_str!("../docs/claims.md").replace("\r\n", "\n") == claims::table(&reports),
        "docs/claims.md is out of date: run `cargo run --release -- check --markdown > docs/claims.md`"
    );
}
