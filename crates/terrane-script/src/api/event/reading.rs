//! The fields of each event.

use serde_json::{Value as Json, json};
use terrane_data::{BlockPos, Hand, ItemStack, Text};
use terrane_plugins::{Scope, entity_data, plugin_slot};
use terrane_world::{
    BlockLocation, ClickedSlot, Detail, EntityInfo, Event, EventKind, InventoryClick, ServerEntry,
};

use crate::api::position::{block_data, location_data};
use crate::api::stacks::stack_data;
use crate::api::terrain;

/// The result is `None` if the event has no such field.
pub(super) fn read(scope: &Scope<'_>, event: &Event, key: &str) -> Option<Json> {
    let shard = scope.shard();
    let entity = |entity: Option<&EntityInfo>| entity.map(|it| entity_data(shard, it)).into();
    Some(match (key, event.kind) {
        ("name", _) => event.name().into(),
        ("is_cancelled", _) => event.is_cancelled.into(),
        ("entity", _) => entity(Some(event.entity.as_ref()?)),
        ("player", _) if event.entity.is_some() => {
            entity(event.entity.as_ref().filter(|it| it.player.is_some()))
        }
        ("attacker", EventKind::Damage)
        | ("killer", EventKind::Death)
        | ("shooter", EventKind::ProjectileHit)
        | ("target", EventKind::EntityUse | EventKind::EntityHit | EventKind::ItemPickup) => {
            entity(event.other.as_ref())
        }
        _ => return read_detail(scope, event, key),
    })
}

