//! The first stage: each file as it is on its own, read again only once it has changed on disk.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::built::Work;
use crate::document::error::{Error, Fault};
use crate::document::keys::Keys;
use crate::document::origin::Origin;
use crate::document::recipe::File;
use crate::document::setup_file::is_setup;
use crate::import::{self, Builder, Options, Progress, Sources};
use crate::model::{Channel, Model};

const SAMPLE: &[u8] = include_bytes!("../../../assets/sample.glb");
const SAMPLE_MOVES: &[u8] = include_bytes!("../../../assets/sample-moves.glb");
/// How many imports are kept that the rig no longer uses, so that undoing a recent change reads nothing.
const MOST_SPARE: usize = 4;
/// Each way of reading a file has a budget of its own.
const MOST_READINGS: usize = 32;

/// Stands in for an added file that has never been read.
static NOT_READ: LazyLock<Read> =
    LazyLock::new(|| Read::new(Builder::default().build().expect("an empty model is sound"), Arc::default()));

/// One of a rig's files with its model.
pub(super) struct Imported<'a> {
    pub file: &'a File,
    pub model: Arc<Model>,
    pub keys: Arc<Keys>,
    pub sources: Arc<Sources>,
    /// Why the file cannot be read as it is now. The model is then from an earlier read, or else empty.
    pub failure: Option<Error>,
}

impl Imported<'_> {
    /// Whether the two would give the same binding.
    pub fn binds_as(&self, other: &Imported<'_>) -> bool {
        std::ptr::eq(self.file, other.file)
            || Arc::ptr_eq(&self.model, &other.model)
                && self.file.retarget == other.file.retarget
                && self.file.prop.is_some() == other.file.prop.is_some()
    }

    pub fn was_never_read(&self) -> bool {
        Arc::ptr_eq(&self.model, &NOT_READ.model)
    }
}

/// Most recently used first.
#[derive(Clone, Debug, Default)]
pub(super) struct Imports(Vec<Entry>);

/// What is known of one file, read with one set of options.
#[derive(Clone, Debug)]
struct Entry {
    origin: Origin,
    options: Options,
    last_good: Option<Read>,
    /// If the latest attempt failed: what it read, and the cause.
    failure: Option<(Arc<Sources>, Error)>,
    /// Whether the next refresh reads it even if it seems unchanged.
    distrusted: bool,
}

#[derive(Clone, Debug)]
struct Read {
    model: Arc<Model>,
    keys: Arc<Keys>,
    sources: Arc<Sources>,
}

impl Imports {
    pub fn import_new(&mut self, files: &mut [File], progress: &Progress) -> Vec<Result<(), Error>> {
        let import = |file: &mut File| {
            let read = read(&file.origin, &file.options, &Arc::default(), progress)
                .inspect_err(|_| file.options.watchable = false)?;
            let (options, choices) = (&mut file.options, &read.model.choices);
            let guessed = std::mem::take(&mut options.watchable) && choices.stated_tick_rate.is_none();
            options.tick_rate = choices.tick_rate.filter(|_| guessed || options.tick_rate.is_some());
            options.model.clone_from(&choices.model.chosen);
            options.encoding.clone_from(&choices.encoding.chosen);
            if moves_a_vrm_humanoid(&read.model) {
                file.retarget.get_or_insert_default();
            }
            Ok(Entry { last_good: Some(read), ..Entry::new(file) })
        };
        let entries: Vec<Result<Entry, Error>> = files.par_iter_mut().map(import).collect();
        self.absorb(&Self(entries.iter().flatten().cloned().collect()), files);
        entries.into_iter().map(|entry| entry.map(drop)).collect()
    }

    pub fn absorb(&mut self, other: &Self, files: &[File]) {
        for file in files {
            if self.read_of(file).is_none()
                && let Some(entry) = other.0.iter().find(|entry| entry.is_of(file) && entry.last_good.is_some())
            {
                self.0.retain(|own| !own.is_of(file));
                self.0.push(entry.clone());
            }
        }
    }

    fn read_of(&self, file: &File) -> Option<&Read> {
        self.0.iter().find(|entry| entry.is_of(file))?.last_good.as_ref()
    }

    pub fn model_of(&self, file: &File) -> Option<&Arc<Model>> {
        self.read_of(file).map(|read| &read.model)
    }

    pub fn distrust(&mut self) {
        self.0.iter_mut().for_each(|entry| entry.distrusted = true);
    }

    pub fn sources(&self, files: &[File]) -> Vec<Arc<Sources>> {
        let used = self.0.iter().filter(|entry| files.iter().any(|file| entry.is_of(file)));
        used.filter_map(Entry::last_tried).cloned().collect()
    }

