//! The parts of a humanoid that two skeletons are matched by.

use crate::anim::bind::names::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Hips,
    /// Where the arms branch off. The joints between it and the hips need no roles.
    Chest,
    Head,
    Limb(Side, Bone),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bone {
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
    /// An index into [`FINGERS`]. It stands for the first joint, and those below follow in order.
    Finger(usize),
}

pub(crate) const SIDES: [Side; 2] = [Side::Left, Side::Right];
pub(crate) const ARM: [Bone; 3] = [Bone::UpperArm, Bone::LowerArm, Bone::Hand];
pub(crate) const LEG: [Bone; 3] = [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot];
pub(crate) const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];

impl Role {
    /// Each after its parent.
    pub fn all() -> impl Iterator<Item = Self> {
        let bones = [Bone::Shoulder].into_iter().chain(ARM).chain(LEG).chain([Bone::Toes]);
        let bones = bones.chain((0..FINGERS.len()).map(Bone::Finger));
        let limbs = bones.flat_map(|bone| SIDES.map(|side| Self::Limb(side, bone)));
        [Self::Hips, Self::Chest, Self::Head].into_iter().chain(limbs)
    }

    /// Such as `left-upper-arm`.
    pub fn name(self) -> String {
        let (side, bone) = match self {
            Self::Hips => return "hips".to_owned(),
            Self::Chest => return "chest".to_owned(),
            Self::Head => return "head".to_owned(),
            Self::Limb(side, bone) => (side.word(), bone),
        };
        let bone = match bone {
            Bone::Shoulder => "shoulder",
            Bone::UpperArm => "upper-arm",
            Bone::LowerArm => "lower-arm",
            Bone::Hand => "hand",
            Bone::UpperLeg => "upper-leg",
            Bone::LowerLeg => "lower-leg",
            Bone::Foot => "foot",
            Bone::Toes => "toes",
            Bone::Finger(finger) => FINGERS[finger],
        };
        format!("{side}-{bone}")
    }

    /// The same part on the other side.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Limb(side, bone) => Self::Limb(side.other(), bone),
            trunk => trunk,
        }
    }

    /// The part of the body that it is in, such as "left arm".
    pub fn region(self) -> String {
        let Self::Limb(side, bone) = self else { return "trunk".to_owned() };
        let limb = if LEG.contains(&bone) || bone == Bone::Toes { "leg" } else { "arm" };
        format!("{} {limb}", side.word())
    }

    pub fn parent(self) -> Option<Self> {
        let Self::Limb(side, bone) = self else {
            return [(Self::Chest, Self::Hips), (Self::Head, Self::Chest)]
                .iter()
                .find(|it| it.0 == self)
                .map(|it| it.1);
        };
        let above = match bone {
            Bone::Shoulder => return Some(Self::Chest),
            Bone::UpperLeg => return Some(Self::Hips),
            Bone::UpperArm => Bone::Shoulder,
            Bone::LowerArm => Bone::UpperArm,
            Bone::Hand => Bone::LowerArm,
            Bone::LowerLeg => Bone::UpperLeg,
            Bone::Foot => Bone::LowerLeg,
            Bone::Toes => Bone::Foot,
            Bone::Finger(_) => Bone::Hand,
        };
        Some(Self::Limb(side, above))
    }

    /// For the long bones of arms and legs, the joint that they point at.
    pub fn aim(self) -> Option<Self> {
        let Self::Limb(side, bone) = self else { return None };
        let pair = [ARM, LEG].into_iter().flat_map(|[a, b, c]| [(a, b), (b, c)]).find(|pair| pair.0 == bone)?;
        Some(Self::Limb(side, pair.1))
    }
}
