//! Mixes one pose into another, slerping eight rotations at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec3;

use crate::model::wide::{LANES, Quats, Share};
use crate::model::{NodeSet, Pose, Transform, Value};

/// Mixes the morph weights and controls, and those properties of nodes that are `among` a set.
///
/// Each moves by the share that `share` gives for its place, as `Model::property` counts them. The result is exact for
/// shares of 0 and 1, and where the two agree.
pub(super) fn mix(pose: &mut Pose, other: &Pose, among: &NodeSet, share: impl Fn(usize) -> f32 + Copy) {
    let (locals, others) = (&mut pose.locals[..], &other.locals[..]);
    dispatch!(Level::new(), simd => mix_locals(simd, locals, others, among, share));
    for (slot, (own, other)) in pose.scalars.iter_mut().zip(&other.scalars).enumerate() {
        *own = own.mix(*other, share(3 * pose.locals.len() + slot));
    }
}

#[inline(always)]
fn mix_locals<S: Simd>(
    simd: S,
    locals: &mut [Transform],
    others: &[Transform],
    among: &NodeSet,
    share: impl Fn(usize) -> f32,
) {
    let others = &others[..locals.len()];
    for (block, &[mut shifts, mut turns, mut scales]) in among.blocks().iter().enumerate() {
        let take = |bits: &mut u64| {
            let node = 64 * block + bits.trailing_zeros() as usize;
            *bits &= *bits - 1;
            node
        };
        while turns != 0 {
            // A batch that is not full repeats its first node.
            let mut nodes = [take(&mut turns); LANES];
            for node in &mut nodes[1..] {
                if turns != 0 {
                    *node = take(&mut turns);
                }
            }
            let from = Quats::gather(simd, |lane| locals[nodes[lane]].rotation);
            let to = Quats::gather(simd, |lane| others[nodes[lane]].rotation);
            let mixed = from.slerp(to, &Share::new(f32x8::from_fn(simd, |lane| share(3 * nodes[lane] + 1)))).scatter();
            for lane in 0..LANES {
                locals[nodes[lane]].rotation = mixed[lane];
            }
        }
        while shifts != 0 {
            let node = take(&mut shifts);
            mix_vector(&mut locals[node].translation, others[node].translation, share(3 * node));
        }
        while scales != 0 {
            let node = take(&mut scales);
            mix_vector(&mut locals[node].scale, others[node].scale, share(3 * node + 2));
        }
    }
}

#[inline(always)]
fn mix_vector(own: &mut Vec3, other: Vec3, share: f32) {
    // Halving first keeps the difference finite.
    *own = if share == 1.0 { other } else { *own + (other * 0.5 - *own * 0.5) * (2.0 * share) };
}
