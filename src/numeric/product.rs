//! Long products of small weights, which would underflow in doubles.

use super::{Weight, Wide};

/// A product of positive factors of at most 1, as `value`·2^(−64·`depth`). In exact types nothing is rounded.
#[derive(Clone, Debug)]
pub(crate) struct Product<W> {
    value: W,
    depth: usize,
}

impl<W: Weight> Product<W> {
    pub fn one() -> Self {
        Self { value: W::one(), depth: 0 }
    }

    /// 2⁻⁶⁴.
    fn unit() -> W {
        W::one() / W::whole(1 << 16).power(4)
    }

    /// Moves whole units from `number` to the depth.
    #[inline]
    fn lifted(&mut self, mut number: W) -> W {
        while !number.is_zero() && number.approx() < Wide::from(1e-20) {
            (number, self.depth) = (number / Self::unit(), self.depth + 1);
        }
        number
    }

    #[inline]
    pub fn multiply(&mut self, factor: W) {
        let product = self.lifted(factor) * &self.value;
        self.value = self.lifted(product);
    }

    /// Writes plain weights in the proportions of `products`. One of them is 1, so only negligible ones underflow.
    pub fn write_in_proportion(products: &[Self], weights: &mut [W]) {
        let Some(lead) = products.iter().min_by_key(|product| product.depth) else { return };
        for (weight, product) in weights.iter_mut().zip(products) {
            *weight = product.value.clone() / &lead.value;
            if product.depth > lead.depth {
                // In two halves, since the whole power can underflow where the weight does not.
                let (deeper, unit) = (product.depth - lead.depth, Self::unit());
                *weight = unit.power(deeper / 2) * &*weight * unit.power(deeper.div_ceil(2));
            }
        }
    }
}
