//! Phong and Lambert materials in physical terms. They are never metal.

use glam::Vec3;

/// The roughness of a surface with no highlight.
pub(super) const MATTE: f32 = 0.9;

/// A faint highlight counts as a broad one, since every physical surface mirrors the same share of light.
pub(super) fn roughness(exponent: f32, specular: Vec3) -> f32 {
    // Walter and others, 2007: the lobe's width, which is the square of roughness.
    let glossy = (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25).clamp(0.3, MATTE);
    let strength = 4.0 * specular.max_element();
    if strength > 0.0 { MATTE + (glossy - MATTE) * strength.min(1.0) } else { MATTE }
}

/// Old files use emission to lift their shadows, which would wash them out under real lighting. So it only counts where
/// it outshines the base colour, and that is white under a texture.
pub(super) fn glow(emission: Vec3, base: Vec3) -> Vec3 {
    let emission = emission.clamp(Vec3::ZERO, Vec3::ONE);
    if emission.max_element() > base.max_element() { emission } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_highlight_sets_roughness_and_only_a_true_glow_is_kept() {
        // 2 / 32 is 0.5 to the fourth.
        for (exponent, specular, wanted) in
            [(30.0, 1.0, 0.5), (30.0, 0.125, 0.7), (30.0, 0.0, 0.9), (f32::NAN, 1.0, 0.9)]
        {
            assert!((roughness(exponent, Vec3::splat(specular)) - wanted).abs() < 1e-6);
        }
        assert_eq!(glow(Vec3::splat(0.5), Vec3::X), Vec3::ZERO);
        assert_eq!(glow(Vec3::Y, Vec3::splat(0.1)), Vec3::Y);
    }
}
