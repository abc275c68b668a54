//! Names as lists show them: without a prefix that most of them share, and shortened around what tells them apart.

use std::collections::{HashMap, HashSet};

use super::names::node_label;
use crate::model::{Model, NodeId, escape_controls};

/// A prefix that ends in one of these is a namespace, and goes however short it is.
const NAMESPACE_ENDS: [char; 2] = [':', '|'];
const WORD_ENDS: [char; 6] = [':', '|', '.', '_', '-', ' '];
/// A shorter prefix of plain words costs little room, and may be what the names mean, as in `Walk_A` and `Walk_B`.
const LEAST_PREFIX_BYTES: usize = 7;

/// Both texts have their control characters escaped.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Label {
    pub short: String,
    pub whole: String,
    /// Which character of `short` first differs from the most alike of the other names.
    telling: usize,
}

impl Label {
    /// For a text that stands alone.
    pub fn new(text: &str) -> Self {
        let whole = escape_controls(text);
        Self { short: whole.clone(), whole, telling: 0 }
    }

    /// The longest form that `fits`.
    pub fn fitted(&self, mut fits: impl FnMut(&str) -> bool) -> String {
        if fits(&self.short) {
            return self.short.clone();
        }
        let characters: Vec<char> = self.short.chars().collect();
        let counts: Vec<usize> = (0..characters.len().min(400)).collect();
        let count = counts.partition_point(|&count| fits(&self.elided(&characters, count)));
        self.elided(&characters, count.saturating_sub(1))
    }

