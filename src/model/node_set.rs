//! A set of the translations, rotations and scales of nodes.

/// For each 64 nodes, a bit for each translation, rotation and scale.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeSet(Vec<[u64; 3]>);

impl NodeSet {
    /// Empties it, with room for this many nodes.
    #[inline]
    pub fn clear(&mut self, nodes: usize) {
        self.0.resize(nodes.div_ceil(64), [0; 3]);
        self.0.fill([0; 3]);
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        match (&mut self.0[..], &other.0[..]) {
            // The usual size, which needs no call to copy memory.
            ([own], [other]) => *own = *other,
            _ => self.0.clone_from(&other.0),
        }
    }

    /// By its place as `Model::property` gives it.
    pub fn insert(&mut self, property: usize) {
        self.0[property / 3 / 64][property % 3] |= 1 << (property / 3 % 64);
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(own, other)| *own |= other);
    }

    #[inline]
    pub fn blocks(&self) -> &[[u64; 3]] {
        &self.0
    }
}
