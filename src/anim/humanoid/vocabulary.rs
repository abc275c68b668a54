//! What the name of a joint says about it.

use crate::anim::bind::names::{self, Side};

/// What tools call the three joints of a limb, likeliest first, with no side, case or separators.
pub(super) const ARM_NAMES: [&[&str]; 3] = [
    &["upperarm", "uparm", "armupper", "arm", "shldr", "bicep", "humerus", "shoulder"],
    &["forearm", "lowerarm", "lowarm", "loarm", "armlower", "radius", "elbow"],
    &["hand", "wrist", "palm"],
];
pub(super) const LEG_NAMES: [&[&str]; 3] = [
    &["thigh", "upperleg", "upleg", "legupper", "femur", "leg", "hip"],
    &["calf", "shin", "lowerleg", "lowleg", "loleg", "leglower", "tibia", "knee", "leg"],
    &["foot", "ankle"],
];
pub(super) const SHOULDER_NAMES: &[&str] = &["clavicle", "collar", "shoulder"];
pub(super) const TOE_NAMES: &[&str] = &["toebase", "toes", "toe", "ball"];
/// Things that come in pairs or hang from the trunk, and are no arms or legs.
pub(super) const APPENDAGES: &[&str] = &["ear", "wing", "tail", "hair", "skirt", "cape", "coat", "horn", "antenna"];

/// Words that say nothing about which joint it is.
const FILLER: &[&str] = &[
    "l",
    "r",
    "c",
    "left",
    "right",
    "def",
    "j",
    "b",
    "bip",
    "bone",
    "joint",
    "jnt",
    "bn",
    "bind",
    "mixamorig",
    "bend",
];
const CONTROLS: &[&str] = &["ik", "fk", "pole", "target", "ctrl", "control", "mch", "tweak"];
const TWISTS: &[&str] = &["twist", "roll"];
const TIPS: &[&str] = &["end", "nub", "tip"];

#[derive(Debug, Default)]
pub(super) struct Meaning {
    /// Those that tell which joint it is, without their numbers.
    pub words: Vec<String>,
    pub side: Option<Side>,
}

impl Meaning {
    /// The side may be run into a word, as in "lfemur".
    pub fn of(name: &str) -> Self {
        let (words, mut side) = (names::words(names::without_namespace(name)), names::side(name));
        let lists = || ARM_NAMES.into_iter().chain(LEG_NAMES).chain([SHOULDER_NAMES, TOE_NAMES]);
        let mut bare = |word: &str| {
            let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
            let prefixes = [("left", Side::Left), ("right", Side::Right), ("l", Side::Left), ("r", Side::Right)];
            let mut splits = prefixes.into_iter().filter_map(|(prefix, side)| Some((word.strip_prefix(prefix)?, side)));
            let split = splits.find(|(rest, _)| lists().any(|names| names.contains(rest)));
            side = side.or(split.map(|it| it.1));
            split.map_or(word, |it| it.0).to_owned()
        };
        let words = words.iter().map(|word| bare(word)).filter(|word| !word.is_empty() && !FILLER.contains(&&**word));
        Self { words: words.collect(), side }
    }

    pub fn has(&self, wanted: &[&str]) -> bool {
        self.words.iter().any(|word| wanted.contains(&word.as_str()))
    }

    pub fn is_twist(&self) -> bool {
        self.has(TWISTS)
    }

    /// Whether it only marks where a bone ends.
    pub fn is_tip(&self) -> bool {
        self.has(TIPS)
    }

    pub fn is_control(&self) -> bool {
        self.has(CONTROLS)
    }

    /// How much speaks against it being the joint of these names, from 0; `None` if it has none of them.
    pub fn doubt(&self, known: &[&str]) -> Option<f32> {
        let words = &self.words;
        let runs = (0..words.len()).flat_map(|from| (from + 1..=words.len().min(from + 2)).map(move |to| from..to));
        let found = runs.filter_map(|run| {
            let rank = known.iter().position(|&name| name == words[run.clone()].concat())?;
            // A word in front is mostly the rig's name, and one behind makes it another joint.
            Some(rank + 3 * run.start + 12 * (words.len() - run.end))
        });
        let is_aid = self.is_control() || self.is_twist() || self.is_tip();
        Some((found.min()? + 40 * usize::from(is_aid)) as f32)
    }
}
