//! Drives the real panels with a pointer and keys, and checks the viewer.

mod choosing;
mod crowd;
mod curves;
mod debugging;
mod exporting;
mod mixing;
mod picture;
mod random;
mod retargeting;
mod shading_list;
mod viewing;

use egui::{Event, Key, Modifiers, Pos2, Rect, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use super::*;
use crate::document::Document;
use crate::model::ClipId;
use crate::viewer::{Playback, Request, ShownPose, Toggle};

struct App {
    viewer: Viewer,
    panels: Panels,
    requests: Vec<Request>,
    viewport: Rect,
}

/// The harness also panics on a missing glyph and on a control with no name.
struct Window(Harness<'static, App>);

impl Window {
    fn new() -> Self {
        Self::on(Document::sample())
    }

    fn on(document: Document) -> Self {
        let app = App {
            viewer: Viewer::new(document),
            panels: Panels::default(),
            requests: Vec::new(),
            viewport: Rect::ZERO,
        };
        let frame = |ui: &mut Ui, app: &mut App| {
            let recent = [PathBuf::from("/models/hero.glb")];
            let (actions, viewport) = app.panels.ui(ui, &app.viewer, &Status { recent: &recent, ..Status::default() });
            app.requests.extend(app.viewer.apply_all(actions));
            labels_ui(ui, viewport, &app.viewer);
            app.viewport = viewport;
        };
        let builder = Harness::builder().with_size(vec2(1280.0, 900.0)).with_context_setup(install_theme);
        let mut window = Self(builder.build_ui_state(frame, app));
        window.settle();
        window
    }

    fn viewer(&self) -> &Viewer {
        &self.0.state().viewer
    }

    fn settle(&mut self) {
        self.0.run_steps(3);
    }

    fn shows(&self, label: &str) -> bool {
        self.0.query_all_by_label(label).next().is_some()
    }

    /// The first widget of this name.
    fn rect(&self, label: &str) -> Rect {
        self.0.get_all_by_label(label).next().unwrap().rect()
    }

    fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center());
    }

    fn click_at(&mut self, at: Pos2) {
        self.drag(at, at);
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        self.0.hover_at(from.lerp(to, 0.5));
        self.0.hover_at(to);
        self.0.drop_at(to);
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn write(&mut self, text: &str) {
        self.0.event(Event::Text(text.to_owned()));
        self.settle();
    }

    fn tick(&mut self, step_s: f64) {
        self.0.state_mut().viewer.tick(step_s);
        self.settle();
    }

    /// Picks from the last drop-down list of this name.
    fn choose(&mut self, list: &str, item: &str) {
        self.click_at(self.0.get_all_by_role_and_label(egui::Role::ComboBox, list).last().unwrap().rect().center());
        self.click_at(self.0.get_all_by_label(item).last().unwrap().rect().center());
    }

    fn joint(&self, name: &str) -> Vec3 {
        self.viewer().palette.model_from_node[self.viewer().model().find_node(name).unwrap().0].translation.into()
    }

    fn select(&mut self, name: &str) {
        self.click("Find a joint");
        self.write(name);
        self.key(Key::Enter);
    }

    fn clip_name(&self) -> &str {
        &self.viewer().model().clips[self.viewer().transport.main_clip().unwrap().0].name
    }

    fn on_screen(&self, point: Vec3) -> Pos2 {
        viewport::on_screen(self.viewer(), self.0.state().viewport, point).unwrap()
    }

    /// Where a share of the ruler is, on the Clip view's timeline.
    fn on_timeline(&self, share: f32) -> Pos2 {
        let track = self.rect("Timeline").shrink2(vec2(timeline::MARGIN, 0.0));
        pos2(track.left() + share * track.width(), track.top() + 10.0)
    }
}
