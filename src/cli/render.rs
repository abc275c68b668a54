//! `rigscope render`.

use super::Failure;
use super::args::{RenderArgs, ViewArg};
use crate::capture::{Canvas, save_png};
use crate::document;
use crate::render::Gpu;
use crate::view::{Rig, Shading, ShadingMode, View, Viewpoint};

pub(super) fn run(args: &RenderArgs) -> Result<(), Failure> {
    if !args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::Usage(format!("{}: the picture's name must end in .png", args.output.display())));
    }
    // The driver starts while the file is read.
    let (canvas, document) =
        rayon::join(|| Canvas::new(&Gpu::headless()?, args.size, true), || args.input.open_and_warn());
    let document = document?;
    let model = &*document.model;
    let palette = args.posing.poser(&document)?(args.time);

    let (rig, mut view) = (Rig::new(model), View::new(model));
    view.bones.visible |= args.bones;
    let joint = args.joint.as_ref().map(|name| document::find_joint(model, name)).transpose();
    view.selected = joint.map_err(|cause| Failure::Usage(format!("{}: {cause}", document.title())))?;
    let mode = args.shading.or(view.selected.map(|_| ShadingMode::Weights)).unwrap_or_default();
    view.shading = Shading { mode, wireframe: args.wireframe, see_through: args.see_through };
    view.grid = !args.no_grid;
    view.camera.look_from(match args.view {
        ViewArg::ThreeQuarter => Viewpoint::ThreeQuarter,
        ViewArg::Front => Viewpoint::Front,
        ViewArg::Side => Viewpoint::Side,
        ViewArg::Top => Viewpoint::Top,
    });
    view.camera.frame(&view.points(model, &rig, &palette), args.size[0] as f32 / args.size[1] as f32);
    let mut canvas = canvas?;
    let picture = canvas.picture(model, &palette, &canvas.scene(&rig, &palette, &view))?;
    save_png(&picture, &args.output).map_err(|cause| document::Error::new(&args.output, cause))?;
    // The process is about to end, which frees these faster than taking them apart would.
    std::mem::forget((canvas, document));
    Ok(())
}
