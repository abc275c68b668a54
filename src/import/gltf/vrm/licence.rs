//! Who made an avatar and what they allow, in the file's own words.

use serde_json::Value;

use super::{Vrm, items};

/// Each title, with its key in VRM 0 and in VRM 1. The misspellings are VRM 0's.
const FIELDS: [(&str, &str, &str); 19] = [
    ("Name", "title", "name"),
    ("Version", "version", "version"),
    ("Authors", "author", "authors"),
    ("Copyright", "", "copyrightInformation"),
    ("Contact", "contactInformation", "contactInformation"),
    ("Based on", "reference", "references"),
    ("Licence", "licenseName", "licenseUrl"),
    ("Who may wear it", "allowedUserName", "avatarPermission"),
    ("Commercial use", "commercialUssageName", "commercialUsage"),
    ("Violent use", "violentUssageName", "allowExcessivelyViolentUsage"),
    ("Sexual use", "sexualUssageName", "allowExcessivelySexualUsage"),
    ("Political or religious use", "", "allowPoliticalOrReligiousUsage"),
    ("Hateful use", "", "allowAntisocialOrHateUsage"),
    ("Credit", "", "creditNotation"),
    ("Redistribution", "", "allowRedistribution"),
    ("Modification", "", "modification"),
    ("Third-party licences", "", "thirdPartyLicenses"),
    ("Further permissions", "otherPermissionUrl", ""),
    ("Further terms", "otherLicenseUrl", "otherLicenseUrl"),
];

impl Vrm<'_> {
    pub(super) fn licence(&self) -> Vec<(&'static str, String)> {
        let stated = |(title, old_key, new_key): (&'static str, &str, &str)| {
            let is_old = self.new.is_null();
            let text = match if is_old { &self.old["meta"][old_key] } else { &self.new["meta"][new_key] } {
                Value::String(text) => text.clone(),
                Value::Bool(true) => "allowed".to_owned(),
                Value::Null if !is_old => strictest(new_key).to_owned(),
                Value::Bool(false) => "not allowed".to_owned(),
                list => Vec::from_iter(items(list).filter_map(Value::as_str)).join(", "),
            };
            (!text.is_empty()).then_some((title, text))
        };
        FIELDS.into_iter().filter_map(stated).collect()
    }
}

/// What VRM 1 means by a permission that is left out.
fn strictest(key: &str) -> &'static str {
    match key {
        "avatarPermission" => "onlyAuthor",
        "commercialUsage" => "personalNonProfit",
        "creditNotation" => "required",
        "modification" => "prohibited",
        _ if key.starts_with("allow") => "not allowed",
        _ => "",
    }
}
