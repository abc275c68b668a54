//! Carries a change of recipe into the user's own text, so that its comments, order and spelling stay.
//!
//! Three documents take part: the user's, and our own spellings of the recipe `before` and `after` the change. Wherever
//! those two agree, the user's is not touched.

use std::collections::{HashMap, VecDeque};

use toml_edit::{Array, DocumentMut, Item, Key, RawString, Table, TableLike, Value};

/// Lists whose items we may write in another order or number than the user did, so that `before` is no guide to theirs.
const REGROUPED_LISTS: [&str; 5] = ["attach", "imports", "joints", "hidden", "unmarked"];
/// How many pairs of changed items are compared to tell which became which. Past it, they are paired in order.
const MOST_COMPARED: usize = 100_000;

/// `None` if `text` is not TOML.
pub(super) fn rewrite(text: &str, before: &DocumentMut, after: &DocumentMut) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    update_table(document.as_table_mut(), before.as_table(), after.as_table());
    place_new_sections(document.as_table_mut());
    let written = document.to_string();
    Some(if text.contains("\r\n") { written.replace("\r\n", "\n").replace('\n', "\r\n") } else { written })
}

fn update_table(own: &mut dyn TableLike, before: &dyn TableLike, after: &dyn TableLike) {
    for (key, _) in before.iter().filter(|(key, _)| !after.contains_key(key)) {
        remove_key(own, key);
    }
    for (key, new) in after.iter() {
        let old = before.get(key);
        if old.is_some_and(|old| meaning(old) == meaning(new)) {
            continue;
        }
        match own.get_mut(key) {
            Some(item) if REGROUPED_LISTS.contains(&key) => update_item(item, Some(&item.clone()), new),
            Some(item) => update_item(item, old, new),
            None => {
                own.insert(key, new.clone());
            }
        }
    }
}

/// The comments above it may be about more than it, as those at the top of a file are, so they pass to the next key.
fn remove_key(own: &mut dyn TableLike, key: &str) {
    let lines_above = |key: &Key| key.leaf_decor().prefix().and_then(RawString::as_str).unwrap_or_default().to_owned();
    let comments = own.key(key).map(lines_above).filter(|text| text.contains('#'));
    let next = own.iter().map(|(key, _)| key.to_owned()).skip_while(|other| other != key).nth(1);
    own.remove(key);
    let Some(((mut key, item), comments)) = next.and_then(|next| own.get_key_value_mut(&next)).zip(comments) else {
        return;
    };
    let decor = match item.as_array_of_tables_mut().and_then(|sections| sections.get_mut(0)) {
        Some(section) => section.decor_mut(),
        None => key.leaf_decor_mut(),
    };
    decor.set_prefix(comments + decor.prefix().and_then(RawString::as_str).unwrap_or_default());
}

fn update_item(own: &mut Item, before: Option<&Item>, after: &Item) {
    let old_items = before.and_then(items_of);
    if let Some(((own_items, old), new)) = items_of(own).zip(old_items).zip(items_of(after)) {
        // The two differ in length where an item of the user's was folded into another, as an archive of donors is.
        let old = if old.len() == own_items.len() { old } else { own_items.clone() };
        return set_items(own, update_list(own_items, &old, new));
    }
    if let Some(((own, before), after)) =
        own.as_table_like_mut().zip(before.and_then(Item::as_table_like)).zip(after.as_table_like())
    {
        return update_table(own, before, after);
    }
    *own = match own.as_value() {
        Some(old) => {
            let mut value = as_value(after.clone());
            *value.decor_mut() = old.decor().clone();
            value.into()
        }
        None => after.clone(),
    };
}

/// `own` and `before` have the same items in the same order. Each item of `after` keeps the text of the one it came from.
fn update_list(own: Vec<Item>, before: &[Item], after: Vec<Item>) -> Vec<Item> {
    let sources = find_sources(before, &after);
    let update = |(new, source): (Item, Option<usize>)| {
        let Some(source) = source else { return new };
        let mut item = own[source].clone();
        if meaning(&before[source]) != meaning(&new) {
            update_item(&mut item, Some(&before[source]), &new);
        }
        item
    };
    after.into_iter().zip(sources).map(update).collect()
}

