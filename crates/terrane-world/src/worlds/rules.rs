//! The game rules that the server honours.

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident: $kind:ident($type:ty) = $default:expr,)*) => {
        /// Every rule's value. The names and defaults are vanilla's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct GameRules {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Default for GameRules {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Rule {
            /// Every rule, in the order of their names.
            pub const ALL: &[Self] = &[$(Self {
                name: stringify!($name),
                field: |rules| RuleValue::$kind(&mut rules.$name),
            },)*];
        }
    };
}

rules! {
    /// Whether the sun moves.
    advance_time: Flag(bool) = true,
    /// Whether the weather changes by itself.
    advance_weather: Flag(bool) = true,
    /// Whether a mined block drops its item.
    block_drops: Flag(bool) = true,
    /// Whether players are hurt by lack of air.
    drowning_damage: Flag(bool) = true,
    /// Whether players are hurt by falls.
    fall_damage: Flag(bool) = true,
    /// Whether players are hurt by lava.
    fire_damage: Flag(bool) = true,
    /// Whether clients skip the death screen.
    immediate_respawn: Flag(bool) = false,
    /// Whether players keep items and experience when they die.
    keep_inventory: Flag(bool) = false,
    /// How many blocks one command may change.
    max_block_modifications: Count(i32) = 32_768,
    /// Whether fed players heal.
    natural_health_regeneration: Flag(bool) = true,
    /// Whether players can hurt each other.
    pvp: Flag(bool) = true,
    /// Whether the debug screen hides coordinates.
    reduced_debug_info: Flag(bool) = false,
    /// Whether players are told of commands that succeed.
    send_command_feedback: Flag(bool) = true,
    /// Whether deaths are announced.
    show_death_messages: Flag(bool) = true,
}

/// One of the fields of [`GameRules`], for those who know it by name.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Its name, without `minecraft:`.
    pub name: &'static str,
    field: fn(&mut GameRules) -> RuleValue<'_>,
}

/// A rule's place in a [`GameRules`].
pub enum RuleValue<'r> {
    /// On or off.
    Flag(&'r mut bool),
    /// One or more.
    Count(&'r mut i32),
}

impl Rule {
    /// The rule of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|rule| rule.name == name).copied()
    }

    /// Where its value is.
    pub fn of(self, rules: &mut GameRules) -> RuleValue<'_> {
        (self.field)(rules)
    }

    /// Its value, with a flag as 0 or 1.
    pub fn get(self, mut rules: GameRules) -> i32 {
        match self.of(&mut rules) {
            RuleValue::Flag(flag) => (*flag).into(),
            RuleValue::Count(count) => *count,
        }
    }

    /// The inverse of [`get`](Self::get).
    pub fn set(self, rules: &mut GameRules, value: i32) {
        match self.of(rules) {
            RuleValue::Flag(flag) => *flag = value != 0,
            RuleValue::Count(count) => *count = value,
        }
    }
}
