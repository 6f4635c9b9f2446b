//! Options whose value is one of a few names.

use crate::{Error, Result};

/// The choice that `text` names, or an error about the option `name`.
pub fn choose<T: Copy>(name: &str, text: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Error::setting(name, format!("`{text}` is not one of {}", names.join(", ")))
    })
}
