//! Turns what only rigscope and VRM programs work out while playing into plain keys: expressions, the gaze, constraints and
//! springs.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Error;
use super::bake::bake_channels;
use crate::anim::{LoneClip, SpringRig, SpringSetup};
use crate::model::{Budget, Channel, Clip, ClipId, Control, Model, NodeId, Pose};

/// The model with each of `clips` keying all that follows from it.
pub(crate) fn flattened<'a>(
    model: &'a Model,
    clips: &[ClipId],
    springs: &SpringSetup,
    budget: &Budget,
) -> Result<Cow<'a, Model>, Error> {
    let swung = SpringRig::new(model, springs).joints.into_iter().map(|joint| joint.node);
    let turned: Vec<NodeId> = swung.chain(model.avatar.constraints.iter().map(|it| it.node)).collect();
    let mut flat = Cow::Borrowed(model);
    for &id in clips {
        let clip = &model.clips[id.0];
        let derived = derived_properties(model, clip, &turned);
        if clip.is_baked || clip.channels.is_empty() || derived.is_empty() {
            continue;
        }
        let mut poser = LoneClip::new(model, id, springs).map_err(|cause| Error(cause.to_string()))?;
        let (is_wanted, pose_cost) = (|property: usize| derived.contains(&property), poser.pose_cost());
        let pose_at = |time_s: f64, pose: &mut Pose| poser.pose(model, time_s as f32, pose);
        let baked = bake_channels(model, clip.duration_s.into(), is_wanted, pose_at, pose_cost, budget)?;
        let own = clip.channels.iter().filter(|it| !derived.contains(&model.property(it)));
        let flat = flat.to_mut();
        (flat.clips[id.0].channels, flat.packed[id.0]) = (own.cloned().chain(baked).collect(), Default::default());
    }
    Ok(flat)
}

/// Those that a clip's own channels do not give as they are, and those that will have no channel, as `Model::property`
/// counts them.
fn derived_properties(model: &Model, clip: &Clip, turned: &[NodeId]) -> HashSet<usize> {
    let avatar = &model.avatar;
    let of_scalar = |slot: usize| 3 * model.nodes.len() + slot;
    let is_slider = |it: Control| matches!(it, Control::Expression(_) | Control::GazeYaw | Control::GazePitch);
    let mut derived: HashSet<usize> = turned.iter().map(|node| 3 * node.0 + 1).collect();
    if clip.channels.iter().filter_map(Channel::control).any(is_slider) {
        derived.extend(avatar.sliders().map(|slider| of_scalar(model.control_slot(slider))));
        derived.extend(avatar.gaze.iter().flat_map(|gaze| gaze.eyes).flatten().map(|eye| 3 * eye.0 + 1));
        for expression in &avatar.expressions {
            let morphs = expression.morphs.iter().map(|&(morph, _)| model.morph_slot(morph));
            let numbers =
                expression.material_targets.iter().map(|it| model.control_slot(Control::Material(it.0, it.1)));
            derived.extend(morphs.chain(numbers).map(of_scalar));
        }
    }
    derived
}
