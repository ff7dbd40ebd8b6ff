//! A target in several dimensions, for callers that only look at it.

use mixcert_model::Field;

use super::SearchError;
use super::source::Source;

/// The values and draws of a [`Field`], in its own coordinates.
#[derive(Clone, Debug)]
pub struct Tabulated(Source);

impl Tabulated {
    /// Prepares a field of at most [`MAX_DIMENSION`](super::MAX_DIMENSION) dimensions.
    pub fn new(field: &Field) -> Result<Self, SearchError> {
        Source::new(field).map(Self)
    }

    /// The density at points by rows.
    pub fn pdf(&self, points: &[f64]) -> Vec<f64> {
        self.0.density(&self.shifted(points, -1.0))
    }

    /// Evenly spread draws, by rows.
    pub fn draws(&self, count: usize) -> Vec<f64> {
        self.shifted(&self.0.draws(count), 1.0)
    }

    fn shifted(&self, points: &[f64], sign: f64) -> Vec<f64> {
        points.iter().zip(self.0.origin.iter().cycle()).map(|(x, origin)| x + sign * origin).collect()
    }
}
