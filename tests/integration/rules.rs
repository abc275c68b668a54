//! `rigscope check` as a gate: rules, accepted findings, and the formats for pull requests.

use serde_json::{Value, json};

use crate::fixture;
use crate::program::Folder;

/// With `art/hero.gltf`, which has no clips, and `art/clips/moves.gltf` with "lean" and "crouch".
fn project(rules: &str) -> Folder {
    let (folder, mut hero) = (Folder::new(), fixture::flag());
    std::fs::create_dir_all(folder.path("art/clips")).unwrap();
    std::fs::rename(folder.path("flag.gltf"), folder.path("art/clips/moves.gltf")).unwrap();
    hero["animations"] = json!([]);
    folder.write("art/hero.gltf", hero.to_string());
    folder.write("art/rigscope-rules.toml", rules);
    folder
}

const HERO: &str = "[[characters]]\nmodel = 'hero.gltf'\nclips = ['clips/*.gltf']\n";

fn report(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.run(line).stdout).unwrap()
}

/// The code and the file of each error.
fn errors(folder: &Folder, arguments: &str) -> Vec<String> {
    let out = report(folder, &format!("check {arguments} --json"));
    let errors = out["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    errors.map(|it| format!("{} {}", it["code"].as_str().unwrap(), it["file"].as_str().unwrap())).collect()
}

#[test]
fn each_rule_holds_at_its_limit_and_is_an_error_in_the_right_file_beyond_it() {
    let kept =
        "max_joints = 2\nmax_influences = 1\nmax_triangles = 2\nmax_texture_size = 1\nrequire_clips = ['lean', 'cr*']
        require_joints = ['tip']\nrequire_loop = ['crouch']\nrequire_in_place = ['*']";
    assert_eq!(project(&format!("{HERO}{kept}")).run("check art --json").json()["summary"]["files"], 2);
    for (rule, wanted) in [
        ("max_joints = 1", "over-budget art/hero.gltf"),
        ("max_influences = 0", "over-budget art/hero.gltf"),
        ("max_triangles = 1", "over-budget art/hero.gltf"),
        ("require_clips = ['leap']", "missing-clip art/hero.gltf"),
        ("require_loop = ['walk*']", "missing-clip art/hero.gltf"),
        ("require_joints = ['top']", "missing-joint art/hero.gltf"),
        ("require_loop = ['lean']", "loop-seam art/clips/moves.gltf"),
    ] {
        assert_eq!(errors(&project(&format!("{HERO}{rule}")), "art"), [wanted], "{rule}");
    }
    let folder = project("[[characters]]\nmodel = '*.glb'\nmax_texture_size = 8\nrequire_in_place = '*'");
    folder.write("art/fox.glb", include_bytes!("../../assets/sample.glb"));
    assert_eq!(errors(&folder, "art")[0], "over-budget art/fox.glb");
}

#[test]
fn a_hook_or_a_subfolder_finds_the_rules_and_a_plain_check_takes_them_only_when_asked() {
    let (folder, broken) =
        (project(&format!("{HERO}max_joints = 1\nrequire_clips = ['lean']")), ["over-budget art/hero.gltf"]);
    for arguments in [
        "--each art/clips/moves.gltf",
        "--each art/hero.gltf art/clips/moves.gltf",
        "art/rigscope-rules.toml",
        "art/clips",
    ] {
        assert_eq!(errors(&folder, arguments), broken, "{arguments}");
    }
    assert_eq!(errors(&folder, "art/hero.gltf --rules art/rigscope-rules.toml"), broken);
    assert_eq!(errors(&folder, "art/hero.gltf"), [""; 0]);
    assert_eq!(errors(&folder, "."), ["over-budget ./art/hero.gltf"]);
}

#[test]
fn no_character_escapes_by_being_a_setup_or_by_matching_its_own_clips() {
    let folder = project("[[characters]]\nmodel = 'hero.toml'\nmax_joints = 1");
    folder.write("art/hero.toml", "files = ['hero.gltf', 'clips/moves.gltf']");
    for arguments in [".", "art", "--each art/hero.gltf", "--each art/clips/moves.gltf"] {
        assert_eq!(errors(&folder, arguments).len(), 1, "{arguments}");
    }
    let folder = project("[[characters]]\nmodel = 'h*'\nclips = '**/*.gltf'\nmax_joints = 1\nrequire_clips = 'lean'");
    assert_eq!(errors(&folder, "art"), ["over-budget art/hero.gltf"]);
}

#[test]
fn rules_as_people_type_them_mean_the_same_and_a_mistake_is_refused_at_its_line() {
    let typed = "\u{feff}# Art\r\n\r\n[[characters]]\r\nmodel = '.\\HERO.gltf'\r\nclips = 'Clips\\*.GLTF'\r\nrequire_clips = 'lean'\r\n";
    for rules in [typed, "[[characters]]\nmodel = '**/*.gltf'\nclips = ['clips']\nrequire_clips = ['lean']"] {
        assert_eq!(project(rules).run("check art --json").json()["findings"][0]["model"], "art/hero.gltf");
    }
    for (more, phrases) in [
        ("max_joint = 3", ["line 4", r#"the nearest is "max_joints""#]),
        ("max_joints = 'many'", ["line 4", "whole number"]),
        ("[[characters]]\nmodel = 'clips/*.fbx'", ["line 5", r#"matches no model; the nearest is "clips/moves.gltf""#]),
        ("[[accept]]\ncode = 'loop-seem'\nreason = 'x'", ["line 5", r#""loop-seam""#]),
        ("[[accept]]\ncode = 'loop-seam'", ["line 4", r#""reason" is missing"#]),
    ] {
        project(&format!("{HERO}{more}")).run("check art").fails(1, &[&["rigscope-rules.toml"][..], &phrases].concat());
    }
}

#[test]
fn an_accepted_finding_is_listed_apart_with_its_reason_and_covers_only_what_it_names() {
    let accept = |keys: &str| {
        format!("{HERO}require_loop = 'lean'\n[[characters.accept]]\ncode = 'loop-seam'\nreason = 'It snaps'\n{keys}")
    };
    let out = project(&accept("clip = 'le*'\njoint = 'tip'")).run("check art --deny note --json").json();
    assert_eq!((&out["findings"], &out["accepted"][0]["reason"]), (&json!([]), &json!("It snaps")));
    for keys in ["clip = 'crouch'", "joint = 'root'", "part = 'Flag'", "severity = 'warning'"] {
        assert_eq!(errors(&project(&accept(keys)), "art").len(), 1, "{keys}");
    }
    let folder = Folder::new();
    folder.write(
        "hero.toml",
        "files = ['flag.gltf']\n[[accept]]\ncode = 'loop-seam'\nclip = 'lean'\nreason = 'It snaps'\n",
    );
    assert!(folder.run("check hero.toml --deny note").succeeds().stdout.contains("accepted[loop-seam]: It snaps"));
    folder.run("fix hero.toml -o again.toml").succeeds();
    folder.run("check again.toml --deny note").succeeds();
}

#[test]
fn an_unreadable_clip_file_is_counted_and_the_rest_is_checked() {
    let folder = project(HERO);
    folder.write("art/clips/bad.gltf", "{");
    for arguments in ["art", "art/hero.gltf art/clips/bad.gltf art/clips/moves.gltf"] {
        let line = format!("check {arguments} --json");
        let out = report(&folder, &line);
        assert_eq!((folder.run(&line).status, &out["summary"]["unreadable"]), (Some(1), &json!(1)));
        assert!(out["findings"].as_array().unwrap().iter().any(|it| it["code"] == "loop-seam"));
    }
}

#[test]
fn names_stay_text_in_sarif_and_in_annotations() {
    let (folder, mut odd) = (Folder::new(), fixture::flag());
    odd["animations"][0]["name"] = json!("[a](b) {0} 50%\n::error::x");
    folder.write("a,b:#%.gltf", odd.to_string());
    let sarif = folder.run("check --each a,b:#%.gltf --format sarif").json();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(
        [&sarif["version"], &run["tool"]["driver"]["rules"][0]["id"], &result["ruleId"], &result["level"]],
        ["2.1.0", "loop-seam", "loop-seam", "note"]
    );
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%3A%23%25.gltf");
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[a\](b) {{0}} 50%\\n::error"), "{result}");

    let text = folder.run("check --each a,b:#%.gltf --format github").succeeds().stdout;
    let [annotation, last] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
    assert!(
        annotation.starts_with("::notice file=a%2Cb%3A#%25.gltf,title=Ends differ (loop-seam)::The clip"),
        "{text}"
    );
    assert!(annotation.contains(r"50%25\n::error::x") && last == "Checked 1 file: 1 note", "{text}");
}
