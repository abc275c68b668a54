//! Importers and an animation core for skinned 3D models, and the rigscope viewer that is built on them.
//!
//! [`import`] reads a file into a [`model::Model`]. [`anim`] turns its clips into a [`model::Pose`], and a
//! [`model::Palette`] holds the matrices that skin it. [`check`] finds faults in a rig, and [`export`] writes a model
//! as glTF.
//!
//! ```
//! use std::sync::Arc;
//!
//! use rigscope::anim::Player;
//! use rigscope::model::{Palette, Pose, SkinId};
//!
//! let model = Arc::new(rigscope::import::open("assets/sample.glb")?);
//! let mut player = Player::new(model.clone());
//! player.play(model.find_clip("walk").unwrap(), true)?;
//! player.crossfade(model.find_clip("run").unwrap(), 0.3, true)?;
//! player.tick(0.1);
//!
//! let mut pose = Pose::rest(&model);
//! player.pose(&mut pose);
//! let palette = Palette::new(&model, &pose);
//! assert_eq!(palette.skin_matrices(&model, SkinId(0)).len(), model.skins()[0].joints.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With `default-features = false`, the library builds without the window, the GPU and the commands.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

pub mod anim;
pub mod check;
pub mod export;
pub mod import;
pub mod model;

#[cfg(feature = "app")]
mod capture;
#[cfg(feature = "app")]
mod cli;
#[cfg(feature = "app")]
mod compare;
#[cfg(feature = "app")]
mod document;
#[cfg(feature = "app")]
mod edit;
#[cfg(feature = "app")]
mod render;
#[cfg(feature = "app")]
mod scene;
#[cfg(feature = "app")]
mod session;
#[cfg(feature = "app")]
mod ui;
#[cfg(feature = "app")]
mod window;

#[cfg(feature = "app")]
pub use cli::run;
#[cfg(fuzzing)]
pub use document::fuzz_setup;
pub use glam;

#[cfg(test)]
mod fixtures;
