//! Frames, the packets of every state, and RCON.

use bytes::BytesMut;
use terrane_admin::rcon::packet as rcon;
use terrane_data::{
    Biome, BlockPos, BlockState, ChunkPos, ClientAnswer, Direction, EntityId, PackStatus, Rotation,
    Vec3, offline_uuid,
};
use terrane_protocol::clientbound::{self, Blocks, ChunkBlocks, Clientbound};
use terrane_protocol::serverbound::*;
use terrane_protocol::{FrameDecoder, Framing, Packet, Reader};

use crate::items::{assert_usable, stacks};

fn bytes(packet: &impl Packet) -> Vec<u8> {
    let mut out = Vec::new();
    packet.encode(&mut out);
    out
}

fn play_packets() -> Vec<Play> {
    let position = BlockPos::new(-30_000_000, -64, 29_999_999);
    let (point, rotation) = (Vec3::new(1.5, -2.0, 3e7), Rotation::new(-400.0, 90.0));
    let (hand, face, sequence) = (Hand::Off, Direction::East, 300);
    let click = WindowClick { changed: vec![(3, None), (4, None)], ..WindowClick::default() };
    vec![
        Play::ConfirmTeleport(-1),
        Play::Move { position: Some(point), rotation: Some(rotation), on_ground: true },
        Play::Chat("héllo 🌍".into()),
        Play::Command("time set day ".repeat(40).into()),
        Play::TabComplete { transaction: 9, text: "/ti".into() },
        Play::ChunkBatchReceived { chunks_per_tick: 7.5 },
        Play::Settings(Settings::default()),
        Play::Dig { action: DigAction::Finish, position, face, sequence },
        Play::UseItemOn { hand, position, face, cursor: [1.0, 0.5, 0.0], sequence },
        Play::UseItem { hand, sequence, rotation },
        Play::WindowClick(Box::new(click)),
        Play::Attack(EntityId(7)),
        Play::Interact { height: 0.5, entity: EntityId(7), hand: terrane_data::Hand::Main },
        Play::SignText { position, is_front: true, lines: Box::new(["é"; 4].map(String::from)) },
        Play::Spectate(offline_uuid("Alex")),
        Play::EditBook(Box::new(BookEdit {
            slot: 40,
            pages: vec!["é\n".into(); 3],
            title: Some("Tale".into()),
        })),
        Play::Screen(ScreenRequest::SetGameRules(vec![("minecraft:pvp".into(), "false".into())])),
        Play::Answer(Box::new(ClientAnswer::ResourcePack {
            id: offline_uuid("pack"),
            status: PackStatus::Declined,
        })),
        Play::Answer(Box::new(ClientAnswer::PluginMessage {
            channel: "a:b".into(),
            data: [1, 2].into(),
        })),
        Play::Answer(Box::new(ClientAnswer::Dialog([10, 0].into()))),
        Play::RecipeBook,
        Play::PlaceRecipe { window: 1, recipe: 300, wants_all: true },
        Play::PickBlock(position),
        Play::EntityAction(EntityAction::StartSprinting),
    ]
}

#[test]
fn frames_decode_alike_however_the_stream_is_cut_and_stay_within_the_limits() {
    let decoders = [-1, 0, 16].map(Framing::with_threshold).map(|framing| {
        let mut stream = Vec::new();
        play_packets()[..5].iter().for_each(|packet| framing.write(&mut stream, packet));
        (FrameDecoder { framing, max_frame_bytes: 1000, max_packet_bytes: 2000 }, stream)
    });
    terrane_fuzz::run(5000, |case| {
        let (decoder, whole) = case.random.choice(&decoders).unwrap();
        let stream = case.bytes(&[whole]);
        let decode = |piece_bytes| {
            let (mut buffer, mut packets) = (BytesMut::new(), Vec::new());
            for piece in stream.chunks(piece_bytes) {
                buffer.extend(piece);
                if let Ok(Some(frame)) = decoder.peek(&buffer) {
                    assert!(frame.id().is_err() || frame.wire_bytes <= buffer.len());
                }
                while let Some(packet) = decoder.decode(&mut buffer)? {
                    assert!((1..=decoder.max_packet_bytes).contains(&packet.len()));
                    packets.push(packet);
                }
            }
            Ok::<_, terrane_protocol::FrameError>(packets)
        };
        let at_once = decode(usize::MAX);
        assert_eq!(decode(case.random.usize(1..100)), at_once);
        at_once.is_ok()
    });
}

