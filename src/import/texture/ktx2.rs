//! KTX2 images: Basis Universal (ETC1S, and UASTC with or without Zstandard), and plain 8-bit and BC pixels.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::Format;

use super::decode::Decoder;
use crate::import::limits::UNPACKED_BYTES;
use crate::model::Image;

pub(super) const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
/// The header and the index entry of the largest level.
const HEAD_BYTES: usize = 104;
/// Layers times faces. All of them are inflated to get at the first.
const MAX_IMAGES: u64 = 64;

pub(super) fn decode(decoder: &Decoder, bytes: &[u8]) -> Result<Image, String> {
    let cut = |needed: u64| format!("it ends at byte {}, but should reach byte {needed}", bytes.len());
    let words = bytes.first_chunk::<HEAD_BYTES>().ok_or_else(|| cut(HEAD_BYTES as u64))?.as_chunks().0;
    let word = |offset: usize| u32::from_le_bytes(words[offset / 4]);
    let long = |offset: usize| u64::from(word(offset)) | u64::from(word(offset + 4)) << 32;
    let (vulkan_format, width, height, supercompression) = (word(12), word(20), word(24), word(44));
    let (start, end, inflated) = (long(80), long(80).saturating_add(long(88)), long(96));
    if end > bytes.len() as u64 {
        return Err(cut(end));
    }
    if let Some(format) = plain_format(vulkan_format).filter(|_| supercompression == 0) {
        return decoder.surface(&bytes[start as usize..end as usize], dds::Size::new(width, height), format);
    }

    // The transcoder allocates whatever the header asks for.
    decoder.admit(width, height)?;
    let images = u64::from(word(32).max(1)) * u64::from(word(36));
    if images > MAX_IMAGES {
        return Err(format!("it has {images} layers and faces, and the limit is {MAX_IMAGES}"));
    }
    let most = (16 * u64::from(width.div_ceil(4) * height.div_ceil(4)) * images).min(UNPACKED_BYTES as u64);
    let unread = || format!("its KTX2 format {vulkan_format} with supercompression {supercompression} is not read");
    if vulkan_format == 0 && inflated > most {
        return Err(format!("it claims to inflate to {inflated} bytes, where its pixels need at most {most}"));
    } else if inflated > most {
        return Err(unread());
    }
    let describe = |error| match error {
        basisu::Error::Unsupported { .. } | basisu::Error::VideoRequiresState => {
            "it is a high dynamic range image or a video".to_owned()
        }
        _ if vulkan_format != 0 => unread(),
        _ => "its Basis Universal data is damaged".to_owned(),
    };
    let transcoder = Transcoder::new(bytes).map_err(describe)?;
    let rgba = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(describe)?;
    Ok(Image::new(width, height, rgba))
}

/// By `VkFormat`. Linear and sRGB variants hold the same bytes.
fn plain_format(vulkan_format: u32) -> Option<Format> {
    Some(match vulkan_format {
        9 | 15 => Format::R8_UNORM,
        23 | 29 => Format::R8G8B8_UNORM,
        30 | 36 => Format::B8G8R8_UNORM,
        37 | 43 => Format::R8G8B8A8_UNORM,
        44 | 50 => Format::B8G8R8A8_UNORM,
        131..=134 => Format::BC1_UNORM,
        135 | 136 => Format::BC2_UNORM,
        137 | 138 => Format::BC3_UNORM,
        139 => Format::BC4_UNORM,
        141 => Format::BC5_UNORM,
        145 | 146 => Format::BC7_UNORM,
        _ => return None,
    })
}
