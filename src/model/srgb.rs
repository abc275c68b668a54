//! Decodes the sRGB transfer curve, in which files and screens give their colours.

use glam::Vec4;

/// One channel, from 0 to 1.
pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Red, green and blue. Alpha is linear already, and stays as it is.
pub(crate) fn linear_from_srgba(color: Vec4) -> Vec4 {
    color.truncate().map(linear_from_srgb).extend(color.w)
}
