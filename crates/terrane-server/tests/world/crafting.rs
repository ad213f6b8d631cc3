//! The crafting grids, the recipe book, and ender chests.

use serde_json::json;
use terrane_data::recipes::{Grid, Listed, craft};
use terrane_data::{ItemStack, Nbt};
use terrane_protocol::clientbound::{GhostRecipe, RecipeBook};
use terrane_protocol::serverbound::Play;

use crate::actor::{Who, item};
use crate::kit::{Kit, at};
use crate::large_items::stack;
use crate::orders::Orders;
use terrane_rules::operations::EntityOperation;

const PICK_UP: u8 = 0;
const SHIFT: u8 = 1;
/// The first slot of the hotbar, in the inventory's window and in a table's.
const HOTBAR: i16 = 36;
const TABLE_HOTBAR: i16 = 37;

impl Kit {
    fn at_table(gifts: &[(&str, u8)]) -> (Self, Who) {
        let mut kit = Kit::arena();
        let ann = kit.join("ann");
        kit.set(at(2, 0, 0), "crafting_table");
        for &(name, count) in gifts {
            kit.give(ann, name, count);
        }
        kit.touch(ann, at(2, 0, 0));
        (kit, ann)
    }

    pub fn ask_for_recipe(&mut self, who: Who, result: &str, wants_all: bool) {
        let makes = |recipe| match recipe {
            Listed::Grid(recipe) => recipe.result.item == item(result),
            Listed::Cooking(recipe) => recipe.result == item(result),
        };
        let (window, recipe) =
            (self.seen(who).window, Listed::all().position(makes).unwrap() as i32);
        self.send(who, [Play::PlaceRecipe { window, recipe, wants_all }]);
    }
}

/// A `-` is an empty slot.
fn made_of(names: &str, special: &[ItemStack]) -> Option<ItemStack> {
    let slot = |name: &str| match name.parse::<usize>() {
        Ok(index) => Some(special[index].clone()),
        Err(_) => (name != "-").then(|| ItemStack::new(item(name), 1)),
    };
    let mut grid = Vec::from_iter(names.split(' ').map(slot));
    grid.resize(9, None);
    craft(Grid(&grid)).map(|it| it.result)
}

#[test]
fn a_shape_may_be_moved_or_mirrored_and_a_tag_may_be_mixed() {
    for (grid, made) in [
        ("oak_planks birch_planks - stick bamboo_planks - stick", Some("wooden_axe")),
        ("- oak_planks oak_planks - oak_planks stick - - stick", Some("wooden_axe")),
        ("- - - - - charcoal - - stick", Some("torch")),
        ("stick - - charcoal", None),
        ("oak_planks oak_planks - oak_planks oak_planks - dirt", None),
        ("- sugar - - - blue_egg pumpkin", Some("pumpkin_pie")),
        ("red_dye red_wool", None),
    ] {
        assert_eq!(made_of(grid, &[]).map(|it| it.item), made.map(item), "{grid}");
    }
}

#[test]
fn special_recipes_follow_their_ingredients() {
    let cross = json!([{ "pattern": "cross", "color": "red" }]);
    let special = [
        stack(
            "iron_pickaxe",
            json!({ "damage": 200, "enchantments": { "efficiency": 1, "vanishing_curse": 1 } }),
        ),
        stack("blue_shulker_box", json!({ "custom_name": "Mine" })),
        stack("white_banner", json!({ "banner_patterns": cross })),
        stack("lingering_potion", json!({ "potion_contents": { "potion": "poison" } })),
        made_of("gunpowder red_dye diamond feather", &[]).unwrap(),
        stack(
            "written_book",
            json!({ "written_book_content": { "title": "T", "author": "A", "generation": 1 } }),
        ),
    ];
    let burst = json!({ "shape": "burst", "colors": [0xb3_312c], "has_trail": true });
    for (grid, name, count, components) in [
        (
            "0 - 0",
            "iron_pickaxe",
            1,
            json!({ "damage": 138, "enchantments": { "vanishing_curse": 1 } }),
        ),
        ("red_dye 1", "red_shulker_box", 1, json!({ "custom_name": "Mine" })),
        (
            "leather_boots red_dye yellow_dye",
            "leather_boots",
            1,
            json!({ "dyed_color": 0xd7_8331 }),
        ),
        ("white_banner 2", "white_banner", 1, json!({ "banner_patterns": cross })),
        ("2 shield", "shield", 1, json!({ "banner_patterns": cross, "base_color": "white" })),
        (
            "arrow arrow arrow arrow 3 arrow arrow arrow arrow",
            "tipped_arrow",
            8,
            json!({ "potion_contents": { "potion": "poison" } }),
        ),
        (
            "paper gunpowder gunpowder 4",
            "firework_rocket",
            3,
            json!({ "fireworks": { "flight_duration": 2, "explosions": [burst] } }),
        ),
        (
            "- brick - brick - brick - skull_pottery_sherd",
            "decorated_pot",
            1,
            json!({ "pot_decorations": ["brick", "brick", "brick", "skull_pottery_sherd"] }),
        ),
        ("map filled_map map", "filled_map", 3, json!({})),
    ] {
        assert_eq!(
            made_of(grid, &special),
            Some(stack(name, components).with_count(count)),
            "{grid}"
        );
    }
    let faded = made_of("4 blue_dye", &special).unwrap().get("firework_explosion").unwrap();
    assert_eq!(faded.get("fade_colors").map(Nbt::to_json), Some(json!([0x25_3192])));
    let copies = made_of("5 writable_book writable_book", &special).unwrap();
    assert_eq!((copies.count, made_of("0 writable_book", &[copies])), (2, None));
    assert_eq!(made_of("gunpowder red_dye feather gold_nugget", &[]), None);
}

