//! The lines that `help` prints.

use terrane_access::Rights;

use super::{Grammar, Node, Redirect};

impl Grammar {
    /// One line for each command.
    pub fn usage(&self, rights: &Rights) -> Vec<String> {
        let line = |node: &Node| node.describe(format!("/{}", node.usage(rights)));
        self.root.visible_children(rights).map(line).collect()
    }

    /// One line for each thing that can follow `start`, if that begins with a command.
    pub fn usage_after(&self, start: &str, rights: &Rights) -> Option<Vec<String>> {
        let node = self.follow(self.reach(start, rights)?);
        if node.children.is_empty() {
            return Some(vec![node.describe(format!("/{start}"))]);
        }
        let lines = node.visible_children(rights).map(|child| {
            child.describe(match node.handler(rights) {
                Some(_) => format!("/{start} [{}]{}", child.label(), child.sequel(rights)),
                None => format!("/{start} {}", child.usage(rights)),
            })
        });
        Some(lines.collect())
    }
}

impl Node {
    fn usage(&self, rights: &Rights) -> String {
        self.label() + &self.sequel(rights)
    }

    fn describe(&self, line: String) -> String {
        self.description.iter().fold(line, |line, description| format!("{line} - {description}"))
    }

    fn label(&self) -> String {
        if self.argument.is_some() { format!("<{}>", self.name) } else { self.name.to_string() }
    }

    /// What follows, as far as the first choice.
    fn sequel(&self, rights: &Rights) -> String {
        let children: Vec<&Node> = self.visible_children(rights).collect();
        let choices = children.iter().map(|child| child.label()).collect::<Vec<_>>().join("|");
        match (&self.redirect, children.as_slice()) {
            (Some(Redirect::Root), _) => " ...".into(),
            (Some(Redirect::Command(name)), _) => format!(" -> {name}"),
            (None, []) => String::new(),
            (None, _) if self.handler(rights).is_some() => format!(" [{choices}]"),
            (None, [only]) => format!(" {}", only.usage(rights)),
            (None, _) => format!(" ({choices})"),
        }
    }
}
