//! The joint laws behind VM and PVM, by enumeration.

use super::Joint;
use crate::model::{Blocks, Levels, Potts, Spin};
use crate::{Result, limits};

/// The law of the spins of `top` and of the vertices ℓ or more below them, for each way to fix the spins
/// of their parents. No other outside spin shares an edge with their subtrees.
fn joints(model: &Potts, levels: &Levels, top: &[usize], ell: usize) -> Result<Vec<(Vec<Spin>, Joint)>> {
    let under = |ell: usize| top.iter().flat_map(move |&u| levels.ball(u, ell));
    let (near, inside): (Vec<_>, Vec<_>) = (under(ell).collect(), under(usize::MAX).collect());
    let far: Vec<_> = inside.iter().copied().filter(|u| !near.contains(u)).collect();
    if far.is_empty() {
        return Ok(Vec::new());
    }
    let mut parents: Vec<_> = top.iter().filter_map(|&u| levels.parent(u)).collect();
    parents.dedup();
    (0..model.q().pow(parents.len() as u32))
        .map(|mut choice| {
            let mut outside = model.state(0);
            parents.iter().for_each(|&u| (outside[u], choice) = (choice % model.q(), choice / model.q()));
            let joint = Joint::of_spins(&model.given(&inside, &outside)?, top, &far)?;
            Ok((outside, joint))
        })
        .collect()
}

/// One joint law of VM(ℓ) or PVM(ℓ).
#[derive(Clone, Debug)]
pub(crate) struct Conditioned {
    /// The vertices of X.
    pub top: Vec<usize>,
    /// A state that holds the outside spins.
    pub outside: Vec<Spin>,
    pub joint: Joint,
}

fn over_tops(
    model: &Potts,
    ell: usize,
    tops: impl Fn(&Levels) -> Vec<Vec<usize>>,
) -> Result<Vec<Conditioned>> {
    let levels = Levels::new(model.graph())?;
    Blocks::check_ell(ell)?;
    model.state_count_within(limits::DENSE_STATES)?;
    let mut all = Vec::new();
    for top in tops(&levels) {
        let joints = joints(model, &levels, &top, ell)?;
        all.extend(joints.into_iter().map(|(outside, joint)| Conditioned {
            top: top.clone(),
            outside,
            joint,
        }));
    }
    Ok(all)
}

/// The laws of VM(ℓ): X is one vertex. Those with nothing in Y are left out.
pub(crate) fn vertex_joints(model: &Potts, ell: usize) -> Result<Vec<Conditioned>> {
    over_tops(model, ell, |levels| levels.from_depth(0).iter().map(|&u| vec![u]).collect())
}

/// The laws of PVM(ℓ): X is a whole level. Those with nothing in Y are left out.
pub(crate) fn level_joints(model: &Potts, ell: usize) -> Result<Vec<Conditioned>> {
    over_tops(model, ell, |levels| {
        (0..=levels.height()).map(|depth| levels.at_depth(depth).to_vec()).collect()
    })
}
