//! The greedy construction of Lemma 7, for any p > 1.
//!
//! With f = φ_ν * f₀, g_μ = φ_ν(· − μ) and S_k = Σ_{j ≤ k} (g_{μ_j} − f), any μ with
//! ∫ sgn(S_k)|S_k|^(p−1) (g_μ − f) ≤ 0 will do as the next location. Of those in the support of f₀, this takes
//! the one that makes ‖S_k + g_μ − f‖₂ least.

use mixcert_model::{Exponent, Kernel, Mixture};
use rug::Float;

use crate::cuts::Kind;
use crate::precision::Precision;
use crate::size::Size;
use crate::{Curve, Estimate, ReferenceError, convolution, search};

/// The bits of f, which is an integral at every point.
const CONVOLUTION_BITS: u32 = 26;
/// The bits of the integrals that choose a location. Only their signs and their order matter.
const SEARCH_BITS: u32 = 14;
/// The candidate locations in each cell of f₀.
const CANDIDATES_PER_CELL: u32 = 24;

/// A run of the greedy, one location at a time.
#[derive(Clone)]
pub struct Greedy {
    kernel: Kernel,
    p: Exponent,
    nu: f64,
    phi: Curve,
    target: Curve,
    smoothed: Curve,
    /// ⟨g₀, g_t⟩ as a function of t.
    overlap: Curve,
    /// ⟨f, g_μ⟩ as a function of μ.
    pull: Curve,
    grid: Vec<f64>,
    locations: Vec<f64>,
}

impl Greedy {
    /// Starts from S₀ = 0. `phi` is the density of `kernel`.
    pub fn new(
        target: &Curve,
        kernel: &Kernel,
        phi: &Curve,
        nu: f64,
        p: Exponent,
    ) -> Result<Self, ReferenceError> {
        Self::check(nu, p)?;
        let (target, phi) = (target.tabulated(), phi.tabulated());
        let component = phi.dilated(nu).coarsened(CONVOLUTION_BITS);
        let mirror = component.reflected(&Float::new(2)).coarsened(SEARCH_BITS + 4);
        let smoothed = convolution(&component, &target).tabulated();
        let [overlap, pull] = [&component, &smoothed].map(|curve| convolution(&mirror, curve).tabulated());
        Ok(Self {
            grid: grid(&target),
            kernel: kernel.clone(),
            p,
            nu,
            phi,
            target,
            smoothed,
            overlap,
            pull,
            locations: Vec::new(),
        })
    }

    pub(crate) fn check(nu: f64, p: Exponent) -> Result<(), ReferenceError> {
        if !(p.value() > 1.0 && p.value().is_finite()) {
            return Err(ReferenceError::Exponent(p));
        }
        if !(nu > 0.0 && nu.is_normal() && nu.recip().is_normal()) {
            return Err(ReferenceError::Dilation(nu));
        }
        Ok(())
    }

    /// f = φ_ν * f₀, tabulated to about 7 digits.
    pub fn smoothed(&self) -> &Curve {
        &self.smoothed
    }

    /// The locations so far, in order.
    pub fn locations(&self) -> &[f64] {
        &self.locations
    }

    /// f_k, the mean of the components so far, unless there are none.
    pub fn mixture(&self) -> Option<Mixture> {
        let weight = 1.0 / self.locations.len() as f64;
        let rows = self.locations.iter().map(|location| [weight, *location, 1.0 / self.nu]);
        Mixture::univariate(self.kernel.clone(), rows).ok()
    }

    /// g_μ.
    pub fn component(&self, mu: f64) -> Curve {
        self.phi.dilated(self.nu).shifted(&Float::with_val(53, mu))
    }

    /// Takes a given location as the next one.
    pub fn push(&mut self, mu: f64) {
        self.locations.push(mu);
    }

    /// Chooses the next location.
    pub fn step(&mut self) {
        let grid = self.candidates();
        let scores: Vec<f64> = grid.iter().map(|mu| self.score(*mu)).collect();
        let mut ranking: Vec<usize> = (0..grid.len()).collect();
        ranking.sort_by(|a, b| scores[*a].total_cmp(&scores[*b]));
        let ends = [ranking[0].saturating_sub(1), (ranking[0] + 1).min(grid.len() - 1)];
        let gain = |mu: &Float| Estimate::from(-self.score(mu.to_f64()));
        let (polished, gain) =
            search::maximum(gain, ends.map(|index| Float::with_val(53, grid[index])), SEARCH_BITS);
        let best = if -gain.to_f64() < scores[ranking[0]] { polished.to_f64() } else { grid[ranking[0]] };
        // At p = 2 the best score is at most its mean over f₀, which is all that the bound needs.
        if self.p == Exponent::two() {
            return self.push(best);
        }
        let (excess, mut least) = (self.excess(), (f64::INFINITY, best));
        for mu in std::iter::once(best).chain(ranking.into_iter().map(|index| grid[index])) {
            let value = excess(mu).to_f64();
            least = if value < least.0 { (value, mu) } else { least };
            if value <= 0.0 {
                break;
            }
        }
        self.push(least.1);
    }

