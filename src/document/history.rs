//! Undo and redo, by whole recipes. They are small, so no change needs an inverse of its own.

use super::recipe::Recipe;

const MOST_STEPS: usize = 500;

#[derive(Clone, Debug)]
struct Step {
    /// Such as "adding a marker".
    name: &'static str,
    /// The recipe on the step's other side.
    recipe: Recipe,
}

#[derive(Clone, Debug)]
pub(crate) struct History {
    present: Recipe,
    past: Vec<Step>,
    future: Vec<Step>,
    /// Whether further changes belong to the last step, as during one drag.
    in_gesture: bool,
}

impl History {
    pub fn new(first: Recipe) -> Self {
        Self { present: first, past: Vec::new(), future: Vec::new(), in_gesture: false }
    }

    pub fn present(&self) -> &Recipe {
        &self.present
    }

    /// Goes on to `recipe`. All changes up to the next [`Self::end_gesture`] are one step, under the first one's name.
    pub fn record(&mut self, name: &'static str, recipe: Recipe) {
        let before = std::mem::replace(&mut self.present, recipe);
        if before == self.present {
            return;
        }
        self.future.clear();
        if !std::mem::replace(&mut self.in_gesture, true) {
            if self.past.len() == MOST_STEPS {
                // The two oldest become one, so that the first recipe can always be reached.
                self.past.remove(1);
                self.past[0].name = "the earliest changes";
            }
            self.past.push(Step { name, recipe: before });
        }
    }

    /// Records a step of its own, even in the middle of a gesture.
    pub fn record_alone(&mut self, name: &'static str, recipe: Recipe) {
        self.end_gesture();
        self.record(name, recipe);
        self.end_gesture();
    }

    /// Corrects the last step, which goes if nothing is left of it.
    pub fn amend(&mut self, recipe: Recipe) {
        self.present = recipe;
        if self.past.pop_if(|step| step.recipe == self.present).is_some() {
            self.in_gesture = false;
        }
    }

    /// A gesture that ends where it began leaves no step.
    pub fn end_gesture(&mut self) {
        if std::mem::take(&mut self.in_gesture) {
            self.past.pop_if(|step| step.recipe == self.present);
        }
    }

    pub fn in_gesture(&self) -> bool {
        self.in_gesture
    }

    /// The name of the step that [`Self::undo`] would take back, if there is one.
    pub fn next_undo(&self) -> Option<&'static str> {
        self.past.last().map(|step| step.name)
    }

    pub fn next_redo(&self) -> Option<&'static str> {
        self.future.last().map(|step| step.name)
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        move_step(&mut self.past, &mut self.present, &mut self.future);
    }

    pub fn redo(&mut self) {
        self.end_gesture();
        move_step(&mut self.future, &mut self.present, &mut self.past);
    }
}

fn move_step(from: &mut Vec<Step>, present: &mut Recipe, to: &mut Vec<Step>) {
    if let Some(mut step) = from.pop() {
        std::mem::swap(&mut step.recipe, present);
        to.push(step);
    }
}
