//! The default estimator: its error, and what awkward data do to it.

use mixcert::{Report, with_threads};

use super::*;

fn default(values: &[f64]) -> Estimate {
    run(values, &Estimation::default())
}

fn bimodal(n: usize, seed: u64) -> Vec<f64> {
    draw("gaussian", &SKEWED_BIMODAL, n, seed)
}

const BIMODAL: &str = "0.75*dnorm(x)+0.25*dnorm(x,1.5,1/3)";

#[test]
fn errors_are_near_those_of_a_parametric_fit() {
    let claw: Vec<[f64; 3]> =
        (0..5).map(|k| [0.1, f64::from(k) / 2.0 - 1.0, 0.1]).chain([[0.5, 0.0, 1.0]]).collect();
    let claws = "5*dnorm(x)+dnorm(x,-1,0.1)+dnorm(x,-0.5,0.1)+dnorm(x,0,0.1)+dnorm(x,0.5,0.1)+dnorm(x,1,0.1)";
    // The limits on n times the error are a little above what each gives on average.
    let cases = [
        ("gaussian", &NORMAL[..], "dnorm(x)", 0.35, 2),
        ("gaussian", &SKEWED_BIMODAL, BIMODAL, 1.7, 3),
        ("gaussian", &claw, claws, 10.0, 9),
        ("laplace", &NORMAL, "dlaplace(x)", 2.6, 4),
        ("cauchy", &NORMAL, "dcauchy(x)", 0.9, 6),
    ];
    for (kernel, truth, formula, limit, most) in cases {
        let estimates = [1, 2, 3, 4].map(|seed| default(&draw(kernel, truth, 2000, seed)));
        let error = estimates.iter().map(|estimate| squared_error(&estimate.mixture, formula)).sum::<f64>()
            * 2000.0
            / 4.0;
        let sizes = estimates.each_ref().map(|estimate| estimate.mixture.components().len());
        assert!(error < limit && sizes.iter().all(|size| *size <= most), "{formula}: {error} {sizes:?}");
        assert!(estimates.iter().all(|estimate| epsilon_share(estimate) <= 1e-3));
    }
}

#[test]
fn shifting_and_scaling_the_data_move_the_estimate() {
    let smooth = bimodal(700, 11);
    let rounded: Vec<f64> = smooth.iter().map(|value| (value * 20.0).round() / 20.0).collect();
    for (values, options) in [&smooth, &rounded]
        .into_iter()
        .flat_map(|values| [(values, Estimation::default()), (values, one_scale("gaussian"))])
    {
        let plain = rows(&run(values, &options).mixture);
        for (shift, factor) in [(1e9, 1.0), (0.0, 1e-6), (-3e40, 1e39)] {
            let moved = run(&values.iter().map(|value| value * factor + shift).collect::<Vec<_>>(), &options);
            let back: Vec<_> = rows(&moved.mixture)
                .into_iter()
                .map(|[w, l, s]| [w, (l - shift) / factor, s / factor])
                .collect();
            let pairs = plain.as_flattened().iter().zip(back.as_flattened());
            assert!(
                plain.len() == back.len() && pairs.into_iter().all(|(a, b)| (a - b).abs() < 1e-3),
                "{plain:?}\n{back:?}"
            );
            assert!(epsilon_share(&moved) <= 1e-3);
        }
    }
}

#[test]
fn an_outlier_costs_no_resolution() {
    let values = bimodal(1000, 5);
    let plain = default(&values);
    for outlier in [1e12, -1e12, 1e3] {
        let estimate = default(&[&values[..], &[outlier]].concat());
        assert!(
            squared_error(&estimate.mixture, BIMODAL) < 1.3 * squared_error(&plain.mixture, BIMODAL),
            "{estimate}"
        );
        assert!(
            (certified(&estimate).scale[0] / certified(&plain).scale[0] - 1.0).abs() < 0.2
                && epsilon_share(&estimate) <= 1e-3,
            "{estimate}"
        );
    }
}

#[test]
fn ties_and_rounding_make_no_spikes() {
    let values = bimodal(5000, 9);
    let round = |step: f64| values.iter().map(|value| (value / step).round() * step).collect::<Vec<_>>();
    // Some of these ties are a rounding apart.
    let noisy: Vec<f64> = round(0.1)
        .iter()
        .zip(0..)
        .map(|(value, index)| (value + f64::from(index % 3)) - f64::from(index % 3))
        .collect();
    let mut heaped = values[..300].to_vec();
    heaped[..50].fill(0.5);
    for (name, values, step) in
        [("0.1", round(0.1), 0.1), ("0.5", round(0.5), 0.5), ("noisy", noisy, 0.1), ("heaped", heaped, 0.1)]
    {
        for options in [Estimation::default(), one_scale("gaussian")] {
            let estimate = run(&values, &options);
            let places: Vec<f64> = (-400..400).map(|step| f64::from(step) / 100.0).collect();
            let highest =
                estimate.mixture.distribution().unwrap().pdf(&places).into_iter().fold(0.0, f64::max);
            let is_smooth = rows(&estimate.mixture).iter().all(|row| row[2] > 0.8 * step);
            assert!(
                is_smooth && highest < if name == "heaped" { 0.6 } else { 0.43 },
                "{name}: {highest}\n{estimate}"
            );
        }
    }
}

