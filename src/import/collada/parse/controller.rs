//! `<controller>`: skins and morphs, and the geometry that they deform.

use std::rc::Rc;

use glam::Affine3A;

use super::source::Source;
use super::{Element, File, Xml, geometry};
use crate::import::Error;
use crate::import::collada::stack::from_rows;

/// A geometry, with the `<skin>` and `<morph>` that stand over it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    pub geometry: Element<'a>,
    pub skin: Option<Element<'a>>,
    pub morph: Option<Element<'a>>,
}

impl<'a> Shape<'a> {
    /// Follows a `<controller>` down to its geometry. A `<geometry>` is a shape by itself.
    /// `None` if the file lacks the geometry, as when only the skeleton was exported.
    pub fn read(file: &File<'a>, mut element: Element<'a>) -> Result<Option<Self>, Error> {
        let (mut skin, mut morph) = (None, None);
        while element.tag() == "controller" {
            let deformer = element.child("skin").map_or_else(|| element.needed("morph"), Ok)?;
            let slot = if deformer.tag() == "skin" { &mut skin } else { &mut morph };
            if slot.replace(deformer).is_some() {
                return Err(
                    deformer.fault(format!("a <{0}> is the source of a <{0}>; a mesh can have one", deformer.tag()))
                );
            }
            let url = deformer.required("source")?;
            let Some(source) = file.find("geometry", url).or_else(|| file.find("controller", url)) else {
                return Ok(None);
            };
            element = source;
        }
        Ok(Some(Self { geometry: element, skin, morph }))
    }
}

pub struct Skin<'a> {
    pub bind_from_mesh: Affine3A,
    /// Each joint's sid, id or name, and its inverse bind matrix.
    pub joints: Vec<(&'a str, Affine3A)>,
    /// Whether the joints are listed by id.
    pub by_id: bool,
    /// How many of `weights` each point has.
    pub counts: Vec<usize>,
    /// A joint, or `None` for the bind shape itself, and its weight.
    pub weights: Vec<(Option<usize>, f32)>,
}

impl<'a> Skin<'a> {
    pub fn read(file: &File<'a>, skin: Element<'a>) -> Result<Self, Error> {
        let bind_from_mesh = match skin.child("bind_shape_matrix").map(|it| (it, it.floats())) {
            Some((element, numbers)) => match numbers?.as_slice() {
                [] => Affine3A::IDENTITY,
                rows if rows.len() == 16 => from_rows(rows),
                rows => return Err(element.fault(format!("a matrix needs 16 numbers, not {}", rows.len()))),
            },
            None => Affine3A::IDENTITY,
        };
        let list = skin.needed("joints")?;
        let named = file.needed_input(list, "JOINT")?;
        let (names, matrices) = (file.names(named)?, file.numbers(file.needed_input(list, "INV_BIND_MATRIX")?)?);
        let matrices = matrices.values().as_chunks::<16>().0;
        if matrices.len() < names.len() || names.len() > usize::from(u16::MAX) {
            let (names, matrices) = (names.len(), matrices.len());
            let cause =
                format!("the skin has {names} joints (the limit is 65535) and {matrices} inverse bind matrices");
            return Err(list.fault(cause));
        }
        let joints = names.into_iter().zip(matrices.iter().map(|rows| from_rows(rows))).collect();
        let by_id = named.child("IDREF_array").is_some();
        let mut read = Self { bind_from_mesh, joints, by_id, counts: Vec::new(), weights: Vec::new() };
        read.read_weights(file, skin.needed("vertex_weights")?)?;
        Ok(read)
    }

    fn read_weights(&mut self, file: &File<'a>, list: Element<'a>) -> Result<(), Error> {
        let (Some(counts), Some(pairs)) = (list.child("vcount"), list.child("v")) else { return Ok(()) };
        let (mut joint_offset, mut weight_offset, mut stride) = (0, 0, 1);
        for input in list.all("input") {
            let offset = input.whole("offset")?.unwrap_or(0);
            match input.attribute("semantic") {
                Some("JOINT") => joint_offset = offset,
                Some("WEIGHT") => weight_offset = offset,
                _ => {}
            }
            stride = stride.max(offset + 1);
        }
        let values = file.numbers(file.needed_input(list, "WEIGHT")?)?;
        self.counts = counts.list("a count", |word| word.parse::<u32>().ok().map(|count| count as usize))?;
        let indices = pairs.integers()?;
        let (wanted, held) = (self.counts.iter().map(|&count| count as u64).sum::<u64>(), indices.len() / stride);
        if wanted > held as u64 {
            return Err(pairs.fault(format!("<vcount> asks for {wanted} weights, but <v> has only {held}")));
        }
        for pair in indices.chunks_exact(stride).take(wanted as usize) {
            let (index, count) = (pair[weight_offset], values.len());
            let row = usize::try_from(index).ok().filter(|&row| row < count);
            let row = row.ok_or_else(|| pairs.fault(format!("there is no weight {index}, only {count} in all")))?;
            self.weights.push((usize::try_from(pair[joint_offset]).ok(), values.row(row)[0]));
        }
        Ok(())
    }
}

pub struct Morph<'a> {
    /// Whether the targets hold offsets, rather than whole shapes.
    pub relative: bool,
    /// Each one's name, and as many points as the base has.
    pub targets: Vec<(&'a str, Rc<Source>)>,
    pub weights: Vec<f32>,
    /// The `<source>` of the weights, which is what channels aim at.
    pub weight_source: Element<'a>,
}

impl<'a> Morph<'a> {
    pub fn read(file: &File<'a>, morph: Element<'a>, base_points: usize) -> Result<Self, Error> {
        let list = morph.needed("targets")?;
        let (named, weight_source) =
            (file.needed_input(list, "MORPH_TARGET")?, file.needed_input(list, "MORPH_WEIGHT")?);
        let mut targets = Vec::new();
        for id in file.names(named)? {
            let target = file.find("geometry", id);
            let target =
                target.ok_or_else(|| named.fault(format!("the morph target \"{id}\" is no <geometry> here")))?;
            let points = geometry::points(file, target)?;
            if points.len() != base_points {
                let cause = format!("the morph target has {} vertices, but its base has {base_points}", points.len());
                return Err(target.fault(cause));
            }
            targets.push((target.label(), points));
        }
        let weights = file.numbers(weight_source)?.values().iter().copied().take(targets.len()).collect();
        Ok(Self { relative: morph.attribute("method") == Some("RELATIVE"), targets, weights, weight_source })
    }
}
