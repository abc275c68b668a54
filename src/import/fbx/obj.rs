//! OBJ, and the material libraries that it names.

use std::path::{Path, PathBuf};

use super::load::{self, Source};
use super::space::Space;
use crate::import::sources::Kind;
use crate::import::{Builder, Context, Error, text};
use crate::model::{Finding, Severity};

/// Some exporters name a library again before every group, and a damaged file could name any number.
const MOST_LIBRARIES: usize = 64;

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let text = text::decode(bytes);
    let (mut materials, mut texture_folder, mut findings) = (String::new(), None, Vec::new());
    let mut report = |what: &str, cause: &dyn std::fmt::Display| {
        let message = format!("The materials in {what} could not be read: {cause}. Plain grey stands in for them.");
        findings.push(Finding::new("missing-materials", Severity::Warning, message));
    };
    for name in library_names(&text) {
        match find_library(name, context) {
            Ok((path, bytes)) => {
                for line in text::decode(&bytes).lines() {
                    // Blender writes a material with no name, for which ufbx would refuse them all.
                    materials.extend([if line.trim() == "newmtl" { "newmtl unnamed" } else { line }, "\n"]);
                }
                texture_folder = texture_folder.or_else(|| path.parent().map(Path::to_owned));
            }
            Err(cause) => report(&format!("\"{name}\""), &cause),
        }
    }
    let parse = |materials: &str| load::scene(text.as_bytes(), Source::Obj(materials), context);
    let scene = match parse(&materials) {
        Err(_) if !materials.is_empty() => parse("").inspect(|_| report("its .mtl file", &"it is damaged")),
        parsed => parsed,
    }?;
    let mut builder = super::convert(&scene, Space::UNCHANGED, &texture_folder.unwrap_or_default(), context)?;
    if builder.parts.is_empty() {
        return Err(Error::new("it has no faces, and points, lines and curves are not shown"));
    }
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

/// The library's path from the model's folder, and its content. Failing the name as it is written, this tries its last
/// part beside the model in any case, and then the model's own name. An absolute path is from another machine or on a
/// network, and is never followed.
fn find_library(name: &str, context: &Context<'_>) -> Result<(PathBuf, Vec<u8>), String> {
    let (model, folder) = context.path.zip(context.folder()).ok_or("a model in memory cannot refer to other files")?;
    let name = name.replace('\\', "/");
    let last = name.rsplit('/').next().unwrap_or_default();
    let written = PathBuf::from(if name.starts_with('/') || name.contains(':') { last } else { &name });
    let open = |path: PathBuf| context.sources.read_for(folder, &folder.join(&path), &[]).map(|bytes| (path, bytes));
    open(written).or_else(|cause| {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
        let mut alike = entries.map(|entry| entry.file_name()).filter(|entry| entry.eq_ignore_ascii_case(last));
        let alike = alike.next();
        if alike.is_none() {
            context.sources.miss(&Path::new(".").join(folder), last, Kind::File);
        }
        let namesake = model.with_extension("mtl").file_name().map(ToOwned::to_owned);
        alike.into_iter().chain(namesake).find_map(|path| open(path.into()).ok()).ok_or(cause)
    })
}
