//! What a handler is given, and how a parsed line runs.

use std::any::Any;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use futures::{StreamExt, stream};
use terrane_data::Text;
use terrane_world::Detail;

use crate::arguments::Argument;
use crate::feedback::Result;
use crate::grammar::{Arguments, CommandName, Grammar};
use crate::source::Source;

/// The most sources that `execute` can have at once.
const MAX_FORKS: usize = 65_536;
/// Subcommands only read, so this many sources go through one side by side.
const FORKS_IN_FLIGHT: usize = 16;

/// Carries out a command and gives its result.
pub(crate) type Handler = Action<i32>;
type Action<T> = Arc<dyn Fn(Call) -> LocalBoxFuture<'static, Result<T>> + Send + Sync>;

/// A subcommand of `execute`, which turns one source into any number.
#[derive(Clone)]
pub(crate) struct Modifier {
    /// As in vanilla, from the first fork on a failure ends only its own branch, and silently.
    pub forks: bool,
    pub apply: Action<Vec<Source>>,
}

/// A source, and the arguments that were typed.
pub(crate) struct Call {
    pub source: Source,
    arguments: Rc<Arguments>,
    grammar: Rc<Grammar>,
}

impl Call {
    /// The grammar that parsed the line, even if a reload has replaced it since.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// The value of an argument that is on every path to this handler.
    pub fn get<K: Key>(&self, argument: K) -> &K::Value {
        self.optional(argument.into_argument())
            .expect("a handler requires only the arguments before it")
    }

    pub fn optional<T: Any>(&self, argument: Argument<T>) -> Option<&T> {
        self.arguments.get(argument)
    }

    /// The values of one type, in the order of the line.
    pub fn each<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.arguments.each()
    }

    /// The resolved value of a text component, if it was given.
    pub async fn optional_text(&self, argument: Argument<Text>) -> Result<Option<Text>> {
        match self.optional(argument) {
            Some(text) => self.resolve(text).await.map(Some),
            None => Ok(None),
        }
    }
}

/// An [`Argument`]. Naming the value's type through a trait lets the result of [`Call::get`] coerce,
/// as from `&String` to `&str`.
pub(crate) trait Key {
    type Value: Any;

    fn into_argument(self) -> Argument<Self::Value>;
}

impl<T: Any> Key for Argument<T> {
    type Value = T;

    fn into_argument(self) -> Self {
        self
    }
}

impl Deref for Call {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

/// Parses `line`, applies each subcommand to every source, and then runs the command for one source
/// after another.
pub(crate) async fn run(grammar: &Rc<Grammar>, line: &str, source: &Source) -> Result<()> {
    let parsed = grammar.parse(line, source.rights())?;
    for CommandName { name, plugin } in parsed.names {
        let command = || Detail::Command { name, plugin, line: line.into() };
        if !source.global().allows_command(source.sender(), command).await {
            return Ok(());
        }
    }
    let call_with = |source, arguments: &Rc<Arguments>| Call {
        source,
        arguments: arguments.clone(),
        grammar: grammar.clone(),
    };
    let (mut sources, mut is_forked) = (vec![source.clone()], false);
    for stage in parsed.modifiers {
        is_forked |= stage.action.forks;
        let mut outcomes = stream::iter(std::mem::take(&mut sources))
            .map(|source| (stage.action.apply)(call_with(source, &stage.arguments)))
            .buffered(FORKS_IN_FLIGHT);
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Ok(more) => sources.extend(more),
                Err(failure) if is_forked && !failure.ends_all_branches => {}
                Err(failure) => return Err(failure),
            }
            if sources.len() > MAX_FORKS {
                return Err(tr!("command.forkLimit", MAX_FORKS).into());
            }
            source.global().breathe().await;
        }
    }
    for (index, source) in sources.into_iter().enumerate() {
        if index > 0 {
            source.global().breathe().await;
        }
        let call = call_with(source.clone(), &parsed.command.arguments);
        let outcome = (parsed.command.action)(call).await;
        for store in &source.stores {
            store.write(&source, outcome.as_ref().ok().copied()).await?;
        }
        match outcome {
            Err(failure) if !is_forked || failure.ends_all_branches => return Err(failure),
            _ => {}
        }
    }
    Ok(())
}

/// A count, as a command's result.
pub(crate) fn count(count: usize) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}
