//! Matching the features of new samples with those that are known.

use std::collections::HashSet;

use genefill_core::{Error, Labels, Result};
use serde::{Deserialize, Serialize};

/// What a table's features are called.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Ids {
    /// Nothing, as in a bare matrix. They match by position.
    #[default]
    None,
    /// The numbers that a data frame gives its rows. They match other whole numbers by value, unless
    /// those are as many and not the same; and all else by position.
    RowNumbers(Vec<String>),
    /// Ids of their own.
    Named(Vec<String>),
}

/// How the features of new samples matched the known ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Matches {
    /// Whether ids decided; otherwise positions did.
    pub by_id: bool,
    /// The features on both sides.
    pub matched: usize,
    /// Those of the new samples alone, whose gaps cannot be estimated.
    pub unknown: usize,
    /// The known ones that the new samples lack.
    pub absent: usize,
    /// Those of them that were added.
    pub added: usize,
}

/// For each feature of the new samples, its place among the known ones.
pub(super) struct Matching {
    pub(super) places: Vec<Option<usize>>,
    pub(super) matches: Matches,
}

/// One side of a match.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    /// What messages call it.
    pub(super) name: &'a str,
    pub(super) ids: &'a Ids,
    pub(super) features: usize,
}

impl Ids {
    /// The ids or row numbers as text.
    pub fn texts(&self) -> &[String] {
        match self {
            Self::None => &[],
            Self::RowNumbers(texts) | Self::Named(texts) => texts,
        }
    }

    /// Fails unless there is none, or one for each feature.
    pub(super) fn check(&self, features: usize) -> Result<()> {
        if *self == Self::None { Ok(()) } else { Error::check_count("feature ids", features, self.texts().len()) }
    }

    fn match_by_value(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Named(_), Self::Named(_)) => true,
            (Self::RowNumbers(numbers), Self::Named(ids)) | (Self::Named(ids), Self::RowNumbers(numbers)) => {
                let are_the_same = || HashSet::<&String>::from_iter(numbers) == HashSet::from_iter(ids);
                ids.iter().all(|id| id.parse::<i64>().is_ok()) && (ids.len() != numbers.len() || are_the_same())
            }
            _ => false,
        }
    }
}

impl Matching {
    pub(super) fn of(new: Side<'_>, known: Side<'_>) -> Result<Self> {
        [new, known].iter().try_for_each(|side| side.ids.check(side.features))?;
        let by_id = new.ids.match_by_value(known.ids);
        let places = if by_id {
            let [new, known] =
                [new, known].map(|side| Labels { table: side.name, kind: "feature", ids: side.ids.texts() });
            known.positions_of(&new)?
        } else if new.features == known.features {
            (0..new.features).map(Some).collect()
        } else {
            return Err(Error::Unsuitable(format!(
                "{} has {} features and {} has {}; give both ids, or the same features in the same order",
                new.name, new.features, known.name, known.features
            )));
        };
        let matched = places.iter().flatten().count();
        let matches =
            Matches { by_id, matched, unknown: new.features - matched, absent: known.features - matched, added: 0 };
        Ok(Self { places, matches })
    }
}
