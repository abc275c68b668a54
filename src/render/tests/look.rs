//! Lighting, maps, blending order and the shadow, against values worked by hand.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use image::RgbImage;

use super::pictures::{assert_pixel, at, draw, draw_with, front_view, painted, rigid, scaled, square, unlit, weighted};
use crate::fixtures::{palette_at, shifted};
use crate::import::Builder;
use crate::model::{
    AlphaMode, Image, ImageId, Material, MaterialId, Mesh, Palette, Pose, Skin, Surface, Texture, Transform,
};
use crate::scene::{LIGHT_BACKGROUND, Quality, Viewpoint};

const SPOT: [f32; 2] = [0.0, 0.3];

fn map() -> Option<Texture> {
    Some(Texture { pixelated: true, ..Texture::new(ImageId(0)) })
}

fn with_image(mesh: Mesh, material: Material, rgba: &[u8]) -> Builder {
    let images = vec![Image::new(rgba.len() as u32 / 4, 1, rgba)];
    Builder { images, ..rigid([(mesh, material, Transform::IDENTITY)]) }
}

fn color_of(mesh: Mesh, material: Material) -> [u8; 3] {
    at(&draw(rigid([(mesh, material, Transform::IDENTITY)])), SPOT)
}

/// Ten stops down, the studio is dark and an emission of 1024 comes to 1.
fn in_the_dark(builder: Builder) -> RgbImage {
    let model = builder.build().unwrap();
    draw_with(&model, &palette_at(&model, None), &front_view(&model).exposed(-10.0))
}

fn glowing(color: Vec3) -> Material {
    Material { base_color: Vec4::W, emissive: 1024.0 * color, ..Material::default() }
}

#[test]
fn the_tone_curve_has_a_toe_a_straight_part_and_a_shoulder_that_pales() {
    for (light, wanted) in [
        // 6.25 * 0.04^2 is 0.01.
        ([0.04; 3], [25; 3]),
        // Less 0.04, these are 0.5 and 0.25.
        ([0.54, 0.29, 0.54], [188, 137, 188]),
        // A peak of 2.04 becomes 0.962, and the others 0.019 and then 13.9% of the way to the peak: 0.150.
        ([2.08, 0.08, 0.08], [251, 108, 108]),
    ] {
        assert_pixel(&in_the_dark(rigid([(square(0.8), glowing(light.into()), Transform::IDENTITY)])), SPOT, wanted);
    }
}

#[test]
fn an_emissive_map_is_srgb_and_can_be_laid_by_the_second_coordinates() {
    // These bytes are 0.503 and 0.216, or 0.463 and 0.176 once tone mapped.
    let rgba = [188, 188, 188, 255, 128, 128, 128, 255];
    for (uses_second_uvs, left, right) in [(false, 181, 116), (true, 116, 181)] {
        let mut mesh = square(0.8);
        mesh.second_uvs = mesh.uvs.iter().map(|&uv| Vec2::ONE - uv).collect();
        let emissive_texture = map().map(|map| Texture { uses_second_uvs, ..map });
        let picture = in_the_dark(with_image(mesh, Material { emissive_texture, ..glowing(Vec3::ONE) }, &rgba));
        assert_pixel(&picture, [-0.4, 0.0], [left; 3]);
        assert_pixel(&picture, [0.4, 0.0], [right; 3]);
    }
}

#[test]
fn data_maps_are_linear_and_scale_their_factors() {
    let orange = Material { base_color: Vec4::new(0.9, 0.4, 0.1, 1.0), ..Material::default() };
    let mapped = Material { metallic: 1.0, roughness: 1.0, metallic_roughness_texture: map(), ..orange.clone() };
    let wanted = color_of(square(0.8), Material { metallic: 0.8, roughness: 0.4, ..orange.clone() });
    assert_ne!(wanted, color_of(square(0.8), orange.clone()));
    assert_pixel(&draw(with_image(square(0.8), mapped, &[0, 102, 204, 255])), SPOT, wanted);

    // 1 + 0.625 * (0.2 - 1) is a half, or one stop.
    let model = rigid([(square(0.8), orange.clone(), Transform::IDENTITY)]).build().unwrap();
    let dim = draw_with(&model, &palette_at(&model, None), &front_view(&model).exposed(-1.0));
    let occluded = Material { occlusion_texture: map(), occlusion_strength: 0.625, ..orange };
    assert_pixel(&draw(with_image(square(0.8), occluded, &[51, 0, 0, 255])), SPOT, at(&dim, SPOT));
}

#[test]
fn a_normal_map_follows_its_joint_and_its_coordinates_through_turns_and_mirrors() {
    let turned = |rotation| Transform { rotation, ..Transform::IDENTITY };
    // The map leans 0.6 along U and 0.302 up the image.
    let (u, v, z) = (0.6, 0.302, 0.741);
    for (place, mirrored_uvs, normal) in [
        (Transform::IDENTITY, false, [u, v, z]),
        (Transform::IDENTITY, true, [-u, v, z]),
        (turned(Quat::from_rotation_z(FRAC_PI_2)), false, [-v, u, z]),
        (turned(Quat::from_rotation_z(FRAC_PI_2)), true, [-v, -u, z]),
        (scaled(-1.0, 1.0, 1.0), false, [-u, v, z]),
        // From behind, a bump is a dent.
        (turned(Quat::from_rotation_y(PI)), false, [u, -v, z]),
    ] {
        let mut builder = Builder { images: vec![Image::new(1, 1, [204, 166, 222, 255])], ..Builder::default() };
        let mut mesh = weighted(square(0.8), |_| 0);
        mesh.uvs.iter_mut().filter(|_| mirrored_uvs).for_each(|uv| uv.x = 1.0 - uv.x);
        let mesh =
            painted(&mut builder, mesh, Material { normal_texture: map(), double_sided: true, ..Material::default() });
        let joint = builder.add_node("joint", None, place);
        builder.add_part(mesh, joint, Some(Skin::new([(joint, Affine3A::IDENTITY)])));
        let wanted = color_of(Mesh { normals: vec![normal.into(); 4], ..square(0.8) }, Material::default());
        assert_pixel(&draw(builder), SPOT, wanted);
    }
}

