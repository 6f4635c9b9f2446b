//! Any bytes, read with any options, are refused or read; what is read can be written. Nothing panics,
//! and a text whose gaps all stay comes back byte for byte.

#![no_main]

use genefill_core::Context;
use genefill_io::{Fill, Format, Input, OutputFormat, ReadOptions, Target, Zeros};
use libfuzzer_sys::fuzz_target;

/// The first line gives the options if it starts with `@`: a byte of flags, a format, a byte for zeros and
/// the header's line, then `--columns`, or `--long` if that has three names.
fn split(data: &[u8]) -> (ReadOptions, &[u8]) {
    let [b'@', flags, format, more, rest @ ..] = data else { return (ReadOptions::default(), data) };
    let (columns, file) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    let flag = |bit: u8| flags & (1 << bit) != 0;
    let list = String::from_utf8_lossy(&columns[..columns.len().min(24)]);
    let names: Vec<String> = list.trim_end().split(',').map(Into::into).collect();
    let is_long = flag(7) && names.len() == 3;
    let options = ReadOptions {
        format: Format::names().get(usize::from(*format % 32)).map(|named| named.1),
        samples_in_rows: flag(0),
        header: flag(1).then_some(flag(2)),
        decimal_comma: flag(3).then_some(flag(4)),
        na: if flag(5) { vec!["0".into(), "x".into()] } else { Vec::new() },
        zeros: [None, Some(Zeros::Gap), Some(Zeros::Value), None][usize::from(more % 4)],
        header_line: flag(6).then_some(usize::from(more / 4 % 8)),
        long: if is_long { names.clone() } else { Vec::new() },
        columns: if is_long { Vec::new() } else { vec![names.join(",")].into_iter().filter(|list| !list.is_empty()).collect() },
        ..ReadOptions::default()
    };
    (options, file)
}

fn write(fill: &Fill, format: OutputFormat) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    fill.write(Target { format, gzip: false }, &mut out, &Context::default()).ok().map(|()| out)
}

fn check(data: &[u8]) {
    let (options, file) = split(data);
    let Ok(table) = Input::from_bytes("input", file.into(), &options).and_then(|input| input.read(&Context::default()))
    else {
        return;
    };
    let gaps = table.matrix().gaps().len();
    assert_eq!(table.description().gaps.values().sum::<usize>(), gaps, "{}", table.description());
    assert_eq!(table.feature_ids().len(), table.matrix().features());
    assert_eq!(table.sample_names().len(), table.matrix().samples());

    let is_recoded = matches!(file, [0x1f | 0xfe | 0xff | 0xef, ..]) || !table.description().format.is_text() || table.description().pivoted.is_some();
    if !is_recoded {
        assert_eq!(write(&table.fill(&vec![f64::NAN; gaps]).unwrap(), OutputFormat::Same).unwrap(), file);
    }
    let estimates = vec![-1.5; gaps];
    let fill = || table.fill(&estimates).unwrap();
    write(&fill(), OutputFormat::Same);
    write(&fill().without(&[0], &[0]), OutputFormat::Same);
    write(&fill(), OutputFormat::Gct);
    write(&fill().mask().without(&[1], &[1]), OutputFormat::Csv);
}

fuzz_target!(
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap(),
    |data: &[u8]| check(data)
);
