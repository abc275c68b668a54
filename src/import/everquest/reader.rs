//! Little-endian fields, read within bounds.

use std::fmt::Display;

use glam::Vec3;

use crate::import::Error;

/// A position in a file. Its errors give the offset.
pub(super) struct Reader<'a> {
    /// From the start of the file to the end of what may be read.
    bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self { bytes, offset }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(cause).at(format_args!("offset {}", self.offset))
    }

    pub fn left(&self) -> usize {
        self.bytes.len().saturating_sub(self.offset)
    }

    /// Refuses a count of items, each of at least `size` bytes, that cannot be there.
    pub fn expect(&self, count: usize, size: usize, what: &str) -> Result<(), Error> {
        let (needed, left) = (count.saturating_mul(size), self.left());
        if needed > left {
            return Err(self.error(format!("{needed} bytes are needed for {what}, but only {left} are left")));
        }
        Ok(())
    }

    pub fn take(&mut self, count: usize, size: usize, what: &str) -> Result<&'a [u8], Error> {
        self.expect(count, size, what)?;
        let start = self.offset;
        self.offset += count * size;
        Ok(self.bytes.get(start..self.offset).unwrap_or_default())
    }

    pub fn skip(&mut self, size: usize) -> Result<(), Error> {
        self.take(1, size, "a field").map(drop)
    }

    /// `count` items of at least `size` bytes each. The count is checked before anything is allocated.
    pub fn list<T>(
        &mut self,
        count: usize,
        size: usize,
        what: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.expect(count, size, what)?;
        (0..count).map(|_| item(self)).collect()
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(1, N, "a field")?);
        Ok(array)
    }

    pub fn u16(&mut self) -> Result<u16, Error> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32, Error> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32, Error> {
        self.array().map(f32::from_le_bytes)
    }

    /// A 32-bit count, size or offset.
    pub fn count(&mut self) -> Result<usize, Error> {
        self.u32().map(|count| count as usize)
    }

    /// A 16-bit count or index.
    pub fn short_count(&mut self) -> Result<usize, Error> {
        self.u16().map(usize::from)
    }

    /// A signed 16-bit number, not yet scaled.
    pub fn fixed(&mut self) -> Result<f32, Error> {
        self.array().map(|bytes| i16::from_le_bytes(bytes).into())
    }

    pub fn vec3(&mut self) -> Result<Vec3, Error> {
        Ok(Vec3::new(self.f32()?, self.f32()?, self.f32()?))
    }

    pub fn fixed_vec3(&mut self) -> Result<Vec3, Error> {
        Ok(Vec3::new(self.fixed()?, self.fixed()?, self.fixed()?))
    }
}

/// The text before the first NUL. No real name is cut by the limit, which keeps shared names from multiplying.
pub(super) fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().take(255).take_while(|&&byte| byte != 0).count()]
}
