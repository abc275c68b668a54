//! File > Save a picture.

use super::{Cx, Panels};
use crate::viewer::{Picture, Purpose, Request, Task};

pub fn open(_: &mut Panels, cx: &mut Cx<'_>) {
    let size = cx.viewer.viewport().to_array().map(|side| side as u32);
    cx.act(Request::Choose(Purpose::Write(Task::Picture(Picture { size }))));
}
