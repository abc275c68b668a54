//! Animation sets and their keys.

use super::tokens::{Child, Tokens};
use crate::import::{Error, Progress};

#[derive(Default)]
pub struct AnimationSet {
    pub name: String,
    /// The last `AnimTicksPerSecond` before it.
    pub tick_rate: Option<f64>,
    pub animations: Vec<Animation>,
}

pub struct Animation {
    /// The name of the frame that it moves; empty if it gives none.
    pub frame: String,
    /// None is empty.
    pub tracks: Vec<Keys>,
}

pub struct Keys {
    /// Finite, and one for each value.
    pub ticks: Vec<f64>,
    pub values: Values,
}

pub enum Values {
    /// As w, x, y, z.
    Rotations(Vec<[f32; 4]>),
    Scales(Vec<[f32; 3]>),
    Positions(Vec<[f32; 3]>),
    Matrices(Vec<[f32; 16]>),
}

impl AnimationSet {
    pub fn tracks(&self) -> impl Iterator<Item = &Keys> {
        self.animations.iter().flat_map(|animation| &animation.tracks)
    }
}

/// `None` for a rate that no clip could play at, such as 0.
pub fn tick_rate<'a>(tokens: &mut impl Tokens<'a>) -> Result<Option<f64>, Error> {
    let rate = tokens.number()?;
    tokens.close()?;
    Ok((rate.is_finite() && rate > 0.0).then_some(rate))
}

pub fn set<'a>(
    tokens: &mut impl Tokens<'a>,
    name: String,
    rate_so_far: Option<f64>,
    progress: &Progress,
) -> Result<AnimationSet, Error> {
    let mut set = AnimationSet { name, tick_rate: rate_so_far, animations: Vec::new() };
    while let Some(child) = tokens.child()? {
        progress.report("Parsing", progress.stage().1)?;
        match child {
            Child::Object(kind, _) if kind.is("Animation") => set.animations.push(animation(tokens)?),
            Child::Object(kind, _) if kind.is("AnimTicksPerSecond") => {
                set.tick_rate = tick_rate(tokens)?.or(set.tick_rate);
            }
            Child::Object(..) => tokens.close()?,
            Child::Reference(_) => {}
        }
    }
    Ok(set)
}

pub fn animation<'a>(tokens: &mut impl Tokens<'a>) -> Result<Animation, Error> {
    let mut animation = Animation { frame: String::new(), tracks: Vec::new() };
    while let Some(child) = tokens.child()? {
        match child {
            Child::Reference(name) => animation.frame = name,
            Child::Object(kind, _) => {
                if kind.is("AnimationKey") {
                    animation.tracks.extend(Some(keys(tokens)?).filter(|keys| !keys.ticks.is_empty()));
                }
                tokens.close()?;
            }
        }
    }
    Ok(animation)
}

fn keys<'a>(tokens: &mut impl Tokens<'a>) -> Result<Keys, Error> {
    let mut ticks = Vec::new();
    let values = match tokens.integer()? {
        0 => Values::Rotations(values(tokens, &mut ticks)?),
        1 => Values::Scales(values(tokens, &mut ticks)?),
        2 => Values::Positions(values(tokens, &mut ticks)?),
        // The documentation says 3, and exporters write 4.
        3 | 4 => Values::Matrices(values(tokens, &mut ticks)?),
        other => return Err(tokens.fault(format!("keys are of type {other}, and the types are 0 to 4"))),
    };
    Ok(Keys { ticks, values })
}

fn values<'a, const N: usize>(tokens: &mut impl Tokens<'a>, ticks: &mut Vec<f64>) -> Result<Vec<[f32; N]>, Error> {
    const DWORD_RANGE: f64 = (1u64 << 32) as f64;
    tokens.list(N + 2, "keys", |tokens| {
        let tick = tokens.number()?;
        if !(-DWORD_RANGE..DWORD_RANGE).contains(&tick) {
            return Err(tokens.fault(format!("a key is at tick {tick:?}, which does not fit in 32 bits")));
        }
        // The field is unsigned, so a key before time 0 wraps round.
        ticks.push(if tick >= DWORD_RANGE / 2.0 { tick - DWORD_RANGE } else { tick });
        match tokens.integer()? {
            count if count as usize == N => tokens.floats(),
            count => Err(tokens.fault(format!("a key has {count} values, and its type takes {N}"))),
        }
    })
}
