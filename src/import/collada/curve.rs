//! The keys of one channel, and the values between them.

use std::rc::Rc;

use super::parse::source::Source;

/// How a curve gets from a key to the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    Step,
    Linear,
    Bezier,
    Hermite,
}

pub struct Key {
    pub time_s: f64,
    /// Where its values and tangents are.
    pub row: usize,
    pub span: Span,
}

pub struct Curve {
    /// In order of time.
    pub keys: Vec<Key>,
    /// How many numbers a key has.
    pub width: usize,
    pub values: Rc<Source>,
    /// In and out. For each number a row has a time and a value or, as in version 1.4.0, only a value.
    pub tangents: Option<[Rc<Source>; 2]>,
    /// Whether the file had the keys in order.
    pub was_sorted: bool,
}

impl Curve {
    pub fn value(&self, key: &Key) -> &[f32] {
        &self.values.values()[key.row * self.width..][..self.width]
    }

    /// The keys on either side of a time. They are the same key wherever the curve is held at, or passes through, one.
    pub fn around(&self, time_s: f64) -> (&Key, &Key) {
        let next = self.keys.partition_point(|key| key.time_s <= time_s);
        let from = &self.keys[next.saturating_sub(1)];
        let moving = from.time_s < time_s && from.span != Span::Step;
        (from, self.keys.get(next).filter(|_| moving).unwrap_or(from))
    }

    /// Writes as many of the curve's numbers as fit. Outside its keys, it holds the nearest.
    pub fn sample(&self, time_s: f64, out: &mut [f32]) {
        let (from, to) = self.around(time_s);
        let ends = self.value(from).iter().zip(self.value(to));
        for (column, (slot, (&a, &b))) in out.iter_mut().zip(ends).enumerate() {
            *slot =
                if from.row == to.row { a } else { self.between([from, to], [a, b].map(f64::from), column, time_s) };
        }
    }

    fn between(&self, [from, to]: [&Key; 2], [a, b]: [f64; 2], column: usize, time_s: f64) -> f32 {
        let gap_s = to.time_s - from.time_s;
        let share = (time_s - from.time_s) / gap_s;
        let Some([ins, outs]) = self.tangents.as_ref().filter(|_| from.span != Span::Linear) else {
            return (a + (b - a) * share) as f32;
        };
        // A control point, as a share of the gap and a value. `side` is 1 when leaving a key and -1 when arriving.
        let control = |source: &Source, key: &Key, value: f64, side: f64| {
            let (row, third_s) = (source.row(key.row), key.time_s + side * gap_s / 3.0);
            let paired = source.width > self.width;
            let (x, y) =
                if paired { (Some(f64::from(row[2 * column])), row[2 * column + 1]) } else { (None, row[column]) };
            let (time_s, value) = match from.span {
                Span::Hermite => (x.map(|x| key.time_s + side * x / 3.0), value + side * f64::from(y) / 3.0),
                _ => (x, f64::from(y)),
            };
            (((time_s.unwrap_or(third_s) - from.time_s) / gap_s).clamp(0.0, 1.0), value)
        };
        let (leave, arrive) = (control(outs, from, a, 1.0), control(ins, to, b, -1.0));
        bezier([a, leave.1, arrive.1, b], solve([0.0, leave.0, arrive.0, 1.0], share)) as f32
    }
}

fn bezier([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let u = 1.0 - t;
    u * u * (u * a + 3.0 * t * b) + t * t * (3.0 * u * c + t * d)
}

/// Where a Bezier that rises from 0 to 1 reaches `wanted`: Newton's method, halving whenever that leaves the bracket.
fn solve(controls: [f64; 4], wanted: f64) -> f64 {
    let [_, b, c, _] = controls;
    let (mut low, mut high, mut t) = (0.0, 1.0, wanted);
    for _ in 0..32 {
        let miss = bezier(controls, t) - wanted;
        if miss.abs() < 1e-7 {
            break;
        }
        if miss < 0.0 {
            low = t
        } else {
            high = t
        }
        let u = 1.0 - t;
        let next = t - miss / (3.0 * (u * u * b + 2.0 * u * t * (c - b) + t * t * (1.0 - c)));
        t = if low < next && next < high { next } else { f64::midpoint(low, high) };
    }
    t
}
