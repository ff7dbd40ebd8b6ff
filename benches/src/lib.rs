//! What the benchmarks in `benches/` share.

use std::cell::Cell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use mixcert::{Kernel, Mixture};

/// The target of most benchmarks.
pub const GUMBEL: &str = "exp(-x-exp(-x))";
/// The target of [`OMORI`].
pub const LOG_CHI_SQUARED: &str = "exp((x-exp(x))/2)";
/// The table of Omori et al. (2007).
pub const OMORI: &str = include_str!("../../examples/tables/logchisq_omori2007_10.csv");

/// Equal components at the Gumbel distribution's quantiles.
pub fn gumbel_quantiles(kernel: &Kernel, m: u32, scale: f64) -> Mixture {
    let row = |k: u32| [f64::from(m).recip(), -(-((f64::from(k) + 0.5) / f64::from(m)).ln()).ln(), scale];
    Mixture::new(kernel.clone(), (0..m).map(row)).expect("the rows are valid")
}

/// A group of benchmarks whose times can be compared afterwards, which criterion does not offer.
pub struct Stopwatch<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Stopwatch<'a> {
    /// A group that spends about a second on each short job.
    pub fn new(criterion: &'a mut Criterion, name: &str) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
        Self(group)
    }

    /// The median of the samples, in seconds. It is NaN if a filter skips the job.
    pub fn time<T>(&mut self, name: &str, job: impl Fn() -> T) -> f64 {
        let samples = Cell::new(Vec::new());
        self.0.bench_function(name, |bencher| {
            bencher.iter_custom(|runs| {
                let start = Instant::now();
                (0..runs).for_each(|_| drop(black_box(job())));
                let elapsed = start.elapsed();
                samples.set([samples.take(), vec![elapsed.as_secs_f64() / runs as f64]].concat());
                elapsed
            });
        });
        let mut samples = samples.take();
        samples.sort_by(f64::total_cmp);
        samples.get(samples.len() / 2).copied().unwrap_or(f64::NAN)
    }
}

/// Seconds as milliseconds, to three digits.
pub fn milliseconds(seconds: f64) -> String {
    let places = 2.0 - (1e3 * seconds).log10().floor();
    format!("{:.*}", places as usize, 1e3 * seconds)
}
