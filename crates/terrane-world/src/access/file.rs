//! A value that is kept in a JSON file, which people may edit too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane_data::decode_edited;

use super::{Absence, Access, AddressBan, Guest, List, Operator, Permissions, PlayerBan};

/// A list's file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct AccessError {
    pub(super) action: &'static str,
    pub(super) path: PathBuf,
    pub(super) cause: io::Error,
}

/// The file of one of the lists in [`Access`].
pub(super) struct ListFile {
    pub(super) name: &'static str,
    /// The text of such a file with no entries.
    pub(super) no_entries: &'static str,
    pub(super) read: fn(&Path, &mut Access) -> Result<(), AccessError>,
    pub(super) write: fn(&Path, &Access) -> Result<(), AccessError>,
    has_entries: fn(&Access) -> bool,
}

macro_rules! list_file {
    ($field:ident: $list:ty, $no_entries:literal) => {
        ListFile {
            name: <$list>::FILE_NAME,
            no_entries: $no_entries,
            read: |folder, access| {
                access.$field = Arc::new(Stored::read(folder)?);
                Ok(())
            },
            write: |folder, access| access.$field.write(folder),
            has_entries: |access| !access.$field.is_empty(),
        }
    };
}

pub(super) static LIST_FILES: [ListFile; 5] = [
    list_file!(operators: List<Operator>, "[]"),
    list_file!(whitelist: List<Guest>, "[]"),
    list_file!(player_bans: List<PlayerBan>, "[]"),
    list_file!(address_bans: List<AddressBan>, "[]"),
    list_file!(permissions: Permissions, "{}"),
];

impl ListFile {
    pub(super) fn named(name: &str) -> &'static Self {
        LIST_FILES.iter().find(|file| file.name == name).expect("every list has a file")
    }

    /// The error for a file that is empty or gone, though its list in `access` has entries.
    pub(super) fn loss(&self, folder: &Path, access: &Access) -> Option<AccessError> {
        let path = folder.join(self.name);
        let absence = Absence::of(&path).filter(|_| (self.has_entries)(access))?;
        let advice =
            format!("it is {absence}; to remove every entry, write {} into it", self.no_entries);
        Some(AccessError { action: "read", path, cause: io::Error::other(advice) })
    }
}

pub trait Stored: Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static {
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
