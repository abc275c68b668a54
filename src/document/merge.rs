//! Makes one model of a document's files: the first one's skeleton, with the clips and meshes of the rest.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Error, File, Retargeting, retarget};
use crate::anim::retarget::{Retargeted, binds_badly, can_retarget, retarget_clips};
use crate::anim::{BoundClip, bind_clips, match_nodes};
use crate::import::Builder;
use crate::model::{Clip, ClipId, Finding, Model, NodeId, Place, Severity, counted};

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

/// What one file gave to the merged model.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub nodes: Range<usize>,
    pub parts: Range<usize>,
    pub clips: Range<usize>,
    /// The animated joints of an added file that found one of the model's: their own name, and that joint.
    pub bound: BTreeSet<(String, NodeId)>,
    /// The animated joints and morphs that found nothing.
    pub unbound: BTreeSet<String>,
    /// What its lengths were multiplied by, if its unit differs.
    pub scale: Option<f32>,
    pub turned: bool,
    pub retargeting: Option<Retargeting>,
    /// Whether it is bound by name, but would do better retargeted.
    pub binds_badly: bool,
}

impl Report {
    /// Such as "1 clip, 52 joints bound, 3 not, lengths × 0.01".
    pub fn summary(&self) -> String {
        let pieces = [
            Some(counted(self.clips.len(), "clip")),
            (!self.parts.is_empty()).then(|| counted(self.parts.len(), "part")),
            (self.bound.len() + self.unbound.len() > 0)
                .then(|| format!("{} bound", counted(self.bound.len(), "joint"))),
            (!self.unbound.is_empty()).then(|| format!("{} not", self.unbound.len())),
            self.scale.map(|scale| format!("lengths × {scale}")),
            self.turned.then(|| "axes turned".to_owned()),
            self.retargeting.as_ref().filter(|it| can_retarget(&it.map)).map(|_| "retargeted".to_owned()),
        ];
        pieces.into_iter().flatten().collect::<Vec<String>>().join(", ")
    }
}

pub(super) fn merge(files: &[File]) -> Result<(Arc<Model>, Vec<Report>), Error> {
    let Some((first, added)) = files.split_first() else {
        return Ok((Arc::new(Builder::default().build()?), Vec::new()));
    };
    let mut model = first.model.clone();
    let mut reports = vec![Report::default(); files.len()];
    (reports[0].nodes, reports[0].parts, reports[0].clips) =
        (0..model.nodes.len(), 0..model.parts.len(), 0..model.clips.len());

    // Meshes first, so that every file's clips can drive the joints and morphs that they bring.
    for (file, report) in added.iter().zip(&mut reports[1..]) {
        let (nodes, parts) = (model.nodes.len(), model.parts.len());
        if !file.model.parts.is_empty() && (file.attach || (!has_body(&model) && has_body(&file.model))) {
            let matches = match_nodes(&model, &file.model);
            let mut builder = Builder::from(Arc::unwrap_or_clone(model));
            builder.attach(&file.model, &matches);
            if !file.model.skins.is_empty() && matches.iter().all(Option::is_none) {
                let message =
                    format!("No joint of {} is in the model, so its meshes do not follow it.", file.origin.title());
                builder.findings.push(Finding::new("unbound-channel", Severity::Warning, message));
            }
            model = Arc::new(builder.build()?);
        }
        (report.nodes, report.parts) = (nodes..model.nodes.len(), parts..model.parts.len());
    }
    if added.is_empty() {
        return Ok((model, reports));
    }

    let mut map_findings = Vec::new();
    let bound = added.iter().zip(&mut reports[1..]).map(|(file, report)| bind(&model, file, report, &mut map_findings));
    let bound: Vec<Vec<BoundClip>> = bound.collect();
    let mut builder = Builder::from(Arc::unwrap_or_clone(model));
    builder.findings.extend(map_findings);
    for ((file, clips), report) in added.iter().zip(bound).zip(&mut reports[1..]) {
        let unbound_in = clips.iter().position(|clip| !clip.unbound.is_empty());
        report.clips = builder.clips.len()..builder.clips.len() + clips.len();
        for BoundClip { mut clip, bound, unbound, scale, turned } in clips {
            clip.name = clip_name(&clip, &file.origin.stem(), |name| builder.clips.iter().any(|it| it.name == name));
            report.bound.extend(bound);
            report.unbound.extend(unbound);
            (report.scale, report.turned) = (Some(scale).filter(|&scale| scale != 1.0), report.turned || turned);
            builder.clips.push(clip);
        }
        builder.findings.extend(findings(file, report, unbound_in));
    }
    Ok((Arc::new(builder.build()?), reports))
}

/// Whether it has parts, other than those of no size that stand in for morphs in a file of clips.
fn has_body(model: &Model) -> bool {
    model.part_ids().any(|part| model.mesh_of(part).positions.iter().any(|&position| position != glam::Vec3::ZERO))
}

