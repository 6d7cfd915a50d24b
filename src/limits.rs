//! The sizes past which a job is refused. `docs/limits.md` lists them for users.

/// Children of a vertex in a complete tree.
pub const ARITY: usize = 1 << 20;
/// Height of a path, the complete tree of arity 1.
pub const PATH_HEIGHT: usize = 1 << 24;
/// A complete tree has at most 2 to this power leaves, so its counts fit a double.
pub const LOG2_LEAVES: usize = 1000;
/// Spins, and the real q of a random-cluster model.
pub const Q: usize = 1 << 16;
/// The size of a coupling or a field, so that energies and their squares fit a double.
pub const ENERGY: f64 = 1e100;
/// Bits in the denominator of p or q; a double needs at most 1,075.
pub const FRACTION_BITS: usize = 4096;
/// Vertices, and edges, of a graph that is built in memory.
pub const GRAPH_SIZE: usize = 1 << 26;
/// Positions of a boundary that is listed or random.
pub const BOUNDARY: usize = 1 << 30;
/// Boundary positions that a recursion over unequal subtrees visits.
pub const RECURSION_BOUNDARY: usize = 1 << 27;
/// States of a dense kernel.
pub const DENSE_STATES: usize = 4096;
/// States of a rounded matrix whose eigenvalues are bounded one by one. Past this only a reversible one has bounds.
pub const ROUNDED_STATES: usize = 512;
/// States of a law that is listed in full.
pub const LISTED_STATES: usize = 1 << 20;
/// Listed states times the vertices and edges of each.
pub const LISTING_WORK: u32 = u32::MAX;
/// Entries of one table of variable elimination: q to the power of the width.
pub const ELIMINATION_TABLE: usize = 1 << 22;
/// Terms of all the sums of a variable elimination.
pub const ELIMINATION_TERMS: usize = 1 << 30;
/// Likewise for exact samples, which keep a probability for each term.
pub const SAMPLING_TERMS: usize = 1 << 27;
/// Vertices and edges together, in coupling from the past.
pub const COUPLED_SIZE: usize = 1 << 25;
/// The updates, or the sweeps if those are more, within which a trial run of a monotone coupling must meet.
pub const MONOTONE_TRIAL: (usize, usize) = (1 << 28, 1024);
/// Likewise for a bounding chain, which in the cold never does.
pub const BOUNDING_TRIAL: (usize, usize) = (1 << 22, 128);
/// Edges of a model whose weights are taken in rationals, which grow by some 50 bits an edge.
pub const EXACT_EDGES: usize = 256;
/// Cases of one claim.
pub const CASES: usize = 1_000_000;
/// Rows of a table, and steps of a curve.
pub const ROWS: usize = 10_000;
/// Boundaries that a search for the worst may try.
pub const TRIES: usize = 1_000_000;
/// Threads of the program.
pub const THREADS: usize = 1024;
/// Lags of an autocorrelation.
pub const LAGS: usize = 1000;
/// Vertices of a complete graph whose bottleneck is certified.
pub const COMPLETE_GRAPH: usize = 512;
/// ℓ, the depth of a block.
pub const ELL: usize = 1024;
/// Children of a vertex in a certificate.
pub const PROOF_ARITY: usize = 1024;
/// Spins in a certificate under `mono`.
pub const PROOF_Q: usize = 12;
/// The work of verifying a certificate, and of searching for one, counted in merges of two cells.
pub const PROOF_WORK: usize = u32::MAX as usize;
/// Bytes of a model file, a baseline or a certificate.
pub const FILE_BYTES: u64 = 64 << 20;
/// Bytes of one line of a table: an edge list, a matrix or a file of samples.
pub const LINE_BYTES: usize = 1 << 27;
/// Bytes of working memory that a method may plan to use.
pub const MEMORY: usize = 4 << 30;
/// Free vertices, and edges, of a model under audit.
pub const AUDIT_SIZE: usize = 1 << 16;
/// Numbers in the fields of a model under audit: q for each vertex.
pub const AUDIT_FIELDS: usize = 1 << 22;
/// Spins of a model whose samples are audited: each is held in a byte.
pub const SAMPLE_Q: usize = 256;
/// Steps of an audit.
pub const AUDIT_BUDGET: usize = 1_000_000_000;
/// Runs in a request of an audit, where their number is fixed.
pub const AUDIT_RUNS: usize = 1 << 14;
/// Spins in all those runs.
pub const AUDIT_REQUEST: usize = 1 << 24;
/// Steps within which an audited sampler may be asked to forget its start.
pub const MIX_STEPS: usize = 100_000;
/// Bytes that an audited sampler may write to standard error for one answer.
pub const SAMPLER_LOG: usize = 16 << 20;
/// Eigenvalues of a spectrum.
pub const EIGENVALUES: usize = 256;
/// Steps of one Lanczos or Arnoldi run.
pub const LANCZOS_ITERATIONS: usize = 5000;
/// The least gap that Lanczos reports: below it, rounding could reach a relative 1e-8.
pub const LANCZOS_GAP: f64 = 5e-7;
/// The least gap that is found for a chain that is not reversible: rarer moves would underflow a double.
pub const NUMERICAL_GAP: f64 = 1e-250;
