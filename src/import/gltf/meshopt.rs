//! EXT_ and KHR_meshopt_compression, which pack whole buffer views.

use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};
use rayon::prelude::*;

use super::container::Container;
use super::schema::Meshopt;
use crate::import::Progress;
use crate::import::budget::Cost;
use crate::import::error::{Error, guarded};

/// At its best, the codec spends one byte on four bytes of 256 vertices.
const BEST_RATIO: usize = 1024;

/// Makes each compressed view read as its plain bytes.
pub(super) fn unpack(file: &mut Container<'_>, progress: &Progress) -> Result<(), Error> {
    let views = file.json.buffer_views.par_iter().enumerate();
    let unpack = |(index, packed): (usize, &Meshopt)| {
        progress.report("Unpacking meshes", 0.15)?;
        Ok((index, decode(file, packed).map_err(|error| error.at(format!("buffer view {index}")))?))
    };
    let views: Vec<Result<_, Error>> =
        views.filter_map(|(index, view)| Some((index, view.meshopt()?))).map(unpack).collect();
    file.unpacked = views.into_iter().collect::<Result<_, _>>()?;
    Ok(())
}

fn decode(file: &Container<'_>, packed: &Meshopt) -> Result<Vec<u8>, Error> {
    let source = file.slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
    let (count, stride) = (packed.count.0, packed.byte_stride.0);
    let size = count.saturating_mul(stride);
    if size / BEST_RATIO > source.len() {
        let cause = format!("{} bytes of meshopt data cannot hold {count} elements of {stride} bytes", source.len());
        return Err(Error::new(cause));
    }
    let mode = MeshoptMode::from_name(&packed.mode).map_err(Error::new)?;
    let filter = MeshoptFilter::from_name(packed.filter.as_deref().unwrap_or("NONE")).map_err(Error::new)?;
    file.spend(Cost::UNPACKED_BYTE, size)?;
    let mut bytes = vec![0; size];
    guarded(|| decode_buffer_view(&mut bytes, source, mode, filter, count, stride).map_err(|error| error.to_string()))
        .map_err(|cause| Error::new(cause).at(format!("meshopt data at byte {}", packed.byte_offset.0)))?;
    Ok(bytes)
}
