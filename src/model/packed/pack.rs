//! Turns source keys into a [`PackedClip`], as compactly as the error bounds allow.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::{Batch, PackedClip, Slot, Timeline};
use crate::model::wide::{LANES, QUANTUM};
use crate::model::{Bounds, Channel, Clip, Interpolation, Model, Palette};

/// A clip of no more keys than this has nothing to gain from rounding, and stays exact.
const FEW_KEYS: usize = 128;
/// Rounding turns a joint by 2.5e-5 rad on average and 6e-5 at most. Along a chain whose levers add up to more than this
/// many times the skeleton's size, that could move the tip by 2e-4 of the size, so such a clip stays exact too.
const MOST_LEVERAGE: f32 = 4.0;
/// A track that stays this near its first key is constant: in radians, as a share of a scale, and as a share of the
/// skeleton's size.
const STILL_TURN_RAD: f32 = 1e-5;
const STILL_SCALE: f32 = 5e-6;
const STILL_SHIFT: f32 = 2e-6;

/// How far an error in each node's transform carries, worked out once from the rest pose.
#[derive(Clone, Debug)]
pub(crate) struct Leverage {
    /// The length of the longest chain below each node, as a share of the skeleton's size.
    levers: Vec<f32>,
    /// That size in each node's local units.
    sizes: Vec<f32>,
}

impl Leverage {
    fn new(model: &Model) -> Self {
        let rest = Palette::new(model, &model.rest).model_from_node;
        let size = Bounds::from_iter(rest.iter().map(|it| it.translation.into())).diagonal().max(f32::MIN_POSITIVE);
        let (mut levers, mut sizes) = (vec![0.0f32; rest.len()], vec![size; rest.len()]);
        for (node, parent) in (0..rest.len()).rev().filter_map(|node| Some((node, model.nodes[node].parent?.0))) {
            let (above, bone) = (rest[parent].matrix3, rest[node].translation.distance(rest[parent].translation));
            levers[parent] = levers[parent].max(levers[node] + bone / size);
            let scale = above.x_axis.length().max(above.y_axis.length()).max(above.z_axis.length());
            sizes[node] = if scale.is_normal() { size / scale } else { 0.0 };
        }
        Self { levers, sizes }
    }

    fn allows_rounding(&self, model: &Model, keyed: &BTreeMap<usize, usize>) -> bool {
        let mut sums: Vec<f32> = Vec::with_capacity(self.levers.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let own = if keyed.range(3 * index..3 * index + 3).next().is_some() { self.levers[index] } else { 0.0 };
            sums.push(own + node.parent.map_or(0.0, |parent| sums[parent.0]));
        }
        sums.iter().all(|&sum| sum <= MOST_LEVERAGE)
    }
}

pub(super) fn pack(model: &Model, clip: &Clip) -> PackedClip {
    // Of two channels on one property, the later wins.
    let keyed: BTreeMap<usize, usize> =
        clip.channels.iter().enumerate().map(|(index, channel)| (model.property(channel), index)).collect();
    let many = clip.channels.iter().map(|channel| channel.times().len()).sum::<usize>() > FEW_KEYS;
    let leverage = many.then(|| model.leverage.get_or_init(|| Leverage::new(model)));
    let rounding = leverage.filter(|leverage| leverage.allows_rounding(model, &keyed));

    let properties = 3 * model.nodes.len() + model.rest.scalars.len();
    let mut packed = PackedClip { keyed: vec![0; properties.div_ceil(64)], ..PackedClip::default() };
    packed.moved.clear(model.nodes.len());
    let (mut timelines, mut rotations) = (Timelines::default(), Vec::new());
    for (property, index) in keyed {
        packed.keyed[property / 64] |= 1 << (property % 64);
        let channel = &clip.channels[index];
        let constant = constant(model, channel, rounding);
        if channel.node().is_some() && !matches!(constant, Some((_, true))) {
            packed.moved.insert(property);
        }
        if let Some((value, at_rest)) = constant {
            packed.constants.extend((!at_rest).then_some((property as u32, value.to_array())));
            continue;
        }
        let timeline = timelines.index_of(channel.shared_times());
        let slot = |first: usize| Slot { property: property as u32, timeline, first: first as u32 };
        match channel {
            Channel::Rotation(_, track) if track.interpolation() == Interpolation::Linear => {
                rotations.push(slot(packed.precise.len()));
                packed.precise.extend(track.values().iter().scan(track.values()[0], |before: &mut Quat, &key| {
                    *before = if before.dot(key) < 0.0 { -key } else { key };
                    Some(*before)
                }));
            }
            Channel::Translation(_, track) | Channel::Scale(_, track)
                if track.interpolation() == Interpolation::Linear && is_tame(track.values()) =>
            {
                packed.vectors.push(slot(packed.vector_keys.len() / 3));
                packed.vector_keys.extend(track.values().iter().flat_map(Vec3::to_array));
            }
            _ => packed.others.push(slot(index)),
        }
    }

    packed.precise.push(Quat::IDENTITY);
    packed.vector_keys.extend([0.0; 4]);
    if rounding.is_some() {
        let components = std::mem::take(&mut packed.precise).into_iter().flat_map(|key| key.to_array());
        packed.quantized = components.map(|value| (value * QUANTUM).round() as i16).collect();
    }
    rotations.sort_by_key(|slot| slot.timeline);
    packed.vectors.sort_by_key(|slot| slot.timeline);
    packed.rotations = rotations.chunks(LANES).map(Batch::new).collect();
    packed.timelines = timelines.list;
    packed.quantized.shrink_to_fit();
    packed.precise.shrink_to_fit();
    packed.vector_keys.shrink_to_fit();
    packed
}

