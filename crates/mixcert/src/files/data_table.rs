//! Choosing and reading the columns of a table of observations.

use mixcert_model::Sample;

use super::table::Table;
use crate::error::{Result, refuse};
use crate::{Columns, Data, one_line};

/// Lists in messages stop after this many names.
const MAX_LISTED: usize = 20;
/// The rows that may settle which columns are numeric.
const FIRST_ROWS: usize = 1000;
/// What R and pandas call a column that holds the names of the rows, also after a second save.
const ROW_NAMES: [&str; 5] = ["", "rownames", "row.names", "Unnamed: 0", "...1"];

fn list(table: &Table, columns: &[usize]) -> String {
    let names =
        columns.iter().take(MAX_LISTED).map(|&column| format!("`{}`", one_line(&table.names()[column])));
    names.chain((columns.len() > MAX_LISTED).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

/// A column by its name, or else by its number among `columns`.
fn find(table: &Table, columns: &[usize], wanted: &str) -> Result<usize> {
    let named: Vec<usize> =
        columns.iter().copied().filter(|&column| table.names()[column] == wanted).collect();
    let numbered = wanted.parse::<usize>().ok().and_then(|number| columns.get(number.checked_sub(1)?));
    match (&named[..], numbered) {
        ([column], _) | ([], Some(column)) => Ok(*column),
        ([], None) => refuse!(
            "there is no column `{wanted}`; give a number from 1 to {} or one of {}",
            columns.len(),
            list(table, columns)
        ),
        _ => refuse!("several columns are named `{wanted}`; choose one by its number"),
    }
}

/// Those among `columns` that hold mostly numbers.
fn numeric(table: &Table, columns: &[usize]) -> Result<Vec<usize>> {
    if let [column] = columns {
        return Ok(vec![*column]);
    }
    let mut tallies = vec![[0usize; 2]; table.names().len()];
    table.for_each_row(|row| {
        for &column in columns {
            row.holds_number(column).inspect(|&is_number| tallies[column][usize::from(is_number)] += 1);
        }
        Ok(())
    })?;
    let is_numeric = |&column: &usize| matches!(tallies[column], [texts, numbers] if numbers >= texts.max(1));
    let numeric: Vec<usize> = columns.iter().copied().filter(is_numeric).collect();
    if numeric.is_empty() {
        refuse!("there is no column of numbers to estimate a density from");
    }
    Ok(numeric)
}

/// Whether the first rows show all of `columns` to be numeric, which spares a large file a second reading.
fn starts_numeric(text: &str, columns: &[usize]) -> bool {
    let end = text.match_indices('\n').nth(FIRST_ROWS).map(|(end, _)| end);
    let head = end.and_then(|end| Table::of_observations(&text[..end]).ok());
    let head = head.filter(|head| columns.iter().all(|&column| column < head.names().len()));
    head.is_some_and(|head| numeric(&head, columns).is_ok_and(|found| found == columns))
}

/// The columns of the values, and that of the weights.
fn choose(table: &Table, text: &str, choice: &Columns) -> Result<(Vec<usize>, Option<usize>)> {
    let has_row_names = table.names().len() > 1 && ROW_NAMES.contains(&table.names()[0].as_str());
    let mut columns: Vec<usize> = (usize::from(has_row_names)..table.names().len()).collect();
    let chosen = choice.values.iter().map(|wanted| find(table, &columns, wanted));
    let chosen: Vec<usize> = chosen.collect::<Result<_>>()?;
    let weight = choice.weights.as_ref().map(|wanted| find(table, &columns, wanted)).transpose()?;
    // Row names may have been moved from the front.
    columns.retain(|&column| Some(column) != weight && !ROW_NAMES.contains(&table.names()[column].as_str()));
    let axes = match chosen[..] {
        [] if starts_numeric(text, &columns) => columns,
        [] => numeric(table, &columns)?,
        _ => chosen,
    };
    if axes.len() > Sample::MAX_DIMENSION {
        refuse!(
            "a density is estimated in at most {} dimensions, so choose with --column among the {} columns {}",
            Sample::MAX_DIMENSION,
            axes.len(),
            list(table, &axes)
        );
    }
    for (index, &column) in axes.iter().enumerate() {
        if weight == Some(column) {
            refuse!("the column {} cannot hold both the values and their weights", list(table, &[column]));
        } else if axes[..index].contains(&column) {
            refuse!("the column {} is chosen twice", list(table, &[column]));
        }
    }
    Ok((axes, weight))
}

pub(crate) fn parse(text: &str, choice: &Columns) -> Result<Data> {
    let table = Table::of_observations(text)?;
    let (axes, weight) = choose(&table, text, choice)?;
    let (mut values, mut weights, mut dropped) = (Vec::new(), Vec::new(), table.empty_rows());
    table.for_each_row(|row| {
        let start = values.len();
        for &column in &axes {
            values.extend(row.observation(column)?);
        }
        let weight = weight.map(|column| row.observation(column)).transpose()?;
        if values.len() < start + axes.len() || weight == Some(None) {
            values.truncate(start);
            dropped += 1;
        } else if let Some(weight) = weight.flatten() {
            if weight < 0.0 {
                refuse!("the weight {weight} is negative");
            }
            weights.push(weight);
        }
        Ok(())
    })?;
    if values.is_empty() && dropped > 0 {
        refuse!("there are no observations: each of the {dropped} row(s) has a missing value");
    }
    let name = |column: usize| table.names()[column].clone();
    let mut data = Data::from_rows(&values, axes.len(), weight.map(|_| &weights[..]))?;
    if table.has_lost_fraction.get() {
        data.sample = data.sample.rounded();
    }
    data.described(axes.into_iter().map(name).collect(), weight.map(name), dropped)
}
