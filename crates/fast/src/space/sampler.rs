//! Draws of a radial density.

use std::f64::consts::TAU;

use crate::Cumulative;

/// The distribution of the distance from the origin, or `None` for the standard Gaussian.
pub(super) struct Sampler<'a>(pub Option<Cumulative<'a>>);

impl Sampler<'_> {
    /// The uniform numbers that a draw takes.
    pub fn inputs(dimension: usize) -> usize {
        dimension.next_multiple_of(2) + 1
    }

    /// The Box–Muller transform, and then the distance. libm gives the same digits on every platform.
    pub fn draw(&self, uniform: &[f64], point: &mut [f64]) {
        let spare = uniform[Self::inputs(point.len()) - 1];
        for (index, (pair, uniform)) in point.chunks_mut(2).zip(uniform.chunks(2)).enumerate() {
            let level = if index == 0 && self.0.is_some() { spare } else { uniform[0] };
            let (length, (sine, cosine)) = ((-2.0 * libm::log(level)).sqrt(), libm::sincos(TAU * uniform[1]));
            pair.iter_mut().zip([cosine, sine]).for_each(|(x, share)| *x = length * share);
        }
        if let Some(distance) = &self.0 {
            let stretch = distance.quantile(uniform[0]) / point.iter().map(|x| x * x).sum::<f64>().sqrt();
            point.iter_mut().for_each(|x| *x *= stretch);
        }
    }
}
