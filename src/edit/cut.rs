//! A range of a clip's frames, as a clip of its own.

use crate::model::Clip;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum CutError {
    #[error("a cut needs a name")]
    Unnamed,
    #[error("there is already a clip \"{name}\"")]
    NameTaken { name: String },
    #[error("frames {first} to {last} are not a range within \"{clip}\", 0 to {end}")]
    OutOfRange { clip: String, first: f64, last: f64, end: f64 },
}

/// Whether [`cut`] would succeed, at no cost.
pub(crate) fn check_cut(source: &Clip, name: &str, [first, last]: [f64; 2]) -> Result<(), CutError> {
    let end = (f64::from(source.duration_s) * f64::from(source.frame_rate) - 0.01).ceil().max(0.0);
    if name.trim().is_empty() {
        Err(CutError::Unnamed)
    } else if 0.0 <= first && first <= last && last <= end {
        Ok(())
    } else {
        Err(CutError::OutOfRange { clip: source.name.clone(), first, last, end })
    }
}

/// The clip from the first of `frames` to the last, which plays exactly as they do.
pub(crate) fn cut(source: &Clip, name: &str, frames: [f64; 2]) -> Result<Clip, CutError> {
    check_cut(source, name, frames)?;
    let [from_s, to_s] = frames.map(|frame| (frame / f64::from(source.frame_rate)) as f32);
    Ok(source.cut(name, from_s, to_s))
}
