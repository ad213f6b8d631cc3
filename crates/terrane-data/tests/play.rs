//! Well-known figures of the game, which the rules of play look up.

use terrane_data::*;

fn state(text: &str) -> BlockState {
    text.parse().unwrap()
}

fn item(name: &str) -> Item {
    Item::from_name(name).unwrap()
}

fn items() -> impl Iterator<Item = Item> {
    (0..).map_while(Item::from_id)
}

fn ticks_to_mine(block: &str, tool: &str) -> u32 {
    let (block, tool) = (state(block), item(tool));
    let rate = if tool.harvests(block) { 30.0 } else { 100.0 };
    (block.hardness().unwrap() * rate / tool.mining_speed(block)).ceil() as u32
}

/// The loot as text, when every random number is `luck`.
fn loot(block: &str, tool: &str, silk_touch: bool, luck: f32) -> String {
    let drops = state(block).loot(item(tool), silk_touch, &mut || luck);
    let drops = drops.iter().map(|(item, count)| format!("{count} {}", item.name()));
    drops.collect::<Vec<_>>().join(", ")
}

#[test]
fn mining_takes_the_times_that_players_know() {
    for (block, tool, ticks) in [
        ("dirt", "air", 15),
        ("oak_log", "air", 60),
        ("oak_log", "iron_pickaxe", 60),
        ("oak_log", "iron_axe", 10),
        ("stone", "air", 150),
        ("stone", "wooden_pickaxe", 23),
        ("stone", "copper_pickaxe", 9),
        ("stone", "golden_pickaxe", 4),
        ("iron_ore", "wooden_pickaxe", 150),
        ("iron_ore", "stone_pickaxe", 23),
        ("obsidian", "diamond_pickaxe", 188),
        ("obsidian", "netherite_pickaxe", 167),
        ("cobweb", "air", 400),
        ("cobweb", "wooden_sword", 8),
        ("melon", "iron_sword", 20),
        ("oak_leaves", "shears", 1),
        ("white_wool", "shears", 5),
        ("hay_block", "diamond_hoe", 2),
        ("torch", "air", 0),
    ] {
        assert_eq!(ticks_to_mine(block, tool), ticks, "{block} with {tool}");
    }
    assert_eq!((state("bedrock").hardness(), state("barrier").hardness()), (None, None));
}

#[test]
fn ores_need_a_pickaxe_of_their_tier() {
    let tiers = ["wooden", "golden", "stone", "copper", "iron", "diamond", "netherite"];
    for (block, weakest) in [("coal_ore", 0), ("iron_ore", 2), ("diamond_ore", 4), ("obsidian", 5)]
    {
        for (rank, tier) in tiers.iter().enumerate() {
            let harvests = item(&format!("{tier}_pickaxe")).harvests(state(block));
            assert_eq!(harvests, rank >= weakest, "{block} with {tier}");
        }
        assert!(!item("netherite_axe").harvests(state(block)));
    }
    assert!(item("wooden_shovel").harvests(state("snow")) && !Item::AIR.harvests(state("snow")));
}

#[test]
fn blocks_drop_their_product() {
    for (block, luck, expected) in [
        ("stone", 0.5, "1 cobblestone"),
        ("grass_block", 0.5, "1 dirt"),
        ("glass", 0.5, ""),
        ("tinted_glass", 0.5, "1 tinted_glass"),
        ("water", 0.5, ""),
        ("oak_slab[type=top]", 0.5, "1 oak_slab"),
        ("oak_slab[type=double]", 0.5, "2 oak_slab"),
        ("red_candle[candles=3]", 0.5, "3 red_candle"),
        ("deepslate_diamond_ore", 0.5, "1 diamond"),
        ("deepslate_bricks", 0.5, "1 deepslate_bricks"),
        ("lapis_ore", 0.0, "4 lapis_lazuli"),
        ("lapis_ore", 1.0, "9 lapis_lazuli"),
        ("gravel", 0.05, "1 flint"),
        ("gravel", 0.5, "1 gravel"),
        ("oak_leaves", 0.0, "1 oak_sapling, 1 stick, 1 apple"),
        ("oak_leaves", 0.5, ""),
        ("wheat[age=3]", 0.5, "1 wheat_seeds"),
        ("wheat[age=7]", 0.0, "1 wheat, 4 wheat_seeds"),
        ("carrots[age=7]", 0.9, "2 carrot"),
        ("oak_door[half=upper]", 0.5, "1 oak_door"),
        ("oak_door[half=lower]", 0.5, "1 oak_door"),
        ("red_bed[part=foot]", 0.5, "1 red_bed"),
        ("red_bed[part=head]", 0.5, "1 red_bed"),
        ("wall_torch", 0.5, "1 torch"),
        ("oak_wall_sign", 0.5, "1 oak_sign"),
        ("potted_poppy", 0.5, "1 flower_pot, 1 poppy"),
    ] {
        assert_eq!(loot(block, "iron_pickaxe", false, luck), expected, "{block}");
    }
}

