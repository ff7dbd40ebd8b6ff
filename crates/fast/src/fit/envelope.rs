//! Symmetric systems in 3 × 3 blocks, one for each two parts that overlap.
//!
//! With the parts in the order in which their strips end, those that overlap a part and precede it are
//! consecutive. So each row is one run of blocks up to the diagonal, and Cholesky's method fills in nothing.

use nalgebra::{DMatrix, Matrix3, SMatrix, Vector3};

use super::jacobian::Strip;

/// The lower triangle of a block matrix.
#[derive(Clone, Debug)]
pub(super) struct Envelope {
    /// Each row ends with its diagonal block.
    rows: Vec<Vec<Matrix3<f64>>>,
}

/// The Cholesky factor of an [`Envelope`], with its diagonal blocks inverted.
pub(super) struct Factor(Envelope);

impl Envelope {
    /// The Gram matrix of strips that are sorted by their ends.
    pub fn gram(strips: &[Strip]) -> Self {
        let row = |(index, strip): (usize, &Strip)| {
            let first = strips[..index].partition_point(|earlier| earlier.end() <= strip.start);
            strips[first..=index].iter().map(|earlier| strip.gram(earlier)).collect()
        };
        Self { rows: strips.iter().enumerate().map(row).collect() }
    }

    fn first(&self, row: usize) -> usize {
        row + 1 - self.rows[row].len()
    }

    pub fn diagonal(&self, row: usize) -> Vector3<f64> {
        self.rows[row][row - self.first(row)].diagonal()
    }

    /// Adds to a block on or below the diagonal, lengthening the row if need be.
    pub fn add(&mut self, row: usize, column: usize, block: Matrix3<f64>) {
        let missing = self.first(row).saturating_sub(column);
        self.rows[row].splice(..0, vec![Matrix3::zeros(); missing]);
        let first = self.first(row);
        self.rows[row][column - first] += block;
    }

    /// The factor of this matrix plus a diagonal one, and the least ratio of a pivot to its diagonal entry.
    pub fn cholesky(&self, damping: &[Vector3<f64>]) -> Option<(Factor, f64)> {
        let mut rows: Vec<Vec<Matrix3<f64>>> = Vec::with_capacity(self.rows.len());
        let mut least_pivot = 1.0_f64;
        for (given, damping) in self.rows.iter().zip(damping) {
            let mut row: Vec<Matrix3<f64>> = Vec::with_capacity(given.len());
            for (block, above) in given.iter().zip(&rows[rows.len() + 1 - given.len()..]) {
                let (inverse, above) = above.split_last()?;
                row.push(less_products(block, &row, above) * inverse.transpose());
            }
            let damped = given.last()? + Matrix3::from_diagonal(damping);
            let corner = less_products(&damped, &row, &row).cholesky()?.unpack();
            least_pivot = least_pivot
                .min(corner.diagonal().map(|root| root * root).component_div(&damped.diagonal()).min());
            row.push(corner.solve_lower_triangular(&Matrix3::identity())?);
            rows.push(row);
        }
        Some((Factor(Self { rows }), least_pivot))
    }

    /// The same factor from a QR factorisation of the strips, which does not square the condition number.
    pub fn orthogonalise(&self, strips: &[Strip], damping: &[Vector3<f64>]) -> Option<Factor> {
        let (nodes, count) = (4 * strips.last()?.end(), 3 * strips.len());
        let mut tall = DMatrix::zeros(count + nodes, count);
        for (index, (strip, damping)) in strips.iter().zip(damping).enumerate() {
            for coordinate in 0..3 {
                let mut column = tall.column_mut(3 * index + coordinate);
                column[3 * index + coordinate] = damping[coordinate].sqrt();
                let entries = column.as_mut_slice()[count + 4 * strip.start..].as_chunks_mut().0;
                entries
                    .iter_mut()
                    .zip(&strip.rows)
                    .for_each(|(four, row)| *four = row[coordinate].to_array());
            }
        }
        let upper = tall.qr().unpack_r();
        let row = |row: usize| {
            let block = |column: usize| upper.fixed_view::<3, 3>(3 * column, 3 * row).transpose();
            let inverse = block(row).solve_lower_triangular(&Matrix3::identity())?;
            Some((self.first(row)..row).map(block).chain([inverse]).collect())
        };
        Some(Factor(Self { rows: (0..strips.len()).map(row).collect::<Option<_>>()? }))
    }
}

/// `block` less the sum of `left · rightᵀ` over two runs that end in the same column.
#[inline]
fn less_products(block: &Matrix3<f64>, lefts: &[Matrix3<f64>], rights: &[Matrix3<f64>]) -> Matrix3<f64> {
    let mut sum = block.data.0;
    for (left, right) in lefts.iter().rev().zip(rights.iter().rev()) {
        for (left, right) in left.data.0.iter().zip(&right.data.0) {
            for column in 0..3 {
                for row in 0..3 {
                    sum[column][row] = left[row].mul_add(-right[column], sum[column][row]);
                }
            }
        }
    }
    sum.into()
}

impl Factor {
    /// Replaces the right-hand sides by the solutions.
    pub fn solve<const SIDES: usize>(&self, sides: &mut [SMatrix<f64, 3, SIDES>]) {
        for (index, row) in self.0.rows.iter().enumerate() {
            let known = row.iter().zip(&sides[self.0.first(index)..index]);
            sides[index] =
                row[row.len() - 1] * known.fold(sides[index], |rest, (block, side)| rest - block * side);
        }
        for (index, row) in self.0.rows.iter().enumerate().rev() {
            let solution = row[row.len() - 1].transpose() * sides[index];
            sides[index] = solution;
            for (block, side) in row.iter().zip(&mut sides[self.0.first(index)..index]) {
                *side -= block.transpose() * solution;
            }
        }
    }
}
