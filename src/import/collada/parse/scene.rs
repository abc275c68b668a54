//! `<node>`: its transforms, and what hangs from it.

use std::collections::HashMap;

use super::{Element, File, Xml};
use crate::import::Error;
use crate::import::collada::stack::{Kind, Step};

pub struct SceneNode<'a> {
    pub element: Element<'a>,
    /// Outermost first.
    pub steps: Vec<Step>,
    /// The place in `steps` of each transform that has a sid.
    pub sids: HashMap<&'a str, usize>,
    /// Nested and instanced nodes.
    pub children: Vec<Element<'a>>,
    pub instances: Vec<Instance<'a>>,
    /// What it instances from other files.
    pub external: Vec<&'a str>,
}

/// A `<geometry>` or `<controller>` in use.
pub struct Instance<'a> {
    pub target: Element<'a>,
    /// The nodes under which a skin's joints are looked for.
    pub skeletons: Vec<Element<'a>>,
    /// The `<instance_material>` for each symbol.
    pub materials: HashMap<&'a str, Element<'a>>,
}

impl<'a> SceneNode<'a> {
    pub fn read(file: &File<'a>, element: Element<'a>) -> Result<Self, Error> {
        let mut node = Self::empty(element);
        for child in element.children() {
            let url = child.attribute("url").unwrap_or_default();
            match child.tag() {
                "node" => node.children.push(child),
                "instance_node" | "instance_geometry" | "instance_controller" if is_external(url) => {
                    node.external.push(url);
                }
                "instance_node" => node.children.push(file.follow(child, "url", &["node"])?),
                "instance_geometry" => node.instances.push(Instance::read(file, child, &["geometry", "controller"])?),
                "instance_controller" => node.instances.push(Instance::read(file, child, &["controller", "geometry"])?),
                tag => {
                    let Some(kind) = Kind::named(tag) else { continue };
                    let numbers = child.floats()?;
                    let wrong = || child.fault(format!("<{tag}> needs {} numbers, not {}", kind.len(), numbers.len()));
                    if let Some(sid) = child.attribute("sid") {
                        node.sids.entry(sid).or_insert(node.steps.len());
                    }
                    node.steps.push(Step::new(kind, &numbers).ok_or_else(wrong)?);
                }
            }
        }
        Ok(node)
    }

    /// A node that only shows a geometry, for files that have no scene.
    pub fn showing(geometry: Element<'a>) -> Self {
        let instance = Instance { target: geometry, skeletons: Vec::new(), materials: HashMap::new() };
        Self { instances: vec![instance], ..Self::empty(geometry) }
    }

    fn empty(element: Element<'a>) -> Self {
        let (steps, children, instances, external) = Default::default();
        Self { element, steps, sids: HashMap::new(), children, instances, external }
    }
}

fn is_external(url: &str) -> bool {
    url.trim().find('#').is_some_and(|at| at > 0)
}

impl<'a> Instance<'a> {
    fn read(file: &File<'a>, element: Element<'a>, tags: &[&'a str]) -> Result<Self, Error> {
        let bound = element.at(&["bind_material", "technique_common"]).into_iter();
        let bound = bound.flat_map(|technique| technique.all("instance_material"));
        Ok(Self {
            target: file.follow(element, "url", tags)?,
            skeletons: element.all("skeleton").filter_map(|root| file.find("node", &root.content())).collect(),
            materials: bound.map(|binding| (binding.attribute("symbol").unwrap_or_default(), binding)).collect(),
        })
    }
}

/// The top nodes of the file's scene. With no scene, they are the library's nodes, or failing those its geometries.
pub fn tops<'a>(file: &File<'a>) -> Vec<Element<'a>> {
    let chosen = file.root.at(&["scene", "instance_visual_scene"]);
    let chosen = chosen.and_then(|instance| file.find("visual_scene", instance.attribute("url")?));
    match chosen.or_else(|| file.library("library_visual_scenes", "visual_scene").next()) {
        Some(scene) => scene.all("node").collect(),
        None if file.library("library_nodes", "node").next().is_some() => {
            file.library("library_nodes", "node").collect()
        }
        None => file.library("library_geometries", "geometry").collect(),
    }
}
