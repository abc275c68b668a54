//! Clips as animations.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::buffer::{Buffer, Data, Usage};
use super::json::{number, object, own_extras};
use super::keys::{Key, corner_times, distinct, holds, resampled, thinned, with_valid_times};
use super::scene::Scene;
use super::tolerance::tolerances;
use super::{Only, Options};
use crate::model::{Channel, Clip, Interpolation, Model, MorphId, NodeId, PartId, Track};

/// The error allowed along a chain of joints, as a share of the model's size: where a spline has to become straight
/// lines, and in a compact file.
const EXACT_SHARE: f32 = 5e-5;
const COMPACT_SHARE: f32 = 1e-3;
/// The most that rounding to 16 bits turns a rotation. It is only done where the tolerance is at least half of this.
const ROUNDING_RAD: f32 = 6.1e-5;
/// About what the JSON of one more accessor takes.
const ACCESSOR_BYTES: usize = 110;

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
    /// These two have an entry for each property of a pose.
    tolerances: Vec<f32>,
    /// Whether its channels are written. One that stays at rest still counts in a layer, so it goes only if all do.
    needed: Vec<bool>,
}

pub(super) fn write(model: &Model, options: &Options, scene: &mut Scene<'_>, buffer: &mut Buffer) -> Vec<Value> {
    let writer = Writer::new(model, options.compact);
    let animation = |clip: &Clip| {
        let mut curves = writer.curves(clip, &scene.carriers);
        let empty = curves.is_empty();
        if empty {
            let (node, rest) = scene.any_node();
            curves.push(Curve::new(node, "translation", &[Track::new(Interpolation::Linear, [(0.0, rest)])]));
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
            ("keepsName", json!(options.only == Some(Only::Clips))),
        ]);
        json!({"name": clip.name, "channels": channels, "samplers": samplers, "extras": extras})
    };
    model.clips.iter().map(animation).collect()
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, compact: bool) -> Self {
        let tolerances = tolerances(model, if compact { COMPACT_SHARE } else { EXACT_SHARE });
        let mut needed = vec![!compact; tolerances.len()];
        for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
            let (property, rest) = (model.property(channel), |node: &NodeId| model.nodes[node.0].rest);
            needed[property] = needed[property]
                || !match channel {
                    Channel::Translation(node, track) => holds(track, rest(node).translation, tolerances[property]),
                    Channel::Rotation(node, track) => holds(track, rest(node).rotation, tolerances[property]),
                    Channel::Scale(node, track) => holds(track, rest(node).scale, tolerances[property]),
                    Channel::Morph(..) => false,
                };
        }
        Self { model, compact, tolerances, needed }
    }

    fn curves(&self, clip: &Clip, carriers: &[Option<NodeId>]) -> Vec<Curve> {
        // Of two channels on one property, the later wins.
        let keyed: BTreeMap<usize, &Channel> = clip.channels.iter().map(|it| (self.model.property(it), it)).collect();
        let (mut curves, mut morphs) = (Vec::new(), BTreeMap::<PartId, Vec<_>>::new());
        for (property, channel) in keyed.into_iter().filter(|&(property, _)| self.needed[property]) {
            let tolerance = self.tolerances[property];
            match channel {
                Channel::Translation(node, track) => {
                    curves.push(Curve::new(*node, "translation", &[self.restated(track, clip, tolerance, 12)]));
                }
                Channel::Scale(node, track) => {
                    curves.push(Curve::new(*node, "scale", &[self.restated(track, clip, tolerance, 12)]));
                }
                Channel::Rotation(node, track) => {
                    let curve = Curve::new(*node, "rotation", &[self.restated(track, clip, tolerance, 8)]);
                    let may_round = self.compact && 2.0 * tolerance >= ROUNDING_RAD;
                    curves.push(Curve { rounded: may_round && curve.interpolation != Interpolation::Cubic, ..curve });
                }
                Channel::Morph(MorphId { part, target }, track) => {
                    morphs.entry(*part).or_default().push((*target, self.restated(track, clip, tolerance, usize::MAX)));
                }
            }
        }
        let weights = |(part, keyed): (PartId, Vec<_>)| {
            Some(Curve::new(carriers[part.0]?, "weights", &self.weights(part, &keyed, clip.duration_s)))
        };
        curves.extend(morphs.into_iter().filter_map(weights));
        curves
    }

    /// Tracks usually share their times, so thinning pays only if it saves more than a list of its own takes.
    fn restated<T: Key>(&self, track: &Track<T>, clip: &Clip, tolerance: f32, key_bytes: usize) -> Track<T> {
        let whole = with_valid_times(track, clip.duration_s, tolerance / 2.0);
        if !self.compact {
            return whole;
        }
        let thin = thinned(&whole, tolerance);
        let (kept, dropped) = (thin.times().len(), whole.times().len() - thin.times().len());
        if kept == 1 || dropped.saturating_mul(key_bytes) > 4 * kept + ACCESSOR_BYTES { thin } else { whole }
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
