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
        }
    }
}

impl Layout {
    pub fn sizes(&self) -> [f32; 5] {
        [self.left_width, self.right_width, self.clips_height, self.mix_height, self.curves_height]
    }
}
