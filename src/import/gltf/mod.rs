//! glTF 2.0, as .gltf, .glb, .vrm or .vrma. Its axes and units are already rigscope's.

mod accessor;
mod animation;
mod container;
mod draco;
mod extensions;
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
    vrm::toon::restate_materials(&mut file.json);
    let (json, reader) = (&file.json, accessor::Reader::new(&file));
    // VRM 0 characters face away from glTF's front.
    let mut builder =
        Builder { front: json.extensions.contains_key("VRM").then_some(Vec3::NEG_Z), ..Builder::default() };

    for (index, source) in json.meshes.iter().enumerate() {
        progress.report("Reading meshes", 0.2 + 0.4 * index as f32 / json.meshes.len() as f32)?;
        let mesh = mesh::convert(&reader, source, index, &mut builder);
        builder.meshes.push(mesh.map_err(|error| error.at(place("mesh", index, &source.name)))?);
    }
    let parts = scene::convert(&reader, &mut builder)?;
    material::convert(&file, context, &mut builder)?;
    let mut clips = animation::Converter::new(&reader, &parts);
    for (index, source) in json.animations.iter().enumerate() {
        progress.report("Reading clips", 0.9)?;
        clips.convert(source, &mut builder).map_err(|error| error.at(place("animation", index, &source.name)))?;
    }
    vrm::convert(&reader, &parts, &mut builder)?;
    builder.findings.extend(extensions::note_unshown(json));
    keep::apply(&file, context, &mut builder);
    extras::apply(json, &mut builder);
    Ok(builder)
}
