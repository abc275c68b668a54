//! Finds the file that a path in a model or a setup means, now that it has left the machine it was made on.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::import::sources::{Kind, MAX_ENTRIES, Sources, folded};
use crate::import::zip_file::ZipFile;
use crate::import::{Context, files};

/// Looked for in the model's folder, and then beside it.
const TEXTURE_FOLDERS: [&str; 6] = ["textures", "texture", "tex", "maps", "images", "materials"];
/// Lossless formats first.
const EXTENSIONS: [&str; 8] = ["png", "tga", "bmp", "jpg", "jpeg", "webp", "dds", "ktx2"];
/// The most components of a path that are matched against folders here.
const LONGEST_TAIL: usize = 8;
const MAX_CANDIDATES: usize = 4;

/// What is looked for. The worse it would be to take the wrong file, the fewer places are tried.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// In any of the usual folders, with any extension.
    Image,
    /// Also nearer to the model than its path says.
    Materials,
    /// A buffer, or a file of a setup: elsewhere than its path says only if that path is from another computer.
    Data,
}

/// The file that `written` means in the setup at `setup`. The error names several that it could mean.
#[cfg(feature = "app")]
pub(crate) fn find_for_setup(setup: &Path, written: &str) -> Result<Option<PathBuf>, String> {
    let sources = Sources::default();
    let finder = Finder::on_disk(setup, &sources, Wanted::Data);
    let found = finder.candidates(written).next();
    finder.ambiguity.get().filter(|_| found.is_none()).map_or(Ok(found), |cause| Err(cause.clone()))
}

/// A folder's entries in order, by their [`folded`] names.
type Listing = HashMap<String, Vec<OsString>>;

/// Never searches: it lists only folders on the way to a candidate, each of them once.
pub(super) struct Finder<'a> {
    pub sources: &'a Sources,
    /// Paths are within this, if there is one.
    zip: Option<&'a ZipFile>,
    located: &'a BTreeMap<String, PathBuf>,
    wanted: Wanted,
    folder: PathBuf,
    /// Where the FBX SDK unpacks the model's media.
    media_folder: String,
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
    /// Set once a file was not taken, since another matched as well.
    ambiguity: OnceLock<String>,
}

/// A file that a written path may mean.
pub(super) struct Found {
    pub path: PathBuf,
    /// Whether the user led to it, in which case it is on disk even for a model in an archive.
    is_located: bool,
}

