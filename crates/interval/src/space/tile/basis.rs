//! The monomials in up to three variables, in order of total degree.

use std::sync::OnceLock;

/// The most dimensions that cubature takes.
pub const MAX_AXES: usize = 3;
/// One more than the highest total degree in any dimension.
pub const DEGREES: usize = 16;

pub struct Basis {
    pub axes: usize,
    /// The highest total degree kept.
    pub degree: usize,
    pub exponents: Vec<[usize; MAX_AXES]>,
    /// Where the monomials of each degree start, and where the last ones end.
    pub starts: Vec<usize>,
    /// The place of monomial i times monomial j, for as long as that is kept.
    pub products: Vec<Vec<u8>>,
    /// For each monomial, the later or equal ones whose product with it has a nonzero mean, with the
    /// nearest double to that mean, doubled for distinct ones.
    pub overlaps: Vec<Vec<(u8, f64)>>,
}

/// The reciprocal of a monomial's mean over the cube, unless the mean is zero.
pub fn inverse_mean(exponents: [usize; MAX_AXES]) -> Option<f64> {
    exponents.iter().map(|exponent| (exponent % 2 == 0).then_some((exponent + 1) as f64)).product()
}

impl Basis {
    /// A high degree pays in the plane, where the function is smooth enough for boxes to grow with it.
    pub fn of(axes: usize, is_smooth: bool) -> &'static Self {
        static BASES: [OnceLock<Basis>; MAX_AXES + 1] = [const { OnceLock::new() }; MAX_AXES + 1];
        let (index, degree) = match axes {
            MAX_AXES => (axes, 6),
            2 if is_smooth => (0, DEGREES - 1),
            _ => (axes, 9),
        };
        BASES[index].get_or_init(|| Self::new(axes, degree))
    }

    fn new(axes: usize, degree: usize) -> Self {
        let (mut exponents, mut starts) = (Vec::new(), vec![0]);
        for total in 0..=degree {
            let splits = (0..=total).flat_map(|third| {
                (0..=total - third).map(move |second| [total - second - third, second, third])
            });
            exponents.extend(splits.filter(|split| split[axes..].iter().all(|exponent| *exponent == 0)));
            starts.push(exponents.len());
        }
        let times = |i: usize, j: usize| std::array::from_fn(|axis| exponents[i][axis] + exponents[j][axis]);
        let place = |i, j| {
            let product: [usize; MAX_AXES] = times(i, j);
            let block = starts.get(product.iter().sum::<usize>()..)?.get(..2)?;
            (block[0]..block[1]).find(|place| exponents[*place] == product).map(|place| place as u8)
        };
        let overlap = |i, j| {
            inverse_mean(times(i, j)).map(|inverse| (j as u8, if i == j { 1.0 } else { 2.0 } / inverse))
        };
        let count = exponents.len();
        let products = (0..count).map(|i| (0..count).map_while(|j| place(i, j)).collect()).collect();
        let overlaps = (0..count).map(|i| (i..count).filter_map(|j| overlap(i, j)).collect()).collect();
        Self { axes, degree, exponents, starts, products, overlaps }
    }

    /// The total degree of a monomial.
    pub fn degree_of(&self, monomial: usize) -> usize {
        self.exponents[monomial].iter().sum()
    }
}
