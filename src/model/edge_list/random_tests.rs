//! Random graphs in each layout that the manual names are read as themselves or refused, and never as another.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::files::testing::npy;

/// A graph as a set of edges between names, with its number of vertices.
type Described = (usize, Vec<([String; 2], f64)>);

#[derive(Clone, Debug)]
struct Listed {
    /// Distinct, and no loops.
    edges: Vec<[usize; 2]>,
    couplings: Option<Vec<f64>>,
    /// How a vertex is named.
    style: usize,
}

fn listed() -> impl Strategy<Value = Listed> {
    let edges = (2..14usize).prop_flat_map(|n| {
        let all = Vec::from_iter((0..n).flat_map(|a| (a + 1..n).map(move |b| [a, b])));
        let some = subsequence(all.clone(), 1..=all.len());
        prop_oneof![some.clone(), some.prop_shuffle()]
    });
    let coupling = select(vec![vec![1.0], vec![1.0, -1.0], vec![1.0, 2.0, 3.0, 7.0], vec![0.5, -1.25, 3.0]]);
    let couplings = coupling.prop_flat_map(|values| prop::collection::vec(select(values), 78));
    (edges, prop::option::of(couplings), 0..5usize).prop_map(|(edges, couplings, style)| Listed {
        edges,
        couplings,
        style,
    })
}

impl Listed {
    fn name(&self, u: usize) -> String {
        [
            format!("{u}"),
            format!("{}", u + 1),
            format!("v{u}"),
            format!("({}, {})", u / 3, u % 3),
            ('a'..).nth(u).unwrap().into(),
        ][self.style]
            .clone()
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let coupling = |edge: usize| self.couplings.as_ref().map(|all| all[edge].to_string());
        self.edges
            .iter()
            .enumerate()
            .map(|(edge, ends)| ends.iter().map(|&u| self.name(u)).chain(coupling(edge)).collect())
            .collect()
    }

    fn check(
        &self,
        file: impl AsRef<[u8]>,
        vertices: Option<usize>,
        is_ordinary: bool,
    ) -> Result<(), TestCaseError> {
        let describe =
            |names: &dyn Fn(usize) -> String, edges: &[[usize; 2]], couplings: &Option<Vec<f64>>| {
                let coupling = |edge: usize| couplings.as_ref().map_or(1.0, |all| all[edge]);
                let sorted = |[a, b]: [String; 2]| if a < b { [a, b] } else { [b, a] };
                let mut all = Vec::from_iter(
                    edges.iter().zip(0..).map(|(ends, at)| (sorted(ends.map(names)), coupling(at))),
                );
                all.sort_by(|a, b| a.0.cmp(&b.0));
                all
            };
        let named = std::collections::BTreeSet::from_iter(self.edges.as_flattened()).len();
        let expected: Described =
            (vertices.unwrap_or(named), describe(&|u| self.name(u), &self.edges, &self.couplings));
        let shown = file.as_ref().escape_ascii();
        match EdgeList::read(Table::from_bytes(file.as_ref())?, &Layout::default()) {
            Ok(list) => {
                let edges = describe(&|u| list.names[u].clone(), list.graph.edges(), &list.couplings);
                prop_assert_eq!((list.names.len(), edges), expected, "{}", shown);
            }
            Err(why) => prop_assert!(!is_ordinary, "{shown}: {why}"),
        }
        Ok(())
    }
}

fn text(rows: impl IntoIterator<Item = Vec<String>>, separator: &str) -> String {
    rows.into_iter().map(|row| row.join(separator) + "\n").collect()
}