#[test]
fn shears_and_silk_touch_keep_some_blocks_whole() {
    for block in ["stone", "glass", "diamond_ore", "oak_leaves", "ice", "melon"] {
        assert_eq!(loot(block, "iron_pickaxe", true, 0.5), format!("1 {block}"));
    }
    for block in ["spawner", "vine", "short_grass", "cake"] {
        assert_eq!(loot(block, "iron_pickaxe", true, 0.5), "", "{block}");
    }
    for block in ["vine", "short_grass", "oak_leaves", "cobweb"] {
        assert_eq!(loot(block, "shears", false, 0.5), format!("1 {block}"));
    }
    assert_eq!(loot("oak_slab[type=double]", "iron_axe", true, 0.5), "2 oak_slab");
    assert_eq!(loot("wheat[age=7]", "iron_axe", true, 0.9), "1 wheat, 1 wheat_seeds");
}

#[test]
fn every_state_drops_stacks_that_can_exist() {
    let ways = [(Item::AIR, false), (Item::AIR, true), (item("shears"), false)];
    for state in (0..).map_while(BlockState::from_id) {
        for ((tool, silk_touch), luck) in ways.iter().flat_map(|&way| [(way, 0.0), (way, 0.999)]) {
            for (item, count) in state.loot(tool, silk_touch, &mut || luck) {
                assert!(
                    item != Item::AIR && (1..=item.max_stack_size()).contains(&count),
                    "{state}"
                );
                assert!(!item.name().ends_with("_bucket"), "{state}");
            }
        }
    }
}

#[test]
fn blocks_carry_slow_and_cushion() {
    assert!(state("ladder").is_climbable() && state("vine").is_climbable());
    assert!(["water", "kelp", "oak_slab[waterlogged=true]"].iter().all(|it| state(it).is_water()));
    assert!(!state("oak_slab").is_water() && !state("lava").is_water() && state("lava").is_lava());
    assert!(state("cobweb").slows_falling() && state("honey_block").slows_falling());
    assert!(state("slime_block").bounces() && state("red_bed").bounces());
    let stone = state("stone");
    assert!(!(stone.is_climbable() || stone.is_lava() || stone.slows_falling() || stone.bounces()));
    let landings = ["slime_block", "hay_block", "honey_block", "red_bed", "stone"];
    assert_eq!(landings.map(|it| state(it).fall_damage_factor()), [0.0, 0.2, 0.2, 0.5, 1.0]);
}

