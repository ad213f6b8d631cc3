//! The five files of the lists, by name.

use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::absence::Absence;
use crate::file::{AccessError, JsonFile};
use crate::lists::{AddressBan, Guest, List, Operator, PlayerBan};
use crate::permissions::Permissions;
use crate::snapshot::Access;

/// The file of one of the lists in [`Access`].
pub(crate) struct ListFile {
    pub(crate) name: &'static str,
    /// The text of such a file with no entries.
    pub(crate) no_entries: &'static str,
    pub(crate) read: fn(&Path, &mut Access) -> Result<(), AccessError>,
    pub(crate) write: fn(&Path, &Access) -> Result<(), AccessError>,
    has_entries: fn(&Access) -> bool,
}

macro_rules! list_file {
    ($field:ident: $list:ty, $no_entries:literal) => {
        ListFile {
            name: <$list>::FILE_NAME,
            no_entries: $no_entries,
            read: |folder, access| {
                access.$field = Arc::new(JsonFile::read(folder)?);
                Ok(())
            },
            write: |folder, access| access.$field.write(folder),
            has_entries: |access| !access.$field.is_empty(),
        }
    };
}

pub(crate) static LIST_FILES: [ListFile; 5] = [
    list_file!(operators: List<Operator>, "[]"),
    list_file!(whitelist: List<Guest>, "[]"),
    list_file!(player_bans: List<PlayerBan>, "[]"),
    list_file!(address_bans: List<AddressBan>, "[]"),
    list_file!(permissions: Permissions, "{}"),
];

impl ListFile {
    pub(crate) fn named(name: &str) -> &'static Self {
        LIST_FILES.iter().find(|file| file.name == name).expect("every list has a file")
    }

    /// The error for a file that is empty or gone, though its list in `access` has entries.
    pub(crate) fn loss(&self, folder: &Path, access: &Access) -> Option<AccessError> {
        let path = folder.join(self.name);
        let absence = Absence::of(&path).filter(|_| (self.has_entries)(access))?;
        let advice =
            format!("it is {absence}; to remove every entry, write {} into it", self.no_entries);
        Some(AccessError { action: "read", path, cause: io::Error::other(advice) })
    }
}
