//! Rendered pixels against values worked by hand.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use image::RgbImage;

use super::gpu;
use crate::capture;
use crate::fixtures::{palette_at, shifted, skin_at_rest};
use crate::import::Builder;
use crate::model::{
    AlphaMode, Image, ImageId, Influence, Material, MaterialId, Mesh, Model, NodeId, Palette, Pose, Skin, Surface,
    Texture, Transform,
};
use crate::scene::{Actor, BACKGROUND, BoneShapes, Look, Quality, View, Viewpoint};

/// Four bytes for each of these is no multiple of the alignment of a row that is read back.
pub(super) const SIDE_PX: u32 = 100;
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const WHITE: [u8; 3] = [255; 3];

/// Faces +Z, with the whole of a texture upright on it.
pub(super) fn square(half: f32) -> Mesh {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(Vec2::from);
    let mut mesh = Mesh::new("square", corners.map(|it| it.extend(0.0) * half).to_vec(), vec![0, 1, 2, 0, 2, 3]);
    mesh.uvs = corners.map(|it| Vec2::new(1.0 + it.x, 1.0 - it.y) / 2.0).to_vec();
    mesh.normals = vec![Vec3::Z; 4];
    mesh
}

/// Four flat faces that meet in front. It is its own mirror image in X, and the lights are not.
fn pyramid() -> Mesh {
    let rim = square(0.8).positions;
    let faces = (0..4).map(|side| [rim[side], rim[(side + 1) % 4], Vec3::Z * 0.6]);
    let mut mesh = Mesh::new("pyramid", faces.clone().flatten().collect(), (0..12).collect());
    mesh.normals = faces.flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize(); 3]).collect();
    mesh
}

pub(super) fn weighted(mut mesh: Mesh, joint_of: impl Fn(Vec3) -> u16) -> Mesh {
    for &position in &mesh.positions {
        mesh.influences.push([Influence { joint: joint_of(position), weight: 1.0 }]);
    }
    mesh
}

pub(super) fn unlit(r: f32, g: f32, b: f32, a: f32) -> Material {
    Material { base_color: Vec4::new(r, g, b, a), unlit: true, ..Material::default() }
}

pub(super) fn scaled(x: f32, y: f32, z: f32) -> Transform {
    Transform { scale: Vec3::new(x, y, z), ..Transform::IDENTITY }
}

pub(super) fn painted(builder: &mut Builder, mut mesh: Mesh, material: Material) -> Mesh {
    mesh.surfaces = vec![Surface::new(0..mesh.indices.len(), Some(MaterialId(builder.materials.len())))];
    builder.materials.push(material);
    mesh
}

pub(super) fn rigid(parts: impl IntoIterator<Item = (Mesh, Material, Transform)>) -> Builder {
    let mut builder = Builder::default();
    for (mesh, material, place) in parts {
        let (node, mesh) = (builder.add_node("holder", None, place), painted(&mut builder, mesh, material));
        builder.add_part(mesh, node, None);
    }
    builder
}

pub(super) fn textured(half: f32, image: Image, alpha: AlphaMode, pixelated: bool) -> Builder {
    let base_texture = Some(Texture { pixelated, ..Texture::new(ImageId(0)) });
    let material = Material { base_texture, alpha, ..unlit(1.0, 1.0, 1.0, 1.0) };
    Builder { images: vec![image], ..rigid([(square(half), material, Transform::IDENTITY)]) }
}

/// How to picture one model.
pub(super) struct Shot {
    pub view: View,
    pub look: Look,
}

impl Shot {
    pub fn exposed(mut self, stops: f32) -> Self {
        self.view.exposure_stops = stops;
        self
    }
}

/// From the front with no grid or shadow, so that the plane z = 0 fills the picture from -1 to 1.
pub(super) fn front_view(model: &Model) -> Shot {
    let mut view = View { grid: false, quality: Quality::Medium, ..View::new(model) };
    view.camera.look_from(Viewpoint::Front);
    view.camera.distance /= view.camera.drag_at(Vec3::ZERO, Vec2::X * 0.5).x;
    Shot { view, look: Look::new(model) }
}

pub(super) fn draw_actors(view: &View, actors: Vec<Actor<'_>>) -> RgbImage {
    capture::Canvas::new(gpu(), [SIDE_PX; 2], true).unwrap().picture(view.scene(actors, Vec2::splat(SIDE_PX as f32)))
}