#[test]
fn weapons_have_their_damage_speed_and_wear() {
    for (name, damage, attacks_per_second, wear_per_hit, wear_per_block) in [
        ("air", 1.0, 4.0, 0, 0),
        ("stone_bricks", 1.0, 4.0, 0, 0),
        ("wooden_sword", 4.0, 1.6, 1, 2),
        ("diamond_sword", 7.0, 1.6, 1, 2),
        ("stone_axe", 9.0, 0.8, 2, 1),
        ("netherite_axe", 10.0, 1.0, 2, 1),
        ("iron_pickaxe", 4.0, 1.2, 2, 1),
        ("diamond_shovel", 5.5, 1.0, 2, 1),
        ("trident", 9.0, 1.1, 1, 2),
    ] {
        let expected = Weapon { damage, attacks_per_second, wear_per_hit, wear_per_block };
        assert_eq!(item(name).weapon(), expected, "{name}");
    }
    let durability = ["diamond_sword", "bow", "stick"].map(|name| item(name).durability());
    assert_eq!(durability, [Some(1561), Some(384), None]);
    assert_eq!([Item::BOW, Item::SHIELD].map(Item::name), ["bow", "shield"]);
    assert_eq!(items().filter(|item| item.is_arrow()).count(), 3);
}

#[test]
fn suits_of_armour_add_up() {
    for (material, points, toughness) in [
        ("leather", 7.0, 0.0),
        ("copper", 10.0, 0.0),
        ("golden", 11.0, 0.0),
        ("chainmail", 12.0, 0.0),
        ("iron", 15.0, 0.0),
        ("diamond", 20.0, 8.0),
        ("netherite", 20.0, 12.0),
    ] {
        let suit = ["helmet", "chestplate", "leggings", "boots"];
        let suit = suit.map(|piece| item(&format!("{material}_{piece}")));
        let parts = [BodyPart::Head, BodyPart::Chest, BodyPart::Legs, BodyPart::Feet];
        assert_eq!(suit.map(Item::worn_on), parts.map(Some));
        let suit = suit.map(|piece| piece.armour().unwrap());
        assert_eq!(suit.iter().map(|piece| piece.points).sum::<f32>(), points);
        assert_eq!(suit.iter().map(|piece| piece.toughness).sum::<f32>(), toughness);
    }
    // Seven suits, the turtle shell, elytra, seven heads and the carved pumpkin.
    assert_eq!(items().filter_map(Item::worn_on).count(), 38);
    assert_eq!(items().filter_map(Item::armour).count(), 29);
}

#[test]
fn food_feeds_and_may_leave_a_bowl() {
    let steak = item("cooked_beef").food().unwrap();
    assert_eq!((steak.nutrition, steak.saturation, steak.eating_ticks), (8, 12.8, 32));
    assert!(!steak.always_edible && item("golden_apple").food().unwrap().always_edible);
    assert_eq!(item("mushroom_stew").food().unwrap().leftover, Some(item("bowl")));
    assert_eq!(
        (steak.leftover, item("stone").food(), item("cod_bucket").food()),
        (None, None, None)
    );
}

#[test]
fn mobs_have_their_health() {
    let names = ["player", "zombie", "chicken", "cow", "enderman", "iron_golem", "warden"];
    let health = names.map(|name| EntityType::from_name(name).unwrap().max_health());
    assert_eq!(health, [20.0, 20.0, 4.0, 10.0, 40.0, 100.0, 500.0]);
    let kinds = [EntityType::ITEM, EntityType::ARROW, EntityType::ZOMBIE];
    assert_eq!(kinds.map(EntityType::name), ["item", "arrow", "zombie"]);
}

#[test]
fn sounds_count_from_zero() {
    assert_eq!(
        Sound::from_name("minecraft:entity.allay.ambient_with_item").map(Sound::id),
        Some(0)
    );
    assert!(Sound::all().all(|sound| Sound::from_name(sound.name()) == Some(sound)));
    assert_eq!(Sound::from_name("entity.allay"), None);
}

#[test]
fn the_console_can_name_items_menus_and_deaths() {
    let english = |key: &str| Text::translate(key.to_owned(), []).to_string();
    assert_eq!(item("stone").translation_key(), "block.minecraft.stone");
    assert_eq!(item("redstone").translation_key(), "item.minecraft.redstone");
    assert!(items().map(Item::translation_key).all(|key| english(&key) != key));
    assert_eq!(english("container.chestDouble"), "Large Chest");
    let death = Text::translate("death.attack.player", ["Ann", "Bo"].map(Text::literal));
    assert_eq!(death.to_string(), "Ann was slain by Bo");
}
