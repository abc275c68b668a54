//! The searchable tree of nodes.

use std::collections::BTreeSet;

use egui::{Rect, Sense, Ui, pos2, vec2};

use crate::document::{Id, Key, Keyed, Keys, node_label};
use crate::model::NodeId;
use crate::session::{Focus, StageAction};
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};

const INDENT: f32 = 10.0;

#[derive(Default)]
pub struct State {
    search: String,
    /// By key, so that they stay folded through a reload.
    folded: BTreeSet<Key>,
    /// The selection that was last scrolled into view.
    revealed: Option<NodeId>,
}

struct Row {
    node: NodeId,
    depth: usize,
    has_children: bool,
    folded: bool,
}

/// The rows in view, depth first; or while searching, a flat list of the matches.
fn rows(keys: &Keys, state: &State) -> Vec<Row> {
    let model = keys.model();
    let ids = model.listed_nodes();
    if !state.search.trim().is_empty() {
        let found = ids.filter(|&node| crate::document::matches_search(&state.search, &node_label(model, node)));
        return found.map(|node| Row { node, depth: 0, has_children: false, folded: false }).collect();
    }
    // Each node's first child and next sibling; the last entry's children are the roots.
    let top = model.nodes.len();
    let (mut first, mut next) = (vec![None; top + 1], vec![None; top]);
    for node in ids.rev() {
        next[node.0] = first[model.listed_parent(node).map_or(top, |parent| parent.0)].replace(node);
    }
    let folded: BTreeSet<NodeId> = state.folded.iter().filter_map(|key| NodeId::find(key, keys)).collect();
    let mut rows = Vec::new();
    let mut pending = vec![(first[top], 0)];
    while let Some((node, depth)) = pending.pop() {
        let Some(node) = node else { continue };
        rows.push(Row { node, depth, has_children: first[node.0].is_some(), folded: folded.contains(&node) });
        pending.push((next[node.0], depth));
        pending.push((first[node.0].filter(|_| !folded.contains(&node)), depth + 1));
    }
    rows
}

pub fn ui(ui: &mut Ui, state: &mut State, cx: &mut Cx<'_>) {
    let (model, selected) = (cx.stage.model(), cx.stage.selection.joint);
    let search = widgets::search_field(ui, &mut state.search, "Find a joint");
    let newly_selected = selected.filter(|_| std::mem::replace(&mut state.revealed, selected) != selected);
    if let Some(node) = newly_selected {
        state.folded.retain(|key| model.ancestors(node).all(|above| NodeId::find(key, cx.keys()) != Some(above)));
        if !crate::document::matches_search(&state.search, &node_label(model, node)) {
            state.search.clear();
        }
    }
    let rows = rows(cx.keys(), state);
    if widgets::was_entered(ui, &search) {
        cx.act(StageAction::Select(rows.first().map(|row| row.node)));
    }
    if rows.is_empty() && !model.nodes.is_empty() {
        return widgets::hint(ui, "No joint has that in its name.");
    }
    // A deep rig is indented less, so that its fingers' names still fit.
    let deepest = rows.iter().map(|row| row.depth).max().unwrap_or(0);
    let indent = (0.45 * ui.available_width() / deepest.max(1) as f32).min(INDENT);
    let reveal = newly_selected.and_then(|node| rows.iter().position(|row| row.node == node));
    widgets::list(ui, "skeleton", rows.len(), reveal, |ui, index| {
        ui.horizontal(|ui| {
            if let Focus::Layer(layer) = cx.stage.selection.focus {
                mask_box_ui(ui, layer, rows[index].node, cx);
            }
            row_ui(ui, &rows[index], indent, state, cx);
        });
    });
}

/// Puts a joint and all below it into the mask of the layer being edited, or takes them out.
fn mask_box_ui(ui: &mut Ui, id: Id, node: NodeId, cx: &mut Cx<'_>) {
    ui.spacing_mut().item_spacing.x = 0.0;
    let tick = ui.add(egui::Checkbox::without_text(&mut (cx.stage.look.bones.marked.get(node.0) == Some(&true))));
    if tick.accessible_name(format!("Mask {}", node_label(cx.stage.model(), node))).changed() {
        cx.flip_mask(id, node, ui.input(|input| input.modifiers.shift));
    }
}

fn row_ui(
    ui: &mut Ui,
    &Row { node, depth, has_children, folded }: &Row,
    indent: f32,
    state: &mut State,
    cx: &mut Cx<'_>,
) {
    let stage = cx.stage;
    let (name, selected) = (node_label(stage.model(), node), stage.selection.joint == Some(node));
    let row = widgets::row(ui, ui.available_width(), &name, selected, Sense::click());
    let arrow = Rect::from_min_size(
        pos2(row.rect.left() + indent * depth as f32, row.rect.top()),
        vec2(16.0, row.rect.height()),
    );
    if has_children {
        icons::paint(ui.painter(), if folded { Icon::Folded } else { Icon::Open }, arrow.center(), theme::weak());
    }
    let color = if stage.character.shapes().is_joint[node.0] { theme::text() } else { theme::weak() };
    let text = row.rect.with_min_x(arrow.right());
    let row = widgets::row_label(
        ui,
        row,
        text,
        &cx.keys().labels.joints[node.0],
        if selected { theme::joint() } else { color },
    );
    if !row.clicked() {
        return;
    }
    if !(has_children && row.interact_pointer_pos().is_some_and(|pointer| arrow.contains(pointer))) {
        cx.act(StageAction::Select(Some(node)));
    } else if folded {
        state.folded.retain(|key| NodeId::find(key, cx.keys()) != Some(node));
    } else {
        state.folded.insert(node.key(cx.keys()));
    }
}
