//! The arguments that commands share, and the poses that they ask for.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::{Failure, tell};
use crate::anim::{LoneClip, Mixer, RootMotion};
use crate::document::{self, Document, Opening, Origin, find_clip};
use crate::import::{Options, Progress, encoding_of_label};
use crate::model::{ClipId, Model, Packing, Palette, Pose, Severity, Skinning, counted};
use crate::scene::ShadingMode;

impl ValueEnum for ShadingMode {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let [word, _, meaning] = self.words();
        Some(PossibleValue::new(word).help(meaning))
    }
}

impl ValueEnum for Packing {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Exact, Self::Small]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Exact => PossibleValue::new("exact").help("Every key"),
            Self::Small => PossibleValue::new("small").help("As few bits as keep a human skeleton within 0.1 mm"),
        })
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum SkinningArg {
    Linear,
    /// Dual quaternions
    Dq,
}

#[derive(clap::Args)]
pub(super) struct Input {
    /// A model or a setup (.toml), then files whose clips to add
    #[arg(value_name = "FILE", required_unless_present = "sample")]
    pub files: Vec<PathBuf>,
    /// Start from the sample character, so that every FILE adds clips
    #[arg(long)]
    pub sample: bool,
    /// Add this file's meshes as well as its clips; repeat it for several
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// Fit the clips of added files to the model as a humanoid, rather than bind them by name
    #[arg(long)]
    retarget: bool,
    /// When retargeting, leave the limbs pointing as the source's do, with no planting and no grounding
    #[arg(long)]
    no_contacts: bool,
    /// Leave an avatar's springs still, and those of a setup
    #[arg(long)]
    no_springs: bool,
    #[command(flatten)]
    pub choices: ChoiceArgs,
}

#[derive(clap::Args)]
pub(super) struct ChoiceArgs {
    /// For DirectX files: the ticks in a second, in place of the file's own rate or the standard 4800
    #[arg(long, value_name = "N", value_parser = rate)]
    tick_rate: Option<f64>,
    /// The code page of names that are not Unicode, such as shift_jis, gbk or windows-1251; by default the likeliest
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<String>,
    /// For a .zip or an EverQuest archive: the character, as `info` lists them
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Borrow this character's clips, from the same archive or one named after it
    #[arg(long, value_name = "CODE")]
    donor: Option<String>,
    /// Use this head of the character, such as 01
    #[arg(long, value_name = "NN")]
    head: Option<String>,
    /// Use this body
    #[arg(long, value_name = "NN")]
    body: Option<String>,
    /// Use this set of textures
    #[arg(long, value_name = "NN")]
    skin: Option<String>,
}

impl ChoiceArgs {
    pub fn options(&self) -> Options {
        let [model, donor, head, body, skin] =
            [&self.model, &self.donor, &self.head, &self.body, &self.skin].map(Clone::clone);
        Options {
            tick_rate: self.tick_rate,
            encoding: self.encoding.clone(),
            model,
            donor,
            head,
            body,
            skin,
            ..Options::default()
        }
    }
}

impl Input {
    pub fn open(&self) -> Result<Document, Failure> {
        Ok(self.opening()?.build_whole(&Progress::default())?)
    }

    /// Does without the added files that cannot be read, and returns why.
    pub fn open_readable(&self) -> Result<(Document, Vec<document::Error>), Failure> {
        let progress = Progress::default();
        let mut opening = Opening::of_readable_files(&self.origins(), &self.choices.options(), &[], &progress)?;
        self.apply_flags(&mut opening)?;
        Ok(opening.build_readable(&progress)?)
    }

    pub fn opening(&self) -> Result<Opening, Failure> {
        let mut opening = Opening::of_files(&self.origins(), &self.choices.options(), &Progress::default())?;
        self.apply_flags(&mut opening)?;
        Ok(opening)
    }

    /// The model or setup, and the files that add their clips to it.
    pub fn origins(&self) -> Vec<Origin> {
        self.sample.then_some(Origin::Sample).into_iter().chain(self.files.iter().map(Origin::file)).collect()
    }

    /// Attaches, retargets and stills the springs as the flags say.
    pub fn apply_flags(&self, opening: &mut Opening) -> Result<(), document::Error> {
        let attached: Vec<Origin> = self.attach.iter().map(Origin::file).collect();
        let files = opening.add(&attached, &self.choices.options(), &Progress::default())?;
        files.iter_mut().for_each(|file| file.attach = true);
        if self.retarget {
            opening.retarget_added_files();
        }
        let retargeted = opening.recipe.rig.files.iter_mut().filter_map(|file| file.retarget.as_mut());
        retargeted.for_each(|spec| spec.settings.contacts &= !self.no_contacts);
        if self.no_springs {
            opening.recipe.playback.uses_file_springs = false;
            opening.recipe.playback.springs.clear();
        }
        Ok(())
    }

