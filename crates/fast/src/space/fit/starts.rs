//! First guesses.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use super::moves::Random;
use super::problem::Problem;
use crate::space::part::{Part, normalised};
use crate::space::points::Shares;

/// One part for each of up to m clusters of the target's draws, by k-means from scattered seeds.
pub(super) fn clustered(problem: &Problem, m: usize, random: &mut Random) -> Vec<Part> {
    let d = problem.bell.dimension;
    // The far draws of a heavy tail would rule every covariance.
    let mut points: Vec<(&[f64], &f64)> = problem.draws.rows.chunks(d).zip(&problem.draws.heights).collect();
    points.sort_by(|a, b| b.1.total_cmp(a.1));
    let points: Vec<&[f64]> = points[..points.len() * 97 / 100].iter().map(|(point, _)| *point).collect();
    let gap = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();

    let (mut gaps, mut labels) = (vec![1e300; points.len()], vec![0; points.len()]);
    let claim = |label: usize, centre: &[f64], gaps: &mut [f64], labels: &mut [usize]| {
        for ((point, least), owner) in points.iter().zip(gaps).zip(labels) {
            if gap(point, centre) < *least {
                (*least, *owner) = (gap(point, centre), label);
            }
        }
    };
    for label in 0..m {
        let Some(shares) = Shares::new(gaps.iter().copied()) else { break };
        claim(label, points[shares.pick(random.random())], &mut gaps, &mut labels);
    }
    let cluster = |labels: &[usize], label: usize| {
        let members = points.iter().zip(labels).filter(|(_, owner)| **owner == label);
        let members: Vec<f64> = members.flat_map(|(point, _)| point.iter().copied()).collect();
        DMatrix::from_vec(d, members.len() / d, members)
    };
    for _ in 0..8 {
        let centres: Vec<DVector<f64>> = (0..m).map(|label| cluster(&labels, label).column_mean()).collect();
        gaps.fill(f64::INFINITY);
        for (label, centre) in centres.iter().enumerate() {
            claim(label, centre.as_slice(), &mut gaps, &mut labels);
        }
    }
    // Clusters have sharp borders, and parts must overlap.
    let widening = if m == 1 { 1.0 } else { 1.0 + 1.0 / d as f64 } / problem.bell.width().powi(2);
    let part = |mut members: DMatrix<f64>| {
        let (count, mut centre) = (members.ncols() as f64, members.column_mean());
        if problem.layout.is_concentric {
            centre.fill(0.0);
        }
        members.column_iter_mut().for_each(|mut member| member -= &centre);
        let mut covariance = &members * members.transpose() * (widening / count);
        covariance
            .set_diagonal(&covariance.diagonal().map(|entry| entry * (1.0 + 1.0 / (count * count)) + 1e-200));
        Part::with_covariance(count, centre, covariance, problem.layout.form)
    };
    let clusters = (0..m).map(|label| cluster(&labels, label));
    normalised(clusters.filter(|members| members.ncols() > d).map(part).collect())
}
