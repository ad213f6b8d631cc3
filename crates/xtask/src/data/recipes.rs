//! The shaped and shapeless recipes.
//!
//! minecraft-data lists a recipe once for each of some of the items that an ingredient takes. So the rows
//! that differ in one ingredient are joined again, and a few rules add the choices that it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::sources::Sources;
use super::tags::Tags;
use super::{Output, array, intern, numbers};

/// In the recipes for these items, an ingredient that is in one of the tags takes all of that tag.
const TAKE_TAGS: [(&str, &[&str]); 7] = [
    ("barrel", &["planks", "wooden_slabs"]),
    ("chiseled_bookshelf", &["planks", "wooden_slabs"]),
    ("campfire", &["logs", "coals"]),
    ("soul_campfire", &["logs", "soul_fire_base_blocks"]),
    ("soul_torch", &["coals", "soul_fire_base_blocks"]),
    ("fire_charge", &["coals"]),
    ("pumpkin_pie", &["eggs"]),
];
/// A dye turns any other colour of these into its own.
const DYED_TAGS: [&str; 4] = ["beds", "harnesses", "wool", "wool_carpets"];

/// The ids of the items that it takes. An empty place has none.
type Ingredient = BTreeSet<usize>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    in_shape: Option<Vec<Vec<Option<usize>>>>,
    #[serde(default)]
    ingredients: Vec<Option<usize>>,
    result: Made,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Made {
    id: usize,
    count: u8,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Recipe {
    made: Made,
    /// A shapeless recipe has 0.
    width: usize,
    ingredients: Vec<Ingredient>,
}

pub fn write(out: &Output, sources: &Sources, items: &[&str], tags: &Tags) -> Result<()> {
    let rows: BTreeMap<usize, Vec<Row>> = sources.game_data("recipes")?;
    let mut recipes = BTreeSet::new();
    // Each flower makes another stew, which this table cannot say.
    for (_, rows) in rows.into_iter().filter(|(id, _)| items[*id] != "suspicious_stew") {
        for mut recipe in join(rows) {
            widen(&mut recipe, items, tags)?;
            recipes.insert(recipe);
        }
    }
    let mut pool = Vec::new();
    let mut lines = Vec::new();
    for Recipe { made, width, ingredients } in recipes {
        let index =
            |it: Ingredient| intern(&mut pool, format!("&{}", numbers(&Vec::from_iter(it))));
        let indexes = numbers(&Vec::from_iter(ingredients.into_iter().map(index)));
        lines.push(format!("({},{},{width},&{indexes})", made.id, made.count));
    }
    let code = format!(
        "static INGREDIENTS: &[&[u16]] = &{};\nstatic GRID_RECIPES: &[(u16, u8, u8, &[u16])] = &{};\n",
        array(pool),
        array(lines)
    );
    out.rust("recipes.rs", &code)
}

fn join(rows: Vec<Row>) -> Vec<Recipe> {
    let mut recipes: Vec<Recipe> = Vec::new();
    for Row { in_shape, ingredients, result } in rows {
        let width = in_shape.as_ref().map_or(0, |shape| shape[0].len());
        let places = in_shape.map_or(ingredients, |shape| shape.concat());
        let ingredients = Vec::from_iter(places.into_iter().map(Ingredient::from_iter));
        let new = Recipe { made: result, width, ingredients };
        if !recipes.iter_mut().any(|known| take_in(known, &new)) {
            recipes.push(new);
        }
    }
    recipes
}

/// Says whether `new` differs from `known` in one ingredient at most, which then takes both.
fn take_in(known: &mut Recipe, new: &Recipe) -> bool {
    let gaps =
        |recipe: &Recipe| Vec::from_iter(recipe.ingredients.iter().map(Ingredient::is_empty));
    if (known.made, known.width) != (new.made, new.width) || gaps(known) != gaps(new) {
        return false;
    }
    let pairs = known.ingredients.iter().cloned().zip(&new.ingredients);
    let differences = BTreeSet::from_iter(pairs.filter(|(old, new)| !new.is_subset(old)));
    if differences.len() > 1 {
        return false;
    }
    for (old, new) in differences {
        for ingredient in known.ingredients.iter_mut().filter(|it| **it == old) {
            ingredient.extend(new);
        }
    }
    true
}

fn widen(recipe: &mut Recipe, items: &[&str], tags: &Tags) -> Result<()> {
    let tag = |name: &str| {
        let members =
            tags.get(&format!("minecraft:{name}")).with_context(|| format!("no tag {name}"))?;
        anyhow::Ok(Ingredient::from_iter(members.iter().copied()))
    };
    let made = items[recipe.made.id];
    let named = TAKE_TAGS.iter().filter(|(item, _)| *item == made).flat_map(|(_, tags)| *tags);
    let mut choices = named.map(|name| tag(name)).collect::<Result<Vec<_>>>()?;
    if let Some(wood) = made.strip_suffix("_planks") {
        let logs = ["logs", "stems", "blocks"]
            .into_iter()
            .find_map(|kind| tag(&format!("{wood}_{kind}")).ok());
        choices.push(logs.with_context(|| format!("{wood} has no logs"))?);
    }
    let is_dye = |it: &Ingredient| it.iter().any(|&id| items[id].ends_with("_dye"));
    if recipe.width == 0 && recipe.ingredients.iter().any(is_dye) {
        for name in DYED_TAGS {
            let mut family = tag(name)?;
            if family.remove(&recipe.made.id) {
                choices.push(family);
            }
        }
    }
    for ingredient in recipe.ingredients.iter_mut() {
        if let Some(wider) = choices.iter().find(|it| !it.is_disjoint(ingredient)) {
            ingredient.clone_from(wider);
        }
    }
    Ok(())
}
