//! `rigscope export`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::args::{Input, chosen_clip};
use super::{Failure, tell};
use crate::anim::RootMotion;
use crate::document::{ClipKey, Document, Export, Keyed};
use crate::edit::ClipEdit;
use crate::export::{Only, Options};
use crate::import::Progress;
use crate::model::counted;

#[derive(clap::Args)]
pub(super) struct ExportArgs {
    #[command(flatten)]
    input: Input,
    /// Write only this clip; repeat it for several. By default all are written, and a setup's timeline is baked into one more
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// The same, by its place in `info`'s list, from 0
    #[arg(long, value_name = "N", conflicts_with = "clip")]
    clip_index: Vec<usize>,
    /// Write one share of the model, as a file that rigscope puts together with the others
    #[arg(long, value_name = "WHAT")]
    only: Option<OnlyArg>,
    /// Write a file for each clip, with the clip's name after that of the output
    #[arg(long)]
    each_clip: bool,
    /// Change each clip that is written; repeat it for several, which apply in order
    #[arg(long, value_name = "EDIT")]
    edit: Vec<EditArg>,
    /// Keep at most N joints for each vertex, with their weights refitted to the clips
    #[arg(long, value_name = "N")]
    max_influences: Option<NonZeroUsize>,
    /// Leave out the parts that the setup hides
    #[arg(long)]
    drop_hidden: bool,
    /// Drop redundant keys and quantize, for a smaller file
    #[arg(long)]
    compact: bool,
    /// Thin the keys, moving no joint or vertex by more than this, in percent of the model's size
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    tolerance: Option<f32>,
    /// The file to write, which cannot be one that is read
    #[arg(short, long, value_name = "OUT.glb|OUT.vrm")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnlyArg {
    Skeleton,
    Mesh,
    Clips,
}

#[derive(Clone, Copy, ValueEnum)]
enum EditArg {
    /// Keep whole cycles, and close the seam
    Loop,
    /// Remove the travel
    InPlace,
    /// Move the travel to a root on the ground
    RootMotion,
    /// Swap left and right
    Mirror,
    /// Start at the origin, facing forwards
    #[value(alias = "recenter")]
    Recentre,
    /// Take the slide out of the feet's contacts
    PlantFeet,
}

fn percent(text: &str) -> Result<f32, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|it| (0.0..=100.0).contains(it));
    number.ok_or_else(|| "expected a percentage from 0 to 100, such as 0.1".to_owned())
}

pub(super) fn is_model_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["glb", "vrm"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(super) fn run(args: &ExportArgs) -> Result<(), Failure> {
    if !is_model_name(&args.output) {
        return Err(Failure::Usage(format!(
            "{}: an export's name must end in .glb, or for a VRM in .vrm",
            args.output.display()
        )));
    }
    let document = args.input.open_and_warn()?;
    let named = args.clip.iter().map(|name| chosen_clip(&document, Some(name), None));
    let numbered = args.clip_index.iter().map(|&index| chosen_clip(&document, None, Some(index)));
    let mut clips: Vec<ClipKey> = Vec::new();
    for clip in named.chain(numbered) {
        clips.extend(clip?.map(|clip| clip.key(document.keys())).filter(|key| !clips.contains(key)));
    }
    let only = args.only.map(|only| match only {
        OnlyArg::Skeleton => Only::Skeleton,
        OnlyArg::Mesh => Only::Mesh,
        OnlyArg::Clips => Only::Clips,
    });
    let edits = args.edit.iter().map(|edit| match edit {
        EditArg::Loop => ClipEdit::Loop,
        EditArg::InPlace => ClipEdit::InPlace,
        EditArg::RootMotion => ClipEdit::RootMotion,
        EditArg::Mirror => ClipEdit::Mirror,
        EditArg::Recentre => ClipEdit::Recentre,
        EditArg::PlantFeet => ClipEdit::PlantFeet,
    });
    let export = Export {
        options: Options { only, compact: args.compact },
        bake: clips.is_empty(),
        clips: (!clips.is_empty()).then_some(clips),
        each_clip: args.each_clip,
        drops_hidden_parts: args.drop_hidden,
        edits: edits.collect(),
        max_influences: args.max_influences,
        tolerance: args.tolerance.map(|percent| percent / 100.0),
        is_vrm: false,
    };
    write(&document, &export, &args.output)
}

/// Exports, and says on standard error where the result is not what the setup shows or the files hold.
pub(super) fn write(document: &Document, export: &Export, path: &Path) -> Result<(), Failure> {
    let remarks = document.export(export, path, &Progress::default())?;
    let (playback, title) = (&document.recipe.playback, document.title());
    let has_mesh = export.has_mesh();
    let hidden = document.shown_parts.iter().filter(|is_shown| !**is_shown).count();
    let unapplied = [
        (playback.root_motion == RootMotion::InPlace
            && export.has_clips()
            && !export.edits.contains(&ClipEdit::InPlace))
        .then(|| "the setup's \"in place\" is not applied to the clips; add --edit in-place for that".to_owned()),
        playback.max_influences.filter(|_| has_mesh && export.max_influences.is_none()).map(|most| {
            format!("the setup's limit on influences is not applied; add --max-influences {most} for that")
        }),
        (hidden > 0 && has_mesh && !export.drops_hidden_parts).then(|| {
            format!(
                "the export has {} that the setup hides; add --drop-hidden to leave such out",
                counted(hidden, "part")
            )
        }),
    ];
    unapplied.into_iter().flatten().chain(remarks).for_each(|remark| tell(format_args!("{title}: note: {remark}")));
    document.dropped_by(export).iter().for_each(|what| tell(format_args!("{title}: not exported: {what}")));
    Ok(())
}
