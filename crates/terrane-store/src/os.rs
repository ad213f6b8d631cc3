//! The real disk, and all else that depends on the platform: Linux or macOS.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Disk, FileState, FolderLock, Map, NewFile, StoredFile};

pub(crate) struct OsDisk(pub PathBuf);

impl Disk for OsDisk {
    fn path(&self) -> &Path {
        &self.0
    }

    fn lock(&self) -> io::Result<FolderLock> {
        fs::create_dir_all(&self.0)?;
        // The folder and its parents may be new, and then their own entries are not durable yet.
        // A parent that may not be read was not made by this program.
        for parent in fs::canonicalize(&self.0)?.ancestors().skip(1) {
            let _ = File::open(parent).and_then(|parent| parent.sync_all());
        }
        let file = File::options().append(true).create(true).open(self.0.join("lock"))?;
        file.try_lock()?;
        Ok(Box::new(Lock(file)))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.0)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn NewFile>> {
        Ok(Box::new(File::create(self.0.join(name))?))
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn StoredFile>> {
        Ok(Box::new(File::open(self.0.join(name))?))
    }

    fn state(&self, name: &str) -> io::Result<FileState> {
        state_of(&fs::metadata(self.0.join(name))?)
    }

    fn free_bytes(&self) -> Option<u64> {
        // Some network file systems report a size of zero.
        let disk = rustix::fs::statvfs(&self.0).ok().filter(|disk| disk.f_blocks > 0)?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.0.join(from), self.0.join(to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.0.join(name))
    }

    fn sync_folder(&self) -> io::Result<()> {
        File::open(&self.0)?.sync_all()
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

fn state_of(file: &fs::Metadata) -> io::Result<FileState> {
    Ok(FileState {
        identity: (file.dev(), file.ino()),
        bytes: file.len(),
        modified: file.modified()?,
    })
}

struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being spawned shares the file.
        let _ = self.0.unlock();
    }
}

impl NewFile for File {
    fn sync(&mut self) -> io::Result<()> {
        // On macOS this is F_FULLFSYNC, which also empties the drive's cache.
        self.sync_all()
    }
}

impl StoredFile for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.read_exact_at(buffer, offset)
    }

    fn state(&self) -> io::Result<FileState> {
        state_of(&self.metadata()?)
    }

    fn is_removed(&self) -> bool {
        self.metadata().is_ok_and(|file| file.nlink() == 0)
    }

    #[expect(unsafe_code)]
    fn map(&self) -> io::Result<Map> {
        // SAFETY: the store never changes a finished file, and the folder's lock keeps other
        // writers out. Maps are short-lived, and live loads do not use them.
        Ok(Box::new(unsafe { memmap2::Mmap::map(self) }?))
    }
}

/// Lets tick threads go before the calling thread, where the system allows it.
#[cfg_attr(target_os = "macos", expect(unsafe_code))]
pub(crate) fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
    #[cfg(target_os = "macos")]
    // SAFETY: the call takes no pointer and affects only the calling thread.
    let _ = unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}
