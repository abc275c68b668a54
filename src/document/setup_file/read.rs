//! TOML to a recipe. No model is read, so names are only noted, with where they stand.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DQuat, DVec2, DVec3, Vec3};

use super::paths;
use super::words::{self, TOP_KEYS, VERSION};
use crate::anim::humanoid::Role;
use crate::anim::retarget::Settings;
use crate::anim::{IkGoal, Input, MAX_DEPTH, MAX_NAMED, STEERED_OUT_OF_SYNC, SpringSettings, Wait};
use crate::document::accept::Acceptance;
use crate::document::keys::{ClipKey, Key, MorphKey};
use crate::document::names::not_found;
use crate::document::origin::{FileKey, Origin};
use crate::document::playback::{CueSpec, IkSpec, LayerSettings, LayerSpec, MarkerSpec, Playback, TransitionSpec};
use crate::document::problem::Missing;
use crate::document::recipe::{File, JointChoice, Prop, Recipe, RetargetSpec, Rig};
use crate::document::source::{MemberSpec, SourceSpec, StopSpec};
use crate::document::toml_table::{Field, Result, Table, parse};
use crate::import::{Options, encoding_of_label};

/// How many files a setup may list, and how many edits. Each takes only a line of text, but a clip or more of memory.
pub(super) const MOST_LISTED: usize = 2000;
pub(super) const SOURCE_KEYS: [&str; 8] =
    ["clip", "blend", "sync", "space", "plane", "value", "parameter", "parameters"];

/// At which byte of the text each thing stands that a model may fail to provide.
#[derive(Debug, Default)]
pub(super) struct Places {
    pub files: Vec<(Origin, usize)>,
    /// The first mention of each name.
    pub names: BTreeMap<Missing, usize>,
    pub chains: Vec<ChainPlace>,
    pub edits: Vec<usize>,
    pub layers: Vec<LayerPlace>,
}

#[derive(Debug)]
pub(super) struct LayerPlace {
    pub offset: usize,
    pub switches: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct ChainPlace {
    pub tip: Key,
    pub bones: usize,
    pub offset: usize,
}

pub(super) fn read(text: &str, path: &Path) -> Result<(Recipe, Places)> {
    let parsed = parse(text)?;
    let top = Table::top(parsed.get_ref());
    // Before the keys, since a newer version will have some that this one does not know.
    top.optional("version", |field| match field.count()? as i64 {
        0 => Err(field.expected("1")),
        1..=VERSION => Ok(()),
        newer => {
            Err(field.mistake(format!("this setup is version {newer}, and this rigscope reads version {VERSION}")))
        }
    })?;
    top.allow(TOP_KEYS)?;
    let mut reader = Reader { path, places: Places::default(), parameter_names: Vec::new() };
    let recipe = Recipe { rig: reader.rig(top)?, playback: reader.playback(top)? };
    Ok((recipe, reader.places))
}

pub(super) struct Reader<'a> {
    path: &'a Path,
    pub places: Places,
    pub parameter_names: Vec<String>,
}

