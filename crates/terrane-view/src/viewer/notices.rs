//! The rules' notices to one client, as packets.

use terrane_data::entity_options::FLY_SPEED;
use terrane_data::{EntityId, GameMode, Hand};
use terrane_protocol::clientbound::{
    Abilities, ActionBar, AddEffect, BlockChange, CloseDialog, CloseWindow, DeathScreen,
    EntityStatus, EntityVelocity, GameEvent, GhostRecipe, HeldSlot, HotbarSlot, HurtTilt, OpenBook,
    OpenSignEditor, Ping, RecipeBook, RemoveEffect, Respawn, ShowDialog, SyncPosition, SystemChat,
};
use terrane_terrain::GeneratorKind;
use terrane_world::{ActiveEffect, News, Notice, Player, Region, Shard, World};

use super::Viewer;
use super::status::Status;
use crate::entities::{EntityView, player_metadata, write_gesture};
use crate::terrain::block_data_packet;

/// The packet that gives a client a new body in this world.
pub fn respawn_packet(world: &World, game_mode: GameMode) -> Respawn<'_> {
    Respawn {
        world: world.name.as_str(),
        dimension: world.dimension,
        game_mode,
        // Clients use it only to blur the borders between biomes.
        hashed_seed: 0,
        is_flat: world.generator.kind() == GeneratorKind::Flat,
        sea_level: world.generator.sea_level(),
    }
}

impl Viewer {
    /// There is a `region` while the player is in hand.
    #[inline]
    pub(super) fn write_notices(
        &mut self,
        shard: &Shard,
        region: Option<&Region<'_>>,
        player: &mut Player,
    ) {
        if player.notices.is_empty() {
            return;
        }
        for notice in std::mem::take(&mut player.notices) {
            self.write_notice(notice, shard, region, player);
        }
    }

    pub(super) fn send_abilities(&mut self, player: &Player) {
        let mode = player.state.mode;
        let may_fly = player.state.may_fly();
        let flying = (may_fly && player.state.flying) || mode == GameMode::Spectator;
        self.send(&Abilities {
            invulnerable: matches!(mode, GameMode::Creative | GameMode::Spectator),
            flying_speed: player.state.options.number(&FLY_SPEED),
            flying,
            may_fly,
            instant_break: player.is_creative(),
        });
    }

    pub(super) fn send_effect(&mut self, entity: EntityId, active: ActiveEffect) {
        let ActiveEffect { effect, level, ticks_left, shows_icon } = active;
        self.send(&AddEffect {
            entity,
            effect,
            amplifier: (level - 1) as u8,
            ticks: ticks_left,
            shows_icon,
        });
    }

    fn write_notice(
        &mut self,
        notice: Notice,
        shard: &Shard,
        region: Option<&Region<'_>>,
        player: &mut Player,
    ) {
        let entity = player.handle.id;
        match notice {
            Notice::Gesture(gesture) => {
                write_gesture(entity, &gesture, self.settings.framing, &mut self.out)
            }
            Notice::Chat(text) => self.send(&SystemChat(&text)),
            Notice::ActionBar(text) => self.send(&ActionBar(&text)),
            Notice::Block { at, state } => self.send(&BlockChange { position: at, state }),
            Notice::BlockData { at, state, data } => {
                if let Some(packet) = block_data_packet(at, state, &*data) {
                    self.send(&packet);
                }
            }
            Notice::OpenSignEditor { at, is_front } => {
                self.send(&OpenSignEditor { position: at, is_front })
            }
            Notice::OpenBook(hand) => {
                // The client opens its own copy of the stack, which may have changed in this tick.
                if let Some(region) = region {
                    self.update_window(region, player);
                }
                self.send(&OpenBook(hand));
            }
            // A client opens only a book that is in its hand.
            Notice::ShowBook(book) => {
                self.send(&HotbarSlot(player.state.inventory.selected, Some(&book)));
                self.send(&OpenBook(Hand::Main));
                self.send(&HotbarSlot(player.state.inventory.selected, None));
                player.window.resend();
            }
            Notice::Dialog(Some(form)) => self.send(&ShowDialog(&form)),
            Notice::Dialog(None) => self.send(&CloseDialog),
            Notice::Effect(effect) => self.send_effect(entity, effect),
            Notice::EffectEnded(effect) => self.send(&RemoveEffect { entity, effect }),
            Notice::Dismounted => {
                self.entities.rides.unseat(entity, self.settings.framing, &mut self.out)
            }
            Notice::CloseWindow(window) => self.send(&CloseWindow(window)),
            Notice::RecipeBook => self.send(&RecipeBook),
            Notice::GhostRecipe { window, recipe } => self.send(&GhostRecipe { window, recipe }),
            Notice::HeldSlot => self.send(&HeldSlot(player.state.inventory.selected)),
            Notice::Abilities => self.send_abilities(player),
            Notice::Posture => self.send(&player_metadata(player, &self.looks.client)),
            Notice::GameMode(mode) => self.send(&GameEvent::ChangeGameMode(mode)),
            Notice::Position { teleport_id, position, rotation } => {
                self.send(&SyncPosition { teleport_id, position, rotation })
            }
            Notice::Ping(number) => self.send(&Ping(number)),
            Notice::Knockback { velocity, tilt_yaw } => {
                self.send(&EntityVelocity { entity, velocity });
                self.send(&HurtTilt { entity, yaw: tilt_yaw });
            }
            Notice::FinishedUsing => {
                self.send(&EntityStatus { entity, status: EntityStatus::FINISHED_USING })
            }
            // A new body that is dead gets its screen once it has been placed.
            Notice::Died(_) if player.is_new_body => {}
            Notice::Died(message) => {
                self.show_status(player);
                self.send(&DeathScreen { entity, message: &message });
            }
            Notice::NewBody => self.start_afresh(shard, player),
        }
    }

    fn start_afresh(&mut self, shard: &Shard, player: &mut Player) {
        let world =
            shard.world_even_if_removed(player.state.world).expect("its cell there is loaded");
        self.forget_surroundings(player);
        self.entities = EntityView::default();
        self.status = Status::default();
        self.conditions.forget();
        self.send(&respawn_packet(&world, player.state.mode));
        // What the session sends next must come after it.
        self.flush();
        player.report(News::NewBody);
    }
}
