//! The `swtree` program.

fn main() -> std::process::ExitCode {
    swtree::cli::main()
}
