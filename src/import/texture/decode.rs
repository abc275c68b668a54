//! Image files: their sizes from their headers, and their pixels when those are asked for.

use std::io::Cursor;
use std::ops::Range;

use bytes::Bytes;
use image::{DynamicImage, ImageDecoder, ImageFormat};

use super::{ktx2, png_rows};
use crate::import::error::guarded;
use crate::import::limits::{TEXTURE_SIDE, check_memory};
#[cfg(feature = "app")]
use crate::model::Blocks;
use crate::model::{ImageSource, TakeRows};

/// Of a file with layers or faces, this is the first image.
pub(super) struct ImageFile {
    bytes: Bytes,
    size: [u32; 2],
    coding: Coding,
}

enum Coding {
    /// A PNG that can be read a row at a time.
    PngRows,
    Common(ImageFormat),
    /// One of the layouts that GPUs read, and the bytes of each mip level that is whole. There is at least one.
    Surfaces(dds::Format, Vec<Range<usize>>),
    /// With its number of mip levels.
    Basis(#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only a GPU takes them"))] u32),
}

impl ImageFile {
    /// Recognises the format by content, since file names and MIME types are often wrong. It finds what damage it can
    /// without decoding.
    pub fn open(bytes: impl Into<Bytes>) -> Result<Self, String> {
        let bytes: Bytes = bytes.into();
        let (size, coding) = guarded(|| match image::guess_format(&bytes) {
            Ok(ImageFormat::Dds) => dds_header(&bytes),
            Ok(ImageFormat::Png) => {
                let (size, comes_in_rows) = png_rows::verify(&bytes)?;
                Ok((size, if comes_in_rows { Coding::PngRows } else { Coding::Common(ImageFormat::Png) }))
            }
            Ok(format) if format.reading_enabled() => common_header(&bytes, format),
            _ if bytes.starts_with(ktx2::MAGIC) => ktx2_header(&bytes),
            _ if seems_tga(&bytes) => common_header(&bytes, ImageFormat::Tga),
            _ => Err("it is not a PNG, JPEG, TGA, BMP, DDS, WebP or KTX2 image".to_owned()),
        })?;
        check_sides(size)?;
        Ok(Self { bytes, size, coding })
    }

    /// RGBA.
    pub fn decode(&self) -> Result<Vec<u8>, String> {
        let [width, height] = self.size;
        // It may be held twice, as it is stored and as RGBA.
        check_memory(8 * (width * height) as usize)?;
        guarded(|| match &self.coding {
            Coding::PngRows => common(&self.bytes, ImageFormat::Png),
            Coding::Common(format) => common(&self.bytes, *format),
            Coding::Surfaces(format, levels) => {
                let (mut rgba, size) = (vec![0; 4 * (width * height) as usize], dds::Size::new(width, height));
                let view =
                    dds::ImageViewMut::new(&mut rgba, size, dds::ColorFormat::RGBA_U8).expect("sized just above");
                dds::decode(&mut &self.bytes[levels[0].clone()], view, *format, &dds::DecodeOptions::default())
                    .map_err(|error| error.to_string())?;
                Ok(rgba)
            }
            Coding::Basis(_) => ktx2::transcode(&self.bytes, 0, basisu::TargetFormat::Rgba32),
        })
        .and_then(|rgba| {
            let is_whole = rgba.len() == 4 * (width * height) as usize;
            is_whole.then_some(rgba).ok_or_else(|| "it is not of the size that its header gives".to_owned())
        })
    }
}

impl ImageSource for ImageFile {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn read_rows(&self, take: TakeRows<'_>) -> Result<(), String> {
        match self.coding {
            Coding::PngRows => guarded(|| png_rows::read(&self.bytes, take)),
            _ => self.decode().map(|rgba| _ = take(&rgba)),
        }
    }

    fn file(&self) -> Option<&Bytes> {
        Some(&self.bytes)
    }

    #[cfg(feature = "app")]
    fn blocks(&self) -> Option<(Blocks, u32)> {
        let (format, levels) = match &self.coding {
            Coding::Surfaces(format, levels) => (format, levels.len() as u32),
            Coding::Basis(levels) => return Some((Blocks::Bc7, *levels)),
            Coding::PngRows | Coding::Common(_) => return None,
        };
        let blocks = match format {
            dds::Format::BC1_UNORM => Blocks::Bc1,
            dds::Format::BC2_UNORM => Blocks::Bc2,
            dds::Format::BC3_UNORM => Blocks::Bc3,
            dds::Format::BC5_UNORM => Blocks::Bc5,
            dds::Format::BC7_UNORM => Blocks::Bc7,
            _ => return None,
        };
        Some((blocks, levels))
    }

