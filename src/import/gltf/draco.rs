//! KHR_draco_mesh_compression, which packs a primitive's vertices and triangles. Morph targets stay outside it.
//!
//! Counts and types come from the stream: files of early exporters, some of Khronos's samples among them, have
//! accessors that describe the mesh as it was before compression.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use rayon::prelude::*;

use super::container::Container;
use super::mesh::{FAN, TRIANGLES};
use super::schema::{Accessor, Draco, Int, Primitive};
use crate::import::Progress;
use crate::import::budget::Cost;
use crate::import::error::{Error, guarded, item, place};

/// The content of one accessor, tightly packed.
struct Column {
    bytes: Vec<u8>,
    count: usize,
    lanes: u8,
    data_type: DataType,
    normalized: bool,
}

struct Unpacked {
    indices: Column,
    attributes: Vec<(String, Column)>,
}

/// Points each compressed primitive at new, plain accessors.
pub(super) fn unpack(file: &mut Container<'_>, progress: &Progress) -> Result<(), Error> {
    // The primitives that use each stream, as (mesh, primitive), in the file's order.
    let mut streams: Vec<(&Draco, Vec<(usize, usize)>)> = Vec::new();
    let mut known = HashMap::new();
    for (mesh, source) in file.json.meshes.iter().enumerate() {
        for (number, primitive) in source.primitives.iter().enumerate() {
            let has_faces = primitive.mode.is_none_or(|mode| (TRIANGLES..=FAN).contains(&mode.0));
            let Some(packed) = primitive.extensions.draco.as_ref().filter(|_| has_faces) else { continue };
            let stream = *known.entry((packed, &primitive.attributes)).or_insert_with(|| {
                streams.push((packed, Vec::new()));
                streams.len() - 1
            });
            streams[stream].1.push((mesh, number));
        }
    }
    let unpack = |(packed, users): (&Draco, Vec<(usize, usize)>)| {
        progress.report("Unpacking meshes", 0.15)?;
        let (mesh, number) = users[0];
        let source = &file.json.meshes[mesh];
        let at = |error: Error| error.at(format!("primitive {number}")).at(place("mesh", mesh, &source.name));
        Ok((decode(file, packed, &source.primitives[number]).map_err(at)?, users))
    };
    let streams: Vec<Result<_, Error>> = streams.into_par_iter().map(unpack).collect();

    for stream in streams {
        let (Unpacked { indices, attributes }, users) = stream?;
        let indices = add_accessor(file, indices)?;
        let attributes = attributes.into_iter().map(|(name, column)| Ok((name, add_accessor(file, column)?)));
        let attributes = attributes.collect::<Result<Vec<_>, Error>>()?;
        for (mesh, number) in users {
            let primitive = &mut file.json.meshes[mesh].primitives[number];
            // Draco gives a list of triangles even where the primitive was a strip.
            (primitive.indices, primitive.mode) = (Some(indices), Some(Int(TRIANGLES)));
            primitive.attributes.extend(attributes.iter().cloned());
        }
    }
    Ok(())
}

fn decode(file: &Container<'_>, packed: &Draco, primitive: &Primitive) -> Result<Unpacked, Error> {
    let (bytes, _) = file.view(packed.buffer_view.0)?;
    let room = file.room() as u64;
    let limits = DecodeLimits::default().with_max_faces(room / 64).with_max_decoded_bytes(room);
    let (mut stream, mut mesh) = (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
    guarded(|| MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(|error| error.to_string())).map_err(
        |cause| {
            Error::new(cause).at(format!(
                "Draco data in buffer view {}, near byte {}",
                packed.buffer_view.0,
                stream.position()
            ))
        },
    )?;

    let count = 3 * mesh.num_faces();
    file.spend(Cost::UNPACKED_BYTE, 4 * count)?;
    let bytes = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
    let indices = Column { bytes, count, lanes: 1, data_type: DataType::Uint32, normalized: false };

    let mut attributes = Vec::new();
    for (name, &Int(id)) in &packed.attributes {
        let Some(&Int(accessor)) = primitive.attributes.get(name) else { continue };
        let read = || {
            let absent = || Error::new(format!("its Draco data has no attribute {id}"));
            let attribute = mesh.attribute_by_unique_id(id as u32).ok_or_else(absent)?;
            column(file, attribute, mesh.num_points(), item(&file.json.accessors, accessor, "accessor")?)
        };
        attributes.push((name.clone(), read().map_err(|error| error.at(name))?));
    }
    Ok(Unpacked { indices, attributes })
}

/// One value for each of `count` vertices. Draco stores each distinct value once.
fn column(
    file: &Container<'_>,
    attribute: &PointAttribute,
    count: usize,
    declared: &Accessor,
) -> Result<Column, Error> {
    let (lanes, data_type) = (attribute.num_components(), attribute.data_type());
    // Encoders often leave the stream's own flag unset.
    let normalized = if component_type(data_type)? == declared.component_type {
        declared.normalized
    } else {
        declared.normalized || attribute.normalized()
    };
    let size = usize::from(lanes) * data_type.byte_length();
    file.spend(Cost::UNPACKED_BYTE, count.saturating_mul(size))?;
    let mut bytes = Vec::with_capacity(count * size);
    for vertex in 0..count {
        let index = attribute.mapped_index(PointIndex(vertex as u32)).0 as usize;
        let values = attribute.buffer().data().get(index.saturating_mul(attribute.byte_stride() as usize)..);
        let absent = || Error::new(format!("its Draco data has no value for vertex {vertex}"));
        bytes.extend_from_slice(values.and_then(|values| values.get(..size)).ok_or_else(absent)?);
    }
    Ok(Column { bytes, count, lanes, data_type, normalized })
}

fn component_type(data_type: DataType) -> Result<Int, Error> {
    Ok(Int(match data_type {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        // glTF has no signed 32-bit type, but some encoders store joint numbers in one.
        DataType::Int32 | DataType::Uint32 => 5125,
        DataType::Float32 => 5126,
        other => return Err(Error::new(format!("its Draco data is of type {other:?}, which glTF does not have"))),
    }))
}

fn add_accessor(file: &mut Container<'_>, column: Column) -> Result<Int, Error> {
    let accessor = Accessor {
        name: String::new(),
        extras: Default::default(),
        component_type: component_type(column.data_type)?,
        buffer_view: Some(file.add_view(column.bytes)),
        byte_offset: Int(0),
        normalized: column.normalized,
        count: Int(column.count),
        shape: if column.lanes == 1 { "SCALAR".to_owned() } else { format!("VEC{}", column.lanes) },
        sparse: None,
    };
    file.json.accessors.push(accessor);
    Ok(Int(file.json.accessors.len() - 1))
}
