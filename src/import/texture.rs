//! Decodes images, and stands in for those that cannot be had.

use std::io::Cursor;

use crate::model::{Finding, Image, Severity};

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
