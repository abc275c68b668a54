//! The last stage: the edits of clips, in order.

use std::cell::OnceCell;
use std::sync::Arc;

use rayon::prelude::*;

use super::built::{EditOutcome, FileReport};
use super::cost::Costs;
use super::lineage::{Lineage, Lineages};
use super::mend::Mended;
use super::merge::clip_name;
use crate::document::edits::{Edit, Rule};
use crate::document::error::Error;
use crate::document::keys::{ClipKey, Key, Keyed, Keys};
use crate::document::problem::Missing;
use crate::document::recipe::Rig;
use crate::edit::{self, ClipEdit, Edited, Refusal, Subject, Timing};
use crate::import::{Progress, with_other_clips};
use crate::model::{Clip, ClipId, Finding, Model, NodeId, Place, Severity};

pub(super) struct Finished {
    /// Its clips are what is left of the files' clips, and then those that the edits made.
    pub model: Arc<Model>,
    pub lineages: Lineages,
    pub reports: Vec<FileReport>,
    /// One for each edit.
    pub outcomes: Vec<EditOutcome>,
    pub steps: Vec<Step>,
}

/// One edit of one clip, which the next build need not make again if it starts from the very same clip.
#[derive(Clone, Debug)]
pub(super) struct Step {
    before: Arc<Clip>,
    edit: (ClipEdit, Option<NodeId>),
    after: Result<Made, Refusal>,
}

impl Step {
    fn new(subject: &Subject<'_>, before: &Arc<Clip>, edit: (ClipEdit, Option<NodeId>)) -> Self {
        let made = |Edited { clip, timing, footsteps }| Made { clip: Arc::new(clip), timing, footsteps };
        Self { before: before.clone(), edit, after: edit.0.apply(subject, before, edit.1).map(made) }
    }
}

#[derive(Clone, Debug)]
struct Made {
    clip: Arc<Clip>,
    timing: Timing,
    footsteps: Vec<(String, f64)>,
}

/// A clip as the edits so far have left it.
struct Slot {
    lineage: Lineage,
    clip: Arc<Clip>,
    name: String,
    state: State,
    /// The name that it had to give up to an edit, unless it has been renamed since.
    yielded: Option<String>,
    is_renamed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Listed,
    /// Removed, or made by an edit that is off. Later edits pass over it.
    Absent,
    /// The edit that was to make it failed. It still owns its name.
    Failed,
}

struct Editing<'a> {
    mended: &'a Mended,
    subject: Subject<'a>,
    keys: OnceCell<Keys>,
    slots: Vec<Slot>,
    /// Those of the last build, and those that were made ahead.
    known: Vec<Step>,
    steps: Vec<Step>,
}

/// `known` are the steps of the last build.
pub(super) fn apply(
    rig: &Rig,
    mended: &Mended,
    known: &[Step],
    costs: &Costs<'_>,
    progress: &Progress,
) -> Result<Finished, Error> {
    let (subject, slots) = (Subject::new(&mended.model), slots_of_files(mended));
    let mut editing =
        Editing { mended, subject, keys: Default::default(), slots, known: known.to_vec(), steps: Vec::new() };
    let (mut outcomes, mut of_meshes) = (Vec::new(), mended.outcomes.iter());
    for edit in rig.edits.values() {
        let mut outcome = EditOutcome::default();
        if edit.is_on && matches!(edit.rule, Rule::Mesh(_)) {
            outcome = of_meshes.next().cloned().unwrap_or_default();
        }
        editing.charge(edit, costs)?;
        editing.make_ahead(edit, progress);
        for key in &edit.clips {
            progress.report("Applying edits", 0.96)?;
            match editing.apply(edit, key) {
                Ok(Ok(has_changed)) => outcome.has_changed |= has_changed,
                Ok(Err(refusal)) => outcome.refusals.push((Some(key.clone()), refusal)),
                Err(missing) => outcome.missing.extend(edit.is_on.then_some(missing)),
            }
        }
        outcomes.push(outcome);
    }
    editing.finish(outcomes)
}

