//! What is open: the files, their merged model and the setup. The window and the commands both start here.

mod atomic;
mod cuts;
mod export;
mod files;
mod markers;
mod merge;
mod names;
mod reload;
mod remap;
mod retarget;
mod setup_file;
#[cfg(test)]
mod tests;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use atomic::{PendingFile, write_atomically};
pub(crate) use cuts::Cut;
pub(crate) use export::Export;
pub(crate) use files::{File, Origin, Wanted};
pub(crate) use merge::Report;
pub(crate) use names::{find_clip, find_joint, node_label, not_found};
pub(crate) use reload::{Opening, Reload, Reloaded};
pub(crate) use remap::source as remap_source;
pub(crate) use retarget::{JointNames, Retargeting};
pub(crate) use setup_file::{is_setup, node_names};

use crate::anim::Setup;
use crate::import::{self, Options, Progress};
use crate::model::{Model, Palette, Skinning, escape_controls};

const SAMPLE_SETUP: &str = include_str!("../../assets/sample.toml");

/// Why something could not be opened or saved, as one line of plain text.
#[derive(Clone, Debug)]
pub(crate) struct Error(String);

impl Error {
    pub fn new(file: &Path, cause: impl fmt::Display) -> Self {
        Self(escape_controls(&format!("{}: {cause}", file.display())))
    }
}

impl From<import::Error> for Error {
    fn from(error: import::Error) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// What a setup file holds besides the files and the mixer's [`Setup`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    /// `None` is the model's own.
    pub skinning: Option<Skinning>,
    pub max_influences: Option<NonZeroUsize>,
    /// The part of the timeline that the Mix view plays; the start is before the end.
    pub loop_range_s: Option<[f64; 2]>,
}

impl Settings {
    pub fn configure(&self, model: &Model, palette: &mut Palette) {
        (palette.skinning, palette.max_influences) = (self.skinning.unwrap_or(model.skinning), self.max_influences);
    }
}

/// Cheap to clone, since the models are shared.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    /// The model, then those that add clips to it; none if nothing is open.
    pub files: Vec<File>,
    /// What each file gave to the model.
    pub reports: Arc<[Report]>,
    /// Their clips are the model's last.
    pub cuts: Vec<Cut>,
    pub model: Arc<Model>,
    pub setup: Setup,
    pub settings: Settings,
    /// The setup file that it came from or was saved to.
    pub path: Option<PathBuf>,
    pub opening: Opening,
}

impl Document {
    pub fn empty() -> Self {
        Self::from_files(Vec::new()).expect("an empty model is sound")
    }

    #[cfg(test)]
    pub fn sample() -> Self {
        Self::open(&[Origin::Sample], &Progress::default()).unwrap()
    }

    #[cfg(test)]
    pub fn of(model: Model) -> Self {
        let (origin, options) = (Origin::File("built.glb".into()), Options::default());
        Self::from_files(vec![File {
            sources: Arc::default(),
            origin,
            model: Arc::new(model),
            attach: false,
            retarget: None,
            options,
            serial: usize::MAX,
        }])
        .unwrap()
    }

    /// The sample character with a setup that shows off the mixer.
    pub fn sample_setup(progress: &Progress) -> Result<Self, Error> {
        setup_file::read(SAMPLE_SETUP, Path::new("sample.toml"), &Options::default(), progress)
    }

    #[cfg(test)]
    pub fn open(origins: &[Origin], progress: &Progress) -> Result<Self, Error> {
        Self::open_with(origins, &Options::default(), progress)
    }

    /// The first is a model or a setup, and the rest add their clips. The options that are set outrank a setup's own.
    pub fn open_with(origins: &[Origin], options: &Options, progress: &Progress) -> Result<Self, Error> {
        let wanted = |origins: &[Origin]| {
            origins.iter().map(|origin| Wanted::new(origin.clone(), options)).collect::<Vec<Wanted>>()
        };
        match origins {
            [Origin::File(path), added @ ..] if is_setup(path) => {
                let opening = Opening::new(path, added, options);
                let own = Self { path: Some(path.clone()), opening, ..setup_file::open(path, options, progress)? };
                if added.is_empty() { Ok(own) } else { own.with_more(wanted(added), progress) }
            }
            _ => Self::from_files(File::load(wanted(origins), progress).map_err(|(_, error)| error)?),
        }
    }

