//! `playsound` and `stopsound`.

use terrane_data::Sound;
use terrane_protocol::clientbound::{Parser, SoundCategory, SoundEffect, SoundRef, StopSound};

use crate::arguments::Argument;
use crate::arguments::coordinates::{Coordinates, point};
use crate::arguments::decimal::float;
use crate::arguments::selector::{Selector, players};
use crate::call::{Call, count};
use crate::feedback::{Failure, Result, Who};
use crate::grammar::{Node, argument, level, literal};

/// The longest string that a client reads.
const MAX_NAME_BYTES: usize = 32_767;

/// Any name will do, since resource packs add sounds.
const SOUND: Argument<String> =
    Argument::new("sound", Parser::ResourceLocation, |reader, _| {
        match (reader.cursor, reader.identifier()?) {
            (start, name) if name.len() > MAX_NAME_BYTES => {
                let why = format!("A sound's name cannot be longer than {MAX_NAME_BYTES} bytes");
                Err(Failure::at(start, why.into()))
            }
            (_, name) => Ok(name),
        }
    })
    .suggesting(|_| Sound::all().map(|sound| format!("minecraft:{}", sound.name())).collect());
const TARGETS: Argument<Selector> = players("targets");
const POSITION: Argument<Coordinates> = point("pos");
const VOLUME: Argument<f32> = float("volume", 0.0, None);
const PITCH: Argument<f32> = float("pitch", 0.0, Some(2.0));
const MIN_VOLUME: Argument<f32> = float("minVolume", 0.0, Some(1.0));

pub(super) fn grammar() -> [Node; 2] {
    let play_as = SoundCategory::ALL.map(|category| {
        let optional = |node: Node| node.runs(move |call| play(call, category));
        let before = [argument(TARGETS), argument(POSITION), argument(VOLUME), argument(PITCH)];
        let last = optional(argument(MIN_VOLUME));
        let arguments = before.into_iter().rfold(last, |rest, node| optional(node).then(rest));
        optional(literal(category.name())).then(arguments)
    });
    let sound = argument(SOUND).runs(|call| play(call, SoundCategory::Master)).then_each(play_as);
    let stop_in = SoundCategory::ALL.map(|category| {
        let handler = move |call| stop(call, Some(category));
        literal(category.name()).runs(handler).then(argument(SOUND).runs(handler))
    });
    let targets = argument(TARGETS)
        .runs(|call| stop(call, None))
        .then(literal("*").then(argument(SOUND).runs(|call| stop(call, None))))
        .then_each(stop_in);
    [literal("playsound").then(sound), literal("stopsound").then(targets)]
        .map(|command| command.requires(level::GAME_MASTER))
}

async fn play(call: Call, category: SoundCategory) -> Result<i32> {
    let mut hearers = call.players_or_self(call.optional(TARGETS)).await?;
    let name = call.get(SOUND);
    let number = |argument, default| call.optional(argument).copied().unwrap_or(default);
    let sound = SoundEffect {
        sound: SoundRef::Name(name),
        category,
        position: call.optional(POSITION).map_or(call.position, |at| call.locate(at)),
        volume: number(VOLUME, 1.0),
        pitch: number(PITCH, 1.0),
        seed: fastrand::i64(..),
    };
    hearers.retain(|player| {
        call.global().play_sound(player, call.world, sound, number(MIN_VOLUME, 0.0))
    });
    call.announce(match Who::of(&hearers, |player| call.name_of(&player.entity())) {
        Who::Many(0) => return Err(tr!("commands.playsound.failed").into()),
        Who::One(player) => tr!("commands.playsound.success.single", name, player),
        Who::Many(total) => tr!("commands.playsound.success.multiple", name, total),
    });
    Ok(count(hearers.len()))
}

async fn stop(call: Call, category: Option<SoundCategory>) -> Result<i32> {
    let targets = call.players(call.get(TARGETS)).await?;
    let sound = call.optional(SOUND).map(String::as_str);
    targets.iter().for_each(|player| call.global().send(player, &StopSound { category, sound }));
    call.announce(match (category.map(SoundCategory::name), sound) {
        (Some(source), Some(sound)) => {
            tr!("commands.stopsound.success.source.sound", sound, source)
        }
        (Some(source), None) => tr!("commands.stopsound.success.source.any", source),
        (None, Some(sound)) => tr!("commands.stopsound.success.sourceless.sound", sound),
        (None, None) => tr!("commands.stopsound.success.sourceless.any"),
    });
    Ok(count(targets.len()))
}
