//! A mixture as a table, for the uncertified norms.

use mixcert_model::Profile;

use crate::Shape;
use crate::convolution::landmarks;
use crate::table::{hull, typical_width};
use crate::tabulate::{Resolution, tabulate};

/// The table of a mixture with rows of weight, location and scale, good to about 1e-12 of its height.
///
/// The cost grows with the square of the number of rows.
pub fn mixture_table(kernel: &Shape, components: &[[f64; 3]]) -> Profile {
    let marks: Vec<f64> = landmarks(kernel.table()).iter().map(|[mark, _]| *mark).collect();
    let [lo, hi] = hull(kernel.table());
    let placed = |mark: f64| components.iter().map(move |[_, location, scale]| location + scale * mark);
    let mut seeds: Vec<f64> = marks.iter().copied().flat_map(placed).collect();
    seeds.extend([placed(lo).fold(f64::INFINITY, f64::min), placed(hi).fold(f64::NEG_INFINITY, f64::max)]);

    let scales = components.iter().map(|[_, _, scale]| *scale);
    let (narrowest, widest) = (scales.clone().fold(f64::INFINITY, f64::min), scales.fold(0.0, f64::max));
    let width = typical_width(kernel.table());
    let extent = marks.iter().fold(width, |extent, mark| extent.max(mark.abs()));
    let resolution = Resolution { width: widest * width, blur: 8.0 * f64::EPSILON * narrowest * extent };
    tabulate(seeds, resolution, |anchor, offset| {
        let standardised = |[_, location, scale]: &[f64; 3]| ((anchor - location) + offset) / scale;
        let mut values: Vec<f64> = components.iter().map(standardised).collect();
        kernel.values(&mut values);
        components.iter().zip(values).map(|([weight, _, scale], value)| weight * value / scale).sum()
    })
}
