//! A flat world in a temporary folder, with a console and clients that only read text.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::executor::block_on;
use serde_json::Value;
use tempfile::TempDir;
use terrane_data::{Text, offline_uuid, registry};
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{
    ActionBar, Clientbound, DeclareCommands, ProfilelessChat, Subtitle, SyncPosition, SystemChat,
    TabComplete, Title,
};
use terrane_protocol::serverbound::{Play, Settings};
use terrane_server::{Client, ClientInput, Console, Server, ServerSettings};
use terrane_view::ClientSink;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const END: &str = "(end of replies)";

pub struct Shard {
    pub console: Console,
    pub players: Vec<Player>,
    pub server: Server,
    folder: TempDir,
}

pub struct Player {
    pub name: String,
    input: ClientInput,
    packets: flume::Receiver<(i32, Vec<u8>)>,
    lines: Vec<String>,
    /// How many times it has been sent the grammar.
    pub grammars: usize,
}

impl Shard {
    pub fn start() -> Self {
        Self::open(TempDir::new().unwrap())
    }

    pub fn restart(self) -> Self {
        self.server.close().unwrap();
        drop(self.server);
        Self::open(self.folder)
    }

    fn open(folder: TempDir) -> Self {
        let settings = ServerSettings { max_players: 20, ..ServerSettings::new(folder.path()) };
        let server = Server::open(settings).unwrap();
        server.start(None, terrane_commands::built_in).unwrap();
        Self { console: server.console(), players: Vec::new(), server, folder }
    }

    pub fn join(&mut self, name: &str) {
        let (sender, packets) = flume::unbounded();
        let sink = Arc::new(Sink(sender));
        let (client, input) = Client::new(offline_uuid(name), name, Settings::default(), sink);
        block_on(self.server.join(client));
        let mut player =
            Player { name: name.into(), input, packets, lines: Vec::new(), grammars: 0 };
        player.read_until(|id, _| id == SyncPosition::ID);
        self.players.push(player);
        self.take_lines();
    }

    pub fn player(&mut self, name: &str) -> &mut Player {
        self.players.iter_mut().find(|player| player.name == name).expect("a player who has joined")
    }

    /// Each player's name, and what that player has been shown since the last call.
    pub fn take_lines(&mut self) -> Vec<(String, Vec<String>)> {
        self.console.run(&format!("tellraw @a \"{END}\""));
        let take = |player: &mut Player| {
            player.read_until(|_, lines| lines.pop_if(|line| line == END).is_some());
            (player.name.clone(), std::mem::take(&mut player.lines))
        };
        self.players.iter_mut().map(take).collect()
    }
}

impl Player {
    /// Returns when the command has finished.
    pub fn run(&mut self, line: &str) {
        block_on(self.input.send(Play::Command(line.into())));
        // One player's requests are served in order.
        self.complete("/");
    }

    /// Each way in which the server would finish `text`.
    pub fn complete(&mut self, text: &str) -> Vec<String> {
        block_on(self.input.send(Play::TabComplete { transaction: 0, text: text.into() }));
        let fields = self.read_until(|id, _| id == TabComplete::<&str>::ID);
        let mut reader = Reader::new(&fields);
        let [_, start, length, count] = [(); 4].map(|()| reader.var_int().unwrap() as usize);
        let units: Vec<u16> = text.encode_utf16().collect();
        assert_eq!(start + length, units.len());
        let finished = |_| {
            let word = reader.string("match", 32_767).unwrap();
            assert!(!reader.bool().unwrap());
            String::from_utf16(&units[..start]).unwrap() + word
        };
        (0..count).map(finished).collect()
    }

    /// Gives the fields of the packet after which `is_done` holds.
    fn read_until(&mut self, is_done: impl Fn(i32, &mut Vec<String>) -> bool) -> Vec<u8> {
        loop {
            let (id, fields) = self.packets.recv_timeout(PATIENCE).expect("a packet");
            self.grammars += usize::from(id == DeclareCommands::ID);
            self.lines.extend(shown(id, &fields));
            if is_done(id, &mut self.lines) {
                return fields;
            }
        }
    }
}

struct Sink(flume::Sender<(i32, Vec<u8>)>);

impl ClientSink for Sink {
    fn send(&self, frames: Bytes) {
        let mut rest = &frames[..];
        while !rest.is_empty() {
            let mut reader = Reader::new(rest);
            let length = reader.var_int().unwrap() as usize;
            let mut packet = Reader::new(reader.bytes(length).unwrap());
            let _ = self.0.send((packet.var_int().unwrap(), packet.rest().to_vec()));
            rest = reader.rest();
        }
    }

    fn disconnect(&self, _: Text) {}
}

/// The line that a client would show for a packet.
fn shown(id: i32, mut fields: &[u8]) -> Option<String> {
    let fields = &mut fields;
    Some(match id {
        SystemChat::ID => text(fields).to_string(),
        Title::ID => format!("(title) {}", text(fields)),
        Subtitle::ID => format!("(subtitle) {}", text(fields)),
        ActionBar::ID => format!("(action bar) {}", text(fields)),
        ProfilelessChat::ID => {
            let message = text(fields);
            let chat_type = i32::from(*fields.split_off_first().unwrap()) - 1;
            let sender = text(fields);
            let target = (fields.split_off_first() == Some(&1)).then(|| text(fields));
            let target = target.unwrap_or_default();
            let forms = [
                ("say_command", format!("[{sender}] {message}")),
                ("msg_command_incoming", format!("{sender} whispers to you: {message}")),
                ("msg_command_outgoing", format!("You whisper to {target}: {message}")),
                ("team_msg_command_incoming", format!("{target} <{sender}> {message}")),
                ("team_msg_command_outgoing", format!("-> {target} <{sender}> {message}")),
            ];
            let is_used = |name| registry::id_of("chat_type", name) == Some(chat_type);
            forms.into_iter().find(|form| is_used(form.0)).unwrap().1
        }
        _ => return None,
    })
}

fn text(bytes: &mut &[u8]) -> Text {
    if let [8, high, low, ..] = **bytes {
        let length = usize::from(u16::from_be_bytes([high, low]));
        return String::from_utf8_lossy(&bytes.split_off(..3 + length).unwrap()[3..])
            .into_owned()
            .into();
    }
    let nbt = fastnbt::from_reader_with_opts(bytes, fastnbt::DeOpts::network_nbt()).unwrap();
    Text::from_json(&json(&nbt)).unwrap()
}

fn json(nbt: &fastnbt::Value) -> Value {
    match nbt {
        fastnbt::Value::Compound(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), json(value))).collect()
        }
        fastnbt::Value::List(items) => items.iter().map(json).collect(),
        fastnbt::Value::IntArray(numbers) => numbers.iter().copied().collect(),
        other => serde_json::to_value(other).unwrap(),
    }
}
