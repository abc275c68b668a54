//! The scene with every instanced node written out, and the ways in which COLLADA names its nodes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use glam::Affine3A;

use super::parse::scene::{self, SceneNode};
use super::parse::{Asset, Element, File, Xml};
use super::stack::{self, Step};
use crate::import::budget::Cost;
use crate::import::limits::{self, DEPTH, NODES};
use crate::import::{Builder, Error};
use crate::model::{Finding, NodeId, Severity};

/// One use of a node. Its place in [`Tree::nodes`] is its id in the builder.
pub struct Placed<'a> {
    pub node: Rc<SceneNode<'a>>,
    pub parent: Option<usize>,
    /// Where the run of its descendants ends.
    end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum By {
    Id,
    Sid,
    Name,
}

#[derive(Default)]
pub struct Tree<'a> {
    /// Depth first.
    pub nodes: Vec<Placed<'a>>,
    index: HashMap<(By, &'a str), Vec<usize>>,
}

impl<'a> Tree<'a> {
    /// Adds the nodes to `builder`, which must have none yet.
    pub fn build(file: &File<'a>, asset: &Asset, builder: &mut Builder) -> Result<Self, Error> {
        let tops = scene::tops(file);
        if tops.is_empty() {
            return Err(file.root.fault("the file has no nodes or geometry to show or to animate"));
        }
        let mut tree = Self::default();
        let copies = Cost::INSTANCE.of(file.budget);
        let mut known: HashMap<Element<'a>, Rc<SceneNode<'a>>> = HashMap::new();
        let (mut path, mut on_path) = (Vec::<usize>::new(), HashSet::new());
        let mut waiting: Vec<(Element<'a>, usize)> = tops.into_iter().rev().map(|top| (top, 0)).collect();
        while let Some((element, depth)) = waiting.pop() {
            for left in path.drain(depth..) {
                on_path.remove(&tree.nodes[left].node.element);
            }
            if !on_path.insert(element) {
                return Err(element.fault(format!("the node \"{}\" is instanced inside itself", element.label())));
            }
            if depth >= DEPTH {
                return Err(element.fault(format!("nodes are nested deeper than the limit of {DEPTH}")));
            }
            limits::check(known.len(), NODES, "or more nodes").map_err(|error| element.locate(error))?;
            let node = if let Some(node) = known.get(&element) {
                copies.spend(1 + node.instances.len()).map_err(|error| element.locate(error))?;
                file.spend(node.steps.len() + node.children.len() + element.label().len(), element)?;
                node.clone()
            } else {
                let is_node = element.tag() == "node";
                let node = Rc::new(if is_node { SceneNode::read(file, element)? } else { SceneNode::showing(element) });
                for url in &node.external {
                    let message = format!("\"{url}\" is in another file, so it is left out.");
                    builder.findings.push(Finding::new("not-shown", Severity::Warning, message));
                }
                known.entry(element).or_insert(node).clone()
            };
            waiting.extend(node.children.iter().rev().map(|&child| (child, depth + 1)));
            let (place, parent) = (tree.nodes.len(), path.last().copied());
            for (by, attribute) in [(By::Id, "id"), (By::Sid, "sid"), (By::Name, "name")] {
                if let Some(word) = element.attribute(attribute) {
                    tree.index.entry((by, word)).or_default().push(place);
                }
            }
            let placed = Placed { node, parent, end: place + 1 };
            let rest = placed.matrix(asset, &placed.node.steps);
            let id = builder.add_matrix_node(element.label(), parent.map(NodeId), rest);
            builder.nodes[id.0].helper = element.tag() != "node";
            tree.nodes.push(placed);
            path.push(place);
        }
        for place in (0..tree.nodes.len()).rev() {
            if let Placed { parent: Some(parent), end, .. } = tree.nodes[place] {
                tree.nodes[parent].end = tree.nodes[parent].end.max(end);
            }
        }
        Ok(tree)
    }

    /// The nodes that go by a word, in order.
    pub fn named<'t>(&'t self, by: By, word: &'t str) -> &'t [usize] {
        self.index.get(&(by, word)).map_or(&[], Vec::as_slice)
    }

    /// A node and all below it.
    pub fn branch(&self, top: usize) -> Range<usize> {
        top..self.nodes[top].end
    }

    /// The branches that hold a node, from its own outwards, and last the whole scene.
    pub fn surroundings(&self, node: usize) -> Vec<Range<usize>> {
        let above = std::iter::successors(Some(node), |&node| self.nodes[node].parent);
        above.map(|node| self.branch(node)).chain(std::iter::once(0..self.nodes.len())).collect()
    }
}

impl Placed<'_> {
    /// The local transform for some state of the node's steps, in metres. The top nodes carry the change of up axis.
    pub fn matrix(&self, asset: &Asset, steps: &[Step]) -> Affine3A {
        let local = asset.in_metres(stack::product(steps));
        if self.parent.is_some() { local } else { asset.model_from_scene * local }
    }
}

/// The first of some ordered nodes that lies in a branch.
pub fn first_in(nodes: &[usize], branch: &Range<usize>) -> Option<usize> {
    nodes.get(nodes.partition_point(|&node| node < branch.start)).copied().filter(|node| branch.contains(node))
}

/// The one of some ordered nodes that lies in the innermost of [`Tree::surroundings`].
pub fn nearest(nodes: &[usize], surroundings: &[Range<usize>]) -> Option<usize> {
    first_in(nodes, surroundings.get(surroundings.partition_point(|branch| first_in(nodes, branch).is_none()))?)
}
