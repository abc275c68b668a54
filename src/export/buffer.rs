//! The binary chunk, with its views and accessors. Equal data is stored once.

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use glam::Vec3;
use serde_json::{Value, json};

use super::json::{numbers, object};

// glTF's codes for the types of components, and for the targets of views.
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Some of the chunk. Each starts at a multiple of four bytes, and they are only joined as they are written.
pub(super) type Piece = Bytes;

/// What an accessor is for, which decides the view that it shares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Vertices,
    Indices,
    InverseBinds,
    Keys,
    Sparse,
}

/// Elements of one type, encoded.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Data {
    /// Shared between the view that holds them and the table that finds them again.
    bytes: Piece,
    component: u32,
    normalized: bool,
    lanes: usize,
    count: usize,
    /// The bits of the least and the greatest of each lane, where glTF asks for them.
    bounds: Option<[Vec<u32>; 2]>,
}

impl Data {
    fn new<const N: usize>(component: u32, lanes: usize, values: impl Iterator<Item = [u8; N]>) -> Self {
        let bytes: Vec<u8> = values.flatten().collect();
        Self { count: bytes.len() / N / lanes, bytes: bytes.into(), component, normalized: false, lanes, bounds: None }
    }

    pub fn floats(lanes: usize, values: &[f32]) -> Self {
        Self::new(FLOAT, lanes, values.iter().map(|value| value.to_le_bytes()))
    }

    /// Positions and times.
    pub fn bounded(lanes: usize, values: &[f32]) -> Self {
        let extreme = |pick: fn(f32, f32) -> f32| {
            let of_lane = |lane| values.iter().copied().skip(lane).step_by(lanes).reduce(pick).unwrap_or(0.0);
            (0..lanes).map(of_lane).map(f32::to_bits).collect()
        };
        Self { bounds: Some([extreme(f32::min), extreme(f32::max)]), ..Self::floats(lanes, values) }
    }

    /// In the fewest bytes that hold `most`.
    pub fn integers(lanes: usize, values: &[u32], most: usize) -> Self {
        match most {
            ..=0xff => Self::new(UNSIGNED_BYTE, lanes, values.iter().map(|&value| [value as u8])),
            0x100..=0xffff => {
                Self::new(UNSIGNED_SHORT, lanes, values.iter().map(|&value| (value as u16).to_le_bytes()))
            }
            _ => Self::new(UNSIGNED_INT, lanes, values.iter().map(|value| value.to_le_bytes())),
        }
    }

    /// Values from 0 to 1, in 16 bits.
    pub fn shares(lanes: usize, values: &[f32]) -> Self {
        let steps = values.iter().map(|value| ((value * 65_535.0).round() as u16).to_le_bytes());
        Self { normalized: true, ..Self::new(UNSIGNED_SHORT, lanes, steps) }
    }

    /// Values from -1 to 1, in 16 bits.
    pub fn signed_shares(lanes: usize, values: &[f32]) -> Self {
        let steps = values.iter().map(|value| ((value * 32_767.0).round() as i16).to_le_bytes());
        Self { normalized: true, ..Self::new(SHORT, lanes, steps) }
    }

    /// The accessor, but for where its data is.
    fn describe(&self) -> Vec<(&'static str, Value)> {
        let bound = |end: usize| {
            let floats = |bits: &[u32]| bits.iter().copied().map(f32::from_bits).collect::<Vec<f32>>();
            json!(self.bounds.as_ref().map(|bounds| numbers(&floats(&bounds[end]))))
        };
        let shape = match self.lanes {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            lanes => format!("VEC{lanes}"),
        };
        vec![
            ("componentType", json!(self.component)),
            ("normalized", json!(self.normalized)),
            ("count", json!(self.count)),
            ("type", json!(shape)),
            ("min", bound(0)),
            ("max", bound(1)),
        ]
    }
}

struct View {
    /// With the size of an element, for vertices. `None` is a view that nothing shares.
    kind: Option<(Usage, Option<usize>)>,
    pieces: Vec<Piece>,
    length: usize,
}

