//! Choosing a model, a donor, a head, a body and a skin.

use super::*;
use crate::model::{Choice, Severity};

fn with(set: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    set(&mut options);
    options
}

fn human() -> Options {
    with(|it| it.model = Some("hum".into()))
}

fn choice(all: &[&str], chosen: Option<&str>) -> Choice {
    Choice { all: all.iter().map(|&it| it.to_owned()).collect(), chosen: chosen.map(str::to_owned) }
}

#[test]
fn the_default_is_the_first_character_with_clips() {
    let model = load(&pair(), &Options::default()).unwrap();
    let choices = model.choices();
    assert_eq!(choices.model, choice(&["HUM", "ORC"], Some("ORC")));
    assert_eq!(choices.donor, choice(&[], None));
    assert_eq!(choices.head, choice(&["00", "01"], Some("00")));
    assert_eq!(choices.body, choice(&[], Some("00")));
    assert_eq!(choices.skin, choice(&["00", "01"], Some("00")));
    assert_eq!(part_names(&model), ["ORC_DMSPRITEDEF", "ORCHE00_DMSPRITEDEF"]);
    assert_eq!((model.materials().len(), model.images().len(), model.front), (1, 1, Vec3::X));
    assert!(codes(&model).is_empty());
}

#[test]
fn an_unknown_name_lists_the_choices() {
    for (options, message) in [
        (with(|it| it.model = Some("BAT".into())), "there is no model \"BAT\"; the choices are: HUM, ORC"),
        (Options { donor: Some("BAT".into()), ..human() }, "there is no donor \"BAT\"; the choices are: ORC"),
        (with(|it| it.head = Some("07".into())), "there is no head \"07\"; the choices are: 00, 01"),
        (with(|it| it.body = Some("07".into())), "there is no body \"07\"; the choices are: 00"),
        (with(|it| it.skin = Some("07".into())), "there is no skin \"07\"; the choices are: 00, 01"),
    ] {
        assert_eq!(load(&pair(), &options).map(drop).unwrap_err().to_string(), message);
    }
}

#[test]
fn another_characters_meshes_tracks_and_images_are_not_decoded() {
    let mut wld = pair_wld();
    let orc = wld.fragments.iter().position(|(kind, _)| *kind == 0x14).unwrap();
    for (_, body) in wld.fragments[..orc].iter_mut().filter(|(kind, _)| [0x03, 0x12, 0x36].contains(kind)) {
        body.truncate(4);
    }
    let bytes = archive(&[("a.wld", wld.bytes()), ("humch0001.bmp", bmp(&[RED], &[0], false))]);
    assert_eq!(codes(&load(&bytes, &human()).unwrap()), ["missing-donor"]);
    assert!(refusal(&bytes).starts_with("a.wld: fragment "));
}

#[test]
fn a_head_a_body_and_a_skin_replace_the_defaults_and_leave_the_rig_alone() {
    let options = with(|it| (it.head, it.skin) = (Some("01".into()), Some("01".into())));
    let model = load(&pair(), &options).unwrap();
    assert_eq!(part_names(&model), ["ORC_DMSPRITEDEF", "ORCHE01_DMSPRITEDEF"]);
    assert_eq!((model.materials()[0].name.as_str(), &model.images()[0].rgba[..3]), ("ORCCH0101_MDF", &RED[..]));
    assert_eq!([&model.choices().head, &model.choices().skin], [&choice(&["00", "01"], Some("01")); 2]);
    assert_eq!(model.nodes().iter().map(|it| &it.name).collect::<Vec<_>>(), ["ORC_DAG", "ORCPE_DAG", "ORCHE_DAG"]);
    assert_eq!(clip_names(&model), ["L01", "P01"]);

    let mut wld = pair_wld();
    let legs = wld.material("ORCLG0001_MDF", OPAQUE, "");
    let palette = wld.palette(&[legs]);
    wld.mesh("ORC02_DMSPRITEDEF", &Shape::triangle(palette, 1));
    let model = load(&wld.bytes(), &Options { body: Some("02".into()), ..options }).unwrap();
    assert_eq!(part_names(&model), ["ORC02_DMSPRITEDEF", "ORCHE01_DMSPRITEDEF"]);
    assert_eq!(model.choices().body, choice(&["00", "02"], Some("02")));
    assert_eq!(model.materials()[0].name, "ORCLG0001_MDF", "a piece with no other skin keeps its own");
}

