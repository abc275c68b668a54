//! Expected values are worked by hand, from the files in `tests/fixtures` and from scenes that [`Scene`] writes.

mod binding;
mod damage;
mod files;
mod materials;
mod motion;
mod names;
mod visibility;

use glam::Vec3;

use crate::fixtures::{fixture, palette_at};
use crate::import::from_bytes;
use crate::model::Model;

const TICKS_PER_S: f64 = 46_186_158_000.0;
/// Flags of a key.
const STEP: u32 = 0x2;
const STEP_TO_NEXT: u32 = 0x102;
const LINEAR: u32 = 0x4;
const EASED: u32 = 0x408;

fn codes(model: &Model) -> Vec<&str> {
    model.findings().iter().map(|finding| finding.code).collect()
}

/// Where a node is in the first clip, or with no time at rest.
fn position(model: &Model, name: &str, time_s: Option<f32>) -> Vec3 {
    palette_at(model, time_s).model_from_nodes()[model.find_node(name).unwrap().0].translation.into()
}

/// The text of an ASCII FBX file in metres, with one take that has no range of its own.
#[derive(Clone, Default)]
struct Scene {
    settings: String,
    objects: String,
    connections: String,
    last_id: usize,
}

/// An axis, the flags of its keys, and their `(seconds, value)` pairs.
type Axis<'a> = (char, u32, &'a [(f64, f64)]);

/// The id of the scene itself.
const TOP: usize = 0;

/// Properties from `"name=1,2,3; other=4"`.
fn properties(list: &str) -> String {
    let line = |(name, value): (&str, &str)| format!("P: \"{}\", \"\", \"\", \"A\",{value}\n", name.trim());
    let lines: String = list.split(';').filter_map(|property| property.split_once('=')).map(line).collect();
    format!("Properties70: {{\n{lines}}}\n")
}

fn array(name: &str, values: impl IntoIterator<Item = impl ToString>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

impl Scene {
    const LAYER: usize = 2;

    fn new() -> Self {
        let mut scene = Self { settings: "UnitScaleFactor=100".to_owned(), ..Self::default() };
        let take = scene.add("AnimationStack", "AnimStack::take", "", "");
        let layer = scene.add("AnimationLayer", "AnimLayer::", "", "");
        scene.connect(layer, take);
        scene
    }

    fn add(&mut self, kind: &str, name: &str, class: &str, body: &str) -> usize {
        self.last_id += 1;
        self.objects += &format!("{kind}: {}, \"{name}\", \"{class}\" {{\n{body}}}\n", self.last_id);
        self.last_id
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.connections += &format!("C: \"OO\",{from},{to}\n");
    }

    fn node(&mut self, name: &str, parent: usize, list: &str) -> usize {
        let node = self.add("Model", &format!("Model::{name}"), "Null", &properties(list));
        self.connect(node, parent);
        node
    }

    /// Gives these nodes one triangle, with a corner on each axis.
    fn triangle(&mut self, nodes: &[usize]) {
        let body = array("Vertices", [1, 0, 0, 0, 1, 0, 0, 0, 1]) + &array("PolygonVertexIndex", [0, 1, -3]);
        let mesh = self.add("Geometry", "Geometry::", "Mesh", &body);
        nodes.iter().for_each(|&node| self.connect(mesh, node));
    }

    /// Keys some axes of a property. The others are at 0, or for a scale at 1.
    fn key(&mut self, node: usize, property: &str, axes: &[Axis<'_>]) {
        let rest = u8::from(property == "Lcl Scaling");
        let defaults = properties(&format!("d|X={rest}; d|Y={rest}; d|Z={rest}"));
        let value = self.add("AnimationCurveNode", "AnimCurveNode::", "", &defaults);
        self.connect(value, Self::LAYER);
        self.connections += &format!("C: \"OP\",{value},{node}, \"{property}\"\n");
        for &(axis, flags, keys) in axes {
            let body = array("KeyTime", keys.iter().map(|key| (key.0 * TICKS_PER_S) as i64))
                + &array("KeyValueFloat", keys.iter().map(|key| key.1))
                + &array("KeyAttrFlags", [flags])
                + &array("KeyAttrDataFloat", [0; 4])
                + &array("KeyAttrRefCount", [keys.len()]);
            let curve = self.add("AnimationCurve", "AnimCurve::", "", &body);
            self.connections += &format!("C: \"OP\",{curve},{value}, \"d|{axis}\"\n");
        }
    }

    fn text(&self) -> String {
        let Self { settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\n{}}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n",
            properties(settings)
        )
    }

    fn model(&self) -> Model {
        from_bytes(self.text().as_bytes()).unwrap()
    }
}
