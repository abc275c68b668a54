//! MP4 video, through the system's ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use image::RgbaImage;

use super::error::{Error, OutputFault, in_file, report};
use super::reel::Reel;
use crate::document::{PendingFile, sync};
use crate::import::Progress;

/// No codec is named, so that ffmpeg takes H.264 where it has it. Each codec heeds one of the two qualities. Newer
/// versions take the colour tags from the frames, which `setparams` marks, and older ones from the options.
const ENCODING: &str = "-vf scale=out_color_matrix=bt709,setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
                        -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 \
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
        // CREATE_NO_WINDOW, or it would open a console beside a window that has none.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
        let errors = messages.try_clone().map_err(in_file(path))?;
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(errors).spawn() {
            Ok(child) => Ok(Self { ffmpeg: Ffmpeg(child), file, pending, path: path.to_owned(), messages }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(in_file(path)(OutputFault::NoFfmpeg)),
            Err(cause) => Err(in_file(path)(OutputFault::FfmpegNotStarted(cause))),
        }
    }

    /// With the start of what ffmpeg said, or else `cause`.
    fn failure(&mut self, cause: impl ToString) -> Error {
        let mut said = Vec::new();
        if let Err(error) = self.messages.rewind().and_then(|()| (&self.messages).take(400).read_to_end(&mut said)) {
            log::info!("what ffmpeg said could not be read: {error}");
        }
        let said = String::from_utf8_lossy(&said).trim().replace('\n', "; ");
        in_file(&self.path)(OutputFault::FfmpegFailed(if said.is_empty() { cause.to_string() } else { said }))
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
            match self.ffmpeg.0.try_wait().map_err(in_file(&self.path))? {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        if !status.success() {
            return Err(self.failure(status));
        }
        // ffmpeg 5 also exits with 0 after the disk has filled up under it.
        if !File::open(self.pending.path()).and_then(is_whole_mp4).map_err(in_file(&self.path))? {
            return Err(self.failure("the video was cut short; is the disk full?"));
        }
        sync(&self.file).map_err(in_file(&self.path))?;
        self.pending.keep().map_err(in_file(&self.path))
    }
}

/// Whether the file's outermost boxes end exactly where it does, and include the index and the frames.
fn is_whole_mp4(mut file: impl Read + Seek) -> io::Result<bool> {
    let (length, mut at, mut kinds) = (file.seek(SeekFrom::End(0))?, 0, Vec::new());
    while at < length {
        let mut header = Vec::new();
        file.seek(SeekFrom::Start(at))?;
        file.by_ref().take(16).read_to_end(&mut header)?;
        let size = match *header.as_chunks::<4>().0 {
            // A box of more than 4 GB gives its size after its kind.
            [[0, 0, 0, 1], _, high, low] => {
                u64::from(u32::from_be_bytes(high)) << 32 | u64::from(u32::from_be_bytes(low))
            }
            [size, _, ..] => u32::from_be_bytes(size).into(),
            _ => 0,
        };
        // ffmpeg fills in the frames' size last, so until then it is 0.
        if size < 8 || size > length - at {
            return Ok(false);
        }
        kinds.push(header[4..8].to_vec());
        at += size;
    }
    Ok([b"moov", b"mdat"].iter().all(|wanted| kinds.iter().any(|kind| kind == wanted)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_video_that_stops_anywhere_short_of_its_end_is_not_whole() {
        let large_box = b"\0\0\0\x01mdat\0\0\0\0\0\0\0\x14data";
        let video = [&b"\0\0\0\x0cftypisom\0\0\0\x0amoov.."[..], large_box].concat();
        for length in 0..=video.len() {
            assert_eq!(is_whole_mp4(io::Cursor::new(&video[..length])).unwrap(), length == video.len(), "{length}");
        }
    }
}
