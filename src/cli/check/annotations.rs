//! Findings in the two forms that a pull request can show: SARIF, and the commands of GitHub Actions.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::report::{Checked, Entry, distinct_files, entries, name_of};
use crate::check;
use crate::document::Origin;
use crate::model::{Severity, escape_controls};

/// The code under which a file that cannot be read is reported.
const UNREADABLE: &str = "not-read";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

struct Annotation<'a> {
    code: &'a str,
    severity: Severity,
    message: String,
    file: &'a Origin,
    /// `None` for a file that cannot be read.
    entry: Option<&'a Entry>,
}

/// Worst first, since GitHub shows only the first few.
fn annotations(all: &[Checked]) -> Vec<Annotation<'_>> {
    let unreadable = distinct_files(all).into_iter().filter_map(|it| {
        let message = escape_controls(it.error.as_ref()?);
        Some(Annotation { code: UNREADABLE, severity: Severity::Error, message, file: &it.origin, entry: None })
    });
    let mut annotations: Vec<Annotation<'_>> = unreadable.collect();
    for (checked, entry) in entries(all) {
        let (finding, file) = (&entry.finding, &entry.file);
        let on = if file == checked.model() { String::new() } else { format!("On {}: ", checked.title) };
        let message = on + &finding.message;
        annotations.push(Annotation {
            code: finding.code,
            severity: finding.severity,
            message,
            file,
            entry: Some(entry),
        });
    }
    annotations.sort_by_key(|it| std::cmp::Reverse(it.severity));
    annotations
}

pub(super) fn sarif(all: &[Checked]) -> Value {
    let annotations = annotations(all);
    let rule = |code: &str| {
        let (title, fix) = (json!({"text": check::title(code)}), json!({"text": check::fix(code)}));
        json!({"id": code, "shortDescription": title, "fullDescription": title, "help": fix})
    };
    let rules: Value = BTreeSet::from_iter(annotations.iter().map(|it| it.code)).into_iter().map(rule).collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "rigscope", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": annotations.iter().map(sarif_result).collect::<Value>(),
        }],
    })
}

fn sarif_result(it: &Annotation<'_>) -> Value {
    // Brackets would make a link of a name, and braces a placeholder.
    let text = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")]
        .iter()
        .fold(it.message.clone(), |text, (special, escaped)| text.replace(special, escaped));
    let path = portable_path(it.file);
    let scheme = if Path::new(&path).is_absolute() { "file:///" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_URI));
    // A model has no lines, but code scanning shows nothing that lacks one.
    let location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}});
    let mut result = json!({"ruleId": it.code, "level": it.severity.to_string(), "message": {"text": text}, "locations": [location]});
    if let Some(Entry { place, reason, .. }) = it.entry {
        result["properties"] = json!({"place": place});
        reason
            .iter()
            .for_each(|reason| result["suppressions"] = json!([{"kind": "external", "justification": reason}]));
    }
    result
}

/// Accepted findings are left out.
pub(super) fn github(all: &[Checked]) -> String {
    let data = |text: &str| escape_controls(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |it: Annotation<'_>| {
        let level = if it.severity == Severity::Note { "notice".to_owned() } else { it.severity.to_string() };
        let (file, title) = (portable_path(it.file), format!("{} ({})", check::title(it.code), it.code));
        let message = format!("{}\n{}", it.message, it.entry.map_or("", |_| check::fix(it.code)));
        format!("::{level} file={},title={}::{}\n", property(&file), property(&title), data(message.trim_end()))
    };
    annotations(all).into_iter().filter(|it| it.entry.is_none_or(|entry| entry.reason.is_none())).map(line).collect()
}

/// With forward slashes, and from the working directory if it lies under that.
fn portable_path(file: &Origin) -> String {
    let Some(located) = file.located() else { return name_of(file) };
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let steps = located.strip_prefix(&here).unwrap_or(located).components().map(|step| match step {
        Component::RootDir => "".into(),
        _ => step.as_os_str().to_string_lossy(),
    });
    steps.collect::<Vec<_>>().join("/")
}
