//! Colours, textures and transparency.

use std::io::Cursor;

use glam::{Vec2, Vec4};

use super::*;
use crate::import::collada::parse::effect::path_of;
use crate::model::{AlphaMode, Wrap};

const PIXEL: [u8; 4] = [10, 20, 30, 255];

fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, PIXEL.into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A triangle with two sets of coordinates, of which the second is bound to the symbol `second`.
fn painted(image: &str, params: &str, shader: &str) -> String {
    let sources = [source("points", 3, "0 0 0  1 0 0  0 1 0"), source("a", 2, "0.25 0"), source("b", 2, "0.75 0")];
    let geometry = geometry(&format!(
        "{}<triangles material='s'><input semantic='VERTEX' source='#v'/><input semantic='TEXCOORD' source='#a' offset='1' set='0'/>\
         <input semantic='TEXCOORD' source='#b' offset='1' set='1'/><p>0 0 1 0 2 0</p></triangles>",
        sources.concat()
    ));
    document(
        &format!(
            "{geometry}<library_images><image id='i'>{image}</image></library_images><library_effects><effect id='e'>\
             <profile_COMMON>{params}<technique>{shader}</technique></profile_COMMON></effect></library_effects>\
             <library_materials><material id='m'><instance_effect url='#e'/></material></library_materials>"
        ),
        "<node><instance_geometry url='#g'><bind_material><technique_common><instance_material symbol='s' target='#m'>\
         <bind_vertex_input semantic='second' input_set='1'/></instance_material></technique_common></bind_material>\
         </instance_geometry></node>",
    )
}

fn textured(name: &str) -> String {
    format!("<phong><diffuse><texture texture='{name}' texcoord='second'/></diffuse></phong>")
}

#[test]
fn a_texture_file_is_found_through_its_sampler_and_surface_or_directly() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my skin.png"), png()).unwrap();
    let params = "<newparam sid='surface'><surface><init_from>i</init_from></surface></newparam>\
        <newparam sid='sampler'><sampler2D><source>surface</source><wrap_t>CLAMP</wrap_t></sampler2D></newparam>";
    for (name, wrap_t) in [("sampler", Wrap::Clamp), ("i", Wrap::Repeat)] {
        let path = folder.path().join("model.dae");
        std::fs::write(&path, painted("<init_from>file://my%20skin.png</init_from>", params, &textured(name))).unwrap();
        let model = crate::import::open(path).unwrap();
        assert_eq!(model.images()[0].rgba[..], PIXEL);
        assert_eq!(model.materials()[0].base_texture.as_ref().unwrap().wrap, [Wrap::Repeat, wrap_t]);
        assert_eq!(model.meshes()[0].uvs[0], Vec2::new(0.75, 1.0));
    }
}

#[test]
fn an_image_can_be_embedded_in_hexadecimal() {
    let hex = png().iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ");
    let params = "<newparam sid='sampler'><sampler2D><instance_image url='#i'/></sampler2D></newparam>";
    let model = open(&painted(&format!("<init_from><hex>{hex}</hex></init_from>"), params, &textured("sampler")));
    assert_eq!(model.images()[0].rgba[..], PIXEL);
    assert_eq!(codes(&open(&painted("", "", &textured("nothing")))), ["missing-texture"]);
}

#[test]
fn file_uris_become_paths() {
    let uris =
        ["file:///C:/art/a%20b.png", "file:///art/a.png", "file://localhost/a.png", "FILE://..\\a.png", "50%.png"];
    assert_eq!(uris.map(path_of), ["C:/art/a b.png", "/art/a.png", "/a.png", "..\\a.png", "50%.png"]);
}

#[test]
fn opacity_follows_the_mode_but_nothing_is_made_invisible() {
    for (mode, color, factor, wanted) in [
        ("A_ONE", "0 0 0 0.5", 0.5, 0.25),
        ("RGB_ZERO", "1 1 1 1", 0.25, 0.75),
        ("RGB_ZERO", "0 0 0 1", 1.0, 1.0),
        ("A_ONE", "1 1 1 1", 0.0, 1.0),
    ] {
        let shader = format!(
            "<blinn><transparent opaque='{mode}'><color>{color}</color></transparent>\
             <transparency><float>{factor}</float></transparency></blinn>"
        );
        let material = open(&painted("", "", &shader)).materials()[0].clone();
        assert!((material.base_color.w - wanted).abs() < 1e-5, "{mode} {color} {factor}");
        assert_eq!(material.alpha, if wanted < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque });
    }
}

#[test]
fn a_constant_shader_is_unlit_and_colours_are_decoded_from_srgb() {
    let params = "<newparam sid='tint'><float4>1 0.5 0 1</float4></newparam>";
    let shader =
        "<constant><emission><param ref='tint'/></emission></constant><extra><double_sided>1</double_sided></extra>";
    let material = open(&painted("", params, shader)).materials()[0].clone();
    assert!(material.unlit && material.double_sided);
    assert!(material.base_color.abs_diff_eq(Vec4::new(1.0, 0.21404, 0.0, 1.0), 1e-5));
}

#[test]
fn a_highlight_sets_roughness_and_emission_does_not_wash_out_a_colour() {
    let shader = "<phong><emission><color>0.5 0.5 0.5 1</color></emission><diffuse><color>1 0 0 1</color></diffuse>\
        <specular><color>1 1 1 1</color></specular><shininess><float>30</float></shininess></phong>";
    let model = crate::import::from_bytes(painted("", "", shader).as_bytes()).unwrap();
    let material = &model.materials()[0];
    assert_eq!((material.metallic, material.emissive), (0.0, glam::Vec3::ZERO));
    assert!((material.roughness - 0.5).abs() < 1e-6);
}
