//! Files whose names are in a code page.

use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251};
use serde_json::Value;

use crate::program::Folder;

fn bvh(joint: &str) -> String {
    let joints = format!("ROOT {joint}\n{{\nOFFSET 0 0 0\nCHANNELS 1 Zrotation\nEnd Site\n{{\nOFFSET 0 1 0\n}}\n}}");
    format!("HIERARCHY\n{joints}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n10\n")
}

fn codes(info: &Value) -> Vec<&str> {
    info["findings"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn names_and_textures_are_read_in_the_code_page_that_is_given() {
    let folder = Folder::new();
    // The second bytes of these Japanese letters are a brace and a backslash.
    for (encoding, name) in [(SHIFT_JIS, "ボーン表"), (GBK, "皮肤"), (WINDOWS_1251, "кожа")] {
        image::RgbaImage::new(1, 1).save(folder.path(&format!("{name}.png"))).unwrap();
        let mesh = "3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; MeshTextureCoords { 3; 0;0;,1;0;,0;1;; }";
        let material = format!("Material {{ 1;1;1;1;; 5; 0;0;0;; 0;0;0;; TextureFilename {{ \"{name}.png\"; }} }}");
        let files = [
            (
                "m.x",
                format!(
                    "xof 0303txt 0032 Frame {name} {{ Mesh {{ {mesh} MeshMaterialList {{ 1;1;0;; {material} }} }} }}"
                ),
            ),
            ("m.mtl", format!("newmtl {name}\nmap_Kd {name}.png\n")),
            (
                "m.obj",
                format!("mtllib m.mtl\no {name}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl {name}\nf 1/1 2/1 3/1\n"),
            ),
            ("m.bvh", bvh(name)),
        ];
        files.iter().for_each(|(file, text)| folder.write(file, encoding.encode(text).0));
        for file in ["m.x", "m.obj", "m.bvh"] {
            let told = format!("{file} --encoding {} --json", encoding.name());
            let info = folder.run(&format!("info {told}")).json();
            assert_eq!(codes(&info), ["encoding"], "{file} in {encoding:?}");
            assert_eq!(info["choices"]["encoding"]["chosen"], encoding.name());
            assert_eq!(folder.run(&format!("pose {told}")).json()["poses"][0]["nodes"][0]["name"], name);
        }
    }
}

#[test]
fn the_likeliest_code_page_is_named_and_unicode_needs_none() {
    let folder = Folder::new();
    let text = bvh("センター");
    let wide = |start: &str| Vec::from_iter(format!("{start}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let cases = [
        (SHIFT_JIS.encode(&text).0.into_owned(), "", true),
        (text.clone().into_bytes(), "--encoding gbk", false),
        (wide("\u{feff}"), "--encoding gbk", false),
        (wide(""), "--encoding utf-16le", true),
    ];
    for (bytes, flag, is_noted) in cases {
        folder.write("m.bvh", bytes);
        assert_eq!(folder.run(&format!("pose m.bvh {flag} --json")).json()["poses"][0]["nodes"][0]["name"], "センター");
        assert_eq!(codes(&folder.run(&format!("info m.bvh {flag} --json")).json()) == ["encoding"], is_noted);
    }
    folder.run("info m.bvh").fails(1, &["m.bvh", "UTF-16 with no byte order mark", "--encoding"]);
    folder.run("info m.bvh --encoding klingon").fails(2, &["klingon", "shift_jis"]);
}

#[test]
fn a_setup_keeps_its_encoding_and_one_from_before_still_finds_its_joints() {
    let folder = Folder::new();
    folder.write("m.bvh", WINDOWS_1251.encode(&bvh("Рука")).0);
    let turn = |joint: &str| format!("[[turns]]\njoint = '{joint}'\nrotation = [0, 0, 1, 0]\n");
    folder.write("old.toml", format!("files = ['m.bvh']\n{}", turn("Ðóêà")));
    folder.write(
        "new.toml",
        format!("files = ['m.bvh']\n[[imports]]\nfile = 'm.bvh'\nencoding = 'cp1251'\n{}", turn("Рука")),
    );
    for setup in ["old.toml", "new.toml"] {
        assert_eq!(folder.run(&format!("pose {setup} --json")).json()["poses"][0]["nodes"][1]["position"][1], -1.0);
    }
    folder.write("bad.toml", "files = ['m.bvh']\n[[imports]]\nfile = 'm.bvh'\nencoding = 'klingon'\n");
    folder.run("info bad.toml").fails(1, &["bad.toml", "line 4", "klingon"]);
}
