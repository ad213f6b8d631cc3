//! A value that is kept in a JSON file, which people may edit too.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane_data::decode_edited;

/// A list's file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct AccessError {
    pub(crate) action: &'static str,
    pub(crate) path: PathBuf,
    pub(crate) cause: io::Error,
}

pub trait JsonFile: Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    const FILE_NAME: &str;

    /// Finds what is wrong beyond its shape.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// A file that is missing or blank gives the default.
    fn read(folder: &Path) -> Result<Self, AccessError> {
        let path = folder.join(Self::FILE_NAME);
        let parse = |bytes: Vec<u8>| match decode_edited(&bytes)?.trim_end() {
            "" => Ok(Self::default()),
            json => {
                let value: Self = serde_json::from_str(json)?;
                value.check().map(|()| value).map_err(io::Error::other)
            }
        };
        match fs::read(&path).and_then(parse) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                Ok(Self::default())
            }
            read => read.map_err(|cause| AccessError { action: "read", path, cause }),
        }
    }

    /// Replaces the file in one step, so that a crash leaves the old one or the new.
    fn write(&self, folder: &Path) -> Result<(), AccessError> {
        let path = folder.join(Self::FILE_NAME);
        // Servers often share a list through a link, which must stay one.
        let path = fs::canonicalize(&path).unwrap_or(path);
        let draft = path.with_extension("json.new");
        let write = || {
            let mut file = File::create(&draft)?;
            if let Ok(old) = fs::metadata(&path) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all((serde_json::to_string_pretty(self)? + "\n").as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().map_err(|cause| {
            // On a full disk the draft would hold the room that a save needs.
            let _ = fs::remove_file(&draft);
            AccessError { action: "write", path, cause }
        })
    }
}
