//! What happens after a panic in the engine, or a tick that hangs: a report, and exit 1.
//!
//! Nothing is saved here, since a panic may have left a step half done.

use std::backtrace::Backtrace;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use terrane_admin::log::Log;
use terrane_server::CrashHandler;

/// How long a hung disk or a full pipe can put off the exit.
const EXIT_PATIENCE: Duration = Duration::from_secs(20);

thread_local! {
    /// By the time a panic is caught its stack is gone, so the hook keeps it here.
    static DETAILS: RefCell<String> = const { RefCell::new(String::new()) };
    static HAS_SAVED: Cell<bool> = const { Cell::new(false) };
}

/// Has the last words say that the world is saved, should this thread call the crash handler.
pub(super) fn note_saved() {
    HAS_SAVED.set(true);
}

/// Sets the body of the report, should this thread call the crash handler.
pub(super) fn set_details(details: String) {
    DETAILS.set(details);
}

/// Also sends every panic, contained or not, to the log.
pub(crate) fn report_and_exit(folder: &Path, log: &Log) -> CrashHandler {
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}");
        set_details(format!("{panic}\n\n{}", Backtrace::force_capture()));
    }));
    let (reports, log) = (folder.join("crash-reports"), log.clone());
    Arc::new(move |crash| {
        let _ = thread::Builder::new().spawn(|| {
            thread::sleep(EXIT_PATIENCE);
            std::process::exit(1)
        });
        let (thread, message) = (crash.thread, crash.message.escape_debug().to_string());
        let name = chrono::Local::now().format("crash-%Y-%m-%d_%H.%M.%S.txt");
        let (path, version) = (reports.join(name.to_string()), env!("CARGO_PKG_VERSION"));
        let report = format!("Terrane {version}, thread {thread}: {message}\n\n{}", DETAILS.take());
        let written = fs::create_dir_all(&reports).and_then(|()| fs::write(&path, report));
        log.flush();
        let path = path.display();
        let report = written
            .map_or_else(|e| format!("cannot write {path}: {e}"), |()| format!("see {path}"));
        let save =
            if HAS_SAVED.get() { "the world is saved" } else { "the last save is untouched" };
        // `eprintln!` would panic on a closed pipe.
        let _ =
            writeln!(io::stderr(), "error: thread {thread} crashed ({message}); {save}; {report}");
        std::process::exit(1);
    })
}
