//! Image files to RGBA pixels.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use image::{DynamicImage, ImageDecoder, ImageFormat};

use super::ktx2;
use crate::import::limits::check_memory;
use crate::import::limits::{TEXTURE_PIXELS, TEXTURE_SIDE};
use crate::model::Image;

/// Runs another crate's decoder on bytes from a file, so that a bug in it costs an error and not the program.
pub(in crate::import) fn guarded<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("its data is damaged".to_owned()))
}

/// Decodes the images of one model, from any number of threads.
#[derive(Default)]
pub(super) struct Decoder {
    pixels: AtomicU64,
    /// Whether it only adds up sizes, and fails each image once it knows that.
    measures: bool,
}

impl Decoder {
    pub fn measuring() -> Self {
        Self { measures: true, ..Self::default() }
    }

    pub fn check_total(&self) -> Result<(), String> {
        let fits = self.pixels.load(Ordering::Relaxed) <= TEXTURE_PIXELS;
        if fits {
            Ok(())
        } else {
            Err(format!("the model's textures together pass the limit of {TEXTURE_PIXELS} pixels"))
        }
    }

    /// Recognises the format by content, since file names and MIME types are often wrong. Of a file with mipmaps,
    /// layers or faces, this is the first image.
    pub fn decode(&self, bytes: &[u8]) -> Result<Image, String> {
        guarded(|| match image::guess_format(bytes) {
            Ok(ImageFormat::Dds) => self.dds(bytes),
            Ok(format) if format.reading_enabled() => self.common(bytes, format),
            _ if bytes.starts_with(ktx2::MAGIC) => ktx2::decode(self, bytes),
            _ if seems_tga(bytes) => self.common(bytes, ImageFormat::Tga),
            _ => Err("it is not a PNG, JPEG, TGA, BMP, DDS, WebP or KTX2 image".to_owned()),
        })
    }

    /// Counts an image against the limits. Comes before any allocation for it.
    pub fn admit(&self, width: u32, height: u32) -> Result<(), String> {
        if !(1..=TEXTURE_SIDE).contains(&width) || !(1..=TEXTURE_SIDE).contains(&height) {
            return Err(format!("it is {width} by {height} pixels, and a side may have 1 to {TEXTURE_SIDE}"));
        }
        self.pixels.fetch_add(u64::from(width * height), Ordering::Relaxed);
        if self.measures {
            return Err(String::new());
        }
        // It may be held twice, as it is stored and as RGBA.
        self.check_total().and_then(|()| check_memory(8 * (width * height) as usize))
    }

    /// Pixels in one of the layouts that GPUs read, from the start of `data`.
    pub fn surface(&self, mut data: &[u8], size: dds::Size, format: dds::Format) -> Result<Image, String> {
        let needed = dds::PixelInfo::from(format).surface_bytes(size).unwrap_or(u64::MAX);
        if needed > data.len() as u64 {
            let (dds::Size { width, height }, left) = (size, data.len());
            return Err(format!("its {width} by {height} pixels need {needed} bytes, but only {left} are left"));
        }
        self.admit(size.width, size.height)?;
        let mut rgba = vec![0; 4 * size.pixels() as usize];
        let view = dds::ImageViewMut::new(&mut rgba, size, dds::ColorFormat::RGBA_U8).expect("sized just above");
        dds::decode(&mut data, view, format, &dds::DecodeOptions::default()).map_err(|error| error.to_string())?;
        Ok(Image::new(size.width, size.height, rgba))
    }

    fn dds(&self, bytes: &[u8]) -> Result<Image, String> {
        let options = dds::header::ParseOptions::new_permissive(Some(bytes.len() as u64));
        let file = dds::Decoder::new_with_options(bytes, &options).map_err(|error| error.to_string())?;
        let (size, format) = (file.main_size(), file.format());
        self.surface(file.into_reader(), size, format)
    }

    fn common(&self, bytes: &[u8], format: ImageFormat) -> Result<Image, String> {
        let reader = image::ImageReader::with_format(Cursor::new(bytes), format);
        let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
        let (width, height) = decoder.dimensions();
        self.admit(width, height)?;
        let mut pixels = DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?.into_rgba8();
        // Many writers of these two formats leave the fourth byte as padding, at zero.
        if matches!(format, ImageFormat::Tga | ImageFormat::Bmp) && pixels.pixels().all(|pixel| pixel[3] == 0) {
            pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
        }
        Ok(Image::new(width, height, pixels.into_raw()))
    }
}

/// TGA has no magic number, but few other files have a palette flag, an image type and a depth in these places.
fn seems_tga(bytes: &[u8]) -> bool {
    bytes.first_chunk::<18>().is_some_and(|header| {
        matches!((header[1], header[2], header[16]), (0 | 1, 1..=3 | 9..=11, 8 | 15 | 16 | 24 | 32))
    })
}
