//! Retargeting an added file: its switch, and the page with its joint map and settings.

mod diagram;

use egui::Ui;

use crate::anim::humanoid::{Found, Mirror, Role};
use crate::anim::retarget::Settings;
use crate::document::{Change, File, FileReport, JointChoice, Key, Keyed, Keys, RetargetSpec, UP_AXES};
use crate::model::{NodeId, Palette, Pose};
use crate::session::{Focus, Toggle};
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

/// One of the two skeletons of a map.
#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    File,
    Model,
}

/// Under the file in the Setup tab.
pub fn switch_ui(ui: &mut Ui, file: &File, report: &FileReport, cx: &mut Cx<'_>) {
    let mut on = file.retarget.is_some();
    if ui.checkbox(&mut on, "Retarget").on_hover_text("Fit its clips to the model as a humanoid").changed() {
        cx.act(Change::Retarget(report.key.clone(), on.then(RetargetSpec::default)));
    }
    if file.retarget.is_none() || report.fit.retargeting.is_none() {
        return;
    }
    let mut shown = cx.stage.is_on(Toggle::Source);
    if ui.checkbox(&mut shown, "Show it beside the model").on_hover_text("While one of its clips plays").changed() {
        if shown {
            cx.show_clip_of(report);
        }
        cx.act(Toggle::Source);
    }
    let index = cx.stage.document().built.files.iter().position(|other| other.key == report.key);
    if let Some(file) = index.filter(|_| ui.button("Joint map and spacing").clicked()) {
        cx.show_clip_of(report);
        cx.act(Focus::JointMap { file, role: Role::Hips });
    }
}

/// The map of one file, as the recipe has it and as it was last built.
struct Map<'a> {
    report: &'a FileReport,
    spec: &'a RetargetSpec,
    /// The file's, then the model's.
    sides: [(&'a Keys, &'a Found); 2],
}

impl<'a> Map<'a> {
    fn of(file: usize, cx: &Cx<'a>) -> Option<Self> {
        let document = cx.stage.document();
        let report = document.built.files.get(file)?;
        let (spec, map) =
            (document.recipe.rig.file(&report.key)?.retarget.as_ref()?, &report.fit.retargeting.as_ref()?.map);
        Some(Self { report, spec, sides: [(&report.keys, &map.source), (document.keys(), &map.model)] })
    }

    /// What the user chose, or else what was found.
    fn choice(&self, role: Role) -> JointChoice {
        let [source, model] = self.sides.map(|(keys, found)| found.joints.get(&role).map(|joint| joint.key(keys)));
        self.spec.joints.get(&role).cloned().unwrap_or(JointChoice { model, source })
    }

    fn choose(&self, role: Role, whose: Whose, joint: Option<Key>, cx: &mut Cx<'_>) {
        let (mut spec, (keys, found)) = (self.spec.clone(), self.sides[whose as usize]);
        let mut set = |role: Role, joint: Option<Key>| {
            let choice = spec.joints.entry(role).or_insert_with(|| self.choice(role));
            *(if whose == Whose::File { &mut choice.source } else { &mut choice.model }) = joint;
        };
        if role.mirrored() != role && cx.stage.is_on(Toggle::MirrorMap) {
            let (model, node) = (keys.model(), joint.as_ref().and_then(|key| NodeId::find(key, keys)));
            let placed = Palette::new(model, &Pose::bind(model)).model_from_node;
            match node.map(|node| Mirror::of(model, &found.joints, &placed).twins(model, &placed)[node.0]) {
                twin @ Some(_) if twin == node => {}
                twin => set(role.mirrored(), twin.map(|twin| twin.key(keys))),
            }
        }
        set(role, joint);
        cx.act(Change::Retarget(self.report.key.clone(), Some(spec)));
    }
}

/// For a click in the viewport while the map is open.
pub fn choose_joint(file: usize, role: Role, whose: Whose, joint: NodeId, cx: &mut Cx<'_>) {
    if let Some(map) = Map::of(file, cx) {
        map.choose(role, whose, Some(joint.key(map.sides[whose as usize].0)), cx);
    }
}

pub fn page_ui(ui: &mut Ui, file: usize, role: Role, cx: &mut Cx<'_>) {
    let Some(map) = Map::of(file, cx) else { return };
    widgets::title(ui, "Retargeting", &map.report.key.origin.title());
    let doubts = map.report.fit.retargeting.iter().flat_map(|it| &it.doubts);
    let doubted: Vec<String> = doubts.clone().map(|doubt| doubt.role.region()).collect();
    if let Some(role) = diagram::ui(ui, map.sides.map(|(_, found)| found), &doubted, role) {
        cx.act(Focus::JointMap { file, role });
    }
    widgets::section(ui, &role.name().replace('-', " "));
    for doubt in doubts.filter(|doubt| doubt.role.region() == role.region()) {
        widgets::warning(ui, &format!("The {} {}.", role.region(), doubt.text));
    }
    let JointChoice { model, source } = map.choice(role);
    for (name, whose, before) in [("File", Whose::File, source), ("Model", Whose::Model, model)] {
        let (keys, mut joint) = (map.sides[whose as usize].0, before.clone());
        let nodes = keys.model().listed_nodes();
        form::row(ui, name, "Choose here, or click a bone in the viewport", |ui| {
            form::joint_choice(ui, name, ui.available_width(), keys, &mut joint, "none", nodes)
        });
        if joint != before {
            map.choose(role, whose, joint, cx);
        }
    }
    let mut spec = map.spec.clone();
    ui.horizontal(|ui| {
        form::toggle_box(ui, "Both sides", Toggle::MirrorMap, cx)
            .on_hover_text("Choose the mirrored joint for the other side too");
        if ui.add_enabled(!spec.joints.is_empty(), egui::Button::new("Find all again")).clicked() {
            spec.joints.clear();
        }
    });
    ui.separator();
    settings_ui(ui, &mut spec.settings, cx.stage.character.shapes().size);
    if spec != *map.spec {
        cx.act(Change::Retarget(map.report.key.clone(), Some(spec)));
    }
}

fn settings_ui(ui: &mut Ui, settings: &mut Settings, size: f32) {
    ui.checkbox(&mut settings.contacts, "Keep contacts")
        .on_hover_text("Plant the feet, and keep the body out of the floor");
    for (name, degrees) in [("Arm spacing", &mut settings.arm_spacing), ("Leg spacing", &mut settings.leg_spacing)] {
        let field = widgets::number(degrees, -90.0..=90.0, 0.25).max_decimals(0).suffix("°");
        form::row(ui, name, "Swings both away from the body, or towards it", |ui| ui.add(field));
    }
    let floor = widgets::number(&mut settings.floor, -1e6..=1e6, f64::from(size) * 1e-3);
    form::row(ui, "Floor", "Raises or lowers it, in the model's units", |ui| ui.add(floor));
    let axes = UP_AXES.iter().map(|&(axis, word)| (axis, axis.map_or("automatic".to_owned(), |_| word.to_uppercase())));
    form::choice_row(ui, "File's up", "The axis that points up in the file's clips", &mut settings.up, axes);
}
