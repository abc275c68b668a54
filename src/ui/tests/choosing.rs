//! Choosing what a file leaves to the user.

use super::*;
use crate::document::{File, Origin, Wanted};
use crate::fixtures::fixture;
use crate::import::{Options, Progress};

impl Window {
    fn on_fixture(name: &str) -> Self {
        Self::on(Document::open(&[Origin::File(fixture(name))], &Progress::default()).unwrap())
    }

    fn load(&mut self, wanted: Vec<Wanted>) {
        self.0.state_mut().viewer.set_files(File::load(wanted, &Progress::default()).unwrap()).unwrap();
        self.settle();
    }

    /// Does what the real window does with the last request.
    fn reread(&mut self) {
        let Some(Request::Reread { file, options }) = self.0.state_mut().requests.pop() else { panic!("no request") };
        let mut wanted = self.viewer().document.wanted();
        wanted[file].options = *options;
        self.load(wanted);
    }
}

#[test]
fn a_clip_is_found_by_its_meaning_and_keeps_playing_under_another_head() {
    let mut window = Window::on_fixture("wld/pair_chr.s3d");
    window.click("P01  stand");
    window.choose("Head", "01");
    window.reread();
    assert!(window.viewer().model().parts.iter().any(|part| part.name.contains("HE01")));
    assert_eq!(window.clip_name(), "P01");

    window.press(Modifiers::COMMAND, Key::F);
    window.write("walk");
    assert!(window.shows("L01  walk") && !window.shows("P01  stand"));
}

#[test]
fn a_character_is_searched_for_and_borrows_clips_from_its_own_archive_or_an_added_one() {
    let mut window = Window::on_fixture("wld/pair_chr.s3d");
    window.click("Find a character");
    window.write("hu");
    assert!(!window.shows("ORC"));
    window.key(Key::Enter);
    window.reread();
    assert_eq!(
        (window.viewer().document.title().as_str(), window.viewer().model().clips.len()),
        ("pair_chr.s3d: HUM", 0)
    );

    let lender = Wanted::new(Origin::File(fixture("wld/donor_chr.s3d")), &Options::default());
    window.load([window.viewer().document.wanted(), vec![lender]].concat());
    assert_eq!(window.clip_name(), "L02");

    window.choose("Clips from", "ORC");
    window.reread();
    assert_eq!(window.clip_name(), "L01");
}

#[test]
fn a_typed_tick_rate_retimes_the_clip_and_keeps_a_marker_on_its_frame() {
    let mut window = Window::on_fixture("x/arm.x");
    window.click_at(window.on_timeline(0.5));
    window.key(Key::K);
    window.click("Tick rate");
    window.write("40");
    window.key(Key::Enter);
    window.reread();
    assert_eq!(window.viewer().transport.duration_s(), 0.5);
    assert!((window.viewer().setup().markers[0].time_s - 0.25).abs() < 1e-3);
}
