//! `<geometry>`: points, and lists of polygons that index them and their other attributes.

use std::rc::Rc;

use super::source::Source;
use super::{Element, File, Xml};
use crate::import::Error;

pub struct Geometry<'a> {
    pub points: Rc<Source>,
    pub primitives: Vec<Primitive<'a>>,
    /// Whether it has lines or curves as well, which are not read.
    pub has_lines: bool,
    pub double_sided: bool,
}

/// Polygons of one material. Every index is in range, except that an attribute's is negative where a corner has none.
pub struct Primitive<'a> {
    /// The symbol that an instance binds to a material.
    pub material: &'a str,
    /// Which of a corner's indices is its point.
    pub point_offset: usize,
    pub normals: Option<Attribute>,
    pub colors: Option<Attribute>,
    pub uv_sets: Vec<Attribute>,
    /// How many indices a corner has.
    pub stride: usize,
    pub indices: Vec<i32>,
    /// They take up the corners in turn.
    pub rings: Vec<Ring>,
}

pub struct Attribute {
    pub source: Rc<Source>,
    /// Which of a corner's indices picks the row.
    pub offset: usize,
    pub set: Option<usize>,
}

/// A polygon's outline, or a hole in the polygon before it.
#[derive(Clone, Copy)]
pub struct Ring {
    pub corners: usize,
    pub hole: bool,
}

impl<'a> Geometry<'a> {
    pub fn read(file: &File<'a>, geometry: Element<'a>) -> Result<Option<Self>, Error> {
        let Some(mesh) = geometry.child("mesh") else { return Ok(None) };
        let Some(vertices) = mesh.child("vertices") else { return Ok(None) };
        let points = points(file, geometry)?;
        let mut primitives = Vec::new();
        for element in mesh.children() {
            if matches!(element.tag(), "triangles" | "polylist" | "polygons" | "trifans" | "tristrips") {
                primitives.extend(Primitive::read(file, element, vertices, points.len())?);
            }
        }
        let has_lines = mesh.children().any(|element| matches!(element.tag(), "lines" | "linestrips"));
        let double_sided = geometry.all("extra").any(super::effect::says_double_sided);
        Ok(Some(Self { points, primitives, has_lines, double_sided }))
    }
}

pub fn points<'a>(file: &File<'a>, geometry: Element<'a>) -> Result<Rc<Source>, Error> {
    file.numbers(file.needed_input(geometry.needed("mesh")?.needed("vertices")?, "POSITION")?)
}

impl<'a> Primitive<'a> {
    /// `None` if it is empty.
    fn read(
        file: &File<'a>,
        element: Element<'a>,
        vertices: Element<'a>,
        points: usize,
    ) -> Result<Option<Self>, Error> {
        if element.child("p").or_else(|| element.child("ph")).is_none() {
            return Ok(None);
        }
        let (mut inputs, mut point_offset) = (Vec::new(), None);
        for input in element.all("input") {
            let offset = input.whole("offset")?.unwrap_or(0);
            point_offset = point_offset.or((input.attribute("semantic") == Some("VERTEX")).then_some(offset));
            inputs.push((input, offset));
        }
        let point_offset =
            point_offset.ok_or_else(|| element.fault(format!("<{}> has no VERTEX input", element.tag())))?;
        file.spend(vertices.range().len() / 16, element)?;
        inputs.extend(vertices.all("input").map(|input| (input, point_offset)));
        let mut primitive = Self {
            material: element.attribute("material").unwrap_or_default(),
            point_offset,
            normals: None,
            colors: None,
            uv_sets: Vec::new(),
            stride: inputs.iter().map(|&(_, offset)| offset).max().unwrap_or(0) + 1,
            indices: Vec::new(),
            rings: Vec::new(),
        };
        primitive.read_rings(element)?;
        if primitive.indices.is_empty() {
            return Ok(None);
        }
        primitive.check(element, "vertex", point_offset, 0, points)?;
        for (input, offset) in inputs {
            let semantic = input.attribute("semantic").unwrap_or_default();
            if !matches!(semantic, "NORMAL" | "COLOR" | "TEXCOORD" | "UV") {
                continue;
            }
            let source = file.numbers(file.follow(input, "source", &["source"])?)?;
            if source.len() == 0 {
                continue;
            }
            file.spend(primitive.indices.len() / primitive.stride, input)?;
            primitive.check(element, semantic, offset, -1, source.len())?;
            let attribute = Attribute { source, offset, set: input.attribute("set").and_then(|set| set.parse().ok()) };
            match semantic {
                "NORMAL" => _ = primitive.normals.get_or_insert(attribute),
                "COLOR" => _ = primitive.colors.get_or_insert(attribute),
                _ => primitive.uv_sets.push(attribute),
            }
        }
        Ok(Some(primitive))
    }

    fn check(&self, element: Element<'a>, what: &str, offset: usize, least: i32, count: usize) -> Result<(), Error> {
        let mut indices = self.indices.iter().skip(offset).step_by(self.stride);
        match indices.find(|&&index| index < least || i64::from(index) >= count as i64) {
            Some(index) => Err(element.fault(format!("a corner refers to {what} {index}, but there are only {count}"))),
            None => Ok(()),
        }
    }

    fn read_rings(&mut self, element: Element<'a>) -> Result<(), Error> {
        let lists = element.children().flat_map(|child| match child.tag() {
            "ph" => child.all("p").chain(child.all("h")).collect(),
            "p" => vec![child],
            _ => Vec::new(),
        });
        let (stride, outline) = (self.stride, |corners| Ring { corners, hole: false });
        for list in lists {
            let indices = list.integers()?;
            if !indices.len().is_multiple_of(stride) {
                return Err(list.fault(format!("{} indices do not make whole corners of {stride}", indices.len())));
            }
            let corners = indices.len() / stride;
            match element.tag() {
                "trifans" | "tristrips" => {
                    for last in 2..corners {
                        let triangle = match (element.tag(), last % 2) {
                            ("trifans", _) => [0, last - 1, last],
                            (_, 0) => [last - 2, last - 1, last],
                            _ => [last - 1, last - 2, last],
                        };
                        self.indices.extend(triangle.iter().flat_map(|corner| &indices[corner * stride..][..stride]));
                        self.rings.push(outline(3));
                    }
                    continue;
                }
                "polygons" => self.rings.push(Ring { corners, hole: list.tag() == "h" }),
                _ => {}
            }
            self.indices.extend(indices);
        }
        let held = self.indices.len() / stride;
        let wanted = match element.tag() {
            "triangles" => {
                self.rings = vec![outline(3); held / 3];
                held.next_multiple_of(3) as u64
            }
            "polylist" if held > 0 => {
                let counts = element.needed("vcount")?.list("a count", |word| word.parse::<u32>().ok())?;
                self.rings = counts.iter().map(|&corners| outline(corners as usize)).collect();
                counts.into_iter().map(u64::from).sum()
            }
            _ => 0,
        };
        if wanted > held as u64 {
            return Err(element.fault(format!("its polygons need {wanted} corners, but it has only {held}")));
        }
        Ok(())
    }
}
