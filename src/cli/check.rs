//! `rigscope check`.

use std::path::PathBuf;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Failure;
use super::args::Input;
use super::info::short;
use super::output::{print, print_json};
use crate::check;
use crate::document::folder::Listing;
use crate::document::not_found;
use crate::import::{self, Progress};
use crate::model::{Finding, Model, Place, Severity, counted, escape_controls};

#[derive(clap::Args)]
#[command(mut_arg("files", |it| it.help("A model or a setup (.toml), then files whose clips to add; or folders of models")))]
pub(super) struct CheckArgs {
    #[command(flatten)]
    input: Input,
    /// Fail on findings of this severity or worse
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    deny: Level,
    /// Leave out findings with this code; repeat it for several
    #[arg(long, value_name = "CODE", value_parser = code)]
    allow: Vec<&'static str>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    #[value(alias = "warnings")]
    Warning,
    Note,
}

pub(super) fn code(text: &str) -> Result<&'static str, String> {
    check::codes().find(|code| *code == text).ok_or_else(|| not_found("finding code", text, check::codes()).to_string())
}

/// What is kept of a model once it is checked, so that a folder's models need not all be in memory.
struct Checked {
    name: String,
    /// Each with its place as JSON, or why the file could not be read.
    findings: Result<Vec<(Finding, Value)>, String>,
}

impl Checked {
    fn found(&self) -> &[(Finding, Value)] {
        self.findings.as_deref().unwrap_or_default()
    }
}

pub(super) fn run(args: &CheckArgs) -> Result<(), Failure> {
    let input = &args.input;
    let folders = input.files.iter().any(|path| path.is_dir());
    let all = if !folders {
        let document = input.open()?;
        vec![Checked { name: document.title(), findings: Ok(findings(document.model(), args)) }]
    } else if input.sample || !input.attach.is_empty() || input.files.iter().any(|path| path.is_file()) {
        return Err(Failure::Usage("give either folders, or a model and the files to add to it".to_owned()));
    } else {
        check_folders(args)?
    };

    let severities = || all.iter().flat_map(Checked::found).map(|it| it.0.severity);
    let [errors, warnings, notes] = tally(severities());
    let unreadable = all.iter().filter(|it| it.findings.is_err()).count();
    if args.json {
        let summary = json!({"files": all.len(), "unreadable": unreadable, "errors": errors, "warnings": warnings, "notes": notes});
        let findings =
            all.iter().flat_map(|file| file.found().iter().map(|it| as_json(it, folders.then_some(&file.name))));
        let mut out = json!({"findings": findings.collect::<Value>(), "summary": summary});
        if folders {
            out["files"] = all.iter().map(|it| json!({"file": it.name, "error": it.findings.as_ref().err()})).collect();
        }
        print_json(&out)?;
    } else if folders {
        let listed = all.iter().filter(|it| it.findings.is_err() || !it.found().is_empty());
        let text: String = listed.map(|it| as_text(it, false) + "\n").collect();
        let unread = if unreadable > 0 { format!("; {unreadable} could not be read") } else { String::new() };
        print(&format!("{text}Checked {}: {}{unread}\n", counted(all.len(), "file"), in_words(severities())))?;
    } else {
        print(&as_text(&all[0], true))?;
    }

    let (denied, what) = match args.deny {
        Level::Error => (errors, "error"),
        Level::Warning => (errors + warnings, "denied finding"),
        Level::Note => (errors + warnings + notes, "denied finding"),
    };
    let causes = [(denied, what), (unreadable, "unreadable file")].into_iter().filter(|it| it.0 > 0);
    let causes: Vec<String> = causes.map(|(count, noun)| counted(count, noun)).collect();
    if causes.is_empty() { Ok(()) } else { Err(Failure::Failed(format!("the check found {}", causes.join(" and ")))) }
}

