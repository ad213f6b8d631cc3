//! The syntax of selectors. `select.rs` finds their entities.

use terrane_data::registry::tag_members;
use terrane_data::{EntityType, GameMode, Text, Uuid};
use terrane_protocol::clientbound::Parser;

use super::Argument;
use super::range::Range;
use crate::feedback::{Failure, Result};
use crate::reader::Reader;

const MAX_NAME_CHARS: usize = 16;
/// Each condition is tested on each entity, on its region's tick.
const MAX_CONDITIONS: usize = 256;

/// A selector such as `@e[tag=red]`, a player's name, or a UUID.
#[derive(Clone, Debug)]
pub(crate) struct Selector {
    pub pool: Pool,
    /// Each test, and the outcome that it must have.
    pub conditions: Vec<(Test, bool)>,
    /// `x`, `y` and `z`, which replace those of the command's position.
    pub origin: [Option<f64>; 3],
    /// `dx`, `dy` and `dz`.
    pub extent: [Option<f64>; 3],
    pub distance: Option<Range<f64>>,
    pub limit: usize,
    pub sort: Sort,
}

/// Where a selector's candidates come from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pool {
    Executor,
    Players,
    /// `@e` or `@n`, with a test that only players pass.
    LivingPlayers,
    Entities,
    Named(String),
    Uuid(Uuid),
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    /// The name, and the type of mob that is called so in English.
    Name(String, Option<EntityType>),
    /// The empty name stands for no team.
    Team(String),
    /// The empty name stands for no tags.
    Tag(String),
    Type(EntityType),
    TypeIn(&'static [u16]),
    GameMode(GameMode),
    Score(String, Range<i32>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sort {
    Arbitrary,
    Nearest,
    Furthest,
    Random,
}

pub(crate) const fn entity(name: &'static str) -> Argument<Selector> {
    Argument::new(name, Parser::Entity { single: true, players_only: false }, read_restricted)
}

pub(crate) const fn entities(name: &'static str) -> Argument<Selector> {
    Argument::new(name, Parser::Entity { single: false, players_only: false }, read_restricted)
}

pub(crate) const fn player(name: &'static str) -> Argument<Selector> {
    Argument::new(name, Parser::Entity { single: true, players_only: true }, read_restricted)
}

pub(crate) const fn players(name: &'static str) -> Argument<Selector> {
    Argument::new(name, Parser::Entity { single: false, players_only: true }, read_restricted)
}

/// Players, who need not be online if they are given by name.
pub(crate) const fn profiles(name: &'static str) -> Argument<Selector> {
    Argument::new(name, Parser::GameProfile, |reader, _| match reader.peek() {
        Some('@') => read_restricted(reader, Parser::Entity { single: false, players_only: true }),
        _ => Ok(Selector::of(Pool::Named(reader.until_space().into()))),
    })
}

fn read_restricted(reader: &mut Reader<'_>, parser: Parser<'_>) -> Result<Selector> {
    let (start, selector) = (reader.cursor, Selector::read(reader)?);
    match (parser, &selector.pool) {
        (Parser::Entity { single: true, players_only: true }, _) if selector.limit > 1 => {
            Err(Failure::at(start, tr!("argument.player.toomany")))
        }
        (Parser::Entity { single: true, .. }, _) if selector.limit > 1 => {
            Err(Failure::at(start, tr!("argument.entity.toomany")))
        }
        (Parser::Entity { players_only: true, .. }, Pool::Entities | Pool::Uuid(_)) => {
            Err(Failure::at(start, tr!("argument.player.entities")))
        }
        _ => Ok(selector),
    }
}

impl Selector {
    /// Whether `text` starts with `@` and the letter of a selector.
    pub fn starts(text: &str) -> bool {
        text.strip_prefix('@').is_some_and(|rest| rest.starts_with(['s', 'p', 'a', 'r', 'e', 'n']))
    }

    /// Whether it gives a position, a volume or a distance, and so looks in the source's world alone.
    pub fn is_limited_to_world(&self) -> bool {
        self.distance.is_some() || self.origin.iter().chain(&self.extent).any(Option::is_some)
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        if reader.peek() != Some('@') {
            return Self::read_name(reader);
        }
        if !reader.allows_selectors {
            return Err(reader.fail(tr!("argument.entity.selector.not_allowed")));
        }
        reader.take();
        let start = reader.cursor;
        let (pool, limit, sort) = match reader.take() {
            Some('s') => (Pool::Executor, 1, Sort::Arbitrary),
            Some('p') => (Pool::Players, 1, Sort::Nearest),
            Some('a') => (Pool::Players, usize::MAX, Sort::Arbitrary),
            Some('r') => (Pool::Players, 1, Sort::Random),
            Some('e') => (Pool::Entities, usize::MAX, Sort::Arbitrary),
            Some('n') => (Pool::Entities, 1, Sort::Nearest),
            Some(other) => {
                let unknown = tr!("argument.entity.selector.unknown", format!("@{other}"));
                return Err(Failure::at(start, unknown));
            }
            None => return Err(reader.fail(tr!("argument.entity.selector.missing"))),
        };
        let mut selector = Self { limit, sort, ..Self::of(pool) };
        // The options that may not be given, or not again.
        let mut spent = match selector.pool {
            Pool::Executor => vec!["limit", "sort"],
            Pool::Players => vec!["type"],
            _ => Vec::new(),
        };
        if reader.eat("[") {
            let unclosed = |_: &str| tr!("argument.entity.options.unterminated");
            reader.items("]", unclosed, |reader| selector.read_option(reader, &mut spent))?;
        }
        if selector.conditions.len() > MAX_CONDITIONS {
            let message = format!("A selector can have at most {MAX_CONDITIONS} conditions");
            return Err(Failure::at(start, message.into()));
        }
        Ok(selector)
    }

    fn of(pool: Pool) -> Self {
        Self {
            pool,
            conditions: Vec::new(),
            origin: [None; 3],
            extent: [None; 3],
            distance: None,
            limit: 1,
            sort: Sort::Arbitrary,
        }
    }

    fn read_name(reader: &mut Reader<'_>) -> Result<Self> {
        let (start, name) = (reader.cursor, reader.string()?);
        match Uuid::try_parse(&name) {
            Ok(uuid) => Ok(Self::of(Pool::Uuid(uuid))),
            _ if (1..=MAX_NAME_CHARS).contains(&name.chars().count()) => {
                Ok(Self::of(Pool::Named(name)))
            }
            _ => Err(Failure::at(start, tr!("argument.entity.invalid"))),
        }
    }

    fn read_option<'a>(&mut self, reader: &mut Reader<'a>, spent: &mut Vec<&'a str>) -> Result<()> {
        const SETTINGS: [&str; 10] =
            ["x", "y", "z", "dx", "dy", "dz", "distance", "limit", "sort", "scores"];
        const TESTS: [&str; 5] = ["name", "team", "tag", "type", "gamemode"];
        let (start, option) = (reader.cursor, reader.word());
        if !SETTINGS.contains(&option) && !TESTS.contains(&option) {
            return Err(Failure::at(start, tr!("argument.entity.options.unknown", option)));
        }
        if spent.contains(&option) {
            return Err(reader.fail(tr!("argument.entity.options.inapplicable", option)));
        }
        if !reader.skip_whitespace().eat("=") {
            return Err(Failure::at(start, tr!("argument.entity.options.valueless", option)));
        }
        reader.skip_whitespace();
        if SETTINGS.contains(&option) {
            spent.push(option);
            return self.read_setting(reader, option);
        }
        let wanted = !reader.eat("!");
        let test = Test::read(reader.skip_whitespace(), option)?;
        if wanted && !matches!(test, Test::Tag(_) | Test::TypeIn(_)) {
            spent.push(option);
        }
        let players_only = matches!(
            (&test, wanted),
            (Test::GameMode(_), _) | (Test::Type(EntityType::PLAYER), true)
        );
        if players_only && self.pool == Pool::Entities {
            self.pool = Pool::LivingPlayers;
        }
        self.conditions.push((test, wanted));
        Ok(())
    }

    fn read_setting(&mut self, reader: &mut Reader<'_>, option: &str) -> Result<()> {
        let start = reader.cursor;
        let refuse = |message| Err(Failure::at(start, message));
        match option {
            "x" => self.origin[0] = Some(reader.number()?),
            "y" => self.origin[1] = Some(reader.number()?),
            "z" => self.origin[2] = Some(reader.number()?),
            "dx" => self.extent[0] = Some(reader.number()?),
            "dy" => self.extent[1] = Some(reader.number()?),
            "dz" => self.extent[2] = Some(reader.number()?),
            "distance" => {
                let range = Range::<f64>::read(reader)?;
                if range.min.or(range.max).is_some_and(|least| least < 0.0) {
                    return refuse(tr!("argument.entity.options.distance.negative"));
                }
                self.distance = Some(range);
            }
            "limit" => match reader.number::<i32>()? {
                ..1 => return refuse(tr!("argument.entity.options.limit.toosmall")),
                limit => self.limit = limit as usize,
            },
            "sort" => match reader.word() {
                "arbitrary" => self.sort = Sort::Arbitrary,
                "nearest" => self.sort = Sort::Nearest,
                "furthest" => self.sort = Sort::Furthest,
                "random" => self.sort = Sort::Random,
                other => return refuse(tr!("argument.entity.options.sort.irreversible", other)),
            },
            _ => self.read_scores(reader)?,
        }
        Ok(())
    }

    fn read_scores(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        reader.expect("{")?;
        let unclosed = |close: &str| tr!("parsing.expected", close);
        reader.items("}", unclosed, |reader| {
            let objective = reader.word().into();
            reader.skip_whitespace().expect("=")?;
            let range = Range::read(reader.skip_whitespace())?;
            self.conditions.push((Test::Score(objective, range), true));
            Ok(())
        })
    }
}

impl Test {
    fn read(reader: &mut Reader<'_>, option: &str) -> Result<Self> {
        let start = reader.cursor;
        match option {
            "name" => {
                let name = reader.string()?;
                let english = |kind: &EntityType| Text::translate(kind.translation_key(), []);
                let kind = EntityType::all().find(|kind| english(kind).to_string() == name);
                Ok(Self::Name(name, kind))
            }
            "team" => Ok(Self::Team(reader.word().into())),
            "tag" => Ok(Self::Tag(reader.word().into())),
            "gamemode" => {
                let mode = reader.word();
                GameMode::from_name(mode).map(Self::GameMode).ok_or_else(|| {
                    Failure::at(start, tr!("argument.entity.options.mode.invalid", mode))
                })
            }
            _ => {
                let (is_tag, name) = (reader.eat("#"), reader.identifier()?);
                let test = match is_tag {
                    true => tag_members("minecraft:entity_type", &name).map(Self::TypeIn),
                    false => EntityType::from_name(&name).map(Self::Type),
                };
                test.ok_or_else(|| {
                    Failure::at(start, tr!("argument.entity.options.type.invalid", name))
                })
            }
        }
    }
}
