//! The same states give the same report however they are saved, or a message that names the cause.

use assert_cmd::Command;
use serde_json::Value;
use swtree::Boundary;
use swtree::sampler::ExactSampler;

use super::runs::{Law, Update};
use super::*;

fn of_file(model: &Model, contents: impl AsRef<[u8]>) -> swtree::Result<SampleReport> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    SampleAudit::default().of_file(model, &file).map(without_notes)
}

fn without_notes(mut report: SampleReport) -> SampleReport {
    report.notes.clear();
    report
}

/// A line for each row, which `label` begins.
fn text<'a>(
    rows: impl IntoIterator<Item = &'a [u8]>,
    spins: &[&str],
    mark: &str,
    label: fn(usize) -> String,
) -> String {
    let line = |row: &[u8]| row.iter().map(|&spin| spins[usize::from(spin)]).collect::<Vec<_>>().join(mark);
    rows.into_iter().enumerate().map(|(t, row)| label(t) + &line(row) + "\n").collect()
}

fn bare(_: usize) -> String {
    String::new()
}

#[test]
fn spins_may_be_written_in_any_usual_way() {
    // The field tells the spins apart, and the first row does not tell how they are written.
    let model = ising("square:4x3", 0.3, 0.4);
    for first in [0, 1] {
        let run = Law { start: vec![first; 12], is_start_random: false, ..Law::of(&model) }.run(
            Update::HeatBath,
            1500,
            0,
        );
        let (expected, rows) = (without_notes(of_run(&model, &run)), || run.iter().map(Vec::as_slice));
        assert!(expected.passed(), "{expected}");
        let numbers: String = (0..12).map(|u| format!(",{u}")).collect();
        let order = [0, 1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9];
        let shuffled = Vec::from_iter(rows().map(|row| order.map(|u| row[u])));
        let labelled = |word: &str| {
            let rows = text(shuffled.iter().map(|row| &row[..]), &["-1", "1"], ",", bare);
            format!("{}\n{rows}", order.map(|u| format!("{word}{u}")).join(","))
        };
        for contents in [
            text(rows(), &["-1", "1"], " ", bare),
            text(rows(), &["-1", "+1"], ", ", bare).replace('\n', "\r\n"),
            text(rows(), &["1", "2"], "\t", bare),
            "# spins\n".to_string() + &text(rows(), &["0.000e+00", "1.000e+00"], " ", bare),
            format!("{numbers}\n") + &text(rows(), &["False", "True"], ",", |t| format!("{t},")),
            format!("step,energy{},M\n", numbers.replace(',', ",s"))
                + &text(rows(), &["-1", "1"], ",", |t| format!("{t},-7.5,")).replace('\n', ",0.25\n"),
            format!("{},T\n", &numbers[1..]) + &text(rows(), &["-1", "1"], ",", bare).replace('\n', ",2.5\n"),
            text(rows(), &["-1", "1"], " ", |_| "2.269 ".into()),
            // Sorted as text, with and without a word before each number.
            labelled(""),
            labelled("spin_"),
            text(rows().flat_map(|row| row.chunks(4)), &["-1", " 1"], " ", |t| {
                "\n".repeat(usize::from(t % 3 == 0))
            }),
        ] {
            assert_eq!(of_file(&model, &contents).unwrap(), expected, "{}", &contents[..200]);
        }
        let x_first: Vec<_> =
            rows().flat_map(|row| (0..12).map(|i| f32::from(row[i / 3 + 4 * (i % 3)]))).collect();
        let audit = SampleAudit::default();
        assert_eq!(without_notes(audit.of_array(&model, &[1500, 3, 4], &run.concat()).unwrap()), expected);
        assert_eq!(without_notes(audit.of_array(&model, &[1500, 4, 3], &x_first).unwrap()), expected);
        let by_site = Vec::from_iter((0..12).flat_map(|u| rows().map(move |row| row[u])));
        for shape in [&[12, 1500][..], &[3, 4, 1500]] {
            assert_eq!(without_notes(audit.of_array(&model, shape, &by_site).unwrap()), expected);
        }
    }
}

#[test]
fn each_of_several_chains_is_audited() {
    let model = ising("square:4x3", 0.3, 0.1);
    let chain =
        |beta, seed| Law::of(&model.with_beta(beta).unwrap()).run(Update::HeatBath, 1500, seed).concat();
    let audit = |beta| {
        SampleAudit::default()
            .of_array(&model, &[3, 1500, 12], &[chain(0.3, 0), chain(beta, 1), chain(0.3, 2)].concat())
            .unwrap()
    };
    assert!(audit(0.3).passed() && audit(0.3).samples == 4500);
    assert!(!audit(0.15).findings.is_empty() && audit(0.15).to_string().contains("those of chain 2"));
    let exact = ExactSampler::new(&model).unwrap().samples(2400, 0).concat();
    let of = |shape: &[usize]| independent().of_array(&model, shape, &exact).unwrap();
    assert!(of(&[2400, 12]).passed() && of(&[600, 4, 3, 4]) == of(&[2400, 12]));
}

