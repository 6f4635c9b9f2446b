//! Files of many chunks, whole and in blocks.

use genefill_core::{Context, Matrix, RowSource};
use genefill_io::OutputFormat::{Parquet, Same, Tsv};
use genefill_io::{Input, ReadOptions, Spool, Target};

use crate::{GAP, gzip, read, text, written};

fn is_gap(row: usize, column: usize) -> bool {
    (row * 7 + column * 3).is_multiple_of(11)
}

/// A file whose cell holds its own position, with line breaks inside quotes and blank lines between rows.
fn file(rows: usize, columns: usize, filled: bool) -> String {
    let cell = |row, column| {
        if is_gap(row, column) && !filled { ",".to_owned() } else { format!(",{}", row * columns + column) }
    };
    let line = |row| {
        let blank = if row % 997 == 0 { "\n" } else { "" };
        format!("g{row},\"two\nlines\"{}\n{blank}", (0..columns).map(|column| cell(row, column)).collect::<String>())
    };
    let names: String = (0..columns).map(|column| format!(",s{column}")).collect();
    format!("id,about{names}\n{}", (0..rows).map(line).collect::<String>())
}

fn positions(block: &Matrix, first_row: usize) -> Vec<f64> {
    block.gaps().cells().map(|(row, column)| ((first_row + row) * block.samples() + column) as f64).collect()
}

#[test]
fn tall_and_wide_files_keep_their_order_across_chunks() {
    for (rows, columns) in [(40_000, 8), (60, 5000)] {
        let table = read(file(rows, columns, false));
        let expected =
            (0..rows * columns).map(|cell| if is_gap(cell / columns, cell % columns) { GAP } else { cell as f64 });
        assert!(table.matrix() == &Matrix::new(rows, columns, expected.collect()).unwrap());
        let estimates = positions(table.matrix(), 0);
        let (fill, mut zipped) = (table.fill(&estimates).unwrap(), Vec::new());
        assert!(text(&fill, Same) == file(rows, columns, true));
        fill.write(Target { format: Same, gzip: true }, &mut zipped, &Context::default()).unwrap();
        assert!(read(zipped).matrix() == &table.matrix().filled(&estimates));
    }
}

#[test]
fn blocks_and_a_spool_give_what_the_whole_table_gives() {
    let gapped = file(20_000, 8, false);
    let table = read(gapped.clone());
    let parquet = written(&table.fill(&vec![GAP; table.matrix().gaps().len()]).unwrap(), Parquet);
    let expected = text(&table.fill(&positions(table.matrix(), 0)).unwrap(), Tsv);
    let options = ReadOptions { memory: Some(1 << 23), ..ReadOptions::default() };
    for bytes in [gzip(gapped.as_bytes()), parquet] {
        let input = Input::from_bytes("input", bytes, &options).unwrap();
        let mut stream = input.stream(&Context::default()).unwrap().with_block_rows(7000);
        let (mut spool, mut sizes) = (Spool::new_in(&std::env::temp_dir()).unwrap(), Vec::new());
        let mut visit = |block: &Matrix| {
            spool.push(block, &positions(block, sizes.iter().sum()))?;
            sizes.push(block.features());
            Ok(())
        };
        stream.for_each_block(&mut visit).unwrap();
        assert_eq!(sizes, [7000, 7000, 6000]);
        let fill = stream.fill(&spool).unwrap();
        assert!(text(&fill, Tsv) == expected);
        assert!(text(&read(written(&fill, Same)).fill(&[]).unwrap(), Tsv) == expected);
    }
}