    /// Brings each of the files up to date. It fails only if the first has never been read: the rest can be done without.
    pub fn refresh<'a>(
        &mut self,
        files: &'a [File],
        work: &mut Work,
        progress: &Progress,
    ) -> Result<Vec<Imported<'a>>, Error> {
        let mut readings: BTreeMap<&Origin, Vec<&Options>> = BTreeMap::new();
        for File { origin, options, .. } in files {
            let ways = readings.entry(origin).or_default();
            ways.extend((!ways.contains(&options)).then_some(options));
            if ways.len() > MOST_READINGS {
                let fault = Fault::ReadTooOften(MOST_READINGS);
                return Err(Error::new(origin.path().unwrap_or(origin.title().as_ref()), fault));
            }
        }
        let mut used: Vec<Entry> = Vec::new();
        for file in files {
            if !used.iter().any(|entry| entry.is_of(file)) {
                let known = self.0.iter().position(|entry| entry.is_of(file));
                used.push(known.map_or_else(|| Entry::new(file), |at| self.0.remove(at)));
            }
        }
        let attempts: Vec<Option<Vec<PathBuf>>> = used.par_iter_mut().map(|entry| entry.refresh(progress)).collect();
        work.imports = attempts.iter().flatten().count();
        work.reloaded = attempts.into_iter().flatten().flatten().collect();
        self.0.truncate(MOST_SPARE);
        self.0.splice(..0, used);

        let imported = |(index, file): (usize, &'a File)| {
            let entry = self.0.iter().find(|entry| entry.is_of(file)).expect("every file was given an entry");
            let failure = entry.failure.as_ref().map(|(_, error)| error.clone());
            match entry.last_good.clone().or_else(|| (index > 0).then(|| NOT_READ.clone())) {
                Some(Read { model, keys, sources }) => Ok(Imported { file, model, keys, sources, failure }),
                None => Err(failure.expect("a file that was tried has a model or a failure")),
            }
        };
        files.iter().enumerate().map(imported).collect()
    }
}

impl Entry {
    fn new(file: &File) -> Self {
        Self {
            origin: file.origin.clone(),
            options: file.options.clone(),
            last_good: None,
            failure: None,
            distrusted: false,
        }
    }

    fn is_of(&self, file: &File) -> bool {
        self.origin == file.origin && self.options == file.options
    }

    fn last_tried(&self) -> Option<&Arc<Sources>> {
        self.failure.as_ref().map(|(sources, _)| sources).or(self.last_good.as_ref().map(|read| &read.sources))
    }

    /// `None` if nothing had to be read. Otherwise the files whose change has now been taken in; none after a failure.
    fn refresh(&mut self, progress: &Progress) -> Option<Vec<PathBuf>> {
        let distrusted = std::mem::take(&mut self.distrusted);
        if !distrusted && self.last_tried().is_some_and(|sources| sources.changed().is_empty()) {
            return None;
        }
        let changed = self.last_good.as_ref().map(|read| read.sources.changed()).unwrap_or_default();
        let sources = Arc::new(Sources::doubting(changed.clone()));
        // Import puts grey in place of a half-written texture, which is worse than the one on show.
        let damaged = |path: &PathBuf| Some(Error::new(path, Fault::Unreadable(sources.fault_of(path)?)));
        let result = read(&self.origin, &self.options, &sources, progress)
            .and_then(|read| changed.iter().filter(|_| !distrusted).find_map(damaged).map_or(Ok(read), Err));
        match result {
            Ok(read) => {
                (self.last_good, self.failure) = (Some(read), None);
                Some(changed)
            }
            Err(error) => {
                self.failure = Some((sources, error));
                Some(Vec::new())
            }
        }
    }
}

/// A VRM animation is made for any avatar, whatever its joints are called.
fn moves_a_vrm_humanoid(model: &Model) -> bool {
    let mut keyed = model.clips.iter().flat_map(|clip| &clip.channels).filter_map(Channel::node);
    model.kept.root.has_extension("VRMC_vrm_animation") && keyed.any(|node| model.nodes[node.0].human_bone.is_some())
}

/// Whether or not it fails, `sources` learns what it read and looked for.
fn read(origin: &Origin, options: &Options, sources: &Arc<Sources>, progress: &Progress) -> Result<Read, Error> {
    let model = match origin.path() {
        None => import::from_bytes(if *origin == Origin::SampleMoves { SAMPLE_MOVES } else { SAMPLE })?,
        Some(path) if is_setup(path) => return Err(Error::new(path, Fault::SetupAdded)),
        Some(path) => super::pack::assemble(import::open_noting(path, options, progress, sources)?, progress)?,
    };
    Ok(Read::new(model, sources.clone()))
}

impl Read {
    fn new(model: Model, sources: Arc<Sources>) -> Self {
        let model = Arc::new(model);
        Self { keys: Arc::new(Keys::new(model.clone())), model, sources }
    }
}

impl super::Cache {
    /// Takes `model` as the import of a file that is not on disk.
    pub fn hold(&mut self, name: &str, model: Model) -> File {
        let file = File::new(Origin::file(name), &Options::default());
        self.imports.0.push(Entry { last_good: Some(Read::new(model, Arc::default())), ..Entry::new(&file) });
        file
    }
}
