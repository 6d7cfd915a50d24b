//! The checker against the definitions, and against certificates that are wrong.

mod arithmetic;
mod rejections;
mod steps;

use super::*;

fn statement(arity: usize, q: usize, trees: &str, beta: &str, gap: &str) -> Statement {
    Statement::parse(arity, q, trees, beta, gap).unwrap()
}

#[test]
fn the_shipped_certificates_state_the_theorems_of_the_manual() {
    let stated = [
        statement(2, 2, "mono", "all", "1/3"),
        statement(2, 3, "mono", "all", "1/6"),
        statement(3, 2, "mono", "all", "1/3"),
        statement(2, 2, "any", "0..1.2", "0.05"),
    ];
    assert_eq!(Vec::from_iter(shipped().iter().map(|certificate| certificate.statement)), stated);
}

#[test]
fn other_arities_spins_and_ranges_need_no_tuning() {
    for statement in [
        statement(2, 4, "mono", "all", "0.1"),
        statement(3, 3, "mono", "all", "1/5"),
        statement(5, 2, "mono", "0.2..", "0.4"),
        statement(2, 2, "mono", "30..1000", "0.49"),
        statement(2, 2, "mono", "1.0986", "0.4"),
        statement(2, 2, "mono", "0", "0.99"),
        statement(1, 2, "any", "0.5..1", "0.3"),
        statement(3, 2, "any", "0..0.4", "0.3"),
        statement(2, 3, "any", "0..0.3", "0.4"),
    ] {
        let certificate = prove(&statement).unwrap().unwrap_or_else(|why| panic!("{statement} {why}"));
        assert_eq!(Certificate::from_json(&certificate.to_json()), Ok(certificate));
    }
}

#[test]
fn nothing_is_proved_just_above_the_true_gap() {
    // Upper bounds from the compressed kernel: at height 100 under mono, and at height 30 under repeat:0,1.
    for statement in [
        statement(2, 2, "mono", "1.2", "0.3775"),
        statement(2, 2, "mono", "0.6", "0.6085"),
        statement(2, 2, "mono", "all", "0.3775"),
        statement(2, 2, "mono", "5..", "0.4998"),
        statement(2, 3, "mono", "20..", "0.33334"),
        statement(2, 2, "any", "0..", "0.001"),
    ] {
        assert!(prove(&statement).unwrap().is_err(), "{statement}");
    }
}

#[test]
fn a_statement_that_means_nothing_is_refused() {
    for (arity, q, trees, beta, gap) in [
        (0, 2, "mono", "1", "0.1"),
        (2, 1, "mono", "1", "0.1"),
        (2, 4, "any", "1", "0.1"),
        (2, 2, "free", "1", "0.1"),
        (2, 2, "mono", "2..1", "0.1"),
        (2, 2, "mono", "0...5", "0.1"),
        (2, 2, "mono", "-1", "0.1"),
        (2, 2, "mono", "nan", "0.1"),
        (2, 2, "mono", "inf", "0.1"),
        (2, 2, "mono", "", "0.1"),
        (2, 2, "mono", "1", "0"),
        (2, 2, "mono", "1", "1"),
        (2, 2, "mono", "1", "-1/3"),
        (2, 2, "mono", "1", "1e-30"),
    ] {
        assert!(Statement::parse(arity, q, trees, beta, gap).is_err(), "{arity} {q} {trees} {beta} {gap}");
    }
}
