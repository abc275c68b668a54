//! Meshes, with their attributes, weights and materials. Every index is checked as it is read.

use super::declaration::{self, Declared};
use super::tokens::{Child, Token, Tokens};
use crate::import::Error;

#[derive(Default)]
pub struct Mesh {
    pub name: String,
    pub positions: Vec<[f32; 3]>,
    /// Clockwise from the front.
    pub faces: Faces,
    pub normals: Vec<[f32; 3]>,
    /// Indices into `normals`. They should have the shape of `faces`.
    pub normal_faces: Faces,
    /// There should be one for each position.
    pub uvs: Vec<[f32; 2]>,
    /// A position's index, and its RGBA.
    pub colors: Vec<(u32, [f32; 4])>,
    pub declared: Declared,
    /// Indices into `materials`, if it has any. The last stands for all further faces.
    pub face_materials: Vec<u32>,
    pub materials: Vec<MaterialUse>,
    pub bones: Vec<Bone>,
}

#[derive(Default)]
pub struct Faces {
    pub corners: Vec<u32>,
    /// Where each face's corners end.
    pub ends: Vec<usize>,
}

pub enum MaterialUse {
    Inline(Material),
    Reference(String),
}

pub struct Material {
    pub name: String,
    pub color: [f32; 4],
    /// The power, and the specular and emissive colours; 0 for those that are left out.
    pub finish: [f32; 7],
    /// As written; empty if there is none.
    pub texture: String,
}

/// One `SkinWeights`.
pub struct Bone {
    pub frame: String,
    /// A position's index, and its weight.
    pub weights: Vec<(u32, f32)>,
    pub bone_from_mesh: [f32; 16],
}

pub fn mesh<'a>(tokens: &mut impl Tokens<'a>, name: String) -> Result<Mesh, Error> {
    let positions = tokens.list(3, "vertices", Tokens::floats)?;
    let count = positions.len();
    let mut mesh = Mesh { name, positions, faces: faces(tokens, count, "vertex")?, ..Mesh::default() };
    while let Some(child) = tokens.child()? {
        let Child::Object(kind, _) = child else { continue };
        if kind.is("MeshMaterialList") {
            material_list(tokens, &mut mesh)?;
            continue;
        }
        if kind.is("MeshNormals") {
            mesh.normals = tokens.list(3, "normals", Tokens::floats)?;
            mesh.normal_faces = faces(tokens, mesh.normals.len(), "normal")?;
        } else if kind.is("MeshTextureCoords") && mesh.uvs.is_empty() {
            mesh.uvs = tokens.list(2, "texture coordinates", Tokens::floats)?;
        } else if kind.is("MeshVertexColors") {
            mesh.colors = tokens.list(5, "colours", |tokens| Ok((tokens.index(count, "vertex")?, tokens.floats()?)))?;
        } else if kind.is("DeclData") {
            declaration::read(tokens, count, &mut mesh.declared)?;
        } else if kind.is("SkinWeights") {
            mesh.bones.push(bone(tokens, count)?);
        }
        tokens.close()?;
    }
    Ok(mesh)
}

/// Polygons whose corners are indices into `count` things.
fn faces<'a>(tokens: &mut impl Tokens<'a>, count: usize, noun: &str) -> Result<Faces, Error> {
    let mut corners = Vec::new();
    let ends = tokens.list(1, "faces", |tokens| {
        for _ in 0..tokens.count(1, "corners")? {
            corners.push(tokens.index(count, noun)?);
        }
        Ok(corners.len())
    })?;
    Ok(Faces { corners, ends })
}

fn bone<'a>(tokens: &mut impl Tokens<'a>, vertices: usize) -> Result<Bone, Error> {
    let frame = tokens.string()?;
    let mut weights = tokens.list(2, "weights", |tokens| Ok((tokens.index(vertices, "vertex")?, 0.0)))?;
    for (_, weight) in &mut weights {
        *weight = tokens.number()? as f32;
    }
    Ok(Bone { frame, weights, bone_from_mesh: tokens.floats()? })
}

/// Reads to the list's closing brace. The materials that follow count, not the number that it states.
fn material_list<'a>(tokens: &mut impl Tokens<'a>, mesh: &mut Mesh) -> Result<(), Error> {
    tokens.integer()?;
    let start = tokens.offset();
    mesh.face_materials = tokens.list(1, "material indices", Tokens::integer)?;
    mesh.materials.clear();
    while let Some(child) = tokens.child()? {
        match child {
            Child::Reference(name) => mesh.materials.push(MaterialUse::Reference(name)),
            Child::Object(kind, name) if kind.is("Material") => {
                mesh.materials.push(MaterialUse::Inline(material(tokens, name)?));
            }
            Child::Object(..) => tokens.close()?,
        }
    }
    let count = mesh.materials.len();
    match mesh.face_materials.iter().find(|&&index| count > 0 && index as usize >= count) {
        Some(index) => {
            Err(Error::new(format!("there is no material {index}, only {count} in all")).at(tokens.place(start)))
        }
        None => Ok(()),
    }
}

pub fn material<'a>(tokens: &mut impl Tokens<'a>, name: String) -> Result<Material, Error> {
    let mut material = Material { name, color: tokens.floats()?, finish: [0.0; 7], texture: String::new() };
    for value in &mut material.finish {
        if tokens.at_number() {
            *value = tokens.number().unwrap_or(0.0) as f32;
        }
    }
    loop {
        let child = match tokens.token()? {
            Token::Close => return Ok(material),
            Token::Number(_) => continue,
            first => tokens.child_from(first)?,
        };
        let Child::Object(kind, _) = child else { continue };
        if kind.is("TextureFilename") && material.texture.is_empty() {
            match tokens.token()? {
                Token::Close => continue,
                Token::String(path) | Token::Word(path) => {
                    material.texture = tokens.text(path).trim_matches([' ', '\0']).to_owned();
                }
                other => return Err(tokens.unexpected("a texture's path", other)),
            }
        }
        tokens.close()?;
    }
}
