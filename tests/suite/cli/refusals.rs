//! Bad input, and jobs past a limit: one line that names the cause, and exit status 2.

use super::run;

#[test]
fn each_refusal_is_one_line() {
    let lines = [
        "gap -d 2 --height 1 -q 1 --beta 1",
        "gap -d 2 --height 1 -q 2.5 --beta 1",
        "gap -d 2 --height 1 -q 2 --beta -1",
        "gap -d 2 --height 1 -q 2 --beta NaN",
        "gap -d 2 --height 1 -q 2 --beta 800",
        "gap -d 2 --height 1 -q 2 --p 1",
        "gap -d 2 --height 1 -q 2 --p 0.5 --beta 1",
        "gap -d 2 --height 1 -q 2",
        "gap -d 0 --height 1 -q 2 --beta 1",
        "gap -d 2 --height -1 -q 2 --beta 1",
        "gap -d 2 --height 1001 -q 2 --beta 1",
        "gap -d 2 --height 3..1 -q 2 --beta 1",
        "gap -d 2 --height 1 -q 2 --beta 0..1:1e-9",
        "gap -d 2 --height 1 -q 2 --beta 1 --boundary 0,1,1",
        "gap -d 2 --height 1 -q 2 --beta 1 --boundary 0,1,2,0",
        "gap -d 2 --height 40 -q 2 --beta 1 --boundary random:1",
        "gap -d 2 --height 1 -q 2 --beta 1 --boundary 0,1,1,0 --chain rc-sw",
        "gap -d 2 --height 1 -q 2 --beta 0 --chain rc-heat-bath",
        "gap -d 2 --height 1 -q 0.5 --beta 1 --chain rc-single-bond",
        "gap -d 2 --height 1 -q 2 --beta 1 --chain tiled:0",
        "gap -d 2 --height 1 -q 2 --beta 1 --chain metropolis",
        "gap -d 2 --height 60 -q 2 --beta 1 --method certified",
        "gap -d 2 --height 60 -q 2 --beta 1 --method lanczos",
        "gap -d 2 --height 60 -q 2 --beta 1 --method estimate",
        "gap --model fixtures/format-1/graph.toml --chain even-odd",
        "gap --model fixtures/format-1/graph.toml --method bounds",
        "gap -d 2 --height 2 -q 2 --beta 1 --method estimate --samples 10",
        "gap -d 2 --height 2 -q 2 --beta 1 --method formula",
        "gap -d 2 --height 2 -q 2 --beta 1e-12 --chain glauber --boundary wired --method bounds",
        "gap -d 2 --height 2 -q 2 --beta 30 --boundary free --chain glauber --method lanczos",
        "gap -d 2 --height 1 -q 2 --beta 300 --method estimate --samples 1000",
        "gap -d 2 --height 7 -q 2 --beta 1 --boundary wired --chain glauber",
        "gap -d 2 --height 7 -q 0.5 --beta 1 --boundary wired --chain rc-heat-bath --method estimate",
        "gap --baseline fixtures/reference.json",
        "solve -d 2 --height 1 -q 2 --beta 1,5",
        "vm -d 2 --height 40 -q 3 --beta 1 --ell 9",
        "vm -d 2 --height 4 -q 3 --beta 1 --boundary wired --ell 1",
        "solve -d 2 --height 40 -q 3 --beta 1 --lags 30",
        "solve --lattice square:30 -q 3 --beta 1",
        "sample -d 2 --height 60 -q 2 --beta 1 --steps 1",
        "sample -d 2 --height 3 -q 2 --beta 1 --steps 1 --replicas 0",
        "sample -d 2 --height 7 -q 0.5 --beta 1 --boundary wired --chain rc-heat-bath --steps 1 --start gibbs",
        "thresholds -d 1 -q 2",
        "embed --complete 2000 -q 20 --beta 0.1 -d 2 --stem 4",
        "embed --complete 5 -q 3 --beta 0.1 -d 2 --stem 90",
        "embed --complete 70 -q 20 --beta 700 -d 2 --stem 4",
        "check no-such-claim",
        "check --cases 0",
        "check --threads 0",
        "check --colour",
    ];
    let refusal = |line: &str| {
        let output = run(line);
        let cause = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && output.stdout.is_empty() && cause.lines().count() == 1,
            "{line}: {cause}"
        );
        format!("$ {line}\n{cause}")
    };
    insta::assert_snapshot!("refusals", lines.map(refusal).concat());
}
