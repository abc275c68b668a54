//! The joints, morphs and controls whose keys differ between two clips.
//!
//! Each is compared relative to its parent, so what hangs below a changed joint is not blamed. It has changed only if it
//! differs in every view: as it is keyed, as a change from its rest pose, and as that change looks in model space. So
//! another rest pose, other axes and other units are no change of motion.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{Quat, Vec3};

use super::curves::{Curve, widest_gap};
use super::parts::PairedPart;
use super::versions::Versions;
use super::views::{View, Viewpoint, combined};
use crate::check::rig::{CheckedSkeleton, degrees};
use crate::check::words::number;
use crate::model::{Channel, Clip, Control, Interpolation, MorphId, NodeId, Place, Track, Transform, Value};

/// A morph's weight may differ by this much through rounding alone.
const MORPH_TOLERANCE: f32 = 0.01;

/// How the old clip is laid on the new one's clock: its time `t` is at `t * stretch + shift_s` there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Alignment {
    pub stretch: f32,
    pub shift_s: f32,
}

impl Alignment {
    pub const SAME: Self = Self { stretch: 1.0, shift_s: 0.0 };
}

/// One joint or morph that moves otherwise.
pub(super) struct Difference {
    /// With the time at which it differs most, but with no clip.
    pub place: Place,
    /// Such as `"hips"` or `the morph "smile"`.
    pub subject: String,
    /// Such as "turns up to 8° otherwise".
    pub what: String,
    /// How far that moves anything.
    pub amount: f32,
}

/// A clip's tracks, by what they drive, on the new clip's clock.
struct Tracks<'a> {
    rig: &'a CheckedSkeleton<'a>,
    alignment: Alignment,
    translations: HashMap<NodeId, &'a Track<Vec3>>,
    rotations: HashMap<NodeId, &'a Track<Quat>>,
    scales: HashMap<NodeId, &'a Track<Vec3>>,
    morphs: HashMap<MorphId, &'a Track<f32>>,
    /// By name.
    controls: BTreeMap<String, (Control, &'a Track<f32>)>,
}

impl<'a> Tracks<'a> {
    fn new(rig: &'a CheckedSkeleton<'a>, clip: &'a Clip, alignment: Alignment) -> Self {
        let (translations, rotations, scales, morphs, controls) = Default::default();
        let mut tracks = Self { rig, alignment, translations, rotations, scales, morphs, controls };
        for channel in &clip.channels {
            match channel {
                Channel::Translation(node, track) => _ = tracks.translations.insert(*node, track),
                Channel::Rotation(node, track) => _ = tracks.rotations.insert(*node, track),
                Channel::Scale(node, track) => _ = tracks.scales.insert(*node, track),
                Channel::Morph(morph, track) => _ = tracks.morphs.insert(*morph, track),
                Channel::Control(it, track) => _ = tracks.controls.insert(rig.model.control_name(*it), (*it, track)),
            }
        }
        tracks
    }

    fn value<T: Value>(&self, track: Option<&&Track<T>>, at_rest: T, time_s: f32) -> T {
        // Just after it, so that rounding never takes a step's key for the one before.
        let own_s = (time_s - self.alignment.shift_s) / self.alignment.stretch;
        track
            .map_or(at_rest, |track| track.sample(if self.alignment == Alignment::SAME { own_s } else { own_s + 1e-5 }))
    }

    fn aligned(&self, times: impl IntoIterator<Item = &'a [f32]>) -> Vec<f32> {
        let Alignment { stretch, shift_s } = self.alignment;
        let mut all: Vec<f32> = times.into_iter().flatten().map(|time_s| time_s * stretch + shift_s).collect();
        all.sort_by(f32::total_cmp);
        all.dedup();
        all
    }

    /// The keys of a node's translation, rotation and scale.
    fn keys_of(&self, node: &NodeId) -> [Keys<'a>; 3] {
        [Keys::of(self.translations.get(node)), Keys::of(self.rotations.get(node)), Keys::of(self.scales.get(node))]
    }

    /// Properties that are not `wanted` are left at rest.
    fn local(&self, chain: &[NodeId], wanted: [bool; 3], time_s: f32) -> Transform {
        combined(chain, |node| {
            let mut local = self.rig.model.nodes[node.0].rest;
            if wanted[0] {
                local.translation = self.value(self.translations.get(&node), local.translation, time_s);
            }
            if wanted[1] {
                local.rotation = self.value(self.rotations.get(&node), local.rotation, time_s).normalize();
            }
            if wanted[2] {
                local.scale = self.value(self.scales.get(&node), local.scale, time_s);
            }
            local
        })
    }
}

