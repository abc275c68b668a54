//! Several models in one scene, and what is uploaded for them.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::gpu;
use super::pictures::{assert_pixel, draw_actors, front_view, rigid, square, unlit};
use crate::document::{Change, ClipKey, Edit};
use crate::fixtures::shifted;
use crate::import::Builder;
use crate::model::{Image, ImageId, Material, NodeId, Palette, Pose, Texture, Transform};
use crate::render::Renderer;
use crate::render::uploads::Uploads;
use crate::scene::{Actor, BACKGROUND, BoneShapes, Extras, Ghost, Look, ShadingMode};
use crate::session::tests::Driver;

#[test]
fn each_actor_has_its_own_model_pose_place_and_look_and_the_nearer_hides_the_further() {
    let square_of = |material| rigid([(square(0.2), material, Transform::IDENTITY)]).build().unwrap();
    let (red, green) = (square_of(unlit(1.0, 0.0, 0.0, 1.0)), square_of(unlit(0.0, 1.0, 0.0, 1.0)));
    let mut raised = Pose::rest(&red);
    raised.set_local(NodeId(0), shifted(0.0, 0.6, 0.0));
    let (rest, raised) = (Palette::new(&red, &Pose::rest(&red)), Palette::new(&red, &raised));
    let (shapes, painted, mut weights) = (BoneShapes::new(&red), Look::new(&red), Look::new(&red));
    weights.shading.mode = ShadingMode::Weights;
    let at = |x, z, model, palette, look| Actor {
        scene_from_model: Affine3A::from_translation(Vec3::new(x, 0.0, z)),
        ..Actor::new(model, &shapes, palette, look)
    };
    let actors = vec![
        at(-0.6, 0.0, &red, &rest, &painted),
        at(-0.4, -0.01, &green, &rest, &painted),
        at(0.0, 0.0, &red, &raised, &painted),
        at(0.6, 0.0, &red, &rest, &weights),
    ];
    let picture = draw_actors(&front_view(&red).view, actors);
    assert_pixel(&picture, [-0.5, 0.0], [255, 0, 0]);
    assert_pixel(&picture, [-0.3, 0.0], [0, 255, 0]);
    assert_pixel(&picture, [0.0, 0.6], [255, 0, 0]);
    assert_pixel(&picture, [0.0, 0.0], BACKGROUND);
    assert_pixel(&picture, [0.6, 0.0], [190; 3]);
}

#[test]
fn distances_colour_each_part_by_the_legend_and_a_hidden_model_leaves_only_its_ghost() {
    let parts = [-0.6, 0.0, 0.6].map(|x| (square(0.2), unlit(1.0, 0.0, 0.0, 1.0), shifted(x, 0.0, 0.0)));
    let model = rigid(parts).build().unwrap();
    let (rest, shapes, look) = (Palette::new(&model, &Pose::rest(&model)), BoneShapes::new(&model), Look::new(&model));
    let draw = |extras| {
        draw_actors(&front_view(&model).view, vec![Actor { extras, ..Actor::new(&model, &shapes, &rest, &look) }])
    };
    let picture =
        draw(Extras { distances: Some([0.0005, 0.01, 0.5].map(|it| vec![it; 4]).into()), ..Extras::default() });
    assert_pixel(&picture, [-0.6, 0.0], [190; 3]);
    assert_pixel(&picture, [0.0, 0.0], [204, 70, 120]);
    assert_pixel(&picture, [0.6, 0.0], [244, 244, 40]);
    assert_pixel(&draw(Extras { hides_model: true, ..Extras::default() }), [0.0, 0.0], BACKGROUND);
    let ghosts = vec![Ghost { palette: rest.clone(), color: [0, 0, 255, 255] }];
    let [red, _, blue] = draw(Extras { hides_model: true, ghosts, ..Extras::default() })
        .get_pixel(picture.width() / 2, picture.height() / 2)
        .0;
    assert!(blue > red + 50, "{red} {blue}");
}

#[test]
fn a_cut_uploads_nothing_and_a_reload_uploads_again() {
    let (mut app, uploads) = (Driver::sample(), Uploads::default());
    let first = uploads.get(gpu(), app.stage.model()).unwrap();
    app.act(Change::add_edits([Edit::cut(ClipKey::listed("walk"), "start", [0.0, 5.0])]));
    assert!(app.stage.model().find_clip("start").is_some());
    assert!(Arc::ptr_eq(&first, &uploads.get(gpu(), app.stage.model()).unwrap()));
    app.act(crate::session::FileAction::Reload);
    assert!(!Arc::ptr_eq(&first, &uploads.get(gpu(), app.stage.model()).unwrap()));
}

#[test]
fn the_bytes_in_use_count_a_normal_maps_tangents() {
    let [plain, mapped] = [None, Some(Texture::new(ImageId(0)))].map(|normal_texture| {
        let parts = [(square(0.2), Material { normal_texture, ..Material::default() }, Transform::IDENTITY)];
        let model = Builder { images: vec![Image::new(1, 1, [128, 128, 255, 255])], ..rigid(parts) }.build().unwrap();
        let (rest, shapes, look) =
            (Palette::new(&model, &Pose::rest(&model)), BoneShapes::new(&model), Look::new(&model));
        let scene = front_view(&model).view.scene(vec![Actor::new(&model, &shapes, &rest, &look)], Vec2::ONE);
        let mut renderer = Renderer::new(gpu(), wgpu::TextureFormat::Rgba8Unorm, false);
        renderer.wait_for_textures(&scene).unwrap();
        renderer.usage(&scene).buffer_bytes
    });
    assert!(mapped >= plain + 4 * 24, "{plain} {mapped}");
}
