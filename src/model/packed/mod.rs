//! A clip in the compact form that plays, made from its source keys on first use.

mod deviation;
mod exact;
mod leverage;
mod pack;
mod small;
#[cfg(test)]
mod tests;
mod timeline;

#[cfg(feature = "app")]
pub(crate) use deviation::PackingCost;
use exact::ExactTracks;
use fearless_simd::{Level, dispatch};
use glam::Vec4;
pub(crate) use leverage::Leverage;
use small::SmallTracks;
use timeline::Timeline;

use super::{Channel, Clip, ClipId, Model, NodeSet, Pose};

/// The form in which a model's clips play. A seek costs the same anywhere in either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packing {
    /// Every key, with rotations good to 1e-4 rad. It is the fastest.
    #[default]
    Exact,
    /// As few bits as keep every joint, and the points a little way around it, within 1/25,000 of the skeleton's size.
    /// A clip that this would not shrink stays exact.
    Small,
}

#[derive(Clone, Debug)]
pub(crate) struct PackedClip {
    /// A bit for each of a pose's properties: whether the clip keys it.
    keyed: Box<[u64]>,
    /// The properties of nodes that it takes away from rest.
    pub moved: NodeSet,
    /// The tracks that never change, but for those at rest.
    constants: Box<[(u32, [f32; 4])]>,
    timelines: Box<[Timeline]>,
    linear: LinearTracks,
    /// Steps, splines, morph weights and controls, which are read from the source. Their `first` is the channel's index.
    others: Box<[Slot]>,
}

/// The translations, rotations and scales that move, and are interpolated linearly.
#[derive(Clone, Debug)]
enum LinearTracks {
    Exact(ExactTracks),
    Small(SmallTracks),
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    property: u32,
    timeline: u32,
    /// Where its keys start, counted in keys.
    first: u32,
}

impl Model {
    /// The same model, whose clips play from another form. Each is packed on first use. Poses and palettes suit both.
    #[must_use]
    pub fn with_packing(mut self, packing: Packing) -> Self {
        if std::mem::replace(&mut self.packing, packing) != packing {
            self.packed.fill_with(Default::default);
        }
        self
    }

    #[inline]
    pub(crate) fn packed(&self, clip: ClipId) -> &PackedClip {
        self.packed[clip.0].get_or_init(|| pack::pack(self, &self.clips[clip.0], self.packing))
    }

    /// Of the clips that have been packed so far.
    #[cfg(feature = "app")]
    pub(crate) fn packed_bytes(&self) -> usize {
        self.packed.iter().zip(&self.clips).filter_map(|(packed, clip)| Some(packed.get()?.bytes(clip))).sum()
    }

    /// A pose has three properties for each node, and then one for each morph weight and control.
    pub(crate) fn property(&self, channel: &Channel) -> usize {
        match channel {
            Channel::Translation(node, _) => 3 * node.0,
            Channel::Rotation(node, _) => 3 * node.0 + 1,
            Channel::Scale(node, _) => 3 * node.0 + 2,
            Channel::Morph(morph, _) => 3 * self.nodes.len() + self.morph_slot(*morph),
            Channel::Control(control, _) => 3 * self.nodes.len() + self.control_slot(*control),
        }
    }

    /// Sets `pose` to a clip at a time within it. What the clip does not key is at rest.
    #[inline]
    pub(crate) fn sample(&self, clip: ClipId, time_s: f32, pose: &mut Pose) {
        self.packed(clip).sample(self, &self.clips[clip.0], time_s, pose);
    }

    /// The same for a pose that is this clip already, at some other time.
    #[inline]
    pub(crate) fn resample(&self, clip: ClipId, time_s: f32, pose: &mut Pose) {
        self.packed(clip).write_moving(self, &self.clips[clip.0], time_s, pose);
    }
}

impl PackedClip {
    #[inline]
    pub fn keys(&self, property: usize) -> bool {
        self.keyed[property / 64] >> (property % 64) & 1 == 1
    }

    fn sample(&self, model: &Model, source: &Clip, time_s: f32, pose: &mut Pose) {
        pose.reset(model);
        for &(property, value) in &self.constants {
            pose.set_property(property as usize, Vec4::from(value));
        }
        self.write_moving(model, source, time_s, pose);
    }

    fn write_moving(&self, model: &Model, source: &Clip, time_s: f32, pose: &mut Pose) {
        let (timelines, locals) = (&*self.timelines, &mut pose.locals[..]);
        match &self.linear {
            LinearTracks::Exact(it) => dispatch!(Level::new(), simd => it.write(simd, timelines, time_s, locals)),
            LinearTracks::Small(it) => dispatch!(Level::new(), simd => it.write(simd, time_s, locals)),
        }
        for slot in &self.others {
            let passed = self.timelines[slot.timeline as usize].passed(time_s);
            source.channels[slot.first as usize].write_after(model, passed, time_s, pose);
        }
    }

    /// All that playing it reads, which includes the source keys of steps, splines, morph weights and controls.
    pub fn bytes(&self, source: &Clip) -> usize {
        let source_keys = self.others.iter().map(|slot| match &source.channels[slot.first as usize] {
            Channel::Translation(_, it) | Channel::Scale(_, it) => {
                size_of_val(it.values()) + size_of_val(it.tangents())
            }
            Channel::Rotation(_, it) => size_of_val(it.values()) + size_of_val(it.tangents()),
            Channel::Morph(_, it) | Channel::Control(_, it) => size_of_val(it.values()) + size_of_val(it.tangents()),
        });
        let own = [
            size_of::<Self>(),
            size_of_val(&*self.keyed),
            size_of_val(self.moved.blocks()),
            size_of_val(&*self.constants),
            size_of_val(&*self.others),
            match &self.linear {
                LinearTracks::Exact(tracks) => tracks.bytes(),
                LinearTracks::Small(tracks) => tracks.bytes(),
            },
        ];
        own.into_iter().chain(source_keys).chain(self.timelines.iter().map(Timeline::bytes)).sum()
    }
}
