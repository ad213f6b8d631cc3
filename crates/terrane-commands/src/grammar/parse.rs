//! From a line to handlers and their arguments, with Brigadier's choice among branches and errors.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use terrane_access::Rights;

use super::{CommandName, Grammar, Node, Redirect, may_select};
use crate::arguments::Argument;
use crate::call::{Handler, Modifier};
use crate::feedback::{Failure, Result};
use crate::reader::Reader;

pub(super) const MAX_LINE_BYTES: usize = 65_536;
/// The most subcommands of `execute` in one line.
const MAX_STAGES: usize = 256;

/// A line that parsed: the subcommands of `execute`, if any, and then the command itself.
pub(crate) struct Parsed {
    pub modifiers: Vec<Stage<Modifier>>,
    pub command: Stage<Handler>,
    /// The command, after `execute` if that runs it.
    pub names: Vec<CommandName>,
}

pub(crate) struct Stage<A> {
    pub action: A,
    pub arguments: Rc<Arguments>,
}

/// The values of one stage, by name.
#[derive(Default)]
pub(crate) struct Arguments(Vec<(Arc<str>, Box<dyn Any>)>);

impl Arguments {
    pub fn get<T: Any>(&self, argument: Argument<T>) -> Option<&T> {
        self.0.iter().find(|(name, _)| **name == *argument.name)?.1.downcast_ref()
    }

    /// The values of one type, in the order of the line.
    pub fn each<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.0.iter().rev().filter_map(|(_, value)| value.downcast_ref())
    }
}

impl Grammar {
    pub fn parse(&self, line: &str, rights: &Rights) -> Result<Parsed> {
        if line.len() > MAX_LINE_BYTES {
            let why = format!("it is longer than {MAX_LINE_BYTES} bytes");
            return Err(tr!("command.exception", why).into());
        }
        let mut reader = Reader::new(line, may_select(rights));
        let (mut parent, mut modifiers) = (&self.root, Vec::new());
        let mut names = Vec::new();
        for _ in 0..=MAX_STAGES {
            let mut path = descend(parent, reader, rights);
            let arguments = Rc::new(path.arguments);
            reader = path.reader;
            if reader.peek().is_none() {
                let action = path.last.handler(rights).cloned();
                let action = action.ok_or_else(|| reader.fail(tr!("command.unknown.command")))?;
                names.push(path.last.command.clone());
                return Ok(Parsed { modifiers, command: Stage { action, arguments }, names });
            }
            if path.last.redirect.is_none() {
                return Err(if path.failures.len() == 1 {
                    path.failures.remove(0)
                } else if reader.cursor == 0 {
                    reader.fail(tr!("command.unknown.command"))
                } else {
                    let why =
                        path.last.explain.and_then(|explain| explain({ reader }.until_space()));
                    reader.fail(why.unwrap_or_else(|| tr!("command.unknown.argument")))
                });
            }
            modifiers.extend(path.last.modifier.clone().map(|action| Stage { action, arguments }));
            if names.is_empty() && matches!(path.last.redirect, Some(Redirect::Root)) {
                names.push(path.last.command.clone());
            }
            parent = self.follow(path.last);
            reader.take();
        }
        Err(tr!("command.exception", format!("it has more than {MAX_STAGES} subcommands")).into())
    }

    /// The last node that `line` reaches, if it names a command at all.
    pub(super) fn reach(&self, line: &str, rights: &Rights) -> Option<&Node> {
        let path = descend(&self.root, Reader::new(line, true), rights);
        (path.reader.cursor > 0).then_some(path.last)
    }
}

/// How far one way through the tree gets. It stops at a redirect, so recursion is bounded by the
/// tree's height, not by the line's length.
struct Path<'g, 'l> {
    last: &'g Node,
    reader: Reader<'l>,
    arguments: Arguments,
    /// Why each child of `last` did not match.
    failures: Vec<Failure>,
}

impl<'g, 'l> Path<'g, 'l> {
    fn ending(last: &'g Node, reader: Reader<'l>) -> Self {
        Self { last, reader, arguments: Arguments::default(), failures: Vec::new() }
    }
}

fn descend<'g, 'l>(parent: &'g Node, start: Reader<'l>, rights: &Rights) -> Path<'g, 'l> {
    let (mut paths, mut failures) = (Vec::new(), Vec::new());
    for child in parent.candidates(start, rights) {
        let mut reader = start;
        match child.read(&mut reader) {
            Err(failure) => failures.push(failure),
            Ok(value) => {
                let mut path = if child.redirect.is_none() && reader.rest().len() > 1 {
                    reader.take();
                    descend(child, reader, rights)
                } else {
                    Path::ending(child, reader)
                };
                path.arguments.0.extend(value.map(|value| (child.name.clone(), value)));
                paths.push(path);
            }
        }
    }
    let flaws = |path: &Path<'_, '_>| (path.reader.peek().is_some(), !path.failures.is_empty());
    let best = paths.into_iter().min_by_key(flaws);
    best.unwrap_or(Path { failures, ..Path::ending(parent, start) })
}