fn read_detail(scope: &Scope<'_>, event: &Event, key: &str) -> Option<Json> {
    let shard = scope.shard();
    let is_move = event.kind == EventKind::WorldChange;
    Some(match (key, &event.detail) {
        ("data", Detail::Custom { data, .. }) => data.data(),
        ("is_reload", &Detail::Start { is_reload }) => is_reload.into(),
        ("is_first", &(Detail::Join { is_first, .. } | Detail::Login { is_first, .. })) => {
            is_first.into()
        }
        ("player", Detail::Login { uuid, name, .. }) => {
            json!({ "id": uuid, "name": &**name, "type": "player" })
        }
        ("address", Detail::Login { address, .. }) => address.to_string().into(),
        ("is_hidden", &Detail::Login { is_hidden, .. }) => is_hidden.into(),
        ("reason", Detail::Login { reason, .. }) => reason.to_json(),
        (_, Detail::ServerPing(listing)) => return read_listing(listing, key),
        ("message", Detail::Chat { message }) => message.as_str().into(),
        (
            "message",
            Detail::Death { message, .. } | Detail::Join { message, .. } | Detail::Quit { message },
        ) => message.as_ref().map(Text::to_json).into(),
        ("command", Detail::Command { name, .. }) => (**name).into(),
        ("plugin", Detail::Command { plugin, .. }) => plugin.as_deref().into(),
        ("line", Detail::Command { line, .. }) => (**line).into(),

        (
            "position",
            &(Detail::Block { at, .. } | Detail::Sign { at, .. } | Detail::Fixture { at, .. }),
        ) => block(scope, Some(at)),
        ("block", Detail::Block { state, .. }) => state.block().name().into(),
        ("properties", &Detail::Block { state, .. }) => terrain::properties(state).0,
        (
            "is_indirect",
            &(Detail::Block { is_indirect, .. } | Detail::Strike { is_indirect, .. }),
        ) => is_indirect.into(),
        ("drops", Detail::Block { drops, .. }) if event.kind == EventKind::BlockBreak => {
            drops.iter().flatten().map(|stack| stack_data(stack, None)).collect()
        }
        ("is_front", &Detail::Sign { is_front, .. }) => is_front.into(),
        ("lines", Detail::Sign { lines, .. }) => lines.iter().map(Text::to_json).collect(),

        (
            "cause",
            &(Detail::Damage { cause, .. }
            | Detail::Death { cause, .. }
            | Detail::Move { cause, .. }),
        ) => cause.into(),
        ("amount", &Detail::Damage { amount, .. }) => amount.into(),
        ("keep_inventory", &Detail::Death { keeps_inventory, .. }) => keeps_inventory.into(),
        ("power", &Detail::Launch { power, .. }) => power.into(),
        ("victim", Detail::Hit { victim, .. }) => {
            victim.as_ref().map(|it| entity_data(shard, it)).into()
        }
        ("position", &Detail::Hit { block: at, .. }) => block(scope, at),
        ("from", &Detail::Food { from, .. }) => from.into(),
        ("to", &Detail::Food { to, .. }) => to.into(),

        ("to", &(Detail::Move { to, .. } | Detail::Step { to, .. })) => location_data(shard, to),
        ("from", &Detail::Step { from, .. }) => location_data(shard, from),
        ("is_sneaking", &Detail::Sneak { is_sneaking }) => is_sneaking.into(),
        ("from", Detail::World { name }) if is_move => name.short().into(),
        ("world", Detail::World { name }) if !is_move => name.short().into(),

        ("from", Detail::HeldItem { from, .. }) => (from + 1).into(),
        ("to", Detail::HeldItem { to, .. }) => (to + 1).into(),
        (
            "item",
            Detail::HeldItem { item, .. }
            | Detail::Use { item, .. }
            | Detail::Strike { item, .. }
            | Detail::Food { eaten: item, .. },
        ) => stack(item.as_ref()),
        (
            "item",
            Detail::Item { item }
            | Detail::Fixture { item, .. }
            | Detail::Launch { weapon: item, .. },
        ) => stack(Some(item)),
        ("hand", Detail::Use { hand: Hand::Main, .. }) => "hand".into(),
        ("hand", Detail::Use { hand: Hand::Off, .. }) => "off_hand".into(),
        (_, Detail::InventoryClick(click)) => return read_click(scope, click, key),
        ("type", Detail::Fixture { kind, .. }) => kind.name().into(),
        ("dialog", Detail::DialogAnswer { dialog, .. }) => (**dialog).into(),
        ("button", Detail::DialogAnswer { button, .. }) => (**button).into(),
        ("values", Detail::DialogAnswer { values, .. }) => values.clone().into(),
        ("id", Detail::ResourcePack { id, .. }) => id.to_string().into(),
        ("status", Detail::ResourcePack { status, .. }) => status.name().into(),
        ("channel", Detail::PluginMessage { channel, .. }) => (**channel).into(),
        ("menu", Detail::MenuClick { menu, .. } | Detail::MenuClose { menu, .. }) => {
            (**menu).into()
        }
        ("slot", Detail::MenuClick { slot, .. }) => (slot + 1).into(),
        ("is_right", &Detail::MenuClick { is_right, .. }) => is_right.into(),
        ("is_shift", &Detail::MenuClick { is_shift, .. }) => is_shift.into(),
        _ => return None,
    })
}

fn read_listing(listing: &ServerEntry, key: &str) -> Option<Json> {
    Some(match key {
        "motd" => listing.motd.to_json(),
        "online_players" => listing.online_players.into(),
        "max_players" => listing.max_players.into(),
        "sample" => listing.sample.clone().into(),
        _ => return None,
    })
}

fn read_click(scope: &Scope<'_>, click: &InventoryClick, key: &str) -> Option<Json> {
    let own = |slot: usize| plugin_slot(slot).map(|slot| slot + 1);
    Some(match (key, click.slot) {
        ("action", _) => click.action.into(),
        ("is_right", _) => click.is_right.into(),
        ("container", _) => block(scope, click.container),
        ("slot", Some(ClickedSlot::Own(slot))) => own(slot).into(),
        ("container_slot", Some(ClickedSlot::Container(slot))) => (slot + 1).into(),
        ("slot" | "container_slot", _) => Json::Null,
        ("swap_slot", _) => click.swap_slot.and_then(own).into(),
        ("item", _) => stack(click.item.as_ref()),
        ("cursor", _) => stack(click.cursor.as_ref()),
        _ => return None,
    })
}

fn block(scope: &Scope<'_>, at: Option<BlockPos>) -> Json {
    at.map(|at| block_data(scope.shard(), BlockLocation::new(scope.world(), at))).into()
}

fn stack(stack: Option<&ItemStack>) -> Json {
    stack.map(|stack| stack_data(stack, None)).into()
}
