//! Parses a .gltf or .glb into its JSON and its buffers.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::schema::{Asset, BufferView, Header, Int, Root};
use super::vrm::early;
use crate::import::Context;
use crate::import::budget::Cost;
use crate::import::error::{Error, item};
use crate::import::files;
use crate::import::finder::{Finder, Wanted};
use crate::import::limits::{self, ELEMENTS};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Container<'a> {
    pub json: Root,
    /// The plain bytes of the views that were compressed, by view.
    pub unpacked: HashMap<usize, Vec<u8>>,
    /// One for each texture.
    pub stated_textures: Vec<std::sync::Arc<crate::model::StatedTexture>>,
    /// Empty where no view reads one.
    buffers: Vec<Cow<'a, [u8]>>,
    context: &'a Context<'a>,
}

impl<'a> Container<'a> {
    pub fn parse(bytes: &'a [u8], context: &'a Context<'a>) -> Result<Self, Error> {
        let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let json = parse_json(&context.text(text))?;
        super::extensions::check_required(&json)?;
        let source = |view: &BufferView| view.meshopt().map_or(view.buffer, |packed| packed.buffer);
        let in_use: HashSet<Int> = json.buffer_views.iter().map(source).collect();
        let mut container =
            Self { json, unpacked: HashMap::new(), stated_textures: Vec::new(), buffers: Vec::new(), context };
        container.stated_textures = super::keep::stated_textures(&container)?;
        // Each file raises the budget, but many buffers may be one file, so a length counts only once. The files in an
        // archive were counted with the archive.
        let mut lengths = HashSet::new();
        let mut charge = |fetched: Vec<u8>| {
            if lengths.insert(fetched.len()) && context.zip.is_none() {
                context.budget.allow_for_file(fetched.len());
            }
            Cost::UNPACKED_BYTE.of(&context.budget).spend(fetched.len()).map(|()| fetched)
        };
        for (index, buffer) in container.json.buffers.iter().enumerate() {
            let data = match (&buffer.uri, binary) {
                _ if !in_use.contains(&Int(index)) => Ok(Cow::default()),
                (Some(uri), _) => {
                    container.fetch(uri).and_then(&mut charge).map(Cow::Owned).map_err(|error| error.at(label(uri)))
                }
                (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
                (None, _) => Err(Error::new("it has no URI, and the file has no binary chunk for it")),
            };
            container.buffers.push(data.map_err(|error| error.at(format!("buffer {index}")))?);
        }
        Ok(container)
    }

    /// How many more bytes may be unpacked.
    pub fn room(&self) -> usize {
        self.context.budget.left()
    }

    /// Call this before doing the work or allocating for it.
    pub fn spend(&self, cost: Cost, count: usize) -> Result<(), Error> {
        cost.of(&self.context.budget).spend(count)
    }

    /// A new view of tightly packed elements.
    pub fn add_view(&mut self, bytes: Vec<u8>) -> Int {
        let index = self.json.buffer_views.len();
        self.json.buffer_views.push(BufferView::default());
        self.unpacked.insert(index, bytes);
        Int(index)
    }

    /// The bytes of a buffer view, and its stride (0 if packed).
    pub fn view(&self, index: usize) -> Result<(&[u8], usize), Error> {
        let view = item(&self.json.buffer_views, index, "buffer view")?;
        let stored = || self.slice(view.buffer, view.byte_offset, view.byte_length);
        let bytes = self.unpacked.get(&index).map_or_else(stored, |bytes| Ok(bytes));
        Ok((bytes.map_err(|error| error.at(format!("buffer view {index}")))?, view.byte_stride.0))
    }

    /// Bytes of a buffer as stored, before any unpacking.
    pub fn slice(&self, Int(index): Int, Int(start): Int, Int(length): Int) -> Result<&[u8], Error> {
        let (buffer, end) = (item(&self.buffers, index, "buffer")?, start.saturating_add(length));
        let short = || Error::new(format!("it ends at byte {end}, but buffer {index} has only {}", buffer.len()));
        buffer.get(start..end).ok_or_else(short)
    }

    /// The content of a data URI or of a local file. Nothing is ever fetched from a network.
    fn fetch(&self, uri: &str) -> Result<Vec<u8>, Error> {
        if let Some(data) = data_uri(uri) {
            return data.map_err(Error::new);
        }
        files::local_path(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
            .ok_or_else(|| Error::new(files::NOT_LOCAL))?;
        let finder = Finder::new(self.context, Wanted::Data).map_err(Error::new)?;
        finder.open(uri).map(|(_, bytes)| bytes).map_err(|cause| Error::new(cause).seeking(uri))
    }
}

/// The content of a data URI; `None` for any other URI.
pub(super) fn data_uri(uri: &str) -> Option<Result<Vec<u8>, String>> {
    strip_data_scheme(uri).map(|data| {
        let (kind, payload) = data.split_once(',').ok_or("it has no comma before its data")?;
        let payload: Cow<'_, [u8]> = percent_encoding::percent_decode_str(payload).into();
        if kind.ends_with(";base64") {
            return BASE64.decode(payload.trim_ascii()).map_err(|error| format!("its base64 is damaged: {error}"));
        }
        Ok(payload.into_owned())
    })
}

fn strip_data_scheme(uri: &str) -> Option<&str> {
    uri.split_at_checked(5).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("data:")).map(|(_, data)| data)
}

/// A URI as a message should show it.
fn label(uri: &str) -> String {
    if strip_data_scheme(uri).is_some() { "in a data URI".to_owned() } else { format!("\"{uri}\"") }
}

fn parse_json(text: &str) -> Result<Root, Error> {
    // The JSON chunk should be padded with spaces, but some writers use zeros.
    let text = text.trim_end_matches('\0');
    limits::check(text.bytes().filter(|&byte| byte == b'{').count(), ELEMENTS, "JSON objects")?;
    let mended =
        |error: serde_json::Error| early::mended(text).and_then(|it| serde_json::from_value(it).ok()).ok_or(error);
    match serde_json::from_str::<Root>(text).or_else(mended) {
        Ok(root) => check_version(root.asset.as_ref()).map(|()| root),
        Err(error) => {
            if let Ok(header) = serde_json::from_str::<Header>(text) {
                check_version(header.asset.as_ref())?;
            }
            let error = Error::new(error).at("invalid glTF JSON");
            Err(if text.trim_start().starts_with('{') { error } else { error.at("this is not a glTF file") })
        }
    }
}

fn check_version(asset: Option<&Asset>) -> Result<(), Error> {
    let asset = asset.ok_or_else(|| Error::new("this is JSON, but not glTF: it has no \"asset\""))?;
    let version = asset.version.as_str().map_or_else(|| asset.version.to_string(), str::to_owned);
    match version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(Error::new(format!("this is glTF version {version}, and rigscope reads version 2"))),
    }
}

/// The JSON chunk and the binary chunk.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Error> {
    let cut = |needed: usize| {
        Error::new(format!("the file is cut short: it ends at byte {}, but should reach byte {needed}", bytes.len()))
    };
    let word = |offset: usize| {
        let word = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or_else(|| cut(offset + 4))?;
        Ok::<usize, Error>(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |offset: usize| {
        let end = (offset + 8).saturating_add(word(offset)?);
        bytes.get(offset + 4..end).map(|chunk| chunk.split_at(4)).ok_or_else(|| cut(end))
    };
    let version = word(4)?;
    if version != 2 {
        return Err(Error::new(format!("this is binary glTF version {version}, and rigscope reads version 2")));
    }
    let (b"JSON", json) = chunk(12)? else {
        return Err(Error::new("the first chunk is not JSON").at("byte 16"));
    };
    let mut offset = 20 + json.len();
    while offset < word(8)? {
        let (kind, data) = chunk(offset)?;
        if kind == b"BIN\0" {
            return Ok((json, Some(data)));
        }
        offset += 8 + data.len();
    }
    Ok((json, None))
}
