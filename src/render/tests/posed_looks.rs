//! Keyed materials and visibility, filters for shrunk textures, and toon shading, against values worked by hand.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::pictures::{assert_pixel, at, draw, draw_with, front_view, rigid, square, unlit};
use crate::fixtures::{fixture, palette_at, ramp};
use crate::import::Builder;
use crate::model::{
    Channel, Clip, Control, Image, ImageId, Material, MaterialId, MaterialProperty, NodeId, StatedTexture, Texture,
    Toon, Transform,
};
use crate::scene::BACKGROUND;

const MIDDLE: [f32; 2] = [0.0, 0.3];

#[test]
fn keys_change_a_colour_and_hide_a_part() {
    let mut builder = rigid([(square(0.8), unlit(1.0, 0.0, 0.0, 1.0), Transform::IDENTITY)]);
    let green = Control::Material(MaterialId(0), MaterialProperty::BaseColor.numbers().nth(1).unwrap());
    let channels = [(green, ramp(0.0, 1.0, 1.0)), (Control::Visibility(NodeId(0)), ramp(1.0, 0.0, 4.0))];
    builder.clips.push(Clip::new("fade", channels.map(|(control, track)| Channel::Control(control, track)).into()));
    let model = builder.build().unwrap();
    for (time_s, wanted) in [(1.0, [255, 255, 0]), (0.0, [255, 0, 0]), (3.0, BACKGROUND)] {
        assert_pixel(&draw_with(&model, &palette_at(&model, Some(time_s)), &front_view(&model)), MIDDLE, wanted);
    }
}

#[test]
fn a_shrunk_texture_is_averaged_unless_its_file_asks_for_the_nearest_pixel() {
    let stripes = Image::new(512, 1, [[0, 0, 0, 255], [255; 4]].repeat(256).into_flattened());
    let grey = |filter: u32| {
        let stated = StatedTexture {
            sampler: [("minFilter".to_owned(), filter.into())].into_iter().collect(),
            ..Default::default()
        };
        let base_texture = Some(Texture { stated: Some(Arc::new(stated)), ..Texture::new(ImageId(0)) });
        let material = Material { base_texture, ..unlit(1.0, 1.0, 1.0, 1.0) };
        at(
            &draw(Builder { images: vec![stripes.clone()], ..rigid([(square(0.8), material, Transform::IDENTITY)]) }),
            MIDDLE,
        )[0]
    };
    assert!([0, 255].contains(&grey(9728)) && grey(9987).abs_diff(188) <= 1);
}

fn toon(change: impl Fn(&mut Toon)) -> Material {
    let mut toon = crate::import::open(fixture("vrm/head-1.vrm")).unwrap().materials[0].toon.clone();
    change(toon.as_mut().unwrap());
    Material { toon, ..unlit(0.0, 1.0, 0.0, 1.0) }
}

#[test]
fn toon_shading_has_two_flat_colours_and_a_rim_and_ignores_vertex_colours() {
    let color = |material: Material| {
        let mut mesh = square(0.8);
        mesh.colors = vec![Vec4::W; 4];
        draw(rigid([(mesh, material, Transform::IDENTITY)]))
    };
    assert_pixel(&color(toon(|_| {})), MIDDLE, [0, 255, 0]);
    // Nine tenths of the shade's red of 0.5, and a tenth of the green.
    assert_pixel(&color(toon(|it| it.shift = -1.0)), MIDDLE, [179, 89, 0]);
    assert_pixel(&color(toon(|it| (it.rim_color, it.rim_lift) = (Vec3::Z, 1.0))), MIDDLE, [0, 255, 255]);
}

#[test]
fn an_outline_surrounds_the_surface_by_its_width() {
    // A back face, whose normals lead outwards from the front one's edge.
    let mut mesh = square(0.5);
    mesh.indices.extend([0, 2, 1, 0, 3, 2]);
    mesh.normals = mesh.positions.iter().map(|it| it.with_y(0.0).normalize()).collect();
    // The picture is 2 high.
    for (outline_width, is_outline_on_screen) in [(0.2, false), (0.1, true)] {
        let material = toon(|it| {
            *it = Toon {
                outline_width,
                is_outline_on_screen,
                outline_color: Vec3::Z,
                outline_lighting: 0.0,
                ..it.clone()
            };
        });
        let picture = draw(rigid([(mesh.clone(), material, Transform::IDENTITY)]));
        assert_pixel(&picture, [0.65, 0.2], [0, 0, 255]);
        assert_pixel(&picture, [0.75, 0.2], BACKGROUND);
    }
}
