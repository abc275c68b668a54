//! Mixes one pose into another, slerping eight rotations at a time and only those that differ.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec3;

use crate::model::wide::{LANES, Quats};
use crate::model::{Pose, Transform, Value};

/// Each property moves by the share that `share` gives for its place, as `Model::property` counts them. Shares of 0 and
/// 1 are exact.
pub(super) fn mix(pose: &mut Pose, other: &Pose, share: impl Fn(usize) -> f32) {
    dispatch!(Level::new(), simd => mix_locals(simd, &mut pose.locals, &other.locals, &share));
    for (slot, (own, other)) in pose.morph_weights.iter_mut().zip(&other.morph_weights).enumerate() {
        *own = own.mix(*other, share(3 * pose.locals.len() + slot));
    }
}

#[inline(always)]
fn mix_locals<S: Simd>(simd: S, locals: &mut [Transform], others: &[Transform], share: &impl Fn(usize) -> f32) {
    let others = &others[..locals.len()];
    let mut node = 0;
    while node < locals.len() {
        let (mut nodes, mut shares, mut count) = ([0; LANES], [0.0; LANES], 0);
        while node < locals.len() && count < LANES {
            let (own, other, turn) = (&mut locals[node], &others[node], share(3 * node + 1));
            mix_vector(&mut own.translation, other.translation, share(3 * node));
            mix_vector(&mut own.scale, other.scale, share(3 * node + 2));
            if turn == 1.0 {
                own.rotation = other.rotation;
            }
            (nodes[count], shares[count]) = (node, turn);
            count += usize::from(turn != 0.0 && own.rotation != other.rotation);
            node += 1;
        }
        if count > 0 {
            let from = Quats::gather(simd, |lane| locals[nodes[lane]].rotation);
            let to = Quats::gather(simd, |lane| others[nodes[lane]].rotation);
            let mixed = from.slerp(to, f32x8::load_array(simd, shares)).scatter();
            for lane in 0..LANES {
                if lane < count {
                    locals[nodes[lane]].rotation = mixed[lane];
                }
            }
        }
    }
}

#[inline(always)]
fn mix_vector(own: &mut Vec3, other: Vec3, share: f32) {
    // Halving first keeps the difference finite.
    *own = if share == 1.0 { other } else { *own + (other * 0.5 - *own * 0.5) * (2.0 * share) };
}