impl Reader<'_> {
    fn origin(&self, field: Field<'_>, written: &str) -> Result<Origin> {
        paths::resolve(written, self.path).map_err(|cause| field.mistake(cause))
    }

    fn note(&mut self, name: Missing, field: Field<'_>) {
        let first = self.places.names.entry(name).or_insert(usize::MAX);
        *first = field.offset().min(*first);
    }

    /// A name from the clip list, or `{ file, name }`, with `listing` if the file is listed more than once.
    pub fn clip(&mut self, field: Field<'_>) -> Result<ClipKey> {
        let key = match field.table(&["file", "name", "listing"]).transpose()? {
            None => ClipKey::listed(field.text()?),
            Some(table) => {
                let file = table.required("file")?;
                let repeat = table.or("listing", 0, |it| Ok(it.positive_count()?.get() - 1))?;
                let file = Some(FileKey { origin: self.origin(file, file.text()?)?, repeat });
                ClipKey { file, name: table.required("name")?.text()?.into() }
            }
        };
        self.note(Missing::Clip(key.clone()), field);
        Ok(key)
    }

    pub fn key(&mut self, field: Field<'_>, kind: fn(Key) -> Missing) -> Result<Key> {
        let key = Key::from(field.text()?);
        self.note(kind(key.clone()), field);
        Ok(key)
    }

    pub fn joint(&mut self, field: Field<'_>) -> Result<Key> {
        self.key(field, Missing::Joint)
    }

    fn rig(&mut self, top: Table<'_>) -> Result<Rig> {
        let mut rig = Rig::default();
        self.files(top)?.into_iter().for_each(|file| rig.add(file));
        rig.edits = self.edits(top)?;
        Ok(rig)
    }

    fn files(&mut self, top: Table<'_>) -> Result<Vec<File>> {
        let listed = top.required("files")?;
        let fields = listed.list(Ok)?;
        if fields.len() > MOST_LISTED {
            return Err(listed.mistake(format!("there are more files than the limit of {MOST_LISTED}")));
        }
        if fields.is_empty() {
            return Err(listed.expected("a list of at least one model"));
        }
        let written = listed.list(Field::text)?;
        let origins = listed.list(|field| self.origin(field, field.text()?))?;
        self.places.files = origins.iter().cloned().zip(fields.iter().map(|field| field.offset())).collect();
        let mut files: Vec<File> =
            origins.iter().map(|origin| File::new(origin.clone(), &Options::default())).collect();

        let first_listing = |field: Field<'_>| {
            let (text, origin) = (field.text()?, self.origin(field, field.text()?)?);
            let found =
                written.iter().position(|it| *it == text).or_else(|| origins.iter().position(|it| *it == origin));
            found.ok_or_else(|| field.mistake(not_found("listed file", text, written.iter().copied())))
        };
        // The first file's meshes are there anyway.
        for file in in_turn(&top.or("attach", Vec::new(), |list| list.list(first_listing))?, &written, 1) {
            files[file].attach = true;
        }
        let keys =
            ["file", "tick_rate", "model", "donor", "archives", "head", "body", "skin", "attach", "retarget", "joints"];
        let keys =
            [&keys[..], &["encoding", "located", "hang", "offset", "rotation", "scale"], &RETARGET_SETTINGS].concat();
        let imports = top.tables("imports", &keys, |table| Ok((first_listing(table.required("file")?)?, table)))?;
        let (mentions, tables): (Vec<usize>, Vec<Table<'_>>) = imports.into_iter().unzip();
        for (file, table) in in_turn(&mentions, &written, 0).into_iter().zip(tables) {
            self.import(table, &mut files[file])?;
            only_with(table, "hang", file > 0, "a file after the first")?;
            files[file].prop = files[file].prop.take().or(self.prop(table)?);
        }
        Ok(files)
    }

    /// Of several tables for one file, the first to give a choice wins.
    fn import(&self, table: Table<'_>, file: &mut File) -> Result<()> {
        let own = &mut file.options;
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
        let encoding = |field: Field<'_>| {
            encoding_of_label(field.text()?).map_err(|error| field.mistake(error.to_string()))?;
            field.text().map(str::to_owned)
        };
        own.encoding = own.encoding.take().or(table.optional("encoding", encoding)?);
        let located = table.tables("located", &["name", "path"], |row| {
            let (name, path) = (row.required("name")?.text()?, row.required("path")?);
            Ok(self.origin(path, path.text()?)?.located().map(|path| (name.to_owned(), path.to_owned())))
        })?;
        own.located.extend(located.into_iter().flatten());
        let archives = table.or("archives", Vec::new(), |list| list.list(|field| self.origin(field, field.text()?)))?;
        own.archives.extend(archives.iter().filter_map(Origin::located).map(Path::to_owned));
        file.attach |= table.or("attach", false, Field::flag)?;
        let joints = table.tables("joints", &["role", "model", "source"], joint_choice)?;
        let settings = retarget_settings(table)?;
        if table.or(
            "retarget",
            !joints.is_empty() || RETARGET_SETTINGS.iter().any(|key| table.field(key).is_some()),
            Field::flag,
        )? {
            file.retarget = Some(RetargetSpec { joints: joints.into_iter().collect(), settings });
        }
        Ok(())
    }

    fn prop(&mut self, table: Table<'_>) -> Result<Option<Prop>> {
        let joint = table.optional("hang", |field| self.joint(field))?;
        ["offset", "rotation", "scale"]
            .into_iter()
            .try_for_each(|key| only_with(table, key, joint.is_some(), "\"hang\""))?;
        let (offset, rotation) = (table.or("offset", Vec3::ZERO, point)?, table.or("rotation", Vec3::ZERO, point)?);
        let scale = table.or("scale", 1.0, Field::number)? as f32;
        Ok(joint.map(|joint| Prop { joint, offset, rotation, scale }))
    }

    fn playback(&mut self, top: Table<'_>) -> Result<Playback> {
        let layer_keys = [
            ["name", "mode", "weight", "weight_parameter", "mask", "except", "mute", "solo"].as_slice(),
            &["cues", "states", "switches", "morphs", "expressions"],
        ]
        .concat();
        let ik_keys = ["tip", "bones", "target", "follow", "mode", "pole", "axis", "weight", "weight_parameter"];
        let loop_range = |field: Field<'_>| {
            let range_s = Some(field.numbers()?).filter(|[from, to]| 0.0 <= *from && from < to);
            range_s.ok_or_else(|| field.expected("a start, then a later end"))
        };
        Ok(Playback {
            parameters: collected(self.parameters(top)?),
            layers: collected(top.tables("layers", &layer_keys, |table| self.layer(table))?),
            blends: collected(top.tables("blends", &SOURCE_KEYS, |table| {
                let refusal = || table.mistake("only a layer's cues and states can follow parameters");
                Some(self.source(table, 0)?).filter(|it| !it.is_steered()).ok_or_else(refusal)
            })?),
            markers: collected(top.tables("markers", &["clip", "name", "time"], |table| self.marker(table))?),
            ignores_file_markers: !top.or("file_markers", true, Field::flag)?,
            unmarked: collected(top.or("unmarked", Vec::new(), |list| list.list(|clip| self.clip(clip)))?),
            transitions: collected(
                top.tables("transitions", &["from", "to", "via", "fade"], |it| self.transition(it))?,
            ),
            ik: collected(top.tables("ik", &ik_keys, |table| self.ik(table))?),
            turns: top.tables("turns", &["joint", "rotation"], |table| {
                let joint = self.joint(table.required("joint")?)?;
                Ok((joint, DQuat::from_array(table.required("rotation")?.numbers()?).as_quat()))
            })?,
            uses_file_springs: top.or("file_springs", false, Field::flag)?,
            springs: top.tables("springs", &["joint", "stiffness", "drag", "gravity"], |table| {
                Ok((self.joint(table.required("joint")?)?, spring_settings(table)?))
            })?,
            colliders: top.tables("colliders", &["joint", "radius"], |table| {
                Ok((self.joint(table.required("joint")?)?, table.required("radius")?.amount()? as f32))
            })?,
            shown: collected(top.or("shown", Vec::new(), |list| list.list(|part| self.key(part, Missing::Part)))?),
            accepted: collected(Acceptance::read_all(top, |clip| self.clip(clip))?),
            root_motion: top.word("root_motion", words::ROOT_MOTIONS)?,
            root: top.optional("root", |field| self.joint(field))?,
            skinning: top.word("skinning", words::SKINNINGS)?,
            max_influences: top.optional("max_influences", Field::positive_count)?,
            loop_range_s: top.optional("loop_range", loop_range)?,
            hidden: collected(top.or("hidden", Vec::new(), |list| list.list(|part| self.key(part, Missing::Part)))?),
        })
    }

    fn marker(&mut self, table: Table<'_>) -> Result<MarkerSpec> {
        let (clip, name) = (self.clip(table.required("clip")?)?, table.required("name")?.text()?.to_owned());
        Ok(MarkerSpec { clip, name, time_s: table.required("time")?.amount()? })
    }

    fn layer(&mut self, table: Table<'_>) -> Result<LayerSpec> {
        let cue_keys =
            [&SOURCE_KEYS[..], &["at", "fade", "ease", "speed", "speed_parameter", "phase", "loop", "wait"]].concat();
        only_with(table, "states", table.field("cues").is_none(), "a layer that has no cues")?;
        self.places.layers.push(LayerPlace { offset: table.offset(), switches: Vec::new() });
        let (mut cues, switches) = self.states(table)?;
        cues.extend(table.tables("cues", &cue_keys, |cue| self.cue(cue))?);
        let mut morph_parameters = BTreeMap::new();
        Ok(LayerSpec {
            settings: LayerSettings {
                name: table.or("name", "", Field::text)?.to_owned(),
                mode: table.word("mode", words::LAYER_MODES)?,
                weight: table.or("weight", 1.0, Field::amount)? as f32,
                mask: table.optional("mask", |mask| mask.list(|joint| self.joint(joint)))?,
                except: table.or("except", Vec::new(), |list| list.list(|joint| self.joint(joint)))?,
                weight_parameter: table.optional("weight_parameter", |it| self.parameter(it))?,
                mute: table.or("mute", false, Field::flag)?,
                solo: table.or("solo", false, Field::flag)?,
            },
            cues: collected(cues),
            switches: collected(switches),
            morphs: table.tables("morphs", &["part", "target", "weight", "weight_parameter"], |morph| {
                let (part, target) = (self.key(morph.required("part")?, Missing::Part)?, morph.required("target")?);
                let key = MorphKey { part, target: target.text()?.into() };
                self.note(Missing::Morph(key.clone()), target);
                let parameter = morph.optional("weight_parameter", |it| self.parameter(it))?;
                let is_implied = parameter.is_some() && morph.field("weight").is_none();
                morph_parameters.extend(parameter.map(|name| (key.clone(), name)));
                Ok((key, if is_implied { 1.0 } else { morph.required("weight")?.number()? as f32 }))
            })?,
            morph_parameters,
            expressions: table.tables("expressions", &["name", "weight"], |held| {
                Ok((self.key(held.required("name")?, Missing::Expression)?, held.required("weight")?.number()? as f32))
            })?,
        })
    }

    pub fn cue(&mut self, table: Table<'_>) -> Result<CueSpec> {
        Ok(CueSpec {
            source: self.source(table, 0)?,
            at_s: table.or("at", 0.0, Field::number)?,
            fade_s: table.or("fade", 0.0, Field::amount)?,
            ease: table.word("ease", words::EASES)?,
            speed: table.or("speed", 1.0, Field::number)?,
            speed_parameter: table.optional("speed_parameter", |it| self.parameter(it))?,
            phase: table.optional("phase", Field::number)?,
            looping: table.or("loop", true, Field::flag)?,
            wait: table.optional("wait", |field| self.wait(field))?,
            state: None,
        })
    }

    /// `{ marker = "end" }` names a marker that is called like one of the two words.
    pub fn wait(&mut self, field: Field<'_>) -> Result<Wait> {
        let name = match field.table(&["marker"]).transpose()? {
            Some(table) => table.required("marker")?.text()?,
            None if field.text()? == Wait::NOW => return Ok(Wait::Now),
            None if field.text()? == Wait::END => return Ok(Wait::End),
            None => field.text()?,
        };
        self.note(Missing::Marker(name.to_owned()), field);
        Ok(Wait::Marker(name.to_owned()))
    }

    fn source(&mut self, table: Table<'_>, depth: usize) -> Result<SourceSpec> {
        if depth > MAX_DEPTH {
            return Err(table.mistake(format!("blends nest deeper than the limit of {MAX_DEPTH}")));
        }
        only_with(table, "sync", table.field("blend").is_some(), "a blend")?;
        let [is_space, is_plane, has_value] = ["space", "plane", "value"].map(|key| table.field(key).is_some());
        only_with(table, "value", is_space || is_plane, "a space or a plane")?;
        only_with(table, "parameter", is_space && !has_value, "a space that has no \"value\"")?;
        only_with(table, "parameters", is_plane && !has_value, "a plane that has no \"value\"")?;
        match ["clip", "blend", "space", "plane"].map(|key| table.field(key)) {
            [Some(clip), None, None, None] => self.clip(clip).map(SourceSpec::Clip),
            [None, Some(_), None, None] => {
                let members = table.tables("blend", &[&SOURCE_KEYS[..], &["weight", "offset"]].concat(), |member| {
                    let (weight, offset_s) =
                        (member.or("weight", 1.0, Field::amount)? as f32, member.or("offset", 0.0, Field::number)?);
                    Ok(MemberSpec { source: self.source(member, depth + 1)?, weight, offset_s })
                })?;
                let synced = table.or("sync", true, Field::flag)?;
                let blend = SourceSpec::Blend { members, synced };
                if !synced && blend.is_steered() {
                    Err(table.required("sync")?.mistake(STEERED_OUT_OF_SYNC))
                } else {
                    Ok(blend)
                }
            }
            [None, None, Some(_), None] => {
                let stops = self.stops(table, "space", depth, |it| Ok(it.number()? as f32))?;
                let fixed = Input::Fixed(table.or("value", 0.0, Field::number)? as f32);
                Ok(SourceSpec::Space {
                    stops,
                    value: table.or("parameter", fixed, |it| self.parameter(it).map(Input::Parameter))?,
                })
            }
            [None, None, None, Some(plane)] => {
                let spots = self.stops(table, "plane", depth, |it| Ok(DVec2::from(it.numbers()?).as_vec2()))?;
                if spots.len() > MAX_NAMED {
                    return Err(plane.mistake(format!("there are more members than the limit of {MAX_NAMED}")));
                }
                let fixed = table.or("value", [0.0; 2], Field::numbers)?.map(|it| Input::Fixed(it as f32));
                let pair = |list: Field<'_>| {
                    list.list(|it| self.input(it))?.try_into().map_err(|_| list.expected("two parameters"))
                };
                Ok(SourceSpec::Plane { spots, point: table.or("parameters", fixed, pair)? })
            }
            _ => {
                Err(table
                    .mistake("exactly one of the keys \"clip\", \"blend\", \"space\" and \"plane\" is needed here"))
            }
        }
    }

    /// The members of a space or a plane.
    fn stops<'a, P>(
        &mut self,
        table: Table<'a>,
        key: &'a str,
        depth: usize,
        position: fn(Field<'a>) -> Result<P>,
    ) -> Result<Vec<StopSpec<P>>> {
        table.tables(key, &[&SOURCE_KEYS[..], &["position"]].concat(), |stop| {
            Ok(StopSpec { source: self.source(stop, depth + 1)?, position: position(stop.required("position")?)? })
        })
    }

    fn transition(&mut self, table: Table<'_>) -> Result<TransitionSpec> {
        Ok(TransitionSpec {
            from: table.optional("from", |field| self.clip(field))?,
            to: table.optional("to", |field| self.clip(field))?,
            via: self.clip(table.required("via")?)?,
            fade_s: table.or("fade", 0.0, Field::amount)?,
        })
    }

    fn ik(&mut self, table: Table<'_>) -> Result<IkSpec> {
        let (tip, looks) = (self.joint(table.required("tip")?)?, table.word("mode", words::IK_MODES)?);
        only_with(table, "pole", !looks, "mode = \"reach\"")?;
        only_with(table, "axis", looks, "mode = \"look-at\"")?;
        let bones = table.optional("bones", |field| {
            let bones = field.count()?;
            self.places.chains.push(ChainPlace { tip: tip.clone(), bones, offset: field.offset() });
            Ok(bones)
        })?;
        let goal = if looks {
            IkGoal::LookAt { axis: table.optional("axis", point)? }
        } else {
            IkGoal::Reach { pole: table.optional("pole", point)? }
        };
        let follows = table.optional("follow", |field| self.joint(field))?;
        let target =
            if follows.is_some() { table.or("target", Vec3::ZERO, point)? } else { point(table.required("target")?)? };
        let weight = table.or("weight", 1.0, Field::amount)? as f32;
        let weight_parameter = table.optional("weight_parameter", |it| self.parameter(it))?;
        Ok(IkSpec { tip, bones, target, follows, goal, weight, weight_parameter })
    }
}

