//! Files that ask for too much, reach too far, overflow, or were saved by another editor.

use serde_json::json;

use crate::fixture;
use crate::program::Folder;

#[test]
fn a_file_past_a_limit_is_refused_by_that_limit() {
    let folder = Folder::new();
    let with_nodes =
        |nodes: Vec<serde_json::Value>| json!({ "asset": { "version": "2.0" }, "nodes": nodes }).to_string();
    let chain = |length: usize| {
        with_nodes((1..=length).map(|next| json!({ "children": Vec::from_iter((next..length).take(1)) })).collect())
    };
    let mut instanced = fixture::flag();
    (instanced["nodes"], instanced["scenes"]) = (json!(vec![json!({ "mesh": 0 }); 70_000]), json!([]));
    let aim = json!({ "VRMC_node_constraint": { "constraint": { "aim": { "source": 0, "aimAxis": "PositiveX" } } } });
    let aiming = (1..=1000).map(|next| json!({ "children": [next], "extensions": aim })).chain([json!({})]);
    let cases = [
        ("aims.gltf", with_nodes(aiming.collect()), "aim constraints, and the limit is 100000"),
        ("chain.gltf", chain(100_000), "levels of nested nodes, and the limit is 4096"),
        ("many.gltf", with_nodes(vec![json!({}); 250_001]), "limit of 250000"),
        ("instanced.gltf", instanced.to_string(), "parts, and the limit is 65536"),
        ("many.x", format!("xof 0303txt 0032 {}", "Frame{}".repeat(250_001)), "limit of 250000"),
        ("tags.dae", format!("<COLLADA>{}</COLLADA>", "<a/>".repeat(4_000_000)), "XML tags, and the limit"),
        ("files.toml", format!("files = [{}]", "'flag.gltf',".repeat(2001)), "limit of 2000"),
        ("long.toml", "\n".repeat(5 << 20), "the limit for a setup"),
    ];
    for (name, text, limit) in cases {
        folder.write(name, text);
        folder.run(&format!("info {name}")).fails(1, &[name, limit]);
    }
    folder.write("deep.gltf", chain(4096));
    assert!(folder.run("pose deep.gltf").succeeds().stdout.lines().count() > 4096);
}

#[test]
fn outside_its_folder_a_model_reads_only_images_and_bin_buffers() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("model")).unwrap();
    let info = |buffer: &str, image: &str| {
        let mut flag = fixture::flag();
        flag["buffers"][0]["uri"] = json!(buffer);
        (flag["images"], flag["textures"]) = (json!([{ "uri": image }]), json!([{ "source": 0 }]));
        flag["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
        folder.write("model/flag.gltf", flag.to_string());
        folder.run("info model/flag.gltf")
    };
    for name in ["notes.txt", "data.bin", "model/inner.dat"] {
        folder.write(name, [0; 4096]);
    }
    image::RgbImage::new(1, 1).save(folder.path("skin.png")).unwrap();
    std::fs::copy(folder.path("skin.png"), folder.path("private.key")).unwrap();

    const RULE: &str = "only images and .bin buffers";
    info("../notes.txt", "../skin.png").fails(1, &["notes.txt", RULE]);
    info(folder.path("notes.txt").to_str().unwrap(), "../skin.png").fails(1, &[RULE]);
    assert!(!info("../data.bin", "../skin.png").succeeds().stdout.contains("missing-texture"));
    assert!(info("inner.dat", "../private.key").succeeds().stdout.contains(RULE));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../notes.txt", folder.path("model/link.bin")).unwrap();
        info("link.bin", "../skin.png").fails(1, &[RULE]);
    }
}

#[test]
fn transforms_that_overflow_or_collapse_still_give_numbers_and_a_picture() {
    let folder = Folder::new();
    for scale in [3e38, 1e-40, 0.0] {
        let mut flag = fixture::flag();
        for node in flag["nodes"].as_array_mut().unwrap() {
            (node["scale"], node["rotation"]) = (json!([scale, scale, scale]), json!([0, 0, 0, 0]));
        }
        folder.write("wild.gltf", flag.to_string());
        for flags in ["cpu", "gpu", "gpu --skinning dq"] {
            let poses = folder.run(&format!("pose wild.gltf --clip lean --time 1 --json --vertices {flags}")).json();
            assert!(!poses.to_string().replace("\"parent\":null", "").contains("null"), "{poses}");
        }
        folder.run("render wild.gltf --clip lean --bones --size 32x32 -o out.png").succeeds();
    }
}

