//! The fourth stage: the body with every file's clips, each under a name of its own, and findings about how they bound.

use std::collections::HashSet;
use std::sync::Arc;

use super::bind::Binding;
use super::body::Body;
use super::built::{ClipFit, FileReport, Retargeting};
use super::imports::Imported;
use crate::anim::humanoid::Role;
use crate::anim::retarget::is_humanoid;
use crate::check::binding::Suitability;
use crate::document::error::Error;
use crate::document::keys::{ClipKey, Key};
use crate::document::names::first_free;
use crate::document::origin::FileKey;
use crate::import::with_more_clips;
use crate::model::{Clip, ClipId, Finding, Model, Place, Severity, counted};

/// What exporters call a clip that nobody named, in lower case and without a closing number.
const STOCK_NAMES: &[&str] = &[
    "action",
    "anim",
    "animation",
    "animationset",
    "armatureaction",
    "base layer",
    "baselayer",
    "clip",
    "default",
    "layer",
    "mixamo.com",
    "scene",
    "take",
    "unreal take",
    "untitled",
];
/// How many names a finding lists.
const MOST_NAMED: usize = 8;

#[derive(Debug)]
pub(super) struct Merged {
    body: Arc<Body>,
    bindings: Vec<Arc<Binding>>,
    pub model: Arc<Model>,
    pub reports: Vec<FileReport>,
    /// For each clip, its file and its name there.
    pub clip_keys: Vec<ClipKey>,
}

impl Merged {
    pub fn is_of(&self, body: &Arc<Body>, bindings: &[Arc<Binding>], files: &[Imported<'_>], keys: &[FileKey]) -> bool {
        Arc::ptr_eq(&self.body, body)
            && self.bindings.iter().map(Arc::as_ptr).eq(bindings.iter().map(Arc::as_ptr))
            && self.reports.iter().map(|report| &report.key).eq(keys)
            && self.reports.iter().map(|report| report.parts.clone()).eq(body.parts_of(files))
    }

    /// `bindings` has one for each of the files but the first.
    pub fn new(
        body: Arc<Body>,
        bindings: Vec<Arc<Binding>>,
        files: &[Imported<'_>],
        keys: Vec<FileKey>,
    ) -> Result<Self, Error> {
        let mut taken: HashSet<String> = body.model.clips.iter().map(|clip| clip.name.clone()).collect();
        let (mut clips, mut all_findings, mut reports, mut clip_keys) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, ((file, key), parts)) in files.iter().zip(keys).zip(body.parts_of(files)).enumerate() {
            let binding = index.checked_sub(1).map(|added| &*bindings[added]);
            let first_clip = clip_keys.len();
            let own_clips = file.model.clips.iter().filter(|_| binding.is_none_or(|it| !it.is_prop));
            clip_keys
                .extend(own_clips.map(|clip| ClipKey { file: Some(key.clone()), name: clip.name.as_str().into() }));
            let report = FileReport {
                key,
                keys: file.keys.clone(),
                sources: file.sources.clone(),
                parts,
                clips: first_clip..clip_keys.len(),
                fit: binding.map(|binding| binding.fit.clone()).unwrap_or_default(),
            };
            if let Some(binding) = binding {
                for clip in &binding.clips {
                    let name = clip_name(clip, &file.file.origin.stem(), |name| taken.contains(name));
                    taken.insert(name.clone());
                    clips.push(Clip { name, ..clip.clone() });
                }
                if file.was_never_read() {
                    let message = format!("{} cannot be read, so its clips are left out.", report.key.origin.title());
                    all_findings.push(Finding::new("not-read", Severity::Error, message));
                } else {
                    all_findings.extend(retarget_findings(&report, binding));
                    all_findings.extend(binding_findings(&body.model, &report, binding));
                }
            }
            reports.push(report);
        }
        let model = match files {
            [_] => body.model.clone(),
            _ => Arc::new(with_more_clips(&body.model, clips, all_findings)?),
        };
        Ok(Self { body, bindings, model, reports, clip_keys })
    }
}

/// The clip's own name, or its file's in place of a stock one; with more after it if that is taken.
pub(super) fn clip_name(clip: &Clip, file: &str, taken: impl Fn(&str) -> bool) -> String {
    let own = clip.name.as_str();
    let stock = |piece: &str| {
        STOCK_NAMES
            .contains(&piece.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit() || " ._()".contains(c)))
    };
    // Blender puts the armature's name in front: "Armature|mixamo.com|Layer0".
    let unnamed = own.split('|').skip(usize::from(own.contains('|'))).all(stock);
    let name = if unnamed && !clip.keeps_name { file } else { own };
    let with_file = (name != file).then(|| format!("{own} ({file})"));
    first_free([name.to_owned()].into_iter().chain(with_file), |number| format!("{name} ({number})"), taken)
}