/// When a track has to be looked at.
#[derive(Clone, Copy)]
struct Keys<'a> {
    /// Only the first, if all its keys are the same.
    times: &'a [f32],
    is_straight: bool,
}

impl<'a> Keys<'a> {
    fn of<T: Value + PartialEq>(track: Option<&&'a Track<T>>) -> Self {
        let Some(track) = track else { return Self { times: &[], is_straight: true } };
        let is_still =
            track.interpolation() != Interpolation::Cubic && track.values().iter().all(|it| *it == track.values()[0]);
        let times = if is_still { &track.times()[..1] } else { track.times() };
        Self { times, is_straight: is_still || track.interpolation() == Interpolation::Linear }
    }
}

fn is_same<T: Value + PartialEq>(old: Option<&&Track<T>>, new: Option<&&Track<T>>) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return old.is_none() && new.is_none() };
    (old.interpolation(), old.times(), old.values(), old.tangents())
        == (new.interpolation(), new.times(), new.values(), new.tangents())
}

struct Clips<'a> {
    versions: &'a Versions<'a>,
    tracks: [Tracks<'a>; 2],
    /// The time that both have.
    span_s: [f32; 2],
}

/// The largest first.
pub(super) fn differences(
    versions: &Versions<'_>,
    parts: &[PairedPart],
    [old, new]: [&Clip; 2],
    alignment: Alignment,
) -> Vec<Difference> {
    let tracks = [Tracks::new(&versions.old, old, alignment), Tracks::new(&versions.new, new, Alignment::SAME)];
    let end_s = new.duration_s.min(old.duration_s * alignment.stretch + alignment.shift_s);
    // Sampling at a rate that the end does not fall on smears the last frame over it.
    let is_exact = old.frame_rate == new.frame_rate || (old.duration_s - new.duration_s).abs() < 1e-3;
    let smear_s = if is_exact { 0.0 } else { old.frame_rate.min(new.frame_rate).recip() };
    let span_s = [alignment.shift_s.max(0.0), (end_s - smear_s).max(0.5 * end_s)];
    let clips = Clips { versions, tracks, span_s };
    let joints = versions
        .node_pairs()
        .into_iter()
        .filter(|&pair| !versions.is_reparented(pair))
        .filter_map(|pair| clips.of_joint(pair));
    let has_morph_keys = clips.tracks.iter().any(|it| !it.morphs.is_empty());
    let morphs = parts.iter().filter(|_| has_morph_keys).flat_map(|part| {
        let ids = |(old, new): (usize, usize)| {
            [MorphId { part: part.old, target: old }, MorphId { part: part.new, target: new }]
        };
        Vec::from_iter(part.morphs.all().into_iter().filter_map(|targets| clips.of_morph(ids(targets), part.unit)))
    });
    let controls: BTreeSet<&String> = clips.tracks.iter().flat_map(|it| it.controls.keys()).collect();
    let controls = controls.into_iter().filter_map(|name| clips.of_control(name));
    let mut all: Vec<Difference> = joints.chain(morphs).chain(controls).collect();
    all.sort_by(|a, b| b.amount.total_cmp(&a.amount));
    all
}

