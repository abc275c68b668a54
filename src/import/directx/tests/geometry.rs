//! Syntax, frames, meshes, skins and materials.

use glam::{Vec2, Vec3, Vec4};

use super::{ARM, TRIANGLE, arm_with, codes, encode, models, open};
use crate::fixtures::{assert_near, vertices_at};
use crate::import::{self, from_bytes};
use crate::model::{AlphaMode, MaterialId, NodeId};

#[test]
fn a_mesh_is_mirrored_with_its_attributes_and_faces_its_normals() {
    for model in models(ARM) {
        let nodes: Vec<_> = model.nodes().iter().map(|node| (node.name.as_str(), node.parent)).collect();
        assert_eq!(nodes, [("upper", None), ("lower-arm", Some(NodeId(0))), ("", None)]);
        let mesh = &model.meshes()[0];
        assert_eq!(mesh.indices, [0, 3, 2, 0, 2, 1]);
        assert_eq!((mesh.positions[2], mesh.uvs[2]), (Vec3::new(3.0, 1.0, -1.0), Vec2::X));
        assert_near(mesh.normals[2], [0.0, 0.6, 0.8]);
        assert_near(mesh.normals[3], Vec3::Z);
        assert_near(mesh.colors[2].truncate(), [1.0, 0.21404, 0.0]);
        assert_eq!(mesh.colors[0], Vec4::ONE);
        let material = &model.materials()[0];
        assert!(material.base_color.abs_diff_eq(Vec4::new(0.21404, 0.0, 0.0, 0.25), 1e-4));
        assert_eq!((material.alpha, mesh.surfaces[0].material), (AlphaMode::Blend, Some(MaterialId(0))));
    }
}

#[test]
fn only_a_vertex_without_weights_follows_the_frame_that_holds_a_skin() {
    for model in models(ARM) {
        let wanted = [[0.0, 0.0, -1.0], [0.0, 6.0, -1.0], [3.0, 1.0, -1.0], [3.0, 0.0, -1.0]].map(Vec3::from);
        assert_eq!(vertices_at(&model, 0, None), wanted);
        assert_eq!(codes(&model), ["unweighted-vertex"]);
    }
}

#[test]
fn weights_on_a_missing_frame_go_to_the_others() {
    let model = open(&arm_with("\"upper\"", "\"gone\""));
    assert_near(vertices_at(&model, 0, Some(2.0))[2], [1.0, 1.0, -3.0]);
    assert!(codes(&model).contains(&"missing-joint"));
}

#[test]
fn a_vertex_keeps_six_influences() {
    let shift = |x: usize| format!("1.0,0.0,0.0,0.0, 0.0,1.0,0.0,0.0, 0.0,0.0,1.0,0.0, {x}.0,0.0,0.0,1.0");
    let frames: String = (0..6).map(|n| format!("Frame b{n} {{}}")).collect();
    let bones: String = (0..6).map(|n| format!("SkinWeights {{ \"b{n}\"; 1; 0; 0.16667; {} }}", shift(n))).collect();
    for model in models(&format!("{frames} Mesh {{ {TRIANGLE} {bones} }}")) {
        assert_near(vertices_at(&model, 0, None)[0], [2.5, 0.0, 0.0]);
    }
}

#[test]
fn references_share_a_rigid_mesh_and_adopt_a_frame() {
    let turn = "0.0,0.0,-1.0,0.0, 0.0,1.0,0.0,0.0, 1.0,0.0,0.0,0.0, 0.0,0.0,4.0,1.0";
    let body = format!(
        "Frame a {{ {{ m }} }} Frame b {{ {{ m }} }} Frame c {{ FrameTransformMatrix {{ {turn} }} {{ b }} }}
         Mesh m {{ {TRIANGLE} }}"
    );
    for model in models(&body) {
        assert_eq!((model.meshes().len(), model.parts().len()), (1, 2));
        assert_near(vertices_at(&model, 0, None)[2], Vec3::X);
        assert_near(vertices_at(&model, 1, None)[2], [0.0, 0.0, -3.0]);
        assert_near(model.meshes()[0].normals[0], Vec3::Z);
    }
    assert_eq!(codes(&open("Frame a { Frame b {} } Frame c { {b} }")), ["not-read"]);
}

