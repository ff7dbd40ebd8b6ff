//! A certified mixture as source code.

use std::str::FromStr;

use mixcert_model::Kernel;

use crate::error::{Error, Result, refuse};
use crate::report::summary;
use crate::{Certificate, one_line};

/// A language that [`Certificate::emit`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Lists.
    Python,
    /// Vectors.
    R,
    /// A `transformed data` block.
    Stan,
    /// Constant arrays.
    Rust,
    /// A `tabular`.
    Latex,
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.trim().to_lowercase().as_str() {
            "python" => Self::Python,
            "r" => Self::R,
            "stan" => Self::Stan,
            "rust" => Self::Rust,
            "latex" => Self::Latex,
            _ => refuse!("the language is one of python, r, stan, rust and latex"),
        })
    }
}

impl Certificate {
    /// The mixture as code to paste, with exactly the certified numbers, under a comment that says what
    /// they mean and gives the error.
    pub fn emit(&self, language: Language) -> String {
        let (names, meaning) = match self.mixture.kernel() {
            kernel if *kernel == Kernel::GAUSSIAN => {
                (["weight", "mean", "sd"], "The spreads are standard deviations, not variances.".into())
            }
            kernel => (
                ["weight", "location", "scale"],
                format!(
                    "The spreads are scales, neither standard deviations nor variances: a component is \
                     weight * k((x - location) / scale) / scale, where k is {}{}.",
                    if matches!(kernel, Kernel::Named(_)) { "" } else { "the density proportional to " },
                    one_line(kernel.formula().text())
                ),
            ),
        };
        let marker = match language {
            Language::Python | Language::R => "#",
            Language::Stan | Language::Rust => "//",
            Language::Latex => "%",
        };
        let comments =
            summary(self).into_iter().chain([meaning]).map(|line| format!("{marker} {}\n", one_line(line)));
        // `{:?}` always gives a point or an exponent, so every language reads a real.
        let columns =
            [0, 1, 2].map(|at| self.mixture.rows().map(|row| format!("{:?}", row[at].value())).collect());
        comments.collect::<String>() + &code(language, names, &columns)
    }
}

fn code(language: Language, names: [&str; 3], columns: &[Vec<String>; 3]) -> String {
    let m = columns[0].len();
    let arrays = |array: &dyn Fn(&str, String) -> String| -> String {
        // R's console cuts long lines.
        let list = |column: &[String]| {
            column.chunks(4).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n    ")
        };
        names
            .iter()
            .zip(columns)
            .map(|(name, column)| array(&format!("{name}s"), list(column)) + "\n")
            .collect()
    };
    match language {
        Language::Python => arrays(&|name, list| format!("{name} = [\n    {list},\n]")),
        Language::R => arrays(&|name, list| format!("{name} <- c(\n    {list}\n)")),
        Language::Rust => {
            arrays(&|name, list| format!("const {}: [f64; {m}] = [\n    {list},\n];", name.to_uppercase()))
        }
        Language::Stan => {
            let vectors = arrays(&|name, list| format!("  vector[{m}] {name} = [\n    {list}\n  ]';"));
            format!("transformed data {{\n{vectors}}}\n")
        }
        Language::Latex => {
            let cell = |number: &str| match number.split_once('e') {
                Some((mantissa, exponent)) => format!("${mantissa} \\times 10^{{{exponent}}}$"),
                None => format!("${number}$"),
            };
            let row = |at: usize| columns.each_ref().map(|column| cell(&column[at])).join(" & ") + " \\\\\n";
            let (header, rows) = (names.join(" & "), (0..m).map(row).collect::<String>());
            format!("\\begin{{tabular}}{{rrr}}\n{header} \\\\\n\\hline\n{rows}\\end{{tabular}}\n")
        }
    }
}
