//! A recipe to TOML, laid out as a person would type it. Keys at their defaults are left out.

use std::fmt::Debug;
use std::path::Path;

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value};

use super::paths;
use super::words::{self, VERSION};
use crate::anim::{IkGoal, Input, Parameter, SpringSettings, Switch, Wait};
use crate::document::accept::{Acceptance, SEVERITIES};
use crate::document::edits::{Cut, Edit, MeshEdit, Rule};
use crate::document::error::Fault;
use crate::document::keys::{ClipKey, Key};
use crate::document::origin::Origin;
use crate::document::parameters::ParameterSpec;
use crate::document::playback::{CueSpec, IkSpec, LayerSpec, TransitionSpec};
use crate::document::recipe::{File, Prop, Recipe};
use crate::document::source::SourceSpec;
use crate::document::states::ANY_STATE;
use crate::document::toml_table::Words;
use crate::edit::ClipEdit;
use crate::model::steers_terminal;

type Result<T> = std::result::Result<T, Fault>;

/// One table, filled key by key.
#[derive(Default)]
struct Entries(Table);

impl Entries {
    fn put(mut self, key: &str, value: impl Into<Option<Value>>) -> Self {
        if let Some(value) = value.into() {
            self.0.insert(key, Item::Value(value));
        }
        self
    }

    fn unless<T: PartialEq + Debug>(self, key: &str, value: T, default: T) -> Self {
        self.put(key, (value != default).then(|| literal(value)))
    }

    fn word<T: PartialEq>(self, key: &str, value: T, words: Words<T>) -> Self {
        self.put(key, words[1..].iter().find(|(known, _)| *known == value).map(|(_, word)| quoted(word)))
    }

    /// A list, unless it is empty.
    fn list(self, key: &str, items: Vec<Value>) -> Self {
        self.put(key, (!items.is_empty()).then(|| list(items)))
    }

    /// A `[[key]]` section for each of the tables.
    fn sections(mut self, key: &str, tables: impl IntoIterator<Item = Result<Self>>) -> Result<Self> {
        let tables = tables.into_iter().map(|entries| Ok(entries?.0)).collect::<Result<ArrayOfTables>>()?;
        if !tables.is_empty() {
            self.0.insert(key, Item::ArrayOfTables(tables));
        }
        Ok(self)
    }

    fn inline(self) -> Value {
        self.0.into_inline_table().into()
    }
}

/// Rust spells numbers, booleans and arrays of them as TOML does, and an `f32` with no more digits than it needs.
fn literal(value: impl Debug) -> Value {
    format!("{value:?}").to_lowercase().parse().expect("Rust's spelling is TOML's")
}

/// Spells out the characters that would steer a terminal, which TOML itself would let through.
fn quoted(text: &str) -> Value {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if steers_terminal(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>()).parse().expect("every special character is escaped")
}

fn name(key: &Key) -> Value {
    quoted(key.as_str())
}

fn list(items: impl IntoIterator<Item = Value>) -> Value {
    items.into_iter().collect::<Array>().into()
}

/// A list with a line for each item.
fn tall_list(items: impl IntoIterator<Item = Value>) -> Value {
    let mut array = Array::new();
    items.into_iter().for_each(|item| array.push_formatted(item.decorated("\n    ", "")));
    if !array.is_empty() {
        array.set_trailing_comma(true);
        array.set_trailing("\n");
    }
    array.into()
}

