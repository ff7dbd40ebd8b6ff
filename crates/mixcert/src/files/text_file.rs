//! Output files whose text another crate makes.

use std::path::Path;

use super::{Format, OutputFile};
use crate::error::{Result, refuse};

/// A path that is checked before the work and replaced whole, like an [`OutputFile`], for any text.
#[derive(Clone, Debug)]
pub struct TextFile(OutputFile);

impl TextFile {
    /// Checks that the name ends in `extension`, such as `svg`, and that the file can be written.
    pub fn new(path: impl AsRef<Path>, extension: &str) -> Result<Self> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
            refuse!("cannot write {}: the name must end in .{extension}", path.display());
        }
        // Only `save` reads the format, and it never sees this file.
        OutputFile::checked(path, Format::Csv).map(Self)
    }

    /// Refuses to replace any of the files that the work reads.
    pub fn sparing(self, inputs: &[&Path]) -> Result<Self> {
        self.0.sparing(inputs).map(Self)
    }

    /// Replaces the file by `text`.
    pub fn write(&self, text: &str) -> Result<()> {
        self.0.write(text)
    }
}
