//! Permission nodes, for players and for groups of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use terrane_data::Uuid;

use crate::account::Account;
use crate::file::JsonFile;

/// Everybody is in this group, which always exists.
const DEFAULT_GROUP: &str = "default";
const MAX_NAME_BYTES: usize = 128;

/// `permissions.json`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Permissions {
    pub groups: BTreeMap<String, Grants>,
    pub players: BTreeMap<Uuid, Grants>,
}

/// What one player or group has.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// A player's name, for people to read.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The groups that it is in. A later one wins over an earlier one.
    pub groups: Vec<String>,
    /// True grants a node, and false denies it.
    pub nodes: BTreeMap<String, bool>,
}

/// Whether this is words with dots between, of which the last may be `*`.
pub fn is_valid_node(node: &str) -> bool {
    let words = node.strip_suffix(".*").unwrap_or(node);
    node == "*" || (node.len() <= MAX_NAME_BYTES && words.split('.').all(is_valid_group))
}

/// Whether this is one word of `a-z`, `0-9`, `_` and `-`.
pub fn is_valid_group(name: &str) -> bool {
    let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-');
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_plain)
}

impl Permissions {
    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.players.is_empty()
    }

    /// Whether a player or a group can join this one.
    pub fn has_group(&self, name: &str) -> bool {
        name == DEFAULT_GROUP || self.groups.contains_key(name)
    }

    /// Edits a group, which is made if the edit changes it. Says whether it did.
    pub fn edit_group(&mut self, name: &str, edit: impl FnOnce(&mut Grants)) -> bool {
        let mut grants = self.groups.get(name).cloned().unwrap_or_default();
        let changed = grants.edit(edit);
        self.groups.extend(changed.then(|| (name.to_owned(), grants)));
        changed
    }

    /// Edits a player's grants, and says whether that changed them.
    pub fn edit_player(&mut self, player: &Account, edit: impl FnOnce(&mut Grants)) -> bool {
        let mut grants = self.players.remove(&player.uuid).unwrap_or_default();
        let changed = grants.edit(edit);
        if !grants.groups.is_empty() || !grants.nodes.is_empty() {
            self.players.insert(player.uuid, Grants { name: player.name.clone(), ..grants });
        }
        changed
    }

    /// Takes everybody out of a group too. Says whether there was one.
    pub fn delete_group(&mut self, name: &str) -> bool {
        let everybody = self.groups.values_mut().chain(self.players.values_mut());
        everybody.for_each(|grants| grants.groups.retain(|group| group != name));
        self.groups.remove(name).is_some()
    }

    /// The first word on `node` from the player, the player's groups, their groups and so on, and
    /// last from the default group and its groups.
    pub(crate) fn verdict(&self, player: Uuid, node: &str) -> Option<bool> {
        let mut roots =
            [self.players.get(&player), self.groups.get(DEFAULT_GROUP)].into_iter().flatten();
        roots.find_map(|root| {
            let (node, mut seen, mut next) = (node.to_ascii_lowercase(), vec![root], 0);
            while let Some(&grants) = seen.get(next) {
                if let Some(verdict) = grants.verdict(&node) {
                    return Some(verdict);
                }
                for group in grants.groups.iter().rev().filter_map(|name| self.groups.get(name)) {
                    if !seen.iter().any(|&known| std::ptr::eq(known, group)) {
                        seen.push(group);
                    }
                }
                next += 1;
            }
            None
        })
    }
}

impl Grants {
    fn edit(&mut self, edit: impl FnOnce(&mut Self)) -> bool {
        let before = self.clone();
        edit(self);
        *self != before
    }

    /// The node itself wins over `a.b.*`, that over `a.*`, and that over `*`.
    fn verdict(&self, node: &str) -> Option<bool> {
        let stems = node.rmatch_indices('.').map(|(dot, _)| &node[..=dot]).chain([""]);
        let mut wildcards = stems.map(|stem| self.nodes.get(&format!("{stem}*")));
        self.nodes.get(node).or_else(|| wildcards.find_map(|it| it)).copied()
    }
}

impl JsonFile for Permissions {
    const FILE_NAME: &str = "permissions.json";

    /// A typing mistake that was passed over could leave a node granted that was to be denied.
    fn check(&self) -> Result<(), String> {
        let everybody = || self.groups.values().chain(self.players.values());
        if let Some(name) = self.groups.keys().find(|name| !is_valid_group(name)) {
            Err(format!("the group {name:?} is not one word of a-z, 0-9, _ and -"))
        } else if let Some(name) =
            everybody().flat_map(|it| &it.groups).find(|it| !self.has_group(it))
        {
            Err(format!("there is no group {name:?}"))
        } else if let Some(node) =
            everybody().flat_map(|it| it.nodes.keys()).find(|it| !is_valid_node(it))
        {
            Err(format!("the node {node:?} is not lower-case words with dots between"))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn verdicts<const N: usize>(file: serde_json::Value, nodes: [&str; N]) -> [Option<bool>; N] {
        let permissions: Permissions = serde_json::from_value(file).unwrap();
        assert_eq!(permissions.check(), Ok(()));
        nodes.map(|node| permissions.verdict(Uuid::nil(), node))
    }

    #[test]
    fn the_most_exact_node_wins() {
        let nodes = json!({ "a.*": true, "a.b.*": false, "a.b.c": true });
        let file = json!({ "groups": { "default": { "nodes": nodes } } });
        let found = verdicts(file, ["a.x", "a.b.x", "A.B.c", "a", "ab.x"]);
        assert_eq!(found, [Some(true), Some(false), Some(true), None, None]);
    }

    #[test]
    fn the_nearest_holder_wins_and_groups_may_be_in_each_other() {
        let file = json!({
            "groups": {
                "default": { "nodes": { "*": false } },
                "base": { "groups": ["old"], "nodes": { "base": true, "old": false } },
                "old": { "groups": ["base"], "nodes": { "old": true, "new": false } },
                "new": { "nodes": { "new": true, "own": false } },
            },
            "players": { Uuid::nil().to_string(): { "groups": ["old", "new"], "nodes": { "own": true } } },
        });
        let found = verdicts(file, ["own", "new", "old", "base", "other"]);
        assert_eq!(found, [true, true, true, true, false].map(Some));
    }
}
