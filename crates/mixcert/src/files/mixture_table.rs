//! Mixtures as tables.

use std::collections::BTreeMap;

use mixcert_model::{
    Component, Kernel, MAX_COMPONENTS, MAX_DIMENSION, Mixture, MixtureError, Number, Spread,
};

use super::stated::{Measure, StatedMixture};
use super::table::{Row, Table};
use crate::error::{Error, Result, refuse};

/// What a column holds. Axes count from 1, and axis 0 is a name without a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Weight,
    Kernel,
    Location(usize),
    Spread(usize),
    Covariance(usize, usize),
}

/// The role of a column, and what it measures if it is a spread.
fn role(name: &str) -> Option<(Role, Option<Measure>)> {
    let name = name.to_lowercase();
    let stem =
        name.trim_end_matches(|character: char| character.is_ascii_digit() || "_. ".contains(character));
    let digits = name[stem.len()..].trim_matches(['_', '.', ' ']);
    let index = |digits: &str| digits.parse().ok().filter(|axis| (1..=MAX_DIMENSION).contains(axis));
    let axis = if digits.is_empty() { Some(0) } else { index(digits) };
    Some(match stem {
        "weight" | "weights" | "w" | "pro" | "prob" | "proportion" if axis? == 0 => (Role::Weight, None),
        "kernel" if axis? == 0 => (Role::Kernel, None),
        "location" | "locations" | "loc" | "mean" | "means" | "mu" => (Role::Location(axis?), None),
        "scale" | "scales" | "sigma" => (Role::Spread(axis?), Some(Measure::Scale)),
        "sd" | "sds" | "std" => (Role::Spread(axis?), Some(Measure::Deviation)),
        "variance" | "variances" | "var" => (Role::Spread(axis?), Some(Measure::Variance)),
        "cov" => {
            let (row, column) = digits.split_once('_').or(digits.split_at_checked(1))?;
            (Role::Covariance(index(row)?, index(column)?), None)
        }
        _ => return None,
    })
}

/// Where each part of a component is in a row.
struct Layout {
    weight: usize,
    kernel: Option<usize>,
    location: Vec<usize>,
    spread: SpreadColumns,
    measure: Measure,
}

enum SpreadColumns {
    One(usize),
    Axes(Vec<usize>),
    Covariance(Vec<Vec<usize>>),
}

impl Layout {
    fn new(names: &[String]) -> Result<Self> {
        let (mut columns, mut measure) = (BTreeMap::new(), None);
        for (column, name) in names.iter().enumerate() {
            let Some((role, measures)) = role(name) else { continue };
            if let Some(other) = columns.insert(role, column) {
                refuse!("the columns `{}` and `{name}` give the same thing; keep one", names[other]);
            }
            if measures.is_some_and(|measures| *measure.get_or_insert(measures) != measures) {
                refuse!("the column `{name}` measures the spread in another way than those before it");
            }
        }
        let Some(weight) = columns.remove(&Role::Weight) else {
            refuse!("no column is named weight, w or pro")
        };
        let kernel = columns.remove(&Role::Kernel);
        let location: Vec<usize> = match columns.remove(&Role::Location(0)) {
            Some(only) => vec![only],
            None => (1..).map_while(|axis| columns.remove(&Role::Location(axis))).collect(),
        };
        if location.is_empty() {
            refuse!("no column is named location, mean or mu");
        }
        let spread = SpreadColumns::take(&mut columns, location.len())?;
        if let Some(unused) = columns.values().next() {
            refuse!(
                "the column `{}` does not fit the others, in {} dimension(s)",
                names[*unused],
                location.len()
            );
        }
        Ok(Self { weight, kernel, location, spread, measure: measure.unwrap_or(Measure::Scale) })
    }

    /// The columns that hold numbers, in the order that [`component`](Self::component) takes them.
    fn numeric_columns(&self) -> Vec<usize> {
        let spread = match &self.spread {
            SpreadColumns::One(column) => vec![*column],
            SpreadColumns::Axes(columns) => columns.clone(),
            SpreadColumns::Covariance(rows) => rows.concat(),
        };
        [vec![self.weight], self.location.clone(), spread].concat()
    }

    fn component(&self, numbers: &[Number]) -> Component {
        let (location, spread) = numbers[1..].split_at(self.location.len());
        let spread = match &self.spread {
            SpreadColumns::One(_) => Spread::Scale(spread[0]),
            SpreadColumns::Axes(_) => Spread::Axes(spread.into()),
            SpreadColumns::Covariance(rows) => {
                Spread::Covariance(spread.chunks(rows.len()).map(Vec::from).collect())
            }
        };
        Component { weight: numbers[0], location: location.into(), spread }
    }
}

