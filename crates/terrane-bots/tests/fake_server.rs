//! Bots against a server that is just big enough to answer them.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use terrane_bots::{Control, Error, Options, Report, run, run_with};
use terrane_data::{Biome, BlockState, ChunkPos, EntityId, Text, Uuid, Vec3};
use terrane_protocol::clientbound::{self as server, configuration, login};
use terrane_protocol::serverbound::{Configuration, Handshake, KnownPack, Login, Play};
use terrane_protocol::{FrameDecoder, Framing, Packet};

const SPAWN: Vec3 = Vec3::new(0.5, 64.0, 0.5);
const PATIENCE: Duration = Duration::from_secs(60);

/// The server's end of a connection. Its methods give `None` once the bot has gone.
struct Connection {
    socket: TcpStream,
    received: BytesMut,
    framing: Framing,
    name: String,
    uuid: Uuid,
}

impl Connection {
    fn accept(socket: TcpStream) -> Option<Self> {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let (received, framing, name, uuid) = Default::default();
        let mut this = Self { socket, received, framing, name, uuid };
        assert_eq!(Handshake::decode(&this.read()?).unwrap().protocol_version, 775);
        let start = this.read()?;
        let Ok(Login::Start { name, uuid }) = Login::decode(&start) else { panic!("no login") };
        (this.name, this.uuid) = (name.into(), uuid);
        Some(this)
    }

    fn read(&mut self) -> Option<Bytes> {
        let decoder =
            FrameDecoder { framing: self.framing, max_frame_bytes: 999, max_packet_bytes: 999 };
        loop {
            if let Some(packet) = decoder.decode(&mut self.received).unwrap() {
                return Some(packet);
            }
            let mut bytes = [0; 1024];
            let length = self.socket.read(&mut bytes).ok().filter(|&length| length > 0)?;
            self.received.extend(&bytes[..length]);
        }
    }

    fn send(&mut self, packet: &impl Packet) -> Option<()> {
        let mut frame = Vec::new();
        self.framing.write(&mut frame, packet);
        self.socket.write_all(&frame).ok()
    }

    fn admit(&mut self) -> Option<()> {
        self.send(&login::Compress { threshold: 32 })?;
        self.framing = Framing::with_threshold(32);
        self.send(&login::Success { uuid: self.uuid, name: &self.name.clone(), properties: &[] })?;
        assert_eq!(Login::decode(&self.read()?), Ok(Login::Acknowledged));
        self.send(&configuration::KnownPacks(&[KnownPack::CORE]))?;
        while Configuration::decode(&self.read()?).unwrap() != Configuration::KnownPacks(vec![]) {}
        self.send(&configuration::Tags)?;
        self.send(&configuration::Finish)?;
        assert_eq!(Configuration::decode(&self.read()?), Ok(Configuration::Finished));
        for (x, z) in (-2..2).flat_map(|x| (-1..1).map(move |z| (x, z))) {
            self.send_empty_chunk(ChunkPos::new(x, z))?;
        }
        self.send(&server::SyncPosition { teleport_id: 7, position: SPAWN, rotation: None })
    }

    fn send_empty_chunk(&mut self, position: ChunkPos) -> Option<()> {
        let section = server::Section {
            blocks: server::Blocks::Single(BlockState::AIR),
            block_count: 0,
            fluid_count: 0,
            biomes: [Biome::from_name("plains").unwrap(); _],
        };
        let dark = vec![server::SectionLight::Dark; terrane_data::SECTION_COUNT + 2];
        self.send(&server::Chunk {
            position,
            sections: &[section; terrane_data::SECTION_COUNT],
            heights: &[0; _],
            block_entities: &[],
            light: &server::Light { sky: dark.clone(), block: dark },
        })
    }

    /// Answers the bot, and reports each of its packets after answering it.
    fn play(&mut self, seen: &Sender<(String, Play)>) -> Option<()> {
        self.send(&server::KeepAlive(42))?;
        self.send(&server::ChunkBatchFinished { chunks: 1 })?;
        let delta = server::Delta([1, 0, 0]);
        self.send(&server::EntityMove { entity: EntityId(1), delta, on_ground: true })?;
        loop {
            let packet = Play::decode(&self.read()?).unwrap();
            match packet {
                Play::Dig { sequence, .. } | Play::UseItemOn { sequence, .. } => {
                    self.send(&server::BlockAck { sequence })?;
                }
                Play::Chat(ref message) => {
                    let name = Text::literal(&self.name);
                    let format = server::ChatFormat { chat_type: 0, sender: &name, target: None };
                    let (index, sender, unix_time_ms) = (0, self.uuid, 0);
                    self.send(&server::PlayerChat {
                        index,
                        sender,
                        message,
                        unix_time_ms,
                        format,
                    })?;
                    // Its answer shows that the bot has read all that came before.
                    self.send(&server::KeepAlive(43))?;
                }
                _ => {}
            }
            seen.send((self.name.clone(), packet)).ok()?;
        }
    }
}

