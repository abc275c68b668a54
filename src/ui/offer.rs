//! Offers to retarget an added file whose clips bind badly by name.

use egui::{Align2, Area, Frame, Id, Label, Rect, Ui, vec2};

use super::Cx;
use crate::document::Origin;
use crate::viewer::{Edit, Focus};

/// `answered` holds the files that are not to be asked about again.
pub fn ui(ui: &Ui, viewport: Rect, answered: &mut Vec<Origin>, cx: &mut Cx<'_>) {
    let document = &cx.viewer.document;
    let is_open = |at: &usize| document.reports[*at].binds_badly && !answered.contains(&document.files[*at].origin);
    let open: Vec<usize> = (0..document.files.len()).filter(is_open).collect();
    let what = match open[..] {
        [] => return,
        [only] => format!("{} is", document.files[only].origin.title()),
        _ => format!("{} of the added files are", open.len()),
    };
    let area =
        Area::new(Id::unique("offer")).pivot(Align2::CENTER_TOP).fixed_pos(viewport.center_top() + vec2(0.0, 12.0));
    area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
            ui.set_width((viewport.width() - 60.0).clamp(240.0, 420.0));
            ui.add(Label::new(format!("{what} for another skeleton, and will not play well bound by name.")).wrap());
            let [yes, no] = ui.horizontal(|ui| ["Retarget it", "Leave it"].map(|it| ui.button(it).clicked())).inner;
            if yes {
                let mut files = document.files.clone();
                open.iter().for_each(|&at| files[at].retarget = Some(Default::default()));
                // Before the edit, since what follows a change of model is dropped.
                cx.show_clip_of(&document.reports[open[0]]);
                cx.act(Focus::Setup);
                cx.act(Edit::Files(files));
            }
            if yes || no {
                answered.extend(open.iter().map(|&at| document.files[at].origin.clone()));
            }
        });
    });
}
