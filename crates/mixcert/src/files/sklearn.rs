//! The attributes of scikit-learn's `GaussianMixture`, as JSON.

use mixcert_model::{Component, Kernel, Spread};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::{Decimal, Numbers, numbers};
use super::stated::{Measure, StatedMixture};
use crate::error::{Result, refuse};

type Matrix = Vec<Vec<Decimal>>;

#[derive(Deserialize)]
struct Attributes<C> {
    covariance_type: String,
    #[serde(alias = "weights")]
    weights_: Vec<Decimal>,
    #[serde(alias = "means")]
    means_: Vec<Numbers>,
    #[serde(alias = "covariances")]
    covariances_: C,
}

pub(super) fn parse(text: &str) -> Result<StatedMixture> {
    fn covariances<'a, C: Deserialize<'a>>(text: &'a str) -> Result<C> {
        Ok(serde_json::from_str::<Attributes<C>>(text)?.covariances_)
    }
    let matrix = |rows: Matrix| Spread::Covariance(rows.into_iter().map(numbers).collect());
    let Attributes { covariance_type, weights_: weights, means_: means, covariances_: IgnoredAny } =
        serde_json::from_str(text)?;
    let spreads: Vec<Spread> = match covariance_type.trim().to_lowercase().as_str() {
        "full" => covariances::<Vec<Matrix>>(text)?.into_iter().map(matrix).collect(),
        "tied" => vec![matrix(covariances(text)?); weights.len()],
        "diag" => covariances::<Matrix>(text)?.into_iter().map(numbers).map(Spread::Axes).collect(),
        "spherical" => numbers(covariances(text)?).into_iter().map(Spread::Scale).collect(),
        _ => refuse!("`covariance_type` is {covariance_type:?}, not full, tied, diag or spherical"),
    };
    if means.len() != weights.len() || spreads.len() != weights.len() {
        refuse!(
            "there are {} weights, {} means and {} covariances",
            weights.len(),
            means.len(),
            spreads.len()
        );
    }
    let component = |((Decimal(weight), mean), spread): ((_, Numbers), _)| Component {
        weight,
        location: mean.into_list().into(),
        spread,
    };
    Ok(StatedMixture {
        kernel: Some(Kernel::GAUSSIAN),
        components: weights.into_iter().zip(means).zip(spreads).map(component).collect(),
        measure: Measure::Variance,
        has_means: true,
        lines: Vec::new(),
    })
}