#[test]
fn counts_give_the_estimate_of_their_repeats() {
    let mut values: Vec<f64> = bimodal(400, 2).iter().map(|value| (value * 8.0).round()).collect();
    let repeated = default(&values);
    values.sort_by(f64::total_cmp);
    let (distinct, counts): (Vec<f64>, Vec<f64>) =
        values.chunk_by(|a, b| a == b).map(|ties| (ties[0], ties.len() as f64)).unzip();
    assert_eq!(
        estimate(&Data::from_rows(&distinct, 1, Some(&counts)).unwrap(), &Estimation::default()).unwrap(),
        repeated
    );
}

#[test]
fn copies_of_rows_are_not_taken_for_detail() {
    let values = bimodal(600, 3);
    let plain = squared_error(&default(&values).mixture, BIMODAL);
    let counts = |count: fn(u32) -> u32| (0..600).map(count).map(f64::from).collect::<Vec<f64>>();
    for counts in [counts(|_| 2), counts(|_| 1000), counts(|row| 1 + row % 3)] {
        let data = Data::from_rows(&values, 1, Some(&counts)).unwrap();
        let estimate = estimate(&data, &Estimation::default()).unwrap();
        let error = squared_error(&estimate.mixture, BIMODAL);
        assert!(
            estimate.mixture.components().len() <= 4 && error < 2.0 * plain,
            "{error} {plain}\n{estimate}"
        );
    }
}

#[test]
fn relative_weights_tilt_the_estimate() {
    // Weights proportional to exp(x/2) turn N(0, 1) into N(1/2, 1).
    let values = draw("gaussian", &NORMAL, 4000, 4);
    let data = Data::from_rows(
        &values,
        1,
        Some(&values.iter().map(|value| 1e-3 * (value / 2.0).exp()).collect::<Vec<_>>()),
    )
    .unwrap();
    assert!((data.source().n / (4000.0 * (-0.25f64).exp()) - 1.0).abs() < 0.03);
    let estimate = estimate(&data, &Estimation::default()).unwrap();
    assert!(
        squared_error(&estimate.mixture, "dnorm(x,0.5)") < 5e-4 && epsilon_share(&estimate) <= 1e-3,
        "{estimate}"
    );
}

#[test]
fn tiny_samples_and_caps_give_densities() {
    let samples: [&[f64]; 5] = [
        &[0.0, 1.0],
        &[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0],
        &[-1e99, 0.0, 1e99],
        &[0.0, 1e-99, 5.0],
        &[3.0, 1.0, 4.0, 1.5, 9.0],
    ];
    for values in samples {
        let estimate = default(values);
        let mass: f64 = rows(&estimate.mixture).iter().map(|row| row[0]).sum();
        assert!((mass - 1.0).abs() < 1e-12 && estimate.shortfall.is_none(), "{estimate}");
    }
    let capped = run(&bimodal(2000, 1), &with(|options| options.components = Some(1)));
    assert!(capped.mixture.components().len() == 1 && epsilon_share(&capped) <= 1e-3);
}

#[test]
fn a_pole_does_not_swell_the_one_scale_fit() {
    let values: Vec<f64> = (0..10_000).map(|step| (f64::from(step) / 2500.0 - 2.0).powi(3)).collect();
    let estimate = default(&values);
    let size = certified(&estimate).mixture.as_ref().unwrap().components().len();
    assert!(size < 500 && epsilon_share(&estimate) <= 1e-3, "{estimate}");
}

#[test]
fn sixty_clusters_are_all_found() {
    let truth: Vec<[f64; 3]> = (0..60).map(|cluster| [1.0, 20.0 * f64::from(cluster), 1.0]).collect();
    let estimate = default(&draw("gaussian", &truth, 4000, 1));
    let heights =
        estimate.mixture.distribution().unwrap().pdf(&truth.iter().map(|row| row[1]).collect::<Vec<_>>());
    assert!(heights.iter().all(|height| (0.2..0.6).contains(&(60.0 * height))), "{heights:?}");
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let values = draw("laplace", &SKEWED_BIMODAL, 40_000, 8);
    let [one, three] =
        [1, 3].map(|threads| with_threads(threads, || Ok(default(&values).to_json())).unwrap());
    assert_eq!(one, three);
}
