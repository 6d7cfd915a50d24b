//! The random choices of the kernels: those of a [`Source`], and some that are quicker made many at a time.

use pulp::Arch;

use crate::model::Potts;
use crate::numeric::Rational;
use crate::random::{Bulk, ROW, Seed, Source, Stream, VectorRng, invert, vectorised};
use crate::sampler::words::Coin;

/// 2³², the number of values of a draw's first digits.
const DRAWS: f64 = 4294967296.0;
/// Words of tosses that are made ahead.
const TOSSES: usize = 2 * ROW;

/// The first 32 binary digits of a uniform number. They cannot be copied, so they are used once.
pub struct Digits(u32);

/// The provided methods say what each choice means, in terms of the [`Source`]'s.
pub trait BatchSource: Source {
    /// Keeps each set bit with the chance p of its edge. `edge` names that from the place of the bit.
    #[inline]
    fn thin(&mut self, potts: &Potts, lanes: &mut [u64], edge: impl Fn(usize) -> usize) {
        thin_one_by_one(self, potts, lanes, edge);
    }

    /// The same for four bits.
    #[inline]
    fn thin_four(&mut self, potts: &Potts, lanes: u64, edge: impl Fn(usize) -> usize) -> u64 {
        let mut lanes = [lanes];
        thin_one_by_one(self, potts, &mut lanes, edge);
        lanes[0]
    }

    /// One of `0..n`, and what is left of the draw: the first digits for one later choice.
    #[inline]
    fn pick(&mut self, n: usize) -> (usize, Digits) {
        (self.uniform(n), Digits(0))
    }

    /// A weighted choice that begins with those digits.
    #[inline]
    fn weighted_from(&mut self, _: Digits, weights: &[Self::Weight]) -> usize {
        self.weighted(weights)
    }

    /// Fills `spins` with uniform ones.
    fn fill(&mut self, q: usize, spins: &mut [u16]) {
        spins.fill_with(|| self.uniform(q) as u16);
    }
}

