//! A layer made ready to be planned: its mask, its weight, and the spans that its cues or states come to.

use std::sync::Arc;

use super::parameter::Readings;
use super::schedule::Scheduler;
use super::source::Tree;
use super::span::Span;
use super::{Error, Layer, LayerMode, Setup};
use crate::model::{Budget, Control, Model};

#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub mode: LayerMode,
    /// 0 if the layer is muted, or another is soloed.
    pub weight: f32,
    weight_parameter: Option<usize>,
    /// Whether, with no layer below it, it gives the whole pose.
    pub is_whole: bool,
    /// In order of their starts.
    pub spans: Vec<Span>,
    /// Whether its states go on switching after the last of those.
    pub goes_on: bool,
    /// The size of its largest source.
    pub most_sources: usize,
    /// The source of each cue.
    trees: Vec<Arc<Tree>>,
    /// Whether the mask lets the layer touch each node, and then each morph weight and control.
    pub nodes: Vec<bool>,
    pub scalars: Vec<bool>,
    /// The slot and value of each morph weight or control that the layer keys itself, and any parameter that multiplies it.
    pub constants: Vec<(usize, f32, Option<usize>)>,
}

impl Lane {
    /// It has no spans until it is scheduled.
    pub fn new(model: &Model, setup: &Setup, layer: &Layer) -> Self {
        let heard = !layer.mute && (layer.solo || !setup.layers.iter().any(|other| other.solo));
        let nodes = layer.covered_nodes(model);
        let parts = model.parts.iter();
        let mut scalars: Vec<bool> =
            parts.flat_map(|part| part.morph_weights.iter().map(|_| nodes[part.node.0])).collect();
        scalars.extend(model.controls.all.iter().map(|&control| is_covered(model, control, layer, &nodes)));
        let parameter = |name: Option<&String>| setup.parameter_index(name.map(String::as_str));
        let morphs = layer.morphs.iter().map(|&(id, value)| {
            let name = layer.morph_parameters.iter().find(|it| it.0 == id).map(|it| &it.1);
            (model.morph_slot(id), value, parameter(name))
        });
        let controls = layer.controls.iter().map(|&(id, value)| (model.control_slot(id), value, None));
        let constants: Vec<(usize, f32, Option<usize>)> = morphs.chain(controls).collect();
        constants.iter().for_each(|&(slot, ..)| scalars[slot] = true);
        let weight_parameter = parameter(layer.weight_parameter.as_ref());
        let replaces = layer.mode == LayerMode::Override && layer.weight >= 1.0 && weight_parameter.is_none();
        let trees: Vec<Arc<Tree>> =
            layer.cues.iter().map(|cue| Arc::new(Tree::new(model, setup, &cue.source, cue.looping))).collect();
        Self {
            mode: layer.mode,
            weight: if heard { layer.weight } else { 0.0 },
            weight_parameter,
            is_whole: (layer.mode == LayerMode::Blend || replaces) && !layer.is_masked() && constants.is_empty(),
            spans: Vec::new(),
            goes_on: false,
            most_sources: trees.iter().map(|tree| tree.size).max().unwrap_or(0),
            trees,
            nodes,
            scalars,
            constants,
        }
    }

    /// See [`Scheduler::run`]. `index` is this lane's layer.
    pub fn schedule(
        &mut self,
        model: &Model,
        setup: &Setup,
        index: usize,
        [from_s, horizon_s]: [f64; 2],
        budget: &Budget,
    ) -> Result<(), Error> {
        let (layer, trees, spans) = (&setup.layers[index], &self.trees, &mut self.spans);
        let goes_on = Scheduler { model, setup, layer, trees, spans, budget }.run(from_s, horizon_s);
        self.goes_on = goes_on == Ok(true);
        goes_on.map(drop).map_err(|error| error.in_layer(index))
    }

    #[inline]
    pub fn weight_at(&self, now: Readings<'_>) -> f32 {
        let weight = (self.weight * now.factor(self.weight_parameter)).max(0.0);
        if self.mode == LayerMode::Override { weight.min(1.0) } else { weight }
    }

    /// The spans that show at a time, oldest first. Unless the first has fully faded in, what is below shows too.
    pub fn spans_at(&self, now_s: f64) -> &[Span] {
        let started = &self.spans[..self.spans.partition_point(|span| span.start_s <= now_s)];
        &started[started.iter().rposition(|span| span.weight_at(now_s) >= 1.0).unwrap_or(0)..]
    }
}

impl Layer {
    pub(crate) fn is_masked(&self) -> bool {
        self.mask.is_some() || !self.except.is_empty()
    }

    /// For each node, whether it is within the mask.
    pub(crate) fn covered_nodes(&self, model: &Model) -> Vec<bool> {
        let mut named: Vec<Option<bool>> = vec![None; model.nodes.len()];
        self.mask.iter().flatten().for_each(|node| named[node.0] = Some(true));
        self.except.iter().for_each(|node| named[node.0] = Some(false));
        let mut covered = Vec::with_capacity(model.nodes.len());
        for (node, named) in model.nodes.iter().zip(named) {
            covered.push(named.or(node.parent.map(|parent| covered[parent.0])).unwrap_or(self.mask.is_none()));
        }
        covered
    }
}

/// A material goes with the parts that use it, and expressions and the gaze with the head.
fn is_covered(model: &Model, control: Control, layer: &Layer, nodes: &[bool]) -> bool {
    match control {
        _ if !layer.is_masked() => true,
        Control::Visibility(node) => nodes[node.0],
        Control::Material(material, _) => model.parts.iter().any(|part| {
            nodes[part.node.0] && model.meshes[part.mesh.0].surfaces.iter().any(|it| it.material == Some(material))
        }),
        _ => {
            model.nodes.iter().zip(nodes).any(|(node, &covered)| covered && node.human_bone.as_deref() == Some("head"))
        }
    }
}
