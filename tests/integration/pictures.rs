//! The pictures, films and sheets that `render` writes.

use image::{Rgba, RgbaImage};

use crate::fixture;
use crate::program::Folder;

const FLAG: &str = "render flag.gltf --view front --no-grid";
const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);

fn png(folder: &Folder, name: &str) -> RgbaImage {
    image::open(folder.path(name)).unwrap().into_rgba8()
}

fn draw(folder: &Folder, flags: &str) -> RgbaImage {
    folder.run(&format!("{FLAG} {flags} -o out.png")).succeeds();
    png(folder, "out.png")
}

/// The left, top, right and bottom of the flag's pixels.
fn flag_box(picture: &RgbaImage) -> Option<[u32; 4]> {
    let red = picture.enumerate_pixels().filter(|(.., pixel)| **pixel == RED).map(|(x, y, _)| [x, y, x, y]);
    red.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = folder.path(".").read_dir().unwrap();
    let mut names: Vec<String> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Each frame as a player shows it, and its delay.
fn gif(folder: &Folder, name: &str) -> Vec<(RgbaImage, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
    let (mut screen, mut frames) = (RgbaImage::new(decoder.width().into(), decoder.height().into()), Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert!(frame.palette.is_none());
        let patch = RgbaImage::from_raw(frame.width.into(), frame.height.into(), frame.buffer.to_vec()).unwrap();
        image::imageops::overlay(&mut screen, &patch, frame.left.into(), frame.top.into());
        frames.push((screen.clone(), frame.delay));
        if frame.dispose == gif::DisposalMethod::Background {
            screen.fill(0);
        }
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    frames
}

#[test]
fn a_transparent_picture_has_straight_alpha_on_edges_and_blended_surfaces() {
    let folder = Folder::new();
    let picture = draw(&folder, "--clip lean --time 1 --size 64x64 --transparent");
    assert_eq!((picture[(0, 0)][3], picture[(32, 32)]), (0, RED));
    let edge: Vec<_> = picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).collect();
    assert!(edge.len() > 20 && edge.iter().all(|pixel| pixel[0] > 250), "{edge:?}");

    let mut glass = fixture::flag();
    glass["materials"][0]["alphaMode"] = "BLEND".into();
    glass["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.4.into();
    folder.write("flag.gltf", glass.to_string());
    assert_eq!(draw(&folder, "--size 64x64 --transparent")[(32, 32)], Rgba([255, 0, 0, 102]));
}

#[test]
fn tiles_join_into_the_same_picture() {
    let (folder, flags) = (Folder::new(), "--clip lean --time 2 --orthographic --distance 4");
    let (small, wide) =
        (draw(&folder, &format!("{flags} --size 60x40")), draw(&folder, &format!("{flags} --size 20002x40")));
    let [left, top, right, bottom] = flag_box(&small).unwrap();
    assert_eq!(flag_box(&wide), Some([left + 9971, top, right + 9971, bottom]));

    // Three rows of tiles, with the flag's upper edge in the middle of the second.
    let tall = draw(&folder, "--orthographic --distance 4 --target 0,2,0 --size 4x4100");
    let [_, top, _, bottom] = flag_box(&tall).unwrap();
    assert!(top.abs_diff(2050) <= 1 && bottom == 4099, "{top} {bottom}");
}

#[test]
fn flags_place_the_camera_and_colour_the_background() {
    let folder = Folder::new();
    let size = |flags: &str| {
        let found = flag_box(&draw(&folder, &format!("--size 100x100 --orthographic {flags}")));
        found.map(|[left, top, right, bottom]| [right - left + 1, bottom - top + 1])
    };
    let near =
        |found: Option<[u32; 2]>, wanted: [u32; 2]| (0..2).all(|at| found.unwrap()[at].abs_diff(wanted[at]) <= 2);
    assert!(near(size("--zoom 0.5"), [21, 42]));
    assert!(near(size("--yaw -60"), [21, 84]));
    assert!(near(size("--pitch 60 --distance 4.14"), [42, 42]));
    assert_eq!(size("--target -9,0,0 --background 102030"), None);
    assert_eq!(png(&folder, "out.png")[(0, 0)], Rgba([16, 32, 48, 255]));
}

#[test]
fn a_gif_holds_the_whole_clip_for_its_exact_length_and_matches_the_frames() {
    let folder = Folder::new();
    for background in ["", "--transparent"] {
        let line = format!("{FLAG} --clip lean --size 41x90 --fps 3 {background}");
        folder.run(&format!("{line} -o out.gif")).succeeds();
        folder.run(&format!("{line} -o f-###.png")).succeeds();
        let frames = gif(&folder, "out.gif");
        assert_eq!(frames.iter().map(|it| it.1).collect::<Vec<u16>>(), [33, 34, 33, 33, 34, 33]);
        for (at, (shown, _)) in frames.iter().enumerate() {
            let drawn = png(&folder, &format!("f-00{at}.png"));
            let [left, _, right, _] = flag_box(shown).unwrap();
            assert!(left > 0 && right < 40 && (at == 0 || *shown != frames[at - 1].0));
            let near = |a: &Rgba<u8>, b: &Rgba<u8>| (0..4).all(|at| a[at].abs_diff(b[at]) <= 1);
            let plain = |pixel: &Rgba<u8>| pixel[3] == 255 || pixel[3] == 0;
            assert!(
                shown.pixels().zip(drawn.pixels()).all(|(a, b)| !plain(b) || near(a, b)),
                "frame {at} {background}"
            );
        }
        assert!(!folder.path("f-006.png").exists());
    }
    folder.run(&format!("{FLAG} --clip lean --time 1 --size 8x8 -o out.gif")).succeeds();
    assert_eq!(gif(&folder, "out.gif").len(), 1);
}

#[test]
fn a_setup_is_filmed_whole() {
    let folder = Folder::new();
    folder.write("show.toml", "version = 1\nfiles = [\"flag.gltf\"]\n[[layers]]\n[[layers.cues]]\nclip = \"crouch\"\n");
    folder.run("render show.toml --size 8x8 --fps 1 -o out.gif").succeeds();
    assert_eq!(gif(&folder, "out.gif").iter().map(|it| it.1).sum::<u16>(), 400);
}

#[test]
fn a_turntable_goes_once_round() {
    let folder = Folder::new();
    folder.run(&format!("{FLAG} --turntable=1 --fps 4 --size 40x40 --orthographic -o t##.png")).succeeds();
    // The flag is flat, and has one side.
    let seen = ["t00.png", "t01.png", "t02.png", "t03.png"].map(|name| flag_box(&png(&folder, name)).is_some());
    assert_eq!(seen, [true, false, false, false]);
}

#[test]
fn a_sheet_shows_every_clip_over_its_name() {
    let folder = Folder::new();
    let sheet = draw(&folder, "--sheet --size 402x202");
    let [lean, crouch] = [2, 202].map(|left| image::imageops::crop_imm(&sheet, left, 2, 198, 198).to_image());
    let [lean_px, crouch_px] = [&lean, &crouch].map(|cell| flag_box(cell).map(|it| it[3] - it[1]).unwrap());
    assert!(lean_px > crouch_px && crouch_px > 50, "{lean_px} {crouch_px}");
    let ink =
        |cell: &RgbaImage| cell.enumerate_pixels().filter(|(x, y, it)| *x < 99 && *y > 178 && it[1] > 120).count();
    assert!(ink(&crouch) > ink(&lean) && ink(&lean) > 10);
    folder.run(&format!("{FLAG} --sheet --size 40x40 -o out.png")).fails(1, &["too small for 2 clips"]);
}

#[test]
fn what_makes_no_sense_is_refused() {
    let folder = Folder::new();
    for (flags, status, phrase) in [
        ("--transparent -o a.mp4", 2, "cannot be transparent"),
        ("--turntable -o a.png", 2, "need a film"),
        ("--sheet -o a.gif", 2, "one PNG"),
        ("--fps 60 -o a.gif", 2, "from 1 to 50"),
        ("--fps nan -o a.mp4", 2, "from 1 to 240"),
        ("--target 1,2 -o a.png", 2, "three numbers"),
        ("--size 9000x8 -o a.gif", 1, "at most 8192"),
        ("--turntable=3600 -o a##.png", 1, "at most 100000 frames"),
    ] {
        folder.run(&format!("{FLAG} {flags}")).fails(status, &[phrase]);
    }
    assert_eq!(names(&folder), ["flag.gltf"]);
}

#[test]
fn neither_a_texture_nor_part_of_a_set_of_frames_is_replaced() {
    let (folder, mut model) = (Folder::new(), fixture::flag());
    model["images"] = serde_json::json!([{"uri": "skin01.png"}]);
    model["textures"] = serde_json::json!([{"source": 0}]);
    model["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({"index": 0});
    folder.write("flag.gltf", model.to_string());
    RgbaImage::from_pixel(1, 1, RED).save(folder.path("skin01.png")).unwrap();
    for name in ["./skin01.png", "skin##.png --clip lean"] {
        folder.run(&format!("{FLAG} --size 8x8 -o {name}")).fails(1, &["skin01.png", "input"]);
    }
    folder.write("f00.png", "old");
    std::fs::create_dir(folder.path("f19.png")).unwrap();
    folder.run(&format!("{FLAG} --clip lean --fps 10 --size 8x8 -o f##.png")).fails(1, &["f19.png"]);
    assert_eq!(names(&folder), ["f00.png", "f19.png", "flag.gltf", "skin01.png"]);
    assert_eq!(std::fs::read(folder.path("f00.png")).unwrap(), b"old");
    assert_eq!(png(&folder, "skin01.png").dimensions(), (1, 1));
}

#[cfg(unix)]
#[test]
fn video_goes_through_ffmpeg_and_a_failure_or_ctrl_c_leaves_the_old_file() {
    let (folder, programs) = (Folder::new(), Folder::new());
    let run = |flags: &str| {
        let mut command = folder.command(&format!("{FLAG} --clip lean --size 15x9 {flags} -o out.mp4"));
        crate::program::Outcome::of(command.env("PATH", programs.path(".")))
    };
    run("").fails(1, &["out.mp4", "needs the program ffmpeg"]);

    // Another process makes the program, since one that this has open for writing could not be run.
    programs.write("text", "#!/bin/sh\nPATH=/usr/bin:/bin\nfor last; do :; done\n. \"$0.sh\"\n");
    let mut install = std::process::Command::new("install");
    assert!(install.args([programs.path("text"), programs.path("ffmpeg")]).status().unwrap().success());
    let written = "\0\0\0\x08moov\0\0\0\x0cmdatdata";
    programs.write("video", written);
    programs.write(
        "ffmpeg.sh",
        "echo \"$* got $(wc -c | tr -d ' ')\" > \"$0.log\"; cat \"${0%/*}/video\" > \"${last#file:}\"",
    );
    run("--fps 5").succeeds();
    let heard = std::fs::read_to_string(programs.path("ffmpeg.log")).unwrap();
    assert!(heard.contains("-s 16x10 -framerate 5 ") && heard.ends_with("got 6400\n"), "{heard}");

    // As ffmpeg 5 does on a full disk: it stops short, and exits with 0.
    programs.write("video", &written[..written.len() - 1]);
    run("").fails(1, &["out.mp4", "cut short"]);

    programs.write("ffmpeg.sh", "echo half > \"${last#file:}\"; echo No such codec >&2; exit 1");
    run("").fails(1, &["ffmpeg failed: No such codec"]);
    programs.write("ffmpeg.sh", "echo half > \"${last#file:}\"; kill -INT $PPID; cat > /dev/null; exec sleep 60");
    run("").fails(130, &["cancelled"]);
    assert_eq!(std::fs::read_to_string(folder.path("out.mp4")).unwrap(), written);
    assert_eq!(names(&folder), ["flag.gltf", "out.mp4"]);
}

#[test]
fn a_folder_makes_a_contact_sheet_with_a_tile_for_a_file_that_cannot_be_read() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("pack")).unwrap();
    let mut flags = Vec::new();
    for name in ["a", "b"] {
        std::fs::copy(folder.path("flag.gltf"), folder.path(&format!("pack/{name}.gltf"))).unwrap();
        folder.run("render pack --sheet -o out.png").succeeds();
        flags.push(png(&folder, "out.png").pixels().filter(|pixel| **pixel == RED).count());
    }
    assert!(flags[0] > 1000 && flags[1] == 2 * flags[0], "{flags:?}");
    let two = png(&folder, "out.png");
    folder.write("pack/c.glb", "Not a model at all.");
    folder.run("render pack --sheet -o out.png").succeeds();
    assert!(png(&folder, "out.png").len() > two.len());
    folder.run("render pack -o out.png").fails(2, &["--sheet"]);
}

#[test]
fn joint_names_and_the_legend_are_written_only_when_asked_for() {
    let folder = Folder::new();
    for (flags, writing) in [("--bones", "--names"), ("--shading influences", "--legend")] {
        let [plain, written] = ["", writing].map(|more| draw(&folder, &format!("--size 400x300 {flags} {more}")));
        let differing = plain.pixels().zip(written.pixels()).filter(|(a, b)| a != b).count();
        assert!((300..40_000).contains(&differing), "{writing}: {differing}");
    }
}
