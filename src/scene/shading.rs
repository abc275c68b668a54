//! What the surface's colour shows. The shader and the legend both read their colours from here.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::shapes::BoneShapes;
use crate::model::{NodeId, Palette};

/// In the order of the constants in `shaders/shading.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum ShadingMode {
    #[default]
    Material,
    Weights,
    Joints,
    Influences,
    Stretch,
    LimitError,
    Normals,
    Checker,
    /// Only a comparison has this, so it is not among [`Self::ALL`].
    Distance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shading {
    pub mode: ShadingMode,
    pub wireframe: bool,
    pub see_through: bool,
}

/// A value, its sRGB colour and its label in the legend.
pub(crate) struct Stop(pub f32, pub [u8; 3], pub &'static str);

/// Colours for a quantity. Between stops they are mixed, and beyond the ends they are held.
pub(crate) struct Ramp {
    /// The colour of exactly 0, where "none" has to stand apart from "very little".
    pub zero: Option<[u8; 3]>,
    /// Rising, and at most [`Ramp::MOST_STOPS`].
    pub stops: &'static [Stop],
    /// Whether only the stops' own values occur.
    pub stepped: bool,
}

impl Ramp {
    pub const MOST_STOPS: usize = 9;
}

const GREY: [u8; 3] = [190; 3];
/// Lightness rises all the way, so the order survives any colour blindness.
const HEAT: [[u8; 3]; 5] = [[40, 20, 130], [126, 20, 164], [204, 70, 120], [248, 150, 64], [244, 244, 40]];

const WEIGHTS: Ramp = Ramp {
    zero: Some(GREY),
    stops: &[
        Stop(0.0, HEAT[0], ">0"),
        Stop(0.25, HEAT[1], "0.25"),
        Stop(0.5, HEAT[2], "0.5"),
        Stop(0.75, HEAT[3], "0.75"),
        Stop(1.0, HEAT[4], "1"),
    ],
    stepped: false,
};

/// Blue within the four that most engines allow, and warm beyond.
const INFLUENCES: Ramp = Ramp {
    zero: None,
    stops: &[
        Stop(0.0, [16, 16, 16], "0"),
        Stop(1.0, [36, 66, 160], "1"),
        Stop(2.0, [54, 124, 210], "2"),
        Stop(3.0, [120, 184, 236], "3"),
        Stop(4.0, [214, 234, 248], "4"),
        Stop(5.0, [252, 220, 80], "5"),
        Stop(6.0, [246, 160, 40], "6"),
        Stop(7.0, [220, 96, 20], "7"),
        Stop(8.0, [160, 30, 20], "8+"),
    ],
    stepped: true,
};

const STRETCH: Ramp = Ramp {
    zero: None,
    stops: &[
        Stop(0.5, [30, 70, 180], "0.5×"),
        Stop(0.8, [120, 176, 230], "0.8×"),
        Stop(1.0, [226, 226, 226], "1×"),
        Stop(1.25, [250, 180, 90], "1.25×"),
        Stop(2.0, [190, 40, 16], "2×"),
    ],
    stepped: false,
};

/// In shares of [`BoneShapes::size`].
const LIMIT_ERROR: Ramp = Ramp {
    zero: Some(GREY),
    stops: &[
        Stop(0.0, HEAT[0], ">0"),
        Stop(0.0003, HEAT[1], "0.03%"),
        Stop(0.001, HEAT[2], "0.1%"),
        Stop(0.003, HEAT[3], "0.3%"),
        Stop(0.01, HEAT[4], "1%"),
    ],
    stepped: false,
};

/// In shares of the model's size.
const DISTANCE: Ramp = Ramp {
    zero: Some(GREY),
    stops: &[
        Stop(0.001, HEAT[0], "0.1%"),
        Stop(0.003, HEAT[1], "0.3%"),
        Stop(0.01, HEAT[2], "1%"),
        Stop(0.03, HEAT[3], "3%"),
        Stop(0.1, HEAT[4], "10%"),
    ],
    stepped: false,
};

/// Samples of `normal / 2 + 0.5`, for the legend.
const NORMALS: Ramp = Ramp {
    zero: None,
    stops: &[
        Stop(0.0, [255, 128, 128], "+X"),
        Stop(1.0, [0, 128, 128], "-X"),
        Stop(2.0, [128, 255, 128], "+Y"),
        Stop(3.0, [128, 0, 128], "-Y"),
        Stop(4.0, [128, 128, 255], "+Z"),
        Stop(5.0, [128, 128, 0], "-Z"),
    ],
    stepped: true,
};

impl ShadingMode {
    pub const ALL: [Self; 8] = [
        Self::Material,
        Self::Weights,
        Self::Joints,
        Self::Influences,
        Self::Stretch,
        Self::LimitError,
        Self::Normals,
        Self::Checker,
    ];

    /// Its word on the command line, its name in the window, and what it shows.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            Self::Material => ["material", "Material", "The model's own colours and textures"],
            Self::Weights => ["weights", "Weights", "How much each vertex follows the selected joint"],
            Self::Joints => ["joints", "Joint colours", "A colour for each joint, mixed by weight"],
            Self::Influences => ["influences", "Influences", "Joints for each vertex"],
            Self::Stretch => ["stretch", "Stretch", "Length against the bind pose"],
            Self::LimitError => ["limit-error", "4-weight error", "Shift with only 4 weights, of the model's size"],
            Self::Normals => ["normals", "Normals", "Where the normal points"],
            Self::Distance => ["distance", "Distance", "Distance from the old version"],
            Self::Checker => ["uv", "UV checker", "A chequered pattern in place of the texture"],
        }
    }

    /// Goes round at the ends.
    pub fn step(self, by: isize) -> Self {
        Self::ALL[(self as isize + by).rem_euclid(Self::ALL.len() as isize) as usize]
    }

    pub fn ramp(self) -> Option<&'static Ramp> {
        match self {
            Self::Weights => Some(&WEIGHTS),
            Self::Influences => Some(&INFLUENCES),
            Self::Stretch => Some(&STRETCH),
            Self::LimitError => Some(&LIMIT_ERROR),
            Self::Distance => Some(&DISTANCE),
            Self::Normals => Some(&NORMALS),
            Self::Material | Self::Joints | Self::Checker => None,
        }
    }
}

