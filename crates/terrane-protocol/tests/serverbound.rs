//! Decoding of what clients send.

use terrane_data::{BlockPos, Direction, Item, ItemStack, Rotation, Vec3, offline_uuid};
use terrane_protocol::serverbound::*;
use terrane_protocol::{DecodeError, Packet};

fn bytes(packet: &impl Packet) -> Vec<u8> {
    let mut out = Vec::new();
    packet.encode(&mut out);
    out
}

fn stone(count: u8) -> Option<ItemStack> {
    Some(ItemStack::new(Item::from_name("stone").unwrap(), count))
}

fn book(pages: &[&str], title: Option<&str>) -> Play {
    let pages = pages.iter().map(|&page| page.into()).collect();
    Play::EditBook(Box::new(BookEdit { slot: 40, pages, title: title.map(Into::into) }))
}

fn play_packets() -> Vec<Play> {
    let position = BlockPos::new(-30_000_000, -64, 29_999_999);
    let (point, rotation) = (Vec3::new(1.5, -2.0, 3e7), Rotation::new(-400.0, 90.0));
    let (hand, face, sequence) = (Hand::Off, Direction::East, 300);
    vec![
        Play::ConfirmTeleport(-1),
        Play::Move { position: Some(point), rotation: Some(rotation), on_ground: true },
        Play::Move { position: Some(point), rotation: None, on_ground: false },
        Play::Move { position: None, rotation: Some(rotation), on_ground: true },
        Play::Move { position: None, rotation: None, on_ground: false },
        Play::Pong(-7),
        Play::Chat("héllo 🌍".into()),
        Play::Command("time set day".into()),
        Play::TabComplete { transaction: 9, text: "/ti".into() },
        Play::ChunkBatchReceived { chunks_per_tick: 7.5 },
        Play::Settings(Settings::default()),
        Play::KeepAlive(i64::MIN),
        Play::PingRequest(5),
        Play::Dig { action: DigAction::Finish, position, face, sequence },
        Play::UseItemOn { hand, position, face, cursor: [1.0, 0.5, 0.0], sequence },
        Play::UseItem { hand, sequence, rotation },
        Play::HeldSlot(8),
        Play::CreativeSlot { slot: 36, stack: stone(64) },
        Play::CreativeSlot { slot: -1, stack: None },
        Play::PickBlock(position),
        book(&["one\ntwo", "語"], Some("Tale")),
        book(&[], None),
        Play::Screen(ScreenRequest::Statistics),
        Play::Screen(ScreenRequest::GameRules),
        Play::Screen(ScreenRequest::SetGameRules(vec![("minecraft:pvp".into(), "false".into())])),
        Play::Screen(ScreenRequest::BlockData { transaction: 3, position }),
        Play::Swing(hand),
        Play::Input(Input { sneak: true, left: true, ..Input::default() }),
        Play::EntityAction(EntityAction::StartSprinting),
        Play::Abilities { flying: true },
    ]
}

#[test]
fn a_play_packet_decodes_from_exactly_its_own_bytes() {
    for packet in play_packets() {
        let mut bytes = bytes(&packet);
        assert_eq!(Play::decode(&bytes).as_ref(), Ok(&packet));
        for length in 0..bytes.len() {
            assert_eq!(Play::decode(&bytes[..length]), Err(DecodeError::MissingBytes));
        }
        bytes.push(0);
        assert_eq!(Play::decode(&bytes), Err(DecodeError::SurplusBytes(1)));
    }
}

