//! The `World` and `Player` of `test.d.luau`.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use mlua::{Error, FromLua, Lua, Result, Table, UserData, UserDataFields, UserDataMethods, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use terrane_data::{BlockPos, Direction, GameMode, Item, ItemStack, Nbt, offline_uuid};
use terrane_rules::operations::EntityOperation;

use super::client::{FakeClient, plain};
use super::entities::Target;
use super::position::{Position, Spot, position_table};
use super::stage::{Outcome, Stage, say, skip_time};
use crate::data::{from_data, to_data};
use crate::sandbox::unix_time;

/// It is emptied when its test ends.
#[derive(Clone)]
pub(super) struct World(pub(super) Rc<RefCell<Option<Stage>>>);

struct Player {
    world: World,
    who: usize,
    name: String,
}

/// An argument that is plain data.
pub(super) struct Data<T>(pub(super) T);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of options")]
struct Joining {
    op: Option<bool>,
    game_mode: Option<String>,
    at: Option<Spot>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of options")]
struct Clicking {
    right: bool,
    shift: bool,
}

impl World {
    fn with<T>(&self, step: impl FnOnce(&mut Stage) -> Outcome<T>) -> Result<T> {
        let mut stage = self.0.borrow_mut();
        let stage = stage.as_mut().ok_or("this belongs to a test that has ended".to_owned());
        stage.and_then(step).map_err(Error::runtime)
    }

    fn join(&self, name: String, Joining { op, game_mode, at }: Joining) -> Result<Player> {
        self.with(|stage| {
            let mode = |name| GameMode::from_name(name).ok_or(format!("no game mode is {name:?}"));
            let mode = game_mode.as_deref().map(mode).transpose()?;
            let who = stage.join(&name, op)?;
            if !stage.clients[who].is_online() {
                return Ok(Player { world: self.clone(), who, name });
            }
            if let Some(mode) = mode {
                stage.act(who, |stage| {
                    stage.operate(who, EntityOperation::SetGameMode(mode)).map(drop)
                })?;
            }
            if let Some(at) = at {
                stage.act(who, |stage| teleport(stage, who, at))?;
            }
            Ok(Player { world: self.clone(), who, name })
        })
    }
}

impl UserData for World {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("join", |_, this, (name, options): (String, Option<Data<Joining>>)| {
            this.join(name, options.map(|it| it.0).unwrap_or_default())
        });
        methods.add_method("console", |_, this, line: String| this.with(|it| it.console(&line)));
        methods.add_method("tick", |_, this, ticks: Option<Data<u32>>| {
            this.with(|stage| stage.pass(ticks.map_or(1, |it| it.0)))
        });
        methods.add_method("score", |_, this, (holder, objective): (String, String)| {
            this.with(|it| it.shard()?.scoreboard.get(&holder, &objective).map_err(say))
        });
        methods.add_method("block", |lua, this, Data(at): Data<Position>| {
            let state = this.with(|stage| {
                let at = stage.locate_block(at)?;
                stage.block(at)
            })?;
            Ok((state.block().name(), lua.create_table_from(state.properties())?))
        });
        methods.add_method("worlds", |_, this, ()| {
            let worlds = this.with(|stage| Ok(stage.shard()?.worlds()))?;
            Ok(Vec::from_iter(worlds.iter().map(|world| world.name.short().to_owned())))
        });
        methods.add_method("entities", |lua, this, kind: Option<String>| {
            from_data(lua, &this.with(|stage| stage.entities(kind.as_deref()))?)
        });
        methods.add_method("skip", |_, this, Data(seconds): Data<u32>| {
            this.with(|_| Ok(()))?;
            skip_time(Duration::from_secs(seconds.into()));
            Ok(())
        });
        methods.add_method("now", |_, this, ()| this.with(|_| Ok(unix_time().as_secs() as f64)));
        methods.add_method("save", |_, this, ()| this.with(Stage::save));
        methods.add_method("reload", |_, this, ()| this.with(Stage::reload));
        methods.add_method("restart", |_, this, ()| this.with(Stage::restart));
        methods.add_method("crash", |_, this, ()| this.with(Stage::crash));
        methods.add_method("errors", |_, this, ()| this.with(|stage| Ok(stage.take_errors())));
    }
}

