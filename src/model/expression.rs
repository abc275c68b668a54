//! An avatar's expressions and gaze, and how they become morph weights and material values.

use super::{Control, MaterialId, MaterialNumber, Model, MorphId, NodeId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Expression {
    /// Unique. A VRM 0 preset has its name in VRM 1, so that one animation suits both.
    pub name: String,
    /// Whether it is either off or in full.
    pub is_binary: bool,
    /// What it does to the expressions of each of [`GROUPS`].
    pub overrides: [Override; 3],
    /// What it adds to each morph's weight.
    pub morphs: Vec<(MorphId, f32)>,
    /// What each number is when it shows in full.
    pub material_targets: Vec<(MaterialId, MaterialNumber, f32)>,
}

/// The expressions that others can hold back: the mouth, blinking and the gaze.
const GROUPS: [&[&str]; 3] = [
    &["aa", "ih", "ou", "ee", "oh"],
    &["blink", "blinkLeft", "blinkRight"],
    &["lookUp", "lookDown", "lookLeft", "lookRight"],
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Override {
    #[default]
    None,
    /// Any weight at all turns them off.
    Block,
    /// They fade as it rises.
    Blend,
}

/// How the eyes follow the gaze.
#[derive(Clone, Debug)]
pub(crate) struct Gaze {
    /// Left and right. With neither, the `look…` expressions show the gaze.
    pub eyes: [Option<NodeId>; 2],
    /// Towards the nose. Expressions use `outward` for both sides.
    pub inward: GazeRange,
    pub outward: GazeRange,
    pub down: GazeRange,
    pub up: GazeRange,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GazeRange {
    /// A gaze beyond this moves the eyes no further.
    pub most_degrees: f32,
    /// What it comes to there: an eye's turn in degrees, or an expression's weight.
    pub output: f32,
}

impl GazeRange {
    /// 0 for a gaze the other way.
    pub fn map(self, degrees: f32) -> f32 {
        (degrees / self.most_degrees.max(1e-3)).clamp(0.0, 1.0) * self.output
    }
}

impl Expression {
    fn group(&self) -> Option<usize> {
        GROUPS.iter().position(|group| group.contains(&self.name.as_str()))
    }
}

impl Model {
    /// Adds what a pose's expressions come to to its other scalars, and leaves the expressions and the gaze at 0.
    pub(crate) fn apply_expressions(&self, scalars: &mut [f32]) {
        let expressions = &self.avatar.expressions;
        if expressions.is_empty() && self.avatar.gaze.is_none() {
            return;
        }
        // The sliders come first among the controls, in the order of `Avatar::sliders`.
        let first = self.morph_starts[self.parts.len()];
        let gaze_slot = first + expressions.len();
        let [yaw, pitch] =
            [0, 1].map(|at| self.avatar.gaze.as_ref().map_or(0.0, |_| std::mem::take(&mut scalars[gaze_slot + at])));

        let mut held_back = [0.0f32; 3];
        for (expression, weight) in expressions.iter().zip(&mut scalars[first..]) {
            *weight += match (self.avatar.gaze.as_ref().filter(|it| it.eyes == [None; 2]), expression.name.as_str()) {
                (Some(gaze), "lookLeft") => gaze.outward.map(yaw),
                (Some(gaze), "lookRight") => gaze.outward.map(-yaw),
                (Some(gaze), "lookDown") => gaze.down.map(pitch),
                (Some(gaze), "lookUp") => gaze.up.map(-pitch),
                _ => 0.0,
            };
            *weight = if expression.is_binary { f32::from(*weight > 0.5) } else { weight.clamp(0.0, 1.0) };
            for group in (0..GROUPS.len()).filter(|&group| *weight > 0.0 && Some(group) != expression.group()) {
                held_back[group] += match expression.overrides[group] {
                    Override::None => 0.0,
                    Override::Block => 1.0,
                    Override::Blend => *weight,
                };
            }
        }

        for (index, expression) in expressions.iter().enumerate() {
            let given = std::mem::take(&mut scalars[first + index]);
            if given == 0.0 {
                continue;
            }
            let held_back = expression.group().map_or(0.0, |group| held_back[group].min(1.0));
            let weight = if expression.is_binary && held_back > 0.0 { 0.0 } else { given * (1.0 - held_back) };
            for &(morph, amount) in &expression.morphs {
                scalars[self.morph_slot(morph)] += weight * amount;
            }
            for &(material, number, target) in &expression.material_targets {
                let slot = self.control_slot(Control::Material(material, number));
                scalars[slot] += weight * (target - self.rest.scalars[slot]);
            }
        }
    }
}
