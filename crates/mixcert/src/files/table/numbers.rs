//! The exact numbers of a whole table. Reading their digits is most of the work, so threads share it.

use mixcert_model::Number;
use rayon::prelude::*;

use super::{Row, Table, read_number};
use crate::error::Result;

impl Table<'_> {
    /// The numbers in some columns, row after row, and each row's line. `visit` sees every row first.
    pub fn numbers(
        &self,
        columns: &[usize],
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<(Vec<Number>, Vec<usize>)> {
        let (mut texts, mut starts, mut lines) = (String::new(), vec![0], Vec::new());
        let visited = self.for_each_row(|row| {
            lines.push(row.line);
            for column in columns {
                texts.push_str(row.numeral(*column));
                starts.push(texts.len());
            }
            visit(row)
        });
        let names = self.names();
        let read = |index: usize| {
            read_number(&texts[starts[index]..starts[index + 1]], &names[columns[index % columns.len()]])
                .map_err(|error| error.at(format_args!("line {}", lines[index / columns.len()])))
        };
        let mut numbers = vec![Number::from(0); starts.len() - 1];
        let failure = numbers
            .par_iter_mut()
            .with_min_len(4096)
            .enumerate()
            .find_map_first(|(index, number)| read(index).map(|value| *number = value).err());
        // A bad number lies above whatever ended the visit.
        failure.map_or(visited, Err).map(|()| (numbers, lines))
    }
}
