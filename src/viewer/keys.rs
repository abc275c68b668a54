//! Where keys fall on the ruler.

use super::transport::{NEAR_S, heaviest_clip};
use super::{Mode, Transport};
use crate::anim::Source;
use crate::model::NodeId;

/// For each span of the Mix view, so that a fast loop on a long timeline stays cheap.
const MOST_KEYS: usize = 50_000;

impl Transport {
    /// Where the keys of one node, or of all channels, fall on the ruler, in order.
    pub(super) fn keys(&self, node: Option<NodeId>) -> Vec<f64> {
        // A blend shows its heaviest clip's keys, stretched to the blend's length.
        let within = |source: &Source, duration_s: f64| {
            let Some(clip) = heaviest_clip(source).map(|clip| &self.player.model().clips[clip.0]) else {
                return Vec::new();
            };
            let stretch = if source.as_clip().is_some() {
                1.0
            } else if clip.duration_s > 0.0 {
                duration_s / f64::from(clip.duration_s)
            } else {
                0.0
            };
            clip.key_times(node)
                .into_iter()
                .map(|time| f64::from(time) * stretch)
                .filter(|&time_s| time_s <= duration_s + NEAR_S)
                .collect::<Vec<f64>>()
        };
        if self.mode == Mode::Clip {
            return self.player.source().map(|source| within(source, self.duration_s())).unwrap_or_default();
        }
        let mut keys: Vec<f64> = Vec::new();
        for (index, layer) in self.mixer.setup().layers.iter().enumerate() {
            let spans = self.mixer.spans(index);
            for (at, span) in spans.iter().enumerate().filter(|(_, span)| span.speed != 0.0 && span.duration_s() > 0.0)
            {
                let cue = &layer.cues[span.cue];
                let own = within(&span.via.map_or_else(|| cue.source.clone(), Source::Clip), span.duration_s());
                let shown = span.start_s..=spans.get(at + 1).map_or(self.duration_s(), |next| next.start_s);
                let [a, b] =
                    [shown.start(), shown.end()].map(|&end_s| (span.time_at(end_s) / span.duration_s()).floor() as i64);
                let passes = if cue.looping && span.via.is_none() { a.min(b)..=a.max(b) } else { 0..=0 };
                let times = passes
                    .take(MOST_KEYS)
                    .flat_map(|pass| own.iter().map(move |key| key + pass as f64 * span.duration_s()));
                let times = times.map(|time_s| span.start_s + (time_s - span.time_at(span.start_s)) / span.speed);
                keys.extend(times.take(MOST_KEYS).filter(|time_s| shown.contains(time_s)));
            }
        }
        keys.sort_by(f64::total_cmp);
        keys.dedup_by(|later, earlier| *later - *earlier < NEAR_S);
        keys
    }
}
