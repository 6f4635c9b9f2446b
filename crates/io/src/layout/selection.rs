//! The user's choice of data columns.

use std::ops::RangeInclusive;

use regex::Regex;

use crate::error::excerpt;
use crate::{Error, Result};

/// The columns that `lists` name, in ascending order.
pub(super) fn select(lists: &[String], names: &[String]) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for list in lists {
        // A name or a pattern may hold a comma itself.
        match resolve(list, names) {
            Some(found) => columns.extend(found),
            None => {
                for item in list.split(',').map(str::trim) {
                    columns.extend(resolve(item, names).ok_or_else(|| no_match(item, names))?);
                }
            }
        }
    }
    columns.sort_unstable();
    columns.dedup();
    Ok(columns)
}

/// A value of `--columns` that selects exactly these `columns`: a pattern if their names share their
/// ends, and otherwise their positions.
pub(crate) fn option_for(columns: &[usize], names: &[String]) -> String {
    let letters: Vec<Vec<char>> = columns.iter().map(|&column| names[column].chars().collect()).collect();
    let shared = |at: &dyn Fn(&[char], usize) -> Option<char>| {
        let same =
            |index| at(&letters[0], index).filter(|&letter| letters.iter().all(|name| at(name, index) == Some(letter)));
        Vec::from_iter((0..).map_while(same))
    };
    let start: String = shared(&|name, index| name.get(index).copied()).into_iter().collect();
    let end: String = shared(&|name, index| name.iter().rev().nth(index).copied()).into_iter().rev().collect();
    let pattern = format!("{start}*{end}");
    if !pattern.contains(['\'', ',']) && resolve(&pattern, names).is_some_and(|found| found == columns) {
        return format!("'{pattern}'");
    }
    let ranges = columns.chunk_by(|a, b| a + 1 == *b).map(|run| {
        let (first, last) = (run[0] + 1, run[run.len() - 1] + 1);
        // A column may be named like a position.
        [first.to_string(), format!("{first}-{last}"), format!("{first}..{last}")]
            .into_iter()
            .find(|item| resolve(item, names).is_some_and(|found| found == run))
            .unwrap_or_default()
    });
    Vec::from_iter(ranges).join(",")
}

fn no_match(item: &str, names: &[String]) -> Error {
    let shown: Vec<String> = names.iter().take(8).map(|name| excerpt(name)).collect();
    let more = if names.len() > shown.len() { ", …" } else { "" };
    Error::option(format!(
        "--columns: `{item}` matches none of the {} columns ({}{more})",
        names.len(),
        shown.join(", ")
    ))
}

/// Reads `item` as a name, else a position, else a range, else a pattern.
fn resolve(item: &str, names: &[String]) -> Option<Vec<usize>> {
    let those = |matches: &dyn Fn(&str) -> bool| {
        let found: Vec<usize> = (0..names.len()).filter(|&column| matches(&names[column])).collect();
        (!found.is_empty()).then_some(found)
    };
    those(&|name| name == item && !name.is_empty())
        .or_else(|| position(item, names).map(|column| vec![column]))
        .or_else(|| range(item, names).map(Iterator::collect))
        .or_else(|| pattern(item).and_then(|pattern| those(&|name| pattern.is_match(name))))
}

fn position(text: &str, names: &[String]) -> Option<usize> {
    text.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < names.len())
}

fn range(item: &str, names: &[String]) -> Option<RangeInclusive<usize>> {
    let named = |text: &str| names.iter().position(|name| name == text);
    [":", "..", "-"].into_iter().flat_map(|mark| item.match_indices(mark)).find_map(|(at, mark)| {
        let (first, last) = (item[..at].trim(), item[at + mark.len()..].trim());
        let between = |find: &dyn Fn(&str) -> Option<usize>| {
            let last = if last.is_empty() { names.len().checked_sub(1) } else { find(last) };
            Some(find(first)?..=last?).filter(|range| !first.is_empty() && !range.is_empty())
        };
        between(&|text| position(text, names)).or_else(|| between(&named))
    })
}

/// A regular expression if it has syntax that only those have, else a shell pattern.
fn pattern(item: &str) -> Option<Regex> {
    if item.contains(['^', '$', '\\', '|', '[', '+']) || item.contains(".*") {
        Regex::new(item).ok()
    } else if item.contains(['*', '?']) {
        Regex::new(&format!("^{}$", regex::escape(item).replace(r"\*", ".*").replace(r"\?", "."))).ok()
    } else {
        None
    }
}
