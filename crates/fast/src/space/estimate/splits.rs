//! The best way to cut each component in two.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use wide::f64x4;

use super::cloud::{Cloud, Rows};
use super::em::{Candidate, Em};
use super::moments::{Sharer, accumulate, dot, product, sum_count, unpacked};
use crate::space::Form;
use crate::space::part::Part;
use crate::space::points::{ZEROS, tile};

/// A point belongs to the components that take at least this share of it.
const MEMBER: f64 = 0.03;
/// How far each half starts from the middle, in standard deviations.
const APART: f64 = 0.75;
/// The steps of EM for each start, and then for the best.
const STEPS: [usize; 2] = [2, 4];

pub(super) struct Split {
    pub index: usize,
    pub halves: Vec<Part>,
    /// In the score of the component's own points.
    pub gain: f64,
}

/// The points of each part, with the counts that it takes.
fn members(em: &Em, parts: &[Part]) -> Vec<Rows> {
    let (mut sharer, mut members) = (Sharer::new(parts, em.reach), vec![Rows::default(); parts.len()]);
    for (tile, (points, counts)) in em.cloud.tiles().enumerate() {
        sharer.share(points, counts);
        for (index, rows) in members.iter_mut().enumerate().filter(|(index, _)| sharer.is_active[*index]) {
            for (vector, (shares, counts)) in sharer.shares[index].iter().zip(counts).enumerate() {
                for lane in (0..4).filter(|&lane| shares.as_array()[lane] > MEMBER * counts.as_array()[lane])
                {
                    rows.places.extend(points.iter().map(|axis| axis[vector].as_array()[lane]));
                    rows.blurs
                        .extend(em.cloud.blurs(tile).iter().map(|entry| entry[vector].as_array()[lane]));
                    rows.counts.push(shares.as_array()[lane]);
                }
            }
        }
    }
    members
}

fn leading(matrix: DMatrix<f64>) -> DVector<f64> {
    let eigen = matrix.symmetric_eigen();
    eigen.eigenvectors.column(eigen.eigenvalues.imax()).into()
}

/// Directions in the part's own coordinates: of the most skewness, the least kurtosis and the most variance,
/// and the axis on which the points look least like a Gaussian's.
fn directions(cloud: &Cloud, part: &Part) -> [DVector<f64>; 4] {
    let (d, each) = (cloud.dimension, sum_count(cloud.dimension));
    let (mut z, mut scratch, origin) = (vec![ZEROS; d], vec![ZEROS; d], vec![0.0; d]);
    let (mut sums, mut marginals) = (vec![f64x4::ZERO; each * (d + 1)], vec![[f64x4::ZERO; 2]; d]);
    for (points, counts) in cloud.tiles() {
        let squares = part.whiten(points, &mut z);
        for (factor, sums) in z.iter().chain([&squares]).zip(sums.chunks_mut(each)) {
            accumulate(&product(counts, factor), &z, &origin, &mut scratch, sums);
        }
        for (axis, [third, fourth]) in marginals.iter_mut().enumerate() {
            let (centre, inverse) = (part.location[axis], part.factor.row(axis).norm().recip());
            let offsets = tile(|i| (points[axis][i] - centre) * inverse);
            let cubes = product(&product(counts, &offsets), &product(&offsets, &offsets));
            *third += cubes.into_iter().sum::<f64x4>();
            *fourth += dot(&cubes, &offsets);
        }
    }
    let mut slices: Vec<DMatrix<f64>> =
        sums.chunks(each).map(|sums| unpacked(sums, d).1 / cloud.size).collect();
    let kurtosis = slices.pop().expect("the last sums are weighted by the squares");
    let oddness = DVector::from_fn(d, |axis, _| {
        let [third, fourth] = marginals[axis].map(|sum| sum.reduce_add() / cloud.size);
        4.0 * third * third + (fourth - 3.0).min(0.0).powi(2)
    });
    [
        leading(slices.iter().map(|slice| slice * slice).sum()),
        leading(-kurtosis),
        leading(part.factor.tr_mul(&part.factor)),
        part.factor.row(oddness.imax()).transpose().normalize(),
    ]
}

fn beside(part: &Part, direction: &DVector<f64>) -> [Part; 2] {
    let shift = &part.factor * direction * APART;
    let covariance = part.covariance() - &shift * shift.transpose();
    [-1.0, 1.0].map(|side| {
        Part::with_covariance(0.5, &part.location + &shift * side, covariance.clone(), Form::Covariance)
    })
}

/// Each part that can be cut, with its halves briefly fitted to its own points. The best come first.
pub(super) fn splits(em: &Em, parts: &[Part]) -> Vec<Split> {
    let split = |(index, rows): (usize, Rows)| {
        let cloud = (rows.counts.len() > 3).then(|| Cloud::new(&rows)).filter(|cloud| cloud.size > 3.0)?;
        let em = Em { cloud: &cloud, ..*em };
        let whole = em.run(&[Part { weight: 1.0, ..parts[index].clone() }], 2);
        let part = &whole.parts[0];
        let within = [0.65, 1.25].map(|ratio| Part { weight: 0.5, ..part.widened(ratio) });
        let starts =
            directions(&cloud, part).map(|direction| beside(part, &direction)).into_iter().chain([within]);
        // Directions often agree, and rounding must not decide between them.
        let better =
            |best: Candidate, next: Candidate| if next.score > best.score + 1e-3 { next } else { best };
        let best = starts.map(|start| em.run(&start, STEPS[0])).reduce(better)?;
        let Candidate { parts: mut halves, score, .. } = em.run(&best.parts, STEPS[1]);
        halves.iter_mut().for_each(|half| half.weight *= parts[index].weight);
        (halves.len() == 2).then_some(Split { index, halves, gain: score - whole.score })
    };
    let mut splits: Vec<Split> = members(em, parts).into_par_iter().enumerate().filter_map(split).collect();
    splits.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    splits
}
