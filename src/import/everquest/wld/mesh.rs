//! Meshes of both forms, and their vertex animation.

use glam::{Vec2, Vec3};

use super::{Fragment, Reader, kind};
use crate::import::Error;

pub struct Mesh<'a> {
    pub palette: Option<Fragment<'a>>,
    pub frames_use: Option<Fragment<'a>>,
    pub centre: Vec3,
    /// With the centre added.
    pub positions: Vec<Vec3>,
    /// There may be fewer than positions, as of normals.
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// Clockwise, and within `positions`.
    pub faces: Vec<[u32; 3]>,
    /// Consecutive vertices, and their bone.
    pub pieces: Vec<Run>,
    /// Consecutive faces, and their slot in the palette.
    pub face_runs: Vec<Run>,
}

pub struct Run {
    pub count: usize,
    pub index: u16,
}

pub struct VertexFrames {
    pub delay_ms: u32,
    /// Whole positions, less the mesh's centre.
    pub frames: Vec<Vec<Vec3>>,
}

pub fn mesh(fragment: Fragment<'_>) -> Result<Mesh<'_>, Error> {
    fragment
        .parse(|reader| if fragment.kind() == kind::MESH { packed(fragment, reader) } else { old(fragment, reader) })
}

fn packed<'a>(Fragment { wld, .. }: Fragment<'a>, reader: &mut Reader<'_>) -> Result<Mesh<'a>, Error> {
    reader.skip(4)?;
    let (palette, frames_use) = (wld.link(reader, &[kind::PALETTE])?, wld.link(reader, &[kind::VERTEX_FRAMES_USE])?);
    reader.skip(8)?;
    let centre = reader.vec3()?;
    reader.skip(40)?;
    let mut counts = [0; 9];
    for count in &mut counts {
        *count = reader.short_count()?;
    }
    let [vertices, uvs, normals, colours, faces, pieces, face_runs, _vertex_runs, _operations] = counts;
    let unit = unit(reader)?;
    let positions = reader.list(vertices, 6, "the vertices", |reader| Ok(centre + reader.fixed_vec3()? * unit))?;
    let uvs = if wld.float_uvs {
        float_uvs(reader, uvs)?
    } else {
        reader.list(uvs, 4, "the UVs", |reader| Ok(Vec2::new(reader.fixed()?, reader.fixed()?) / 256.0))?
    };
    let normals = reader.list(normals, 3, "the normals", |reader| {
        Ok(Vec3::from(reader.array::<3>()?.map(|byte| f32::from(byte.cast_signed()))))
    })?;
    reader.take(colours, 4, "the colours")?;
    let faces = read_faces(reader, faces, 2, vertices)?;
    let (pieces, face_runs) = (runs(reader, pieces)?, runs(reader, face_runs)?);
    Ok(Mesh { palette, frames_use, centre, positions, uvs, normals, faces, pieces, face_runs })
}

fn old<'a>(Fragment { wld, .. }: Fragment<'a>, reader: &mut Reader<'_>) -> Result<Mesh<'a>, Error> {
    let (flags, vertices, uvs, normals) = (reader.u32()?, reader.count()?, reader.count()?, reader.count()?);
    let (colours, faces, operations) = (reader.count()?, reader.count()?, reader.short_count()?);
    reader.skip(2)?;
    let (pieces, palette) = (reader.count()?, wld.link(reader, &[kind::PALETTE])?);
    let frames_use = wld.any_link(reader)?.filter(|link| link.kind() == kind::VERTEX_FRAMES_USE);
    reader.skip(8)?;
    let centre = Some(reader.vec3()?).filter(|_| flags & 0x1 != 0).unwrap_or_default();
    reader.skip(4)?;
    let positions = reader.list(vertices, 12, "the vertices", |reader| Ok(centre + reader.vec3()?))?;
    let (uvs, normals) = (float_uvs(reader, uvs)?, reader.list(normals, 12, "the normals", Reader::vec3)?);
    reader.take(colours, 4, "the colours")?;
    let faces = read_faces(reader, faces, 10, vertices)?;
    reader.take(operations, 12, "the mesh operations")?;
    let pieces = runs(reader, pieces)?;
    for _ in 0..(flags & (0x200 | 0x400)).count_ones() {
        let count = reader.count()?;
        reader.take(count, 4, "a list")?;
    }
    let face_runs = if flags & 0x800 != 0 { reader.count()? } else { 0 };
    Ok(Mesh {
        palette,
        frames_use,
        centre,
        positions,
        uvs,
        normals,
        faces,
        pieces,
        face_runs: runs(reader, face_runs)?,
    })
}

/// Reads a shift, as the length of one step of a packed position.
fn unit(reader: &mut Reader<'_>) -> Result<f32, Error> {
    Ok(0.5f32.powi(reader.u16()?.into()))
}

fn float_uvs(reader: &mut Reader<'_>, count: usize) -> Result<Vec<Vec2>, Error> {
    reader.list(count, 8, "the UVs", |reader| Ok(Vec2::new(reader.f32()?, reader.f32()?)))
}

/// Each face has `lead` bytes before its corners.
fn read_faces(reader: &mut Reader<'_>, count: usize, lead: usize, vertices: usize) -> Result<Vec<[u32; 3]>, Error> {
    reader.list(count, lead + 6, "the faces", |reader| {
        reader.skip(lead)?;
        let corners = [reader.u16()?, reader.u16()?, reader.u16()?];
        match corners.into_iter().find(|&corner| usize::from(corner) >= vertices) {
            Some(wild) => Err(reader.error(format!("a face uses vertex {wild}, but there are {vertices}"))),
            None => Ok(corners.map(u32::from)),
        }
    })
}

fn runs(reader: &mut Reader<'_>, count: usize) -> Result<Vec<Run>, Error> {
    reader.list(count, 4, "the runs", |reader| Ok(Run { count: reader.short_count()?, index: reader.u16()? }))
}

pub fn vertex_frames(fragment: Fragment<'_>) -> Result<VertexFrames, Error> {
    fragment.parse(|reader| {
        reader.skip(4)?;
        let (vertices, count, delay_ms) = (reader.short_count()?, reader.short_count()?, reader.u16()?.into());
        reader.skip(2)?;
        let unit = unit(reader)?;
        let frames = reader.list(if vertices == 0 { 0 } else { count }, 6 * vertices, "the frames", |reader| {
            reader.list(vertices, 6, "a frame", |reader| Ok(reader.fixed_vec3()? * unit))
        })?;
        Ok(VertexFrames { delay_ms, frames })
    })
}
