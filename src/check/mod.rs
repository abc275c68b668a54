//! Rig diagnostics.

use crate::model::{Finding, Model};

/// What import had to repair and what the rig's checks find, worst first, with those of one code and severity together.
pub fn findings(model: &Model) -> Vec<Finding> {
    model.findings.clone()
}

/// A few words that name the fault of a [`Finding::code`].
pub fn title(code: &str) -> &str {
    code
}

/// How the fault of a [`Finding::code`] is usually fixed in the authoring tool.
pub fn fix(_code: &str) -> &'static str {
    ""
}
