//! Gives players other ids, in the save and in the lists of a stopped shard.
//!
//! An id is replaced wherever a record or its key holds it, as 16 bytes or as text. Both keep their
//! length, so this needs no knowledge of a record's type, and reaches into plugins' data too.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrane_data::Uuid;
use terrane_records::folder::save_logins;
use terrane_scoreboard::Scoreboard;
use terrane_store::{Rewrite, Store};
use terrane_sync::{Epoch, Gate, GlobalOwner};

use crate::account::Account;
use crate::file::JsonFile;
use crate::lists::{Entry, List};
use crate::loss::ListsError;
use crate::permissions::Permissions;
use crate::roster::{Auth, Roster};

const ID_BYTES: usize = 16;
const ID_TEXT_BYTES: usize = 36;
/// Terrain names no player, and the scoreboard's pages go by a hash of the holder.
const UNTOUCHED_TYPES: [&str; 3] = ["terrane:chunk", "terrane:scores", "terrane:team_members"];

/// The new account for each old id.
pub type Moves = FxHashMap<Uuid, Account>;

impl Roster {
    /// Makes the moves, as one save. A record that a new id has already is replaced, with its tasks.
    /// The lists follow the save; if they fail, the same moves can be made again.
    pub fn make_moves(
        mut self,
        store: &Store,
        folder: &Path,
        auth: Auth,
        moves: &Moves,
    ) -> Result<(), ListsError> {
        self.move_records(store, moves)?;
        self.move_scores(store, moves)?;
        let left = self.stranded(auth).filter(|(id, _)| !moves.contains_key(id)).count();
        let left = if auth == Auth::Velocity { 0 } else { left as u64 };
        store.capture(|heap| save_logins(heap, auth.name(), left));
        store.commit(Epoch(1))?;

        let access = &mut self.access;
        move_entries(folder, &mut access.player_bans, moves, |it| &mut it.account)?;
        move_entries(folder, &mut access.whitelist, moves, |it| &mut it.account)?;
        move_entries(folder, &mut access.operators, moves, |it| &mut it.account)?;
        if move_grants(Arc::make_mut(&mut access.permissions), moves) {
            access.permissions.write(folder)?;
        }
        self.names.forget_ids(|id| moves.contains_key(&id));
        for account in moves.values() {
            self.names.note(account.clone());
        }
        Ok(self.names.write(folder)?)
    }

    fn move_records(&self, store: &Store, moves: &Moves) -> terrane_store::Result<()> {
        let has_joined = |id| self.get(id).is_some_and(|player| player.has_joined);
        let replaced = moves.iter().filter(|&(&old, new)| has_joined(old) && has_joined(new.uuid));
        let replaced = BTreeSet::from_iter(replaced.map(|(_, new)| new.uuid.into_bytes()));
        store.rewrite(&UNTOUCHED_TYPES, |type_name, key, value| {
            // Both ids would have the tasks that plugins start at a join.
            if type_name == "terrane:task"
                && value.windows(ID_BYTES).any(|id| replaced.contains(id))
            {
                return Rewrite::Delete;
            }
            let is_key_changed = replace_ids(key, moves);
            let is_value_changed = replace_ids(value, moves);
            if is_key_changed || is_value_changed { Rewrite::Put } else { Rewrite::Keep }
        })
    }

    /// Scores and teams go by name, which may differ in the new account, or by an id as text.
    fn move_scores(&self, store: &Store, moves: &Moves) -> Result<(), ListsError> {
        let owner = GlobalOwner::new();
        let mut board = Scoreboard::new(&owner, Arc::new(Gate::new()));
        terrane_records::scoreboard::load(&mut board, store)?;
        for (&old, new) in moves {
            rename_holder(&board, &old.to_string(), &new.uuid.to_string());
            if let Some(player) = self.get(old).filter(|player| player.name != new.name) {
                rename_holder(&board, &player.name, &new.name);
            }
        }
        let token = owner.claim().expect("nobody else has this owner");
        board.freeze();
        store.capture(|heap| terrane_records::scoreboard::save(&board, &token, heap));
        Ok(())
    }
}

fn rename_holder(board: &Scoreboard, old: &str, new: &str) {
    for (objective, score) in board.scores_of(old) {
        board.restore(new, &objective.name, score).expect("the objective has just been listed");
    }
    board.reset_all(old);
    if let Some(team) = board.leave(old) {
        board.join(new, &team).expect("the team has just had a member");
    }
}

/// Says whether it replaced any.
fn replace_ids(bytes: &mut [u8], moves: &Moves) -> bool {
    let (mut at, mut is_changed) = (0, false);
    while let Some(raw) = bytes.get(at..at + ID_BYTES) {
        let text = bytes.get(at..at + ID_TEXT_BYTES).filter(|text| text[8] == b'-');
        let as_text = text.and_then(|text| Uuid::try_parse_ascii(text).ok());
        if let Some(new) = as_text.and_then(|id| moves.get(&id)) {
            bytes[at..at + ID_TEXT_BYTES].copy_from_slice(new.uuid.to_string().as_bytes());
            at += ID_TEXT_BYTES;
            is_changed = true;
        } else if let Some(new) = Uuid::from_slice(raw).ok().and_then(|id| moves.get(&id)) {
            bytes[at..at + ID_BYTES].copy_from_slice(new.uuid.as_bytes());
            at += ID_BYTES;
            is_changed = true;
        } else {
            at += 1;
        }
    }
    is_changed
}

/// An entry that the new id has already stays as it is.
fn move_entries<E: Entry<Key = Uuid>>(
    folder: &Path,
    list: &mut Arc<List<E>>,
    moves: &Moves,
    account: fn(&mut E) -> &mut Account,
) -> Result<(), ListsError> {
    let moved = Vec::from_iter(list.iter().filter(|it| moves.contains_key(&it.key())).cloned());
    if moved.is_empty() {
        return Ok(());
    }
    let list = Arc::make_mut(list);
    for mut entry in moved {
        let old = entry.key();
        list.remove(&old);
        *account(&mut entry) = moves[&old].clone();
        list.add(entry);
    }
    Ok(list.write(folder)?)
}

/// What the new id has been granted or denied already wins. Says whether anything moved.
fn move_grants(permissions: &mut Permissions, moves: &Moves) -> bool {
    let mut is_changed = false;
    for (old, new) in moves {
        let Some(mut moved) = permissions.players.remove(old) else { continue };
        permissions.edit_player(new, |grants| {
            moved.groups.retain(|group| !grants.groups.contains(group));
            moved.groups.append(&mut grants.groups);
            moved.nodes.append(&mut grants.nodes);
            *grants = moved;
        });
        is_changed = true;
    }
    is_changed
}
