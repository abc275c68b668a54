//! directx

use super::{Builder, Context, Error};

pub(super) fn read(_: &[u8], _: &Context<'_>) -> Result<Builder, Error> {
    Err(Error::new("this format is not read yet"))
}
