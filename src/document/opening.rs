//! From the files that the user names to a first document.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{Cache, build};
use super::error::Error;
use super::lost::Lost;
use super::origin::Origin;
use super::recipe::{File, Recipe};
use super::resolve::Document;
use super::setup_file::{Parsed, SetupFile, is_setup};
use crate::import::{Options, Progress};

/// The setups that are built in, for the sample character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SampleSetup {
    /// It shows off the mixer.
    Mix,
    /// States and a plane, to drive with the keyboard.
    Drive,
}

/// A recipe on its way to being built for the first time.
#[derive(Debug, Default)]
pub(crate) struct Opening {
    pub recipe: Recipe,
    /// What counts as saved: the setup's own recipe, or else the files just as they were named.
    pub saved: Recipe,
    pub setup: Option<SetupFile>,
    pub cache: Cache,
    /// The text that the recipe came from, to give the line of a mistake.
    pub(super) parsed: Option<Parsed>,
}

impl Opening {
    /// The first is a model or a setup, and the rest add their clips. The options that are set outrank a setup's own.
    pub fn of_files(origins: &[Origin], options: &Options, progress: &Progress) -> Result<Self, Error> {
        let mut opening = Self::of_first_file(&origins[0], options, &[], progress)?;
        opening.add(&origins[1..], options, progress)?;
        Ok(opening.with_files_as_saved())
    }

    /// The same, except that only the first must be readable. The build names any other that is not, and does without it.
    /// `found` is where the user has pointed to files that an earlier try lacked.
    pub fn of_readable_files(
        origins: &[Origin],
        options: &Options,
        found: &[(Lost, PathBuf)],
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut opening = Self::of_first_file(&origins[0], options, found, progress)?;
        if let Err(error) = opening.add(&origins[1..], options, progress) {
            log::info!("going on without {error}");
        }
        Ok(opening.with_files_as_saved())
    }

    fn of_first_file(
        origin: &Origin,
        options: &Options,
        found: &[(Lost, PathBuf)],
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut opening = Self::default();
        if let Some(path) = origin.path().filter(|path| is_setup(path)) {
            let (setup, parsed) = SetupFile::open(path)?;
            opening = Self { setup: Some(setup), ..Self::of_parsed(parsed) };
            opening.override_options(options);
        } else {
            opening.recipe.rig.add(File::new(origin.clone(), options));
        }
        found.iter().for_each(|(lost, path)| opening.recipe.locate(lost, path));
        if opening.setup.is_none() {
            opening.cache.import_new(&mut opening.recipe.rig.files, progress).into_iter().collect::<Result<(), _>>()?;
            let file = &mut opening.recipe.rig.files[0];
            // It has nothing to be fitted to, whatever kind of file it is.
            file.retarget = None;
            let has_springs = opening.cache.model_of(file).is_some_and(|model| !model.avatar.springs.is_empty());
            opening.recipe.playback.uses_file_springs = has_springs;
        }
        Ok(opening)
    }

    /// With no setup, the files as they were named are no edit.
    fn with_files_as_saved(self) -> Self {
        if self.setup.is_none() { Self { saved: self.recipe.clone(), ..self } } else { self }
    }

    /// Those that are not retargeted yet get the usual settings. With no setup, that is no edit.
    pub fn retarget_added_files(&mut self) {
        self.recipe.rig.files.iter_mut().skip(1).for_each(|file| _ = file.retarget.get_or_insert_default());
        if self.setup.is_none() {
            self.saved = self.recipe.clone();
        }
    }

    pub fn of_sample_setup(which: SampleSetup) -> Result<Self, Error> {
        let text = match which {
            SampleSetup::Mix => include_str!("../../assets/sample.toml"),
            SampleSetup::Drive => include_str!("../../assets/drive.toml"),
        };
        Ok(Self::of_parsed(Parsed::new(text, Path::new("sample.toml"))?))
    }

    pub(super) fn of_parsed(parsed: Parsed) -> Self {
        Self { recipe: parsed.recipe.clone(), saved: parsed.recipe.clone(), parsed: Some(parsed), ..Self::default() }
    }

    /// Imports further files, and returns their entries in the rig.
    pub fn add(&mut self, origins: &[Origin], options: &Options, progress: &Progress) -> Result<&mut [File], Error> {
        let rig = &mut self.recipe.rig;
        let count_before = rig.files.len();
        origins.iter().for_each(|origin| rig.add(File::new(origin.clone(), options)));
        self.cache.import_new(&mut rig.files[count_before..], progress).into_iter().collect::<Result<(), _>>()?;
        Ok(&mut rig.files[count_before..])
    }

