//! Block properties with types: `state.value(FACING)` is a [`Direction`], and `state.set(OPEN, true)`
//! cannot be misspelt. Several keys can share a name, as the `half` of stairs and of doors do.

use std::marker::PhantomData;

use crate::{BlockState, Direction};

/// The name of a property whose values are `T`.
#[derive(Clone, Copy)]
pub struct PropertyKey<T>(&'static str, PhantomData<T>);

/// What a property can hold.
pub trait PropertyValue: Copy + PartialEq {
    /// The value of this name.
    fn from_name(name: &str) -> Option<Self>;

    /// Its name in a block state.
    fn name(self) -> &'static str;
}

macro_rules! keys {
    ($($constant:ident: $type:ty = $name:literal,)*) => {$(
        #[doc = concat!("The property `", $name, "`.")]
        pub const $constant: PropertyKey<$type> = PropertyKey($name, PhantomData);
    )*};
}

macro_rules! values {
    ($($(#[$doc:meta])* $type:ident { $($variant:ident = $name:literal),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum $type { $($variant),* }

        impl PropertyValue for $type {
            fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    )*};
}

keys! {
    AXIS: Axis = "axis",
    BED_PART: BedPart = "part",
    CHEST_TYPE: ChestType = "type",
    FACING: Direction = "facing",
    HALF: Half = "half",
    HANGING: bool = "hanging",
    HINGE: Hinge = "hinge",
    IN_WALL: bool = "in_wall",
    LIT: bool = "lit",
    MOUNT: Mount = "face",
    OPEN: bool = "open",
    PERSISTENT: bool = "persistent",
    ROTATION: u8 = "rotation",
    SLAB_TYPE: SlabType = "type",
    STAIR_SHAPE: StairShape = "shape",
    TALL_HALF: TallHalf = "half",
    UP: bool = "up",
    WATERLOGGED: bool = "waterlogged",
}

values! {
    /// The way that a log or a pillar runs.
    Axis { X = "x", Y = "y", Z = "z" }
    /// An end of a bed.
    BedPart { Head = "head", Foot = "foot" }
    /// Which half of a double chest this is, seen from behind it.
    ChestType { Single = "single", Left = "left", Right = "right" }
    /// The half of its cube that a trapdoor, or the slab of stairs, is in.
    Half { Top = "top", Bottom = "bottom" }
    /// The side of a door's hinge.
    Hinge { Left = "left", Right = "right" }
    /// What a button, a lever or a grindstone is fixed to.
    Mount { Floor = "floor", Wall = "wall", Ceiling = "ceiling" }
    /// What a slab fills.
    SlabType { Top = "top", Bottom = "bottom", Double = "double" }
    /// The corner that stairs turn.
    StairShape {
        Straight = "straight",
        InnerLeft = "inner_left",
        InnerRight = "inner_right",
        OuterLeft = "outer_left",
        OuterRight = "outer_right"
    }
    /// A half of a door or a tall plant.
    TallHalf { Upper = "upper", Lower = "lower" }
    /// How a wall reaches out to one side.
    WallSide { None = "none", Low = "low", Tall = "tall" }
}

/// The property that says whether a fence or a pane reaches out to this side.
pub const fn joins(side: Direction) -> PropertyKey<bool> {
    PropertyKey(side.name(), PhantomData)
}

/// The property that says how a wall reaches out to this side.
pub const fn wall_side(side: Direction) -> PropertyKey<WallSide> {
    PropertyKey(side.name(), PhantomData)
}

impl BlockState {
    /// The property's value, if the block has the property and its value is a `T`.
    pub fn value<T: PropertyValue>(self, key: PropertyKey<T>) -> Option<T> {
        T::from_name(self.get(key.0)?)
    }

    /// Whether the block has the property, and it is true.
    pub fn is(self, key: PropertyKey<bool>) -> bool {
        self.value(key) == Some(true)
    }

    /// Whether the block has a state with this value.
    pub fn accepts<T: PropertyValue>(self, key: PropertyKey<T>, value: T) -> bool {
        self.changed(key.0, value.name()).is_some()
    }

    /// This state with one property changed, or as it is if the block does not accept that.
    #[must_use]
    pub fn set<T: PropertyValue>(self, key: PropertyKey<T>, value: T) -> Self {
        self.changed(key.0, value.name()).unwrap_or(self)
    }
}

impl PropertyValue for bool {
    fn from_name(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    fn name(self) -> &'static str {
        if self { "true" } else { "false" }
    }
}

impl PropertyValue for u8 {
    fn from_name(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    /// No property counts beyond 25.
    fn name(self) -> &'static str {
        const NAMES: [&str; 26] = [
            "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15",
            "16", "17", "18", "19", "20", "21", "22", "23", "24", "25",
        ];
        NAMES.get(usize::from(self)).unwrap_or(&"")
    }
}

impl PropertyValue for Direction {
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.name() == name)
    }

    fn name(self) -> &'static str {
        Direction::name(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(text: &str) -> BlockState {
        text.parse().unwrap()
    }

    #[test]
    fn keys_that_share_a_name_read_only_their_own_values() {
        let (door, stairs) = (state("oak_door[half=upper]"), state("oak_stairs[half=top]"));
        assert_eq!((door.value(TALL_HALF), door.value(HALF)), (Some(TallHalf::Upper), None));
        assert_eq!((stairs.value(TALL_HALF), stairs.value(HALF)), (None, Some(Half::Top)));
    }

    #[test]
    fn a_value_that_the_block_lacks_changes_nothing() {
        let sign = state("oak_sign");
        assert_eq!(sign.set(ROTATION, 15), state("oak_sign[rotation=15]"));
        assert_eq!(sign.set(ROTATION, 16).set(ROTATION, 200).set(OPEN, true), sign);
        assert!(!state("furnace").accepts(FACING, Direction::Up));
        assert!(state("piston").accepts(FACING, Direction::Up));
    }
}
