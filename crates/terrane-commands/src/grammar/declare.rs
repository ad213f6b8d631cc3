//! The client's copy of the grammar.

use terrane_access::Rights;
use terrane_protocol::clientbound::{CommandNode, NodeKind, Parser};

use super::{Grammar, Node};

impl Grammar {
    /// The nodes that a sender with these rights may use. The root is the first.
    pub fn declare(&self, rights: &Rights) -> Vec<CommandNode<'_>> {
        // Breadth first, so that every target of a redirect is listed before any node names it.
        let mut order = vec![&self.root];
        let mut declared = Vec::new();
        while let Some(&node) = order.get(declared.len()) {
            let first_child = order.len();
            order.extend(node.visible_children(rights));
            let redirect = node.redirect.as_ref().and_then(|_| {
                let target = self.follow(node);
                order.iter().position(|&listed| std::ptr::eq(listed, target))
            });
            declared.push(CommandNode {
                kind: if declared.is_empty() { NodeKind::Root } else { node.kind() },
                executable: node.handler(rights).is_some(),
                children: (first_child..order.len()).collect(),
                redirect,
            });
        }
        declared
    }
}

impl Node {
    fn kind(&self) -> NodeKind<'_> {
        self.argument.as_ref().map_or(NodeKind::Literal(&self.name), |typed| NodeKind::Argument {
            name: &self.name,
            parser: typed.parser,
            // A client completes items by itself, and their components too.
            ask_server: typed.suggest.is_some()
                && !matches!(typed.parser, Parser::ItemStack | Parser::ItemPredicate),
        })
    }
}
