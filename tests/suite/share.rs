//! How a slow test is spread over commits.

/// The pieces that this run takes: all, or under `SWTREE_SHARE=k/n` those whose place is k modulo n.
///
/// A share is held to what the whole test asserts: of each piece, or as the same rate.
pub fn share<T>(pieces: impl IntoIterator<Item = T>) -> Vec<T> {
    let share = std::env::var("SWTREE_SHARE").unwrap_or("0/1".into());
    let (k, n) = share.split_once('/').expect("SWTREE_SHARE is k/n");
    pieces.into_iter().skip(k.parse().unwrap()).step_by(n.parse().unwrap()).collect()
}