impl Player {
    fn act(&self, action: impl FnOnce(&mut Stage, usize) -> Outcome<()>) -> Result<Vec<String>> {
        self.world.with(|stage| stage.act(self.who, |stage| action(stage, self.who)))
    }

    fn act_on(
        &self,
        at: Position,
        action: impl FnOnce(&mut Stage, usize, BlockPos) -> Outcome<()>,
    ) -> Result<Vec<String>> {
        self.act(|stage, who| {
            let at = stage.locate_click(who, at)?;
            action(stage, who, at)
        })
    }

    fn screen<T>(&self, look: impl FnOnce(&mut FakeClient) -> T) -> Result<T> {
        self.world.with(|stage| Ok(look(&mut stage.clients[self.who])))
    }

    fn add_actions<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("command", |_, this, line: String| {
            this.act(|stage, who| stage.type_in(who, &line, true))
        });
        methods.add_method("chat", |_, this, line: String| {
            this.act(|stage, who| stage.type_in(who, &line, false))
        });
        methods.add_method("dig", |_, this, Data(at): Data<Position>| this.act_on(at, Stage::dig));
        methods.add_method("place", |_, this, (Data(at), name): (Data<Position>, String)| {
            this.act_on(at, |stage, who, at| stage.place(who, at, item(&name)?))
        });
        methods.add_method("use", |_, this, Data(at): Data<Position>| {
            this.act_on(at, |stage, who, at| stage.touch(who, at, Direction::Up))
        });
        methods.add_method("hit", |_, this, Data(at): Data<Position>| this.act_on(at, Stage::hit));
        methods.add_method("write_sign", |_, this, (Data(at), lines): (Data<Position>, _)| {
            this.act_on(at, |stage, who, at| stage.write_sign(who, at, lines))
        });
        methods.add_method("use_item", |_, this, ()| this.act(Stage::use_item));
        methods.add_method("use_entity", |_, this, Target(target)| {
            this.act(|stage, who| stage.use_entity(who, target))
        });
        methods.add_method("drop", |_, this, ()| this.act(Stage::drop_held));
        methods.add_method("sneak", |_, this, Data(is_sneaking): Data<bool>| {
            this.act(|stage, who| stage.sneak(who, is_sneaking))
        });
        methods.add_method("walk", |_, this, Data(to): Data<Spot>| {
            this.act(|stage, who| {
                let to = stage.locate_destination(who, to)?;
                stage.walk(who, to)
            })
        });
        methods.add_method("hold", |_, this, name: String| {
            this.act(|stage, who| stage.hold(who, item(&name)?))
        });
        methods.add_method("attack", |_, this, Target(target)| {
            this.act(|stage, who| stage.attack(who, target))
        });
        methods.add_method("answer", |_, this, (button, values): (String, Option<Data<_>>)| {
            this.act(|stage, who| {
                stage.clients[who].answer_dialog(&button, values.map(|it| it.0).unwrap_or_default())
            })
        });
        methods.add_method("click", |_, this, (slot, how): (Data<usize>, Option<Data<_>>)| {
            let Clicking { right, shift } = how.map(|it| it.0).unwrap_or_default();
            this.act(|stage, who| stage.click(who, slot.0, right, shift))
        });
        methods.add_method("close_menu", |_, this, ()| {
            this.act(|stage, who| {
                stage.close_menu(who);
                Ok(())
            })
        });
        methods.add_method("teleport", |_, this, Data(to): Data<Spot>| {
            this.act(|stage, who| teleport(stage, who, to))
        });
        methods.add_method("respawn", |_, this, ()| this.act(Stage::respawn));
        methods.add_method("leave", |_, this, ()| {
            let hang_up = |stage: &mut Stage, who: usize| {
                stage.clients[who].hang_up();
                Ok(())
            };
            this.act(hang_up).map(drop)
        });
    }
}

