//! Tables of observations, whose header may be absent and whose cells may be missing.

use super::{DecimalMarks, Header, MAX_TITLE_LINES, Row, Table, is_number, splitter, with_plain_line_ends};
use crate::error::{Result, refuse};

/// In the order tried: a comma may also mark decimals, and a space may be part of a cell.
const SEPARATORS: [u8; 4] = [b';', b'\t', b',', b' '];

fn is_missing(cell: &str) -> bool {
    ["", "NA", "N/A", "#N/A", "NaN", "null"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The separator that splits most rows, preferring one that splits the first line too.
fn separator(first: &str, rows: &[&str]) -> u8 {
    let count_split = |lines: &[&str], separator| {
        lines.iter().copied().map(splitter(separator)).filter(|cells| cells.len() > 1).count()
    };
    let splits_rows = |&separator: &u8| 2 * count_split(rows, separator) > rows.len();
    // Under a single name, `1,5` is a number, unless its first part is quoted or counts the rows as R does.
    let is_named =
        |(row, number): (&&str, usize)| row.starts_with('"') || row.starts_with(&format!("{number},"));
    let has_decimal_commas = !rows.iter().zip(1..).all(is_named)
        && rows.iter().all(|row| is_number(row.trim()) || is_missing(row.trim()));
    let mut candidates = SEPARATORS.into_iter().filter(splits_rows);
    let shared = candidates.clone().find(|&separator| count_split(&[first], separator) == 1);
    match shared.or_else(|| candidates.next()) {
        Some(b',') if shared.is_none() && has_decimal_commas => b'\t',
        found => found.unwrap_or(b'\t'),
    }
}

/// Whether the first line names the columns: it has text where the rows have numbers, or pandas's `,0,1`.
fn is_header(first: &[String], rows: &[Vec<String>]) -> bool {
    let is_text = |cell: &str| !is_number(cell) && !is_missing(cell);
    let has_numbers =
        |column: usize| rows.iter().any(|row| row.get(column).is_some_and(|cell| is_number(cell)));
    let counts_columns = first.len() > 1
        && first[0].is_empty()
        && first[1..].iter().zip(0..).all(|(cell, index)| *cell == index.to_string());
    counts_columns
        || first.iter().enumerate().any(|(column, cell)| is_text(cell) && has_numbers(column))
        || (first.iter().any(|cell| is_text(cell)) && !first.iter().any(|cell| is_number(cell)))
}

/// The number of lines with a single text, above a line of several names.
fn title_lines(lines: &[&str], separator: u8) -> usize {
    let filled = |cells: Vec<String>| cells.into_iter().filter(|cell| !is_missing(cell)).collect::<Vec<_>>();
    let rows = lines.iter().copied().map(splitter(separator)).map(filled);
    let texts = rows.take_while(|cells| !cells.iter().any(|cell| is_number(cell)));
    texts.map(|cells| cells.len()).position(|count| count > 1).unwrap_or(0)
}

impl<'a> Table<'a> {
    /// Columns without a header are named by their number, from 1.
    pub fn of_observations(text: &'a str) -> Result<Self> {
        let text = with_plain_line_ends(text);
        let lines = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((line.trim_end_matches('\n'), *end))
        });
        let lines = lines.zip(1..).filter(|((line, _), _)| !line.trim().is_empty());
        let is_remark = |line: &str| line.starts_with('#') && !is_missing(line);
        let remark = lines.clone().take_while(|((line, _), _)| is_remark(line)).last();
        let content: Vec<_> = lines.filter(|((line, _), _)| !is_remark(line)).take(MAX_TITLE_LINES).collect();
        let texts: Vec<&str> = content.iter().map(|((line, _), _)| *line).collect();
        if texts.is_empty() {
            refuse!("the file holds no data");
        }
        let rows_after = |first: usize| &texts[(first + 1).min(texts.len() - 1)..];
        let titles = title_lines(&texts, separator(texts[0], rows_after(0)));
        let (((first, end), line), rows) = (content[titles], rows_after(titles));
        let separator = separator(first, rows);
        let mut split = splitter(separator);
        let (cells, rows) = (split(first), rows.iter().map(|row| split(row)).collect::<Vec<_>>());
        let header = if is_header(&cells, &rows) {
            Header { line, separator, names: cells, end }
        } else {
            // NumPy writes its header as a comment.
            let names = remark.map(|((remark, _), _)| split(remark.trim_start_matches('#')));
            let numbers = || (1..=cells.len()).map(|number| number.to_string()).collect();
            let names = names.filter(|names| names.len() == cells.len()).unwrap_or_else(numbers);
            Header { line: 0, separator, names, end: 0 }
        };
        Ok(Self { header, text, marks: DecimalMarks::default(), has_lost_fraction: false.into() })
    }

    /// The rows that have nothing but empty cells, which are not visited. A blank line is one in a single column.
    pub fn empty_rows(&self) -> usize {
        let is_filler =
            |character: char| character == char::from(self.header.separator) || " \"".contains(character);
        let is_empty =
            |line: &&str| line.chars().all(is_filler) && (self.names().len() == 1 || !line.trim().is_empty());
        self.text[self.header.end..].trim_matches('\n').lines().filter(is_empty).count()
    }
}

impl Row<'_> {
    /// Whether a cell holds a number, or `None` if it is missing.
    pub fn holds_number(&self, column: usize) -> Option<bool> {
        let text = self.text(column);
        (!is_missing(text)).then(|| is_number(text))
    }

    /// The double nearest to a cell, or `None` if it is missing.
    pub fn observation(&self, column: usize) -> Result<Option<f64>> {
        let text = self.text(column);
        match text.parse::<f64>() {
            // Ten million cells cannot afford the exact digits that `number` keeps.
            Ok(value)
                if value.is_normal() && (value.fract() != 0.0 || text.len() <= f64::DIGITS as usize) =>
            {
                self.table.marks.note(text, self.line, self.table.header.separator);
                Ok(Some(value))
            }
            _ if is_missing(text) => Ok(None),
            _ => {
                let number = self.number(column)?;
                if number.value().fract() == 0.0 && number.radius() > 0.0 {
                    self.table.has_lost_fraction.set(true);
                }
                Ok(Some(number.value()))
            }
        }
    }
}