    /// μ ↦ ∫ J (g_μ − f), where J = sgn(S_k)|S_k|^(p−1) is scaled to ‖J‖_q = 1. A location needs it ≤ 0.
    pub fn excess(&self) -> impl Fn(f64) -> Estimate + use<> {
        let precision = Precision(SEARCH_BITS);
        let mean = self.mixture().map_or(self.smoothed.clone(), |mixture| {
            self.phi.mixture(&mixture).expect("the greedy's mixture is on the line")
        });
        let residual = mean.minus(&self.smoothed).coarsened(precision.0);
        let p = self.p.value();
        let (norm, integral) = residual.finite_norm(&Float::with_val(53, p), true);
        let (is_zero, exponent) =
            (self.locations.is_empty() || norm.size() == Size::ZERO, Float::with_val(53, p - 1.0));
        let mut dual = residual.map(move |s| {
            let size = if is_zero { Estimate::zero() } else { (&s / &norm).abs().power(&exponent, 53) };
            if s.value < 0 { -size } else { size }
        });
        dual.cuts = dual.cuts.with(integral.splits(), Kind::Kink, precision).into();
        let (mean_value, component) = (dual.times(&self.smoothed).integral(), self.component(0.0));
        move |mu| &dual.times(&component.shifted(&Float::with_val(53, mu))).integral() - &mean_value
    }

    /// ⟨S_k − f, g_μ⟩, which is ‖S_k + g_μ − f‖₂²/2 up to a constant.
    fn score(&self, mu: f64) -> f64 {
        let crowding: f64 = self.locations.iter().map(|other| self.overlap.at_f64(mu - other).to_f64()).sum();
        let score = crowding - (self.locations.len() + 1) as f64 * self.pull.at_f64(mu).to_f64();
        if score.is_nan() { f64::INFINITY } else { score }
    }

    /// The points of the grid, and more in the gaps that the locations so far have left.
    fn candidates(&self) -> Vec<f64> {
        let mut marks = self.locations.clone();
        marks.sort_by(f64::total_cmp);
        let between = marks.windows(2).flat_map(|pair| divide(pair, 4));
        let mut points: Vec<f64> = between.filter(|mu| self.target.at_f64(*mu).is_distinct()).collect();
        points.extend(&self.grid);
        points.sort_by(f64::total_cmp);
        points.dedup();
        points
    }
}

/// Points that follow the scales of f₀, wherever it has some mass.
fn grid(target: &Curve) -> Vec<f64> {
    let span = target.cuts.span().to_f64();
    let mut marks: Vec<f64> = target.cuts.finite().map(|cut| cut.at.to_f64()).collect();
    marks.extend([marks[0] - span, marks[marks.len() - 1] + span]);
    marks.sort_by(f64::total_cmp);
    let mass = |cell: &[f64], mu: f64| target.at_f64(mu).to_f64() * (cell[1] - cell[0]);
    // The ends of a cell may be singular, so the yardstick comes from the middles.
    let most = marks.windows(2).map(|cell| mass(cell, cell[0].midpoint(cell[1]))).fold(0.0, f64::max);
    let points = marks.windows(2).flat_map(|cell| {
        // The mass of a cell may be crowded against either end.
        let steps = (1..16).map(move |rung| (cell[1] - cell[0]) * 0.7f64.powi(rung + 3));
        let ladders = steps.flat_map(move |step| [cell[0] + step, cell[1] - step]);
        divide(cell, CANDIDATES_PER_CELL).chain(ladders).filter(move |mu| mass(cell, *mu) >= 1e-4 * most)
    });
    points.collect()
}

fn divide(ends: &[f64], parts: u32) -> impl Iterator<Item = f64> {
    (0..=parts).map(move |index| ends[0] + (ends[1] - ends[0]) * f64::from(index) / f64::from(parts))
}

/// C_p m^(−r), which multiplies B in Lemma 7: C_p is 2^(2/p − 1) up to p = 2 and √(p − 1) beyond.
pub fn lemma_7_factor(p: f64, m: usize) -> f64 {
    let c_p = if p <= 2.0 { (2.0 / p - 1.0).exp2() } else { (p - 1.0).sqrt() };
    c_p * (m as f64).powf(1.0 / p.min(2.0) - 1.0)
}
