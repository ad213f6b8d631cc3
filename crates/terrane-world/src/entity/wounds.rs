//! Damage, and what a body remembers of it.

use terrane_data::{EntityId, Text, Vec3};

use crate::identity::EntityInfo;

/// For this long after a hurt, another counts only as far as it is worse.
const MERCY_TICKS: u8 = 10;

/// For this long after a blow, a death is the attacker's kill.
const CREDIT_TICKS: u8 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DamageType {
    Player,
    Mob,
    Arrow,
    Fall,
    Void,
    Drowning,
    Lava,
    Starving,
    Border,
    Kill,
    Generic,
    Magic,
    Wither,
}

pub struct Damage {
    pub kind: DamageType,
    /// In half hearts, before armour.
    pub amount: f32,
    pub attacker: Option<Attacker>,
    /// The knock-back: its way across the ground, and its strength as its length.
    pub push: Vec3,
}

#[derive(Clone, Debug)]
pub struct Attacker {
    /// `None` for the archer of an arrow from the save.
    pub id: Option<EntityId>,
    pub info: EntityInfo,
    /// The weapon's name, if it was given one.
    pub weapon: Option<Text>,
}

/// What a body remembers of being hurt. It is not saved.
#[derive(Default)]
pub struct Wounds {
    mercy_ticks: u8,
    last_amount: f32,
    credit: Option<(Box<Attacker>, u8)>,
}

impl DamageType {
    /// Its entry in the `damage_type` registry.
    pub fn name(self) -> &'static str {
        match self {
            Self::Player => "player_attack",
            Self::Mob => "mob_attack",
            Self::Arrow => "arrow",
            Self::Fall => "fall",
            Self::Void => "out_of_world",
            Self::Drowning => "drown",
            Self::Lava => "lava",
            Self::Starving => "starve",
            Self::Border => "outside_border",
            Self::Generic => "generic",
            Self::Magic => "magic",
            Self::Wither => "wither",
            Self::Kill => "generic_kill",
        }
    }
}

impl Damage {
    /// Damage that nobody deals.
    pub fn of(kind: DamageType, amount: f32) -> Self {
        Self { kind, amount, attacker: None, push: Vec3::ZERO }
    }
}

impl Wounds {
    pub fn tick(&mut self) {
        self.mercy_ticks = self.mercy_ticks.saturating_sub(1);
        if let Some((_, ticks)) = &mut self.credit {
            *ticks -= 1;
            if *ticks == 0 {
                self.credit = None;
            }
        }
    }

    pub fn credited(&self) -> Option<&Attacker> {
        self.credit.as_ref().map(|(attacker, _)| &**attacker)
    }

    /// The part of the damage that counts.
    pub fn excess(&self, damage: &Damage) -> Option<f32> {
        Some(damage.amount - if self.mercy_ticks == 0 { 0.0 } else { self.last_amount })
            .filter(|&it| it > 0.0)
    }

    /// Says whether it is a new blow.
    pub fn admit(&mut self, damage: &Damage) -> bool {
        let is_new = self.mercy_ticks == 0;
        self.last_amount = damage.amount;
        self.mercy_ticks = if is_new { MERCY_TICKS } else { self.mercy_ticks };
        if let Some(attacker) = &damage.attacker {
            self.credit = Some((Box::new(attacker.clone()), CREDIT_TICKS));
        }
        is_new
    }
}
