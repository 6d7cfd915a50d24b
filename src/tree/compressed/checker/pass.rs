//! The pass from the leaves to the root, with a chance to compress after every step.

use super::message::Message;
use super::vacuum::Vacuum;
use crate::model::Coupling;
use crate::tree::{Class, Classes};

/// The step that has just made a message larger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::tree::compressed) enum Step {
    Lift,
    Merge,
}

/// Carries `N` messages for each subtree. `compress` may replace them, or give up.
pub(super) struct Pass<'a, const N: usize> {
    pub coupling: &'a Coupling,
    pub compress: &'a (dyn Fn([Message; N], Step) -> Option<[Message; N]> + Sync),
}

/// The product of `count` ≥ 1 copies of `x`, by squaring.
fn power<T: Clone>(x: &T, count: usize, times: &impl Fn(&T, &T) -> Option<T>) -> Option<T> {
    match count {
        1 => Some(x.clone()),
        _ if count % 2 == 1 => times(&power(x, count - 1, times)?, x),
        _ => power(x, count / 2, times).and_then(|half| times(&half, &half)),
    }
}

impl<const N: usize> Pass<'_, N> {
    fn lifted(&self, x: &[Message; N]) -> Option<[Message; N]> {
        (self.compress)(x.each_ref().map(|x| x.lifted(self.coupling)), Step::Lift)
    }

    fn merged(&self, x: &[Message; N], y: &[Message; N]) -> Option<[Message; N]> {
        (self.compress)(std::array::from_fn(|i| x[i].merged(&y[i])), Step::Merge)
    }

    /// A vertex with `count` children, each of which is `child` once lifted.
    fn family(&self, child: &[Message; N], count: usize) -> Option<[Message; N]> {
        power(child, count, &|x, y| self.merged(x, y))
    }

    /// A vertex with its pinned neighbours and nothing else.
    fn leaf(&self, q: usize, pins: impl Iterator<Item = (usize, usize)>) -> Option<[Message; N]> {
        let mut vacuum = Vacuum::vertex(q);
        for (spin, count) in pins {
            let pin = Vacuum::pin(q, spin, self.coupling);
            vacuum = vacuum.merged(&power(&pin, count, &|x, y| Some(x.merged(y)))?);
        }
        Some(std::array::from_fn(|_| Message::leaf(q, vacuum.clone())))
    }

    fn subtree(&self, q: usize, class: Class, below: &[[Message; N]]) -> Option<[Message; N]> {
        let needs_leaf = class.pin_count() > 0 || class.children().next().is_none();
        let leaf = needs_leaf.then(|| self.leaf(q, class.pins()));
        let families = class.children().map(|(child, count)| self.family(&below[child], count));
        families.chain(leaf).reduce(|x, y| self.merged(&x?, &y?))?
    }

    /// The messages of the whole tree, unless `compress` or `go_on` gives up.
    pub fn root(&self, classes: &Classes, go_on: impl Fn(usize) -> bool) -> Option<[Message; N]> {
        classes.try_fold(go_on, |class, below| {
            let subtree = self.subtree(classes.q(), class, below)?;
            if class.depth == 0 { Some(subtree) } else { self.lifted(&subtree) }
        })
    }
}
