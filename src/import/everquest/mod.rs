//! EverQuest: one character or static model out of a PFS archive (.s3d) or a bare WLD file.
//!
//! [`pfs`] and [`wld`] parse. The other modules choose what to load and convert it.

mod axes;
mod catalog;
mod clips;
mod lore;
mod materials;
mod meshes;
mod pfs;
mod reader;
#[cfg(test)]
mod tests;
mod variants;
mod wld;

use std::collections::BTreeSet;

use glam::Vec3;

use super::{Builder, Context, Error};
use crate::import::budget::Cost;
use crate::model::{Choice, Finding, NodeId, Severity, Transform};
use catalog::{Contents, animated_codes, pick};
use materials::Materials;
use meshes::Parts;
use wld::rig::{self, Skeleton};
use wld::{Fragment, Wld, kind};

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let Context { options, progress, .. } = context;
    let contents = Contents::parse(bytes, "", progress)?;
    let models = contents.models()?;
    let code = match &options.model {
        Some(wanted) if !models.is_empty() => pick("model", wanted, models.keys().copied())?,
        _ => {
            let animated = animated_codes(&contents.wlds, &models);
            let first = models.keys().find(|code| animated.contains(*code)).or(models.keys().next());
            *first.ok_or_else(|| Error::new(format!("it has no model, and holds {}", contents.describe())))?
        }
    };
    let body = models[code];
    let mut builder = Builder { front: Some(Vec3::X), ..Builder::default() };
    builder.choices.model = Choice { all: models.keys().map(|&it| it.to_owned()).collect(), chosen: Some(code.into()) };

    progress.report("Reading meshes", 0.3)?;
    let budget = Cost::KEY_OR_VERTEX.of(&context.budget);
    let materials = Materials::new(code, contents.archive.as_ref(), context);
    let parts = if body.kind() == kind::SKELETON {
        let skeleton = rig::skeleton(body)?;
        add_bones(&skeleton, &mut builder)?;
        let mut parts = Parts::new(materials, &builder, &skeleton.order);
        let listed = skeleton.skins.iter().filter_map(|skin| skin.used(kind::MESHES).transpose());
        let listed: Vec<Fragment<'_>> = listed.collect::<Result<_, _>>()?;
        for skin in variants::choose(body.wld, code, listed, options, &mut builder.choices)? {
            parts.add(skin, None, &mut builder, budget)?;
        }
        for (index, bone) in skeleton.bones.iter().enumerate() {
            if let Some(mesh) = bone.attached.map(|link| link.used(kind::MESHES)).transpose()?.flatten() {
                parts.add(mesh, Some(NodeId(index)), &mut builder, budget)?;
            }
        }

        progress.report("Reading clips", 0.45)?;
        let added = added_wlds(context)?;
        let wlds: Vec<&Wld> = contents.wlds.iter().chain(&added).collect();
        let mut donors = animated_codes(wlds.iter().copied(), &models);
        donors.remove(code);
        let donor = choose_donor(code, &donors, options.donor.as_deref())?;
        builder.choices.donor =
            Choice { all: donors.iter().map(|&it| it.to_owned()).collect(), chosen: donor.map(str::to_owned) };
        builder.clips = clips::coded(&wlds, &skeleton.bones, code, donor, budget)?;
        if builder.clips.is_empty() {
            builder.findings.extend(why_no_clips(code, donor));
        }
        builder.clips.extend(clips::own_loop(&skeleton.bones, &parts.flipbooks, budget)?);
        parts
    } else {
        let node = builder.add_node(code, None, Transform::IDENTITY);
        let mut parts = Parts::new(materials, &builder, &[node.0]);
        parts.add(body, Some(node), &mut builder, budget)?;
        builder.clips.extend(clips::own_loop(&[], &parts.flipbooks, budget)?);
        parts
    };
    parts.materials.finish(body.wld, &mut builder)?;
    Ok(builder)
}

/// Each bone becomes the node of the same index, at rest in the first key of its own track.
fn add_bones(skeleton: &Skeleton<'_>, builder: &mut Builder) -> Result<(), Error> {
    for bone in &skeleton.bones {
        let track = bone.track_use.map(rig::track).transpose()?.flatten();
        let keys = track.map(|track| track.keys(1)).transpose()?.unwrap_or_default();
        builder.add_node(bone.name, bone.parent.map(NodeId), keys.first().map_or(Transform::IDENTITY, axes::transform));
    }
    Ok(())
}

fn added_wlds(context: &Context<'_>) -> Result<Vec<Wld>, Error> {
    let mut wlds = Vec::new();
    for path in &context.options.archives {
        context.progress.report("Reading added archives", 0.45)?;
        let origin = path.display().to_string();
        let bytes = context.sources.read(path).map_err(|cause| Error::new(cause).at(&origin))?;
        wlds.extend(Contents::parse(&bytes, &origin, context.progress)?.wlds);
    }
    Ok(wlds)
}

/// A character that is asked to borrow from itself borrows nothing.
fn choose_donor<'a>(code: &str, donors: &BTreeSet<&'a str>, wanted: Option<&str>) -> Result<Option<&'a str>, Error> {
    match wanted {
        Some(wanted) if wanted.eq_ignore_ascii_case(code) => Ok(None),
        Some(wanted) => pick("donor", wanted, donors.iter().copied()).map(Some),
        None => Ok(lore::usual_donor(code).and_then(|usual| donors.get(usual).copied())),
    }
}

fn why_no_clips(code: &str, donor: Option<&str>) -> Option<Finding> {
    let message = match donor {
        Some(donor) => format!("{code} has no clips of its own, and none of {donor}'s fits its bones."),
        None => {
            let usual = lore::usual_donor(code)?;
            format!("{code} has no clips of its own. It usually borrows {usual}'s: add the archive that holds {usual}.")
        }
    };
    Some(Finding::new("missing-donor", Severity::Note, message))
}
