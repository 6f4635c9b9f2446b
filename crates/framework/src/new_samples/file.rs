//! A model file: named arrays and a description in the safetensors container. `docs/models.md` is its specification.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use genefill_auto::{Detection, Findings, Learnt, ReferenceModel};
use genefill_core::{Error, Result};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::trained::Filler;
use crate::pipeline::{Role, WorkingScale};
use crate::{Ids, TrainedModel, Transform, method};

/// The version of the format that is written, and the newest that is read.
const FORMAT_VERSION: u64 = 1;

/// The key of the description among the container's metadata, and the name of the checksum's array.
const DESCRIPTION: &str = "genefill";
const CHECKSUM: &str = "crc32";

/// Limits on the header and on the whole file. A million features and 256 axes take 1.4 GB.
const MOST_HEADER_BYTES: u64 = 1 << 16;
const MOST_BYTES: u64 = 4 << 30;

/// The codes of the array `roles`.
const ROLES: [Role; 3] = [Role::Modelled, Role::Empty, Role::Sparse];

#[derive(Deserialize)]
struct Version {
    format_version: u64,
}

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u64,
    written_by: String,
    method: String,
    samples: usize,
    ids: IdKind,
    scale: Transform,
    magnitude: f64,
    mean: f64,
    sd: f64,
    auto: Option<AutoDescription>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum IdKind {
    None,
    RowNumbers,
    Named,
}

#[derive(Serialize, Deserialize)]
struct AutoDescription {
    ridge: f64,
    cluster_weight: f64,
    detection_slope: f64,
    detection_probability: f64,
    limits_by_feature: bool,
    seeks_limits: bool,
    /// Under the keys of the summary's `parameters`.
    findings: Findings,
}

/// Each array's type, shape and little-endian bytes, by name.
#[derive(Default)]
struct Writer(BTreeMap<&'static str, (Dtype, Vec<usize>, Vec<u8>)>);

struct Reader<'a>(SafeTensors<'a>);

impl TrainedModel {
    /// The content of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut arrays = Writer::default();
        let ids = self.ids.texts();
        arrays.add("ids", Dtype::U8, None, ids.iter().flat_map(|id| id.bytes()).map(|byte| [byte]));
        arrays.add("id_lengths", Dtype::U32, None, ids.iter().map(|id| (id.len() as u32).to_le_bytes()));
        arrays.add(
            "roles",
            Dtype::U8,
            None,
            self.roles.iter().map(|role| [ROLES.iter().take_while(|&other| other != role).count() as u8]),
        );
        let auto = match &self.filler {
            Filler::Constants(values) => {
                arrays.doubles("constants", values);
                None
            }
            Filler::Auto(model, findings) => Some(arrays.add_auto(model.learnt(), findings)),
        };
        let description = Description {
            format_version: FORMAT_VERSION,
            written_by: concat!("genefill ", env!("CARGO_PKG_VERSION")).to_owned(),
            method: self.method.clone(),
            samples: self.samples,
            ids: match self.ids {
                Ids::None => IdKind::None,
                Ids::RowNumbers(_) => IdKind::RowNumbers,
                Ids::Named(_) => IdKind::Named,
            },
            scale: self.scale.transform,
            magnitude: self.scale.magnitude.0,
            mean: self.scale.observed.mean,
            sd: self.scale.observed.sd,
            auto,
        };
        let bytes = arrays.finish(serde_json::json!(description).to_string())?;
        check_size(bytes.len() as u64).map(|()| bytes)
    }

    /// Reads a model file. It runs no code, and reads no further than the header of a file that is none.
    pub fn read(mut source: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut read = |bytes: &mut Vec<u8>, count: u64| {
            source.by_ref().take(count).read_to_end(bytes).map_err(|error| Error::Source(error.into()))
        };
        read(&mut bytes, 8)?;
        let length =
            bytes.first_chunk().map(|length| u64::from_le_bytes(*length)).filter(|&length| length <= MOST_HEADER_BYTES);
        read(&mut bytes, length.ok_or_else(no_model)?)?;
        let (text, data_bytes) = header(&bytes[8..])?;
        check_size(data_bytes.saturating_add(bytes.len() as u64))?;
        // One byte more shows a file that is too long.
        read(&mut bytes, data_bytes + 1)?;

        let arrays =
            Reader(SafeTensors::deserialize(&bytes).map_err(|_| damaged("its length is not what its header says"))?);
        let mut contents: Vec<(&str, &[u8])> =
            arrays.0.iter().filter(|array| array.0 != CHECKSUM).map(|(name, array)| (name, array.data())).collect();
        contents.sort_by_key(|content| content.0);
        if arrays.get(CHECKSUM, Dtype::U32, u32::from_le_bytes)?
            != [checksum(&text, contents.into_iter().map(|content| content.1))]
        {
            return Err(damaged("its checksum is wrong"));
        }
        Self::of(serde_json::from_str(&text).map_err(damaged)?, &arrays)
    }

    fn of(description: Description, arrays: &Reader<'_>) -> Result<Self> {
        let Description { samples, scale, magnitude, mean, sd, .. } = description;
        let roles = arrays.get("roles", Dtype::U8, |[code]| ROLES.get(usize::from(code)).copied())?;
        let roles: Vec<Role> = roles.into_iter().collect::<Option<_>>().ok_or_else(|| damaged("a role is unknown"))?;
        let ids = match description.ids {
            IdKind::None => Ids::None,
            IdKind::RowNumbers => Ids::RowNumbers(arrays.ids()?),
            IdKind::Named => Ids::Named(arrays.ids()?),
        };
        let can = method(&description.method).map_err(damaged)?.capabilities;
        let filler = match description.auto {
            Some(auto) if can.fitted.is_some() => {
                Filler::Auto(Box::new(ReferenceModel::new(arrays.learnt(&auto)?).map_err(damaged)?), auto.findings)
            }
            None if can.by_feature => Filler::Constants(arrays.doubles("constants")?),
            _ => return Err(damaged("its arrays are not its method's")),
        };
        ids.check(roles.len()).map_err(damaged)?;
        Error::check_count("modelled features", Role::modelled(&roles).len(), filler.levels().len())
            .map_err(damaged)?;
        if magnitude <= 0.0 || sd < 0.0 {
            return Err(damaged("its scale is not sound"));
        }
        Ok(Self {
            method: description.method,
            ids,
            roles,
            samples,
            scale: WorkingScale::of_model(scale, magnitude, mean, sd),
            filler,
        })
    }
}

