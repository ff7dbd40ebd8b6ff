//! Convolutions against closed forms.

use std::f64::consts::{PI, SQRT_2};

use mixcert_fast::{CONVOLUTION_ALLOWANCE, Convolution, Shape};
use mixcert_model::{NamedKernel, Piece, Profile};

use crate::support::{LINE, profile_of};

fn named(kernel: NamedKernel) -> Shape {
    Shape::Named(kernel)
}

fn uniform(lo: f64, hi: f64) -> Piece {
    Piece { lo, hi, coefficients: vec![(hi - lo).recip()] }
}

/// Compares the values and the table with `exact`. `height` is the lesser of sup f₀ and sup φ_ν.
fn check(convolution: &Convolution, points: &[f64], height: f64, exact: impl Fn(f64) -> f64) {
    let (mut values, table) = (points.to_vec(), convolution.table());
    convolution.values(&mut values);
    for (&x, value) in points.iter().zip(values) {
        assert!(
            (value - exact(x)).abs() <= CONVOLUTION_ALLOWANCE * height,
            "at {x}: {value}, not {}",
            exact(x)
        );
        assert!(
            (table.at(x) - exact(x)).abs() <= 1e-12 * height,
            "table at {x}: {}, not {}",
            table.at(x),
            exact(x)
        );
    }
    let mass: f64 = table.pieces.iter().map(Piece::mass).sum();
    assert!((mass - 1.0).abs() < 1e-12, "the mass is {mass}");
}

fn around(centre: f64, step: f64) -> Vec<f64> {
    (-150..=150).map(|index| centre + f64::from(index) * step).collect()
}

#[test]
fn stable_laws_add_their_scales_at_any_ratio() {
    let (normal, cauchy) = (named(NamedKernel::Gaussian), named(NamedKernel::Cauchy));
    for scale in [1e-200, 1e-12, 1e-3, 0.7, 1e3, 1e12, 1e200] {
        let sd = f64::hypot(1.0, scale);
        let exact = |x: f64| (-0.5 * (x / sd).powi(2)).exp() / (sd * (2.0 * PI).sqrt());
        check(&Convolution::new(normal.table(), &normal, scale), &around(0.0, 0.07 * sd), exact(0.0), exact);
        let sum = 1.0 + scale;
        let exact = |x: f64| 1.0 / (PI * sum * (1.0 + (x / sum).powi(2)));
        let points: Vec<f64> = around(0.0, 0.2).iter().map(|t| sum * t.sinh()).collect();
        check(&Convolution::new(cauchy.table(), &cauchy, scale), &points, exact(0.0), exact);
    }
}

#[test]
fn a_jump_shows_the_distribution_function_of_every_kernel() {
    let cdf = |kernel: NamedKernel, z: f64| {
        let u = z.clamp(-1.0, 1.0);
        0.5 + match kernel {
            NamedKernel::Gaussian => 0.5 * libm::erf(z / SQRT_2),
            NamedKernel::Laplace => (-0.5 * (-z.abs()).exp_m1()).copysign(z),
            NamedKernel::Logistic => 0.5 * (0.5 * z).tanh(),
            NamedKernel::Cauchy => z.atan() / PI,
            NamedKernel::Uniform => 0.5 * u,
            NamedKernel::Triangular => u - 0.5 * u * u.abs(),
            NamedKernel::Epanechnikov => 0.75 * (u - u.powi(3) / 3.0),
            NamedKernel::Biweight => 15.0 / 16.0 * (u - 2.0 * u.powi(3) / 3.0 + u.powi(5) / 5.0),
            NamedKernel::Triweight => 35.0 / 32.0 * (u - u.powi(3) + 0.6 * u.powi(5) - u.powi(7) / 7.0),
        }
    };
    for kernel in NamedKernel::ALL {
        for (lo, scale) in [(0.0, 1e-9), (0.0, 0.3), (-3.0, 20.0), (1e9, 0.01)] {
            let convolution =
                Convolution::new(&Profile { pieces: vec![uniform(lo, lo + 1.0)] }, &named(kernel), scale);
            let exact = |x: f64| cdf(kernel, (x - lo) / scale) - cdf(kernel, (x - (lo + 1.0)) / scale);
            check(&convolution, &around(lo, 0.031 * scale), scale.recip().min(1.0), exact);
        }
    }
}

#[test]
fn singularities_convolve_to_a_beta_function() {
    // Two densities 1/(2√x) on (0, 1) give π/4 there, and an arcsine beyond.
    let table = profile_of("1/sqrt(x)", &[0.0, 1.0]);
    let convolution = Convolution::new(&table, &Shape::Table(table.clone()), 1.0);
    let exact = |x: f64| if x <= 1.0 { PI / 4.0 } else { 0.5 * (2.0 / x - 1.0).asin() };
    check(&convolution, &around(1.001, 0.0066), 10.0, exact);
}

#[test]
fn a_lopsided_kernel_is_not_mirrored() {
    let exponential = profile_of("dexp(x)", &[0.0, f64::INFINITY]);
    let convolution = Convolution::new(&exponential, &Shape::Table(exponential.clone()), 0.5);
    check(&convolution, &around(5.0, 0.05), 1.0, |x| {
        if x < 0.0 { 0.0 } else { 2.0 * ((-x).exp() - (-2.0 * x).exp()) }
    });
}

#[test]
fn narrow_peaks_are_found_however_far_apart() {
    let mut pieces =
        vec![uniform(-1e12, -1e12 + 2.0), uniform(0.0, 1e-30), uniform(1e6, 1e6 + 2f64.powi(-30))];
    pieces.iter_mut().for_each(|piece| piece.coefficients[0] /= 3.0);
    let kernel = named(NamedKernel::Logistic);
    let convolution = Convolution::new(&Profile { pieces }, &kernel, 1.0);
    check(&convolution, &around(0.0, 0.1), 0.25, |x| kernel.at(x) / 3.0);
    check(&convolution, &around(1e6, 0.1), 0.25, |x| kernel.at((x - 1e6) - 2f64.powi(-31)) / 3.0);
}

#[test]
fn points_beyond_the_doubles_give_zero_or_nan() {
    let convolution = Convolution::new(&profile_of("dnorm(x)", &LINE), &named(NamedKernel::Cauchy), 1.0);
    assert_eq!([f64::NEG_INFINITY, f64::MAX, f64::INFINITY].map(|x| convolution.at(x)), [0.0; 3]);
    assert!(convolution.at(f64::NAN).is_nan());
}

#[test]
fn a_kernel_with_a_cusp_keeps_the_mass_of_far_peaks() {
    let [right, left] =
        [("x^(-0.2)", [0.0, 1.0]), ("(-x)^(-0.2)", [-1.0, 0.0])].map(|(f, ends)| profile_of(f, &ends));
    let cusp = Shape::Table(Convolution::new(&right, &Shape::Table(left), 1.0).table());
    let peak =
        |centre: f64| Piece { lo: centre - 1.0, hi: centre + 1.0, coefficients: vec![0.375, 0.0, -0.375] };
    let table = Convolution::new(&Profile { pieces: vec![peak(0.0), peak(1e6)] }, &cusp, 0.3).table();
    assert!((table.pieces.iter().map(Piece::mass).sum::<f64>() - 1.0).abs() < 1e-11);
}
