//! The files in `tests/fixtures`.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec4};

use super::*;
use crate::fixtures::{assert_all_near, assert_near, vertices_at};
use crate::import::open;
use crate::model::{AlphaMode, Skinning, Wrap};

#[test]
fn takes_keep_their_names_ranges_and_rate() {
    let model = open(fixture("fbx/arm.fbx")).unwrap();
    let clips: Vec<_> =
        model.clips().iter().map(|it| (&*it.name, it.duration_s, it.frame_rate, it.channels.len())).collect();
    assert_eq!(clips, [("bend", 1.0, 24.0, 3), ("empty", 0.0, 24.0, 0)]);
    assert_eq!(codes(&model), ["missing-texture", "keys-outside-take"]);
    assert!(model.findings()[1].message.ends_with("from 1.000 s to 2.000 s, which leaves out 1 key."));
}

#[test]
fn a_skin_follows_its_joints_and_a_shape_passes_through_its_in_between() {
    let model = open(fixture("fbx/arm.fbx")).unwrap();
    assert_eq!(model.skinning(), Skinning::DualQuaternion);
    assert_eq!(model.meshes()[0].morphs.iter().map(|it| &it.name).collect::<Vec<_>>(), ["puff (50%)", "puff"]);
    assert_near(vertices_at(&model, 0, Some(0.5))[1], [1.0 + FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]);
    assert_near(vertices_at(&model, 0, Some(1.0))[1], [1.0, 1.0, 0.0]);
    for (time_s, y, z) in [(0.0, 1.0, 0.0), (0.25, 1.0, 0.5), (0.5, 1.0, 1.0), (0.75, 1.5, 0.5), (1.0, 2.0, 0.0)] {
        assert_near(vertices_at(&model, 0, Some(time_s))[2], [0.0, y, z]);
    }
}

#[test]
fn a_texture_replaces_the_colour_and_brings_its_own_coordinates() {
    let model = open(fixture("fbx/arm.fbx")).unwrap();
    let (material, mesh) = (&model.materials()[0], &model.meshes()[0]);
    assert_eq!((material.base_color, material.alpha), (Vec4::new(1.0, 1.0, 1.0, 0.75), AlphaMode::Blend));
    let texture = material.base_texture.as_ref().unwrap();
    assert_eq!((texture.wrap, mesh.uvs[0]), ([Wrap::Repeat, Wrap::Clamp], Vec2::new(0.25, 0.75)));
    assert_eq!(texture.image_from_uv.transform_point2(mesh.uvs[0]), Vec2::new(1.0, 0.25));
    assert_near(mesh.colors[0].truncate(), [1.0, 0.214, 0.0]);
}

#[test]
fn a_binary_file_from_blender_has_unscaled_joints_and_its_embedded_texture() {
    let model = from_bytes(&std::fs::read(fixture("fbx/mast.fbx")).unwrap()).unwrap();
    assert_all_near(&vertices_at(&model, 0, Some(0.0)), &[Vec3::ZERO, Vec3::X, Vec3::Y * 2.0]);
    assert_all_near(&vertices_at(&model, 0, Some(1.0)), &[Vec3::ZERO, Vec3::X, Vec3::new(0.0, 1.0, 1.0)]);
    model.nodes().iter().for_each(|node| assert_near(node.rest.scale, Vec3::ONE));
    assert_eq!((&*model.images()[0].rgba, codes(&model)), (&[255, 0, 0, 255, 0, 0, 255, 255][..], vec![]));
}

#[test]
fn an_obj_keeps_its_units_and_finds_its_materials() {
    let model = open(fixture("obj/sign.obj")).unwrap();
    assert_eq!(model.parts().iter().map(|part| &part.name).collect::<Vec<_>>(), ["board", "pane"]);
    let board = &model.meshes()[0];
    let triangles = board.indices.as_chunks::<3>().0.iter().map(|it| it.map(|at| board.positions[at as usize]));
    assert_eq!(triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(), 10.0);
    assert_all_near(&vertices_at(&model, 1, None), &[Vec3::Z, Vec3::X + Vec3::Z, Vec3::Y + Vec3::Z]);

    let [wood, glass] = model.materials() else { panic!("{:?}", model.materials()) };
    assert_eq!((wood.base_color, glass.base_color), (Vec4::ONE, Vec4::new(0.25, 0.5, 1.0, 0.5)));
    let grain = wood.base_texture.as_ref().unwrap();
    assert_eq!(
        (grain.wrap, grain.image_from_uv.transform_point2(board.uvs[0])),
        ([Wrap::Clamp; 2], Vec2::new(1.0, 0.25))
    );
    assert_eq!(codes(&model), ["missing-texture"]);
}

#[test]
fn a_material_library_that_is_missing_or_not_a_file_is_a_finding() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.obj");
    std::fs::write(&path, "mtllib paints.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n").unwrap();
    let message = || open(&path).unwrap().findings()[0].message.clone();
    assert!(message().contains("\"paints.mtl\" could not be read: there is no such file"), "{}", message());
    assert_near(open(&path).unwrap().materials()[0].base_color.truncate(), [0.7; 3]);
    std::fs::create_dir(folder.path().join("paints.mtl")).unwrap();
    assert!(message().contains("this is a folder"), "{}", message());
}

#[test]
fn separate_maps_are_packed_and_a_bump_map_counts_only_if_it_holds_normals() {
    let folder = tempfile::tempdir().unwrap();
    for (name, pixel) in [("rough", [51; 3]), ("metal", [204; 3]), ("normals", [128, 128, 255])] {
        image::save_buffer(folder.path().join(format!("{name}.png")), &pixel, 1, 1, image::ColorType::Rgb8).unwrap();
    }
    let materials = "newmtl new\nmap_Pr rough.png\nmap_Pm metal.png\nbump normals.png\n\
        newmtl old\nKd 1 0 0\nKs 1 1 1\nNs 30\nKe 0.5 0.5 0.5\nbump rough.png\n";
    let mesh = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl new\nf 1 2 3\nusemtl old\nf 3 2 1\n";
    std::fs::write(folder.path().join("a.mtl"), materials).unwrap();
    std::fs::write(folder.path().join("a.obj"), mesh).unwrap();
    let model = open(folder.path().join("a.obj")).unwrap();
    let [new, old] = model.materials() else { panic!("there are two materials") };
    let packed = &model.images()[new.metallic_roughness_texture.as_ref().unwrap().image.0];
    assert_eq!((&packed.rgba[1..3], new.metallic, new.roughness), (&[51, 204][..], 1.0, 1.0));
    assert!(new.normal_texture.is_some() && old.normal_texture.is_none());
    assert!((old.roughness - 0.5).abs() < 1e-6 && old.metallic == 0.0 && old.emissive == glam::Vec3::ZERO);
}
