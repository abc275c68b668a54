//! Findings that the user says are intended, in a setup or in a folder's rules.

use super::keys::{ClipKey, Key, Keyed, Keys};
use super::names::{NotFound, not_found, stands_for};
use super::toml_table::{Field, Result, Table, Words};
use crate::check;
use crate::model::{Finding, Place, Severity};

pub(super) const SEVERITIES: Words<Severity> =
    &[(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "note")];

/// It names no frame or vertex, which another export would renumber. What it leaves out may be anything.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Acceptance {
    pub code: &'static str,
    /// A fault that grows worse than this is reported again.
    pub most_severe: Severity,
    pub clip: Option<ClipKey>,
    pub joint: Option<Key>,
    pub part: Option<Key>,
    pub reason: String,
}

impl Acceptance {
    /// The narrowest that covers all of a finding.
    pub fn of(finding: &Finding, keys: &Keys, reason: &str) -> Self {
        fn shared<T: Keyed + PartialEq>(finding: &Finding, keys: &Keys, of: fn(&Place) -> Option<T>) -> Option<T::Key> {
            of(&finding.place).filter(|&own| finding.places().all(|it| of(it) == Some(own))).map(|own| own.key(keys))
        }
        Self {
            code: finding.code,
            most_severe: finding.severity,
            // A fault of a mesh is not that of the clip which happens to show it best.
            clip: shared(finding, keys, |it| it.clip.filter(|_| it.part.is_none())),
            joint: shared(finding, keys, |it| it.node),
            part: shared(finding, keys, |it| it.part),
            reason: reason.to_owned(),
        }
    }

    /// The one that covers a finding's worst place, provided that none of its other places is left uncovered.
    pub fn covering<'a>(
        all: impl Iterator<Item = &'a Self> + Clone,
        finding: &Finding,
        keys: &Keys,
    ) -> Option<&'a Self> {
        let of_kind = all.filter(|it| it.code == finding.code && it.most_severe >= finding.severity);
        let at = |place: &Place| of_kind.clone().find(|it| it.is_at(place, keys));
        at(&finding.place).filter(|_| finding.places().all(|place| at(place).is_some()))
    }

    fn is_at(&self, place: &Place, keys: &Keys) -> bool {
        /// A key that leads nowhere may be a pattern.
        fn admits<T: Keyed + PartialEq>(key: Option<(&T::Key, &str)>, found: Option<(T, &str)>, keys: &Keys) -> bool {
            let Some((key, typed)) = key else { return true };
            found.is_some_and(|(id, name)| T::find(key, keys).map_or_else(|| stands_for(typed, name), |it| it == id))
        }
        let model = keys.model();
        admits(self.clip.as_ref().map(|it| (it, &*it.name)), place.clip.map(|it| (it, &*model.clips[it.0].name)), keys)
            && admits(
                self.joint.as_ref().map(|it| (it, it.as_str())),
                place.node.map(|it| (it, &*model.nodes[it.0].name)),
                keys,
            )
            && admits(
                self.part.as_ref().map(|it| (it, it.as_str())),
                place.part.map(|it| (it, &*model.parts[it.0].name)),
                keys,
            )
    }

    /// The `accept` tables within `table`.
    pub(super) fn read_all<'a>(
        table: Table<'a>,
        mut read_clip: impl FnMut(Field<'a>) -> Result<ClipKey>,
    ) -> Result<Vec<Self>> {
        table.tables("accept", &["code", "severity", "clip", "joint", "part", "reason"], |table| {
            let (code, reason) = (table.required("code")?, table.required("reason")?);
            if reason.text()?.trim().is_empty() {
                return Err(reason.expected("a few words on why it is intended"));
            }
            let key = |name: &'a str| table.optional(name, |field| field.text().map(Key::from));
            Ok(Self {
                code: finding_code(code.text()?).map_err(|error| code.mistake(error))?,
                most_severe: table.word("severity", SEVERITIES)?,
                clip: table.optional("clip", &mut read_clip)?,
                joint: key("joint")?,
                part: key("part")?,
                reason: reason.text()?.to_owned(),
            })
        })
    }
}

pub(crate) fn finding_code(typed: &str) -> std::result::Result<&'static str, NotFound> {
    let known = check::codes().find(|code| code.eq_ignore_ascii_case(typed));
    known.ok_or_else(|| not_found("finding code", typed, check::codes()))
}