#[test]
fn decimal_commas_read_the_same_or_are_named_as_the_cause() {
    let folder = Folder::new();
    for (fixture, readable) in [("dae/arm.dae", true), ("bvh/arm.bvh", false), ("x/arm.x", false)] {
        let name = fixture.split_once('/').unwrap().1;
        folder.copy(fixture);
        let pose = || folder.run(&format!("pose {name} --clip-index 0 --time 0.3"));
        let (wanted, mut bytes) = (pose().succeeds().stdout, std::fs::read(folder.path(name)).unwrap());
        // The XML declaration keeps its point.
        for at in 20..bytes.len() - 1 {
            if bytes[at] == b'.' && bytes[at - 1].is_ascii_digit() && bytes[at + 1].is_ascii_digit() {
                bytes[at] = b',';
            }
        }
        folder.write(name, bytes);
        if readable { assert_eq!(pose().stdout, wanted) } else { pose().fails(1, &[name, "line ", "decimal comma"]) }
    }
}

#[test]
fn text_formats_read_the_same_however_they_were_saved_and_wherever_they_are() {
    let folder = Folder::new();
    ["bvh/arm.bvh", "dae/arm.dae", "x/arm.x"].into_iter().for_each(|name| folder.copy(name));
    folder.write("flag.gltf", serde_json::to_string_pretty(&fixture::flag()).unwrap());
    let pose = |name: &str| {
        let mut command = folder.command("pose --clip-index 0 --time 0.3 --vertices cpu --json --");
        crate::program::Outcome::of(command.arg(name)).json()
    };
    for name in ["flag.gltf", "arm.bvh", "arm.dae", "arm.x"] {
        let (text, wanted) = (std::fs::read_to_string(folder.path(name)).unwrap(), pose(name));
        let wide =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        let saved = [
            format!("\u{feff}{text}").into_bytes(),
            format!("\r\n{}", text.replace('\n', " \r\n\r\n")).into_bytes(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ];
        let awkward = format!("-骨 é {}", name.to_uppercase());
        for (variant, bytes) in saved.into_iter().enumerate() {
            folder.write(&awkward, bytes);
            assert_eq!(pose(&awkward), wanted, "{name}, variant {variant}");
        }
    }
}

#[test]
fn a_small_file_that_multiplies_its_own_data_is_refused_by_the_budget() {
    let folder = Folder::new();
    let mut named = fixture::flag();
    named["meshes"][0]["name"] = json!("x".repeat(100_000));
    (named["nodes"], named["scenes"]) = (json!(vec![json!({ "mesh": 0 }); 3000]), json!([]));
    let takes: String = (1..5000)
        .map(|at| format!("Model: {at}, \"Model::j\", \"LimbNode\" {{\n}}\nAnimationStack: 9{at:05}, \"AnimStack::t\", \"\" {{\n}}\n"))
        .collect();
    let links: String = (1..5000).map(|at| format!("C: \"OO\",{at},0\n")).collect();
    let takes = format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{\n{takes}}}\nConnections: {{\n{links}}}\n"
    );
    let sample = "files = ['rigscope:sample']\n";
    let markers = |count: usize| {
        String::from_iter((0..count).map(|at| format!("[[markers]]\nclip = 'walk'\nname = 'm{at}'\ntime = 0.5\n")))
    };
    let cue = "[[layers.cues]]\nclip = 'walk'\n";
    let cases = [
        ("named.gltf", named.to_string(), "info", "letters of names that reading it passes the limit"),
        ("takes.fbx", takes, "info", "takes times joints and morphs"),
        (
            "cues.toml",
            format!("{sample}[[layers]]\n{}{}", cue.repeat(2000), markers(2000)),
            "pose",
            "cues times markers",
        ),
        (
            "fast.toml",
            format!("loop_range = [0, 1]\n{sample}[[layers]]\n{cue}speed = 100000\n{}", markers(1)),
            "export -o o.glb",
            "passes its markers",
        ),
        (
            "far.toml",
            format!("root_motion = 'accumulate'\n{sample}{}", format!("[[layers]]\n{cue}").repeat(100)),
            "pose --time 1e9",
            "limit of 2667 s",
        ),
        (
            "attached.toml",
            format!("files = [{0}]\nattach = [{0}]", "'rigscope:sample',".repeat(1500)),
            "info",
            "putting it together passes the limit",
        ),
    ];
    for (name, text, command, limit) in cases {
        folder.write(name, text);
        folder.run(&format!("{command} {name}")).fails(1, &[limit]);
    }
}

