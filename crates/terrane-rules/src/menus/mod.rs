//! Windows: opening and closing menus, and what clicks do in them.

mod clicking;
mod crafting;
mod creative;
mod display;
mod opening;
mod permission;
mod recipe_book;
mod slots;

pub(crate) use self::clicking::click_window;
pub use self::clicking::move_items;
pub(crate) use self::creative::{create_stack, pick_block};
pub use self::display::DisplayMenu;
pub use self::opening::{close_menu, close_menu_out_of_reach, open_menu};
pub(crate) use self::opening::{finish_closing, release_menu, window_closed};
pub(crate) use self::recipe_book::open_recipe_book;
pub use self::slots::WindowSlots;
pub(crate) use self::slots::{COOKED, FUEL, RAW};
