//! What the crafting grid and the furnaces make.

mod cooking;
mod dyes;
mod fireworks;
mod grid;
mod special;

pub use self::cooking::{Cooking, Oven, burn_ticks};
pub use self::grid::{Craft, Grid, Recipe, craft, remainder};

use crate::{Item, registry};

/// The items that one place of a recipe takes. An empty place takes none.
pub type Ingredient = Vec<Item>;

/// A recipe of the recipe book.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Listed {
    Grid(&'static Recipe),
    Cooking(&'static Cooking),
}

impl Listed {
    /// In the order of the numbers by which clients know them.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Recipe::all().iter().map(Self::Grid).chain(Cooking::all().iter().map(Self::Cooking))
    }

    /// Row by row, if it has a shape.
    pub fn ingredients(self) -> &'static [Ingredient] {
        match self {
            Self::Grid(recipe) => &recipe.ingredients,
            Self::Cooking(recipe) => std::slice::from_ref(&recipe.ingredient),
        }
    }
}

/// For a name that our own tables have.
fn item(name: &str) -> Item {
    Item::from_name(name).unwrap_or_else(|| panic!("the game has no item {name}"))
}

/// Names, and tags with a `#`, between spaces.
fn items(list: &str) -> Ingredient {
    let mut found = Vec::new();
    for word in list.split(' ') {
        match word.strip_prefix('#') {
            Some(tag) => {
                found.extend(members(tag).iter().filter_map(|&id| Item::from_id(id.into())))
            }
            None => found.push(item(word)),
        }
    }
    found
}

fn is_in(item: Item, tag: &str) -> bool {
    members(tag).contains(&(item.id() as u16))
}

fn members(tag: &str) -> &'static [u16] {
    let members = registry::tag_members("minecraft:item", &format!("minecraft:{tag}"));
    members.unwrap_or_else(|| panic!("the game has no tag {tag}"))
}
