//! Parameters, states, masks and props in a recipe.

use super::*;
use crate::anim::{Input, Mixer};
use crate::model::{Palette, Pose};

const DRIVEN: &str = r#"files = ["rigscope:sample"]
[[parameters]]
name = "speed"
keys = [[1, 0], [2, 1]]
[[layers]]
weight_parameter = "speed"
[[layers.states]]
name = "rest"
clip = "idle"
[[layers.states]]
name = "go"
space = [{ clip = "walk", position = 0 }, { clip = "run", position = 1 }]
parameter = "speed"
[[layers.switches]]
from = "rest"
to = "go"
when = "speed > 0.5"
"#;

fn after(document: &Document, change: Change) -> Result<Document, EditError> {
    let mut recipe = document.recipe.clone();
    change.apply(&mut recipe, &document.built)?;
    Ok(Document::new(recipe, document.built.clone(), None))
}

fn palette_at(document: &Document, time_s: f64) -> Palette {
    let (model, mut pose) = (document.model(), Pose::default());
    Mixer::new(model, document.setup.clone()).unwrap().pose(model, time_s, &mut pose);
    Palette::new(model, &pose)
}

#[test]
fn a_typed_switch_fires_when_its_condition_turns_true() {
    let document = typed(DRIVEN).unwrap();
    let mixer = Mixer::new(document.model(), document.setup.clone()).unwrap();
    assert_eq!([1.499, 1.501].map(|time_s| mixer.state(0, time_s).unwrap()), ["rest", "go"]);
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_nearest_match() {
    let cases = [
        ("speed > 0.5", "sped > 0.5", r#"line 17: there is no parameter "sped"; the nearest is "speed""#),
        ("speed > 0.5", "speed >", "line 17: "),
        (
            "\nparameter = \"speed\"",
            "\nparameter = \"Speed\"",
            r#"line 13: there is no parameter "Speed"; the nearest is "speed""#,
        ),
        ("to = \"go\"", "to = \"goo\"", r#"line 16: there is no state "goo"; the nearest is "go""#),
        ("name = \"go\"", "name = \"rest\"", r#"line 11: there is already a state "rest""#),
        ("[2, 1]", "[0, 1]", "line 4: this key is earlier than the one before"),
        ("when =", "wehn =", r#"line 17: there is no key "wehn"; the nearest is "when""#),
        ("clip = \"run\"", "clip = \"rnu\"", r#"line 12: there is no clip "rnu"; the nearest is "run""#),
    ];
    for (right, wrong, wanted) in cases {
        let found = typed(DRIVEN.replace(right, wrong)).unwrap_err().to_string();
        assert!(found.contains(&format!("typed.toml: {wanted}")), "{found}");
    }
}

#[test]
fn switches_that_go_round_in_no_time_are_refused_by_name() {
    let back = "[[layers.switches]]\nfrom = 'go'\nto = 'rest'\nwhen = 'speed > 0.2'";
    let found = typed(format!("{DRIVEN}{back}")).unwrap_err().to_string();
    assert!(["typed.toml: line 1", "\"rest\"", "\"go\"", "no time"].iter().all(|it| found.contains(it)), "{found}");
}

#[test]
fn all_that_names_a_parameter_or_a_state_follows_its_new_name() {
    let document = typed(DRIVEN).unwrap();
    let playback = &document.recipe.playback;
    let (id, mut spec) = playback.parameters.iter().map(|(id, it)| (id, it.clone())).next().unwrap();
    let (state, mut cue) = (document.cue_ids[0][1], playback.cue(document.cue_ids[0][1]).unwrap().clone());
    cue.state.as_mut().unwrap().name = "move".into();
    spec.parameter.name = "pace".into();
    let renamed =
        after(&after(&document, Change::Cue(state, cue)).unwrap(), Change::Parameter(id, spec.clone())).unwrap();
    assert_eq!(renamed.recipe, read(&DRIVEN.replace("speed", "pace").replace("\"go\"", "\"move\"")));

    spec.parameter.name = "this or that".into();
    assert!(after(&document, Change::Parameter(id, spec)).unwrap_err().to_string().contains("could not name"));
}

#[test]
fn a_deleted_parameter_or_state_takes_its_switches_with_it() {
    let document = typed(DRIVEN).unwrap();
    let without = after(&document, Change::Remove(document.recipe.playback.parameter_id("speed").unwrap())).unwrap();
    let layer = without.recipe.playback.layers.values().next().unwrap();
    assert!(layer.switches.is_empty() && layer.settings.weight_parameter.is_none());
    assert!(matches!(layer.cues.values().nth(1).unwrap().source, SourceSpec::Space { value: Input::Fixed(0.0), .. }));

    let without = after(&document, Change::Remove(document.cue_ids[0][1])).unwrap();
    assert!(without.setup.layers[0].states == ["rest"] && without.setup.layers[0].switches.is_empty());
}

#[test]
fn a_mask_leaves_out_a_branch_and_takes_in_a_twig_of_it() {
    let layer = "files = ['rigscope:sample']\n[[layers]]\nmask = ['chest', 'hand.L']\nexcept = ['shoulder.L']\n";
    let document = typed(format!("{layer}[[layers.cues]]\nclip = 'run'")).unwrap();
    let (model, mut pose) = (document.model(), Pose::default());
    Mixer::new(model, document.setup.clone()).unwrap().pose(model, 0.2, &mut pose);
    let moves = |name: &str| model.find_node(name).is_some_and(|it| pose.locals[it.0] != model.nodes[it.0].rest);
    assert_eq!(["hips", "forearm.R", "forearm.L", "hand.L"].map(moves), [false, true, false, true]);
}

#[test]
fn an_ik_target_follows_another_joint_through_the_clip() {
    let chain = "[[ik]]\ntip = 'hand.L'\nfollow = 'chest'\ntarget = [0.12, 0, 0.15]";
    let document =
        typed(format!("files = ['rigscope:sample']\n[[layers]]\n[[layers.cues]]\nclip = 'jump'\n{chain}")).unwrap();
    for time_s in [0.0, 0.4, 0.8] {
        let palette = palette_at(&document, time_s);
        let [hand, chest] =
            ["hand.L", "chest"].map(|name| palette.model_from_node[document.model().find_node(name).unwrap().0]);
        assert!(chest.transform_point3(Vec3::new(0.12, 0.0, 0.15)).distance(hand.translation.into()) < 1e-4);
    }
}

#[test]
fn a_prop_hangs_on_its_joint_at_its_offset_and_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (path, prop) = (folder.path().join("armed.toml"), crate::fixtures::fixture("x/arm.x"));
    std::fs::copy(prop, folder.path().join("sword.x")).unwrap();
    let text = "files = ['rigscope:sample', 'sword.x']\n[[layers]]\n[[layers.cues]]\nclip = 'wave'\n\
        [[imports]]\nfile = 'sword.x'\nhang = 'hand.R'\noffset = [0, 0.1, 0]\nrotation = [0, 0, 90]\nscale = 0.5";
    std::fs::write(&path, text).unwrap();
    let (document, bare) = (open(&path).unwrap(), Document::sample());
    let (model, palette) = (document.model(), palette_at(&document, 0.7));
    assert_eq!((model.parts.len(), clip_names(&document)), (bare.model().parts.len() + 1, clip_names(&bare)));

    let (hand, part) = (model.find_node("hand.R").unwrap(), model.parts.last().unwrap().node);
    let hook = model.ancestors(part).find(|it| model.nodes[it.0].parent == Some(hand)).unwrap();
    let hand_from_hook = palette.model_from_node[hand.0].inverse() * palette.model_from_node[hook.0];
    assert!(hand_from_hook.transform_point3(Vec3::X).distance(Vec3::new(0.0, 0.6, 0.0)) < 1e-4);

    save(&document, &path);
    assert_eq!(open(&path).unwrap().recipe, document.recipe);
}
