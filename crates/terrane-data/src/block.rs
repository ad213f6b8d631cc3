//! Blocks and their states.
//!
//! A block's states have consecutive ids. They count through its properties like the digits of a
//! number, with the last property changing fastest.

use std::fmt;
use std::str::FromStr;

use crate::{Item, names};

/// A block with a value for each of its properties. The number is its protocol id, which changes
/// between game versions, so save the `Display` form: `minecraft:name[key=value,...]`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct BlockState(u16);

/// A kind of block. `Display` gives `minecraft:name`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(pub(crate) u16);

/// Something in which the states of a block differ.
#[derive(Debug, PartialEq, Eq)]
pub struct Property {
    /// Its name.
    pub name: &'static str,
    /// The values that it can take.
    pub values: &'static [&'static str],
}

/// How much of its cube a state fills, for collisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collision {
    /// Nothing.
    Empty,
    /// Exactly the cube.
    Full,
    /// Something else: see [`BlockState::collision_boxes`].
    Other,
}

/// A solid box, relative to its block's least corner. It can leave the cube: fences are 1.5 high.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CollisionBox {
    /// The least x, y and z.
    pub min: [f64; 3],
    /// The greatest x, y and z.
    pub max: [f64; 3],
}

/// Why a name and properties are not a block state.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BlockStateError {
    #[error("unknown block type '{0}'")]
    UnknownBlock(String),
    #[error("block {block} does not have property '{property}'")]
    UnknownProperty { block: Block, property: String },
    #[error("block {block} does not accept '{value}' for property '{property}'")]
    UnknownValue { block: Block, property: String, value: String },
    #[error("expected name[property=value,...], found '{0}'")]
    Malformed(String),
}

impl BlockState {
    /// Plain air.
    pub const AIR: Self = Self(0);
    /// How many states there are. Ids are below this.
    pub const COUNT: usize = STATE_COUNT;

    /// The state with this protocol id.
    #[inline]
    pub const fn from_id(id: u16) -> Option<Self> {
        if (id as usize) < Self::COUNT { Some(Self(id)) } else { None }
    }

    /// The named block's default state, with these properties changed.
    pub fn parse<'a>(
        name: &str,
        properties: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, BlockStateError> {
        let block =
            Block::from_name(name).ok_or_else(|| BlockStateError::UnknownBlock(name.into()))?;
        properties
            .into_iter()
            .try_fold(block.default_state(), |state, (property, value)| state.with(property, value))
    }

    /// The protocol id.
    #[inline]
    pub const fn id(self) -> u16 {
        self.0
    }

    /// The block that this is a state of.
    pub fn block(self) -> Block {
        Block(BLOCKS.partition_point(|row| row.first_state <= self.0) as u16 - 1)
    }

    /// A property's value, if the block has that property.
    pub fn get(self, property: &str) -> Option<&'static str> {
        self.properties().find(|&(name, _)| name == property).map(|(_, value)| value)
    }

    /// This state with one property changed.
    pub fn with(self, property: &str, value: &str) -> Result<Self, BlockStateError> {
        self.changed(property, value).ok_or_else(|| {
            let block = self.block();
            match self.get(property) {
                None => BlockStateError::UnknownProperty { block, property: property.into() },
                Some(_) => BlockStateError::UnknownValue {
                    block,
                    property: property.into(),
                    value: value.into(),
                },
            }
        })
    }

    pub(crate) fn changed(self, property: &str, value: &str) -> Option<Self> {
        let digit = self.digits().find(|digit| digit.property.name == property)?;
        let index = digit.property.values.iter().position(|&known| known == value)?;
        Some(Self((usize::from(self.0) - digit.index * digit.stride + index * digit.stride) as u16))
    }

    /// Each property's name and value.
    pub fn properties(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.digits().map(|digit| (digit.property.name, digit.property.values[digit.index]))
    }

    /// Whether this is air, cave air or void air.
    #[inline]
    pub fn is_air(self) -> bool {
        self.has(AIR)
    }

    /// Whether this is, or stands in, water or lava.
    #[inline]
    pub fn has_fluid(self) -> bool {
        self.has(FLUID)
    }

    /// Whether a placed block takes this one's place, as with air, water and short grass.
    #[inline]
    pub fn is_replaceable(self) -> bool {
        self.has(REPLACEABLE)
    }

    /// The class of [`collision_boxes`](Self::collision_boxes), at the cost of one load.
    #[inline]
    pub fn collision(self) -> Collision {
        if !self.has(COLLIDES) {
            Collision::Empty
        } else if self.has(FULL_CUBE) {
            Collision::Full
        } else {
            Collision::Other
        }
    }

    /// The boxes that entities cannot enter.
    #[inline]
    pub fn collision_boxes(self) -> &'static [CollisionBox] {
        let shape = STATE_SHAPES.as_chunks().0[usize::from(self.0)];
        SHAPES[usize::from(u16::from_le_bytes(shape))]
    }

    #[inline]
    fn has(self, flag: u8) -> bool {
        FLAGS[usize::from(self.0)] & flag != 0
    }

    fn digits(self) -> impl Iterator<Item = Digit> {
        let row = self.block().row();
        let offset = usize::from(self.0 - row.first_state);
        let mut stride: usize = row.properties.iter().map(|each| each.values.len()).product();
        row.properties.iter().map(move |&property| {
            stride /= property.values.len();
            Digit { property, stride, index: offset / stride % property.values.len() }
        })
    }
}

