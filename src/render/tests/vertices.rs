//! The shader's deformed positions and normals against the CPU's, on seeded random rigs.

use std::num::NonZeroUsize;

use glam::{Affine3A, Quat, Vec3};

use super::gpu;
use crate::anim::{Deformed, deform};
use crate::fixtures::{Dice, assert_all_near, shifted, weighted_mesh};
use crate::import::Builder;
use crate::model::{Influence, Mesh, Model, MorphDelta, MorphTarget, NodeId, Palette, Pose, Skin, Skinning, Transform};
use crate::render::{GpuModel, VertexReader};

const MODES: [Skinning; 2] = [Skinning::Linear, Skinning::DualQuaternion];
/// Not a multiple of the workgroup's size.
const VERTICES: u32 = 150;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scales {
    One,
    Uneven,
    Mirrored,
    /// Some axes are 0. Such a rig has no hierarchy and no turn in its bind pose: an axis that collapses is then exactly
    /// zero, where otherwise rounding alone would decide which way the flattened surface faces.
    Collapsed,
}

#[derive(Clone, Copy, Debug)]
struct RandomRig {
    joints: usize,
    morphs: usize,
    /// Vertices have from none up to this many.
    influences: usize,
    scales: Scales,
}

const PLAIN: RandomRig = RandomRig { joints: 12, morphs: 0, influences: 4, scales: Scales::One };

impl RandomRig {
    /// Two skinned parts and a rigid one between them, so that every offset into the palette matters.
    fn model(self, dice: &mut Dice) -> Model {
        let (mut builder, flat) = (Builder::default(), self.scales == Scales::Collapsed);
        for index in 0..self.joints {
            let parent = (index > 0 && !flat).then(|| NodeId(dice.below(index)));
            builder.add_node(format!("joint {index}"), parent, self.transform(dice));
        }
        for skinned in [true, false, true] {
            let skin = Skin::new((0..self.joints).rev().map(|joint| {
                let turn = if flat { Quat::IDENTITY } else { dice.rotation() };
                (NodeId(joint), Affine3A::from_rotation_translation(turn, dice.vector(-1.0, 1.0)))
            }));
            builder.add_part(self.mesh(dice), NodeId(dice.below(self.joints)), skinned.then_some(skin));
            let weights = (0..self.morphs).map(|_| if dice.below(4) == 0 { 0.0 } else { dice.between(-0.5, 1.5) });
            builder.parts.last_mut().unwrap().morph_weights = weights.collect();
        }
        builder.build().unwrap()
    }

    fn transform(self, dice: &mut Dice) -> Transform {
        let odd = match self.scales {
            Scales::One | Scales::Uneven => 1.0,
            Scales::Mirrored => -1.0,
            Scales::Collapsed => 0.0,
        };
        let size = if self.scales == Scales::One { Vec3::ONE } else { dice.vector(0.6, 1.5) };
        let scale = size * Vec3::from([(); 3].map(|()| if dice.below(3) == 0 { odd } else { 1.0 }));
        Transform { translation: dice.vector(-1.0, 1.0), rotation: dice.rotation(), scale }
    }

    fn mesh(self, dice: &mut Dice) -> Mesh {
        let positions = (0..VERTICES).map(|_| dice.vector(-1.0, 1.0)).collect();
        let mut mesh = Mesh::new("cloud", positions, (0..VERTICES).collect());
        for vertex in 0..VERTICES as usize {
            mesh.normals.push(dice.rotation() * Vec3::Z);
            let first = dice.below(self.joints);
            mesh.influences.push(
                (0..vertex % (self.influences + 1)).map(|nth| Influence {
                    joint: ((first + nth) % self.joints) as u16,
                    weight: dice.between(0.1, 1.0),
                }),
            );
        }
        for morph in 0..self.morphs {
            let moved = (0..VERTICES).skip(dice.below(5)).step_by(1 + dice.below(4));
            let deltas = moved.map(|vertex| MorphDelta::new(vertex, dice.vector(-0.3, 0.3), dice.vector(-0.1, 0.1)));
            mesh.morphs.push(MorphTarget::new(format!("morph {morph}"), deltas.collect()));
        }
        mesh
    }

    /// In both modes of skinning and under each limit, where 0 is none. One upload of a model serves all its poses.
    fn check(self, limits: &[usize]) {
        let mut reader = VertexReader::new(gpu());
        for seed in 0..4 {
            let dice = &mut Dice(seed);
            let model = self.model(dice);
            assert_eq!(model.meshes[0].influences.most(), self.influences);
            let on_gpu = GpuModel::untextured(gpu(), &model).unwrap();
            for (skinning, &limit) in MODES.into_iter().flat_map(|mode| limits.iter().map(move |it| (mode, it))) {
                let mut pose = Pose::rest(&model);
                (0..self.joints).for_each(|joint| pose.set_local(NodeId(joint), self.transform(dice)));
                let palette = palette_of(&model, &pose, skinning, limit);
                let found = reader.read(&on_gpu, &palette).unwrap();
                assert_eq!(found.len(), model.parts.len());
                for (part, found) in model.part_ids().zip(&found) {
                    let case = format!("{self:?}, seed {seed}, {skinning:?}, limit {limit}, {part:?}");
                    assert_alike(found, &deform(&model, &palette, part), &case);
                }
            }
        }
    }
}

fn palette_of(model: &Model, pose: &Pose, skinning: Skinning, limit: usize) -> Palette {
    let mut palette = Palette { skinning, max_influences: NonZeroUsize::new(limit), ..Palette::default() };
    palette.update(model, pose);
    palette
}

