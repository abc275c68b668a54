//! How an edit moves a clip's moments, which is what markers follow.

use super::sides::other_side;

/// Times this near to the ends of what is kept count as within it.
const SLACK_S: f64 = 1e-4;

/// A time `t` of the clip before becomes `t * stretch + shift_s`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub stretch: f64,
    pub shift_s: f64,
    /// The first and the last time of the clip before that are still in it.
    pub kept_s: [f64; 2],
    pub swaps_sides: bool,
}

impl Timing {
    pub const SAME: Self =
        Self { stretch: 1.0, shift_s: 0.0, kept_s: [f64::NEG_INFINITY, f64::INFINITY], swaps_sides: false };

    pub fn after(self, before_s: f64) -> f64 {
        before_s * self.stretch + self.shift_s
    }

    pub fn before(self, after_s: f64) -> f64 {
        (after_s - self.shift_s) / self.stretch
    }

    /// This edit and then `next`, as one.
    pub fn then(self, next: Self) -> Self {
        let [one, other] = next.kept_s.map(|time_s| self.before(time_s));
        Self {
            stretch: self.stretch * next.stretch,
            shift_s: next.after(self.shift_s),
            kept_s: [self.kept_s[0].max(one.min(other)), self.kept_s[1].min(one.max(other))],
            swaps_sides: self.swaps_sides != next.swaps_sides,
        }
    }

    /// A marker's name on the other side of the edit, in either direction.
    pub fn name(self, name: &str) -> String {
        if self.swaps_sides { other_side(name) } else { name.to_owned() }
    }

    /// What becomes of a marker in a clip that lasted `duration_s`; `None` if its moment is cut away.
    pub fn marker(self, name: &str, time_s: f64, duration_s: f32) -> Option<(String, f64)> {
        if self == Self::SAME {
            return Some((name.to_owned(), time_s));
        }
        let time_s = time_s.min(duration_s.into());
        let is_kept = (self.kept_s[0] - SLACK_S..=self.kept_s[1] + SLACK_S).contains(&time_s);
        is_kept.then(|| (self.name(name), self.after(time_s).max(0.0)))
    }
}
