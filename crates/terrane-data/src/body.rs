//! The hands of a body, and the places where it holds and wears items.

/// One of a player's hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Hand {
    Main,
    Off,
}

/// The hand that a player prefers. The discriminant is its protocol id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum MainHand {
    Left,
    #[default]
    Right,
}

/// A place on a body for an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum EquipmentSlot {
    MainHand,
    OffHand,
    Feet,
    Legs,
    Chest,
    Head,
}
