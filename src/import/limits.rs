//! How much a file may ask for. Each limit is well above real assets, and `docs/limits.md` lists them for users.
//! What a small file may multiply into is bounded apart from these, by its [`crate::model::Budget`].

pub(super) const FILE_BYTES: u64 = 4 << 30;
/// What an archive or a compressed file may unpack to.
pub(super) const UNPACKED_BYTES: usize = 256 << 20;
/// JSON objects or XML tags, each of which takes far more memory than text.
pub(super) const ELEMENTS: usize = 4_000_000;

/// Also for each of a glTF's lists of meshes, materials and the like.
pub(super) const NODES: usize = 250_000;
/// Much of the window's work walks up from a joint, so it takes the square of this on a single chain.
pub(super) const DEPTH: usize = 4096;
/// Lower, since ufbx recurses.
pub(super) const FBX_DEPTH: u32 = 2048;
pub(super) const PARTS: usize = 65_536;
/// In one skin, which is what an influence can count.
pub(super) const JOINTS: usize = 1 << 16;
/// Parts times their skins' joints and morphs, which sizes each pose and palette.
pub(super) const SLOTS: usize = 1 << 24;
/// Triangle corners over all parts, with a mesh counted each time that it is placed. That also bounds the vertices.
pub(super) const CORNERS: usize = 1 << 27;
pub(super) const KEYS: usize = 1 << 27;

/// Each of an avatar's spring joints times its colliders. All are tried at every step.
pub(super) const SPRING_CONTACTS: usize = 250_000;

/// The depths of all nodes that aim or are aimed at, added up. Each pose walks up from every one.
pub(super) const AIM_STEPS: usize = 100_000;

pub(super) const TEXTURE_SIDE: u32 = 16_384;
/// For all of a model's images together. A few bytes can describe a huge blank image, many times over.
pub(super) const TEXTURE_PIXELS: u64 = 1 << 30;

pub(super) const ZIP_MEMBERS: usize = 20_000;
/// As many as a setup may list.
pub(super) const ZIP_CLIP_FILES: usize = 2000;

pub(super) fn check(count: usize, limit: usize, what: &str) -> Result<(), super::Error> {
    if count > limit {
        Err(super::Error::new(format!("it has {count} {what}, and the limit is {limit}")))
    } else {
        Ok(())
    }
}

/// Asks before a large allocation, whose failure would end the program. Memory that is never touched costs nothing.
pub(super) fn check_memory(bytes: usize) -> Result<(), String> {
    let fits = bytes < 1 << 24 || std::hint::black_box(Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    if fits { Ok(()) } else { Err(format!("there is not enough memory for its {} MB", bytes >> 20)) }
}
