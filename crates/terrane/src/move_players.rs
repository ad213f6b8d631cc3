//! `terrane move-players`: after a change of `network.auth`, gives players their things back.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use terrane_access::{Account, Auth, KnownPlayer, Lookup, Moves, Roster};
use terrane_data::{Uuid, offline_uuid};
use terrane_net::AccountService;
use terrane_server::{Extensions, Server, ServerSettings};
use tokio::runtime::Runtime;

use crate::settings::Settings;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// OLD or OLD=NEW, each a name or a UUID; with none, everybody who needs it
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// The shard's folder; the server must be stopped
    #[arg(long, default_value = "shard")]
    dir: PathBuf,
    /// A setting, in place of the one in terrane.toml
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Also move those who have gained items or experience under their new id, and drop those
    #[arg(long)]
    replace: bool,
    /// Say who would move, but change nothing
    #[arg(long)]
    dry_run: bool,
}

/// A player to move.
struct Request<'a> {
    old: Uuid,
    player: &'a KnownPlayer,
    /// The name or the UUID to move to.
    new: &'a str,
    is_named: bool,
}

/// Finds the id that a login under a name gives.
struct Accounts {
    runtime: Runtime,
    /// `None` if logins are offline.
    look_up: Option<Lookup>,
    /// Once the service has failed, it is not asked again.
    failure: Option<String>,
}

pub(crate) fn run(arguments: Arguments, extensions: Extensions) -> Result<()> {
    let Arguments { players, dir, set, replace, dry_run } = arguments;
    ensure!(dir.join("save").is_dir(), "{} is no shard: it has no save", dir.display());
    let mut settings = Settings::load(&dir, &set, None)?;
    let store = Server::open_store(&ServerSettings { extensions, ..ServerSettings::new(&dir) })?;
    settings.settle_in_memory(&dir, &store)?;
    let roster = Roster::read(&store, &dir)?;
    let requests = requests(&roster, settings.auth, &players)?;
    let mut accounts = Accounts::new(&settings)?;

    let (mut moves, mut taken) = (Moves::default(), HashSet::new());
    for request in &requests {
        let who = format!("{} ({})", request.player.name.escape_debug(), request.old);
        let new = request.resolve(&roster, &mut accounts, replace).and_then(|new| {
            ensure!(taken.insert(new.uuid), "another player moves to {}", new.uuid);
            Ok(new)
        });
        match new {
            Ok(new) => {
                println!("{who} moves to {} ({})", new.name.escape_debug(), new.uuid);
                moves.insert(request.old, new);
            }
            Err(why) => println!("{who} stays: {why}"),
        }
    }
    let (moved, left) = (moves.len(), requests.len() - moves.len());
    if requests.is_empty() {
        println!("Every player has an id that fits network.auth = {:?}.", settings.auth.name());
    } else if dry_run {
        println!("This was a dry run, so nothing was changed.");
    } else if moved > 0 {
        roster.make_moves(&store, &dir, settings.auth, &moves)?;
        println!("Players moved: {moved}.");
    }
    ensure!(left == 0, "players who stay under their old ids: {left}");
    Ok(())
}

fn requests<'a>(roster: &'a Roster, auth: Auth, named: &'a [String]) -> Result<Vec<Request<'a>>> {
    if named.is_empty() {
        let all = roster.stranded(auth);
        return Ok(all
            .map(|(old, player)| Request { old, player, new: &player.name, is_named: false })
            .collect());
    }
    let mut requests: Vec<Request<'_>> = Vec::new();
    for argument in named {
        let (old, new) =
            argument.split_once('=').map_or((&**argument, None), |(old, new)| (old, Some(new)));
        let (old, player) = find(roster, auth, old)?;
        ensure!(
            requests.iter().all(|it| it.old != old),
            "{argument:?} names a player a second time"
        );
        requests.push(Request { old, player, new: new.unwrap_or(&player.name), is_named: true });
    }
    Ok(requests)
}

fn find<'a>(roster: &'a Roster, auth: Auth, typed: &str) -> Result<(Uuid, &'a KnownPlayer)> {
    if let Ok(id) = Uuid::try_parse(typed) {
        return Ok((id, roster.get(id).with_context(|| format!("the shard has no player {id}"))?));
    }
    let alike = roster.stranded(auth).filter(|(_, player)| player.name.eq_ignore_ascii_case(typed));
    let (exact, others): (Vec<_>, Vec<_>) = alike.partition(|(_, player)| player.name == typed);
    match (&exact[..], &others[..]) {
        ([found], _) | ([], [found]) => Ok(*found),
        ([], []) => {
            bail!("no player named {typed:?} has an old id; --dry-run alone lists those who have")
        }
        _ => bail!(
            "{typed:?} could mean several players; give the old UUID, which --dry-run alone shows"
        ),
    }
}

impl Request<'_> {
    /// The account to move to, or why the player stays.
    fn resolve(&self, roster: &Roster, accounts: &mut Accounts, replace: bool) -> Result<Account> {
        ensure!(!self.new.is_empty(), "the name is not known; pass {}=NAME", self.old);
        // Offline anybody could use the name, so its account may be a stranger's.
        ensure!(
            self.is_named || !self.player.has_rights,
            "is an operator or has permissions; pass the name, once you know whose account it is"
        );
        let new = match Uuid::try_parse(self.new) {
            Ok(uuid) => {
                let name = roster.get(uuid).unwrap_or(self.player).name.clone();
                Account { uuid, name }
            }
            Err(_) => accounts.find(self.new)?,
        };
        ensure!(new.uuid != self.old, "that is their id already");
        let would_lose =
            self.player.has_joined && roster.get(new.uuid).is_some_and(|it| it.has_things);
        ensure!(
            replace || !would_lose,
            "has gained items or experience as {}; --replace drops those",
            new.uuid
        );
        Ok(new)
    }
}

impl Accounts {
    fn new(settings: &Settings) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let timeout = Duration::from_secs(settings.timeout_seconds);
        let look_up = (settings.auth != Auth::Offline).then(|| {
            let _in_runtime = runtime.enter();
            AccountService::new(&settings.session_url, &settings.profile_url, timeout).lookup()
        });
        Ok(Self { runtime, look_up, failure: None })
    }

    fn find(&mut self, name: &str) -> Result<Account> {
        let Some(look_up) = &self.look_up else {
            return Ok(Account { uuid: offline_uuid(name), name: name.to_owned() });
        };
        let answer = match &self.failure {
            Some(failure) => Err(failure.clone()),
            None => self.runtime.block_on(look_up(name)),
        };
        match answer {
            Ok(found) => {
                found.with_context(|| format!("no account is named {name:?}; pass OLD=NEW"))
            }
            Err(why) => {
                self.failure = Some(why.clone());
                bail!("the account service cannot be asked ({why}); run this again later")
            }
        }
    }
}
