//! OBJ, and the material libraries that it names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::load::{self, HIDDEN_HASH, Source};
use super::space::Space;
use crate::import::finder::{Finder, Wanted};
use crate::import::text::is_microsoft_non_finite;
use crate::import::{Builder, Context, Error};
use crate::model::{Finding, Severity};

/// Some exporters name a library again before every group, and a damaged file could name any number.
const MOST_LIBRARIES: usize = 64;

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let text = for_ufbx(context.text(bytes));
    let (mut materials, mut texture_folder, mut findings) = (String::new(), None, Vec::new());
    let mut report = |name: Option<&str>, cause: &dyn std::fmt::Display| {
        let what = name.map_or("its .mtl file".to_owned(), |name| format!("\"{name}\""));
        let message = format!("The materials in {what} could not be read: {cause}. Plain grey stands in for them.");
        findings.push(Finding::new("missing-materials", Severity::Warning, message).seeking(name));
    };
    for name in library_names(&text) {
        match find_library(name, context) {
            Ok((path, bytes)) => {
                for line in for_ufbx(context.text(&bytes)).lines() {
                    // Blender writes a material with no name, for which ufbx would refuse them all.
                    materials.extend([if line.trim() == "newmtl" { "newmtl unnamed" } else { line }, "\n"]);
                }
                texture_folder = texture_folder.or_else(|| path.parent().map(Path::to_owned));
            }
            Err(cause) => report(Some(name), &cause),
        }
    }
    let parse = |materials: &str| load::scene(text.as_bytes(), Source::Obj(materials), context);
    let scene = match parse(&materials) {
        Err(_) if !materials.is_empty() => parse("").inspect(|_| report(None, &"it is damaged")),
        parsed => parsed,
    }?;
    let mut builder = super::convert(&scene, Space::UNCHANGED, &texture_folder.unwrap_or_default(), context)?;
    if builder.parts.is_empty() {
        return Err(Error::new("it has no faces, and points, lines and curves are not shown"));
    }
    builder.materials.iter_mut().for_each(|it| it.name = it.name.replace(HIDDEN_HASH, "#"));
    builder.findings.extend(findings);
    Ok(builder)
}

/// Spaces both separate names and stand in them, so a name runs up to its extension.
fn library_names(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let statements = text.lines().filter_map(|line| line.trim_start().strip_prefix("mtllib"));
    for name in statements.flat_map(|rest| rest.split_inclusive(".mtl ")) {
        let name = name.trim().trim_matches('"');
        if !name.is_empty() && !name.starts_with('#') && !names.contains(&name) && names.len() < MOST_LIBRARIES {
            names.push(name);
        }
    }
    names
}

/// The library's path from the model's folder, and its content. Failing its own name, this tries the model's.
fn find_library(name: &str, context: &Context<'_>) -> Result<(PathBuf, Vec<u8>), String> {
    let finder = Finder::new(context, Wanted::Materials)?;
    let stem = context.path.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
    finder.open(name).or_else(|cause| finder.open(&format!("{stem}.mtl")).map_err(|_| cause))
}

/// The same lines, each ended by a line feed, [`with_hashes_hidden`] and [`with_plain_nans`].
fn for_ufbx(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\r') && !text.contains(" #") && !text.contains("1.#") {
        return text;
    }
    let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    lines
        .flat_map(|line| [with_plain_nans(line).map_or_else(|| with_hashes_hidden(line), Cow::Owned), "\n".into()])
        .collect::<String>()
        .into()
}

/// A vertex's line with `nan` in place of numbers such as `-1.#IND00`. `None` for any other line.
fn with_plain_nans(line: &str) -> Option<String> {
    let plain = |word| if is_microsoft_non_finite(word) { "nan" } else { word };
    (line.starts_with('v') && line.contains("1.#"))
        .then(|| Vec::from_iter(line.split_whitespace().map(plain)).join(" "))
}

/// A statement with each `#` that belongs to a name hidden from ufbx, which would take it for a comment. 3ds Max names
/// things `Material #25` and `Map #3.png`.
fn with_hashes_hidden(line: &str) -> Cow<'_, str> {
    let Some(hash) = line.find(" #") else { return line.into() };
    let (before, after) = (&line[..hash], &line[hash + 2..]);
    let keyword = before.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let has_extension = |name: &str| {
        name.trim_end()
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && !end.contains(' '))
    };
    let is_in_name = match keyword.as_str() {
        "newmtl" | "usemtl" => after.starts_with(|it: char| it.is_ascii_digit()),
        "bump" | "disp" | "norm" => !has_extension(before),
        _ => keyword.starts_with("map_") && !has_extension(before),
    };
    if !is_in_name {
        return line.into();
    }
    let (name, comment) = after.split_at(after.find(" # ").unwrap_or(after.len()));
    format!("{before} {HIDDEN_HASH}{}{comment}", name.replace('#', HIDDEN_HASH)).into()
}
