//! Finding, making and changing the entities of this region.

use terrane_data::{BlockPos, CollisionBox, EntityType, GameMode, ItemStack, Rotation, Vec3};
use terrane_regions::Bounds;

use super::checks::{check_place, check_stack};
use super::{Place, RefusalKind, Result, Scope};
use crate::body::{MAX_FOOD, MAX_HEALTH};
use crate::cell::Occupant;
use crate::entity::{Entity, EntityInfo, MobSpec, Tags};
use crate::grid::cell_of;
use crate::player::{Player, SpawnPoint};
use crate::plugin::{Held, Target};
use crate::{Experience, Region};

/// For a search.
const MAX_RADIUS: f64 = 128.0;

/// What only an entity's owner knows of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Body {
    /// In half hearts.
    pub health: f32,
    pub max_health: f32,
    /// A player's food, its experience, and the hotbar slot in its hand.
    pub player: Option<(u8, Experience, u8)>,
}

impl<'e> Scope<'_, 'e> {
    /// An entity as it is now, if this region has it; or any online player, as of its last step.
    pub fn entity(&mut self, entity: Target) -> Option<EntityInfo> {
        let elsewhere = |game: &crate::Game| match entity {
            Target::Player(uuid) => game.player_by_id(uuid).map(|player| player.entity().info),
            _ => None,
        };
        self.with_entity(entity, |_, held| held.info()).ok().or_else(|| elsewhere(self.game))
    }

    /// The entities of one type within `radius` in this region, nearest first. With no type they are
    /// the players and creatures. The dead and spectators are left out.
    pub fn entities_near(
        &mut self,
        at: Vec3,
        radius: f64,
        kind: Option<EntityType>,
    ) -> Result<Vec<EntityInfo>> {
        if !(0.0..=MAX_RADIUS).contains(&radius) {
            return Err(RefusalKind::Limit.because(format!("a radius is from 0 to {MAX_RADIUS}")));
        }
        let game = self.game;
        self.region_at(at.block())?;
        let Place::Region(region, held) = &mut self.place else { unreachable!("it has a region") };
        let is_near = |position: Vec3| position.distance_squared(at) <= radius * radius;
        let mut found = Vec::new();
        let mut consider = |held: Held<'_>| match held {
            Held::Player(player) => {
                let is_wanted = kind.is_none_or(|kind| kind == EntityType::PLAYER);
                if is_wanted && player.can_act() && is_near(player.state.pose.position) {
                    found.push(player.info());
                }
            }
            Held::Mob(mob) => {
                let state = &*mob.state;
                let is_wanted = kind.map_or(state.thing.is_none(), |kind| kind == state.kind);
                if is_wanted && state.health > 0.0 && is_near(state.pose.position) {
                    mob.note_sighting(game);
                    found.push(mob.info());
                }
            }
        };
        held.iter_mut().flatten().for_each(|held| consider(held.again()));
        let corners = CollisionBox::between(at, at).grown(radius, 0.0).corners();
        let [min, max] = corners.map(|corner| cell_of(corner.chunk()));
        for cell in (Bounds { min, max }).cells() {
            let Ok(cell) = region.0.cell(cell) else { continue };
            cell.state.players.iter_mut().for_each(|player| consider(Held::Player(player)));
            cell.state.mobs.iter_mut().for_each(|mob| consider(Held::Mob(mob)));
        }
        found.sort_by(|a, b| {
            a.pose.position.distance_squared(at).total_cmp(&b.pose.position.distance_squared(at))
        });
        Ok(found)
    }

    /// Makes a creature in this region.
    pub fn summon(&mut self, spec: MobSpec) -> Result<EntityInfo> {
        self.check_may_act()?;
        if !spec.kind.is_mob() {
            return Err(RefusalKind::Invalid.because(format!("{} is not a mob", spec.kind)));
        }
        if spec.health.is_nan() || spec.health <= 0.0 {
            return Err(RefusalKind::Invalid.because("health must be above 0"));
        }
        check_place(spec.pose.position, Some(spec.pose.rotation))?;
        let (game, cell) = (self.game, spec.pose.cell());
        let region = self.region_at(spec.pose.position.block())?;
        let info = region.summon(spec)?.info;
        region.contents(cell).mobs.last_mut().expect("it has just been added").make_known(game);
        Ok(info)
    }

    /// Drops items in this region.
    pub fn drop_item(&mut self, at: Vec3, stack: ItemStack) -> Result<()> {
        self.check_may_act()?;
        check_place(at, None)?;
        check_stack(&stack, stack.max_stack_size())?;
        self.block(at.block())?;
        let region = self.region_at(at.block())?;
        let room = region.check_ground(at.block(), stack.components.size());
        room.map_err(|why| RefusalKind::Limit.because(why.to_string()))?;
        region.drop_item(stack, at, Vec3::ZERO, 10);
        Ok(())
    }

    /// An entity's health and the like.
    pub fn body(&mut self, entity: Target) -> Result<Body> {
        self.with_entity(entity, |_, held| match held {
            Held::Player(player) => {
                let state = &*player.state;
                let player = Some((state.vitals.food, state.experience, state.inventory.selected));
                Body { health: state.vitals.health, max_health: MAX_HEALTH, player }
            }
            Held::Mob(mob) => Body {
                health: mob.state.health,
                max_health: mob.state.kind.max_health(),
                player: None,
            },
        })
    }

    /// Sets the health of a living entity, up to its most. It must be above 0: see [`kill`](Self::kill).
    pub fn set_health(&mut self, entity: Target, health: f32) -> Result<()> {
        self.check_may_act()?;
        if health.is_nan() || health <= 0.0 {
            return Err(RefusalKind::Invalid.because("health must be above 0; use ctx:kill"));
        }
        self.with_entity(entity, |_, held| match held {
            Held::Player(player) if !player.is_dead() => {
                player.state.edit().vitals.health = health.min(MAX_HEALTH)
            }
            Held::Mob(mob) if mob.state.is_living() => {
                mob.state.edit().health = health.min(mob.state.kind.max_health())
            }
            _ => {}
        })
    }

    /// Sets a player's food, up to 20.
    pub fn set_food(&mut self, player: Target, food: u8) -> Result<()> {
        self.change_player(player, |_, player| {
            let vitals = &mut player.state.edit().vitals;
            vitals.food = food.min(MAX_FOOD);
            vitals.saturation = vitals.saturation.min(vitals.food.into());
        })
    }

    /// Sets a player's experience.
    pub fn set_experience(&mut self, player: Target, experience: Experience) -> Result<()> {
        if experience.level.min(experience.points).min(experience.total) < 0 {
            return Err(RefusalKind::Invalid.because("experience cannot be negative"));
        }
        self.change_player(player, |_, player| player.state.edit().experience = experience)
    }

    /// Sets a player's game mode.
    pub fn set_game_mode(&mut self, player: Target, mode: GameMode) -> Result<()> {
        self.change_player(player, |region, player| _ = player.set_mode(region, mode))
    }

    /// Sets where a player comes back after a death. `None` is the world's spawn.
    pub fn set_spawn_point(
        &mut self,
        player: Target,
        point: Option<(BlockPos, Rotation)>,
    ) -> Result<()> {
        point.iter().try_for_each(|&(at, rotation)| check_place(at.corner(), Some(rotation)))?;
        let point = point.map(|(at, rotation)| SpawnPoint { at, rotation, is_bed: false });
        self.change_player(player, |_, player| player.state.edit().spawn_point = point)
    }

    /// Changes the labels that `/tag` and selectors use.
    pub fn edit_tags<R>(&mut self, entity: Target, edit: impl FnOnce(&mut Tags) -> R) -> Result<R> {
        self.check_may_act()?;
        self.with_entity(entity, |_, held| match held {
            Held::Player(player) => edit(&mut player.state.edit().tags),
            Held::Mob(mob) => edit(&mut mob.state.edit().tags),
        })
    }

    /// The name on the scoreboard of an entity that this region has.
    pub fn holder(&mut self, entity: Target) -> Result<String> {
        self.with_entity(entity, |_, held| held.info().holder())
    }

    pub(super) fn change_player(
        &mut self,
        player: Target,
        change: impl FnOnce(&mut Region<'_, 'e>, &mut Player),
    ) -> Result<()> {
        self.check_may_act()?;
        self.with_player(player, change)
    }

    pub(super) fn with_player<R>(
        &mut self,
        player: Target,
        act: impl FnOnce(&mut Region<'_, 'e>, &mut Player) -> R,
    ) -> Result<R> {
        self.with_entity(player, |region, held| match held {
            Held::Player(player) => Ok(act(region, player)),
            Held::Mob(_) => Err(RefusalKind::Invalid.because("that entity is not a player")),
        })?
    }

    pub(super) fn with_entity<R>(
        &mut self,
        entity: Target,
        act: impl FnOnce(&mut Region<'_, 'e>, Held<'_>) -> R,
    ) -> Result<R> {
        let game = self.game;
        let refusal = || {
            let who = match entity {
                Target::Player(uuid) => {
                    game.player_by_id(uuid).map_or("that player".into(), |it| it.name.to_string())
                }
                _ => "that entity".into(),
            };
            RefusalKind::NotOwned.because(format!(
                "this context does not own {who}; use ctx:schedule(name, args, {{ on = entity }})"
            ))
        };
        let Place::Region(region, held) = &mut self.place else { return Err(refusal()) };
        if let Some(held) = held.iter_mut().flatten().find(|held| held.target() == entity) {
            return Ok(act(region, held.again()));
        }
        let cell = match entity {
            Target::Player(uuid) => game.player_by_id(uuid).and_then(|player| player.cell()),
            Target::Mob(uuid) => match game.directory.find(uuid) {
                Some(mob) => mob.address.cell(),
                // The plugin may have kept the id from before the mob was last loaded.
                None => {
                    let cells = self.mob_cells.get_or_insert_with(|| {
                        let cells = region.0.cells().1.iter();
                        cells
                            .flat_map(|it| it.state.mobs.iter().map(|mob| (mob.uuid, it.pos())))
                            .collect()
                    });
                    cells.get(&uuid).copied()
                }
            },
            _ => None,
        };
        let found = cell.and_then(|cell| {
            let contents = &region.0.cell(cell).ok()?.state;
            let occupant = match entity {
                Target::Player(uuid) => {
                    Occupant::Player(contents.players.iter().position(|it| it.handle.uuid == uuid)?)
                }
                _ => Occupant::Mob(
                    contents.mobs.iter().position(|it| Target::Mob(it.uuid) == entity)?,
                ),
            };
            Some((cell, occupant))
        });
        let (cell, occupant) = found.ok_or_else(refusal)?;
        Ok(region.lend(cell, occupant, |region, entity| {
            if let Entity::Mob(mob) = entity {
                mob.note_sighting(game);
            }
            act(region, entity.held())
        }))
    }
}
