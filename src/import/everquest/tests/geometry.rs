//! Meshes, and how they follow bones.

use glam::{Vec2, vec2, vec3};

use super::*;
use crate::model::{NodeId, Pose};

#[test]
fn a_triangle_is_turned_to_y_up_and_rewound() {
    let model = open(&prop(Writer::default(), &Shape { centre: [1.0, 2.0, 3.0], ..Shape::triangle(0, 0) }));
    let mesh = &model.meshes()[0];
    assert_eq!(mesh.positions, [vec3(1.0, 3.0, -2.0), vec3(1.0, 4.0, -2.0), vec3(1.0, 3.0, -3.0)]);
    assert_eq!(mesh.indices, [0, 2, 1]);
    assert_all_near(&mesh.normals, &[Vec3::X; 3]);
    assert_eq!(mesh.uvs, [Vec2::ZERO, Vec2::Y, vec2(2.0, 0.0)]);
}

#[test]
fn the_new_version_has_float_uvs_and_attributes_may_fall_short() {
    let mut wld = Writer::default();
    wld.new_version = true;
    let shape = Shape { uvs: (1, floats(&[0.25, -3.0])), normals: Vec::new(), ..Shape::triangle(0, 0) };
    let model = open(&prop(wld, &shape));
    assert_eq!(model.meshes()[0].uvs, [vec2(0.25, -3.0), Vec2::ZERO, Vec2::ZERO]);
    assert!(model.meshes()[0].normals.is_empty());
}

#[test]
fn a_triangle_spans_pieces_and_an_unused_vertex_is_dropped() {
    let mut wld = Writer::default();
    let mut shape = Shape { pieces: vec![[1, 1], [0, 0], [3, 2]], ..Shape::triangle(0, 0) };
    shape.positions.push([900, 0, 0]);
    let skin = wld.mesh("", &shape);
    wld.character("BAT", &[skin]);
    wld.track("L01BATHE_TRACK", 0, &[shift(5, 0, 0)]);
    let model = open(&wld);
    let rest = [vec3(0.0, 1.0, 0.0), vec3(0.0, 4.0, 0.0), vec3(0.0, 3.0, -1.0)];
    assert_all_near(&vertices_at(&model, 0, None), &rest);
    assert_all_near(&vertices_at(&model, 0, Some(0.0)), &[rest[0], vec3(5.0, 2.0, 0.0), vec3(5.0, 1.0, -1.0)]);
    assert_near(Pose::bind(&model).local(NodeId(2)).translation, [0.0, 2.0, 0.0]);
}

#[test]
fn children_inherit_scale_and_rotation_in_both_key_forms() {
    // A quarter turn about Z, twice the size, and 1 along X.
    let packed = [words(&[8, 1]), shorts(&[11585, 0, 0, 11585, 256, 0, 0, 512])].concat();
    let float = [words(&[0, 1]), floats(&[2.0, 1.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.5])].concat();
    for key in [packed, float] {
        let mut wld = Writer::default();
        let root = wld.add(0x12, "", &key);
        let root = wld.add(0x13, "", &words(&[root, 0]));
        let (child, skin) = (wld.track("", 0, &[shift(3, 0, 0)]), wld.mesh("", &Shape::triangle(0, 1)));
        wld.skeleton("BAT", &[("", root, 0, &[1]), ("", child, 0, &[])], &[skin]);
        let wanted = [vec3(1.0, 0.0, -6.0), vec3(1.0, 2.0, -6.0), vec3(-1.0, 0.0, -6.0)];
        let model = open(&wld);
        assert_all_near(&vertices_at(&model, 0, None), &wanted);
        assert_near(model.meshes()[0].normals[0], -Vec3::Z);
    }
}

#[test]
fn a_bone_that_rests_at_scale_zero_with_no_rotation_can_grow() {
    let mut wld = Writer::default();
    let (root, skin) = (wld.track("BAT_TRACK", 0, &[[0; 8]]), wld.mesh("", &Shape::triangle(0, 0)));
    wld.skeleton("BAT", &[("", root, 0, &[])], &[skin]);
    wld.track("L01BAT_TRACK", 0, &[[0, 0, 0, 0, 0, 0, 0, 256]]);
    let model = open(&wld);
    assert_all_near(&vertices_at(&model, 0, None), &[Vec3::ZERO; 3]);
    assert_all_near(&vertices_at(&model, 0, Some(0.0)), &[Vec3::ZERO, Vec3::Y, -Vec3::Z]);
}

#[test]
fn an_attached_mesh_follows_its_bone_and_other_attachments_are_skipped() {
    let mut wld = Writer::default();
    let (track, mesh) = (wld.track("", 0, &[shift(2, 0, 0)]), wld.mesh("AXE", &Shape::triangle(0, 0)));
    let (particles, name) = (wld.add(0x34, "", &[]), wld.name("ELSEWHERE"));
    // The bone that carries it comes before its parent.
    wld.skeleton("BAT", &[("", 0, particles, &[2]), ("", track, mesh, &[]), ("", track, name, &[1])], &[]);
    let model = open(&wld);
    assert_eq!(part_names(&model), ["AXE"]);
    assert_near(vertices_at(&model, 0, None)[1], [4.0, 1.0, 0.0]);
}

#[test]
fn the_older_mesh_has_optional_lists_and_an_optional_centre() {
    for (flags, x) in [(0xE01, 5.0), (0xE00, 0.0)] {
        let mut wld = Writer::default();
        let materials = ["A", "B"].map(|name| wld.material(name, OPAQUE, ""));
        let palette = wld.palette(&materials);
        let fields = [
            words(&[flags, 3, 1, 1, 1, 1, 1, 1, palette, 0, 0, 0]),
            floats(&[5.0, 0.0, 0.0, 9.0]),
            floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.5, 0.0, 1.0, 0.0]),
            floats(&[0.5, 0.25, 0.0, 1.0, 0.0]),
            words(&[-1]),
            shorts(&[0, 9, 9, 9, 9, 0, 1, 2]),
            vec![0xFF; 12],
            shorts(&[3, 2]),
            words(&[1, 9, 2, 9, 9, 1]),
            shorts(&[1, 1]),
        ];
        let mesh = wld.add(0x2C, "", &fields.concat());
        let skin = wld.add(0x2D, "", &words(&[mesh, 0]));
        wld.character("BAT", &[skin]);
        let model = open(&wld);
        assert_all_near(&vertices_at(&model, 0, None), &[vec3(x, 3.0, 0.0), vec3(x, 4.5, 0.0), vec3(x, 3.0, -1.0)]);
        assert_eq!((model.meshes()[0].uvs[0], model.meshes()[0].normals[0]), (vec2(0.5, 0.25), -Vec3::Z));
        assert_eq!(model.materials()[0].name, "B");
    }
}
