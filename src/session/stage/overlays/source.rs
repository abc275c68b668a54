//! The file that a retargeted clip came from, playing beside the model.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::anim;
use crate::anim::humanoid::Role;
use crate::document::{Keys, Retargeting};
use crate::model::{ClipId, Model, NodeId, Palette, Pose};
use crate::scene::{Actor, BoneShapes, Look};
use crate::session::stage::character::Character;

/// How far to the side it stands, in sizes of the model.
const GAP: f32 = 0.5;

#[derive(Clone)]
pub(crate) struct SourceView {
    /// Among the build's files.
    pub file: usize,
    keys: Arc<Keys>,
    pub shapes: Arc<BoneShapes>,
    pub look: Look,
    palette: Palette,
    scene_from_source: Affine3A,
}

impl SourceView {
    /// Of the file whose clip plays, or else of the file `fallback` at the start of its first. `known` is the last one.
    pub(super) fn new(character: &Character, fallback: Option<usize>, known: Option<Self>) -> Option<Self> {
        let files = &character.document.built.files;
        let plan = character.transport.plan().into_iter().filter(|_| character.is_animated());
        let playing = plan.max_by(|a, b| a.weight.total_cmp(&b.weight)).and_then(|playing| {
            let lineage = character.document.built.lineages.of(playing.clip);
            let time_s = lineage.from_file.then(lineage.timing).before(playing.time_s.into());
            files[lineage.file].fit.retargeting.as_ref().map(|_| (lineage.file, lineage.in_file, time_s as f32))
        });
        let playing = playing.filter(|it| fallback.is_none_or(|file| file == it.0));
        let (file, clip, time_s) = playing.or(fallback.map(|file| (file, ClipId(0), 0.0)))?;
        let report = files.get(file).filter(|report| !report.clips.is_empty())?;
        let (source, mut pose) = (report.keys.model(), Pose::default());
        let shapes = known
            .filter(|it| Arc::ptr_eq(&it.keys, &report.keys))
            .map_or_else(|| Arc::new(BoneShapes::new(source)), |it| it.shapes);
        anim::sample(source, clip, time_s, &mut pose);
        let palette = Palette::new(source, &pose);

        // One that could not be retargeted has no legs to be measured by.
        let by_size = || Affine3A::from_scale(Vec3::splat(character.shapes().size / shapes.size));
        let Retargeting { map, model_from_source, .. } = report.fit.retargeting.as_ref()?;
        let model_from_source = model_from_source.unwrap_or_else(by_size);
        let mut beside = character.model().front.cross(Vec3::Y) * GAP * character.shapes().size;
        // The two stay abreast, though their strides differ, and whatever the mixer does with the model's travel.
        if let Some((&own, &theirs)) = map.model.joints.get(&Role::Hips).zip(map.source.joints.get(&Role::Hips)) {
            let theirs = model_from_source.transform_point3(palette.model_from_node[theirs.0].translation.into());
            beside += (character.position(own) - theirs).with_y(0.0);
        }
        let scene_from_source = Affine3A::from_translation(beside) * model_from_source;
        Some(Self { file, keys: report.keys.clone(), look: Look::new(source), shapes, palette, scene_from_source })
    }

    pub fn model(&self) -> &Model {
        self.keys.model()
    }

    pub fn actor(&self) -> Actor<'_> {
        Actor {
            scene_from_model: self.scene_from_source,
            ..Actor::new(self.model(), &self.shapes, &self.palette, &self.look)
        }
    }

    /// Its joints where they are drawn, to pick from.
    pub fn joints_in_scene(&self) -> Palette {
        let model_from_node = self.palette.model_from_node.iter().map(|&it| self.scene_from_source * it).collect();
        Palette { model_from_node, ..Palette::default() }
    }

    /// What a picture has to hold.
    pub(in crate::session::stage) fn points(&self) -> impl Iterator<Item = Vec3> {
        let points = self.look.points(self.model(), &self.shapes, &self.palette);
        points.into_iter().map(|point| self.scene_from_source.transform_point3(point))
    }

    pub(in crate::session::stage) fn show_bones(&mut self, selected: Option<NodeId>) {
        (self.look.bones.visible, self.look.selected) = (true, selected);
    }
}
