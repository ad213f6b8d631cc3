//! A file that is not there, or has nothing in it.

use std::path::Path;
use std::{fmt, fs, io};

use terrane_data::decode_edited;

/// How a file holds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Absence {
    Missing,
    Empty,
}

impl Absence {
    /// `None` if the file has text, or cannot be read, which its reader reports.
    pub fn of(path: &Path) -> Option<Self> {
        match fs::read(path) {
            Ok(bytes) => decode_edited(&bytes).ok()?.trim().is_empty().then_some(Self::Empty),
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                Some(Self::Missing)
            }
            Err(_) => None,
        }
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "missing",
            Self::Empty => "empty",
        })
    }
}
