//! What the save knows about the files beside it, so that a start can tell when one is lost or old.

use serde::{Deserialize, Serialize};
use terrane_store::{Heap, Record, Registry, Result, Store};

/// The format of the settings that this version writes. Format 1 had other defaults.
pub const SETTINGS_FORMAT: u8 = 2;

/// The save has this record unless its settings may still be of format 1.
#[derive(Serialize, Deserialize)]
struct SettingsFormatV1 {
    format: u8,
}

/// The shard has had this file, which says who gets in. The name is also the key.
#[derive(Serialize, Deserialize)]
struct NeededFileV1 {
    name: String,
}

/// Who vouched for logins at the last start, and how many players had ids of another kind then.
#[derive(Serialize, Deserialize)]
struct LoginsV1 {
    mode: String,
    stranded_players: u64,
}

impl Record for LoginsV1 {
    const NAME: &str = "terrane:logins";
    const VERSION: u16 = 1;
}

impl Record for SettingsFormatV1 {
    const NAME: &str = "terrane:settings_format";
    const VERSION: u16 = 1;
}

impl Record for NeededFileV1 {
    const NAME: &str = "terrane:needed_file";
    const VERSION: u16 = 1;
}

pub(crate) fn register(registry: &mut Registry) {
    registry.register::<SettingsFormatV1>().register::<NeededFileV1>().register::<LoginsV1>();
}

/// Notes that the shard's settings are of [`SETTINGS_FORMAT`].
pub fn save_settings_format(heap: &mut Heap) {
    heap.put(&[], &SettingsFormatV1 { format: SETTINGS_FORMAT });
}

/// Whether there is a save, and it has only ever run with settings of format 1.
pub fn predates_settings_format(store: &Store) -> Result<bool> {
    Ok(store.summary().save > 0 && store.get::<SettingsFormatV1>(&[])?.is_none())
}

pub fn save_needed_file(heap: &mut Heap, name: &str) {
    heap.put(name.as_bytes(), &NeededFileV1 { name: name.to_owned() });
}

pub fn is_needed_file(store: &Store, name: &str) -> Result<bool> {
    Ok(store.get::<NeededFileV1>(name.as_bytes())?.is_some())
}

pub fn save_logins(heap: &mut Heap, mode: &str, stranded_players: u64) {
    heap.put(&[], &LoginsV1 { mode: mode.to_owned(), stranded_players });
}

pub fn load_logins(store: &Store) -> Result<Option<(String, u64)>> {
    Ok(store.get::<LoginsV1>(&[])?.map(|it| (it.mode, it.stranded_players)))
}
