//! Standard input as commands: edited at a prompt on a terminal, and plain lines otherwise.
//!
//! The editor is our own because `rustyline` and `reedline` can neither bound a line's length nor
//! scroll it sideways, so they would redraw a paste of any size under each line of the log.

mod editor;
mod history;
mod input;
mod keys;
pub(crate) mod screen;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use terrane_data::decode_edited;
use terrane_server::Console;

use self::editor::{Editor, Outcome};
use self::history::History;
use self::input::{Input, Lines};
use self::keys::Keys;
use crate::log;

/// As long as the grammar allows.
const MAX_LINE_BYTES: usize = 65_536;
const HISTORY_FILE: &str = ".console_history";
/// How long the tab key waits for the global tick.
const COMPLETION_PATIENCE: Duration = Duration::from_secs(2);

/// Gives the terminal back when it is dropped.
#[must_use]
pub struct TerminalGuard(());

/// Runs each line in order and logs its replies. The end of input ends only the console's thread.
/// A terminal's history is kept in `folder`.
pub fn serve_standard_input(console: Console, folder: &Path) -> io::Result<TerminalGuard> {
    let history = folder.join(HISTORY_FILE);
    let serve = move || match can_edit() {
        true => serve_prompt(&console, history),
        false => serve_lines(&console),
    };
    thread::Builder::new().name("console".into()).spawn(serve).map(|_| TerminalGuard(()))
}

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        screen::close();
    }
}

fn can_edit() -> bool {
    let has_cursor = env::var_os("TERM").is_some_and(|it| !it.is_empty() && it != "dumb");
    has_cursor && io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn serve_lines(console: &Console) {
    let (mut input, mut lines) = (Input::new(), Lines::default());
    while let Some(bytes) = input.read() {
        lines.feed(bytes, |line| run(console, line));
    }
    lines.feed(b"\n", |line| run(console, line));
}

fn serve_prompt(console: &Console, history: PathBuf) {
    let (mut input, mut keys) = (Input::new(), Keys::default());
    let mut editor = Editor::new(History::load(history));
    let complete = |text: &str| console.complete(text, COMPLETION_PATIENCE).unwrap_or_default();
    loop {
        screen::show_prompt(|columns| editor.row(columns));
        let Some(bytes) = input.read() else { return screen::close() };
        for key in bytes.iter().filter_map(|&byte| keys.feed(byte)) {
            match editor.press(key, complete) {
                Outcome::Nothing => {}
                Outcome::Choices(choices) => screen::print(&choices),
                Outcome::Line(line) => {
                    screen::show_prompt(|columns| editor.row(columns));
                    screen::print(&format!("{}{line}\n", editor::PROMPT));
                    run(console, line.as_bytes());
                }
            }
        }
    }
}

fn run(console: &Console, line: &[u8]) {
    log::wait_for_room_for_replies();
    if line.len() > MAX_LINE_BYTES {
        return log::reply(format_args!("A line of over {MAX_LINE_BYTES} bytes was not run"));
    }
    let Ok(line) = decode_edited(line) else {
        return log::reply("A line that is not valid text was not run; send it as UTF-8");
    };
    let line = line.trim();
    if !line.is_empty() {
        console.submit(line, |reply| log::reply(reply));
    }
}