    /// Its files, ready to be changed or added to and loaded again.
    pub fn wanted(&self) -> Vec<Wanted> {
        self.files.iter().map(File::wanted).collect()
    }

    pub fn with_more(&self, more: Vec<Wanted>, progress: &Progress) -> Result<Self, Error> {
        self.with_files(File::load([self.wanted(), more].concat(), progress).map_err(|(_, error)| error)?)
    }

    fn from_files(files: Vec<File>) -> Result<Self, Error> {
        let (model, reports) = merge::merge(&files)?;
        let mut setup = Setup::default();
        markers::adopt(&mut setup, &model, |_| true);
        Ok(Self {
            files,
            reports: reports.into(),
            cuts: Vec::new(),
            model,
            setup,
            settings: Settings::default(),
            path: None,
            opening: Opening::default(),
        })
    }

    /// The same setup over another list of files. Whatever in it refers to something that is gone is dropped.
    pub fn with_files(&self, files: Vec<File>) -> Result<Self, Error> {
        self.remade(files, &self.cuts)
    }

    /// Likewise with other cuts.
    pub fn with_cuts(&self, cuts: &[Cut]) -> Result<Self, Error> {
        self.remade(self.files.clone(), cuts)
    }

    fn remade(&self, files: Vec<File>, cuts: &[Cut]) -> Result<Self, Error> {
        let mut new = Self::from_files(files)?;
        (new.model, new.cuts) = cuts::apply(new.model, cuts, |_, _| {})?;
        Ok(Self {
            setup: remap::setup(self, &new).0,
            settings: self.settings,
            path: self.path.clone(),
            opening: self.opening.clone(),
            ..new
        })
    }

    /// Writes the setup file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        setup_file::save(self, path)
    }

    /// What a setup file at this path would hold.
    pub fn text(&self, path: &Path) -> Result<String, String> {
        setup_file::write(self, path)
    }

    /// Whether the two have the same files and edits.
    pub fn saves_as(&self, other: &Self) -> bool {
        (&self.setup, &self.cuts, self.settings, &self.files)
            == (&other.setup, &other.cuts, other.settings, &other.files)
    }

    /// Belonging to another setup file, or to none.
    pub fn belonging_to(self, path: Option<PathBuf>) -> Self {
        let opening = path.as_deref().map(|path| Opening::new(path, &[], &Options::default())).unwrap_or_default();
        Self { path, opening, ..self }
    }

    /// Refuses a path that leads to a file that this was read from: a model, a buffer, a texture or the setup.
    pub fn check_output(&self, path: &Path) -> Result<(), Error> {
        // Opening anything but a regular file could block.
        let same = |input: PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        let read = self.sources().into_iter().flat_map(|sources| sources.paths());
        if path.is_file() && read.chain(self.path.clone()).any(same) {
            return Err(Error::new(path, "it is one of the input files, which are never replaced"));
        }
        Ok(())
    }

    /// The file that opens this again.
    pub fn main_path(&self) -> Option<&Path> {
        self.path.as_deref().or(self.files.first()?.origin.path())
    }

    /// A short name to show.
    pub fn title(&self) -> String {
        let origin = self.path.clone().map(Origin::File).or(self.files.first().map(|file| file.origin.clone()));
        let character = self.model.choices.model.chosen.as_ref().filter(|_| self.path.is_none());
        origin.map(|origin| origin.title()).unwrap_or_default()
            + &character.map(|code| escape_controls(&format!(": {code}"))).unwrap_or_default()
    }
}

/// Reads a setup for the sample character, whatever files it names, and plays it.
#[cfg(fuzzing)]
pub fn fuzz_setup(text: &str) {
    static MODEL: std::sync::LazyLock<Arc<Model>> =
        std::sync::LazyLock::new(|| Document::sample_setup(&Progress::default()).expect("the sample opens").model);
    let Ok(setup) = setup_file::read_for(text, &MODEL) else { return };
    let Ok(mut mixer) = crate::anim::Mixer::new(&MODEL, setup) else { return };
    let (mut pose, duration_s) = (Default::default(), mixer.duration_s());
    for time_s in [0.0, 0.3, 0.6 * duration_s, duration_s] {
        mixer.pose(&MODEL, time_s, &mut pose);
        mixer.markers_crossed(time_s, time_s + 0.1);
    }
}