/// For each item of `after`, the one of `before` that it came from: an equal one, else the most alike, else the one
/// that stood in its place.
fn find_sources(before: &[Item], after: &[Item]) -> Vec<Option<usize>> {
    let mut unclaimed: HashMap<String, VecDeque<usize>> = HashMap::new();
    before.iter().enumerate().for_each(|(at, item)| unclaimed.entry(meaning(item)).or_default().push_back(at));
    let mut sources: Vec<Option<usize>> =
        after.iter().map(|item| unclaimed.get_mut(&meaning(item))?.pop_front()).collect();
    let mut is_free = vec![false; before.len()];
    unclaimed.into_values().flatten().for_each(|at| is_free[at] = true);

    let changed: Vec<usize> = (0..after.len()).filter(|&at| sources[at].is_none()).collect();
    let free: Vec<usize> = (0..before.len()).filter(|&at| is_free[at]).collect();
    if changed.len() * free.len() <= MOST_COMPARED {
        let pairs = changed.iter().flat_map(|&new| free.iter().map(move |&old| (new, old)));
        let mut pairs: Vec<_> = pairs.map(|(new, old)| (shared_entries(&before[old], &after[new]), new, old)).collect();
        pairs.sort_by_key(|&(shared, new, old)| (std::cmp::Reverse(shared), new.abs_diff(old)));
        for (_, new, old) in pairs.into_iter().filter(|&(shared, ..)| shared > 0) {
            if sources[new].is_none() && std::mem::take(&mut is_free[old]) {
                sources[new] = Some(old);
            }
        }
    }
    for at in changed {
        let place = at.checked_sub(1).map_or(Some(0), |previous| sources[previous].map(|old| old + 1));
        if sources[at].is_none() {
            sources[at] = place.filter(|&old| is_free.get_mut(old).is_some_and(std::mem::take));
        }
    }
    sources
}

/// How many keys two tables agree on, counting each item that a list under one key has in both.
fn shared_entries(a: &Item, b: &Item) -> usize {
    let Some((a, b)) = a.as_table_like().zip(b.as_table_like()) else { return 0 };
    let meanings = |item: &Item| items_of(item).unwrap_or_else(|| vec![item.clone()]).iter().map(meaning).collect();
    let shared = |(key, own): (&str, &Item)| {
        let [own, theirs]: [std::collections::HashSet<String>; 2] = [meanings(own), meanings(b.get(key)?)];
        Some(own.intersection(&theirs).count())
    };
    a.iter().filter_map(shared).sum()
}

/// A text that is the same for items that say the same, however they are laid out.
fn meaning(item: &Item) -> String {
    if let Some(items) = items_of(item) {
        return format!("{:?}", items.iter().map(meaning).collect::<Vec<String>>());
    }
    match (item.as_table_like(), item.as_value()) {
        (Some(table), _) => table.iter().map(|(key, item)| format!("{key}={};", meaning(item))).collect(),
        (_, Some(Value::String(text))) => format!("{:?}", text.value()),
        (_, Some(Value::Integer(number))) => (*number.value() as f64).to_string(),
        (_, Some(Value::Float(number))) => number.value().to_string(),
        (_, other) => format!("{:?}", other.and_then(Value::as_bool)),
    }
}

/// The items of a list, whether it is in brackets or in `[[sections]]`.
fn items_of(list: &Item) -> Option<Vec<Item>> {
    match list {
        Item::ArrayOfTables(tables) => Some(tables.iter().cloned().map(Item::Table).collect()),
        other => Some(other.as_array()?.iter().cloned().map(Item::Value).collect()),
    }
}

/// The list keeps its form, unless it is in sections and has become empty.
fn set_items(list: &mut Item, items: Vec<Item>) {
    if let Some(array) = list.as_array_mut() {
        let indent = array
            .iter()
            .last()
            .and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'))
            .map(|it| format!("\n{}", it.1));
        array.clear();
        for item in items {
            let mut value = as_value(item);
            let prefix = value.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
            // In a list with a line for each item, a new one gets a line too.
            match &indent {
                Some(indent) if !prefix.contains('\n') => value.decor_mut().set_prefix(indent),
                None if prefix.trim().is_empty() => {
                    value.decor_mut().set_prefix(if array.is_empty() { "" } else { " " })
                }
                _ => {}
            }
            array.push_formatted(value);
        }
    } else if items.is_empty() {
        *list = Value::from(Array::new()).into();
    } else {
        *list = Item::ArrayOfTables(items.into_iter().filter_map(|item| item.into_table().ok()).collect());
        let mut positions = Vec::new();
        for_each_section(list, &mut |table| positions.extend(table.position()));
        positions.sort_unstable();
        // Sections are written in the order of their positions, so those are dealt out again in the list's new order.
        let (mut positions, mut current) = (positions.into_iter().peekable(), None);
        for_each_section(list, &mut |table| {
            current = if table.position().is_some() { positions.next() } else { current.or(positions.peek().copied()) };
            table.set_position(current);
        });
    }
}

/// A kind of section that the user's text lacked goes at its end.
fn place_new_sections(top: &mut Table) {
    let is_new =
        |item: &Item| item.as_array_of_tables().is_some_and(|it| it.iter().all(|table| table.position().is_none()));
    for (_, item) in top.iter_mut().filter(|(_, item)| is_new(item)) {
        for_each_section(item, &mut |table| table.set_position(Some(isize::MAX)));
    }
}

/// Visits the tables with headings of their own in and below `item`, each before those within it.
fn for_each_section(item: &mut Item, visit: &mut impl FnMut(&mut Table)) {
    let tables: Vec<&mut Table> = match item {
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        other => Vec::from_iter(other.as_table_mut()),
    };
    for table in tables {
        visit(table);
        table.iter_mut().for_each(|(_, item)| for_each_section(item, visit));
    }
}

fn as_value(item: Item) -> Value {
    item.into_value().expect("only an item that is absent has no value")
}