impl SpreadColumns {
    fn take(columns: &mut BTreeMap<Role, usize>, dimension: usize) -> Result<Self> {
        if let Some(column) = columns.remove(&Role::Spread(0)) {
            return Ok(Self::One(column));
        }
        if let Some(axes) = (1..=dimension).map(|axis| columns.remove(&Role::Spread(axis))).collect() {
            return Ok(Self::Axes(axes));
        }
        // One triangle of the matrix is enough.
        let entry =
            |i, j| columns.get(&Role::Covariance(i, j)).or(columns.get(&Role::Covariance(j, i))).copied();
        match (1..=dimension).map(|i| (1..=dimension).map(|j| entry(i, j)).collect()).collect() {
            Some(rows) => {
                columns.retain(|role, _| !matches!(role, Role::Covariance(i, j) if *i.max(j) <= dimension));
                Ok(Self::Covariance(rows))
            }
            None if dimension == 1 => refuse!("no column is named scale, sd, sigma or variance"),
            None => refuse!(
                "{dimension} dimensions need the column scale, or all of scale1, scale2, …, or all of cov11, cov12, …"
            ),
        }
    }
}

pub(super) fn parse(text: &str) -> Result<StatedMixture> {
    let is_header = |names: &[String]| names.iter().filter_map(|name| role(name)).count() >= 2;
    let Some(table) = Table::find(text, 3, is_header) else {
        refuse!(
            "no header names the columns, so it is ambiguous whether they hold a scale or a variance; \
             start the table with `weight,location,scale` or `weight,mean,variance`"
        )
    };
    let layout =
        Layout::new(table.names()).map_err(|error| error.at(format_args!("line {}", table.header_line())))?;
    let (mut count, mut own_kernel, mut last_kernel) = (0, None, None);
    let check = |row: &Row| {
        count += 1;
        if count > MAX_COMPONENTS {
            return Err(MixtureError::TooLarge.into());
        }
        let text = layout.kernel.map(|column| row.text(column));
        if let Some(text) = text.filter(|text| last_kernel.as_deref() != Some(*text)) {
            let kernel: Kernel = text.parse().map_err(|error| Error::input(error).at("in the kernel"))?;
            if *own_kernel.get_or_insert_with(|| kernel.clone()) != kernel {
                refuse!(
                    "the kernel {kernel} differs from that of the rows above, and a mixture has only one"
                );
            }
            last_kernel = Some(text.to_string());
        }
        Ok(())
    };
    let (components, lines) =
        table.map_numbers(&layout.numeric_columns(), check, &|row| layout.component(row))?;
    Ok(StatedMixture {
        kernel: own_kernel,
        components,
        measure: layout.measure,
        has_means: table.names()[layout.location[0]].to_lowercase().starts_with("mean"),
        lines,
    })
}

/// The mixture as comma-separated values. Its components all have one form of spread.
pub(crate) fn write(mixture: &Mixture) -> String {
    let kernel = (*mixture.kernel() != Kernel::GAUSSIAN).then(|| kernel_cell(mixture.kernel()));
    let mut header = column_names(mixture);
    header.extend(kernel.as_ref().map(|_| "kernel".into()));
    let rows = mixture
        .components()
        .iter()
        .map(|component| cells(component).map(|cell| cell.to_string()).chain(kernel.clone()).collect());
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [header].into_iter().chain(rows) {
        writer.write_record(row).expect("the rows have one length, and memory takes them");
    }
    String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("the cells are text")
}

/// A component's numbers, in the order of [`column_names`].
pub(crate) fn cells(Component { weight, location, spread }: &Component) -> impl Iterator<Item = Number> {
    let spread = match spread {
        Spread::Scale(scale) => vec![*scale],
        Spread::Axes(scales) => scales.clone(),
        Spread::Covariance(rows) => rows.concat(),
    };
    [*weight].into_iter().chain(location.iter().copied()).chain(spread)
}

pub(crate) fn column_names(mixture: &Mixture) -> Vec<String> {
    let dimension = mixture.dimension();
    let numbered = |stem: &str| (1..=dimension).map(|axis| format!("{stem}{axis}")).collect::<Vec<_>>();
    let location = if dimension == 1 { vec!["location".into()] } else { numbered("location") };
    let gap = if dimension > 9 { "_" } else { "" };
    let spread = match mixture.components()[0].spread {
        Spread::Scale(_) => vec!["scale".into()],
        Spread::Axes(_) => numbered("scale"),
        Spread::Covariance(_) => {
            numbered("cov").iter().flat_map(|row| numbered(&format!("{row}{gap}"))).collect()
        }
    };
    [vec!["weight".into()], location, spread].concat()
}

/// A spreadsheet would evaluate a cell that starts with a sign.
fn kernel_cell(kernel: &Kernel) -> String {
    let text = crate::one_line(kernel);
    if text.starts_with(['-', '+']) { format!("({text})") } else { text }
}