#[test]
fn each_way_of_taking_a_result_uses_up_its_ingredients() {
    let mut kit = Kit::arena();
    let ann = kit.join("ann");
    kit.give(ann, "oak_log", 30);
    kit.click(ann, HOTBAR, 0, PICK_UP);
    kit.click(ann, 4, 0, PICK_UP);
    assert_eq!(kit.seen(ann).slots[0], Some((item("oak_planks"), 4)));
    // A throw, a number key twice, a left click, a right click, and a double click that gathers.
    for (slot, button, mode) in
        [(0, 0, 4), (0, 3, 2), (0, 3, 2), (0, 0, 0), (0, 1, 0), (9, 0, 6), (9, 0, 0)]
    {
        kit.click(ann, slot, button, mode);
    }
    assert_eq!(
        (kit.count(ann, "oak_log"), kit.count(ann, "oak_planks"), kit.dropped("oak_planks")),
        (26, 12, vec![4])
    );
    kit.click(ann, 0, 0, SHIFT);
    assert_eq!(
        (kit.count(ann, "oak_log"), kit.count(ann, "oak_planks"), kit.seen(ann).slots[0]),
        (0, 116, None)
    );
}

#[test]
fn nothing_is_crafted_that_does_not_fit_whole() {
    let (mut kit, ann) = Kit::at_table(&[("oak_log", 9), ("oak_planks", 58)]);
    kit.click(ann, TABLE_HOTBAR, 0, SHIFT);
    (0..35).for_each(|_| kit.give(ann, "dirt", 64));
    kit.click(ann, 0, 0, SHIFT);
    assert_eq!((kit.count(ann, "oak_log"), kit.count(ann, "oak_planks")), (8, 62));
}

#[test]
fn the_book_lays_a_cake_out_and_its_buckets_come_back() {
    let milk = ("milk_bucket", 1);
    let (mut kit, ann) = Kit::at_table(&[milk, milk, milk, ("sugar", 5), ("wheat", 9)]);
    kit.send(ann, [Play::RecipeBook, Play::RecipeBook]);
    kit.ask_for_recipe(ann, "cake", true);
    assert_eq!((kit.seen(ann).count::<RecipeBook>(), kit.seen(ann).count::<GhostRecipe>()), (1, 1));
    kit.give(ann, "brown_egg", 2);
    kit.ask_for_recipe(ann, "cake", true);
    kit.click(ann, 0, 0, SHIFT);
    let counts = ["cake", "bucket", "milk_bucket", "sugar", "wheat", "brown_egg"]
        .map(|it| kit.count(ann, it));
    assert_eq!(counts, [1, 3, 0, 3, 6, 1]);
}

#[test]
fn each_click_in_the_book_adds_one_set() {
    let (mut kit, ann) = Kit::at_table(&[("oak_planks", 7)]);
    for sets in [1, 2, 3, 3] {
        kit.ask_for_recipe(ann, "oak_pressure_plate", false);
        assert_eq!([1, 2].map(|at| kit.seen(ann).slots[at]), [Some((item("oak_planks"), sets)); 2]);
    }
}

#[test]
fn what_lies_on_a_table_comes_back_after_a_crash_and_when_the_table_goes() {
    let (mut kit, ann) = Kit::at_table(&[("diamond", 9)]);
    kit.ask_for_recipe(ann, "diamond_block", false);
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    let ann = kit.join("ann");
    assert_eq!(kit.seen(ann).slots[HOTBAR as usize], Some((item("diamond"), 9)));
    kit.touch(ann, at(2, 0, 0));
    kit.click(ann, TABLE_HOTBAR, 0, SHIFT);
    kit.set(at(2, 0, 0), "air");
    kit.pass(2);
    assert_eq!(
        (kit.seen(ann).window, kit.seen(ann).slots[HOTBAR as usize]),
        (0, Some((item("diamond"), 9)))
    );
}

#[test]
fn an_ender_chest_shows_each_player_their_own_items_through_a_death_and_a_restart() {
    let mut kit = Kit::arena();
    let (ann, bob) = (kit.join("ann"), kit.join("bob"));
    kit.fill(at(2, 0, 0), at(2, 0, 1), "ender_chest");
    kit.give(ann, "diamond", 7);
    [ann, bob].into_iter().for_each(|who| kit.touch(who, at(2, 0, 0)));
    kit.click(ann, 54, 0, SHIFT);
    assert_eq!(kit.seen(bob).slots[0], None);
    kit.on(ann, |it| it.order(EntityOperation::Kill));
    kit.respawn(ann);
    kit.save().unwrap();
    let mut kit = kit.restart(|_| ());
    let ann = kit.join("ann");
    kit.touch(ann, at(2, 0, 1));
    assert_eq!(
        (kit.seen(ann).slots[0], kit.dropped("diamond")),
        (Some((item("diamond"), 7)), vec![])
    );
}
