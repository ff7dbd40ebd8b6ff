//! The greedy, and the quantities of an audit.

use std::f64::consts::PI;
use std::sync::Mutex;

use mixcert_model::Kernel;
use mixcert_reference::{Audit, Estimate, Greedy, ReferenceError, audit, lemma_7_factor};

use crate::{assert_close, density, kernel, p, target};

fn run(formula: &str, kernel: &str, exponent: &str, m: usize, nu: f64) -> Result<Audit, ReferenceError> {
    audit(&target(formula, ""), &kernel.parse().unwrap(), p(exponent), m, nu, 48, &|_| {})
}

/// ⟨N(a, s), N(b, t)⟩ for a − b = `distance` and s + t = `variance`.
fn overlap(distance: f64, variance: f64) -> f64 {
    (-distance * distance / variance / 2.0).exp() / (2.0 * PI * variance).sqrt()
}

#[test]
fn every_gaussian_quantity_has_its_closed_form() {
    let stages = Mutex::new(Vec::new());
    let record = |progress| stages.lock().unwrap().push(progress);
    let found = audit(&target("dnorm(x)", ""), &Kernel::GAUSSIAN, p("2"), 4, 2.0, 64, &record).unwrap();
    let stages = stages.into_inner().unwrap();
    assert!(
        stages.iter().enumerate().all(|(index, stage)| stage.done == index && stage.total == stages.len())
    );

    let locations: Vec<f64> =
        found.mixture.components().iter().map(|part| part.location[0].value()).collect();
    let mean = |term: &dyn Fn(f64) -> f64| locations.iter().map(|mu| term(*mu)).sum::<f64>() / 4.0;
    let own = mean(&|a| mean(&|b| overlap(a - b, 0.5)));
    let from = |variance: f64| {
        (own - 2.0 * mean(&|mu| overlap(mu, variance + 0.25)) + overlap(0.0, 2.0 * variance)).sqrt()
    };
    let furthest = locations.iter().map(|mu| mu.abs()).fold(0.0, f64::max);
    let radius = (overlap(0.0, 0.5) - 2.0 * overlap(furthest, 1.5) + overlap(0.0, 2.5)).sqrt();
    let radius = radius.max((overlap(0.0, 0.5) - overlap(0.0, 2.5)).sqrt());
    assert_close(&found.error, from(1.0), 1e-13);
    assert_close(&found.sampling_error, from(1.25), 1e-5);
    assert_close(
        &found.smoothing_error,
        (overlap(0.0, 2.5) - 2.0 * overlap(0.0, 2.25) + overlap(0.0, 2.0)).sqrt(),
        1e-5,
    );
    assert_close(&found.dilated_kernel_norm, overlap(0.0, 0.5).sqrt(), 1e-14);
    assert_close(&found.convolution_norm, overlap(0.0, 2.5).sqrt(), 1e-6);
    assert_close(&found.mixture_norm, own.sqrt(), 1e-9);
    assert_close(&found.radius, radius, 1e-6);
    assert_close(&found.lemma_7, radius / 2.0, 1e-6);
    assert_close(&found.modulus, (2.0 * (overlap(0.0, 2.0) - overlap(0.5, 2.0))).sqrt(), 1e-13);
    // These two are from SciPy's `quad`, nested.
    assert_close(&found.jensen, 0.137604665, 1e-4);
    assert_close(&found.minkowski, 0.145376606, 1e-4);
}

#[track_caller]
fn assert_at_most(left: &Estimate, right: &Estimate) {
    assert!(left.digits() >= 3 && right.digits() >= 3, "{left} and {right} are too rough");
    assert!(left.to_f64() - left.error() <= right.to_f64() + right.error(), "{left} is above {right}");
}

#[test]
fn the_chain_holds_for_rough_targets_and_kernels() {
    for (formula, kernel, exponent) in [
        ("dgamma(x,0.8)", "triangular", "3"),
        ("dunif(x,2,3)", "cauchy", "1.5"),
        ("dt(x,1.5)", "dexp(x)", "2"),
    ] {
        let found = run(formula, kernel, exponent, 4, 3.0).unwrap();
        assert_at_most(&found.error, &(&found.sampling_error + &found.smoothing_error));
        assert_at_most(&found.mixture_norm, &found.dilated_kernel_norm);
        assert_at_most(&found.convolution_norm, &found.dilated_kernel_norm);
        assert_at_most(&found.sampling_error, &found.lemma_7);
        assert_at_most(&found.smoothing_error, &found.jensen);
        assert_at_most(&found.jensen, &found.minkowski);
    }
}

#[test]
fn lemma_7_holds_at_p_2_when_locations_coincide() {
    let found = run("dlogis(x)", "gaussian", "2", 2, 0.3).unwrap();
    assert_close(&found.mixture_norm, found.dilated_kernel_norm.to_f64(), 1e-6);
    assert_at_most(&found.sampling_error, &found.lemma_7);
}

#[test]
fn the_greedy_reaches_mass_that_is_crowded_at_a_pole() {
    for formula in ["dgamma(x,0.8)", "dgamma(3-x,0.6)"] {
        let found = run(formula, "gaussian", "2", 16, 2.0).unwrap();
        assert!(found.sampling_error.to_f64() < found.lemma_7.to_f64() / 4.0, "{formula}: {found:?}");
    }
}

#[test]
fn each_step_meets_the_selection_inequality() {
    let (f0, phi) = (density("dnorm(x)", 48), kernel("cauchy", 48));
    for exponent in ["1.25", "3"] {
        let mut greedy = Greedy::new(&f0, &"cauchy".parse().unwrap(), &phi, 2.0, p(exponent)).unwrap();
        greedy.step();
        // A second component on top of the first is the worst choice there is.
        assert!(greedy.excess()(greedy.locations()[0]).to_f64() > 0.01);
        for _ in 0..3 {
            let excess = greedy.excess();
            greedy.step();
            assert!(excess(*greedy.locations().last().unwrap()).to_f64() < 0.0);
        }
    }
}

#[test]
fn the_constant_of_lemma_7() {
    assert_eq!(lemma_7_factor(2.0, 16), 0.25);
    assert_eq!(lemma_7_factor(5.0, 16), 0.5);
    assert!((lemma_7_factor(1.5, 8) - 2f64.cbrt() / 2.0).abs() < 1e-15);
}

#[test]
fn refusals() {
    let refusal = |formula, kernel, exponent, m, nu| run(formula, kernel, exponent, m, nu).unwrap_err();
    assert_eq!(refusal("dnorm(x)", "gaussian", "1", 4, 1.0), ReferenceError::Exponent(p("1")));
    assert_eq!(refusal("dnorm(x)", "gaussian", "inf", 4, 1.0), ReferenceError::Exponent(p("inf")));
    assert_eq!(refusal("dnorm(x)", "gaussian", "2", 0, 1.0), ReferenceError::Components(0));
    assert_eq!(refusal("dnorm(x)", "gaussian", "2", 257, 1.0), ReferenceError::Components(257));
    assert_eq!(refusal("dnorm(x)", "gaussian", "2", 4, -1.0), ReferenceError::Dilation(-1.0));
    assert_eq!(refusal("dgamma(x,0.4)", "gaussian", "2", 4, 1.0), ReferenceError::NotInLp("target", p("2")));
    assert_eq!(refusal("dnorm(x)", "dgamma(x,0.4)", "2", 4, 1.0), ReferenceError::NotInLp("kernel", p("2")));
}
