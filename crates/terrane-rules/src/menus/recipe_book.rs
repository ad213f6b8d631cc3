//! The recipe book. Every player knows every recipe, and a click on one moves its ingredients into place.

use std::collections::BTreeMap;

use terrane_data::recipes::{Ingredient, Listed};
use terrane_data::{Item, WindowKind};
use terrane_world::{Notice, Player, Slot, count_in, pour, spread};

use super::slots::{RAW, WindowSlots};

/// A client gets the recipes when it first opens its book, so that joining costs nothing for them.
pub(crate) fn open_recipe_book(player: &mut Player) {
    if !std::mem::replace(&mut player.window.has_recipes, true) {
        player.notify(Notice::RecipeBook);
    }
}

impl WindowSlots {
    /// Lays out one more set of the recipe's ingredients than there is, or as many as the player has.
    pub(super) fn place_recipe(&mut self, number: usize, wants_all: bool) {
        let Some(recipe) = Listed::all().nth(number) else { return };
        let Some(places) = self.places_of(recipe) else { return };
        let laid_out = |&(at, wanted): &(usize, &Ingredient)| {
            count_in(&self.slots[at].clone().filter(|it| wanted.contains(&it.item)))
        };
        let sets = places.iter().map(laid_out).min().unwrap_or(0);

        let mut slots = self.slots.clone();
        let inputs = if self.has_grid() { self.grid() } else { RAW..RAW + 1 };
        for at in inputs {
            let mut stack = slots[at].take();
            spread(&mut stack, &mut slots, self.storage());
            if stack.is_some() {
                return;
            }
        }
        let most = if wants_all { 64 } else { sets + 1 };
        let choice = (1..=most)
            .rev()
            .find_map(|count| Some((count, choose(&slots[self.storage()], &places, count)?)));
        match choice {
            Some((count, items)) => {
                for (&(to, _), item) in places.iter().zip(items) {
                    let mut gathered = None;
                    for slot in
                        slots[self.storage()].iter_mut().filter(|it| plain_item(it) == Some(item))
                    {
                        let missing = count - count_in(&gathered);
                        pour(slot, &mut gathered, missing);
                    }
                    slots[to] = gathered;
                }
            }
            None => self.lacking = Some(recipe),
        }
        self.slots = slots;
    }

    /// The slot of each ingredient, if this window can make the recipe.
    fn places_of(&self, recipe: Listed) -> Option<Vec<(usize, &'static Ingredient)>> {
        let side = self.grid().len().isqrt();
        let (first, width) = match recipe {
            Listed::Cooking(recipe) if self.kind == WindowKind::Oven(recipe.oven) => (RAW, 1),
            Listed::Grid(recipe) if recipe.fits(side) => {
                (self.grid().start, if recipe.width == 0 { side } else { recipe.width })
            }
            _ => return None,
        };
        let ingredients = recipe.ingredients().iter().enumerate().filter(|(_, it)| !it.is_empty());
        Some(
            ingredients
                .map(|(at, wanted)| (first + at / width * side + at % width, wanted))
                .collect(),
        )
    }
}

/// The book leaves alone what is named, worn or otherwise special.
fn plain_item(slot: &Slot) -> Option<Item> {
    slot.as_ref().filter(|it| it.components.is_empty()).map(|it| it.item)
}

/// For each place, an item of which the player has `count` for it.
fn choose(storage: &[Slot], places: &[(usize, &Ingredient)], count: u8) -> Option<Vec<Item>> {
    let mut stock = BTreeMap::<Item, usize>::new();
    for slot in storage {
        if let Some(item) = plain_item(slot).filter(|it| it.max_stack_size() >= count) {
            *stock.entry(item).or_default() += usize::from(count_in(slot));
        }
    }
    let mut chosen = Vec::new();
    for (_, wanted) in places {
        let (item, left) = stock
            .iter_mut()
            .find(|(item, left)| wanted.contains(item) && **left >= count.into())?;
        *left -= usize::from(count);
        chosen.push(*item);
    }
    Some(chosen)
}
