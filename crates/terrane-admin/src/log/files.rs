//! `latest.log`, and the earlier logs beside it as `YYYY-MM-DD-N.log.gz`.
//!
//! Setting a log aside is only a rename, to `YYYY-MM-DD-N.log.plain`. Another thread compresses
//! every such file, so one that a crash left behind is finished by the next run.
//!
//! The rotation is our own because `file-rotate` and `logroller` go by size or by day but not by
//! both, and `flexi_logger` cannot give the game's file names, which operators' tools expect.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;

use chrono::{DateTime, Local, NaiveDate};
use flate2::Compression;
use flate2::write::GzEncoder;

const LATEST: &str = "latest.log";
const PLAIN: &str = ".log.plain";
const COMPRESSED: &str = ".log.gz";
const SCRATCH: &str = "compressing.tmp";

/// When `latest.log` is set aside, besides at start-up and midnight, and how many logs are kept.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Rotation {
    pub max_file_bytes: u64,
    pub keep_files: usize,
}

/// The folder of logs, which one process holds at a time.
pub struct LogFiles {
    folder: PathBuf,
    max_file_bytes: u64,
    latest: File,
    /// Since the last attempt to set it aside.
    bytes: u64,
    day: NaiveDate,
    is_failing: bool,
    tidy: flume::Sender<()>,
    _lock: File,
}

/// The day of a log that was set aside, and its number on that day.
type Stamp = (NaiveDate, u32);

impl LogFiles {
    /// Sets the last run's log aside. If another process holds the folder, this changes nothing
    /// and fails with [`ErrorKind::WouldBlock`].
    pub fn open(folder: &Path, rotation: Rotation) -> io::Result<Self> {
        let lock = File::open(folder)?;
        // Some network file systems cannot lock a folder, which is no reason to have no log.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(ErrorKind::WouldBlock.into());
        }
        let latest = open_latest(folder)?;
        let last_run = latest.metadata()?;
        let (tidy, requests) = flume::bounded(1);
        let mut files = Self {
            folder: folder.to_owned(),
            max_file_bytes: rotation.max_file_bytes,
            latest,
            bytes: last_run.len(),
            day: DateTime::<Local>::from(last_run.modified()?).date_naive(),
            is_failing: false,
            tidy,
            _lock: lock,
        };
        files.set_aside(Local::now().date_naive())?;
        let _ = files.tidy.try_send(());
        let folder = folder.to_owned();
        thread::Builder::new().name("log-gzip".into()).spawn(move || {
            while requests.recv().is_ok() {
                if let Err(error) = compress_and_prune(&folder, rotation.keep_files) {
                    tracing::warn!("Cannot compress the old logs in {}: {error}", folder.display());
                }
            }
        })?;
        Ok(files)
    }

    /// Writes whole lines. A full disk must not stop the server, so a failure is only described,
    /// and only once until a write succeeds again.
    pub(super) fn append(&mut self, lines: &str, today: NaiveDate) -> Option<String> {
        let is_full = self.bytes + lines.len() as u64 > self.max_file_bytes;
        let is_due = is_full || today != self.day;
        let set_aside = if is_due { self.set_aside(today) } else { Ok(()) };
        if lines.is_empty() && set_aside.is_ok() {
            return None;
        }
        self.bytes += lines.len() as u64;
        let outcome = self.latest.write_all(lines.as_bytes()).and(set_aside);
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        let error = outcome.err().filter(|_| !was_failing)?;
        Some(format!("Cannot write the log in {}: {error}", self.folder.display()))
    }

    fn set_aside(&mut self, today: NaiveDate) -> io::Result<()> {
        let (day, path) = (std::mem::replace(&mut self.day, today), self.folder.join(LATEST));
        self.bytes = 0;
        // A link is the operator's way to send the log elsewhere.
        if path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
            // In this order, a log that is being compressed is seen under one name at least.
            let taken = [stamps(&self.folder, PLAIN)?, stamps(&self.folder, COMPRESSED)?].concat();
            let last = taken.iter().filter(|stamp| stamp.0 == day).map(|stamp| stamp.1).max();
            let stamp = (day, last.unwrap_or(0).saturating_add(1));
            fs::rename(&path, self.folder.join(name(stamp, PLAIN)))?;
            let _ = self.tidy.try_send(());
        }
        self.latest = open_latest(&self.folder)?;
        Ok(())
    }
}

fn open_latest(folder: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(folder.join(LATEST))
}

fn name((day, number): Stamp, ending: &str) -> String {
    format!("{day}-{number}{ending}")
}

