//! What the game has renamed since 1.13. Each function gives today's name, without `minecraft:`.

pub(super) const DYES: &str = "white orange magenta light_blue yellow lime pink gray light_gray \
    cyan purple blue brown green red black";

/// Drops the default namespace.
pub(crate) fn short(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

pub(crate) fn block(name: &str) -> &str {
    match short(name) {
        "chain" => "iron_chain",
        "grass" => "short_grass",
        "grass_path" => "dirt_path",
        "sign" => "oak_sign",
        "wall_sign" => "oak_wall_sign",
        name => name,
    }
}

pub(crate) fn item(name: &str) -> &str {
    match block(name) {
        "cactus_green" => "green_dye",
        "dandelion_yellow" => "yellow_dye",
        "rose_red" => "red_dye",
        "scute" => "turtle_scute",
        "zombie_pigman_spawn_egg" => "zombified_piglin_spawn_egg",
        "pottery_shard_archer" | "archer_pottery_shard" => "archer_pottery_sherd",
        "pottery_shard_arms_up" | "arms_up_pottery_shard" => "arms_up_pottery_sherd",
        "pottery_shard_prize" | "prize_pottery_shard" => "prize_pottery_sherd",
        "pottery_shard_skull" | "skull_pottery_shard" => "skull_pottery_sherd",
        name => name,
    }
}

/// Of a type that was split, the commonest part.
pub(crate) fn entity(name: &str) -> &str {
    match short(name) {
        "boat" => "oak_boat",
        "chest_boat" => "oak_chest_boat",
        "creaking_transient" => "creaking",
        "potion" => "splash_potion",
        "zombie_pigman" => "zombified_piglin",
        name => name,
    }
}

pub(super) fn enchantment(name: &str) -> &str {
    match short(name) {
        "sweeping" => "sweeping_edge",
        name => name,
    }
}

/// Attributes had a prefix until 1.21.2, and were in camel case until 1.16.
pub(super) fn attribute(name: &str) -> String {
    let name = match short(name).split_once('.') {
        Some(("generic" | "player" | "zombie" | "horse", rest)) => rest,
        _ => short(name),
    };
    let mut snake = String::new();
    for letter in name.chars() {
        snake.extend(letter.is_ascii_uppercase().then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
