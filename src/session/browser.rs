//! A folder of models to look through: which are listed, and which need a preview next.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::ffi::OsStr;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;

use crate::document::folder::{ListedFile, RuledFile, Summary};
use crate::document::rules::Target;
use crate::document::{Label, labels, matches_search};
use crate::model::{Severity, escape_controls};

/// How many pictures are held, if fewer are on screen. The rest are read from the cache again when they are needed.
const MOST_PICTURES: usize = 120;
/// How many previews one job reads from the cache.
const READ_AT_ONCE: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BrowseAction {
    /// Shows the grid in place of the model, or the model again.
    Show(bool),
    Query(Query),
    /// These of the listed files have tiles on screen.
    OnScreen(Range<usize>),
    /// One of the entries.
    Open(usize),
    /// Adds an entry's clips to the open character, and plays the first.
    PlayOnCharacter(usize),
    /// Opens the next or the previous of the listed files.
    Step(isize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Query {
    pub search: String,
    pub sort: Sort,
    pub has_clips: bool,
    pub has_warnings: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Sort {
    #[default]
    Name,
    Newest,
    Largest,
    MostClips,
    Worst,
}

pub(crate) struct Entry {
    pub file: ListedFile,
    pub(super) target: Arc<Target>,
    /// Its path from the folder.
    pub name: Label,
    /// `None` until it has been read. The error is why it could not be.
    pub summary: Option<Result<Summary, String>>,
    /// Whether its preview is worth looking for in the cache.
    may_be_cached: bool,
}

impl Entry {
    pub fn readable(&self) -> Option<&Summary> {
        self.summary.as_ref()?.as_ref().ok()
    }

    fn severity(&self) -> Option<Severity> {
        self.summary.as_ref().map(|summary| summary.as_ref().map_or(Severity::Error, Summary::severity))
    }
}

/// A preview that a job is to read or make.
#[derive(Clone)]
pub(super) struct PreviewRequest {
    pub entry: usize,
    pub file: RuledFile,
    pub with_picture: bool,
}

/// What a job found out about one entry.
pub(super) struct Previewed {
    pub entry: usize,
    /// `None` if it was not in the cache.
    pub summary: Option<Result<Summary, String>>,
    pub picture: Option<RgbaImage>,
    pub is_cached: bool,
}

pub(crate) struct Browser {
    pub folder: PathBuf,

    pub is_shown: bool,
    pub query: Query,
    /// In the order of their names.
    pub entries: Vec<Entry>,
    /// Those that the query lets through, in its order.
    pub listed: Vec<usize>,
    pub on_screen: Range<usize>,
    /// The entry that was last opened or played, or asked to be.
    pub current: Option<usize>,
    /// Whether stepping plays files of clips on the open character, as the user last did.
    pub(super) plays_on_character: bool,
    /// By entry, oldest first.
    pictures: VecDeque<(usize, Arc<RgbaImage>)>,
}

impl Browser {
    /// A folder that could not be read gets a tile that says why.
    pub(super) fn new(folder: PathBuf, files: Vec<RuledFile>, unreadable_folders: Vec<(PathBuf, io::Error)>) -> Self {
        let unreadable = unreadable_folders.into_iter().map(|(path, error)| {
            (RuledFile::alone(ListedFile { path, bytes: 0, modified: None }), Some(Err(error.to_string())))
        });
        let mut files: Vec<_> = files.into_iter().map(|file| (file, None)).chain(unreadable).collect();
        files.sort_by_cached_key(|(file, _)| natural_order(&file.listed.path.to_string_lossy()));
        let names = names(
            files.iter().map(|(file, _)| file.listed.path.strip_prefix(&folder).unwrap_or(&file.listed.path)).collect(),
        );
        let entries = files.into_iter().zip(names).map(|((file, summary), name)| Entry {
            file: file.listed,
            target: file.target,
            name,
            summary,
            may_be_cached: true,
        });
        let (query, listed, on_screen, pictures) = Default::default();
        let mut browser = Self {
            folder,
            is_shown: true,
            query,
            entries: entries.collect(),
            listed,
            on_screen,
            current: None,
            plays_on_character: false,
            pictures,
        };
        browser.relist();
        browser
    }

    pub fn picture(&self, entry: usize) -> Option<&Arc<RgbaImage>> {
        self.pictures.iter().find(|(own, _)| *own == entry).map(|(_, picture)| picture)
    }

    /// Where the current entry is among the listed ones.
    pub fn current_place(&self) -> Option<usize> {
        self.listed.iter().position(|&entry| Some(entry) == self.current)
    }

    /// The listed entry that many places from the current one, going round at the ends.
    pub(super) fn neighbour(&self, by: isize) -> Option<usize> {
        let place = self.current_place().map_or(by.min(0), |place| place as isize + by);
        self.listed.get(place.checked_rem_euclid(self.listed.len() as isize)? as usize).copied()
    }

    pub(super) fn relist(&mut self) {
        let Query { search, sort, has_clips, has_warnings } = &self.query;
        let passes = |entry: &Entry| {
            matches_search(search, &entry.name.whole)
                && (!has_clips || entry.readable().is_some_and(|summary| summary.clips > 0))
                && (!has_warnings || entry.severity() > Some(Severity::Note))
        };
        let entries = &self.entries;
        self.listed = (0..entries.len()).filter(|&at| passes(&entries[at])).collect();
        match sort {
            Sort::Name => {}
            Sort::Newest => self.listed.sort_by_key(|&at| Reverse(entries[at].file.modified)),
            Sort::Largest => self.listed.sort_by_key(|&at| Reverse(entries[at].file.bytes)),
            Sort::MostClips => {
                self.listed.sort_by_key(|&at| Reverse(entries[at].readable().map(|summary| summary.clips)))
            }
            Sort::Worst => self.listed.sort_by_key(|&at| Reverse(entries[at].severity())),
        }
    }

    fn entries_on_screen(&self) -> impl Iterator<Item = usize> + Clone {
        self.listed.iter().copied().take(self.on_screen.end).skip(self.on_screen.start)
    }

    /// The entries that need a preview, each with whether that includes its picture. Those on screen that lack one come
    /// first. The rest need only a summary, to be sorted and filtered by.
    fn wanted(&self) -> impl Iterator<Item = (usize, bool)> {
        let lacks_picture =
            |&at: &usize| !matches!(self.entries[at].summary, Some(Err(_))) && self.picture(at).is_none();
        let unread = (0..self.entries.len()).filter(|&at| self.entries[at].summary.is_none());
        self.entries_on_screen().filter(lacks_picture).map(|at| (at, true)).chain(unread.map(|at| (at, false)))
    }

    fn request(&self, (entry, with_picture): (usize, bool)) -> PreviewRequest {
        let Entry { file, target, .. } = &self.entries[entry];
        PreviewRequest { entry, file: RuledFile { listed: file.clone(), target: target.clone() }, with_picture }
    }

    pub(super) fn next_to_read(&self) -> Vec<PreviewRequest> {
        let cached = self.wanted().filter(|&(at, _)| self.entries[at].may_be_cached);
        cached.take(READ_AT_ONCE).map(|wanted| self.request(wanted)).collect()
    }

    pub(super) fn next_to_draw(&self) -> Option<PreviewRequest> {
        self.wanted().find(|&(at, _)| !self.entries[at].may_be_cached).map(|wanted| self.request(wanted))
    }

    pub(super) fn take_previews(&mut self, previews: Vec<Previewed>) {
        for Previewed { entry: at, summary, picture, is_cached } in previews {
            let entry = &mut self.entries[at];
            (entry.summary, entry.may_be_cached) = (summary.or(entry.summary.take()), is_cached);
            if let Some(picture) = picture.filter(|_| self.picture(at).is_none()) {
                self.pictures.push_back((at, Arc::new(picture)));
            }
        }
        self.relist();
        let (on_screen, mut surplus): (Vec<usize>, usize) =
            (self.entries_on_screen().collect(), self.pictures.len().saturating_sub(MOST_PICTURES));
        self.pictures.retain(|(entry, _)| {
            let goes = surplus > 0 && !on_screen.contains(entry);
            surplus -= usize::from(goes);
            !goes
        });
    }
}

/// A tile shows a file's folders only if another file has the same name.
fn names(paths: Vec<&Path>) -> Vec<Label> {
    let mut counts: HashMap<Option<&OsStr>, usize> = HashMap::new();
    paths.iter().for_each(|path| *counts.entry(path.file_name()).or_default() += 1);
    let shortened =
        paths.iter().map(|path| path.file_name().filter(|&name| counts[&Some(name)] == 1).unwrap_or(path.as_os_str()));
    let mut names = labels(shortened.map(OsStr::to_string_lossy));
    for (name, path) in names.iter_mut().zip(paths) {
        name.whole = escape_controls(&path.to_string_lossy());
    }
    names
}

/// Sorts as a file manager does: in any case, and `walk2` before `walk10`.
fn natural_order(name: &str) -> String {
    let characters: Vec<char> = name.to_lowercase().chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    runs.map(|run| if run.starts_with(|it: char| it.is_ascii_digit()) { format!("{run:0>20}") } else { run }).collect()
}