#[test]
fn checking_stops_at_its_budget_and_says_so() {
    let (folder, mut flag) = (Folder::new(), fixture::flag());
    flag["nodes"].as_array_mut().unwrap().extend(vec![json!({}); 20_000]);
    flag["animations"] = json!(vec![flag["animations"][0].clone(); 40]);
    folder.write("wide.gltf", flag.to_string());
    let report = folder.run("check wide.gltf");
    assert!(report.stdout.contains("Only the first 26 of its 40 clips were checked"), "{}", report.stdout);
}

#[test]
fn a_usage_error_repeats_no_escape_code() {
    let run = Folder::new().run("pose --time \u{1b}]0;title\u{7} flag.gltf");
    assert!(run.stderr.contains("title") && !run.stderr.contains(['\u{1b}', '\u{7}']), "{:?}", run.stderr);
}

#[test]
fn a_setup_that_multiplies_its_work_is_refused_by_what_it_has_too_much_of() {
    let folder = Folder::new();
    let (walk, later) = ("[[layers]]\n[[layers.cues]]\nclip='walk'\n", "[[layers.cues]]\nclip='run'\nat=3000\n");
    let numbered = |count: usize, table: fn(usize) -> String| (0..count).map(table).collect::<String>();
    let copies = numbered(600, |it| format!("[[edits]]\ndo='duplicate'\nclip='run'\nname='{it}'\n"));
    let states = "[[layers]]\nstates=[{name='a',clip='run'},{name='b',clip='run'}]\n\
                  switches=[{from='a',to='b',wait='end'},{from='b',to='a',wait='end'}]\n";
    let cases = [
        ("export -o out.glb", walk.repeat(500) + later, "poses to bake"),
        (
            "pose",
            "[[springs]]\njoint='root'\n".to_owned() + &"[[colliders]]\njoint='head'\nradius=1\n".repeat(20_000),
            "springs in one pose",
        ),
        ("pose", "[[layers]]\n".to_owned() + &"[[layers.cues]]\nclip='run'\nfade=9\n".repeat(11_000), "fades at once"),
        ("pose --time 1e6", states.to_owned(), "switch more often than the limit"),
        ("info", copies + &"[[markers]]\nclip='run'\nname='a'\ntime=0\n".repeat(1000), "inherit more markers"),
        ("info", "[[edits]]\ndo='fill-weights'\npart='Body'\n".repeat(2000), "edits of weights"),
    ];
    for (command, tables, cause) in cases {
        folder.write("much.toml", format!("files=['rigscope:sample']\n{tables}"));
        folder
            .run(&format!("{command} much.toml"))
            .fails(1, &[if command.starts_with("export") { "out.glb" } else { "much.toml" }, cause, "limit"]);
    }
    let imports = numbered(40, |it| format!("[[imports]]\nfile='arm.x'\ntick_rate={}\n", it + 1));
    folder.copy("x/arm.x");
    folder.write("much.toml", format!("files=[{}]\n{imports}", "'arm.x',".repeat(40)));
    folder.run("info much.toml").fails(1, &["arm.x", "32 different ways"]);
}

#[test]
fn many_clips_on_many_nodes_are_refused_where_each_clip_would_visit_each_node() {
    let (folder, mut flag) = (Folder::new(), fixture::flag());
    flag["nodes"].as_array_mut().unwrap().extend(vec![json!({}); 5000]);
    (flag["scenes"], flag["animations"]) = (json!([]), json!(vec![flag["animations"][0].clone(); 3000]));
    folder.write("wide.gltf", flag.to_string());
    folder.run("diff wide.gltf wide.gltf").fails(2, &["wide.gltf", "clips times nodes"]);
    for (flags, cause) in
        [("--each-clip", "files"), ("--tolerance 1", "frames to thin"), ("--edit loop", "frames to edit")]
    {
        folder.run(&format!("export wide.gltf -o out.glb {flags}")).fails(1, &[&format!("so many {cause}")]);
    }
    folder.run("export wide.gltf -o out.glb").succeeds();
}

#[test]
fn the_setup_that_seeds_the_fuzzer_uses_every_table_without_a_mistake() {
    let folder = Folder::new();
    folder.write("all.toml", include_str!("../setups/every-table.toml"));
    let poses = folder.run("pose all.toml --time 2").succeeds().stdout;
    assert!(poses.contains("(prop)"), "{poses}");
}

#[test]
fn a_mesh_with_too_many_surfaces_to_pair_is_not_compared() {
    let (folder, mut flag) = (Folder::new(), fixture::flag());
    flag["meshes"][0]["primitives"] = json!(vec![flag["meshes"][0]["primitives"][0].clone(); 6000]);
    folder.write("cut.gltf", flag.to_string());
    folder.run("diff cut.gltf cut.gltf").fails(2, &["cut.gltf", "surfaces times surfaces"]);
}
