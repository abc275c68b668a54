//! MP4 video, through the system's ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use image::RgbaImage;

use super::film::Reel;
use super::{Error, in_file, report};
use crate::document::PendingFile;
use crate::import::Progress;

const MISSING: &str =
    "MP4 needs the program ffmpeg, which is not on the PATH. Install it, or save a GIF or numbered frames";
/// No codec is named, so that ffmpeg takes H.264 where it has it. Each codec heeds one of the two qualities.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 \
                        -color_trc iec61966-2-1 -crf 18 -q:v 2 -movflags +faststart -f mp4 -y";

/// Stopped when it is dropped.
struct Ffmpeg(Child);

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(super) struct Video {
    /// Before the pending file, so that it has stopped writing when that is removed.
    ffmpeg: Ffmpeg,
    file: File,
    pending: PendingFile,
    path: PathBuf,
    messages: File,
}

impl Video {
    /// Both sides must be even.
    pub fn new(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self, Error> {
        let (pending, file) = PendingFile::new(path).map_err(in_file(path))?;
        let messages = tempfile::tempfile().map_err(in_file(&std::env::temp_dir()))?;
        // Without the prefix, ffmpeg would take a name with a colon for a protocol.
        let mut output = OsString::from("file:");
        output.push(pending.path());
        let input = format!("-v error -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i -");
        let mut command = Command::new("ffmpeg");
        command.args(input.split_whitespace()).args(ENCODING.split_whitespace()).arg(output);
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?).spawn() {
            Ok(child) => Ok(Self { ffmpeg: Ffmpeg(child), file, pending, path: path.to_owned(), messages }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(in_file(path)(MISSING)),
            Err(cause) => Err(in_file(path)(format!("ffmpeg could not be started: {cause}"))),
        }
    }

    /// With the start of what ffmpeg said, or else `cause`.
    fn failure(&mut self, cause: impl ToString) -> Error {
        let mut said = Vec::new();
        _ = self.messages.rewind().and_then(|()| (&self.messages).take(400).read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said).trim().replace('\n', "; ");
        in_file(&self.path)(format!("ffmpeg failed: {}", if said.is_empty() { cause.to_string() } else { said }))
    }
}

impl Reel for Video {
    fn add(&mut self, frames: Vec<RgbaImage>) -> Result<(), Error> {
        let input = self.ffmpeg.0.stdin.as_mut().expect("it is open until the film is finished");
        frames.iter().try_for_each(|frame| input.write_all(frame)).map_err(|cause| self.failure(cause))
    }

    fn finish(mut self: Box<Self>, progress: &Progress) -> Result<(), Error> {
        self.ffmpeg.0.stdin = None;
        let status = loop {
            report(progress, "Finishing", 1.0)?;
            match self.ffmpeg.0.try_wait()? {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        if !status.success() {
            return Err(self.failure(status));
        } else if self.file.metadata()?.len() == 0 {
            return Err(self.failure("it wrote nothing"));
        }
        self.file.sync_all().map_err(in_file(&self.path))?;
        self.pending.keep().map_err(in_file(&self.path))
    }
}