pub(super) fn place_json(model: &Model, Place { part, vertex, node, clip, time_s }: Place) -> Value {
    let named = |index: usize, name: &str| json!({"index": index, "name": name});
    json!({
        "part": part.map(|id| named(id.0, &model.parts[id.0].name)),
        "vertex": vertex,
        "node": node.map(|id| named(id.0, &model.nodes[id.0].name)),
        "clip": clip.map(|id| named(id.0, &model.clips[id.0].name)),
        "time": time_s.map(short),
        "frame": clip.zip(time_s).map(|(id, time_s)| (time_s * model.clips[id.0].frame_rate).round() as i64),
    })
}

fn findings(model: &Model, args: &CheckArgs) -> Vec<(Finding, Value)> {
    let kept = check::findings(model).into_iter().filter(|it| !args.allow.contains(&it.code));
    kept.map(|it| (place_json(model, it.place), it)).map(|(place, it)| (it, place)).collect()
}

fn check_folders(args: &CheckArgs) -> Result<Vec<Checked>, Failure> {
    let Listing { files, unreadable_folders } = Listing::of(&args.input.files, &Progress::default());
    let paths: Vec<PathBuf> = files.into_iter().map(|file| file.path).collect();
    let unreadable = |(folder, error): (PathBuf, std::io::Error)| {
        let name = folder.display().to_string();
        Checked { findings: Err(format!("{name}: {error}")), name }
    };
    let mut all: Vec<Checked> = unreadable_folders.into_iter().map(unreadable).collect();
    if paths.is_empty() && all.is_empty() {
        let (folder, kinds) = (args.input.files[0].display(), import::EXTENSIONS.join(", ."));
        return Err(Failure::Failed(format!("{folder}: there is no model (.{kinds}) under it")));
    }
    // It draws only on a terminal.
    let bar = ProgressBar::new(paths.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    let options = args.input.choices.options();
    all.par_extend(paths.par_iter().map(|path| {
        let name = path.display().to_string();
        bar.set_message(escape_controls(&name));
        let model = import::open_with(path, &options, &Progress::default());
        let findings = model.map(|model| findings(&model, args)).map_err(|error| error.to_string());
        bar.inc(1);
        Checked { name, findings }
    }));
    bar.finish_and_clear();
    Ok(all)
}

/// Errors, warnings and notes.
fn tally(severities: impl Iterator<Item = Severity> + Clone) -> [usize; 3] {
    [Severity::Error, Severity::Warning, Severity::Note].map(|one| severities.clone().filter(|it| *it == one).count())
}

fn in_words(severities: impl Iterator<Item = Severity> + Clone) -> String {
    let counts = tally(severities).into_iter().zip(["error", "warning", "note"]).filter(|it| it.0 > 0);
    let words: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
    if words.is_empty() { "no findings".to_owned() } else { words.join(", ") }
}

pub(super) fn as_json((it, place): &(Finding, Value), file: Option<&String>) -> Value {
    let mut out = json!({
        "code": it.code,
        "severity": it.severity.to_string(),
        "title": check::title(it.code),
        "message": it.message,
        "fix": check::fix(it.code),
        "count": it.count,
        "place": place,
    });
    file.inspect(|file| out["file"] = json!(file));
    out
}

/// In full, each kind has a heading and its fix. Otherwise a finding is one line.
fn as_text(file: &Checked, in_full: bool) -> String {
    if let Err(cause) = &file.findings {
        return format!("{}\n", escape_controls(cause));
    }
    let mut text =
        format!("{}: {}\n", escape_controls(&file.name), in_words(file.found().iter().map(|it| it.0.severity)));
    for group in file.found().chunk_by(|a, b| (a.0.code, a.0.severity) == (b.0.code, b.0.severity)) {
        let Finding { code, severity, .. } = group[0].0;
        if in_full {
            let lines: String = group.iter().map(|it| format!("  {}\n", it.0.message)).collect();
            text += &format!("\n{severity}[{code}]: {}\n{lines}  Fix: {}\n", check::title(code), check::fix(code));
        } else {
            text.extend(group.iter().map(|it| format!("  {severity}[{code}]: {}\n", it.0.message)));
        }
    }
    text
}
