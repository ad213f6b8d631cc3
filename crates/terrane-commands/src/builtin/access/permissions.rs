//! `permission`.

use terrane_access::{Account, Grants, Permissions, is_valid_group, is_valid_node};
use terrane_data::Text;
use terrane_protocol::clientbound::Parser;

use super::{TARGETS, changed, reload, report, targets};
use crate::arguments::Argument;
use crate::call::{Call, count};
use crate::feedback::{Failure, Result};
use crate::grammar::{Node, argument, level, literal, permission_argument};

const GROUP: Argument<String> = group("group");
const PARENT: Argument<String> = group("parent");
/// The rest of the line, since a word has no `*`.
const NODE: Argument<String> = Argument::new("node", Parser::GreedyString, |reader, _| {
    let (start, node) = (reader.cursor, reader.take_while(|_| true).trim_end().to_lowercase());
    let rule = "A node is words of a-z, 0-9, _ and - with dots between, and may end in .*";
    is_valid_node(&node).then_some(node).ok_or_else(|| Failure::at(start, rule.into()))
});

/// What can be done to a player and to a group alike.
#[derive(Clone, Copy)]
enum Edit {
    /// `None` takes the node away.
    Set(Option<bool>),
    Join,
    Leave,
}

pub(super) fn grammar() -> Node {
    let edits = || {
        let nodes = [("grant", Some(true)), ("deny", Some(false)), ("unset", None)];
        let nodes = nodes.map(|(word, value)| {
            let edit = move |call| apply(call, Edit::Set(value), NODE);
            literal(word).then(permission_argument(NODE).runs(edit))
        });
        let groups = [("join", Edit::Join), ("leave", Edit::Leave)].map(|(word, edit)| {
            literal(word).then(argument(PARENT).runs(move |call| apply(call, edit, PARENT)))
        });
        nodes.into_iter().chain(groups)
    };
    let check = literal("check").then(permission_argument(NODE).runs(check));
    let delete = literal("delete").runs(delete);
    literal("permission").requires(level::OWNER).then_each([
        literal("group").then(argument(GROUP).then_each(edits()).then(delete)),
        literal("player").then(argument(TARGETS).then_each(edits()).then(check)),
        literal("list").runs(list),
        literal("reload").runs(|call| reload(call, "Reloaded the permissions".into())),
    ])
}

const fn group(name: &'static str) -> Argument<String> {
    Argument::new(name, Parser::Word, |reader, _| {
        let (start, name) = (reader.cursor, reader.word().to_lowercase());
        let rule = "A group's name is one word of a-z, 0-9, _ and -";
        is_valid_group(&name).then_some(name).ok_or_else(|| Failure::at(start, rule.into()))
    })
    .suggesting(|source| {
        source
            .access()
            .lists()
            .permissions
            .groups
            .keys()
            .cloned()
            .chain(["default".into()])
            .collect()
    })
}

impl Edit {
    fn make(self, grants: &mut Grants, what: String) {
        match self {
            Self::Set(Some(value)) => _ = grants.nodes.insert(what, value),
            Self::Set(None) => _ = grants.nodes.remove(&what),
            Self::Join if grants.groups.contains(&what) => {}
            Self::Join => grants.groups.push(what),
            Self::Leave => grants.groups.retain(|group| *group != what),
        }
    }

    fn describe(self, what: &str, who: &str) -> Text {
        Text::literal(match self {
            Self::Set(Some(true)) => format!("Granted {what} to {who}"),
            Self::Set(Some(false)) => format!("Denied {what} to {who}"),
            Self::Set(None) => format!("Unset {what} for {who}"),
            Self::Join => format!("Added {who} to the group {what}"),
            Self::Leave => format!("Removed {who} from the group {what}"),
        })
    }
}

async fn apply(call: Call, edit: Edit, what: Argument<String>) -> Result<i32> {
    let (what, group) = (call.get(what), call.optional(GROUP));
    let is_possible =
        move |all: &Permissions, what: &str| !matches!(edit, Edit::Join) || all.has_group(what);
    if !is_possible(&call.access().lists().permissions, what) {
        return Err(
            Text::from(format!("There is no group {what}; granting it a node makes it")).into()
        );
    }
    let holders = match group {
        Some(group) => vec![Holder::Group(group.clone())],
        None => targets(&call, []).await?.into_iter().map(Holder::Player).collect(),
    };
    let mut count = 0;
    for holder in holders {
        let (line, what) = (edit.describe(what, &holder.label()), what.clone());
        let change = call.global().edit_access(
            |it| &mut it.permissions,
            move |all| {
                is_possible(all, &what) && holder.edit(all, |grants| edit.make(grants, what))
            },
        );
        count += i32::from(report(&call, change.await, line));
    }
    changed(count, "Nothing changed. That is so already".into())
}

#[derive(Clone)]
enum Holder {
    Group(String),
    Player(Account),
}

impl Holder {
    fn label(&self) -> String {
        match self {
            Self::Group(name) => format!("the group {name}"),
            Self::Player(account) => account.name.clone(),
        }
    }

    fn edit(&self, all: &mut Permissions, edit: impl FnOnce(&mut Grants)) -> bool {
        match self {
            Self::Group(name) => all.edit_group(name, edit),
            Self::Player(account) => all.edit_player(account, edit),
        }
    }
}

async fn delete(call: Call) -> Result<i32> {
    let name = call.get(GROUP).clone();
    let (done, unknown) =
        (format!("Deleted the group {name}"), format!("There is no group {name}"));
    let change =
        call.global().edit_access(|it| &mut it.permissions, move |all| all.delete_group(&name));
    changed(report(&call, change.await, done.into()).into(), unknown.into())
}

async fn check(call: Call) -> Result<i32> {
    let (node, mut count) = (call.get(NODE), 0);
    for Account { uuid, name } in targets(&call, []).await? {
        let has_it = call.access().rights(uuid).allow(node, call.grammar().level_for(node));
        call.reply(
            format!("{name} {} {node}", if has_it { "has" } else { "does not have" }).into(),
        );
        count += i32::from(has_it);
    }
    Ok(count)
}

async fn list(call: Call) -> Result<i32> {
    let all = call.access().lists().permissions.clone();
    let groups = all.groups.iter().map(|(name, grants)| (format!("group {name}"), grants));
    let players =
        all.players.iter().map(|(id, grants)| (format!("player {} ({id})", grants.name), grants));
    for (holder, Grants { groups, nodes, .. }) in groups.chain(players) {
        call.reply(holder.into());
        groups.iter().for_each(|group| call.reply(format!("  in {group}").into()));
        for (node, &is_granted) in nodes {
            call.reply(
                format!("  {} {node}", if is_granted { "granted" } else { "denied" }).into(),
            );
        }
        call.pace().await;
    }
    let holders = all.groups.len() + all.players.len();
    if holders == 0 {
        call.reply("No permission is set".into());
    }
    Ok(count(holders))
}
