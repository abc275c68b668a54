//! Clips as animations.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};

use super::buffer::{Buffer, Data, Usage};
use super::controls::{Keyed, can_point_to};
use super::json::{number, object, own_extras};
use super::kept::with_plain;
use super::keys::{Key, corner_times, distinct, holds, resampled, thinned_channel, valid_channel};
use super::material::Looks;
use super::scene::Scene;
use super::thin::Thinner;
use super::tolerance::tolerances;
use super::{Contents, Error, Only};
use crate::anim::humanoid::frame_count;
use crate::model::{
    Budget, Channel, Clip, Control, Interpolation, MaterialId, MaterialProperty, Model, MorphId, NodeId, PartId, Track,
};

/// The error allowed along a chain of joints, as a share of the model's size: where a spline has to become straight
/// lines, and in a compact file.
const EXACT_SHARE: f32 = 5e-5;
const COMPACT_SHARE: f32 = 1e-3;
/// The most that rounding to 16 bits turns a rotation. It is only done where the tolerance is at least half of this.
const ROUNDING_RAD: f32 = 6.1e-5;

/// What a channel drives.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    /// With the path that core glTF gives it.
    Node(NodeId, &'static str),
    Visibility(NodeId),
    /// By the material's index in the file.
    Material(usize, MaterialProperty),
}

impl Target {
    fn json(&self) -> Value {
        let pointer = match self {
            Self::Node(node, path) => return json!({"node": node.0, "path": path}),
            Self::Visibility(node) => format!("/nodes/{}/extensions/KHR_node_visibility/visible", node.0),
            Self::Material(index, property) => format!("/materials/{index}/{}", property.gltf_path()),
        };
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
    }
}

/// A channel and its sampler.
struct Curve {
    target: Target,
    /// How many of a model's channels it stands for.
    channel_count: usize,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// A row for each key, or for a spline three: the slope in, the value and the slope out.
    rows: Vec<f32>,
    rounded: bool,
}

