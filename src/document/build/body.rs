//! The second stage: the first file's model, with the meshes of those added files that bring theirs, and the helpers that their clips need.

use std::ops::Range;
use std::sync::Arc;

use super::built::Work;
use super::imports::Imported;
use crate::anim::match_nodes;
use crate::document::error::Error;
use crate::import::Builder;
use crate::model::{Finding, Model, Severity};

/// It comes before any clips are bound, so that those can drive the joints and morphs that the meshes bring. Later
/// stages change only clips, so the GPU's copy of a body lasts as long as it does.
#[derive(Debug)]
pub(super) struct Body {
    pub model: Arc<Model>,
    /// The models that it is made of, and the parts that each gave.
    pieces: Vec<(Arc<Model>, Range<usize>)>,
    /// The added models whose clips scale a joint unevenly, for which it has the helpers.
    stretching: Vec<Arc<Model>>,
}

impl Body {
    /// `known` itself, if that is made of the same models.
    pub fn of(files: &[Imported<'_>], known: Option<&Arc<Self>>, work: &mut Work) -> Result<Arc<Self>, Error> {
        let used: Vec<&Imported<'_>> =
            files.iter().zip(giving_meshes(files)).filter(|it| it.1).map(|it| it.0).collect();
        let models = || used.iter().map(|file| Arc::as_ptr(&file.model));
        let by_name = files[1..].iter().filter(|file| file.file.retarget.is_none()).map(|file| &file.model);
        let stretching: Vec<Arc<Model>> = by_name.filter(|it| !it.stretched_helpers().is_empty()).cloned().collect();
        if let Some(known) = known
            && known.pieces.iter().map(|it| Arc::as_ptr(&it.0)).eq(models())
            && known.stretching.iter().map(Arc::as_ptr).eq(stretching.iter().map(Arc::as_ptr))
        {
            return Ok(known.clone());
        }
        let mut model = used[0].model.clone();
        let mut pieces = vec![(model.clone(), 0..model.parts.len())];
        for file in &used[1..] {
            let (first_part, matches) = (model.parts.len(), match_nodes(&model, &file.model));
            let mut builder = Builder::from(Arc::unwrap_or_clone(model));
            builder.attach(&file.model, &matches);
            if !file.model.skins.is_empty() && matches.iter().all(Option::is_none) {
                let title = file.file.origin.title();
                let message = format!("No joint of {title} is in the model, so its meshes do not follow it.");
                builder.findings.push(Finding::new("unbound-channel", Severity::Warning, message));
            }
            model = Arc::new(builder.build()?);
            pieces.push((file.model.clone(), first_part..model.parts.len()));
            work.attachments += 1;
        }
        for source in &stretching {
            let matches = match_nodes(&model, source);
            if source.stretched_helpers().iter().any(|helper| matches[helper.0].is_none()) {
                let mut builder = Builder::from(Arc::unwrap_or_clone(model));
                builder.add_stretch_helpers(source, &matches);
                model = Arc::new(builder.build()?);
            }
        }
        Ok(Arc::new(Self { model, pieces, stretching }))
    }

    /// For each of the files that it was made for, the parts that it gave.
    pub fn parts_of(&self, files: &[Imported<'_>]) -> Vec<Range<usize>> {
        let mut ranges = self.pieces.iter().map(|(_, parts)| parts.clone());
        giving_meshes(files)
            .into_iter()
            .map(|gives| gives.then(|| ranges.next()).flatten().unwrap_or_default())
            .collect()
    }
}

/// The first file does, and those that the user attached. So does the first with a mesh, if there is none before it.
fn giving_meshes(files: &[Imported<'_>]) -> Vec<bool> {
    let mut has_mesh = false;
    let gives = |(index, Imported { file, model, .. }): (usize, &Imported<'_>)| {
        let gives = index == 0 || (!model.parts.is_empty() && (file.attach || (!has_mesh && model.has_surface())));
        has_mesh |= gives && model.has_surface();
        gives
    };
    files.iter().enumerate().map(gives).collect()
}
