//! Actors, skeletons and tracks.

use glam::{Quat, Vec3};

use super::{Fragment, Reader, kind};
use crate::import::Error;
use crate::import::limits::JOINTS;

pub struct Skeleton<'a> {
    pub bones: Vec<Bone<'a>>,
    /// Indices of all bones, each after its parent.
    pub order: Vec<usize>,
    /// Mesh uses.
    pub skins: Vec<Fragment<'a>>,
}

pub struct Bone<'a> {
    pub name: &'a str,
    pub parent: Option<usize>,
    pub track_use: Option<Fragment<'a>>,
    /// A mesh use.
    pub attached: Option<Fragment<'a>>,
}

pub struct Key {
    pub translation: Vec3,
    /// Of any length, even 0.
    pub rotation: Quat,
    pub scale: f32,
}

/// A track whose keys are there, but not yet decoded.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    pub fragment: Fragment<'a>,
    pub length: usize,
    pub delay_ms: Option<u32>,
    packed: bool,
}

/// The skeleton or mesh of an actor's finest level of detail; `None` for a sprite, a camera or the like.
pub fn actor(fragment: Fragment<'_>) -> Result<Option<Fragment<'_>>, Error> {
    let links = fragment.parse(|reader| {
        let (flags, _callback, actions, count) = (reader.u32()?, reader.i32()?, reader.count()?, reader.count()?);
        reader.skip(4 + if flags & 0x1 != 0 { 4 } else { 0 } + if flags & 0x2 != 0 { 28 } else { 0 })?;
        reader.list(actions, 8, "the actions", |reader| {
            let (levels, _) = (reader.count()?, reader.u32()?);
            reader.take(levels, 4, "the distances").map(drop)
        })?;
        reader.list(count, 4, "the references", |reader| fragment.wld.any_link(reader))
    })?;
    let first = |kind: u32| links.iter().flatten().find(|link| link.kind() == kind);
    match (first(kind::SKELETON_USE), first(kind::MESH_USE)) {
        (Some(skeleton), _) => skeleton.used(&[kind::SKELETON]),
        (None, Some(mesh)) => mesh.used(kind::MESHES),
        (None, None) => Ok(None),
    }
}

pub fn skeleton(fragment: Fragment<'_>) -> Result<Skeleton<'_>, Error> {
    let wld = fragment.wld;
    fragment.parse(|reader| {
        let (flags, count) = (reader.u32()?, reader.count()?);
        if !(1..=JOINTS).contains(&count) {
            return Err(reader.error(format!("it has {count} bones, and may have 1 to {JOINTS}")));
        }
        reader.skip(4 + if flags & 0x1 != 0 { 12 } else { 0 } + if flags & 0x2 != 0 { 4 } else { 0 })?;
        let mut children = Vec::new();
        let mut bones = reader.list(count, 20, "the bones", |reader| {
            let (name, _flags) = (wld.name(reader.i32()?), reader.u32()?);
            let track_use = wld.link(reader, &[kind::TRACK_USE])?;
            let attached = wld.any_link(reader)?.filter(|link| link.kind() == kind::MESH_USE);
            let count = reader.count()?;
            children.push(reader.list(count, 4, "a bone's children", Reader::count)?);
            Ok(Bone { name, parent: None, track_use, attached })
        })?;
        let order = link_bones(&mut bones, &children).map_err(|cause| reader.error(cause))?;
        let count = if flags & 0x200 != 0 { reader.count()? } else { 0 };
        let skins = reader.list(count, 4, "the skins", |reader| wld.link(reader, &[kind::MESH_USE]))?;
        Ok(Skeleton { bones, order, skins: skins.into_iter().flatten().collect() })
    })
}

/// Sets each bone's parent, and returns an order with parents first.
fn link_bones(bones: &mut [Bone<'_>], children: &[Vec<usize>]) -> Result<Vec<usize>, String> {
    let count = bones.len();
    for (parent, children) in children.iter().enumerate() {
        for &child in children {
            let bone =
                bones.get_mut(child).ok_or_else(|| format!("bone {parent} has child {child}, of {count} bones"))?;
            if bone.parent.replace(parent).is_some() {
                return Err(format!("bone {child} is listed as a child twice"));
            }
        }
    }
    let mut order: Vec<usize> = (0..count).filter(|&bone| bones[bone].parent.is_none()).collect();
    let mut done = 0;
    while let Some(&bone) = order.get(done) {
        order.extend(&children[bone]);
        done += 1;
    }
    if done < count { Err("a bone is its own ancestor".to_owned()) } else { Ok(order) }
}

/// The track behind a track use, unless it has no keys.
pub fn track(track_use: Fragment<'_>) -> Result<Option<Track<'_>>, Error> {
    let (fragment, delay_ms) = track_use.parse(|reader| {
        let (track, flags) = (track_use.wld.link(reader, &[kind::TRACK])?, reader.u32()?);
        Ok((track, if flags & 0x1 != 0 { Some(reader.u32()?).filter(|&delay| delay > 0) } else { None }))
    })?;
    let Some(fragment) = fragment else { return Ok(None) };
    fragment.parse(|reader| {
        let (packed, length) = (reader.u32()? & 0x8 != 0, reader.count()?);
        reader.expect(length, if packed { 16 } else { 32 }, "the keys")?;
        Ok((length > 0).then_some(Track { fragment, length, delay_ms, packed }))
    })
}

impl Track<'_> {
    /// The first `count` keys.
    pub fn keys(self, count: usize) -> Result<Vec<Key>, Error> {
        self.fragment.parse(|reader| {
            reader.skip(8)?;
            reader.list(count, 16, "the keys", |reader| {
                if self.packed {
                    let (w, axis) = (reader.fixed()?, reader.fixed_vec3()?);
                    let rotation = Quat::from_vec4(axis.extend(w) / 16384.0);
                    Ok(Key { rotation, translation: reader.fixed_vec3()? / 256.0, scale: reader.fixed()? / 256.0 })
                } else {
                    let (scale, translation, w) = (reader.f32()?, reader.vec3()?, reader.f32()?);
                    Ok(Key { scale, translation, rotation: Quat::from_vec4(reader.vec3()?.extend(w)) })
                }
            })
        })
    }
}
