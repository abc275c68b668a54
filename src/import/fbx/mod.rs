//! FBX and OBJ, both parsed by ufbx.
//!
//! ufbx leaves the scene as the file has it. Units, axes, scale inheritance and curves are converted here, so that a
//! joint gets the same local transform in a character's file as in the files of its clips.

mod curves;
mod load;
mod material;
mod mesh;
mod names;
mod nodes;
mod obj;
mod rig;
mod shapes;
mod space;
mod takes;
#[cfg(test)]
mod tests;
mod visibility;

use std::path::Path;

use self::names::Names;
use self::rig::ScalePlan;
use self::space::Space;
use super::texture::Textures;
use super::{Builder, Context, Error};

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let mut scene = load::scene(bytes, load::Source::Fbx, context)?;
    if names::has_blotted_names(&scene) {
        scene = load::scene(bytes, load::Source::FbxWithRawTree, context)?;
    }
    convert(&scene, Space::of(&scene), Path::new(""), context)
}

pub(super) fn read_obj(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    obj::read(bytes, context)
}

/// `texture_folder` is where the paths of textures start, relative to the model's folder.
fn convert(
    scene: &ufbx::SceneRoot,
    space: Space,
    texture_folder: &Path,
    context: &Context<'_>,
) -> Result<Builder, Error> {
    let mut builder = Builder { findings: load::findings(scene), has_relative_weights: true, ..Builder::default() };
    let unkept = [(scene.cameras.len(), "camera"), (scene.lights.len(), "light")].into_iter().filter(|it| it.0 > 0);
    builder.kept.dropped.extend(unkept.map(|(count, noun)| crate::model::counted(count, noun)));
    let (rig, names) = (ScalePlan::new(scene, space), Names::new(scene, context));
    builder.former_names = names.former(scene);
    let places = nodes::convert(scene, &rig, &names, &mut builder);
    let mut materials = material::Materials::new(Textures::new(context), texture_folder, &names);
    let morphs = mesh::convert(scene, space, &names, &places, &mut materials, &mut builder, context)?;
    visibility::show_if_all_hidden(&mut builder);
    takes::convert(scene, &rig, &names, &places, &morphs, &mut builder, context)?;
    context.progress.report("Reading textures", 0.8)?;
    materials.finish(&mut builder);
    Ok(builder)
}