fn assert_alike(found: &Deformed, wanted: &Deformed, case: &str) {
    let lists =
        [("position", &found.positions, &wanted.positions, 1e-4), ("normal", &found.normals, &wanted.normals, 2e-3)];
    for (what, found, wanted, tolerance) in lists {
        assert_eq!(found.len(), wanted.len(), "{case}");
        for (vertex, (found, wanted)) in found.iter().zip(wanted).enumerate() {
            let near = found.distance(*wanted) <= tolerance * wanted.length().max(1.0);
            assert!(near, "{case}: {what} {vertex} is {found} on the GPU and {wanted} on the CPU");
        }
    }
}

#[test]
fn rigid_parts_unweighted_vertices_and_four_weights() {
    PLAIN.check(&[0]);
}

#[test]
fn more_than_256_joints() {
    RandomRig { joints: 700, ..PLAIN }.check(&[0]);
}

#[test]
fn more_than_8_morphs() {
    RandomRig { morphs: 20, ..PLAIN }.check(&[0]);
}

#[test]
fn further_groups_of_influences_with_and_without_a_limit() {
    RandomRig { influences: 11, morphs: 2, ..PLAIN }.check(&[0, 1, 2, 4, 5, 8, 9, 100]);
}

#[test]
fn uneven_scales() {
    RandomRig { scales: Scales::Uneven, influences: 6, ..PLAIN }.check(&[0]);
}

#[test]
fn negative_scales() {
    RandomRig { scales: Scales::Mirrored, ..PLAIN }.check(&[0]);
}

#[test]
fn zero_scales() {
    RandomRig { scales: Scales::Collapsed, ..PLAIN }.check(&[0, 1]);
}

/// Pins both twins to outside truth. A quarter turn shared equally shortens a radius to its chord's middle in linear
/// mode and keeps it with dual quaternions; a limit of one leaves only the heavier joint.
#[test]
fn a_twist_gives_the_values_worked_by_hand() {
    let mut builder = Builder::default();
    let still = builder.add_node("still", None, Transform::IDENTITY);
    let rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let turned = builder.add_node("turned", None, Transform { rotation, ..Transform::IDENTITY });
    let mut mesh = weighted_mesh(&[(Vec3::Z, &[(0, 0.499_999), (1, 0.500_001)])]);
    mesh.normals = vec![Vec3::Z];
    builder.add_part(mesh, still, Some(Skin::new([still, turned].map(|joint| (joint, Affine3A::IDENTITY)))));
    let model = builder.build().unwrap();

    let (mut reader, on_gpu) = (VertexReader::new(gpu()), GpuModel::untextured(gpu(), &model).unwrap());
    let diagonal = Vec3::new(1.0, 0.0, 1.0).normalize();
    for (skinning, limit, position, normal) in [
        (Skinning::Linear, 0, Vec3::new(0.5, 0.0, 0.5), diagonal),
        (Skinning::DualQuaternion, 0, diagonal, diagonal),
        (Skinning::Linear, 1, Vec3::X, Vec3::X),
    ] {
        let found = reader.read(&on_gpu, &palette_of(&model, &Pose::rest(&model), skinning, limit)).unwrap();
        assert_all_near(&found[0].positions, &[position]);
        assert_all_near(&found[0].normals, &[normal]);
    }
}

#[test]
fn a_mesh_in_pieces_comes_back_whole_whichever_buffer_is_too_large() {
    let small = super::faults::gpu_with_buffers_of(16_384);
    let mut reader = VertexReader::new(&small);
    let mut repeated = Builder::default();
    let node = repeated.add_node("holder", None, shifted(0.0, 2.0, 0.0));
    let mut mesh = Mesh::new("stack", Vec3::AXES.to_vec(), [0, 1, 2].repeat(2000));
    mesh.normals = Vec3::AXES.to_vec();
    repeated.add_part(mesh, node, None);
    let recipes = [RandomRig { morphs: 20, ..PLAIN }, RandomRig { joints: 50, influences: 48, ..PLAIN }];
    for model in recipes.map(|wanted| wanted.model(&mut Dice(1))).into_iter().chain([repeated.build().unwrap()]) {
        let (on_gpu, palette) =
            (GpuModel::untextured(&small, &model).unwrap(), Palette::new(&model, &Pose::rest(&model)));
        assert!(on_gpu.meshes.len() > model.meshes.len());
        let found = reader.read(&on_gpu, &palette).unwrap();
        model.part_ids().for_each(|part| assert_alike(&found[part.0], &deform(&model, &palette, part), "in pieces"));
    }
}

#[test]
fn a_mesh_larger_than_one_dispatch_comes_back_in_order() {
    let positions: Vec<Vec3> = (0..270_000).map(|index| Vec3::X * index as f32).collect();
    let mut builder = Builder::default();
    let node = builder.add_node("holder", None, shifted(0.0, 2.0, 0.0));
    builder.add_part(Mesh::new("row", positions.clone(), (0..270_000).collect()), node, None);
    let model = builder.build().unwrap();
    let on_gpu = GpuModel::untextured(gpu(), &model).unwrap();
    let found = VertexReader::new(gpu()).read(&on_gpu, &Palette::new(&model, &Pose::rest(&model))).unwrap();
    assert!(found[0].positions.iter().copied().eq(positions.iter().map(|position| position.with_y(2.0))));
}
