//! Small documents, and what they should come to, worked by hand.

mod animation;
mod damage;
mod geometry;
mod materials;
mod rigs;

use glam::Vec3;

use crate::fixtures::palette_at;
use crate::import::from_bytes;
use crate::model::Model;

const ARM: &str = include_str!("../../../../tests/fixtures/dae/arm.dae");

/// The arm, with each piece of text replaced by another.
#[track_caller]
fn arm_with(edits: &[(&str, &str)]) -> String {
    let mut text = ARM.to_owned();
    for (old, new) in edits {
        assert!(text.contains(old), "the arm has no {old}");
        text = text.replace(old, new);
    }
    text
}

fn document(libraries: &str, nodes: &str) -> String {
    format!(
        "<COLLADA>{libraries}<library_visual_scenes><visual_scene>{nodes}</visual_scene></library_visual_scenes></COLLADA>"
    )
}

fn source(id: &str, stride: usize, numbers: &str) -> String {
    let count = numbers.split_whitespace().count() / stride;
    format!(
        "<source id='{id}'><float_array id='{id}-array'>{numbers}</float_array><technique_common>\
         <accessor source='#{id}-array' count='{count}' stride='{stride}'/></technique_common></source>"
    )
}

/// A library with the geometry `g`, whose vertices are `v` and whose points come from the source `points`.
fn geometry(content: &str) -> String {
    format!(
        "<library_geometries><geometry id='g'><mesh><vertices id='v'><input semantic='POSITION' source='#points'/>\
         </vertices>{content}</mesh></geometry></library_geometries>"
    )
}

#[track_caller]
fn open(text: &str) -> Model {
    from_bytes(text.as_bytes()).unwrap()
}

#[track_caller]
fn refusal(text: &str) -> String {
    from_bytes(text.as_bytes()).map(drop).unwrap_err().to_string()
}

fn codes(model: &Model) -> Vec<&str> {
    model.findings().iter().map(|finding| finding.code).collect()
}

/// Where the last node puts a point, in the first clip or at rest.
fn carried(model: &Model, time_s: Option<f32>, point: [f32; 3]) -> Vec3 {
    palette_at(model, time_s).model_from_nodes().last().unwrap().transform_point3(point.into())
}
