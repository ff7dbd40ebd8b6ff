//! The numerical counterexamples of `proofs-notes/errata.md`.

use std::f64::consts::PI;

use mixcert_reference::{Density, convolution, modulus};

use crate::{assert_close, big, density, kernel, p, target};

const BITS: u32 = 40;

/// ω(y)² for N(0, σ²) at p = 2, as a formula in y = x. The tests check it against the reference.
fn squared_modulus(sigma: f64) -> String {
    format!("-expm1(-(x/{sigma})^2/4)/({sigma}*sqrt(pi))")
}

fn integral_over_the_half_line(formula: &str) -> f64 {
    Density::of_target(&target(formula, "0,inf"), BITS).unwrap().mass().to_f64()
}

#[test]
fn the_conjugate_exponent_is_not_the_abstracts() {
    let phi = kernel("gaussian", BITS);
    let growth = &phi.dilated(8.0).norm(p("3")) / &phi.norm(p("3"));
    // ν^(1/q) is 4 with q = p/(p − 1), and 64 with q = 1/(p − 1).
    assert_close(&growth, 4.0, 1e-10);
}

#[test]
fn the_abstracts_exponent_is_not_the_one_that_the_proof_gives() {
    let (s, q) = (1.0, 1.5);
    let least_bound = |m: f64| {
        let bound = |nu: f64| nu.powf(1.0 / q) / m.sqrt() + nu.powf(-s);
        (0..40_000).map(|step| bound(2f64.powf(f64::from(step) / 2000.0))).fold(f64::INFINITY, f64::min)
    };
    let exponent = (least_bound(1e3) / least_bound(1e6)).log10() / 3.0;
    assert!((exponent - s * q / (2.0 * (s * q + 1.0))).abs() < 1e-6);
    assert!((exponent - 2.0 * s / (2.0 * (s * q + 1.0))).abs() > 0.09);
}

#[test]
fn lemma_10_fails_without_the_root() {
    let printed = 2.0 * integral_over_the_half_line(&format!("{}/x^2", squared_modulus(10.0)));
    assert!((printed - 0.01).abs() < 1e-12);
    let y = 22.418;
    let omega = modulus(&density("dnorm(x,0,10)", BITS), &big(y), p("2"));
    assert_close(
        &omega,
        squared_modulus(10.0).parse::<mixcert_model::Formula>().unwrap().at(&[y]).sqrt(),
        1e-10,
    );
    assert!((omega.to_f64() / y.sqrt() - 0.0424).abs() < 5e-5);
}

#[test]
fn lemma_10_fails_with_the_root_from_dimension_21() {
    // The other d − 1 axes multiply both sides by the same factor, which is left out.
    let radial = integral_over_the_half_line(&format!("{}/x^2", squared_modulus(1.0)));
    let seminorm = |d: f64| (2.0 * PI.powf(d / 2.0) / big(d / 2.0).gamma().to_f64() * radial).sqrt();
    let y = 2.2418;
    let needed = modulus(&density("dnorm(x)", BITS), &big(y), p("2")).to_f64() / y.sqrt();
    assert!((1..=20).all(|d| seminorm(d.into()) > needed));
    assert!((seminorm(21.0) / needed - 0.902).abs() < 1e-3);
}

#[test]
fn the_modulus_is_no_better_than_linear() {
    let f0 = density("dnorm(x)", BITS);
    for y in [1e-3, 1e-6] {
        assert_close(&modulus(&f0, &big(y), p("2")), y / (4.0 * PI.sqrt()).sqrt(), 1e-6);
    }
}

#[test]
fn an_even_kernel_reaches_order_2() {
    let (phi, f0) = (kernel("epanechnikov", 48).tabulated(), density("dnorm(x)", 48).tabulated());
    let error = |nu| convolution(&phi.dilated(nu), &f0).minus(&f0).norm(p("2"));
    assert_close(&(&error(16.0) / &error(32.0)), 4.0, 1e-3);
}
