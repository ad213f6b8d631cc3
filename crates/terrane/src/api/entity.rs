//! Kinds of entity that a program adds.

use std::any::Any;
use std::cell::Cell;
use std::ops::Deref;

use terrane_data::EntityType;
use terrane_regions::SendError;
use terrane_rules::Cause;
use terrane_rules::operations::EntityOperation;
use terrane_server::{Behaviour, BehaviourType};
use terrane_store::Heap;
use terrane_world::MobSpec;

use super::hosted::{Hosted, namespace};
use super::saved::{Saved, Stored, Tracked};
use super::{Context, Error, ErrorKind, GlobalContext, MobId, Position, Result, WorldName};

/// A kind of entity: a mob that carries a saved value and code of its own. Commands see an ordinary
/// mob, and it loads and unloads with its chunk.
///
/// Its hooks run on the thread that owns its region, one at a time. If one panics, that is logged
/// and no hook of that entity runs until it loads again. If a program lacks the type, its entities
/// stay in the save untouched.
#[expect(unused_variables, reason = "the hooks do nothing by default")]
pub trait Entity: Saved {
    /// The mob that players see, such as `"minecraft:villager"`.
    const BODY: &'static str;

    /// Runs in every tick of its region.
    fn tick(this: &mut Tracked<Self>, context: &EntityContext<'_>) {}

    /// Runs before its first tick, each time that it is read from the save.
    fn after_load(this: &mut Tracked<Self>, context: &EntityContext<'_>) {}

    /// Runs before its next tick once a save that holds a change to it is on disk. It does not run
    /// if the entity unloads or the server stops first.
    fn after_save(this: &mut Tracked<Self>, context: &EntityContext<'_>) {}
}

/// A [`Context`] on the thread that owns one [`Entity`], for the length of one hook.
pub struct EntityContext<'a> {
    context: &'a Context<'a>,
    id: MobId,
    position: Position,
    is_removed: &'a Cell<bool>,
}

/// Kinds of [`Entity`].
impl GlobalContext<'_> {
    /// Makes an [`Entity`] at a loaded place. A save holds both or neither of the entity and the
    /// other changes of this callback.
    pub fn spawn_custom<E: Entity>(&self, at: Position, value: E) -> Result<MobId> {
        let global = self.global()?;
        let game = global.game();
        let kind = game.settings.extensions.behaviours.iter().find(|kind| kind.name == E::NAME);
        let (Some(&kind), Some(body)) = (kind, body::<E>()) else {
            let message = format!("{} was not added with Server::entity", E::NAME);
            return Err(Error::new(ErrorKind::NotRegistered, message));
        };
        let at = self.location(at)?;
        let hosted = Box::new(Hosted::created(value, game.epoch()));
        let summoned =
            global.summon_custom(at.world, MobSpec::new(body, at.position), kind, hosted);
        summoned.map(MobId).map_err(|error| match error {
            SendError::Busy => Error::new(ErrorKind::Busy, error.to_string()),
            SendError::NotLoaded => Error::new(ErrorKind::NotLoaded, error.to_string()),
        })
    }

    /// Has `visit` run soon, on the thread that owns the entity. It fails at once if there is no
    /// such entity in memory.
    ///
    /// The visit itself is not saved. It is dropped, with a warning in the log, if the entity is not
    /// an `E`, is removed or unloaded first, or is in a region that does not answer within ten seconds.
    pub fn visit<E: Entity>(
        &self,
        id: MobId,
        visit: impl FnOnce(&mut Tracked<E>, &EntityContext<'_>) + Send + 'static,
    ) -> Result {
        let missing =
            || Error::new(ErrorKind::NoSuchEntity, format!("entity {id} is gone or not loaded"));
        let global = self.global()?;
        let entity = global.shard().directory.find(id.0).ok_or_else(missing)?;
        let step = |entity: &mut terrane_server::EntityContext<'_, '_>| {
            let visited = entity.with_behaviour(|behaviour, entity| {
                let game = entity.game();
                let hosted = (behaviour as &mut dyn Any).downcast_mut::<Hosted<E>>()?;
                EntityContext::lend::<E>(entity, |context| {
                    hosted.run(game, |value| visit(value, context));
                });
                Some(())
            });
            visited.flatten().is_some()
        };
        let own = global.clone();
        global.spawn(async move {
            let why = match own.with_entity(&entity, step).await {
                Ok(true) => return,
                Ok(false) => "the entity is of another type".to_owned(),
                Err(error) => error.to_string(),
            };
            tracing::warn!("The visit to the {} {id} is dropped: {why}", E::NAME);
        });
        Ok(())
    }
}

impl EntityContext<'_> {
    /// The entity's id.
    pub fn id(&self) -> MobId {
        self.id
    }

    /// Where its feet are.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Removes it from the world and the save, as the hook returns.
    pub fn remove(&self) {
        self.is_removed.set(true);
    }

    pub(super) fn lend<E: Entity>(
        entity: &mut terrane_server::EntityContext<'_, '_>,
        run: impl FnOnce(&EntityContext<'_>),
    ) {
        let info = entity.info();
        let id = MobId(info.uuid);
        let position = Position::of_pose(WorldName::of(&entity.region.world.name), info.pose);
        let is_removed = &Cell::new(false);
        let plugins = &entity.game().plugins;
        plugins.as_built_in(namespace::<E>(), entity.site(), |plugin, scope| {
            Context::lend_to_hook(scope, plugin, |context| {
                run(&EntityContext { context, id, position, is_removed });
            });
        });
        // A death is an event, and its handlers cannot run inside a hook.
        if is_removed.get() {
            entity.operate(EntityOperation::Kill, Cause::Plugin).expect("any entity can be killed");
        }
    }
}

impl<'a> Deref for EntityContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        self.context
    }
}

impl<E: Entity> Behaviour for Hosted<E> {
    fn tick(&mut self, entity: &mut terrane_server::EntityContext<'_, '_>) {
        let game = entity.game();
        EntityContext::lend::<E>(entity, |context| {
            self.tick(game, context, E::after_load, E::after_save, E::tick);
        });
    }

    fn capture(&mut self, key: &[u8], heap: &mut Heap, is_forced: bool) {
        self.capture(key, heap, is_forced);
    }
}

pub(super) fn body<E: Entity>() -> Option<EntityType> {
    EntityType::from_name(E::BODY).filter(|kind| kind.is_mob())
}

pub(super) fn behaviour_type<E: Entity>() -> BehaviourType {
    BehaviourType {
        name: E::NAME,
        aliases: E::ALIASES,
        load: |store, key| {
            Ok(store.get::<Stored<E>>(key)?.map(|it| Box::new(Hosted::loaded(it)) as _))
        },
        delete: Heap::delete::<Stored<E>>,
    }
}
