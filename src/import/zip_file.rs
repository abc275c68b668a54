//! A .zip as a folder tree in memory. Nothing of it is ever written to disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};
use std::path::{Component, Path};
use std::sync::Arc;

use zip::ZipArchive;
use zip::result::ZipError;

use super::budget::Cost;
use super::limits::{self, ZIP_MEMBERS};
use super::sources::Kind;
use super::{Context, Error, files};
use crate::model::Budget;

/// Longer paths than any system allows would cost the square of their length as folders.
const LONGEST_NAME: usize = 1024;

type Archive = ZipArchive<Cursor<Arc<[u8]>>>;

pub(super) struct ZipFile {
    /// The file itself, and then those that lie in it.
    archives: Vec<Archive>,
    /// For each path, its archive and its index there.
    members: BTreeMap<String, (usize, usize)>,
    /// The names in each folder. The top one's path is empty.
    folders: BTreeMap<String, BTreeSet<String>>,
    budget: Arc<Budget>,
}

/// What macOS adds to archives and to other systems' disks, under the names of the real files.
pub(crate) fn is_mac_metadata(name: &[u8]) -> bool {
    name == b"__MACOSX" || name.starts_with(b"._")
}

impl ZipFile {
    /// An archive within it, as stores wrap an artist's upload, counts as unpacked where it lies. That goes one level deep.
    pub fn new(bytes: &[u8], context: &Context<'_>) -> Result<Self, Error> {
        let (archives, members, folders) = Default::default();
        let mut zip = Self { archives, members, folders, budget: context.budget.clone() };
        zip.add_archive(bytes.into(), "", context)?;
        let inner: Vec<String> = zip.paths().filter(|it| it.to_lowercase().ends_with(".zip")).map(Into::into).collect();
        for path in inner {
            context.progress.report("Unpacking", 0.1)?;
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let bytes = zip.read(Path::new(&path)).map_err(Error::new);
            bytes.and_then(|it| zip.add_archive(it.into(), folder, context)).map_err(|error| error.at(&path))?;
        }
        Ok(zip)
    }

    fn add_archive(&mut self, bytes: Arc<[u8]>, folder: &str, context: &Context<'_>) -> Result<(), Error> {
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|error| Error::new(format!("the ZIP archive is damaged or cut short ({error})")))?;
        limits::check(self.members.len() + archive.len(), ZIP_MEMBERS, "files")?;
        let names: Vec<&[u8]> = archive.file_names_raw().collect();
        // One archive can mix both kinds, since some packers use Unicode only where the code page falls short.
        let (_, legacy): (Vec<&[u8]>, Vec<&[u8]>) = names.iter().partition(|name| str::from_utf8(name).is_ok());
        // This settles the code page from all such names together, before any one of them is decoded.
        context.encoding_of(&legacy.join(&b'\n'));
        for (index, name) in names.into_iter().enumerate().filter(|(_, name)| name.len() <= LONGEST_NAME) {
            let name = format!("{folder}/{}", context.text(name).replace('\\', "/"));
            let steps: Vec<&str> = name.split('/').filter(|step| !["", ".", ".."].contains(step)).collect();
            if name.ends_with('/') || steps.iter().any(|step| is_mac_metadata(step.as_bytes())) {
                continue;
            }
            for (depth, &step) in steps.iter().enumerate() {
                self.folders.entry(steps[..depth].join("/")).or_default().insert(step.to_owned());
            }
            self.members.entry(steps.join("/")).or_insert((self.archives.len(), index));
        }
        self.archives.push(archive);
        Ok(())
    }

    /// Of every file, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    pub fn has(&self, kind: Kind, path: &Path) -> bool {
        resolved(path).is_some_and(|path| match kind {
            Kind::File => self.members.contains_key(&path),
            Kind::Folder => self.folders.contains_key(&path),
        })
    }

    pub fn names_in(&self, folder: &Path) -> impl Iterator<Item = &String> + use<'_> {
        resolved(folder).and_then(|folder| self.folders.get(&folder)).into_iter().flatten()
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let &(archive, index) = resolved(path).and_then(|it| self.members.get(&it)).ok_or(files::NO_SUCH_FILE)?;
        let mut archive = self.archives[archive].clone();
        let member = archive.by_index(index).map_err(|error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => "it needs a password; unpack it first".into(),
            _ => format!("it cannot be unpacked ({error})"),
        })?;
        let size = usize::try_from(member.size()).unwrap_or(usize::MAX);
        Cost::UNPACKED_BYTE.of(&self.budget).spend(size).map_err(|error| error.to_string())?;
        let mut bytes = Vec::with_capacity(size);
        // One byte more shows a size that was understated, and lets the reader reach its checksum.
        match member.take(size as u64 + 1).read_to_end(&mut bytes) {
            Ok(read) if read == size => Ok(bytes),
            Ok(_) => Err(format!("it does not unpack to the {size} bytes that the archive states")),
            Err(error) => Err(format!("it is damaged in the archive ({error})")),
        }
    }
}

/// With no `.` or `..`. `None` if it leads out of the archive.
fn resolved(path: &Path) -> Option<String> {
    let mut steps = Vec::new();
    for step in path.components() {
        match step {
            Component::Normal(name) => steps.push(name.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => _ = steps.pop()?,
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(steps.join("/"))
}
