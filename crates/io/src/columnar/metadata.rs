//! What pandas and Arrow keep in a file's metadata: the index, and the columns' own types.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema};
use polars_arrow::io::ipc::read::deserialize_schema;
use polars_arrow::io::ipc::write::{default_ipc_fields, schema_to_bytes};
use serde_json::Value;

use super::store::{Metadata, Store};

const ARROW_SCHEMA: &str = "ARROW:schema";
const PANDAS: &str = "pandas";

/// What stands before an IPC message's length.
const CONTINUATION: [u8; 4] = [0xff; 4];

impl Store {
    /// The file's keys and values.
    pub fn pairs(&self) -> Vec<(String, String)> {
        match &self.metadata {
            Metadata::Parquet(metadata) => metadata
                .key_value_metadata()
                .iter()
                .flatten()
                .filter_map(|pair| Some((pair.key.clone(), pair.value.clone()?)))
                .collect(),
            Metadata::Arrow(metadata) => metadata
                .custom_schema_metadata
                .iter()
                .flat_map(|pairs| pairs.iter())
                .map(|(key, value)| (key.to_string(), value.to_string()))
                .collect(),
        }
    }

    /// The columns that hold pandas' index.
    pub fn index_columns(&self) -> Vec<usize> {
        let pandas = self
            .pairs()
            .into_iter()
            .find(|pair| pair.0 == PANDAS)
            .and_then(|pair| serde_json::from_str::<Value>(&pair.1).ok())
            .unwrap_or_default();
        pandas["index_columns"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|name| self.schema.index_of(name.as_str()?))
            .collect()
    }

    /// Its keys and values for a copy with this `schema`, in which some columns became doubles or were left out.
    pub fn pairs_for(&self, schema: &ArrowSchema) -> Vec<(String, String)> {
        let updated = |(key, value): (String, String)| match key.as_str() {
            _ if *self.schema == *schema => Some((key, value)),
            PANDAS => Some((key, self.pandas_for(schema, &value)?)),
            ARROW_SCHEMA => Some((key, self.arrow_schema_for(schema, &value)?)),
            _ => Some((key, value)),
        };
        self.pairs().into_iter().filter_map(updated).collect()
    }

    fn has_changed(&self, schema: &ArrowSchema, name: &str) -> bool {
        schema.get(name).map(|field| &field.dtype) != self.schema.get(name).map(|field| &field.dtype)
    }

    fn pandas_for(&self, schema: &ArrowSchema, text: &str) -> Option<String> {
        let mut pandas: Value = serde_json::from_str(text).ok()?;
        let columns = pandas.get_mut("columns")?.as_array_mut()?;
        let name = |column: &Value| column["field_name"].as_str().unwrap_or_default().to_owned();
        columns.retain(|column| schema.contains(&name(column)));
        for column in columns.iter_mut().filter(|column| self.has_changed(schema, &name(column))) {
            column["pandas_type"] = "float64".into();
            column["numpy_type"] = "float64".into();
            column["metadata"] = Value::Null;
        }
        Some(pandas.to_string())
    }

    /// polars reads several types as one, so the stored schema is edited and not written anew.
    fn arrow_schema_for(&self, schema: &ArrowSchema, text: &str) -> Option<String> {
        let bytes = STANDARD.decode(text).ok()?;
        let message = if bytes.starts_with(&CONTINUATION) { bytes.get(8..)? } else { &bytes };
        let mut stored = deserialize_schema(message).ok()?.0;
        stored.retain(|name, _| schema.contains(name));
        stored
            .iter_values_mut()
            .filter(|field| self.has_changed(schema, &field.name))
            .for_each(|field| field.dtype = ArrowDataType::Float64);
        // Readers take pandas' metadata from the stored schema, if there is one.
        let others = self.pairs().into_iter().filter(|pair| pair.0 != ARROW_SCHEMA);
        let others = others.filter_map(|(key, value)| {
            Some((key.as_str().into(), if key == PANDAS { self.pandas_for(schema, &value)? } else { value }.into()))
        });
        let mut message = schema_to_bytes(&stored, &default_ipc_fields(stored.iter_values()), Some(&others.collect()));
        message.resize(message.len().next_multiple_of(8), 0);
        Some(STANDARD.encode([&CONTINUATION[..], &(message.len() as u32).to_le_bytes(), &message].concat()))
    }
}
