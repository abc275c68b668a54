//! Physical values, maps, second coordinates and tangents.

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::File;
use crate::fixtures::assert_near;
use crate::import::Builder;
use crate::import::texture::tests::encoded;
use crate::model::{Influence, MorphDelta, MorphTarget, Texture};

/// Two triangles that face +Z and share the edge x = 0, across which U is mirrored. Texture 0 has these pixels in a
/// row, and texture 1 is missing.
fn painted(material: Value, rgba: &[u8]) -> File {
    let mut file = File::triangle();
    let image = image::RgbaImage::from_raw(rgba.len() as u32 / 4, 1, rgba.to_vec()).unwrap();
    file.json["images"] =
        json!([{"bufferView": file.view(&encoded(image, image::ImageFormat::Png))}, {"uri": "gone.png"}]);
    file.json["textures"] = json!([{"source": 0}, {"source": 1}]);
    file.json["materials"] = json!([material]);
    *file.primitive() = json!({"material": 0, "indices": file.accessor(5121, 1, 6, &[0, 2, 1, 0, 1, 3]), "attributes": {
        "POSITION": file.floats(3, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0]),
        "NORMAL": file.floats(3, &[0.0, 0.0, 1.0].repeat(4)),
        "TEXCOORD_0": file.floats(2, &[0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]),
        "TEXCOORD_1": file.floats(2, &[0.25; 8]),
    }});
    file
}

#[test]
fn factors_maps_and_second_coordinates_are_read() {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "roughnessFactor": 7, "metallicFactor": 0.25},
        "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
        "emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    });
    let model = painted(material, &[255; 4]).model();
    let (material, mesh) = (&model.materials()[0], &model.meshes()[0]);
    assert_eq!((material.metallic, material.roughness, material.occlusion_strength), (0.25, 1.0, 0.5));
    assert_eq!(material.emissive, Vec3::new(4.0, 2.0, 0.0));
    assert_eq!(material.textures().map(|it| it.uses_second_uvs).collect::<Vec<_>>(), [false, true]);
    assert_eq!((&mesh.second_uvs[..], mesh.tangents.len()), (&[Vec2::splat(0.25); 4][..], 0));
}

#[test]
fn tangents_are_kept_or_else_made_with_a_split_at_a_mirror() {
    let mut file = painted(json!({"normalTexture": {"index": 0, "scale": 2}}), &[255; 4]);
    let mut builder = Builder::from(file.model());
    assert_eq!(builder.materials[0].normal_scale, 2.0);
    let mesh = &mut builder.meshes[0];
    let corners: Vec<Vec4> = mesh.indices.iter().map(|&vertex| mesh.tangents[vertex as usize]).collect();
    assert_eq!(corners, [[Vec4::X + Vec4::W; 3], [-Vec4::X - Vec4::W; 3]].concat());
    assert_eq!(mesh.indices, [0, 2, 1, 4, 5, 3]);

    // A copy moves as its original does.
    (mesh.tangents, mesh.indices) = (Vec::new(), vec![0, 2, 1, 0, 1, 3]);
    mesh.morphs = vec![MorphTarget::new("lift", vec![MorphDelta::new(1, Vec3::Y, Vec3::ZERO)])];
    (0..6).for_each(|vertex| mesh.influences.push([Influence { joint: (vertex == 1).into(), weight: 1.0 }]));
    let joint = (crate::model::NodeId(0), glam::Affine3A::IDENTITY);
    builder.skins.push(crate::model::Skin::new([joint; 2]));
    builder.parts[0].skin = Some(crate::model::SkinId(0));
    let model = builder.build().unwrap();
    let mesh = &model.meshes()[0];
    assert_eq!(mesh.morphs[0].deltas.iter().map(|it| it.vertex).collect::<Vec<_>>(), [1, 5]);
    assert_eq!([4, 5].map(|vertex| mesh.influences.of(vertex)[0].joint), [0, 1]);

    file.primitive()["attributes"]["TANGENT"] = file.floats(4, &[0.0, 2.0, 0.0, -1.0].repeat(4)).into();
    assert_eq!(file.model().meshes()[0].tangents, [Vec4::Y - Vec4::W; 4]);
}

#[test]
fn missing_maps_and_broken_numbers_leave_a_plain_surface() {
    let gone = json!({"index": 1});
    let material = json!({
        "pbrMetallicRoughness": {"metallicRoughnessTexture": gone}, "normalTexture": gone, "occlusionTexture": gone,
        "emissiveTexture": gone, "emissiveFactor": [1, 1, 1],
    });
    let mut builder = Builder::from(painted(material, &[255; 4]).model());
    let material = &mut builder.materials[0];
    assert_eq!((material.textures().count(), material.metallic, material.emissive), (0, 0.0, Vec3::ZERO));
    (material.metallic, material.emissive) = (f32::NAN, Vec3::INFINITY);
    let model = builder.build().unwrap();
    assert_eq!((model.materials()[0].metallic, model.materials()[0].emissive), (0.0, Vec3::ZERO));
    assert_eq!(model.findings().iter().map(|it| it.code).collect::<Vec<_>>(), ["non-finite", "missing-texture"]);
}

#[test]
fn specular_glossiness_is_metal_only_where_it_mirrors_like_one() {
    let glossy = |values: Value| {
        let material = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": values}});
        painted(material, &[255, 188, 0, 204, 0, 0, 0, 51]).model()
    };
    let paint = glossy(
        json!({"diffuseFactor": [0.5, 0, 0, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.75}),
    );
    let material = &paint.materials()[0];
    assert_near(material.base_color.truncate(), [0.5, 0.0, 0.0]);
    assert!(material.metallic < 1e-4 && material.roughness == 0.25);

    let gilded = glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}}));
    let pixels = |texture: &Option<Texture>| gilded.images()[texture.as_ref().unwrap().image.0].rgba.to_vec();
    assert_eq!(pixels(&gilded.materials()[0].base_texture), [255, 188, 0, 255, 0, 0, 0, 255]);
    assert_eq!(pixels(&gilded.materials()[0].metallic_roughness_texture), [255, 51, 255, 255, 255, 204, 0, 255]);
}
