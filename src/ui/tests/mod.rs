//! Drives the real panels with a pointer and keys, and checks the session.

mod avatars;
mod browsing;
mod camera;
mod choosing;
mod comparing;
mod crowd;
mod curves;
mod debugging;
mod driving;
mod editing;
mod exporting;
mod lists;
mod mixing;
mod panels;
mod picture;
mod random;
mod retargeting;
mod shading_list;
mod unresolved;
mod viewing;

use egui::{Event, Key, Modifiers, Pos2, Rect, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;

use super::viewport::screen;
use super::*;
use crate::anim::Setup;
use crate::document::SampleSetup;
use crate::model::ClipId;
use crate::session::tests::Driver;
use crate::session::{Action, FileAction, Mode, PlayCommand, ShownPose, Stage, StageAction, Toggle};

struct App {
    driver: Driver,
    panels: Panels,
    /// Every one that the panels have sent.
    file_actions: Vec<FileAction>,
    viewport: Rect,
}

/// The harness also panics on a missing glyph and on a control with no name.
struct Window(Harness<'static, App>);

impl Window {
    fn new() -> Self {
        Self::on(Driver::sample())
    }

    fn on(driver: Driver) -> Self {
        Self::sized(driver, vec2(1280.0, 900.0))
    }

    fn sized(driver: Driver, size: egui::Vec2) -> Self {
        let app = App { driver, panels: Panels::default(), file_actions: Vec::new(), viewport: Rect::ZERO };
        let frame = |ui: &mut egui::Ui, app: &mut App| {
            let (actions, viewport) = app.panels.ui(ui, &app.driver, &["/models/hero.glb".into()]);
            app.file_actions.extend(
                actions.iter().filter_map(|it| if let Action::File(action) = it { Some(action.clone()) } else { None }),
            );
            app.driver.apply_all(actions);
            app.driver.run_jobs();
            labels_ui(ui, viewport, &app.driver);
            app.viewport = viewport;
        };
        let builder = Harness::builder().with_size(size).with_context_setup(install_theme);
        let mut window = Self(builder.build_ui_state(frame, app));
        window.settle();
        window
    }

    fn session(&self) -> &Driver {
        &self.0.state().driver
    }

    fn driver(&mut self) -> &mut Driver {
        &mut self.0.state_mut().driver
    }

    fn stage(&self) -> &Stage {
        &self.session().stage
    }

    fn setup(&self) -> &Setup {
        self.stage().character.setup()
    }

    fn act(&mut self, action: impl Into<Action>) {
        self.driver().act(action);
        self.settle();
    }

    /// Adds the sample character's clips once more.
    fn add_sample(&mut self) {
        self.driver().add_model("sample.glb", crate::document::Document::sample().model().clone());
        self.settle();
    }

    fn says(&self, words: &str) -> bool {
        self.0.query_all_by_label_contains(words).next().is_some()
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

    fn click_with(&mut self, modifiers: Modifiers, label: &str) {
        self.0.get_all_by_label(label).next().unwrap().click_modifiers(modifiers);
        self.settle();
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
        self.driver().stage.tick(step_s);
        self.settle();
    }

    /// Picks from the last drop-down list of this name.
    fn choose(&mut self, list: &str, item: &str) {
        self.click_at(self.0.get_all_by_role_and_label(egui::Role::ComboBox, list).last().unwrap().rect().center());
        self.click_at(self.0.get_all_by_label(item).last().unwrap().rect().center());
    }

    fn joint(&self, name: &str) -> Vec3 {
        self.stage().character.palette.model_from_node[self.stage().model().find_node(name).unwrap().0]
            .translation
            .into()
    }

    fn select(&mut self, name: &str) {
        self.click("Find a joint");
        self.write(name);
        self.key(Key::Enter);
    }

    fn clip_name(&self) -> &str {
        &self.stage().model().clips[self.stage().character.transport.main_clip().unwrap().0].name
    }

    fn on_screen(&self, point: Vec3) -> Pos2 {
        screen::on_screen(self.stage(), self.0.state().viewport, point).unwrap()
    }

    /// Where a share of the ruler is, on the Clip view's timeline.
    fn on_timeline(&self, share: f32) -> Pos2 {
        let track = self.rect("Timeline").shrink2(vec2(timeline::track::MARGIN, 0.0));
        pos2(track.left() + share * track.width(), track.top() + 10.0)
    }
}
