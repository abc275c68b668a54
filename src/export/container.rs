//! A .glb file, which is written piece by piece and never joined in memory.

use std::io::{self, Write};

use super::Error;
use super::buffer::Piece;

pub(crate) struct Container {
    text: Vec<u8>,
    binary: Vec<Piece>,
    binary_length: usize,
    length: u32,
}

impl Container {
    pub(super) fn new(mut text: Vec<u8>, binary: Vec<Piece>) -> Result<Self, Error> {
        text.resize(text.len().next_multiple_of(4), b' ');
        let binary_length: usize = binary.iter().map(|piece| piece.len().next_multiple_of(4)).sum();
        let length = 12 + 8 + text.len() + if binary_length > 0 { 8 + binary_length } else { 0 };
        let too_large = |_| Error(format!("it needs {length} bytes, and a .glb file holds at most {}", u32::MAX));
        Ok(Self { text, binary, binary_length, length: length.try_into().map_err(too_large)? })
    }

    pub fn write_to(&self, mut file: impl Write) -> io::Result<()> {
        file.write_all([*b"glTF", 2u32.to_le_bytes(), self.length.to_le_bytes()].as_flattened())?;
        file.write_all([(self.text.len() as u32).to_le_bytes(), *b"JSON"].as_flattened())?;
        file.write_all(&self.text)?;
        if self.binary_length > 0 {
            file.write_all([(self.binary_length as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
        }
        for piece in &self.binary {
            file.write_all(piece)?;
            file.write_all(&[0; 3][..piece.len().next_multiple_of(4) - piece.len()])?;
        }
        file.flush()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.length as usize);
        self.write_to(&mut bytes).expect("a vector takes any bytes");
        bytes
    }
}
