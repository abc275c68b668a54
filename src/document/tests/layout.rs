//! A save keeps the user's own text wherever the recipe has not changed.

use super::*;

const TYPED: &str = r#"# The fox's evening.
skinning = 'DQ'  # Elbows collapse otherwise.
files = [
    'rigscope:sample',  # Built in.
]

# Legs first.
[[layers]]
name = 'Legs'

# Walks in.
[[layers.cues]]
clip = 'walk'
at = 0  # From the start.

# Then runs.
[[layers.cues]]
at = 2  # Tuned by eye.
clip = 'run'

# Footfalls
[[markers]]
time = 0.250
name = 'left'
clip = 'walk'

# Arms last.
[[layers]]
name = 'Arms'
cues = [{ clip = 'wave', loop = true }]

# The end.
"#;

fn saved_after(text: &str, change: impl FnOnce(&mut Playback)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    std::fs::write(&path, text).unwrap();
    let (file, mut parsed) = SetupFile::open(&path).unwrap();
    change(&mut parsed.recipe.playback);
    SetupFile::save(&parsed.recipe, &path, Some(&file), None).unwrap();
    assert_eq!(SetupFile::open(&path).unwrap().1.recipe, parsed.recipe);
    std::fs::read_to_string(path).unwrap()
}

fn cue_id(playback: &Playback, at: usize) -> Id {
    playback.layers.values().flat_map(|layer| layer.cues.iter()).nth(at).unwrap().0
}

#[test]
fn only_the_value_that_changed_is_written_with_either_line_end() {
    for text in [TYPED.to_owned(), TYPED.replace('\n', "\r\n")] {
        assert_eq!(saved_after(&text, |_| {}), text);
        let moved = saved_after(&text, |playback| {
            playback.layers.values_mut().flat_map(|layer| layer.cues.values_mut()).nth(1).unwrap().at_s = 2.5
        });
        assert_eq!(moved, text.replace("at = 2 ", "at = 2.5 "));
    }
}

#[test]
fn a_comment_goes_and_moves_with_its_section() {
    let without = saved_after(TYPED, |playback| {
        let first = cue_id(playback, 0);
        playback.layers.values_mut().next().unwrap().cues.remove(first);
    });
    assert_eq!(
        without,
        TYPED.replace("# Walks in.\n[[layers.cues]]\nclip = 'walk'\nat = 0  # From the start.\n\n", "")
    );

    let swapped = saved_after(TYPED, |playback| playback.layers.swap(0, 1));
    let comments = |text: &str| Vec::from_iter(text.lines().filter(|line| line.starts_with('#')).map(str::to_owned));
    assert_eq!(comments(&swapped)[1..3], ["# Arms last.", "# Legs first."]);
    assert_eq!(comments(&swapped).len(), comments(TYPED).len());
}

#[test]
fn what_is_new_joins_its_kind_in_the_form_that_the_user_chose() {
    let text = saved_after(TYPED, |playback| {
        let jump = || CueSpec::new(SourceSpec::Clip(ClipKey::listed("jump")), 0.0, 0.0);
        playback.layers.values_mut().for_each(|layer| layer.cues.push(Id::fresh(), jump()));
        playback.turns.push(("head".into(), glam::Quat::IDENTITY));
        playback.hidden.insert("Scarf".into());
    });
    let wanted = TYPED
        .replace("\n]\n", "\n]\nhidden = [\"Scarf\"]\n")
        .replace("'run'\n", "'run'\n\n[[layers.cues]]\nclip = \"jump\"\n")
        .replace(
            "true }]\n",
            "true }, { clip = \"jump\" }]\n\n[[turns]]\njoint = \"head\"\nrotation = [0.0, 0.0, 0.0, 1.0]\n",
        );
    assert_eq!(text, wanted);
}

#[test]
fn the_comment_above_a_key_that_goes_stays() {
    let saved = saved_after(TYPED, |playback| playback.skinning = None);
    assert_eq!(saved, TYPED.replace("skinning = 'DQ'  # Elbows collapse otherwise.\n", ""));
}
