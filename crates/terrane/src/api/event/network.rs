//! What the events of joining and speaking carry.

use std::net::IpAddr;

use terrane_plugins::event_values::{check_motd, check_sample};
use terrane_world::{Detail, ServerEntry};

use super::{Chat, Join, Login, PlayerCommand, ServerPing};
use crate::api::{Error, PlayerId, Result, Text};

impl Login {
    /// Who it is. They are not online yet.
    pub fn player_id(&self) -> PlayerId {
        PlayerId(*detail!(&self.0.event.detail, Login.uuid))
    }

    /// Their name.
    pub fn name(&self) -> &str {
        detail!(&self.0.event.detail, Login.name)
    }

    /// Where they connect from.
    pub fn address(&self) -> IpAddr {
        *detail!(&self.0.event.detail, Login.address)
    }

    /// Whether they are new to this shard.
    pub fn is_first(&self) -> bool {
        *detail!(&self.0.event.detail, Login.is_first)
    }

    /// Has the player join [hidden](crate::Context::hide_player) from everybody.
    pub fn hide(&mut self) {
        *detail!(&mut self.0.event.detail, Login.is_hidden) = true;
    }

    /// Cancels the login, and tells the player why.
    pub fn refuse(&mut self, reason: impl Into<Text>) {
        *detail!(&mut self.0.event.detail, Login.reason) = reason.into().0;
        self.cancel();
    }
}

impl ServerPing {
    /// The message under the server's name.
    pub fn motd(&self) -> Text {
        Text(self.listing().motd.clone())
    }

    /// Changes it, to 8 KiB at most.
    pub fn set_motd(&mut self, motd: impl Into<Text>) -> Result {
        let motd = motd.into().0;
        check_motd(&motd).map_err(Error::refused)?;
        self.listing_mut().motd = motd;
        Ok(())
    }

    /// How many players are shown as online.
    pub fn online_players(&self) -> usize {
        self.listing().online_players
    }

    /// Changes that number.
    pub fn set_online_players(&mut self, count: usize) {
        self.listing_mut().online_players = count.min(i32::MAX as usize);
    }

    /// How many are shown as the most.
    pub fn max_players(&self) -> usize {
        self.listing().max_players
    }

    /// Changes that number. It does not change who gets in.
    pub fn set_max_players(&mut self, count: usize) {
        self.listing_mut().max_players = count.min(i32::MAX as usize);
    }

    /// The lines that show under the pointer: by default, some players' names.
    pub fn sample(&self) -> &[String] {
        &self.listing().sample
    }

    /// Changes them, to 32 lines of 96 bytes at most.
    pub fn set_sample(&mut self, lines: Vec<String>) -> Result {
        check_sample(&lines).map_err(Error::refused)?;
        self.listing_mut().sample = lines;
        Ok(())
    }

    fn listing(&self) -> &ServerEntry {
        let Detail::ServerPing(listing) = &self.0.event.detail else {
            unreachable!("it is a ping")
        };
        listing
    }

    fn listing_mut(&mut self) -> &mut ServerEntry {
        let Detail::ServerPing(listing) = &mut self.0.event.detail else {
            unreachable!("it is a ping")
        };
        listing
    }
}

impl Join {
    /// Whether the player is new to this shard.
    pub fn is_first(&self) -> bool {
        *detail!(&self.0.event.detail, Join.is_first)
    }
}

impl Chat {
    /// What the player says.
    pub fn message(&self) -> &str {
        detail!(&self.0.event.detail, Chat.message)
    }

    /// Changes what the others read.
    pub fn set_message(&mut self, message: impl Into<String>) {
        *detail!(&mut self.0.event.detail, Chat.message) = message.into();
    }
}

impl PlayerCommand {
    /// Its full name, whichever alias was typed: `"msg"` for `/w`.
    pub fn command(&self) -> &str {
        detail!(&self.0.event.detail, Command.name)
    }

    /// Whose it is, unless it is built in.
    pub fn plugin(&self) -> Option<&str> {
        detail!(&self.0.event.detail, Command.plugin).as_deref()
    }

    /// All that was typed, without the slash.
    pub fn line(&self) -> &str {
        detail!(&self.0.event.detail, Command.line)
    }
}
