//! The one checked reader of accessors: any component type, normalised or not, interleaved or sparse.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::container::Container;
use super::schema::{Accessor, Int};
use crate::import::budget::Cost;
use crate::import::error::{Error, item};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(Int(code): Int) -> Result<Self, Error> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Error::new(format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// As `f64`, which holds every `u32` and `f32` exactly.
    fn read(self, bytes: &[u8], normalized: bool) -> f64 {
        let (value, full) = match self {
            Self::I8 => (f64::from(bytes[0] as i8), 127.0),
            Self::U8 => (f64::from(bytes[0]), 255.0),
            Self::I16 => (f64::from(i16::from_le_bytes([bytes[0], bytes[1]])), 32_767.0),
            Self::U16 => (f64::from(u16::from_le_bytes([bytes[0], bytes[1]])), 65_535.0),
            Self::U32 => (f64::from(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])), f64::from(u32::MAX)),
            Self::F32 => return f64::from(f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])),
        };
        if normalized { (value / full).max(-1.0) } else { value }
    }
}

/// A run of elements that is known to lie within its buffer view.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: Component,
    normalized: bool,
}

impl Elements<'_> {
    fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let element = &self.bytes[index * self.stride..];
        std::array::from_fn(|lane| self.component.read(&element[lane * self.component.size()..], self.normalized))
    }
}

pub(super) struct Reader<'a> {
    pub file: &'a Container<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a Container<'a>) -> Self {
        Self { file }
    }

    pub fn accessor(&self, Int(index): Int) -> Result<&'a Accessor, Error> {
        item(&self.file.json.accessors, index, "accessor")
    }

    /// Elements of `N` numbers: 1 to 4 for scalars and vectors, 16 for matrices.
    pub fn floats<const N: usize>(&self, index: Int) -> Result<Vec<[f32; N]>, Error> {
        self.read(index, |element: [f64; N]| element.map(|number| number as f32))
    }

    pub fn scalars(&self, index: Int) -> Result<Vec<f32>, Error> {
        self.floats::<1>(index).map(Vec::into_flattened)
    }

    /// Indices and joint numbers. One that is negative or NaN reads as `u32::MAX`, which no table reaches.
    pub fn integers<const N: usize>(&self, index: Int) -> Result<Vec<[u32; N]>, Error> {
        self.read(index, |element: [f64; N]| element.map(|number| if number >= 0.0 { number as u32 } else { u32::MAX }))
    }

    /// The vectors that are not zero, each after its index, in order. A sparse accessor costs only what it holds.
    pub fn changes(&self, index: Int) -> Result<Vec<(usize, Vec3)>, Error> {
        let (accessor, is_change) = (self.accessor(index)?, |it: &(usize, Vec3)| it.1 != Vec3::ZERO);
        if accessor.buffer_view.is_some() || accessor.shape != "VEC3" {
            return Ok(self.floats::<3>(index)?.into_iter().map(Vec3::from).enumerate().filter(is_change).collect());
        }
        let mut changes = BTreeMap::new();
        let read =
            self.read_sparse(accessor, |at, value: [f64; 3]| _ = changes.insert(at, DVec3::from(value).as_vec3()));
        read.map_err(|error| error.at(format!("accessor {}", index.0)))?;
        Ok(changes.into_iter().filter(is_change).collect())
    }

    /// Counts numbers that the importer is about to hold against the file's budget.
    pub fn spend(&self, numbers: usize) -> Result<(), Error> {
        self.file.spend(Cost::NUMBER, numbers)
    }

    fn read<const N: usize, T: Clone>(&self, index: Int, convert: impl Fn([f64; N]) -> T) -> Result<Vec<T>, Error> {
        let accessor = self.accessor(index)?;
        self.read_accessor(accessor, convert).map_err(|error| error.at(format!("accessor {}", index.0)))
    }

    fn read_accessor<const N: usize, T: Clone>(
        &self,
        accessor: &Accessor,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, Error> {
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        if accessor.shape != shape {
            return Err(Error::new(format!("it is {}, where {shape} is needed", accessor.shape)));
        }
        let Int(count) = accessor.count;
        Component::new(accessor.component_type)?;
        let dense =
            accessor.buffer_view.map(|view| self.values(accessor, view, accessor.byte_offset, N, count)).transpose()?;
        self.spend(count.saturating_mul(N))?;
        let mut out = match dense {
            Some(dense) => (0..count).map(|index| convert(dense.get(index))).collect(),
            None => vec![convert([0.0; N]); count],
        };
        self.read_sparse(accessor, |index, value| out[index] = convert(value))?;
        Ok(out)
    }

    /// Passes on each element that the accessor's sparse data sets, with an index that is in range.
    fn read_sparse<const N: usize>(
        &self,
        accessor: &Accessor,
        mut set: impl FnMut(usize, [f64; N]),
    ) -> Result<(), Error> {
        let Some(sparse) = &accessor.sparse else { return Ok(()) };
        let (Int(count), Int(changed), at) = (accessor.count, sparse.count, &sparse.indices);
        let indices = self.elements(at.buffer_view, at.byte_offset, Component::new(at.component_type)?, 1, changed)?;
        let values = self.values(accessor, sparse.values.buffer_view, sparse.values.byte_offset, N, changed)?;
        self.spend(changed.saturating_mul(N))?;
        for entry in 0..changed {
            let [index] = indices.get(entry);
            if !(0.0..count as f64).contains(&index) {
                return Err(Error::new(format!("its sparse data changes element {index}, but it has only {count}")));
            }
            set(index as usize, values.get(entry));
        }
        Ok(())
    }

    fn values(
        &self,
        accessor: &Accessor,
        view: Int,
        offset: Int,
        lanes: usize,
        count: usize,
    ) -> Result<Elements<'a>, Error> {
        let elements = self.elements(view, offset, Component::new(accessor.component_type)?, lanes, count)?;
        Ok(Elements { normalized: accessor.normalized, ..elements })
    }

    fn elements(
        &self,
        view: Int,
        offset: Int,
        component: Component,
        lanes: usize,
        count: usize,
    ) -> Result<Elements<'a>, Error> {
        let (bytes, stride) = self.file.view(view.0)?;
        let size = component.size() * lanes;
        let stride = if stride == 0 { size } else { stride };
        if stride < size {
            return Err(Error::new(format!(
                "its elements take {size} bytes, but buffer view {} steps by {stride}",
                view.0
            )));
        }
        let span = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let end = offset.0.saturating_add(span);
        let short =
            || format!("its {count} elements end at byte {end}, but buffer view {} has only {}", view.0, bytes.len());
        let bytes = bytes.get(offset.0..end).ok_or_else(|| Error::new(short()))?;
        Ok(Elements { bytes, stride, component, normalized: false })
    }
}
