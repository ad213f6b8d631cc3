//! The built program, on a temporary folder and a loopback port.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread::{self, sleep};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use tempfile::TempDir;

use crate::process::{Process, terrane};

/// The span of a region's `tps`. One report for each covers every tick.
pub const WINDOW: Duration = Duration::from_secs(5);
/// The longest silence from the server before a benchmark gives up.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running server. Dropping it kills the process.
pub struct Server {
    pub address: SocketAddr,
    pub process: Process,
    lines: mpsc::Receiver<String>,
    folder: TempDir,
}

/// The answer to `regions json`.
#[derive(Deserialize)]
pub struct Status {
    pub regions: Vec<Region>,
    pub global: Global,
}

#[derive(Deserialize)]
pub struct Region {
    pub bounds: [i32; 4],
    pub players: u32,
    pub entities: u32,
    pub chunks: u32,
    pub tps: f64,
    pub mspt: f64,
    pub p99: f64,
}

#[derive(Deserialize)]
pub struct Global {
    pub tps: f64,
    pub p99: f64,
}

impl Server {
    /// Starts the `terrane` of this build on a new world, with these `--set` pairs.
    pub fn start(threads: usize, settings: &[&str]) -> Result<Self> {
        Self::start_in(TempDir::new()?, threads, settings)
    }

    pub fn start_in(folder: TempDir, threads: usize, settings: &[&str]) -> Result<Self> {
        let mut server = Self::launch(folder, threads, settings)?;
        server.address = server.wait_for("Listening on ")?.parse()?;
        server.wait_for("Done (")?;
        Ok(server)
    }

    fn launch(folder: TempDir, threads: usize, settings: &[&str]) -> Result<Self> {
        let mut process = Process::start(
            Command::new(terrane()?)
                .args(["--offline", "--set", "world.game_mode=creative"])
                .args(["--bind", "127.0.0.1:0", "--set", "world.seed=1", "--set"])
                .arg(format!("tick.threads={threads}"))
                .args(settings.iter().flat_map(|pair| ["--set", pair]))
                .arg("--dir")
                .arg(folder.path())
                .stdin(Stdio::piped())
                .stdout(Stdio::piped()),
        )?;
        let output = BufReader::new(process.0.stdout.take().context("no output")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        Ok(Self { address, process, lines, folder })
    }

    /// Types `commands` at the console, and returns all that it prints until they have finished.
    pub fn run(&mut self, commands: impl IntoIterator<Item = String>) -> Result<Vec<String>> {
        const MARK: &str = "the commands have finished";
        let script: String = commands.into_iter().map(|command| command + "\n").collect();
        let input = self.process.0.stdin.as_mut().context("no input")?;
        input.write_all(format!("{script}say {MARK}\n").as_bytes())?;
        let lines = std::iter::repeat_with(|| self.next_line());
        lines.take_while(|line| !line.as_ref().is_ok_and(|line| line.contains(MARK))).collect()
    }

    /// Types one command, and returns what follows `answer` in the next line that has it.
    pub fn ask(&mut self, command: &str, answer: &str) -> Result<String> {
        writeln!(self.process.0.stdin.as_mut().context("no input")?, "{command}")?;
        self.wait_for(answer)
    }

    /// Sends SIGKILL, and starts again from the last save. It does not wait for `Done`.
    pub fn kill_and_start(self, threads: usize, settings: &[&str]) -> Result<Self> {
        drop(self.process);
        Self::launch(self.folder, threads, settings)
    }

    pub fn status(&mut self) -> Result<Status> {
        let lines = self.run(["regions json".into()])?;
        let json = lines.iter().find_map(|line| Some(&line[line.find("{\"regions\"")?..]));
        Ok(serde_json::from_str(json.context("no report")?)?)
    }

    /// The status once a [`WINDOW`] has passed.
    pub fn next_window(&mut self) -> Result<Status> {
        sleep(WINDOW);
        self.status()
    }

    /// Waits until chunks have stopped loading and unloading.
    pub fn settle(&mut self) -> Result<()> {
        let mut before = self.status()?.sum(|region| region.chunks);
        loop {
            let chunks = self.next_window()?.sum(|region| region.chunks);
            if std::mem::replace(&mut before, chunks).abs_diff(chunks) <= chunks / 200 {
                return Ok(());
            }
        }
    }

    /// What follows `text` in the next line that has it.
    pub fn wait_for(&mut self, text: &str) -> Result<String> {
        loop {
            if let Some((_, rest)) = self.next_line()?.split_once(text) {
                return Ok(rest.to_owned());
            }
        }
    }

    fn next_line(&self) -> Result<String> {
        self.lines.recv_timeout(PATIENCE).context("the server has ended or fallen silent")
    }
}

impl Status {
    /// Of any region, and the global tick.
    pub fn lowest_tps(&self) -> f64 {
        self.regions.iter().map(|region| region.tps).fold(self.global.tps, f64::min)
    }

    pub fn sum<T: std::iter::Sum>(&self, figure: impl Fn(&Region) -> T) -> T {
        self.regions.iter().map(figure).sum()
    }
}
