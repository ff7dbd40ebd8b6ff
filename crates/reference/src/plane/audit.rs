//! The quantities of the proof in two dimensions. Those with φ_ν * f₀ or ω are sums on a grid.
//!
//! Their error is the change from two coarser grids, plus the share of the masses that the grid misses.

use std::sync::{Arc, Mutex};

use mixcert_model::{Component, Exponent, Kernel, Mixture, Number, Spread, Target};

use super::Surface;
use super::grid::{Grid, Shift};
use super::radial::Radial;
use crate::size::Size;
use crate::{Audit, Curve, Estimate, ReferenceError, lemma_7_factor};

/// The points on each axis of the fine and of the coarse grids.
const COUNTS: [usize; 3] = [160, 113, 80];
/// The grid covers where the target and the kernel are above this share of their heights.
const VISIBLE: f64 = 1e-6;

/// The problem on one grid.
struct Sampled {
    grid: Grid,
    f0: Vec<f64>,
    shifts: Vec<Shift>,
    /// φ_ν * f₀.
    smoothed: Vec<f64>,
    /// How far the two sampled masses were from 1, before they were made 1.
    deficit: f64,
}

pub(crate) fn audit(
    target: &Target,
    kernel: &Kernel,
    p: Exponent,
    m: usize,
    nu: f64,
    start: &mut dyn FnMut(&'static str),
) -> Result<Audit, ReferenceError> {
    let (f0, phi, power) = (Surface::of_target(target)?, Radial::new(kernel)?, p.value());
    let mixture_at = |locations: &[[f64; 2]]| {
        let number = |value| Number::new(value).expect("the grid and ν are finite");
        let component = |location: &[f64; 2]| Component {
            weight: number(1.0 / locations.len() as f64),
            location: location.iter().copied().map(number).collect(),
            spread: Spread::Scale(number(1.0 / nu)),
        };
        Mixture::new(kernel.clone(), locations.iter().map(component).collect()).expect("there are components")
    };
    let dilated_kernel_norm = phi.mixture(&mixture_at(&[[0.0; 2]]))?.norm(p);
    for (name, norm) in [("kernel", &dilated_kernel_norm), ("target", &f0.norm(p))] {
        if norm.digits() == 0 {
            return Err(ReferenceError::NotInLp(name, p));
        }
    }
    let phi_nu = |length: f64| nu * nu * phi.at(nu * length);
    let radii = || (-200..200).map(|step| 1.1f64.powi(step));
    let height = radii().map(|radius| phi.at(radius)).fold(0.0, f64::max);
    let reach = 1.1 * radii().rfind(|radius| phi.at(*radius) >= VISIBLE * height).unwrap_or(1.0) / nu;
    let sides = visible_box(&f0).map(|[lo, hi]| [lo - reach, hi + reach]);
    let samples = COUNTS.map(|count| Sampled::new(Grid { sides, count }, &f0, reach, phi_nu));
    let component = |grid: &Grid, mu: [f64; 2]| grid.sample(|x| phi_nu((x[0] - mu[0]).hypot(x[1] - mu[1])));
    let estimate = |measure: &dyn Fn(&Sampled) -> f64| {
        let [fine, coarse @ ..] = samples.each_ref().map(measure);
        let change = coarse.map(|coarse| (fine - coarse).abs()).into_iter().fold(0.0, f64::max);
        Estimate::from(fine)
            .widened(Size::of_f64(2.0 * change + (2.0 * samples[0].deficit + 10.0 * VISIBLE) * fine))
    };

    let locations = samples[0].greedy(power, m, component, start);
    let mixture = mixture_at(&locations);
    let f_m = phi.mixture(&mixture)?;
    start("the error");
    let (error, mixture_norm) = (f_m.distance(&f0, p), f_m.norm(p));

    start("the sampling error");
    let sampling_error =
        estimate(&|on| on.grid.distance(&on.grid.sample(&*f_m.function), &on.smoothed, power));
    let norm_on = |on: &Sampled| on.grid.norm(on.smoothed.iter().copied(), power);
    let radius = estimate(&|on| {
        let radii =
            locations.iter().map(|mu| on.grid.distance(&component(&on.grid, *mu), &on.smoothed, power));
        let mean_square = dilated_kernel_norm.to_f64().powi(2) - norm_on(on).powi(2);
        radii.fold(if power == 2.0 { mean_square.abs().sqrt() } else { 0.0 }, f64::max)
    });

    start("the smoothing error");
    let smoothing_error = estimate(&|on| on.grid.distance(&on.smoothed, &on.f0, power));
    let modulus = estimate(&|on| {
        let moved = on.grid.sample(|[x1, x2]| (f0.function)([x1 - 1.0 / nu, x2]));
        on.grid.distance(&moved, &on.grid.sample(&*f0.function), power)
    });
    start("the Jensen step");
    let jensen = estimate(&|on| {
        on.grid
            .norm(on.grid.average(&on.f0, &on.shifts, |moved, here| (moved - here).abs()).into_iter(), power)
    });
    start("the Minkowski step");
    let minkowski = estimate(&|on| {
        // ω is even, and zero at the origin.
        let half = on.shifts.iter().filter(|(step, _)| *step > [0, 0]);
        half.map(|(step, weight)| {
            2.0 * weight * on.grid.distance(&on.grid.shifted(&on.f0, *step), &on.f0, power)
        })
        .sum()
    });
    let (convolution_norm, lemma_7) = (estimate(&norm_on), &radius * &lemma_7_factor(power, m).into());
    Ok(Audit {
        mixture,
        error,
        sampling_error,
        smoothing_error,
        dilated_kernel_norm,
        convolution_norm,
        mixture_norm,
        radius,
        lemma_7,
        jensen,
        minkowski,
        modulus,
    })
}

/// The box around the nodes of the mass integral at which a density is visible.
fn visible_box(density: &Surface) -> [[f64; 2]; 2] {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let (function, record) = (density.function.clone(), seen.clone());
    let watched = move |x| {
        let value = function(x);
        record.lock().expect("nothing panics under this lock").push((x, value));
        value
    };
    Surface { function: Arc::new(watched), ..density.clone() }.iterated(Curve::integral);
    let seen = seen.lock().expect("nothing panics under this lock");
    let height = seen.iter().map(|(_, value)| *value).filter(|value| value.is_finite()).fold(0.0, f64::max);
    let visible = seen.iter().filter(|(_, value)| *value >= VISIBLE * height);
    [0, 1].map(|axis| {
        visible.clone().fold([f64::MAX, f64::MIN], |[lo, hi], (x, _)| [lo.min(x[axis]), hi.max(x[axis])])
    })
}

impl Sampled {
    fn new(grid: Grid, target: &Surface, reach: f64, phi_nu: impl Fn(f64) -> f64) -> Self {
        let (mut f0, mut shifts) = (grid.sample(&*target.function), grid.shifts(reach, phi_nu));
        let masses = [f0.iter().sum::<f64>() * grid.area(), shifts.iter().map(|shift| shift.1).sum()];
        f0.iter_mut().for_each(|value| *value /= masses[0]);
        shifts.iter_mut().for_each(|shift| shift.1 /= masses[1]);
        let smoothed = grid.average(&f0, &shifts, |moved, _| moved);
        Self { grid, f0, shifts, smoothed, deficit: masses.iter().map(|mass| (mass - 1.0).abs()).sum() }
    }

    /// The rule of [`Greedy`](crate::Greedy), with the grid points at which f₀ is visible as candidates.
    fn greedy(
        &self,
        p: f64,
        m: usize,
        component: impl Fn(&Grid, [f64; 2]) -> Vec<f64>,
        start: &mut dyn FnMut(&'static str),
    ) -> Vec<[f64; 2]> {
        let Self { grid, f0, shifts, smoothed, .. } = self;
        // The kernel is even, so this gives ⟨h, g_μ⟩ at every μ.
        let against_components = |h: &[f64]| grid.average(h, shifts, |moved, _| moved);
        let height = f0.iter().copied().fold(0.0, f64::max);
        let mut sum = vec![0.0; f0.len()];
        let step = |_| {
            start("the greedy");
            let scores =
                against_components(&sum.iter().zip(smoothed).map(|(s, f)| s - f).collect::<Vec<_>>());
            let largest = sum.iter().map(|s: &f64| s.abs()).fold(f64::MIN_POSITIVE, f64::max);
            let dual: Vec<f64> = sum.iter().map(|s| (s.abs() / largest).powf(p - 1.0).copysign(*s)).collect();
            let mean = grid.area() * dual.iter().zip(smoothed).map(|(j, f)| j * f).sum::<f64>();
            let pairings = (p != 2.0).then(|| against_components(&dual));
            let excess =
                |index: usize| pairings.as_ref().map_or(0.0, |pairings| (pairings[index] - mean).max(0.0));
            let candidates = (0..f0.len()).filter(|index| f0[*index] >= VISIBLE * height);
            let best = candidates
                .min_by(|a, b| excess(*a).total_cmp(&excess(*b)).then(scores[*a].total_cmp(&scores[*b])));
            let mu = grid.point(best.unwrap_or(f0.len() / 2));
            for ((s, g), f) in sum.iter_mut().zip(component(grid, mu)).zip(smoothed) {
                *s += g - f;
            }
            mu
        };
        (0..m).map(step).collect()
    }
}
