//! Output files, which are complete or absent.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result, refuse};

/// A path that is checked before the work and replaced whole, for any text.
#[derive(Clone, Debug)]
pub struct TextFile {
    path: PathBuf,
}

impl TextFile {
    /// Checks that the name ends in `extension`, such as `svg`, and that the file can be written.
    pub fn new(path: impl AsRef<Path>, extension: &str) -> Result<Self> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
            refuse!("cannot write {}: the name must end in .{extension}", path.display());
        }
        Self::checked(path)
    }

    pub(super) fn checked(path: &Path) -> Result<Self> {
        // Following a link first keeps the rename from replacing it.
        let file = Self { path: fs::canonicalize(path).unwrap_or_else(|_| path.into()) };
        if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator)
            || (file.path.exists() && !file.path.is_file())
        {
            refuse!("cannot write {}: it is not a regular file", path.display());
        }
        file.draft().map_err(Error::file("write", path))?;
        Ok(file)
    }

    /// Refuses to replace any of the files that the work reads.
    pub fn sparing(self, inputs: &[&Path]) -> Result<Self> {
        match inputs.iter().find(|input| fs::canonicalize(input).is_ok_and(|input| input == self.path)) {
            Some(input) => refuse!("cannot write {}: it is an input, and would be lost", input.display()),
            None => Ok(self),
        }
    }

    /// A temporary file beside the output, with the permissions that the output will have.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let draft = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)?;
        match OpenOptions::new().append(true).open(&self.path) {
            Ok(existing) => draft.as_file().set_permissions(existing.metadata()?.permissions())?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        Ok(draft)
    }

    /// Replaces the file by `text`.
    pub fn write(&self, text: &str) -> Result<()> {
        let replace = || {
            let mut draft = self.draft()?;
            draft.write_all(text.as_bytes())?;
            draft.persist(&self.path)?;
            Ok(())
        };
        replace().map_err(Error::file("write", &self.path))
    }
}
