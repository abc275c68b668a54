//! Things about a model that its user should know, and the helpers that word them.

use std::fmt;

use super::{ClipId, NodeId, PartId};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Often intended.
    Note,
    /// Probably a mistake.
    Warning,
    /// The model is visibly broken, or data was lost.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One fault or repair, counted over everything that it touches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for scripts, such as `missing-texture`.
    pub code: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// A sentence or two for people, free of control characters.
    pub message: String,
    /// Its worst case.
    pub place: Place,
    /// How many vertices, joints, keys or other things have the fault; at least 1.
    pub count: usize,
    /// Where else the fault is, for a finding that stands for several.
    pub(crate) others: Vec<Place>,
    /// The file that is missing, as the model names it.
    pub(crate) sought: Option<String>,
}

/// Where in a model a fault is, as far as that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// The part.
    pub part: Option<PartId>,
    /// An index into the positions of that part's mesh.
    pub vertex: Option<usize>,
    /// The joint or other node to blame.
    pub node: Option<NodeId>,
    /// The clip.
    pub clip: Option<ClipId>,
    /// The time within that clip.
    pub time_s: Option<f32>,
}

impl Place {
    pub(crate) fn of_node(node: NodeId) -> Self {
        Self { node: Some(node), ..Self::default() }
    }

    pub(crate) fn of_part(part: PartId) -> Self {
        Self { part: Some(part), ..Self::default() }
    }

    pub(crate) fn of_clip(clip: ClipId) -> Self {
        Self { clip: Some(clip), ..Self::default() }
    }
}

impl Finding {
    pub(crate) fn new(code: &'static str, severity: Severity, message: impl AsRef<str>) -> Self {
        let message = escape_controls(message.as_ref());
        Self { code, severity, message, place: Place::default(), count: 1, others: Vec::new(), sought: None }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    /// Its worst place, and then the others.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.place).chain(&self.others)
    }

    /// Notes the file that is missing.
    pub(crate) fn seeking(self, written: Option<&str>) -> Self {
        Self { sought: written.map(str::to_owned), ..self }
    }

    pub(crate) fn times(self, count: usize) -> Self {
        Self { count, ..self }
    }
}

pub(crate) fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that would steer a terminal or reorder a line, so that a name from a file stays text.
pub(crate) fn escape_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// "1 clip", "2 clips", "3 vertices".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "vertex") => format!("{count} vertices"),
        (_, "mesh") => format!("{count} meshes"),
        _ => format!("{count} {noun}s"),
    }
}