    /// Gives every file so far the options that are set.
    pub fn override_options(&mut self, given: &Options) {
        for File { options, .. } in &mut self.recipe.rig.files {
            options.tick_rate = given.tick_rate.or(options.tick_rate);
            options.encoding = given.encoding.clone().or(options.encoding.take());
            let own = [&mut options.model, &mut options.donor, &mut options.head, &mut options.body, &mut options.skin];
            for (own, given) in own.into_iter().zip([&given.model, &given.donor, &given.head, &given.body, &given.skin])
            {
                *own = given.clone().or(own.take());
            }
        }
    }

    /// What does not resolve is among the document's problems.
    pub fn build(&mut self, progress: &Progress) -> Result<Document, Error> {
        let built = build(&self.recipe.rig, &mut self.cache, progress).map_err(|error| self.with_setup_line(error))?;
        let setup_path: Option<PathBuf> = self.setup.as_ref().map(|setup| setup.path.clone());
        Ok(Document::new(self.recipe.clone(), Arc::new(built), setup_path))
    }

    /// For a command, whose result would be silently wrong without it: what does not resolve is an error at its line.
    pub fn build_whole(&mut self, progress: &Progress) -> Result<Document, Error> {
        let (document, unreadable) = self.build_readable(progress)?;
        unreadable.into_iter().next().map_or(Ok(document), Err)
    }

    /// The same, except that it also returns why each added file that cannot be read is left out.
    pub fn build_readable(&mut self, progress: &Progress) -> Result<(Document, Vec<Error>), Error> {
        let document = self.build(progress)?;
        let unreadable: Vec<Error> =
            document.built.unreadable.iter().map(|it| self.with_setup_line(it.clone())).collect();
        // The names that such a file would have provided are no mistake.
        let parsed = self.parsed.as_ref().filter(|_| unreadable.is_empty());
        match parsed.and_then(|it| it.first_mistake(&document).or_else(|| it.refusal_to_play(&document))) {
            Some(error) => Err(error),
            None => Ok((document, unreadable)),
        }
    }

    fn with_setup_line(&self, error: Error) -> Error {
        match &self.parsed {
            Some(parsed) => parsed.locate_error(error),
            None => error,
        }
    }
}

#[cfg(test)]
impl Document {
    pub fn open(origins: &[Origin]) -> Result<Self, Error> {
        Opening::of_files(origins, &Options::default(), &Progress::default())?.build_whole(&Progress::default())
    }

    pub fn sample() -> Self {
        Self::open(&[Origin::Sample]).unwrap()
    }
}

#[cfg(test)]
impl Opening {
    /// Of models that are not on disk, each under a file's name.
    pub fn of_models<'a>(models: impl IntoIterator<Item = (&'a str, crate::model::Model)>) -> Self {
        let mut opening = Self::default();
        opening.recipe.rig.files = models.into_iter().map(|(name, model)| opening.cache.hold(name, model)).collect();
        opening.saved = opening.recipe.clone();
        opening
    }
}

/// Reads a setup, with the sample character in place of any file on disk, plays it and writes it back.
#[cfg(fuzzing)]
pub fn fuzz_setup(text: &str) {
    static SAMPLE: std::sync::LazyLock<Cache> = std::sync::LazyLock::new(|| {
        Opening::of_files(&[Origin::Sample], &Options::default(), &Progress::default()).expect("the sample opens").cache
    });
    let path = Path::new("fuzzed.toml");
    let Ok(parsed) = Parsed::new(text, path) else { return };
    let mut opening = Opening { cache: SAMPLE.clone(), ..Opening::of_parsed(parsed) };
    let on_disk = opening.recipe.rig.files.iter_mut().filter(|file| file.origin.path().is_some());
    on_disk.for_each(|file| file.origin = Origin::Sample);
    let Ok(document) = opening.build(&Progress::default()) else { return };
    let mut mixer = match crate::anim::Mixer::new(document.model(), document.setup.clone()) {
        Err(error) if error.is_over_budget => return,
        mixer => mixer.expect("what resolves can play"),
    };
    let (mut pose, duration_s) = (Default::default(), mixer.duration_s());
    for time_s in [0.0, 0.3, 0.6 * duration_s, duration_s] {
        mixer.pose(document.model(), time_s, &mut pose);
        mixer.markers_crossed(time_s, time_s + 0.1);
    }
    let setup = SetupFile { path: path.to_owned(), text: Some(text.to_owned()) };
    super::setup_file::text_of(&document.recipe, path, Some(&setup)).expect("what was read can be written");
}