impl Curve {
    /// From tracks with the same times and interpolation.
    fn new<T: Key>(target: Target, tracks: &[Track<T>]) -> Self {
        let (interpolation, times, mut rows) = (tracks[0].interpolation(), tracks[0].times().to_vec(), Vec::new());
        for key in 0..times.len() {
            let slopes = |side: usize| tracks.iter().filter_map(move |it| Some(it.tangents().get(key)?[side]));
            let values = tracks.iter().map(|track| track.values()[key]);
            slopes(0).chain(values).chain(slopes(1)).for_each(|value| value.append_to(&mut rows));
        }
        Self { target, channel_count: tracks.len(), interpolation, times, rows, rounded: false }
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
        let output = match self.target {
            Target::Node(_, "rotation") if self.rounded => Data::signed_shares(4, &self.rows),
            Target::Node(_, "rotation") => Data::floats(4, &self.rows),
            Target::Node(_, "weights") => Data::floats(1, &self.rows),
            Target::Node(..) => Data::floats(3, &self.rows),
            Target::Visibility(_) => Data::integers(1, &Vec::from_iter(self.rows.iter().map(|&it| it as u32)), 1),
            Target::Material(_, property) => Data::floats(property.width(), &self.rows),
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
    looks: &'a Looks,
    keyed: &'a Keyed,
    compact: bool,
    /// One for each property of a pose.
    tolerances: Vec<f32>,
    /// A channel that holds the rest pose, for each property whose channels are written. One that stays at rest still counts
    /// in a layer, so it goes only if all do.
    needed: BTreeMap<usize, Channel>,
    thinner: Option<Thinner<'a>>,
}

pub(super) fn write(
    model: &Model,
    contents: &Contents,
    looks: &Looks,
    keyed: &Keyed,
    scene: &mut Scene<'_>,
    buffer: &mut Buffer,
    budget: &Budget,
) -> Result<Vec<Value>, Error> {
    let clips = || contents.clips.iter().map(|clip| &model.clips[clip.0]);
    for clip in clips() {
        budget.spend("morphs times keys", joined_keys(model, clip), 4)?;
        if contents.tolerance.is_some() {
            budget.spend_waiting("frames to thin", frame_count(clip, model.nodes.len()), 400 * model.nodes.len())?;
        }
    }
    let writer = Writer::new(model, contents, looks, keyed);
    let animation = |clip: &Clip| {
        let mut curves = writer.curves(clip, &scene.carriers);
        let padding = if contents.pads_clips { writer.padding(&curves, &scene.carriers) } else { Vec::new() };
        budget.spend("clips times the channels that they lack", padding.len(), 1600)?;
        let padded_channels: usize = padding.iter().map(|it| it.channel_count).sum();
        curves.extend(padding);
        let empty = curves.is_empty();
        if empty {
            let (node, rest) = scene.any_node();
            curves.push(Curve::new(Target::Node(node, "translation"), &[held(rest)]));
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
            channels.push(json!({"sampler": sampler, "target": curve.target.json()}));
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
        let own = json!({"name": clip.name, "channels": channels, "samplers": samplers, "extras": extras});
        Ok(with_plain(own, &clip.kept))
    };
    clips().map(animation).collect()
}

/// How many morph keys a clip comes to, once all of a part's morphs have the same times.
fn joined_keys(model: &Model, clip: &Clip) -> usize {
    let mut times: HashMap<PartId, HashSet<u32>> = HashMap::new();
    for channel in &clip.channels {
        if let Channel::Morph(morph, track) = channel {
            times.entry(morph.part).or_default().extend(track.times().iter().map(|time_s| time_s.to_bits()));
        }
    }
    times.iter().map(|(part, times)| times.len() * model.parts[part.0].morph_weights.len()).sum()
}

fn held<T: Key>(value: T) -> Track<T> {
    Track::new(Interpolation::Linear, [(0.0, value)])
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, contents: &Contents, looks: &'a Looks, keyed: &'a Keyed) -> Self {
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
                Channel::Control(control, _) => {
                    (false, Channel::Control(*control, held(model.control_at_rest(*control))))
                }
            };
            needed.extend((!(compact && stays)).then_some((property, at_rest)));
        }
        Self {
            model,
            looks,
            keyed,
            compact,
            tolerances,
            needed,
            thinner: contents.tolerance.map(|share| Thinner::new(model, share)),
        }
    }

    fn curves(&self, clip: &Clip, carriers: &[Option<NodeId>]) -> Vec<Curve> {
        // Of two channels on one property, the later wins.
        let mut keyed: BTreeMap<usize, &Channel> =
            clip.channels.iter().map(|it| (self.model.property(it), it)).collect();
        keyed.retain(|property, _| self.needed.contains_key(property));
        let tolerance = |channel: &Channel| self.tolerances[self.model.property(channel)];
        // Unless they are thinned together, each is restated only as its turn comes, so a long clip is not held once more.
        let whole = keyed.into_values().map(|it| valid_channel(it, clip.duration_s, tolerance(it) / 2.0));
        let (channels, may_round): (Box<dyn Iterator<Item = Channel>>, bool) = match &self.thinner {
            Some(thinner) => {
                let (channels, may_round) = thinner.thin(clip, whole.collect(), self.compact);
                (Box::new(channels.into_iter()), may_round)
            }
            None if self.compact => (Box::new(whole.map(|it| thinned_channel(&it, tolerance(&it)))), true),
            None => (Box::new(whole), false),
        };
        let rounds =
            |channel: &Channel| may_round && (self.thinner.is_some() || 2.0 * tolerance(channel) >= ROUNDING_RAD);
        self.curves_of(channels, rounds, clip.duration_s, carriers)
    }

