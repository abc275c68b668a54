//! Decodes images, and stands in for those that cannot be had.

use std::io::Cursor;

use super::{Builder, Context, files};
use crate::model::{Finding, Image, ImageId, Severity};

const MAX_SIDE: u32 = 16_384;

/// Recognises the format by content, since file names and MIME types are often wrong.
pub(super) fn decode(bytes: &[u8]) -> Result<Image, String> {
    let mut reader = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|e| e.to_string())?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        return Err("it is not a PNG or JPEG image".to_owned());
    }
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    limits.max_alloc = Some(4 * u64::from(MAX_SIDE).pow(2));
    reader.limits(limits);
    let pixels = reader.decode().map_err(|error| error.to_string())?.into_rgba8();
    if pixels.is_empty() {
        return Err("it has no pixels".to_owned());
    }
    Ok(Image::new(pixels.width(), pixels.height(), pixels.into_raw()))
}

/// The image, or else a light grey one and a finding.
pub(super) fn or_stand_in(image: Result<Image, String>, name: &str, findings: &mut Vec<Finding>) -> Image {
    image.unwrap_or_else(|cause| {
        let message = format!("The texture {name} could not be read: {cause}. Plain grey stands in for it.");
        findings.push(Finding::new("missing-texture", Severity::Warning, message));
        Image::new(1, 1, [200, 200, 200, 255])
    })
}

/// Gathers the images that a file's materials ask for, each once, to find and decode them all at the end.
pub(super) struct Textures<'a> {
    context: &'a Context<'a>,
    /// The name in the file, and the content if the file holds it.
    wanted: Vec<(String, Option<Vec<u8>>)>,
}

impl<'a> Textures<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, wanted: Vec::new() }
    }

    /// An image in another file. `path` is as the model has it, less any URI scheme or escapes.
    pub fn external(&mut self, path: &str) -> ImageId {
        self.want(path, None)
    }

    /// An image that the model holds itself.
    pub fn embedded(&mut self, name: &str, bytes: &[u8]) -> ImageId {
        self.want(name, Some(bytes))
    }

    fn want(&mut self, name: &str, bytes: Option<&[u8]>) -> ImageId {
        ImageId(self.wanted.iter().position(|(known, held)| known == name && held.as_deref() == bytes).unwrap_or_else(
            || {
                self.wanted.push((name.to_owned(), bytes.map(<[u8]>::to_vec)));
                self.wanted.len() - 1
            },
        ))
    }

    /// Fills `builder.images`, which must be empty, with a stand-in and a finding for each that cannot be had.
    pub fn finish(self, builder: &mut Builder) {
        for (name, bytes) in self.wanted {
            let beside = || {
                files::read(
                    &self.context.folder().ok_or("a model read from memory cannot refer to other files")?.join(&name),
                )
            };
            let image = bytes.map_or_else(beside, Ok).and_then(|bytes| decode(&bytes));
            builder.images.push(or_stand_in(image, &format!("\"{name}\""), &mut builder.findings));
        }
    }
}
