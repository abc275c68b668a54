//! The commands' arguments, and the poses that they ask for.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Parser, Subcommand, ValueEnum};

use super::{Failure, tell};
use crate::anim::{self, Mixer};
use crate::document::{Document, Origin, Wanted, find_clip};
use crate::import::{Options, Progress};
use crate::model::{ClipId, Palette, Pose, Severity, Skinning, counted};
use crate::view::ShadingMode;

/// A viewer for skinned, animated 3D models. With no command it opens the window.
#[derive(Parser)]
#[command(name = "rigscope", version, args_conflicts_with_subcommands = true)]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A model or a setup (.toml), then files whose clips to add; with none, the sample character
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub choices: ChoiceArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// List a model's clips, parts and findings
    Info(InfoArgs),
    /// Print nodes, and vertices if asked, in model space at given times
    Pose(PoseArgs),
    /// Draw a picture, a film or a contact sheet, with no display needed
    Render(Box<super::render::RenderArgs>),
    /// Find what is wrong with a rig and its clips, or with each model under a folder
    Check(super::check::CheckArgs),
    /// Write a model with its clips, and a setup's timeline, as a .glb file
    Export(super::export::ExportArgs),
    /// Time posing and drawing a clip
    Bench(super::bench::BenchArgs),
    /// Print a script that completes rigscope's commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Add rigscope to your Linux desktop's menu, with its icon and file types
    Desktop {
        /// Take it out again
        #[arg(long)]
        remove: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct InfoArgs {
    #[command(flatten)]
    pub input: Input,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub(super) struct PoseArgs {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub posing: Posing,
    /// A time in seconds, within the clip or on the setup's timeline; repeat it for several poses
    #[arg(long, value_name = "S", default_value = "0", value_parser = seconds, allow_negative_numbers = true)]
    pub time: Vec<f64>,
    /// Also print the deformed vertices, skinned by the shader or on the CPU
    #[arg(long, value_name = "WHERE")]
    pub vertices: Option<Device>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Device {
    Gpu,
    Cpu,
}

impl ValueEnum for ShadingMode {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let [word, _, meaning] = self.words();
        Some(PossibleValue::new(word).help(meaning))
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
    #[command(flatten)]
    pub choices: ChoiceArgs,
}

#[derive(clap::Args)]
pub(super) struct ChoiceArgs {
    /// For DirectX files: the ticks in a second, in place of the file's own rate or the standard 4800
    #[arg(long, value_name = "N", value_parser = rate)]
    tick_rate: Option<f64>,
    /// For an EverQuest archive: the code of the character, as `info` lists them
    #[arg(long, value_name = "CODE")]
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
        Options { tick_rate: self.tick_rate, model, donor, head, body, skin, ..Options::default() }
    }
}

impl Input {
    pub fn open(&self) -> Result<Document, Failure> {
        let (progress, options) = (Progress::default(), self.choices.options());
        let origins: Vec<Origin> = self
            .sample
            .then_some(Origin::Sample)
            .into_iter()
            .chain(self.files.iter().cloned().map(Origin::File))
            .collect();
        let document = Document::open_with(&origins, &options, &progress)?;
        let mut attached: Vec<Wanted> =
            self.attach.iter().map(|path| Wanted::new(Origin::File(path.clone()), &options)).collect();
        attached.iter_mut().for_each(|wanted| wanted.attach = true);
        let document = if attached.is_empty() { document } else { document.with_more(attached, &progress)? };
        if !self.retarget {
            return Ok(document);
        }
        let mut files = document.files.clone();
        files.iter_mut().skip(1).for_each(|file| _ = file.retarget.get_or_insert_default());
        Ok(document.with_files(files)?)
    }

    /// Also tells of what had to be repaired, for commands whose result has no place for it.
    pub fn open_and_warn(&self) -> Result<Document, Failure> {
        let document = self.open()?;
        for finding in document.model.findings.iter().filter(|finding| finding.severity > Severity::Note) {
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
        let model = &*document.model;
        let mut mixer = Mixer::new(model, document.setup.clone())?;
        let skinning = match self.skinning {
            None => document.settings.skinning.unwrap_or(model.skinning),
            Some(SkinningArg::Linear) => Skinning::Linear,
            Some(SkinningArg::Dq) => Skinning::DualQuaternion,
        };
        let max_influences = self.max_influences.or(document.settings.max_influences);
        Ok(move |time_s: f64| {
            let (mut pose, mut palette) = (Pose::default(), Palette { skinning, max_influences, ..Palette::default() });
            match clip {
                Some(clip) => anim::sample(model, clip, time_s as f32, &mut pose),
                None => mixer.pose(model, time_s, &mut pose),
            }
            palette.update(model, &pose);
            palette
        })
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
    let count = document.model.clips.len();
    let found = match (name, index) {
        (Some(name), _) => find_clip(&document.model, name),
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

fn rate(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|rate| (1e-3..=1e9).contains(rate)).ok_or_else(|| "expected a rate, such as 30".to_owned())
}