#[derive(Default)]
pub(super) struct Buffer {
    views: Vec<View>,
    accessors: Vec<Value>,
    known: HashMap<(Usage, Data), usize>,
}

impl Buffer {
    pub fn accessor(&mut self, usage: Usage, data: Data) -> usize {
        let key = (usage, data);
        if let Some(&index) = self.known.get(&key) {
            return index;
        }
        let place = self.store(usage, &key.1);
        self.accessors.push(object(key.1.describe().into_iter().chain(place)));
        self.known.insert(key, self.accessors.len() - 1);
        self.accessors.len() - 1
    }

    /// One vector for each vertex, given those that are not zero. It is stored sparsely if many are.
    pub fn deltas(&mut self, vertices: usize, deltas: &BTreeMap<u32, Vec3>) -> usize {
        if 4 * deltas.len() > 3 * vertices {
            let dense = (0..vertices as u32).flat_map(|at| deltas.get(&at).copied().unwrap_or_default().to_array());
            return self.accessor(Usage::Vertices, Data::bounded(3, &dense.collect::<Vec<f32>>()));
        }
        let changed: Vec<u32> = deltas.keys().copied().collect();
        let values: Vec<f32> = deltas.values().flat_map(Vec3::to_array).collect();
        let mut entries = Data { count: vertices, ..Data::bounded(3, &[&values[..], &[0.0; 3]].concat()) }.describe();
        if !changed.is_empty() {
            let indices = Data::integers(1, &changed, vertices);
            let kind = ("componentType", json!(indices.component));
            let indices = object(self.store(Usage::Sparse, &indices).into_iter().chain([kind]));
            let values = object(self.store(Usage::Sparse, &Data::floats(3, &values)));
            entries.push(("sparse", json!({"count": changed.len(), "indices": indices, "values": values})));
        }
        self.accessors.push(object(entries));
        self.accessors.len() - 1
    }

    /// A view of its own, for an image.
    pub fn view(&mut self, bytes: Piece) -> usize {
        self.views.push(View { kind: None, length: bytes.len(), pieces: vec![bytes] });
        self.views.len() - 1
    }

    fn store(&mut self, usage: Usage, data: &Data) -> [(&'static str, Value); 2] {
        let kind = Some((usage, (usage == Usage::Vertices).then(|| data.bytes.len() / data.count)));
        let view = self.views.iter().position(|view| view.kind == kind).unwrap_or_else(|| {
            self.views.push(View { kind, pieces: Vec::new(), length: 0 });
            self.views.len() - 1
        });
        let View { pieces, length, .. } = &mut self.views[view];
        let offset = length.next_multiple_of(4);
        *length = offset + data.bytes.len();
        pieces.push(data.bytes.clone());
        [("bufferView", json!(view)), ("byteOffset", json!((offset > 0).then_some(offset)))]
    }

    /// The file's lists, and its binary chunk.
    pub fn finish(self) -> ([(&'static str, Value); 3], Vec<Piece>) {
        let (mut binary, mut offset, mut views) = (Vec::new(), 0, Vec::new());
        for View { kind, pieces, length } in self.views {
            let (target, stride) = match kind {
                Some((Usage::Vertices, stride)) => (Some(ARRAY_BUFFER), stride),
                Some((Usage::Indices, _)) => (Some(ELEMENT_ARRAY_BUFFER), None),
                _ => (None, None),
            };
            views.push(object([
                ("buffer", json!(0)),
                ("byteOffset", json!(offset)),
                ("byteLength", json!(length)),
                ("byteStride", json!(stride)),
                ("target", json!(target)),
            ]));
            binary.extend(pieces);
            offset += length.next_multiple_of(4);
        }
        let buffers = json!((offset > 0).then(|| [json!({"byteLength": offset})]));
        ([("accessors", self.accessors.into()), ("bufferViews", views.into()), ("buffers", buffers)], binary)
    }
}
