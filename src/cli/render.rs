//! `rigscope render`.

use std::path::PathBuf;

use glam::Vec3;

use super::args::{Input, Posing, seconds};
use super::camera::CameraArgs;
use super::finish::FinishArgs;
use super::{Failure, progress, tell};
use crate::anim::{self, Mixer};
use crate::capture::{self, Canvas, FolderSheet, Sitting, Subject};
use crate::document::folder::{Listing, RuledFile};
use crate::document::{self, Document};
use crate::import::Progress;
use crate::model::Model;
use crate::render::Gpu;
use crate::scene::{
    self, BoneShapes, FilmFrame, Look, Numbered, PictureKind, PictureRequest, Shading, ShadingMode, Timing, View,
};

const USUAL_SIZE: [u32; 2] = [1280, 720];

#[derive(clap::Args)]
pub(super) struct RenderArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    posing: Posing,
    /// The time in seconds, within the clip or on the setup's timeline; with none, a film shows it all and a PNG its start
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<f64>,
    /// The picture's width and height in pixels; by default 1280x720, or what a sheet needs
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Draw the bones over the model
    #[arg(long)]
    bones: bool,
    /// Draw the bones, and write the joints' names beside them
    #[arg(long)]
    names: bool,
    /// Add the legend of the shading mode's colours
    #[arg(long)]
    legend: bool,
    /// What the surface's colour shows; by default its material
    #[arg(long, value_name = "MODE", requires_if("weights", "joint"))]
    shading: Option<ShadingMode>,
    /// The joint to select; with no --shading, its weights are shown
    #[arg(long, value_name = "NAME")]
    joint: Option<String>,
    /// Draw the edges of the triangles
    #[arg(long)]
    wireframe: bool,
    /// Draw the model translucent
    #[arg(long)]
    see_through: bool,
    /// Leave out the ground grid
    #[arg(long)]
    no_grid: bool,
    /// The background's colour in hexadecimal, such as ffffff
    #[arg(long, value_name = "RRGGBB", value_parser = color)]
    background: Option<[u8; 3]>,
    /// Leave the background transparent
    #[arg(long, conflicts_with = "background")]
    transparent: bool,
    /// A film's frames a second; by default 25 for a GIF, else 30
    #[arg(long, value_name = "N")]
    fps: Option<f64>,
    /// Take the camera once round in a film, in about S seconds (4 by default)
    #[arg(long, value_name = "S", require_equals = true, value_parser = turn_seconds)]
    turntable: Option<Option<f64>>,
    /// Make a contact sheet: a pose from every clip, or for a folder a picture of every model
    #[arg(long, conflicts_with_all = ["clip", "clip_index", "follow"])]
    sheet: bool,
    /// What to write: NAME.png, NAME.gif, NAME.mp4, or NAME-####.png for numbered frames
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    finish: FinishArgs,
}

