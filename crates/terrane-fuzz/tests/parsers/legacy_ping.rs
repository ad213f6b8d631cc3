//! The ping from before 1.7.

use terrane_protocol::{LegacyPing, Opening};

#[test]
fn a_verdict_on_the_first_bytes_never_changes_and_takes_no_handshake_for_a_ping() {
    let samples: [&[u8]; 3] = [b"\xfe\x01\xfa\0\x0b\0M\0C", b"\xfe\x01\0\x87\x06", b"\xfe\x01"];
    terrane_fuzz::run(2000, |case| {
        let bytes = case.bytes(&samples);
        let whole = Opening::of(&bytes);
        for end in 0..bytes.len() {
            let early = Opening::of(&bytes[..end]);
            assert!(early == whole || matches!(early, Opening::Nothing | Opening::Perhaps(_)));
        }
        assert!(bytes.get(2) != Some(&0) || whole == Opening::Framed);
        matches!(whole, Opening::Legacy(_) | Opening::Perhaps(_))
    });
}

#[test]
fn no_message_of_the_day_adds_a_field_to_the_answer_or_makes_it_too_long() {
    let samples = ["§aA §§shard\0\nof ours§".to_owned(), "🌍".repeat(99)];
    terrane_fuzz::run(2000, |case| {
        let motd = case.text(&samples);
        let forms = [(LegacyPing::Plain, '§', 3), (LegacyPing::Versioned, '\0', 6)];
        let [_, versioned] = forms.map(|(ping, separator, fields)| {
            let answer = ping.answer(&motd, 1_000_000, 1_000_000);
            let units = answer[1..].chunks(2).map(|it| u16::from_be_bytes([it[0], it[1]]));
            let units = Vec::from_iter(units);
            assert!(usize::from(units[0]) == units.len() - 1 && units[0] <= 256);
            let text = String::from_utf16(&units[1..]).unwrap();
            assert_eq!(text.split(separator).count(), fields);
            text
        });
        versioned.contains(&motd)
    });
}
