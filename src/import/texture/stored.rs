//! Images as old engines took them: rows in the file's order, and transparency that the pixels only imply.

use super::decode::ImageFile;
use crate::model::{Image, ImageSource};

/// What makes a pixel transparent, besides the image's own alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::import) enum Keying {
    None,
    /// In a BMP with a palette, having index 0, whatever its colour.
    FirstIndex,
    /// Being dark. Blended over black, the result looks as the image does when added.
    Darkness,
}

/// The first row of the result is the first that the file stores, which for most BMPs is the picture's bottom.
pub(super) fn decode(bytes: &[u8], keying: Keying) -> Result<Image, String> {
    let file = ImageFile::open(bytes.to_vec())?;
    let ([width, height], mut rgba, bmp) = (file.size(), file.decode()?, Bmp::parse(bytes));
    match (keying, &bmp) {
        (Keying::FirstIndex, Some(bmp)) if bmp.paletted => {
            // Decoding again with another colour at index 0 shows where it is used, at any depth or compression.
            let mut recoloured = bytes.to_vec();
            *recoloured.get_mut(bmp.palette).ok_or("it has no palette")? ^= 0xFF;
            let other = ImageFile::open(recoloured)?.decode()?;
            for (pixel, other) in rgba.chunks_exact_mut(4).zip(other.chunks_exact(4)) {
                if pixel != other {
                    pixel[3] = 0;
                }
            }
            tint_holes(&mut rgba);
        }
        (Keying::Darkness, _) => {
            for pixel in rgba.chunks_exact_mut(4) {
                let light = u16::from(pixel[0].max(pixel[1]).max(pixel[2]));
                pixel[..3].iter_mut().for_each(|value| *value = (u16::from(*value) * 255 / light.max(1)) as u8);
                pixel[3] = (u16::from(pixel[3]) * light / 255) as u8;
            }
        }
        _ => {}
    }
    if bmp.is_some_and(|bmp| bmp.bottom_up) {
        rgba = rgba.rchunks_exact(4 * width as usize).collect::<Vec<_>>().concat();
    }
    Ok(Image::new(width, height, rgba))
}

/// Gives holes the mean colour of the rest, since filtering would draw their own as a fringe.
fn tint_holes(rgba: &mut [u8]) {
    let solid = || rgba.chunks_exact(4).filter(|pixel| pixel[3] > 0);
    let count = solid().count().max(1) as u64;
    let mean = [0, 1, 2].map(|channel| (solid().map(|pixel| u64::from(pixel[channel])).sum::<u64>() / count) as u8);
    rgba.chunks_exact_mut(4).filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel[..3].copy_from_slice(&mean));
}

struct Bmp {
    bottom_up: bool,
    paletted: bool,
    /// The offset of the palette.
    palette: usize,
}

impl Bmp {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let header = bytes.first_chunk::<30>().filter(|header| header.starts_with(b"BM"))?;
        let size = u32::from_le_bytes([header[14], header[15], header[16], header[17]]) as usize;
        // The oldest header has 16-bit sides with no sign. In the others, a negative height puts the top row first.
        let (bottom_up, depth) = if size == 12 { (true, header[24]) } else { (header[25] < 0x80, header[28]) };
        Some(Self { bottom_up, paletted: depth <= 8, palette: size.saturating_add(14) })
    }
}