impl UserData for Player {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("name", |_, this| Ok(this.name.clone()));
        fields.add_field_method_get("id", |_, this| Ok(offline_uuid(&this.name).to_string()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        Self::add_actions(methods);
        methods.add_method("position", |lua, this, ()| {
            let at = this.world.with(|stage| stage.body(this.who))?.info.location();
            let world = this.world.with(|stage| Ok(stage.shard()?.world_name(at.world)))?;
            position_table(lua, &world, at.position)
        });
        methods.add_method("health", |_, this, ()| {
            this.world.with(|stage| stage.with_body(this.who, |it| it.entity().health()))
        });
        methods.add_method("game_mode", |_, this, ()| {
            this.world.with(|stage| stage.game_mode(this.who).map(GameMode::name))
        });
        methods.add_method("count", |_, this, name: String| {
            this.world.with(|stage| stage.count(this.who, item(&name)?))
        });
        methods
            .add_method("messages", |_, this, ()| this.screen(|it| std::mem::take(&mut it.lines)));
        methods.add_method("menu", |lua, this, ()| this.screen(|it| menu(lua, it))?);
        methods.add_method("sidebar", |lua, this, ()| this.screen(|it| sidebar(lua, it))?);
        methods.add_method("title", |_, this, ()| {
            this.screen(|it| (it.title.clone(), it.subtitle.clone()))
        });
        methods.add_method("action_bar", |_, this, ()| this.screen(|it| it.action_bar.clone()));
        methods.add_method("dialog", |lua, this, ()| {
            from_data(lua, &this.screen(|it| it.dialog_data())?)
        });
        methods.add_method("sees", |_, this, Target(other)| {
            this.world.with(|stage| stage.sees(this.who, other))
        });
        methods.add_method("kicked", |_, this, ()| this.screen(|it| it.kicked.clone()));
    }
}

impl<T: DeserializeOwned> FromLua for Data<T> {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        T::deserialize(to_data(&value)?).map(Self).map_err(Error::runtime)
    }
}

fn teleport(stage: &mut Stage, who: usize, to: Spot) -> Outcome<()> {
    let to = stage.locate_destination(who, to)?;
    stage.teleport(who, to)
}

fn item(name: &str) -> Outcome<Item> {
    Item::from_name(name).ok_or_else(|| format!("there is no item {name:?}"))
}

fn menu(lua: &Lua, client: &FakeClient) -> Result<Option<Table>> {
    let Some(menu) = &client.menu else { return Ok(None) };
    let (table, items) = (lua.create_table_from([("title", &*menu.title)])?, lua.create_table()?);
    for (slot, stack) in (1..=menu.size).zip(&client.slots) {
        items.raw_set(slot, stack.as_ref().map(|stack| describe(lua, stack)).transpose()?)?;
    }
    table.raw_set("items", items)?;
    Ok(Some(table))
}

fn describe(lua: &Lua, stack: &ItemStack) -> Result<Table> {
    let table = lua.create_table_from([("item", stack.item.name())])?;
    table.raw_set("count", stack.count)?;
    let name = stack.components.get("custom_name").or_else(|| stack.components.get("item_name"));
    table.raw_set("name", name.as_ref().and_then(plain))?;
    if let Some(Nbt::List(lines)) = stack.components.get("lore") {
        table.raw_set("lore", lua.create_sequence_from(lines.iter().filter_map(plain))?)?;
    }
    Ok(table)
}

fn sidebar(lua: &Lua, client: &FakeClient) -> Result<Option<Table>> {
    let Some((title, lines)) = &client.sidebar else { return Ok(None) };
    let table = lua.create_table_from([("title", title.as_str())])?;
    table.raw_set("lines", lua.create_sequence_from(lines.values().map(|it| it.1.as_str()))?)?;
    Ok(Some(table))
}
