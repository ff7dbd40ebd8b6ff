//! Mixtures in our own JSON.

use std::mem::discriminant;

use mixcert_model::{Component, Kernel, Mixture, Spread};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::json::{Decimal, Numbers, Text, decimals, numbers};
use super::sklearn;
use super::stated::{Measure, StatedMixture};
use crate::error::{Result, refuse};

#[derive(Serialize, Deserialize)]
pub(crate) struct MixtureJson {
    kernel: Option<Text<Kernel>>,
    components: Vec<ComponentJson>,
}

#[derive(Serialize, Deserialize)]
struct ComponentJson {
    weight: Decimal,
    location: Numbers,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<Numbers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covariance: Option<Vec<Vec<Decimal>>>,
}

impl From<&Mixture> for MixtureJson {
    fn from(mixture: &Mixture) -> Self {
        let component = |Component { weight, location, spread }: &Component| {
            let (scale, covariance) = match spread {
                Spread::Scale(scale) => (Some(Numbers::One(Decimal(*scale))), None),
                Spread::Axes(scales) => (Some(Numbers::List(decimals(scales))), None),
                Spread::Covariance(rows) => (None, Some(rows.iter().map(|row| decimals(row)).collect())),
            };
            ComponentJson {
                weight: Decimal(*weight),
                location: Numbers::List(decimals(location)),
                scale,
                covariance,
            }
        };
        let components = mixture.components().iter().map(component).collect();
        Self { kernel: Some(Text(mixture.kernel().clone())), components }
    }
}

impl MixtureJson {
    pub(crate) fn stated(self) -> Result<StatedMixture> {
        let mut components: Vec<Component> = Vec::with_capacity(self.components.len());
        for (ComponentJson { weight, location, scale, covariance }, number) in
            self.components.into_iter().zip(1..)
        {
            let location = location.into_list();
            let spread = match (scale, covariance) {
                (Some(Numbers::One(Decimal(scale))), None) => Spread::Scale(scale),
                (Some(Numbers::List(scales)), None) => Spread::Axes(numbers(scales)),
                (None, Some(rows)) => Spread::Covariance(rows.into_iter().map(numbers).collect()),
                _ => refuse!("component {number}: give either `scale` or `covariance`"),
            };
            let differs = |first: &Component| discriminant(&first.spread) != discriminant(&spread);
            if location.len() > 1 && components.first().is_some_and(differs) {
                refuse!("component {number}: its spread has another form than the first component's");
            }
            components.push(Component { weight: weight.0, location: location.into(), spread });
        }
        let kernel = self.kernel.map(|Text(kernel)| kernel);
        Ok(StatedMixture { kernel, components, measure: Measure::Scale, has_means: false, lines: Vec::new() })
    }
}

/// Reads a bare mixture, the mixture of a certificate, or scikit-learn's attributes.
pub(super) fn parse(text: &str) -> Result<StatedMixture> {
    #[derive(Deserialize)]
    struct Keys {
        mixture: Option<MixtureJson>,
        components: Option<IgnoredAny>,
        #[serde(alias = "weights")]
        weights_: Option<IgnoredAny>,
    }
    match serde_json::from_str(text)? {
        Keys { mixture: Some(mixture), .. } => mixture.stated(),
        Keys { components: Some(_), .. } => serde_json::from_str::<MixtureJson>(text)?.stated(),
        Keys { weights_: Some(_), .. } => sklearn::parse(text),
        _ => refuse!(
            "the JSON holds no mixture: it has none of the keys `mixture`, `components` and `weights_`"
        ),
    }
}
