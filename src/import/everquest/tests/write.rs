//! Writes archives, WLD files and images for the tests.

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};

use crate::import::everquest::pfs::crc;

pub const OPAQUE: u32 = 0x8000_0014;
/// qw, qx, qy, qz, tx, ty, tz, scale.
pub type Key = [i16; 8];
pub const STILL: Key = shift(0, 0, 0);

/// A key that moves by whole units.
pub const fn shift(x: i16, y: i16, z: i16) -> Key {
    [16384, 0, 0, 0, 256 * x, 256 * y, 256 * z, 256]
}

pub fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn shorts(values: &[i16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn masked(bytes: &[u8]) -> Vec<u8> {
    let key = [0x95, 0x3A, 0xC5, 0x2A, 0x95, 0x7A, 0x95, 0x6A];
    bytes.iter().enumerate().map(|(index, byte)| byte ^ key[index % 8]).collect()
}

/// A 0x36 mesh. Positions are in halves of a unit.
#[derive(Clone)]
pub struct Shape {
    pub palette: i32,
    pub frames: i32,
    pub centre: [f32; 3],
    pub positions: Vec<[i16; 3]>,
    /// How many, and their bytes.
    pub uvs: (i16, Vec<u8>),
    pub normals: Vec<[i8; 3]>,
    pub faces: Vec<[i16; 3]>,
    pub pieces: Vec<[i16; 2]>,
    pub runs: Vec<[i16; 2]>,
}

impl Shape {
    /// (0, 0, 0), (0, 0, 1) and (0, 1, 0), which is clockwise from +X.
    pub fn triangle(palette: i32, bone: i16) -> Self {
        Self {
            palette,
            frames: 0,
            centre: [0.0; 3],
            positions: vec![[0, 0, 0], [0, 0, 2], [0, 2, 0]],
            uvs: (3, shorts(&[0, 0, 0, 256, 512, 0])),
            normals: vec![[127, 0, 0]; 3],
            faces: vec![[0, 1, 2]],
            pieces: vec![[3, bone]],
            runs: vec![[1, 0]],
        }
    }
}

/// A WLD file. The methods that add fragments return the number of the last.
#[derive(Default)]
pub struct Writer {
    pub new_version: bool,
    pool: Vec<u8>,
    /// The type, and the body from the name on.
    pub fragments: Vec<(i32, Vec<u8>)>,
}

impl Writer {
    pub fn name(&mut self, name: &str) -> i32 {
        if name.is_empty() {
            return 0;
        }
        self.pool.push(0);
        let offset = self.pool.len() as i32;
        self.pool.extend(name.bytes());
        -offset
    }

    pub fn add(&mut self, kind: i32, name: &str, fields: &[u8]) -> i32 {
        let mut body = [&words(&[self.name(name)]), fields].concat();
        body.resize(body.len().next_multiple_of(4), 0);
        self.fragments.push((kind, body));
        self.fragments.len() as i32
    }

    /// Overwrites a word of a fragment, counting from the one after the name.
    pub fn patch(&mut self, fragment: i32, word: usize, value: i32) {
        self.fragments[fragment as usize - 1].1[4 + 4 * word..][..4].copy_from_slice(&value.to_le_bytes());
    }

    /// A `delay_ms` of 0 is left out.
    pub fn track(&mut self, name: &str, delay_ms: i32, keys: &[Key]) -> i32 {
        let track = self.add(0x12, "", &[words(&[8, keys.len() as i32]), shorts(keys.as_flattened())].concat());
        self.add(0x13, name, &if delay_ms == 0 { words(&[track, 0]) } else { words(&[track, 5, delay_ms]) })
    }

    /// With an empty `file`, it has no texture.
    pub fn material(&mut self, name: &str, method: u32, file: &str) -> i32 {
        let mut texture = 0;
        if !file.is_empty() {
            let file = masked(format!("{file}\0").as_bytes());
            let files = self.add(0x03, "", &[words(&[0]), shorts(&[file.len() as i16]), file].concat());
            texture = self.add(0x04, "", &words(&[0x10, 1, files]));
            texture = self.add(0x05, "", &words(&[texture, 0]));
        }
        self.add(0x30, name, &words(&[0, method.cast_signed(), 0x0000_80FF, 0, 0, texture]))
    }

    pub fn palette(&mut self, materials: &[i32]) -> i32 {
        self.add(0x31, "", &[words(&[0, materials.len() as i32]), words(materials)].concat())
    }

    /// Adds the mesh, with one colour, vertex run and mesh operation, and then its use.
    pub fn mesh(&mut self, name: &str, shape: &Shape) -> i32 {
        let Shape { positions, uvs, normals, faces, pieces, runs, .. } = shape;
        let counts = [positions.len(), uvs.0 as usize, normals.len(), 1, faces.len(), pieces.len(), runs.len(), 1, 1];
        let fields = [
            words(&[0, shape.palette, shape.frames, 0, 0]),
            floats(&shape.centre),
            vec![0; 40],
            shorts(&counts.map(|count| count as i16)),
            shorts(&[1]),
            shorts(positions.as_flattened()),
            uvs.1.clone(),
            normals.as_flattened().iter().map(|value| value.cast_unsigned()).collect(),
            vec![9; 4],
            faces.iter().flat_map(|&[a, b, c]| shorts(&[0x10, a, b, c])).collect(),
            shorts(pieces.as_flattened()),
            shorts(runs.as_flattened()),
            vec![0; 10],
        ];
        let mesh = self.add(0x36, name, &fields.concat());
        self.add(0x2D, "", &words(&[mesh, 0]))
    }

    /// Each bone is its name, track use, attachment and children. Returns the skeleton, which a use and an actor follow.
    pub fn skeleton(&mut self, code: &str, bones: &[(&str, i32, i32, &[i32])], skins: &[i32]) -> i32 {
        let mut fields = [words(&[0x203, bones.len() as i32, 0]), floats(&[7.0; 4])].concat();
        for &(name, track, attached, children) in bones {
            fields.extend(
                [words(&[self.name(name), 0, track, attached, children.len() as i32]), words(children)].concat(),
            );
        }
        fields.extend([words(&[skins.len() as i32]), words(skins), vec![0; 4 * skins.len()]].concat());
        let skeleton = self.add(0x10, &format!("{code}_HS_DEF"), &fields);
        let link = self.add(0x11, "", &words(&[skeleton, 0]));
        self.actor(code, link);
        skeleton
    }

    pub fn actor(&mut self, code: &str, link: i32) -> i32 {
        self.add(0x14, &format!("{code}_ACTORDEF"), &words(&[0, 0, 1, 1, 0, 1, 0, 0, link, 0]))
    }

    /// A root, a pelvis 1 above it and a head 2 above that.
    pub fn character(&mut self, code: &str, skins: &[i32]) -> i32 {
        let [root, pelvis, head] = [("", 0), ("PE", 1), ("HE", 2)].map(|(bone, z)| {
            (format!("{code}{bone}_DAG"), self.track(&format!("{code}{bone}_TRACK"), 0, &[shift(0, 0, z)]))
        });
        self.skeleton(
            code,
            &[(&root.0, root.1, 0, &[1]), (&pelvis.0, pelvis.1, 0, &[2]), (&head.0, head.1, 0, &[])],
            skins,
        )
    }

    pub fn bytes(&self) -> Vec<u8> {
        let version = if self.new_version { 0x1000_C800 } else { 0x0001_5500 };
        let pool = masked(&[&self.pool[..], &[0]].concat());
        let mut bytes = words(&[0x5450_3D02, version, self.fragments.len() as i32, 0, 0, pool.len() as i32, 0]);
        bytes.extend(pool);
        for (kind, body) in &self.fragments {
            bytes.extend(words(&[body.len() as i32, *kind]));
            bytes.extend(body);
        }
        [bytes, vec![0xFF; 4]].concat()
    }
}

/// An 8-bit BMP, one pixel wide, with the indices in the order stored.
pub fn bmp(palette: &[[u8; 3]], indices: &[u8], top_down: bool) -> Vec<u8> {
    let (start, rows, colours) = (54 + 4 * palette.len() as i32, indices.len() as i32, palette.len() as i32);
    let height = if top_down { -rows } else { rows };
    let header = words(&[start + 4 * rows, 0, start, 40, 1, height, (8 << 16) | 1, 0, 4 * rows, 0, 0, colours, 0]);
    let palette = palette.iter().flat_map(|&[r, g, b]| [b, g, r, 0]);
    b"BM".iter().copied().chain(header).chain(palette).chain(indices.iter().flat_map(|&it| [it, 0, 0, 0])).collect()
}

/// An archive as the game has them. Its blocks are not compressed, so that its bytes do not depend on the compressor.
pub fn archive(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    archive_with(files, Some(0x6158_0AC9), Compression::none(), |name| crc(name.as_bytes()))
}

/// With no `list_crc`, it is of the version that has no names.
pub fn archive_with(
    files: &[(&str, Vec<u8>)],
    list_crc: Option<u32>,
    level: Compression,
    crc: fn(&str) -> u32,
) -> Vec<u8> {
    let mut list = words(&[files.len() as i32]);
    for (name, _) in files {
        list.extend([&words(&[name.len() as i32 + 1]), name.as_bytes(), &[0]].concat());
    }
    let (mut data, mut index) = (Vec::new(), Vec::new());
    for (crc, bytes) in files.iter().map(|(name, bytes)| (crc(name), bytes)).chain(list_crc.map(|crc| (crc, &list))) {
        index.push([crc.cast_signed(), 12 + data.len() as i32, bytes.len() as i32]);
        for block in bytes.chunks(8192) {
            let mut encoder = ZlibEncoder::new(Vec::new(), level);
            encoder.write_all(block).unwrap();
            let packed = encoder.finish().unwrap();
            data.extend([words(&[packed.len() as i32, block.len() as i32]), packed].concat());
        }
    }
    index.sort_by_key(|entry| entry[0].cast_unsigned());
    let header = words(&[12 + data.len() as i32, 0x2053_4650, if list_crc.is_some() { 0x2_0000 } else { 0x1_0000 }]);
    [header, data, words(&[index.len() as i32]), words(index.as_flattened()), b"STEVE\0\0\0\0".to_vec()].concat()
}