/// The description, if this version can read it, and the size of the arrays.
fn header(bytes: &[u8]) -> Result<(String, u64)> {
    let header: serde_json::Value = serde_json::from_slice(bytes).map_err(|_| no_model())?;
    let text = header["__metadata__"][DESCRIPTION].as_str().ok_or_else(no_model)?;
    let Version { format_version } = serde_json::from_str(text).map_err(damaged)?;
    if format_version > FORMAT_VERSION {
        return Err(Error::Unsuitable(format!(
            "the model file has format version {format_version}, and this genefill reads up to {FORMAT_VERSION}; install a newer one"
        )));
    }
    let ends = header.as_object().into_iter().flatten().filter_map(|(_, array)| array["data_offsets"][1].as_u64());
    Ok((text.to_owned(), ends.max().unwrap_or(0)))
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MOST_BYTES {
        return Err(Error::Unsuitable(format!(
            "the model takes {} MiB, and the limit for a model file is {} MiB",
            bytes >> 20,
            MOST_BYTES >> 20
        )));
    }
    Ok(())
}

/// Of the description, and then of the arrays in the order of their names.
fn checksum<'a>(description: &'a str, arrays: impl Iterator<Item = &'a [u8]>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    [description.as_bytes()].into_iter().chain(arrays).for_each(|bytes| hasher.update(bytes));
    hasher.finalize()
}

fn no_model() -> Error {
    Error::Unsuitable("this is not a genefill model file, or its header is damaged; `fit` makes one".into())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Unsuitable(format!("the model file is damaged ({cause}); copy it again, or fit it again"))
}

impl Writer {
    /// Adds a vector, or a matrix with this many `rows`.
    fn add<const N: usize>(
        &mut self,
        name: &'static str,
        kind: Dtype,
        rows: Option<usize>,
        items: impl Iterator<Item = [u8; N]>,
    ) {
        let bytes = Vec::from_iter(items).into_flattened();
        let count = bytes.len() / N;
        self.0.insert(name, (kind, rows.map_or(vec![count], |rows| vec![rows, count / rows.max(1)]), bytes));
    }

    fn doubles(&mut self, name: &'static str, values: &[f64]) {
        self.add(name, Dtype::F64, None, values.iter().map(|value| value.to_le_bytes()));
    }

