//! What `certify` and `constants` state.

use std::f64::consts::{LN_2, PI};

use mixcert::{Mixture, Moment, Outcome, Problem, Report, Target, Verdict, certify, constants, with_threads};
use serde_json::Value;

use crate::{LOG_CHI_SQUARED, assert_encloses, finite, mixture, omori, problem};

#[test]
fn a_published_table_is_enclosed_at_the_default_width() {
    // From mpmath at 30 digits.
    for (p, error) in [("1", 1.792302263945e-3), ("1.5", 7.175677738499e-4), ("inf", 3.840116531745e-4)] {
        let certificate = certify(&omori(), &problem(LOG_CHI_SQUARED, p)).unwrap();
        assert_encloses(certificate.error, error);
        assert_eq!(certificate.outcome(), Outcome::Done);
        assert_eq!(certificate.paper.is_some(), p == "1.5");
        assert_eq!(certificate.missing_bounds.sharp.is_some(), p != "1.5");
    }
}

#[test]
fn the_width_follows_the_request_down_to_its_floor() {
    for width in [0.5, 1e-3, 1e-8] {
        let mut problem = problem(LOG_CHI_SQUARED, "2");
        problem.width = Some(width);
        let error = certify(&omori(), &problem).unwrap().error;
        assert!(error.contains(4.758322744292e-4) && error.hi() - error.lo() <= width * error.hi());
    }
    let exact = certify(&mixture("gaussian", &[[1.0, 0.0, 1.0]]), &problem("dnorm(x)", "2")).unwrap();
    assert!(exact.error.lo() == 0.0 && exact.error.hi() <= 1e-12 * 0.5311, "{}", exact.error);
    assert_eq!(exact.outcome(), Outcome::Done);
}

#[test]
fn mass_weights_and_moments_are_stated() {
    let light = mixture("laplace", &[[0.1, -1.0, 2.0], [0.3, 3.0, 0.5]]);
    let certificate = certify(&light, &problem(LOG_CHI_SQUARED, "2")).unwrap();
    assert_encloses(certificate.mass, (2.0 * PI).sqrt());
    assert_encloses(certificate.weight_sum, 0.4);
    assert!(finite(certificate.moments.mixture.mean).contains(2.0));
    assert_encloses(finite(certificate.moments.mixture.variance), 3.0 + 0.25 * 8.0 + 0.75 * 0.5);
    assert!(finite(certificate.moments.target.mean).contains(-0.577_215_664_901_532_9 - LN_2));
    assert_encloses(finite(certificate.moments.target.variance), PI * PI / 2.0);

    let heavy = certify(&mixture("cauchy", &[[1.0, 0.0, 1.0]]), &problem("dt(x,2)", "2")).unwrap().moments;
    assert_eq!([heavy.mixture.mean, heavy.mixture.variance, heavy.target.variance], [Moment::Infinite; 3]);
    assert!(finite(heavy.target.mean).contains(0.0));
}

#[test]
fn the_mass_outside_the_support_is_stated() {
    let problem = Problem::new("exp(-x)".parse::<Target>().unwrap().on("0,inf").unwrap());
    let certificate = certify(&mixture("laplace", &[[1.0, 1.0, 1.0]]), &problem).unwrap();
    assert_encloses(certificate.mass_outside.unwrap(), 0.5 * (-1f64).exp());
}

#[test]
fn a_mixture_is_a_target_up_to_its_weight() {
    let problem = Problem::new(mixture("gaussian", &[[3.0, 1.0, 1.0]]).into());
    let certificate = certify(&mixture("gaussian", &[[1.0, 0.0, 1.0]]), &problem).unwrap();
    assert_encloses(certificate.error, ((1.0 - (-0.25f64).exp()) / PI.sqrt()).sqrt());
    assert_encloses(certificate.mass, 3.0);
}

#[test]
fn the_tolerance_sets_the_outcome() {
    let far = mixture("gaussian", &[[0.01, 50.0, 1.0]; 100]);
    for (mixture, tolerance, verdict, outcome) in [
        (&omori(), "4.76e-4", Verdict::Within, Outcome::Done),
        (&omori(), "4.75e-4", Verdict::Outside, Outcome::Failed),
        (&omori(), "4.758322744292e-4", Verdict::Undecided, Outcome::Undecided),
        (&omori(), "sharp", Verdict::Within, Outcome::Done),
        (&far, "paper", Verdict::Outside, Outcome::Failed),
    ] {
        let mut problem = problem(LOG_CHI_SQUARED, "2");
        problem.tolerance = Some(tolerance.parse().unwrap());
        let certificate = certify(mixture, &problem).unwrap();
        assert_eq!((certificate.tolerance.unwrap().verdict, certificate.outcome()), (verdict, outcome));
    }
}

#[test]
fn an_unproved_hypothesis_costs_the_bound_and_not_the_error() {
    let mut problem = problem("dunif(x,-1,1)", "2");
    problem.alpha = Some("1".into());
    problem.tolerance = Some("paper".parse().unwrap());
    let certificate = certify(&mixture("uniform", &[[1.0, 0.0, 2.0]]), &problem).unwrap();
    assert_encloses(certificate.error, 0.5);
    assert!(certificate.paper.is_none() && certificate.missing_bounds.paper.is_some());
    assert_eq!(certificate.outcome(), Outcome::Undecided);
    assert_eq!(constants(&problem, 4).unwrap().outcome(), Outcome::Undecided);
}

