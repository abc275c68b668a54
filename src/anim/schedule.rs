//! Lays a layer's cues end to end as spans: waits are waited out and transitions put in.

use std::sync::Arc;

use super::budget::spend_span;
use super::source::Tree;
use super::span::Span;
use super::{Cue, Ease, Error, Layer, Setup, Source, Transition, Wait};
use crate::model::{Budget, Model};

/// A span's time is kept known for this long after it has faded out, since steps of travel reach a little past that.
const AFTERLIFE_S: f64 = 1.0;

/// A call for one of the layer's cues: the cue's own, or a switch's.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub cue: usize,
    pub switch: Option<usize>,
    pub at_s: f64,
    pub fade_s: f64,
    pub ease: Ease,
    pub wait: Option<&'a Wait>,
}

pub(super) struct Scheduler<'a> {
    pub model: &'a Model,
    pub setup: &'a Setup,
    pub layer: &'a Layer,
    /// The source of each cue.
    pub trees: &'a [Arc<Tree>],
    /// In order of their starts.
    pub spans: &'a mut Vec<Span>,
    pub budget: &'a Budget,
}

impl Scheduler<'_> {
    /// Works out again all that keys from `from_s` on could change, and states up to `horizon_s`. Returns whether those
    /// switch again after that.
    pub fn run(&mut self, from_s: f64, horizon_s: f64) -> Result<bool, Error> {
        self.spans.truncate(self.spans.partition_point(|span| span.start_s < from_s));
        while self.spans.pop_if(|span| span.via.is_some()).is_some() {}
        let kept = self.spans.len();
        for (span, _) in with_ends(self.spans).take_while(|&(_, end_s)| end_s >= from_s) {
            span.clock.iter_mut().for_each(|clock| clock.forget_after(from_s));
        }
        let goes_on = if self.layer.states.is_empty() {
            self.place_cues().and(Ok(false))
        } else {
            self.follow_switches(from_s, horizon_s)
        }?;

        let new_count = self.spans.len().saturating_sub(kept);
        let open = with_ends(self.spans).enumerate().take_while(|&(at, (_, end_s))| at <= new_count || end_s >= from_s);
        for (_, (span, end_s)) in open {
            span.reach(&self.setup.parameters, end_s, self.budget)?;
        }
        Ok(goes_on)
    }

    /// Gives spans to the cues that come after the last one that has a span.
    fn place_cues(&mut self) -> Result<(), Error> {
        let cues = &self.layer.cues;
        let mut order: Vec<usize> = (0..cues.len()).collect();
        order.sort_by(|&a, &b| cues[a].at_s.total_cmp(&cues[b].at_s));
        let last_placed = self.spans.last().and_then(|span| order.iter().position(|&cue| cue == span.cue));
        order[last_placed.map_or(0, |at| at + 1)..].iter().try_for_each(|&cue| {
            let Cue { at_s, fade_s, ease, ref wait, .. } = cues[cue];
            let call = Call { cue, switch: None, at_s, fade_s, ease, wait: wait.as_ref() };
            let start_s = self.start_of(call)?;
            self.place(call, start_s)
        })
    }

    /// How many of the spans a call leaves. One that asks to wait queues behind those still to start, and any other replaces them.
    fn left_by(&self, call: Call<'_>) -> usize {
        match call.wait {
            Some(Wait::End | Wait::Marker(_)) => self.spans.len(),
            _ => self.spans.partition_point(|span| span.start_s <= call.at_s),
        }
    }

    pub fn start_of(&mut self, call: Call<'_>) -> Result<f64, Error> {
        let left = self.left_by(call);
        let Some(playing) = self.spans[..left].last_mut() else { return Ok(call.at_s) };
        let awaited_s = playing.wait_out(call.wait, call.at_s, &self.setup.parameters, self.budget)?;
        Ok(awaited_s.unwrap_or(call.at_s.max(playing.start_s)))
    }

    pub fn place(&mut self, call: Call<'_>, start_s: f64) -> Result<(), Error> {
        self.spans.truncate(self.left_by(call));
        spend_span(self.budget, self.setup, self.spans, start_s)?;
        let (setup, cues, Call { switch, ease, .. }) = (self.setup, &self.layer.cues, call);
        let span = |cue: &Cue, tree: Arc<Tree>, start_s: f64, fade_s: f64| {
            let mut span = Span::new(setup, call.cue, cue, tree, start_s);
            (span.switch, span.fade_s, span.ease) = (switch, fade_s, ease);
            span
        };
        let (own, tree) = (&cues[call.cue], self.trees[call.cue].clone());
        let row =
            self.spans.last().and_then(|last| transition(&setup.transitions, &cues[last.cue].source, &own.source));
        let Some(&Transition { via: clip, fade_s, .. }) = row else {
            self.spans.push(span(own, tree, start_s, call.fade_s));
            return Ok(());
        };
        let once = Cue { looping: false, ..Cue::new(clip, start_s, fade_s) };
        let mut via = span(&once, Arc::new(Tree::new(self.model, setup, &once.source, false)), start_s, fade_s);
        self.budget.spend("transitions times markers", 8 + via.tree.marks.len(), 128)?;
        via.via = Some(clip);
        let blend_out_s = via.wait_out(None, start_s, &[], self.budget)?;
        let end_s = via.wait_out(Some(&Wait::End), start_s, &[], self.budget)?;
        let leave_s = blend_out_s.or(end_s.map(|end_s| end_s - fade_s)).unwrap_or(start_s);
        self.spans.extend([via, span(own, tree, leave_s.max(start_s), fade_s)]);
        Ok(())
    }
}

/// From the last to the first, each with the time after which nothing asks about it.
fn with_ends(spans: &mut [Span]) -> impl Iterator<Item = (&mut Span, f64)> {
    spans.iter_mut().rev().scan(f64::INFINITY, |gone_s, span| {
        let own_s = std::mem::replace(gone_s, gone_s.min(span.start_s + span.fade_s));
        Some((span, own_s + AFTERLIFE_S))
    })
}

fn transition<'a>(table: &'a [Transition], from: &Source, to: &Source) -> Option<&'a Transition> {
    let matches = |row: &&Transition| {
        [(row.from, from), (row.to, to)].into_iter().all(|(wanted, source)| match wanted {
            Some(_) => wanted == source.as_clip(),
            None => from != to && source.as_clip() != Some(row.via),
        })
    };
    table.iter().filter(matches).min_by_key(|row| u8::from(row.from.is_none()) + u8::from(row.to.is_none()))
}