impl Block {
    /// The block with this protocol id.
    pub fn from_id(id: i32) -> Option<Self> {
        u16::try_from(id).ok().filter(|&id| usize::from(id) < BLOCKS.len()).map(Self)
    }

    /// The block of this name, with or without `minecraft:`.
    pub fn from_name(name: &str) -> Option<Self> {
        names::find(BLOCKS_BY_NAME, name, |id| Self(id).name()).map(Self)
    }

    /// Every block, in id order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..BLOCKS.len() as u16).map(Self)
    }

    /// The protocol id, which changes between game versions.
    pub const fn id(self) -> i32 {
        self.0 as i32
    }

    /// The name, without `minecraft:`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The state that it has when no property is given.
    pub fn default_state(self) -> BlockState {
        BlockState(self.row().default_state)
    }

    /// Every state, in id order.
    pub fn states(self) -> impl Iterator<Item = BlockState> {
        let next = BLOCKS.get(usize::from(self.0) + 1);
        (self.row().first_state..next.map_or(STATE_COUNT as u16, |row| row.first_state))
            .map(BlockState)
    }

    /// What its states differ in.
    pub fn properties(self) -> &'static [&'static Property] {
        self.row().properties
    }

    /// The item that a player gets by picking it.
    pub fn item(self) -> Option<Item> {
        Item::from_id(self.row().item.into()).filter(|&item| item != Item::AIR)
    }

    fn row(self) -> &'static BlockRow {
        &BLOCKS[usize::from(self.0)]
    }
}

impl FromStr for BlockState {
    type Err = BlockStateError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let malformed = || BlockStateError::Malformed(text.into());
        let (name, list) = text.split_once('[').unwrap_or((text, "]"));
        let pairs = list.strip_suffix(']').ok_or_else(malformed)?.split_terminator(',');
        let pairs: Option<Vec<_>> = pairs.map(|pair| pair.split_once('=')).collect();
        Self::parse(name, pairs.ok_or_else(malformed)?)
    }
}

impl fmt::Display for BlockState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.block())?;
        let mut separator = '[';
        for (name, value) in self.properties() {
            write!(f, "{separator}{name}={value}")?;
            separator = ',';
        }
        f.write_str(if separator == ',' { "]" } else { "" })
    }
}

impl fmt::Debug for BlockState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

names::display_by_name!(Block);

/// One property's part in a state's id.
struct Digit {
    property: &'static Property,
    stride: usize,
    index: usize,
}

struct BlockRow {
    name: &'static str,
    first_state: u16,
    default_state: u16,
    item: u16,
    properties: &'static [&'static Property],
}

const fn block(
    name: &'static str,
    first_state: u16,
    default_state: u16,
    item: u16,
    properties: &'static [&'static Property],
) -> BlockRow {
    BlockRow { name, first_state, default_state, item, properties }
}

const fn solid(min: [f64; 3], max: [f64; 3]) -> CollisionBox {
    CollisionBox { min, max }
}

include!("../generated/blocks.rs");
include!("../generated/shapes.rs");
/// For each state, a little-endian index into `SHAPES`.
static STATE_SHAPES: [u8; 2 * STATE_COUNT] = *include_bytes!("../generated/state_shapes.bin");
/// For each state, a byte of the flags that `blocks.rs` names.
static FLAGS: [u8; STATE_COUNT] = *include_bytes!("../generated/state_flags.bin");
