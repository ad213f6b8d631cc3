//! How a player looks to others, apart from its pose.

use std::sync::Arc;

use terrane_data::entity_options::{GLOWING, INVISIBLE};
use terrane_data::{EquipmentSlot, GameMode, ItemStack, StatusEffect};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::{Equipment, PlayerMetadata, Pose};
use terrane_protocol::serverbound::Settings;
use terrane_world::{Player, PlayerState};

use super::gestures::write_gesture;

pub(crate) struct Appearance {
    metadata: PlayerMetadata,
    equipment: [(EquipmentSlot, Option<ItemStack>); 6],
    /// The packets that tell a new viewer.
    pub(crate) introduction: Vec<u8>,
}

/// How a client has set its player up, and how viewers have that player.
pub struct Looks {
    pub(crate) client: Settings,
    pub(crate) shown: Option<Arc<Appearance>>,
}

/// Appends what viewers must be told besides the player's moves, and brings `shown` up to date with
/// how the player looks now. That is `None` if nobody sees the player. Call once a beat.
pub(crate) fn write_appearance(
    player: &mut Player,
    client: &Settings,
    shown: &mut Option<Arc<Appearance>>,
    framing: Framing,
    feed: &mut Vec<u8>,
) {
    let is_hidden =
        player.state.mode == GameMode::Spectator || (player.is_dead() && player.corpse_ticks == 0);
    // Viewers must forget the old body before they are shown the new one.
    if is_hidden || player.is_new_body {
        player.gestures.clear();
        *shown = None;
        return;
    }
    for gesture in player.gestures.drain(..) {
        write_gesture(player.handle.id, &gesture, framing, feed);
    }
    let metadata = player_metadata(player, client);
    let may_differ = std::mem::take(&mut player.equipment_may_differ);
    if shown.as_ref().is_some_and(|it| it.metadata == metadata && !may_differ) {
        return;
    }

    let inventory = &player.state.inventory;
    let equipment =
        inventory.equipment().map(|(place, slot)| (place, inventory.slots[slot].clone()));
    let worn = Equipment { entity: metadata.entity, slots: &equipment };
    if shown.as_ref().is_some_and(|before| before.metadata != metadata) {
        framing.write(feed, &metadata);
    }
    if shown.as_ref().is_some_and(|before| before.equipment != equipment) {
        framing.write(feed, &worn);
    }
    let mut introduction = Vec::new();
    framing.write(&mut introduction, &metadata);
    if equipment.iter().any(|(_, stack)| stack.is_some()) {
        framing.write(&mut introduction, &worn);
    }
    *shown = Some(Arc::new(Appearance { metadata, equipment, introduction }));
}

pub(crate) fn player_metadata(player: &Player, client: &Settings) -> PlayerMetadata {
    let PlayerState { options, effects, .. } = &*player.state;
    PlayerMetadata {
        is_invisible: options.is(&INVISIBLE) || effects.has(StatusEffect::INVISIBILITY),
        is_glowing: options.is(&GLOWING) || effects.has(StatusEffect::GLOWING),
        absorption: effects.absorption,
        entity: player.handle.id,
        sneaking: player.sneaking,
        sprinting: player.sprinting,
        pose: if player.is_crouching() { Pose::Crouching } else { Pose::Standing },
        using: player.using.map(|using| using.hand),
        health: player.state.vitals.health,
        skin_parts: client.skin_parts,
        main_hand: client.main_hand,
    }
}
