//! Named ranges of frames, cut out of longer clips.

use std::sync::Arc;

use super::{Error, find_clip};
use crate::import::Builder;
use crate::model::{Clip, Model, escape_controls};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cut {
    pub name: String,
    /// The name of the clip that it is cut from, which may be an earlier cut.
    pub clip: String,
    /// The first and the last.
    pub frames: [f64; 2],
}

impl Cut {
    /// The clip to cut from, or why this cannot be made in this model.
    pub fn source<'a>(&self, model: &'a Model) -> Result<&'a Clip, String> {
        let source = &model.clips[find_clip(model, &self.clip)?.0];
        let ([first, last], rate) = (self.frames, f64::from(source.frame_rate));
        let end = (f64::from(source.duration_s) * rate - 0.01).ceil().max(0.0);
        if self.name.trim().is_empty() {
            return Err("a cut needs a name".to_owned());
        }
        if model.find_clip(&self.name).is_some() {
            return Err(escape_controls(&format!("there is already a clip \"{}\"", self.name)));
        }
        if !(0.0 <= first && first <= last && last <= end) {
            return Err(escape_controls(&format!(
                "frames {first} to {last} are not a range within \"{}\", 0 to {end}",
                self.clip
            )));
        }
        Ok(source)
    }
}

/// The model with the cuts after its own clips, and those that could be made. `refused` hears of the others.
pub(super) fn apply(
    model: Arc<Model>,
    cuts: &[Cut],
    mut refused: impl FnMut(usize, String),
) -> Result<(Arc<Model>, Vec<Cut>), Error> {
    if cuts.is_empty() {
        return Ok((model, Vec::new()));
    }
    let (mut model, mut made) = (Arc::unwrap_or_clone(model), Vec::new());
    for (index, cut) in cuts.iter().enumerate() {
        match cut.source(&model) {
            Ok(source) => {
                let [from_s, to_s] = cut.frames.map(|frame| (frame / f64::from(source.frame_rate)) as f32);
                model.clips.push(source.cut(&cut.name, from_s, to_s));
                made.push(cut.clone());
            }
            Err(cause) => refused(index, cause),
        }
    }
    Ok((Arc::new(Builder::from(model).build()?), made))
}
