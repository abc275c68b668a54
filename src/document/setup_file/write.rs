//! A document to TOML, laid out as a person would type it. Keys at their defaults are left out.

use std::fmt::Debug;
use std::path::Path;

use glam::Vec3;

use super::words::{self, Words};
use super::{VERSION, paths};
use crate::anim::{Cue, Ik, IkGoal, Layer, Source, Wait};
use crate::document::{Document, Origin, markers};
use crate::import::Options;
use crate::model::{ClipId, Model, steers_terminal};

/// The `key = value` lines of one table.
#[derive(Default)]
struct Entries(Vec<String>);

impl Entries {
    fn put(mut self, key: &str, value: impl Into<Option<String>>) -> Self {
        self.0.extend(value.into().map(|value| format!("{key} = {value}")));
        self
    }

    fn unless<T: PartialEq + Debug>(self, key: &str, value: T, default: T) -> Self {
        self.put(key, (value != default).then(|| literal(value)))
    }

    fn word<T: PartialEq>(self, key: &str, value: T, words: Words<T>) -> Self {
        self.put(key, words[1..].iter().find(|(known, _)| *known == value).map(|(_, word)| quoted(word)))
    }

    fn lines(self) -> String {
        self.0.into_iter().map(|line| line + "\n").collect()
    }

    fn section(self, name: &str) -> String {
        format!("\n[[{name}]]\n{}", self.lines())
    }
}

/// Rust spells finite numbers, booleans and arrays of them as TOML does, and floats so that they read back the same.
fn literal(value: impl Debug) -> String {
    format!("{value:?}")
}

fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if steers_terminal(c) => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<String>>().join(", "))
}

pub(in crate::document) fn write(document: &Document, path: &Path) -> Result<String, String> {
    let (setup, settings) = (&document.setup, document.settings);
    let writer = Writer { model: &document.model, nodes: words::node_names(&document.model) };
    let files = document.files.iter().map(|file| paths::relative(&file.origin, path).map(|path| quoted(&path)));
    let files: Vec<String> = files.collect::<Result<_, _>>()?;
    let attached: Vec<String> =
        files.iter().zip(&document.files).filter(|(_, file)| file.attach).map(|(path, _)| path.clone()).collect();

    let mut text = Entries::default()
        .put("version", literal(VERSION))
        .put("files", list(files.clone()))
        .put("attach", (!attached.is_empty()).then(|| list(attached)))
        .word("skinning", settings.skinning, words::SKINNINGS)
        .put("max_influences", settings.max_influences.map(literal))
        .put("loop_range", settings.loop_range_s.map(literal))
        .unless("file_markers", markers::unmarked(setup, &document.model).next().is_none(), true)
        .word("root_motion", setup.root_motion, words::ROOT_MOTIONS)
        .put("root", setup.root.map(|root| quoted(&writer.nodes[root.0])))
        .lines();
    for ((file, report), written) in document.files.iter().zip(document.reports.iter()).zip(&files) {
        let mut entries = import_entries(&file.options, path)?;
        if let Some((retargeting, chosen)) = report.retargeting.as_ref().zip(file.retarget.as_ref()) {
            let rows = retargeting.names([&document.model, &file.model], chosen).into_iter().map(|(role, names)| {
                let [model, source] = names.map(|name| quoted(&name));
                format!("    {{ role = \"{}\", model = {model}, source = {source} }},\n", role.name())
            });
            entries = entries.put("retarget", literal(true)).put("joints", format!("[\n{}]", rows.collect::<String>()));
        }
        // The listings of one path take its tables in turn, so each needs one.
        if !entries.0.is_empty() || files.iter().filter(|other| *other == written).count() > 1 {
            text += &(Entries::default().put("file", written.clone()).section("imports") + &entries.lines());
        }
    }
    text.extend(document.cuts.iter().map(|cut| {
        let named = Entries::default().put("name", quoted(&cut.name)).put("clip", quoted(&cut.clip));
        named.put("frames", literal(cut.frames)).section("cuts")
    }));
    text.extend(setup.markers.iter().map(|marker| {
        let named = Entries::default().put("clip", writer.clip(marker.clip)).put("name", quoted(&marker.name));
        named.put("time", literal(marker.time_s)).section("markers")
    }));
    text.extend(setup.transitions.iter().map(|row| {
        // If a clip has the wildcard's name, the wildcard is written by leaving the key out.
        let any = writer.model.find_clip(words::ANY_CLIP).is_none().then(|| quoted(words::ANY_CLIP));
        let [from, to] = [row.from, row.to].map(|side| side.map(|clip| writer.clip(clip)).or(any.clone()));
        let clips = Entries::default().put("from", from).put("to", to).put("via", writer.clip(row.via));
        clips.unless("fade", row.fade_s, 0.0).section("transitions")
    }));
    text.extend(setup.layers.iter().map(|layer| writer.layer(layer)));
    text.extend(setup.ik.iter().map(|chain| writer.ik(chain)));
    Ok(text)
}