fn point(field: Field<'_>) -> Result<Vec3> {
    Ok(DVec3::from(field.numbers()?).as_vec3())
}

fn collected<T, C: FromIterator<T>>(items: Vec<T>) -> C {
    items.into_iter().collect()
}

/// Where a path is listed more than once, each mention of it means its next listing from `start` on, or else its last.
/// `mentions` are given as the path's first listing.
fn in_turn(mentions: &[usize], written: &[&str], start: usize) -> Vec<usize> {
    let mut next = vec![start; written.len()];
    let listing = |&first: &usize| {
        let same = |at: &usize| written[*at] == written[first];
        let at = (next[first]..written.len()).find(same).or_else(|| (0..written.len()).rfind(same)).unwrap_or(first);
        next[first] = at + 1;
        at
    };
    mentions.iter().map(listing).collect()
}

const RETARGET_SETTINGS: [&str; 5] = ["contacts", "arm_spacing", "leg_spacing", "floor", "up"];

fn retarget_settings(table: Table<'_>) -> Result<Settings> {
    let degrees = |field: Field<'_>| {
        Some(field.number()? as f32)
            .filter(|it| it.abs() <= 90.0)
            .ok_or_else(|| field.expected("from -90 to 90 degrees"))
    };
    Ok(Settings {
        contacts: table.or("contacts", true, Field::flag)?,
        arm_spacing: table.or("arm_spacing", 0.0, degrees)?,
        leg_spacing: table.or("leg_spacing", 0.0, degrees)?,
        floor: table.or("floor", 0.0, Field::number)? as f32,
        up: table.word("up", words::UP_AXES)?,
    })
}