pub(super) fn draw_with(model: &Model, palette: &Palette, shot: &Shot) -> RgbImage {
    draw_actors(&shot.view, vec![Actor::new(model, &BoneShapes::new(model), palette, &shot.look)])
}

pub(super) fn draw(builder: Builder) -> RgbImage {
    let model = builder.build().unwrap();
    draw_with(&model, &palette_at(&model, None), &front_view(&model))
}

/// The pixel that shows `(x, y, 0)` in [`front_view`].
pub(super) fn at(picture: &RgbImage, [x, y]: [f32; 2]) -> [u8; 3] {
    let [column, row] = [1.0 + x, 1.0 - y].map(|it| (it * 0.5 * SIDE_PX as f32) as u32);
    picture.get_pixel(column, row).0
}

fn alike(a: [u8; 3], b: [u8; 3]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 1)
}

#[track_caller]
pub(super) fn assert_pixel(picture: &RgbImage, point: [f32; 2], wanted: [u8; 3]) {
    let found = at(picture, point);
    assert!(alike(found, wanted), "at {point:?} there is {found:?}, not {wanted:?}");
}

/// But for one pixel in a hundred, since rounding can move an edge across a sample.
#[track_caller]
fn assert_same_picture(found: &RgbImage, wanted: &RgbImage) {
    let covered = wanted.pixels().filter(|pixel| !alike(pixel.0, BACKGROUND)).count();
    assert!(covered > 1000, "the picture to match has only {covered} pixels drawn");
    let differing = found.pixels().zip(wanted.pixels()).filter(|(a, b)| !alike(a.0, b.0)).count();
    assert!(differing <= covered / 100, "{differing} of {covered} pixels differ");
}

fn is_bone([r, _, b]: [u8; 3]) -> bool {
    b > 100 && b.saturating_sub(r) > 40
}

#[test]
fn an_unlit_texture_keeps_its_bytes_and_stands_upright() {
    let texels = [[200, 100, 50], [3, 10, 30], [128, 128, 128], [0, 254, 77]];
    let rgba: Vec<u8> = texels.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    let picture = draw(textured(0.8, Image::new(2, 2, rgba), AlphaMode::Opaque, true));
    for (point, texel) in [[-0.4, 0.4], [0.4, 0.4], [-0.4, -0.4], [0.4, -0.4]].into_iter().zip(texels) {
        assert_pixel(&picture, point, texel);
    }
    assert_pixel(&picture, [0.77, 0.4], texels[1]);
    assert_pixel(&picture, [0.83, 0.4], BACKGROUND);
}

#[test]
fn vertex_colours_multiply_the_base_colour_in_linear_light() {
    let mesh = Mesh { colors: vec![Vec4::new(0.5, 0.5, 0.002, 1.0); 4], ..square(0.8) };
    // 1.055 * 0.5^(1/2.4) - 0.055 is 188/255, and of 0.25 it is 137/255. 0.002 is on the straight part: 12.92 * 0.002.
    assert_pixel(&draw(rigid([(mesh, unlit(1.0, 0.5, 1.0, 1.0), Transform::IDENTITY)])), [0.0, 0.3], [188, 137, 7]);
}

#[test]
fn a_mask_cuts_holes_below_its_cutoff_and_an_opaque_surface_ignores_alpha() {
    // The alphas are 0.39 and 0.63.
    let image = Image::new(2, 1, [255, 255, 255, 100, 255, 255, 255, 160]);
    for (alpha, left, right) in [
        (AlphaMode::Mask(0.5), BACKGROUND, WHITE),
        (AlphaMode::Mask(0.3), WHITE, WHITE),
        (AlphaMode::Mask(0.7), BACKGROUND, BACKGROUND),
        (AlphaMode::Opaque, WHITE, WHITE),
    ] {
        let picture = draw(textured(0.8, image.clone(), alpha, true));
        assert_pixel(&picture, [-0.4, 0.0], left);
        assert_pixel(&picture, [0.4, 0.0], right);
    }
}

