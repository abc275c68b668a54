//! Render methods and images.

use glam::Vec4;

use super::*;
use crate::import::texture::tests::dds_flag;
use crate::model::AlphaMode;

const MASKED: u32 = 0x8000_0013;

fn painted(method: u32, file: &str) -> Writer {
    let mut wld = Writer::default();
    let material = wld.material("", method, file);
    let palette = wld.palette(&[material]);
    prop(wld, &Shape::triangle(palette, 0))
}

fn with_image(wld: &Writer, image: Vec<u8>) -> Model {
    load(&archive(&[("a.wld", wld.bytes()), ("a.bmp", image)]), &Options::default()).unwrap()
}

fn pixels(method: u32, image: Vec<u8>) -> Vec<u8> {
    with_image(&painted(method, "A.BMP"), image).images()[0].rgba.to_vec()
}

#[test]
fn render_methods_choose_the_transparency() {
    for (method, alpha, opacity, unlit) in [
        (OPAQUE, AlphaMode::Opaque, 1.0, false),
        (0x553, AlphaMode::Opaque, 1.0, false),
        (MASKED, AlphaMode::Mask(0.5), 1.0, false),
        (0x8000_0005, AlphaMode::Blend, 0.5, false),
        (0x8000_0009, AlphaMode::Blend, 0.25, false),
        (0x8000_000A, AlphaMode::Blend, 0.75, false),
        (0x8000_000B, AlphaMode::Blend, 1.0, true),
        (0x8000_0017, AlphaMode::Blend, 1.0, false),
    ] {
        let model = with_image(&painted(method, "A.BMP"), bmp(&[RED], &[0], false));
        let it = &model.materials()[0];
        assert_eq!((it.alpha, it.base_color, it.unlit), (alpha, Vec3::ONE.extend(opacity), unlit), "{method:#x}");
    }
    assert!(open(&painted(0, "A.BMP")).parts().is_empty());
    assert!(open(&painted(0x553, "")).parts().is_empty());
}

#[test]
fn a_material_with_no_texture_has_its_pen_colour() {
    let mut wld = painted(OPAQUE, "");
    assert!(!open(&wld).materials()[0].double_sided);
    wld.patch(1, 0, 1);
    let model = open(&wld);
    assert!(model.materials()[0].double_sided);
    assert!(model.materials()[0].base_color.abs_diff_eq(Vec4::new(1.0, 0.2159, 0.0, 1.0), 1e-4));
}

#[test]
fn the_first_stored_row_is_at_v_zero() {
    for top_down in [false, true] {
        assert_eq!(pixels(OPAQUE, bmp(&[RED, GREEN], &[0, 1], top_down)), [200, 50, 40, 255, 40, 160, 60, 255]);
    }
    for format in [dds::Format::BC1_UNORM, dds::Format::BC2_UNORM, dds::Format::BC3_UNORM, dds::Format::B8G8R8A8_UNORM]
    {
        // Orange is stored first, and blue last.
        let rgba = pixels(MASKED, dds_flag(format));
        assert!(rgba[0] > 200 && rgba[3] == 255 && rgba[252] < 50, "{format:?}");
    }
}

#[test]
fn masking_goes_by_the_index_and_not_the_colour() {
    let rgba = pixels(MASKED, bmp(&[[10; 3], [10; 3], [30; 3]], &[0, 1, 2], false));
    assert_eq!(rgba, [20, 20, 20, 0, 10, 10, 10, 255, 30, 30, 30, 255]);
}

#[test]
fn an_additive_image_is_as_opaque_as_it_is_bright() {
    assert_eq!(pixels(0x8000_0017, bmp(&[[0; 3], [51, 17, 0]], &[0, 1], false)), [0, 0, 0, 0, 255, 85, 0, 51]);
}

#[test]
fn an_animated_or_layered_texture_shows_its_first_image() {
    let mut wld = painted(OPAQUE, "A.BMP");
    let layers = ["A.BMP\0", "B.BMP\0"].map(|name| [shorts(&[6]), masked(name.as_bytes())].concat());
    wld.fragments[0].1 = [words(&[0, 1]), layers.concat()].concat();
    for fields in [&[0, 0x18, 2, 100, 1, 0][..], &[0, 0x1C, 2, 0, 100, 1, 0]] {
        wld.fragments[1].1 = words(fields);
        assert_eq!(with_image(&wld, bmp(&[RED], &[0], false)).images()[0].rgba[..3], RED);
    }
}

#[test]
fn a_missing_image_is_a_finding() {
    assert_eq!(codes(&with_image(&painted(OPAQUE, "B.BMP"), vec![0])), ["missing-texture"]);
}

#[test]
fn a_bare_wld_finds_its_images_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("box.wld");
    std::fs::write(&path, painted(MASKED, "A.BMP").bytes()).unwrap();
    std::fs::write(folder.path().join("a.bmp"), bmp(&[RED, GREEN], &[0, 1], false)).unwrap();
    assert_eq!(*crate::import::open(path).unwrap().images()[0].rgba, [40, 160, 60, 0, 40, 160, 60, 255]);
}
