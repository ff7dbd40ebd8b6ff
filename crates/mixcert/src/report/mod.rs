//! Results as text for people and as JSON.

mod audit;
mod certificate;
mod constants;
mod estimate;
mod verification;

use std::fmt;

use serde::Serialize;

use crate::decimal::{Round, significant};
use crate::{Enclosure, MissingBounds, Target};

pub(crate) use certificate::summary;

/// The significant digits of a value that is shown without its bounds.
const DIGITS: usize = 6;

/// The result of a workflow. It displays as a short report.
pub trait Report: fmt::Display + Serialize {
    /// How the workflow ended.
    fn outcome(&self) -> Outcome;

    /// The result as one JSON object.
    fn to_json(&self) -> String
    where
        Self: Sized,
    {
        crate::files::json::pretty(self)
    }
}

/// How a workflow ended, unless it refused its input with an [`Error`](crate::Error).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Done, and within the tolerance if there is one.
    Done,
    /// Proved outside the tolerance, or a claim is refuted.
    Failed,
    /// The width or the tolerance was not reached. What the result states is still true.
    Undecided,
}

/// Rows of cells in left-aligned columns. A row's last cell does not widen its column.
#[derive(Default)]
struct Table(Vec<Vec<String>>);

impl Table {
    fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.0.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    fn entry(&mut self, label: &str, value: impl ToString) {
        self.row([label.to_string(), value.to_string()]);
    }

    fn target(&mut self, target: &Target, mass: Enclosure) {
        match rounded(mass) {
            _ if mass.lo() == 0.0 || mass.hi().is_infinite() => {
                self.entry("Target", format_args!("{target}, divided by its mass"))
            }
            mass if mass == "1" => self.entry("Target", target),
            mass => self.entry("Target", format_args!("{target}, divided by its mass {mass}")),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let rows = self.0.iter().filter(|row| row.len() > column + 1);
            rows.map(|row| row[column].chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.0.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in &self.0 {
            let line: String =
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}   ")).collect();
            writeln!(formatter, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// The value to six digits, or its bounds where they are too far apart for that.
fn rounded(value: Enclosure) -> String {
    rounded_beside(value, value.midpoint().abs())
}

/// Like [`rounded`], but to the decimal place that gives `unit` six digits.
fn rounded_beside(value: Enclosure, unit: f64) -> String {
    let magnitude = |value: f64| value.abs().log10().floor();
    let place = magnitude(unit) + 1.0 - DIGITS as f64;
    match magnitude(value.midpoint()) + 1.0 - place {
        _ if value.lo() == value.hi() => significant(value.lo(), DIGITS.max(15), Round::Nearest),
        _ if !value.width().is_finite() || value.width() > 10f64.powf(place + 1.0) => value.to_string(),
        digits if digits < 1.0 => "0".into(),
        digits => significant(value.midpoint(), digits as usize, Round::Nearest),
    }
}

/// A true upper bound in few digits.
fn at_most(value: Enclosure) -> String {
    significant(value.hi(), 4, Round::Up)
}

impl fmt::Display for MissingBounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.paper, &self.sharp) {
            (Some(paper), Some(sharp)) if paper == sharp => {
                writeln!(formatter, "There is no bound: {paper}")
            }
            (paper, sharp) => {
                [("paper", paper), ("sharp", sharp)].into_iter().try_for_each(|(name, reason)| {
                    reason
                        .iter()
                        .try_for_each(|reason| writeln!(formatter, "There is no {name} bound: {reason}"))
                })
            }
        }
    }
}