/// Its paths are relative to `path`.
pub(super) fn write(Recipe { rig, playback }: &Recipe, path: &Path) -> Result<DocumentMut> {
    let writer = Writer { folder: &paths::folder_of(path) };
    let paths =
        |files: &mut dyn Iterator<Item = &File>| files.map(|file| writer.path(&file.origin)).collect::<Result<_>>();
    // The listings of one path take its tables in turn, so each needs one.
    let is_repeated = |file: &File| rig.files.iter().filter(|other| other.origin == file.origin).count() > 1;
    let has_choices =
        |file: &File| file.options != Default::default() || file.retarget.is_some() || file.prop.is_some();
    let imports = rig.files.iter().filter(|file| has_choices(file) || is_repeated(file));
    let is_cut = |edit: &&Edit| matches!(edit.rule, Rule::Cut(Cut { is_legacy: true, .. }));
    let (cuts, edits): (Vec<&Edit>, Vec<&Edit>) = rig.edits.values().partition(is_cut);
    let cuts = cuts.into_iter().map(|cut| writer.edit(Entries::default(), cut));
    let edits =
        edits.into_iter().map(|edit| writer.edit(Entries::default().put("do", quoted(edit.rule.words().word)), edit));
    let markers = playback.markers.values().map(|marker| {
        let named = Entries::default().put("clip", writer.clip(&marker.clip)?).put("name", quoted(&marker.name));
        Ok(named.put("time", literal(marker.time_s)))
    });
    let turns = playback.turns.iter();
    let turns = turns.map(|(joint, turn)| {
        Ok(Entries::default().put("joint", name(joint)).put("rotation", literal(turn.to_array())))
    });
    let springs = playback.springs.iter().map(|(joint, it)| {
        let (usual, named) = (SpringSettings::default(), Entries::default().put("joint", name(joint)));
        let stiff = named.unless("stiffness", it.stiffness, usual.stiffness);
        Ok(stiff.unless("drag", it.drag, usual.drag).unless("gravity", it.gravity, usual.gravity))
    });
    let colliders = playback.colliders.iter();
    let colliders = colliders
        .map(|(joint, radius)| Ok(Entries::default().put("joint", name(joint)).put("radius", literal(radius))));

    let top = Entries::default()
        .put("version", literal(VERSION))
        .list("files", paths(&mut rig.files.iter())?)
        .list("attach", paths(&mut rig.files.iter().filter(|file| file.attach && !is_repeated(file)))?)
        .list("hidden", playback.hidden.iter().map(name).collect())
        .list("shown", playback.shown.iter().map(name).collect())
        .word("skinning", playback.skinning, words::SKINNINGS)
        .put("max_influences", playback.max_influences.map(literal))
        .put("loop_range", playback.loop_range_s.map(literal))
        .unless("file_markers", !playback.ignores_file_markers, true)
        .unless("file_springs", playback.uses_file_springs, false)
        .list("unmarked", playback.unmarked.iter().map(|clip| writer.clip(clip)).collect::<Result<_>>()?)
        .word("root_motion", playback.root_motion, words::ROOT_MOTIONS)
        .put("root", playback.root.as_ref().map(name))
        .sections("imports", imports.map(|file| writer.import(file, is_repeated(file))))?
        .sections("cuts", cuts)?
        .sections("edits", edits)?
        .sections("markers", markers)?
        .sections("transitions", playback.transitions.values().map(|row| writer.transition(row)))?
        .sections("blends", playback.blends.values().map(|blend| writer.source(Entries::default(), blend, true)))?
        .sections("parameters", playback.parameters.values().map(|it| Ok(parameter(it))))?
        .sections("layers", playback.layers.values().map(|layer| writer.layer(layer)))?
        .sections("ik", playback.ik.values().map(|chain| Ok(ik(chain))))?
        .sections("turns", turns)?
        .sections("springs", springs)?
        .sections("colliders", colliders)?
        .sections("accept", playback.accepted.values().map(|it| writer.acceptance(it)))?;
    Ok(top.0.into())
}

struct Writer<'a> {
    folder: &'a Path,
}