fn cells(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

/// The first three pairs are ordinary.
const ENDS: [[&str; 2]; 13] = [
    ["source", "target"],
    ["i", "j"],
    ["u", "v"],
    ["node1", "node2"],
    ["j", "k"],
    ["j", "i"],
    ["u", "w"],
    ["w", "v"],
    ["I", "J"],
    ["from", "to"],
    ["head", "tail"],
    ["s", "t"],
    ["id", "friend"],
];
/// Likewise the first two.
const COUPLINGS: [&str; 9] = ["weight", "J", "w", "j", "W", "Jij", "value", "x", "V"];

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn with_a_header(
        graph in listed(),
        (ends, coupling) in (0..ENDS.len(), 0..COUPLINGS.len()),
        order in Just([0, 1, 2]).prop_shuffle(),
        (separator, title, style) in (select(vec![",", ";", "\t", " ", ", "]), select(vec!["", "A graph of mine\n\n"]), 0..5),
    ) {
        let names = cells(&[ENDS[ends][0], ENDS[ends][1], COUPLINGS[coupling]]);
        prop_assume!(!names[..2].contains(&names[2]));
        let width = 2 + usize::from(graph.couplings.is_some());
        let arranged = |row: Vec<String>| Vec::from_iter(order.iter().filter(|&&at| at < width).map(|&at| row[at].clone()));
        let indexed = |(row, at): (Vec<String>, usize)| [vec![at.to_string()], row].concat();
        let (header, rows) = (arranged(names), graph.rows().into_iter().map(arranged));
        let quoted = |row: &[String]| Vec::from_iter(row.iter().map(|cell| format!("\"{cell}\"")));
        let file = match style {
            // As pandas writes a frame with its index, and as R does.
            0 if separator != " " => text([[cells(&[""]), header].concat()].into_iter().chain(rows.zip(0..).map(indexed)), separator),
            1 => text([quoted(&header)].into_iter().chain(rows.zip(1..).map(indexed).map(|row| quoted(&row))), separator),
            2 if ends < 10 && title.is_empty() => format!("# {}", text([header].into_iter().chain(rows), separator)),
            _ => text([header].into_iter().chain(rows), separator),
        };
        // This header says just what `u,v,w` does, and means something else by it.
        prop_assume!(!(ends == 7 && coupling == 7 && order[2] == 0));
        // So does one that names a vertex, as the first line of `a b`, `b c` does.
        prop_assume!(graph.style < 4 || !ENDS[ends].contains(&"j") || ends == 1 && order[0] == 0);
        let is_usual = order == [0, 1, 2] && (ends == 0 || graph.style < 2 && title.is_empty());
        graph.check(format!("{title}{file}"), None, ends < 3 && coupling < 2 && is_usual)?;
    }

    #[test]
    fn without_one(graph in listed(), separator in select(vec![",", ";", "\t", " "])) {
        let (rows, n, m) = (graph.rows(), 14, graph.edges.len());
        let has_fractions = graph.couplings.as_ref().is_some_and(|all| all[..m.min(32)].iter().any(|j| j.fract() != 0.0));
        graph.check(text(rows.clone(), separator), None, has_fractions && graph.style < 2 && separator == " ")?;

        let attributes = |row: &Vec<String>| row.get(2).map_or("{}".into(), |j| format!("{{'weight': {j}}}"));
        graph.check(text(rows.iter().map(|row| [&row[..2], &[attributes(row)]].concat()), " "), None, true)?;

        let numbered = [cells(&["0", "1", "2"][..rows[0].len()])].into_iter().chain(rows.clone());
        graph.check(text(numbered, ","), None, false)?;

        if graph.style == 1 {
            graph.check(format!("{n} {m}\n{}", text(rows.clone(), " ")), Some(n), graph.couplings.is_some())?;
            let market = format!("%%MatrixMarket matrix coordinate real symmetric\n%\n{n} {n} {m}\n");
            graph.check(market + &text(rows.clone(), " "), Some(n), true)?;
        }
        if graph.style < 2 {
            let bytes = rows.concat().into_iter().flat_map(|cell| cell.parse::<f64>().unwrap().to_le_bytes());
            graph.check(npy("<f8", false, &[m, rows[0].len()], bytes), None, true)?;
        }
    }
}
