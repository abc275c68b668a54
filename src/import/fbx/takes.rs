//! Takes to clips, with a channel for each property that the take's keys affect.

use glam::Vec3;
use rayon::prelude::*;

use super::curves::{Curve, INSTANT_S, Sampled, Sampler};
use super::names::Names;
use super::nodes::PlacedNode;
use super::rig::{self, SCALING, ScalePlan};
use super::shapes::Shape;
use super::space::vector;
use super::visibility::VISIBILITY;
use crate::import::budget::Cost;
use crate::import::error::place;
use crate::import::{Builder, Context, Error};
use crate::model::{Channel, Clip, ClipId, Control, Finding, Interpolation, MorphId, Place, Severity, Track, counted};

const TRANSLATION: &str = "Lcl Translation";
const ROTATIONS: &[&str] = &["Lcl Rotation", "PreRotation", "PostRotation"];
const OFFSETS: &[&str] = &[TRANSLATION, "RotationOffset", "ScalingOffset", "RotationPivot", "ScalingPivot"];

/// `ufbx_transform_flags` that evaluate one part of a node's own transform. ufbx's Rust function takes the bare number,
/// which its type for the flags does not give out.
#[derive(Clone, Copy)]
enum Only {
    Translation = 0x16,
    Rotation = 0x26,
    Scale = 0x46,
}

pub(super) fn convert(
    scene: &ufbx::SceneRoot,
    rig: &ScalePlan,
    names: &Names,
    places: &[Option<PlacedNode>],
    morphs: &[(MorphId, Shape)],
    builder: &mut Builder,
    Context { progress, budget, .. }: &Context<'_>,
) -> Result<(), Error> {
    let layers: usize = scene.anim_stacks.iter().map(|stack| stack.layers.len().max(1)).sum();
    Cost::NODE_IN_TAKE.of(budget).spend(layers.saturating_mul(places.len() + morphs.len()))?;
    let frame_rate = Some(scene.settings.frames_per_second).filter(|rate| (1.0..=1000.0).contains(rate));
    let meter = Cost::KEY.of(budget);
    for (index, stack) in scene.anim_stacks.iter().enumerate() {
        let (name, (start_s, end_s)) = (names.of(&stack.element).to_owned(), range(stack));
        let sampler = Sampler { start_s, end_s, frame_s: 1.0 / frame_rate.unwrap_or(30.0), keys: meter };
        let share = 0.65 + 0.15 * index as f32 / scene.anim_stacks.len() as f32;
        // Of ufbx's types only the scene may cross threads, so each job looks its take up again.
        let take = || progress.report("Reading takes", share).map(|()| Take::new(scene, index, sampler));
        let of_nodes = places.par_iter().enumerate().map(|(node, place)| match place {
            Some(place) => take()?.node_channels(&scene.nodes[node], *place, rig),
            None => Ok(Vec::new()),
        });
        let of_morphs = morphs.par_iter().map(|&(morph, shape)| {
            Ok(take()?.morph_track(shape)?.map(|track| Channel::Morph(morph, track)).into_iter().collect())
        });
        let channels: Result<Vec<Vec<Channel>>, Error> = of_nodes.chain(of_morphs).collect();
        progress.report("Reading takes", share)?;
        let channels = channels.map_err(|error| error.at(place("take", index, &name)))?.into_iter().flatten().collect();

        let slack_s = 100.0 * INSTANT_S;
        let outside = keys(stack).filter(|key| key.time < start_s - slack_s || key.time > end_s + slack_s).count();
        if outside > 0 {
            let message = format!(
                "The take \"{name}\" runs from {start_s:.3} s to {end_s:.3} s, which leaves out {}.",
                counted(outside, "key")
            );
            builder.findings.push(
                Finding::new("keys-outside-take", Severity::Note, message)
                    .at(Place::of_clip(ClipId(builder.clips.len()))),
            );
        }
        let (duration_s, frame_rate) = ((end_s - start_s) as f32, frame_rate.unwrap_or(0.0) as f32);
        builder.clips.push(Clip { duration_s, frame_rate, ..Clip::new(name, channels) });
    }
    Ok(())
}

fn keys(stack: &ufbx::AnimStack) -> impl Iterator<Item = &ufbx::Keyframe> {
    let values = stack.layers.iter().flat_map(|layer| &layer.anim_props).map(|prop| &prop.anim_value);
    values.flat_map(|value| value.curves.iter().flatten()).flat_map(|curve| &curve.keyframes)
}

