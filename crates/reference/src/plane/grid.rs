//! Functions sampled on a uniform grid, on which the fourfold integrals of the proof become sums.

/// Equally spaced points in a box.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub sides: [[f64; 2]; 2],
    /// The points on each axis.
    pub count: usize,
}

/// A step between grid points, and its share of the kernel's mass.
pub(super) type Shift = ([isize; 2], f64);

impl Grid {
    pub fn spacing(&self) -> [f64; 2] {
        self.sides.map(|[lo, hi]| (hi - lo) / self.count as f64)
    }

    pub fn area(&self) -> f64 {
        self.spacing().iter().product()
    }

    pub fn point(&self, index: usize) -> [f64; 2] {
        let place = [index / self.count, index % self.count];
        [0, 1].map(|axis| self.sides[axis][0] + (place[axis] as f64 + 0.5) * self.spacing()[axis])
    }

    pub fn sample(&self, function: impl Fn([f64; 2]) -> f64) -> Vec<f64> {
        (0..self.count.pow(2)).map(|index| function(self.point(index))).collect()
    }

    pub fn norm(&self, values: impl Iterator<Item = f64> + Clone, p: f64) -> f64 {
        let height = values.clone().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
        let shares = values.map(|value| value.abs() / height).filter(|share| *share > 1e-7);
        let sum: f64 = shares.map(|share| if p == 2.0 { share * share } else { share.powf(p) }).sum();
        height * (sum * self.area()).powf(p.recip())
    }

    pub fn distance(&self, f: &[f64], g: &[f64], p: f64) -> f64 {
        self.norm(f.iter().zip(g).map(|(f, g)| f - g), p)
    }

    /// The steps within `reach` of the origin, weighted by a radial function. The weights are not normalised.
    pub fn shifts(&self, reach: f64, kernel: impl Fn(f64) -> f64) -> Vec<Shift> {
        let spacing = self.spacing();
        let [rows, columns] = spacing.map(|step| (reach / step) as isize);
        let steps = (-rows..=rows).flat_map(|row| (-columns..=columns).map(move |column| [row, column]));
        let lengths =
            steps.map(|step| (step, (step[0] as f64 * spacing[0]).hypot(step[1] as f64 * spacing[1])));
        lengths
            .filter(|(_, length)| *length <= reach)
            .map(|(step, length)| (step, kernel(length) * self.area()))
            .collect()
    }

    /// f(· − y), with zeros moving in from outside the box.
    pub fn shifted(&self, values: &[f64], [rows, columns]: [isize; 2]) -> Vec<f64> {
        let count = self.count as isize;
        let mut moved = vec![0.0; values.len()];
        let length = self.count.saturating_sub(columns.unsigned_abs());
        for row in (rows.max(0)..count + rows.min(0)).filter(|_| length > 0) {
            let [to, from] = [row * count + columns.max(0), (row - rows) * count - columns.min(0)];
            moved[to as usize..][..length].copy_from_slice(&values[from as usize..][..length]);
        }
        moved
    }

    /// Σ_y weight(y) · combine(f(x − y), f(x)) at every x.
    pub fn average(&self, values: &[f64], shifts: &[Shift], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; values.len()];
        for (step, weight) in shifts {
            mixcert_model::checkpoint();
            for ((sum, moved), here) in sums.iter_mut().zip(self.shifted(values, *step)).zip(values) {
                *sum += weight * combine(moved, *here);
            }
        }
        sums
    }
}
