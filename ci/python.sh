#!/usr/bin/env bash
# Builds the wheel as pip does for a user, and tests it in a fresh environment, away from the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -c 'import ensurepip' 2>/dev/null || { apt-get update && apt-get install -y python3 python3-venv; }
python3 -m venv "$work/env"
PATH=$work/env/bin:$PATH

cd "$work"
pip wheel --quiet --no-deps --wheel-dir wheels "$root"
pip install --quiet "$(echo wheels/swtree-*-abi3-*.whl)[test]"
pytest -p no:cacheprovider "$root/python/tests" "$root/examples/python" "$root/checker"
python "$root/checker/verify.py" "$root"/fixtures/proofs/*.json
python -m mypy.stubtest swtree._native

cd "$root"
cargo clippy --locked --package swtree-python -- -D warnings
ruff check --no-cache
ruff format --no-cache --check
mypy --cache-dir "$work/mypy"
