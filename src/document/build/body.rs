//! The second stage: the first file's model, with the meshes of those added files that bring theirs, and the helpers that their clips need.

use std::ops::Range;
use std::sync::Arc;

use super::built::Work;
use super::imports::Imported;
use crate::anim::match_nodes;
use crate::document::error::Error;
use crate::document::keys::{Keyed, Keys};
use crate::document::recipe::Prop;
use crate::import::Builder;
use crate::model::{Finding, Model, NodeId, Severity};

/// It comes before any clips are bound, so that those can drive the joints and morphs that the meshes bring. Later
/// stages change only clips, so the GPU's copy of a body lasts as long as it does.
#[derive(Debug)]
pub(super) struct Body {
    pub model: Arc<Model>,
    /// The models that it is made of, and the parts that each gave.
    pieces: Vec<(Arc<Model>, Range<usize>)>,
    /// For each of those, how it is hung if it is a prop.
    props: Vec<Option<Prop>>,
    /// The added models whose clips scale a joint unevenly, for which it has the helpers.
    stretching: Vec<Arc<Model>>,
}

impl Body {
    /// `known` itself, if that is made of the same models.
    pub fn of(files: &[Imported<'_>], known: Option<&Arc<Self>>, work: &mut Work) -> Result<Arc<Self>, Error> {
        let used: Vec<&Imported<'_>> =
            files.iter().zip(giving_meshes(files)).filter(|it| it.1).map(|it| it.0).collect();
        let models = || used.iter().map(|file| Arc::as_ptr(&file.model));
        let by_name =
            files[1..].iter().filter(|it| it.file.retarget.is_none() && it.file.prop.is_none()).map(|file| &file.model);
        let stretching: Vec<Arc<Model>> = by_name.filter(|it| !it.stretched_helpers().is_empty()).cloned().collect();
        let props: Vec<Option<Prop>> = used.iter().map(|it| it.file.prop.clone()).collect();
        if let Some(known) = known
            && known.props == props
            && known.pieces.iter().map(|it| Arc::as_ptr(&it.0)).eq(models())
            && known.stretching.iter().map(Arc::as_ptr).eq(stretching.iter().map(Arc::as_ptr))
        {
            return Ok(known.clone());
        }
        let mut model = used[0].model.clone();
        let mut pieces = vec![(model.clone(), 0..model.parts.len())];
        if used.len() > 1 {
            let mut builder = Builder::of(Arc::unwrap_or_clone(model));
            for file in &used[1..] {
                let (first_part, skeleton) = (builder.parts.len(), Arc::new(builder.skeleton()?));
                match &file.file.prop {
                    Some(prop) => hang(&mut builder, &skeleton, file, prop),
                    None => attach(&mut builder, &skeleton, file),
                }
                pieces.push((file.model.clone(), first_part..builder.parts.len()));
                work.attachments += 1;
            }
            model = Arc::new(builder.build()?);
        }
        for source in &stretching {
            let matches = match_nodes(&model, source);
            if source.stretched_helpers().iter().any(|helper| matches[helper.0].is_none()) {
                let mut builder = Builder::of(Arc::unwrap_or_clone(model));
                builder.add_stretch_helpers(source, &matches);
                model = Arc::new(builder.build()?);
            }
        }
        Ok(Arc::new(Self { model, pieces, props, stretching }))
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

/// `model` is the builder's skeleton so far.
fn attach(builder: &mut Builder, model: &Model, file: &Imported<'_>) {
    let matches = match_nodes(model, &file.model);
    builder.attach(&file.model, &matches);
    if !file.model.skins.is_empty() && matches.iter().all(Option::is_none) {
        let message =
            format!("No joint of {} is in the model, so its meshes do not follow it.", file.file.origin.title());
        builder.findings.push(Finding::new("unbound-channel", Severity::Warning, message));
    }
}

/// While its joint is missing, it stands at the origin.
fn hang(builder: &mut Builder, model: &Arc<Model>, file: &Imported<'_>, prop: &Prop) {
    let joint = NodeId::find(&prop.joint, &Keys::new(model.clone()));
    let scale = joint.map(|joint| model.rest.model_from_node(model, joint).matrix3.determinant().abs().cbrt());
    let local = prop.transform(scale.filter(|it| it.is_normal()).unwrap_or(1.0));
    builder.hang(&file.model, &file.file.origin.stem(), joint, local);
    if file.model.clips.iter().any(|clip| clip.moves()) {
        let message = format!("{} is a prop, so its own clips are left out.", file.file.origin.title());
        builder.findings.push(Finding::new("not-read", Severity::Note, message));
    }
}

/// The first file does, and those that the user attached or hung. So does the first with a mesh, if there is none before it.
fn giving_meshes(files: &[Imported<'_>]) -> Vec<bool> {
    let mut has_mesh = false;
    let gives = |(index, Imported { file, model, .. }): (usize, &Imported<'_>)| {
        let gives = index == 0
            || file.prop.is_some()
            || (!model.parts.is_empty() && (file.attach || (!has_mesh && model.has_surface())));
        has_mesh |= gives && file.prop.is_none() && model.has_surface();
        gives
    };
    files.iter().enumerate().map(gives).collect()
}
