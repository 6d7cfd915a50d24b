//! Where files go. Each script runs in a new folder that holds the model `a.toml`, and must succeed.

use std::process::Command;

const MODEL: &str = "q = 2\nbeta = 1\n[graph]\nvertices = 2\nedges = [[0, 1]]\n";

/// `refused WORDS COMMAND…` requires status 2, WORDS in the message, and no output from any work.
const PRELUDE: &str = r#"
refused() {
    words=$1; shift; status=0
    "$@" >said 2>complaint || status=$?
    test $status = 2; test ! -s said; grep -q -e "$words" complaint
}
"#;

fn holds(script: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), MODEL).unwrap();
    let script = format!("swtree() {{ \"$0\" \"$@\"; }}{PRELUDE}{script}");
    let mut shell = Command::new("sh");
    let output =
        shell.current_dir(&folder).args(["-exc", &script, env!("CARGO_BIN_EXE_swtree")]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(std::fs::read_to_string(folder.path().join("a.toml")).unwrap(), MODEL);
}

const EMBED: &str = "write() { swtree embed --model a.toml -d 2 --stem 1 --out \"$@\"; }\n";
const CHECK: &str = "write() { swtree check stationarity --model a.toml --html \"$@\"; }\n";

#[test]
fn links_pipes_and_permissions_survive() {
    holds(&format!(
        "{EMBED} write plain
        mkdir far; echo old >far/target; chmod 640 far/target; ln -s target far/near; ln -s far/near link
        write link; test -L link; test -L far/near; cmp plain far/target; ls -l far/target | grep -q '^-rw-r-----'
        ln -s far/new dangling; write dangling; test -L dangling; cmp plain far/new
        seq 1000 >one; ln one two; write one; cmp plain two
        mkfifo pipe; cat pipe >heard & write pipe; test -p pipe; wait; cmp plain heard
        echo kept >log; write /dev/fd/3 3>>log; (echo kept; cat plain) | cmp - log
        test $(ls -A . far | grep -c '^[.].*[.]') = 0"
    ));
}

#[test]
fn standard_output_carries_the_file_alone() {
    holds(&format!(
        "{EMBED} write plain >summary
        write - >printed 2>aside; cmp plain printed; grep -v '^+' aside | cmp - summary; test ! -e ./-
        echo kept >log; write /dev/fd/1 >>log; (echo kept; cat plain) | cmp - log
        refused 'standard output' write - --json"
    ));
}

#[test]
#[ignore = "slow: draws the whole page a second time"]
fn standard_output_carries_the_page_alone() {
    holds(&format!(
        "{CHECK} write - >page; head -n 1 page | grep -qi '^<!doctype'; tail -n 1 page | grep -q '</html>$'
        refused 'standard output' write - --markdown"
    ));
}

#[test]
fn inputs_and_unwritable_paths_are_refused_before_the_work() {
    for command in [EMBED, CHECK] {
        holds(&format!(
            "{command} ln -s a.toml soft; ln a.toml hard; mkdir folder; ln -s . here; ln -s loop loop
            for name in a.toml ./a.toml \"$PWD/a.toml\" folder/../a.toml here/a.toml soft hard; do
                refused 'is the input' write \"$name\"
            done
            if write - >>a.toml; then false; fi
            for name in folder missing/file missing/ missing/. a.toml/file loop; do
                refused 'cannot write' write $name
            done
            # The superuser may write to any file.
            echo old >locked; chmod 444 locked; test -w locked || refused 'cannot write' write locked"
        ));
    }
}

#[test]
fn a_folder_of_counterexamples_is_checked_first_and_made_only_when_needed() {
    holds(
        "refused 'cannot write' swtree check tiling --out a.toml/folder
        refused 'cannot write' swtree audit --out a.toml -- touch started; test ! -e started
        refused 'folder' swtree check tiling --out -
        swtree check tiling --cases 1 --out new/folder; test ! -e new",
    );
}
