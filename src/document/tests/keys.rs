//! What "the same joint" means.

use std::sync::Arc;

use super::*;
use crate::model::Transform;

/// Each node is a name and the index of its parent.
fn keys(nodes: &[(&str, Option<usize>)]) -> Keys {
    let mut rig = Builder::default();
    for &(name, parent) in nodes {
        rig.add_node(name, parent.map(NodeId), Transform::IDENTITY);
    }
    Keys::new(Arc::new(rig.build().unwrap()))
}

fn spelled(keys: &Keys) -> Vec<String> {
    (0..keys.model().nodes.len()).map(|node| NodeId(node).key(keys).to_string()).collect()
}

#[test]
fn ancestors_tell_namesakes_apart_and_numbers_do_where_they_cannot() {
    let hands = keys(&[("hips", None), ("left", Some(0)), ("hand", Some(1)), ("right", Some(0)), ("hand", Some(3))]);
    assert_eq!(spelled(&hands), ["hips", "left", "left/hand", "right", "right/hand"]);
    assert_eq!(spelled(&keys(&[("hips", None), ("leaf", Some(0)), ("leaf", Some(0))])), ["hips", "leaf", "leaf#2"]);
    let found = ["hand", "hand#2", "hips/right/hand", "hips/hand", "hand#3"].map(|it| NodeId::find(&it.into(), &hands));
    assert_eq!(found, [Some(NodeId(2)), Some(NodeId(4)), Some(NodeId(4)), None, None]);
}

#[test]
fn a_namesake_is_followed_when_an_export_changes_their_order_and_never_taken_for_its_twin() {
    let before = keys(&[("left", None), ("hand", Some(0)), ("right", None), ("hand", Some(2))]);
    let swapped = keys(&[("right", None), ("hand", Some(0)), ("left", None), ("hand", Some(2))]);
    let one_armed = keys(&[("right", None), ("hand", Some(0))]);
    let left_hand = NodeId(1);
    assert_eq!([&swapped, &one_armed].map(|after| left_hand.carried(&before, after)), [Some(NodeId(3)), None]);
}
