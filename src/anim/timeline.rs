//! Resolves a setup's cues into spans: waits are waited out and transitions put in.

use super::source::{Tree, phase_of};
use super::{Cue, Ease, Layer, LayerMode, Marker, Setup, Source, Transition, Wait};
use crate::model::{ClipId, Control, Model};

/// A source playing on a layer, from its start until a later span has fully faded in.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// An index into the layer's cues.
    pub cue: usize,
    /// Set if this is the transition that leads into the cue, rather than the cue's own source.
    pub via: Option<ClipId>,
    pub start_s: f64,
    pub fade_s: f64,
    pub speed: f64,
    ease: Ease,
    /// The source's time at the start.
    origin_s: f64,
    pub(super) tree: Tree,
}

impl Span {
    fn new(model: &Model, markers: &[Marker], index: usize, cue: &Cue, start_s: f64) -> Self {
        let tree = Tree::new(model, markers, &cue.source, cue.looping);
        let origin_s = match cue.phase {
            Some(phase) => phase * tree.duration_s,
            None if cue.speed < 0.0 => tree.duration_s,
            None => tree.next_mark(Marker::BLEND_IN, 0.0, true).unwrap_or(0.0),
        };
        Self { cue: index, via: None, start_s, fade_s: cue.fade_s, speed: cue.speed, ease: cue.ease, origin_s, tree }
    }

    /// The length of one pass through the source, in its own time.
    pub fn duration_s(&self) -> f64 {
        self.tree.duration_s
    }

    /// The source's unwrapped time.
    pub fn time_at(&self, now_s: f64) -> f64 {
        self.origin_s + (now_s - self.start_s) * self.speed
    }

    /// The source's time within one pass; before the start, where it will start.
    pub fn position_at(&self, now_s: f64) -> f64 {
        self.tree.wrap(self.time_at(now_s.max(self.start_s)), now_s <= self.start_s)
    }

    pub fn phase(&self) -> f64 {
        phase_of(self.origin_s, self.tree.duration_s)
    }

    /// How far the fade has got, from 0 to 1.
    pub fn weight_at(&self, now_s: f64) -> f32 {
        if now_s >= self.start_s + self.fade_s {
            return 1.0; // Also covers a cut of no length.
        }
        let t = ((now_s - self.start_s) / self.fade_s).max(0.0) as f32;
        if self.ease == Ease::Smooth { t * t * (3.0 - 2.0 * t) } else { t }
    }

    /// When the source ends, or first loops, from `from_s` on. `None` if it is standing still.
    pub fn end_after(&self, from_s: f64) -> Option<f64> {
        // The seam that a loop starts on is not its end.
        let from_s = from_s.max(self.start_s + if self.tree.looping && self.duration_s() > 0.0 { 1e-4 } else { 0.0 });
        let end = if self.speed > 0.0 { 1.0 } else { 0.0 };
        self.when(from_s, |time_s, forwards| self.tree.next_phase(end, time_s, forwards))
    }

    /// When a source that does not loop stops changing.
    pub(super) fn still_from_s(&self) -> f64 {
        let end_s = self.tree.extent_s()[usize::from(self.speed > 0.0)];
        self.when(self.start_s, |_, _| Some(end_s)).unwrap_or(self.start_s)
    }

    fn mark_after(&self, name: &str, from_s: f64) -> Option<f64> {
        self.when(from_s.max(self.start_s), |time_s, forwards| self.tree.next_mark(name, time_s, forwards))
    }

    fn when(&self, from_s: f64, next: impl Fn(f64, bool) -> Option<f64>) -> Option<f64> {
        let time_s = self.time_at(from_s);
        let wait_s = (next(time_s, self.speed > 0.0)? - time_s) / self.speed;
        wait_s.is_finite().then(|| from_s + wait_s.max(0.0))
    }
}

/// A layer, ready to be planned.
#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub mode: LayerMode,
    /// 0 if the layer is muted, or another is soloed.
    pub weight: f32,
    /// Whether, with no layer below it, it gives the whole pose.
    pub is_whole: bool,
    /// In order of their starts.
    pub spans: Vec<Span>,
    /// Whether the mask lets the layer touch each node, and then each morph weight and control.
    pub nodes: Vec<bool>,
    pub scalars: Vec<bool>,
    /// The slot and value of each morph weight or control that the layer keys itself.
    pub constants: Vec<(usize, f32)>,
}