fn spring_settings(table: Table<'_>) -> Result<SpringSettings> {
    let usual = SpringSettings::default();
    let share = |field: Field<'_>| {
        Some(field.amount()? as f32).filter(|it| *it <= 1.0).ok_or_else(|| field.expected("from 0 to 1"))
    };
    Ok(SpringSettings {
        stiffness: table.or("stiffness", usual.stiffness, |it| Ok(it.amount()? as f32))?,
        drag: table.or("drag", usual.drag, share)?,
        gravity: table.or("gravity", usual.gravity, |it| Ok(it.number()? as f32))?,
    })
}

fn joint_choice(table: Table<'_>) -> Result<(Role, JointChoice)> {
    let field = table.required("role")?;
    let (text, names) = (field.text()?, Role::all().map(Role::name).collect::<Vec<String>>());
    let unknown = || field.mistake(not_found("role", text, names.iter().map(String::as_str)));
    let role = Role::all().find(|role| role.name() == text).ok_or_else(unknown)?;
    let side =
        |key: &'static str| Ok(Some(table.required(key)?.text()?).filter(|name| !name.is_empty()).map(Key::from));
    Ok((role, JointChoice { model: side("model")?, source: side("source")? }))
}

/// A key that would do nothing is an error, not something to ignore.
fn only_with<'a>(table: Table<'a>, key: &'a str, allowed: bool, needs: &str) -> Result<()> {
    table
        .field(key)
        .filter(|_| !allowed)
        .map_or(Ok(()), |field| Err(field.mistake(format!("\"{key}\" only goes with {needs}"))))
}
