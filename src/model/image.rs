//! Images, which a model holds as their files do until something needs their pixels.

use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::{Encoded, Finding, ImageId, Model, PartId, Place, Severity, Surface};

/// Takes some whole rows of RGBA, from the top down, and says whether it wants more.
pub(crate) type TakeRows<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// Where an image's pixels come from, each time that they are needed.
pub(crate) trait ImageSource: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The width and the height.
    fn size(&self) -> [u32; 2];

    /// Fails with the cause, perhaps after some rows.
    fn read_rows(&self, take: TakeRows<'_>) -> Result<(), String>;

    /// The file that it is, if it is one.
    fn file(&self) -> Option<&Bytes> {
        None
    }

    /// If a GPU can read it compressed: in what form, and how many mip levels it has.
    #[cfg(feature = "app")]
    fn blocks(&self) -> Option<(Blocks, u32)> {
        None
    }

    /// One of those levels.
    #[cfg(feature = "app")]
    fn read_blocks(&self, _level: u32) -> Result<Vec<u8>, String> {
        Err("it is not compressed in blocks".to_owned())
    }
}

/// A way to compress each 4 by 4 pixels.
#[cfg(feature = "app")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blocks {
    Bc1,
    Bc2,
    Bc3,
    Bc5,
    Bc7,
}

/// A source, and what came of reading it to its end.
pub(crate) struct Undecoded {
    pub source: Box<dyn ImageSource>,
    outcome: OnceLock<Result<(), String>>,
}

impl Undecoded {
    pub fn new(source: impl ImageSource + 'static) -> Arc<Self> {
        Arc::new(Self { source: Box::new(source), outcome: OnceLock::new() })
    }
}

/// Decoded pixels.
// Within this crate, one that has an `origin` has no `rgba` until it is `decoded`. Only decoded ones are handed out.
#[derive(Clone)]
#[non_exhaustive]
pub struct Image {
    /// In pixels, at least 1.
    pub width: u32,
    /// In pixels, at least 1.
    pub height: u32,
    /// Rows from the top, four bytes a pixel, not premultiplied.
    pub rgba: Arc<[u8]>,
    origin: Option<Origin>,
}

#[derive(Clone)]
struct Origin {
    /// As the model gives it.
    name: Arc<str>,
    undecoded: Arc<Undecoded>,
    /// Of the public fields as this crate set them. Once those are changed, the origin no longer counts.
    checksum: u32,
}

impl Image {
    /// The colour of one that cannot be read.
    pub(crate) const STAND_IN: [u8; 4] = [200, 200, 200, 255];

    /// `rgba` must hold `4 * width * height` bytes by the time the model is built.
    pub fn new(width: u32, height: u32, rgba: impl Into<Arc<[u8]>>) -> Self {
        Self { width, height, rgba: rgba.into(), origin: None }
    }

    pub(crate) fn undecoded(name: &str, undecoded: Arc<Undecoded>) -> Self {
        let [width, height] = undecoded.source.size();
        Self::new(width, height, []).with_origin(name.into(), undecoded)
    }

    fn with_origin(self, name: Arc<str>, undecoded: Arc<Undecoded>) -> Self {
        Self { origin: Some(Origin { name, undecoded, checksum: self.checksum() }), ..self }
    }

    fn checksum(&self) -> u32 {
        let mut sum = flate2::Crc::new();
        sum.update([self.width, self.height].map(u32::to_le_bytes).as_flattened());
        sum.update(&self.rgba);
        sum.sum()
    }

    fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref().filter(|origin| origin.checksum == self.checksum())
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.origin.as_ref().map(|origin| &*origin.name)
    }

    /// Only while it is not decoded.
    pub(crate) fn pending(&self) -> Option<&Undecoded> {
        self.rgba.is_empty().then(|| self.origin()).flatten().map(|origin| &*origin.undecoded)
    }

    /// The file that it comes from, if glTF can hold that.
    pub(crate) fn file(&self) -> Option<Encoded> {
        Encoded::new(self.origin()?.undecoded.source.file()?.clone())
    }

    /// Whether the two are known to be the same without decoding either.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        match (self.pending(), other.pending()) {
            (Some(own), Some(other)) => std::ptr::eq(own, other),
            (None, None) => self.width == other.width && self.rgba == other.rgba,
            _ => false,
        }
    }

    /// Hands over the pixels, and keeps none.
    pub(crate) fn read_rows(&self, take: TakeRows<'_>) -> Result<(), String> {
        let Some(Undecoded { source, outcome }) = self.pending() else {
            _ = take(&self.rgba);
            return Ok(());
        };
        let mut flow = ControlFlow::Continue(());
        let result = source.read_rows(&mut |rows| {
            flow = take(rows);
            flow
        });
        if flow.is_continue() {
            outcome.get_or_init(|| result.clone());
        }
        result
    }

    pub(crate) fn read_whole(&self) -> Result<Arc<[u8]>, String> {
        if self.pending().is_none() {
            return Ok(self.rgba.clone());
        }
        let mut rgba = Vec::new();
        let bytes = 4 * self.width as usize * self.height as usize;
        rgba.try_reserve_exact(bytes).map_err(|_| format!("there is not enough memory for its {} MB", bytes >> 20))?;
        self.read_rows(&mut |rows| {
            rgba.extend_from_slice(rows);
            ControlFlow::Continue(())
        })?;
        Ok(rgba.into())
    }

    /// With its pixels, or else one grey one.
    pub(crate) fn decoded(&self) -> Self {
        let Some(Origin { name, undecoded, .. }) = self.origin.clone().filter(|_| self.pending().is_some()) else {
            return self.clone();
        };
        match self.read_whole() {
            Ok(rgba) => Self::new(self.width, self.height, rgba).with_origin(name, undecoded),
            Err(_) => Self::new(1, 1, Self::STAND_IN),
        }
    }

    /// Why it cannot be decoded. It is decoded to find out, unless it has been before.
    pub(crate) fn fault(&self) -> Option<&str> {
        if self.pending()?.outcome.get().is_none() {
            _ = self.read_rows(&mut |_| ControlFlow::Continue(()));
        }
        self.known_fault()
    }

    /// The same, as far as it has been found out.
    fn known_fault(&self) -> Option<&str> {
        self.pending()?.outcome.get()?.as_ref().err().map(String::as_str)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

impl Model {
    /// A finding for each image whose header could be read, and whose pixels have since turned out not to be.
    pub(crate) fn damaged_images(&self) -> impl Iterator<Item = Finding> {
        self.images.iter().zip((0..).map(ImageId)).filter_map(|(image, id)| {
            let (cause, name) = (image.known_fault()?, image.name()?);
            let uses_it = |surface: &Surface| {
                surface.material.is_some_and(|it| self.materials[it.0].textures().any(|texture| texture.image == id))
            };
            let user = self.part_ids().find(|&part| self.mesh_of(part).surfaces.iter().any(uses_it));
            Some(unreadable_texture(name, cause, "It is drawn plain", user))
        })
    }
}

pub(crate) fn unreadable_texture(name: &str, cause: &str, remedy: &str, user: Option<PartId>) -> Finding {
    let message = format!("The texture \"{name}\" could not be read: {cause}. {remedy}.");
    Finding::new("missing-texture", Severity::Warning, message).at(Place { part: user, ..Place::default() })
}
