//! Rounds a table for print.

use super::Search;

/// Rounds rows whose weights sum to about 1, so that their decimals sum to exactly 1 and the search's
/// constraints on scales and symmetry still hold.
pub(super) fn round(rows: &mut [[f64; 3]], places: usize, search: &Search) {
    round_weights(rows, places, search.symmetric);
    for [_, location, scale] in rows {
        // A narrow component would vanish, or move by more than its width.
        let leading_zeros = (-scale.log10()).ceil().max(1.0) as usize - 1;
        let places = if leading_zeros + places.min(2) > places { leading_zeros + places } else { places };
        *location = to_places(*location, places);
        *scale = match (search.scale, to_places(*scale, places)) {
            (Some(fixed), _) => fixed,
            (None, nearest) if search.max_scale.is_some_and(|limit| nearest > limit) => {
                to_places(nearest - 0.1f64.powi(places as i32), places).min(*scale)
            }
            (None, nearest) => nearest,
        };
    }
}

fn to_places(value: f64, places: usize) -> f64 {
    // Adding zero drops the sign of −0.
    format!("{value:.places$}").parse::<f64>().expect("a printed double parses") + 0.0
}

/// The method of largest remainders. With `in_pairs`, mirror images move together.
fn round_weights(rows: &mut [[f64; 3]], places: usize, in_pairs: bool) {
    let whole = 10i64.pow(places as u32);
    let total: f64 = rows.iter().map(|row| row[0]).sum();
    let shares: Vec<f64> = rows.iter().map(|row| row[0] / total * whole as f64).collect();
    let mut units: Vec<i64> = shares.iter().map(|share| *share as i64).collect();
    let mut left = whole - units.iter().sum::<i64>();
    let mut groups =
        if in_pairs { mirror_images(rows) } else { (0..rows.len()).map(|row| vec![row]).collect() };
    groups.sort_by(|a, b| shares[b[0]].fract().total_cmp(&shares[a[0]].fract()));
    let mut lone_rows = groups.iter().filter(|group| group.len() == 1).count();
    for group in &groups {
        lone_rows -= usize::from(group.len() == 1);
        let after = left - group.len() as i64;
        // Pairs cannot take an odd unit, so the last lone row must not leave one.
        if after >= 0 && (after % 2 == 0 || lone_rows > 0) {
            group.iter().for_each(|row| units[*row] += 1);
            left = after;
        }
    }
    // What is left comes from the rounding of `shares`, in the last of 15 places.
    *units.iter_mut().max().expect("a mixture has a component") += left;
    for (row, units) in rows.iter_mut().zip(units) {
        row[0] = units as f64 / whole as f64;
    }
}

/// The rows in pairs of equal weight and scale, or alone.
fn mirror_images(rows: &[[f64; 3]]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, [weight, _, scale]) in rows.iter().enumerate() {
        let is_image = |group: &&mut Vec<usize>| matches!(group[..], [lone] if rows[lone][0] == *weight && rows[lone][2] == *scale);
        match groups.iter_mut().rev().find(is_image) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use quickcheck::{Arbitrary, Gen};

    use super::*;

    fn rounded<const M: usize>(mut rows: [[f64; 3]; M], places: usize, search: &Search) -> [[f64; 3]; M] {
        round(&mut rows, places, search);
        rows
    }

    #[test]
    fn weights_sum_to_one_and_move_by_less_than_a_unit() {
        let mut generator = Gen::from_size_and_seed(100, 3);
        for (m, places) in (1..200).zip((1..=15).cycle()) {
            let draws: Vec<f64> =
                (0..m).map(|_| f64::from(u32::arbitrary(&mut generator)).powi(3) + 1.0).collect();
            let weights: Vec<f64> = draws.iter().map(|draw| draw / draws.iter().sum::<f64>()).collect();
            let mut rows: Vec<[f64; 3]> = weights.iter().map(|weight| [*weight, 0.0, 1.0]).collect();
            round(&mut rows, places, &Search::default());
            let mut sum = 0;
            for ([rounded, ..], weight) in rows.into_iter().zip(weights) {
                let text = rounded.to_string();
                let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
                sum += format!("{whole}{fraction:0<places$}").parse::<u64>().unwrap();
                assert!((rounded - weight).abs() < 0.1f64.powi(places as i32) + 2e-15);
            }
            assert_eq!(sum, 10u64.pow(places as u32), "{m} weights at {places} places");
        }
    }

    #[test]
    fn constraints_survive() {
        let rows = [[0.226, -1.057, 0.6789], [0.548, -1e-9, 0.6789], [0.226, 1.057, 0.6789]];
        let search = Search { symmetric: true, max_scale: Some(0.6789), ..Search::default() };
        assert_eq!(rounded(rows, 2, &search), [[0.23, -1.06, 0.67], [0.54, 0.0, 0.67], [0.23, 1.06, 0.67]]);
        let search = Search { scale: Some(0.6789), ..Search::default() };
        assert_eq!(rounded(rows, 1, &search).map(|row| row[2]), [0.6789; 3]);
    }

    #[test]
    fn narrow_components_keep_their_digits() {
        let rows = [[0.5, 3.700_000_123_4, 1.234_5e-6], [0.5, 1_000_000.123_4, 0.012_34]];
        assert_eq!(
            rounded(rows, 3, &Search::default()),
            [[0.5, 3.700_000_12, 1.23e-6], [0.5, 1_000_000.123, 0.012]]
        );
    }
}
