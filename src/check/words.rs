//! The wording that findings and a comparison's changes share.

use super::rig::CheckedSkeleton;
use crate::model::{ClipId, Finding, NodeId, PartId, Place, Severity, counted};

/// How many names a message lists.
const MOST_NAMED: usize = 4;

impl CheckedSkeleton<'_> {
    /// A node's name in quotes, or its number.
    pub fn node(&self, node: NodeId) -> String {
        let name = &self.model.nodes[node.0].name;
        if name.is_empty() { format!("node {}", node.0) } else { format!("\"{name}\"") }
    }

    /// Such as `vertex 9 of "Body"`.
    pub fn vertex(&self, part: PartId, vertex: usize) -> String {
        format!("vertex {vertex} of {}", self.part(part))
    }

    /// A part's name in quotes, or its number.
    pub fn part(&self, part: PartId) -> String {
        let name = &self.model.parts[part.0].name;
        if name.is_empty() { format!("part {}", part.0) } else { format!("\"{name}\"") }
    }

    /// Such as `at frame 8 of "walk"`.
    pub fn moment(&self, at: Option<(ClipId, f32)>) -> String {
        at.map_or("at rest".to_owned(), |(clip, time_s)| {
            let clip = &self.model.clips[clip.0];
            format!("at frame {:.0} of \"{}\"", time_s * clip.frame_rate, clip.name)
        })
    }

    /// Such as `0.25 (12% of the model's size)`.
    pub fn length(&self, length: f32) -> String {
        format!("{} ({}% of the model's size)", number(length), number(100.0 * length / self.size))
    }

    /// Orders findings that are each about one clip by their amounts, and makes one of all the notes.
    pub fn grouped(&self, mut found: Vec<(f32, Finding)>) -> Vec<Finding> {
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (notes, mut kept): (Vec<Finding>, Vec<Finding>) =
            found.into_iter().map(|it| it.1).partition(|it| it.severity == Severity::Note);
        kept.extend(as_one(&notes, "clip", |place| Some(format!("\"{}\"", self.model.clips[place.clip?.0].name))));
        kept
    }
}

/// The first of some findings, counting the others too and naming the `noun` that each is about. `None` if there are none.
pub(super) fn as_one(group: &[Finding], noun: &str, name_at: impl Fn(Place) -> Option<String>) -> Option<Finding> {
    let (worst, others) = group.split_first()?;
    let others: Vec<Place> = others.iter().map(|it| it.place).collect();
    let message = worst.message.clone() + &likewise(noun, others.iter().copied().filter_map(name_at).collect());
    let count = group.iter().map(|it| it.count).sum();
    Some(Finding { others, ..Finding::new(worst.code, worst.severity, message).at(worst.place).times(count) })
}

/// A sentence to follow another, such as ` Likewise 2 more clips: "a", "b".`; empty with no names.
pub(crate) fn likewise(noun: &str, names: Vec<String>) -> String {
    if names.is_empty() {
        return String::new();
    }
    let (count, end) = (names.len(), if names.len() > MOST_NAMED { ", ..." } else { "." });
    let what = counted(count, &format!("more {noun}"));
    format!(" Likewise {what}: {}{end}", names[..count.min(MOST_NAMED)].join(", "))
}

/// To about two significant digits, and never in powers of ten.
pub(crate) fn number(value: f32) -> String {
    let decimals = if value == 0.0 { 0 } else { (1.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize };
    let text = format!("{value:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}
