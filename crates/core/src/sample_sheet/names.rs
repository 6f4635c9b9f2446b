//! Matches a matrix's sample names to the cells of one column of a sheet.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

/// Only this many words at the end of a name are compared, which bounds the number of its substrings.
const MAX_WORD_COUNT: usize = 40;

/// The extensions of instrument and array files, which either side may omit.
const EXTENSIONS: [&str; 11] = ["raw", "d", "wiff", "wiff2", "mzml", "mzxml", "dia", "htrms", "cel", "idat", "gz"];

/// An unmatched row within this edit distance of a sample's name may be a typing error for it.
const MAX_TYPO_DISTANCE: usize = 2;

/// What one sample matches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Match {
    /// No row, one row, or the rows that tie.
    pub(super) rows: Vec<usize>,
    /// Whether the names are equal, apart from letter case, punctuation, directory and extension.
    pub(super) is_whole: bool,
    /// The number of characters that matched.
    pub(super) length: usize,
}

/// A matrix's sample names, split into words.
pub(super) struct SampleNames<'a> {
    names: &'a [String],
    words: Vec<Vec<String>>,
    /// How many words all names share at their start, and at their end, such as `LFQ intensity`.
    shared_counts: (usize, usize),
}

/// The lower-case words of a name, without its directory, its extension, Spectronaut's `[1] `, or the
/// `X` that R's `make.names` puts before a digit.
fn split_words(name: &str) -> Vec<String> {
    let has_index =
        |(index, _): &(&str, &str)| index.strip_prefix('[').is_some_and(|index| index.parse::<u32>().is_ok());
    let name = name.split_once("] ").filter(has_index).map_or(name, |parts| parts.1);
    let is_path = name.contains('\\') || name.starts_with(['/', '.', '~']) || name.matches('/').count() > 1;
    let name = name.rsplit(['/', '\\']).find(|part| is_path && !part.is_empty()).unwrap_or(name);
    let name =
        name.strip_prefix('X').filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit())).unwrap_or(name);
    let mut name = name.nfkc().collect::<String>().to_lowercase();
    while let Some((stem, _)) = name.rsplit_once('.').filter(|parts| EXTENSIONS.contains(&parts.1)) {
        name.truncate(stem.len());
    }
    let words: Vec<&str> =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words[words.len().saturating_sub(MAX_WORD_COUNT)..].iter().map(|&word| word.to_owned()).collect()
}

fn list_spans(word_count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..word_count).flat_map(move |start| (start + 1..=word_count).map(move |end| start..end))
}

impl<'a> SampleNames<'a> {
    pub(super) fn new(names: &'a [String]) -> Self {
        let words: Vec<Vec<String>> = names.iter().map(|name| split_words(name)).collect();
        // Every name keeps a word of its own.
        let max_count = words.iter().map(Vec::len).min().unwrap_or(0).saturating_sub(1);
        let count_shared = |max_count: usize, get_word: fn(&[String], usize) -> &String| {
            let is_shared = |&index: &usize| words.iter().all(|own| get_word(own, index) == get_word(&words[0], index));
            (0..max_count).take_while(is_shared).count()
        };
        let prefix_count = count_shared(max_count, |words, index| &words[index]);
        let suffix_count = count_shared(max_count - prefix_count, |words, index| &words[words.len() - 1 - index]);
        Self { names, words, shared_counts: (prefix_count, suffix_count) }
    }

    /// The words that tell a sample from the others.
    fn get_distinctive_span(&self, sample: usize) -> Range<usize> {
        self.shared_counts.0..self.words[sample].len() - self.shared_counts.1
    }

    /// Matches each sample to these `cells`: exactly, then by equal words, and then, if `allows_partial`,
    /// by the words that one name contains of the other.
    pub(super) fn match_cells(&self, cells: &[String], allows_partial: bool) -> Vec<Match> {
        let cell_words: Vec<Vec<String>> = cells.iter().map(|cell| split_words(cell)).collect();
        let mut rows_by_cell: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut rows_by_words: HashMap<&[String], Vec<usize>> = HashMap::new();
        for (row, (cell, words)) in cells.iter().zip(&cell_words).enumerate().filter(|(_, (cell, _))| !cell.is_empty())
        {
            rows_by_cell.entry(cell).or_default().push(row);
            rows_by_words.entry(words).or_default().push(row);
        }
        let mut matches = Vec::new();
        let mut partial_spans = Vec::new();
        for (sample, (name, words)) in self.names.iter().zip(&self.words).enumerate() {
            if let Some(rows) = rows_by_cell.get(name.trim()).or_else(|| rows_by_words.get(&words[..])) {
                matches.push(Match { rows: rows.clone(), is_whole: true, length: name.len() });
                continue;
            }
            let spans = if allows_partial { self.find_maximal_spans(sample, &rows_by_words) } else { Vec::new() };
            let mut rows: Vec<usize> =
                spans.iter().flat_map(|span| &rows_by_words[&words[span.clone()]]).copied().collect();
            rows.sort_unstable();
            rows.dedup();
            break_tie_by_punctuation(&mut rows, name, cells);
            let length = spans.first().map_or(0, |span| words[span.clone()].concat().len());
            matches.push(Match { rows, is_whole: false, length });
            partial_spans.extend(spans.into_iter().next().map(|span| (sample, span)));
        }
        if allows_partial && matches.iter().all(|found| found.rows.is_empty()) {
            return self.match_within_cells(&cell_words);
        }
        self.add_near_misses(&mut matches, &partial_spans, &cell_words);
        matches
    }