#[test]
fn one_mesh_blends_from_the_back_by_surface_and_by_side() {
    // A near red square that faces the eye comes first, and then a far green one.
    let mut mesh = square(0.5);
    mesh.positions.extend(square(0.5).positions.iter().map(|&it| it - 0.2 * Vec3::Z));
    (mesh.normals, mesh.uvs) = Default::default();
    mesh.colors = [[Vec4::X + Vec4::W; 4], [Vec4::Y + Vec4::W; 4]].concat();
    for (far, runs) in [([4, 5, 6, 4, 6, 7], vec![0, 6, 12]), ([4, 6, 5, 4, 7, 6], vec![0, 12])] {
        let glass = Material { alpha: AlphaMode::Blend, double_sided: true, ..unlit(1.0, 1.0, 1.0, 0.5) };
        let mut builder =
            rigid([(Mesh { indices: [&mesh.indices[..], &far].concat(), ..mesh.clone() }, glass, Transform::IDENTITY)]);
        builder.meshes[0].surfaces =
            runs.windows(2).map(|run| Surface::new(run[0]..run[1], Some(MaterialId(0)))).collect();
        // Half of red, a quarter of green and a quarter of the background.
        assert_pixel(&draw(builder), SPOT, [142, 79, 18]);
    }
}

#[test]
fn the_shadow_lies_under_the_posed_skin_and_pales_with_height() {
    // One-sided and facing down, so that from above only its shadow shows.
    let mut mesh = weighted(square(0.3), |_| 0);
    mesh.positions.iter_mut().for_each(|it| *it = Vec3::new(it.x, 0.0, it.y));
    let mut builder = Builder::default();
    let joint = builder.add_node("joint", None, Transform::IDENTITY);
    builder.add_part(mesh, joint, Some(Skin::new([(joint, Affine3A::IDENTITY)])));
    let model = builder.build().unwrap();
    let from_above = |height: f32, quality| {
        let mut shot = front_view(&model);
        (shot.view.quality, shot.view.background) = (quality, Some(LIGHT_BACKGROUND));
        shot.view.camera.look_from(Viewpoint::Top);
        let mut pose = Pose::rest(&model);
        pose.set_local(joint, shifted(0.5, height, -0.4));
        draw_with(&model, &Palette::new(&model, &pose), &shot)
    };
    let dimmed = |light: f32| LIGHT_BACKGROUND.map(|it| (light * f32::from(it)).round() as u8);
    let low = from_above(0.0, Quality::High);
    // Contact takes 0.55 of the light, and cover 0.5 of the rest.
    assert_pixel(&low, [0.5, 0.4], dimmed(0.45 * 0.5));
    for beside in [[-0.5, 0.4], [0.5, -0.4], [0.0, 0.0]] {
        assert_pixel(&low, beside, LIGHT_BACKGROUND);
    }
    assert!((dimmed(0.6)[0]..dimmed(0.98)[0]).contains(&at(&low, [0.83, 0.4])[0]), "its edge is soft");
    // The model's size is 0.849. At 0.75 of that, cover is a quarter.
    assert_pixel(&from_above(0.636, Quality::High), [0.5, 0.4], dimmed(1.0 - 0.5 * 0.25));
    assert_pixel(&from_above(0.0, Quality::Medium), [0.5, 0.4], LIGHT_BACKGROUND);
}

#[test]
fn at_high_quality_a_posed_part_shades_the_one_behind_but_a_hole_does_not_and_nothing_shades_itself() {
    let grey = Material { base_color: Vec4::splat(0.5), ..Material::default() };
    let pictures = |alpha: f32| {
        let mut builder = rigid([(square(0.9), grey.clone(), Transform::IDENTITY)]);
        let card = Material { alpha: AlphaMode::Mask(0.5), base_color: Vec3::ONE.extend(alpha), ..grey.clone() };
        let (mesh, joint) = (
            painted(&mut builder, weighted(square(0.1), |_| 0), card),
            builder.add_node("joint", None, Transform::IDENTITY),
        );
        builder.add_part(mesh, joint, Some(Skin::new([(joint, Affine3A::IDENTITY)])));
        let model = builder.build().unwrap();
        let mut pose = Pose::rest(&model);
        // From here, the key light at (-0.48, 0.6, 0.64) throws its shadow on the origin.
        pose.set_local(joint, shifted(-0.36, 0.45, 0.48));
        [Quality::Medium, Quality::High].map(|quality| {
            let mut shot = front_view(&model);
            (shot.view.quality, shot.view.has_floor) = (quality, false);
            draw_with(&model, &Palette::new(&model, &pose), &shot)
        })
    };
    let [medium, high] = pictures(1.0);
    // The room and the fill give 0.32. Half of the 97.5% that is not mirrored is 0.156, and the highlight adds 0.006.
    // The tone curve takes 0.04, which leaves 0.122, or 98/255 in sRGB.
    assert!(at(&high, [0.0, 0.0])[1].abs_diff(98) <= 2, "{:?}", at(&high, [0.0, 0.0]));
    for lit in [[0.15, 0.0], [-0.15, 0.0], [0.0, -0.15], [0.6, 0.6], [-0.42, 0.52]] {
        assert_pixel(&high, lit, at(&medium, lit));
    }
    let [medium, high] = pictures(0.0);
    assert!(medium == high);
}
