//! What it takes to repeat a run.

use std::collections::BTreeMap;

use genefill_core::Context;
use genefill_framework::{Assumption, Empty, Job, Scale};
use serde::Serialize;
use serde_json::{Value, json};

/// What it takes to repeat a run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Provenance {
    /// The call, as the user would type it.
    pub call: String,
    /// Every setting of the job, defaults included.
    pub settings: BTreeMap<String, Value>,
    /// The SHA-256 checksum of each input, by its role.
    pub sha256: BTreeMap<String, String>,
}

impl Provenance {
    /// That of `job`, which this `call` ran on inputs with these checksums.
    pub fn new(call: String, job: &Job, sha256: BTreeMap<String, String>, context: &Context) -> Self {
        let shared = [
            ("method", json!(job.method)),
            ("scale", name_of(job.scale, &Scale::NAMES)),
            ("input_scale", json!(job.input_scale)),
            ("empty", name_of(job.empty, &Empty::NAMES)),
            ("max_missing", json!(job.max_missing)),
            ("min_observed", json!(job.min_observed)),
            ("missingness", name_of(job.missingness, &Assumption::NAMES)),
            ("sample_sheet", json!(job.sample_sheet.is_some())),
            ("uncertainty", json!(job.uncertainty)),
            ("draws", json!(job.draws)),
            ("seed", json!(context.seed())),
            ("exact", json!(context.exact_search())),
        ];
        let own = job.options.names().map(|name| (name, json!(job.options.text(name))));
        let settings = shared.into_iter().chain(own).map(|(name, value)| (name.replace('-', "_"), value)).collect();
        Self { call, settings, sha256 }
    }
}

fn name_of<T: PartialEq>(choice: T, names: &[(&str, T)]) -> Value {
    json!(names.iter().find(|named| named.1 == choice).map(|named| named.0))
}