    /// The spans of a sample's words that name a row, overlap its distinctive words, and lie within no other such span.
    fn find_maximal_spans(&self, sample: usize, rows_by_words: &HashMap<&[String], Vec<usize>>) -> Vec<Range<usize>> {
        let (words, distinctive) = (&self.words[sample], self.get_distinctive_span(sample));
        let spans: Vec<Range<usize>> = list_spans(words.len())
            .filter(|span| span.start < distinctive.end && distinctive.start < span.end)
            .filter(|span| rows_by_words.contains_key(&words[span.clone()]))
            .collect();
        let is_contained = |span: &Range<usize>| {
            spans.iter().any(|other| other != span && other.start <= span.start && span.end <= other.end)
        };
        spans.iter().filter(|span| !is_contained(span)).cloned().collect()
    }

    /// Matches each sample to the cells that contain its distinctive words, as a raw file's name contains an
    /// experiment's.
    fn match_within_cells(&self, cell_words: &[Vec<String>]) -> Vec<Match> {
        let get_key = |sample: usize| &self.words[sample][self.get_distinctive_span(sample)];
        // A bare number occurs in too many names by chance.
        let is_specific = |key: &&[String]| key.len() > 1 || key.concat().parse::<u64>().is_err();
        let mut rows_by_key: HashMap<&[String], Vec<usize>> =
            (0..self.names.len()).map(get_key).filter(is_specific).map(|key| (key, Vec::new())).collect();
        for (row, words) in cell_words.iter().enumerate() {
            for span in list_spans(words.len()) {
                if let Some(rows) = rows_by_key.get_mut(&words[span]).filter(|rows| rows.last() != Some(&row)) {
                    rows.push(row);
                }
            }
        }
        let create_match = |key: &[String]| {
            let rows = rows_by_key.get(key).cloned().unwrap_or_default();
            Match { length: if rows.is_empty() { 0 } else { key.concat().len() }, rows, is_whole: false }
        };
        (0..self.names.len()).map(get_key).map(create_match).collect()
    }

    /// Adds to a partial match each unmatched row that is nearer to the sample's name, and within a typing error of it.
    fn add_near_misses(&self, matches: &mut [Match], spans: &[(usize, Range<usize>)], cell_words: &[Vec<String>]) {
        let matched_rows: HashSet<usize> = matches.iter().flat_map(|found| &found.rows).copied().collect();
        let unmatched: Vec<(usize, String)> = (0..cell_words.len())
            .filter(|row| !matched_rows.contains(row))
            .map(|row| (row, cell_words[row].join(" ")))
            .collect();
        for (sample, span) in spans {
            let (words, distinctive) = (&self.words[*sample], self.get_distinctive_span(*sample));
            let name = words[span.start.min(distinctive.start)..span.end.max(distinctive.end)].join(" ");
            let own_distance = name.len() - words[span.clone()].join(" ").len();
            let is_near = |cell: &String| {
                own_distance > 0
                    && cell.len().abs_diff(name.len()) <= MAX_TYPO_DISTANCE
                    && strsim::osa_distance(cell, &name) <= MAX_TYPO_DISTANCE.min(own_distance - 1)
            };
            matches[*sample].rows.extend(unmatched.iter().filter(|(_, cell)| is_near(cell)).map(|(row, _)| row));
        }
    }
}

/// Among `rows` whose words are equal, such as `CD4+` and `CD4-`, keeps those that `name` contains as typed.
fn break_tie_by_punctuation(rows: &mut Vec<usize>, name: &str, cells: &[String]) {
    let has_equal_words =
        rows.len() > 1 && rows.iter().all(|&row| split_words(&cells[row]) == split_words(&cells[rows[0]]));
    if has_equal_words && rows.iter().any(|&row| name.contains(&cells[row])) {
        rows.retain(|&row| name.contains(&cells[row]));
    }
}