#[test]
fn blended_surfaces_are_laid_on_from_the_back_and_hidden_by_solid_ones() {
    let glass = |r, g, b| Material { alpha: AlphaMode::Blend, ..unlit(r, g, b, 0.5) };
    let picture = draw(rigid([
        (square(0.2), glass(1.0, 0.0, 0.0), shifted(0.0, 0.0, 0.2)),
        (square(0.1), unlit(1.0, 1.0, 1.0, 1.0), shifted(0.0, 0.4, 0.3)),
        (square(0.6), glass(0.0, 1.0, 0.0), shifted(0.0, 0.0, 0.1)),
        (square(0.9), unlit(0.0, 0.0, 1.0, 1.0), Transform::IDENTITY),
    ]));
    // The target holds sRGB bytes, and those are what is mixed.
    assert_pixel(&picture, [0.4, 0.0], [0, 128, 128]);
    assert_pixel(&picture, [0.0, 0.0], [128, 64, 64]);
    assert_pixel(&picture, [0.0, 0.44], WHITE);
}

#[test]
fn a_back_is_culled_unless_double_sided_and_is_then_lit_as_a_front() {
    let away = Transform { rotation: Quat::from_rotation_y(std::f32::consts::PI), ..Transform::IDENTITY };
    let grey = |double_sided| Material { base_color: Vec4::splat(0.5), double_sided, ..Material::default() };
    // Facing the eye, the room gives 0.22, the key 0.52 and the fill 0.10. Half of the 97.5% that is not mirrored is 0.41.
    // The highlight adds 0.015 and the tone curve takes 0.04, which leaves 0.385, or 167/255 in sRGB.
    let lit = [168, 167, 166];
    assert_pixel(&draw(rigid([(square(0.8), grey(false), Transform::IDENTITY)])), [0.0, 0.3], lit);
    assert_pixel(&draw(rigid([(square(0.8), grey(false), away)])), [0.0, 0.3], BACKGROUND);
    assert_pixel(&draw(rigid([(square(0.8), grey(true), away)])), [0.0, 0.3], lit);
}

fn plain_pyramid() -> RgbImage {
    let picture = draw(rigid([(pyramid(), Material::default(), Transform::IDENTITY)]));
    let [left, right, top, bottom] = [[-0.5, 0.0], [0.5, 0.0], [0.0, 0.5], [0.0, -0.5]].map(|it| at(&picture, it)[0]);
    assert!(left > right + 10 && top > bottom + 10, "the key light is above and to the left");
    picture
}

#[test]
fn a_mirrored_node_looks_like_its_twin() {
    let wanted = plain_pyramid();
    for double_sided in [false, true] {
        let material = Material { double_sided, ..Material::default() };
        assert_same_picture(&draw(rigid([(pyramid(), material, scaled(-1.0, 1.0, 1.0))])), &wanted);
    }
}

#[test]
fn a_mirrored_joint_looks_like_its_twin_even_if_its_neighbour_is_not_mirrored() {
    let wanted = plain_pyramid();
    for with_neighbour in [false, true] {
        let mut mesh = pyramid();
        if with_neighbour {
            // A triangle with no area, which only makes the second joint count.
            mesh.positions.push(Vec3::ZERO);
            mesh.normals.push(Vec3::Z);
            mesh.indices.extend([12; 3]);
        }
        let mut builder = Builder::default();
        let joints = [-1.0, 1.0].map(|x| builder.add_node("joint", None, scaled(x, 1.0, 1.0)));
        let skin = Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY)));
        builder.add_part(weighted(mesh, |position| (position == Vec3::ZERO).into()), joints[1], Some(skin));
        assert_same_picture(&draw(builder), &wanted);
    }
}

#[test]
fn missing_normals_are_lit_as_flat_ones_under_a_mirror_too() {
    let wanted = plain_pyramid();
    for x in [1.0, -1.0] {
        let bare = Mesh { normals: Vec::new(), ..pyramid() };
        assert_same_picture(&draw(rigid([(bare, Material::default(), scaled(x, 1.0, 1.0))])), &wanted);
    }
}

#[test]
fn a_fine_checker_far_away_is_half_as_bright_in_linear_light() {
    // Squares of two texels, so that plain bilinear filtering cannot give the same grey.
    let texel = |index: u32| if (index / 2 + index / 512).is_multiple_of(2) { [255; 4] } else { [0, 0, 0, 255] };
    let image = Image::new(256, 256, (0..256 * 256).flat_map(texel).collect::<Vec<u8>>());
    let picture = draw(textured(0.23, image, AlphaMode::Opaque, false));
    for step in -8..=8 {
        assert_pixel(&picture, [0.02 * step as f32, 0.1], [188; 3]);
    }
}

