//! A sidebar that one player sees in place of the scoreboard's.

use terrane_data::Text;

/// A title and up to fifteen lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sidebar {
    pub title: Text,
    pub lines: Vec<Text>,
}

impl Sidebar {
    /// How many lines a client shows.
    pub const MAX_LINES: usize = 15;
    /// What a client knows it as. No command can make an objective of this name.
    pub const OBJECTIVE: &str = "terrane sidebar";
}
