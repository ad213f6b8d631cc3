//! The command system: a typed grammar, selectors, the built-in commands and those of plugins.
//!
//! This crate is internal to Terrane and makes no stability promise.
//!
//! A command is an `async` function on the global tick. It reaches blocks and entities by awaiting
//! steps on their regions, so it blocks no thread, and no region waits for another.

#[macro_use]
mod feedback;

mod arguments;
mod builtin;
mod call;
mod grammar;
mod holder;
mod plugin;
mod reader;
mod select;
mod source;
mod store;
mod template;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use terrane_access::Rights;
use terrane_plugins::{CommandSpec, Generation};
use terrane_protocol::Framing;
use terrane_protocol::clientbound::DeclareCommands;
use terrane_server::{Commands, Completions, Global, Sender};

use crate::grammar::Grammar;
use crate::source::Source;

/// The built-in commands, for [`Server::start`](terrane_server::Server::start). Those of plugins join
/// them as the plugins are installed.
pub fn built_in() -> Rc<dyn Commands> {
    let grammar = Rc::new(Grammar::new(builtin::commands()));
    Rc::new(Dispatcher { grammar: grammar.into(), specs: RefCell::default() })
}

/// Every form of every built-in command, and the permission that it needs: what a release keeps.
pub fn forms() -> Vec<String> {
    Grammar::new(builtin::commands()).forms()
}

struct Dispatcher {
    /// A command that is under way keeps the one that it was parsed by.
    grammar: RefCell<Rc<Grammar>>,
    /// The plugins' part of it, each with its plugin's name.
    specs: RefCell<Vec<(Arc<str>, CommandSpec)>>,
}

impl Commands for Dispatcher {
    fn run(
        self: Rc<Self>,
        global: Global,
        sender: Sender,
        line: String,
    ) -> LocalBoxFuture<'static, ()> {
        Box::pin(async move {
            let grammar = self.grammar.borrow().clone();
            let source = Source::new(global, sender);
            if let Err(failure) = call::run(&grammar, &line, &source).await {
                for line in failure.lines(&line) {
                    source.report_failure(line);
                }
            }
        })
    }

    fn declare(&self, rights: &Rights, framing: Framing, out: &mut Vec<u8>) {
        framing.write(
            out,
            &DeclareCommands { nodes: &self.grammar.borrow().declare(rights), root: 0 },
        );
    }

    fn complete(&self, global: &Global, sender: &Sender, text: &str) -> Completions {
        let line = text.strip_prefix('/').unwrap_or(text);
        let grammar = self.grammar.borrow().clone();
        let source = Source::new(global.clone(), sender.clone());
        let (start, matches) = grammar.complete(line, &source);
        let length = line[start..].encode_utf16().count();
        Completions { start: text.encode_utf16().count() - length, length, matches }
    }

    fn adopt(&self, plugins: &Generation) -> bool {
        let mut specs = self.specs.borrow_mut();
        if plugins.commands().eq(specs.iter().map(|(plugin, spec)| (plugin, spec))) {
            return false;
        }
        *specs = plugins.commands().map(|(plugin, spec)| (plugin.clone(), spec.clone())).collect();
        self.grammar.replace(Rc::new(Grammar::new(plugin::join(builtin::commands(), &specs))));
        true
    }
}
