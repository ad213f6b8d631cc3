//! What the events of fighting and hunger carry.

use terrane_world::{Detail, MAX_FOOD};

use super::{Damage, Death, Food, ProjectileHit, ProjectileLaunch};
use crate::api::{EntityInfo, Item, Position};

impl Damage {
    /// Who does it, if anybody.
    pub fn attacker(&self) -> Option<EntityInfo> {
        self.0.other()
    }

    /// The kind of damage, such as `"fall"`.
    pub fn cause(&self) -> &str {
        detail!(&self.0.event.detail, Damage.cause)
    }

    /// In half hearts, before armour.
    pub fn amount(&self) -> f32 {
        *detail!(&self.0.event.detail, Damage.amount)
    }

    /// Changes the amount. Anything below 0, or NaN, is 0.
    pub fn set_amount(&mut self, amount: f32) {
        let amount = if amount > 0.0 { amount.min(f32::MAX) } else { 0.0 };
        *detail!(&mut self.0.event.detail, Damage.amount) = amount;
    }
}

impl Death {
    /// Who did it, if anybody.
    pub fn killer(&self) -> Option<EntityInfo> {
        self.0.other()
    }

    /// The kind of damage, such as `"fall"`.
    pub fn cause(&self) -> &str {
        detail!(&self.0.event.detail, Death.cause)
    }

    /// Whether a player keeps their items.
    pub fn keep_inventory(&self) -> bool {
        *detail!(&self.0.event.detail, Death.keeps_inventory)
    }

    /// Changes whether they do.
    pub fn set_keep_inventory(&mut self, keep: bool) {
        *detail!(&mut self.0.event.detail, Death.keeps_inventory) = keep;
    }
}

impl Food {
    /// The level of food so far, from 0 to 20.
    pub fn from(&self) -> u8 {
        *detail!(&self.0.event.detail, Food.from)
    }

    /// The new level.
    pub fn to(&self) -> u8 {
        *detail!(&self.0.event.detail, Food.to)
    }

    /// Changes the new level, up to 20.
    pub fn set_to(&mut self, food: u8) {
        *detail!(&mut self.0.event.detail, Food.to) = food.min(MAX_FOOD);
    }

    /// What is eaten. It is `None` for hunger.
    pub fn item(&self) -> Option<Item> {
        detail!(&self.0.event.detail, Food.eaten).as_ref().map(Item::of)
    }
}

impl ProjectileLaunch {
    /// The bow.
    pub fn item(&self) -> Item {
        Item::of(detail!(&self.0.event.detail, Launch.weapon))
    }

    /// How far it was drawn, from 0 to 1.
    pub fn power(&self) -> f32 {
        *detail!(&self.0.event.detail, Launch.power)
    }
}

impl ProjectileHit {
    /// Who shot it, as they were then.
    pub fn shooter(&self) -> EntityInfo {
        self.0.other().expect("every arrow has one")
    }

    /// Whom it has hit, unless that is a block.
    pub fn victim(&self) -> Option<EntityInfo> {
        let victim = detail!(&self.0.event.detail, Hit.victim).clone()?;
        Some(EntityInfo::of(&self.0.shard, *victim))
    }

    /// The block that it has hit, unless that is an entity.
    pub fn position(&self) -> Option<Position> {
        detail!(&self.0.event.detail, Hit.block).map(|at| Position::of(self.0.world(), at.corner()))
    }
}
