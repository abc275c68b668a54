//! Textures that come late, stay compressed, or have to be made smaller.

use super::gpu;
use super::pictures::{SIDE_PX, at, front_view, textured};
use crate::capture::Canvas;
use crate::fixtures::palette_at;
use crate::import::texture_fixtures::{BLUE, ORANGE, dds_flag_with_levels, encoded, flag, uastc_flag, undecoded};
use crate::model::{AlphaMode, Image, Model};
use crate::render::Gpu;
use crate::render::mips::Encoding;
use crate::render::texture::TexturePlan;
use crate::render::textures::{Textures, fit};
use crate::scene::{Actor, BoneShapes, Look};

fn sign(image: Image) -> Model {
    textured(0.8, image, AlphaMode::Opaque, false).build().unwrap()
}

/// The colours of its upper and its lower half, and any note on its textures.
fn drawn(gpu: &Gpu, model: &Model) -> ([[u8; 3]; 2], Option<String>) {
    let (mut canvas, palette) = (Canvas::new(gpu, [SIDE_PX; 2], false).unwrap(), palette_at(model, None));
    let (shapes, look) = (BoneShapes::new(model), Look::new(model));
    let picture = canvas
        .picture(front_view(model).view.scene(vec![Actor::new(model, &shapes, &palette, &look)], canvas.size_px()));
    ([0.4, -0.4].map(|y| at(&picture, [0.1, y])), canvas.texture_note().map(str::to_owned))
}

#[track_caller]
fn assert_flag(found: [[u8; 3]; 2]) {
    let wanted = [&ORANGE[..3], &BLUE[..3]].concat();
    assert!(found.as_flattened().iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 6), "{found:?}");
}

#[test]
fn block_compressed_files_look_the_same_whether_or_not_they_go_up_compressed() {
    use dds::Format::*;
    let files = [BC1_UNORM, BC2_UNORM, BC3_UNORM, BC7_UNORM].map(dds_flag_with_levels);
    for (file, takes_blocks) in files.iter().chain([&uastc_flag(true)]).flat_map(|it| [(it, true), (it, false)]) {
        let (gpu, image) = (Gpu { takes_blocks, ..gpu().clone() }, undecoded(file).unwrap());
        assert_flag(drawn(&gpu, &sign(image.clone())).0);
        let bytes = TexturePlan::new(&gpu, &image, Encoding::Srgb).bytes();
        assert_eq!(bytes <= 112, takes_blocks, "{bytes}");
    }
}

#[test]
fn past_the_budget_the_largest_lose_their_top_levels_and_that_is_said() {
    let plan = |side: u32| {
        TexturePlan::new(gpu(), &Image::new(side, side, vec![0; (4 * side * side) as usize]), Encoding::Srgb)
    };
    let mut plans = [plan(1024), plan(256), plan(32)];
    assert_eq!(fit(&mut plans, 6 << 20), None);
    let note = fit(&mut plans, 1 << 20).unwrap();
    assert_eq!(plans.each_ref().map(TexturePlan::longest_side), [256, 256, 32]);
    assert!(
        note.starts_with("1 texture is drawn smaller, at up to 256 pixels a side. All of them would take 6 MB"),
        "{note}"
    );

    let large = image::imageops::resize(&flag(), 512, 512, image::imageops::Nearest);
    let model = sign(undecoded(&encoded(large, image::ImageFormat::Png)).unwrap());
    let (colors, note) = drawn(&Gpu { texture_budget_bytes: 0, ..gpu().clone() }, &model);
    assert_flag(colors);
    assert!(note.unwrap().contains("up to 64 pixels"));
}

#[test]
fn an_image_that_turns_out_damaged_is_drawn_grey_and_named() {
    let model = sign(undecoded(&encoded(flag(), image::ImageFormat::Tga)[..20]).unwrap());
    assert_eq!(drawn(gpu(), &model).0, [[200; 3]; 2]);
    assert_eq!(model.damaged_images().count(), 1);
}

#[test]
fn a_texture_is_awaited_until_it_is_delivered_and_a_reloaded_model_keeps_it() {
    let (textures, file) = (Textures::default(), encoded(flag(), image::ImageFormat::Png));
    let image = undecoded(&file).unwrap();
    let get = || textures.get(gpu(), vec![TexturePlan::new(gpu(), &image, Encoding::Srgb)]).remove(0);
    let first = get();
    assert!(textures.are_awaited());
    textures.finish(gpu()).unwrap();
    assert!(std::sync::Arc::ptr_eq(&first, &get()) && !textures.are_awaited());
}
