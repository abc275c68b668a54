//! glTF materials, and the images that they use.

use glam::{Affine2, Vec2, Vec4};
use rayon::prelude::*;

use super::container::{Container, label};
use super::schema::{self, Int, Root, TextureInfo};
use crate::import::error::{Error, item, place};
use crate::import::{Builder, texture};
use crate::model::{AlphaMode, Image, ImageId, Material, Texture, Wrap};

const NEAREST: Int = Int(9728);
const CLAMP_TO_EDGE: Int = Int(33071);
const MIRRORED_REPEAT: Int = Int(33648);

pub(super) fn convert(file: &Container<'_>, builder: &mut Builder) -> Result<(), Error> {
    let json = &file.json;
    // The file's index of each image in use; `None` for a texture that names no image that we read.
    let mut used: Vec<Option<Int>> = Vec::new();
    for (index, source) in json.materials.iter().enumerate() {
        let color = source.base_color();
        let base_texture = color.texture.as_ref().map(|info| convert_texture(json, info, &mut used)).transpose();
        builder.materials.push(Material {
            name: source.name.clone(),
            base_color: color.factor.map_or(Vec4::ONE, Vec4::from),
            base_texture: base_texture.map_err(|error| error.at(place("material", index, &source.name)))?,
            alpha: match source.alpha_mode.as_deref() {
                Some("MASK") => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
                Some("BLEND") => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            double_sided: source.double_sided,
            unlit: source.extensions.unlit.is_some(),
        });
    }
    let decoded: Vec<(String, Result<Image, String>)> = used.par_iter().map(|&index| load(file, index)).collect();
    for (name, image) in decoded {
        builder.images.push(texture::or_stand_in(image, &name, &mut builder.findings));
    }
    Ok(())
}

fn convert_texture(json: &Root, info: &TextureInfo, used: &mut Vec<Option<Int>>) -> Result<Texture, Error> {
    let source = item(&json.textures, info.index.0, "texture")?;
    let image = used.iter().position(|&image| image == source.source).unwrap_or_else(|| {
        used.push(source.source);
        used.len() - 1
    });
    let default = schema::Sampler::default();
    let sampler = source.sampler.map_or(Ok(&default), |sampler| item(&json.samplers, sampler.0, "sampler"))?;
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let transform = &info.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    // The extension turns counter-clockwise as seen on the image, whose Y points down.
    let image_from_uv = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    Ok(Texture { image: ImageId(image), wrap, pixelated: sampler.mag_filter == NEAREST, image_from_uv })
}

/// What to call the image in a message, and its pixels.
fn load(file: &Container<'_>, index: Option<Int>) -> (String, Result<Image, String>) {
    let Some(Int(index)) = index else {
        return ("of a material".to_owned(), Err("it names no PNG or JPEG image".to_owned()));
    };
    let image = match item(&file.json.images, index, "image") {
        Ok(image) => image,
        Err(error) => return (format!("in image {index}"), Err(error.to_string())),
    };
    let name = format!("in {}", place("image", index, &image.name));
    match (&image.uri, image.buffer_view) {
        (Some(uri), _) => (label(uri), file.fetch(uri).and_then(|bytes| texture::decode(&bytes))),
        (None, Some(Int(view))) => {
            (name, file.view(view).map_err(|error| error.to_string()).and_then(|(bytes, _)| texture::decode(bytes)))
        }
        (None, None) => (name, Err("it has neither a URI nor a buffer view".to_owned())),
    }
}
