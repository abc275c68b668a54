//! Where keys fall on the ruler.

use std::collections::HashMap;
use std::rc::Rc;

use super::play_command::Mode;
use super::transport::{NEAR_S, Transport, heaviest_clip};
use crate::anim::Source;
use crate::model::{ClipId, NodeId};

/// For each span of the Mix view, so that a fast loop on a long timeline stays cheap.
const MOST_KEYS: usize = 50_000;

/// Times on the ruler, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct RulerKeys {
    pub all: Vec<f64>,
    /// Those of the selected joint.
    pub selected: Vec<f64>,
}

impl RulerKeys {
    /// The keys to step through: the selected joint's, if it has any.
    pub fn steps(&self) -> &[f64] {
        if self.selected.is_empty() { &self.all } else { &self.selected }
    }
}

/// Where the keys of one node, or of all channels, fall on the ruler, in order. A source whose pace parameters set has none.
pub(super) fn keys_on_ruler(transport: &Transport, node: Option<NodeId>) -> Vec<f64> {
    let mut of_clips: HashMap<ClipId, Rc<[f32]>> = HashMap::new();
    // A clip's keys, and what to stretch them by: a blend shows its heaviest clip's, at the blend's length.
    let mut within = |source: &Source, duration_s: f64| {
        let id = heaviest_clip(source)?;
        let clip = &transport.player.model().clips[id.0];
        let stretch = if source.as_clip().is_some() {
            1.0
        } else if clip.duration_s > 0.0 {
            duration_s / f64::from(clip.duration_s)
        } else {
            0.0
        };
        Some((of_clips.entry(id).or_insert_with(|| clip.key_times(node).into()).clone(), stretch))
    };
    if transport.mode == Mode::Clip {
        let duration_s = transport.duration_s();
        let (own, stretch) = transport.player.source().and_then(|it| within(it, duration_s)).unwrap_or_default();
        return between(&own, stretch, [0.0, duration_s]).collect();
    }
    let mut keys: Vec<f64> = Vec::new();
    for (index, layer) in transport.mixer.setup().layers.iter().enumerate() {
        let spans = transport.mixer.spans(index);
        for (at, span) in spans
            .iter()
            .enumerate()
            .filter(|(_, span)| span.speed != 0.0 && !span.is_driven() && span.duration_s() > 0.0)
        {
            let cue = &layer.cues[span.cue];
            let source = span.via.map_or_else(|| cue.source.clone(), Source::Clip);
            let (own, stretch) = within(&source, span.duration_s()).unwrap_or_default();
            let shown = span.start_s..=spans.get(at + 1).map_or(transport.duration_s(), |next| next.start_s);
            let [a_s, b_s] = [shown.start(), shown.end()].map(|&end_s| span.time_at(end_s));
            let played_s = [a_s.min(b_s), a_s.max(b_s)];
            let [first, last] = played_s.map(|time_s| (time_s / span.duration_s()).floor() as i64);
            let passes = if cue.looping && span.via.is_none() { first..=last } else { 0..=0 };
            let times = passes.take(MOST_KEYS).flat_map(|pass| {
                let start_s = pass as f64 * span.duration_s();
                let [from_s, to_s] = played_s.map(|time_s| time_s - start_s);
                between(&own, stretch, [from_s, to_s.min(span.duration_s())]).map(move |key_s| key_s + start_s)
            });
            let times = times.map(|time_s| span.start_s + (time_s - span.time_at(span.start_s)) / span.speed);
            keys.extend(times.take(MOST_KEYS).filter(|time_s| shown.contains(time_s)));
        }
    }
    keys.sort_by(f64::total_cmp);
    keys.dedup_by(|later, earlier| *later - *earlier < NEAR_S);
    keys
}

/// The stretched keys that fall in a range, found without a look at the others.
fn between(keys_s: &[f32], stretch: f64, [from_s, to_s]: [f64; 2]) -> impl Iterator<Item = f64> {
    let stretched = move |&key_s: &f32| f64::from(key_s) * stretch;
    let first = keys_s.partition_point(|key_s| stretched(key_s) < from_s - NEAR_S);
    keys_s[first..].iter().map(stretched).take_while(move |&key_s| key_s <= to_s + NEAR_S)
}
