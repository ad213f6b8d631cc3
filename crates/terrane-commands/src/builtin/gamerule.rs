//! `gamerule`. Only the rules that the server honours are in the grammar.

use terrane_data::Text;
use terrane_world::{GameRules, Rule, RuleValue};

use crate::arguments::{Argument, boolean, integer};
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::{Node, argument, level, literal};

const FLAG: Argument<bool> = boolean("value");
const COUNT: Argument<i32> = integer("value", Some(1));

/// Vanilla's other rules.
const UNSUPPORTED: &str = "\
    allow_entering_nether_using_portals block_explosion_drop_decay command_block_output \
    command_blocks_work elytra_movement_check ender_pearls_vanish_on_death entity_drops \
    fire_spread_radius_around_player forgive_dead_players freeze_damage global_sound_events \
    lava_source_conversion limited_crafting locator_bar log_admin_commands max_command_forks \
    max_command_sequence_length max_entity_cramming max_minecart_speed \
    max_snow_accumulation_height mob_drops mob_explosion_drop_decay mob_griefing \
    player_movement_check players_nether_portal_creative_delay \
    players_nether_portal_default_delay players_sleeping_percentage projectiles_can_break_blocks \
    raids random_tick_speed respawn_radius show_advancement_messages spawn_mobs spawn_monsters \
    spawn_patrols spawn_phantoms spawn_wandering_traders spawn_wardens spawner_blocks_work \
    spectators_generate_chunks spread_vines tnt_explodes tnt_explosion_drop_decay \
    universal_anger water_source_conversion";

/// Names from before 1.21.11 that changed by more than their case.
const RENAMED: &[(&str, &str)] = &[
    ("announceAdvancements", "show_advancement_messages"),
    ("commandBlocksEnabled", "command_blocks_work"),
    ("commandModificationBlockLimit", "max_block_modifications"),
    ("disableElytraMovementCheck", "elytra_movement_check"),
    ("disablePlayerMovementCheck", "player_movement_check"),
    ("disableRaids", "raids"),
    ("doDaylightCycle", "advance_time"),
    ("doEntityDrops", "entity_drops"),
    ("doFireTick", "fire_spread_radius_around_player"),
    ("doImmediateRespawn", "immediate_respawn"),
    ("doInsomnia", "spawn_phantoms"),
    ("doLimitedCrafting", "limited_crafting"),
    ("doMobLoot", "mob_drops"),
    ("doMobSpawning", "spawn_mobs"),
    ("doPatrolSpawning", "spawn_patrols"),
    ("doTileDrops", "block_drops"),
    ("doTraderSpawning", "spawn_wandering_traders"),
    ("doVinesSpread", "spread_vines"),
    ("doWardenSpawning", "spawn_wardens"),
    ("doWeatherCycle", "advance_weather"),
    ("maxCommandChainLength", "max_command_sequence_length"),
    ("maxCommandForkCount", "max_command_forks"),
    ("minecartMaxSpeed", "max_minecart_speed"),
    ("naturalRegeneration", "natural_health_regeneration"),
    ("snowAccumulationHeight", "max_snow_accumulation_height"),
    ("spawnRadius", "respawn_radius"),
    ("spawnerBlocksEnabled", "spawner_blocks_work"),
];

pub(super) fn grammar() -> Node {
    let rules = Rule::ALL.iter().flat_map(|&rule| {
        let value = match rule.of(&mut GameRules::default()) {
            RuleValue::Flag(_) => argument(FLAG),
            RuleValue::Count(_) => argument(COUNT),
        };
        let value = value.runs(move |call| set(call, rule));
        [rule.name, &format!("minecraft:{}", rule.name)]
            .map(|name| literal(name).runs(move |call| query(call, rule)).then(value.clone()))
    });
    literal("gamerule").requires(level::GAME_MASTER).then_each(rules).explains(explain)
}

async fn query(call: Call, rule: Rule) -> Result<i32> {
    let rules = call.world()?.rules();
    call.reply(tr!("commands.gamerule.query", rule.name, shown(rule, rules)));
    Ok(rule.get(rules))
}

async fn set(call: Call, rule: Rule) -> Result<i32> {
    let world = call.world()?;
    let mut rules = world.rules();
    match rule.of(&mut rules) {
        RuleValue::Flag(flag) => *flag = *call.get(FLAG),
        RuleValue::Count(count) => *count = *call.get(COUNT),
    }
    call.shard().set_rules(call.token(), &world, rules);
    call.announce(tr!("commands.gamerule.set", rule.name, shown(rule, rules)));
    Ok(rule.get(rules))
}

fn shown(rule: Rule, mut rules: GameRules) -> String {
    match rule.of(&mut rules) {
        RuleValue::Flag(flag) => flag.to_string(),
        RuleValue::Count(count) => count.to_string(),
    }
}

fn explain(word: &str) -> Option<Text> {
    let word = word.strip_prefix("minecraft:").unwrap_or(word);
    let renamed = RENAMED.iter().find(|(old, _)| old.eq_ignore_ascii_case(word));
    let letters = |name: &str| name.replace('_', "").to_ascii_lowercase();
    let wanted = letters(renamed.map_or(word, |(_, new)| new));
    let is_meant = |name: &&str| letters(name) == wanted;
    Some(Text::literal(match Rule::ALL.iter().map(|rule| rule.name).find(is_meant) {
        Some(name) if name == word => return None,
        Some(name) => format!("The game rule {word} is now called {name}"),
        None if UNSUPPORTED.split(' ').any(|name| is_meant(&name)) => {
            format!("This server does not support the game rule {word}")
        }
        None => return None,
    }))
}
