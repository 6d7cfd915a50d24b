# Copy to .github/workflows/, and put the address from which you cloned swtree in place of SWTREE_URL.
name: sampler
on: [push, pull_request]

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # pip compiles swtree, which takes some minutes and a recent Rust.
      - run: rustup update stable && rustup default stable
      - run: pip install pytest git+SWTREE_URL
      # If your sampler is a package, install it too:
      # - run: pip install .
      - run: pytest
      # For a sampler in another language, and to notice one that has become slow:
      # - run: swtree audit --ising --lattice square -- ./my-sampler
      # - run: swtree gap --baseline gaps.json -- ./my-sampler