impl<'a> Finder<'a> {
    pub fn new(context: &Context<'a>, wanted: Wanted) -> Result<Self, &'static str> {
        let on_disk = Self::on_disk(context.path.ok_or(files::NO_FOLDER)?, context.sources, wanted);
        Ok(Self { zip: context.zip, located: &context.options.located, ..on_disk })
    }

    fn on_disk(model: &Path, sources: &'a Sources, wanted: Wanted) -> Self {
        Self {
            sources,
            zip: None,
            located: const { &BTreeMap::new() },
            wanted,
            folder: model.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned(),
            media_folder: format!("{}.fbm", model.file_stem().unwrap_or_default().to_string_lossy()),
            listings: Mutex::default(),
            ambiguity: OnceLock::new(),
        }
    }

    /// What `written` may mean, the likeliest first: where the user located it, then near the model. An image is last looked
    /// for near the others that were located, so that pointing to one finds the rest.
    pub fn find(&self, written: &str) -> impl Iterator<Item = Found> {
        let own = self.located.get(written).inspect(|path| self.sources.note(path)).filter(|it| it.is_file()).cloned();
        let others = self.located.values().filter(|_| self.wanted == Wanted::Image);
        let beside =
            others.filter_map(move |it| Self::on_disk(it, self.sources, self.wanted).candidates(written).next());
        let found = |is_located: bool| move |path: PathBuf| Found { path, is_located };
        own.into_iter()
            .map(found(true))
            .chain(self.candidates(written).map(found(false)))
            .chain(beside.map(found(true)))
    }

    /// The likeliest file that can be read, with its path from the model's folder unless that was written as an absolute one.
    pub fn open(&self, written: &str) -> Result<(PathBuf, Vec<u8>), String> {
        let mut first_fault = None;
        for found in self.find(written) {
            match self.read(&found) {
                Ok(bytes) => return Ok((found.path.strip_prefix(&self.folder).unwrap_or(&found.path).into(), bytes)),
                Err(cause) => _ = first_fault.get_or_insert(cause),
            }
        }
        if let Some(cause) = first_fault.or(self.ambiguity.get().cloned()) {
            return Err(cause);
        }
        // Reading the path as it is written tells what is there instead, such as a folder.
        let path = self.folder.join(files::local_path(written).ok_or(files::NOT_LOCAL)?);
        self.read(&Found { path: path.clone(), is_located: false }).map(|bytes| (path, bytes))
    }

    pub fn read(&self, Found { path, is_located }: &Found) -> Result<Vec<u8>, String> {
        let allowed_outside: &[&str] = match self.wanted {
            Wanted::Image => &EXTENSIONS,
            Wanted::Materials if *is_located => &["mtl"],
            Wanted::Materials => &[],
            Wanted::Data => &["bin"],
        };
        match self.zip {
            Some(zip) if !is_located => zip.read(path),
            Some(_) => self.sources.read_for(None, path, allowed_outside),
            None => self.sources.read_for(Some(&self.folder), path, allowed_outside),
        }
    }

    fn has(&self, kind: Kind, path: &Path) -> bool {
        self.zip.map_or_else(|| kind.is_at(path), |zip| zip.has(kind, path))
    }

    /// Regular files that `written` may mean, the likeliest first. All [`Self::places`] are tried for the file's own
    /// name before any is tried for another extension.
    fn candidates(&self, written: &str) -> impl Iterator<Item = PathBuf> {
        let written = written.trim().trim_matches('"');
        let unescaped = percent_encoding::percent_decode_str(written).decode_utf8_lossy();
        let mut spellings = vec![split(written), split(&unescaped)];
        spellings.dedup();
        let renamings = [false].into_iter().chain((self.wanted == Wanted::Image).then_some(true));
        let rounds = renamings.flat_map(move |renamed| spellings.clone().into_iter().map(move |it| (renamed, it)));
        let found = rounds.flat_map(move |(renamed, (folders, name))| {
            let names = if renamed { with_other_extensions(&name) } else { vec![name] };
            let files_in = move |place: PathBuf| {
                names.iter().filter_map(|name| self.entry(&place, name, Kind::File)).collect::<Vec<_>>()
            };
            self.places(folders).flat_map(files_in)
        });
        let mut seen = HashSet::new();
        found.filter(move |path| seen.insert(path.clone())).take(MAX_CANDIDATES)
    }

    /// The folder as written, and ever shorter tails of it within the model's folder. For an image, then its tails within
    /// the `.fbm` folder and the [`TEXTURE_FOLDERS`], and last beside the model's folder.
    fn places(&self, folders: Option<String>) -> impl Iterator<Item = PathBuf> {
        let as_written = folders.as_deref().and_then(|folders| {
            let exact = self.folder.join(folders);
            if self.has(Kind::Folder, &exact) {
                Some(exact)
            } else {
                self.descend(folders).filter(|_| !folders.starts_with('/'))
            }
        });
        let folders = folders.unwrap_or_default();
        let mut steps: Vec<&str> = folders.rsplit('/').filter(|it| !matches!(*it, "" | ".")).collect();
        steps.truncate(steps.iter().take(LONGEST_TAIL).take_while(|it| **it != ".." && !it.contains(':')).count());
        steps.reverse();
        let tails: Vec<String> = (0..=steps.len()).map(|start| steps[start..].join("/")).collect();

        let is_from_elsewhere = as_written.is_none() && (folders.starts_with('/') || folders.contains(':'));
        let routes: Vec<String> = match self.wanted {
            Wanted::Image => {
                let inner = [".", &self.media_folder].into_iter().chain(TEXTURE_FOLDERS).map(str::to_owned);
                let roots = inner.chain(TEXTURE_FOLDERS.map(|name| format!("../{name}")));
                let within = roots.flat_map(|root| tails.iter().map(move |tail| format!("{root}/{tail}")));
                within.chain(tails[..steps.len()].iter().map(|tail| format!("../{tail}"))).collect()
            }
            Wanted::Data if !is_from_elsewhere => Vec::new(),
            Wanted::Data | Wanted::Materials => tails,
        };
        as_written.into_iter().chain(routes.into_iter().filter_map(|route| self.descend(&route)))
    }

    /// Follows a relative path from the model's folder, in any case.
    fn descend(&self, route: &str) -> Option<PathBuf> {
        route.split('/').try_fold(self.folder.clone(), |folder, step| match step {
            "" | "." => Some(folder),
            ".." => Some(folder.join(step)).filter(|parent| self.has(Kind::Folder, parent)),
            _ => self.entry(&folder, step, Kind::Folder),
        })
    }

    /// `name` in `folder`, or else the same in another case or normal form. Data is never picked from several such.
    fn entry(&self, folder: &Path, name: &str, kind: Kind) -> Option<PathBuf> {
        let found = Some(folder.join(name)).filter(|path| self.has(kind, path)).or_else(|| {
            let listing = self.listing(folder);
            let alike = listing.get(&folded(name))?.iter().map(|it| folder.join(it));
            match &alike.filter(|it| self.has(kind, it)).take(2).collect::<Vec<PathBuf>>()[..] {
                [first, second] if self.wanted == Wanted::Data => {
                    let [first, second] = [first, second].map(|it| it.file_name().unwrap_or_default().display());
                    self.ambiguity.get_or_init(|| {
                        format!(
                            "\"{name}\" could mean \"{first}\" or \"{second}\", which differ only in case or accents"
                        )
                    });
                    None
                }
                found => found.first().cloned(),
            }
        });
        if found.is_none() && self.zip.is_none() {
            self.sources.note_missing(folder, name, kind);
        }
        found
    }

    fn listing(&self, folder: &Path) -> Arc<Listing> {
        let list = || {
            let names: Vec<OsString> = match self.zip {
                Some(zip) => zip.names_in(folder).map(OsString::from).collect(),
                None => folder
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .take(MAX_ENTRIES)
                    .flatten()
                    .map(|it| it.file_name())
                    .collect(),
            };
            let mut listing = Listing::new();
            for name in names {
                listing.entry(folded(&name.to_string_lossy())).or_default().push(name);
            }
            listing.values_mut().for_each(|names| names.sort());
            Arc::new(listing)
        };
        // One folder has many spellings, through `..` and links.
        let key = self.zip.is_none().then(|| folder.canonicalize().ok()).flatten().unwrap_or_else(|| folder.to_owned());
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(list).clone()
    }
}

/// The folders, with a slash after each, and the file's name. A URL or a network share has no folders to follow.
fn split(written: &str) -> (Option<String>, String) {
    let local = files::local_path(written);
    let path = local.clone().unwrap_or_else(|| written.replace('\\', "/"));
    let path = if path.contains("://") { path.split(['?', '#']).next().unwrap_or_default() } else { &path };
    let (folders, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    (local.map(|_| folders.to_owned()), name.to_owned())
}

/// Converters either replace the extension or add theirs to it, as in `skin.tga.png`.
fn with_other_extensions(name: &str) -> Vec<String> {
    let stems = name.rsplit_once('.').map(|(stem, _)| stem).into_iter().chain([name]).filter(|stem| !stem.is_empty());
    stems.flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}"))).collect()
}