#[test]
fn two_listed_heads_both_show_until_one_is_chosen() {
    let mut wld = Writer::default();
    let names = ["BATHE00_DMSPRITEDEF", "BAT_DMSPRITEDEF", "BATHE01_DMSPRITEDEF"];
    let skins = names.map(|name| wld.mesh(name, &Shape::triangle(0, 1)));
    wld.character("BAT", &skins);
    let model = open(&wld);
    assert_eq!((part_names(&model), &model.choices().head), (names.to_vec(), &choice(&["00", "01"], None)));
    let model = load(&wld.bytes(), &with(|it| it.head = Some("00".into()))).unwrap();
    assert_eq!(part_names(&model), names[..2]);
}

#[test]
fn a_missing_donor_is_named() {
    let model = load(&pair(), &human()).unwrap();
    assert_eq!(model.choices().donor, choice(&["ORC"], None));
    let [finding] = model.findings() else { panic!("{:?}", model.findings()) };
    assert_eq!((finding.code, finding.severity), ("missing-donor", Severity::Note));
    assert!(finding.message.ends_with("add the archive that holds ELM."));
}

#[test]
fn the_usual_donor_lends_from_an_added_archive_unless_another_is_chosen() {
    let options = Options { archives: vec![fixture("donor_chr.s3d")], ..human() };
    let model = load(&pair(), &options).unwrap();
    assert_eq!((clip_names(&model), &model.choices().donor), (vec!["L02"], &choice(&["ELM", "ORC"], Some("ELM"))));
    assert_near(node_at(&model, 2, Some(0.2)), [0.0, 5.0, 0.0]);
    assert!(codes(&model).is_empty());
    let model = load(&pair(), &Options { donor: Some("orc".into()), ..options }).unwrap();
    assert_eq!((clip_names(&model), model.choices().donor.chosen.as_deref()), (vec!["L01", "P01"], Some("ORC")));

    let error = load(&pair(), &with(|it| it.archives = vec![fixture("gone.s3d")])).map(drop).unwrap_err();
    assert!(error.to_string().ends_with("gone.s3d: there is no such file"), "{error}");
}

#[test]
fn a_clip_of_its_own_hides_the_whole_of_the_donors() {
    let mut wld = Writer::default();
    wld.character("HUM", &[]);
    wld.track("L01ELMPE_TRACK", 0, &[shift(9, 0, 0)]);
    wld.track("L02ELMPE_TRACK", 0, &[shift(9, 0, 0)]);
    wld.track("L01HUMHE_TRACK", 0, &[shift(4, 0, 0)]);
    let model = open(&wld);
    assert_eq!(clip_names(&model), ["L01", "L02"]);
    assert_near(node_at(&model, 2, Some(0.0)), [4.0, 1.0, 0.0]);
}

#[test]
fn static_models_are_listed_only_without_characters() {
    let mut wld = prop(Writer::default(), &Shape::triangle(0, 0));
    let sprite = wld.add(0x09, "", &[]);
    wld.actor("PLAYER_1", sprite);
    assert_eq!(open(&wld).choices().model, choice(&["BOX"], Some("BOX")));
    wld.character("RAT", &[]);
    wld.character("BAT", &[]);
    assert_eq!(open(&wld).choices().model, choice(&["BAT", "RAT"], Some("BAT")));
}

#[test]
fn a_file_with_no_model_says_what_it_holds() {
    let held = "clips for ELM, which a character from another archive can borrow; 1 file (donor_chr.wld)";
    assert_eq!(refusal(&donor()), format!("it has no model, and holds {held}"));
    assert!(refusal(&archive(&[("a.wav", vec![1]), ("b.mod", vec![2])])).ends_with("2 files (a.wav, b.mod)"));
    let mut zone = Writer::default();
    zone.mesh("R1_DMSPRITEDEF", &Shape::triangle(0, 0));
    assert!(refusal(&zone.bytes()).ends_with("1 mesh outside any model, as a zone has"));
}
