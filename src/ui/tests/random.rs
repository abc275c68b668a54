//! Clicks, drags and types at random.

use egui::accesskit::Role;
use egui_kittest::kittest::{By, NodeT};
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::fixtures::seeded;

#[derive(Clone, Debug)]
enum Step {
    Click(Index),
    Drag(Index, Index),
    Type(Index, &'static str),
    Shortcut(Index),
    /// A shortcut and a click that arrive within one frame, as they do on a slow machine.
    Both(Index, Index),
    Wait(f64),
}

fn steps() -> impl Strategy<Value = Step> {
    let texts = prop::sample::select(&["0", "-1", "1e30", "nan", "", "end", "0.0001"][..]);
    prop_oneof![
        8 => any::<Index>().prop_map(Step::Click),
        3 => any::<(Index, Index)>().prop_map(|(from, to)| Step::Drag(from, to)),
        2 => (any::<Index>(), texts).prop_map(|(field, text)| Step::Type(field, text)),
        2 => any::<Index>().prop_map(Step::Shortcut),
        1 => any::<(Index, Index)>().prop_map(|(keys, at)| Step::Both(keys, at)),
        1 => (0.0..3.0).prop_map(Step::Wait),
    ]
}

impl Window {
    /// The middle of some control, the inspector's and the timeline's being likelier than the long lists'.
    fn any_control(&self, index: Index, roles: &[Role]) -> Pos2 {
        let nodes = self.0.query_all(By::new()).filter(|node| roles.contains(&node.accesskit_node().role()));
        let places: Vec<Pos2> = nodes.map(|node| node.rect().center()).filter(|at| at.is_finite()).collect();
        let favoured = places.iter().filter(|at| at.x > 990.0 || at.y > 700.0);
        let places: Vec<&Pos2> = places.iter().chain(favoured.clone()).chain(favoured).collect();
        if places.is_empty() { Pos2::ZERO } else { **index.get(&places) }
    }

    fn take(&mut self, step: Step) {
        const ANY: &[Role] =
            &[Role::Button, Role::CheckBox, Role::ComboBox, Role::Slider, Role::Canvas, Role::DisclosureTriangle];
        let keys =
            |index: Index| index.get(&shortcuts::GROUPS.iter().flat_map(|(_, group)| *group).collect::<Vec<_>>()).keys;
        match step {
            Step::Click(at) => self.click_at(self.any_control(at, ANY)),
            Step::Drag(from, to) => self.drag(self.any_control(from, ANY), self.any_control(to, ANY)),
            Step::Type(field, text) => {
                self.click_at(self.any_control(field, &[Role::SpinButton, Role::TextInput]));
                self.write(text);
                self.key(Key::Enter);
            }
            Step::Shortcut(index) => self.press(keys(index).modifiers, keys(index).logical_key),
            Step::Both(index, at) => {
                let (pos, egui::KeyboardShortcut { modifiers, logical_key: key }) =
                    (self.any_control(at, ANY), keys(index));
                let button =
                    |pressed| Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers };
                let key = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
                self.0.input_mut().events.extend([key, Event::PointerMoved(pos), button(true), button(false)]);
                self.settle();
            }
            Step::Wait(step_s) => self.driver().stage.tick(step_s),
        }
        self.0.state_mut().panels.dialogs.open = None;
        self.driver().apply(FileAction::Cancel);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(6) })]

    #[test]
    fn whatever_is_done_the_picture_stays_finite_and_the_setup_saves(steps in prop::collection::vec(steps(), 120), drives: bool) {
        let sample = if drives { SampleSetup::Drive } else { SampleSetup::Mix };
        let mut window = Window::on(Driver::after(FileAction::OpenSampleSetup(sample)));
        let folder = tempfile::tempdir().unwrap();
        let (added, path) = (folder.path().join("added.glb"), folder.path().join("a.toml"));
        std::fs::write(&added, include_bytes!("../../../assets/sample.glb")).unwrap();
        window.act(FileAction::Add(vec![added]));
        for step in steps {
            window.take(step);
            let stage = window.stage();
            prop_assert!(stage.scene().projection.clip_from_scene.is_finite() && stage.character.palette.matrices.iter().all(|it| it.is_finite()));
        }
        window.act(FileAction::SaveTo(path.clone()));
        let reopened = Driver::after(FileAction::Open(vec![path]));
        prop_assert_eq!(reopened.editor.recipe(), window.session().editor.recipe());
    }
}
