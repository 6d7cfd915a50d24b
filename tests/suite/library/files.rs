//! Model files: stored ones, untidy ones and wrong ones.

use proptest::prelude::*;
use swtree::model::Case;
use swtree::{Boundary, Model};

use super::holds;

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
        ("q = 3", "format = 3\nq = 3"),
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
fn a_bad_item_of_a_list_is_reported_at_its_own_line() {
    let graph = "q = 3\nbeta = 1\n[graph]\nvertices = 4\nedges = [\n[0, 1],\n[1, 2], # é\n[2, 3],\n]\n\
                 pinned = [\n[0, 1],\n[3, 2],\n[2, 0],\n]";
    let tree = "q = 3\nbeta = 1\n[tree]\narity = 2\nheight = 1\nboundary = [\n0, # é\n1,\n2,\n0,\n]";
    let wiring = "q = 3\nbeta = 1\n[tree]\narity = 3\nheight = 1\nwiring = [\n[0, 1],\n[2, 3],\n[4, 5],\n]";
    for (file, from, to, cause) in [
        (graph, "[0, 1]", "[0, 4]", "line 6: edge [0, 4]"),
        (graph, "[1, 2]", "[9, 2]", "line 7: edge [9, 2]"),
        (graph, "[2, 3]", "[2, -3]", "line 8: invalid value"),
        (graph, "[3, 2]", "[4, 2]", "line 12: pinned vertex 4"),
        (graph, "[3, 2]", "[3, 3]", "line 12: pinned spin 3"),
        (graph, "[3, 2]", "[3, 99999]", "line 12: pinned spin 99999"),
        (graph, "[2, 0]", "[0, 0]", "line 13: vertex 0 is pinned twice"),
        (graph, "= 4", "= 99999999999", "line 3: a graph has at most"),
        (tree, "\n1,", "\n3,", "line 8: pinned spin 3"),
        (tree, "\n2,", "\n-1,", "line 9: boundary must be"),
        (tree, "\n2,", "", "line 6: the boundary lists 3"),
        (wiring, "[2, 3]", "[2, 1]", "line 8: the wiring's classes overlap"),
        (wiring, "[4, 5]", "[4, 9]", "line 9: "),
    ] {
        assert!(Model::from_toml(file).is_ok());
        let error = Model::from_toml(&file.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{to}: {error}");
    }
}

#[test]
fn a_counterexample_never_replaces_a_file() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::from_toml(CLEAN).unwrap());
    let save = || model.save_counterexample(&folder, "claim").unwrap();
    let (first, read) = (save(), |path| std::fs::read_to_string(path).unwrap());
    let annotated = read(&first) + "# my note\n";
    std::fs::write(&first, &annotated).unwrap();
    assert!(save() == first && read(&first) == annotated);
    let edited = annotated.replace("q = 3", "q = 4");
    std::fs::write(&first, &edited).unwrap();
    assert!(save() != first && read(&first) == edited);
}

#[cfg(unix)]
#[test]
fn a_model_is_saved_through_a_link() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::from_toml(CLEAN).unwrap());
    let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("target", &link).unwrap();
    model.save(&link).unwrap();
    assert!(link.is_symlink() && Model::load(target) == Ok(model));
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
