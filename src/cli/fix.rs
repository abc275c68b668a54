//! `rigscope fix`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Failure;
use super::args::Input;
use super::check::{finding_json, place_json};
use super::export::{is_model_name, write};
use super::output::{print, print_json};
use crate::check;
use crate::document::{
    Acceptance, Change, Document, Export, Opening, Repair, SetupFile, finding_code, is_setup, repairs,
};
use crate::import::Progress;
use crate::model::{Finding, Severity, counted, escape_controls};

/// One repair can bring another fault to light, as keys in the right unit may.
const MOST_ROUNDS: usize = 4;
/// Import mends these as it reads, so an export is free of them.
const MENDED_ON_READING: [&str; 4] = ["weight-sum", "joint-out-of-range", "non-finite", "key-order"];

#[derive(clap::Args)]
pub(super) struct FixArgs {
    #[command(flatten)]
    input: Input,
    /// Repair only findings with this code, even if they are notes; repeat it for several
    #[arg(long, value_name = "CODE", value_parser = finding_code)]
    only: Vec<&'static str>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// A model to write, or a setup that holds the repairs as edits over the untouched files
    #[arg(short, long, value_name = "OUT.glb|OUT.toml")]
    output: PathBuf,
}

struct Entry {
    finding: Finding,
    /// As JSON, since its indices hold only for the build that it was found in.
    place: Value,
    /// What was done about it, or why nothing was.
    remark: &'static str,
}

pub(super) fn run(args: &FixArgs) -> Result<(), Failure> {
    let as_setup = is_setup(&args.output);
    if !as_setup && !is_model_name(&args.output) {
        return Err(Failure::Usage(format!("{}: the name must end in .glb, .vrm or .toml", args.output.display())));
    }
    let mut opening = args.input.opening()?;
    let (document, mut fixed, mut left) = repair(&mut opening, args)?;
    if as_setup {
        document.check_output(&args.output)?;
        SetupFile::save(&document.recipe, &args.output, opening.setup.as_ref(), None)?;
    } else {
        write(&document, &Export::default(), &args.output)?;
        let mended = left.extract_if(.., |it| MENDED_ON_READING.contains(&it.finding.code));
        fixed.extend(mended.map(|entry| Entry { remark: "Written as it was mended on reading", ..entry }));
    }

    if args.json {
        let listed = |entries: &[Entry], key: &str| {
            let with_remark = |entry: &Entry| {
                let mut out = finding_json(&entry.finding, &entry.place);
                out[key] = json!(entry.remark);
                out
            };
            entries.iter().map(with_remark).collect::<Value>()
        };
        return print_json(&json!({"fixed": listed(&fixed, "repair"), "left": listed(&left, "advice")}));
    }
    let section = |heading: &str, entries: &[Entry]| {
        let line = |Entry { finding: it, remark, .. }: &Entry| {
            format!("  {}[{}]: {}\n    {remark}\n", it.severity, it.code, it.message)
        };
        if entries.is_empty() {
            String::new()
        } else {
            format!("\n{heading}:\n{}", String::from_iter(entries.iter().map(line)))
        }
    };
    let (title, count) = (escape_controls(&document.title()), counted(fixed.len(), "finding"));
    print(&format!(
        "{title}: {count} fixed, {} left\n{}{}",
        left.len(),
        section("Fixed", &fixed),
        section("Left", &left)
    ))
}

/// Adds repairs to the recipe until there are no more. Returns the result, what was fixed, and what is left.
fn repair(opening: &mut Opening, args: &FixArgs) -> Result<(Document, Vec<Entry>, Vec<Entry>), Failure> {
    let is_asked =
        |it: &Finding| if args.only.is_empty() { it.severity > Severity::Note } else { args.only.contains(&it.code) };
    let mut fixed = Vec::new();
    for round in 0.. {
        let document = opening.build_whole(&Progress::default())?;
        let entry = |finding: &Finding, remark| Entry {
            finding: finding.clone(),
            place: place_json(document.model(), finding.place),
            remark,
        };
        let mut findings = check::findings(document.model());
        findings.retain(|it| {
            Acceptance::covering(document.recipe.playback.accepted.values(), it, document.keys()).is_none()
        });
        let (asked, others): (Vec<Finding>, Vec<Finding>) = findings.into_iter().partition(is_asked);
        let mut offered = repairs(&document.built, &asked);
        offered.iter_mut().for_each(|it| _ = it.take_if(|repair| args.only.is_empty() && !repair.is_routine()));
        if round == MOST_ROUNDS || offered.iter().all(Option::is_none) {
            let left = asked.iter().chain(others.iter().filter(|it| it.severity > Severity::Note));
            let left = left.map(|finding| entry(finding, check::fix(finding.code))).collect();
            return Ok((document, fixed, left));
        }
        let made = asked.iter().zip(&offered).filter_map(|(finding, repair)| Some((finding, repair.as_ref()?)));
        fixed.extend(made.map(|(finding, repair)| entry(finding, repair.edits[0].rule.words().meaning)));
        Change::add_edits(Repair::together(offered.iter().flatten())).apply(&mut opening.recipe, &document.built)?;
    }
    unreachable!("the last round returns")
}
