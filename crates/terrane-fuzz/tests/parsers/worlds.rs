//! The names of worlds, and what blocks have saved in them.

use terrane_data::{Text, is_identifier};
use terrane_rules::blocks::{Sign, SignSide};
use terrane_world::{BlockData, MAX_WORLD_NAME_BYTES, WorldName};

#[test]
fn a_world_name_is_refused_or_is_an_id_whose_two_forms_name_the_same_world() {
    let longest = format!("minecraft:{}", "a".repeat(MAX_WORLD_NAME_BYTES));
    let samples = ["arena", ":a", "minecraft:the_end", "games:maps/arena_2.old-1", &longest];
    terrane_fuzz::run(10_000, |case| match case.text(&samples).parse::<WorldName>() {
        Ok(name) => {
            assert!(is_identifier(name.as_str()) && name.short().len() <= MAX_WORLD_NAME_BYTES);
            assert_eq!(name.as_str().parse(), Ok(name.clone()));
            assert_eq!(name.short().parse(), Ok(name));
            true
        }
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() < 2000 && !message.contains(char::is_control), "{message}");
            false
        }
    });
}

#[test]
fn a_saved_sign_is_refused_or_is_saved_again_as_it_was_read() {
    let styled = r##"{"text":"é🙂","color":"#FF8000","extra":[{"translate":"a.b","with":[1]}]}"##;
    let styled = Text::from_json(&serde_json::from_str(styled).unwrap()).unwrap();
    let lines = [Text::literal("Shop"), styled, Text::default(), Text::literal("\"")];
    let front = SignSide { lines, color: Some("red".into()), glows: true };
    let written = Sign { sides: [front, SignSide::default()], is_waxed: true };
    let samples = [written.to_json(), Sign::default().to_json()];

    let registries = terrane_rules::registries();
    let read = |json: &str| registries.read_block_data("terrane:sign", json);
    terrane_fuzz::run(10_000, |case| {
        let Ok(sign) = read(&case.text(&samples)) else { return false };
        let saved = sign.to_json();
        assert_eq!(read(&saved).map(|sign| sign.to_json()), Ok(saved));
        true
    });
}
