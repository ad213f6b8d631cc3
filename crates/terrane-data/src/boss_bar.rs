//! How a boss bar can look.

/// A boss bar's colour. The discriminant is its protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BarColor {
    Pink,
    Blue,
    Red,
    Green,
    Yellow,
    Purple,
    White,
}

impl BarColor {
    /// Every one, in id order.
    pub const ALL: [Self; 7] =
        [Self::Pink, Self::Blue, Self::Red, Self::Green, Self::Yellow, Self::Purple, Self::White];

    /// The name used in commands.
    pub fn name(self) -> &'static str {
        ["pink", "blue", "red", "green", "yellow", "purple", "white"][self as usize]
    }
}

/// How a boss bar is divided. The discriminant is its protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BarStyle {
    Progress,
    Notched6,
    Notched10,
    Notched12,
    Notched20,
}

impl BarStyle {
    /// Every one, in id order.
    pub const ALL: [Self; 5] =
        [Self::Progress, Self::Notched6, Self::Notched10, Self::Notched12, Self::Notched20];

    /// The name used in commands.
    pub fn name(self) -> &'static str {
        ["progress", "notched_6", "notched_10", "notched_12", "notched_20"][self as usize]
    }
}
