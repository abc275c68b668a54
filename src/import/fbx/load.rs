//! Runs ufbx within limits, and words what it has to say.

use ufbx::{ElementType, ErrorType, ProgressResult, SubdivisionDisplayMode, WarningType};

use super::curves::is_constant;
use crate::import::budget::Cost;
use crate::import::limits::FBX_DEPTH;
use crate::import::{Context, Error};
use crate::model::{Finding, Severity, counted};

/// Stands for a `#` in the name of an OBJ material or texture while ufbx reads it. Unicode keeps it out of all text.
pub(super) const HIDDEN_HASH: &str = "\u{fdd0}";

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Fbx,
    /// Also keeps every value as the file has it, which takes more memory.
    FbxWithRawTree,
    /// With the text of its material libraries.
    Obj(&'a str),
}

/// Parses a file. ufbx is given bytes only, and opens nothing itself.
pub(super) fn scene(bytes: &[u8], source: Source<'_>, context: &Context<'_>) -> Result<ufbx::SceneRoot, Error> {
    Cost::PARSED_BYTE.of(&context.budget).spend(bytes.len())?;
    let error = match parse(bytes, source, 1 << 16, context).0 {
        Ok(scene) => return Ok(scene),
        Err(error) => error,
    };
    context.progress.report("Parsing", 0.5)?;
    let cause = match error.type_ {
        ErrorType::NodeDepthLimit => {
            return Err(Error::new(format!("its nodes are nested deeper than the limit of {FBX_DEPTH}")));
        }
        ErrorType::TruncatedFile => "the file ends too soon".to_owned(),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => {
            context.budget.exceeded("elements").to_string()
        }
        ErrorType::UnsupportedVersion => format!("this version of FBX is not read ({})", error.info()),
        _ if error.description == "Failed to load" => "the file is damaged or cut short".to_owned(),
        _ => format!("the file is damaged or cut short ({})", error.description),
    };
    // ufbx's errors have no position, but its progress reports do. Asking for one at every byte is too slow for sound
    // files, so only a second reading does.
    let offset = parse(bytes, source, 1, context).1.min(bytes.len());
    Err(Error::new(cause).at(if bytes.starts_with(b"Kaydara FBX Binary") {
        format!("near byte {offset}")
    } else {
        let before = &bytes[..offset.saturating_sub(1)];
        format!("near line {}", 1 + before.iter().filter(|&&byte| byte == b'\n').count())
    }))
}

/// The scene, and how far ufbx had read at its last report. Reports are `interval` bytes apart.
fn parse(
    bytes: &[u8],
    source: Source<'_>,
    interval: u64,
    context: &Context<'_>,
) -> (Result<ufbx::SceneRoot, Box<ufbx::Error>>, usize) {
    let mut offset = 0;
    let mut on_progress = |progress: &ufbx::Progress| {
        offset = offset.max(progress.bytes_read as usize);
        let share = (offset as f32 / bytes.len() as f32).min(1.0);
        let reported = context.progress.report("Parsing", 0.1 + 0.4 * share);
        if reported.is_ok() { ProgressResult::Continue } else { ProgressResult::Cancel }
    };
    let allocator = || ufbx::AllocatorOpts { memory_limit: context.budget.left().max(1), ..Default::default() };
    let (file_format, obj_mtl_data) = match source {
        Source::Fbx | Source::FbxWithRawTree => (ufbx::FileFormat::Fbx, Default::default()),
        Source::Obj(libraries) => (ufbx::FileFormat::Obj, libraries.as_bytes().into()),
    };
    let options = ufbx::LoadOpts {
        file_format,
        obj_mtl_data,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        node_depth_limit: FBX_DEPTH,
        load_external_files: false,
        retain_dom: matches!(source, Source::FbxWithRawTree),
        skip_mesh_parts: true,
        use_blender_pbr_material: true,
        progress_cb: ufbx::ProgressCb::Mut(&mut on_progress),
        progress_interval_hint: interval,
        ..Default::default()
    };
    (ufbx::load_memory(bytes, options).map_err(Box::new), offset)
}

/// What ufbx mended in a way that can be seen, and what the file has that is not shown.
pub(super) fn findings(scene: &ufbx::Scene) -> Vec<Finding> {
    let repairs = [
        (WarningType::IndexClamped, "has indices out of range, which were replaced by the last valid one"),
        (WarningType::TruncatedArray, "has lists of values that are too short, which were padded"),
        (WarningType::MissingGeometryData, "has meshes that lack some of their data"),
        (WarningType::BadBase64Content, "has embedded content that cannot be decoded"),
        (WarningType::DuplicateObjectId, "gives one id to several objects, which may be connected wrongly"),
        (WarningType::UnsupportedVersion, "is of an unknown version of FBX, and may be read wrongly"),
    ];
    let made = repairs.into_iter().filter(|(kind, _)| scene.metadata.has_warning[*kind as usize]);
    let mut findings: Vec<Finding> =
        made.map(|(_, what)| Finding::new("damaged-data", Severity::Warning, format!("The file {what}."))).collect();

    let unplaced = scene.meshes.iter().filter(|mesh| mesh.num_faces > 0 && mesh.element.instances.is_empty()).count();
    if unplaced > 0 {
        let message = format!("The file has {} that no node places. It may be cut short.", counted(unplaced, "mesh"));
        findings.push(Finding::new("damaged-data", Severity::Warning, message));
    }

    let loose = scene.meshes.iter().map(|mesh| mesh.num_point_faces + mesh.num_line_faces).sum();
    let is_look = |prop: &&ufbx::AnimProp| matches!(prop.element.type_, ElementType::Material | ElementType::Texture);
    let of_looks = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props).filter(is_look);
    let keyed_looks =
        of_looks.filter(|it| it.anim_value.curves.iter().flatten().any(|curve| !is_constant(curve))).count();
    let layered = scene.textures.iter().filter(|it| it.layers.len() > 1).map(|it| it.layers.len() - 1).sum();
    let unread = [
        (keyed_looks, "keyed material value"),
        (layered, "further texture layer"),
        (
            scene.meshes.iter().filter(|it| it.subdivision_display_mode == SubdivisionDisplayMode::Smooth).count(),
            "smooth preview",
        ),
        (loose, "point or line element"),
        (scene.nurbs_surfaces.len(), "NURBS surface"),
        (scene.cache_deformers.len(), "vertex cache"),
        (scene.constraints.len(), "constraint"),
    ];
    for (count, noun) in unread.into_iter().filter(|(count, _)| *count > 0) {
        let message = format!("The file has {}, which rigscope does not read.", counted(count, noun));
        findings.push(Finding::new("not-read", Severity::Note, message));
    }
    findings
}
