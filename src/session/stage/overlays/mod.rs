//! What is drawn with the character besides its bones, and the switches for it.

mod clip_grid;
mod comparison;
mod crowd;
mod motion;
mod root_path;
mod source;

pub(crate) use clip_grid::ClipGrid;
pub(crate) use comparison::{Baseline, ComparisonView};
pub(crate) use crowd::{CrowdCounts, CrowdSize, CrowdView};
use motion::Motion;
pub(super) use motion::travels;
use root_path::RootPath;
use source::SourceView;

use super::character::Character;
use crate::anim::{RootMotion, SpringRig};
use crate::scene::{Extras, Look, ShadingMode, draw_springs};

#[derive(Clone, Default)]
pub(crate) struct Overlays {
    pub motion: Motion,
    pub crowd: CrowdView,
    pub clip_grid: ClipGrid,
    pub root_path: Option<RootPath>,
    /// Whether the root's path is drawn with root motion as authored too.
    pub(super) shows_root_path: bool,
    pub(super) shows_gizmo: bool,
    pub(super) shows_springs: bool,
    springs: SpringRig,
    pub source: Option<SourceView>,
    pub(super) shows_source: bool,
    pub(super) shows_unedited: bool,
    /// It is of the model on show, and goes when that does.
    pub comparison: Option<ComparisonView>,
    /// Whether the old version is a ghost over the new one, rather than beside it.
    pub(super) overlays_old: bool,
    pub(super) hides_heat_map: bool,
    /// Whether a joint that is chosen for one side of a joint map leaves the other side alone.
    pub(super) maps_sides_apart: bool,
}

impl Overlays {
    /// Switches on what `other` has on, as far as that is not about its model.
    pub(super) fn take_switches_from(&mut self, other: &Self) {
        let (own, theirs) = (&mut self.motion, &other.motion);
        (own.shows_ghosts, own.shows_trails, own.shows_bounds) =
            (theirs.shows_ghosts, theirs.shows_trails, theirs.shows_bounds);
        (self.shows_root_path, self.shows_gizmo) = (other.shows_root_path, other.shows_gizmo);
        self.shows_springs = other.shows_springs;
        self.crowd.set(other.crowd.is_on(), other.crowd.size);
    }

    /// `moved` if more than the time has changed since the last call.
    pub(super) fn update(&mut self, character: &mut Character, look: &Look, moved: bool) {
        let wants_path = self.shows_root_path || character.root_motion() != RootMotion::Authored;
        let (root, known) = (character.root().filter(|_| wants_path && character.is_animated()), self.root_path.take());
        self.root_path = root.map(|root| RootPath::new(character, root, known.filter(|_| !moved)));
        self.motion.update(character, look, moved);
        self.crowd.update(character, moved);
        if !self.shows_springs {
            self.springs = SpringRig::default();
        } else if moved {
            self.springs = SpringRig::new(character.model(), &character.setup().springs);
        }
        let shows_heat = !self.hides_heat_map && look.shading.mode == ShadingMode::Material;
        if let Some(view) = &mut self.comparison {
            view.update(character, look, self.overlays_old, shows_heat);
        }
    }

    /// It is always shown while a file's joint map is open.
    pub(super) fn update_source(&mut self, character: &Character, mapped_file: Option<usize>) {
        let known = self.source.take();
        self.source = (self.shows_source || mapped_file.is_some())
            .then(|| SourceView::new(character, mapped_file, known))
            .flatten();
    }

    pub(super) fn draw(&self, character: &Character, look: &Look) -> Extras {
        let mut extras = Extras::default();
        if let Some(path) = &self.root_path {
            path.draw(&mut extras.overlay);
        }
        self.motion.draw(character, look, &mut extras);
        draw_springs(&self.springs, &character.palette, &mut extras.overlay);
        self.crowd.draw(character, &mut extras);
        extras.distances = self.comparison.as_ref().and_then(|view| view.heat.clone());
        extras
    }
}
