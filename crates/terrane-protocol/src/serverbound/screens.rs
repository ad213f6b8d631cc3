//! What a client's screens send: the book editor, the statistics, the game rules and the debug keys.

use terrane_data::{BlockPos, BookEdit, EntityId};

use crate::reader::{DecodeError, Reader, Result};
use crate::writer::Writer;

/// A request that needs an answer, and does not concern the player's body.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ScreenRequest {
    Statistics,
    GameRules,
    /// The names and new values of rules, with no control character or section sign.
    SetGameRules(Vec<(Box<str>, Box<str>)>),
    /// F3+I waits for a block's data before it copies a command.
    BlockData {
        transaction: i32,
        position: BlockPos,
    },
    /// F3+I waits for an entity's data before it copies a command.
    EntityData {
        transaction: i32,
        entity: EntityId,
    },
    Unsupported(UnsupportedAction),
}

/// Something that a player did on purpose, and that Terrane has no rule for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnsupportedAction {
    id: i32,
    /// Words that complete "This server does not support".
    pub what: &'static str,
}

pub(super) const EDIT_BOOK: i32 = 0x18;
pub(super) const CLIENT_COMMAND: i32 = 0x0c;
pub(super) const BLOCK_DATA: i32 = 0x02;
pub(super) const ENTITY_DATA: i32 = 0x19;
pub(super) const SET_GAME_RULES: i32 = 0x39;

const UNSUPPORTED: [(i32, &str); 11] = [
    (0x04, "changing the difficulty"),
    (0x1b, "jigsaw blocks"),
    (0x1d, "locking the difficulty"),
    (0x25, "picking an entity's item"),
    (0x36, "command blocks"),
    (0x37, "command blocks"),
    (0x3a, "jigsaw blocks"),
    (0x3b, "structure blocks"),
    (0x3c, "test blocks"),
    (0x3e, "looking through an entity's eyes"),
    (0x41, "test blocks"),
];

const MAX_PAGES: usize = 100;
const MAX_PAGE_LENGTH: usize = 1024;
const MAX_TITLE_LENGTH: usize = 32;
/// The game has 59 rules.
const MAX_RULES: usize = 128;
const MAX_RULE_LENGTH: usize = 256;

pub(super) fn read_edit(from: &mut Reader<'_>) -> Result<BookEdit> {
    let slot = from.var_int()?;
    let mut pages = Vec::new();
    for _ in 0..from.count("number of pages", MAX_PAGES)? {
        let page = from.string("page of a book", MAX_PAGE_LENGTH)?;
        pages.push(page.replace(|c| c != '\n' && is_markup(c), ""));
    }
    let title = match from.bool()? {
        true => Some(from.string("title of a book", MAX_TITLE_LENGTH)?.replace(is_markup, "")),
        false => None,
    };
    Ok(BookEdit { slot, pages, title })
}

pub(super) fn write_edit<'o>(edit: &BookEdit, out: &'o mut Vec<u8>) -> &'o mut Vec<u8> {
    out.var_int(EDIT_BOOK).var_int(edit.slot).count(edit.pages.len());
    for page in &edit.pages {
        out.string(page);
    }
    match &edit.title {
        Some(title) => out.bool(true).string(title),
        None => out.bool(false),
    }
}

impl ScreenRequest {
    pub(super) fn read_rules(from: &mut Reader<'_>) -> Result<Self> {
        let mut rules = Vec::new();
        for _ in 0..from.count("number of game rules", MAX_RULES)? {
            rules.push((rule_text(from, "game rule")?, rule_text(from, "value of a game rule")?));
        }
        Ok(Self::SetGameRules(rules))
    }

    /// The request that a packet with this id stands for, if Terrane has no rule for it.
    pub(super) fn unsupported(id: i32) -> Option<Self> {
        let &(id, what) = UNSUPPORTED.iter().find(|(known, _)| *known == id)?;
        Some(Self::Unsupported(UnsupportedAction { id, what }))
    }

    pub(super) fn write<'o>(&self, out: &'o mut Vec<u8>) -> &'o mut Vec<u8> {
        match *self {
            Self::Statistics => out.var_int(CLIENT_COMMAND).u8(1),
            Self::GameRules => out.var_int(CLIENT_COMMAND).u8(2),
            Self::SetGameRules(ref rules) => {
                out.var_int(SET_GAME_RULES).count(rules.len());
                rules.iter().fold(out, |out, (name, value)| out.string(name).string(value))
            }
            Self::BlockData { transaction, position } => {
                out.var_int(BLOCK_DATA).var_int(transaction).block_pos(position)
            }
            Self::EntityData { transaction, entity } => {
                out.var_int(ENTITY_DATA).var_int(transaction).var_int(entity.0)
            }
            Self::Unsupported(action) => out.var_int(action.id),
        }
    }
}

fn rule_text(from: &mut Reader<'_>, field: &'static str) -> Result<Box<str>> {
    let text = from.string(field, MAX_RULE_LENGTH)?;
    if text.contains(is_markup) {
        return Err(DecodeError::IllegalCharacter(field));
    }
    Ok(text.into())
}

fn is_markup(character: char) -> bool {
    character.is_control() || character == '§'
}
