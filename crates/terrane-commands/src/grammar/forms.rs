//! Every way through the grammar, written out.

use super::{Grammar, Need, Node, Redirect};

impl Grammar {
    /// A line for each place where a command can end or go on as another, and for what it needs.
    pub fn forms(&self) -> Vec<String> {
        self.root.children.iter().flat_map(|command| command.forms("/")).collect()
    }
}

impl Node {
    fn forms(&self, before: &str) -> Vec<String> {
        let path = match &self.argument {
            Some(typed) => format!("{before}<{:?}>", typed.parser),
            None => format!("{before}{}", self.name),
        };
        let needs = self.needs.iter().map(|Need { level, node }| match node {
            Some(node) => format!("{path}: needs {node} or level {level}"),
            None => format!("{path}: needs level {level}"),
        });
        let redirect = self.redirect.iter().map(|redirect| match redirect {
            Redirect::Root => format!("{path} -> any command"),
            Redirect::Command(name) => format!("{path} -> {name}"),
        });
        let longer = self.children.iter().flat_map(|child| child.forms(&format!("{path} ")));
        needs
            .chain(redirect)
            .chain(self.handler.iter().map(|_| path.clone()))
            .chain(longer)
            .collect()
    }
}
