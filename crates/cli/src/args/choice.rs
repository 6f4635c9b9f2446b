//! An option whose value is one of a list.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Parses one of a library's named choices, and lists them in help and completions.
pub fn choice<T: Copy + Send + Sync + 'static>(
    names: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|choice| choice.0))
        .try_map(|name| names.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("not a choice"))
}
