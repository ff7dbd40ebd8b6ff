//! A grid over a part of the plane, and level curves of values on it.

use contour::ContourBuilder;

use crate::chart::{Point, number};
use crate::{evenly, padded};

/// A box in the coordinates x₁ and x₂ − shear·x₁, which keep areas and open up a narrow ridge.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub shear: f64,
    pub sides: [[f64; 2]; 2],
}

impl Frame {
    pub fn place(&self, point: &[f64]) -> Point {
        [point[0], point[1] - self.shear * point[0]]
    }

    pub fn unplace(&self, [x, y]: Point) -> Point {
        [x, y + self.shear * x]
    }

    pub fn holds(&self, point: &[f64]) -> bool {
        self.place(point).iter().zip(self.sides).all(|(x, [lo, hi])| (lo..=hi).contains(x))
    }

    /// The closed outline, in the plane's own coordinates.
    pub fn outline(&self) -> [Point; 5] {
        let [xs, ys] = self.sides;
        [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)].map(|(right, top)| self.unplace([xs[right], ys[top]]))
    }

    pub fn area(&self) -> f64 {
        self.sides.iter().map(|[lo, hi]| hi - lo).product()
    }

    pub fn axis_names(&self, [first, second]: [&str; 2]) -> [String; 2] {
        let sign = if self.shear > 0.0 { '−' } else { '+' };
        let term = match self.shear.abs() {
            0.0 => String::new(),
            1.0 => format!(" {sign} {first}"),
            factor => format!(" {sign} {} {first}", number(factor, 15)),
        };
        [first.into(), format!("{second}{term}")]
    }
}

pub struct Grid {
    pub frame: Frame,
    /// A little wider than the frame, so that the curves which close along them are not seen.
    sides: [[f64; 2]; 2],
    size: usize,
}

impl Grid {
    pub fn new(frame: Frame, size: usize) -> Self {
        Self { frame, sides: frame.sides.map(|side| padded(side, 1.0 / size as f64)), size }
    }

    /// The nodes by rows, in the plane's own coordinates.
    pub fn points(&self) -> Vec<f64> {
        let [xs, ys] = self.sides.map(|side| evenly(side, self.size));
        ys.flat_map(|y| xs.clone().flat_map(move |x| self.frame.unplace([x, y]))).collect()
    }

    /// The values at the corners of the cell that holds a point of the frame.
    pub fn around(&self, values: &[f64], point: &[f64]) -> [f64; 4] {
        let placed = self.frame.place(point);
        let [column, row] = [0, 1].map(|axis| {
            let [lo, hi] = self.sides[axis];
            (((placed[axis] - lo) / (hi - lo) * (self.size - 1) as f64) as usize).min(self.size - 2)
        });
        [0, 1, self.size, self.size + 1].map(|offset| values[row * self.size + column + offset])
    }

    /// The closed curves around where the values reach `level`, in the frame's coordinates.
    pub fn curves(&self, values: &[f64], level: f64) -> Vec<Vec<Point>> {
        let lines = ContourBuilder::new(self.size, self.size, true).lines(values, &[level]);
        // The library puts node i at i + ½.
        let place = |axis: usize, x: f64| {
            let [lo, hi] = self.sides[axis];
            lo + (hi - lo) * (x - 0.5) / (self.size - 1) as f64
        };
        let lines = lines.expect("there is a value for each node");
        let rings = lines.iter().flat_map(|line| line.geometry());
        rings.map(|ring| ring.coords().map(|at| [place(0, at.x), place(1, at.y)]).collect()).collect()
    }
}
