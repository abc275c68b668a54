//! `rigscope export`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::Failure;
use super::args::{Input, chosen_clip};
use crate::document::{Export, Keyed};
use crate::export::{Only, Options};
use crate::import::Progress;

#[derive(clap::Args)]
pub(super) struct ExportArgs {
    #[command(flatten)]
    input: Input,
    /// Write only this clip; by default all are written, and a setup's timeline is baked into one more
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The same, by its place in `info`'s list, from 0
    #[arg(long, value_name = "N", conflicts_with = "clip")]
    clip_index: Option<usize>,
    /// Write one share of the model, as a file that rigscope puts together with the others
    #[arg(long, value_name = "WHAT")]
    only: Option<OnlyArg>,
    /// Drop redundant keys and quantize, for a smaller file
    #[arg(long)]
    compact: bool,
    /// The file to write, which cannot be one that is read
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnlyArg {
    Skeleton,
    Mesh,
    Clips,
}

pub(super) fn run(args: &ExportArgs) -> Result<(), Failure> {
    if !args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return Err(Failure::Usage(format!("{}: an export's name must end in .glb", args.output.display())));
    }
    let document = args.input.open_and_warn()?;
    let clip = chosen_clip(&document, args.clip.as_deref(), args.clip_index)?;
    let only = args.only.map(|only| match only {
        OnlyArg::Skeleton => Only::Skeleton,
        OnlyArg::Mesh => Only::Mesh,
        OnlyArg::Clips => Only::Clips,
    });
    let export = Export {
        options: Options { only, compact: args.compact },
        clip: clip.map(|clip| clip.key(document.keys())),
        bake: clip.is_none(),
    };
    document.export(&export, &args.output, &Progress::default())?;
    Ok(())
}
