//! Pairs the nodes of two models by name, and by hierarchy where names repeat.

use std::collections::BTreeMap;

use super::names::{self, Side};
use crate::model::{Model, NodeId};

/// Which form of the model's names is compared with which of the source's, strictest first.
const PASSES: [(usize, usize); 7] = [(0, 0), (1, 1), (2, 2), (3, 3), (3, 4), (4, 3), (4, 4)];
/// More nodes of one name than this are left unmatched, since every pair of them would have to be weighed.
const MOST_NAMESAKES: usize = 256;

struct Names {
    /// Each node's name: exact, loosely spelt, without its namespace, both, and also without the rig's prefix.
    forms: [Vec<String>; 5],
    /// A node whose name has no side is on its parent's.
    sides: Vec<Option<Side>>,
    carries_part: Vec<bool>,
}

impl Names {
    fn new(model: &Model) -> Self {
        let mut carries_part = vec![false; model.nodes.len()];
        model.parts.iter().for_each(|part| carries_part[part.node.0] = true);
        let mut sides: Vec<Option<Side>> = Vec::new();
        for node in &model.nodes {
            sides.push(names::side(&node.name).or_else(|| sides[node.parent?.0]));
        }
        let all = || model.nodes.iter().map(|node| node.name.as_str());
        let forms = [
            all().map(str::to_owned).collect(),
            all().map(|name| names::words(name).concat()).collect(),
            all().map(|name| names::without_namespace(name).to_owned()).collect(),
            all().map(names::loose).collect(),
            names::without_rig_prefix(all(), &carries_part.iter().map(|carries| !carries).collect::<Vec<_>>()),
        ];
        Self { forms, sides, carries_part }
    }
}

/// For each of `source`'s nodes, the node of `model` that it stands for. No node of `model` is given twice.
pub(crate) fn match_nodes(model: &Model, source: &Model) -> Vec<Option<NodeId>> {
    // The same hierarchy needs no names at all.
    let outline = |model| Model::nodes(model).iter().map(|node| (&node.name, node.parent));
    if outline(model).eq(outline(source)) {
        return (0..source.nodes.len()).map(|node| Some(NodeId(node))).collect();
    }
    let (own, other) = (Names::new(model), Names::new(source));
    let allowed = |to: usize, from: usize| own.sides[to].zip(other.sides[from]).is_none_or(|(a, b)| a == b);
    let mut matches = vec![None; source.nodes.len()];
    let mut spoken_for = [vec![false; model.nodes.len()], vec![false; source.nodes.len()]];
    let mut ties: Vec<[Vec<usize>; 2]> = Vec::new();
    for (own_form, other_form) in PASSES {
        let mut groups: BTreeMap<&str, [Vec<usize>; 2]> = BTreeMap::new();
        for (file, names) in [&own.forms[own_form], &other.forms[other_form]].into_iter().enumerate() {
            for (node, name) in names.iter().enumerate().filter(|it| !it.1.is_empty() && !spoken_for[file][it.0]) {
                groups.entry(name).or_default()[file].push(node);
            }
        }
        for group in groups.into_values() {
            match [&group[0][..], &group[1][..]] {
                [&[to], &[from]] if allowed(to, from) => matches[from] = Some(NodeId(to)),
                [[], _] | [_, []] | [[_], [_]] => continue,
                _ if group.iter().any(|nodes| nodes.len() > MOST_NAMESAKES) => continue,
                _ => ties.push(group.clone()),
            }
            for (nodes, spoken_for) in group.iter().zip(&mut spoken_for) {
                nodes.iter().for_each(|&node| spoken_for[node] = true);
            }
        }
    }

    let mut sources: Vec<Option<usize>> = vec![None; model.nodes.len()];
    matches.iter().enumerate().for_each(|(from, to)| to.iter().for_each(|to| sources[to.0] = Some(from)));
    let mut tied: Vec<(usize, &[Vec<usize>; 2])> =
        ties.iter().flat_map(|group| group[1].iter().map(move |&from| (from, group))).collect();
    // Parents first, so that each choice can lean on those above it.
    tied.sort_by_key(|&(from, _)| from);
    for (from, [candidates, rivals]) in tied {
        let score = |to: usize, from: usize| {
            let above = source.ancestors(NodeId(from)).find_map(|above| matches[above.0]);
            let in_line = above.is_none_or(|above| model.ancestors(NodeId(to)).any(|it| it == above));
            (in_line && allowed(to, from)).then(|| {
                let nearest = model.ancestors(NodeId(to)).find(|it| sources[it.0].is_some()) == above;
                let shares_a_child = source.nodes.iter().zip(&matches).any(|(child, its)| {
                    child.parent == Some(NodeId(from))
                        && its.is_some_and(|it| model.nodes[it.0].parent == Some(NodeId(to)))
                });
                (shares_a_child, nearest, own.carries_part[to] == other.carries_part[from])
            })
        };
        let open = candidates.iter().rev().filter(|&&to| sources[to].is_none());
        let Some((best, to)) = open.filter_map(|&to| Some((score(to, from)?, to))).max_by_key(|it| it.0) else {
            continue;
        };
        if !rivals.iter().any(|&rival| rival > from && score(to, rival) > Some(best)) {
            (matches[from], sources[to]) = (Some(NodeId(to)), Some(from));
        }
    }
    matches
}
