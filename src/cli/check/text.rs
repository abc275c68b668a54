//! Findings for people to read.

use super::report::{Checked, Entry, Summary, Tally, distinct_files, name_of};
use crate::check;
use crate::model::{Finding, counted, escape_controls};

/// Each kind has a heading and its fix.
pub(super) fn of_one(checked: &Checked) -> String {
    let mut text = format!("{}: {}\n", escape_controls(&checked.title), in_words(Tally::of(&checked.entries)));
    text += &errors(std::slice::from_ref(checked), "");
    let (accepted, open): (Vec<&Entry>, Vec<&Entry>) = checked.entries.iter().partition(|it| it.reason.is_some());
    let kind = |entry: &Entry| (entry.finding.code, entry.finding.severity);
    for group in open.chunk_by(|a, b| kind(a) == kind(b)) {
        let (code, severity) = kind(group[0]);
        let lines: String = group.iter().map(|it| format!("  {}\n", it.finding.message)).collect();
        text += &format!("\n{severity}[{code}]: {}\n{lines}  Fix: {}\n", check::title(code), check::fix(code));
    }
    for Entry { finding, reason, .. } in accepted {
        let reason = escape_controls(reason.as_deref().unwrap_or_default());
        text += &format!("\naccepted[{}]: {reason}\n  {}\n", finding.code, finding.message);
    }
    text
}

/// Each finding is one line under its file, and accepted ones are only counted.
pub(super) fn of_many(all: &[Checked], summary: &Summary) -> String {
    let mut text = errors(all, "\n");
    for (checked, file) in all.iter().flat_map(|checked| checked.files.iter().map(move |it| (checked, &it.origin))) {
        let entries = || checked.entries.iter().filter(|entry| entry.file == *file);
        let line = |it: &Finding| format!("  {}[{}]: {}\n", it.severity, it.code, it.message);
        let lines: String = entries().filter(|it| it.reason.is_none()).map(|it| line(&it.finding)).collect();
        if !lines.is_empty() {
            let on = if file == checked.model() { String::new() } else { format!(" on {}", checked.title) };
            text +=
                &format!("{}: {}\n{lines}\n", escape_controls(&(name_of(file) + &on)), in_words(Tally::of(entries())));
        }
    }
    text + &last_line(summary)
}

pub(super) fn last_line(&Summary { files, unreadable, tally }: &Summary) -> String {
    let unread = if unreadable > 0 { format!("; {unreadable} could not be read") } else { String::new() };
    format!("Checked {}: {}{unread}\n", counted(files, "file"), in_words(tally))
}

/// A line for each file that could not be read, and `gap` after it.
fn errors(all: &[Checked], gap: &str) -> String {
    let causes = distinct_files(all).into_iter().filter_map(|file| file.error.as_ref());
    causes.map(|cause| format!("{}\n{gap}", escape_controls(cause))).collect()
}

fn in_words(Tally { errors, warnings, notes, accepted }: Tally) -> String {
    let counts = [(errors, "error"), (warnings, "warning"), (notes, "note"), (accepted, "accepted finding")];
    let words = nonzero_counts(&counts);
    if words.is_empty() { "no findings".to_owned() } else { words.join(", ") }
}

/// Such as "2 errors", for each count that is not 0.
pub(super) fn nonzero_counts(counts: &[(usize, &str)]) -> Vec<String> {
    counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).collect()
}
