//! `sample` on general systems, and its whole states.

use std::fs;

use super::{run, text};

const RING: &str = "sample --lattice chain:5 --ising --coupling -1 --field 0.25 --beta 0.3 --steps 20 --every 2 --replicas 2";

fn numbers(line: &str) -> Vec<f64> {
    line.split([',', ' ']).map(|word| word.parse().unwrap()).collect()
}

#[test]
fn each_row_has_the_counts_and_the_energy_of_its_state() {
    for chain in ["sw", "wolff", "scan", "glauber", "sw:glauber"] {
        let [csv, states] =
            ["", "--states -"].map(|states| text(&format!("{RING} --chain {chain} {states}")));
        assert!(csv.starts_with("step,replica,agreeing_edges,spin0_vertices,root_spin,energy\n"));
        assert_eq!([csv.lines().count(), states.lines().count()], [23, 22]);
        for (row, spins) in csv.lines().skip(1).map(numbers).zip(states.lines().map(numbers)) {
            let (bonds, total): (f64, f64) =
                ((0..5).map(|u| spins[u] * spins[(u + 1) % 5]).sum(), spins.iter().sum());
            assert_eq!(
                row[2..],
                [(5.0 + bonds) / 2.0, (5.0 - total) / 2.0, (1.0 + spins[0]) / 2.0, bonds - 0.25 * total]
            );
        }
    }
}

#[test]
fn states_are_saved_as_an_array_and_never_over_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let [array, model] = ["run.npy", "model.toml"].map(|name| folder.path().join(name).display().to_string());
    assert_eq!(text(&format!("{RING} --states {array}")), text(RING));
    let (bytes, spins) = (fs::read(&array).unwrap(), text(&format!("{RING} --states -")));
    let (header, values) = bytes.split_at(bytes.len() - 110);
    assert!(String::from_utf8_lossy(header).contains("'|i1', 'fortran_order': False, 'shape': (22, 5, )"));
    assert!(values.iter().map(|&byte| f64::from(byte as i8)).eq(spins.lines().flat_map(numbers)));

    fs::copy("fixtures/format-1/graph.toml", &model).unwrap();
    assert_eq!(run(&format!("sample --model {model} --steps 1 --states {model}")).status.code(), Some(2));
    // Every vertex is listed, the pinned one too; and every edge.
    assert_eq!(text(&format!("sample --model {model} --steps 0 --start wrong --states -")), "1 1 1 0\n");
    assert_eq!(
        text(&format!("sample --model {model} --steps 0 --start mono --chain rc-sw --states -")),
        "1 1 1 1\n"
    );
}
