//! The egui panels. They read the viewer and return [`Action`]s; what they keep is only how they look.

mod banners;
mod bars;
mod choices;
mod clips;
mod crowd;
mod curves;
mod dialogs;
mod export;
mod foot;
mod gizmo;
mod handles;
mod help;
mod icons;
mod inspector;
mod labels;
mod lanes;
mod markers;
mod menu;
mod offer;
mod parts;
mod picture;
mod ruler;
mod shading;
mod shortcuts;
mod skeleton;
mod statistics;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod transport;
mod viewport;
mod widgets;

use std::path::PathBuf;

pub(crate) use banners::Remark;
pub(crate) use dialogs::Dialog;
use egui::{Frame, Margin, Panel, Rect, Ui};
pub(crate) use labels::labels_ui;
use serde::{Deserialize, Serialize};
pub(crate) use statistics::Statistics;
pub(crate) use theme::install as install_theme;

use crate::anim::Setup;
use crate::view::{BACKGROUND, LIGHT_BACKGROUND};
use crate::viewer::{Action, Mode, Picture, Playback, Viewer};

/// What the window is doing, for the panels to show.
#[derive(Default)]
pub(crate) struct Status<'a> {
    pub recent: &'a [PathBuf],
    pub loading: Option<Loading>,
    pub writing: Option<Loading>,
    pub quality: crate::view::Quality,
}

pub(crate) struct Loading {
    pub title: String,
    pub stage: &'static str,
    pub share: f32,
}

/// The sizes and choices that are remembered between runs. Sizes are in points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    left_width: f32,
    right_width: f32,
    clips_height: f32,
    mix_height: f32,
    curves_height: f32,
    ruler_in_seconds: bool,
    pub light_theme: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            left_width: 250.0,
            right_width: 280.0,
            clips_height: 270.0,
            mix_height: 220.0,
            curves_height: 240.0,
            ruler_in_seconds: false,
            light_theme: false,
        }
    }
}

impl Layout {
    pub fn sizes(&self) -> [f32; 5] {
        [self.left_width, self.right_width, self.clips_height, self.mix_height, self.curves_height]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Skeleton,
    Parts,
    Characters,
}

#[derive(Default)]
pub(crate) struct Panels {
    pub layout: Layout,
    pub dialog: Option<Dialog>,
    /// A message that stays over the viewport until it is dismissed.
    pub notice: Option<String>,
    pub remark: Option<Remark>,
    /// While the overlay is on; the window fills it in.
    pub statistics: Option<Statistics>,
    crowd: crowd::Held,
    /// The choices last made for a picture of this model.
    picture: Option<Picture>,
    /// Whether a text field had the keyboard at the end of the last frame.
    was_typing: bool,
    tab: Option<Tab>,
    character_search: String,
    /// The added files that the user has said whether to retarget.
    answered: Vec<crate::document::Origin>,
    clips: clips::State,
    skeleton: skeleton::State,
    timeline: timeline::State,
    curves: curves::State,
}

/// What every panel works with: the viewer to read, and the actions asked for so far.
struct Cx<'a> {
    viewer: &'a Viewer,
    actions: Vec<Action>,
}

impl Cx<'_> {
    fn act(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    fn edit(&mut self, change: impl FnOnce(&mut Setup)) {
        let mut setup = self.viewer.setup().clone();
        change(&mut setup);
        self.act(setup);
    }

    /// Goes to an added file's first clip, unless one of its clips or the mix is on show.
    fn show_clip_of(&mut self, report: &crate::document::Report) {
        let transport = &self.viewer.transport;
        let shown = transport.main_clip().is_some_and(|clip| report.clips.contains(&clip.0));
        if transport.mode == Mode::Clip && !shown && !report.clips.is_empty() {
            self.act(Playback::Crossfade(crate::model::ClipId(report.clips.start)));
        }
    }
}

impl Panels {
    /// Forgets what belonged to the last model.
    pub fn reset(&mut self) {
        self.answered.clear();
        self.picture = None;
        (self.clips, self.skeleton, self.timeline, self.character_search) = Default::default();
    }

