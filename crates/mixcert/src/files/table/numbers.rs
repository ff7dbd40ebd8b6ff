//! The exact numbers of a whole table. Other threads read their digits while one thread splits the rows.

use std::sync::mpsc;

use mixcert_model::Number;

use super::{Row, Table, read_number};
use crate::error::Result;

const ROWS_PER_BATCH: usize = 1024;

/// The cells of some rows, as one text.
#[derive(Default)]
struct Batch {
    text: String,
    ends: Vec<usize>,
    lines: Vec<usize>,
}

impl Batch {
    fn read<T>(&self, names: &[&str], make: impl Fn(&[Number]) -> T) -> Result<Vec<T>> {
        let (mut start, mut numbers) = (0, Vec::with_capacity(names.len()));
        let row = |(ends, line): (&[usize], &usize)| {
            numbers.clear();
            for (&end, name) in ends.iter().zip(names) {
                let number = read_number(&self.text[start..end], name);
                numbers.push(number.map_err(|error| error.at(format_args!("line {line}")))?);
                start = end;
            }
            Ok(make(&numbers))
        };
        self.ends.chunks(names.len()).zip(&self.lines).map(row).collect()
    }
}

impl Table<'_> {
    /// What `make` makes of each row's numbers in some columns, and each row's line. `visit` sees every row first.
    pub fn map_numbers<T: Send>(
        &self,
        columns: &[usize],
        mut visit: impl FnMut(&Row) -> Result<()>,
        make: &(impl Fn(&[Number]) -> T + Sync),
    ) -> Result<(Vec<T>, Vec<usize>)> {
        let names = &columns.iter().map(|column| self.names()[*column].as_str()).collect::<Vec<_>>();
        let (mut batch, mut results) = (Batch::default(), Vec::new());
        let visited = rayon::in_place_scope(|scope| {
            self.for_each_row(|row| {
                if batch.lines.len() == ROWS_PER_BATCH {
                    let (full, (sender, receiver)) = (std::mem::take(&mut batch), mpsc::channel());
                    scope.spawn(move |_| _ = sender.send((full.read(names, make), full.lines)));
                    results.push(receiver);
                }
                batch.lines.push(row.line);
                for column in columns {
                    batch.text.push_str(row.numeral(*column));
                    batch.ends.push(batch.text.len());
                }
                visit(row)
            })
        });
        let (mut made, mut lines) = (Vec::with_capacity((results.len() + 1) * ROWS_PER_BATCH), Vec::new());
        for (rows, own_lines) in results.into_iter().flatten().chain([(batch.read(names, make), batch.lines)])
        {
            made.append(&mut rows?);
            lines.extend(own_lines);
        }
        // A bad number comes first, as it lies above whatever ended the visit.
        visited.map(|()| (made, lines))
    }
}
