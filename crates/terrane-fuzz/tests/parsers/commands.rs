//! Command lines, completed and run in a world on the test's own thread.

use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, mpsc};

use terrane_server::{Commands, Console, Sender, ServerSettings, SteppedServer};
use terrane_store::sim::SimDisk;
use terrane_store::{Options, Store};

/// These wait for the disk, end the world, or are meant to take time and memory.
const NOT_RUN: [&str; 4] = ["save-", "stop", "forceload", "tick "];
/// So that what commands leave behind does not add up.
const CASES_PER_SHARD: u32 = 500;

struct Shard {
    server: SteppedServer,
    commands: Rc<dyn Commands>,
    console: Console,
    _folder: tempfile::TempDir,
}

impl Shard {
    fn new() -> Self {
        let (folder, commands) = (tempfile::tempdir().unwrap(), terrane_commands::built_in());
        let settings = ServerSettings::new(folder.path());
        let registry = settings.extensions.registry.clone();
        let store = Store::open_on(Arc::new(SimDisk::default()), registry, Options::default());
        let server = SteppedServer::open_with_commands(store.unwrap(), settings, commands.clone());
        let server = server.unwrap();
        let mut shard =
            Self { console: server.server().console(), server, commands, _folder: folder };
        for line in ["forceload add 0 0", "summon pig 1 -60 1", "summon cow 2 -60 2 {NoAI:1b}"] {
            shard.run(line);
        }
        assert_eq!(shard.run("execute if entity @e"), ["Test passed. Count: 2"]);
        shard
    }

    fn run(&mut self, line: &str) -> Vec<String> {
        let (reply, replies) = mpsc::channel();
        self.console.submit(line, move |text| _ = reply.send(text.to_string()));
        let mut lines = Vec::new();
        loop {
            match replies.try_recv() {
                Ok(line) => lines.push(line),
                Err(mpsc::TryRecvError::Empty) => self.server.tick(1),
                Err(mpsc::TryRecvError::Disconnected) => return lines,
            }
        }
    }

    fn complete(&mut self, line: &str) {
        let (commands, text) = (self.commands.clone(), line.to_owned());
        let found = self.server.run(async move |global| {
            commands.complete(&global, &Sender::Console(Rc::new(|_| {})), &text)
        });
        assert_eq!(found.start + found.length, line.encode_utf16().count());
    }
}

/// The commands of the conformance cases.
fn samples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../terrane-commands/tests/cases");
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|it| it == "txt"));
    files.sort();
    let cases: String = files.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let actions = cases.lines().filter(|line| !line.starts_with([' ', '#']));
    actions.filter_map(|line| Some(line.split_once("> ")?.1.to_owned())).collect()
}

#[test]
fn commands_are_answered_and_never_panic() {
    let (samples, mut shard, mut cases) = (samples(), Shard::new(), 0);
    terrane_fuzz::run(3000, |case| {
        cases += 1;
        if cases % CASES_PER_SHARD == 0 {
            shard = Shard::new();
        }
        let line = case.text(&samples);
        shard.complete(&line);
        if NOT_RUN.iter().any(|word| line.contains(word)) {
            return false;
        }
        let answer = shard.run(&line).concat();
        assert!(
            !answer.contains("unexpected error") && !answer.contains("A task failed"),
            "{answer}"
        );
        !answer.contains("<--[HERE]")
    });
}
