//! Reads COLLADA's elements into plain data, in the file's own axes and units. Every error names its line.

pub mod animation;
pub mod controller;
pub mod effect;
pub mod geometry;
pub mod scene;
pub mod source;
mod xml;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::Affine3A;
use percent_encoding::percent_decode_str;
use roxmltree::{Document, NodeId};

use crate::import::Error;
use crate::import::budget::Cost;
use crate::model::Budget;
use source::Source;
pub use xml::{Element, Xml, declared_encoding, document, tidy};

/// A document, with its elements indexed by id.
pub struct File<'a> {
    pub root: Element<'a>,
    pub budget: &'a Budget,
    /// By tag as well as id, since exporters give a node and its mesh or material the same id.
    ids: HashMap<(&'a str, &'a str), Element<'a>>,
    sources: RefCell<HashMap<NodeId, Rc<Source>>>,
    arrays: RefCell<HashMap<NodeId, Rc<Vec<f32>>>>,
    /// The names with spaces in them, by their words.
    spaced_names: OnceCell<HashMap<Vec<&'a str>, &'a str>>,
}

impl<'a> File<'a> {
    pub fn new(document: &'a Document<'a>, budget: &'a Budget) -> Result<Self, Error> {
        let root = document.root_element();
        if root.tag() != "COLLADA" {
            return Err(root.fault(format!("this is XML, but it starts with <{}> and not <COLLADA>", root.tag())));
        }
        let mut ids = HashMap::new();
        for element in root.descendants() {
            if let Some(id) = element.attribute("id") {
                ids.entry((element.tag(), id)).or_insert(element);
            }
        }
        Ok(Self {
            root,
            budget,
            ids,
            sources: RefCell::default(),
            arrays: RefCell::default(),
            spaced_names: OnceCell::new(),
        })
    }

    /// The element of this tag that an id or a URL such as `#id` names.
    pub fn find(&self, tag: &'a str, url: &str) -> Option<Element<'a>> {
        let id = url.trim().strip_prefix('#').unwrap_or(url.trim());
        let by = |id: &str| self.ids.get(&(tag, id)).copied();
        by(id).or_else(|| by(&percent_decode_str(id).decode_utf8_lossy()))
    }

    /// What an attribute refers to, which must exist and have one of `tags`.
    pub fn follow(&self, from: Element<'a>, attribute: &str, tags: &[&'a str]) -> Result<Element<'a>, Error> {
        let url = from.required(attribute)?;
        let found = tags.iter().find_map(|tag| self.find(tag, url));
        found.ok_or_else(|| from.fault(format!("<{}> refers to \"{url}\", which is no <{}> here", from.tag(), tags[0])))
    }

    /// The members of all libraries of one kind.
    pub fn library(&self, library: &'static str, tag: &'static str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.root.all(library).flat_map(move |library| library.all(tag))
    }

    /// Accounts for values that are about to be read or made on behalf of an element.
    pub fn spend(&self, count: usize, element: Element<'a>) -> Result<(), Error> {
        Cost::PARSED_VALUE.of(self.budget).spend(count).map_err(|error| element.locate(error))
    }
}

/// What the file says about its own conventions.
pub struct Asset {
    /// The length of the file's unit.
    pub metres: f32,
    /// Turns the file's up axis to Y.
    pub model_from_scene: Affine3A,
    /// COLLADA names no colour space. Blender writes material colours linear, and other tools as they are displayed.
    pub linear_colors: bool,
}

impl Asset {
    pub fn read(file: &File<'_>) -> Result<Self, Error> {
        let unit = file.root.at(&["asset", "unit"]);
        let metres = unit.map_or(Ok(None), |unit| unit.number("meter"))?;
        let text = |path: &[&'static str]| file.root.at(path).map_or(Cow::Borrowed(""), Xml::content);
        let model_from_scene = match text(&["asset", "up_axis"]).trim() {
            "Z_UP" => Affine3A::from_rotation_x(-FRAC_PI_2),
            "X_UP" => Affine3A::from_rotation_z(FRAC_PI_2),
            _ => Affine3A::IDENTITY,
        };
        Ok(Self {
            metres: metres.filter(|metres| metres.is_normal() && *metres > 0.0).unwrap_or(1.0),
            model_from_scene: Affine3A::from_cols_array(&model_from_scene.to_cols_array().map(f32::round)),
            linear_colors: text(&["asset", "contributor", "authoring_tool"]).contains("Blender"),
        })
    }

    /// The same transform between spaces that are both measured in metres.
    pub fn in_metres(&self, matrix: Affine3A) -> Affine3A {
        Affine3A { translation: matrix.translation * self.metres, ..matrix }
    }
}
