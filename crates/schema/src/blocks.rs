//! The samples of a table that no vendor's row knows.
//!
//! Columns whose names differ only in their numbers are a family. Families make a block if they name
//! the same quantity, have values of one kind and scale, and agree across features as the others do.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::names::{self, Hint};
use crate::profile::{FEWEST_VALUES, Profile, agreement, median};

/// A table is judged on at most this many evenly spaced rows; a wide one on fewer, down to these, for this many cells.
const MOST_JUDGED_ROWS: usize = 512;
const FEWEST_JUDGED_ROWS: usize = 32;
const JUDGED_CELLS: usize = 1 << 19;

/// A column is compared with this many of a block.
const PROBES: usize = 5;

/// A block agrees across features from this correlation up. A column then agrees with it from the
/// first of these shares of the typical correlation, and disagrees under the second.
const LEAST_AGREEMENT: f64 = 0.7;
const AGREEING_SHARE: f64 = 0.75;
const DISAGREEING_SHARE: f64 = 0.45;

/// A summary lies among the samples' values, or over them, in this share of the rows.
const SUMMARY_SHARE: f64 = 0.9;

/// Beyond this many blocks, each family is one.
const MOST_BLOCKS: usize = 30;

/// A column of numbers: its name, and its values in the [judged rows](judged_step), with NaN for a gap.
#[derive(Debug, Clone, PartialEq)]
pub struct Numbers<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its values.
    pub values: Vec<f64>,
}

/// The sets of columns that may each be the samples, the largest first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choices(pub Vec<Vec<usize>>);

/// Every so many rows are judged, from the first on. It is a power of two, so that a reader can thin
/// out its rows as they come.
pub fn judged_step(rows: usize, columns: usize) -> usize {
    rows.div_ceil((JUDGED_CELLS / columns.max(1)).clamp(FEWEST_JUDGED_ROWS, MOST_JUDGED_ROWS)).next_power_of_two()
}

/// The one block of samples among a table's `columns` of numbers, ascending; empty if all are annotations.
pub fn samples_among(columns: &[Numbers<'_>]) -> Result<Vec<usize>, Choices> {
    let (blank, families): (Vec<Family>, Vec<Family>) =
        families(columns).into_iter().partition(|family| family.profile.count == 0);
    let (mut unnamed, mut hinted): (Vec<Family>, Vec<Family>) =
        families.into_iter().partition(|family| family.hint == Hint::None);
    // Samples may all have a word such as `score` or `mean` in their names.
    if unnamed.iter().all(|family| family.columns.len() < 2) && unnamed.len() < 2 {
        unnamed.extend(hinted.extract_if(.., |family| {
            family.columns.len() > 1 && !names::is_annotation(columns[family.columns[0]].name, false)
        }));
    }
    let mut blocks = Vec::new();
    while !unnamed.is_empty() {
        blocks.push(Block::take(&mut unnamed, columns, blocks.len() < MOST_BLOCKS));
    }
    blocks.sort_by_key(|block| std::cmp::Reverse(block.columns.len()));
    let Some((main, others)) = blocks.split_first() else {
        // The judged rows may hold nothing, or only zeros.
        return Ok(sorted(blank.iter().filter(|family| family.hint == Hint::None).flat_map(|family| &family.columns)));
    };
    let joining = hinted
        .iter()
        .filter(|family| main.takes_despite_name(family))
        .chain(blank.iter().filter(|family| main.takes_blank(family)));
    let samples = sorted(main.columns.iter().chain(joining.flat_map(|family| &family.columns)));

    let rivals: Vec<&Block<'_>> =
        others.iter().filter(|other| other.columns.len() > 1 || main.columns.len() == 1).collect();
    let doubtful: Vec<usize> = others
        .iter()
        .filter(|other| other.columns.len() == 1 && main.may_have(other))
        .map(|other| other.columns[0])
        .collect();
    if rivals.is_empty() && doubtful.is_empty() {
        return Ok(samples);
    }
    let all = sorted(samples.iter().chain(&doubtful).chain(rivals.iter().flat_map(|rival| &rival.columns)));
    let is_one_quantity = rivals.iter().all(|rival| rival.quantity == main.quantity);
    let rivals = rivals.into_iter().map(|rival| sorted(&rival.columns));
    Err(Choices([samples].into_iter().chain(rivals).chain(is_one_quantity.then_some(all)).collect()))
}

fn sorted<'a>(columns: impl IntoIterator<Item = &'a usize>) -> Vec<usize> {
    let mut columns: Vec<usize> = columns.into_iter().copied().collect();
    columns.sort_unstable();
    columns.dedup();
    columns
}