#[test]
fn pinned_vertices_may_be_left_out() {
    let model = Model::tree(2, 1, 3, 0.9, Boundary::Spins(vec![0, 1, 2, 2])).unwrap();
    let run = Law::of(&model).run(Update::HeatBath, 500, 0);
    let free = text(run.iter().map(|row| &row[..3]), &["1", "2", "3"], ",", bare);
    assert_eq!(of_file(&model, free).unwrap(), without_notes(of_run(&model, &run)));
}

#[test]
fn what_is_no_file_of_states_is_refused_with_its_row() {
    let (model, audit) = (ising("square:2", 0.3, 0.0), SampleAudit::default());
    let in_field = potts("chain:2", 3, 1.0)
        .with_hamiltonian(Hamiltonian { fields: Terms::Same(1.0), ..Hamiltonian::POTTS });
    for (refusal, cause) in [
        (of_file(&model, "1 -1 1 1\n1 1 1 1\n1 -1 1"), "row 3: it has 3 columns"),
        (
            of_file(&model, "1 -1 1 1\n1 1 0 1\n"),
            "row 2: number 3 is 0, and all spins are 0 to 1, or 1 to 2, or ±1",
        ),
        (of_file(&model, "a b c d\n0.5 1 1 1\n"), "row 1 (line 2): number 1 is 0.5"),
        (of_file(&model, "1 1 1 1\n1 nan 1 1\n"), "row 2: number 2 is NaN"),
        (
            of_file(&model, "0 1 1 1 1\n"),
            "it has 5 numbers, and the model has 4 vertices; if a column counts the rows",
        ),
        (of_file(&model, "1 0\n0 1\n1 1\n"), "cut off in state 2"),
        (
            of_file(&model, "step,replica,a,b,c,d\n0,0,1,1,0,1\n0,1,1,1,0,1\n"),
            "row 2 (line 3) is of another replica",
        ),
        (of_file(&in_field.unwrap(), "1 1\n2 1\n"), "counted from 0 or from 1"),
        (audit.of_array(&model, &[2, 3, 9], &[0; 54]), "the sides [3, 9], which are not those of square"),
        (audit.of_array(&model, &[2, 2, 4], &[0; 16]), "or have the states last"),
        (audit.of_array(&model, &[9, 2, 4], &[0; 72]), "9 chains or of 2"),
        (
            of_file(&model, "a,b,c,d,T\n1,1,0,1,2.5\n1,1,0,1,2.6\n"),
            "row 2 (line 3) is of another temperature",
        ),
        (audit.of_array(&model, &[0, 4], &[0; 0]), "there is no state"),
        (audit.of_rows(&model, [&[0, 1, 1, 0][..], &[1]]), "row 2: it has 1 numbers"),
    ] {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_program_audits_the_states_that_it_writes() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: String| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_swtree"));
        command.current_dir(&folder).args(line.split_whitespace()).output().unwrap()
    };
    let model = "--ising --lattice square:6x8 --field 0.1";
    let reports = ["run.npy", "run.csv"].map(|file| {
        assert!(run(format!("sample {model} --beta 0.3 --steps 1000 --states {file}")).status.success());
        let audit = |flags: &str| run(format!("audit {model} --samples {file} --json {flags}"));
        let statuses = [
            "--beta 0.3",
            "--beta 0.4",
            "--beta 0.3 --independent",
            "--beta 0.3 -- true",
            "--beta 0.3 --reversible",
        ];
        assert_eq!(statuses.map(|flags| audit(flags).status.code().unwrap()), [0, 1, 1, 2, 2]);
        let fitted: Value = serde_json::from_slice(&audit("").stdout).unwrap();
        assert!(
            fitted["verdict"] == "pass" && (fitted["beta"].as_f64().unwrap() - 0.3).abs() < 0.03,
            "{fitted}"
        );
        serde_json::from_slice::<Value>(&audit("--beta 0.4").stdout).unwrap()
    });
    assert_eq!(reports[0], reports[1]);
    assert!(reports[0]["verdict"] == "fail" && (reports[0]["beta_fit"].as_f64().unwrap() - 0.3).abs() < 0.03);
}
