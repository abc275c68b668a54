//! Clips as animations.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::slice;

use serde_json::{Value, json};

use super::buffer::{Buffer, Data, Usage};
use super::json::{number, object, own_extras};
use super::kept::with_plain;
use super::keys::{Key, corner_times, distinct, holds, resampled, thinned_channel, valid_channel};
use super::scene::Scene;
use super::thin::Thinner;
use super::tolerance::tolerances;
use super::{Contents, Only};
use crate::model::{Channel, Clip, Interpolation, Model, MorphId, NodeId, PartId, Track};

/// The error allowed along a chain of joints, as a share of the model's size: where a spline has to become straight
/// lines, and in a compact file.
const EXACT_SHARE: f32 = 5e-5;
const COMPACT_SHARE: f32 = 1e-3;
/// The most that rounding to 16 bits turns a rotation. It is only done where the tolerance is at least half of this.
const ROUNDING_RAD: f32 = 6.1e-5;

/// A channel and its sampler.
struct Curve {
    node: NodeId,
    path: &'static str,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// A row for each key, or for a spline three: the slope in, the value and the slope out.
    rows: Vec<f32>,
    rounded: bool,
}

impl Curve {
    /// From tracks with the same times and interpolation.
    fn new<T: Key>(node: NodeId, path: &'static str, tracks: &[Track<T>]) -> Self {
        let (interpolation, times, mut rows) = (tracks[0].interpolation(), tracks[0].times().to_vec(), Vec::new());
        for key in 0..times.len() {
            let slopes = |side: usize| tracks.iter().filter_map(move |it| Some(it.tangents().get(key)?[side]));
            let values = tracks.iter().map(|track| track.values()[key]);
            slopes(0).chain(values).chain(slopes(1)).for_each(|value| value.extend(&mut rows));
        }
        Self { node, path, interpolation, times, rows, rounded: false }
    }

    /// Adds a key that holds the last value.
    fn hold_until(&mut self, end_s: f32) {
        let (end, width) = (self.rows.len(), self.rows.len() / self.times.len());
        if self.interpolation == Interpolation::Cubic {
            self.rows[end - width / 3..].fill(0.0);
            self.rows.extend_from_within(end - width..);
            self.rows[end..end + width / 3].fill(0.0);
        } else {
            self.rows.extend_from_within(end - width..);
        }
        self.times.push(end_s);
    }

    fn sampler(&self, buffer: &mut Buffer) -> (usize, usize, Option<&'static str>) {
        let output = match self.path {
            "rotation" if self.rounded => Data::signed_shares(4, &self.rows),
            "rotation" => Data::floats(4, &self.rows),
            "weights" => Data::floats(1, &self.rows),
            _ => Data::floats(3, &self.rows),
        };
        let interpolation = match self.interpolation {
            Interpolation::Step => Some("STEP"),
            Interpolation::Linear => None,
            Interpolation::Cubic => Some("CUBICSPLINE"),
        };
        let input = buffer.accessor(Usage::Keys, Data::bounded(1, &self.times));
        (input, buffer.accessor(Usage::Keys, output), interpolation)
    }
}

struct Writer<'a> {
    model: &'a Model,
    compact: bool,
    /// One for each property of a pose.
    tolerances: Vec<f32>,
    /// A channel that holds the rest pose, for each property whose channels are written. One that stays at rest still counts
    /// in a layer, so it goes only if all do.
    needed: BTreeMap<usize, Channel>,
    thinner: Option<Thinner<'a>>,
}

