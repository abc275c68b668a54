//! Bounds the work that a small input can ask for, by referring to the same data again and again.
//!
//! Each operation has one budget: reading a file, building a rig, checking, comparing, resolving a timeline, exporting. It counts
//! bytes of memory, and time at about 3 ns a byte.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Channel, Clip, Influence, Mesh, Model, MorphDelta};

/// What any operation may take, however small its input.
const FREE_BYTES: usize = 400 << 20;
/// And for each byte of a file that it reads, which leaves room for compression.
const FOR_A_FILE_BYTE: usize = 200;
/// Or for each byte of the keys and vertices that it starts from.
const FOR_A_MODEL_BYTE: usize = 10;
/// How many times as long a result may take that the user asked for and waits for, such as a bake.
const PATIENCE: usize = 50;

#[derive(Debug)]
pub(crate) struct Budget {
    /// Such as "reading it".
    operation: &'static str,
    limit: AtomicUsize,
    spent: AtomicUsize,
}

/// In words that name the limit.
#[derive(Clone, Debug)]
pub(crate) struct OverBudget(String);

impl std::fmt::Display for OverBudget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for OverBudget {}

impl Budget {
    pub fn new(operation: &'static str) -> Self {
        Self { operation, limit: FREE_BYTES.into(), spent: 0.into() }
    }

    /// For an operation that starts from a model.
    pub fn for_model(operation: &'static str, model: &Model) -> Self {
        let budget = Self::new(operation);
        budget.allow_for_model(model);
        budget
    }

    pub fn allow_for_file(&self, bytes: usize) {
        self.limit.fetch_add(bytes.saturating_mul(FOR_A_FILE_BYTE), Ordering::Relaxed);
    }

    pub fn allow_for_model(&self, model: &Model) {
        self.limit
            .fetch_add((model.mesh_bytes() + model.key_bytes()).saturating_mul(FOR_A_MODEL_BYTE), Ordering::Relaxed);
    }

    pub fn left(&self) -> usize {
        self.limit.load(Ordering::Relaxed).saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    /// Call this before doing the work or allocating for it. `what` is a plural noun, for the message.
    pub fn spend(&self, what: &str, count: usize, bytes_each: usize) -> Result<(), OverBudget> {
        let (bytes, limit) = (count.saturating_mul(bytes_each), self.limit.load(Ordering::Relaxed));
        let add = |spent: usize| spent.checked_add(bytes).filter(|&total| total <= limit);
        self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).map(drop).map_err(|_| self.exceeded(what))
    }

    /// For time alone, on a result that the user waits for.
    pub fn spend_waiting(&self, what: &str, count: usize, bytes_each: usize) -> Result<(), OverBudget> {
        self.spend(what, count.saturating_mul(bytes_each) / PATIENCE, 1)
    }

    pub fn exceeded(&self, what: &str) -> OverBudget {
        let (operation, megabytes) = (self.operation, self.limit.load(Ordering::Relaxed) >> 20);
        OverBudget(format!("it comes to so many {what} that {operation} passes the limit of {megabytes} MB of work"))
    }
}

impl Model {
    /// Roughly what its vertices, triangles and morphs take in memory.
    pub(crate) fn mesh_bytes(&self) -> usize {
        let of_mesh = |mesh: &Mesh| {
            let deltas: usize = mesh.morphs.iter().map(|morph| 2 + morph.deltas.len()).sum();
            32 * mesh.positions.len()
                + 4 * size_of::<Influence>() * mesh.influences.vertex_count()
                + size_of_val(&*mesh.indices)
                + size_of::<MorphDelta>() * deltas
        };
        self.meshes.iter().map(of_mesh).sum()
    }

    pub(crate) fn key_bytes(&self) -> usize {
        self.clips.iter().map(Clip::key_bytes).sum()
    }
}

impl Clip {
    /// Roughly what its keys take in memory.
    pub(crate) fn key_bytes(&self) -> usize {
        self.channels.iter().map(|channel| size_of::<Channel>() + 16 * channel.times().len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_spends_nothing_and_a_larger_file_earns_more() {
        let budget = Budget::new("reading it");
        let refusal = budget.spend("keys", usize::MAX, 2).unwrap_err().to_string();
        assert_eq!(refusal, "it comes to so many keys that reading it passes the limit of 400 MB of work");
        budget.spend("keys", 100 << 20, 4).unwrap();
        assert!(budget.spend("keys", 1, 1).is_err());
        budget.allow_for_file(10);
        assert_eq!(budget.left(), 2000);
    }
}
