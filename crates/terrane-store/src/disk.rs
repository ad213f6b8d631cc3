//! All that the store asks of a file system, so that tests can supply one that fails.

use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

/// One flat folder of files, which are written once from start to end.
///
/// A file's contents survive a power cut once it is synced. Creating, renaming and removing
/// survive once the folder is synced; until then any of them may be lost, in any order.
pub trait Disk: Send + Sync {
    /// The folder's path, for messages.
    fn path(&self) -> &Path;
    /// Creates the folder if need be and locks it, or fails with [`io::ErrorKind::WouldBlock`].
    fn lock(&self) -> io::Result<FolderLock>;
    /// Lists the names of the files.
    fn list(&self) -> io::Result<Vec<String>>;
    /// Creates an empty file, replacing any of that name.
    fn create(&self, name: &str) -> io::Result<Box<dyn NewFile>>;
    /// Opens a file for reading. It stays readable after it is removed.
    fn open(&self, name: &str) -> io::Result<Box<dyn StoredFile>>;
    /// Describes the file that has this name now.
    fn state(&self, name: &str) -> io::Result<FileState>;
    /// How much more can be written, if that is known.
    fn free_bytes(&self) -> Option<u64>;
    /// Renames a file atomically.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    /// Removes a file.
    fn remove(&self, name: &str) -> io::Result<()>;
    /// Makes the folder's list of files durable.
    fn sync_folder(&self) -> io::Result<()>;
    /// The time to stamp a save with.
    fn now(&self) -> SystemTime;
}

/// What changes when a file is replaced or written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileState {
    /// The device and the inode.
    pub identity: (u64, u64),
    /// The file's length.
    pub bytes: u64,
    /// When it was last written to.
    pub modified: SystemTime,
}

/// Holds a folder's lock until it is dropped.
pub type FolderLock = Box<dyn Send + Sync>;

/// The whole of a file, in memory.
pub type Map = Box<dyn AsRef<[u8]> + Send + Sync>;

/// A file that is being written.
pub trait NewFile: Write {
    /// Makes what was written durable.
    fn sync(&mut self) -> io::Result<()>;
}

/// A finished file.
pub trait StoredFile: Send + Sync {
    /// Fills `buffer` from `offset`, or fails with [`io::ErrorKind::UnexpectedEof`].
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    /// Describes the file, whatever its name is now.
    fn state(&self) -> io::Result<FileState>;
    /// Whether the file has no name left.
    fn is_removed(&self) -> bool;
    /// Maps the file.
    fn map(&self) -> io::Result<Map>;
}
