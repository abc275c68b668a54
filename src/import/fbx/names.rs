//! Names and paths that are not UTF-8. ufbx blots out each such byte, which makes different names the same.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::Encoding;

use crate::import::Context;

pub(super) struct Names {
    encoding: &'static Encoding,
    /// By element, only for those that ufbx could not spell.
    respelt: HashMap<u32, String>,
}

/// Whether the scene needs the file's raw tree for its names.
pub(super) fn has_blotted_names(scene: &ufbx::Scene) -> bool {
    scene.elements.iter().any(|element| is_blotted(element))
}

fn is_blotted(element: &ufbx::Element) -> bool {
    element.name.contains(char::REPLACEMENT_CHARACTER)
}

impl Names {
    pub fn new(scene: &ufbx::Scene, context: &Context<'_>) -> Self {
        let blotted = scene.elements.iter().filter(|element| is_blotted(element));
        let raw: Vec<(u32, &[u8])> = blotted.filter_map(|it| Some((it.element_id, raw_name(it)?))).collect();
        let paths = scene.textures.iter().filter(|it| it.content.is_empty()).map(|texture| raw_path(texture));
        let evidence: Vec<&[u8]> = raw.iter().map(|&(_, name)| name).chain(paths).collect();
        let encoding = context.encoding_of(&evidence.join(&b'\n'));
        Self {
            encoding,
            respelt: raw.into_iter().map(|(id, name)| (id, encoding.decode(name).0.into_owned())).collect(),
        }
    }

    pub fn of<'a>(&'a self, element: &'a ufbx::Element) -> &'a str {
        self.respelt.get(&element.element_id).map_or(&element.name, String::as_str)
    }

    /// The FBX SDK writes UTF-8, and older plug-ins put their own bytes beside it in one file.
    pub fn path<'a>(&self, texture: &'a ufbx::Texture) -> Cow<'a, str> {
        str::from_utf8(raw_path(texture)).map_or_else(|_| self.encoding.decode(raw_path(texture)).0, Cow::Borrowed)
    }

    /// Each name with ufbx's spelling of it, which the first release showed.
    pub fn former(&self, scene: &ufbx::Scene) -> HashMap<String, String> {
        scene
            .elements
            .iter()
            .map(|it| (self.of(it).to_owned(), it.name.to_string()))
            .filter(|it| !it.0.is_ascii())
            .collect()
    }
}

/// Without its class, which follows it in binary files and precedes it in text.
fn raw_name(element: &ufbx::Element) -> Option<&[u8]> {
    let values = &element.dom_node.as_ref()?.values;
    let whole: &[u8] = &values.iter().find(|value| value.type_ == ufbx::DomValueType::String)?.value_blob;
    let find = |mark: &[u8; 2]| whole.array_windows().position(|pair| pair == mark);
    Some(find(b"\0\x01").map(|end| &whole[..end]).or(find(b"::").map(|at| &whole[at + 2..])).unwrap_or(whole))
}

pub(super) fn raw_path(texture: &ufbx::Texture) -> &[u8] {
    let of_video = texture.video.iter().flat_map(|video| [&video.raw_relative_filename, &video.raw_absolute_filename]);
    let mut paths = [&texture.raw_relative_filename, &texture.raw_absolute_filename].into_iter().chain(of_video);
    paths.find(|path| !path.is_empty()).map_or(&[], |path| path)
}
