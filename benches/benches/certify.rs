//! The enclosure of the error on one thread, from the target's formula on: its mass and tails are included.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use mixcert_interval::{Density, Enclosure, Engine, distance};
use mixcert_model::{Component, Exponent, Kernel, Mixture, Target};

const LOG_CHI_SQUARED: &str = "exp((x-exp(x))/2)";
const GUMBEL: &str = "exp(-x-exp(-x))";

fn omori() -> Mixture {
    let component = |line: &str| {
        let numbers: Vec<_> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        Component::univariate(numbers[0], numbers[1], numbers[2])
    };
    let rows = include_str!("../../examples/tables/logchisq_omori2007_10.csv").lines().skip(1);
    Mixture::new(Kernel::GAUSSIAN, rows.map(component).collect()).unwrap()
}

/// Equal components at the Gumbel distribution's quantiles.
fn quantiles(kernel: &str, m: u32, scale: f64) -> Mixture {
    let row = |k: u32| [f64::from(m).recip(), -(-((f64::from(k) + 0.5) / f64::from(m)).ln()).ln(), scale];
    Mixture::univariate(kernel.parse().unwrap(), (0..m).map(row)).unwrap()
}

fn enclose(mixture: &Mixture, target: &Target, p: Exponent, engine: Engine) -> Enclosure {
    let (kernel, target) = (Density::of_kernel(mixture.kernel(), engine), Density::of_target(target, engine));
    let error = distance(mixture, &kernel.unwrap(), &target.unwrap(), p, 1e-6).unwrap();
    assert_eq!(error.shortfall, None);
    error.enclosure
}

fn certify(criterion: &mut Criterion) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let mut group = criterion.benchmark_group("certify");
    group.sample_size(10);
    let mut time = |name: &str, mixture: &Mixture, target: &str, p: &str, engine| {
        let (id, target) = (BenchmarkId::new(name, format!("p={p}")), target.parse().unwrap());
        group.bench_function(id, |bencher| {
            bencher.iter(|| enclose(mixture, &target, p.parse().unwrap(), engine))
        });
    };
    let peers = [
        ("m=10", omori(), LOG_CHI_SQUARED),
        ("m=100", quantiles("gaussian", 100, 1.0 / 3.0), GUMBEL),
        ("m=1000", quantiles("gaussian", 1000, 1.0 / 6.0), GUMBEL),
    ];
    for (name, mixture, target) in &peers {
        for p in ["2", "1", "1.5", "3", "inf"] {
            time(name, mixture, target, p, Engine::Fast);
        }
        time(&format!("{name} on inari"), mixture, target, "2", Engine::Inari);
    }
    for kernel in ["gaussian", "cauchy", "epanechnikov"] {
        for m in [10_000, 100_000] {
            time(&format!("{kernel} m={m}"), &quantiles(kernel, m, 0.05), GUMBEL, "2", Engine::Fast);
        }
    }
}

criterion_group!(benches, certify);
criterion_main!(benches);
