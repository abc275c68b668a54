//! Offers to retarget an added file whose clips bind badly by name.

use egui::{Align2, Area, Frame, Id, Label, Rect, Ui, vec2};

use crate::document::{Change, FileKey, FileReport};
use crate::session::Focus;
use crate::ui::Cx;

/// `answered` holds the files that are not to be asked about again.
pub fn ui(ui: &Ui, viewport: Rect, answered: &mut Vec<FileKey>, cx: &mut Cx<'_>) {
    let document = cx.stage.document();
    let is_bound_by_name = |key: &FileKey| document.recipe.rig.file(key).is_some_and(|file| file.retarget.is_none());
    let is_open =
        |file: &&FileReport| file.fit.binds_badly && is_bound_by_name(&file.key) && !answered.contains(&file.key);
    let open: Vec<&FileReport> = document.built.files.iter().filter(is_open).collect();
    let what = match open[..] {
        [] => return,
        [only] => format!("{} is", only.key.origin.title()),
        _ => format!("{} of the added files are", open.len()),
    };
    let area = Area::new(Id::unique("retarget offer"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(viewport.center_top() + vec2(0.0, 12.0));
    area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
            ui.set_width((viewport.width() - 60.0).clamp(240.0, 420.0));
            ui.add(Label::new(format!("{what} for another skeleton, and will not play well bound by name.")).wrap());
            let [yes, no] = ui.horizontal(|ui| ["Retarget it", "Leave it"].map(|it| ui.button(it).clicked())).inner;
            if yes {
                open.iter().for_each(|file| cx.act(Change::Retarget(file.key.clone(), Some(Default::default()))));
                cx.show_clip_of(open[0]);
                cx.act(Focus::Setup);
            }
            if yes || no {
                answered.extend(open.iter().map(|file| file.key.clone()));
            }
        });
    });
}
