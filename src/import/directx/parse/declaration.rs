//! `DeclData`: vertex attributes interleaved as in a Direct3D vertex buffer.

use super::tokens::Tokens;
use crate::import::Error;

/// The DWORDs that each `D3DDECLTYPE` takes.
const TYPE_DWORDS: [usize; 18] = [1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2, 0];
const FLOAT2: u32 = 1;
const FLOAT3: u32 = 2;
const FLOAT4: u32 = 3;
const D3DCOLOR: u32 = 4;

const NORMAL: u32 = 3;
const TEXCOORD: u32 = 5;
const COLOR: u32 = 10;

/// Each list is empty, or has an entry for each position.
#[derive(Default)]
pub struct Declared {
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub colors: Vec<[f32; 4]>,
}

/// Fills those of `declared`'s lists that are empty. Tangents and further sets of an attribute are passed over.
pub fn read<'a>(tokens: &mut impl Tokens<'a>, vertices: usize, declared: &mut Declared) -> Result<(), Error> {
    let mut stride = 0;
    let elements = tokens.list(4, "vertex elements", |tokens| {
        let (kind, start) = (tokens.index(TYPE_DWORDS.len(), "type of vertex element")?, stride);
        let [_method, usage, set] = [tokens.integer()?, tokens.integer()?, tokens.integer()?];
        stride += TYPE_DWORDS[kind as usize];
        Ok((usage, set, kind, start))
    })?;
    let data = tokens.list(1, "DWORDs", Tokens::integer)?;
    let needed = stride.saturating_mul(vertices);
    if data.len() < needed {
        return Err(tokens.fault(format!("{vertices} vertices need {needed} DWORDs, but there are {}", data.len())));
    }
    for (usage, set, kind, start) in elements {
        let rows = (0..vertices).map(|vertex| &data[vertex * stride + start..]);
        match (usage, set, kind) {
            (NORMAL, 0, FLOAT3 | FLOAT4) if declared.normals.is_empty() => {
                declared.normals.extend(rows.map(floats::<3>))
            }
            (TEXCOORD, 0, FLOAT2..=FLOAT4) if declared.uvs.is_empty() => declared.uvs.extend(rows.map(floats::<2>)),
            (COLOR, 0, FLOAT4) if declared.colors.is_empty() => declared.colors.extend(rows.map(floats::<4>)),
            (COLOR, 0, D3DCOLOR) if declared.colors.is_empty() => declared.colors.extend(rows.map(|row| {
                let [alpha, red, green, blue] = row[0].to_be_bytes();
                [red, green, blue, alpha].map(|byte| f32::from(byte) / 255.0)
            })),
            _ => {}
        }
    }
    Ok(())
}

fn floats<const N: usize>(row: &[u32]) -> [f32; N] {
    std::array::from_fn(|at| f32::from_bits(row[at]))
}