impl Lane {
    pub fn new(model: &Model, setup: &Setup, layer: &Layer) -> Self {
        let heard = !layer.mute && (layer.solo || !setup.layers.iter().any(|other| other.solo));
        let weight = if layer.mode == LayerMode::Override { layer.weight.min(1.0) } else { layer.weight };
        let nodes = layer.covered_nodes(model);
        let parts = model.parts.iter();
        let mut scalars: Vec<bool> =
            parts.flat_map(|part| part.morph_weights.iter().map(|_| nodes[part.node.0])).collect();
        scalars.extend(model.controls.all.iter().map(|&control| is_covered(model, control, layer, &nodes)));
        let morphs = layer.morphs.iter().map(|&(id, value)| (model.morph_slot(id), value));
        let controls = layer.controls.iter().map(|&(id, value)| (model.control_slot(id), value));
        let constants: Vec<(usize, f32)> = morphs.chain(controls).collect();
        constants.iter().for_each(|&(slot, _)| scalars[slot] = true);
        let spans = resolve(model, setup, &layer.cues);
        let in_full = layer.mode == LayerMode::Blend || (layer.mode == LayerMode::Override && weight == 1.0);
        let is_whole = in_full && layer.mask.is_none() && constants.is_empty();
        Self { is_whole, mode: layer.mode, weight: if heard { weight } else { 0.0 }, spans, nodes, scalars, constants }
    }

    /// The spans that show at a time, oldest first. Unless the first has fully faded in, what is below shows too.
    pub fn spans_at(&self, now_s: f64) -> &[Span] {
        let started = &self.spans[..self.spans.partition_point(|span| span.start_s <= now_s)];
        &started[started.iter().rposition(|span| span.weight_at(now_s) >= 1.0).unwrap_or(0)..]
    }
}

impl Layer {
    /// For each node, whether it is within the mask.
    pub(crate) fn covered_nodes(&self, model: &Model) -> Vec<bool> {
        let mut covered = vec![self.mask.is_none(); model.nodes.len()];
        self.mask.iter().flatten().for_each(|node| covered[node.0] = true);
        for (index, node) in model.nodes.iter().enumerate() {
            covered[index] |= node.parent.is_some_and(|parent| covered[parent.0]);
        }
        covered
    }
}

/// A material goes with the parts that use it, and expressions and the gaze with the head.
fn is_covered(model: &Model, control: Control, layer: &Layer, nodes: &[bool]) -> bool {
    match control {
        _ if layer.mask.is_none() => true,
        Control::Visibility(node) => nodes[node.0],
        Control::Material(material, _) => model.parts.iter().any(|part| {
            nodes[part.node.0] && model.meshes[part.mesh.0].surfaces.iter().any(|it| it.material == Some(material))
        }),
        _ => {
            model.nodes.iter().zip(nodes).any(|(node, &covered)| covered && node.human_bone.as_deref() == Some("head"))
        }
    }
}

fn resolve(model: &Model, setup: &Setup, cues: &[Cue]) -> Vec<Span> {
    let mut order: Vec<usize> = (0..cues.len()).collect();
    order.sort_by(|&a, &b| cues[a].at_s.total_cmp(&cues[b].at_s));
    let mut spans: Vec<Span> = Vec::new();
    for index in order {
        let cue = &cues[index];
        // A cue that asks to wait queues behind those still to start. Any other replaces them.
        if !matches!(cue.wait, Some(Wait::End | Wait::Marker(_))) {
            spans.truncate(spans.partition_point(|span| span.start_s <= cue.at_s));
        }
        let Some(playing) = spans.last() else {
            spans.push(Span::new(model, &setup.markers, index, cue, cue.at_s));
            continue;
        };
        let awaited_s = match &cue.wait {
            None => playing.mark_after(Marker::BLEND_OUT, cue.at_s),
            Some(Wait::Now) => None,
            Some(Wait::End) => playing.end_after(cue.at_s),
            Some(Wait::Marker(name)) => playing.mark_after(name, cue.at_s),
        };
        let start_s = awaited_s.unwrap_or(cue.at_s.max(playing.start_s));
        let Some(transition) = transition(&setup.transitions, &cues[playing.cue].source, &cue.source) else {
            spans.push(Span::new(model, &setup.markers, index, cue, start_s));
            continue;
        };
        let fade_s = transition.fade_s;
        let once = Cue { looping: false, ease: cue.ease, ..Cue::new(transition.via, start_s, fade_s) };
        let via = Span { via: Some(transition.via), ..Span::new(model, &setup.markers, index, &once, start_s) };
        let leave_s = via.mark_after(Marker::BLEND_OUT, start_s).or(via.end_after(start_s).map(|end_s| end_s - fade_s));
        let own = Span::new(model, &setup.markers, index, cue, leave_s.unwrap_or(start_s).max(start_s));
        spans.extend([via, Span { fade_s, ..own }]);
    }
    spans
}

fn transition<'a>(table: &'a [Transition], from: &Source, to: &Source) -> Option<&'a Transition> {
    let matches = |row: &&Transition| {
        [(row.from, from), (row.to, to)].into_iter().all(|(wanted, source)| match wanted {
            Some(_) => wanted == source.as_clip(),
            None => from != to && source.as_clip() != Some(row.via),
        })
    };
    table.iter().filter(matches).min_by_key(|row| u8::from(row.from.is_none()) + u8::from(row.to.is_none()))
}