fn slots_of_files(mended: &Mended) -> Vec<Slot> {
    let owners =
        mended.reports.iter().enumerate().flat_map(|(file, it)| (0..it.clips.len()).map(move |own| (file, own)));
    let slot = |(((file, own), clip), key): (((usize, usize), &Arc<Clip>), &ClipKey)| {
        Slot::new(Lineage { file, in_file: ClipId(own), ..Lineage::new(key.clone(), clip.clone()) }, State::Listed)
    };
    owners.zip(&mended.clips).zip(&mended.merged.clip_keys).map(slot).collect()
}

impl Slot {
    fn new(lineage: Lineage, state: State) -> Self {
        Self {
            clip: lineage.unedited.clone(),
            name: lineage.first_name.clone(),
            lineage,
            state,
            yielded: None,
            is_renamed: false,
        }
    }

    fn is_made(&self) -> bool {
        self.lineage.identity.key.file.is_none()
    }
}

impl Editing<'_> {
    /// By its identity, else by the name that it is listed under at this point, else by any that it has had.
    fn find(&self, key: &ClipKey) -> Option<usize> {
        let (slots, name) = (|| self.slots.iter(), &*key.name);
        let by_name = || {
            let listed = slots().position(|it| it.state == State::Listed && it.name == name);
            listed.or_else(|| {
                slots().rposition(|it| it.name == name || it.lineage.identity.other_names.iter().any(|it| it == name))
            })
        };
        let found =
            slots().position(|it| it.lineage.identity.key == *key).or_else(|| key.file.is_none().then(by_name)?);
        found.filter(|&at| self.slots[at].state != State::Failed)
    }

    /// Applies an edit to one of its clips. Returns whether that changed anything.
    fn apply(&mut self, edit: &Edit, key: &ClipKey) -> Result<Result<bool, Refusal>, Missing> {
        let source = self.find(key).ok_or_else(|| Missing::Clip(key.clone()));
        if let Some(name) = edit.rule.made_name() {
            let made = self.make(edit, name, source.as_ref().ok().copied());
            return source.map(|_| made);
        }
        let at = source?;
        if !edit.is_on || self.slots[at].state != State::Listed {
            self.slots[at].lineage.identity.other_names.extend(edit.rule.given_name().map(str::to_owned));
            return Ok(Ok(false));
        }
        Ok(match &edit.rule {
            Rule::Rename(name) => self.rename(at, name),
            Rule::Clip(edit, root) => {
                let root = root.as_ref().map(|root| self.joint(root)).transpose()?;
                self.edit(at, *edit, root)
            }
            Rule::Remove => {
                self.slots[at].state = State::Absent;
                Ok(true)
            }
            Rule::Cut(_) | Rule::Duplicate(_) | Rule::Mesh(_) => Ok(false),
        })
    }

    fn joint(&self, key: &Key) -> Result<NodeId, Missing> {
        NodeId::find(key, self.keys.get_or_init(|| Keys::new(self.mended.model.clone())))
            .ok_or_else(|| Missing::Joint(key.clone()))
    }

    fn known_step(&self, before: &Arc<Clip>, edit: (ClipEdit, Option<NodeId>)) -> Option<&Step> {
        self.known.iter().find(|it| Arc::ptr_eq(&it.before, before) && it.edit == edit)
    }

    fn charge(&self, edit: &Edit, costs: &Costs<'_>) -> Result<(), Error> {
        let kind = match &edit.rule {
            Rule::Clip(kind, _) if edit.is_on => Some(*kind),
            Rule::Cut(_) | Rule::Duplicate(_) if edit.is_on => None,
            _ => return Ok(()),
        };
        // A cut costs only its share of the clip.
        let share = |clip: &Clip| match &edit.rule {
            Rule::Cut(cut) => {
                let [first, last] = cut.frames_in(clip);
                ((last - first) as f32 / (clip.duration_s * clip.frame_rate)).clamp(0.0, 1.0)
            }
            _ => 1.0,
        };
        let mut clips = edit.clips.iter().filter_map(|key| Some(&self.slots[self.find(key)?].clip));
        clips.try_for_each(|clip| costs.charge_edit(&self.mended.model, clip, share(clip), kind))
    }

    /// Edits all of an edit's clips at once, on every core. Applying it to each then finds the results.
    fn make_ahead(&mut self, edit: &Edit, progress: &Progress) {
        let (Rule::Clip(kind, root), true) = (&edit.rule, edit.is_on) else { return };
        let Ok(root) = root.as_ref().map(|root| self.joint(root)).transpose() else { return };
        let slots = edit.clips.iter().filter_map(|key| Some(&self.slots[self.find(key)?]));
        let unmade = slots.filter(|it| it.state == State::Listed && self.known_step(&it.clip, (*kind, root)).is_none());
        let (clips, subject): (Vec<&Arc<Clip>>, _) = (unmade.map(|slot| &slot.clip).collect(), &self.subject);
        let wanted = clips.into_par_iter().filter(|_| !progress.is_cancelled());
        let steps: Vec<Step> = wanted.map(|clip| Step::new(subject, clip, (*kind, root))).collect();
        self.known.extend(steps);
    }

    fn step(&mut self, before: &Arc<Clip>, edit: (ClipEdit, Option<NodeId>)) -> Result<Made, Refusal> {
        let step = self.known_step(before, edit).cloned().unwrap_or_else(|| Step::new(&self.subject, before, edit));
        self.steps.push(step.clone());
        step.after
    }

    fn edit(&mut self, at: usize, edit: ClipEdit, root: Option<NodeId>) -> Result<bool, Refusal> {
        let Made { clip, timing, footsteps } = self.step(&self.slots[at].clip.clone(), (edit, root))?;
        let slot = &mut self.slots[at];
        (slot.clip, slot.lineage.timing) = (clip, slot.lineage.timing.then(timing));
        if !footsteps.is_empty() {
            let whole = slot.lineage.timing;
            slot.lineage.footsteps =
                footsteps.iter().map(|(name, time_s)| (whole.name(name), whole.before(*time_s))).collect();
        }
        Ok(true)
    }

    fn rename(&mut self, at: usize, name: &str) -> Result<bool, Refusal> {
        self.claim(name, Some(at))?;
        let slot = &mut self.slots[at];
        slot.lineage.identity.other_names.push(std::mem::replace(&mut slot.name, name.to_owned()));
        (slot.yielded, slot.is_renamed) = (None, true);
        Ok(true)
    }

    /// A cut or a copy. Even one that is not made has a slot, which keeps its name for it.
    fn make(&mut self, edit: &Edit, name: &str, source: Option<usize>) -> Result<bool, Refusal> {
        let unmade =
            |state: State| Slot::new(Lineage::new(ClipKey::listed(name), Arc::new(Clip::new(name, Vec::new()))), state);
        if !edit.is_on {
            let is_free = self.find(&ClipKey::listed(name)).is_none();
            self.slots.extend(is_free.then(|| unmade(State::Absent)));
            return Ok(false);
        }
        self.claim(name, None)?;
        self.slots.push(unmade(if source.is_some_and(|at| self.slots[at].state == State::Absent) {
            State::Absent
        } else {
            State::Failed
        }));
        let Some(source) = source.filter(|&at| self.slots[at].state == State::Listed) else { return Ok(false) };

        let (mut clip, mut timing, mut has_passive_markers) =
            (self.slots[source].clip.clone(), self.slots[source].lineage.timing, false);
        if let Rule::Cut(cut) = &edit.rule {
            let frames = cut.frames_in(&clip);
            edit::check_cut(&clip, frames)?;
            let part = self.step(&clip, (ClipEdit::Trim(frames), None))?;
            (clip, timing, has_passive_markers) = (part.clip, timing.then(part.timing), cut.is_legacy);
        }
        let Lineage { file, in_file, from_file, .. } = self.slots[source].lineage;
        let (from_file, copy_of) = (from_file.then(timing), Some((source, timing)));
        let lineage = Lineage {
            file,
            in_file,
            unedited: clip,
            from_file,
            copy_of,
            has_passive_markers,
            ..unmade(State::Listed).lineage
        };
        *self.slots.last_mut().expect("it was pushed above") = Slot::new(lineage, State::Listed);
        Ok(true)
    }

    /// The name that the user gave wins, so a file's clip that comes to have the same is listed under another.
    fn claim(&mut self, name: &str, by: Option<usize>) -> Result<(), Refusal> {
        if name.trim().is_empty() {
            return Err(Refusal::Unnamed);
        }
        let holds = |slot: &Slot| {
            (slot.state == State::Listed && slot.name == name) || slot.lineage.identity.key == ClipKey::listed(name)
        };
        let Some(holder) = (0..self.slots.len()).find(|&at| Some(at) != by && holds(&self.slots[at])) else {
            return Ok(());
        };
        if self.slots[holder].state != State::Listed || self.slots[holder].name != name {
            return Err(Refusal::NameHeld { name: name.to_owned() });
        }
        if self.slots[holder].is_made() || self.slots[holder].is_renamed {
            return Err(Refusal::NameTaken { name: name.to_owned() });
        }
        let Slot { clip, lineage, .. } = &self.slots[holder];
        let is_taken = |other: &str| {
            other == name || self.slots.iter().any(|it| it.name == other || it.lineage.first_name == other)
        };
        let other = clip_name(clip, &self.mended.reports[lineage.file].key.origin.stem(), is_taken);
        (self.slots[holder].name, self.slots[holder].yielded) = (other, Some(name.to_owned()));
        Ok(())
    }

    fn finish(mut self, outcomes: Vec<EditOutcome>) -> Result<Finished, Error> {
        let mut clips = Vec::new();
        for (at, slot) in self.slots.iter_mut().enumerate() {
            if slot.state != State::Listed {
                slot.lineage.identity.other_names.extend((slot.state == State::Absent).then(|| slot.name.clone()));
                continue;
            }
            slot.lineage.listed = Some(ClipId(clips.len()));
            let (mut clip, same) =
                (Clip::clone(&slot.clip), self.mended.clips.get(at).is_some_and(|it| Arc::ptr_eq(it, &slot.clip)));
            if slot.is_made() || slot.is_renamed {
                (clip.keeps_name, clip.meaning) = (true, String::new());
            }
            clips.push((Clip { name: slot.name.clone(), ..clip }, same.then_some(ClipId(at))));
        }
        let (mut model, mut reports) = (self.mended.model.clone(), self.mended.reports.clone());
        if !outcomes.is_empty() {
            let moves_travel = |step: &&Step| step.edit.0 == ClipEdit::RootMotion && step.after.is_ok();
            let handover =
                self.steps.iter().find(moves_travel).and_then(|step| edit::handover(&self.subject, step.edit.1));
            model = Arc::new(Model { findings: self.findings(), handover, ..with_other_clips(&model, clips)? });
        }
        let mut start = 0;
        for report in &mut reports {
            let count = self.slots[report.clips.clone()].iter().filter(|slot| slot.state == State::Listed).count();
            (report.clips, start) = (start..start + count, start + count);
        }
        let lineages = Lineages::new(self.slots.into_iter().map(|slot| slot.lineage).collect());
        Ok(Finished { model, lineages, reports, outcomes, steps: self.steps })
    }

    /// The mended model's findings, at their new places and without those that a removal or a rename has settled.
    fn findings(&self) -> Vec<Finding> {
        let mut findings = self.mended.model.findings.clone();
        findings.retain_mut(|Finding { code, place, .. }| {
            let Some(slot) = place.clip.map(|clip| &self.slots[clip.0]) else { return true };
            let moved =
                |time_s: f32| (slot.lineage.timing.after(time_s.into()) as f32).clamp(0.0, slot.clip.duration_s);
            (place.clip, place.time_s) =
                (slot.lineage.listed, place.time_s.map(moved).filter(|_| slot.state == State::Listed));
            match *code {
                "duplicate-name" => slot.state == State::Listed && !slot.is_renamed,
                "key-order" | "non-finite" | "keys-outside-take" => slot.state == State::Listed,
                _ => true,
            }
        });
        for slot in self.slots.iter().filter(|slot| slot.state == State::Listed) {
            let Some(wanted) = &slot.yielded else { continue };
            let file = self.mended.reports[slot.lineage.file].key.origin.title();
            let message =
                format!("An edit names a clip \"{wanted}\", so that clip of {file} is listed as \"{}\".", slot.name);
            let place = Place { clip: slot.lineage.listed, ..Place::default() };
            findings.push(Finding::new("duplicate-name", Severity::Warning, message).at(place));
        }
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        findings
    }
}
