//! Writes again what import kept, with this file's indices in it.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::model::{Kept, Link};

/// `own` with the kept entries added. Where both have a key, `own` wins. `index_of` tells where the file has a thing; the
/// item of a list that refers to one that it lacks is left out.
pub(super) fn with_kept(own: Value, kept: &Kept, mut index_of: impl FnMut(&Link) -> Option<usize>) -> Value {
    if kept.json.is_empty() {
        return own;
    }
    let (mut json, mut lost) = (Value::Object(kept.json.clone()), Vec::new());
    for (pointer, link) in &kept.links {
        match (index_of(link), json.pointer_mut(pointer)) {
            (Some(index), Some(place)) => *place = json!(index),
            _ => lost.push(pointer),
        }
    }
    for pointer in lost.into_iter().rev() {
        let mut steps = pointer.rsplitn(3, '/').skip(1);
        if let Some((item, list)) = steps.next().and_then(|it| it.parse::<usize>().ok()).zip(steps.next())
            && let Some(list) = json.pointer_mut(list).and_then(Value::as_array_mut).filter(|list| item < list.len())
        {
            list.remove(item);
        }
    }
    let (Value::Object(mut all), Value::Object(own)) = (json, own) else { unreachable!("both are objects") };
    for (key, value) in own {
        match (all.remove(&key), value) {
            (Some(given), Value::Object(more)) if ["extras", "extensions"].contains(&key.as_str()) => {
                // Extras may be of any type, and only an object has room for more.
                let mut entries = if let Value::Object(entries) = given {
                    entries
                } else {
                    Map::from_iter([("value".into(), given)])
                };
                entries.extend(more);
                all.insert(key, entries.into())
            }
            (_, value) => all.insert(key, value),
        };
    }
    all.into()
}

/// The same for entries that have no indices.
pub(super) fn with_plain(own: Value, kept: &Kept) -> Value {
    with_kept(own, &kept.alone(), |_| None)
}

/// The names of the extensions that are used anywhere in `json`.
pub(super) fn extensions_in(json: &Value, found: &mut BTreeSet<String>) {
    match json {
        Value::Array(items) => items.iter().for_each(|item| extensions_in(item, found)),
        Value::Object(entries) => {
            found.extend(entries.get("extensions").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned());
            entries.iter().filter(|(key, _)| *key != "extras").for_each(|(_, value)| extensions_in(value, found));
        }
        _ => {}
    }
}
