//! Palettes, materials, and the way from a material to its image file.

use super::{Fragment, kind, unmask, until_nul};
use crate::import::Error;

pub struct Material<'a> {
    pub two_sided: bool,
    pub method: u32,
    /// sRGB, and a byte with no known use.
    pub pen: [u8; 4],
    pub texture_use: Option<Fragment<'a>>,
}

pub fn palette(fragment: Fragment<'_>) -> Result<Vec<Option<Fragment<'_>>>, Error> {
    fragment.parse(|reader| {
        reader.skip(4)?;
        let count = reader.count()?;
        reader.list(count, 4, "the materials", |reader| fragment.wld.link(reader, &[kind::MATERIAL]))
    })
}

pub fn material(fragment: Fragment<'_>) -> Result<Material<'_>, Error> {
    fragment.parse(|reader| {
        let (flags, method, pen) = (reader.u32()?, reader.u32()?, reader.array()?);
        reader.skip(8)?;
        let texture_use = fragment.wld.link(reader, &[kind::TEXTURE_USE])?;
        Ok(Material { two_sided: flags & 0x1 != 0, method, pen, texture_use })
    })
}

/// The file name of the first layer of a texture's first frame.
pub fn image_name(texture_use: Fragment<'_>) -> Result<Option<String>, Error> {
    let Some(texture) = texture_use.used(&[kind::TEXTURE])? else { return Ok(None) };
    let files = texture.parse(|reader| {
        let (flags, frames) = (reader.u32()?, reader.count()?);
        reader.skip(4 * (flags & (0x4 | 0x8)).count_ones() as usize)?;
        reader.expect(frames, 4, "the frames")?;
        if frames == 0 { Ok(None) } else { texture.wld.link(reader, &[kind::IMAGE_FILES]) }
    })?;
    let Some(files) = files else { return Ok(None) };
    files.parse(|reader| {
        reader.skip(4)?;
        let length = reader.short_count()?;
        let name = unmask(until_limit(reader.take(length, 1, "the file name")?));
        Ok(Some(String::from_utf8_lossy(until_nul(&name)).into_owned()))
    })
}

/// No more than a name can use.
fn until_limit(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(256)]
}