#[inline]
fn thin_one_by_one<S: Source + ?Sized>(
    source: &mut S,
    potts: &Potts,
    lanes: &mut [u64],
    edge: impl Fn(usize) -> usize,
) {
    for (i, word) in lanes.iter_mut().enumerate() {
        for bit in set_bits(*word) {
            let edge = edge(64 * i + bit);
            *word ^= u64::from(source.odds(&potts.w(edge), &potts.p(edge))) << bit;
        }
    }
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The [`BatchSource`] that samples. A weighted choice is exact for the doubles that it is given.
#[derive(Clone, Debug)]
pub struct BatchStream<R = Bulk> {
    stream: Stream<R>,
    arch: Arch,
    /// The coin of every edge, if all have the same.
    coin: Option<Coin>,
    /// Its tosses, of which the first `left` groups of four are not yet used.
    tosses: [u64; TOSSES],
    left: usize,
}

impl BatchStream {
    /// The coin that all edges of `potts` share, if they do. Their signs may differ.
    pub fn coin_of(potts: &Potts) -> Option<Coin> {
        let couplings = potts.model().hamiltonian().couplings.values();
        let are_alike = couplings.iter().all(|j| j.abs() == couplings[0].abs());
        are_alike.then(|| Coin::any_of(1, &potts.w(0)))
    }

    pub fn new(coin: Option<Coin>, seed: Seed) -> Self {
        Self::on(seed.bulk(), coin)
    }
}

impl<R: VectorRng> BatchStream<R> {
    pub fn on(rng: R, coin: Option<Coin>) -> Self {
        Self { stream: Stream(rng), arch: Arch::new(), coin, tosses: [0; TOSSES], left: 0 }
    }

    /// Goes on from `digits` that lie too near the end of a weight for doubles to tell the side.
    #[cold]
    fn settle(&mut self, weights: Vec<f64>, digits: u32) -> usize {
        let exact = |&weight: &f64| Rational::try_from(weight).expect("a weight is finite");
        invert(weights.iter().map(exact), digits, &mut self.stream.0)
    }

    #[inline(never)]
    fn toss(coin: &mut Coin, arch: Arch, lanes: &mut [u64], rng: &mut R) {
        vectorised(
            arch,
            #[inline(always)]
            || coin.thin(arch, lanes, rng),
        );
    }
}

impl<R: VectorRng> Source for BatchStream<R> {
    type Weight = f64;

    #[inline(always)]
    fn uniform(&mut self, n: usize) -> usize {
        self.stream.uniform(n)
    }

    #[inline(always)]
    fn weighted(&mut self, weights: &[f64]) -> usize {
        let digits = Digits(self.stream.0.next_u64() as u32);
        self.weighted_from(digits, weights)
    }

    #[inline(always)]
    fn odds(&mut self, yes: &f64, no: &f64) -> bool {
        self.weighted(&[*no, *yes]) == 1
    }
}

impl<R: VectorRng> BatchSource for BatchStream<R> {
    /// Lemire's method on the low half of a word. `n` must fit it.
    #[inline(always)]
    fn pick(&mut self, n: usize) -> (usize, Digits) {
        let n = n as u32;
        loop {
            let word = self.stream.0.next_u64();
            let product = u64::from(word as u32) * u64::from(n);
            if product as u32 >= n || product as u32 >= n.wrapping_neg() % n {
                return ((product >> 32) as usize, Digits((word >> 32) as u32));
            }
        }
    }

    /// Inverts the cumulative weights with no branch on them.
    #[inline(always)]
    fn weighted_from(&mut self, Digits(digits): Digits, weights: &[f64]) -> usize {
        // The uniform lies within half a unit of `point`, and rounding is far less than another half.
        let unit = weights[1..].iter().fold(weights[0], |sum, weight| sum + weight) / DRAWS;
        let (point, mut sum, mut index, mut is_clear) =
            ((f64::from(digits) + 0.5) * unit, -0.0, 0, unit >= f64::MIN_POSITIVE);
        for weight in &weights[..weights.len() - 1] {
            sum += weight;
            index += usize::from(sum < point);
            is_clear &= (sum - point).abs() > unit;
        }
        if is_clear { index } else { self.settle(weights.to_vec(), digits) }
    }

    #[inline]
    fn thin(&mut self, potts: &Potts, lanes: &mut [u64], edge: impl Fn(usize) -> usize) {
        match &mut self.coin {
            Some(coin) => Self::toss(coin, self.arch, lanes, &mut self.stream.0),
            None => thin_one_by_one(self, potts, lanes, edge),
        }
    }

    #[inline(always)]
    fn thin_four(&mut self, potts: &Potts, lanes: u64, edge: impl Fn(usize) -> usize) -> u64 {
        if self.left == 0 {
            let Some(coin) = &mut self.coin else {
                let mut lanes = [lanes];
                thin_one_by_one(self, potts, &mut lanes, edge);
                return lanes[0];
            };
            (self.tosses, self.left) = ([!0; TOSSES], 16 * TOSSES);
            Self::toss(coin, self.arch, &mut self.tosses, &mut self.stream.0);
        }
        self.left -= 1;
        self.tosses[self.left / 16 % TOSSES] >> (self.left % 16 * 4) & lanes
    }

    /// Lemire's method on 16 bits, 32 spins at a time.
    fn fill(&mut self, q: usize, spins: &mut [u16]) {
        let (factor, excess) = (q as u32, (65536 % q) as u16);
        vectorised(
            self.arch,
            #[inline(always)]
            || {
                for spins in spins.chunks_mut(4 * ROW) {
                    let draws: [u16; 4 * ROW] = pulp::cast(self.stream.0.row().map(u64::to_le));
                    let products = draws.map(|draw| u32::from(u16::from_le(draw)) * factor);
                    let mut drawn = products.map(|product| (product >> 16) as u16);
                    if products.iter().fold(false, |any, &product| any | ((product as u16) < excess)) {
                        let rejected =
                            drawn.iter_mut().zip(products).filter(|&(_, product)| (product as u16) < excess);
                        rejected.for_each(|(spin, _)| *spin = self.stream.uniform(q) as u16);
                    }
                    match spins.first_chunk_mut() {
                        Some(whole) => *whole = drawn,
                        None => spins.copy_from_slice(&drawn[..spins.len()]),
                    }
                }
            },
        );
    }
}