impl RenderArgs {
    fn kind(&self) -> Result<PictureKind, &'static str> {
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        let kind = match extension.to_str() {
            Some("png") if Numbered::new(&self.output).is_some() => PictureKind::Frames,
            Some("png") if self.sheet => PictureKind::Sheet,
            Some("png") => PictureKind::Still,
            Some("gif") => PictureKind::Gif,
            Some("mp4") => PictureKind::Video,
            _ => return Err("the picture's name must end in .png, .gif or .mp4"),
        };
        if self.sheet && kind.moves() {
            Err("a sheet is one PNG file")
        } else if !kind.moves() && (self.turntable.is_some() || self.fps.is_some()) {
            Err("--turntable and --fps need a film: NAME.gif, NAME.mp4 or NAME-####.png")
        } else if self.transparent && kind == PictureKind::Video {
            Err("an MP4 cannot be transparent, but numbered frames and a GIF can")
        } else {
            Ok(kind)
        }
    }

    fn request(&self) -> Result<PictureRequest, String> {
        let kind = self.kind()?;
        let fps = self.fps.unwrap_or(kind.usual_fps());
        if !(1.0..=kind.most_fps()).contains(&fps) {
            return Err(format!("--fps must be from 1 to {} for this kind of file, not {fps}", kind.most_fps()));
        }
        Ok(PictureRequest {
            kind,
            size: self.size.unwrap_or(USUAL_SIZE),
            fps,
            turn_s: self.turntable.map(|turn_s| turn_s.unwrap_or(scene::TURN_S)),
            sheet_time_s: self.time,
            framing: Some(self.camera.framing()),
            names: self.names,
            legend: self.legend,
        })
    }

    /// With every part shown, and no joint selected.
    fn bare_look(&self, model: &Model) -> Look {
        let mut look = Look::new(model);
        look.bones.visible |= self.bones || self.names;
        let mode = self.shading.or(self.joint.as_ref().map(|_| ShadingMode::Weights)).unwrap_or_default();
        look.shading = Shading { mode, wireframe: self.wireframe, see_through: self.see_through };
        look
    }

    fn look(&self, document: &Document) -> Result<Look, Failure> {
        let joint = self.joint.as_ref().map(|name| document::find_joint(document.keys(), name)).transpose();
        let selected = joint.map_err(|cause| Failure::Usage(format!("{}: {cause}", document.title())))?;
        Ok(Look { shown: document.shown_parts.clone(), selected, ..self.bare_look(document.model()) })
    }

    fn view(&self, model: &Model) -> View {
        let mut view = View::new(model);
        view.grid = !self.no_grid;
        view.background = self.background.or(view.background).filter(|_| !self.transparent);
        self.finish.apply(&mut view);
        self.camera.point(&mut view.camera);
        view
    }

    /// How long the clip or the timeline lasts; 0 if `--time` asks for one moment.
    fn duration_s(&self, document: &Document) -> Result<f64, Failure> {
        Ok(match self.posing.clip(document)? {
            _ if self.time.is_some() => 0.0,
            Some(clip) => document.model().clips[clip.0].duration_s.into(),
            None => Mixer::new(document.model(), document.setup.clone())?.duration_s(),
        })
    }
}

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    let mut request = args.request().map_err(|cause| Failure::Usage(format!("{}: {cause}", args.output.display())))?;
    if args.input.files.iter().any(|path| path.is_dir()) {
        return folder_sheet(args);
    }
    // The driver starts while the file is read.
    let (canvas, document) = rayon::join(
        || Canvas::new(&Gpu::headless()?, request.size, args.finish.quality.antialiases()),
        || args.input.open_and_warn(),
    );
    let document = document?;
    let model = document.model();
    if args.sheet && args.size.is_none() {
        request.size = scene::sheet_size(model.clips.len());
    }

    args.posing.check_time(&document, args.time.unwrap_or(0.0))?;
    let (mut palette_at, start_s) = (args.posing.poser(&document)?, args.time.unwrap_or(0.0));
    let root = args.camera.follow.then(|| document.setup.root.or_else(|| anim::root_node(model))).flatten();
    let frame_at = &mut |time_s: f64| {
        let palette = palette_at(start_s + time_s);
        let ground = root.map(|root| Vec3::from(palette.model_from_node[root.0].translation).with_y(0.0));
        let followed = ground.filter(|ground| ground.is_finite()).unwrap_or_default();
        FilmFrame { followed, ..FilmFrame::new(palette) }
    };
    let (view, look, duration_s) = (args.view(model), &args.look(&document)?, args.duration_s(&document)?);
    let subject = Subject { document: &document, shapes: &BoneShapes::new(model), look, view, duration_s, frame_at };
    let mut canvas = canvas?;
    progress::watched(|progress| capture::write(&mut canvas, subject, &request, &args.output, progress))?;

    model.damaged_images().for_each(|it| tell(format_args!("{}: {}: {}", document.title(), it.severity, it.message)));
    canvas.texture_note().inspect(|note| tell(format_args!("{}: note: {note}", document.title())));
    let frames = Timing::new(&request, duration_s).frames;
    if request.kind.moves() && frames == 1 && args.time.is_none() && args.posing.clip(&document)?.is_none() {
        tell(format_args!("{}: note: it has one frame; --clip or --turntable makes it move", args.output.display()));
    }
    let next =
        Numbered::new(&args.output).filter(|_| request.kind == PictureKind::Frames).map(|name| name.path(frames));
    if let Some(next) = next.filter(|next| next.exists()) {
        tell(format_args!("{}: note: it was already there, and is not one of these frames", next.display()));
    }
    // The process is about to end, which frees these faster than taking them apart would.
    std::mem::forget((canvas, document.built.clone()));
    Ok(())
}

fn folder_sheet(args: &RenderArgs) -> Result<(), Failure> {
    let input = &args.input;
    let [folder] = &input.files[..] else { return Err(Failure::Usage("a folder must be the only FILE".to_owned())) };
    let about = |cause: &str| format!("{}: {cause}", folder.display());
    if !args.sheet {
        return Err(Failure::Usage(about("it is a folder; --sheet makes a contact sheet of its models")));
    }
    if input.sample
        || !input.attach.is_empty()
        || args.joint.is_some()
        || args.time.is_some()
        || args.names
        || args.legend
    {
        return Err(Failure::Usage(about(
            "--sample, --attach, --joint, --time, --names and --legend need a model, not a folder",
        )));
    }
    let listing = Listing::of(&input.files, &Progress::default());
    listing
        .unreadable_folders
        .iter()
        .for_each(|(folder, error)| tell(format_args!("{}: warning: {error}", folder.display())));
    let files = RuledFile::all(&listing.files)?;
    if files.is_empty() {
        return Err(Failure::Failed(about("there is no model under it")));
    }
    let size = args.size.unwrap_or(scene::sheet_size(files.len()));
    let sitting = &|model: &Model| Sitting {
        view: args.view(model),
        look: args.bare_look(model),
        framing: args.camera.framing(),
    };
    let sheet = FolderSheet {
        folder,
        files: &files,
        options: &input.choices.options(),
        transparent: args.transparent,
        sitting,
    };
    let mut canvas = Canvas::new(&Gpu::headless()?, [1; 2], args.finish.quality.antialiases())?;
    progress::watched(|progress| sheet.write(&mut canvas, size, &args.output, progress))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|&pixels: &u32| pixels > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height in pixels, such as 1280x720".to_owned())
}

fn color(text: &str) -> Result<[u8; 3], &'static str> {
    let color = egui::Color32::from_hex(&format!("#{}", text.trim_start_matches('#'))).ok().filter(|it| it.is_opaque());
    color.map(|it| [it.r(), it.g(), it.b()]).ok_or("expected red, green and blue in hexadecimal, such as 3a3e46")
}

fn turn_seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|turn_s| (0.1..=3600.0).contains(turn_s)).ok_or("expected from 0.1 to 3600 seconds")
}
