//! The observations that a density is estimated from.

use std::path::Path;

use mixcert_model::Sample;
use serde::Serialize;

use crate::error::{Error, Result, refuse};
use crate::files;

/// The columns to read from a table, each by its name or by its number from 1. Row names are not a column.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Columns {
    /// The observations, one column per axis. With none, every numeric column but the weights is used.
    pub values: Vec<String>,
    /// Their weights, as for [`Data::from_rows`].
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
    /// The name of each axis's column, or none if the data have no names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The name of the column of weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
}

/// Observations in 1 to 10 dimensions.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub(crate) sample: Sample,
    pub(crate) source: DataSource,
}

impl Data {
    fn of(sample: Sample) -> Self {
        let (n, relative_weights) = (sample.size(), !sample.is_counted());
        Self {
            sample,
            source: DataSource { n, relative_weights, dropped: 0, columns: Vec::new(), weights: None },
        }
    }

    /// Observations of equal weight on the line.
    pub fn new(values: Vec<f64>) -> Result<Self> {
        Sample::new(values).map(Self::of).map_err(Error::input)
    }

    /// Observations by rows of `dimension` values, with a weight for each row or with none.
    ///
    /// Whole weights count repeats of their row. Any others are relative, and only their ratios matter.
    pub fn from_rows(values: &[f64], dimension: usize, weights: Option<&[f64]>) -> Result<Self> {
        Sample::from_rows(values, dimension, weights).map(Self::of).map_err(Error::input)
    }

    /// Records, for reports and messages, the names of the columns and how many rows the caller left out.
    pub fn described(self, columns: Vec<String>, weights: Option<String>, dropped: usize) -> Result<Self> {
        if !columns.is_empty() && columns.len() != self.dimension() {
            refuse!("there are {} name(s) for {} column(s)", columns.len(), self.dimension());
        }
        Ok(Self { source: DataSource { columns, weights, dropped, ..self.source }, ..self })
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

    /// The number of columns.
    pub fn dimension(&self) -> usize {
        self.sample.dimension()
    }

    /// The different observations of positive weight, by rows, in lexicographic order.
    pub fn values(&self) -> &[f64] {
        self.sample.values()
    }

    /// The count or the total weight of each row of [`values`](Self::values).
    pub fn weights(&self) -> &[f64] {
        self.sample.weights()
    }
}