impl Writer<'_> {
    fn acceptance(&self, it: &Acceptance) -> Result<Entries> {
        Ok(Entries::default()
            .put("code", quoted(it.code))
            .word("severity", it.most_severe, SEVERITIES)
            .put("clip", it.clip.as_ref().map(|clip| self.clip(clip)).transpose()?)
            .put("joint", it.joint.as_ref().map(name))
            .put("part", it.part.as_ref().map(name))
            .put("reason", quoted(&it.reason)))
    }

    fn path(&self, origin: &Origin) -> Result<Value> {
        Ok(quoted(&paths::relative(origin, self.folder)?))
    }

    fn clip(&self, clip: &ClipKey) -> Result<Value> {
        let Some(file) = &clip.file else { return Ok(quoted(&clip.name)) };
        let entries = Entries::default().put("file", self.path(&file.origin)?).unless("listing", file.repeat + 1, 1);
        Ok(entries.put("name", quoted(&clip.name)).inline())
    }

    fn import(&self, File { origin, options, attach, retarget, prop }: &File, is_repeated: bool) -> Result<Entries> {
        let mut entries = Entries::default().put("file", self.path(origin)?);
        let names = [
            ("model", &options.model),
            ("donor", &options.donor),
            ("head", &options.head),
            ("body", &options.body),
            ("skin", &options.skin),
            ("encoding", &options.encoding),
        ];
        for (key, choice) in names {
            entries = entries.put(key, choice.as_deref().map(quoted));
        }
        if let Some(Prop { joint, offset, rotation, scale }) = prop {
            let hung = entries.put("hang", name(joint)).unless("offset", offset.to_array(), [0.0; 3]);
            entries = hung.unless("rotation", rotation.to_array(), [0.0; 3]).unless("scale", *scale, 1.0);
        }
        let archives = options.archives.iter().map(|path| self.path(&Origin::file(path))).collect::<Result<_>>()?;
        let located = options.located.iter().map(|(name, path)| {
            Ok(Entries::default().put("name", quoted(name)).put("path", self.path(&Origin::file(path))?).inline())
        });
        let located: Vec<Value> = located.collect::<Result<_>>()?;
        let side = |key: &Option<Key>| key.as_ref().map_or_else(|| quoted(""), name);
        let settings = retarget.as_ref().map(|spec| spec.settings).unwrap_or_default();
        let joints = retarget.iter().flat_map(|spec| &spec.joints).map(|(role, choice)| {
            let row = Entries::default().put("role", quoted(&role.name()));
            row.put("model", side(&choice.model)).put("source", side(&choice.source)).inline()
        });
        Ok(entries
            .list("archives", archives)
            .put("located", (!located.is_empty()).then(|| tall_list(located)))
            .put("tick_rate", options.tick_rate.map(literal))
            .unless("attach", *attach && is_repeated, false)
            .unless("retarget", retarget.is_some(), false)
            .unless("contacts", settings.contacts, true)
            .unless("arm_spacing", settings.arm_spacing, 0.0)
            .unless("leg_spacing", settings.leg_spacing, 0.0)
            .unless("floor", settings.floor, 0.0)
            .word("up", settings.up, words::UP_AXES)
            .put("joints", retarget.as_ref().filter(|spec| !spec.joints.is_empty()).map(|_| tall_list(joints))))
    }

    fn edit(&self, entries: Entries, Edit { is_on, clips, rule }: &Edit) -> Result<Entries> {
        let mut clips = clips.iter().map(|clip| self.clip(clip)).collect::<Result<Vec<Value>>>()?;
        let entries = match clips.len() {
            1 => entries.put("clip", clips.pop()),
            0..=4 => entries.list("clips", clips),
            _ => entries.put("clips", tall_list(clips)),
        };
        let entries = entries.put("name", rule.given_name().map(quoted)).put("part", rule.part().map(name));
        let entries = match rule {
            Rule::Cut(Cut { frames, .. }) | Rule::Clip(ClipEdit::Trim(frames), _) => {
                entries.put("frames", literal(frames))
            }
            Rule::Clip(ClipEdit::Retime(speed), _) => entries.put("speed", literal(speed)),
            Rule::Clip(_, root) => entries.put("root", root.as_ref().map(name)),
            Rule::Mesh(MeshEdit::LimitInfluences(most)) => entries.put("most", literal(most)),
            _ => entries.put("joint", rule.joint().map(name)),
        };
        Ok(entries.unless("on", *is_on, true))
    }

    fn transition(&self, row: &TransitionSpec) -> Result<Entries> {
        let side = |side: &Option<ClipKey>| side.as_ref().map(|clip| self.clip(clip)).transpose();
        let sides = Entries::default().put("from", side(&row.from)?).put("to", side(&row.to)?);
        Ok(sides.put("via", self.clip(&row.via)?).unless("fade", row.fade_s, 0.0))
    }

    fn layer(&self, layer: &LayerSpec) -> Result<Entries> {
        let LayerSpec { settings, cues, switches, morphs, morph_parameters, expressions } = layer;
        let morphs = morphs.iter().map(|(morph, weight)| {
            let named = Entries::default().put("part", name(&morph.part)).put("target", name(&morph.target));
            Ok(named
                .put("weight", literal(weight))
                .put("weight_parameter", morph_parameters.get(morph).map(|it| quoted(it))))
        });
        let expressions = expressions
            .iter()
            .map(|(key, it)| Ok(Entries::default().put("name", name(key)).put("weight", literal(it))));
        Entries::default()
            .put("name", (!settings.name.is_empty()).then(|| quoted(&settings.name)))
            .word("mode", settings.mode, words::LAYER_MODES)
            .unless("weight", settings.weight, 1.0)
            .put("weight_parameter", settings.weight_parameter.as_deref().map(quoted))
            .put("mask", settings.mask.as_ref().map(|mask| list(mask.iter().map(name))))
            .list("except", settings.except.iter().map(name).collect())
            .unless("mute", settings.mute, false)
            .unless("solo", settings.solo, false)
            .sections(if layer.has_states() { "states" } else { "cues" }, cues.values().map(|cue| self.cue(cue)))?
            .sections("switches", switches.values().map(|it| Ok(switch(it))))?
            .sections("morphs", morphs)?
            .sections("expressions", expressions)
    }

    fn cue(&self, cue: &CueSpec) -> Result<Entries> {
        let named = Entries::default().put("name", cue.state.as_ref().map(|state| quoted(&state.name)));
        Ok(self
            .source(named, &cue.source, true)?
            .unless("at", cue.at_s, 0.0)
            .unless("fade", cue.fade_s, 0.0)
            .word("ease", cue.ease, words::EASES)
            .unless("speed", cue.speed, 1.0)
            .put("speed_parameter", cue.speed_parameter.as_deref().map(quoted))
            .put("phase", cue.phase.map(literal))
            .unless("loop", cue.looping, true)
            .put("wait", cue.wait.as_ref().map(wait))
            .put("place", cue.state.as_ref().and_then(|state| state.place).map(|it| literal(it.to_array()))))
    }

    /// The outermost blend has a line for each member.
    fn source(&self, entries: Entries, source: &SourceSpec, outermost: bool) -> Result<Entries> {
        let tables = |children: Vec<Entries>| {
            let inline = children.into_iter().map(Entries::inline);
            if outermost { tall_list(inline) } else { list(inline) }
        };
        let member_of = |source: &SourceSpec| self.source(Entries::default(), source, false);
        Ok(match source {
            SourceSpec::Clip(clip) => entries.put("clip", self.clip(clip)?),
            SourceSpec::Blend { members, synced } => {
                let members = members.iter().map(|member| {
                    let weighted = member_of(&member.source)?.put("weight", literal(member.weight));
                    Ok(weighted.unless("offset", member.offset_s, 0.0))
                });
                entries.put("blend", tables(members.collect::<Result<_>>()?)).unless("sync", *synced, true)
            }
            SourceSpec::Space { stops, value } => {
                let stops = stops.iter().map(|it| Ok(member_of(&it.source)?.put("position", literal(it.position))));
                let key = if value.parameter().is_some() { "parameter" } else { "value" };
                entries.put("space", tables(stops.collect::<Result<_>>()?)).put(key, input(value))
            }
            SourceSpec::Plane { spots, point } => {
                let spots =
                    spots.iter().map(|it| Ok(member_of(&it.source)?.put("position", literal(it.position.to_array()))));
                let key = if point.iter().any(|it| it.parameter().is_some()) { "parameters" } else { "value" };
                entries.put("plane", tables(spots.collect::<Result<_>>()?)).put(key, list(point.iter().map(input)))
            }
        })
    }
}

