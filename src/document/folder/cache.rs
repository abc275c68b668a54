//! Previews on disk: a PNG file for each, with its summary in a text chunk.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use image::RgbaImage;

use super::preview::{Preview, Summary};
use super::ruled::RuledFile;
use crate::document::atomic::write_atomically;

const CHUNK: &str = "rigscope";
/// The size is measured after this many have been stored, so it is never over by more than about 8 MB.
const STORES_BETWEEN_TRIMS: usize = 32;

/// A file is known by its path, size, time and rules. Any failure to read the cache is a miss.
#[derive(Debug)]
pub(crate) struct PreviewCache {
    folder: PathBuf,
    most_bytes: u64,
    stored: AtomicUsize,
}

impl PreviewCache {
    pub const MOST_BYTES: u64 = 200_000_000;

    pub fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self { folder, most_bytes, stored: AtomicUsize::new(0) }
    }

    pub fn of_user() -> Option<Self> {
        Some(Self::new(
            directories::ProjectDirs::from("", "", "rigscope")?.cache_dir().join("thumbnails"),
            Self::MOST_BYTES,
        ))
    }

    /// The file's identity, and where its preview is kept. Another version may draw and check otherwise.
    fn entry(&self, file: &RuledFile) -> (String, PathBuf) {
        let identity = format!("{} {}", env!("CARGO_PKG_VERSION"), file.identity());
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&identity);
        (identity, self.folder.join(format!("{hash:016x}.png")))
    }

    /// The picture is decoded only if it is asked for.
    pub fn read(&self, file: &RuledFile, with_picture: bool) -> Option<(Summary, Option<RgbaImage>)> {
        let (identity, path) = self.entry(file);
        let mut reader = png::Decoder::new(BufReader::new(std::fs::File::open(path).ok()?)).read_info().ok()?;
        let text = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == CHUNK)?.get_text().ok()?;
        let (_, summary) = serde_json::from_str::<(String, Summary)>(&text).ok().filter(|(own, _)| *own == identity)?;
        if !with_picture {
            return Some((summary, None));
        }
        let mut rgba = vec![0; reader.output_buffer_size().filter(|&bytes| bytes <= 1 << 22)?];
        let frame = reader.next_frame(&mut rgba).ok()?;
        Some((summary, Some(RgbaImage::from_raw(frame.width, frame.height, rgba)?)))
    }

    pub fn store(&self, file: &RuledFile, Preview { summary, picture }: &Preview) -> io::Result<()> {
        let ((identity, path), mut bytes) = (self.entry(file), Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.add_itxt_chunk(CHUNK.to_owned(), serde_json::to_string(&(identity, summary))?)?;
        encoder.write_header()?.write_image_data(picture)?;
        std::fs::create_dir_all(&self.folder)?;
        write_atomically(&path, &bytes)?;
        if self.stored.fetch_add(1, Ordering::Relaxed).is_multiple_of(STORES_BETWEEN_TRIMS) {
            self.trim()
        } else {
            Ok(())
        }
    }

    /// Deletes the oldest until the rest are within the bound.
    fn trim(&self) -> io::Result<()> {
        let described = |entry: std::fs::DirEntry| {
            entry.metadata().and_then(|it| Ok((it.modified()?, it.len(), entry.path()))).ok()
        };
        let mut entries: Vec<(SystemTime, u64, PathBuf)> =
            self.folder.read_dir()?.flatten().filter_map(described).collect();
        entries.sort();
        let mut kept_bytes = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept_bytes += bytes;
            if kept_bytes > self.most_bytes {
                std::fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::folder::ListedFile;

    #[test]
    fn a_preview_is_found_only_for_the_same_size_and_time_and_the_cache_stays_within_its_bound() {
        let folder = tempfile::tempdir().unwrap();
        let cache = PreviewCache::new(folder.path().join("cache"), 3000);
        let summary = Summary { clips: 3, has_mesh: true, errors: 0, warnings: 1, worst: Some("骨".into()) };
        let preview = Preview { summary, picture: RgbaImage::from_pixel(4, 4, [1, 2, 3, 4].into()) };
        let at = |bytes, modified| RuledFile::alone(ListedFile { path: "a.glb".into(), bytes, modified });
        let file = |bytes| at(bytes, Some(SystemTime::UNIX_EPOCH));
        cache.store(&file(0), &preview).unwrap();
        assert_eq!(cache.read(&file(0), true), Some((preview.summary.clone(), Some(preview.picture.clone()))));
        assert_eq!([file(1), at(0, None)].map(|other| cache.read(&other, false)), [None, None]);

        (1..=64).for_each(|bytes| cache.store(&file(bytes), &preview).unwrap());
        let total: u64 = cache.folder.read_dir().unwrap().map(|it| it.unwrap().metadata().unwrap().len()).sum();
        assert!((2000..=3000).contains(&total), "{total}");
    }
}
