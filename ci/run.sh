#!/usr/bin/env bash
# Everything that a change must pass.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy

cargo fmt --all --check
cargo clippy --locked --all-targets -- -D warnings
cargo clippy --locked --no-default-features -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps
INSTA_UPDATE=no cargo test
# The slow tier. Its longest tests take a tenth of their seeds, and the commit chooses which.
SWTREE_SHARE=$((0x$(git rev-parse --short=7 HEAD 2>/dev/null || echo 0) % 10))/10 cargo test --tests -- --ignored
bash ci/python.sh