#[test]
fn the_picture_is_the_same_in_any_units() {
    let framed = |unit: f32, in_node: bool, with_normals: bool| {
        let (node, vertex) = if in_node { (unit, 1.0) } else { (1.0, unit) };
        let mut mesh = pyramid();
        mesh.positions.iter_mut().for_each(|position| *position *= vertex);
        mesh.normals.retain(|_| with_normals);
        let model = rigid([(mesh, Material::default(), scaled(node, node, node))]).build().unwrap();
        let (palette, mut view) = (palette_at(&model, None), View { grid: false, ..View::new(&model) });
        let look = Look::new(&model);
        view.camera.frame(&look.points(&model, &BoneShapes::new(&model), &palette), 1.0);
        draw_with(&model, &palette, &Shot { view, look })
    };
    let wanted = framed(1.0, false, true);
    for unit in [1e-7, 1e7] {
        for (in_node, with_normals) in [(true, true), (false, true), (false, false)] {
            assert_same_picture(&framed(unit, in_node, with_normals), &wanted);
        }
    }
}

#[test]
fn hiding_a_part_shows_what_is_behind_it() {
    let near = (square(0.3), unlit(1.0, 0.0, 0.0, 1.0), shifted(0.0, 0.0, 0.2));
    let model = rigid([near, (square(0.8), unlit(0.0, 1.0, 0.0, 1.0), Transform::IDENTITY)]).build().unwrap();
    for (shown, middle, edge) in [
        ([true, true], RED, GREEN),
        ([false, true], GREEN, GREEN),
        ([true, false], RED, BACKGROUND),
        ([false, false], BACKGROUND, BACKGROUND),
    ] {
        let mut shot = front_view(&model);
        shot.look.shown = shown.to_vec();
        let picture = draw_with(&model, &palette_at(&model, None), &shot);
        assert_pixel(&picture, [0.0, 0.0], middle);
        assert_pixel(&picture, [0.6, 0.0], edge);
    }
}

/// One upright bone, just behind the plane z = 0.
fn bone() -> (Builder, [NodeId; 2]) {
    let mut builder = Builder::default();
    let head = builder.add_node("head", None, shifted(0.0, -0.5, -0.1));
    let tail = builder.add_node("tail", Some(head), shifted(0.0, 1.0, 0.0));
    (builder, [head, tail])
}

/// A red square whose lower edge follows the head of [`bone`], and whose upper edge follows its tail.
fn flag(half: f32) -> (Model, NodeId) {
    let (mut builder, joints) = bone();
    let skin = skin_at_rest(&builder, &joints);
    let mesh = painted(&mut builder, weighted(square(half), |it| (it.y > 0.0).into()), unlit(1.0, 0.0, 0.0, 1.0));
    builder.add_part(mesh, joints[0], Some(skin));
    (builder.build().unwrap(), joints[1])
}

#[test]
fn bones_show_through_the_mesh() {
    let (model, _) = flag(0.9);
    let (palette, mut shot) = (palette_at(&model, None), front_view(&model));
    assert_pixel(&draw_with(&model, &palette, &shot), [0.0, -0.35], RED);
    shot.look.bones.visible = true;
    let picture = draw_with(&model, &palette, &shot);
    assert!(is_bone(at(&picture, [0.0, -0.35])), "{:?}", at(&picture, [0.0, -0.35]));
    assert_pixel(&picture, [0.3, -0.35], RED);
}

#[test]
fn a_model_with_no_mesh_shows_its_skeleton() {
    let picture = draw(bone().0);
    assert!(is_bone(at(&picture, [0.0, -0.42])), "{:?}", at(&picture, [0.0, -0.42]));
    for beside in [[0.3, -0.42], [0.0, 0.7], [0.0, -0.7]] {
        assert_pixel(&picture, beside, BACKGROUND);
    }
}

#[test]
fn a_posed_joint_moves_only_the_skin_that_follows_it() {
    let (model, tail) = flag(0.4);
    let mut pose = Pose::rest(&model);
    let rest = draw_with(&model, &Palette::new(&model, &pose), &front_view(&model));
    pose.set_local(tail, shifted(0.5, 1.0, 0.0));
    let posed = draw_with(&model, &Palette::new(&model, &pose), &front_view(&model));
    // At y = 0.35 the square leans by 0.47, and at -0.35 by 0.03.
    for (point, before, after) in
        [([0.0, 0.35], RED, BACKGROUND), ([0.8, 0.35], BACKGROUND, RED), ([-0.3, -0.35], RED, RED)]
    {
        assert_pixel(&rest, point, before);
        assert_pixel(&posed, point, after);
    }
}
