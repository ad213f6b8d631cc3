//! The commands that decide who may join and what they may do.

mod bans;
mod operators;
mod permissions;
mod whitelist;

use terrane_access::{Account, Change};
use terrane_data::{NamedColor, Text};

use crate::arguments::Argument;
use crate::arguments::selector::{Pool, Selector, profiles};
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::Node;
use crate::source::Source;

const TARGETS: Argument<Selector> = profiles("targets").suggesting(Source::player_names);

pub(super) fn grammar() -> impl Iterator<Item = Node> {
    let single = [permissions::grammar(), whitelist::grammar()];
    bans::grammar().into_iter().chain(operators::grammar()).chain(single)
}

/// The players that [`TARGETS`] names. A name that is on `listed` means that entry, so that it can
/// be removed whoever has the name now, and with the account service down.
async fn targets<'a>(
    call: &Call,
    listed: impl IntoIterator<Item = &'a Account>,
) -> Result<Vec<Account>> {
    let Pool::Named(name) = &call.get(TARGETS).pool else {
        let players = call.players(call.get(TARGETS)).await?;
        return Ok(players
            .iter()
            .map(|it| Account { uuid: it.uuid, name: it.name.to_string() })
            .collect());
    };
    let alike = listed.into_iter().filter(|it| it.name.eq_ignore_ascii_case(name));
    let (exact, others): (Vec<_>, Vec<_>) = alike.cloned().partition(|it| it.name == *name);
    if let Some(entries) = [exact, others].into_iter().find(|it| !it.is_empty()) {
        return Ok(entries);
    }
    let is_name = (1..=16).contains(&name.len()) && name.bytes().all(|it| it.is_ascii_graphic());
    let found = if is_name {
        call.access().account(call.shard(), name).await.map_err(Text::from)?
    } else {
        None
    };
    Ok(vec![found.ok_or_else(|| tr!("argument.player.unknown"))?])
}

/// Announces `line` if the change was made, and says whether it was.
fn report(call: &Call, Change { is_made, unsaved }: Change, line: Text) -> bool {
    if is_made {
        call.announce(line);
    }
    if let Some(error) = unsaved {
        let outlook = if is_made { ". It holds, and is saved as soon as that works" } else { "" };
        let line = format!("The change is not saved: {error}{outlook}");
        call.report_failure(Text::from(line).color(NamedColor::Red));
    }
    is_made
}

/// A command's result, if it changed anything.
fn changed(count: i32, otherwise: Text) -> Result<i32> {
    if count > 0 { Ok(count) } else { Err(otherwise.into()) }
}

async fn reload(call: Call, done: Text) -> Result<i32> {
    let unread = |error| Text::from(format!("Nothing changed: {error}"));
    call.global().reload_access().await.map_err(unread)?;
    call.announce(done);
    Ok(1)
}
