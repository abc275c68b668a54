//! DirectX `.x` files: text or binary, compressed or not. Their space is left-handed, so Z is negated. Units are kept.

mod clips;
mod materials;
mod mesh;
mod parse;
mod scene;
#[cfg(test)]
mod tests;
mod timing;

use glam::{Affine3A, Mat4, Vec3};

use super::{Builder, Context, Error};

const MIRROR: Vec3 = Vec3::new(1.0, 1.0, -1.0);

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    if let Some(rate) = context.options.tick_rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
        return Err(Error::new(format!("the tick rate must be a finite number above 0, not {rate}")));
    }
    let file = parse::parse(bytes, context)?;
    let mut builder = Builder::default();
    let nodes = scene::add_frames(&file, &mut builder);
    let mut materials = materials::Materials::new(&file, context);
    scene::add_parts(&file, &nodes, &mut materials, context.progress, &mut builder)?;
    clips::add_clips(&file, nodes, context, &mut builder)?;
    materials.finish(&mut builder);
    Ok(builder)
}

/// One of the file's matrices in right-handed space. Rows for row vectors are laid out as columns for column vectors.
fn matrix(rows: &[f32; 16]) -> Affine3A {
    let mirror = Affine3A::from_scale(MIRROR);
    mirror * Affine3A::from_mat4(Mat4::from_cols_array(rows)) * mirror
}

/// The node that a name refers to: the first frame that has it.
type Nodes<'a> = std::collections::HashMap<&'a str, crate::model::NodeId>;
