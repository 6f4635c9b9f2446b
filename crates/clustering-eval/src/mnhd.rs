//! The distance between two clusterings.

use std::collections::BTreeMap;

/// The mean normalised Hamming distance of `other` from `reference` (Cao 2008, equations 6.7 and
/// 6.8): 0 if they agree, near 1 if they share little. Both give each feature's cluster.
///
/// Each reference cluster is matched with the cluster that holds most of its features; among
/// equals the smallest, so that the numbering of clusters has no effect. NaN without features.
pub fn mnhd(reference: &[usize], other: &[usize]) -> f64 {
    let mut shared: BTreeMap<usize, BTreeMap<usize, usize>> = BTreeMap::new();
    let mut sizes: BTreeMap<usize, usize> = BTreeMap::new();
    for (&from, &to) in reference.iter().zip(other) {
        *shared.entry(from).or_default().entry(to).or_default() += 1;
        *sizes.entry(to).or_default() += 1;
    }
    let distance = |overlaps: &BTreeMap<usize, usize>| {
        let size: usize = overlaps.values().sum();
        let matches = overlaps.iter().map(|(to, &common)| (common, sizes[to]));
        let (common, matched) = matches.max_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1))).unwrap_or_default();
        (size + matched - 2 * common) as f64 / (size + matched) as f64
    };
    shared.values().map(distance).sum::<f64>() / shared.len() as f64
}
