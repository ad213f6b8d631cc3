//! The fields of events that a handler can set.

use mlua::{Error, FromLua, Lua, Result, Value};
use terrane_plugins::event_values::{check_motd, check_sample, set_drops, sign_lines};
use terrane_world::{Detail, Event, EventKind, MAX_FOOD, Stored, is_in_world};

use crate::api::convert::{Data, Shaped, Whole, Words};
use crate::api::position::Place;
use crate::api::stacks::Items;

pub(super) fn write(lua: &Lua, event: &mut Event, key: &str, value: Value) -> Result<()> {
    let kind = event.kind;
    if let ("message", Some(message)) = (key, event.detail.announcement()) {
        *message = Option::<Words>::from_lua(value, lua)?.map(|it| it.0);
        return Ok(());
    }
    match (key, &mut event.detail) {
        ("is_cancelled", _) if kind.is_cancellable() => {
            event.is_cancelled = Shaped::from_lua(value, lua)?.0
        }
        ("data", Detail::Custom { data, .. }) => {
            *data = Stored::new(0, &Data::from_lua(value, lua)?.0).map_err(Error::runtime)?
        }
        ("reason", Detail::Login { reason, .. }) => *reason = Words::from_lua(value, lua)?.0,
        ("is_hidden", Detail::Login { is_hidden, .. }) => {
            *is_hidden = Shaped::from_lua(value, lua)?.0
        }
        ("motd", Detail::ServerPing(listing)) => {
            let Words(motd) = Words::from_lua(value, lua)?;
            check_motd(&motd).map_err(Error::runtime)?;
            listing.motd = motd;
        }
        ("online_players", Detail::ServerPing(listing)) => {
            listing.online_players = count(value, lua)?
        }
        ("max_players", Detail::ServerPing(listing)) => listing.max_players = count(value, lua)?,
        ("sample", Detail::ServerPing(listing)) => {
            let sample = Vec::<String>::from_lua(value, lua)?;
            check_sample(&sample).map_err(Error::runtime)?;
            listing.sample = sample;
        }
        ("message", Detail::Chat { message }) => *message = String::from_lua(value, lua)?,
        ("drops", Detail::Block { drops, .. }) if kind == EventKind::BlockBreak => {
            let items = Vec::<Items>::from_lua(value, lua)?;
            let stacks = items.iter().map(|it| it.stack().map_err(Error::runtime));
            set_drops(drops, stacks.collect::<Result<_>>()?).map_err(Error::runtime)?;
        }
        ("lines", Detail::Sign { lines, .. }) => {
            let given = Vec::<Words>::from_lua(value, lua)?.into_iter().map(|it| it.0);
            **lines = sign_lines(given.collect()).map_err(Error::runtime)?;
        }
        ("amount", Detail::Damage { amount, .. }) => *amount = Shaped::from_lua(value, lua)?.0,
        ("keep_inventory", Detail::Death { keeps_inventory, .. }) => {
            *keeps_inventory = Shaped::from_lua(value, lua)?.0
        }
        ("to", Detail::Food { to, .. }) => *to = Whole::<u8>::from_lua(value, lua)?.0.min(MAX_FOOD),
        ("to", Detail::Move { to, .. }) => {
            // A handler that changes only the coordinates must not change the world as well.
            let Place(place, _) = Place::read(&value, lua, Some(to.world))?;
            if !is_in_world(place.position) {
                return Err(Error::runtime("that position is out of this world"));
            }
            *to = place;
        }
        ("to", Detail::Step { .. }) => {
            return Err(Error::runtime("`to` of move cannot be changed; use ctx:teleport"));
        }
        _ => return Err(Error::runtime(format!("`{key}` of {} cannot be changed", event.name()))),
    }
    Ok(())
}

/// A client takes no larger number.
fn count(value: Value, lua: &Lua) -> Result<usize> {
    Ok(Whole::<usize>::from_lua(value, lua)?.0.min(i32::MAX as usize))
}