/// Options for `count` bots, and a server that treats each of them with `script`.
fn serve(
    count: u32,
    script: impl Fn(Connection) -> Option<()> + Clone + Send + 'static,
) -> Options {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for socket in listener.incoming().take(count as usize) {
            let script = script.clone();
            thread::spawn(move || script(Connection::accept(socket.unwrap())?));
        }
    });
    Options { connect, count, seconds: PATIENCE.as_secs(), quiet: true, ..Options::default() }
}

fn friendly_server(count: u32) -> (Options, Receiver<(String, Play)>) {
    let (sender, seen) = channel();
    (serve(count, move |mut bot| bot.admit().and_then(|()| bot.play(&sender))), seen)
}

/// Runs bots until `is_done` has said so of one of their packets.
fn run_until(
    options: Options,
    seen: &Receiver<(String, Play)>,
    mut is_done: impl FnMut(&str, Play, &Control) -> bool,
) -> Report {
    let control = Control::default();
    thread::scope(|scope| {
        let bots = scope.spawn(|| run_with(options, &control));
        while let (name, packet) = seen.recv_timeout(PATIENCE).unwrap()
            && !is_done(&name, packet, &control)
        {}
        control.stop();
        bots.join().unwrap().unwrap()
    })
}

#[test]
fn a_bot_answers_the_server_and_times_its_building_and_chat() {
    let (options, seen) = friendly_server(1);
    let (mut packets, mut has_dug, mut has_chatted_since) = (Vec::new(), false, false);
    let report = run_until(Options { build_every_seconds: 1, ..options }, &seen, |_, packet, _| {
        has_dug |= matches!(packet, Play::Dig { .. });
        has_chatted_since |= has_dug && matches!(packet, Play::Chat(_));
        packets.push(packet.clone());
        has_chatted_since && packet == Play::KeepAlive(43)
    });

    assert_eq!(packets[0], Play::ConfirmTeleport(7));
    assert!(packets.contains(&Play::KeepAlive(42)));
    assert!(packets.contains(&Play::ChunkBatchReceived { chunks_per_tick: 16.0 }));
    let touched = packets.iter().filter_map(|packet| match packet {
        Play::UseItemOn { position, .. } | Play::Dig { position, .. } => Some(position),
        _ => None,
    });
    assert!(matches!(touched.collect::<Vec<_>>()[..], [placed, broken, ..] if placed == broken));

    assert_eq!((report.joined, report.failed, report.entity_updates), (1, 0, 1));
    assert!(report.block_latency.answered >= 2 && report.chat_latency.answered >= 1, "{report}");
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["join_latency"]["answered"], 1);
    assert!(report.to_string().starts_with("1 of 1 bots joined and 0 failed"));
}

#[test]
fn groups_fly_apart() {
    let (options, seen) = friendly_server(4);
    let mut places = std::collections::BTreeMap::new();
    let options = Options { groups: 2, spacing: 40, prefix: "b_".into(), ..options };
    let report = run_until(options, &seen, |name, packet, control| {
        if let Play::Move { position: Some(position), .. } = packet {
            places.insert(name.to_owned(), position.x - SPAWN.x);
        }
        control.arrived() == 4 && places.values().filter(|x| x.abs() > 13.0).count() == 4
    });
    let is_east = |name: &str| places[name] > 0.0;
    assert_eq!(["b_0", "b_1", "b_2", "b_3"].map(is_east), [false, true, false, true]);
    assert_eq!((report.joined, report.failed), (4, 0));
}

#[test]
fn a_run_ends_when_its_time_is_up() {
    let (options, _seen) = friendly_server(1);
    let report = run(Options { seconds: 2, ..options }).unwrap();
    assert!(report.seconds >= 2.0 && report.failed == 0, "{report}");
}

#[test]
fn failures_are_counted_by_the_reason_that_the_server_gave() {
    let options = serve(4, |mut bot| {
        let full = Text::translate("multiplayer.disconnect.server_full", []);
        match bot.name.clone().as_str() {
            "bot0" => bot.admit().and_then(|()| bot.send(&server::Disconnect(&"a\nb".into())))?,
            "bot1" => bot.admit().and_then(|()| bot.send(&server::Disconnect(&full)))?,
            _ => bot.send(&login::Disconnect(&full))?,
        }
        while bot.read().is_some() {}
        None
    });
    let report = run(options).unwrap();
    let expected =
        [("disconnected: a b".into(), 1), ("disconnected: The server is full!".into(), 3)];
    assert_eq!((report.joined, report.failures), (2, expected.into()));
}

#[test]
fn a_refused_connection_is_an_error_that_names_the_address() {
    // Bound, so that nothing else can take the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let connect = socket.local_addr().unwrap().to_string();
    let error = run(Options { connect: connect.clone(), count: 5000, ..Options::default() });
    let expected = format!("cannot join {connect}: the connection was refused");
    assert!(error.unwrap_err().to_string().starts_with(&expected));
}

#[test]
fn bad_options_are_refused_before_connecting() {
    let options = Options { connect: "no port".into(), ..Options::default() };
    assert!(matches!(run(options.clone()), Err(Error::BadAddress { .. })));
    let long_names = Options { prefix: "a".repeat(15), count: 11, ..options };
    assert!(matches!(run(long_names), Err(Error::BadName(_))));
}
