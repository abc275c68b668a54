//! Finding and decoding, on images that the tests make.

use std::io::Cursor;
use std::path::Path;

use image::{ImageFormat, Rgba, RgbaImage};
use proptest::prelude::*;

use super::Textures;
use super::decode::ImageFile;
use crate::fixtures::seeded;
use crate::import::{Builder, Context, files};
use crate::model::{Image, Undecoded};

pub const ORANGE: [u8; 4] = [240, 120, 40, 255];
pub const BLUE: [u8; 4] = [20, 60, 220, 255];

pub fn undecoded(bytes: &[u8]) -> Result<Image, String> {
    Ok(Image::undecoded("flag", Undecoded::new(ImageFile::open(bytes.to_vec())?)))
}

fn decode(bytes: &[u8]) -> Result<Image, String> {
    let image = undecoded(bytes)?;
    Ok(Image::new(image.width, image.height, image.read_whole()?))
}

/// 8 by 8: orange above, blue below.
pub fn flag() -> RgbaImage {
    RgbaImage::from_fn(8, 8, |_, y| Rgba(if y < 4 { ORANGE } else { BLUE }))
}

pub fn encoded(pixels: RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::DynamicImage::from(pixels).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn dds_flag(format: dds::Format) -> Vec<u8> {
    dds_file(format, &dds::header::Header::new_image(8, 8, format))
}

#[cfg(feature = "app")]
pub fn dds_flag_with_levels(format: dds::Format) -> Vec<u8> {
    dds_file(format, &dds::header::Header::new_image(8, 8, format).with_mipmaps())
}

fn dds_file(format: dds::Format, header: &dds::header::Header) -> Vec<u8> {
    let (mut bytes, pixels) = (Vec::new(), flag());
    let mut encoder = dds::Encoder::new(&mut bytes, format, header).unwrap();
    encoder.mipmaps.generate = true;
    encoder
        .write_surface(dds::ImageView::new(&pixels, dds::Size::new(8, 8), dds::ColorFormat::RGBA_U8).unwrap())
        .unwrap();
    encoder.finish().unwrap();
    bytes
}

/// An 8 by 8 image of one level, whose descriptor says UASTC.
fn ktx2(vulkan_format: u32, supercompression: u32, level: &[u8], inflated: u32) -> Vec<u8> {
    let header = [vulkan_format, 1, 8, 8, 0, 0, 1, 1, supercompression, 104, 44, 0, 0, 0, 0, 0, 0];
    let index = [148, 0, level.len() as u32, 0, inflated, 0];
    let descriptor = [44, 0, 40 << 16 | 2, 2 << 16 | 1 << 8 | 166, 3 << 8 | 3, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let words = header.into_iter().chain(index).chain(descriptor).flat_map(u32::to_le_bytes);
    [super::ktx2::MAGIC, &words.collect::<Vec<u8>>(), level].concat()
}

pub fn uastc_flag(zstandard: bool) -> Vec<u8> {
    // UASTC's mode 8 is five bits of code and one colour.
    let block = |color| (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes();
    let blocks = [ORANGE, ORANGE, BLUE, BLUE].map(block).concat();
    // A frame of 64 bytes in one stored block.
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 64, 1, 2, 0], &blocks[..]].concat();
    if zstandard { ktx2(0, 2, &frame, 64) } else { ktx2(0, 0, &blocks, 64) }
}

/// The flag in every format, with how far a channel may stray.
fn flags() -> Vec<(Vec<u8>, u8)> {
    use dds::Format::*;
    let lossless = [ImageFormat::Png, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::WebP];
    let mut flags = lossless.map(|format| (encoded(flag(), format), 0)).to_vec();
    flags.push((encoded(flag(), ImageFormat::Jpeg), 12));
    flags.extend([B8G8R8A8_UNORM, B8G8R8_UNORM, R8G8B8A8_UNORM].map(|format| (dds_flag(format), 0)));
    flags.extend([BC1_UNORM, BC2_UNORM, BC3_UNORM, BC7_UNORM].map(|format| (dds_flag(format), 4)));
    flags.extend([uastc_flag(false), uastc_flag(true), ktx2(43, 0, &flag(), 256)].map(|bytes| (bytes, 0)));
    flags.push((include_bytes!("../../../tests/fixtures/gltf/flag-etc1s.ktx2").to_vec(), 8));
    flags
}

pub fn assert_is_flag(image: &Image, tolerance: u8) {
    let image = image.decoded();
    assert_eq!((image.width, image.height), (8, 8));
    let corners = [&image.rgba[..4], &image.rgba[252..]].concat();
    let near = corners.iter().zip([ORANGE, BLUE].concat()).all(|(found, wanted)| found.abs_diff(wanted) <= tolerance);
    assert!(near, "{corners:?}");
}

#[test]
fn every_format_is_recognised_by_content_and_comes_out_upright() {
    for (bytes, tolerance) in flags() {
        assert_is_flag(&decode(&bytes).unwrap(), tolerance);
    }
}

#[test]
fn block_formats_of_fewer_channels_or_more_range_are_read() {
    for format in [dds::Format::BC4_UNORM, dds::Format::BC5_UNORM] {
        let image = decode(&dds_flag(format)).unwrap();
        assert!(image.rgba[0].abs_diff(ORANGE[0]) <= 1 && image.rgba[252].abs_diff(BLUE[0]) <= 1, "{format:?}");
    }
    // BC6H's mode 11 with both ends at 0x1ef, which is 1.0, in red alone.
    let block = (3u128 | 0x1ef << 5 | 0x1ef << 35).to_le_bytes();
    let mut bytes = Vec::new();
    dds::header::Header::new_image(4, 4, dds::Format::BC6H_UF16).write(&mut bytes).unwrap();
    bytes.extend(block);
    assert_eq!(decode(&bytes).unwrap().rgba[..4], [255, 0, 0, 255]);
}

#[test]
fn a_tga_runs_bottom_up_and_its_unused_alpha_is_opaque() {
    let bytes = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 32, 8, 1, 2, 3, 0, 4, 5, 6, 0];
    assert_eq!(decode(&bytes).unwrap().rgba[..], [6, 5, 4, 255, 3, 2, 1, 255]);
}

