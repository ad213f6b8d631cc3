//! The tree of all that can be typed. Parsing, completion, `help` and the client's copy all come
//! from it, so they cannot disagree.

mod complete;
mod declare;
mod forms;
mod need;
mod parse;
mod usage;

use std::any::Any;
use std::sync::Arc;

use futures::{FutureExt, TryFutureExt};
use terrane_access::{NODE_LEVEL, Rights};
use terrane_data::Text;
use terrane_protocol::clientbound::Parser;

pub(crate) use complete::MAX_SUGGESTIONS;
use need::may_select;
pub(crate) use need::{Need, level};
pub(crate) use parse::Arguments;

use crate::arguments::Argument;
use crate::call::{Call, Handler, Modifier};
use crate::feedback::Result;
use crate::reader::Reader;
use crate::source::Source;

/// Every command.
pub(crate) struct Grammar {
    root: Node,
}

impl Grammar {
    pub fn new(mut commands: Vec<Node>) -> Self {
        commands.sort_by(|a, b| a.name.cmp(&b.name));
        Self { root: literal("").then_each(commands) }
    }

    /// The level that decides `node` where nothing grants or denies it.
    pub fn level_for(&self, node: &str) -> u8 {
        let needs = self.root.children.iter().flat_map(|command| &command.needs);
        let mut naming = needs.filter(|need| need.node.as_deref() == Some(node));
        naming.next().map_or(NODE_LEVEL, |need| need.level)
    }

    /// The nodes that commands ask for.
    fn permission_nodes(&self) -> Vec<String> {
        let needs = self.root.children.iter().flat_map(|command| &command.needs);
        needs.filter_map(|need| need.node.as_deref()).map(Into::into).collect()
    }

    /// The node whose children come after `node`.
    fn follow<'a>(&'a self, node: &'a Node) -> &'a Node {
        match &node.redirect {
            None => node,
            Some(Redirect::Root) => &self.root,
            Some(Redirect::Command(name)) => {
                self.root.literal_child(name).expect("a redirect names a command")
            }
        }
    }
}

/// One word or argument, and what may follow it.
#[derive(Clone)]
pub(crate) struct Node {
    name: Arc<str>,
    /// `None` for a literal.
    argument: Option<Typed>,
    /// A sender must meet one of these, unless there are none.
    needs: Vec<Need>,
    handler: Option<Handler>,
    /// The command that `handler` belongs to.
    command: CommandName,
    /// What it takes to end the command here, where that is more than to go on.
    handler_need: Need,
    description: Option<Arc<str>>,
    modifier: Option<Modifier>,
    redirect: Option<Redirect>,
    explain: Option<Explain>,
    children: Vec<Node>,
}

/// A command's own name, by whichever alias it is typed.
#[derive(Clone, Default)]
pub(crate) struct CommandName {
    pub name: Arc<str>,
    /// It is `None` for a built-in command.
    pub plugin: Option<Arc<str>>,
}

impl CommandName {
    pub fn built_in(name: &str) -> Self {
        Self { name: name.into(), plugin: None }
    }
}

/// A node that matches this very word.
pub(crate) fn literal(word: &str) -> Node {
    Node {
        name: word.into(),
        argument: None,
        needs: Vec::new(),
        handler: None,
        command: CommandName::default(),
        handler_need: Need::default(),
        description: None,
        modifier: None,
        redirect: None,
        explain: None,
        children: Vec::new(),
    }
}

/// A node that reads a value, which the handler gets by the same `argument`.
pub(crate) fn argument<T: Any>(argument: Argument<T>) -> Node {
    made_argument(argument.name, argument.parser, suggester(argument), move |it| argument.read(it))
}

/// The argument's own suggestions, in the form that a node holds.
pub(crate) fn suggester<T>(argument: Argument<T>) -> Option<Suggester> {
    let suggest = argument.suggest?;
    Some(Arc::new(move |_, source, _| suggest(source)))
}

/// Like [`argument`], and suggests the permission nodes that commands ask for.
pub(crate) fn permission_argument(argument: Argument<String>) -> Node {
    let suggest: Suggester = Arc::new(|grammar, _, _| grammar.permission_nodes());
    made_argument(argument.name, argument.parser, Some(suggest), move |it| argument.read(it))
}