/// About the joint map of a file that is retargeted.
fn retarget_findings(report: &FileReport, binding: &Binding) -> Vec<Finding> {
    let (title, mut findings) = (report.key.origin.title(), Vec::new());
    let missing: Vec<&str> = binding.missing_joints.iter().map(Key::as_str).collect();
    if !missing.is_empty() {
        let message = format!("The joint map of {title} names joints that are not there: {}.", missing.join(", "));
        findings.push(Finding::new("unbound-channel", Severity::Warning, message).times(missing.len()));
    }
    let Some(Retargeting { map, model_from_source, doubts }) = &report.fit.retargeting else { return findings };
    let about = |role: Role, at: Option<(ClipId, f32)>| {
        let clip = Some(ClipId(report.clips.start + at.map_or(0, |at| at.0.0))).filter(|_| !report.clips.is_empty());
        let joints = &map.model.joints;
        Place {
            node: joints.get(&role).or(joints.get(&Role::Hips)).copied(),
            clip,
            time_s: at.map(|at| at.1),
            ..Place::default()
        }
    };
    if model_from_source.is_none() {
        let which = if is_humanoid(&map.model) { title.as_str() } else { "The model" };
        let message = format!(
            "{which} is not a humanoid that stands on two legs, or its hips and limbs were not found. The clips of {title} are bound by name."
        );
        findings.push(Finding::new("not-humanoid", Severity::Warning, message).at(about(Role::Hips, None)));
    }
    for doubt in doubts {
        let message = format!("In retargeting {title}, the {} {}.", doubt.role.region(), doubt.text);
        findings.push(Finding::new("retarget-doubt", Severity::Warning, message).at(about(doubt.role, doubt.at)));
    }
    for (name, found) in
        [("the model", &map.model), (&title, &map.source)].into_iter().filter(|_| model_from_source.is_some())
    {
        let mut note = |message: String| {
            findings.push(Finding::new("retarget-doubt", Severity::Note, message).at(about(Role::Hips, None)))
        };
        if found.has_swapped_names {
            note(format!(
                "The joints of {name} that are named left are on its right, so retargeting goes by where they are."
            ));
        }
        if found.has_other_bodies {
            note(format!(
                "There is more than one body in {name}. Retargeting takes the one that moves most, or else the first."
            ));
        }
    }
    findings
}

/// About an added file's keys, and how well its clips suit the model.
fn binding_findings(model: &Model, report: &FileReport, binding: &Binding) -> Vec<Finding> {
    let (source, fit): (&Model, &ClipFit) = (report.keys.model(), &report.fit);
    let in_clip = |own: Option<usize>| {
        let clip = own.map(|own| report.clips.start + own).filter(|clip| report.clips.contains(clip));
        Place { clip: clip.map(ClipId), ..Place::default() }
    };
    let moved = |own: Place| {
        let name = own.node.map(|node| &source.nodes[node.0].name);
        let node = fit.bound.iter().find(|bound| Some(&bound.0) == name).map(|bound| bound.1);
        Place { node, time_s: own.time_s, ..in_clip(own.clip.map(|clip| clip.0)) }
    };
    let title = report.key.origin.title();
    // An attached file has brought all of its findings already.
    let about_keys =
        |it: &&Finding| report.parts.is_empty() && ["key-order", "non-finite", "unbound-channel"].contains(&it.code);
    let own = source.findings.iter().filter(about_keys);
    let mut findings: Vec<Finding> = own
        .map(|it| {
            Finding::new(it.code, it.severity, format!("{title}: {}", it.message)).at(moved(it.place)).times(it.count)
        })
        .collect();
    if report.clips.is_empty() && report.parts.is_empty() {
        let hint = if source.parts.is_empty() { "" } else { " Attach it to use its meshes." };
        findings.push(Finding::new("not-shown", Severity::Warning, format!("{title} has no clip to add.{hint}")));
    }
    let Suitability { is_foreign, deprived, loses_morph, misfit } = fit.suitability;
    let hint = if fit.binds_badly { " Both are humanoids, so it can be retargeted." } else { "" };
    if !fit.unbound.is_empty() {
        let names: Vec<&str> = fit.unbound.iter().take(MOST_NAMED).map(String::as_str).collect();
        let (what, more) =
            (counted(fit.unbound.len(), "name"), if fit.unbound.len() > MOST_NAMED { ", ..." } else { "" });
        let (severity, verdict) = match deprived {
            _ if fit.retargeting.as_ref().is_some_and(|it| it.model_from_source.is_some()) => {
                (Severity::Note, String::new())
            }
            _ if is_foreign || binding.clips.iter().all(|clip| clip.channels.is_empty()) => {
                (Severity::Error, "so it seems made for another skeleton".to_owned())
            }
            Some(joint) => {
                (Severity::Warning, format!("but \"{}\" goes without some of its motion", model.nodes[joint.0].name))
            }
            None if loses_morph => {
                (Severity::Warning, "but a morph, an expression or a material is left still".to_owned())
            }
            None => (Severity::Note, "and the rest would move nothing that is drawn".to_owned()),
        };
        let bound = counted(fit.bound.len(), "joint");
        let outcome =
            if verdict.is_empty() { "The rest is retargeted".to_owned() } else { format!("{bound} bound, {verdict}") };
        let message =
            format!("{title} animates {what} that the model lacks ({}{more}). {outcome}.{hint}", names.join(", "));
        let place = Place { node: deprived, ..in_clip(binding.first_unbound.or(Some(0))) };
        findings.push(Finding::new("unbound-channel", severity, message).at(place).times(fit.unbound.len()));
    }
    if let Some((share, joint)) = misfit.filter(|_| !is_foreign) {
        let message = format!(
            "The joints of {title} bind by name, but {:.0}% of their bones point another way than the model's or have another length, such as \"{}\".{hint}",
            100.0 * share,
            model.nodes[joint.0].name,
        );
        let place = Place { node: Some(joint), ..in_clip(source.clips.iter().position(Clip::moves)) };
        findings.push(Finding::new("other-skeleton", Severity::Warning, message).at(place));
    }
    if let Some(scale) = fit.scale {
        let message = format!(
            "{title} is in other units than the model. Its position keys are multiplied by {scale} here, which an engine may not do."
        );
        findings.push(Finding::new("scale-mismatch", Severity::Note, message).at(in_clip(Some(0))));
    }
    findings
}