#[test]
fn packets_before_play_survive_a_round_trip() {
    let handshake =
        Handshake { protocol_version: 775, host: "localhost", port: 65535, intent: Intent::Login };
    assert_eq!(Handshake::decode(&bytes(&handshake)), Ok(handshake));
    for packet in [Status::Request, Status::Ping(-7)] {
        assert_eq!(Status::decode(&bytes(&packet)), Ok(packet));
    }
    for packet in [Login::Start { name: "Alex", uuid: offline_uuid("Alex") }, Login::Acknowledged] {
        assert_eq!(Login::decode(&bytes(&packet)), Ok(packet));
    }
    for packet in [
        Configuration::Settings(Settings::default()),
        Configuration::Finished,
        Configuration::KeepAlive(3),
        Configuration::KnownPacks(vec![KnownPack::CORE]),
        Configuration::Ignored,
    ] {
        assert_eq!(Configuration::decode(&bytes(&packet)), Ok(packet));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let cause = |packet| Play::decode(&bytes(&packet)).unwrap_err().to_string();
    let chat = |text: &str| Play::Chat(text.into());
    let position = Some(Vec3::new(0.0, f64::NAN, 0.0));
    let rotation = Some(Rotation::new(f32::INFINITY, 0.0));
    let moved = |position, rotation| Play::Move { position, rotation, on_ground: true };
    assert_eq!(cause(moved(position, None)), "the position is not a finite number");
    assert_eq!(cause(moved(None, rotation)), "the yaw is not a finite number");
    assert_eq!(cause(Play::HeldSlot(9)), "9 is not a valid hotbar slot");
    assert_eq!(cause(chat(&"🌍".repeat(129))), "the chat message is longer than 256 characters");
    assert_eq!(cause(chat("a\nb")), "the chat message holds a control character or a section sign");
    let unknown = Play::decode(&[0x45]).unwrap_err();
    assert_eq!(unknown.to_string(), "there is no packet 0x45 in the play state");
    assert_eq!(Play::decode(&[0x07, 1, 0xff]), Err(DecodeError::NotUtf8("command")));
    assert_eq!(Play::decode(&[0xff; 6]), Err(DecodeError::VarIntTooLong));
}

#[test]
fn the_longest_chat_message_counts_characters_and_not_bytes() {
    let chat = Play::Chat("語".repeat(256).into());
    assert_eq!(Play::decode(&bytes(&chat)), Ok(chat));
}

#[test]
fn a_book_has_the_games_limits_and_loses_formatting_codes() {
    let decoded = |packet| Play::decode(&bytes(&packet)).map_err(|why| why.to_string());
    let (page, title) = ("語".repeat(1024), "語".repeat(32));
    let fullest = book(&[page.as_str(); 100], Some(&title));
    assert_eq!(decoded(fullest.clone()), Ok(fullest));
    assert!(decoded(book(&[""; 101], None)).unwrap_err().contains("number of pages"));
    assert!(decoded(book(&[&(page + "a")], None)).unwrap_err().contains("1024 characters"));
    assert!(decoded(book(&[], Some(&(title + "a")))).unwrap_err().contains("32 characters"));
    assert_eq!(decoded(book(&["§a\u{7}\nb"], Some("§c\n"))), Ok(book(&["a\nb"], Some("c"))));
}

#[test]
fn signatures_are_skipped() {
    let signed = [&[0x08, 2, b'm', b'e'][..], &[9; 16], &[1, 1, b'a'], &[9; 256], &[0; 5]].concat();
    assert_eq!(Play::decode(&signed), Ok(Play::Command("me".into())));
}

#[test]
fn a_creative_stack_keeps_its_components_or_is_refused_with_the_reason() {
    let named = [0x38, 0, 36, 2, 1, 1, 1, 6, 4, 8, 0, 1, b'a', 12];
    let packet = Play::decode(&named).unwrap();
    let Play::CreativeSlot { slot: 36, stack: Some(stack) } = &packet else { panic!("{packet:?}") };
    assert_eq!(stack.custom_name(), Some("a".into()));
    assert!(!stack.has("rarity"));
    assert_eq!(bytes(&packet), named);

    let packet = Play::decode(&[0x38, 0, 36, 2, 1, 1, 0, 6, 3, 9, 9, 9]).unwrap();
    let Play::RefusedStack { slot: 36, why } = packet else { panic!("{packet:?}") };
    assert_eq!(why.to_string(), "custom_name: the data ends in the middle of a value");
}

#[test]
fn every_id_up_to_the_last_is_known() {
    for id in 0..=0x44 {
        assert!(!matches!(Play::decode(&[id]), Err(DecodeError::UnknownPacket { .. })), "{id}");
    }
    assert_eq!(Play::decode(&[0x15, 1, 2, 3]), Ok(Play::Ignored));
}

#[test]
fn random_bytes_never_panic_and_what_they_decode_to_is_stable() {
    let mut rng = fastrand::Rng::with_seed(3);
    let valid: Vec<Vec<u8>> = play_packets().iter().map(bytes).collect();
    for round in 0..200_000 {
        let mut input = rng.choice(&valid).unwrap().clone();
        if round % 2 == 0 {
            let largest = rng.choice([2, 8, 0x50, 0xff]).unwrap();
            input = (0..rng.usize(1..40)).map(|_| rng.u8(..=largest)).collect();
        }
        let at = rng.usize(..input.len());
        input[at] = rng.u8(..);
        let _ = (Handshake::decode(&input), Status::decode(&input), Login::decode(&input));
        let _ = Configuration::decode(&input);
        match Play::decode(&input) {
            Ok(Play::RefusedStack { .. }) | Err(_) => {}
            Ok(packet) => assert_eq!(Play::decode(&bytes(&packet)), Ok(packet)),
        }
    }
}
