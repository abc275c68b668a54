//! Primitives and accessors.

use glam::{Vec2, Vec3, Vec4};

use super::*;
use crate::model::Mesh;

const VERTEX: &str = "<input semantic='VERTEX' source='#v' offset='0'/>";

fn mesh(content: &str) -> Mesh {
    open(&document(&geometry(content), "<node><instance_geometry url='#g'/></node>")).meshes()[0].clone()
}

/// Signed, as seen from +Z.
fn area(mesh: &Mesh) -> f32 {
    let triangles = mesh.indices.as_chunks::<3>().0.iter().map(|it| it.map(|at| mesh.positions[at as usize]));
    triangles.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum()
}

#[test]
fn every_kind_of_primitive_covers_its_area_and_faces_the_same_way() {
    let points = source("points", 3, "0 0 0  3 0 0  3 3 0  0 3 0  1 1 0  2 1 0  2 2 0  1 2 0");
    for (tag, lists, wanted) in [
        ("triangles", "<p>0 1 2 0 2 3</p>", 9.0),
        ("polylist", "<vcount>4 3</vcount><p>0 1 2 3 4 5 6</p>", 9.5),
        ("polygons", "<p>0 1 2 3</p><p>4 5 6</p>", 9.5),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph><p>4 5 6</p>", 8.5),
        ("trifans", "<p>0 1 2 3</p><p>4 5 6</p>", 9.5),
        ("tristrips", "<p>0 1 3 2</p><p>4 5 6</p>", 9.5),
    ] {
        assert_eq!(area(&mesh(&format!("{points}<{tag}>{VERTEX}{lists}</{tag}>"))), wanted, "{tag} {lists}");
    }
}

#[test]
fn an_accessor_skips_its_offset_its_unnamed_params_and_the_rest_of_its_stride() {
    let points = "<source id='points'><float_array id='a'>9 9  1 9 2 3 9  4 9 5 6 9 <!-- last --> 7 9 8 0</float_array>\
        <technique_common><accessor source='#a' offset='2' stride='5' count='3'>\
        <param name='X'/><param/><param name='Y'/><param name='Z'/></accessor></technique_common></source>";
    let mesh = mesh(&format!("{points}<triangles>{VERTEX}<p>0 1 2</p></triangles>"));
    assert_eq!(mesh.positions, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 0.0]].map(Vec3::from));
}

#[test]
fn corners_index_each_attribute_at_its_own_offset() {
    let sources = [
        source("points", 3, "0 0 0  1 0 0  0 1 0"),
        source("n", 3, "1 0 0  0 1 0"),
        source("uv", 2, "0 0  0.5 0.25"),
        source("c", 3, "1 1 1  1 0 0"),
    ];
    let mesh = mesh(&format!(
        "{}<triangles>{VERTEX}<input semantic='NORMAL' source='#n' offset='1'/><input semantic='COLOR' source='#c' offset='1'/>\
         <input semantic='TEXCOORD' source='#uv' offset='3'/><p>0 0 9 1  1 1 9 0  2 0 9 -1</p></triangles>",
        sources.concat()
    ));
    assert_eq!(mesh.normals, [Vec3::X, Vec3::Y, Vec3::X]);
    assert_eq!(mesh.uvs, [Vec2::new(0.5, 0.75), Vec2::Y, Vec2::ZERO]);
    assert_eq!(mesh.colors[1], Vec4::new(1.0, 0.0, 0.0, 1.0));
}

#[test]
fn geometry_with_no_scene_is_shown_and_lines_are_a_note() {
    let points = source("points", 3, "0 0 0  1 0 0  0 1 0");
    let content = format!("{points}<triangles>{VERTEX}<p>0 1 2</p></triangles><lines>{VERTEX}<p>0 1</p></lines>");
    let model = open(&format!("<COLLADA>{}</COLLADA>", geometry(&content)));
    assert_eq!((area(&model.meshes()[0]), codes(&model), model.nodes()[0].helper), (0.5, vec!["not-shown"], true));
}
