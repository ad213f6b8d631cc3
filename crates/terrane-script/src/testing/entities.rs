//! The entities that a test sees, and what its players do to them.

use mlua::{Error, FromLua, Lua, Value};
use serde_json::Value as Json;
use terrane_data::entity_options::{NAME, TEXT};
use terrane_data::{EntityId, EntityType, Hand, Uuid, offline_uuid};
use terrane_plugins::{entity_data, options_data};
use terrane_protocol::serverbound::Play;
use terrane_world::EntityMut;

use super::stage::{Outcome, Stage, say};

const REACH: f64 = 5.0;
/// For so long after a blow, a victim takes no other.
const IMMUNE_TICKS: u32 = 10;

/// A player, or an entity from `world:entities`.
pub(super) struct Target(pub(super) Uuid);

impl FromLua for Target {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        let id: Option<String> = match value {
            Value::Table(entity) => entity.get("id")?,
            Value::UserData(player) => mlua::ObjectLike::get(&player, "id")?,
            _ => None,
        };
        let id = id.and_then(|id| Uuid::try_parse(&id).ok());
        id.map(Self)
            .ok_or_else(|| Error::runtime("expected a player, or an entity from `world:entities`"))
    }
}

impl Stage {
    /// Those that are loaded and no players, from west to east.
    pub(super) fn entities(&mut self, kind: Option<&str>) -> Outcome<Json> {
        let known =
            |name| EntityType::from_name(name).ok_or(format!("there is no entity type {name:?}"));
        let kind = kind.map(known).transpose()?;
        let mut found = self.ask(async move |global| {
            global
                .find_mobs(None, move |it| it.is_alive && kind.is_none_or(|kind| kind == it.kind))
                .await
                .map_err(say)
        })?;
        found.sort_by(|a, b| a.info.pose.position.x.total_cmp(&b.info.pose.position.x));
        let shard = self.shard()?;
        let describe = |entity: &terrane_world::EntityRef| {
            let mut data = entity_data(shard, &entity.info);
            data["options"] = options_data(&entity.info, |stack| stack.item.name().into()).into();
            for option in [&NAME, &TEXT] {
                if let Some(text) = entity.info.options.text(option) {
                    data["options"][option.name] = text.to_string().into();
                }
            }
            data
        };
        Ok(found.iter().map(describe).collect())
    }

    pub(super) fn use_entity(&mut self, who: usize, target: Uuid) -> Outcome<()> {
        let entity = self.reach_entity(who, target)?;
        self.clients[who].send(Play::Interact { entity, hand: Hand::Main, height: 1.0 });
        Ok(())
    }

    pub(super) fn attack(&mut self, who: usize, target: Uuid) -> Outcome<()> {
        let rest = 20.0 / self.held(who).weapon().attacks_per_second;
        self.pass(IMMUNE_TICKS.max(rest.ceil() as u32) + 1)?;
        let victim = self.reach_entity(who, target)?;
        self.clients[who].send(Play::Attack(victim));
        Ok(())
    }

    /// Whether the other player is online, and not hidden from this one.
    pub(super) fn sees(&mut self, who: usize, other: Uuid) -> Outcome<bool> {
        let viewer = offline_uuid(&self.clients[who].name);
        let shard = self.shard()?;
        Ok(shard.player_by_id(other).is_some() && !shard.hiding().hides(other, viewer))
    }

    /// The id by which a client names an entity, if that is within reach and sight.
    fn reach_entity(&mut self, who: usize, target: Uuid) -> Outcome<EntityId> {
        let (id, info, body) = self.ask(async move |global| {
            let entity = match global.shard().player_by_id(target) {
                Some(player) => Some(player.entity()),
                None => {
                    global.find_mobs(None, move |it| it.uuid == target).await.map_err(say)?.pop()
                }
            };
            let read = |it: &mut terrane_server::EntityContext<'_, '_>| {
                let id = match it.entity() {
                    EntityMut::Player(player) => player.handle.id,
                    EntityMut::Other(other) => other.id,
                };
                (id, it.info(), it.entity().body())
            };
            global
                .with_entity(&entity.ok_or("that entity is gone, or has left")?, read)
                .await
                .map_err(say)
        })?;
        let own = self.body(who)?.info;
        let distance = (own.pose.position - info.pose.position).length();
        if own.world != info.world {
            return Err(format!(
                "{} is in another world; `teleport` them to the entity",
                self.clients[who].name
            ));
        } else if distance > REACH {
            return Err(self.too_far(who, distance, REACH));
        }
        self.see(who, body).map(|()| id)
    }
}
