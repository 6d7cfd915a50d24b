//! Every command, with odd values in place of sound ones. None may panic, hang or print NaN.

use proptest::prelude::*;

use super::run;

/// A flag written with `=` keeps its value: a huge count of steps or samples is a long job that was asked for.
const LINES: [&str; 14] = [
    "gap -d 2 --height 1 -q 3 --beta 0.7 --boundary mono --chain sw --seed 1",
    "gap -d 2 --height 1 -q 2 --p 0.7 --boundary wired --chain rc-heat-bath --method lanczos",
    "gap -d 2 --height 3 -q 2 --beta 0.7 --boundary free --chain sw --method bounds",
    "gap -d 2 --height 2 -q 2 --beta 0.7 --boundary random:1 --chain sw --method estimate --samples=4000",
    "mix -d 1 --height 2 -q 2 --beta 0.7 --boundary free --chain glauber",
    "vm -d 2 --height 2 -q 2 --beta 0.7 --boundary mono --ell 1",
    "solve -d 2 --height 2 -q 3 --beta 0.7 --boundary random:1 --lags 1",
    "solve -d 2 --height 1 -q 3 --p 0.7 --boundary wired --lags 1 --threads 1",
    "sample --steps=3 -d 2 --height 3 -q 3 --beta 0.7 --boundary mono --chain sw --every 1 --replicas 2 --start gibbs",
    "sample --steps=3 -d 2 --height 2 -q 2 --p 0.7 --boundary wired --chain rc-heat-bath --start mono",
    "thresholds -d 2 -q 3",
    "embed --watch=5 --complete 4 -q 3 --beta 0.7 -d 2 --stem 2",
    "check tiling --cases 2 --seed 1",
    AUDIT,
];

const AUDIT: &str =
    "audit -q 2 --mix-steps 30 --budget 3000 --alpha 0.001 --timeout 60 --chain sw -- SAMPLER";

const ODD: [&str; 30] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "-0",
    "0.5",
    "1/3",
    "1/0",
    "1e-300",
    "5e-324",
    "0.99999999999999999999",
    "745.1",
    "1e400",
    "nan",
    "inf",
    "4294967296",
    "18446744073709551615",
    "18446744073709551616",
    "1..2",
    ",",
    "é",
    "free",
    "wired",
    "0,0",
    "random:",
    "tiled:1024",
    "sw:subtree:1",
    "rc-sw",
    "rc-single-bond",
];

#[test]
fn the_audits_line_reaches_a_working_sampler() {
    assert!(super::text(AUDIT).starts_with("pass after"));
}

#[test]
fn no_command_panics_or_prints_nan() {
    let folder = tempfile::tempdir().unwrap();
    let out = format!("--out={}", folder.path().display());
    let edits =
        prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(ODD.to_vec())), 1..3);
    let line =
        (prop::sample::select(LINES.to_vec()), edits, any::<bool>()).prop_map(|(line, edits, json)| {
            let mut words: Vec<_> = line.split(' ').collect();
            let is_flag = |word: &str| word.starts_with('-') && !word.contains('=') && word != "--";
            let values: Vec<_> = (1..words.len()).filter(|&i| is_flag(words[i - 1])).collect();
            edits.iter().for_each(|(at, odd)| words[*at.get(&values)] = odd);
            words.splice(1..1, json.then_some("--json"));
            words.splice(1..1, (line == AUDIT).then_some(out.as_str()));
            words.join(" ")
        });
    let is_sound = |line: &String| {
        let output = run(line);
        let [printed, cause] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        Ok(match output.status.code() {
            // Odd options may leave an audit inconclusive, or ask for a chain that the sampler is not.
            Some(status @ 0..=1) if status == 0 || line.starts_with("audit") => {
                !printed.contains("NaN")
                    && !printed.split(|c: char| !c.is_alphabetic()).any(|word| word == "inf")
            }
            Some(2) => cause.starts_with("error: ") && cause.lines().count() == 1,
            _ => false,
        })
    };
    let (cases, seed) = [("SWTREE_CASES", 100), ("SWTREE_SEED", 0)]
        .map(|(name, default)| std::env::var(name).map_or(default, |value| value.parse().unwrap()))
        .into();
    assert_eq!(swtree::search(line, 10 * cases as usize, seed, is_sound), Ok(None));
}
