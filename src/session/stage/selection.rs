//! What the user has clicked: a joint, a vertex, or something in the recipe.

use std::collections::BTreeSet;

use crate::anim::humanoid::Role;
use crate::document::{Document, Id, Keyed};
use crate::model::{ClipId, Model, NodeId, PartId};
use crate::scene::{Stretch, Vertex};

/// What the inspector shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Focus {
    /// The selected joint, or with none the model.
    #[default]
    Joint,
    Part(PartId),
    Vertex,
    Findings,
    /// What differs from the version that the model is compared with.
    Changes,
    /// The list of edits, and the same with one of them open.
    Edits,
    Edit(Id),
    Cue(Id),
    Layer(Id),
    Switch(Id),
    Parameter(Id),
    Marker(Id),
    Ik(Id),
    /// One part of the body, in the joint map of one of the build's files.
    JointMap {
        file: usize,
        role: Role,
    },
    /// The files, transitions and other rules.
    Setup,
}

impl Focus {
    /// The thing in the recipe that it is about, if any.
    pub fn id(self) -> Option<Id> {
        if let Self::Edit(id)
        | Self::Cue(id)
        | Self::Layer(id)
        | Self::Switch(id)
        | Self::Parameter(id)
        | Self::Marker(id)
        | Self::Ik(id) = self
        {
            Some(id)
        } else {
            None
        }
    }
}

#[derive(Clone)]
pub(crate) struct Picked {
    pub vertex: Vertex,
    /// One for each clip. `None` while they are being measured again, in a new build.
    pub stretches: Option<Vec<Stretch>>,
}

#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub focus: Focus,
    pub joint: Option<NodeId>,
    pub picked: Option<Picked>,
    /// Only while a layer has the focus.
    pub paints_mask: bool,
    /// Those that play side by side: none, or two or more.
    pub clips: BTreeSet<ClipId>,
    /// The clip that played alone before those did.
    pub(super) clip_before: Option<ClipId>,
    /// The finding that was last gone to.
    pub finding: Option<usize>,
    /// That finding's part, which is drawn even if the recipe hides it.
    pub revealed: Option<PartId>,
}

impl Selection {
    pub(super) fn pick(&mut self, model: &Model, part: PartId, index: usize) {
        self.picked =
            Vertex::new(model, part, index).map(|vertex| Picked { stretches: Some(vertex.stretches(model)), vertex });
    }

    /// Ignores them if another vertex has been picked since, as that comes with its own.
    pub fn take_stretches(&mut self, stretches: Vec<Stretch>) {
        if let Some(picked) = &mut self.picked {
            picked.stretches.get_or_insert(stretches);
        }
    }

    /// Selects the same things in another build, as far as it has them.
    pub(super) fn carry(&mut self, from: &Document, to: &Document) {
        let part = |part: PartId| part.carried(from.keys(), to.keys());
        self.joint = self.joint.and_then(|joint| joint.carried(from.keys(), to.keys()));
        self.clips = self.clips.iter().filter_map(|clip| clip.carried(from.keys(), to.keys())).collect();
        self.clip_before = self.clip_before.and_then(|clip| clip.carried(from.keys(), to.keys()));
        (self.finding, self.revealed) = (None, self.revealed.and_then(part));
        self.picked = self.picked.take().and_then(|Picked { vertex, .. }| {
            let part = part(vertex.part).filter(|&part| vertex.index < to.model().mesh_of(part).positions.len())?;
            Some(Picked { vertex: Vertex::new(to.model(), part, vertex.index)?, stretches: None })
        });
        if let Focus::Part(focused) = self.focus {
            self.focus = part(focused).map_or(Focus::Joint, Focus::Part);
        }
    }

    /// Lets go of a focus that a change took away.
    pub(super) fn check_focus(&mut self, document: &Document) {
        let playback = &document.recipe.playback;
        let exists = match self.focus {
            Focus::Joint | Focus::Setup | Focus::Findings | Focus::Changes | Focus::Edits | Focus::Part(_) => true,
            Focus::Edit(id) => document.recipe.rig.edits.get(id).is_some(),
            Focus::JointMap { file, .. } => {
                document.built.files.get(file).is_some_and(|it| it.fit.retargeting.is_some())
            }
            Focus::Vertex => self.picked.is_some(),
            Focus::Cue(id) => playback.cue(id).is_some(),
            Focus::Layer(id) => playback.layers.get(id).is_some(),
            Focus::Switch(id) => playback.switch(id).is_some(),
            Focus::Parameter(id) => playback.parameters.get(id).is_some(),
            Focus::Marker(id) => document.markers.get(id).or(playback.markers.get(id)).is_some(),
            Focus::Ik(id) => playback.ik.get(id).is_some(),
        };
        if !exists {
            self.focus = if matches!(self.focus, Focus::Edit(_)) { Focus::Edits } else { Focus::Joint };
        }
        self.paints_mask &= matches!(self.focus, Focus::Layer(_));
    }

    /// For each node, whether it is in the mask or chain that has the focus; or empty.
    pub(super) fn marked_joints(&self, document: &Document) -> Vec<bool> {
        let (model, setup) = (document.model(), &document.setup);
        let layer =
            self.focus.id().and_then(|id| document.recipe.playback.layers.position(id)).map(|at| &setup.layers[at]);
        let chain = document.ik_ids.iter().position(|&id| self.focus == Focus::Ik(id)).map(|at| &setup.ik[at]);
        match (layer, chain) {
            (Some(layer), _) if layer.is_masked() => layer.covered_nodes(model),
            (_, Some(chain)) => {
                let mut marked = vec![false; model.nodes.len()];
                model
                    .ancestors(chain.tip)
                    .take(chain.bones)
                    .chain([chain.tip])
                    .for_each(|joint| marked[joint.0] = true);
                marked
            }
            _ => Vec::new(),
        }
    }
}
