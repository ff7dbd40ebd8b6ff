//! Tables of numbers as people save them, whatever the columns mean.

mod numbers;
mod observations;

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{Cursor, Read, SeekFrom};

use mixcert_model::Number;

use crate::error::{Error, Result, refuse};

/// In the order tried. A space stands for any run of spaces and tabs.
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b' '];
/// How far down the header may be.
const MAX_TITLE_LINES: usize = 100;

/// A table whose header has been found.
pub(super) struct Table<'a> {
    text: Cow<'a, str>,
    header: Header,
    marks: DecimalMarks,
    /// Whether an observation was read whose double is whole although it is not.
    pub has_lost_fraction: Cell<bool>,
}

struct Header {
    line: usize,
    separator: u8,
    names: Vec<String>,
    /// The byte at which the rows start.
    end: usize,
}

/// One row, with its cells under the header's names.
pub(super) struct Row<'a> {
    table: &'a Table<'a>,
    cells: &'a [&'a str],
    pub line: usize,
}

/// The first line with each way of writing a fraction.
#[derive(Default)]
struct DecimalMarks {
    point: Cell<Option<usize>>,
    comma: Cell<Option<usize>>,
    /// A comma that could also group thousands, as in 1,250.
    doubtful_comma: Cell<Option<usize>>,
}

impl<'a> Table<'a> {
    /// Takes as the header the last line that `is_header` accepts before the first row of `width` numbers.
    pub fn find(text: &'a str, width: usize, is_header: impl Fn(&[String]) -> bool) -> Option<Self> {
        let text = with_plain_line_ends(text);
        let (mut header, mut end) = (None, 0);
        let mut splitters = SEPARATORS.map(|separator| (separator, splitter(separator)));
        for (index, line) in text.split_inclusive('\n').take(MAX_TITLE_LINES).enumerate() {
            end += line.len();
            // NumPy writes its header as a comment.
            let splits = splitters
                .each_mut()
                .map(|(separator, split)| (*separator, split(line.trim_start_matches('#'))));
            if !line.starts_with('#') && splits.iter().any(|(_, cells)| is_mostly_numbers(cells, width)) {
                break;
            }
            if let Some((separator, names)) = splits.into_iter().find(|(_, names)| is_header(names)) {
                header = Some(Header { line: index + 1, separator, names, end });
            }
        }
        Some(Self { header: header?, text, marks: DecimalMarks::default(), has_lost_fraction: false.into() })
    }

    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    pub fn header_line(&self) -> usize {
        self.header.line
    }

    /// Visits every row that is not blank or a comment. Errors get the row's line.
    pub fn for_each_row(&self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let separator = self.header.separator;
        let body = with_plain_spaces(&self.text[self.header.end..], separator);
        let (mut reader, mut record) = (reader(body.as_bytes(), separator), csv::StringRecord::new());
        let (mut line, mut counted) = (self.header.line + 1, 0);
        let mut row_names = RowNames::Unknown;
        loop {
            let rest = &body.as_bytes()[reader.position().byte() as usize..];
            let start = body.len() - rest.len() + rest.iter().take_while(|byte| **byte == b'\n').count();
            line += body.as_bytes()[counted..start].iter().filter(|byte| **byte == b'\n').count();
            counted = start;
            if !reader.read_record(&mut record).map_err(Error::input)? {
                return self.marks.check();
            }
            let mut read_row = || {
                if record.as_slice().contains('\n') {
                    refuse!("a quotation mark is not closed on its line");
                }
                let cells = cells(&record, separator);
                if cells.iter().all(|cell| cell.is_empty()) || is_comment(&cells, self.header.names.len()) {
                    return Ok(());
                }
                visit(&Row { table: self, cells: row_names.strip(&cells, &self.header)?, line })
            };
            read_row().map_err(|error| error.at(format_args!("line {line}")))?;
        }
    }
}

/// Whether rows start with a name that the header does not announce, as R writes them.
enum RowNames {
    Unknown,
    Absent,
    Last(String),
}

