//! Model files: stored ones, untidy ones and wrong ones.

use proptest::prelude::*;
use swtree::{Boundary, Case, Model};

use crate::holds;

const CLEAN: &str = "q = 3\nbeta = 1.0\n\n[tree]\narity = 2\nheight = 1\nboundary = \"mono\"\n";

#[test]
fn files_of_format_1_open_whole() {
    let names = ["case", "graph", "random", "tree", "triangle", "wiring"];
    let cases = names.map(|name| Case::load(format!("fixtures/format-1/{name}.toml")).unwrap());
    let pins: Vec<_> = cases[2].model.graph().unwrap().pinned().map(|pin| pin.1).collect();
    insta::assert_snapshot!(
        "format_1",
        format!("{}\nrandom:7 is {pins:?}", cases.each_ref().map(Case::to_string).join("\n"))
    );
    assert!(cases.iter().all(|case| Case::from_toml(&case.to_toml()).as_ref() == Ok(case)));
}

#[test]
fn untidy_files_mean_the_same() {
    let edits = [
        ("q = 3", "\u{feff}q = 3"),
        ("\n", "\r\n"),
        ("mono", " Mono "),
        ("1.0", "1"),
        ("1.0", "\"1\""),
        ("q = 3", "q=3.0 # spins"),
        ("boundary = \"mono\"\n", ""),
    ];
    for (from, to) in edits {
        assert_eq!(
            Model::from_toml(&CLEAN.replace(from, to)),
            Model::tree(2, 1, 3, 1.0, Boundary::Mono),
            "{to:?}"
        );
    }
    for list in ["[ 0, 1,2 ,2, ]", "\"0, 1, 2, 2\"", "\"0 1 2 2\""] {
        assert_eq!(
            Model::from_toml(&CLEAN.replace("\"mono\"", list)),
            Model::tree(2, 1, 3, 1.0, Boundary::Spins(vec![0, 1, 2, 2]))
        );
    }
    let with_p = |p: &str| Model::from_toml(&CLEAN.replace("beta = 1.0", &format!("p = {p}"))).unwrap();
    assert_eq!(with_p("0.6"), with_p("\"3/5\""));
}

#[test]
fn wrong_files_name_the_cause_and_the_line() {
    let edits = [
        ("height", "hieght"),
        ("q = 3", "format = 2\nq = 3"),
        ("q = 3", "q = 0"),
        ("q = 3\n", ""),
        ("1.0", "nan"),
        ("1.0", "1,5"),
        ("1.0", "1.0\np = 0.5"),
        ("beta = 1.0", "p = 1"),
        ("beta = 1.0\n", ""),
        ("arity = 2", "arity = -2"),
        ("\"mono\"", "mono"),
        ("\"mono\"", "[0, 1, 2]"),
        ("\"mono\"", "[0, 1, 2, 3]"),
        ("\"mono\"", "\"0,,1,2\""),
        ("boundary = \"mono\"", "wiring = [[0, 1], [1, 2]]"),
        ("[tree]\narity = 2\nheight = 1\nboundary = \"mono\"", "[graph]\nvertices = 2\nedges = [[0, 1, 1]]"),
        ("[tree]\narity = 2\nheight = 1\nboundary = \"mono\"", "[graph]\nvertices = 2\nedges = [[0, 2]]"),
    ];
    let causes = edits.map(|(from, to)| Model::from_toml(&CLEAN.replace(from, to)).unwrap_err().to_string());
    insta::assert_snapshot!("wrong_files", causes.join("\n"));
}

#[test]
fn no_edit_of_a_file_panics_the_parser() {
    let pieces = [
        "",
        "-",
        "0",
        "9999999999999999999",
        "1e999",
        "nan",
        "[",
        "]",
        "[[]]",
        "\"",
        "'/'",
        "\n",
        "é",
        "\0",
        "true",
        "{}",
        "0x7f",
        "1979-05-27",
    ];
    let edits = prop::collection::vec(
        (any::<prop::sample::Index>(), 0..6usize, prop::sample::select(pieces.to_vec())),
        1..4,
    );
    holds((prop::sample::select(vec!["case", "random", "tree", "wiring"]), edits), 5000, |(name, edits)| {
        let mut text: Vec<_> =
            std::fs::read_to_string(format!("fixtures/format-1/{name}.toml")).unwrap().chars().collect();
        for (at, removed, piece) in edits {
            let at = at.index(text.len());
            text.splice(at..(at + removed).min(text.len()), piece.chars());
        }
        Ok(match Case::from_toml(&String::from_iter(text)) {
            Ok(case) => Case::from_toml(&case.to_toml())? == case,
            Err(cause) => !cause.to_string().is_empty(),
        })
    });
}
