//! Compares our recipes with those of the game's data pack, whose `minecraft` folder is the argument.
//! It exits 1 if any differs or is lacking. `cargo xtask conform` runs it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::Value;
use terrane_data::recipes::{Cooking, Grid, Ingredient, Oven, Recipe, craft};
use terrane_data::{Item, ItemStack, Nbt};

struct Pack(PathBuf);

fn main() -> ExitCode {
    let pack = Pack(std::env::args_os().nth(1).expect("the folder of the game's data").into());
    let (mut grid_recipes, mut cookings) = (Vec::new(), Vec::new());
    let mut tally = BTreeMap::<(String, &str), usize>::new();
    for file in fs::read_dir(pack.0.join("recipe")).expect("it has recipes") {
        let path = file.expect("it can be listed").path();
        let json = read(&path);
        let kind = json["type"].as_str().expect("it has a type").replace("minecraft:", "");
        let agrees = if let Some(recipes) = pack.grid_recipes(&kind, &json) {
            let agrees =
                recipes.iter().all(|recipe| grids_of(recipe).all(|grid| makes(&grid, recipe)));
            grid_recipes.extend(recipes);
            Some(agrees)
        } else if let Some(cooking) = pack.cooking(&kind, &json) {
            let agrees = cooks(&cooking) && json["cookingtime"] == cooking.oven.cooking_ticks();
            cookings.push(cooking);
            Some(agrees)
        } else {
            None
        };
        if agrees == Some(false) {
            println!("differs: {}", path.display());
        }
        let verdict =
            agrees.map_or("not compared", |agrees| if agrees { "agree" } else { "differ" });
        *tally.entry((kind, verdict)).or_default() += 1;
    }

    for ours in Recipe::all() {
        let is_known = |grid: Vec<_>| {
            grid_recipes.iter().any(|it| it.result == ours.result && it.matches(Grid(&grid)))
        };
        if !grids_of(ours).all(is_known) {
            println!("only ours: {ours:?}");
            *tally.entry(("grid".into(), "only ours")).or_default() += 1;
        }
    }
    for ours in Cooking::all() {
        let is_known =
            |raw| cookings.iter().any(|it| it.oven == ours.oven && it.ingredient.contains(raw));
        if !ours.ingredient.iter().all(is_known) {
            println!("only ours: {ours:?}");
            *tally.entry(("cooking".into(), "only ours")).or_default() += 1;
        }
    }
    for ((kind, verdict), count) in &tally {
        println!("{count:5} {verdict:13} {kind}");
    }
    ExitCode::from(u8::from(tally.keys().any(|(_, verdict)| *verdict != "agree")))
}

impl Pack {
    fn grid_recipes(&self, kind: &str, json: &Value) -> Option<Vec<Recipe>> {
        let shapeless = |ingredients| Recipe {
            width: 0,
            ingredients,
            result: stack(&json["result"]),
            keeps_components: false,
        };
        Some(match kind {
            "crafting_shapeless" => vec![shapeless(
                json["ingredients"].as_array()?.iter().map(|it| self.items(it)).collect(),
            )],
            "crafting_shaped" => {
                let rows =
                    Vec::from_iter(json["pattern"].as_array()?.iter().filter_map(Value::as_str));
                // The game leaves out the columns that are empty in every row.
                let is_used =
                    |&column: &usize| rows.iter().any(|row| row.as_bytes()[column] != b' ');
                let used = Vec::from_iter((0..rows[0].len()).filter(is_used));
                let columns = *used.first()?..used.last()? + 1;
                let keys = rows.iter().flat_map(|row| row[columns.clone()].chars());
                let ingredients =
                    keys.map(|key| self.items(&json["key"][key.to_string()])).collect();
                vec![Recipe { width: columns.len(), ..shapeless(ingredients) }]
            }
            "crafting_transmute" => {
                let most = json["material_count"]["max"].as_u64();
                let with_materials = |count: u64| {
                    let mut recipe = shapeless(vec![self.items(&json["material"]); count as usize]);
                    let mut inputs = self.items(&json["input"]);
                    match most {
                        Some(_) => recipe.result.count += count as u8,
                        None => inputs.retain(|&it| it != recipe.result.item),
                    }
                    recipe.ingredients.push(inputs);
                    recipe
                };
                (1..=most.unwrap_or(1)).map(with_materials).collect()
            }
            _ => return None,
        })
    }

    fn cooking(&self, kind: &str, json: &Value) -> Option<Cooking> {
        let oven = match kind {
            "smelting" => Oven::Furnace,
            "blasting" => Oven::BlastFurnace,
            "smoking" => Oven::Smoker,
            _ => return None,
        };
        let (ingredient, result) = (self.items(&json["ingredient"]), stack(&json["result"]).item);
        Some(Cooking { oven, ingredient, result, experience: json["experience"].as_f64()? as f32 })
    }

    fn items(&self, given: &Value) -> Ingredient {
        match given {
            Value::Array(list) => list.iter().flat_map(|it| self.items(it)).collect(),
            Value::String(name) => match name.strip_prefix("#minecraft:") {
                Some(tag) => {
                    self.items(&read(&self.0.join(format!("tags/item/{tag}.json")))["values"])
                }
                None => vec![Item::from_name(name).expect("we have every item")],
            },
            _ => Vec::new(),
        }
    }
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).expect("the file is there")).expect("it is JSON")
}

fn stack(json: &Value) -> ItemStack {
    let item = json["id"].as_str().and_then(Item::from_name).expect("we have every item");
    let components =
        Nbt::from_json(json["components"].clone()).and_then(|it| it.as_compound().cloned());
    let count = json["count"].as_u64().unwrap_or(1) as u8;
    ItemStack::from_data(item, count, &components.unwrap_or_default())
        .expect("the game's items are valid")
}

/// A grid for each item of each place, in which the other places have their first.
fn grids_of(recipe: &Recipe) -> impl Iterator<Item = Vec<Option<ItemStack>>> {
    let width = if recipe.width == 0 { 3 } else { recipe.width };
    let choices = recipe
        .ingredients
        .iter()
        .enumerate()
        .flat_map(|(at, items)| items.iter().map(move |&item| (at, item)));
    choices.map(move |(chosen, item)| {
        let mut grid = vec![None; 9];
        for (at, items) in recipe.ingredients.iter().enumerate() {
            let item = if at == chosen { Some(item) } else { items.first().copied() };
            grid[at / width * 3 + at % width] = item.map(|it| ItemStack::new(it, 1));
        }
        grid
    })
}

fn makes(grid: &[Option<ItemStack>], recipe: &Recipe) -> bool {
    craft(Grid(grid)).is_some_and(|it| it.result == recipe.result)
}

fn cooks(wanted: &Cooking) -> bool {
    let is_same =
        |ours: &Cooking| (ours.result, ours.experience) == (wanted.result, wanted.experience);
    wanted.ingredient.iter().all(|&raw| wanted.oven.recipe(raw).is_some_and(is_same))
}
