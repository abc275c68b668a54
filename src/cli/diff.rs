//! `rigscope diff`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Failure;
use super::args::ChoiceArgs;
use super::check::place_json;
use super::output::{print, print_json, shortest_decimal};
use crate::compare::{Change, Comparison, Version};
use crate::document::{Document, Opening, Origin};
use crate::import::Progress;
use crate::model::{counted, escape_controls};

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// The earlier model or setup
    old: PathBuf,
    /// The later one
    new: PathBuf,
    #[command(flatten)]
    choices: ChoiceArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Show both in the window, in place of the list
    #[arg(long, conflicts_with = "json")]
    window: bool,
}

/// As with diff itself, status 1 says that there are changes, so any trouble gives 2.
pub(super) fn run(args: &DiffArgs) -> Result<(), Failure> {
    compare(args)
        .map_err(|failure| if let Failure::Failed(cause) = failure { Failure::NotCompared(cause) } else { failure })
}

fn compare(args: &DiffArgs) -> Result<(), Failure> {
    let (options, progress) = (args.choices.options(), Progress::default());
    if args.window {
        return Ok(crate::window::run(vec![args.new.clone()], Some(args.old.clone()), options)?);
    }
    let open = |path: &PathBuf| Opening::of_files(&[Origin::file(path)], &options, &progress)?.build_whole(&progress);
    let (old, new) = rayon::join(|| open(&args.old), || open(&args.new));
    let (old, new): (Document, Document) = (old?, new?);
    let files = escape_controls(&format!("{} to {}", args.old.display(), args.new.display()));
    let comparison = Comparison::new(old.model(), new.model());
    let changes = comparison.map_err(|cause| Failure::Failed(format!("{files}: {cause}")))?.changes;

    if args.json {
        let as_json = |Change { kind, message, place, version, amount }: &Change| {
            let (side, document) = if *version == Version::Old { ("old", &old) } else { ("new", &new) };
            let (place, amount) = (place_json(document.model(), *place), shortest_decimal(*amount));
            json!({"kind": kind.words()[0], "message": message, "place": place, "place_in": side, "amount": amount})
        };
        print_json(&json!({"changes": changes.iter().map(as_json).collect::<Value>()}))?;
    } else {
        let count = if changes.is_empty() { "no changes".to_owned() } else { counted(changes.len(), "change") };
        let lines: String = changes.iter().map(|it| format!("  {}: {}\n", it.kind.words()[0], it.message)).collect();
        print(&format!("{files}: {count}\n{lines}"))?;
    }
    if changes.is_empty() { Ok(()) } else { Err(Failure::Differs) }
}
