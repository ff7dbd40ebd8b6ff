//! Targets built by hand, and errors measured on a plain grid.

use std::f64::consts::PI;

use mixcert_fast::space::Distribution;
use mixcert_model::{Component, Field, Formula, Kernel, Mixture, NamedKernel, Number, Spread};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::{LINE, profile, profile_of};

pub const GALAXY: &str = "exp(-1.67834699*x)";
pub const BANANA: &str = "dnorm(x1)*dnorm(x2,x1^2,1)";

pub fn numbers(values: &[f64]) -> Vec<Number> {
    values.iter().map(|&value| Number::new(value).unwrap()).collect()
}

pub fn scale(value: f64) -> Spread {
    Spread::Scale(Number::new(value).unwrap())
}

pub fn covariance(rows: &[f64]) -> Spread {
    Spread::Covariance(rows.chunks(rows.len().isqrt()).map(numbers).collect())
}

pub fn mixture(kernel: NamedKernel, rows: impl IntoIterator<Item = (f64, Vec<f64>, Spread)>) -> Mixture {
    let component = |(weight, location, spread): (f64, Vec<f64>, Spread)| Component {
        weight: Number::new(weight).unwrap(),
        location: numbers(&location).into(),
        spread,
    };
    Mixture::new(Kernel::Named(kernel), rows.into_iter().map(component).collect()).unwrap()
}

/// Gaussians with random weights and covariances, at locations in a cube of this half-width.
pub fn random_gaussians(count: usize, d: usize, reach: f64, seed: u64) -> Mixture {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let row = |_| {
        let root: Vec<f64> = (0..d * d).map(|_| random.random_range(-0.6..0.6)).collect();
        let entry = |index: usize| {
            let (a, b) = (index / d, index % d);
            (0..d).map(|k| root[a * d + k] * root[b * d + k]).sum::<f64>() + if a == b { 0.2 } else { 0.0 }
        };
        let location = (0..d).map(|_| random.random_range(-reach..reach)).collect();
        (random.random_range(0.2..1.0), location, covariance(&(0..d * d).map(entry).collect::<Vec<_>>()))
    };
    mixture(NamedKernel::Gaussian, (0..count).map(row))
}

/// The density proportional to a formula in the distance x from a centre.
pub fn radial(formula: &str, centre: &[f64]) -> Field {
    let (formula, d): (Formula, _) = (formula.parse().unwrap(), centre.len() as f64);
    let shell = |r: f64| 2.0 * PI.powf(d / 2.0) / libm::tgamma(d / 2.0) * r.powf(d - 1.0) * formula.at(&[r]);
    let distance = profile(shell, &[0.0, 1.0, f64::INFINITY]);
    let spread = mixcert_model::Spread::Scale(1.into());
    Field::Radial {
        centre: centre.to_vec(),
        spread,
        factor: distance.at(0.9) / shell(0.9),
        formula,
        distance,
    }
}

/// A product of densities on the whole line.
pub fn product(formulas: &[&str]) -> Field {
    Field::Product(formulas.iter().map(|formula| profile_of(formula, &LINE)).collect())
}

/// A formula with mass 1 on a rectangle, in 24 × 24 cells.
pub fn cells(formula: &str, sides: [[f64; 2]; 2]) -> Field {
    let side = |[lo, hi]: [f64; 2], step: u8| [step, step + 1].map(|i| lo + (hi - lo) * f64::from(i) / 24.0);
    let cells = (0..24).flat_map(|i| (0..24).map(move |j| vec![side(sides[0], i), side(sides[1], j)]));
    Field::Cells { formula: formula.parse().unwrap(), factor: 1.0, cells: cells.collect() }
}

pub fn banana() -> Field {
    cells(BANANA, [[-6.0, 6.0], [-6.0, 40.0]])
}

/// The midpoints by rows of `steps`² equal cells of a rectangle, and the area of one.
pub fn grid(sides: [[f64; 2]; 2], steps: usize) -> (Vec<f64>, f64) {
    let [dx, dy] = sides.map(|[lo, hi]| (hi - lo) / steps as f64);
    let point = |index: usize| {
        [sides[0][0] + dx * ((index / steps) as f64 + 0.5), sides[1][0] + dy * ((index % steps) as f64 + 0.5)]
    };
    ((0..steps * steps).flat_map(point).collect(), dx * dy)
}

/// The L^p distance from a mixture to a formula, within a rectangle.
pub fn grid_error(mixture: &Mixture, formula: &str, sides: [[f64; 2]; 2], p: f64) -> f64 {
    let (formula, (points, area)): (Formula, _) = (formula.parse().unwrap(), grid(sides, 500));
    let values = Distribution::new(mixture).unwrap().pdf(&points);
    let terms = points.chunks(2).zip(values).map(|(point, value)| (value - formula.at(point)).abs().powf(p));
    (terms.sum::<f64>() * area).powf(p.recip())
}
