//! Fits of many sizes, the fewest components for a tolerance, and reproducibility.

use std::sync::Mutex;

use mixcert_fast::{Fitter, MAX_FIT_COMPONENTS, fit};

use crate::measure::*;
use crate::support::{LINE, profile_of};

#[test]
fn the_error_falls_with_every_component() {
    for target in [profile_of("1", &[0.0, 1.0]), profile_of("dlnorm(x,0,1)", &HALF_LINE)] {
        let mut fitter = Fitter::new(&target, &GAUSSIAN, &with_p(2.0)).unwrap();
        let errors: Vec<f64> = (1..=37).map(|m| fitter.fit(m, &|_| {}).unwrap().estimated_error).collect();
        assert!(errors.windows(2).all(|two| two[1] < 0.97 * two[0]), "{errors:?}");
    }
}

#[test]
fn a_fit_depends_on_neither_threads_nor_earlier_questions() {
    let target = profile_of("dnorm(x,0,2)*(1+0.8*sin(4*x))", &LINE);
    let mut fitter = Fitter::new(&target, &GAUSSIAN, &with_p(2.0)).unwrap();
    fitter.fit(28, &|_| {}).unwrap();
    for (m, threads) in [(7, 1), (7, 3), (25, 1)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(
            pool.install(|| fit(&target, &GAUSSIAN, m, &with_p(2.0), &|_| {})),
            fitter.fit(m, &|_| {})
        );
    }
}

#[test]
fn progress_rises_to_the_size_asked() {
    let seen = Mutex::new(Vec::new());
    fit(&log_chi_squared(), &GAUSSIAN, 5, &with_p(2.0), &|size| seen.lock().unwrap().push(size)).unwrap();
    let mut seen = seen.into_inner().unwrap();
    seen.dedup();
    assert_eq!(seen, [1, 2, 3, 4, 5]);
}

#[test]
fn fewest_is_the_first_size_within_the_tolerance() {
    let (smooth, flat) = (log_chi_squared(), profile_of("1", &[0.0, 1.0]));
    for (target, p, tolerance, m) in
        [(&smooth, 2.0, 4.76e-4, 8), (&smooth, f64::INFINITY, 6e-3, 3), (&flat, 2.0, 5.9e-3, 33)]
    {
        let mut fitter = Fitter::new(target, &GAUSSIAN, &with_p(p)).unwrap();
        let found = fitter.fewest(tolerance, 1..=MAX_FIT_COMPONENTS, &|_| {}).unwrap();
        assert_eq!(found, fitter.fit(m, &|_| {}).unwrap());
        assert!(
            found.estimated_error <= tolerance
                && fitter.fit(m - 1, &|_| {}).unwrap().estimated_error > tolerance
        );
        assert_eq!(fitter.fewest(tolerance, m + 1..=40, &|_| {}).unwrap().components.len(), m + 1);
    }
}

#[test]
fn an_unreachable_tolerance_gives_the_best_found_and_no_spare_components() {
    let size = |target, p, most| {
        let mut fitter = Fitter::new(&target, &GAUSSIAN, &with_p(p)).unwrap();
        fitter.fewest(1e-30, 1..=most, &|_| {}).unwrap().components.len()
    };
    assert_eq!(size(log_chi_squared(), 2.0, 6), 6);
    assert_eq!(size(gaussians(&[[0.3, -1.0, 0.5], [0.7, 1.0, 1.0]]), 2.0, MAX_FIT_COMPONENTS), 2);
    // A continuous mixture misses a jump by half its height, and few components do no worse.
    assert!(size(profile_of("1", &[0.0, 1.0]), f64::INFINITY, MAX_FIT_COMPONENTS) <= 3);
}

#[test]
fn an_exact_fit_is_repeated_up_to_the_limit() {
    assert!(gaussian_error(&profile_of("dnorm(x)", &LINE), MAX_FIT_COMPONENTS, 2.0) < 1e-14);
}