#[test]
fn declared_attributes_are_found_among_others() {
    let bits = |floats: &[f32]| floats.iter().map(|float| format!("{},", float.to_bits())).collect::<String>();
    let row = format!("{} {} {}", bits(&[9.0, 9.0, 9.0, 0.25, 0.75]), 0xff00_00ffu32, bits(&[0.6, 0.0, -0.8]));
    let elements = "4; 2;0;6;0;, 1;0;5;0;, 4;0;10;0;, 2;0;3;0;;";
    for model in models(&format!("Mesh {{ {TRIANGLE} DeclData {{ {elements} 27; {} }} }}", row.repeat(3))) {
        let mesh = &model.meshes()[0];
        assert_eq!(mesh.uvs[2], Vec2::new(0.25, 0.75));
        assert_near(mesh.colors[2].truncate(), Vec3::Z);
        assert_near(mesh.normals[2], [0.6, 0.0, 0.8]);
    }
}

#[test]
fn the_last_material_index_stands_for_the_remaining_faces() {
    let faces = TRIANGLE.replace("1; 3;0,1,2;;", "3; 3;0,1,2;, 3;0,1,2;, 3;0,1,2;;");
    let inline = "Material blue { 0.0;0.0;1.0;1.0;; 1.0; 0.0;0.0;0.0;; 0.0;0.0;0.0;; TextureFileName { \"\"; } }";
    for model in models(&format!("Mesh {{ {faces} MeshMaterialList {{ 2; 2; 0,1;; {{ gone }} {inline} }} }}")) {
        let surfaces: Vec<_> = model.meshes()[0].surfaces.iter().map(|it| (it.indices.clone(), it.material)).collect();
        assert_eq!(surfaces, [(0..3, None), (3..9, Some(MaterialId(0)))]);
        assert_eq!((codes(&model), model.images().len()), (vec!["missing-materials"], 0));
    }
}

#[test]
fn a_texture_is_found_beside_the_model_and_its_holes_are_cut_out() {
    let folder = tempfile::tempdir().unwrap();
    let pixels = [9, 8, 7, 255, 0, 0, 0, 0];
    image::save_buffer(folder.path().join("new.png"), &pixels, 2, 1, image::ColorType::Rgba8).unwrap();
    for written in [r"C:\art\NEW.PNG", r".\\maps\\new.png"] {
        let material = format!("0.0;0.0;0.0;1.0;; 8.0; TextureFilename {{ \"{written}\"; }}");
        for bytes in encode::all(&arm_with("0.5; 0.0; 0.0; 0.25;; 8.0;", &material)) {
            let path = folder.path().join("arm.X");
            std::fs::write(&path, bytes).unwrap();
            let model = import::open(path).unwrap();
            let material = &model.materials()[0];
            assert_eq!(*model.images()[0].rgba, pixels);
            assert_eq!((material.base_color, material.alpha), (Vec4::ONE, AlphaMode::Mask(0.5)));
        }
    }
}

#[test]
fn text_needs_no_white_space_and_takes_numbers_and_names_as_exporters_spell_them() {
    let model =
        open("Frame 01 Left arm{Mesh{3;1e1;+.5;-2.;;,0.12345678901234567890;0;0//x\n;-1.#IND00;0;0;1;3;0,1,2}}}\0");
    assert_eq!(model.parts()[0].name, "01 Left arm");
    assert_eq!(model.meshes()[0].positions[..2], [Vec3::new(10.0, 0.5, 2.0), Vec3::new(0.123_456_79, 0.0, 0.0)]);
    assert_eq!(codes(&model), ["non-finite"]);
    let marked = [&b"\xef\xbb\xbf"[..], &encode::text(ARM)].concat();
    assert_eq!(from_bytes(&marked).unwrap().nodes().len(), 3);
}

#[test]
fn full_blocks_unpack_with_the_window_before_them() {
    let body: String = (0..9000).map(|n| format!("Frame bone{} {{}}\n", n % 1500)).collect();
    let model = from_bytes(&encode::mszip(&encode::text(&body), 1 << 15)).unwrap();
    assert!(model.nodes().iter().map(|node| node.name.clone()).eq((0..9000).map(|n| format!("bone{}", n % 1500))));
}

#[test]
fn a_highlight_sets_roughness_and_a_dark_material_may_glow() {
    let material = "Material { 0.0;0.0;0.0;1.0;; 30.0; 1.0;1.0;1.0;; 0.0;1.0;0.0;; }";
    for model in models(&format!("Mesh {{ {TRIANGLE} MeshMaterialList {{ 1; 1; 0;; {material} }} }}")) {
        let material = &model.materials()[0];
        assert_near(material.emissive, Vec3::Y);
        assert!((material.roughness - 0.5).abs() < 1e-6 && material.metallic == 0.0);
    }
}
