//! The searches in R^d, judged by certified errors.

use mixcert_fast::space::{Form, fit, greedy};
use mixcert_interval::{Density, Enclosure, Engine, Theorem, Variant, default_width, distance};
use mixcert_model::NamedKernel::{self, Epanechnikov, Gaussian, Laplace};
use mixcert_model::{Component, Exponent, Kernel, Mixture, Number, Spread};

const BANANA: &str = "dnorm(x1)*dnorm(x2,x1^2,1)";

fn density(formula: &str) -> Density {
    Density::of_target(&formula.parse().unwrap(), Engine::Fast).unwrap()
}

fn kernel_for(target: &Density, kernel: NamedKernel) -> Density {
    Density::of_kernel_in(&Kernel::Named(kernel), target.dimension(), Engine::Fast).unwrap()
}

/// The product of d copies of a formula in which X stands for the coordinate.
fn product(factor: &str, d: usize) -> String {
    (1..=d).map(|axis| factor.replace('X', &format!("x{axis}"))).collect::<Vec<_>>().join("*")
}

#[test]
fn the_greedy_stays_under_both_bounds() {
    let gumbel = |d| product("exp(-X-exp(-X))", d);
    for (formula, named, p, sizes) in [
        (gumbel(2), Gaussian, 2.0, &[1, 16, 256][..]),
        (gumbel(3), Gaussian, 2.0, &[1, 16, 256]),
        (gumbel(5), Gaussian, 2.0, &[1, 16, 256]),
        (product("dnorm(X)", 5), Gaussian, 2.0, &[1024]),
        (BANANA.into(), Gaussian, 1.5, &[32]),
        (product("dnorm(X)", 2), Laplace, 3.0, &[16]),
        ("exp(-sqrt(x1^2+x2^2))".into(), Epanechnikov, 2.0, &[16]),
    ] {
        let (target, exponent) = (density(&formula), Exponent::new(p).unwrap());
        let kernel = kernel_for(&target, named);
        let theorem = Theorem::new(&target, &kernel, exponent, 1e-2);
        for &m in sizes {
            let [paper, sharp] =
                [Variant::Paper, Variant::Sharp].map(|variant| theorem.bound(variant, m, None).unwrap());
            let scale = paper.nu.midpoint().recip();
            let number = |value: f64| Number::new(value).unwrap();
            let component = |location: Vec<f64>| Component {
                weight: number((m as f64).recip()),
                location: location.into_iter().map(number).collect(),
                spread: Spread::Scale(number(scale)),
            };
            let locations = greedy(&target.field(), named, scale, p, m, &|_| {}).unwrap();
            let mixture = Mixture::new(Kernel::Named(named), locations.into_iter().map(component).collect());
            let error = distance(&mixture.unwrap(), &kernel, &target, exponent, 5e-2).unwrap().enclosure;
            let nu = Enclosure::point(1.0) / Enclosure::point(scale);
            for bound in [paper.at(nu), sharp.at(nu)] {
                assert_eq!(error.is_at_most(bound), Some(true), "{formula}, m = {m}: {error:?}, {bound:?}");
            }
        }
    }
}

/// Fits, and checks the certified error against a limit and the estimate. Returns the certificate's width.
fn fits_within(formula: &str, m: usize, p: f64, form: Form, limit: f64) -> f64 {
    let (target, exponent) = (density(formula), Exponent::new(p).unwrap());
    let (kernel, fit) =
        (kernel_for(&target, Gaussian), fit(&target.field(), Gaussian, m, p, form, &|_| {}).unwrap());
    let width = default_width(&fit.mixture, &kernel, &target, exponent);
    let measured = distance(&fit.mixture, &kernel, &target, exponent, width).unwrap();
    let (error, estimate) = (measured.enclosure, fit.estimated_error);
    assert_eq!(measured.shortfall, None, "{formula}");
    assert!(error.hi() <= limit, "{formula}, m = {m}: {error:?}");
    assert!(
        (estimate - error.hi()).abs() <= 0.05 * error.hi() + 1e-4 * limit,
        "{formula}: {estimate}, {error:?}"
    );
    width
}

#[test]
fn the_galaxy_profile_beats_hogg_and_lang_at_the_default_width() {
    for (m, p, limit) in [(6, 2.0, 4.95e-4), (7, 2.0, 2.34e-4), (6, 1.0, 1.28e-3)] {
        assert_eq!(fits_within("exp(-1.67834699*sqrt(x1^2+x2^2))", m, p, Form::Scale, limit), 1e-6);
    }
}

#[test]
fn products_are_certified_at_the_default_width() {
    assert_eq!(fits_within(&product("exp(-X-exp(-X))", 10), 10, 2.0, Form::Covariance, 2.6e-4), 1e-6);
    assert_eq!(fits_within(&product("dcauchy(X)", 2), 10, 2.0, Form::Axes, 1.64e-3), 1e-6);
}

#[test]
fn the_banana_is_fitted_at_any_offset_and_in_any_units() {
    fits_within(BANANA, 5, 2.0, Form::Covariance, 5.05e-3);
    fits_within("dnorm(x1,30,0.1)*dnorm(x2,1000*(x1-30)^2,10)", 5, 2.0, Form::Covariance, 5.05e-3);
}
