//! The reference at several precisions beside the enclosure of the same value, and a whole audit.

use criterion::{BenchmarkId, Criterion, SamplingMode};
use mixcert_interval::Engine;
use mixcert_model::{Exponent, Kernel, Mixture, Target};
use mixcert_reference::{DEFAULT_BITS, Density, audit, convolution};

const KERNEL: Kernel = Kernel::GAUSSIAN;

fn gumbel() -> Target {
    "exp(-x-exp(-x))".parse().unwrap()
}

fn integrals(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("reference");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let mixture =
        Mixture::univariate(KERNEL, [[0.4, -0.2, 0.6], [0.45, 0.8, 0.9], [0.15, 2.2, 1.5]]).unwrap();
    let p = Exponent::new(1.5).unwrap();
    for bits in [64, DEFAULT_BITS] {
        let (f0, phi) =
            (Density::of_target(&gumbel(), bits).unwrap(), Density::of_kernel(&KERNEL, bits).unwrap());
        let (smoothed, difference) =
            (convolution(&phi.dilated(10.0), &f0), phi.mixture(&mixture).unwrap().minus(&f0));
        group.bench_function(BenchmarkId::new("mass", bits), |bencher| {
            bencher.iter(|| Density::of_target(&gumbel(), bits))
        });
        group.bench_function(BenchmarkId::new("convolution", bits), |bencher| {
            bencher.iter(|| smoothed.at_f64(1.0))
        });
        group.bench_function(BenchmarkId::new("distance", bits), |bencher| {
            bencher.iter(|| difference.norm(p))
        });
    }
    let target = mixcert_interval::Density::of_target(&gumbel(), Engine::Fast).unwrap();
    let kernel = mixcert_interval::Density::of_kernel(&KERNEL, Engine::Fast).unwrap();
    group.bench_function("distance/enclosure", |bencher| {
        bencher.iter(|| mixcert_interval::distance(&mixture, &kernel, &target, p, 1e-6));
    });
    group.bench_function("audit", |bencher| {
        bencher.iter(|| audit(&gumbel(), &KERNEL, p, 16, 1.0, DEFAULT_BITS, &|_| {}).unwrap());
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    integrals(&mut criterion);
    criterion.final_summary();
}
