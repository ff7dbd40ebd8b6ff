//! Densities, moments and samples.

use std::f64::consts::{PI, TAU};

use mixcert_fast::space::{Distribution, SearchError};
use mixcert_model::NamedKernel::{self, *};
use mixcert_model::{Mixture, Spread};

use crate::fields::{covariance, mixture, numbers, scale};

fn standard(kernel: NamedKernel, d: usize) -> Distribution {
    Distribution::new(&mixture(kernel, [(1.0, vec![0.0; d], scale(1.0))])).unwrap()
}

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found} against {expected}");
}

#[test]
fn each_kernel_is_its_radial_formula_with_mass_1() {
    // ∫ r² u(r) dr for the formula on the line, and for the Cauchy kernel's (1 + r²)⁻².
    let halves = [0.5, 1.0, PI * PI / 6.0, PI / 4.0, 1.0 / 6.0, 1.0 / 12.0, 0.1, 1.0 / 14.0, 1.0 / 18.0];
    for (kernel, half) in NamedKernel::ALL.into_iter().zip(halves) {
        for r in [0.0, 0.3, 0.99, 1.5, 20.0] {
            let (point, expected) =
                ([0.6 * r, 0.0, -0.8 * r], kernel.radial_formula(3).at(&[r]) / (4.0 * PI * half));
            assert_close(standard(kernel, 3).pdf(&point)[0], expected, 1e-11);
            assert_close(standard(kernel, 3).log_pdf(&point)[0].exp(), expected, 1e-11);
        }
    }
    let laplace = libm::tgamma(10.0) / (2.0 * PI.powi(10) * libm::tgamma(20.0));
    assert_close(standard(Laplace, 20).pdf(&[0.0; 20])[0], laplace, 1e-11);
    assert_close(standard(Cauchy, 20).pdf(&[0.0; 20])[0], libm::tgamma(10.5) / PI.powf(10.5), 1e-11);
}

#[test]
fn a_formula_kernel_is_normalised() {
    let components = mixture(Gaussian, [(1.0, vec![0.0; 2], scale(1.0))]).components().to_vec();
    let student = Mixture::new("7*(1+(x1^2+x2^2)/5)^(-7/2)".parse().unwrap(), components).unwrap();
    let student = Distribution::new(&student).unwrap();
    assert_close(student.pdf(&[0.0, 0.0])[0], TAU.recip(), 1e-10);
    assert_close(student.covariance().unwrap()[1][1], 5.0 / 3.0, 1e-7);
}

#[test]
fn a_correlated_gaussian_has_its_textbook_density_far_into_the_tail() {
    let rows = [(3.0, vec![1.0, 2.0], covariance(&[4.0, 1.0, 1.0, 0.5])), (0.0, vec![0.0; 2], scale(1.0))];
    let normal = Distribution::new(&mixture(Gaussian, rows)).unwrap();
    let log = |x: f64, y: f64| -0.5 * (0.5 * x * x - 2.0 * x * y + 4.0 * y * y) - TAU.ln();
    assert_close(normal.pdf(&[2.0, 1.5])[0], log(1.0, -0.5).exp(), 1e-14);
    let values = normal.log_pdf(&[1001.0, 2.0, f64::NAN, 0.0, f64::INFINITY, f64::INFINITY]);
    assert_close(values[0], log(1000.0, 0.0), 1e-14);
    assert!(values[1].is_nan() && values[2] == f64::NEG_INFINITY);
    assert_close(standard(Gaussian, 100).log_pdf(&[0.0; 100])[0], -50.0 * TAU.ln(), 1e-14);
}

#[test]
fn samples_have_the_stated_moments() {
    for kernel in NamedKernel::ALL {
        let rows = [
            (1.0, vec![1.0, -2.0, 0.0], Spread::Axes(numbers(&[0.5, 1.0, 2.0]))),
            (3.0, vec![0.0, 1.0, 1.0], covariance(&[2.0, 1.0, 0.5, 1.0, 2.0, 0.0, 0.5, 0.0, 1.0])),
        ];
        let distribution = Distribution::new(&mixture(kernel, rows)).unwrap();
        let sample = distribution.sample(50_000, 7);
        assert_eq!(sample[..30], distribution.sample(10, 7));
        assert_ne!(sample[..30], distribution.sample(10, 8));
        if kernel == Cauchy {
            assert_eq!((distribution.mean(), distribution.covariance()), (None, None));
            continue;
        }
        let (mean, matrix) = (distribution.mean().unwrap(), distribution.covariance().unwrap());
        assert_eq!(mean, [0.25, 0.25, 0.75]);
        for (a, b) in (0..3).flat_map(|a| (0..3).map(move |b| (a, b))) {
            let found = sample.chunks(3).map(|x| (x[a] - mean[a]) * (x[b] - mean[b])).sum::<f64>() / 50_000.0;
            assert!((found - matrix[a][b]).abs() < 0.04 * (matrix[a][a] * matrix[b][b]).sqrt(), "{kernel:?}");
        }
    }
}

#[test]
fn bad_mixtures_are_refused() {
    let refusal =
        |weight, spread| Distribution::new(&mixture(Gaussian, [(weight, vec![0.0; 2], spread)])).unwrap_err();
    assert_eq!(refusal(1.0, covariance(&[1.0, 2.0, 2.0, 1.0])), SearchError::Indefinite(0));
    assert_eq!(refusal(0.0, scale(1.0)), SearchError::Empty);
}