/// Columns whose names differ only in their numbers.
struct Family {
    columns: Vec<usize>,
    quantity: String,
    hint: Hint,
    profile: Profile,
}

fn families(columns: &[Numbers<'_>]) -> Vec<Family> {
    let mut by_stem: HashMap<(String, String), Vec<usize>> = HashMap::new();
    let plain: Vec<String> = columns.iter().map(|column| names::plain(column.name)).collect();
    let parts: Vec<(String, String)> = plain.iter().map(|plain| names::quantity_and_sample(plain)).collect();
    // Such a word may be part of a sample's name, as in `Beta` or `Norm_1`, unless that sample has another quantity.
    let mut first_quantities = HashMap::new();
    let mut quantities = HashSet::new();
    for (quantity, sample) in &parts {
        let first = *first_quantities.entry(sample).or_insert(quantity);
        if first != quantity || sample.is_empty() {
            quantities.extend([first, quantity]);
        }
    }
    for (index, (quantity, _)) in parts.iter().enumerate() {
        let quantity = if quantities.contains(quantity) { quantity.clone() } else { String::new() };
        by_stem.entry((names::stem(&plain[index]), quantity)).or_default().push(index);
    }
    let family = |((_, quantity), members): ((String, String), Vec<usize>)| {
        let profiles =
            members.iter().map(|&column| Profile::of(&columns[column].values)).filter(|profile| profile.count > 0);
        let profile = Profile::typical(&Vec::from_iter(profiles.take(PROBES)));
        Family { hint: names::hint(columns[members[0]].name), columns: members, quantity, profile }
    };
    let mut families: Vec<Family> = by_stem.into_iter().map(family).collect();
    families.sort_by_key(|family| family.columns[0]);
    families
}

/// Columns that are alike.
struct Block<'a> {
    table: &'a [Numbers<'a>],
    columns: Vec<usize>,
    quantity: String,
    profile: Profile,
    probes: Vec<usize>,
    /// The typical correlation with the probes; NaN if the block's columns do not agree, as ratios need not.
    agreement: f64,
    /// How many of the columns have each pattern of name.
    patterns: HashMap<String, usize>,
}

