//! The list of commands.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::args::ChoiceArgs;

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
    Info(super::info::InfoArgs),
    /// Print nodes, and vertices if asked, in model space at given times
    Pose(super::pose::PoseArgs),
    /// Draw a picture, a film or a contact sheet, with no display needed
    Render(Box<super::render::RenderArgs>),
    /// Find what is wrong with a rig and its clips, or with each model under a folder
    Check(super::check::CheckArgs),
    /// List what changed between two versions of a model, worst first
    Diff(super::diff::DiffArgs),
    /// Apply each safe repair, and write the result as a .glb file or as a setup
    Fix(super::fix::FixArgs),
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
