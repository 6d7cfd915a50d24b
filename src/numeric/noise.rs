//! Vectors in general position, from which iterations start.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::parallel;

/// Entries that are drawn from one stream.
const PIECE: usize = 1 << 14;

/// The number that fixes a random vector, on any number of threads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Noise(pub u64);

impl Noise {
    /// Independent entries, uniform between −½ and ½.
    pub fn vector(self, len: usize) -> Vec<f64> {
        let mut vector = vec![0.0; len];
        parallel::for_each_chunk(&mut vector, PIECE, |first, entries| {
            let mut rng = ChaCha8Rng::seed_from_u64(self.0);
            rng.set_stream((first / PIECE) as u64);
            entries.fill_with(|| rng.random::<f64>() - 0.5);
        });
        vector
    }
}
