//! One column's cells as numbers or as text.

use polars_arrow::array::{
    Array, DictionaryArray, DictionaryKey, Float32Array, Float64Array, StaticArray, Utf8ViewArray, get_display,
};
use polars_arrow::datatypes::{ArrowDataType as Type, Field};
use polars_compute::cast::cast_default;

use crate::cell::{Cell, CellReader, GapKind};
use crate::number::NumberStyle;
use crate::text::render_text;

/// Doubles hold every whole number below this exactly.
const LARGEST_EXACT_WHOLE: f64 = 9e15;

pub(super) enum Column<'a> {
    /// As doubles, and as they are stored.
    Numbers(Float64Array, &'a dyn Array),
    Text(Utf8ViewArray),
}

impl<'a> Column<'a> {
    pub fn new(array: &'a dyn Array) -> Self {
        use Type::{Float32, Float64, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64};
        let is_numeric = matches!(
            array.dtype(),
            Float32 | Float64 | Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64
        );
        let numbers = is_numeric.then(|| cast_default(array, &Float64).ok()?.as_any().downcast_ref().cloned());
        numbers.flatten().map_or_else(|| Self::Text(texts(array)), |numbers| Self::Numbers(numbers, array))
    }

    #[inline]
    pub fn cell(&self, row: usize, cells: &CellReader) -> Cell {
        match self {
            Self::Numbers(numbers, _) => numbers.get(row).map_or(Cell::Gap(GapKind::Blank), |value| cells.judge(value)),
            Self::Text(texts) => cells.read(texts.get(row).unwrap_or_default().as_bytes()),
        }
    }

    /// A cell as text, empty for a null.
    pub fn text(&self, row: usize) -> String {
        match self {
            Self::Numbers(_, array) => displayed(&get_display(*array, ""), row),
            Self::Text(texts) => texts.get(row).unwrap_or_default().to_owned(),
        }
    }

    /// Appends a cell as a field of rendered text.
    pub fn render(&self, row: usize, out: &mut Vec<u8>) {
        match self {
            Self::Text(texts) => render_text(texts.get(row).unwrap_or_default(), out),
            Self::Numbers(numbers, _) if numbers.is_null(row) => {}
            Self::Numbers(numbers, array) => match array.as_any().downcast_ref::<Float32Array>() {
                Some(singles) => out.extend(zmij::Buffer::new().format(singles.value(row)).bytes()),
                None if numbers.value(row).abs() < LARGEST_EXACT_WHOLE || array.dtype() == &Type::Float64 => {
                    NumberStyle::EXACT.write(numbers.value(row), out);
                }
                None => out.extend(self.text(row).bytes()),
            },
        }
    }
}

fn displayed(display: &dyn Fn(&mut String, usize) -> std::fmt::Result, row: usize) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = display(&mut text, row);
    text
}

/// A column of any type as text. polars displays its string views as bytes, so they never reach its display.
fn texts(array: &dyn Array) -> Utf8ViewArray {
    let dictionaries = [
        with_keys::<i8>,
        with_keys::<i16>,
        with_keys::<i32>,
        with_keys::<i64>,
        with_keys::<u8>,
        with_keys::<u16>,
        with_keys::<u32>,
    ];
    let direct = array.as_any().downcast_ref().cloned().or_else(|| dictionaries.iter().find_map(|read| read(array)));
    direct.unwrap_or_else(|| {
        let plain =
            array.dtype().is_nested().then(|| cast_default(array, &without_views(array.dtype())).ok()).flatten();
        let display = get_display(plain.as_deref().unwrap_or(array), "");
        Utf8ViewArray::from_slice_values((0..array.len()).map(|row| displayed(&display, row)).collect::<Vec<_>>())
    })
}

fn with_keys<K: DictionaryKey>(array: &dyn Array) -> Option<Utf8ViewArray> {
    let dictionary = array.as_any().downcast_ref::<DictionaryArray<K>>()?;
    let texts = dictionary.values().as_any().downcast_ref::<Utf8ViewArray>()?;
    Some(Utf8ViewArray::from_slice(dictionary.keys_iter().map(|key| texts.get(key?)).collect::<Vec<_>>()))
}

fn without_views(dtype: &Type) -> Type {
    let inner = |field: &Field| Field { dtype: without_views(&field.dtype), ..field.clone() };
    match dtype {
        Type::Utf8View => Type::LargeUtf8,
        Type::LargeList(field) => Type::LargeList(Box::new(inner(field))),
        Type::Struct(fields) => Type::Struct(fields.iter().map(inner).collect()),
        other => other.clone(),
    }
}
