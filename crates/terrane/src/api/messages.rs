//! What players are told and shown.

use terrane_world::Sidebar;

use super::{Context, PlayerId, Result, Text};

/// Large text in the middle of the screen.
#[derive(Clone, Debug)]
#[must_use]
pub struct Title {
    title: Text,
    subtitle: Text,
    ticks: [u16; 3],
}

/// Messages. Any tick thread can send them to any player, and they arrive soon after, in order. They
/// are not saved, and for a player who has left they do nothing.
impl Context<'_> {
    /// A line of chat for one player.
    pub fn tell(&self, player: PlayerId, text: impl Into<Text>) -> Result {
        let text = text.into().0;
        self.try_scope(|scope| scope.tell(player.raw(), text))
    }

    /// A line of chat for everybody, and the log.
    pub fn broadcast(&self, text: impl Into<Text>) -> Result {
        let text = text.into().0;
        self.try_scope(|scope| scope.broadcast(text))
    }

    /// A line above a player's hotbar.
    pub fn action_bar(&self, player: PlayerId, text: impl Into<Text>) -> Result {
        let text = text.into().0;
        self.try_scope(|scope| scope.action_bar(player.raw(), text))
    }

    /// Shows a player a title.
    pub fn title(&self, player: PlayerId, title: Title) -> Result {
        let Title { title, subtitle, ticks } = title;
        self.try_scope(|scope| scope.title(player.raw(), title.0, subtitle.0, ticks.map(i32::from)))
    }

    /// Plays one of the game's sounds, such as `"entity.player.levelup"`, to one player.
    pub fn play_sound(&self, player: PlayerId, sound: &str) -> Result {
        self.try_scope(|scope| scope.play_sound(player.raw(), sound))
    }

    /// Shows one player up to 15 lines in place of the scoreboard's sidebar, until they leave.
    pub fn set_sidebar(
        &self,
        player: PlayerId,
        title: impl Into<Text>,
        lines: impl IntoIterator<Item = impl Into<Text>>,
    ) -> Result {
        let lines = lines.into_iter().take(Sidebar::MAX_LINES + 1).map(|it| it.into().0).collect();
        let sidebar = Sidebar { title: title.into().0, lines };
        self.try_scope(|scope| scope.set_sidebar(player.raw(), Some(sidebar)))
    }

    /// Gives a player the scoreboard's sidebar back.
    pub fn clear_sidebar(&self, player: PlayerId) -> Result {
        self.try_scope(|scope| scope.set_sidebar(player.raw(), None))
    }

    /// Disconnects a player.
    pub fn kick(&self, player: PlayerId, reason: impl Into<Text>) -> Result {
        let reason = reason.into().0;
        self.try_scope(|scope| scope.kick(player.raw(), reason))
    }

    /// Runs a command as the console, and logs it with the plugin's name. One plugin's commands run in
    /// order. Never put what a player has typed in it.
    pub fn run_command(&self, line: &str) -> Result {
        self.call_as_plugin(|scope| scope.run_command(line))
    }
}

impl Title {
    /// With no subtitle, for about five seconds.
    pub fn new(title: impl Into<Text>) -> Self {
        Self { title: title.into(), subtitle: Text::default(), ticks: [10, 70, 20] }
    }

    /// Smaller text below it.
    pub fn subtitle(self, subtitle: impl Into<Text>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// How many ticks it takes to appear, stays, and takes to go.
    pub fn times(self, fade_in: u16, stay: u16, fade_out: u16) -> Self {
        Self { ticks: [fade_in, stay, fade_out], ..self }
    }
}