    /// Lays out the whole window. Returns what the user asked for, and the space that is left for the model.
    pub fn ui(&mut self, ui: &mut Ui, viewer: &Viewer, status: &Status<'_>) -> (Vec<Action>, Rect) {
        let cx = &mut Cx { viewer, actions: Vec::new() };
        theme::choose(ui.ctx(), self.layout.light_theme);
        ui.set_style(ui.ctx().global_style());
        let background = Some(if self.layout.light_theme { LIGHT_BACKGROUND } else { BACKGROUND });
        if viewer.view.background != background {
            cx.act(Action::SetBackground(background));
        }
        let (pressed, down) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_down()));
        if viewer.history.in_gesture() && (pressed || !(down || ui.ctx().text_edit_focused())) {
            cx.act(Action::EndGesture);
        }
        if self.dialog.is_none() {
            shortcuts::handle(ui, self, cx);
        }

        let frame = Frame::new().fill(theme::panel()).inner_margin(Margin::symmetric(8, 6));
        let size = ui.available_size();
        Panel::top("menu")
            .frame(frame.inner_margin(Margin::symmetric(6, 3)))
            .show(ui, |ui| menu::ui(ui, self, status, cx));
        let mixing = viewer.transport.mode == Mode::Mix;
        let plotting = self.curves.open && !mixing;
        let bottom = if mixing {
            Panel::bottom("mix")
                .resizable(true)
                .default_size(self.layout.mix_height)
                .size_range(140.0..=(0.7 * size.y).max(140.0))
        } else if plotting {
            let range = 180.0..=(0.7 * size.y).max(180.0);
            Panel::bottom("curves").resizable(true).default_size(self.layout.curves_height).size_range(range)
        } else {
            Panel::bottom("clip").resizable(false).exact_size(100.0)
        };
        let bottom = bottom.frame(frame).show(ui, |ui| {
            transport::ui(ui, &mut self.layout, &mut self.timeline, &mut self.curves.open, cx);
            timeline::ui(ui, &mut self.timeline, plotting.then_some(&mut self.curves), &self.layout, cx);
        });
        if mixing {
            self.layout.mix_height = bottom.response.rect.height();
        } else if plotting {
            self.layout.curves_height = bottom.response.rect.height();
        }

        let side = |panel: Panel, width: f32, least: f32| {
            panel.resizable(true).default_size(width).size_range(least..=(0.4 * size.x).max(least))
        };
        let left = side(Panel::left("left"), self.layout.left_width, 190.0).frame(Frame::NONE);
        self.layout.left_width = left.show(ui, |ui| self.left_ui(ui, frame, cx)).response.rect.width();
        let right = side(Panel::right("right"), self.layout.right_width, 260.0).frame(frame);
        self.layout.right_width = right.show(ui, |ui| inspector::ui(ui, cx)).response.rect.width();

        Panel::top("toolbar")
            .frame(frame.inner_margin(Margin::symmetric(6, 4)))
            .show(ui, |ui| viewport::toolbar_ui(ui, cx));
        let viewport = egui::CentralPanel::no_frame().show(ui, |ui| viewport::ui(ui, cx)).inner;
        if let Some(statistics) = &self.statistics {
            statistics::ui(ui, viewport, statistics, viewer);
        }
        foot::begin(ui.ctx(), shading::legend_place(viewport, viewer));
        crowd::ui(ui, viewport, &mut self.crowd, cx);
        banners::ui(ui, viewport, &mut self.notice, status, cx);
        if self.notice.is_none() && status.loading.is_none() && status.writing.is_none() {
            offer::ui(ui, viewport, &mut self.answered, cx);
        }
        banners::remark_ui(ui, viewport, &mut self.remark);
        if let Some(Dialog::Picture(picture)) = self.dialog {
            self.picture = Some(picture);
        }
        dialogs::ui(ui, &mut self.dialog, cx);
        self.was_typing = ui.ctx().text_edit_focused();
        (std::mem::take(&mut cx.actions), viewport)
    }

    fn left_ui(&mut self, ui: &mut Ui, frame: Frame, cx: &mut Cx<'_>) {
        let most = (ui.available_height() - 150.0).min(0.6 * ui.available_height()).max(90.0);
        // egui remembers a squeezed height, so each view keeps its own.
        let clips = Panel::top(("clips", cx.viewer.transport.mode, self.curves.open))
            .resizable(true)
            .default_size(self.layout.clips_height)
            .size_range(90.0..=most);
        let height = clips.frame(frame).show(ui, |ui| clips::ui(ui, &mut self.clips, cx)).response.rect.height();
        if height < most - 1.0 {
            self.layout.clips_height = height;
        }
        egui::CentralPanel::no_frame().frame(frame).show(ui, |ui| {
            let tabs: &[(Tab, &str)] = if cx.viewer.model().choices.model.all.len() > 1 {
                &[(Tab::Characters, "Characters"), (Tab::Skeleton, "Skeleton"), (Tab::Parts, "Parts")]
            } else {
                &[(Tab::Skeleton, "Skeleton"), (Tab::Parts, "Parts and morphs")]
            };
            // Until the user picks one, or if theirs is gone, the first tab shows.
            let shown = self.tab.filter(|tab| tabs.iter().any(|(offered, _)| offered == tab)).unwrap_or(tabs[0].0);
            let mut tab = shown;
            widgets::tabs(ui, &mut tab, tabs);
            if tab != shown {
                self.tab = Some(tab);
            }
            match tab {
                Tab::Characters => choices::characters_ui(ui, &mut self.character_search, cx),
                Tab::Skeleton => skeleton::ui(ui, &mut self.skeleton, cx),
                Tab::Parts => parts::ui(ui, cx),
            }
        });
    }
}
