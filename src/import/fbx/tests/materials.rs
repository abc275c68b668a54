//! What is clear, and what is metal.

use super::{Scene, TOP, properties};
use crate::import::{from_bytes, open};
use crate::model::{AlphaMode, Model};

/// A triangle whose material has these properties.
fn painted(list: &str) -> Scene {
    let mut scene = Scene::new();
    let node = scene.node("visor", TOP, "");
    scene.triangle(&[node]);
    let material = scene.add("Material", "Material::glass", "", &properties(list));
    scene.connect(material, node);
    scene
}

/// An OBJ triangle with a red base texture, and these options and pixels for its opacity map.
fn with_opacity_map(options: &str, pixels: [[u8; 4]; 2]) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    image::save_buffer(path("red.png"), &[200, 0, 0], 1, 1, image::ColorType::Rgb8).unwrap();
    image::save_buffer(path("holes.png"), pixels.as_flattened(), 2, 1, image::ColorType::Rgba8).unwrap();
    std::fs::write(path("a.mtl"), format!("newmtl hair\nmap_Kd red.png\nmap_d {options} holes.png\n")).unwrap();
    std::fs::write(path("a.obj"), "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl hair\nf 1 2 3\n").unwrap();
    open(path("a.obj")).unwrap()
}

#[test]
fn a_transparency_factor_counts_alone_and_is_scaled_by_a_colour() {
    for (list, opacity) in [
        ("TransparencyFactor=0.75", 0.25),
        ("TransparencyFactor=0.5; TransparentColor=0.5,0.5,0.5", 0.75),
        ("TransparencyFactor=0.75; TransparentColor=0,0,0", 1.0),
        ("TransparencyFactor=1", 1.0),
    ] {
        let model = from_bytes(painted(list).text().as_bytes()).unwrap();
        let material = &model.materials()[0];
        assert_eq!((material.base_color.w, material.alpha == AlphaMode::Blend), (opacity, opacity < 1.0), "{list}");
    }
}

#[test]
fn an_opacity_map_becomes_the_alpha_of_the_base_texture() {
    for (pixels, alphas, mode) in [
        ([[0, 0, 0, 255], [255; 4]], [0, 255], AlphaMode::Mask(0.5)),
        ([[255, 255, 255, 0], [0, 0, 0, 255]], [0, 255], AlphaMode::Mask(0.5)),
        ([[90, 90, 90, 255], [255; 4]], [90, 255], AlphaMode::Blend),
    ] {
        let model = with_opacity_map("", pixels);
        let material = &model.materials()[0];
        let image = &model.images()[material.base_texture.as_ref().unwrap().image.0];
        assert_eq!((&image.rgba[..], material.alpha), (alphas.map(|it| [200, 0, 0, it]).as_flattened(), mode));
    }
    let model = with_opacity_map("-s 2 2 1", [[0, 0, 0, 255], [255; 4]]);
    assert_eq!((super::codes(&model), model.materials()[0].alpha), (vec!["not-read"], AlphaMode::Opaque));
}

#[test]
fn reflection_is_metal_only_in_a_file_from_blender() {
    let text = painted("ReflectionFactor=0.75; Shininess=25").text();
    let from_blender = text.replace("FBXVersion", "Creator: \"Blender (stable FBX IO) - 2.93.1 - 4.22.0\"\nFBXVersion");
    let [other, blender] = [text, from_blender].map(|it| from_bytes(it.as_bytes()).unwrap().materials()[0].clone());
    assert_eq!((other.metallic, blender.metallic, blender.roughness), (0.0, 0.75, 0.5));
}
