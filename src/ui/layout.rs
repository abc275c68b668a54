//! The sizes and choices that are remembered between runs.

use serde::{Deserialize, Serialize};

/// Sizes are in points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    pub(super) left_width: f32,
    pub(super) right_width: f32,
    pub(super) clips_height: f32,
    pub(super) mix_height: f32,
    pub(super) curves_height: f32,
    pub(super) ruler_in_seconds: bool,
    pub light_theme: bool,
    /// The panels that are out of the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    folded: Vec<Side>,
    /// Whether the model has the whole window. It is not remembered, so a run never starts with no controls.
    #[serde(skip)]
    pub(super) is_bare: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            left_width: 250.0,
            right_width: 280.0,
            clips_height: 270.0,
            mix_height: 220.0,
            curves_height: 240.0,
            ruler_in_seconds: false,
            light_theme: false,
            folded: Vec::new(),
            is_bare: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Left,
    Bottom,
    Right,
}

impl Layout {
    pub(super) fn is_open(&self, side: Side) -> bool {
        !self.is_bare && !self.folded.contains(&side)
    }

    pub(super) fn set_open(&mut self, side: Side, open: bool) {
        self.folded.retain(|&other| other != side);
        self.folded.extend((!open).then_some(side));
        self.is_bare &= !open;
    }

    pub fn sizes(&self) -> [f32; 5] {
        [self.left_width, self.right_width, self.clips_height, self.mix_height, self.curves_height]
    }
}
