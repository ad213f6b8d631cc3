//! Passwords and tokens, which no log or error may show.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use terrane_data::decode_edited;

/// A secret, and where else it may come from.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Secret {
    pub(super) text: Option<String>,
    pub(super) file: Option<PathBuf>,
}

impl Secret {
    /// `None` if it is not set, or empty.
    pub(crate) fn reveal(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| !text.is_empty())
    }

    /// The environment wins over the file that `file_key` names, and that over the text.
    pub(super) fn resolve(
        &mut self,
        folder: &Path,
        file_key: &str,
        variable: &str,
    ) -> Result<(), String> {
        if let Some(text) = env::var(variable).ok().filter(|text| !text.is_empty()) {
            self.text = Some(text);
        } else if let Some(file) = &self.file {
            // The path is not repeated: it may be the secret itself, in the wrong key.
            let unreadable = |error| {
                format!(
                    "cannot read the file of {file_key} (a relative path starts in {}): {error}",
                    folder.display()
                )
            };
            let text = fs::read(folder.join(file)).and_then(|bytes| decode_edited(&bytes));
            self.text = Some(text.map_err(unreadable)?.trim().to_owned());
        }
        Ok(())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}