impl RowNames {
    fn strip<'a>(&mut self, cells: &'a [&'a str], header: &Header) -> Result<&'a [&'a str]> {
        let expected = header.names.len();
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        // Names are distinct and are not fractions, which tells them from a number split at its comma.
        let is_name = || !cells[0].contains(['.', ',']) || !is_number(cells[0]);
        let is_named = match self {
            Self::Unknown => filled == expected + 1 && is_name(),
            Self::Last(last) => cells.len() > expected && is_name() && last != cells[0],
            Self::Absent => false,
        };
        let skipped = usize::from(is_named);
        let is_short = header.separator == b' ' && filled < expected + skipped;
        if filled > expected + skipped || is_short || (!is_named && matches!(self, Self::Last(_))) {
            let named =
                if header.line > 0 { format!(" named on line {}", header.line) } else { String::new() };
            refuse!("the row's {filled} cell(s) do not fit the {expected} columns{named}");
        }
        *self = if is_named { Self::Last(cells[0].into()) } else { Self::Absent };
        Ok(&cells[skipped..])
    }
}

impl Row<'_> {
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).copied().unwrap_or_default()
    }

    /// The text of a cell that should hold a number, whose decimal mark is noted.
    fn numeral(&self, column: usize) -> &str {
        let text = self.text(column);
        self.table.marks.note(text, self.line, self.table.header.separator);
        text
    }

    pub fn number(&self, column: usize) -> Result<Number> {
        read_number(self.numeral(column), &self.table.header.names[column])
    }
}

fn read_number(text: &str, column_name: &str) -> Result<Number> {
    if text.is_empty() {
        refuse!("the column `{column_name}` is empty");
    }
    // Where both attempts fail, the first quotes the cell as it was written.
    let number = text.parse().or_else(|error| plain_number(text).parse().map_err(|_| error));
    number.map_err(|error| Error::input(error).at(format_args!("column `{column_name}`")))
}

impl DecimalMarks {
    fn note(&self, text: &str, line: usize, separator: u8) {
        let could_group = |(whole, fraction): (&str, &str)| {
            let whole = whole.trim_start_matches(['-', '+', '−']);
            separator != b';' && fraction.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
        };
        let mark = match text.split_once(',') {
            Some(parts) if could_group(parts) => &self.doubtful_comma,
            Some(_) => &self.comma,
            None if self.point.get().is_none() && text.contains('.') => &self.point,
            None => return,
        };
        mark.set(mark.get().or(Some(line)));
    }

    fn check(&self) -> Result<()> {
        match (self.point.get(), self.comma.get(), self.doubtful_comma.get()) {
            (Some(point), Some(comma), _) | (Some(point), None, Some(comma)) => refuse!(
                "line {comma} has a comma in a number and line {point} has a point; \
                 use one decimal mark, and no thousands separator"
            ),
            (None, None, Some(line)) => {
                refuse!(
                    "line {line}: a comma in a number may mark decimals or thousands; use a point or drop it"
                )
            }
            _ => Ok(()),
        }
    }
}

fn reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

fn with_plain_spaces(text: &str, separator: u8) -> Cow<'_, str> {
    if separator == b' ' { text.replace(['\t', '\u{a0}'], " ").into() } else { text.into() }
}

fn cells(record: &csv::StringRecord, separator: u8) -> Vec<&str> {
    let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
    cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect()
}

/// A function from a line to its cells. It keeps its reader, which is dear to make.
fn splitter(separator: u8) -> impl FnMut(&str) -> Vec<String> {
    let mut reader = reader(Cursor::new(String::new()), separator);
    move |line| {
        *reader.get_mut().get_mut() = with_plain_spaces(line, separator).into_owned();
        reader.seek_raw(SeekFrom::Start(0), csv::Position::new()).expect("a text can be rewound");
        let record = reader.records().flatten().next();
        cells(&record.unwrap_or_default(), separator).into_iter().map(String::from).collect()
    }
}

/// The text with a decimal comma and a typographic minus sign replaced.
fn plain_number(text: &str) -> Cow<'_, str> {
    if text.contains([',', '−']) { text.replace(',', ".").replace('−', "-").into() } else { text.into() }
}

fn is_number(text: &str) -> bool {
    plain_number(text).parse::<f64>().is_ok()
}

/// A spreadsheet's `#N/A` or `#DIV/0!` also starts with `#`, and its row must not vanish.
fn is_comment(cells: &[&str], width: usize) -> bool {
    let Some(rest) = cells[0].strip_prefix('#') else { return false };
    let is_word =
        rest.starts_with(|first: char| first.is_alphabetic() || first == '#') && !rest.contains(' ');
    !(is_word && cells.len() >= width && (width == 1 || cells.iter().any(|cell| is_number(cell))))
}

fn is_mostly_numbers(cells: &[String], width: usize) -> bool {
    let numbers = cells.iter().filter(|cell| is_number(cell)).count();
    numbers >= width && 2 * numbers > cells.iter().filter(|cell| !cell.is_empty()).count()
}
