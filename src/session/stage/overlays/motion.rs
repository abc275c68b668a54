//! Other moments shown beside the present one: ghosts, trails and the bounds of the whole motion.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};

use crate::anim::{Mixer, Player, RootMotion};
use crate::model::{Bounds, ClipId, Model, NodeId, Palette, Pose, Transform};
use crate::scene::{Extras, Ghost, Line, Look};
use crate::session::stage::character::Character;
use crate::session::stage::play_command::Mode;

/// Blue and orange stay apart in every common colour blindness.
const BEFORE: [u8; 3] = [90, 170, 255];
const AFTER: [u8; 3] = [255, 160, 60];
const OTHER_CLIP: [u8; 4] = [110, 235, 160, 110];
const UNEDITED: [u8; 4] = [215, 150, 255, 110];
/// On each side of now.
pub(super) const GHOSTS: i32 = 2;
const MOST_SAMPLES: usize = 400;
/// Vertices times frames that measuring the bounds may skin. Past it, frames are skipped evenly.
const MOST_SKINNED: usize = 2_000_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    pub shows_ghosts: bool,
    pub shows_trails: bool,
    pub shows_bounds: bool,
    /// The joints whose trails stay when they are not selected.
    pub kept_trails: BTreeSet<NodeId>,
    /// Another clip, shown over the one that plays.
    pub ghost_clip: Option<ClipId>,
    /// Whether the one that plays is also shown as it was before its edits.
    pub ghosts_unedited: bool,
    /// Of the pose now, and of all poses on the ruler.
    pub bounds: Option<[Bounds; 2]>,
    ghosts: Vec<Ghost>,
    /// Each at evenly spaced times along the ruler.
    trails: Vec<Vec<Vec3>>,
}

/// Gives the pose at any time on the ruler, and leaves the transport alone.
enum Probe {
    Clip(Box<Player>),
    Mix(Box<Mixer>),
}

impl Probe {
    fn new(character: &Character) -> Self {
        match character.transport.mode {
            Mode::Clip => Self::Clip(Box::new(character.transport.player.without_springs())),
            Mode::Mix => Self::Mix(Box::new(character.transport.mixer.without_springs())),
        }
    }

    fn pose(&mut self, model: &Model, time_s: f64, pose: &mut Pose) {
        match self {
            Self::Clip(player) => {
                player.seek(time_s);
                player.pose(pose);
            }
            Self::Mix(mixer) => mixer.pose(model, time_s, pose),
        }
    }
}

impl Motion {
    /// `moved` if more than the time has changed since the last call.
    pub(super) fn update(&mut self, character: &Character, look: &Look, moved: bool) {
        let animated = character.is_animated();
        let accumulates = character.root_motion() == RootMotion::Accumulate && character.transport.mode == Mode::Clip;
        self.ghosts = if self.shows_ghosts && animated { ghosts(character, accumulates) } else { Vec::new() };
        let other = self
            .ghost_clip
            .filter(|_| animated)
            .map(|clip| character.palette_of(clip, character.transport.position_s()));
        self.ghosts.extend(other.map(|palette| Ghost { palette, color: OTHER_CLIP }));
        let edited = character.transport.clip_view_clip().filter(|_| self.ghosts_unedited && animated);
        self.ghosts.extend(edited.map(|clip| Ghost { palette: character.unedited_palette(clip), color: UNEDITED }));

        if moved || (accumulates && self.shows_trails) {
            let selected = look.selected.filter(|_| self.shows_trails);
            let joints: BTreeSet<NodeId> = self.kept_trails.iter().copied().chain(selected).collect();
            self.trails = vec![Vec::new(); if animated { joints.len() } else { 0 }];
            if !self.trails.is_empty() {
                visit_poses(character, times_s(character, 4.0, MOST_SAMPLES), |palette| {
                    for (trail, joint) in self.trails.iter_mut().zip(&joints) {
                        trail.push(palette.model_from_node[joint.0].translation.into());
                    }
                });
            }
        }

        let known = self.bounds.take().filter(|_| !moved).map(|[_, all]| all);
        self.bounds = self.shows_bounds.then(|| {
            let bounds_of =
                |palette: &Palette| Bounds::from_iter(look.points(character.model(), character.shapes(), palette));
            let all = known.unwrap_or_else(|| {
                let vertices: usize = look.shown_parts().map(|it| character.model().mesh_of(it).positions.len()).sum();
                let (mut all, most) = (Bounds::EMPTY, (MOST_SKINNED / vertices.max(1)).clamp(2, MOST_SAMPLES));
                visit_poses(character, times_s(character, 1.0, most), |palette| all = all.union(bounds_of(palette)));
                all
            });
            [bounds_of(&character.palette), all]
        });
    }