fn bind(model: &Model, file: &File, report: &mut Report, findings: &mut Vec<Finding>) -> Vec<BoundClip> {
    let (source, title) = (&*file.model, file.origin.title());
    let (map, missing) = retarget::resolve([model, source], &file.retarget.clone().unwrap_or_default());
    if file.retarget.is_none() {
        report.binds_badly = !source.clips.is_empty() && binds_badly(model, source, &map);
        return bind_clips(model, source);
    }
    if !missing.is_empty() {
        let message = format!("The joint map of {title} names joints that are not there: {}.", missing.join(", "));
        findings.push(Finding::new("unbound-channel", Severity::Warning, message).times(missing.len()));
    }
    if !can_retarget(&map) {
        let message =
            format!("{title} cannot be retargeted until its hips and an arm or a leg are mapped. It is bound by name.");
        findings.push(Finding::new("unbound-channel", Severity::Warning, message));
        report.retargeting = Some(Retargeting { map, model_from_source: Vec::new() });
        return bind_clips(model, source);
    }
    let Retargeted { clips, model_from_source } = retarget_clips(model, source, &map);
    report.retargeting = Some(Retargeting { map, model_from_source });
    let whole = |clip| BoundClip { clip, bound: Vec::new(), unbound: Vec::new(), scale: 1.0, turned: false };
    clips.into_iter().map(whole).collect()
}

fn clip_name(clip: &Clip, file: &str, taken: impl Fn(&str) -> bool) -> String {
    let own = clip.name.as_str();
    let stock = |piece: &str| {
        STOCK_NAMES
            .contains(&piece.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit() || " ._()".contains(c)))
    };
    // Blender puts the armature's name in front: "Armature|mixamo.com|Layer0".
    let unnamed = own.split('|').skip(usize::from(own.contains('|'))).all(stock);
    let name = if unnamed && !clip.keeps_name { file } else { own };
    let with_file = (name != file).then(|| format!("{own} ({file})"));
    let mut candidates =
        [name.to_owned()].into_iter().chain(with_file).chain((2..).map(|number| format!("{name} ({number})")));
    candidates.find(|candidate| !taken(candidate)).expect("there is no end of numbers")
}

/// `unbound_in` is the first of the file's own clips that animates something that the model lacks.
fn findings(file: &File, report: &Report, unbound_in: Option<usize>) -> Vec<Finding> {
    let in_clip =
        |own: Option<usize>| Place { clip: own.map(|own| ClipId(report.clips.start + own)), ..Place::default() };
    let moved = |own: Place| {
        let name = own.node.map(|node| &file.model.nodes[node.0].name);
        let node = report.bound.iter().find(|bound| Some(&bound.0) == name).map(|bound| bound.1);
        Place { node, time_s: own.time_s, ..in_clip(own.clip.map(|clip| clip.0)) }
    };
    let title = file.origin.title();
    // An attached file has brought all of its findings already.
    let about_keys =
        |it: &&Finding| report.parts.is_empty() && ["key-order", "non-finite", "unbound-channel"].contains(&it.code);
    let own = file.model.findings.iter().filter(about_keys);
    let mut findings: Vec<Finding> = own
        .map(|it| {
            Finding::new(it.code, it.severity, format!("{title}: {}", it.message)).at(moved(it.place)).times(it.count)
        })
        .collect();
    if report.clips.is_empty() && report.parts.is_empty() {
        let hint = if file.model.parts.is_empty() { "" } else { " Attach it to use its meshes." };
        findings.push(Finding::new("not-shown", Severity::Warning, format!("{title} has no clip to add.{hint}")));
    }
    if !report.unbound.is_empty() {
        let names: Vec<&str> = report.unbound.iter().take(MOST_NAMED).map(String::as_str).collect();
        let (what, more) =
            (counted(report.unbound.len(), "name"), if report.unbound.len() > MOST_NAMED { ", ..." } else { "" });
        let bound = counted(report.bound.len(), "joint");
        let hint = if report.binds_badly { " Both are humanoids, so it can be retargeted." } else { "" };
        let message =
            format!("{title} animates {what} that the model lacks ({}{more}). {bound} bound.{hint}", names.join(", "));
        findings.push(
            Finding::new(
                "unbound-channel",
                if report.bound.is_empty() { Severity::Error } else { Severity::Warning },
                message,
            )
            .at(in_clip(unbound_in))
            .times(report.unbound.len()),
        );
    }
    if let Some(scale) = report.scale {
        let message = format!(
            "{title} is in other units than the model. Its position keys are multiplied by {scale} here, which an engine may not do."
        );
        findings.push(Finding::new("scale-mismatch", Severity::Note, message).at(in_clip(Some(0))));
    }
    findings
}