fn import_entries(options: &Options, setup: &Path) -> Result<Entries, String> {
    let archives =
        options.archives.iter().map(|path| Ok(quoted(&paths::relative(&Origin::File(path.clone()), setup)?)));
    let archives: Vec<String> = archives.collect::<Result<_, String>>()?;
    let names = [
        ("model", &options.model),
        ("donor", &options.donor),
        ("head", &options.head),
        ("body", &options.body),
        ("skin", &options.skin),
    ];
    let entries = names
        .into_iter()
        .fold(Entries::default(), |entries, (key, name)| entries.put(key, name.as_deref().map(quoted)));
    Ok(entries
        .put("archives", (!archives.is_empty()).then(|| list(archives)))
        .put("tick_rate", options.tick_rate.map(literal)))
}

struct Writer<'a> {
    model: &'a Model,
    nodes: Vec<String>,
}

impl Writer<'_> {
    fn clip(&self, clip: ClipId) -> String {
        quoted(&self.model.clips[clip.0].name)
    }

    fn layer(&self, layer: &Layer) -> String {
        let mut text = Entries::default()
            .put("name", (!layer.name.is_empty()).then(|| quoted(&layer.name)))
            .word("mode", layer.mode, words::LAYER_MODES)
            .unless("weight", layer.weight, 1.0)
            .put("mask", layer.mask.as_ref().map(|mask| list(mask.iter().map(|joint| quoted(&self.nodes[joint.0])))))
            .unless("mute", layer.mute, false)
            .unless("solo", layer.solo, false)
            .section("layers");
        text.extend(layer.cues.iter().map(|cue| self.cue(cue)));
        text.extend(layer.morphs.iter().map(|(morph, weight)| {
            Entries::default()
                .put("part", quoted(&words::part_names(self.model)[morph.part.0]))
                .put("target", quoted(&words::morph_names(self.model, morph.part)[morph.target]))
                .put("weight", literal(weight))
                .section("layers.morphs")
        }));
        text
    }

    fn cue(&self, cue: &Cue) -> String {
        let wait = cue.wait.as_ref().map(|wait| match wait {
            Wait::Now => Wait::NOW,
            Wait::End => Wait::END,
            Wait::Marker(name) => name,
        });
        self.source(&cue.source, true)
            .unless("at", cue.at_s, 0.0)
            .unless("fade", cue.fade_s, 0.0)
            .word("ease", cue.ease, words::EASES)
            .unless("speed", cue.speed, 1.0)
            .put("phase", cue.phase.map(literal))
            .unless("loop", cue.looping, true)
            .put("wait", wait.map(quoted))
            .section("layers.cues")
    }

    /// The outermost blend has a line for each member.
    fn source(&self, source: &Source, outermost: bool) -> Entries {
        let tables = |children: Vec<Entries>| {
            let inline = children.into_iter().map(|child| format!("{{ {} }}", child.0.join(", ")));
            if outermost && inline.len() > 0 {
                format!("[\n{}]", inline.map(|table| format!("    {table},\n")).collect::<String>())
            } else {
                list(inline)
            }
        };
        match source {
            Source::Clip(clip) => Entries::default().put("clip", self.clip(*clip)),
            Source::Blend { members, synced } => {
                let members = members.iter().map(|member| {
                    self.source(&member.source, false).put("weight", literal(member.weight)).unless(
                        "offset",
                        member.offset_s,
                        0.0,
                    )
                });
                Entries::default().put("blend", tables(members.collect())).unless("sync", *synced, true)
            }
            Source::Space { stops, value } => {
                let stops =
                    stops.iter().map(|stop| self.source(&stop.source, false).put("position", literal(stop.position)));
                Entries::default().put("space", tables(stops.collect())).put("value", literal(value))
            }
        }
    }

    fn ik(&self, chain: &Ik) -> String {
        let point = |point: Vec3| literal(point.to_array());
        let (looks, key, extra) = match chain.goal {
            IkGoal::Reach { pole } => (false, "pole", pole),
            IkGoal::LookAt { axis } => (true, "axis", axis),
        };
        Entries::default()
            .put("tip", quoted(&self.nodes[chain.tip.0]))
            .word("mode", looks, words::IK_MODES)
            .put("bones", literal(chain.bones))
            .put("target", point(chain.target))
            .put(key, extra.map(point))
            .unless("weight", chain.weight, 1.0)
            .section("ik")
    }
}
