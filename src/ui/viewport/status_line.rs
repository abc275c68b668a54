//! Shares out the bottom of the viewport, so that the legend, cards and notes there do not cover each other.

use egui::{Align2, Area, Context, Frame, Id, Pos2, Rect, Shadow, Ui, Vec2, vec2};

const GAP: f32 = 3.0;

fn taken_id() -> Id {
    Id::unique("status line")
}

/// Starts a frame. The legend never gives way.
pub fn begin(ctx: &Context, legend: Option<Rect>) {
    ctx.data_mut(|data| data.insert_temp(taken_id(), Vec::from_iter(legend)));
}

/// Takes the lowest free place at or straight above `wanted`.
pub fn claim(ctx: &Context, mut wanted: Rect) -> Rect {
    ctx.data_mut(|data| {
        let taken: &mut Vec<Rect> = data.get_temp_mut_or_default(taken_id());
        taken.sort_by(|a, b| b.top().total_cmp(&a.top()));
        for other in taken.iter() {
            if other.intersects(wanted) {
                wanted = wanted.translate(vec2(0.0, other.top() - GAP - wanted.bottom()));
            }
        }
        taken.push(wanted);
    });
    wanted
}

/// An area that claims the size it last had.
pub fn area(ctx: &Context, id: Id, pivot: Align2, at: Pos2) -> Area {
    let size = ctx.memory(|memory| memory.area_rect(id)).map_or(Vec2::ZERO, |rect| rect.size());
    Area::new(id).pivot(pivot).fixed_pos(pivot.pos_in_rect(&claim(ctx, pivot.anchor_size(at, size))))
}

/// A card in the viewport's lower left corner, or above whatever is there already.
pub fn corner_card(ui: &Ui, viewport: Rect, name: &str, contents: impl FnOnce(&mut Ui)) {
    let corner = viewport.left_bottom() + vec2(8.0, -8.0);
    area(ui.ctx(), Id::unique(name), Align2::LEFT_BOTTOM, corner).fade_in(false).show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).shadow(Shadow::NONE).show(ui, contents);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_rises_only_over_what_it_would_cover() {
        let (ctx, at) = (Context::default(), |x, y| Rect::from_min_size(Pos2::new(x, y), vec2(100.0, 20.0)));
        begin(&ctx, Some(at(150.0, 400.0)));
        let places = [0.0, 75.0, 0.0].map(|x| claim(&ctx, at(x, 400.0)));
        assert_eq!(places, [at(0.0, 400.0), at(75.0, 377.0), at(0.0, 354.0)]);
        begin(&ctx, None);
        assert_eq!(claim(&ctx, at(150.0, 400.0)), at(150.0, 400.0));
    }
}