    #[cfg(feature = "app")]
    fn read_blocks(&self, level: u32) -> Result<Vec<u8>, String> {
        match &self.coding {
            Coding::Surfaces(_, levels) => Ok(self.bytes[levels[level as usize].clone()].to_vec()),
            _ => guarded(|| ktx2::transcode(&self.bytes, level, basisu::TargetFormat::Bc7Rgba)),
        }
    }
}

fn check_sides([width, height]: [u32; 2]) -> Result<(), String> {
    if !(1..=TEXTURE_SIDE).contains(&width) || !(1..=TEXTURE_SIDE).contains(&height) {
        return Err(format!("it is {width} by {height} pixels, and a side may have 1 to {TEXTURE_SIDE}"));
    }
    Ok(())
}

/// `rooms` has a range of the file for each mip level, largest first. A level starts its range, and must fit in it.
fn surfaces(
    [width, height]: [u32; 2],
    format: dds::Format,
    rooms: impl Iterator<Item = Range<usize>>,
) -> Result<Coding, String> {
    let mut levels = Vec::new();
    for (room, level) in rooms.zip(0..=width.max(height).max(1).ilog2()) {
        let needed = level_bytes([width, height], format, level);
        if needed <= room.len() {
            levels.push(room.start..room.start + needed);
        } else if level == 0 {
            return Err(format!(
                "its {width} by {height} pixels need {needed} bytes, but only {} are left",
                room.len()
            ));
        } else {
            break;
        }
    }
    Ok(Coding::Surfaces(format, levels))
}

fn level_bytes([width, height]: [u32; 2], format: dds::Format, level: u32) -> usize {
    let bytes = dds::PixelInfo::from(format).surface_bytes(dds::Size::new(width, height).get_mipmap(level as u8));
    bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
}

fn dds_header(bytes: &[u8]) -> Result<([u32; 2], Coding), String> {
    let options = dds::header::ParseOptions::new_permissive(Some(bytes.len() as u64));
    let file = dds::Decoder::new_with_options(bytes, &options).map_err(|error| error.to_string())?;
    let (size, format) = ([file.main_size().width, file.main_size().height], file.format());
    let levels = if file.layout().volume().is_some() { 1 } else { file.header().mipmap_count().get() };
    let rooms = (0..levels).scan(bytes.len() - file.into_reader().len(), |start, level| {
        Some(std::mem::replace(start, start.saturating_add(level_bytes(size, format, level)))..bytes.len())
    });
    Ok((size, surfaces(size, format, rooms)?))
}

fn ktx2_header(bytes: &[u8]) -> Result<([u32; 2], Coding), String> {
    let header = ktx2::Header::read(bytes)?;
    let coding = match header.plain_format() {
        Some(format) => surfaces(header.size, format, header.levels.iter().map(|level| level.bytes.clone()))?,
        None => check_sides(header.size).and_then(|()| header.basis_levels(bytes)).map(Coding::Basis)?,
    };
    Ok((header.size, coding))
}

fn common_header(bytes: &[u8], format: ImageFormat) -> Result<([u32; 2], Coding), String> {
    let decoder = image::ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    Ok((decoder.map_err(|error| error.to_string())?.dimensions().into(), Coding::Common(format)))
}

fn common(bytes: &[u8], format: ImageFormat) -> Result<Vec<u8>, String> {
    let decoder = image::ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    let mut pixels = decoder.and_then(DynamicImage::from_decoder).map_err(|error| error.to_string())?.into_rgba8();
    // Many writers of these two formats leave the fourth byte as padding, at zero.
    if matches!(format, ImageFormat::Tga | ImageFormat::Bmp) && pixels.pixels().all(|pixel| pixel[3] == 0) {
        pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(pixels.into_raw())
}

/// TGA has no magic number, but few other files have a palette flag, an image type and a depth in these places.
fn seems_tga(bytes: &[u8]) -> bool {
    bytes.first_chunk::<18>().is_some_and(|header| {
        matches!((header[1], header[2], header[16]), (0 | 1, 1..=3 | 9..=11, 8 | 15 | 16 | 24 | 32))
    })
}
