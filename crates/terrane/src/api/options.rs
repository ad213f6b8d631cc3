//! The options of entities, their speed, and who rides on whom.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use terrane_data::{EntityType, ItemStack, Vec3};
use terrane_plugins::{options_data, read_options};
use terrane_world::MobSpec;

use super::data::{decode, encode};
use super::{Context, EntityId, EntityInfo, Error, Item, MobId, Position, Result, Text};

/// Some options of an entity, by the names that `docs/entities.md` lists. A mistake in them is an error
/// of the call that takes them.
///
/// ```
/// # use terrane::{Context, Item, Options, Position, Result};
/// fn decorate(ctx: &Context<'_>, at: Position) -> Result {
///     let label = Options::new().text("text", "Welcome").set("billboard", "center");
///     ctx.spawn_with("text_display", at.offset(0.0, 2.0, 0.0), label)?;
///     let stand = ctx.spawn("armor_stand", at)?;
///     ctx.set_options(stand, Options::new().set("head", &Item::new("iron_helmet", 1)?))
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options(Result<Map<String, Value>>);

/// The options and riders of this region's entities.
impl Context<'_> {
    /// Makes a mob, a display, a stand or the like, with options.
    pub fn spawn_with(&self, kind: &str, at: Position, options: Options) -> Result<MobId> {
        let kind =
            EntityType::from_name(kind).ok_or_else(|| Error::unknown("entity type", kind))?;
        at.check_bounds()?;
        let location = self.location(at)?;
        let mut spec = MobSpec::new(kind, location.position);
        spec.pose.rotation = at.rotation().unwrap_or(spec.pose.rotation);
        spec.options.extend(read_options(kind, &options.0?, read_stack).map_err(Error::refused)?);
        self.try_scope(|scope| scope.summon(location.world, spec)).map(|info| MobId(info.uuid))
    }

    /// Every option that has a value, if only its default. A player may be anywhere.
    pub fn get_options(&self, entity: impl Into<EntityId>) -> Result<Options> {
        let entity = entity.into().raw();
        let info = self.try_scope(|scope| scope.known_entity(entity))?;
        Ok(Options(Ok(options_data(&info, |stack| encode(&Item::of(stack)).unwrap_or_default()))))
    }

    /// Changes these options, and no others.
    pub fn set_options(&self, entity: impl Into<EntityId>, options: Options) -> Result {
        let (entity, options) = (entity.into().raw(), options.0?);
        self.try_scope(|scope| scope.set_options(entity, &options, read_stack))
    }

    /// Throws an entity, at up to 10 blocks a tick along x, y and z.
    pub fn set_velocity(&self, entity: impl Into<EntityId>, [x, y, z]: [f64; 3]) -> Result {
        let entity = entity.into().raw();
        self.try_scope(|scope| scope.set_velocity(entity, Vec3::new(x, y, z)))
    }

    /// Puts one entity on another that is within 32 blocks.
    pub fn mount(&self, rider: impl Into<EntityId>, vehicle: impl Into<EntityId>) -> Result {
        let (rider, vehicle) = (rider.into().raw(), vehicle.into().raw());
        self.try_scope(|scope| scope.mount(rider, vehicle))
    }

    /// Takes an entity off its vehicle, and says whether it had one.
    pub fn dismount(&self, rider: impl Into<EntityId>) -> Result<bool> {
        let rider = rider.into().raw();
        self.try_scope(|scope| scope.dismount(rider))
    }

    /// What an entity rides on.
    pub fn get_vehicle(&self, rider: impl Into<EntityId>) -> Result<Option<EntityInfo>> {
        let rider = rider.into().raw();
        Ok(self
            .try_scope(|scope| scope.vehicle(rider))?
            .map(|raw| EntityInfo::of(self.shard(), raw)))
    }

    /// Those who ride on an entity.
    pub fn get_passengers(&self, vehicle: impl Into<EntityId>) -> Result<Vec<EntityInfo>> {
        let vehicle = vehicle.into().raw();
        let riders = self.try_scope(|scope| scope.passengers(vehicle))?;
        Ok(riders.into_iter().map(|raw| EntityInfo::of(self.shard(), raw)).collect())
    }
}

impl Options {
    /// None yet.
    pub fn new() -> Self {
        Self(Ok(Map::new()))
    }

    /// Sets one to a flag, a number, a word, a list of numbers, a [`Block`](crate::Block) or an [`Item`].
    pub fn set<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Self {
        Self(self.0.and_then(|mut all| {
            all.insert(name.into(), encode(value)?);
            Ok(all)
        }))
    }

    /// Sets one that takes text.
    pub fn text(self, name: &str, text: impl Into<Text>) -> Self {
        self.set(name, &text.into().0.to_json())
    }

    /// Gives one its default again.
    pub fn reset(self, name: &str) -> Self {
        self.set(name, &false)
    }

    /// The value of one, if it has any.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let all = self.0.as_ref().map_err(Error::clone)?;
        all.get(name).map(|value| decode(value).map_err(Error::invalid)).transpose()
    }

    /// The value of one that takes text.
    pub fn get_text(&self, name: &str) -> Result<Option<Text>> {
        let read =
            |value: Value| terrane_data::Text::from_json(&value).map(Text).map_err(Error::invalid);
        self.get(name)?.map(read).transpose()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

fn read_stack(value: &Value) -> Result<ItemStack, String> {
    let item = value
        .as_str()
        .map_or_else(|| decode(value).map_err(Error::invalid), |kind| Item::new(kind, 1));
    item.and_then(|item| item.stack()).map_err(|why| why.to_string())
}
