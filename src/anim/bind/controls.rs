//! Binds what is neither a transform nor a morph weight: visibility by node, and materials and expressions by name.

use glam::{EulerRot, Quat};

use super::names;
use crate::model::{Channel, Control, Interpolation, MaterialId, Model, NodeId, StandIn, Track, subdivided};

/// How many keys of a gaze stand for each of its rotation's, since angles do not follow its arc.
const GAZE_KEYS_A_KEY: usize = 4;

/// What a channel of `source` comes to on the model: `None` unless it is a control's or stands for one, and else its
/// channels there or the name of what the model lacks.
pub(super) fn bind(
    model: &Model,
    source: &Model,
    matches: &[Option<NodeId>],
    channel: &Channel,
) -> Option<Result<Vec<Channel>, String>> {
    if let Channel::Control(control, track) = channel {
        let own = counterpart(model, source, matches, *control).ok_or_else(|| source.control_name(*control));
        return Some(own.map(|own| vec![Channel::Control(own, track.clone())]));
    }
    Some(match (source.nodes[channel.node()?.0].stands_for.as_ref()?, channel) {
        (StandIn::Expression(name), Channel::Translation(_, track)) => {
            let own = expression(model, name).ok_or_else(|| name.to_string());
            own.map(|own| vec![Channel::Control(own, track.map_linear(|it| it.x))])
        }
        (StandIn::Gaze, Channel::Rotation(_, track)) if model.avatar.gaze.is_some() => Ok(gaze(track).into()),
        (StandIn::Gaze, Channel::Rotation(..)) => Err("the gaze".to_owned()),
        _ => Ok(Vec::new()),
    })
}

fn counterpart(model: &Model, source: &Model, matches: &[Option<NodeId>], control: Control) -> Option<Control> {
    match control {
        Control::Visibility(node) => matches[node.0].map(Control::Visibility),
        Control::Material(from, number) => {
            let name = &source.materials[from.0].name;
            // Trying the same index first keeps repeated names apart.
            let mut candidates = std::iter::once(from.0).chain(0..model.materials.len());
            let exact = candidates.find(|&at| model.materials.get(at).is_some_and(|it| it.name == *name));
            let own =
                exact.or_else(|| model.materials.iter().position(|it| names::loose(&it.name) == names::loose(name)))?;
            model.materials[own].number(number).map(|_| Control::Material(MaterialId(own), number))
        }
        Control::Expression(index) => expression(model, &source.avatar.expressions[index].name),
        Control::GazeYaw | Control::GazePitch => model.avatar.gaze.as_ref().map(|_| control),
    }
}

fn expression(model: &Model, name: &str) -> Option<Control> {
    let own = || model.avatar.expressions.iter().map(|expression| &expression.name);
    let alike = || own().position(|own| own.eq_ignore_ascii_case(name));
    own().position(|own| own == name).or_else(alike).map(Control::Expression)
}

fn gaze(track: &Track<Quat>) -> [Channel; 2] {
    let is_stepped = track.interpolation() == Interpolation::Step;
    let times: Vec<f32> = subdivided(track.times(), if is_stepped { 1 } else { GAZE_KEYS_A_KEY }).collect();
    let angles = |control: Control, pick: fn((f32, f32, f32)) -> f32| {
        let keys = times.iter().map(|&at| (at, pick(track.sample(at).to_euler(EulerRot::YXZ)).to_degrees()));
        Channel::Control(
            control,
            Track::new(if is_stepped { Interpolation::Step } else { Interpolation::Linear }, keys),
        )
    };
    [angles(Control::GazeYaw, |it| it.0), angles(Control::GazePitch, |it| it.1)]
}