    /// With only `count` of its characters: the start and the end, or if need be the telling part in place of the start.
    fn elided(&self, characters: &[char], count: usize) -> String {
        let text = |from: usize, to: usize| String::from_iter(&characters[from..to]);
        let (length, tail) = (characters.len(), count.div_ceil(2));
        let telling = self.telling.min(length - 1);
        if telling + 2 < count - tail || telling >= length - tail || count < 4 {
            return format!("{}…{}", text(0, count - tail), text(length - tail, length));
        }
        let tail = count / 3;
        if telling + 2 < count - tail {
            return format!("{}…{}", text(0, count - tail), text(length - tail, length));
        }
        let from = telling.saturating_sub(count / 4).min(length - count);
        if from + count == length {
            format!("…{}", text(from, length))
        } else {
            format!("…{}…", text(from, from + count - 1))
        }
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

/// Whether a name holds every word of a search, in any case and order.
pub(crate) fn matches_search(search: &str, name: &str) -> bool {
    search.is_empty() || {
        let name = name.to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| name.contains(word))
    }
}

/// For each of a model's tables, in the same order.
#[derive(Debug)]
pub(crate) struct Labels {
    pub joints: Vec<Label>,
    pub parts: Vec<Label>,
    /// With the meaning of a name that is a code.
    pub clips: Vec<Label>,
    /// For each mesh.
    pub morphs: Vec<Vec<Label>>,
}

impl Labels {
    pub(super) fn new(model: &Model) -> Self {
        let joints = (0..model.nodes.len()).map(|at| node_label(model, NodeId(at)));
        let clips = model
            .clips
            .iter()
            .map(|it| if it.meaning.is_empty() { it.name.clone() } else { format!("{}  {}", it.name, it.meaning) });
        Self {
            joints: labels(joints),
            parts: labels(model.parts.iter().map(|part| &part.name)),
            clips: labels(clips),
            morphs: model.meshes.iter().map(|mesh| labels(mesh.morphs.iter().map(|morph| &morph.name))).collect(),
        }
    }
}

/// For names that are listed together.
pub(crate) fn labels(names: impl Iterator<Item: AsRef<str>>) -> Vec<Label> {
    let mut labels: Vec<Label> = names.map(|name| Label::new(name.as_ref())).collect();
    let shared = shared_prefixes(&labels);
    let rest = |label: &Label| {
        let ends = prefixes(&label.whole).filter(|(_, pattern)| shared.contains(pattern)).map(|(end, _)| end);
        label.whole[ends.filter(|&end| end < label.whole.len()).max().unwrap_or(0)..].to_owned()
    };
    let rests: Vec<String> = labels.iter().map(rest).collect();
    let mut owners: HashMap<&str, HashSet<String>> = HashMap::new();
    for (rest, label) in rests.iter().zip(&labels) {
        owners.entry(rest).or_default().insert(label.whole.clone());
    }
    for (rest, label) in rests.iter().zip(&mut labels).filter(|(rest, _)| owners[rest.as_str()].len() == 1) {
        label.short.clone_from(rest);
    }
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by(|&a, &b| labels[a].short.cmp(&labels[b].short));
    for &[a, b] in order.array_windows() {
        let shared = labels[a].short.chars().zip(labels[b].short.chars()).take_while(|(a, b)| a == b).count();
        for at in [a, b] {
            labels[at].telling = labels[at].telling.max(shared);
        }
    }
    labels
}

/// Where each word of a name ends, and the name up to there without its digits, since exporters number their prefixes.
fn prefixes(name: &str) -> impl Iterator<Item = (usize, String)> {
    /// Only this much of a name is searched, so that a long one costs no more.
    const MOST_PREFIX_BYTES: usize = 200;
    let ends = name.match_indices(WORD_ENDS).map(|(at, _)| at + 1).take_while(|&end| end <= MOST_PREFIX_BYTES);
    ends.map(|end| (end, name[..end].replace(|it: char| it.is_ascii_digit(), "")))
}

/// Those that more than half of the names have, and that say nothing.
fn shared_prefixes(labels: &[Label]) -> HashSet<String> {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (_, pattern) in labels.iter().flat_map(|label| prefixes(&label.whole)) {
        *counts.entry(pattern).or_default() += 1;
    }
    let is_worth_dropping = |(prefix, count): &(String, usize)| {
        // Words that only some of the names share say something about those.
        let is_noise = prefix.ends_with(NAMESPACE_ENDS)
            || (prefix.len() >= LEAST_PREFIX_BYTES && *count >= 3 && 10 * count >= 8 * labels.len());
        is_noise && *count >= 2 && 2 * count > labels.len()
    };
    counts.into_iter().filter(is_worth_dropping).map(|(prefix, _)| prefix).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(names: &[&str], room: usize) -> Vec<String> {
        labels(names.iter()).iter().map(|label| label.fitted(|text| text.chars().count() <= room)).collect()
    }

    #[test]
    fn a_prefix_goes_if_it_is_noise_and_leaves_the_names_distinct() {
        assert_eq!(shown(&["Armature", "rig:Hips", "rig:Spine"], 20), ["Armature", "Hips", "Spine"]);
        assert_eq!(shown(&["blendShape1.aa", "blendShape2.ih", "blendShape10.ou"], 20), ["aa", "ih", "ou"]);
        assert_eq!(shown(&["Attack1_L", "Attack2_L", "Attack3_L"], 20), ["Attack1_L", "Attack2_L", "Attack3_L"]);
        assert_eq!(shown(&["Walk_A", "Walk_B", "Walk_C"], 20), ["Walk_A", "Walk_B", "Walk_C"]);
        assert_eq!(shown(&["Hips", "rig:Hips", "rig:Spine"], 20), ["Hips", "rig:Hips", "Spine"]);
    }

    #[test]
    fn shortened_names_still_differ_wherever_the_whole_ones_do() {
        let names = [
            "1H_Melee_Attack_Stab",
            "2H_Melee_Attack_Stab",
            "Character_Left_Upper_Twist",
            "Character_Right_Upper_Twist",
            "Running_Strafe_Left",
            "Running_Strafe_Right",
            "骨",
        ];
        for room in 9..30 {
            let shown = shown(&names, room);
            assert!(shown.iter().all(|it| it.chars().count() <= room), "{shown:?}");
            assert_eq!(HashSet::<&String>::from_iter(&shown).len(), names.len(), "{shown:?}");
        }
        assert_eq!(shown(&names, 12)[..3], ["1H_Me…k_Stab", "2H_Me…k_Stab", "…r_Left_Upp…"]);
    }
}
