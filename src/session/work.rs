//! Work that must not hold up a frame. A job owns all that it needs, so it can run on any thread, at any later time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;

use super::browser::{Browser, PreviewRequest, Previewed};
use super::editor::{Editor, Reread};
use super::graphics::{Graphics, GraphicsError};
use super::jobs::JobKind;
use super::open::{Recovered, ToOpen};
use super::picture::PictureJob;
use super::previews;
use super::stage::{Baseline, ComparisonView, Figure, Stage};
use crate::document::folder::{Listing, PreviewCache, RuledFile};
use crate::document::rules::Target;
use crate::document::{
    self, Built, Cache, Document, Draft, DraftFolder, Export, File, Opening, Origin, Repair, Rig, SampleSetup,
};
use crate::import::{Options, Progress};
use crate::model::{ClipId, Finding, Model, Packing, PackingCost, Palette, Pose};
use crate::scene::{Actor, Look, Stretch, Vertex, View};

pub(crate) struct Job(pub(super) Work);

pub(super) enum Work {
    Open(ToOpen, Option<DraftFolder>),
    /// Reads files that are to be added.
    Import(Vec<File>),
    Build(Rig, Cache, Reread),
    Check(Arc<Built>, Arc<Target>),
    OpenBaseline(PathBuf, Box<Options>),
    /// The old version, and the new one with its figure.
    Compare(Baseline, Arc<Model>, Figure),
    Stretches(Arc<Model>, Box<Vertex>),
    MeasurePacking(Arc<Model>, ClipId),
    Export(Arc<Document>, Export, PathBuf),
    Picture(Box<PictureJob>, PathBuf),
    KeepDraft(Arc<Draft>),
    List(PathBuf),
    ReadPreviews(Vec<PreviewRequest>, Option<Arc<PreviewCache>>),
    DrawPreview(PreviewRequest, Option<Arc<PreviewCache>>),
}

pub(crate) struct Outcome(pub(super) Result<Done, JobError>);

pub(super) enum Done {
    Opened(Box<Opened>),
    /// At least one file, and why any others could not be read.
    Imported {
        files: Vec<File>,
        cache: Cache,
        failures: Vec<document::Error>,
    },
    /// The cache has learned something even if the build failed.
    Built {
        result: Result<(Arc<Built>, Figure), JobError>,
        cache: Cache,
        reread: Reread,
    },
    Checked(Vec<Finding>, Vec<Option<Repair>>),
    Baseline(Baseline),
    Compared(Box<ComparisonView>),
    Stretches(Vec<Stretch>),
    Packings(Vec<(Packing, PackingCost)>),
    Written,
    Listed {
        browser: Box<Browser>,
        /// Why the folder's rules could not be read. The files are then judged without any.
        rules_failure: Option<document::Error>,
    },
    Previewed(Vec<Previewed>),
}

