//! What the game knows and its files do not say: the meanings of clip codes, and who borrows clips from whom.

/// By letter, from number 1.
const MEANINGS: &[(&str, &[&str])] = &[
    (
        "C",
        &[
            "kick",
            "pierce",
            "two-handed slash",
            "two-handed blunt",
            "slash",
            "off-hand slash",
            "bash",
            "punch",
            "bow",
            "swimming attack",
            "round kick",
        ],
    ),
    ("D", &["light hit", "heavy hit", "", "drowning", "death"]),
    ("L", &["walk", "run", "running jump", "standing jump", "fall", "crouched walk", "climb", "crouch", "tread water"]),
    ("O", &["fidget"]),
    ("P", &["stand", "sit down", "turn", "side-step", "loot", "swim"]),
    ("S", &["cheer", "disappointment", "wave", "rude gesture"]),
    (
        "T",
        &[
            "",
            "string instrument",
            "wind instrument",
            "spell cast 1",
            "spell cast 2",
            "spell cast 3",
            "flying kick",
            "monk strike 1",
            "monk strike 2",
        ],
    ),
];

/// Each donor and its borrowers.
const DONORS: &[(&str, &str)] = &[
    ("ELM", "HUM BAM ERM HIM DAM HAM BRM FEM GFM SKE ZOM QCM FPM BGM HHM NGM EGM HLM"),
    ("ELF", "HUF BAF ERF HIF DAF HAF BRF FEF GFF ZOF QCF HLF"),
    ("DWM", "HOM GNM RIM CLM KAM COM"),
    ("DWF", "HOF GNF RIF CLF KAF COF"),
    ("OGF", "OGM TRM TRF GRM GRF OKM OKF"),
    ("GIA", "GOL GOM"),
    ("FAF", "PIF"),
    ("DRK", "GRI SPH"),
    ("LIM", "LIF TIG PUM STC"),
    ("SPI", "BET"),
    ("RAT", "SKU ARM"),
    ("IKM", "IKF IKS"),
    ("GNN", "MIN"),
    ("WER", "KOB"),
    ("GOB", "GHU"),
    ("GAR", "IMP GAM"),
    ("FRO", "FRG"),
    ("DRA", "WUR"),
];

/// What players call a clip such as `L01`.
pub(super) fn meaning(clip: &str) -> Option<&'static str> {
    let (letter, number) = (clip.get(..1)?, clip.get(1..3)?.parse::<usize>().ok()?);
    let (_, meanings) = MEANINGS.iter().find(|(group, _)| *group == letter)?;
    meanings.get(number.checked_sub(1)?).copied().or((letter == "S").then_some("emote"))
}

pub(super) fn usual_donor(code: &str) -> Option<&'static str> {
    DONORS.iter().find(|(_, borrowers)| borrowers.split(' ').any(|it| it == code)).map(|(donor, _)| *donor)
}
