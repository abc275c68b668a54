//! Recognises a file's format by its content, and failing that by its extension.

/// How much of a file is looked at.
const HEAD_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Gltf,
    Fbx,
    Obj,
    Collada,
    Bvh,
    DirectX,
    EverQuest,
}

const READABLE: &str = "rigscope reads glTF (.glb, .gltf, .vrm, .vrma), FBX, COLLADA (.dae), BVH, OBJ, DirectX (.x) and EverQuest (.s3d, .wld), also in a .zip";

/// Files that people will try, by how they start.
const OTHER_STARTS: &[(&[u8], &str)] = &[
    (b"BLENDER", "a Blender file, which Blender can export as glTF"),
    (b"Rar!", "a RAR archive, which has to be unpacked first"),
    (b"7z\xbc\xaf", "a 7-Zip archive, which has to be unpacked first"),
    (b"\x1f\x8b", "compressed with gzip, and has to be unpacked first"),
    (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file itself"),
    (b"ply", "a PLY mesh"),
    (b"solid ", "an STL mesh"),
    (b"PXR-USDC", "a USD scene"),
    (b"#usda", "a USD scene"),
    (b"PMX ", "a MikuMikuDance model"),
    (b"MD5Version", "an MD5 model or clip"),
    (b"IDP2", "a Quake model"),
    (b"IDP3", "a Quake model"),
    (b"UnityFS", "a Unity asset bundle"),
    (b"//Maya", "a Maya scene, which Maya can export as FBX"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"DDS ", "a DDS image"),
];

const OTHER_EXTENSIONS: &[(&str, &str)] = &[
    ("blend", "a Blender file, which Blender can export as glTF"),
    ("max", "a 3ds Max scene, which 3ds Max can export as FBX"),
    ("gsa", "a clip from an old 3ds Max exporter, whose layout is not published; export it again as FBX"),
    ("mb", "a Maya scene, which Maya can export as FBX"),
    ("3ds", "a 3D Studio mesh"),
    ("stl", "an STL mesh"),
    ("mtl", "the materials of an OBJ file, which is the one to open"),
    ("bin", "the buffer of a .gltf file, which is the one to open"),
];

/// Fails with what the file seems to be, and what can be read.
pub(super) fn format(bytes: &[u8], extension: &str) -> Result<Format, String> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let (text, extension) = (encoding_rs::UTF_8.decode(head).0, extension.to_ascii_lowercase());
    let text = text.trim_start();
    let other = OTHER_STARTS.iter().find(|(start, _)| head.starts_with(start)).map(|(_, what)| *what);
    let is_page = ["<!doctype html", "<html"].iter().any(|start| text.to_ascii_lowercase().starts_with(start));
    if let Some(what) = other.or(is_page.then_some("a web page, as a failed download leaves")) {
        return Err(format!("this seems to be {what}; {READABLE}"));
    }
    by_content(head, text).or_else(|| by_extension(&extension)).ok_or_else(|| {
        match OTHER_EXTENSIONS.iter().find(|(known, _)| *known == extension) {
            Some((_, what)) => format!("this seems to be {what}; {READABLE}"),
            None => format!("this is no kind of file that rigscope knows; {READABLE}"),
        }
    })
}

/// An empty archive has only its closing record.
pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

fn by_content(head: &[u8], text: &str) -> Option<Format> {
    let has_line = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
    let is_vertex = |line: &str| {
        line.strip_prefix("v ")
            .is_some_and(|rest| rest.split_whitespace().take(3).filter(|it| it.parse::<f32>().is_ok()).count() == 3)
    };
    let signs = [
        (Format::EverQuest, head.get(4..8) == Some(b"PFS ") || head.starts_with(b"\x02\x3d\x50\x54")),
        (Format::DirectX, text.starts_with("xof ")),
        (Format::Gltf, head.starts_with(b"glTF") || text.starts_with('{')),
        (
            Format::Fbx,
            head.starts_with(b"Kaydara FBX Binary") || text.starts_with("; FBX") || has_line("FBXHeaderExtension:"),
        ),
        (Format::Collada, text.starts_with('<') && text.contains("<COLLADA")),
        (Format::Bvh, text.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("HIERARCHY"))),
        (Format::Obj, has_line("mtllib ") || text.lines().any(is_vertex)),
    ];
    signs.into_iter().find(|&(_, seen)| seen).map(|(format, _)| format)
}

fn by_extension(extension: &str) -> Option<Format> {
    Some(match extension {
        "glb" | "gltf" | "vrm" | "vrma" => Format::Gltf,
        "fbx" => Format::Fbx,
        "obj" => Format::Obj,
        "dae" => Format::Collada,
        "bvh" => Format::Bvh,
        "x" => Format::DirectX,
        "s3d" | "wld" => Format::EverQuest,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_outranks_the_extension() {
        let wide: Vec<u8> =
            "\u{feff}<?xml version='1.0'?>\n<COLLADA>".encode_utf16().flat_map(u16::to_be_bytes).collect();
        let cases: [(&[u8], Format); 6] = [
            (b"\xef\xbb\xbf\r\n{\"asset\"", Format::Gltf),
            (b"Kaydara FBX Binary  \0", Format::Fbx),
            (b"; made by hand\nFBXHeaderExtension:  {", Format::Fbx),
            (&wide, Format::Collada),
            (b"\xef\xbb\xbfHIERARCHY\r\n", Format::Bvh),
            (b"# a cube\nv 1 -2 3e1\n", Format::Obj),
        ];
        for (bytes, wanted) in cases {
            assert_eq!(
                [format(bytes, "glb"), format(bytes, "dae"), format(bytes, "")],
                [Ok(wanted), Ok(wanted), Ok(wanted)]
            );
        }
        assert_eq!(format(b"# only comments so far", "OBJ"), Ok(Format::Obj));
    }

    #[test]
    fn anything_else_is_told_what_it_seems_to_be_and_what_is_read() {
        let cases: [(&[u8], &str, &str); 4] = [
            (b"Rar!", "fbx", "a RAR archive"),
            (b"\n<!DOCTYPE HTML>", "glb", "a web page"),
            (b"\x01\x02", "GSA", "an old 3ds Max exporter"),
            (b"hello", "txt", "no kind of file"),
        ];
        for (bytes, extension, wanted) in cases {
            let message = format(bytes, extension).unwrap_err();
            assert!(message.contains(wanted) && message.ends_with(READABLE), "{message}");
        }
    }
}