impl Clips<'_> {
    fn of_joint(&self, pair @ [from, node]: [NodeId; 2]) -> Option<Difference> {
        let versions = self.versions;
        if !(versions.new.is_joint[node.0] || versions.new.shows[node.0] || versions.old.is_joint[from.0]) {
            return None;
        }
        let ([old, new], chains) = (&self.tracks, versions.chains(pair));
        let is_alone = chains.iter().all(|chain| chain.len() == 1);
        let is_kept = [
            is_same(old.translations.get(&from), new.translations.get(&node)),
            is_same(old.rotations.get(&from), new.rotations.get(&node)),
            is_same(old.scales.get(&from), new.scales.get(&node)),
        ];
        // The gap of one property (0 to 2: translation, rotation, scale) in the view where it is least.
        // `None` if any view shows none.
        let gap = |property: usize, distance: &dyn Fn(Transform, Transform) -> f32| {
            if is_alone && is_kept[property] && old.alignment == Alignment::SAME {
                return None;
            }
            let wanted = [0, 1, 2].map(|it| !is_alone || it == property);
            let keys: [Vec<Keys<'_>>; 2] = [0, 1].map(|side| {
                let each = chains[side].iter().flat_map(|it| self.tracks[side].keys_of(it).into_iter().zip(wanted));
                each.filter(|it| it.1).map(|it| it.0).collect()
            });
            let times = [0, 1].map(|side| self.tracks[side].aligned(keys[side].iter().map(|it| it.times)));
            let is_straight = keys.iter().flatten().all(|it| it.is_straight);
            let mut least: Option<(f32, f32)> = None;
            for viewpoint in Viewpoint::ALL.into_iter().filter(|_| times.iter().any(|it| !it.is_empty())) {
                let [before, after] = [0, 1].map(|side| {
                    let (seen, tracks, chain) =
                        (View::new(versions, pair, side, viewpoint), &self.tracks[side], &chains[side]);
                    move |time_s: f32| seen.of(tracks.local(chain, wanted, time_s))
                });
                let curves =
                    [Curve { times: &times[0], value_at: &before }, Curve { times: &times[1], value_at: &after }];
                let found = widest_gap(curves, is_straight, self.span_s, versions.tolerance(), distance)?;
                least = least.filter(|it| it.0 <= 1.01 * found.0).or(Some(found));
            }
            least
        };
        let lever = versions.lever(node);
        let found = [
            gap(0, &|a, b| a.translation.distance(b.translation))
                .map(|it| (it, format!("lies up to {} elsewhere", versions.new.length(it.0)))),
            gap(1, &|a, b| lever * degrees(a.rotation, b.rotation).to_radians())
                .map(|it| (it, format!("is turned up to {}° otherwise", number((it.0 / lever).to_degrees())))),
            gap(2, &|a, b| lever * (a.scale - b.scale).abs().max_element())
                .map(|it| (it, format!("is up to {}% larger or smaller", number(100.0 * it.0 / lever)))),
        ];
        let ((amount, time_s), what) = found.into_iter().flatten().max_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        Some(Difference {
            place: Place { time_s: Some(time_s), ..Place::of_node(node) },
            subject: versions.new.node(node),
            what,
            amount,
        })
    }

    /// How far apart two tracks of plain numbers get, and when.
    fn scalar_gap(&self, tracks: [Option<&&Track<f32>>; 2], at_rest: [f32; 2]) -> Option<(f32, f32)> {
        if is_same(tracks[0], tracks[1]) && (tracks[0].is_none() || self.tracks[0].alignment == Alignment::SAME) {
            return None;
        }
        let keys = tracks.map(Keys::of);
        let times = [0, 1].map(|side| self.tracks[side].aligned([keys[side].times]));
        let [before, after] =
            [0, 1].map(|side| move |time_s: f32| self.tracks[side].value(tracks[side], at_rest[side], time_s));
        let curves = [Curve { times: &times[0], value_at: &before }, Curve { times: &times[1], value_at: &after }];
        widest_gap(curves, keys.iter().all(|it| it.is_straight), self.span_s, MORPH_TOLERANCE, &|a, b| (a - b).abs())
    }

    /// A side that does not key it is taken to rest as the other does.
    fn of_control(&self, name: &str) -> Option<Difference> {
        let keyed = [0, 1].map(|side| self.tracks[side].controls.get(name));
        let at_rest =
            [1, 0].into_iter().find_map(|side| Some(self.tracks[side].rig.model.control_at_rest(keyed[side]?.0)))?;
        let (gap, time_s) = self.scalar_gap(keyed.map(|it| it.map(|(_, track)| track)), [at_rest; 2])?;
        let (place, what) =
            (Place { time_s: Some(time_s), ..Place::default() }, format!("is up to {} apart", number(gap)));
        Some(Difference { place, subject: format!("\"{name}\""), what, amount: 0.0 })
    }

    fn of_morph(&self, ids: [MorphId; 2], unit: f32) -> Option<Difference> {
        let tracks = [0, 1].map(|side| self.tracks[side].morphs.get(&ids[side]));
        let at_rest =
            [0, 1].map(|side| self.tracks[side].rig.model.parts[ids[side].part.0].morph_weights[ids[side].target]);
        let (gap, time_s) = self.scalar_gap(tracks, at_rest)?;
        let morph = &self.versions.new.model.mesh_of(ids[1].part).morphs[ids[1].target];
        let farthest = morph.deltas.iter().max_by(|a, b| a.position.length().total_cmp(&b.position.length()));
        Some(Difference {
            place: Place {
                time_s: Some(time_s),
                vertex: farthest.map(|it| it.vertex as usize),
                ..Place::of_part(ids[1].part)
            },
            subject: format!("the morph \"{}\"", morph.name),
            what: format!("has a weight up to {} apart", number(gap)),
            amount: gap * unit * farthest.map_or(0.0, |it| it.position.length()),
        })
    }
}
