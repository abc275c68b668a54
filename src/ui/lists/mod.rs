//! The left column: the clips, and under them the skeleton, the parts or an archive's characters.

mod blends;
mod characters;
mod clip_row;
mod clips;
mod parts;
mod skeleton;
mod tick_rate;

use egui::{Frame, Panel, Ui};

use super::{Cx, Layout, widgets};

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Skeleton,
    Parts,
    Characters,
}

#[derive(Default)]
pub struct State {
    pub clips: clips::State,
    tab: Option<Tab>,
    character_search: String,
    part_search: String,
    skeleton: skeleton::State,
}

impl State {
    pub fn reset(&mut self) {
        *self = Self { tab: self.tab, ..Self::default() };
    }
}

/// `plots` if the Curves view is open.
pub fn ui(ui: &mut Ui, frame: Frame, state: &mut State, layout: &mut Layout, plots: bool, cx: &mut Cx<'_>) {
    if cx.stage.model().clips.is_empty() {
        let heading = Panel::top("no clips").resizable(false).exact_size(70.0);
        heading.frame(frame).show(ui, |ui| clips::ui(ui, &mut state.clips, cx));
    } else {
        let most = (ui.available_height() - 130.0).min(0.6 * ui.available_height()).max(130.0);
        // egui remembers a squeezed height, so each view keeps its own.
        let clips = Panel::top(("clips", cx.stage.transport().mode, plots));
        let clips = clips.resizable(true).default_size(layout.clips_height).size_range(130.0..=most);
        let height = clips.frame(frame).show(ui, |ui| clips::ui(ui, &mut state.clips, cx)).response.rect.height();
        if height < most - 1.0 {
            layout.clips_height = height;
        }
    }
    egui::CentralPanel::no_frame().frame(frame).show(ui, |ui| {
        let tabs: &[(Tab, &str)] = if cx.stage.model().choices.model.all.len() > 1 {
            &[(Tab::Characters, "Characters"), (Tab::Skeleton, "Skeleton"), (Tab::Parts, "Parts")]
        } else {
            &[(Tab::Skeleton, "Skeleton"), (Tab::Parts, "Parts and morphs")]
        };
        // Until the user picks one, or if theirs is gone, the first tab shows.
        let shown = state.tab.filter(|tab| tabs.iter().any(|(offered, _)| offered == tab)).unwrap_or(tabs[0].0);
        let mut tab = shown;
        widgets::tabs(ui, &mut tab, tabs);
        if tab != shown {
            state.tab = Some(tab);
        }
        match tab {
            Tab::Characters => characters::ui(ui, &mut state.character_search, cx),
            Tab::Skeleton => skeleton::ui(ui, &mut state.skeleton, cx),
            Tab::Parts => parts::ui(ui, &mut state.part_search, cx),
        }
    });
}