impl<'a> Block<'a> {
    /// Takes a block out of `families`: around their commonest kind if it may `grow`, and else the first.
    fn take(families: &mut Vec<Family>, table: &'a [Numbers<'a>], grow: bool) -> Self {
        let mut kinds: BTreeMap<(&str, bool), Vec<Profile>> = BTreeMap::new();
        for family in families.iter().filter(|_| grow) {
            kinds
                .entry((&family.quantity, family.profile.is_whole))
                .or_default()
                .extend(vec![family.profile; family.columns.len()]);
        }
        let commonest = kinds.into_iter().max_by_key(|kind| kind.1.len());
        let mut members: Vec<Family> =
            match commonest.map(|((quantity, _), profiles)| (quantity.to_owned(), Profile::typical(&profiles))) {
                Some((quantity, typical)) => families
                    .extract_if(.., |family| family.quantity == quantity && typical.admits(&family.profile))
                    .collect(),
                None => Vec::new(),
            };
        let alike = Self::of(&members, table);
        families.extend(members.extract_if(.., |family| {
            alike.share_of_agreement(family.columns[0]) < DISAGREEING_SHARE
                && !alike.is_named_like(family.columns[0], family.columns.len())
        }));
        if members.is_empty() {
            members.extend(families.pop());
        }
        Self::of(&members, table)
    }

    fn of(members: &[Family], table: &'a [Numbers<'a>]) -> Self {
        let columns: Vec<usize> = members.iter().flat_map(|family| &family.columns).copied().collect();
        let mut patterns = HashMap::new();
        columns.iter().for_each(|&column| *patterns.entry(names::pattern(table[column].name)).or_default() += 1);
        let mut block = Self {
            table,
            probes: columns.iter().copied().step_by(columns.len().div_ceil(PROBES).max(1)).collect(),
            columns,
            quantity: members.first().map_or(String::new(), |family| family.quantity.clone()),
            profile: Profile::typical(&Vec::from_iter(members.iter().map(|family| family.profile))),
            agreement: f64::NAN,
            patterns,
        };
        let typical = median(block.probes.iter().map(|&probe| block.agreement_of(probe)));
        if typical >= LEAST_AGREEMENT && !block.profile.is_signed() {
            block.agreement = typical;
        }
        block
    }

    /// A column's best correlation with a probe.
    fn agreement_of(&self, column: usize) -> f64 {
        let others = self.probes.iter().filter(|&&probe| probe != column);
        others.map(|&probe| agreement(&self.table[probe].values, &self.table[column].values)).fold(f64::NAN, f64::max)
    }

    /// That over the typical one; NaN if either is unknown.
    fn share_of_agreement(&self, column: usize) -> f64 {
        if self.agreement.is_nan() { f64::NAN } else { self.agreement_of(column) / self.agreement }
    }

    /// Whether a name has numbers in the places where others have them, beside `own` columns of its family.
    fn is_named_like(&self, column: usize, own: usize) -> bool {
        let pattern = names::pattern(self.table[column].name);
        pattern.contains('#') && self.patterns.get(&pattern).is_some_and(|&count| count > own)
    }

    /// Whether a lone column outside the block may be a sample all the same.
    fn may_have(&self, other: &Self) -> bool {
        let column = other.columns[0];
        let is_like_in_kind = self.profile.has_fractions == other.profile.has_fractions;
        let follows =
            is_like_in_kind && self.share_of_agreement(column) >= AGREEING_SHARE && other.quantity == self.quantity;
        (self.profile.admits(&other.profile) || follows || self.is_named_like(column, 0))
            && !self.is_summed_up_by(column, true)
    }

    /// A well-known name counts only where the values are unlike the samples'.
    fn takes_despite_name(&self, family: &Family) -> bool {
        let column = family.columns[0];
        if family.profile.count.min(self.profile.count) < FEWEST_VALUES {
            return family.hint != Hint::Statistic
                && !names::is_annotation(self.table[column].name, false)
                && self.is_named_like(column, 0);
        }
        let share = self.share_of_agreement(column);
        let is_alike =
            self.profile.admits(&family.profile) && self.profile.has_fractions == family.profile.has_fractions;
        is_alike
            && match family.hint {
                Hint::Statistic => share >= AGREEING_SHARE,
                Hint::Summary => (share.is_nan() || share >= AGREEING_SHARE) && !self.is_summed_up_by(column, false),
                Hint::Annotation | Hint::None => {
                    share >= AGREEING_SHARE
                        || (share.is_nan()
                            && family.profile.has_fractions
                            && family.profile.is_signed() == self.profile.is_signed())
                }
            }
    }

    /// Whether a column lies over the block's values, as a sum does; or among them, unless `only_over`.
    fn is_summed_up_by(&self, column: usize, only_over: bool) -> bool {
        let (mut rows, mut among, mut over) = (0.0, 0.0, 0.0);
        for (row, &value) in self.table[column].values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
            let values = || self.columns.iter().map(|&column| self.table[column].values[row]);
            let (least, most) = (values().fold(f64::NAN, f64::min), values().fold(f64::NAN, f64::max));
            rows += f64::from(!least.is_nan());
            among += f64::from((least..=most).contains(&value));
            over += f64::from(value >= most);
        }
        let is_named_as_sum =
            self.columns.iter().all(|&other| self.table[other].name.contains(self.table[column].name));
        if only_over {
            is_named_as_sum && over >= SUMMARY_SHARE * rows
        } else {
            f64::max(among, over) >= SUMMARY_SHARE * rows
        }
    }

    /// A column without values is a sample only if its name belongs to the block.
    fn takes_blank(&self, family: &Family) -> bool {
        let name = self.table[family.columns[0]].name;
        let words = |name: &str| HashSet::<String>::from_iter(names::plain(name).split(' ').map(str::to_owned));
        let shared = self
            .probes
            .iter()
            .map(|&probe| words(self.table[probe].name))
            .reduce(|a, b| &a & &b)
            .filter(|_| self.probes.len() > 1);
        let has_shared_words = shared.is_some_and(|shared| !shared.is_empty() && shared.is_subset(&words(name)));
        family.hint == Hint::None
            && family.quantity == self.quantity
            && (has_shared_words || self.patterns.contains_key(&names::pattern(name)))
    }
}
