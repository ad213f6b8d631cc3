//! Changing the lists of who may do what, and applying the change to those who are online.

use std::sync::Arc;

use terrane_access::{Access, AccessError, Account, Change, JsonFile, List, ListEditor, Operator};
use terrane_data::{Text, Uuid};
use terrane_regions::Urgency;

use super::context::Global;

const RETRY_INTERVAL_BEATS: u64 = 20;
const NAMES_INTERVAL_BEATS: u64 = 30 * 20;
/// What comes of an edit while the server is halting.
const NO_CHANGE: Change = Change { is_made: false, unsaved: None };

impl Global {
    /// Edits one list and its file. `edit` says whether it changed anything. If the file cannot be
    /// written, `edit` is made again at each later attempt.
    pub async fn edit_access<T: JsonFile>(
        &self,
        list: fn(&mut Access) -> &mut Arc<T>,
        edit: impl FnOnce(&mut T) -> bool + Clone + Send + Sync + 'static,
    ) -> Change {
        self.edit_lists(move |editor| editor.edit(list, edit)).await.unwrap_or(NO_CHANGE)
    }

    /// Makes a player an operator or not.
    pub async fn set_operator(&self, uuid: Uuid, name: &str, is_operator: bool) -> Change {
        let operator = Operator::from(Account { uuid, name: name.to_owned() });
        let edit = move |list: &mut List<_>| {
            if is_operator { list.add(operator) } else { list.remove(&uuid) }
        };
        self.edit_access(|access| &mut access.operators, edit).await
    }

    /// Turns the whitelist on or off. Those whom it keeps out leave.
    pub async fn switch_whitelist(&self, is_on: bool) -> Change {
        self.edit_lists(move |editor| editor.switch_whitelist(is_on)).await.unwrap_or(NO_CHANGE)
    }

    /// Reads every list again, and keeps the unsaved changes. If one cannot be read, none changes.
    pub async fn reload_access(&self) -> Result<(), AccessError> {
        self.edit_lists(|editor| editor.reload()).await.unwrap_or(Ok(()))
    }

    /// Writes the changes to the lists that could not be written before.
    pub async fn save_access(&self) -> Result<(), AccessError> {
        self.edit_lists(|editor| editor.save()).await.unwrap_or(Ok(()))
    }

    pub(super) async fn keep_names_written(self) {
        loop {
            self.sleep(NAMES_INTERVAL_BEATS).await;
            // While saving is off an archiver is at work, and would see the draft come and go.
            if self.game().saves.status().off_since.is_none() {
                self.in_background(Urgency::Command, |game| game.access.write_names()).await;
            }
        }
    }

    /// Runs `work` on the background pool, and publishes the lists as it leaves them. `None` means
    /// that the server is halting.
    async fn edit_lists<R: Send + 'static>(
        &self,
        work: impl FnOnce(&mut ListEditor<'_>) -> R + Send + 'static,
    ) -> Option<R> {
        let mut is_retrying = self.0.list_turn.lock().await;
        let edit = self.in_background(Urgency::Command, move |game| {
            let mut editor = game.access.editor(&game.store);
            (work(&mut editor), editor.finish())
        });
        let (result, (lists, is_behind)) = edit.await?;
        self.publish_lists(&lists);
        if is_behind && !*is_retrying {
            *is_retrying = true;
            self.retry_soon();
        }
        Some(result)
    }

    /// If the attempt fails, it starts the next.
    fn retry_soon(&self) {
        let global = self.clone();
        self.spawn(async move {
            global.sleep(RETRY_INTERVAL_BEATS).await;
            *global.0.list_turn.lock().await = false;
            if global.save_access().await.is_ok() {
                tracing::info!("Every change to the lists is saved now");
            }
        });
    }

    fn publish_lists(&self, new: &Access) {
        let access = &self.game().access;
        let old = access.lists();
        access.publish(self.token(), new.clone());
        for player in self.shard().players() {
            if new.player_bans.get(&player.uuid).is_some() {
                self.disconnect(&player, Text::translate("multiplayer.disconnect.banned", []));
            } else if new.address_refusal(player.ip_address).is_some() {
                self.disconnect(&player, Text::translate("multiplayer.disconnect.ip_banned", []));
            } else if let Some(reason) = access.exclusion(player.uuid, player.ip_address) {
                self.disconnect(&player, reason);
            } else if new.changes_rights_of(player.uuid, &old) {
                self.send_permissions(&player);
            }
        }
    }
}