#[test]
fn a_seminorm_is_promised_to_one_percent() {
    let mut problem = problem("dgamma(x,0.8,1)", "2");
    let found = constants(&problem, 64).unwrap();
    assert_eq!(found.outcome(), Outcome::Done);
    assert!(found.paper.is_some_and(|paper| paper.k2.lo() >= 0.99 * paper.k2.hi()));
    // The seminorm diverges at 0.3.
    problem.alpha = Some("0.299".into());
    assert_eq!(constants(&problem, 64).unwrap().outcome(), Outcome::Undecided);
}

#[test]
fn a_bound_that_says_nothing_is_flagged() {
    let problem = problem("dnorm(x)", "2");
    let of_size =
        |m: usize| certify(&mixture("gaussian", &vec![[1.0 / m as f64, 0.0, 1.0]; m]), &problem).unwrap();
    assert!(of_size(4).trivial_bound.unwrap().contains(2.0 * 0.531_125_966_013_598_5));
    assert_eq!(of_size(4).to_string().matches("no better than the trivial bound").count(), 1);
    assert_eq!(of_size(64).trivial_bound, None);
}

#[test]
fn the_constants_have_their_keys_in_json() {
    let mut problem = problem("exp(-x-exp(-x))", "1.25");
    problem.kernel = Some("epanechnikov".parse().unwrap());
    problem.alpha = Some("1".into());
    let json: Value = serde_json::from_str(&constants(&problem, 1000).unwrap().to_json()).unwrap();
    assert_eq!(json["paper"]["alpha"], 1.0);
    // From mpmath.
    for (key, value) in [
        ("K1", 0.375),
        ("K2", 0.5332130316550154),
        ("kernel_norm", 0.8957763740155477),
        ("C_p", 1.515716566510398),
        ("K", 3.867651167577567),
        ("nu", 0.9809253902107138),
        ("bound", 1.223058688455469),
    ] {
        let [lo, hi] = ["lo", "hi"].map(|end| json["paper"][key][end].as_f64().unwrap());
        assert!(lo <= value && value <= hi && hi - lo <= 1e-6 * value, "{key}: [{lo}, {hi}]");
    }
}

#[test]
fn the_certificate_is_the_same_on_any_number_of_threads() {
    let rows: Vec<[f64; 3]> = (0..400).map(|j| [0.0025, f64::from(j) / 40.0 - 8.0, 0.05]).collect();
    let (mixture, problem) = (mixture("gaussian", &rows), problem(LOG_CHI_SQUARED, "1.5"));
    let [one, three] =
        [1, 3].map(|threads| with_threads(threads, || certify(&mixture, &problem)).unwrap().to_json());
    assert_eq!(one, three);
    assert_eq!(Mixture::parse(&one, None).unwrap(), mixture);
}

#[test]
fn a_mixture_is_a_distribution() {
    for kernel in ["laplace", "exp(-abs(x))"] {
        let distribution = mixture(kernel, &[[0.5, 1.0, 2.0]]).distribution().unwrap();
        let found = [
            distribution.pdf(&[1.0])[0],
            distribution.log_pdf(&[3.0])[0],
            distribution.cdf(&[1.0])[0],
            distribution.quantile(&[0.25])[0],
            distribution.variance().unwrap(),
        ];
        for (found, exact) in found.into_iter().zip([0.25, -2.0 * LN_2 - 1.0, 0.5, 1.0 - 2.0 * LN_2, 8.0]) {
            assert!((found - exact).abs() < 1e-7, "{kernel}: {found} for {exact}");
        }
        assert_eq!(distribution.sample(5, 1), distribution.sample(5, 1));
    }
}

#[test]
fn a_formula_kernel_has_moments_where_its_tails_allow() {
    const EULER: f64 = 0.577_215_664_901_532_9;
    for (kernel, mean, variance) in [
        ("dgumbel(x)", Some(EULER), Some(PI * PI / 6.0)),
        ("dgamma(x,3)", Some(3.0), Some(3.0)),
        // Γ(3/4)/Γ(1/4).
        ("exp(-x^4)", Some(0.0), Some(0.337_989_120_033_642_4)),
        ("dt(x,2.2)", Some(0.0), Some(11.0)),
        ("dt(x,2)", Some(0.0), None),
        ("dt(x,1)", None, None),
    ] {
        let found = mixture(kernel, &[[1.0, 1.0, 2.0]]).distribution().unwrap();
        let rounded = |moments: [Option<f64>; 2]| moments.map(|moment| Some((moment? * 1e8).round()));
        let exact = [mean.map(|mean| 1.0 + 2.0 * mean), variance.map(|variance| 4.0 * variance)];
        assert_eq!(rounded([found.mean(), found.variance()]), rounded(exact), "{kernel}");
    }
}
