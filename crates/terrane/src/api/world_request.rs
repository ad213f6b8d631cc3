//! Making, copying and removing worlds.

use serde::Serialize;
use serde_json::Value;
use terrane_plugins::{WorldChange, generator_named};

use super::data::encode;
use super::{Context, Error, Result};

/// A world to make, copy or remove. A mistake in it is an error of [`Context::change_worlds`].
///
/// ```
/// # use terrane::{Context, PlayerId, Plugin, Result, WorldRequest};
/// fn start_match(ctx: &Context<'_>, number: u32, player: PlayerId) -> Result {
///     let arena = format!("match_{number}");
///     let copy = WorldRequest::copy("arena", &arena).temporary();
///     ctx.change_worlds(copy.done("enter", &(arena, player)))
/// }
///
/// Plugin::new("games").task("enter", |ctx, (arena, player): (String, PlayerId)| {
///     match ctx.failure() {
///         Some(why) => ctx.tell(player, why),
///         None => ctx.teleport(player, ctx.get_world(arena)?.spawn()),
///     }
/// });
/// ```
#[derive(Clone, Debug)]
#[must_use = "a request does nothing until it is given to `Context::change_worlds`"]
pub struct WorldRequest {
    change: Result<WorldChange>,
    /// The name and the arguments of a task.
    done: Option<(String, Result<Value>)>,
}

/// Making, copying and removing worlds, from any tick thread.
impl Context<'_> {
    /// Asks for a change, which happens soon after this callback, in order with those of all other
    /// plugins. The request is not saved.
    pub fn change_worlds(&self, request: WorldRequest) -> Result {
        let change = request.change?;
        let done = match &request.done {
            Some((task, Ok(args))) => Some((task.as_str(), args)),
            Some((_, Err(error))) => return Err(error.clone()),
            None => None,
        };
        self.call_as_plugin(|scope| scope.change_worlds(change, done))
    }
}

impl WorldRequest {
    /// A new world, with the generator of the setting `world.generator` and a random seed.
    pub fn create(name: impl AsRef<str>) -> Self {
        Self::new(parse(name).map(|name| WorldChange::Create {
            name,
            generator: None,
            seed: None,
            is_temporary: false,
        }))
    }

    /// A copy of a world as it is at one instant, without its players. It takes no longer for a large
    /// world than for a small one.
    pub fn copy(from: impl AsRef<str>, name: impl AsRef<str>) -> Self {
        let change = parse(from).and_then(|from| {
            Ok(WorldChange::Copy { from, name: parse(name)?, is_temporary: false })
        });
        Self::new(change)
    }

    /// Removes a world with all that is in it. Its players move to the first world's spawn.
    pub fn remove(name: impl AsRef<str>) -> Self {
        Self::new(parse(name).map(WorldChange::Remove))
    }

    /// The terrain of a world to [create](Self::create): `"hills"`, `"flat"`, `"void"`, `"barrier"`,
    /// `"nether"` or `"end"`.
    pub fn generator(self, name: &str) -> Self {
        self.edit(|change| {
            let WorldChange::Create { generator, .. } = change else {
                return Err(Error::invalid("only a world to create takes a generator"));
            };
            *generator = Some(generator_named(name).map_err(Error::refused)?);
            Ok(())
        })
    }

    /// The seed of a world to [create](Self::create).
    pub fn seed(self, number: i64) -> Self {
        self.edit(|change| {
            let WorldChange::Create { seed, .. } = change else {
                return Err(Error::invalid("only a world to create takes a seed"));
            };
            *seed = Some(number);
            Ok(())
        })
    }

    /// The new world or copy is gone after a restart.
    pub fn temporary(self) -> Self {
        self.edit(|change| match change {
            WorldChange::Create { is_temporary, .. } | WorldChange::Copy { is_temporary, .. } => {
                *is_temporary = true;
                Ok(())
            }
            WorldChange::Remove(_) => Err(Error::invalid("a removal cannot be temporary")),
        })
    }

    /// The task to run on the global tick once the change has been made. If it could not be made, as
    /// when the name is taken, the task has a [`failure`](Context::failure). With no task, that is logged.
    pub fn done<A: Serialize + ?Sized>(self, task: &str, args: &A) -> Self {
        Self { done: Some((task.to_owned(), encode(args))), ..self }
    }

    fn new(change: Result<WorldChange>) -> Self {
        Self { change, done: None }
    }

    fn edit(mut self, edit: impl FnOnce(&mut WorldChange) -> Result) -> Self {
        if let Ok(change) = &mut self.change
            && let Err(mistake) = edit(change)
        {
            self.change = Err(mistake);
        }
        self
    }
}

fn parse(name: impl AsRef<str>) -> Result<terrane_world::WorldName> {
    name.as_ref().parse().map_err(Error::invalid)
}
