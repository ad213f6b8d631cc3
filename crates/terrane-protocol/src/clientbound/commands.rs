//! The command grammar, by which a client colours and completes what is typed.

use super::Clientbound;
use crate::writer::Writer;

/// The whole grammar. Nodes refer to each other by their index in `nodes`.
#[derive(Clone, Copy, Debug)]
pub struct DeclareCommands<'a> {
    pub nodes: &'a [CommandNode<'a>],
    pub root: usize,
}

impl Clientbound for DeclareCommands<'_> {
    const ID: i32 = 0x10;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.list(self.nodes, |out, node| node.write(out)).count(self.root);
    }
}

/// A word of a command. `executable` says that the command may end here; with a `redirect`, it goes
/// on with the children of that node.
#[derive(Clone, Debug)]
pub struct CommandNode<'a> {
    pub kind: NodeKind<'a>,
    pub executable: bool,
    pub children: Vec<usize>,
    pub redirect: Option<usize>,
}

/// What a node matches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind<'a> {
    Root,
    Literal(&'a str),
    /// With `ask_server`, the client sends a tab-complete request for its suggestions.
    Argument {
        name: &'a str,
        parser: Parser<'a>,
        ask_server: bool,
    },
}

/// One of the client's argument parsers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parser<'a> {
    Float {
        min: Option<f32>,
        max: Option<f32>,
    },
    Double {
        min: Option<f64>,
        max: Option<f64>,
    },
    Integer {
        min: Option<i32>,
        max: Option<i32>,
    },
    /// A string with no spaces or quotes.
    Word,
    /// A word, or anything in quotes.
    QuotableString,
    /// The rest of the line.
    GreedyString,
    Entity {
        single: bool,
        players_only: bool,
    },
    ScoreHolder {
        multiple: bool,
    },
    Time {
        min_ticks: i32,
    },
    /// An entry of the named registry.
    Resource(&'a str),
    Bool,
    GameProfile,
    BlockPos,
    ColumnPos,
    Vec3,
    Vec2,
    BlockState,
    BlockPredicate,
    ItemStack,
    ItemPredicate,
    Color,
    Component,
    Style,
    Message,
    NbtCompound,
    Objective,
    ObjectiveCriteria,
    Operation,
    Rotation,
    ScoreboardSlot,
    Team,
    ResourceLocation,
    EntityAnchor,
    IntRange,
    Dimension,
    GameMode,
}

/// Answers a tab-complete request. Each match would replace `length` characters from `start`,
/// counted in UTF-16 units of the text that was sent.
#[derive(Clone, Copy, Debug)]
pub struct TabComplete<'a, S> {
    pub transaction: i32,
    pub start: usize,
    pub length: usize,
    pub matches: &'a [S],
}

impl<S: AsRef<str>> Clientbound for TabComplete<'_, S> {
    const ID: i32 = 0x0f;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.transaction).count(self.start).count(self.length);
        let has_tooltip = false;
        out.list(self.matches, |out, text| out.string(text.as_ref()).bool(has_tooltip));
    }
}

impl CommandNode<'_> {
    fn write<'w>(&self, out: &'w mut Vec<u8>) -> &'w mut Vec<u8> {
        let is_literal = matches!(self.kind, NodeKind::Literal(_));
        let is_argument = matches!(self.kind, NodeKind::Argument { .. });
        let asks = matches!(self.kind, NodeKind::Argument { ask_server: true, .. });
        out.flags(&[is_literal, is_argument, self.executable, self.redirect.is_some(), asks]);
        out.list(&self.children, |out, &child| out.count(child));
        if let Some(target) = self.redirect {
            out.count(target);
        }
        match self.kind {
            NodeKind::Root => return out,
            NodeKind::Literal(name) => out.string(name),
            NodeKind::Argument { name, parser, .. } => parser.write(out.string(name)),
        };
        if asks { out.string("minecraft:ask_server") } else { out }
    }
}

impl Parser<'_> {
    fn write(self, out: &mut Vec<u8>) -> &mut Vec<u8> {
        match self {
            Self::Float { min, max } => bounds(out.u8(1), [min, max], Writer::f32),
            Self::Double { min, max } => bounds(out.u8(2), [min, max], Writer::f64),
            Self::Integer { min, max } => bounds(out.u8(3), [min, max], Writer::i32),
            Self::Word => out.u8(5).u8(0),
            Self::QuotableString => out.u8(5).u8(1),
            Self::GreedyString => out.u8(5).u8(2),
            Self::Entity { single, players_only } => out.u8(6).flags(&[single, players_only]),
            Self::ScoreHolder { multiple } => out.u8(31).flags(&[multiple]),
            Self::Time { min_ticks } => out.u8(43).i32(min_ticks),
            Self::Resource(registry) => out.u8(46).string(registry),
            Self::Bool => out.u8(0),
            Self::GameProfile => out.u8(7),
            Self::BlockPos => out.u8(8),
            Self::ColumnPos => out.u8(9),
            Self::Vec3 => out.u8(10),
            Self::Vec2 => out.u8(11),
            Self::BlockState => out.u8(12),
            Self::BlockPredicate => out.u8(13),
            Self::ItemStack => out.u8(14),
            Self::ItemPredicate => out.u8(15),
            Self::Color => out.u8(16),
            Self::Component => out.u8(18),
            Self::Style => out.u8(19),
            Self::Message => out.u8(20),
            Self::NbtCompound => out.u8(21),
            Self::Objective => out.u8(24),
            Self::ObjectiveCriteria => out.u8(25),
            Self::Operation => out.u8(26),
            Self::Rotation => out.u8(29),
            Self::ScoreboardSlot => out.u8(30),
            Self::Team => out.u8(33),
            Self::ResourceLocation => out.u8(36),
            Self::EntityAnchor => out.u8(38),
            Self::IntRange => out.u8(39),
            Self::Dimension => out.u8(41),
            Self::GameMode => out.u8(42),
        }
    }
}

fn bounds<T>(
    out: &mut Vec<u8>,
    bounds: [Option<T>; 2],
    write: fn(&mut Vec<u8>, T) -> &mut Vec<u8>,
) -> &mut Vec<u8> {
    out.flags(&bounds.each_ref().map(Option::is_some));
    bounds.into_iter().flatten().fold(out, write)
}