/// What a mode needs to know of the rig. A mode leaves empty what it does not use.
pub(crate) struct ShadingInputs {
    /// For each palette slot, what the shader mixes by weight: an sRGB colour, and 1 if it is the selected joint's.
    pub slots: Vec<Vec4>,
    pub bind: Option<Palette>,
    pub model_size: f32,
    pub distances: Option<Arc<[Vec<f32>]>>,
}

impl ShadingInputs {
    pub(super) fn new(mode: ShadingMode, shapes: &BoneShapes, selected: Option<NodeId>) -> Self {
        let slot = |&node: &NodeId| {
            let joint = shapes.nearest_joint(node);
            let chosen = selected.is_some_and(|it| it == node || Some(it) == joint);
            joint.map_or(Vec3::from(GREY.map(f32::from)) / 255.0, joint_color).extend(f32::from(chosen))
        };
        let by_joint = matches!(mode, ShadingMode::Weights | ShadingMode::Joints);
        Self {
            slots: if by_joint { shapes.slot_nodes.iter().map(slot).collect() } else { Vec::new() },
            bind: (mode == ShadingMode::Stretch).then(|| shapes.bind.clone()),
            model_size: shapes.size,
            distances: None,
        }
    }
}

/// Steps of the golden angle keep the hues of joints that are near in the tree far apart, and three levels of
/// lightness take turns.
fn joint_color(joint: NodeId) -> Vec3 {
    let hue = (joint.0 as f64 * 0.381_966).fract() as f32;
    let pure = (((hue + Vec3::new(0.0, 2.0, 1.0) / 3.0).fract() * 6.0 - 3.0).abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
    let (darkest, lightest) = [(0.2, 1.0), (0.56, 1.0), (0.12, 0.68)][joint.0 % 3];
    darkest + pure * (lightest - darkest)
}
