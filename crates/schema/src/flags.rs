//! Rows that a search engine flags as decoys or contaminants.

use crate::names::plain;

/// MaxQuant's flag columns, which hold `+`, and Proteome Discoverer's `Contaminant`, which holds `True`.
const FLAG_COLUMNS: [&str; 5] = ["reverse", "decoy", "potential contaminant", "contaminant", "only identified by site"];

/// Id prefixes of MaxQuant (`REV__`, `CON__`) and of FragPipe (`rev_`, `contam_`).
const FLAG_PREFIXES: [&str; 4] = ["REV__", "CON__", "rev_", "contam_"];

/// The ascending indices of the flagged rows, given the named id column and then the text annotations.
pub fn find_flagged_rows(columns: &[(String, Vec<String>)]) -> Vec<usize> {
    let Some((_, ids)) = columns.first() else { return Vec::new() };
    let flag_columns: Vec<&Vec<String>> = columns
        .iter()
        .filter(|(name, _)| FLAG_COLUMNS.contains(&plain(name).as_str()))
        .map(|column| &column.1)
        .collect();
    let is_flag = |cell: &String| cell == "+" || cell.eq_ignore_ascii_case("true");
    let is_flagged = |&row: &usize| {
        FLAG_PREFIXES.iter().any(|prefix| ids[row].starts_with(prefix))
            || flag_columns.iter().any(|cells| cells.get(row).is_some_and(is_flag))
    };
    (0..ids.len()).filter(is_flagged).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flag_columns_and_id_prefixes_both_flag_rows() {
        let column = |name: &str, cells: [&str; 4]| (name.to_owned(), cells.map(String::from).to_vec());
        let columns = [
            column("Protein IDs", ["P1", "REV__P2", "P3", "REV1"]),
            column("Strand", ["+", "+", "+", "+"]),
            column("Potential.contaminant", ["", "", "+", ""]),
        ];
        assert_eq!(find_flagged_rows(&columns), [1, 2]);
    }
}