    /// Also tells of what had to be repaired, for commands whose result has no place for it.
    pub fn open_and_warn(&self) -> Result<Document, Failure> {
        let document = self.open()?;
        for finding in document.model().findings.iter().filter(|finding| finding.severity > Severity::Note) {
            tell(format_args!("{}: {}: {}", document.title(), finding.severity, finding.message));
        }
        Ok(document)
    }
}

#[derive(clap::Args)]
pub(super) struct Posing {
    /// The clip to play; with none, a model is at rest and a setup plays its timeline
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The clip to play, by its place in `info`'s list, from 0
    #[arg(long, value_name = "N", conflicts_with = "clip")]
    clip_index: Option<usize>,
    /// How joints that share a vertex are blended; by default as the setup or the file says, else linear
    #[arg(long, value_name = "MODE")]
    skinning: Option<SkinningArg>,
    /// Follow only the N heaviest joints of each vertex, as an engine with that limit would
    #[arg(long, value_name = "N")]
    max_influences: Option<NonZeroUsize>,
    /// The form in memory that clips play from
    #[arg(long, value_name = "FORM", default_value = "exact")]
    packing: Packing,
}

impl Posing {
    /// A function from a time to its palette.
    pub fn poser<'a>(&self, document: &'a Document) -> Result<impl FnMut(f64) -> Palette + use<'a>, Failure> {
        self.poser_of(document, self.clip(document)?)
    }

    /// The same for a clip of the caller's choice, or with none the timeline.
    pub fn poser_of<'a>(
        &self,
        document: &'a Document,
        clip: Option<ClipId>,
    ) -> Result<impl FnMut(f64) -> Palette + use<'a>, Failure> {
        let model = self.packed(document);
        let mut timeline =
            document.setup_path.as_ref().map(|_| Mixer::new(&model, document.setup.clone())).transpose()?;
        let mut clip = clip.map(|clip| LoneClip::new(&model, clip, &document.setup.springs)).transpose()?;
        let mut as_set_up = Palette::default();
        document.configure(&mut as_set_up);
        let skinning = match self.skinning {
            None => as_set_up.skinning,
            Some(SkinningArg::Linear) => Skinning::Linear,
            Some(SkinningArg::Dq) => Skinning::DualQuaternion,
        };
        let max_influences = self.max_influences.or(as_set_up.max_influences);
        Ok(move |time_s: f64| {
            let model = &*model;
            let (mut pose, mut palette) = (Pose::default(), Palette { skinning, max_influences, ..Palette::default() });
            match (&mut clip, &mut timeline) {
                (Some(clip), _) => clip.pose(model, time_s as f32, &mut pose),
                (None, Some(mixer)) => mixer.pose(model, time_s, &mut pose),
                (None, None) => pose.reset(model),
            }
            palette.update(model, &pose);
            palette
        })
    }

    /// Refuses a time to which the timeline cannot be played out.
    pub fn check_time(&self, document: &Document, time_s: f64) -> Result<(), Failure> {
        let setup = &document.setup;
        let has_a_past =
            setup.root_motion == RootMotion::Accumulate || setup.layers.iter().any(|it| !it.states.is_empty());
        if !has_a_past || self.clip(document)?.is_some() {
            return Ok(());
        }
        let reached = Mixer::new(document.model(), setup.clone())?.check_reach(document.model(), time_s);
        reached.map_err(|error| Failure::Failed(format!("{}: {error}", document.title())))
    }

    /// The document's model, in the form that is asked for.
    pub fn packed<'a>(&self, document: &'a Document) -> Cow<'a, Model> {
        match self.packing {
            Packing::Exact => Cow::Borrowed(document.model()),
            packing => Cow::Owned(document.model().clone().with_packing(packing)),
        }
    }

    pub fn clip(&self, document: &Document) -> Result<Option<ClipId>, Failure> {
        chosen_clip(document, self.clip.as_deref(), self.clip_index)
    }
}

pub(super) fn chosen_clip(
    document: &Document,
    name: Option<&str>,
    index: Option<usize>,
) -> Result<Option<ClipId>, Failure> {
    let count = document.model().clips.len();
    let found = match (name, index) {
        (Some(name), _) => find_clip(document.model(), name).map_err(|error| error.to_string()),
        (None, Some(index)) if index < count => Ok(ClipId(index)),
        (None, Some(index)) => {
            Err(format!("there is no clip {index}; it has {}, numbered from 0", counted(count, "clip")))
        }
        (None, None) => return Ok(None),
    };
    found.map(Some).map_err(|cause| Failure::Usage(format!("{}: {cause}", document.title())))
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or_else(|| "expected seconds, such as 0.25".to_owned())
}

fn encoding(label: &str) -> Result<String, crate::import::Error> {
    encoding_of_label(label).map(|_| label.to_owned())
}

fn rate(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|rate| (1e-3..=1e9).contains(rate)).ok_or_else(|| "expected a rate, such as 30".to_owned())
}
