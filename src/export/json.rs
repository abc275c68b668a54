//! JSON as glTF wants it: with no null, and no empty list or object.

use serde_json::{Value, json};

/// The `f64` that is written with the same digits, where a cast would add eight more.
pub(super) fn widened(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// A sum may have overflowed, and JSON has no infinity.
pub(super) fn number(value: f32) -> Value {
    json!(if value.is_nan() { 0.0 } else { widened(value.clamp(f32::MIN, f32::MAX)) })
}

pub(super) fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}

/// Null, which [`object`] leaves out, if they are the default.
pub(super) fn numbers_unless<const N: usize>(values: [f32; N], default: [f32; N]) -> Value {
    if values == default { Value::Null } else { numbers(&values) }
}

/// Whether it is anything but null, false or empty.
pub(super) fn says_something(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    }
}

/// Leaves out the entries that say nothing.
pub(super) fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::from_iter(entries.into_iter().filter(|(_, value)| says_something(value)))
}

/// The `extras` that only rigscope reads.
pub(super) fn own_extras<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    object([("rigscope", object(entries))])
}
