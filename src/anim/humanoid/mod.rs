//! Humanoids: which joint is which, how the body stands, and where it touches the ground.
//!
//! A [`Skeleton`] gathers the evidence, [`find`] makes a map of [`Joints`] from it, and a [`Body`] is a skeleton measured
//! with such a map. **Upright** space is model space turned so that Y is up and the body faces along Z.

mod body;
pub(crate) mod contacts;
pub(crate) mod figure;
mod fingers;
mod flesh;
mod geometry;
mod ground;
mod limbs;
mod mapping;
pub(crate) mod planting;
mod recording;
mod reference;
mod roles;
mod skeleton;
mod smoothing;
mod stance;
mod symmetry;
#[cfg(test)]
mod tests;
mod trunk;
mod vocabulary;

pub(crate) use body::{Body, Limb};
pub(crate) use fingers::finger_joints;
pub(crate) use flesh::Outline;
pub(crate) use geometry::{fading, least_by, orientation, place, quantile, roll_rad, snapped};
pub(crate) use ground::UpAxis;
pub(crate) use mapping::{Confidence, Found, find};
pub(crate) use recording::{Sampler, frame_count, frame_times, record};
pub(crate) use roles::{ARM, Bone, LEG, Role, SIDES};
pub(crate) use skeleton::Skeleton;
pub(crate) use smoothing::low_pass;
pub(crate) use stance::Stance;
pub(crate) use symmetry::{Mirror, without_serial};
