//! A layer's states as a graph: boxes to drag, and switches to pull from one to another. What plays is lit.

use std::f32::consts::TAU;

use egui::{
    Align2, CursorIcon, Pos2, Rect, Response, Role, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};

use super::switch::ANY_STATE;
use crate::anim::{Switch, Wait};
use crate::document::{Change, ClipKey, CueSpec, Id, LayerSpec, SourceSpec, StateSpec};
use crate::model::escape_controls;
use crate::session::{Focus, Mode};
use crate::ui::{Cx, theme, widgets};

const BOX: Vec2 = vec2(68.0, 22.0);

/// A state, or with no name the box that stands for any.
struct Node<'a> {
    id: Option<Id>,
    name: Option<&'a String>,
    rect: Rect,
}

impl Node<'_> {
    fn label(&self) -> String {
        self.name.map_or(ANY_STATE.to_owned(), |name| escape_controls(name))
    }
}

pub fn ui(ui: &mut Ui, layer: Id, spec: &LayerSpec, cx: &mut Cx<'_>) {
    let count = spec.cues.len();
    let height = (110.0 + 12.0 * count as f32).clamp(150.0, 320.0);
    let (rect, canvas) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    canvas.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "State graph"));
    ui.painter().rect_filled(rect, 4.0, theme::well());
    let field = rect.shrink2(BOX / 2.0 + vec2(8.0, 6.0));
    let box_at = |place: Vec2| Rect::from_center_size(field.lerp_inside(place.clamp(Vec2::ZERO, vec2(1.0, 1.0))), BOX);
    // Those that were never moved stand in a ring, from the left and clear of the corner.
    let in_ring = |at: usize| vec2(0.5, 0.6) - vec2(0.5, 0.4) * Vec2::angled(TAU * at as f32 / count as f32);
    let states = spec.states().enumerate().map(|(at, (id, state))| {
        let place = state.place.map_or_else(|| in_ring(at), |it| vec2(it.x, it.y));
        Node { id: Some(id), name: Some(&state.name), rect: box_at(place) }
    });
    let nodes: Vec<Node<'_>> = states.chain([Node { id: None, name: None, rect: box_at(Vec2::ZERO) }]).collect();

    let (weights, fades) = weights_and_fades(layer, count, cx);
    switches_ui(ui, spec, &nodes, &fades, cx);
    for (at, node) in nodes.iter().enumerate() {
        let grip = node_ui(ui, node, weights.get(at).copied().unwrap_or(0.0), at == 0, cx);
        if let Some((id, pointer)) = node.id.zip(grip.interact_pointer_pos()).filter(|_| grip.dragged()) {
            move_state(id, place_of(pointer, field), cx);
        }
        if let Some(target) = port_ui(ui, node, &nodes).and_then(|target| target.name) {
            // With no condition yet, only a wait keeps it from firing at once.
            let plain =
                Switch::new(node.name.map(String::as_str), target, Default::default(), cx.stage.transport().fade_s);
            let id = Id::fresh();
            cx.act(Change::AddSwitch { layer, id, switch: Switch { wait: Some(Wait::End), ..plain } });
            cx.act(Focus::Switch(id));
        }
    }

    let dropped = canvas.dnd_release_payload::<ClipKey>().map(|clip| ClipKey::clone(&clip));
    let clip = dropped.or_else(|| cx.main_clip_key().filter(|_| canvas.double_clicked()));
    if let Some((clip, pointer)) = clip.zip(ui.ctx().pointer_latest_pos()) {
        let (id, state) = (Id::fresh(), Some(StateSpec { name: String::new(), place: Some(place_of(pointer, field)) }));
        cx.act(Change::AddCue { layer, id, cue: CueSpec { state, ..CueSpec::new(SourceSpec::Clip(clip), 0.0, 0.0) } });
        cx.act(Focus::Cue(id));
    } else if canvas.clicked() {
        cx.act(Focus::Layer(layer));
    }
}

fn place_of(pointer: Pos2, field: Rect) -> glam::Vec2 {
    let share = (field.clamp(pointer) - field.min) / field.size();
    (glam::Vec2::new(share.x, share.y) * 100.0).round() / 100.0
}

fn move_state(id: Id, place: glam::Vec2, cx: &mut Cx<'_>) {
    let Some(mut cue) = cx.playback().cue(id).cloned() else { return };
    if cue.state.as_mut().is_some_and(|state| state.place.replace(place) != Some(place)) {
        cx.act(Change::Cue(id, cue));
    }
}

/// Each state's share of the layer, and the switches that are fading with how far each has got.
fn weights_and_fades(layer: Id, count: usize, cx: &Cx<'_>) -> (Vec<f32>, Vec<(usize, f32)>) {
    let (transport, mut weights, mut fades) = (cx.stage.transport(), vec![0.0; count], Vec::new());
    let index = cx.playback().layers.position(layer).filter(|_| transport.mode == Mode::Mix);
    for span in index.into_iter().flat_map(|at| transport.mixer.spans_at(at, transport.position_s())) {
        let fade = span.weight_at(transport.position_s());
        weights.iter_mut().for_each(|weight| *weight *= 1.0 - fade);
        weights[span.cue] += fade;
        fades.extend(span.switch.filter(|_| fade < 1.0).map(|switch| (switch, fade)));
    }
    (weights, fades)
}

