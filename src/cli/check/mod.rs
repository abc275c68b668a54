//! `rigscope check`.

mod annotations;
mod json;
mod report;
mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
pub(super) use json::{finding_json, place_json};
use rayon::prelude::*;
use report::{Checked, Summary};

use super::Failure;
use super::args::Input;
use super::output::{print, print_json};
use crate::document::folder::Listing;
use crate::document::rules::{Rulebook, Target, is_rules};
use crate::document::{Origin, finding_code};
use crate::import::{self, Progress};
use crate::model::escape_controls;

#[derive(clap::Args)]
#[command(mut_arg("files", |it| it.help("A model or a setup (.toml), then files whose clips to add; or folders of models")))]
pub(super) struct CheckArgs {
    #[command(flatten)]
    input: Input,
    /// Check every FILE on its own, or with its character as the rules say
    #[arg(long, conflicts_with_all = ["sample", "attach"])]
    each: bool,
    /// Use these rules. Otherwise a folder and --each use the nearest rigscope-rules.toml
    #[arg(long, value_name = "FILE", conflicts_with = "sample")]
    rules: Option<PathBuf>,
    /// Fail on findings of this severity or worse
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    deny: Level,
    /// Leave out findings with this code; repeat it for several
    #[arg(long, value_name = "CODE", value_parser = finding_code)]
    allow: Vec<&'static str>,
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    #[value(alias = "warnings")]
    Warning,
    Note,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For people
    Text,
    /// For scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(super) fn run(args: &CheckArgs) -> Result<(), Failure> {
    let (input, mut rulebook) = (&args.input, Rulebook::new(args.rules.as_deref())?);
    let takes_each = args.each || input.files.iter().any(|path| is_rules(path));
    let is_batch = takes_each || input.files.iter().any(|path| path.is_dir());
    let names_one_model = input.sample || !input.attach.is_empty() || input.files.iter().any(|path| path.is_file());
    let all = match is_batch {
        false => vec![check_one(args, &mut rulebook)?],
        true if takes_each || !names_one_model => check_many(args, &mut rulebook)?,
        true => {
            return Err(Failure::Usage(
                "give either folders, or a model and the files to add to it; --each takes both".to_owned(),
            ));
        }
    };

    let summary = Summary::of(&all, is_batch);
    match if args.json { Format::Json } else { args.format } {
        Format::Text if is_batch => print(&text::of_many(&all, &summary))?,
        Format::Text => print(&text::of_one(&all[0]))?,
        Format::Json => print_json(&json::report(&all, &summary, is_batch))?,
        Format::Sarif => print_json(&annotations::sarif(&all))?,
        Format::Github => print(&(annotations::github(&all) + &text::last_line(&summary)))?,
    }

    let Summary { tally, unreadable, .. } = summary;
    let (denied, what) = match args.deny {
        Level::Error => (tally.errors, "error"),
        Level::Warning => (tally.errors + tally.warnings, "denied finding"),
        Level::Note => (tally.errors + tally.warnings + tally.notes, "denied finding"),
    };
    let causes = text::nonzero_counts(&[(denied, what), (unreadable, "unreadable file")]);
    if causes.is_empty() { Ok(()) } else { Err(Failure::Failed(format!("the check found {}", causes.join(" and ")))) }
}

/// The model with the files that were named after it, and with those that `--rules` gives it.
fn check_one(args: &CheckArgs, rulebook: &mut Rulebook) -> Result<Checked, Failure> {
    let named = args.input.origins();
    let ruled = args.rules.as_ref().map(|_| rulebook.targets_of(&args.input.files[0])).transpose()?;
    let mut target = ruled.into_iter().flatten().next().unwrap_or_else(|| Target::alone(named[0].clone()));
    target.clips.retain(|clip| !named[1..].contains(clip));
    target.clips.extend_from_slice(&named[1..]);
    let mut opening = target.opening(&args.input.choices.options(), &Progress::default())?;
    args.input.apply_flags(&mut opening)?;
    Ok(Checked::new(&target, opening, &args.allow)?)
}

fn check_many(args: &CheckArgs, rulebook: &mut Rulebook) -> Result<Vec<Checked>, Failure> {
    let (folders, mut paths): (Vec<PathBuf>, Vec<PathBuf>) =
        args.input.files.iter().cloned().partition(|it| it.is_dir());
    let Listing { files, unreadable_folders } = Listing::of(&folders, &Progress::default());
    paths.extend(files.into_iter().map(|file| file.path));
    let mut targets: Vec<Target> = Vec::new();
    for path in &paths {
        targets.extend(rulebook.targets_of(path)?);
    }
    for folder in &folders {
        targets.extend(rulebook.characters_of(folder)?);
    }
    if paths.is_empty() && targets.is_empty() && unreadable_folders.is_empty() {
        let (folder, kinds) = (args.input.files[0].display(), import::EXTENSIONS.join(", ."));
        return Err(Failure::Failed(format!("{folder}: there is no model (.{kinds}) under it")));
    }
    let mut seen: BTreeSet<(Vec<Origin>, bool)> = BTreeSet::new();
    targets.retain(|target| seen.insert((target.files(), target.has_rules())));
    // Rules may reach into a folder that they do not govern, whose files are then not checked alone as well.
    let ruled: Vec<Target> = targets.iter().filter(|it| it.has_rules()).cloned().collect();
    targets.retain(|target| {
        target.has_rules() || !ruled.iter().any(|it| it.model == target.model || it.includes(&target.model))
    });

    let unreadable = |(folder, error): (PathBuf, std::io::Error)| {
        Checked::unreadable(&Origin::file(&folder), format!("{}: {error}", folder.display()))
    };
    let mut all: Vec<Checked> = unreadable_folders.into_iter().map(unreadable).collect();
    // It draws only on a terminal.
    let bar = ProgressBar::new(targets.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    let options = args.input.choices.options();
    all.par_extend(targets.par_iter().map(|target| {
        bar.set_message(escape_controls(&target.model.title()));
        let checked = target.opening(&options, &Progress::default()).and_then(|mut opening| {
            args.input.apply_flags(&mut opening)?;
            Checked::new(target, opening, &args.allow)
        });
        bar.inc(1);
        checked.unwrap_or_else(|error| Checked::unreadable(&target.model, error.to_string()))
    }));
    bar.finish_and_clear();
    Ok(all)
}
