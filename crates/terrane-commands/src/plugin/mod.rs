//! The commands of plugins, as part of the same grammar as the built-in ones.

mod argument;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Map;
use terrane_data::Text;
use terrane_plugins::CommandSpec;

use self::argument::Given;
use crate::call::Call;
use crate::feedback::Result;
use crate::grammar::{CommandName, Need, Node, level, literal};

/// One word of a plugin's command names.
#[derive(Default)]
struct Branch<'a> {
    /// The command whose name ends here.
    spec: Option<&'a CommandSpec>,
    next: BTreeMap<&'a str, Branch<'a>>,
}

/// Adds the plugins' commands to the built-in ones. A first word belongs to a plugin that replaces it, or
/// else to whoever comes first. The others get it as `PLUGIN:WORD`.
pub(crate) fn join(mut commands: Vec<Node>, specs: &[(Arc<str>, CommandSpec)]) -> Vec<Node> {
    let mut plugins = BTreeMap::<_, Branch<'_>>::new();
    for (plugin, spec) in specs {
        for name in spec.names() {
            let root = plugins.entry(plugin).or_default();
            let end =
                name.split(' ').fold(root, |branch, word| branch.next.entry(word).or_default());
            if end.spec.replace(spec).is_some() {
                tracing::warn!("[{plugin}] /{name} is defined twice, and the later one counts");
            }
        }
    }

    let mut added = Vec::new();
    let mut owners = BTreeMap::<String, &Arc<str>>::new();
    for (plugin, spec) in specs.iter().filter(|(_, spec)| spec.replaces) {
        let word = spec.name.split(' ').next().unwrap_or_default();
        let freed = move_aside(&mut commands, word);
        if freed.is_empty() && !owners.contains_key(word) {
            tracing::warn!(
                "[{plugin}] /{word} replaces nothing: no built-in command has that name"
            );
        }
        let own = &plugins[plugin].next;
        for name in freed {
            if !own.contains_key(&*name) {
                added.push(own[word].node(plugin, &name));
            }
            owners.insert(name, plugin);
        }
    }
    for (&plugin, root) in &plugins {
        for (&word, branch) in &root.next {
            let rival = if commands.iter().any(|node| node.name() == word) {
                Some("the server".to_owned())
            } else {
                let owner = *owners.entry(word.into()).or_insert(plugin);
                (owner != plugin).then(|| format!("the plugin {owner}"))
            };
            if let Some(rival) = &rival {
                tracing::warn!("[{plugin}] /{word} belongs to {rival}; use /{plugin}:{word}");
            }
            let name = if rival.is_some() { format!("{plugin}:{word}") } else { word.into() };
            added.push(branch.node(plugin, &name));
        }
    }
    commands.extend(added);
    commands
}

/// Renames the built-in command that `word` leads to, with all its aliases. Returns the words that are free now.
fn move_aside(commands: &mut [Node], word: &str) -> Vec<String> {
    let Some(found) = commands.iter().find(|node| node.name() == word) else { return Vec::new() };
    let real_name = found.real_name().to_owned();
    let mut freed = Vec::new();
    for node in commands.iter_mut().filter(|node| node.real_name() == real_name) {
        freed.push(node.name().to_owned());
        node.move_aside();
    }
    freed
}

impl Branch<'_> {
    fn node(&self, plugin: &Arc<str>, word: &str) -> Node {
        let subcommands = self.next.iter().map(|(word, branch)| branch.node(plugin, word));
        let node = literal(word).needs_any(self.needs()).then_each(subcommands);
        let Some(spec) = self.spec else { return node };
        let command = Arc::new((plugin.clone(), spec.clone()));
        // The command can end wherever what follows is optional.
        let finish = |node: Node, rest: Option<Node>, next: usize| {
            let node = node.described(spec.description.as_deref()).then_each(rest);
            if spec.args.get(next).is_some_and(|argument| !argument.optional) {
                return node;
            }
            let command = command.clone();
            let name =
                CommandName { name: spec.name.as_str().into(), plugin: Some(plugin.clone()) };
            node.runs(move |call| run(call, command.clone()))
                .ending_needs(need_of(spec))
                .part_of(name)
        };
        let arguments = spec.args.iter().enumerate().rfold(None, |rest, (at, argument)| {
            // A client takes two children of one name for the same node.
            let is_taken = at == 0 && self.next.contains_key(&*argument.name);
            let label =
                if is_taken { format!("{}'", argument.name) } else { argument.name.clone() };
            let node = argument::node(plugin, &label, argument).needs_any(vec![need_of(spec)]);
            Some(finish(node, rest, at + 1))
        });
        finish(node, arguments, 0)
    }

    /// Those of every command that it leads to.
    fn needs(&self) -> Vec<Need> {
        self.next.values().flat_map(Self::needs).chain(self.spec.map(need_of)).collect()
    }
}

fn need_of(spec: &CommandSpec) -> Need {
    Need::of_plugin(spec.permission.as_deref())
}

async fn run(call: Call, command: Arc<(Arc<str>, CommandSpec)>) -> Result<i32> {
    let ((plugin, spec), mut args) = (&*command, Map::new());
    for (argument, given) in spec.args.iter().zip(call.each::<Given>()) {
        args.insert(argument.name.clone(), given.resolve(&call).await?);
    }
    let world = call.world()?.id;
    let executor = call.executor.as_ref();
    match call.global().run_plugin_command(plugin, spec, call.sender(), executor, world, args).await
    {
        // They are the plugin's own words, which `send_command_feedback` does not silence.
        Ok(replies) => replies.into_iter().for_each(|line| call.insist(line)),
        Err(error) if call.rights().level >= level::GAME_MASTER => {
            return Err(Text::literal(format!("[{plugin}] {error}")).into());
        }
        Err(_) => return Err(tr!("command.failed").into()),
    }
    Ok(1)
}