#[test]
fn sizes_that_lie_are_refused_with_the_numbers() {
    let cases: [(Vec<u8>, usize, u32, &str); 5] = [
        (encoded(flag(), ImageFormat::Tga), 12, u32::MAX, "65535 by 65535 pixels, and a side may have 1 to 16384"),
        (dds_flag(dds::Format::BC1_UNORM), 16, 16_000, "need 64000 bytes, but only 32 are left"),
        (uastc_flag(true), 20, 1 << 20, "1048576 by 8 pixels"),
        (uastc_flag(true), 32, 1 << 30, "1073741824 layers"),
        (uastc_flag(true), 100, 1 << 8, "where its pixels need at most 64"),
    ];
    for (mut bytes, offset, value, wanted) in cases {
        bytes[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        let cause = decode(&bytes).unwrap_err();
        assert!(cause.contains(wanted), "{cause}");
    }
}

fn is_error_or_whole(bytes: &[u8]) -> bool {
    decode(bytes).map_or(true, |it| it.rgba.len() == 4 * (it.width * it.height) as usize)
}

#[test]
fn a_truncated_image_is_an_error_or_whole() {
    for (bytes, _) in flags() {
        assert!((0..bytes.len()).all(|length| is_error_or_whole(&bytes[..length])));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_patched_image_is_an_error_or_whole(patches in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        for (mut bytes, _) in flags() {
            let length = bytes.len();
            patches.iter().for_each(|&(at, byte)| bytes[at % length] = byte);
            prop_assert!(is_error_or_whole(&bytes));
        }
    }
}

/// Puts a one-pixel PNG at each path, with its index for red.
fn tree(paths: &[&str]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(root.path().join("pack/models")).unwrap();
    for (index, path) in paths.iter().enumerate() {
        let path = root.path().join("pack/models").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let pixel = RgbaImage::from_pixel(1, 1, Rgba([index as u8, 0, 0, 255]));
        std::fs::write(path, encoded(pixel, ImageFormat::Png)).unwrap();
    }
    root
}

/// The index of the file of a [`tree`] that `written` leads to, or else the finding.
fn look_up(root: &Path, written: &str) -> Result<u8, String> {
    let (options, progress, sources) = Default::default();
    let context =
        Context { path: Some(&root.join("pack/models/Hero.fbx")), ..Context::new(&options, &progress, &sources) };
    let (mut textures, mut builder) = (Textures::new(&context), Builder::default());
    textures.external(written);
    textures.finish(&mut builder);
    builder.findings.pop().map_or(Ok(builder.images[0].decoded().rgba[0]), |finding| Err(finding.message))
}

#[test]
fn a_texture_is_found_however_its_path_has_aged() {
    let cases = [
        (r"C:\Users\art\Skin.PNG", "skin.png"),
        ("/home/art/work/chars/hero/skin.png", "Chars/HERO/skin.png"),
        ("file:///D:/art/my%20skin.png", "my skin.png"),
        ("100%25.png", "100%25.png"),
        (r"..\..\Shared\SKIN.png", "../../shared/skin.png"),
        (r"..\..\gone\skin.png", "Textures/skin.png"),
        ("skin.png", "hero.FBM/skin.png"),
        (r"D:\art\hero\skin.png", "../maps/hero/skin.png"),
        (r"D:\pack\Art\skin.png", "../art/skin.png"),
        ("skin.psd", "tex/Skin.JPG"),
        ("skin.tga", "../textures/skin.tga.png"),
        ("skin", "images/skin.dds"),
        (" \"Épée.png\" ", "materials/épée.png"),
    ];
    for (written, shipped) in cases {
        assert_eq!(look_up(tree(&[shipped]).path(), written), Ok(0), "{written}");
    }
}

#[test]
fn the_closest_match_wins() {
    let paths = ["a/b/skin.png", "b/skin.png", "skin.png", "Hero.fbm/skin.png", "tex/skin.png", "a/b/skin.tga"];
    for first in 0..paths.len() {
        assert_eq!(look_up(tree(&paths[first..]).path(), r"C:\a\b\skin.png"), Ok(0), "{}", paths[first]);
    }
    let root = tree(&["skin.png", "../../elsewhere/skin.png"]);
    assert_eq!(look_up(root.path(), root.path().join("elsewhere/skin.png").to_str().unwrap()), Ok(1));
}

#[test]
fn a_file_that_is_no_image_gives_way_to_its_converted_copy_or_is_explained() {
    let root = tree(&["skin.png"]);
    for name in ["skin.psd", "hair.psd"] {
        std::fs::write(root.path().join("pack/models").join(name), "8BPS").unwrap();
    }
    assert_eq!(look_up(root.path(), "skin.psd"), Ok(0));
    assert!(look_up(root.path(), "hair.psd").unwrap_err().contains("it is not a PNG"));
    assert!(look_up(root.path(), "eyes.png").unwrap_err().contains("\"eyes.png\" could not be read: there is no such"));
}

#[test]
fn of_a_url_or_a_share_only_the_file_name_counts() {
    let (bare, shipped) = (tree(&[]), tree(&["skin.png", "art/skin.png"]));
    let remote = [
        "https://host.invalid/art/skin.png?v=2",
        r"\\host.invalid\art\skin.png",
        "//host.invalid/art/skin.png",
        r"/\host.invalid\art\skin.png",
        r"\??\UNC\host.invalid\art\skin.png",
        "file://host.invalid/art/skin.png",
        "file:////host.invalid/art/skin.png",
    ];
    for written in remote {
        assert_eq!((files::local_path(written), look_up(shipped.path(), written)), (None, Ok(0)), "{written}");
        assert!(look_up(bare.path(), written).unwrap_err().contains("never a URL or a network share"));
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_passed_over() {
    let root = tree(&["textures/skin.png"]);
    let pipe = root.path().join("pack/models/skin.png");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_eq!(look_up(root.path(), "skin.png"), Ok(0));
    assert_eq!(files::read(&pipe).unwrap_err(), "this is not a regular file");
}

#[test]
fn each_image_is_read_once_and_none_after_cancelling() {
    for cancelled in [false, true] {
        let (options, progress, sources) = Default::default();
        let context = Context::new(&options, &progress, &sources);
        let (mut textures, mut builder) = (Textures::new(&context), Builder::default());
        let ids = [false, true, false].map(|zstandard| textures.embedded("skin", uastc_flag(zstandard)).0);
        if cancelled {
            context.progress.cancel();
        }
        textures.finish(&mut builder);
        assert_eq!(ids, [0, 1, 0]);
        assert_eq!(builder.images.iter().map(|it| it.width).collect::<Vec<_>>(), [if cancelled { 1 } else { 8 }; 2]);
    }
}

#[test]
fn a_png_read_by_rows_has_the_pixels_of_one_read_whole() {
    let noise = RgbaImage::from_fn(9, 5, |x, y| Rgba([x * 28, y * 50, x * y, 255 - x].map(|it| it as u8)));
    let whole = image::DynamicImage::from(noise);
    let kinds: [image::DynamicImage; 5] = [
        whole.to_luma8().into(),
        whole.to_luma_alpha8().into(),
        whole.to_rgb8().into(),
        whole.to_rgba16().into(),
        whole,
    ];
    for pixels in kinds {
        let mut bytes = Cursor::new(Vec::new());
        pixels.write_to(&mut bytes, ImageFormat::Png).unwrap();
        assert_eq!(*decode(bytes.get_ref()).unwrap().rgba, *pixels.to_rgba8(), "{:?}", pixels.color());
    }
}

#[test]
fn a_cut_png_is_refused_at_once_unless_its_pixels_are_all_there() {
    let bytes = encoded(flag(), ImageFormat::Png);
    assert!(undecoded(&bytes[..bytes.len() - 30]).is_err());
    assert_is_flag(&undecoded(&bytes[..bytes.len() - 4]).unwrap(), 0);
}

/// A model with one material for each of these embedded files.
fn model_of(files: &[Vec<u8>]) -> crate::model::Model {
    let (options, progress, sources) = Default::default();
    let context = Context::new(&options, &progress, &sources);
    let (mut textures, mut builder) = (Textures::new(&context), Builder::default());
    for (index, bytes) in files.iter().enumerate() {
        let base_texture = Some(crate::model::Texture::new(textures.embedded(&format!("skin {index}"), bytes)));
        builder.materials.push(crate::model::Material { base_texture, ..Default::default() });
    }
    textures.finish(&mut builder);
    builder.build().unwrap()
}

#[test]
fn pixels_are_decoded_only_for_a_caller_and_models_share_a_file() {
    let [model, other] = [(); 2].map(|()| model_of(&[encoded(flag(), ImageFormat::Png)]));
    assert!(model.images[0].rgba.is_empty() && model.images[0].is_same_as(&other.images[0]));
    assert_eq!(*model.images()[0].rgba, *flag());

    let mut builder = Builder::from(other);
    assert!(*builder.images[0].rgba == *flag() && builder.images[0].file().is_some());
    builder.images[0].rgba = vec![7; 256].into();
    assert!(builder.images[0].file().is_none(), "an export would write the old pixels");
    assert_eq!(*builder.build().unwrap().images()[0].rgba, [7; 256]);
}

#[test]
fn images_share_their_models_file_only_while_it_is_mostly_new_images() {
    // No other test has an image of this length.
    let mut image = encoded(flag(), ImageFormat::Png);
    image.resize(77_777, 0);
    let read = |other_bytes: usize| {
        let file = bytes::Bytes::from([&image[..], &vec![0; other_bytes]].concat());
        let (options, progress, sources) = Default::default();
        let context = Context { file: Some(&file), ..Context::new(&options, &progress, &sources) };
        let (mut textures, mut builder) = (Textures::new(&context), Builder::default());
        textures.embedded("skin", &file[..image.len()]);
        textures.finish(&mut builder);
        assert_is_flag(&builder.images[0].decoded(), 0);
        (!file.is_unique(), builder)
    };
    assert!(!read(100_000).0);
    let (shares, _still_open) = read(100);
    assert!(shares && !read(100).0);
}

#[test]
fn damage_that_only_decoding_finds_is_found_by_the_checks() {
    let tga = encoded(flag(), ImageFormat::Tga);
    let model = model_of(&[tga[..20].to_vec(), tga]);
    assert!(model.findings.is_empty());
    let findings = crate::check::findings(&model);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert!(
        finding.code == "missing-texture" && finding.message.contains("\"skin 0\" could not be read"),
        "{finding:?}"
    );
    assert_eq!(*model.images()[0].rgba, Image::STAND_IN);
}

#[test]
fn too_many_pixels_are_refused_from_the_headers() {
    let huge = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 64, 32, 8].to_vec();
    assert!(model_of(&vec![huge.clone(); 4]).findings.is_empty());
    assert!(model_of(&vec![huge; 5]).findings[0].message.contains("together pass the limit"));
}
