//! The derivatives of the residual in each part's three coordinates.
//!
//! The coordinates have no units: the logarithm of the weight, the centre in widths, and the logarithm of
//! the width.

use std::ops::Range;

use mixcert_model::NamedKernel;
use nalgebra::{Matrix3, Vector3};
use wide::f64x4;

use super::loss::vectors;
use super::problem::Problem;
use super::state::State;
use crate::Shape;

/// A part's three columns of the Jacobian, on the nodes where they are not negligible.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    /// The index of the first vector of four nodes.
    pub start: usize,
    pub rows: Vec<[f64x4; 3]>,
}

impl Strip {
    /// The columns times `roots`, on nodes that include `also`.
    pub fn new(
        problem: &Problem,
        state: &State,
        index: usize,
        roots: &[f64],
        also: Option<Range<usize>>,
    ) -> Self {
        let (basis, mesh, part) = (&problem.basis, &state.mesh, &state.parts[index]);
        let shape = &basis.outline.shape;
        let reaches: Vec<Range<usize>> =
            part.images().map(|image| mesh.reach(problem, index, &image)).collect();
        let hull = reaches.iter().cloned().chain(also).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let hull = hull.expect("a part has an image");
        let mut strip = Self { start: hull.start / 4, rows: vec![[f64x4::ZERO; 3]; hull.len() / 4] };
        let pivot = basis.landmarks.centre - basis.lever * basis.landmarks.width;
        let mut points = Vec::new();
        for ((image, side), reach) in part.images().zip([1.0, -1.0]).zip(reaches) {
            basis.standardise(&image, &mesh.nodes[reach.clone()], &mut points);
            let mut values = points.clone();
            shape.values(&mut values);
            let mut slopes = points.clone();
            match shape {
                Shape::Named(NamedKernel::Gaussian) => {
                    slopes.iter_mut().zip(&values).for_each(|(z, value)| *z *= -value)
                }
                _ => shape.slopes(&mut slopes),
            }
            let height = image.weight / basis.scale(&image);
            let inputs = vectors(&points)
                .zip(vectors(&values))
                .zip(vectors(&slopes))
                .zip(vectors(&roots[reach.clone()]));
            for (row, (((z, value), slope), root)) in
                strip.rows[reach.start / 4 - strip.start..].iter_mut().zip(inputs)
            {
                let factor = root * height;
                row[0] += factor * value;
                row[1] -= factor * slope * (side * basis.landmarks.width);
                row[2] -= factor * slope.mul_add(z - pivot, value);
            }
        }
        strip
    }

    pub fn end(&self) -> usize {
        self.start + self.rows.len()
    }

    /// The products of the columns with a vector on all the nodes.
    pub fn dot(&self, vector: &[f64]) -> Vector3<f64> {
        let mut sums = [f64x4::ZERO; 3];
        for (row, four) in self.rows.iter().zip(&vector.as_chunks::<4>().0[self.start..]) {
            for column in 0..3 {
                sums[column] = row[column].mul_add(f64x4::from(*four), sums[column]);
            }
        }
        Vector3::new(sums[0].reduce_add(), sums[1].reduce_add(), sums[2].reduce_add())
    }

    /// The products of these columns, by rows of the result, with those of `other`.
    pub fn gram(&self, other: &Self) -> Matrix3<f64> {
        let start = self.start.max(other.start);
        let [ours, theirs] =
            [self, other].map(|strip| strip.rows.get(start - strip.start..).unwrap_or_default());
        let mut sums = [[f64x4::ZERO; 3]; 3];
        for (ours, theirs) in ours.iter().zip(theirs) {
            for column in 0..3 {
                for row in 0..3 {
                    sums[column][row] = ours[row].mul_add(theirs[column], sums[column][row]);
                }
            }
        }
        let totals = |column: [f64x4; 3]| {
            let [a, b, c, d] = f64x4::transpose([column[0], column[1], column[2], f64x4::ZERO]);
            let [x, y, z, _] = ((a + b) + (c + d)).to_array();
            [x, y, z]
        };
        [totals(sums[0]), totals(sums[1]), totals(sums[2])].into()
    }
}
