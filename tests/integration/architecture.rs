//! Holds the modules to the table in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::path::Path;

/// The modules that a file or folder names through `crate::`, apart from its tests.
fn used(path: &Path) -> BTreeSet<String> {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return BTreeSet::new();
    }
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| used(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let tests_start = ["#![cfg(test)]", "#[cfg(test)]\nmod tests {"].iter().find_map(|mark| text.find(mark));
    let lines = text[..tests_start.unwrap_or(text.len())].lines();
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word = |path: &str| path.trim().split(|c: char| !c.is_alphanumeric()).next().unwrap().to_owned();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first_word).filter(|module| !module.is_empty()).collect()
}

#[test]
fn each_module_uses_only_what_the_page_says_and_only_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let quoted = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<BTreeSet<String>>();
    let mut above = BTreeSet::new();
    for row in page.lines().skip_while(|line| !line.starts_with("| `model`")).take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').collect();
        let module = quoted(cells[1]).pop_first().unwrap();
        let allowed = if cells[3].trim() == "all above" { above.clone() } else { quoted(cells[3]) };
        assert!(allowed.is_subset(&above), "{module} is listed before something that it uses");
        let mut found = used(&root.join("src").join(&module));
        found.retain(|other| *other != module && !allowed.contains(other));
        assert!(found.is_empty(), "{module} uses {found:?}");
        above.insert(module);
    }
    let folders = root.join("src").read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    assert_eq!(
        folders.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect::<BTreeSet<_>>(),
        above
    );
}
