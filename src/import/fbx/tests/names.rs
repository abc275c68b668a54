//! Names in a code page.

use encoding_rs::SHIFT_JIS;

use super::*;
use crate::import::{Context, Options, decode};

fn in_shift_jis(bytes: &[u8]) -> Model {
    let options = Options { encoding: Some("shift_jis".into()), ..Options::default() };
    decode(bytes, &Context::new(&options, &Default::default(), &Default::default())).unwrap()
}

#[test]
fn names_in_a_code_page_stay_apart_in_text() {
    let mut scene = Scene::new();
    let arm = scene.node("右腕", TOP, "");
    scene.node("表示", arm, "");
    scene.triangle(&[arm]);
    let model = in_shift_jis(&SHIFT_JIS.encode(&scene.text().replace("::take", "::歩く")).0);
    assert_eq!([&model.nodes[0].name, &model.nodes[1].name, &model.parts[0].name], ["右腕", "表示", "右腕"]);
    assert_eq!((model.clips[0].name.as_str(), codes(&model)), ("歩く", vec!["encoding"]));
    assert_eq!(model.former_names["右腕"], "\u{fffd}E\u{fffd}r");
}

#[test]
fn and_in_binary() {
    let mut bytes = std::fs::read(fixture("fbx/mast.fbx")).unwrap();
    let name = from_bytes(&bytes).unwrap().nodes.iter().find(|it| it.name.len() >= 4).unwrap().name.clone();
    let whole = [name.as_bytes(), b"\0\x01Model"].concat();
    let at = bytes.windows(whole.len()).position(|it| it == whole).unwrap();
    bytes[at..at + 4].copy_from_slice(&SHIFT_JIS.encode("右腕").0);
    assert!(in_shift_jis(&bytes).find_node(&format!("右腕{}", &name[4..])).is_some());
}
