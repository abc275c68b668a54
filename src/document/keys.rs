//! The one rule for "the same joint", part, morph or clip, from one build to the next and in a setup file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::labels::Labels;
use super::origin::FileKey;
use crate::model::{ClipId, Control, Model, MorphId, MorphTarget, NodeId, PartId};

/// More ancestors than this make a key too long to read, and a number serves instead.
const MOST_ANCESTORS: usize = 16;

/// Names a joint, a part or a morph target. It is tried in three ways, in this order:
///
/// | Key | Means |
/// |---|---|
/// | `hand` | The first of that name |
/// | `hand#2` | The second of that name |
/// | `arm.L/hand` | The one of that name below `arm.L`, with as many ancestors as it takes |
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(Arc<str>);

impl Key {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MorphKey {
    pub part: Key,
    pub target: Key,
}

/// Names a clip by its file and its own name there, which holds however the clip list comes to call it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClipKey {
    /// `None` is whichever clip is listed under the name. That suits cuts and the first file's clips, which keep theirs.
    pub file: Option<FileKey>,
    pub name: Arc<str>,
}

impl ClipKey {
    pub fn listed(name: &str) -> Self {
        Self { file: None, name: name.into() }
    }
}

/// Such as `"walk"` or `"mixamo.com" of walk.fbx`.
impl fmt::Display for ClipKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.name)?;
        self.file.iter().try_for_each(|file| write!(f, " of {}", file.origin.title()))
    }
}

/// What a clip is known by, whatever it is renamed to.
#[derive(Clone, Debug)]
pub(super) struct ClipIdentity {
    /// Its file and its name there, or the name that an edit made it under.
    pub key: ClipKey,
    /// Those that it had, or would have by a rename that is off. Each leads to it unless another clip is listed so.
    pub other_names: Vec<String>,
}

/// An index into a model that a key can stand for.
pub(crate) trait Keyed: Copy {
    type Key;

    fn key(self, keys: &Keys) -> Self::Key;

    fn find(key: &Self::Key, keys: &Keys) -> Option<Self>;

    /// The same thing in another build, if it is still there.
    fn carried(self, from: &Keys, to: &Keys) -> Option<Self> {
        Self::find(&self.key(from), to)
    }
}

/// Turns the keys of one model into its indices, and back.
#[derive(Debug)]
pub(crate) struct Keys {
    model: Arc<Model>,
    pub labels: Labels,
    joints: NameTable,
    parts: NameTable,
    /// One for each mesh.
    morphs: Vec<NameTable>,
    /// For each clip, the key that is made for it.
    clip_keys: Vec<ClipKey>,
    /// Every key that leads to a clip.
    clips: BTreeMap<ClipKey, ClipId>,
}

impl Keys {
    /// For a model whose clips are known only by their listed names.
    pub fn new(model: Arc<Model>) -> Self {
        Self::with_identities(model, &[], None)
    }

