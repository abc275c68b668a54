//! TOML to a document.

use std::num::NonZeroUsize;
use std::path::Path;

use glam::{DVec3, Vec3};

use toml::de::DeTable;

use super::table::{Fault, Field, Result, Table};
use super::{VERSION, paths, words};
use crate::anim::retarget::Role;
use crate::anim::{Cue, Ik, IkGoal, Layer, MAX_DEPTH, Marker, Member, Setup, Source, Stop, Transition, Wait};
use crate::document::names::not_found;
use crate::document::{Cut, Document, Error, File, Origin, Settings, Wanted, cuts, markers};
use crate::import::{Options, Progress};
use crate::model::{ClipId, Model, MorphId, NodeId, PartId};

const TOP_KEYS: &[&str] = &[
    "version",
    "files",
    "attach",
    "imports",
    "cuts",
    "skinning",
    "max_influences",
    "loop_range",
    "root_motion",
    "root",
    "layers",
    "markers",
    "file_markers",
    "transitions",
    "ik",
];
/// Of files and of cuts, each of which costs a line here and a clip or more in memory.
const MOST_LISTED: usize = 2000;
const SOURCE_KEYS: [&str; 5] = ["clip", "blend", "sync", "space", "value"];

/// `path` names the setup in messages, and its folder is where the files are looked for.
pub(in crate::document) fn read(
    text: &str,
    path: &Path,
    options: &Options,
    progress: &Progress,
) -> std::result::Result<Document, Error> {
    let read = || {
        let parsed = DeTable::parse(text).map_err(|error| Fault {
            offset: error.span().unwrap_or_default().start,
            cause: format!("not valid TOML: {}", error.message()),
        })?;
        document(Table::top(parsed.get_ref()), path, options, progress)
    };
    read().map_err(|Fault { offset, cause }| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::new(path, format!("line {line}: {cause}"))
    })
}

/// The setup alone, for a model that has no file.
#[cfg(any(test, fuzzing))]
pub(in crate::document) fn read_for(text: &str, model: &Model) -> std::result::Result<Setup, String> {
    let parsed = DeTable::parse(text).map_err(|error| error.to_string())?;
    Reader::new(model).setup(Table::top(parsed.get_ref())).map_err(|fault| fault.cause)
}

