//! glTF 2.0, as .gltf, .glb or .vrm. Its axes and units are already rigscope's.

mod accessor;
mod animation;
mod container;
mod draco;
mod extras;
mod keep;
mod list;
mod material;
mod mesh;
mod meshopt;
mod scene;
mod schema;
#[cfg(test)]
mod tests;
mod vrm;

use glam::Vec3;

use super::error::{Error, place};
use super::{Builder, Context};

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let progress = context.progress;
    let mut file = container::Container::parse(bytes, context)?;
    meshopt::unpack(&mut file, progress)?;
    draco::unpack(&mut file, progress)?;
    let (json, reader) = (&file.json, accessor::Reader::new(&file));
    // VRM 0 characters face away from glTF's front.
    let mut builder =
        Builder { front: json.extensions.contains_key("VRM").then_some(Vec3::NEG_Z), ..Builder::default() };

    for (index, source) in json.meshes.iter().enumerate() {
        progress.report("Reading meshes", 0.2 + 0.2 * index as f32 / json.meshes.len() as f32)?;
        let mesh = mesh::convert(&reader, source, index, &mut builder);
        builder.meshes.push(mesh.map_err(|error| error.at(place("mesh", index, &source.name)))?);
    }
    let parts = scene::convert(&reader, &mut builder)?;
    let mut clips = animation::Converter::new(&reader, &parts);
    for (index, source) in json.animations.iter().enumerate() {
        progress.report("Reading clips", 0.4 + 0.2 * index as f32 / json.animations.len() as f32)?;
        clips.convert(source, &mut builder).map_err(|error| error.at(place("animation", index, &source.name)))?;
    }
    material::convert(&file, context, &mut builder)?;
    vrm::name_human_bones(json, &mut builder);
    keep::apply(&file, context, &mut builder);
    extras::apply(json, &mut builder);
    Ok(builder)
}
