//! Position keys in other units than the skeleton.

use super::rig::{CheckedSkeleton, keyed_at};
use super::words::number;
use crate::model::{Channel, Clip, Finding, NodeId, Severity, counted};

/// How many of each make a metre.
pub(crate) const UNITS: [(f32, &str); 3] = [(100.0, "centimetres"), (1000.0, "millimetres"), (39.37, "inches")];

/// How a joint's keyed offsets compare with its offset at rest.
pub(crate) struct Bone {
    pub node: NodeId,
    /// Keyed length over rest length, at the key where they are most alike.
    pub ratio: f32,
    /// The same difference in model space.
    off: f32,
    /// Whether the keys keep the bone's direction and one length, as they do when only the unit is wrong.
    pub steady: bool,
}

impl Bone {
    /// `None` unless the channel moves a joint that has a length to compare with.
    pub fn of(rig: &CheckedSkeleton<'_>, channel: &Channel) -> Option<Self> {
        let Channel::Translation(node, track) = channel else { return None };
        let rest = rig.model.nodes[node.0].rest.translation;
        let length = rig.in_model(*node, rest).length();
        if !(rig.is_joint[node.0] && rig.shows[node.0] && length > 0.005 * rig.size) {
            return None;
        }
        let ratios = track.values().iter().map(|key| key.length() / rest.length());
        let (least, most) = ratios.fold((f32::INFINITY, 0.0f32), |(least, most), it| (least.min(it), most.max(it)));
        let ratio = 1.0f32.max(least).min(most);
        let aligned = || track.values().iter().all(|key| key.dot(rest) > 0.95 * key.length() * rest.length());
        Some(Self { node: *node, ratio, off: (ratio - 1.0).abs() * length, steady: most < 1.1 * least && aligned() })
    }

    /// Whether any two units are so far apart. A root that is keyed at its parent's origin is merely placed there.
    fn is_plausible(&self) -> bool {
        self.ratio > 1e-4
    }

    fn beyond(&self, factor: f32) -> bool {
        self.ratio > factor || (self.ratio > 0.0 && self.ratio < 1.0 / factor)
    }
}

/// The bones whose keys in a clip do not fit the skeleton, and whether that is so of most bones.
pub(crate) fn misfits(rig: &CheckedSkeleton<'_>, clip: &Clip) -> (Vec<Bone>, bool) {
    let mut bones: Vec<Bone> = clip.channels.iter().filter_map(|channel| Bone::of(rig, channel)).collect();
    let limbs = || bones.iter().filter(|it| !rig.carries[it.node.0]);
    let resized = |it: &Bone| it.steady && it.beyond(2.0);
    let most_resized = 2 * limbs().filter(|it| resized(it)).count() > limbs().count();
    // A root may be anywhere, and a prop may be thrown, so on their own they must be off by far more.
    bones.retain(|it| match rig.carries[it.node.0] {
        true if most_resized => it.beyond(2.0),
        true => {
            it.beyond(25.0)
                && it.is_plausible()
                && (it.off > 3.0 * rig.size || (it.ratio < 1.0 && it.off > 0.15 * rig.size))
        }
        false => {
            (most_resized && resized(it)) || (it.beyond(8.0) && (it.steady || (it.ratio > 1.0 && it.off > rig.size)))
        }
    });
    (bones, most_resized)
}

pub(super) fn scale_mismatches(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.grouped(rig.in_clips(|id, clip| {
        let (wrong, most_resized) = misfits(rig, clip);
        let (worst, count) = (wrong.iter().max_by(|a, b| a.off.total_cmp(&b.off))?, wrong.len());
        let unit = UNITS.iter().find(|it| ((worst.ratio.ln().abs() - f32::ln(it.0)).abs()) < 0.2);
        let hint = unit.map_or(String::new(), |(_, unit)| match worst.ratio > 1.0 {
            true => format!(" That suggests keys in {unit} on a skeleton in metres."),
            false => format!(" That suggests keys in metres on a skeleton in {unit}."),
        });
        let message = format!(
            "In \"{}\", the position keys of {} do not fit the skeleton: {} is {} times as far from its parent as at rest.{hint}",
            clip.name,
            counted(count, "joint"),
            rig.node(worst.node),
            number(worst.ratio),
        );
        let broken = worst.beyond(8.0) && (most_resized || worst.off > 3.0 * rig.size);
        let severity = if broken { Severity::Error } else { Severity::Warning };
        let finding = Finding::new("scale-mismatch", severity, message);
        Some((worst.off, finding.at(keyed_at(Some(worst.node), id, 0.0)).times(count)))
    }))
}
