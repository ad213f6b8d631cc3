//! Writing in a book and quill, signing it, and reading a signed book.

use terrane_data::{
    BookEdit, ComponentError, Compound, Hand, Item, ItemStack, NamedColor, Nbt, Text,
};
use terrane_scoreboard::Statistic;
use terrane_world::{HOTBAR, Notice, OFF_HAND, Player, Region};

use crate::items::{ItemLimit, check_inventory, pay_for_handling};
use crate::statistics::tally;

const DRAFT: &str = "minecraft:writable_book_content";
const SIGNED: &str = "minecraft:written_book_content";

/// Why a book keeps the text that it had.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("you no longer hold the book and quill")]
    NotHeld,
    #[error("take one book from the stack first")]
    Stacked,
    #[error(transparent)]
    Components(#[from] ComponentError),
    #[error(transparent)]
    Limit(#[from] ItemLimit),
}

pub(crate) fn edit_book(region: &Region<'_>, player: &mut Player, edit: BookEdit) {
    if let Err(why) = write_book(region, player, edit) {
        // The client has already put the text in its own copy of the book.
        player.window.resend();
        let message = Text::literal(format!("The book was not changed: {why}"));
        player.notify(Notice::Chat(message.color(NamedColor::Red)));
    }
}

/// Opens the signed book in this hand, and says whether the hand holds a book of either kind.
/// A client opens a book and quill by itself.
pub(super) fn use_book(region: &Region<'_>, player: &mut Player, hand: Hand) -> bool {
    let Some(stack) = player.held(hand) else { return false };
    let item = stack.item;
    if stack.has(SIGNED) {
        player.notify(Notice::OpenBook(hand));
    } else if !stack.has(DRAFT) {
        return false;
    }
    tally(region.shard, player, Statistic::Used(item), 1);
    true
}

fn write_book(region: &Region<'_>, player: &mut Player, edit: BookEdit) -> Result<(), Refusal> {
    let slot = inventory_slot(edit.slot).filter(|_| player.can_act()).ok_or(Refusal::NotHeld)?;
    let old = player.state.inventory.slots[slot].clone();
    let old = old.filter(|stack| stack.has(DRAFT)).ok_or(Refusal::NotHeld)?;
    // Writing in a whole stack would make copies of the text that no limit has counted.
    if old.count > 1 {
        return Err(Refusal::Stacked);
    }
    pay_for_handling(region, player, old.components.size())?;
    let new = edited(&old, edit, &player.handle.name)?;
    let before = player.state.inventory.size();
    check_inventory(before, before + new.components.size() - old.components.size())?;
    player.inventory_mut().slots[slot] = Some(new);
    Ok(())
}

fn inventory_slot(edited_slot: i32) -> Option<usize> {
    match edited_slot {
        BookEdit::OFF_HAND => Some(OFF_HAND),
        slot => HOTBAR.clone().nth(usize::try_from(slot).ok()?),
    }
}

/// The book with its new pages, and with every other component that it had.
fn edited(book: &ItemStack, edit: BookEdit, author: &str) -> Result<ItemStack, ComponentError> {
    // A page is a string, which a client shows as it is and never parses as a text component.
    let raw = |text: String| compound([("raw", Nbt::String(text))]);
    let pages = Nbt::List(edit.pages.into_iter().map(raw).collect());
    let mut data = book.components.to_data();
    let Some(title) = edit.title else {
        data.insert(DRAFT.into(), compound([("pages", pages)]));
        return ItemStack::from_data(book.item, book.count, &data);
    };
    data.remove(DRAFT);
    data.remove(&format!("!{SIGNED}"));
    let content = [
        ("title", raw(title)),
        ("author", author.into()),
        ("pages", pages),
        ("resolved", Nbt::Byte(1)),
    ];
    data.insert(SIGNED.into(), compound(content));
    let item = Item::from_name("written_book").expect("the game has signed books");
    ItemStack::from_data(item, book.count, &data)
}

fn compound<const N: usize>(fields: [(&str, Nbt); N]) -> Nbt {
    Nbt::Compound(Compound::from(fields.map(|(name, value)| (name.to_owned(), value))))
}
