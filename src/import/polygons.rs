//! Meshes as authoring tools store them: shared points, and polygons whose corners carry the other attributes.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::error::{Error, item};
use crate::model::{Influences, MaterialId, Mesh, MorphDelta, MorphTarget, Surface};

/// Where a corner has no normal, the faces at its point are smoothed unless they meet more sharply than this.
const CREASE_COS: f32 = 0.5;
/// At a point with more faces than this, such as the tip of a fine cone, comparing every pair would be slow.
const MOST_COMPARED: usize = 64;
/// Ear clipping can take the square of a polygon's corners, so a larger one is cut as a fan.
const MOST_CLIPPED: usize = 20_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    /// An index into [`Polygons::points`].
    pub point: u32,
    /// Zero if the file has none.
    pub normal: Vec3,
    /// With the origin at the image's top left.
    pub uv: Vec2,
    /// Linear RGBA.
    pub color: Vec4,
}

impl Corner {
    pub fn at(point: u32) -> Self {
        Self { point, normal: Vec3::ZERO, uv: Vec2::ZERO, color: Vec4::ONE }
    }

    /// Equal for corners that can share a vertex. Adding 0 makes one of the two zeros.
    fn key(&self) -> (u32, [u32; 9]) {
        let (n, uv, c) = (self.normal, self.uv, self.color);
        (self.point, [n.x, n.y, n.z, uv.x, uv.y, c.x, c.y, c.z, c.w].map(|value| (value + 0.0).to_bits()))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Polygons {
    pub name: String,
    pub points: Vec<Vec3>,
    /// For each point, or empty.
    pub influences: Influences,
    /// Their deltas refer to points. If none of a target's deltas has a normal, they are worked out.
    pub morphs: Vec<MorphTarget>,
    corners: Vec<Corner>,
    /// Where each polygon's corners end, and its material.
    faces: Vec<(usize, Option<MaterialId>)>,
}

/// Three indices into the corners.
type Triangle = [usize; 3];

impl Polygons {
    pub fn new(name: impl Into<String>, points: Vec<Vec3>) -> Self {
        Self { name: name.into(), points, ..Self::default() }
    }

    /// Adds a polygon, counter-clockwise from the front. One with fewer than three corners is dropped.
    pub fn push(&mut self, corners: impl IntoIterator<Item = Corner>, material: Option<MaterialId>) {
        let start = self.corners.len();
        self.corners.extend(corners);
        if self.corners.len() < start + 3 {
            return self.corners.truncate(start);
        }
        self.faces.push((self.corners.len(), material));
    }

    /// Triangulates, makes the missing normals, welds equal corners, and gathers a surface for each material.
    pub fn into_mesh(mut self) -> Result<Mesh, Error> {
        let morphed = self.morphs.iter().flat_map(|morph| &morph.deltas).map(|delta| delta.vertex);
        for point in self.corners.iter().map(|corner| corner.point).chain(morphed) {
            item(&self.points, point as usize, "vertex")?;
        }
        let at_point = Groups::new(self.points.len(), self.corners.iter().map(|corner| corner.point as usize));
        self.make_normals(&at_point);

        // Each corner's vertex is that of the first equal corner at its point.
        let (mut vertex_of, mut sources) = (vec![0u32; self.corners.len()], Vec::<Corner>::new());
        let mut first_vertices = vec![0; self.points.len() + 1];
        let mut crowd: HashMap<(u32, [u32; 9]), usize> = HashMap::new();
        for point in 0..self.points.len() {
            let (first, corners) = (sources.len(), at_point.of(point));
            for &corner in corners {
                let key = self.corners[corner].key();
                let vertex = if corners.len() > MOST_COMPARED {
                    *crowd.entry(key).or_insert(sources.len())
                } else {
                    sources[first..].iter().position(|other| other.key() == key).map_or(sources.len(), |at| first + at)
                };
                sources.extend((vertex == sources.len()).then_some(self.corners[corner]));
                vertex_of[corner] = vertex as u32;
            }
            first_vertices[point + 1] = sources.len() as u32;
        }

        let mut mesh = Mesh { name: std::mem::take(&mut self.name), ..Mesh::default() };
        for (material, triangles) in self.triangulate() {
            let start = mesh.indices.len();
            mesh.indices.extend(triangles.into_iter().flatten().map(|corner| vertex_of[corner]));
            mesh.surfaces.push(Surface::new(start..mesh.indices.len(), material));
        }
        mesh.positions = sources.iter().map(|corner| self.points[corner.point as usize]).collect();
        mesh.normals = sources.iter().map(|corner| corner.normal).collect();
        if sources.iter().any(|corner| corner.uv != Vec2::ZERO) {
            mesh.uvs = sources.iter().map(|corner| corner.uv).collect();
        }
        if sources.iter().any(|corner| corner.color != Vec4::ONE) {
            mesh.colors = sources.iter().map(|corner| corner.color).collect();
        }
        if self.influences.vertex_count() > 0 {
            sources
                .iter()
                .for_each(|corner| mesh.influences.push(self.influences.of(corner.point as usize).iter().copied()));
        }
        for mut morph in std::mem::take(&mut self.morphs) {
            morph.deltas.retain(|delta| delta.position != Vec3::ZERO || delta.normal != Vec3::ZERO);
            if morph.deltas.iter().all(|delta| delta.normal == Vec3::ZERO) {
                self.turn_normals(&mut morph.deltas, &at_point);
            }
            let spread = morph.deltas.iter().flat_map(|delta| {
                let vertices = first_vertices[delta.vertex as usize]..first_vertices[delta.vertex as usize + 1];
                vertices.map(|vertex| MorphDelta { vertex, ..*delta })
            });
            mesh.morphs.push(MorphTarget::new(morph.name, spread.collect()));
        }
        Ok(mesh)
    }

    fn face(&self, face: usize) -> std::ops::Range<usize> {
        face.checked_sub(1).map_or(0, |before| self.faces[before].0)..self.faces[face].0
    }

    fn face_of(&self, corner: usize) -> usize {
        self.faces.partition_point(|&(end, _)| end <= corner)
    }

    /// Twice a polygon's area, along its normal, wherever `position` puts its points.
    fn area(&self, face: usize, position: impl Fn(u32) -> Vec3) -> DVec3 {
        let corners = &self.corners[self.face(face)];
        let from_first = |corner: &Corner| (position(corner.point) - position(corners[0].point)).as_dvec3();
        corners[1..].array_windows().map(|[a, b]| from_first(a).cross(from_first(b))).sum()
    }

    fn facing(&self, face: usize) -> Vec3 {
        self.area(face, |point| self.points[point as usize]).normalize_or_zero().as_vec3()
    }

    fn make_normals(&mut self, at_point: &Groups) {
        if self.corners.iter().all(|corner| corner.normal != Vec3::ZERO) {
            return;
        }
        let of_faces =
            (0..self.faces.len()).flat_map(|face| std::iter::repeat_n(self.facing(face), self.face(face).len()));
        let facing: Vec<Vec3> = of_faces.collect();
        for corners in (0..self.points.len()).map(|point| at_point.of(point)) {
            let all = corners.iter().map(|&corner| facing[corner]).sum::<Vec3>();
            for &corner in corners {
                if self.corners[corner].normal == Vec3::ZERO {
                    let alike = corners
                        .iter()
                        .map(|&other| facing[other])
                        .filter(|other| other.dot(facing[corner]) > CREASE_COS);
                    self.corners[corner].normal =
                        if corners.len() > MOST_COMPARED { all } else { alike.sum() }.normalize_or_zero();
                }
            }
        }
    }

    /// Gives each moved point the change in the mean direction of its faces, so that a morph changes the shading too.
    fn turn_normals(&self, deltas: &mut [MorphDelta], at_point: &Groups) {
        let shifts: HashMap<u32, Vec3> = deltas.iter().map(|delta| (delta.vertex, delta.position)).collect();
        let rest = |point: u32| self.points[point as usize];
        let moved = |point: u32| rest(point) + shifts.get(&point).copied().unwrap_or_default();
        let mut areas: HashMap<usize, [DVec3; 2]> = HashMap::new();
        for delta in deltas {
            let (mut before, mut after) = (DVec3::ZERO, DVec3::ZERO);
            for face in at_point.of(delta.vertex as usize).iter().map(|&corner| self.face_of(corner)) {
                let [was, is] = *areas.entry(face).or_insert_with(|| [self.area(face, rest), self.area(face, moved)]);
                (before, after) = (before + was, after + is);
            }
            let directions = before.try_normalize().zip(after.try_normalize());
            delta.normal = directions.map_or(Vec3::ZERO, |(before, after)| (after - before).as_vec3());
        }
    }

    /// The triangles of each material, in order of first use.
    fn triangulate(&self) -> Vec<(Option<MaterialId>, Vec<Triangle>)> {
        let mut surfaces: Vec<(Option<MaterialId>, Vec<Triangle>)> = Vec::new();
        let mut places: HashMap<Option<MaterialId>, usize> = HashMap::new();
        let (mut clipper, mut place) = (earcut::Earcut::new(), 0);
        for (face, &(_, material)) in self.faces.iter().enumerate() {
            if surfaces.get(place).is_none_or(|(current, _)| *current != material) {
                place = *places.entry(material).or_insert(surfaces.len());
                surfaces.extend((place == surfaces.len()).then(|| (material, Vec::new())));
            }
            let (corners, triangles) = (self.face(face), &mut surfaces[place].1);
            match self.clip_ears(face, &mut clipper) {
                Some(clipped) => triangles.extend(clipped),
                None => triangles.extend((corners.start + 1..corners.end - 1).map(|at| [corners.start, at, at + 1])),
            }
        }
        surfaces
    }

    /// `None` where a fan is right, or is all that can be had.
    fn clip_ears(&self, face: usize, clipper: &mut earcut::Earcut<f64>) -> Option<Vec<Triangle>> {
        let corners = Some(self.face(face)).filter(|corners| (4..=MOST_CLIPPED).contains(&corners.len()))?;
        let normal = self.area(face, |point| self.points[point as usize]).try_normalize()?;
        let position = |corner: usize| self.points[self.corners[corner].point as usize].as_dvec3();
        let turn = |[a, b, c]: Triangle| (position(b) - position(a)).cross(position(c) - position(a)).dot(normal);
        if (corners.start + 1..corners.end - 1).all(|at| turn([corners.start, at, at + 1]) >= 0.0) {
            return None;
        }
        let ((across, up), mut indices) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
        clipper.earcut(
            corners.clone().map(|corner| [position(corner).dot(across), position(corner).dot(up)]),
            &[],
            &mut indices,
        );
        let triangles = indices.as_chunks::<3>().0.iter().map(|local| local.map(|corner| corners.start + corner));
        let wound: Vec<Triangle> =
            triangles.map(|[a, b, c]| if turn([a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] }).collect();
        (!wound.is_empty()).then_some(wound)
    }
}

/// The places in a list at which each small number stands.
struct Groups {
    starts: Vec<usize>,
    places: Vec<usize>,
}

impl Groups {
    fn new(count: usize, numbers: impl Iterator<Item = usize> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        numbers.clone().for_each(|number| starts[number + 1] += 1);
        (0..count).for_each(|number| starts[number + 1] += starts[number]);
        let (mut next, mut places) = (starts.clone(), vec![0; starts[count]]);
        for (place, number) in numbers.enumerate() {
            places[next[number]] = place;
            next[number] += 1;
        }
        Self { starts, places }
    }

    fn of(&self, number: usize) -> &[usize] {
        &self.places[self.starts[number]..self.starts[number + 1]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;
    use crate::model::Influence;

    fn mesh(points: &[[f32; 3]], faces: &[&[u32]]) -> Polygons {
        let mut polygons = Polygons::new("", points.iter().copied().map(Vec3::from).collect());
        faces.iter().for_each(|face| polygons.push(face.iter().copied().map(Corner::at), None));
        polygons
    }

    #[test]
    fn a_concave_polygon_is_covered_exactly_from_whichever_corner_it_starts() {
        let outline =
            [[0., 0.], [3., 0.], [3., 3.], [2., 3.], [2., 1.], [1., 1.], [1., 3.], [0., 3.]].map(|[y, z]| [5.0, y, z]);
        for start in 0..8 {
            let mesh = mesh(&outline, &[&(start..start + 8).map(|corner| corner % 8).collect::<Vec<_>>()])
                .into_mesh()
                .unwrap();
            let corners =
                mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|at| mesh.positions[at as usize]));
            let areas: Vec<f32> = corners.map(|[a, b, c]| (b - a).cross(c - a).x / 2.0).collect();
            assert!(areas.iter().all(|&area| area >= 0.0) && areas.iter().sum::<f32>() == 7.0, "{start}: {areas:?}");
        }
    }

    #[test]
    fn gentle_folds_are_smoothed_and_welded_and_sharp_ones_stay_apart() {
        let fold = |height: f32| {
            mesh(&[[0., 0., 0.], [0., 0., 1.], [1., -height, 0.], [-1., -height, 0.]], &[&[0, 1, 2], &[1, 0, 3]])
        };
        let gentle = fold(0.2).into_mesh().unwrap();
        assert_eq!(gentle.positions.len(), 4);
        assert_near(gentle.normals[0], Vec3::Y);
        let sharp = fold(1.0).into_mesh().unwrap();
        assert_eq!(sharp.positions.len(), 6);
        assert_near(sharp.normals[0], Vec3::new(1.0, 1.0, 0.0).normalize());
    }

    #[test]
    fn a_point_split_at_a_seam_keeps_its_weights_and_morphs() {
        let mut polygons = mesh(&[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]], &[&[0, 1, 2], &[0, 1]]);
        polygons.push([Corner::at(0), Corner::at(1), Corner { uv: Vec2::ONE, ..Corner::at(2) }], Some(MaterialId(3)));
        (0..3).for_each(|joint| polygons.influences.push([Influence { joint, weight: 1.0 }]));
        polygons.morphs.push(MorphTarget::new("lift", vec![MorphDelta::new(2, Vec3::Z, Vec3::ZERO)]));
        let mesh = polygons.into_mesh().unwrap();
        assert_eq!((mesh.indices, mesh.surfaces[1].material), (vec![0, 1, 2, 0, 1, 3], Some(MaterialId(3))));
        assert_eq!((mesh.influences.of(3)[0].joint, mesh.morphs[0].deltas[1].vertex), (2, 3));
        assert_near(mesh.normals[3] + mesh.morphs[0].deltas[1].normal, Vec3::new(0.0, -1.0, 1.0).normalize());
    }

    #[test]
    fn a_corner_with_no_point_is_an_error() {
        assert_eq!(
            mesh(&[[0.0; 3]], &[&[0, 0, 4]]).into_mesh().unwrap_err().to_string(),
            "there is no vertex 4, only 1 in all"
        );
    }
}
