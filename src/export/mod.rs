//! Writes a [`Model`] as binary glTF 2.0.
//!
//! What glTF has no place for, such as markers, goes into `extras`, where [`crate::import`] finds it again.
//!
//! ```
//! use rigscope::{export, import};
//!
//! let model = import::open("assets/sample.glb")?;
//! let mut options = export::Options::default();
//! options.only = Some(export::Only::Clips);
//! let clips = import::from_bytes(&export::glb(&model, &options)?)?;
//! assert_eq!(clips.clips().len(), model.clips().len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bake;
mod buffer;
mod clips;
mod container;
mod contents;
mod controls;
mod flatten;
mod json;
mod kept;
mod keys;
mod material;
mod mesh;
mod scene;
#[cfg(test)]
mod tests;
mod thin;
mod tolerance;

use std::collections::BTreeSet;
use std::fmt;

use glam::Vec3;
use serde_json::json;

pub use bake::bake;
#[cfg(feature = "app")]
pub(crate) use bake::bake_within;
use buffer::Buffer;
use container::Container;
pub(crate) use contents::Contents;
pub(crate) use flatten::flattened;
use json::{numbers, object, own_extras, says_something};
use kept::{extensions_in, with_kept, with_plain};

use crate::model::{Budget, Model, OverBudget, Skinning};

/// What to write, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `None` writes everything.
    pub only: Option<Only>,
    /// Drops keys that change nothing, and stores rotations, weights, colours and UVs in 16 bits. `docs/export.md` gives
    /// the error.
    pub compact: bool,
}

/// One share of a model. Each holds all the nodes and skins, so that the files fit together again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Only {
    /// Nothing more.
    Skeleton,
    /// Also the parts, with their materials and textures.
    Mesh,
    /// Also the clips. glTF can only key the morphs of a mesh, so a triangle of no size stands in for such a part.
    Clips,
}

/// Why a model or a timeline cannot be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<OverBudget> for Error {
    fn from(cause: OverBudget) -> Self {
        Self(cause.to_string())
    }
}

/// For all the baking and writing of one export.
pub(crate) fn budget_for(model: &Model) -> Budget {
    Budget::for_model("exporting it", model)
}

/// The bytes of a .glb file that poses as the model does. What an avatar's expressions, gaze and constraints do in a clip
/// becomes plain keys. Fails if the model is beyond the format's limits, or those that `docs/limits.md` gives for exporting
/// and baking.
pub fn glb(model: &Model, options: &Options) -> Result<Vec<u8>, Error> {
    let contents = Contents::whole(model, *options);
    let written = if contents.has(Only::Clips) { &contents.clips[..] } else { &[] };
    let budget = budget_for(model);
    write(&*flattened(model, written, &Default::default(), &budget)?, &contents, &budget).map(|it| it.to_bytes())
}

/// The clips that are written must be [`flattened`].
pub(crate) fn write(model: &Model, contents: &Contents, budget: &Budget) -> Result<Container, Error> {
    let keyed = controls::Keyed::new(model, contents);
    let (mut buffer, mut scene) = (Buffer::default(), scene::Scene::new(model, contents, &keyed));
    let mut looks = material::Looks::new(model, contents.materials(model, &keyed), &keyed)?;
    if contents.has(Only::Mesh) {
        scene.place_parts(&looks, &mut buffer, budget)?;
    } else if contents.has(Only::Clips) {
        scene.place_stand_ins(&looks, &mut buffer);
    }
    let animations = if contents.has(Only::Clips) {
        clips::write(model, contents, &looks, &keyed, &mut scene, &mut buffer, budget)?
    } else {
        Vec::new()
    };
    let extras = own_extras([
        ("skinning", json!((model.skinning == Skinning::DualQuaternion).then_some("dq"))),
        ("front", json!((model.front != Vec3::Z).then(|| numbers(&model.front.to_array())))),
    ]);
    let asset = json!({"version": "2.0", "generator": concat!("rigscope ", env!("CARGO_PKG_VERSION"))});
    let own = object([
        ("asset", scene.with_kept(asset, &model.kept.asset)),
        ("animations", animations.into()),
        ("extras", extras),
    ]);
    let mut root = match contents.has(Only::Mesh) {
        true => with_kept(own, &model.kept.root, |link| scene.index_of(link).or_else(|| looks.index_of(link))),
        false => with_plain(own, &model.kept.root),
    };
    looks.complete_vrm_list(&mut root);

    let (required, lists) =
        (looks.required_extensions(), [scene.finish(&mut buffer).to_vec(), looks.finish(&mut buffer).to_vec()]);
    let (tables, binary) = buffer.finish();
    for (key, list) in lists.into_iter().flatten().chain(tables).filter(|(_, list)| says_something(list)) {
        root[key] = list;
    }
    let mut used = BTreeSet::new();
    extensions_in(&root, &mut used);
    for (key, names) in [("extensionsUsed", json!(used)), ("extensionsRequired", json!(required))] {
        if says_something(&names) {
            root[key] = names;
        }
    }
    Container::new(root.to_string().into_bytes(), binary)
}
