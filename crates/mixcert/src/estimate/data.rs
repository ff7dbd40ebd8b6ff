//! The observations that a density is estimated from.

use std::path::Path;

use mixcert_model::Sample;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::files;

/// The columns to read from a table, each by its name or by its number from 1. Row names are not a column.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Columns {
    /// The observations. By default they are the only numeric column but for the weights.
    pub values: Option<String>,
    /// Their weights, as for [`Data::weighted`].
    pub weights: Option<String>,
}

/// Where data came from, and how many there are.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DataSource {
    /// The number of observations, or Kish's effective number if the weights are not counts.
    pub n: f64,
    /// Whether the weights are relative, and so not counts.
    pub relative_weights: bool,
    /// The rows that were left out for a missing value.
    pub dropped: usize,
    /// The name of the column of values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The name of the column of weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
}

/// Observations on the line, with at least two different values.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub(crate) sample: Sample,
    pub(crate) source: DataSource,
}

impl Data {
    fn of(sample: Sample) -> Self {
        let (n, relative_weights) = (sample.size(), !sample.is_counted());
        Self { sample, source: DataSource { n, relative_weights, dropped: 0, column: None, weights: None } }
    }

    /// Observations of equal weight.
    pub fn new(values: Vec<f64>) -> Result<Self> {
        Sample::new(values).map(Self::of).map_err(Error::input)
    }

    /// Whole weights count repeats of their value. Any others are relative, and only their ratios matter.
    pub fn weighted(values: &[f64], weights: &[f64]) -> Result<Self> {
        Sample::weighted(values, weights).map(Self::of).map_err(Error::input)
    }

    /// Reads a table. Rows with a missing value in a chosen column are dropped and counted.
    pub fn parse(text: &str, columns: &Columns) -> Result<Self> {
        files::data_table::parse(text, columns)
    }

    /// Like [`parse`](Self::parse), from a file.
    pub fn read(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        files::read(path.as_ref(), |text| Self::parse(text, columns))
    }

    /// Where the data came from, and how many there are.
    pub fn source(&self) -> &DataSource {
        &self.source
    }
}
