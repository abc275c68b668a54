//! The skeleton that a retargeted clip came from, beside the model.

use glam::{Affine3A, Vec3};

use crate::anim;
use crate::model::{NodeId, Palette, Pose};
use crate::scene::{Line, Overlay};
use crate::session::stage::character::Character;

const COLOR: [u8; 4] = [130, 240, 120, 255];

/// Returns `None` if no retargeted clip is playing.
pub(super) fn draw(character: &Character, overlay: &mut Overlay) -> Option<()> {
    let plan = character.transport.plan().into_iter().filter(|_| character.is_animated());
    let playing = plan.max_by(|a, b| a.weight.total_cmp(&b.weight))?;

    let report = character.document.built.files.iter().find(|report| report.clips.contains(&playing.clip.0))?;
    let (retargeting, clip) = (report.fit.retargeting.as_ref()?, playing.clip.0 - report.clips.start);
    let beside = Affine3A::from_translation(character.model().front.cross(Vec3::Y) * 0.4 * character.shapes().size);
    let model_from_source = beside * *retargeting.model_from_source.get(clip)?;

    let (source, mut pose) = (report.keys.model(), Pose::default());
    anim::sample(source, crate::model::ClipId(clip), playing.time_s, &mut pose);
    let placed = Palette::new(source, &pose).model_from_node;
    let place = |node: NodeId| model_from_source.transform_point3(placed[node.0].translation.into());
    // Only the body: the joints with roles, and those between them.
    let joints = &retargeting.map.source;
    let hips = *joints.get(&anim::retarget::Role::Hips)?;
    for &joint in joints.values().filter(|&&joint| joint != hips) {
        let mut below = joint;
        for above in source.ancestors(joint) {
            overlay.lines.push(Line::new(place(above), place(below), COLOR, 3.0));
            if joints.values().any(|&it| it == above) {
                break;
            }
            below = above;
        }
    }
    Some(())
}