pub(super) fn write(model: &Model, contents: &Contents, scene: &mut Scene<'_>, buffer: &mut Buffer) -> Vec<Value> {
    let writer = Writer::new(model, contents);
    let animation = |clip: &Clip| {
        let mut curves = writer.curves(clip, &scene.carriers);
        let padding = if contents.pads_clips { writer.padding(&curves, &scene.carriers) } else { Vec::new() };
        let padded_channels: usize =
            padding.iter().map(|it| if it.path == "weights" { it.rows.len() } else { 1 }).sum();
        curves.extend(padding);
        let empty = curves.is_empty();
        if empty {
            let (node, rest) = scene.any_node();
            curves.push(Curve::new(node, "translation", &[held(rest)]));
        }
        // An animation lasts until its last key.
        if curves.iter().all(|curve| curve.times.last() < Some(&clip.duration_s)) {
            curves[0].hold_until(clip.duration_s);
        }
        let (mut samplers, mut channels, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for curve in curves {
            let sampler = *known.entry(curve.sampler(buffer)).or_insert_with_key(|(input, output, joining)| {
                samplers.push(object([
                    ("input", json!(input)),
                    ("output", json!(output)),
                    ("interpolation", json!(joining)),
                ]));
                samplers.len() - 1
            });
            channels.push(json!({"sampler": sampler, "target": {"node": curve.node.0, "path": curve.path}}));
        }
        let extras = own_extras([
            ("markers", clip.markers.iter().map(|(name, time_s)| json!({"name": name, "time": time_s})).collect()),
            ("meaning", json!(clip.meaning)),
            ("stop", json!(clip.stop_s.map(number))),
            ("frameRate", number(clip.frame_rate)),
            ("empty", json!(empty)),
            ("padding", json!((padded_channels > 0).then_some(padded_channels))),
            ("keepsName", json!(contents.options.only == Some(Only::Clips))),
        ]);
        with_plain(json!({"name": clip.name, "channels": channels, "samplers": samplers, "extras": extras}), &clip.kept)
    };
    contents.clips.iter().map(|clip| &model.clips[clip.0]).map(animation).collect()
}

fn held<T: Key>(value: T) -> Track<T> {
    Track::new(Interpolation::Linear, [(0.0, value)])
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, contents: &Contents) -> Self {
        let compact = contents.options.compact;
        let usual = if compact { COMPACT_SHARE } else { EXACT_SHARE };
        let tolerances = tolerances(model, contents.tolerance.map_or(usual, |share| EXACT_SHARE.min(share / 10.0)));
        let mut needed = BTreeMap::new();
        for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
            let (property, rest) = (model.property(channel), |node: &NodeId| model.nodes[node.0].rest);
            if needed.contains_key(&property) {
                continue;
            }
            let tolerance = tolerances[property];
            let (stays, at_rest) = match channel {
                Channel::Translation(node, track) => (
                    holds(track, rest(node).translation, tolerance),
                    Channel::Translation(*node, held(rest(node).translation)),
                ),
                Channel::Rotation(node, track) => {
                    (holds(track, rest(node).rotation, tolerance), Channel::Rotation(*node, held(rest(node).rotation)))
                }
                Channel::Scale(node, track) => {
                    (holds(track, rest(node).scale, tolerance), Channel::Scale(*node, held(rest(node).scale)))
                }
                Channel::Morph(morph, _) => {
                    (false, Channel::Morph(*morph, held(model.rest.morph_weight(model, *morph))))
                }
            };
            needed.extend((!(compact && stays)).then_some((property, at_rest)));
        }
        Self { model, compact, tolerances, needed, thinner: contents.tolerance.map(|share| Thinner::new(model, share)) }
    }

    fn curves(&self, clip: &Clip, carriers: &[Option<NodeId>]) -> Vec<Curve> {
        // Of two channels on one property, the later wins.
        let mut keyed: BTreeMap<usize, &Channel> =
            clip.channels.iter().map(|it| (self.model.property(it), it)).collect();
        keyed.retain(|property, _| self.needed.contains_key(property));
        let tolerance = |channel: &Channel| self.tolerances[self.model.property(channel)];
        let whole: Vec<Channel> =
            keyed.into_values().map(|it| valid_channel(it, clip.duration_s, tolerance(it) / 2.0)).collect();
        let (channels, may_round) = match &self.thinner {
            Some(thinner) => thinner.thin(clip, whole, self.compact),
            None if self.compact => (whole.iter().map(|it| thinned_channel(it, tolerance(it))).collect(), true),
            None => (whole, false),
        };
        let rounds =
            |channel: &Channel| may_round && (self.thinner.is_some() || 2.0 * tolerance(channel) >= ROUNDING_RAD);
        self.curves_of(channels.iter(), rounds, clip.duration_s, carriers)
    }

    /// What a clip with these curves lacks of what any clip keys. An engine would leave that as the last clip did.
    fn padding(&self, curves: &[Curve], carriers: &[Option<NodeId>]) -> Vec<Curve> {
        let keyed: HashSet<(NodeId, &str)> = curves.iter().map(|curve| (curve.node, curve.path)).collect();
        let mut all = self.curves_of(self.needed.values(), |_| false, 0.0, carriers);
        all.retain(|curve| !keyed.contains(&(curve.node, curve.path)));
        all
    }

    fn curves_of<'c>(
        &self,
        channels: impl Iterator<Item = &'c Channel>,
        rounds: impl Fn(&Channel) -> bool,
        duration_s: f32,
        carriers: &[Option<NodeId>],
    ) -> Vec<Curve> {
        let (mut curves, mut morphs) = (Vec::new(), BTreeMap::<PartId, Vec<_>>::new());
        for channel in channels {
            match channel {
                Channel::Translation(node, track) => {
                    curves.push(Curve::new(*node, "translation", slice::from_ref(track)))
                }
                Channel::Scale(node, track) => curves.push(Curve::new(*node, "scale", slice::from_ref(track))),
                Channel::Rotation(node, track) => {
                    let rounded = rounds(channel) && track.interpolation() != Interpolation::Cubic;
                    curves.push(Curve { rounded, ..Curve::new(*node, "rotation", slice::from_ref(track)) });
                }
                Channel::Morph(MorphId { part, target }, track) => {
                    morphs.entry(*part).or_default().push((*target, track.clone()))
                }
            }
        }
        let weights = |(part, keyed): (PartId, Vec<_>)| {
            Some(Curve::new(carriers[part.0]?, "weights", &self.weights(part, &keyed, duration_s)))
        };
        curves.extend(morphs.into_iter().filter_map(weights));
        curves
    }

    /// glTF keys all of a part's morphs together, so each gets a track, and all get the same times.
    fn weights(&self, part: PartId, keyed: &[(usize, Track<f32>)], duration_s: f32) -> Vec<Track<f32>> {
        let tracks = || keyed.iter().map(|(_, track)| track);
        let lead = tracks().find(|track| track.times().len() > 1).unwrap_or(&keyed[0].1);
        let moving = || tracks().filter(|track| track.times().len() > 1);
        let same_kind = moving().all(|track| track.interpolation() == lead.interpolation());
        let same_keys = same_kind && moving().all(|track| track.times() == lead.times());
        let (interpolation, times) = if same_keys || (same_kind && lead.interpolation() == Interpolation::Step) {
            (lead.interpolation(), distinct(moving().chain([lead]).flat_map(|track| track.times()).copied()))
        } else {
            let tolerance = self.tolerances[self.tolerances.len() - 1];
            (Interpolation::Linear, distinct(moving().flat_map(|track| corner_times(track, duration_s, tolerance))))
        };
        let still = |weight: f32| Track::new(interpolation, times.iter().map(|&time_s| (time_s, weight)));
        let mut all: Vec<Track<f32>> = self.model.parts[part.0].morph_weights.iter().copied().map(still).collect();
        for (target, track) in keyed {
            let as_it_is = same_keys && track.times().len() > 1;
            all[*target] = if as_it_is { track.clone() } else { resampled(track, interpolation, &times) };
        }
        all
    }
}
