//! Numbers that look random, and are the same on every run.

use rigscope::glam::Vec3;

pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64, trial: usize) -> Self {
        Self((seed << 32 | trial as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 20) as f32 / (1 << 20) as f32
    }

    pub fn direction(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0))).normalize_or(Vec3::X)
    }

    pub fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}
