//! The animation core: sampling, mixing and CPU skinning.
//!
//! A pose is a function of time. A [`Setup`] says what plays when; a [`Mixer`] resolves it once and then gives the pose
//! at any time, in any order, with the same bits. [`Player`] is a thin layer over both for code that just wants to play
//! and crossfade.

mod bind;
mod budget;
mod clock;
mod condition;
mod constraints;
#[cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]
pub(crate) mod humanoid;
mod ik;
mod kernel;
mod lane;
mod layout;
mod lone_clip;
mod markers;
mod mix;
mod mixer;
mod moment;
mod parameter;
pub(crate) mod plain;
mod plan;
mod player;
#[cfg(feature = "app")]
mod probe;
#[cfg(feature = "app")]
pub(crate) mod retarget;
pub(crate) mod root;
mod schedule;
mod setup;
mod skin;
mod source;
mod span;
mod springs;
mod states;
#[cfg(test)]
pub(crate) mod tests;
#[cfg(feature = "app")]
pub(crate) mod timing;
mod travel;
mod validate;

#[cfg(feature = "app")]
pub(crate) use bind::match_morph;
#[cfg(any(test, feature = "app"))]
pub(crate) use bind::match_nodes;
pub use bind::{BoundClip, bind_clips};
pub use condition::Condition;
pub use ik::{Ik, IkGoal};
pub use kernel::sample;
#[cfg(feature = "app")]
pub(crate) use layout::Layout;
pub(crate) use lone_clip::LoneClip;
pub use markers::Crossing;
pub use mixer::Mixer;
pub use parameter::{Input, Parameter};
pub use plan::Playing;
pub use player::Player;
#[cfg(feature = "app")]
pub(crate) use probe::Probe;
#[cfg(feature = "app")]
pub(crate) use root::root_node;
pub use setup::{Cue, Ease, Layer, LayerMode, Marker, Member, RootMotion, Setup, Source, Spot, Stop, Transition, Wait};
pub(crate) use skin::model_from_vertex;
pub use skin::{Deformed, deform};
#[cfg(feature = "app")]
pub(crate) use span::Span;
#[cfg(any(test, feature = "app"))]
pub(crate) use springs::SpringSettings;
pub(crate) use springs::{SpringRig, SpringSetup};
pub use states::Switch;
pub use validate::Error;
#[cfg(feature = "app")]
pub(crate) use validate::{MAX_DEPTH, MAX_MAGNITUDE, MAX_NAMED, STEERED_OUT_OF_SYNC, validate};

/// The step of the fixed grid on which all that depends on the past is worked out: clocks, travel and springs. VRM gives a
/// spring's drag for each step, and avatars are tuned at this rate.
const STEP_S: f64 = 1.0 / 60.0;
