//! `<animation>` and `<animation_clip>`.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::{Element, File, Xml};
use crate::import::Error;
use crate::import::collada::curve::{Curve, Key, Span};

pub struct Channel<'a> {
    pub element: Element<'a>,
    /// A path such as `arm/rotateX.ANGLE`.
    pub target: &'a str,
    pub curve: Rc<Curve>,
}

pub struct Clip<'a> {
    pub name: &'a str,
    pub start_s: f64,
    /// `None` to run to the last key.
    pub end_s: Option<f64>,
    /// Runs of the file's channels.
    pub channels: Vec<Range<usize>>,
}

/// Every channel that has keys, in the file's order, however deeply its animation is nested.
pub fn channels<'a>(file: &File<'a>) -> Result<Vec<Channel<'a>>, Error> {
    let mut channels = Vec::new();
    let inside = file.root.all("library_animations").flat_map(|library| library.descendants());
    for animation in inside.filter(|element| element.tag() == "animation") {
        // Ids are meant to be unique, but some exporters start afresh in each animation.
        let own: HashMap<&str, Element<'a>> =
            animation.children().filter_map(|child| Some((child.attribute("id")?, child))).collect();
        let follow = |from: Element<'a>, tag: &'a str| {
            let near = own.get(from.required("source")?.trim_start_matches('#')).filter(|found| found.tag() == tag);
            near.map_or_else(|| file.follow(from, "source", &[tag]), |found| Ok(*found))
        };
        for element in animation.all("channel") {
            let curve = Rc::new(curve(file, follow(element, "sampler")?, |input| follow(input, "source"))?);
            if !curve.keys.is_empty() {
                channels.push(Channel { element, target: element.required("target")?.trim(), curve });
            }
        }
    }
    channels.sort_by_key(|channel| channel.element.range().start);
    Ok(channels)
}

fn curve<'a>(
    file: &File<'a>,
    sampler: Element<'a>,
    follow: impl Fn(Element<'a>) -> Result<Element<'a>, Error>,
) -> Result<Curve, Error> {
    let source = |semantic: &str| {
        sampler.all("input").find(|input| input.attribute("semantic") == Some(semantic)).map(&follow).transpose()
    };
    let numbers = |semantic: &str| source(semantic)?.map(|source| file.numbers(source)).transpose();
    let needed =
        |semantic: &str| numbers(semantic)?.ok_or_else(|| sampler.fault(format!("<sampler> has no {semantic}")));
    let (times, values) = (needed("INPUT")?, needed("OUTPUT")?);
    let count = times.len();
    if values.len() < count {
        return Err(sampler.fault(format!("<sampler> has {count} times but only {} values", values.len())));
    }
    file.spend(count, sampler)?;
    // Some exporters list a vector's or a matrix's numbers one to a row.
    let flat = values.width == 1 && [3, 4, 16].iter().any(|width| width * count == values.len());
    let width = if flat && count > 0 { values.len() / count } else { values.width };
    let usable = |semantic: &str| {
        numbers(semantic).map(|source| source.filter(|it| it.len() >= count && [width, 2 * width].contains(&it.width)))
    };
    let tangents = usable("IN_TANGENT")?.zip(usable("OUT_TANGENT")?).map(<[_; 2]>::from);
    let spans = source("INTERPOLATION")?.map_or(Ok(Vec::new()), |source| file.names(source))?;
    let mut keys = Vec::with_capacity(count);
    for row in 0..count {
        let time_s = f64::from(times.row(row)[0]);
        if !time_s.is_finite() {
            return Err(sampler.fault(format!("the time of key {row} is {time_s}")));
        }
        let span = match spans.get(row).or(spans.last()).copied() {
            Some("STEP") => Span::Step,
            Some("BEZIER") if tangents.is_some() => Span::Bezier,
            Some("HERMITE") if tangents.is_some() => Span::Hermite,
            _ => Span::Linear,
        };
        keys.push(Key { time_s, row, span });
    }
    let was_sorted = keys.is_sorted_by_key(|key| key.time_s);
    keys.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    Ok(Curve { keys, width, values, tangents, was_sorted })
}

/// The file's clips. If it declares none, all its channels make one.
pub fn clips<'a>(file: &File<'a>, channels: &[Channel<'a>]) -> Result<Vec<Clip<'a>>, Error> {
    let before = |offset: usize| channels.partition_point(|channel| channel.element.range().start < offset);
    let mut clips = Vec::new();
    for clip in file.library("library_animation_clips", "animation_clip") {
        let time = |name| clip.number(name).map(|time| time.filter(|time| time.is_finite()).map(f64::from));
        // OpenCOLLADA lists animations that it then leaves out for having no keys.
        let listed = clip.all("instance_animation").filter_map(|it| file.find("animation", it.attribute("url")?));
        let runs: Vec<_> = listed.map(|it| before(it.range().start)..before(it.range().end)).collect();
        file.spend(runs.iter().map(Range::len).sum(), clip)?;
        clips.push(Clip {
            name: clip.label(),
            start_s: time("start")?.unwrap_or(0.0),
            end_s: time("end")?,
            channels: runs,
        });
    }
    if clips.is_empty() && !channels.is_empty() {
        clips.push(Clip {
            name: "",
            start_s: 0.0,
            end_s: None,
            channels: std::iter::once(0..channels.len()).collect(),
        });
    }
    Ok(clips)
}
