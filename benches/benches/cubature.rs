//! The L² error of twenty Gaussians in the plane at a width of 1e-3, on one thread, from the target's formula
//! on. `benches/peers/cubature.py` gives SciPy the same problems.

use criterion::{Criterion, criterion_group, criterion_main};
use mixcert_interval::{Density, Engine, distance};
use mixcert_model::{Component, Exponent, Kernel, Mixture, Number, Spread, Target};

const SPREAD: f64 = 0.12;

/// Gaussians along the banana's ridge, each tilted to follow it.
fn mixture() -> Mixture {
    let steps: Vec<f64> = (0..20).map(|k| f64::from(k) * 5.2 / 19.0 - 2.6).collect();
    let (bell, number) = (|step: &f64| (-step * step / 2.0).exp(), |value| Number::new(value).unwrap());
    let total: f64 = steps.iter().map(bell).sum();
    let component = |step: &f64| {
        let (centre, slope) = (0.93 * step, 1.86 * step);
        let covariance = [[SPREAD, slope * SPREAD], [slope * SPREAD, 1.0 + slope * slope * SPREAD]];
        Component {
            weight: number(bell(step) / total),
            location: [centre, centre * centre + SPREAD].into_iter().map(number).collect(),
            spread: Spread::Covariance(covariance.map(|row| row.map(number).into()).into()),
        }
    };
    Mixture::new(Kernel::GAUSSIAN, steps.iter().map(component).collect()).unwrap()
}

fn cubature(criterion: &mut Criterion) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let (mut group, mixture) = (criterion.benchmark_group("cubature"), mixture());
    group.sample_size(10);
    let targets = [
        ("banana", "dnorm(x1)*dnorm(x2,x1^2,1)"),
        ("cusp", "exp(-sqrt(x1^2+x2^2))"),
        ("normal", "exp(-(x1^2+x1*x2+x2^2))"),
    ];
    for (name, formula) in targets {
        let target: Target = formula.parse().unwrap();
        let enclose = || {
            let kernel = Density::of_kernel_in(mixture.kernel(), 2, Engine::Fast).unwrap();
            let error = distance(
                &mixture,
                &kernel,
                &Density::of_target(&target, Engine::Fast).unwrap(),
                Exponent::two(),
                1e-3,
            );
            assert_eq!(error.unwrap().shortfall, None);
        };
        group.bench_function(name, |bencher| bencher.iter(enclose));
    }
}

criterion_group!(benches, cubature);
criterion_main!(benches);
