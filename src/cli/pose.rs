//! `rigscope pose`.

use clap::ValueEnum;
use glam::{Quat, Vec3};
use serde::Serialize;

use super::Failure;
use super::args::{Input, Posing, seconds};
use super::output::{print, print_json, table};
use crate::anim::{self, Deformed};
use crate::model::{Bounds, Model, Palette, PartId, Transform, counted, escape_controls};
use crate::render::{Gpu, GpuModel, VertexReader};

#[derive(clap::Args)]
pub(super) struct PoseArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    posing: Posing,
    /// A time in seconds, within the clip or on the setup's timeline; repeat it for several poses
    #[arg(long, value_name = "S", default_value = "0", value_parser = seconds, allow_negative_numbers = true)]
    time: Vec<f64>,
    /// Also print the deformed vertices, skinned by the shader or on the CPU
    #[arg(long, value_name = "WHERE")]
    vertices: Option<Device>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Device {
    Gpu,
    Cpu,
}

#[derive(Serialize)]
struct Report<'a> {
    poses: Vec<PrintedPose<'a>>,
}

#[derive(Serialize)]
struct PrintedPose<'a> {
    time: f64,
    nodes: Vec<Node<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    meshes: Option<Vec<Vertices<'a>>>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    parent: Option<usize>,
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

#[derive(Serialize)]
struct Vertices<'a> {
    name: &'a str,
    positions: Vec<[f32; 3]>,
}

pub(super) fn run(args: &PoseArgs) -> Result<(), Failure> {
    let document = args.input.open_and_warn()?;
    let model = document.model();
    args.posing.check_time(&document, args.time.iter().copied().fold(0.0, f64::max))?;
    let mut poser = args.posing.poser(&document)?;
    let mut on_gpu = None;
    if let Some(Device::Gpu) = args.vertices {
        let gpu = Gpu::headless()?;
        on_gpu = Some((VertexReader::new(&gpu), GpuModel::untextured(&gpu, model)?));
    }
    let mut report = Report { poses: Vec::new() };
    for &time in &args.time {
        let palette = poser(time);
        let deformed = match (&mut on_gpu, args.vertices) {
            (Some((reader, on_gpu)), _) => Some(reader.read(on_gpu, &palette)?),
            (None, Some(_)) => Some(model.part_ids().map(|part| anim::deform(model, &palette, part)).collect()),
            (None, None) => None,
        };
        report.poses.push(PrintedPose {
            time,
            nodes: nodes(model, &palette),
            meshes: deformed.map(|parts| {
                meshes(model, parts, |part| document.shown_parts[part.0] && palette.is_visible(model, part))
            }),
        });
    }
    if args.json {
        print_json(&report)
    } else {
        print(&report.poses.iter().map(as_text).collect::<Vec<_>>().join("\n"))
    }
}

fn nodes<'a>(model: &'a Model, palette: &Palette) -> Vec<Node<'a>> {
    let posed = model.nodes.iter().zip(palette.model_from_nodes()).map(|(node, matrix)| {
        let Transform { translation, rotation, scale } = Transform::from_affine(*matrix);
        let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
        let parent = node.parent.map(|parent| parent.0);
        Node {
            name: &node.name,
            parent,
            position: finite(translation),
            rotation: rotation.into(),
            scale: finite(scale),
        }
    });
    posed.collect()
}

/// Finite transforms can still multiply to infinity, which JSON cannot hold.
fn finite(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(|value| if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) })
}

fn meshes<'a>(model: &'a Model, parts: Vec<Deformed>, is_shown: impl Fn(PartId) -> bool) -> Vec<Vertices<'a>> {
    let named =
        model.parts.iter().zip(parts).zip(model.part_ids()).filter_map(|(part, id)| is_shown(id).then_some(part));
    named
        .map(|(part, it)| Vertices { name: &part.name, positions: it.positions.into_iter().map(finite).collect() })
        .collect()
}

fn as_text(pose: &PrintedPose<'_>) -> String {
    let numbers = |values: &[f32]| values.iter().map(|value| format!("{value:9.4}")).collect::<Vec<_>>().join(" ");
    let heading = ["node", "position", "rotation (x y z w)"].map(str::to_owned);
    let nodes =
        pose.nodes.iter().map(|node| [escape_controls(node.name), numbers(&node.position), numbers(&node.rotation)]);
    let meshes = pose.meshes.iter().flatten().map(|mesh| {
        let Bounds { min, max } = mesh.positions.iter().map(|&position| position.into()).collect();
        let extent = format!("from {} to {}", numbers(&min.to_array()), numbers(&max.to_array()));
        [escape_controls(mesh.name), counted(mesh.positions.len(), "vertex"), extent]
    });
    format!("At {} s, in model space\n{}{}", pose.time, table(std::iter::once(heading).chain(nodes)), table(meshes))
}
