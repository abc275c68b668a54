//! What a file says that rigscope has no use for, and holds only so that an export can say it again.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use serde_json::{Map, Value};

use super::{MaterialId, MeshId, NodeId};

/// Further entries of one glTF object, such as its `extras` and `extensions`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kept {
    pub json: Map<String, Value>,
    /// The indices in it, each by its JSON pointer. An export numbers things anew, and writes its own there.
    pub links: Vec<(String, Link)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Link {
    Node(NodeId),
    /// A node that matters only for the mesh that it carries.
    Carrier(NodeId),
    Mesh(MeshId),
    Material(MaterialId),
    /// With how many sets of coordinates a mesh needs for it.
    Texture(Arc<StatedTexture>, Encoded, usize),
    Image(Encoded),
}

impl Kept {
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.links.iter_mut().filter_map(|(_, link)| match link {
            Link::Node(node) | Link::Carrier(node) => Some(node),
            _ => None,
        })
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.json.get("extensions").is_some_and(|extensions| extensions.get(name).is_some())
    }

    /// Without what refers to the rest of its file.
    pub fn alone(&self) -> Self {
        let json = self.json.iter().filter(|(key, _)| ["name", "extras", "copyright"].contains(&key.as_str()));
        Self { json: json.map(|(key, value)| (key.clone(), value.clone())).collect(), links: Vec::new() }
    }
}

/// What is kept of a file as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeptFile {
    pub root: Kept,
    pub asset: Kept,
    pub scene: Kept,
    /// What is not even kept, such as "the extension EXT_mesh_gpu_instancing".
    pub dropped: BTreeSet<String>,
}

impl KeptFile {
    #[cfg(feature = "app")]
    pub fn is_vrm(&self) -> bool {
        self.root.has_extension("VRM") || self.root.has_extension("VRMC_vrm")
    }
}

/// A glTF texture's own entries, and those of its sampler and its image.
#[derive(Debug, Default)]
pub(crate) struct StatedTexture {
    pub texture: Map<String, Value>,
    pub sampler: Map<String, Value>,
    pub image: Map<String, Value>,
}

/// An image file in a format that glTF can hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Encoded {
    pub mime_type: &'static str,
    /// What a texture needs to name it, unless it is PNG or JPEG.
    pub extension: Option<&'static str>,
    pub bytes: Bytes,
}

impl Encoded {
    /// `None` for any other format.
    pub fn new(bytes: Bytes) -> Option<Self> {
        let (mime_type, extension) = match image::guess_format(&bytes) {
            Ok(image::ImageFormat::Png) => ("image/png", None),
            Ok(image::ImageFormat::Jpeg) => ("image/jpeg", None),
            Ok(image::ImageFormat::WebP) => ("image/webp", Some("EXT_texture_webp")),
            _ if bytes.starts_with(b"\xabKTX 20") => ("image/ktx2", Some("KHR_texture_basisu")),
            _ => return None,
        };
        Some(Self { mime_type, extension, bytes })
    }
}

impl std::fmt::Debug for Encoded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {} bytes", self.mime_type, self.bytes.len())
    }
}
