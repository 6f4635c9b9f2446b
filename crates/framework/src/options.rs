//! The options of the methods, by name.

use std::collections::BTreeMap;
use std::str::FromStr;

use genefill_core::{Error, Result, choose};

/// An option that some methods take. Front ends build their flags and arguments from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MethodOption {
    /// Its name, such as `max-predictors`.
    pub name: &'static str,
    /// A placeholder for its value in help texts.
    pub value: &'static str,
    /// One line on what it does.
    pub help: &'static str,
}

/// Every option of every method.
pub const OPTIONS: &[MethodOption] = &[
    MethodOption { name: "neighbors", value: "K", help: "How many similar features inform each gap" },
    MethodOption { name: "weights", value: "distance|uniform", help: "How the neighbours' values are weighted" },
    MethodOption {
        name: "bandwidth",
        value: "FACTOR",
        help: "The kernel's bandwidth as a multiple of Silverman's rule",
    },
    MethodOption {
        name: "components",
        value: "N|thesis|holdout",
        help: "The number of principal components, or the rule that picks it",
    },
    MethodOption { name: "start", value: "METHOD", help: "The method that makes the starting fill" },
    MethodOption { name: "criterion", value: "aic|bic", help: "The criterion of the stepwise selection" },
    MethodOption { name: "max-predictors", value: "N", help: "How many samples the stepwise selection starts from" },
    MethodOption {
        name: "log-base",
        value: "2|e|10|none",
        help: "The base of the logarithms that the values are; by default, 2 if they look logged",
    },
];

/// Values for [`OPTIONS`], as the user typed them.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Options(BTreeMap<String, String>);

impl Options {
    /// Sets an option. An underscore in `name` counts as a hyphen.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.replace('_', "-"), value.to_string());
    }

    /// The names that were set.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// An option's text, if it was set.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A whole number from 1 up, if the option was set.
    pub(crate) fn count(&self, name: &str) -> Result<Option<usize>> {
        self.parsed(name, "a whole number from 1 up", |&count| count > 0)
    }

    /// A finite number above 0, if the option was set.
    pub(crate) fn positive(&self, name: &str) -> Result<Option<f64>> {
        self.parsed(name, "a number above 0", |&number: &f64| number.is_finite() && number > 0.0)
    }

    /// One of the named `choices`, if the option was set.
    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.text(name).map(|text| choose(name, text, choices)).transpose()
    }

    fn parsed<T: FromStr>(&self, name: &str, expected: &str, valid: impl Fn(&T) -> bool) -> Result<Option<T>> {
        let parse = |text: &str| {
            text.parse().ok().filter(&valid).ok_or_else(|| Error::setting(name, format!("`{text}` is not {expected}")))
        };
        self.text(name).map(parse).transpose()
    }
}
