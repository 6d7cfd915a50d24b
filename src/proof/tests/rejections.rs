//! For each check of the checker, a certificate that fails there first.

use serde_json::{Value, json};

use super::statement;
use crate::Error;
use crate::proof::checker::certificate::{Slab, Summary};
use crate::proof::{Certificate, prove, shipped};

fn rejection(certificate: &Certificate, edit: impl FnOnce(&mut Certificate)) -> String {
    let mut edited = certificate.clone();
    edit(&mut edited);
    edited.verify().err().map_or("accepted".into(), |rejection| rejection.to_string())
}

#[track_caller]
fn assert_fails(certificate: &Certificate, check: &str, edit: impl FnOnce(&mut Certificate)) {
    let found = rejection(certificate, edit);
    assert!(found.contains(check), "wanted {check:?}, but: {found}");
}

/// Edits the last pinned spin of every cell of one table.
fn each(k: usize, edit: impl Fn(&mut Summary)) -> impl FnOnce(&mut Certificate) {
    move |it| it.slabs[0].tables[k - 1].iter_mut().flat_map(|row| row.1.last_mut()).for_each(edit)
}

/// One slab each.
fn small() -> [Certificate; 2] {
    [statement(2, 2, "mono", "1.2", "0.35"), statement(2, 2, "any", "0.6", "0.38")]
        .map(|statement| prove(&statement).unwrap().unwrap())
}

#[test]
fn the_slabs_must_cover_the_range() {
    let all = &shipped()[0];
    for slab in 0..all.slabs.len() {
        assert_fails(all, "check C", |it| _ = it.slabs.remove(slab));
    }
    assert_fails(all, "check C", |it| it.slabs[5].w[0] = it.slabs[5].w[0].next_up());
    assert_fails(all, "check C", |it| it.slabs.clear());
    let [one, _] = small();
    assert_fails(&one, "check C", |it| it.statement.beta.from = 1.199_99);
    assert_fails(&one, "check C", |it| it.statement.beta.to = Some(1.200_01));
    assert_fails(&one, "check C", |it| it.statement.beta.to = None);
}

#[test]
fn a_slab_from_zero_needs_the_cold_lemma() {
    let all = &shipped()[0];
    assert_fails(all, "check K", |it| it.slabs[0].w[1] = 0.13);
    assert_fails(all, "check K", |it| it.slabs[0].ratio = 0.5);
    assert_fails(all, "check K", |it| it.statement.arity = 1);
    assert_fails(&small()[1], "check K", |it| {
        it.slabs.insert(0, Slab { w: [0.0, 0.01], ratio: 0.0, ..it.slabs[0].clone() })
    });
}

#[test]
fn each_summary_must_be_admissible() {
    for certificate in small() {
        for (entry, value) in [(0, 0.0), (1, -1e-9), (2, -1e-9), (2, 0.65)] {
            assert_fails(&certificate, "inequality A", each(1, |summary| summary[entry] = value));
        }
    }
}

#[test]
fn each_response_must_be_dominated_after_each_step() {
    for certificate in small() {
        for (k, step) in [(2, "M"), (1, "L")] {
            let fails = |number, edit: fn(&mut Summary)| {
                assert_fails(&certificate, &format!("inequality {step}{number}"), each(k, edit));
            };
            fails(1, |[tilt, _, _]| *tilt *= 0.9);
            fails(2, |[_, u, pi]| (*u, *pi) = (0.5 * *u, 0.5 * *pi));
            fails(3, |[_, u, pi]| (*u, *pi) = (*u + *pi + 1e-9, 0.0));
        }
    }
}

#[test]
fn a_summary_that_dominates_too_much_fails_at_the_root() {
    for certificate in small() {
        assert_fails(&certificate, "inequality R", each(2, |summary| *summary = [0.6, 0.0, 0.01]));
    }
}

#[test]
fn no_cell_that_can_be_reached_may_be_missing() {
    for certificate in small() {
        let without = |k: usize, row| rejection(&certificate, |it| _ = it.slabs[0].tables[k - 1].remove(row));
        let [first, second] = [0, 1].map(|table| 0..certificate.slabs[0].tables[table].len());
        assert!(second.step_by(7).all(|row| without(2, row).contains("of table 2, which is missing")));
        let reasons = Vec::from_iter(first.map(|row| without(1, row)));
        let count = |what: &str| reasons.iter().filter(|reason| reason.contains(what)).count();
        // A pin of each pinned spin, and under any boundary a missing child.
        assert_eq!(count("check B"), [1, 3][certificate.statement.pinned() - 1]);
        assert!(count("once lifted lands in") > reasons.len() / 2, "{reasons:#?}");
    }
    assert_fails(&small()[0], "lands off the grid", |it| it.slabs[0].ratio = 0.9999);
}

#[test]
fn a_certificate_proves_no_other_statement() {
    let edited = |key: &str, value: Value| {
        let mut file: Value = serde_json::from_str(&shipped()[0].to_json()).unwrap();
        file[key] = value;
        Certificate::from_json(&file.to_string()).map(|it| it.verify().map(|theorem| theorem.to_string()))
    };
    assert!(edited("gap", json!("3/8")).unwrap().is_err() && edited("q", json!(3)).unwrap().is_err());
    assert_eq!(edited("statement", json!("The gap is 1.")), edited("format", json!(1)));
    assert!(matches!(edited("format", json!(2)), Err(Error::Unsupported(_))));
    assert!(matches!(edited("q", json!(1000)), Err(Error::TooLarge(_))));
    let slab = |w: [f64; 2], ratio: f64, rows: Value| json!([{"w": w, "ratio": ratio, "tables": [rows, []]}]);
    let row = |index: u32| json!([[index], [[0.1, 0.1, 0.1]]]);
    for (key, value) in [
        ("arity", json!(3)),
        ("boundary", json!("any")),
        ("gap", json!("1/0")),
        ("gap", json!(0.3)),
        ("beta", json!({"from": 2, "to": 1})),
        ("slabs", slab([0.5, 0.4], 0.5, json!([]))),
        ("slabs", slab([-0.1, 0.4], 0.5, json!([]))),
        ("slabs", slab([0.5, 1.1], 0.5, json!([]))),
        ("slabs", slab([0.4, 0.5], 1.0, json!([]))),
        ("slabs", slab([0.4, 0.5], 0.5, json!([row(1024)]))),
        ("slabs", slab([0.4, 0.5], 0.5, json!([row(1), row(1)]))),
    ] {
        assert!(matches!(edited(key, value.clone()), Err(Error::Invalid(_))), "{key}: {value}");
    }
}

#[test]
fn a_certificate_that_would_take_too_long_is_refused_unread() {
    let rows = Vec::from_iter((0..70_000).map(|i| (vec![i / 1000, i % 1000], vec![[0.1; 3]; 2])));
    let slab = Slab { w: [0.1, 1.0], ratio: 0.99, tables: vec![rows, Vec::new()] };
    assert!(matches!(
        Certificate::new(statement(2, 2, "any", "1", "0.1"), vec![slab]),
        Err(Error::TooLarge(_))
    ));
}