/// Whether the difference of any two is finite, which the sampler relies on.
fn is_tame(values: &[Vec3]) -> bool {
    values.iter().all(|value| value.abs().max_element() < 0.25 * f32::MAX)
}

/// The value of a track that never changes, and whether that is its rest value.
fn constant(model: &Model, channel: &Channel, rounding: Option<&Leverage>) -> Option<(Vec4, bool)> {
    let slack = if rounding.is_some() { 1.0 } else { 0.0 };
    match channel {
        Channel::Translation(node, track) => {
            let most = rounding.map_or(0.0, |leverage| STILL_SHIFT * leverage.sizes[node.0]);
            let apart = |a: Vec3, b: Vec3| (a - b).abs().max_element() > most;
            let (first, rest) = (track.values()[0], model.nodes[node.0].rest.translation);
            (!track.varies(apart)).then(|| (first.extend(0.0), !apart(first, rest)))
        }
        Channel::Scale(node, track) => {
            let apart = |a: Vec3, b: Vec3| (a - b).abs().cmpgt(slack * STILL_SCALE * b.abs()).any();
            let (first, rest) = (track.values()[0], model.nodes[node.0].rest.scale);
            (!track.varies(apart)).then(|| (first.extend(0.0), !apart(first, rest)))
        }
        Channel::Rotation(node, track) => {
            // A spline between a key and its negation passes through other rotations.
            let may_flip = track.interpolation() != Interpolation::Cubic;
            let chord = |a: Quat, b: Quat| (a - b).length().min(if may_flip { (a + b).length() } else { f32::MAX });
            let apart = |a: Quat, b: Quat| 2.0 * chord(a, b) > slack * STILL_TURN_RAD;
            let (first, rest) = (track.sample(f32::NEG_INFINITY), model.nodes[node.0].rest.rotation);
            (!track.varies(apart)).then(|| (first.into(), !apart(first, rest)))
        }
        Channel::Morph(_, track) | Channel::Control(_, track) => {
            (!track.varies(|a, b| a != b)).then(|| (Vec4::splat(track.values()[0]), false))
        }
    }
}

#[derive(Default)]
struct Timelines {
    list: Vec<Timeline>,
    /// Exporters often write the same times again for each channel.
    known: HashMap<Vec<u32>, u32>,
    last: Option<(Arc<[f32]>, u32)>,
}

impl Timelines {
    fn index_of(&mut self, times: &Arc<[f32]>) -> u32 {
        if let Some((_, index)) = self.last.as_ref().filter(|(last, _)| Arc::ptr_eq(last, times) || last == times) {
            return *index;
        }
        let index = *self.known.entry(times.iter().map(|time| time.to_bits()).collect()).or_insert_with(|| {
            self.list.push(Timeline::new(times.clone()));
            self.list.len() as u32 - 1
        });
        self.last = Some((times.clone(), index));
        index
    }
}

impl Batch {
    fn new(slots: &[Slot]) -> Self {
        let lanes = |field: fn(&Slot) -> u32| std::array::from_fn(|lane| field(&slots[lane.min(slots.len() - 1)]));
        Self { nodes: lanes(|it| it.property / 3), firsts: lanes(|it| it.first), timelines: lanes(|it| it.timeline) }
    }
}
