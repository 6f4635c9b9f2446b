//! Reads and writes through the public API.

mod dialects;
mod formats;
mod layouts;
mod refusals;
mod round_trip;
mod streams;
mod unknown;
mod vendors;

use std::io::Write;

use genefill_core::{Context, Matrix};
use genefill_io::{Error, Fill, Input, OutputFormat, ReadOptions, Table, Target};

const GAP: f64 = f64::NAN;

fn try_read(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Table, Error> {
    Input::from_bytes("input", bytes.into(), options)?.read(&Context::default())
}

#[track_caller]
fn read(bytes: impl Into<Vec<u8>>) -> Table {
    try_read(bytes, &ReadOptions::default()).unwrap()
}

fn matrix<const N: usize>(rows: &[[f64; N]]) -> Matrix {
    Matrix::from_rows(rows).unwrap()
}

#[track_caller]
fn written(fill: &Fill, format: OutputFormat) -> Vec<u8> {
    let mut out = Vec::new();
    fill.write(Target { format, gzip: false }, &mut out, &Context::default()).unwrap();
    out
}

#[track_caller]
fn text(fill: &Fill, format: OutputFormat) -> String {
    String::from_utf8(written(fill, format)).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/formats/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn vendor_fixture(name: &str) -> Vec<u8> {
    fixture(&format!("../vendors/{name}"))
}
