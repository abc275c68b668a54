//! Retargeting an added file.

use super::*;
use crate::anim::humanoid::figure::{Figure, PLAIN, walk};
use crate::anim::humanoid::{Bone, Role, SIDES};
use crate::anim::retarget::JointMap;

impl Window {
    /// With two files of one skeleton added, and the offer to retarget them taken.
    fn retargeting(figure: &Figure) -> Self {
        let mut window = Self::new();
        ["dance.bvh", "again.bvh"]
            .into_iter()
            .for_each(|name| window.driver().add_model(name, figure.model(&[&walk], 1.0)));
        window.settle();
        window.click("idle");
        window.click("Retarget it");
        window
    }

    fn map(&self, file: usize) -> JointMap {
        self.stage().document().built.files[file].fit.retargeting.clone().unwrap().map
    }

    fn mapped(&self, file: usize, role: Role) -> &str {
        &self.stage().model().nodes[self.map(file).model.joints[&role].0].name
    }
}

#[test]
fn a_corrected_map_is_mirrored_goes_to_every_file_of_that_skeleton_and_is_undone() {
    let mut window = Window::retargeting(&PLAIN);
    assert_eq!((window.clip_name(), window.map(1).source.joints), ("dance", PLAIN.roles()));
    assert!(!window.shows("Retarget it") && window.stage().model().findings.is_empty());

    window.driver().act(crate::session::Focus::JointMap { file: 1, role: Role::Hips });
    window.settle();
    assert_eq!(window.stage().scene().actors.len(), 2);
    window.click("Map the left shoulder");
    window.choose("Model", "ear.L");
    let shoulders = |window: &Window, file: usize| {
        SIDES.map(|side| window.mapped(file, Role::Limb(side, Bone::Shoulder)).to_owned())
    };
    assert_eq!([shoulders(&window, 1), shoulders(&window, 2)], [["ear.L", "ear.R"]; 2]);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(shoulders(&window, 2), ["shoulder.L", "shoulder.R"]);

    window.click("Map the chest");
    window.click_at(window.on_screen(window.joint("neck")));
    assert_eq!(window.mapped(1, Role::Chest), "neck");
    window.click("Keep contacts");
    assert!(!window.stage().document().recipe.rig.files[1].retarget.as_ref().unwrap().settings.contacts);
}

#[test]
fn a_doubt_names_the_limb_and_opens_the_map_there() {
    let mut window = Window::retargeting(&Figure { thigh: 0.1, ..PLAIN });
    let finding =
        window.driver().findings().iter().position(|it| it.message.contains("dance.bvh, the right leg of the file"));
    window.driver().act(crate::session::Action::GoToFinding(finding.unwrap()));
    window.settle();
    assert!(
        window.shows("RIGHT UPPER LEG") && window.shows("The right leg of the file may be mapped to the wrong joints.")
    );
}
