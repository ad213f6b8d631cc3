//! Gestures and effects as packets.

use terrane_data::EntityId;
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{
    ArrowMetadata, ChestLid, Collect, Cracks, CriticalHit, DamageEvent, EntityStatus,
    EntityVelocity, ItemMetadata, ShowParticles, SoundEffect, SoundRef, SwingAnimation, WorldEvent,
};
use terrane_world::{Effect, Gesture, SoundAt};

pub(crate) fn write_gesture(
    entity: EntityId,
    gesture: &Gesture,
    framing: Framing,
    out: &mut Vec<u8>,
) {
    match *gesture {
        Gesture::Swing(hand) => framing.write(out, &SwingAnimation { entity, hand }),
        Gesture::Hurt { damage_type, attacker } => {
            framing.write(out, &DamageEvent { entity, kind: damage_type.name(), attacker })
        }
        Gesture::CriticalHit => framing.write(out, &CriticalHit(entity)),
        Gesture::Died => framing.write(out, &EntityStatus { entity, status: EntityStatus::DIED }),
        Gesture::Wobble => {
            framing.write(out, &EntityStatus { entity, status: EntityStatus::WOBBLE })
        }
        Gesture::ItemBroke(slot) => framing.write(out, &EntityStatus::item_broke(entity, slot)),
        Gesture::Sound(sound) => framing.write(out, &sound_packet(sound)),
        Gesture::Cracks { at, stage } => {
            framing.write(out, &Cracks { miner: entity, position: at, stage })
        }
        Gesture::BrokeBlock { at, state } => {
            framing.write(out, &WorldEvent::block_broken(at, state))
        }
        Gesture::Velocity(velocity) => framing.write(out, &EntityVelocity { entity, velocity }),
        Gesture::Stuck(in_ground) => framing.write(out, &ArrowMetadata { entity, in_ground }),
        Gesture::Stack(ref stack) => framing.write(out, &ItemMetadata { entity, stack }),
        Gesture::PickedUp { taker, count } => {
            framing.write(out, &Collect { entity, collector: taker, count })
        }
    }
}

pub(crate) fn write_effect(effect: Effect, framing: Framing, out: &mut Vec<u8>) {
    match effect {
        Effect::Sound(sound) => framing.write(out, &sound_packet(sound)),
        Effect::Particles(burst) => framing.write(out, &ShowParticles(&burst)),
        Effect::Lid { at, block, is_open } => {
            framing.write(out, &ChestLid { position: at, block, is_open })
        }
    }
}

pub fn sound_packet(SoundAt { sound, category, position }: SoundAt) -> SoundEffect<'static> {
    SoundEffect {
        sound: SoundRef::Id(sound.id()),
        category,
        position,
        volume: 1.0,
        pitch: 1.0,
        seed: fastrand::i64(..),
    }
}