/// Of the logs with this ending, oldest first. Files with other names are not ours.
fn stamps(folder: &Path, ending: &str) -> io::Result<Vec<Stamp>> {
    let parse = |file: &str| {
        let (day, number) = file.strip_suffix(ending)?.rsplit_once('-')?;
        Some((day.parse().ok()?, number.parse().ok()?)).filter(|&it| name(it, ending) == file)
    };
    let mut stamps = Vec::new();
    for file in fs::read_dir(folder)? {
        stamps.extend(file?.file_name().to_str().and_then(parse));
    }
    stamps.sort_unstable();
    Ok(stamps)
}

fn compress_and_prune(folder: &Path, keep_files: usize) -> io::Result<()> {
    let compressed = stamps(folder, PLAIN)?.into_iter().try_for_each(|it| compress(folder, it));
    // Also after a failure, which may be a full disk.
    for stamp in stamps(folder, COMPRESSED)?.into_iter().rev().skip(keep_files) {
        fs::remove_file(folder.join(name(stamp, COMPRESSED)))?;
    }
    compressed
}

fn compress(folder: &Path, stamp: Stamp) -> io::Result<()> {
    let (plain, scratch) = (folder.join(name(stamp, PLAIN)), folder.join(SCRATCH));
    let mut encoder = GzEncoder::new(File::create(&scratch)?, Compression::default());
    io::copy(&mut File::open(&plain)?, &mut encoder)?;
    encoder.finish()?.sync_all()?;
    fs::rename(scratch, folder.join(name(stamp, COMPRESSED)))?;
    fs::remove_file(plain)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use flate2::read::GzDecoder;

    use super::*;

    const ROTATION: Rotation = Rotation { max_file_bytes: 10, keep_files: 3 };

    fn day(number: u32) -> NaiveDate {
        NaiveDate::from_ymd_opt(2020, 1, number).unwrap()
    }

    /// Waits until the folder holds these files with these contents, and no others.
    #[track_caller]
    fn assert_settles(folder: &Path, expected: &[(&str, &str)]) {
        let read = |name: &str| match name.ends_with(".gz") {
            true => io::read_to_string(GzDecoder::new(File::open(folder.join(name)).ok()?)).ok(),
            false => fs::read_to_string(folder.join(name)).ok(),
        };
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let names: Vec<_> = fs::read_dir(folder).unwrap().flatten().collect();
            let is_there = |(name, text): &(&str, &str)| read(name).as_deref() == Some(text);
            if names.len() == expected.len() && expected.iter().all(is_there) {
                return;
            }
            assert!(Instant::now() < deadline, "{names:?}");
            thread::sleep(Duration::from_millis(5));
        }
    }

    #[test]
    fn a_log_is_set_aside_when_full_and_at_midnight_and_only_the_newest_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("2020-01-01-1.log"), "not ours").unwrap();
        let mut files = LogFiles::open(folder.path(), ROTATION).unwrap();
        for number in 1..=11 {
            assert_eq!(files.append(&format!("line {number}\n"), day(1)), None);
        }
        files.append("", day(2));
        files.append("", day(3));
        files.append("a\n", day(3));
        files.append("b\n", day(3));
        let expected = [
            ("2020-01-01-1.log", "not ours"),
            ("2020-01-01-9.log.gz", "line 9\n"),
            ("2020-01-01-10.log.gz", "line 10\n"),
            ("2020-01-01-11.log.gz", "line 11\n"),
            ("latest.log", "a\nb\n"),
        ];
        assert_settles(folder.path(), &expected);
    }

    #[test]
    fn a_start_files_the_last_log_under_its_own_day_and_finishes_what_a_crash_left() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("2020-01-05-1.log.plain"), "older").unwrap();
        fs::write(folder.path().join(SCRATCH), "half").unwrap();
        let mut latest = File::create(folder.path().join(LATEST)).unwrap();
        latest.write_all(b"old").unwrap();
        let noon = day(5).and_hms_opt(12, 0, 0).unwrap().and_local_timezone(Local).unwrap();
        latest.set_modified(noon.into()).unwrap();
        let _files = LogFiles::open(folder.path(), ROTATION).unwrap();
        let expected =
            [("2020-01-05-1.log.gz", "older"), ("2020-01-05-2.log.gz", "old"), (LATEST, "")];
        assert_settles(folder.path(), &expected);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_reported_once() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("/dev/full", folder.path().join(LATEST)).unwrap();
        let mut files = LogFiles::open(folder.path(), ROTATION).unwrap();
        assert!(files.append("a\n", day(1)).unwrap().contains("No space left"));
        assert_eq!([files.append("", day(1)), files.append("b\n", day(1))], [None, None]);
    }
}
