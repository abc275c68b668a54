//! KTX2 images: Basis Universal (ETC1S, and UASTC with or without Zstandard), and plain 8-bit and BC pixels.

use std::ops::Range;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::Format;

use crate::import::limits::UNPACKED_BYTES;

pub(super) const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
const HEADER_BYTES: usize = 80;
const LEVEL_ENTRY_BYTES: usize = 24;
/// Layers times faces. All of them are inflated to get at the first.
const MAX_IMAGES: u64 = 64;

pub(super) struct Header {
    pub size: [u32; 2],
    /// The largest first, and then those that lie within the file.
    pub levels: Vec<Level>,
    vulkan_format: u32,
    supercompression: u32,
    images: u64,
}

pub(super) struct Level {
    pub bytes: Range<usize>,
    inflated_bytes: u64,
}

impl Header {
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let reach = |end: u64| {
            let fits = end <= bytes.len() as u64;
            fits.then_some(end as usize).ok_or(format!("it ends at byte {}, but should reach byte {end}", bytes.len()))
        };
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        let long = |offset: usize| u64::from(word(offset)) | u64::from(word(offset + 4)) << 32;
        let level = |index: usize| -> Result<Level, String> {
            let entry = reach((HEADER_BYTES + (index + 1) * LEVEL_ENTRY_BYTES) as u64)? - LEVEL_ENTRY_BYTES;
            let end = reach(long(entry).saturating_add(long(entry + 8)))?;
            Ok(Level { bytes: long(entry) as usize..end, inflated_bytes: long(entry + 16) })
        };
        let mut levels = vec![level(0)?];
        levels.extend((1..word(40).min(u32::BITS) as usize).map_while(|index| level(index).ok()));
        let (size, images) = ([word(20), word(24)], u64::from(word(32).max(1)) * u64::from(word(36)));
        Ok(Self { size, levels, vulkan_format: word(12), supercompression: word(44), images })
    }

    pub fn plain_format(&self) -> Option<Format> {
        plain_format(self.vulkan_format).filter(|_| self.supercompression == 0)
    }

    /// How many levels can be transcoded. The transcoder allocates whatever the header asks for, so that is checked here.
    pub fn basis_levels(&self, bytes: &[u8]) -> Result<u32, String> {
        let Self { size: [width, height], vulkan_format, supercompression, images, .. } = *self;
        if images > MAX_IMAGES {
            return Err(format!("it has {images} layers and faces, and the limit is {MAX_IMAGES}"));
        }
        let most = (16 * u64::from(width.div_ceil(4) * height.div_ceil(4)) * images).min(UNPACKED_BYTES as u64);
        let unread = || format!("its KTX2 format {vulkan_format} with supercompression {supercompression} is not read");
        match self.levels.iter().take_while(|level| level.inflated_bytes <= most).count() {
            0 if vulkan_format == 0 => {
                let inflated = self.levels[0].inflated_bytes;
                Err(format!("it claims to inflate to {inflated} bytes, where its pixels need at most {most}"))
            }
            0 => Err(unread()),
            levels => match Transcoder::new(bytes) {
                Ok(transcoder) => Ok(transcoder.level_count().min(levels as u32)),
                Err(_) if vulkan_format != 0 => Err(unread()),
                Err(error) => Err(describe(error)),
            },
        }
    }
}

/// One of the levels that [`Header::basis_levels`] counts.
pub(super) fn transcode(bytes: &[u8], level: u32, format: TargetFormat) -> Result<Vec<u8>, String> {
    Transcoder::new(bytes).and_then(|it| it.transcode(level, format, DecodeFlags::NONE)).map_err(describe)
}

fn describe(error: basisu::Error) -> String {
    match error {
        basisu::Error::Unsupported { .. } | basisu::Error::VideoRequiresState => {
            "it is a high dynamic range image or a video"
        }
        _ => "its Basis Universal data is damaged",
    }
    .to_owned()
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
