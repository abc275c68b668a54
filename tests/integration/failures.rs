//! Exit statuses and messages when a command cannot do its job.

use crate::fixture;
use crate::program::Folder;
#[cfg(target_os = "linux")]
use crate::program::Outcome;

#[test]
fn a_bad_file_is_named_with_the_cause() {
    let (folder, mut model) = (Folder::new(), fixture::flag());
    model["skins"][0]["joints"][1] = 77.into();
    folder.write("dangling.gltf", model.to_string());
    folder.write("empty.glb", "");
    folder.write("prose.glb", "Not a model at all.");
    std::fs::create_dir(folder.path("folder.glb")).unwrap();
    for (file, cause) in [
        ("absent.glb", "no such file"),
        ("empty.glb", "is empty"),
        ("prose.glb", "not a glTF file"),
        ("folder.glb", "a folder"),
        ("dangling.gltf", "no node 77"),
    ] {
        for command in ["info --json", "pose"] {
            let outcome = folder.run(&format!("{command} {file}"));
            outcome.fails(1, &[file, cause]);
            assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");
        }
    }
}

#[test]
fn wrong_usage_exits_with_2_and_says_what_is_wrong() {
    let folder = Folder::new();
    for (line, phrase) in [
        ("info", "FILE"),
        ("info flag.gltf --nonsense", "--nonsense"),
        ("pose flag.gltf --clip laen", "the nearest is \"lean\""),
        ("pose flag.gltf --clip-index 2", "it has 2 clips"),
        ("pose flag.gltf --clip lean --clip-index 0", "--clip-index"),
        ("pose flag.gltf --time NaN", "expected seconds"),
        ("pose flag.gltf --vertices abacus", "abacus"),
        ("render flag.gltf", "--output"),
        ("render flag.gltf --shading weights -o out.png", "--joint"),
        ("render --sample --joint nose-hair -o out.png", "there is no joint \"nose-hair\"; the nearest is"),
        ("render flag.gltf --size 0x10 -o out.png", "a width and a height"),
        ("render flag.gltf -o out.txt", "out.txt"),
    ] {
        folder.run(line).fails(2, &[phrase]);
    }
}

#[test]
fn a_failed_render_leaves_the_old_picture_whole_and_nothing_else_behind() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.write("out/old.png", "old");
    folder.run("render absent.glb -o out/old.png").fails(1, &["absent.glb"]);
    folder.run("render flag.gltf --size 1000000x8 -o out/old.png").fails(1, &["at most", "1000000x8"]);
    folder.run("render flag.gltf --clip none -o out/old.png").fails(2, &["none"]);
    folder.run("render flag.gltf --size 8x8 -o out/absent/new.png").fails(1, &["out/absent/new.png"]);
    assert_eq!(std::fs::read(folder.path("out/old.png")).unwrap(), b"old");
    assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_window_points_to_the_commands() {
    let folder = Folder::new();
    for line in ["", "flag.gltf"] {
        folder.run(line).fails(1, &["no display", "rigscope render"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_drawing_says_what_to_install_and_the_rest_works() {
    let folder = Folder::new();
    let run = |line: &str| {
        let drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path("absent.json")));
        Outcome::of(folder.command(line).env("WGPU_BACKEND", "vulkan").envs(drivers))
    };
    for line in ["render flag.gltf -o out.png", "pose flag.gltf --vertices gpu"] {
        run(line).fails(1, &["graphics adapter", "mesa-vulkan-drivers", "--vertices cpu"]);
    }
    assert!(!folder.path("out.png").exists());
    assert_eq!(run("info flag.gltf --json").json()["clips"][0]["name"], "lean");
    assert_eq!(run("pose flag.gltf --vertices cpu --json").json()["poses"][0]["meshes"][0]["name"], "Flag");
}

#[cfg(unix)]
#[test]
fn a_limit_on_the_size_of_files_is_an_error_that_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("out.glb", "old");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -f 8; exec \"$0\" export --sample -o out.glb", env!("CARGO_BIN_EXE_rigscope")]);
    crate::program::Outcome::of(shell.current_dir(folder.path("."))).fails(1, &["out.glb", "too large"]);
    assert_eq!(std::fs::read(folder.path("out.glb")).unwrap(), b"old");
    assert_eq!(folder.path(".").read_dir().unwrap().count(), 2);
}
