//! The flags that choose a picture's finish.

use crate::scene::{Quality, View};

const MOST_STOPS: f32 = 10.0;

#[derive(clap::Args)]
pub(super) struct FinishArgs {
    /// Which costly effects to draw
    #[arg(long, value_name = "LEVEL", default_value = "medium")]
    pub quality: Quality,
    /// Brighten the lighting by this many stops, or below 0 darken it
    #[arg(long, value_name = "STOPS", default_value = "0", value_parser = stops, allow_negative_numbers = true)]
    exposure: f32,
}

impl FinishArgs {
    pub fn apply(&self, view: &mut View) {
        (view.quality, view.exposure_stops) = (self.quality, self.exposure);
    }
}

fn stops(text: &str) -> Result<f32, String> {
    let stops = text.parse().ok().filter(|stops: &f32| stops.abs() <= MOST_STOPS);
    stops.ok_or_else(|| format!("expected a number from -{MOST_STOPS} to {MOST_STOPS}"))
}