fn document(top: Table<'_>, path: &Path, options: &Options, progress: &Progress) -> Result<Document> {
    // Before the keys, since a newer version will have some that this one does not know.
    top.optional("version", |field| match field.count()? as i64 {
        0 => Err(field.expected("1")),
        1..=VERSION => Ok(()),
        newer => Err(field.fault(format!("this setup is version {newer}, and this rigscope reads version {VERSION}"))),
    })?;
    top.allow(TOP_KEYS)?;
    let listed = top.required("files")?;
    let mut document = Document::from_files(files(top, listed, path, options, progress)?)
        .map_err(|error| listed.fault(error.to_string()))?;

    let (tables, wanted): (Vec<Table<'_>>, Vec<Cut>) =
        top.tables("cuts", &["name", "clip", "frames"], cut)?.into_iter().unzip();
    if let Some(table) = tables.get(MOST_LISTED) {
        return Err(table.fault(format!("there are more cuts than the limit of {MOST_LISTED}")));
    }
    let mut fault = None;
    let refused = |index: usize, cause: String| _ = fault.get_or_insert(tables[index].fault(cause));
    (document.model, document.cuts) =
        cuts::apply(document.model, &wanted, refused).map_err(|error| top.fault(error.to_string()))?;
    fault.map_or(Ok(()), Err)?;

    let settings = Settings {
        skinning: top.word("skinning", words::SKINNINGS)?,
        max_influences: top
            .optional("max_influences", |it| NonZeroUsize::new(it.count()?).ok_or_else(|| it.expected("1 or more")))?,
        loop_range_s: top.optional("loop_range", |field| {
            Some(field.numbers()?)
                .filter(|[from, to]| 0.0 <= *from && from < to)
                .ok_or_else(|| field.expected("a start, then a later end"))
        })?,
    };
    Ok(Document { setup: Reader::new(&document.model).setup(top)?, settings, ..document })
}

fn files(top: Table<'_>, listed: Field<'_>, path: &Path, options: &Options, progress: &Progress) -> Result<Vec<File>> {
    let (fields, written) = (listed.list(Ok)?, listed.list(|field| field.text().map(str::to_owned))?);
    if fields.len() > MOST_LISTED {
        return Err(listed.fault(format!("there are more files than the limit of {MOST_LISTED}")));
    }
    if fields.is_empty() {
        return Err(listed.expected("a list of at least one model"));
    }
    let attached = top.or("attach", Vec::new(), |field| field.list(|file| file.index_in("listed file", &written)))?;
    // The first file's meshes are there anyway.
    let attached = in_turn(&attached, &written, 1);
    let origin = |field: Field<'_>| paths::resolve(field.text()?, path).map_err(|cause| field.fault(cause));
    let keys = ["file", "tick_rate", "model", "donor", "archives", "head", "body", "skin", "retarget", "joints"];
    let imports =
        top.tables("imports", &keys, |table| Ok((table.required("file")?.index_in("listed file", &written)?, table)))?;
    let owners = in_turn(&imports.iter().map(|(file, _)| *file).collect::<Vec<usize>>(), &written, 0);
    let mut wanted = Vec::new();
    for (index, &field) in fields.iter().enumerate() {
        let (mut own, mut retarget) = (Options { watchable: false, ..options.clone() }, None);
        for (&(_, table), _) in imports.iter().zip(&owners).filter(|(_, owner)| **owner == index) {
            own.tick_rate = own.tick_rate.or(table.optional("tick_rate", Field::amount)?);
            let names = [
                ("model", &mut own.model),
                ("donor", &mut own.donor),
                ("head", &mut own.head),
                ("body", &mut own.body),
                ("skin", &mut own.skin),
            ];
            for (key, name) in names {
                *name = name.take().or(table.optional(key, Field::text)?.map(str::to_owned));
            }
            let joints = table.tables("joints", &["role", "model", "source"], joint)?;
            if table.or("retarget", !joints.is_empty(), Field::flag)? {
                retarget = Some(joints.into_iter().collect());
            }
            let archives = table.or("archives", Vec::new(), |list| list.list(origin))?;
            own.archives.extend(archives.iter().filter_map(Origin::path).map(Path::to_owned));
        }
        wanted.push(Wanted::new(origin(field)?, &own));
        (wanted[index].attach, wanted[index].retarget) = (attached.contains(&index), retarget);
    }
    File::load(wanted, progress).map_err(|(index, error)| fields[index].fault(error.to_string()))
}

/// Where a path is listed more than once, each mention of it means its next listing from `start` on, or else its last.
fn in_turn(mentions: &[usize], written: &[String], start: usize) -> Vec<usize> {
    let mut next = vec![start; written.len()];
    let listing = |&first: &usize| {
        let same = |at: &usize| written[*at] == written[first];
        let at = (next[first]..written.len()).find(same).or_else(|| (0..written.len()).rfind(same)).unwrap_or(first);
        next[first] = at + 1;
        at
    };
    mentions.iter().map(listing).collect()
}

fn joint(table: Table<'_>) -> Result<(Role, [String; 2])> {
    let roles: Vec<Role> = Role::all().collect();
    let role = table.required("role")?.index_in("role", &roles.iter().map(|role| role.name()).collect::<Vec<_>>())?;
    Ok((roles[role], [table.required("model")?.text()?, table.required("source")?.text()?].map(str::to_owned)))
}

fn cut(table: Table<'_>) -> Result<(Table<'_>, Cut)> {
    let [name, clip] = [table.required("name")?.text()?, table.required("clip")?.text()?].map(str::to_owned);
    Ok((table, Cut { name, clip, frames: table.required("frames")?.numbers()? }))
}

/// Turns names into the ids of one model.
struct Reader<'a> {
    model: &'a Model,
    clips: Vec<String>,
    nodes: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            clips: model.clips.iter().map(|clip| clip.name.clone()).collect(),
            nodes: words::node_names(model),
        }
    }

    fn clip(&self, field: Field<'_>) -> Result<ClipId> {
        field.index_in("clip", &self.clips).map(ClipId)
    }

    fn node(&self, field: Field<'_>) -> Result<NodeId> {
        field.index_in("joint", &self.nodes).map(NodeId)
    }

    fn setup(&self, top: Table<'_>) -> Result<Setup> {
        let markers = top.tables("markers", &["clip", "name", "time"], |table| self.marker(table))?;
        let (mut marked, from_files) =
            (Setup { markers, ..Setup::default() }, top.or("file_markers", true, Field::flag)?);
        markers::adopt(&mut marked, self.model, |_| from_files);
        let markers = marked.markers;
        let layer_keys = ["name", "mode", "weight", "mask", "mute", "solo", "cues", "morphs"];
        let ik_keys = ["tip", "bones", "target", "mode", "pole", "axis", "weight"];
        Ok(Setup {
            layers: top.tables("layers", &layer_keys, |table| self.layer(table, &markers))?,
            transitions: top.tables("transitions", &["from", "to", "via", "fade"], |table| self.transition(table))?,
            ik: top.tables("ik", &ik_keys, |table| self.ik(table))?,
            root_motion: top.word("root_motion", words::ROOT_MOTIONS)?,
            root: top.optional("root", |field| self.node(field))?,
            markers,
        })
    }

    fn marker(&self, table: Table<'_>) -> Result<Marker> {
        let (clip, name) = (self.clip(table.required("clip")?)?, table.required("name")?.text()?);
        Ok(Marker::new(clip, name, table.required("time")?.amount()?))
    }

    fn layer(&self, table: Table<'_>, markers: &[Marker]) -> Result<Layer> {
        let cue_keys = [&SOURCE_KEYS[..], &["at", "fade", "ease", "speed", "phase", "loop", "wait"]].concat();
        Ok(Layer {
            name: table.or("name", "", Field::text)?.to_owned(),
            mode: table.word("mode", words::LAYER_MODES)?,
            weight: table.or("weight", 1.0, Field::amount)? as f32,
            mask: table.optional("mask", |mask| mask.list(|joint| self.node(joint)))?,
            mute: table.or("mute", false, Field::flag)?,
            solo: table.or("solo", false, Field::flag)?,
            cues: table.tables("cues", &cue_keys, |cue| self.cue(cue, markers))?,
            morphs: table.tables("morphs", &["part", "target", "weight"], |morph| {
                let part = PartId(morph.required("part")?.index_in("part", &words::part_names(self.model))?);
                let target =
                    morph.required("target")?.index_in("morph target", &words::morph_names(self.model, part))?;
                Ok((MorphId { part, target }, morph.required("weight")?.number()? as f32))
            })?,
        })
    }

    fn cue(&self, table: Table<'_>, markers: &[Marker]) -> Result<Cue> {
        let wait = |field: Field<'_>| match field.text()? {
            Wait::NOW => Ok(Wait::Now),
            Wait::END => Ok(Wait::End),
            name if markers.iter().any(|marker| marker.name == name) => Ok(Wait::Marker(name.to_owned())),
            name => Err(field.fault(not_found(
                "marker",
                name,
                markers.iter().map(|it| it.name.as_str()).chain([Wait::END, Wait::NOW]),
            ))),
        };
        Ok(Cue {
            source: self.source(table, 0)?,
            at_s: table.or("at", 0.0, Field::number)?,
            fade_s: table.or("fade", 0.0, Field::amount)?,
            ease: table.word("ease", words::EASES)?,
            speed: table.or("speed", 1.0, Field::number)?,
            phase: table.optional("phase", Field::number)?,
            looping: table.or("loop", true, Field::flag)?,
            wait: table.optional("wait", wait)?,
        })
    }

    fn source(&self, table: Table<'_>, depth: usize) -> Result<Source> {
        if depth > MAX_DEPTH {
            return Err(table.fault(format!("blends nest deeper than the limit of {MAX_DEPTH}")));
        }
        only_with(table, "sync", table.field("blend").is_some(), "a blend")?;
        only_with(table, "value", table.field("space").is_some(), "a space")?;
        match ["clip", "blend", "space"].map(|key| table.field(key)) {
            [Some(clip), None, None] => self.clip(clip).map(Source::Clip),
            [None, Some(_), None] => {
                let members = table.tables("blend", &[&SOURCE_KEYS[..], &["weight", "offset"]].concat(), |member| {
                    let (weight, offset_s) =
                        (member.or("weight", 1.0, Field::amount)? as f32, member.or("offset", 0.0, Field::number)?);
                    Ok(Member { source: self.source(member, depth + 1)?, weight, offset_s })
                })?;
                Ok(Source::Blend { members, synced: table.or("sync", true, Field::flag)? })
            }
            [None, None, Some(_)] => {
                let stops = table.tables("space", &[&SOURCE_KEYS[..], &["position"]].concat(), |stop| {
                    Ok(Stop::new(self.source(stop, depth + 1)?, stop.required("position")?.number()? as f32))
                })?;
                Ok(Source::Space { stops, value: table.or("value", 0.0, Field::number)? as f32 })
            }
            _ => Err(table.fault("exactly one of the keys \"clip\", \"blend\" and \"space\" is needed here")),
        }
    }

    fn transition(&self, table: Table<'_>) -> Result<Transition> {
        let side = |field: Field<'_>| match self.clip(field) {
            Err(_) if field.text()? == words::ANY_CLIP => Ok(None),
            clip => clip.map(Some),
        };
        let (from, to) = (table.or("from", None, side)?, table.or("to", None, side)?);
        Ok(Transition::new(from, to, self.clip(table.required("via")?)?, table.or("fade", 0.0, Field::amount)?))
    }

    fn ik(&self, table: Table<'_>) -> Result<Ik> {
        let point = |field: Field<'_>| -> Result<Vec3> { Ok(DVec3::from(field.numbers()?).as_vec3()) };
        let (tip, looks) = (self.node(table.required("tip")?)?, table.word("mode", words::IK_MODES)?);
        only_with(table, "pole", !looks, "mode = \"reach\"")?;
        only_with(table, "axis", looks, "mode = \"look-at\"")?;
        let above = self.model.ancestors(tip).count();
        let bones = table.or("bones", if looks { 0 } else { above.min(2) }, |field| {
            Some(field.count()?)
                .filter(|&bones| bones <= above)
                .ok_or_else(|| field.expected(&format!("at most {above}, the joints above the tip")))
        })?;
        let goal = if looks {
            IkGoal::LookAt { axis: table.optional("axis", point)? }
        } else {
            IkGoal::Reach { pole: table.optional("pole", point)? }
        };
        Ok(Ik {
            tip,
            bones,
            target: point(table.required("target")?)?,
            goal,
            weight: table.or("weight", 1.0, Field::amount)? as f32,
        })
    }
}

/// A key that would do nothing is an error, not something to ignore.
fn only_with<'a>(table: Table<'a>, key: &'a str, allowed: bool, needs: &str) -> Result<()> {
    table
        .field(key)
        .filter(|_| !allowed)
        .map_or(Ok(()), |field| Err(field.fault(format!("\"{key}\" only goes with {needs}"))))
}