/// The take's own range, or that of its keys if it states none.
fn range(stack: &ufbx::AnimStack) -> (f64, f64) {
    let (start_s, end_s) = (stack.time_begin, stack.time_end);
    if start_s <= end_s && (start_s, end_s) != (0.0, 0.0) && (end_s - start_s).is_finite() {
        return (start_s, end_s);
    }
    let times = keys(stack).filter(|key| key.time.is_finite()).map(|key| (key.time, key.time));
    times.reduce(|all, key| (all.0.min(key.0), all.1.max(key.1))).unwrap_or_default()
}

/// What one take does to the properties that a channel depends on.
#[derive(Default)]
struct Inputs<'a> {
    curves: Vec<Curve<'a>>,
    /// The values that layers give those properties, with or without keys.
    values: Vec<&'a ufbx::AnimValue>,
}

struct Take<'a> {
    scene: &'a ufbx::Scene,
    stack: &'a ufbx::AnimStack,
    sampler: Sampler<'a>,
}

impl<'a> Take<'a> {
    fn new(scene: &'a ufbx::Scene, index: usize, sampler: Sampler<'a>) -> Self {
        Self { scene, stack: &scene.anim_stacks[index], sampler }
    }

    fn gather(&self, inputs: &mut Inputs<'a>, element: &'a ufbx::Element, names: &[&str]) {
        for layer in &self.stack.layers {
            for prop in names.iter().filter_map(|name| ufbx::find_anim_prop(layer, element, name)) {
                let turns = ROTATIONS.contains(&&*prop.prop_name);
                let fades = layer.weight_is_animated.then(|| ufbx::find_anim_prop(layer, &layer.element, "Weight"));
                for (prop, turns) in fades.flatten().map(|weight| (weight, false)).into_iter().chain([(prop, turns)]) {
                    let keyed = prop.anim_value.curves.iter().flatten().filter(|curve| !curve.keyframes.is_empty());
                    inputs.curves.extend(keyed.map(|source| Curve { source, turns }));
                }
                inputs.values.push(&prop.anim_value);
            }
        }
    }

    fn gather_scale(&self, inputs: &mut Inputs<'a>, node: Option<&'a ufbx::Node>) {
        node.into_iter().flat_map(rig::scale_sources).for_each(|it| self.gather(inputs, &it.element, &[SCALING]));
    }

    /// `None` if the take leaves the property at `rest`. A layer can also set a value without keying it.
    fn track<T: Sampled>(
        &self,
        inputs: &Inputs<'_>,
        rest: T,
        value: impl Fn(f64) -> T,
    ) -> Result<Option<Track<T>>, Error> {
        if inputs.curves.is_empty() && (inputs.values.is_empty() || value(self.sampler.start_s).is_near(rest)) {
            return Ok(None);
        }
        self.sampler.track(&inputs.curves, value).map(Some)
    }

    fn evaluate(&self, node: &ufbx::Node, time_s: f64, part: Only) -> ufbx::Transform {
        ufbx::evaluate_transform_flags(&self.stack.anim, node, time_s, part as u32)
    }

    fn whole_scale(&self, node: &ufbx::Node, time_s: f64) -> Vec3 {
        let own = |node| vector(self.evaluate(node, time_s, Only::Scale).scale);
        rig::scale_sources(node).map(own).product()
    }