    /// `identities` has one for each clip.
    pub(super) fn with_identities(
        model: Arc<Model>,
        identities: &[&ClipIdentity],
        first_file: Option<&FileKey>,
    ) -> Self {
        let (mut clip_keys, mut clips) = (Vec::new(), BTreeMap::new());
        let added =
            identities.iter().map(|it| &it.key).filter(|key| key.file.is_some() && key.file.as_ref() != first_file);
        let contested: HashSet<String> = added
            .flat_map(|key| [Some(key.name.to_string()), key.file.as_ref().map(|file| file.origin.stem())])
            .flatten()
            .collect();
        for (index, clip) in model.clips.iter().enumerate() {
            clips.extend(model.former_names.get(&clip.name).map(|name| (ClipKey::listed(name), ClipId(index))));
        }
        for (index, identity) in identities.iter().enumerate() {
            clips.extend(identity.other_names.iter().map(|name| (ClipKey::listed(name), ClipId(index))));
        }
        for (index, clip) in model.clips.iter().enumerate() {
            let (listed, own) = (ClipKey::listed(&clip.name), identities.get(index).map(|it| &it.key));
            clips.extend([Some(&listed), own].into_iter().flatten().map(|key| (key.clone(), ClipId(index))));
            // If an export drops a clip whose name an added file contests, the name passes to that file's clip.
            let keeps_its_name = |key: &ClipKey| {
                key.file.as_ref() == first_file && key.name == listed.name && !contested.contains(&clip.name)
            };
            clip_keys.push(own.filter(|key| !keeps_its_name(key)).unwrap_or(&listed).clone());
        }
        let nodes = model.nodes.iter().enumerate().map(|(at, node)| (&node.name, model.listed_parent(NodeId(at))));
        let morphs = model.meshes.iter().map(|mesh| NameTable::of_morphs(&mesh.morphs, &model));
        Self {
            labels: Labels::new(&model),
            joints: NameTable::new(nodes).with_former_names(&model),
            parts: NameTable::new(model.parts.iter().map(|part| (&part.name, Some(part.node))))
                .with_former_names(&model),
            morphs: morphs.collect(),
            clip_keys,
            clips,
            model,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    fn morphs_of(&self, part: PartId) -> &NameTable {
        &self.morphs[self.model.parts[part.0].mesh.0]
    }
}

impl Keyed for NodeId {
    type Key = Key;

    fn key(self, keys: &Keys) -> Key {
        keys.joints.key(self.0, &keys.model)
    }

    fn find(key: &Key, keys: &Keys) -> Option<Self> {
        keys.joints.find(key, &keys.model).map(Self)
    }
}

impl Keyed for PartId {
    type Key = Key;

    fn key(self, keys: &Keys) -> Key {
        keys.parts.key(self.0, &keys.model)
    }

    fn find(key: &Key, keys: &Keys) -> Option<Self> {
        keys.parts.find(key, &keys.model).map(Self)
    }
}

impl Keyed for MorphId {
    type Key = MorphKey;

    fn key(self, keys: &Keys) -> MorphKey {
        MorphKey { part: self.part.key(keys), target: keys.morphs_of(self.part).key(self.target, &keys.model) }
    }

    fn find(key: &MorphKey, keys: &Keys) -> Option<Self> {
        let part = PartId::find(&key.part, keys)?;
        Some(Self { part, target: keys.morphs_of(part).find(&key.target, &keys.model)? })
    }
}

/// Only an avatar's expressions and gaze have keys.
impl Keyed for Control {
    type Key = Key;

    fn key(self, keys: &Keys) -> Key {
        keys.model.control_name(self).as_str().into()
    }

    fn find(key: &Key, keys: &Keys) -> Option<Self> {
        keys.model.avatar.sliders().find(|&slider| keys.model.control_name(slider) == key.as_str())
    }
}

impl Keyed for ClipId {
    type Key = ClipKey;

    fn key(self, keys: &Keys) -> ClipKey {
        keys.clip_keys[self.0].clone()
    }

    fn find(key: &ClipKey, keys: &Keys) -> Option<Self> {
        keys.clips.get(key).copied()
    }
}

/// The names of one kind of thing in a model.
#[derive(Debug)]
struct NameTable {
    items: Vec<Item>,
    /// Those of each name, in order.
    namesakes: HashMap<Arc<str>, Vec<usize>>,
    /// By their `name#2` and so on.
    numbered: HashMap<Arc<str>, usize>,
    /// The same things as the first release named them, if it did so otherwise.
    former: Option<Box<Self>>,
}

#[derive(Debug)]
struct Item {
    name: Arc<str>,
    /// The name with a number after it, or for the first of a name without.
    numbered: Arc<str>,
    /// Its nearest ancestor.
    above: Option<NodeId>,
}

impl NameTable {
    fn new<'a>(things: impl Iterator<Item = (&'a String, Option<NodeId>)>) -> Self {
        let mut table = Self { items: Vec::new(), namesakes: HashMap::new(), numbered: HashMap::new(), former: None };
        for (name, above) in things {
            let name: Arc<str> = name.as_str().into();
            table.namesakes.entry(name.clone()).or_default().push(table.items.len());
            table.items.push(Item { numbered: name.clone(), name, above });
        }
        for (name, namesakes) in &table.namesakes {
            // An empty key would read as "none" in a joint map, so even the first with no name gets a number.
            let unnumbered = usize::from(!name.is_empty());
            let candidates = (1..).map(|number| format!("{name}#{number}"));
            let mut free = candidates.enumerate().filter(|(_, text)| !table.namesakes.contains_key(text.as_str()));
            for (nth, &index) in namesakes.iter().enumerate().skip(unnumbered) {
                let (_, text) = free.find(|(at, _)| nth == 0 || *at > 0).expect("there is no end of numbers");
                table.items[index].numbered = text.into();
                table.numbered.insert(table.items[index].numbered.clone(), index);
            }
        }
        table
    }

