//! The forms in which names from different tools are compared.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    pub fn word(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }

    /// The sign of X on this side of a body that faces along Z.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

/// In lower case, split at separators and where a capital starts a word. Digits stay with the word before them.
pub(in crate::anim) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for run in name.split(|c: char| !c.is_alphanumeric()) {
        let chars: Vec<char> = run.chars().collect();
        for (at, c) in chars.iter().enumerate() {
            let lower_next = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
            match words.last_mut() {
                Some(word) if at > 0 && !(c.is_uppercase() && (lower_next || !chars[at - 1].is_uppercase())) => {
                    word.extend(c.to_lowercase());
                }
                _ => words.push(c.to_lowercase().collect()),
            }
        }
    }
    words
}

pub(in crate::anim) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// With no namespace, case or separators.
pub(in crate::anim) fn loose(name: &str) -> String {
    words(without_namespace(name)).concat()
}

fn side_of_word(word: &str) -> Option<Side> {
    match word {
        "l" | "left" => Some(Side::Left),
        "r" | "right" => Some(Side::Right),
        _ => None,
    }
}

pub(in crate::anim) fn side(name: &str) -> Option<Side> {
    words(name).iter().rev().find_map(|word| side_of_word(word))
}

pub(in crate::anim) fn opposed(a: &str, b: &str) -> bool {
    side(a).zip(side(b)).is_some_and(|(a, b)| a != b)
}

/// The loose names without the words that most of them start with. `counts` says which names have a say in that.
pub(in crate::anim) fn without_rig_prefix<'a>(names: impl Iterator<Item = &'a str>, counts: &[bool]) -> Vec<String> {
    let mut names: Vec<Vec<String>> = names.map(|name| words(without_namespace(name))).collect();
    // What is left must be a name: "Bone.001" and "Joint.001" have nothing in common.
    let has_rest = |words: &[String]| words.iter().skip(1).any(|word| word.chars().any(char::is_alphabetic));
    let voters = names.iter().zip(counts).filter(|(words, counts)| **counts && !words.is_empty()).count();
    loop {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        for (words, _) in names.iter().zip(counts).filter(|(words, counts)| **counts && has_rest(words)) {
            *votes.entry(&words[0]).or_default() += 1;
        }
        let is_prefix = |&(word, count): &(&str, usize)| {
            let stock = ["mixamorig", "bip"].contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()));
            stock || (count >= 2 && 2 * count > voters && side_of_word(word).is_none())
        };
        let Some(prefix) = votes.into_iter().find(is_prefix).map(|(word, _)| word.to_owned()) else { break };
        names.iter_mut().filter(|words| has_rest(words) && words[0] == prefix).for_each(|words| _ = words.remove(0));
    }
    names.into_iter().map(|words| words.concat()).collect()
}