#[test]
fn packets_before_play_are_refused_or_survive_a_round_trip() {
    let (host, intent) = ("localhost", Intent::Login);
    let mut samples = vec![
        bytes(&Handshake { protocol_version: 775, host, port: 25565, intent }),
        bytes(&Status::Ping(-7)),
        bytes(&Login::Start { name: "Alex", uuid: offline_uuid("Alex") }),
        bytes(&Configuration::Settings(Settings::default())),
        bytes(&Configuration::KnownPacks(vec![KnownPack::CORE; 2])),
    ];
    // The answers to a request for encryption and to a proxy's query.
    samples.push([&[1, 0x80, 1][..], &[7; 128], &[0x80, 1], &[8; 128]].concat());
    samples.push([&[2, 5, 1][..], &[7; 64]].concat());
    terrane_fuzz::run(20_000, |case| {
        let input = case.bytes(&samples);
        macro_rules! is_taken {
            ($state:ident) => {
                $state::decode(&input)
                    .map(|packet| assert_eq!($state::decode(&bytes(&packet)), Ok(packet)))
                    .is_ok()
            };
        }
        is_taken!(Handshake) | is_taken!(Status) | is_taken!(Login) | is_taken!(Configuration)
    });
}

#[test]
fn play_packets_are_refused_or_survive_a_round_trip() {
    let slots = stacks().into_iter().map(|it| Play::CreativeSlot { slot: 36, stack: Some(it) });
    let every_id =
        (0..0x50).flat_map(|id| [1, 2, 8].map(|zeros| [vec![id], vec![0; zeros]].concat()));
    let kinds: [Vec<_>; 3] = [
        play_packets().iter().map(bytes).collect(),
        slots.map(|packet| bytes(&packet)).collect(),
        every_id.collect(),
    ];
    terrane_fuzz::run(20_000, |case| {
        let samples = case.random.choice(&kinds).unwrap();
        match Play::decode(&case.bytes(samples)) {
            Ok(Play::RefusedStack { .. }) | Err(_) => return false,
            Ok(Play::CreativeSlot { stack: Some(stack), .. }) => assert_usable(&stack),
            Ok(packet) => assert_eq!(Play::decode(&bytes(&packet)), Ok(packet)),
        }
        true
    });
}

#[test]
fn a_chunk_gives_back_its_blocks_or_is_refused() {
    let state = |id: usize| BlockState::from_id(id as u16).unwrap();
    let direct = std::array::from_fn(state);
    let palette = [state(5), state(9)];
    let kinds = [
        (Blocks::Single(state(7)), [7, 7]),
        (Blocks::Palette { bits: 4, palette: &palette, packed: &[0x10; 256] }, [5, 9]),
        (Blocks::Direct(&direct), [0, 1]),
    ];
    let samples = kinds.map(|(blocks, first_two)| {
        let biomes = [Biome::from_name("plains").unwrap(); _];
        let blocks_of = |at| if at == 4 { blocks } else { Blocks::Single(BlockState::AIR) };
        let section = |at| clientbound::Section {
            blocks: blocks_of(at),
            block_count: 1,
            fluid_count: 0,
            biomes,
        };
        let light: [_; terrane_data::SECTION_COUNT + 2] = [clientbound::SectionLight::Omitted; _];
        let chunk = clientbound::Chunk {
            position: ChunkPos::new(0, 0),
            sections: &std::array::from_fn::<_, { terrane_data::SECTION_COUNT }, _>(section),
            heights: &[0; _],
            block_entities: &[],
            light: &clientbound::Light { sky: light.to_vec(), block: light.to_vec() },
        };
        let mut fields = Vec::new();
        chunk.write_fields(&mut fields);
        let read = ChunkBlocks::read(&mut Reader::new(&fields)).unwrap();
        assert_eq!([0, 1].map(|x| read.get(BlockPos::new(x, 0, 0))), first_two.map(state));
        fields
    });
    terrane_fuzz::run(3000, |case| {
        let Ok(blocks) = ChunkBlocks::read(&mut Reader::new(&case.bytes(&samples))) else {
            return false;
        };
        (-80..336)
            .all(|y| usize::from(blocks.get(BlockPos::new(15, y, 15)).id()) < BlockState::COUNT)
    });
}

#[test]
fn rcon_packets_are_refused_or_hold_exactly_their_bytes() {
    let packets = ["", "list", "say é🙂", &"a".repeat(64)].map(|text| rcon::encode(1, 2, text));
    let samples = [&packets[..], &[packets.concat()]].concat();
    terrane_fuzz::run(20_000, |case| {
        let stream = case.bytes(&samples);
        let mut rest = &stream[..];
        while let Ok(Some((packet, size))) = rcon::Packet::decode(rest, 64) {
            assert_eq!(rcon::Packet::decode(&rest[..case.random.usize(..size)], 64), Ok(None));
            assert!(packet.payload.len() <= 64 && packet.payload == rest[12..size - 2]);
            if let Ok(text) = str::from_utf8(&packet.payload) {
                assert_eq!(rcon::encode(packet.id, packet.kind, text), rest[..size]);
            }
            rest = &rest[size..];
        }
        rest.is_empty()
    });
}
