//! A program on the library, run through its console. `cargo test` builds the examples, unless it is
//! told to build only one test.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

pub struct Program {
    process: Child,
    lines: mpsc::Receiver<String>,
    pub seen: Vec<String>,
}

pub fn plain() -> PathBuf {
    env!("CARGO_BIN_EXE_terrane").into()
}

pub fn example(name: &str) -> PathBuf {
    plain().with_file_name("examples").join(name)
}

/// On a flat, creative world that lets anybody in and saves only when told to.
pub fn command(program: PathBuf, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(["--bind", "127.0.0.1:0", "--set", "world.generator=flat"]);
    command.args(["--offline", "--set", "world.game_mode=creative"]);
    command.args(["--set", "save.interval_seconds=0", "--dir"]).arg(folder);
    command
}

impl Program {
    pub fn start(program: PathBuf, folder: &Path) -> Self {
        Self::of(&mut command(program, folder))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) =
            (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process, lines, seen: Vec::new() }
    }

    /// What follows `text` in the first line of this run that has it.
    pub fn sees(&mut self, text: &str) -> String {
        loop {
            if let Some((_, rest)) = self.seen.iter().find_map(|line| line.split_once(text)) {
                return rest.to_owned();
            }
            let line = self.lines.recv_timeout(Duration::from_secs(60));
            self.seen.push(line.unwrap_or_else(|_| panic!("no {text:?} in {:#?}", self.seen)));
        }
    }

    pub fn types(&mut self, command: &str) -> &mut Self {
        writeln!(self.process.stdin.as_mut().unwrap(), "{command}").unwrap();
        self
    }
}

/// As a crash would.
impl Drop for Program {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