    /// What a clip with these curves lacks of what any clip keys. An engine would leave that as the last clip did.
    fn padding(&self, curves: &[Curve], carriers: &[Option<NodeId>]) -> Vec<Curve> {
        let keyed: HashSet<&Target> = curves.iter().map(|curve| &curve.target).collect();
        let mut all = self.curves_of(self.needed.values().cloned(), |_| false, 0.0, carriers);
        all.retain(|curve| !keyed.contains(&curve.target));
        all
    }

    fn curves_of(
        &self,
        channels: impl Iterator<Item = Channel>,
        rounds: impl Fn(&Channel) -> bool,
        duration_s: f32,
        carriers: &[Option<NodeId>],
    ) -> Vec<Curve> {
        let (mut curves, mut morphs) = (Vec::new(), BTreeMap::<PartId, Vec<_>>::new());
        let mut of_materials = BTreeMap::<(MaterialId, MaterialProperty), Vec<_>>::new();
        for channel in channels {
            let may_round = rounds(&channel);
            match channel {
                Channel::Translation(node, track) => {
                    curves.push(Curve::new(Target::Node(node, "translation"), &[track]))
                }
                Channel::Scale(node, track) => curves.push(Curve::new(Target::Node(node, "scale"), &[track])),
                Channel::Rotation(node, track) => {
                    let rounded = may_round && track.interpolation() != Interpolation::Cubic;
                    curves.push(Curve { rounded, ..Curve::new(Target::Node(node, "rotation"), &[track]) });
                }
                Channel::Morph(MorphId { part, target }, track) => {
                    morphs.entry(part).or_default().push((target, track))
                }
                Channel::Control(Control::Visibility(node), track) => {
                    let steps = resampled(&track, Interpolation::Step, track.times());
                    curves.push(Curve::new(Target::Visibility(node), &[steps]));
                }
                Channel::Control(Control::Material(material, number), track) => {
                    of_materials.entry((material, number.property)).or_default().push((number.component, track))
                }
                // Flattening has put these into what they drive, in every clip that is written.
                Channel::Control(..) => {}
            }
        }
        let weights = |(part, keyed): (PartId, Vec<_>)| {
            let tracks = self.joined(&self.model.parts[part.0].morph_weights, &keyed, duration_s);
            Some(Curve::new(Target::Node(carriers[part.0]?, "weights"), &tracks))
        };
        curves.extend(morphs.into_iter().filter_map(weights));
        curves.extend(
            of_materials.into_iter().filter_map(|((id, it), keyed)| self.material_curve(id, it, &keyed, duration_s)),
        );
        curves
    }

    fn material_curve(
        &self,
        id: MaterialId,
        property: MaterialProperty,
        keyed: &[(usize, Track<f32>)],
        duration_s: f32,
    ) -> Option<Curve> {
        let index = self.looks.material_index(id).filter(|_| can_point_to(self.model, id, property))?;
        let material = &self.model.materials[id.0];
        let at_rest = property.numbers().map(|number| material.number(number)).collect::<Option<Vec<f32>>>()?;
        let mut curve = Curve::new(Target::Material(index, property), &self.joined(&at_rest, keyed, duration_s));
        if property == MaterialProperty::Emissive {
            let strength = self.keyed.emissive_strength(id, material.emissive);
            curve.rows.iter_mut().for_each(|value| *value /= strength);
        }
        Some(curve)
    }

    /// glTF keys all of a part's morphs or a colour's components together, so each gets a track, and all get the same times.
    fn joined(&self, at_rest: &[f32], keyed: &[(usize, Track<f32>)], duration_s: f32) -> Vec<Track<f32>> {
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
        let mut all: Vec<Track<f32>> = at_rest.iter().copied().map(still).collect();
        for (target, track) in keyed {
            let as_it_is = same_keys && track.times().len() > 1;
            all[*target] = if as_it_is { track.clone() } else { resampled(track, interpolation, &times) };
        }
        all
    }
}