    fn node_channels(&self, node: &'a ufbx::Node, place: PlacedNode, rig: &ScalePlan) -> Result<Vec<Channel>, Error> {
        let (element, rest, mut channels) = (&node.element, rig.rest(node), Vec::new());

        // Turning or scaling about a pivot moves the node's origin too.
        let mut inputs = Inputs::default();
        self.gather(&mut inputs, element, OFFSETS);
        let is_set = |name: &str| {
            let given = ufbx::find_prop(&element.props, name).map(|prop| prop.value_vec4);
            given.is_some_and(|it| [it.x, it.y, it.z] != [0.0; 3])
                || self.stack.layers.iter().any(|layer| ufbx::find_anim_prop(layer, element, name).is_some())
        };
        if ["RotationPivot", "ScalingPivot", "ScalingOffset"].into_iter().any(is_set) {
            self.gather(&mut inputs, element, ROTATIONS);
        }
        if is_set("ScalingPivot") {
            self.gather(&mut inputs, element, &[SCALING]);
        }
        self.gather_scale(&mut inputs, rig::shielded_from(node).filter(|parent| rig.stretches(parent)));
        let track = self.track(&inputs, rest.translation, |time_s| {
            let given = self.evaluate(node, time_s, Only::Translation).translation;
            rig.translation(node, given, |node| self.whole_scale(node, time_s))
        })?;
        channels.extend(track.map(|track| Channel::Translation(place.node, track)));

        let mut inputs = Inputs::default();
        self.gather(&mut inputs, element, ROTATIONS);
        let rotation = |time_s| rig.rotation(node, &self.evaluate(node, time_s, Only::Rotation));
        channels.extend(self.track(&inputs, rest.rotation, rotation)?.map(|it| Channel::Rotation(place.node, it)));

        let mut inputs = Inputs::default();
        self.gather_scale(&mut inputs, Some(node));
        if rig.stretches(node) {
            let stretch = |time_s| rig::stretch(self.whole_scale(node, time_s));
            let track = self.track(&inputs, rig::stretch(rig::whole_at_rest(node)), stretch)?;
            channels.extend(track.map(|track| Channel::Scale(place.scaled, track)));
        }
        self.gather_scale(&mut inputs, rig::shielded_from(node));
        let scale = |time_s| rig.scale(node, |node| self.whole_scale(node, time_s));
        let mut track = self.track(&inputs, rest.scale, scale)?;
        if let (Some(track), Some(parent)) = (&mut track, rig::shielded_from(node)) {
            hold_across_leaps(track, |time_s| {
                rig::even(self.whole_scale(parent, self.sampler.start_s + f64::from(time_s)))
            });
        }
        channels.extend(track.map(|track| Channel::Scale(place.node, track)));
        channels.extend(
            place.switch.and_then(|it| Some(Channel::Control(Control::Visibility(it), self.visibility(node)?))),
        );
        Ok(channels)
    }

    /// On or off at each key. 3ds Max can fade in between, which is taken as on.
    fn visibility(&self, node: &'a ufbx::Node) -> Option<Track<f32>> {
        let (mut inputs, Sampler { start_s, end_s, .. }) = (Inputs::default(), self.sampler);
        self.gather(&mut inputs, &node.element, &[VISIBILITY]);
        let keyed = inputs.curves.iter().flat_map(|curve| &curve.source.keyframes).map(|key| key.time);
        let mut times: Vec<f64> =
            keyed.filter(|time_s| (start_s..=end_s).contains(time_s)).chain([start_s, end_s]).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let is_on =
            |time_s: f64| ufbx::evaluate_prop(&self.stack.anim, &node.element, VISIBILITY, time_s).value_vec4.x > 0.0;
        let until = times.iter().skip(1).chain(times.last());
        let mut keys: Vec<(f32, f32)> = times
            .iter()
            .zip(until)
            .map(|(&from_s, &to_s)| ((from_s - start_s) as f32, is_on(from_s.midpoint(to_s)).into()))
            .collect();
        keys.dedup_by_key(|key| key.1);
        (!inputs.values.is_empty()).then(|| Track::new(Interpolation::Step, keys))
    }

    fn morph_track(&self, shape: Shape) -> Result<Option<Track<f32>>, Error> {
        let (channel, mut inputs) = (&self.scene.blend_channels[shape.channel], Inputs::default());
        self.gather(&mut inputs, &channel.element, &["DeformPercent"]);
        let weight = |time_s| shape.weight(self.scene, ufbx::evaluate_blend_weight(&self.stack.anim, channel, time_s));
        self.track(&inputs, shape.weight(self.scene, channel.weight), weight)
    }
}

/// A shielded node's scale has its parent's divided out. Where the parent all but vanishes from one key to the next,
/// the product of the two straight lines would swell without bound, so the node keeps its smaller scale in between.
fn hold_across_leaps(scale: &mut Track<Vec3>, parent_scale: impl Fn(f32) -> f32) {
    let leaps = |a: f32, b: f32| a.max(b) > 4.0 * a.min(b);
    if scale.interpolation() != Interpolation::Linear {
        return;
    }
    let mut keys: Vec<(f32, Vec3)> = Vec::with_capacity(scale.times().len());
    for (&to_s, &to) in scale.times().iter().zip(scale.values()) {
        if let Some(&(from_s, from)) = keys.last()
            && leaps(from.length(), to.length())
            && from_s.next_up() < to_s
            && leaps(parent_scale(from_s), parent_scale(to_s))
        {
            keys.push(if from.length() < to.length() { (to_s.next_down(), from) } else { (from_s.next_up(), to) });
        }
        keys.push((to_s, to));
    }
    *scale = Track::new(Interpolation::Linear, keys);
}
