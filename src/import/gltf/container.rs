//! Parses a .gltf or .glb into its JSON and its buffers.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::schema::{Asset, Header, Root};
use crate::import::error::{Error, item};
use crate::import::files;

const BOM: &[u8] = b"\xef\xbb\xbf";
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Extensions that a file may require.
const SUPPORTED: &[&str] = &[
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
    "VRM",
];

/// Extensions that only refine shading or add lights change nothing about a rig, so they may be required too.
fn is_supported(extension: &str) -> bool {
    SUPPORTED.contains(&extension) || extension.starts_with("KHR_materials_") || extension.starts_with("VRMC_")
}

pub(super) struct Container<'a> {
    pub json: Root,
    buffers: Vec<Cow<'a, [u8]>>,
    folder: Option<&'a Path>,
}

impl<'a> Container<'a> {
    /// Relative URIs start from `folder`.
    pub fn parse(bytes: &'a [u8], folder: Option<&'a Path>) -> Result<Self, Error> {
        let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let json = parse_json(text)?;
        if let Some(extension) = json.extensions_required.iter().find(|extension| !is_supported(extension)) {
            return Err(Error::new(format!(
                "it requires the glTF extension {extension}, which rigscope does not read"
            )));
        }
        let mut container = Self { json, buffers: Vec::new(), folder };
        for (index, buffer) in container.json.buffers.iter().enumerate() {
            let data = match (&buffer.uri, binary) {
                (Some(uri), _) => {
                    container.fetch(uri).map(Cow::Owned).map_err(|cause| Error::new(cause).at(label(uri)))
                }
                (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
                (None, _) => Err(Error::new("it has no URI, and the file has no binary chunk for it")),
            };
            container.buffers.push(data.map_err(|error| error.at(format!("buffer {index}")))?);
        }
        Ok(container)
    }

    pub fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }

    /// The bytes of a buffer view, and its stride (0 if packed).
    pub fn view(&self, index: usize) -> Result<(&[u8], usize), Error> {
        let view = item(&self.json.buffer_views, index, "buffer view")?;
        let at = |error: Error| error.at(format!("buffer view {index}"));
        let buffer = item(&self.buffers, view.buffer.0, "buffer").map_err(at)?;
        let (start, end) = (view.byte_offset.0, view.byte_offset.0.saturating_add(view.byte_length.0));
        let short = || format!("it ends at byte {end}, but buffer {} has only {}", view.buffer.0, buffer.len());
        Ok((buffer.get(start..end).ok_or_else(|| at(Error::new(short())))?, view.byte_stride.0))
    }

    /// The content of a data URI or of a local file. Nothing is ever fetched from a network.
    fn fetch(&self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some(data) = data_uri(uri) {
            return data;
        }
        let read = |written: &str| {
            let path = files::local_path(written).ok_or(files::NOT_LOCAL)?;
            files::read(&self.folder.ok_or(files::NO_FOLDER)?.join(path))
        };
        // Some exporters forget to encode, so a name with a real percent sign gets a second try.
        read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
            .or_else(|cause| read(uri).map_err(|_| cause))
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

fn parse_json(text: &[u8]) -> Result<Root, Error> {
    // The JSON chunk should be padded with spaces, but some writers use zeros.
    let padding = text.iter().rev().take_while(|&&byte| byte == 0).count();
    let text = &text[..text.len() - padding];
    // Names in a legacy code page should cost their accents, not the model.
    let text = String::from_utf8_lossy(text.strip_prefix(BOM).unwrap_or(text));
    match serde_json::from_str::<Root>(&text) {
        Ok(root) => check_version(root.asset.as_ref()).map(|()| root),
        Err(error) => {
            if let Ok(header) = serde_json::from_str::<Header>(&text) {
                check_version(header.asset.as_ref())?;
            }
            Err(Error::new(error).at("invalid glTF JSON"))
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
