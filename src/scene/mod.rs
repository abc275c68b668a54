//! What is shown, with no GPU: actors under one camera, overlay geometry, picking, and requests for pictures.

mod actor;
mod camera;
mod cost;
mod crowd;
pub(crate) mod curves;
mod lineup;
mod look;
mod overlays;
mod picking;
mod picture;
mod quality;
mod rows;
mod shading;
mod shapes;
mod vertex;
mod view;
mod writing;

pub(crate) use actor::{Actor, DrawnActor, Extras, Ghost};
pub(crate) use camera::{Camera, Projection, Viewpoint};
pub(crate) use cost::{GpuTime, Usage};
pub(crate) use crowd::{Crowd, CrowdRequest, DrawnCrowd};
pub(crate) use lineup::{Lineup, Member};
pub(crate) use look::Look;
pub(crate) use overlays::springs::draw as draw_springs;
pub(crate) use overlays::{Line, Overlay, Point};
pub(crate) use picking::{pick_joint, pick_vertex};
pub(crate) use picture::{
    FilmFrame, Framing, MOST_FRAMES, Numbered, PictureKind, PictureRequest, SHEET_GAP_PX, TURN_S, Timing, sheet_size,
};
pub(crate) use quality::{KeyShadow, Quality, Shadow};
pub(crate) use rows::{PoseRows, Strides};
pub(crate) use shading::{Ramp, Shading, ShadingMode, Stop};
pub(crate) use shapes::BoneShapes;
pub(crate) use vertex::{Stretch, Vertex};
pub(crate) use view::{BACKGROUND, LIGHT_BACKGROUND, Scene, View};
pub(crate) use writing::{Ink, Legend, Mark, TEXT_HEIGHT, Writing};