fn input(input: &Input) -> Value {
    match input {
        Input::Fixed(value) => literal(value),
        Input::Parameter(name) => quoted(name),
    }
}

fn wait(wait: &Wait) -> Value {
    match wait {
        Wait::Now => quoted(Wait::NOW),
        Wait::End => quoted(Wait::END),
        Wait::Marker(name) if [Wait::NOW, Wait::END].contains(&name.as_str()) => {
            Entries::default().put("marker", quoted(name)).inline()
        }
        Wait::Marker(name) => quoted(name),
    }
}

fn parameter(ParameterSpec { parameter: Parameter { name, value, keys }, drive }: &ParameterSpec) -> Entries {
    let pairs = keys.iter().map(|&(time_s, value)| list([literal(time_s), literal(value)]));
    let named = Entries::default()
        .put("name", quoted(name))
        .word("drive", *drive, words::DRIVE_KEYS)
        .unless("value", *value, 0.0);
    if keys.len() > 4 { named.put("keys", tall_list(pairs)) } else { named.list("keys", pairs.collect()) }
}

fn switch(switch: &Switch) -> Entries {
    Entries::default()
        .put("from", quoted(switch.from.as_deref().unwrap_or(ANY_STATE)))
        .put("to", quoted(&switch.to))
        .put("when", (!switch.when.is_always()).then(|| quoted(&switch.when.to_string())))
        .unless("fade", switch.fade_s, 0.0)
        .word("ease", switch.ease, words::EASES)
        .put("wait", switch.wait.as_ref().map(wait))
}

fn ik(chain: &IkSpec) -> Entries {
    let (looks, key, extra) = match chain.goal {
        IkGoal::Reach { pole } => (false, "pole", pole),
        IkGoal::LookAt { axis } => (true, "axis", axis),
    };
    Entries::default()
        .put("tip", name(&chain.tip))
        .word("mode", looks, words::IK_MODES)
        .put("bones", chain.bones.map(literal))
        .put("follow", chain.follows.as_ref().map(name))
        .put("target", literal(chain.target.to_array()))
        .put(key, extra.map(|point| literal(point.to_array())))
        .unless("weight", chain.weight, 1.0)
        .put("weight_parameter", chain.weight_parameter.as_deref().map(quoted))
}
