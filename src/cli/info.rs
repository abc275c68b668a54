//! `rigscope info`.

use serde_json::{Value, json};

use super::args::Input;
use super::output::{print, print_json, shortest_decimal, table};
use super::{Failure, tell};
use crate::anim::humanoid::Role;
use crate::anim::retarget::JointMap;
use crate::document::{Document, FileReport};
use crate::model::{Choice, Model, PartId, counted, escape_controls};

#[derive(clap::Args)]
pub(super) struct InfoArgs {
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &InfoArgs) -> Result<(), Failure> {
    let (document, mut unreadable) = args.input.open_readable()?;
    if args.json { print_json(&as_json(&document)) } else { print(&as_text(&document)) }?;
    let last = unreadable.pop();
    unreadable.iter().for_each(|error| tell(format_args!("error: {error}")));
    last.map_or(Ok(()), |error| Err(error.into()))
}

fn added_files(document: &Document) -> impl Iterator<Item = &FileReport> {
    document.built.files.iter().skip(1)
}

/// Those that the file offers, by the name of their flag.
fn choices(model: &Model) -> impl Iterator<Item = (&str, &Choice)> {
    let it = &model.choices;
    let all = [("model", &it.model), ("donor", &it.donor), ("head", &it.head), ("body", &it.body), ("skin", &it.skin)];
    all.into_iter().chain([("encoding", &it.encoding)]).filter(|(_, choice)| !choice.all.is_empty())
}

fn joint_map(map: &JointMap, model: &Model, source: &Model) -> Value {
    let row = |role: Role| {
        let sides = [(&map.model, model), (&map.source, source)];
        let [own, theirs] = sides.map(|(found, model)| found.joints.get(&role).map(|joint| &model.nodes[joint.0].name));
        own.or(theirs).map(|_| json!({"role": role.name(), "model": own, "source": theirs}))
    };
    Role::all().filter_map(row).collect()
}

fn joint_count(model: &Model) -> usize {
    model.skins.iter().flat_map(|skin| &skin.joints).collect::<std::collections::HashSet<_>>().len()
}

fn as_json(document: &Document) -> Value {
    let model = document.model();
    let clips = model.clips.iter().map(|clip| {
        json!({
            "name": clip.name,
            "meaning": clip.meaning,
            "duration": shortest_decimal(clip.duration_s),
            "frame_rate": shortest_decimal(clip.frame_rate),
            "channels": clip.channels.len(),
        })
    });
    let parts = model.part_ids().map(|id| {
        let (part, mesh) = (&model.parts[id.0], model.mesh_of(id));
        json!({
            "name": part.name,
            "vertices": mesh.positions.len(),
            "triangles": mesh.indices.len() / 3,
            "hidden": !document.shown_parts[id.0],
            "skinned": part.skin.is_some(),
            "max_influences": part.skin.map_or(0, |_| mesh.influences.most()),
            "morphs": mesh.morphs.iter().map(|morph| &morph.name).collect::<Vec<_>>(),
        })
    });
    let findings = model.findings.iter();
    let findings =
        findings.map(|it| json!({"code": it.code, "severity": it.severity.to_string(), "message": it.message}));
    let added = added_files(document).map(|report| {
        let bound =
            report.fit.bound.iter().map(|(name, joint)| json!({"name": name, "joint": model.nodes[joint.0].name}));
        json!({
            "file": report.key.origin.path().map(|path| path.to_string_lossy()),
            "clips": model.clips[report.clips.clone()].iter().map(|clip| &clip.name).collect::<Vec<_>>(),
            "attached_parts": report.parts.len(),
            "bound": bound.collect::<Value>(),
            "unbound": report.fit.unbound,
            "scale": shortest_decimal(report.fit.scale.unwrap_or(1.0)),
            "turned": report.fit.turned,
            "joint_map": report.fit.retargeting.as_ref().map(|it| joint_map(&it.map, model, report.keys.model())),
        })
    });
    json!({
        "tick_rate": model.choices.tick_rate,
        "choices": choices(model).map(|(name, it)| (name, json!({"all": it.all, "chosen": it.chosen}))).collect::<Value>(),
        "added_files": added.collect::<Value>(),
        "clips": clips.collect::<Value>(),
        "parts": parts.collect::<Value>(),
        "findings": findings.collect::<Value>(),
        "expressions": model.avatar.expressions.iter().map(|it| it.name.as_str()).collect::<Value>(),
        "licence": model.avatar.licence.iter().map(|(title, text)| (*title, text.as_str())).collect::<Value>(),
        "spring_joint_count": model.avatar.springs.len(),
        "constraint_count": model.avatar.constraints.len(),
        "node_count": model.nodes.len(),
        "joint_count": joint_count(model),
    })
}

fn as_text(document: &Document) -> String {
    let model = document.model();
    let section = |title: &str, rows: String| if rows.is_empty() { rows } else { format!("\n{title}\n{rows}") };
    let counts = [
        (model.nodes.len(), "node"),
        (joint_count(model), "joint"),
        (model.parts.len(), "part"),
        (model.clips.len(), "clip"),
    ];
    let clips = model.clips.iter().enumerate().map(|(index, clip)| {
        let length = format!("{:.3} s at {} fps", clip.duration_s, clip.frame_rate);
        [
            index.to_string(),
            escape_controls(format!("{} {}", clip.name, clip.meaning).trim_end()),
            length,
            counted(clip.channels.len(), "channel"),
        ]
    });
    let offered = choices(model).map(|(flag, Choice { all, chosen })| {
        let marked: Vec<String> =
            all.iter().map(|it| if chosen.as_ref() == Some(it) { format!("[{it}]") } else { it.clone() }).collect();
        [format!("--{flag}"), escape_controls(&marked.join(" "))]
    });
    let unstated = if model.choices.stated_tick_rate.is_none() { "; the file gives none" } else { "" };
    let ticks = model.choices.tick_rate.map(|rate| ["--tick-rate".to_owned(), format!("[{rate}]{unstated}")]);
    let part = |id: PartId| {
        let (part, mesh) = (&model.parts[id.0], model.mesh_of(id));
        let skin =
            part.skin.map_or("rigid".to_owned(), |_| format!("up to {}", counted(mesh.influences.most(), "influence")));
        let morphs = if mesh.morphs.is_empty() { String::new() } else { counted(mesh.morphs.len(), "morph") };
        [
            escape_controls(&part.name),
            counted(mesh.positions.len(), "vertex"),
            counted(mesh.indices.len() / 3, "triangle"),
            skin,
            morphs,
            if document.shown_parts[id.0] { String::new() } else { "hidden".to_owned() },
        ]
    };
    let findings = model.findings.iter().map(|it| [it.severity.to_string(), it.code.to_owned(), it.message.clone()]);
    [
        format!("{}: {}\n", document.title(), counts.map(|(count, noun)| counted(count, noun)).join(", ")),
        section("Choices", table(offered.chain(ticks))),
        section("Clips", table(clips)),
        section("Parts", table(model.part_ids().map(part))),
        section(
            "Added files",
            table(added_files(document).map(|report| [report.key.origin.title(), report.summary()])),
        ),
        section("Expressions", table(model.avatar.expressions.iter().map(|it| [escape_controls(&it.name)]))),
        section(
            "Licence",
            table(model.avatar.licence.iter().map(|(title, text)| [(*title).to_owned(), escape_controls(text)])),
        ),
        section("Findings", table(findings)),
    ]
    .concat()
}