    pub(super) fn draw(&self, character: &Character, look: &Look, extras: &mut Extras) {
        let Motion { ghosts, trails, bounds, .. } = self;
        extras.ghosts.clone_from(ghosts);
        let overlay = &mut extras.overlay;
        for Ghost { palette, color: [r, g, b, a] } in ghosts.iter().filter(|_| look.shown_parts().next().is_none()) {
            let place = |joint: NodeId| Vec3::from(palette.model_from_node[joint.0].translation);
            let bones = character
                .shapes()
                .bones()
                .map(|(head, tail)| Line::new(place(head), place(tail), [*r, *g, *b, 2 * a], 2.0));
            overlay.lines.extend(bones);
        }

        let now = character.transport.position_s() / character.transport.duration_s();
        for trail in trails {
            for (step, &[from, to]) in trail.array_windows().enumerate().filter(|(_, [from, to])| from != to) {
                let [r, g, b] = if (step as f64 + 0.5) / ((trail.len() - 1) as f64) < now { BEFORE } else { AFTER };
                // Every other frame is thicker, so that the spacing shows the speed.
                overlay.lines.push(Line::new(from, to, [r, g, b, 240], if step / 4 % 2 == 0 { 3.2 } else { 1.4 }));
            }
        }

        for (bounds, color) in bounds.iter().flatten().zip([[255, 255, 255, 150], [255, 214, 90, 220]]) {
            let corners: Vec<Vec3> = bounds.corners().collect();
            let edges = (0..corners.len()).flat_map(|from| [1, 2, 4].map(|axis| (from, from | axis)));
            let edges = edges.filter(|(from, to)| from != to);
            overlay.ground.extend(edges.map(|(from, to)| Line::new(corners[from], corners[to], color, 1.3)));
        }
    }
}

/// Where the character has travelled to, at even steps along the ruler.
pub fn travels(character: &Character) -> Vec<Vec3> {
    let mut travels = Vec::new();
    visit_poses(character, times_s(character, 1.0, 32), |palette| travels.push(character.travel_in(palette)));
    travels
}

/// Evenly spaced along the ruler, with both its ends.
fn times_s(character: &Character, per_frame: f64, most: usize) -> impl Iterator<Item = f64> + use<> {
    let duration_s = character.transport.duration_s();
    let steps = ((duration_s * character.transport.frame_rate() * per_frame).round() as usize).clamp(1, most);
    (0..=steps).map(move |step| duration_s * step as f64 / steps as f64)
}

fn visit_poses(character: &Character, times_s: impl IntoIterator<Item = f64>, mut visit: impl FnMut(&Palette)) {
    let (model, mut probe) = (character.model(), Probe::new(character));
    let (mut pose, mut palette) = (Pose::rest(model), character.palette.clone());
    // A probe knows nothing of the passes through the clip that have carried the character so far.
    let mut earlier = Affine3A::IDENTITY;
    if let (Probe::Clip(player), RootMotion::Accumulate) = (&mut probe, character.root_motion()) {
        player.seek(character.transport.position_s());
        earlier = character.carried * player.travel().inverse();
    }
    for time_s in times_s {
        probe.pose(model, time_s, &mut pose);
        if earlier != Affine3A::IDENTITY {
            for (local, _) in pose.locals.iter_mut().zip(&model.nodes).filter(|(_, node)| node.parent.is_none()) {
                *local = Transform::from_affine(earlier * local.to_affine());
            }
        }
        palette.update(model, &pose);
        visit(&palette);
    }
}

fn ghosts(character: &Character, accumulates: bool) -> Vec<Ghost> {
    let transport = &character.transport;
    let (duration_s, rate) = (transport.duration_s(), transport.frame_rate());
    // Whole frames, near a tenth of a second, and closer in a short clip.
    let gap_s = ((0.1f64.min(duration_s / 8.0) * rate).round().max(1.0)) / rate;
    let wraps = transport.looping && !accumulates && duration_s > 0.0;
    let moments = (-GHOSTS..=GHOSTS).filter(|&step| step != 0).filter_map(|step| {
        let time_s = transport.position_s() + f64::from(step) * gap_s;
        let inside = (0.0..=duration_s).contains(&time_s);
        (inside || wraps).then(|| (if inside { time_s } else { time_s.rem_euclid(duration_s) }, step))
    });
    let (times_s, steps): (Vec<f64>, Vec<i32>) = moments.unzip();
    let mut ghosts: Vec<Ghost> = Vec::new();
    visit_poses(character, times_s, |palette| {
        let step = steps[ghosts.len()];
        let [r, g, b] = if step < 0 { BEFORE } else { AFTER };
        ghosts.push(Ghost { palette: palette.clone(), color: [r, g, b, (100 / step.abs()) as u8] });
    });
    ghosts
}
