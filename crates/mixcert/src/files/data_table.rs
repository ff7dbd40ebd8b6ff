//! Choosing and reading the columns of a table of observations.

use super::table::Table;
use crate::error::{Result, refuse};
use crate::{Columns, Data, one_line};

/// Lists in messages stop after this many names.
const MAX_LISTED: usize = 20;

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

/// The one column among `columns` that holds mostly numbers.
fn only_numeric(table: &Table, columns: &[usize]) -> Result<usize> {
    if let [column] = columns {
        return Ok(*column);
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
    match numeric[..] {
        [column] => Ok(column),
        [] => refuse!("there is no column of numbers to estimate a density from"),
        _ => refuse!(
            "the columns {} are numeric, and estimation is in one dimension only; choose one with --column",
            list(table, &numeric)
        ),
    }
}

pub(crate) fn parse(text: &str, choice: &Columns) -> Result<Data> {
    let table = Table::of_observations(text)?;
    // R and pandas put the names of rows in a first column without a name.
    let has_row_names = table.names().len() > 1 && table.names()[0].is_empty();
    let mut columns: Vec<usize> = (usize::from(has_row_names)..table.names().len()).collect();
    let [value, weight] = [&choice.values, &choice.weights]
        .map(|wanted| wanted.as_ref().map(|wanted| find(&table, &columns, wanted)));
    let (value, weight) = (value.transpose()?, weight.transpose()?);
    columns.retain(|&column| Some(column) != weight);
    let value = value.map_or_else(|| only_numeric(&table, &columns), Ok)?;
    if weight == Some(value) {
        refuse!("the column {} cannot hold both the values and their weights", list(&table, &[value]));
    }

    let (mut values, mut weights, mut dropped) = (Vec::new(), Vec::new(), table.empty_rows());
    table.for_each_row(|row| {
        match (row.observation(value)?, weight.map(|column| row.observation(column)).transpose()?) {
            (None, _) | (_, Some(None)) => dropped += 1,
            (_, Some(Some(weight))) if weight < 0.0 => refuse!("the weight {weight} is negative"),
            (Some(value), weight) => {
                values.push(value);
                weights.extend(weight.flatten());
            }
        }
        Ok(())
    })?;
    if values.is_empty() && dropped > 0 {
        refuse!("there are no observations: each of the {dropped} row(s) has a missing value");
    }
    let mut data = if weight.is_some() { Data::weighted(&values, &weights) } else { Data::new(values) }?;
    let name = |column: usize| table.names()[column].clone();
    (data.source.column, data.source.weights, data.source.dropped) =
        (Some(name(value)), weight.map(name), dropped);
    Ok(data)
}
