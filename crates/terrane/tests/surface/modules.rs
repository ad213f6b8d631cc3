//! The source of the `terrane` crate: its modules, what each path means, and what it exports.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use quote::ToTokens;
use syn::{Attribute, Ident, Item, UseTree, Visibility};

use crate::macros::Macro;

/// The segments of a path. One that is resolved starts with `crate` if it is of this crate.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Crate {
    pub modules: BTreeMap<Segments, Module>,
    /// The name by which users know each definition.
    pub exports: HashMap<Segments, String>,
}

#[derive(Default)]
pub struct Module {
    /// With macros expanded.
    pub items: Vec<Item>,
    names: Vec<Name>,
}

/// What a module defines or imports.
struct Name {
    /// `*` for a glob.
    name: String,
    is_public: bool,
    import: Option<Segments>,
}

impl Crate {
    pub fn read() -> Self {
        let (mut this, root) = (Self::default(), vec!["crate".to_owned()]);
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        this.add(root.clone(), parse(&folder.join("lib.rs")), &folder);
        let exports = this.exports_of(&root, "");
        Self { exports: exports.into_iter().collect(), ..this }
    }

    /// Where what `module` calls `path` is defined. A name of the prelude, or a parameter, stays.
    pub fn resolve(&self, module: &[String], path: &[String]) -> Segments {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let target = match first.as_str() {
            "crate" => module[..1].to_vec(),
            "self" => module.to_vec(),
            "super" => module[..module.len() - 1].to_vec(),
            _ => self.look_up(module, first).unwrap_or_else(|| vec![first.clone()]),
        };
        match self.modules.contains_key(&target) {
            true => self.resolve(&target, rest),
            false => [&target, rest].concat(),
        }
    }

    fn look_up(&self, module: &[String], wanted: &str) -> Option<Segments> {
        let names = &self.modules.get(module)?.names;
        match names.iter().find(|it| it.name == wanted) {
            // As in `use anyhow::anyhow`.
            Some(Name { import: Some(path), .. }) if path[0] == wanted => None,
            Some(Name { import: Some(path), .. }) => Some(self.resolve(module, path)),
            Some(_) => Some([module, &[wanted.into()]].concat()),
            None => names.iter().filter(|it| it.name == "*").find_map(|glob| {
                self.look_up(&self.resolve(module, glob.import.as_ref()?), wanted)
            }),
        }
    }

    fn exports_of(&self, module: &[String], prefix: &str) -> Vec<(Segments, String)> {
        let export = |Name { name, import, .. }: &Name| {
            let target =
                self.resolve(module, import.as_deref().unwrap_or(std::slice::from_ref(name)));
            assert_eq!(target[0], "crate", "the library exports {}", target.join("::"));
            match self.modules.contains_key(&target) {
                true if name == "*" => self.exports_of(&target, prefix),
                true => self.exports_of(&target, &format!("{prefix}{name}::")),
                false => vec![(target, format!("{prefix}{name}"))],
            }
        };
        self.modules[module].names.iter().filter(|it| it.is_public).flat_map(export).collect()
    }

    fn add(&mut self, path: Segments, items: Vec<Item>, folder: &Path) {
        let mut module = Module::default();
        for item in expand(items, &mut HashMap::new()) {
            match &item {
                Item::Mod(it) if has_attribute(&it.attrs, "cfg(test)") => continue,
                Item::Mod(it) => {
                    let folder = folder.join(it.ident.to_string());
                    let files = [folder.with_extension("rs"), folder.join("mod.rs")];
                    let from_file = || parse(files.iter().find(|it| it.exists()).unwrap());
                    let items = it.content.clone().map_or_else(from_file, |(_, items)| items);
                    self.add([&path[..], &[it.ident.to_string()]].concat(), items, &folder);
                }
                Item::Use(it) => module.import(&it.tree, &[], is_public(&it.vis)),
                _ => {}
            }
            module.names.extend(definition(&item).map(|(name, visibility)| Name {
                name: name.to_string(),
                is_public: is_public(visibility),
                import: None,
            }));
            module.items.push(item);
        }
        self.modules.insert(path, module);
    }
}

impl Module {
    fn import(&mut self, tree: &UseTree, prefix: &[String], is_public: bool) {
        let to = |name: &Ident| match name.to_string() {
            name if name == "self" && !prefix.is_empty() => prefix.to_vec(),
            name => [prefix, &[name]].concat(),
        };
        let (name, path) = match tree {
            UseTree::Path(it) => return self.import(&it.tree, &to(&it.ident), is_public),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(it, prefix, is_public));
            }
            UseTree::Name(it) => (to(&it.ident).pop().unwrap(), to(&it.ident)),
            UseTree::Rename(it) => (it.rename.to_string(), to(&it.ident)),
            UseTree::Glob(_) => ("*".into(), prefix.to_vec()),
        };
        self.names.push(Name { name, is_public, import: Some(path) });
    }
}

pub fn definition(item: &Item) -> Option<(&Ident, &Visibility)> {
    Some(match item {
        Item::Const(it) => (&it.ident, &it.vis),
        Item::Enum(it) => (&it.ident, &it.vis),
        Item::Fn(it) => (&it.sig.ident, &it.vis),
        Item::Mod(it) => (&it.ident, &it.vis),
        Item::Static(it) => (&it.ident, &it.vis),
        Item::Struct(it) => (&it.ident, &it.vis),
        Item::Trait(it) => (&it.ident, &it.vis),
        Item::Type(it) => (&it.ident, &it.vis),
        Item::Union(it) => (&it.ident, &it.vis),
        _ => return None,
    })
}

pub fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

pub fn has_attribute(attributes: &[Attribute], text: &str) -> bool {
    attributes.iter().any(|it| it.meta.to_token_stream().to_string().replace(' ', "") == text)
}

fn parse(file: &Path) -> Vec<Item> {
    syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items
}

fn expand(items: Vec<Item>, macros: &mut HashMap<String, Macro>) -> Vec<Item> {
    let expand_one = |item| {
        let Item::Macro(item) = item else { return vec![item] };
        assert!(!has_attribute(&item.attrs, "macro_export"), "no snapshot can hold a public macro");
        if let Some(name) = item.ident {
            macros.insert(name.to_string(), Macro::new(item.mac.tokens));
            return Vec::new();
        }
        // Those of other crates, such as `thread_local!`, make nothing that could be exported unseen:
        // an export without a definition fails the test.
        let Some(rules) = macros.get(&item.mac.path.to_token_stream().to_string()) else {
            return Vec::new();
        };
        expand(syn::parse2::<syn::File>(rules.expand(item.mac.tokens)).unwrap().items, macros)
    };
    items.into_iter().flat_map(expand_one).collect()
}
