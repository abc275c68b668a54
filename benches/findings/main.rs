//! How far findings can be trusted: `cargo bench --bench findings [-- [--only KIND] [--seed N] [--list] FILE|DIR...]`.
//!
//! It counts the files that get a warning, then plants each kind of fault in those that get none, and counts how often a
//! warning or an error leads to it. With no file, it takes the sample. `--list` names each warning and each miss.

mod dice;
mod faults;
mod meshes;
mod motion;

use std::path::{Path, PathBuf};

use dice::Dice;
use faults::{KINDS, Patient};
use rayon::prelude::*;
use rigscope::check::findings;
use rigscope::import::{self, Builder};
use rigscope::model::{Finding, Model, Severity};

/// About how many faults of each kind are planted in all.
const TRIALS: usize = 400;
/// A fault that would not show is drawn again, this often at most.
const DRAWS: usize = 20;

fn main() {
    let (mut args, mut paths) = (std::env::args().skip(1), Vec::new());
    let (mut only, mut seed, mut lists) = (None, 1, false);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--only" => only = args.next(),
            "--seed" => seed = args.next().and_then(|it| it.parse().ok()).expect("--seed takes a number"),
            "--list" => lists = true,
            "--bench" => {}
            _ => gather(Path::new(&arg), &mut paths),
        }
    }
    paths.extend(paths.is_empty().then(|| PathBuf::from("assets/sample.glb")));
    paths.sort();

    let read = |path: PathBuf| {
        let model = import::open(&path).inspect_err(|error| eprintln!("left out: {error}")).ok()?;
        Some((path, alarms(&model), model))
    };
    let (healthy, warned): (Vec<_>, Vec<_>) = paths.into_par_iter().filter_map(read).partition(|it| it.1.is_empty());
    for (path, found, _) in warned.iter().filter(|_| lists) {
        found.iter().for_each(|it| println!("warned  {}  {}: {}", it.code, path.display(), it.message));
    }
    println!("{}  files have a warning or an error", rate(warned.len(), warned.len() + healthy.len()));

    let patients: Vec<Patient> = healthy.into_iter().map(|(path, _, model)| Patient::new(path, model)).collect();
    for (name, plant) in KINDS.iter().filter(|kind| only.as_ref().is_none_or(|only| kind.0.contains(only))) {
        let trial = |index: usize| {
            let (patient, mut dice) = (&patients[index % patients.len()], Dice::new(seed, index));
            let (model, fault) = (0..DRAWS).find_map(|_| {
                let mut builder = Builder::from(patient.model.clone());
                let fault = plant(patient, &mut builder, &mut dice)?;
                let model = builder.build().expect("a planted fault leaves the model valid");
                (fault.shows)(patient, &model).then_some((model, fault))
            })?;
            let is_found = alarms(&model).iter().any(|it| it.code == fault.code && (fault.is_at)(&it.place));
            if lists && !is_found {
                println!("missed  {name}  {}: {}", patient.path.display(), fault.description);
            }
            Some(is_found)
        };
        let trials = if patients.is_empty() { 0 } else { TRIALS.next_multiple_of(patients.len()) };
        report(name, (0..trials).into_par_iter().filter_map(trial).collect());
    }
    #[cfg(feature = "app")]
    if only.is_none_or(|only| "another skeleton".contains(&only)) {
        report("another skeleton", faults::other_skeletons(&patients, TRIALS, seed, lists));
    }
}

fn gather(path: &Path, paths: &mut Vec<PathBuf>) {
    match path.read_dir() {
        Ok(entries) => entries.flatten().for_each(|entry| gather(&entry.path(), paths)),
        Err(_) => {
            let extension = path.extension().unwrap_or_default();
            paths.extend(
                import::EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)).then(|| path.to_owned()),
            );
        }
    }
}

/// Packs keep their textures in all sorts of places, so a missing one is not counted.
fn alarms(model: &Model) -> Vec<Finding> {
    findings(model).into_iter().filter(|it| it.severity > Severity::Note && it.code != "missing-texture").collect()
}

fn report(name: &str, outcomes: Vec<bool>) {
    println!("{}  found: {name}", rate(outcomes.iter().filter(|&&is_found| is_found).count(), outcomes.len()));
}

fn rate(count: usize, total: usize) -> String {
    format!("{count:4} of {total:4}  {:5.1}%", 100.0 * count as f64 / total.max(1) as f64)
}