/// A document that is ready to take the place of the open one.
pub(super) struct Opened {
    pub editor: Editor,
    pub stage: Stage,
    pub recovered: Recovered,
    /// If it is the next of a folder's files, to be seen just as the last one was: that file and its rules.
    pub browsed: Option<(PathBuf, Arc<Target>)>,
    pub starts_driving: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum JobError {
    #[error(transparent)]
    File(#[from] document::Error),
    #[error("{title}: {cause}")]
    NotDrawn { title: String, cause: GraphicsError },
    #[error(transparent)]
    Picture(GraphicsError),
    #[error(transparent)]
    Mixer(#[from] crate::anim::Error),
    #[error(transparent)]
    OverBudget(#[from] crate::model::OverBudget),
    #[error("it was cancelled")]
    Cancelled,
    #[error("it ran into a bug in rigscope")]
    Bug,
}

impl Job {
    pub fn run(self, graphics: &dyn Graphics, progress: &Progress) -> Outcome {
        if progress.is_cancelled() {
            return Outcome(Err(JobError::Cancelled));
        }
        Outcome(catch_unwind(AssertUnwindSafe(|| self.0.run(graphics, progress))).unwrap_or(Err(JobError::Bug)))
    }
}

impl Work {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Open(..) => JobKind::Open,
            Self::Import(_) => JobKind::Import,
            Self::Build(..) => JobKind::Build,
            Self::Check(..) => JobKind::Check,
            Self::OpenBaseline(..) => JobKind::OpenBaseline,
            Self::Compare(..) => JobKind::Compare,
            Self::Stretches(..) => JobKind::Stretches,
            Self::MeasurePacking(..) => JobKind::MeasurePacking,
            Self::Export(..) | Self::Picture(..) => JobKind::Write,
            Self::KeepDraft(_) => JobKind::KeepDraft,
            Self::List(_) => JobKind::List,
            Self::ReadPreviews(..) => JobKind::ReadPreviews,
            Self::DrawPreview(..) => JobKind::DrawPreview,
        }
    }

    fn run(self, graphics: &dyn Graphics, progress: &Progress) -> Result<Done, JobError> {
        Ok(match self {
            Self::Open(what, drafts) => {
                let browsed =
                    if let ToOpen::Browsed(path, target) = &what { Some((path.clone(), target.clone())) } else { None };
                let starts_driving = matches!(what, ToOpen::SampleSetup(SampleSetup::Drive));
                let (editor, recovered) = what.open(drafts.as_ref(), progress)?;
                Done::Opened(Box::new(Opened {
                    browsed,
                    starts_driving,
                    ..Opened::new(editor, recovered, graphics, progress)?
                }))
            }
            Self::Import(mut files) => {
                let mut cache = Cache::default();
                let (mut results, mut failures) = (cache.import_new(&mut files, progress).into_iter(), Vec::new());
                files.retain(|_| results.next().is_some_and(|result| result.map_err(|it| failures.push(it)).is_ok()));
                if files.is_empty() {
                    return Err(failures.swap_remove(0).into());
                }
                Done::Imported { files, cache, failures }
            }
            Self::Build(rig, mut cache, reread) => {
                if reread == Reread::Everything {
                    cache.distrust_files();
                }
                Done::Built { result: build(&rig, &mut cache, graphics, progress), cache, reread }
            }
            Self::OpenBaseline(path, options) => {
                let document = Opening::of_files(&[Origin::file(path)], &options, progress)?.build_whole(progress)?;
                let figure = Figure::new(document.model());
                Done::Baseline(Baseline { title: document.title(), built: document.built.clone(), figure })
            }
            Self::Compare(baseline, model, figure) => {
                prepare(&baseline.built, &baseline.figure, graphics)?;
                Done::Compared(Box::new(ComparisonView::new(baseline, model, &figure)?))
            }
            Self::Check(built, target) => {
                let findings = target.findings(&built);
                let repairs = document::repairs(&built, &findings);
                Done::Checked(findings, repairs)
            }
            Self::Stretches(model, vertex) => Done::Stretches(vertex.stretches(&model)),
            Self::MeasurePacking(model, clip) => {
                let measure = |packing: Packing| (packing, PackingCost::measure(&model, &model.clips[clip.0], packing));
                Done::Packings([Packing::Exact, Packing::Small].map(measure).into())
            }
            Self::Export(document, export, path) => document.export(&export, &path, progress).map(|_| Done::Written)?,
            Self::Picture(picture, path) => {
                graphics.write_picture(*picture, &path, progress).map_err(JobError::Picture)?;
                Done::Written
            }
            Self::List(folder) => list(folder, progress)?,
            Self::ReadPreviews(requests, cache) => {
                Done::Previewed(requests.iter().map(|it| previews::read(it, cache.as_deref())).collect())
            }
            Self::DrawPreview(request, cache) => {
                Done::Previewed(vec![previews::draw(&request, cache.as_deref(), graphics, progress)])
            }
            Self::KeepDraft(draft) => draft.flush().map(|()| Done::Written)?,
        })
    }
}

impl Opened {
    pub fn new(
        editor: Editor,
        recovered: Recovered,
        graphics: &dyn Graphics,
        progress: &Progress,
    ) -> Result<Self, JobError> {
        progress.report("Preparing to draw", 0.97).map_err(|_| JobError::Cancelled)?;
        let document = editor.document();
        let stage = Stage::new(document.clone(), Figure::new(document.model()))?;
        graphics.prepare(&stage.scene()).map_err(|cause| JobError::NotDrawn { title: document.title(), cause })?;
        Ok(Self { editor, stage, recovered, browsed: None, starts_driving: false })
    }
}

/// Finds a folder's models, and reads the rules for each.
fn list(folder: PathBuf, progress: &Progress) -> Result<Done, document::Error> {
    folder.read_dir().map_err(|error| document::Error::new(&folder, error))?;
    let Listing { files, unreadable_folders } = Listing::of(std::slice::from_ref(&folder), progress);
    let (files, rules_failure) = match RuledFile::all(&files) {
        Ok(ruled) => (ruled, None),
        Err(error) => (files.into_iter().map(RuledFile::alone).collect(), Some(error)),
    };
    Ok(Done::Listed { browser: Box::new(Browser::new(folder, files, unreadable_folders)), rules_failure })
}

fn build(
    rig: &Rig,
    cache: &mut Cache,
    graphics: &dyn Graphics,
    progress: &Progress,
) -> Result<(Arc<Built>, Figure), JobError> {
    let built = Arc::new(document::build(rig, cache, progress)?);
    let figure = Figure::new(&built.model);
    prepare(&built, &figure, graphics)?;
    Ok((built, figure))
}

/// Uploads a model, so that its first frame does not wait for that.
fn prepare(built: &Built, figure: &Figure, graphics: &dyn Graphics) -> Result<(), JobError> {
    let model = &*built.model;
    let (palette, look) = (Palette::new(model, &Pose::rest(model)), Look::new(model));
    let scene = View::new(model).scene(vec![Actor::new(model, &figure.shapes, &palette, &look)], Vec2::ONE);
    let title = || built.rig.files.first().map(|file| file.origin.title()).unwrap_or_default();
    graphics.prepare(&scene).map_err(|cause| JobError::NotDrawn { title: title(), cause })
}
