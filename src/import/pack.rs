//! Sorts the models in a .zip into characters and files of clips, and reads the chosen character.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::sources::folded;
use super::zip_file::ZipFile;
use super::{Context, EXTENSIONS, Error, decode, limits};
use crate::model::{Choice, Finding, Model, Severity};

/// What a file gives. Only a .zip has files of clips.
pub(crate) struct Pack {
    pub model: Model,
    /// Each with its path in the archive.
    #[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the program binds them"))]
    pub clip_files: Vec<(String, Model)>,
}

/// A model in the archive, read without its textures.
struct Member<'a> {
    path: &'a str,
    model: Model,
}

impl Member<'_> {
    fn stem(&self) -> String {
        folded(&Path::new(self.path).file_stem().unwrap_or_default().to_string_lossy())
    }

    fn moving_clips(&self) -> usize {
        self.model.clips.iter().filter(|clip| clip.moves()).count()
    }

    /// Its format and the sizes of its meshes.
    fn outline(&self) -> Outline {
        (format_rank(self.path), self.model.meshes.iter().map(|mesh| mesh.indices.len()).collect())
    }

    /// Whether it is one clip that was saved with the mesh of such a character, as Mixamo does unless told not to.
    fn is_clip_of(&self, characters: &HashSet<Outline>) -> bool {
        self.moving_clips() == 1 && characters.contains(&self.outline())
    }
}

type Outline = (Option<usize>, Vec<usize>);

/// Where a file's extension stands in [`EXTENSIONS`], which starts with the formats that say the most.
fn format_rank(path: &str) -> Option<usize> {
    let extension = Path::new(path).extension()?;
    EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))
}

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Pack, Error> {
    let zip = ZipFile::new(bytes, context)?;
    let read = |path: &str, skips_textures: bool| {
        let inner = Context {
            path: Some(Path::new(path)),
            zip: Some(&zip),
            skips_textures,
            budget: context.budget.clone(),
            code_page: context.code_page.clone(),
            ..*context
        };
        zip.read(Path::new(path)).map_err(Error::new).and_then(|it| decode(&it, &inner)).map_err(|it| it.at(path))
    };
    let paths: Vec<&str> = zip.paths().filter(|path| format_rank(path).is_some()).collect();
    let (mut members, mut failures) = (Vec::new(), Vec::new());
    let results: Vec<Result<Model, Error>> = paths.par_iter().map(|path| read(path, paths.len() > 1)).collect();
    for (&path, result) in paths.iter().zip(results) {
        match result {
            Ok(model) => members.push(Member { path, model }),
            Err(error) => failures.push(error),
        }
    }
    context.progress.report("Choosing the character", 0.5)?;
    if members.is_empty() {
        let kinds = EXTENSIONS.join(", .");
        return Err(failures.into_iter().next().unwrap_or(Error::new(format!("it holds no model (.{kinds})"))));
    }

    let (characters, mut clip_files) = characters_and_clip_files(members);
    let mut all: Vec<String> = characters.iter().map(|it| it.path.to_owned()).collect();
    all.sort();
    let character = chosen(characters, context.options.model.as_deref(), &all, &failures)?;
    let mut model = if paths.len() > 1 { read(character.path, false)? } else { character.model.clone() };
    model.choices.model = Choice { all, chosen: Some(character.path.to_owned()) };
    let unread = failures.iter().map(|error| format!("A file in the archive is left out: {error}."));
    model.findings.splice(..0, unread.map(|message| Finding::new("not-read", Severity::Error, message)));

    // A pack often has each clip in several formats. The character's own suits it best.
    let outlines = HashSet::from([character.outline()]);
    clip_files.retain(|it| !it.model.has_surface() || it.is_clip_of(&outlines));
    let rank = |it: &Member<'_>| (format_rank(it.path) != format_rank(character.path), format_rank(it.path));
    let ranked: HashSet<(String, _)> = clip_files.iter().map(|it| (it.stem(), rank(it))).collect();
    let ranks: HashSet<_> = ranked.iter().map(|(_, rank)| *rank).collect();
    clip_files.retain(|it| !ranks.iter().any(|&other| other < rank(it) && ranked.contains(&(it.stem(), other))));
    limits::check(clip_files.len(), limits::ZIP_CLIP_FILES, "files of clips")?;
    clip_files.sort_by_key(|it| it.path);
    Ok(Pack { model, clip_files: clip_files.into_iter().map(|it| (it.path.to_owned(), it.model)).collect() })
}

/// The characters, likeliest first, and the files of clips. With no mesh anywhere, the first file's skeleton stands in.
fn characters_and_clip_files(mut members: Vec<Member<'_>>) -> (Vec<Member<'_>>, Vec<Member<'_>>) {
    members.sort_by_cached_key(|it| {
        let depth = it.path.matches('/').count();
        (!it.model.has_surface(), it.model.skins.is_empty(), format_rank(it.path), it.moving_clips() == 1, depth)
    });
    let (mut characters, mut clip_files): (Vec<Member<'_>>, Vec<Member<'_>>) = Default::default();
    let mut outlines = HashSet::new();
    for member in members {
        let is_new = member.model.has_surface() && !member.is_clip_of(&outlines);
        if is_new || characters.is_empty() {
            outlines.insert(member.outline());
            characters.push(member);
        } else if !member.model.clips.is_empty() {
            clip_files.push(member);
        }
    }
    (characters, clip_files)
}

/// The one that `wanted` names by its path, its file's name or that without the extension; or else the first.
fn chosen<'a>(
    mut characters: Vec<Member<'a>>,
    wanted: Option<&str>,
    all: &[String],
    failures: &[Error],
) -> Result<Member<'a>, Error> {
    let Some(wanted) = wanted else { return Ok(characters.swap_remove(0)) };
    let name = folded(&wanted.replace('\\', "/"));
    let by_path = characters.iter().position(|it| folded(it.path) == name);
    let by_name =
        || characters.iter().position(|it| folded(it.path).ends_with(&format!("/{name}")) || it.stem() == name);
    match by_path.or_else(by_name) {
        Some(at) => Ok(characters.swap_remove(at)),
        None => Err(failures
            .iter()
            .find(|error| error.is_at(wanted))
            .cloned()
            .unwrap_or_else(|| Error::new(format!("it has no character \"{wanted}\", only {}", all.join(", "))))),
    }
}