    fn with_former_names(self, model: &Model) -> Self {
        if model.former_names.is_empty() {
            return self;
        }
        let former =
            |item: &Item| model.former_names.get(&*item.name).cloned().unwrap_or_else(|| item.name.to_string());
        let names: Vec<String> = self.items.iter().map(former).collect();
        Self { former: Some(Box::new(Self::new(names.iter().map(|name| (name, None))))), ..self }
    }

    /// The first release numbered the morphs whose names it did not find, so each also answers to its number.
    fn of_morphs(morphs: &[MorphTarget], model: &Model) -> Self {
        let mut table = Self::new(morphs.iter().map(|it| (&it.name, None))).with_former_names(model);
        for index in 0..morphs.len() {
            table.numbered.entry(MorphTarget::default_name(index).into()).or_insert(index);
        }
        table
    }

    fn find(&self, Key(text): &Key, model: &Model) -> Option<usize> {
        let found = self.find_by_name(text).or_else(|| self.find_by_path(text, model).next());
        found.or_else(|| self.former.as_ref()?.find_by_name(text))
    }

    fn find_by_name(&self, text: &str) -> Option<usize> {
        self.namesakes.get(text).map(|namesakes| namesakes[0]).or_else(|| self.numbered.get(text).copied())
    }

    /// Names may hold slashes themselves, so each slash is tried as the last one of the path.
    fn find_by_path<'a>(&'a self, path: &'a str, model: &'a Model) -> impl Iterator<Item = usize> + 'a {
        path.match_indices('/').flat_map(move |(slash, _)| {
            let namesakes = self.namesakes.get(&path[slash + 1..]).into_iter().flatten().copied();
            namesakes.filter(move |&index| ends_lineage(&path[..slash], self.ancestor_names(index, model)))
        })
    }

    /// The shortest key that tells it from its namesakes.
    fn key(&self, index: usize, model: &Model) -> Key {
        let Item { name, numbered, .. } = &self.items[index];
        if self.namesakes[name].len() > 1 || name.is_empty() {
            let mut path = name.to_string();
            for ancestor in self.ancestor_names(index, model) {
                path = format!("{ancestor}/{path}");
                if self.find_by_name(&path).is_none() && self.find_by_path(&path, model).eq([index]) {
                    return Key(path.into());
                }
            }
        }
        Key(numbered.clone())
    }

    /// Nearest first, and without helpers, which come and go between exports.
    fn ancestor_names<'a>(&self, index: usize, model: &'a Model) -> impl Iterator<Item = &'a str> + use<'a> {
        let ancestors = std::iter::successors(self.items[index].above, |&node| model.listed_parent(node));
        ancestors.take(MOST_ANCESTORS).map(|node| model.nodes[node.0].name.as_str())
    }
}

/// Whether `path` is the first few of `ancestors`, which come nearest first, joined from the top down by slashes.
fn ends_lineage<'a>(mut path: &str, ancestors: impl Iterator<Item = &'a str>) -> bool {
    for name in ancestors {
        match path.strip_suffix(name).map(|rest| (rest.is_empty(), rest.strip_suffix('/'))) {
            Some((true, _)) => return true,
            Some((false, Some(above))) => path = above,
            _ => return false,
        }
    }
    false
}
