//! File formats. No other crate knows them.

pub(crate) mod arrays;
pub(crate) mod data_table;
pub(crate) mod json;
pub(crate) mod mixture_json;
pub(crate) mod mixture_table;
mod output;
mod sklearn;
mod stated;
mod table;
mod text_file;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use mixcert_model::{Kernel, Mixture};

use crate::error::{Error, Result, refuse};

pub(crate) use output::Format;
pub use output::OutputFile;
pub(crate) use stated::agreed_kernel;
pub use text_file::TextFile;

/// The largest file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 1 << 30;

/// Reads a UTF-8 file and parses it. Errors carry the file's name.
pub(crate) fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let mut text = String::new();
    let size = File::open(path)
        .and_then(|file| match file.metadata()?.len() {
            size if size > MAX_FILE_SIZE => Ok(size),
            _ => file.take(MAX_FILE_SIZE + 1).read_to_string(&mut text).map(|size| size as u64),
        })
        .map_err(Error::file("read", path))?;
    if size > MAX_FILE_SIZE {
        refuse!("{}: the file is larger than 1 GiB, which is the limit", path.display());
    }
    parse(text.trim_start_matches('\u{feff}')).map_err(|error| error.at(path.display()))
}

/// Reads a mixture in any of its formats. `kernel` serves where the text names none.
pub(crate) fn parse_mixture(text: &str, kernel: Option<&Kernel>) -> Result<Mixture> {
    let stated = match text.trim_start().chars().next() {
        None => refuse!("the file is empty"),
        Some('{') => mixture_json::parse(text)?,
        Some(_) => mixture_table::parse(text)?,
    };
    stated.into_mixture(kernel)
}