/// An argument that is defined at run time. The handler gets its value from [`Call::each`].
pub(crate) fn made_argument<T: Any>(
    name: &str,
    parser: Parser<'static>,
    suggest: Option<Suggester>,
    read: impl Fn(&mut Reader<'_>) -> Result<T> + Send + Sync + 'static,
) -> Node {
    let read: Read = Arc::new(move |reader| Ok(Box::new(read(reader)?)));
    Node { argument: Some(Typed { parser, suggest, read }), ..literal(name) }
}

impl Node {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds some words to this node's line in `help`.
    pub fn described(self, description: Option<&str>) -> Self {
        Self { description: description.map(Into::into), ..self }
    }

    /// Keeps other senders from ending the command here.
    pub fn ending_needs(self, handler_need: Need) -> Self {
        Self { handler_need, ..self }
    }

    /// Hides this node from senders who meet none of `needs`.
    pub fn needs_any(self, needs: Vec<Need>) -> Self {
        Self { needs, ..self }
    }

    /// Hides this node from senders below a permission level.
    pub fn requires(self, level: u8) -> Self {
        self.needs_any(vec![Need { level, node: None }])
    }

    /// Lets `minecraft.command.NAME` overrule a built-in command's level. An alias has the node of
    /// the command that it stands for.
    pub fn with_permission_node(self) -> Self {
        let need =
            Need::built_in(self.real_name(), self.needs.first().map_or(0, |need| need.level));
        self.needs_any(vec![need])
    }

    /// Names the command that can end at this node.
    pub fn part_of(self, command: CommandName) -> Self {
        Self { command, ..self }
    }

    /// Names everything from this node on as the built-in command of its word.
    pub fn built_in(mut self) -> Self {
        let command = CommandName::built_in(&self.name);
        self.visit_all(&mut |node| node.command = command.clone());
        self
    }

    /// The command that this one is an alias of, or else its own name.
    pub fn real_name(&self) -> &str {
        match &self.redirect {
            Some(Redirect::Command(name)) => name,
            _ => &self.name,
        }
    }

    /// Renames a built-in command to `minecraft:NAME`. Its aliases must move too.
    pub fn move_aside(&mut self) {
        let moved = |name: &str| Arc::from(format!("minecraft:{name}"));
        let own = self.real_name().to_owned();
        self.name = moved(&self.name);
        self.visit_all(&mut |node| {
            if let Some(Redirect::Command(name)) = &mut node.redirect
                && **name == *own
            {
                *name = moved(&own);
            }
        });
    }

    fn visit_all(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        for child in &mut self.children {
            child.visit_all(visit);
        }
    }

    pub fn then(self, child: Node) -> Self {
        self.then_each([child])
    }

    pub fn then_each(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }

    /// Lets the command end here. The handler gives the command's result.
    pub fn runs<F>(self, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<i32>> + 'static,
    {
        Self { handler: Some(Arc::new(move |call| Box::pin(handler(call)))), ..self }
    }

    /// Gives a better error than the usual one for some words that are none of this node's literals.
    pub fn explains(self, explain: Explain) -> Self {
        Self { explain: Some(explain), ..self }
    }

    /// Goes on with what follows the name of another command.
    pub fn continues_as(self, command: &str) -> Self {
        Self { redirect: Some(Redirect::Command(command.into())), ..self }
    }

    /// Goes on with a whole command.
    pub fn continues_with_any(self) -> Self {
        Self { redirect: Some(Redirect::Root), ..self }
    }

    /// Runs what this node continues with once for each source that `modifier` gives.
    pub fn forks<F>(self, modifier: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<Source>>> + 'static,
    {
        let apply = Arc::new(move |call| modifier(call).boxed_local());
        Self { modifier: Some(Modifier { forks: true, apply }), ..self }
    }

    /// Runs what this node continues with from the one source that `modifier` gives.
    pub fn adjusts<F>(self, modifier: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Source>> + 'static,
    {
        let apply = Arc::new(move |call| modifier(call).map_ok(|one| vec![one]).boxed_local());
        Self { modifier: Some(Modifier { forks: false, apply }), ..self }
    }

    fn handler(&self, rights: &Rights) -> Option<&Handler> {
        self.handler.as_ref().filter(|_| self.handler_need.is_met(rights))
    }

    fn is_visible(&self, rights: &Rights) -> bool {
        self.needs.is_empty() || self.needs.iter().any(|need| need.is_met(rights))
    }

    fn literal_child(&self, word: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.argument.is_none() && *child.name == *word)
    }

    fn visible_children(&self, rights: &Rights) -> impl Iterator<Item = &Node> {
        self.children.iter().filter(|child| child.is_visible(rights))
    }

    /// The children that could match at the reader. A literal that matches hides the arguments.
    fn candidates(&self, mut reader: Reader<'_>, rights: &Rights) -> impl Iterator<Item = &Node> {
        let matching = self.literal_child(reader.until_space());
        let fits = move |child: &&Node| match matching {
            Some(literal) => std::ptr::eq(*child, literal),
            None => child.argument.is_some(),
        };
        self.children.iter().filter(fits).filter(|child| child.is_visible(rights))
    }

    /// Moves the reader past this candidate, to a space or the end, and gives an argument's value.
    fn read(&self, reader: &mut Reader<'_>) -> Result<Option<Box<dyn Any>>> {
        let Some(argument) = &self.argument else {
            reader.until_space();
            return Ok(None);
        };
        let value = (argument.read)(reader)?;
        if !reader.at_argument_end() {
            return Err(reader.fail(tr!("command.expected.separator")));
        }
        Ok(Some(value))
    }
}

/// Gives candidates for an argument, and may leave out those that do not start with what is typed.
pub(crate) type Suggester = Arc<dyn Fn(&Grammar, &Source, &str) -> Vec<String> + Send + Sync>;
type Explain = fn(&str) -> Option<Text>;
type Read = Arc<dyn Fn(&mut Reader<'_>) -> Result<Box<dyn Any>> + Send + Sync>;

#[derive(Clone)]
struct Typed {
    parser: Parser<'static>,
    suggest: Option<Suggester>,
    read: Read,
}

#[derive(Clone)]
enum Redirect {
    Root,
    Command(Arc<str>),
}