    fn add_auto(&mut self, learnt: Learnt, findings: &Findings) -> AutoDescription {
        let features = learnt.means.len();
        let Detection { margins, slope, probability, by_feature, seeks_limits } = learnt.detection;
        self.doubles("means", &learnt.means);
        self.doubles("units", &learnt.units);
        self.doubles("observed_shares", &learnt.observed_shares);
        self.doubles("variances", &learnt.variances);
        self.doubles("explained", &learnt.explained);
        self.doubles("calibration", &learnt.calibration);
        self.doubles("margins", &margins);
        self.doubles("gap_variances", &learnt.gap_variances);
        for (name, values) in [("axes", learnt.axes), ("predictor_weights", learnt.predictor_weights)] {
            self.add(name, Dtype::F32, Some(features), values.into_iter().map(|value| (value as f32).to_le_bytes()));
        }
        self.add("predictors", Dtype::U32, Some(features), learnt.predictors.into_iter().map(u32::to_le_bytes));
        self.add(
            "clusters",
            Dtype::U8,
            Some(learnt.clusters.len() / features),
            learnt.clusters.into_iter().map(|label| [label]),
        );
        AutoDescription {
            ridge: learnt.ridge,
            cluster_weight: learnt.cluster_weight,
            detection_slope: slope,
            detection_probability: probability,
            limits_by_feature: by_feature,
            seeks_limits,
            findings: findings.clone(),
        }
    }

    fn finish(mut self, description: String) -> Result<Vec<u8>> {
        let checksum = checksum(&description, self.0.values().map(|array| &array.2[..]));
        self.add(CHECKSUM, Dtype::U32, None, [checksum.to_le_bytes()].into_iter());
        let failed = |error: safetensors::SafeTensorError| Error::Source(error.into());
        let views = self.0.iter().map(|(name, (kind, shape, bytes))| {
            Ok((name, TensorView::new(*kind, shape.clone(), bytes).map_err(failed)?))
        });
        safetensors::serialize(
            views.collect::<Result<Vec<_>>>()?,
            Some(HashMap::from([(DESCRIPTION.to_owned(), description)])),
        )
        .map_err(failed)
    }
}

impl Reader<'_> {
    fn get<T, const N: usize>(&self, name: &str, kind: Dtype, decode: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
        let array = self.0.tensor(name).ok().filter(|array| array.dtype() == kind);
        let array = array.ok_or_else(|| damaged(format!("it has no array `{name}` of {kind}")))?;
        Ok(array.data().as_chunks().0.iter().map(|&bytes| decode(bytes)).collect())
    }

    fn doubles(&self, name: &str) -> Result<Vec<f64>> {
        self.get(name, Dtype::F64, f64::from_le_bytes)
    }

    fn ids(&self) -> Result<Vec<String>> {
        let bytes = self.get("ids", Dtype::U8, |[byte]| byte)?;
        let mut rest = &bytes[..];
        let id = |length: u32| Some(str::from_utf8(rest.split_off(..length as usize)?).ok()?.to_owned());
        let ids: Option<_> = self.get("id_lengths", Dtype::U32, u32::from_le_bytes)?.into_iter().map(id).collect();
        ids.ok_or_else(|| damaged("its ids are not text"))
    }

    fn learnt(&self, auto: &AutoDescription) -> Result<Learnt> {
        let singles = |name| self.get(name, Dtype::F32, |bytes| f64::from(f32::from_le_bytes(bytes)));
        Ok(Learnt {
            means: self.doubles("means")?,
            units: self.doubles("units")?,
            observed_shares: self.doubles("observed_shares")?,
            gap_variances: self.doubles("gap_variances")?,
            axes: singles("axes")?,
            variances: self.doubles("variances")?,
            ridge: auto.ridge,
            predictors: self.get("predictors", Dtype::U32, u32::from_le_bytes)?,
            predictor_weights: singles("predictor_weights")?,
            explained: self.doubles("explained")?,
            clusters: self.get("clusters", Dtype::U8, |[label]| label)?,
            cluster_weight: auto.cluster_weight,
            calibration: self.doubles("calibration")?,
            detection: Detection {
                margins: self.doubles("margins")?,
                slope: auto.detection_slope,
                probability: auto.detection_probability,
                by_feature: auto.limits_by_feature,
                seeks_limits: auto.seeks_limits,
            },
        })
    }
}
