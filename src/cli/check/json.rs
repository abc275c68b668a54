//! Findings as JSON.

use serde_json::{Value, json};

use super::report::{Checked, Summary, distinct_files, entries, name_of};
use crate::check;
use crate::cli::output::shortest_decimal;
use crate::model::{Finding, Model, Place};

pub(super) fn report(all: &[Checked], Summary { files, unreadable, tally }: &Summary, is_batch: bool) -> Value {
    let (mut findings, mut accepted) = (Vec::new(), Vec::new());
    for (checked, entry) in entries(all) {
        let mut out = finding_json(&entry.finding, &entry.place);
        out["file"] = json!(name_of(&entry.file));
        if is_batch {
            out["model"] = json!(name_of(checked.model()));
        }
        entry.reason.iter().for_each(|reason| out["reason"] = json!(reason));
        (if entry.reason.is_some() { &mut accepted } else { &mut findings }).push(out);
    }
    let listed = distinct_files(all).into_iter().map(|it| json!({"file": name_of(&it.origin), "error": it.error}));
    json!({
        "findings": findings,
        "accepted": accepted,
        "files": listed.collect::<Value>(),
        "summary": {
            "files": files,
            "unreadable": unreadable,
            "errors": tally.errors,
            "warnings": tally.warnings,
            "notes": tally.notes,
            "accepted": tally.accepted,
        },
    })
}

pub(in crate::cli) fn finding_json(finding: &Finding, place: &Value) -> Value {
    json!({
        "code": finding.code,
        "severity": finding.severity.to_string(),
        "title": check::title(finding.code),
        "message": finding.message,
        "fix": check::fix(finding.code),
        "count": finding.count,
        "place": place,
    })
}

pub(in crate::cli) fn place_json(model: &Model, Place { part, vertex, node, clip, time_s }: Place) -> Value {
    let named = |index: usize, name: &str| json!({"index": index, "name": name});
    json!({
        "part": part.map(|id| named(id.0, &model.parts[id.0].name)),
        "vertex": vertex,
        "node": node.map(|id| named(id.0, &model.nodes[id.0].name)),
        "clip": clip.map(|id| named(id.0, &model.clips[id.0].name)),
        "time": time_s.map(shortest_decimal),
        "frame": clip.zip(time_s).map(|(id, time_s)| (time_s * model.clips[id.0].frame_rate).round() as i64),
    })
}