fn node_ui(ui: &Ui, node: &Node<'_>, weight: f32, is_start: bool, cx: &mut Cx<'_>) -> Response {
    let (label, painter) = (node.label(), ui.painter());
    let grip = ui.interact(node.rect, ui.scope_id().with(("state", node.id)), Sense::CLICK | Sense::DRAG);
    grip.widget_info(|| WidgetInfo::selected(Role::Button, true, weight >= 0.5, format!("State {label}")));
    let is_focused = node.id.is_some_and(|id| cx.stage.selection.focus == Focus::Cue(id));
    let (fill, ink) = match node.id {
        Some(_) => (theme::raised().lerp_to_gamma(theme::accent(), weight), theme::text()),
        None => (theme::well(), theme::weak()),
    };
    let outline = if is_focused { Stroke::new(1.5, theme::strong()) } else { Stroke::new(1.0, theme::line()) };
    painter.rect(node.rect, 4.0, fill, outline, StrokeKind::Inside);
    let text = widgets::fitted(painter, &label.as_str().into(), &theme::small(), BOX.x - 14.0);
    painter.text(node.rect.center(), Align2::CENTER_CENTER, text, theme::small(), ink);
    if is_start {
        arrowhead(ui, node.rect.left_center() - vec2(2.0, 0.0), Vec2::X, theme::ink(theme::MARKER));
    }
    if let Some(id) = node.id.filter(|_| grip.clicked() || grip.drag_started()) {
        cx.act(Focus::Cue(id));
    }
    grip.on_hover_text(if is_start { format!("{label}, which is the start") } else { label })
}

/// The dot that switches are pulled from. Returns the box that one was dropped on.
fn port_ui<'a>(ui: &Ui, node: &Node<'_>, nodes: &'a [Node<'a>]) -> Option<&'a Node<'a>> {
    let centre = node.rect.right_center();
    let port = ui.interact(
        Rect::from_center_size(centre, vec2(14.0, BOX.y)),
        ui.scope_id().with(("port", node.id)),
        Sense::DRAG,
    );
    port.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("New switch from {}", node.label())));
    let port = port.on_hover_and_drag_cursor(CursorIcon::Crosshair).on_hover_text("Drag to a state to add a switch");
    ui.painter().circle_filled(centre, 3.5, if port.hovered() { theme::strong() } else { theme::weak() });
    let pointer = port.interact_pointer_pos()?;
    ui.painter().line_segment([centre, pointer], (1.5, theme::strong()));
    nodes.iter().rfind(|it| it.rect.contains(pointer) && !port.rect.contains(pointer)).filter(|_| port.drag_stopped())
}

fn switches_ui(ui: &Ui, spec: &LayerSpec, nodes: &[Node<'_>], fades: &[(usize, f32)], cx: &mut Cx<'_>) {
    let named = |name: Option<&String>| nodes.iter().find(|node| node.name == name);
    for (at, (id, switch)) in spec.switches.iter().enumerate() {
        let Some((from, to)) = named(switch.from.as_ref()).zip(named(Some(&switch.to))) else { continue };
        // Each keeps to its own side, further out than those before it between the same two.
        let earlier = spec.switches.values().take(at).filter(|it| (&it.from, &it.to) == (&switch.from, &switch.to));
        let aside = 5.0 + 9.0 * earlier.count() as f32;
        let [start, end] = match from.id == to.id {
            true => [-16.0, 16.0].map(|x| from.rect.center_top() + vec2(x, -aside)),
            false => [from, to]
                .map(|it| it.rect.center() + (to.rect.center() - from.rect.center()).normalized().rot90() * aside),
        };
        let middle = start.lerp(end, 0.54);
        let grip = ui.interact(Rect::from_center_size(middle, vec2(13.0, 13.0)), ui.scope_id().with(id), Sense::CLICK);
        grip.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("Switch from {} to {}", from.label(), to.label()))
        });
        let is_chosen = grip.hovered() || cx.stage.selection.focus == Focus::Switch(id);
        let fade = fades.iter().rfind(|it| it.0 == at).map(|it| it.1);
        let color = if is_chosen { theme::strong() } else { fade.map_or(theme::weak(), |_| theme::playhead()) };
        ui.painter().line_segment([start, end], (1.0, color));
        if let Some(fade) = fade {
            ui.painter().line_segment([start, start.lerp(end, fade)], (3.5, theme::playhead()));
        }
        arrowhead(ui, middle, (end - start).normalized(), color);
        let when =
            if switch.when.is_always() { "always".to_owned() } else { escape_controls(&switch.when.to_string()) };
        if grip.on_hover_text(when).clicked() {
            cx.act(Focus::Switch(id));
        }
    }
}

fn arrowhead(ui: &Ui, centre: Pos2, direction: Vec2, color: egui::Color32) {
    let (ahead, side) = (5.0 * direction, 4.5 * direction.rot90());
    ui.painter().add(Shape::convex_polygon(
        vec![centre + ahead, centre - ahead - side, centre - ahead + side],
        color,
        Stroke::NONE,
    ));
}
