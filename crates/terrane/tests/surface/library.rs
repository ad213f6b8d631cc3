//! The library's items, with their signatures and traits. Names of parameters are left out.

use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Fields, FnArg, ImplItem, Item, ItemEnum, ItemImpl, ItemStruct, ItemTrait, Path,
    Signature, Token, TraitItem, Type, TypeParamBound, parse_quote,
};

use crate::modules::{Crate, Segments, definition, has_attribute, is_public};
use crate::snapshot;

/// All that may show of other crates than the standard library.
const SERDE_TRAITS: [&str; 3] =
    ["serde::Serialize", "serde::Deserialize", "serde::de::DeserializeOwned"];

#[test]
fn every_item_of_the_library_is_kept_and_shows_no_type_of_another_crate() {
    let (source, mut lines) = (Crate::read(), Vec::new());
    for (path, module) in &source.modules {
        let mut reader = Reader { source: &source, module: path, owner: "", lines: &mut lines };
        module.items.iter().for_each(|item| reader.item(item));
    }
    for name in source.exports.values() {
        let is_read = lines.iter().any(|line| line.starts_with(&format!("{name}: ")));
        assert!(is_read, "the definition of {name} was not found");
    }
    snapshot::check("library", lines);
}

/// The source does not show these two traits, and a private field can take them away.
const _: () = {
    use terrane::event::{Join, Listen};
    use terrane::*;

    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Arg, Block, BossBar, Command, EntityId, EntityInfo, Error, Item)>();
    crosses_threads::<(Menu, ObjectiveOptions, Player, Plugin, Position, Schedule, Server)>();
    crosses_threads::<(Status, Target, TeamOptions, Text, Time, Title, Listen<Join>)>();
    crosses_threads::<(Join, Tracked<u8>)>();
};

struct Reader<'a> {
    source: &'a Crate,
    module: &'a [String],
    /// The public name of the item in hand.
    owner: &'a str,
    lines: &'a mut Vec<String>,
}

impl<'a> Reader<'a> {
    fn item(&mut self, item: &Item) {
        if let Item::Impl(block) = item {
            return self.implementation(block);
        }
        let Some(name) = definition(item).and_then(|it| self.export(&it.0.clone().into())) else {
            return;
        };
        self.owner = name;
        match item {
            Item::Struct(it) => self.structure(it),
            Item::Enum(it) => self.enumeration(it),
            Item::Trait(it) => self.contract(it),
            Item::Fn(it) => self.function(&it.sig, ""),
            Item::Const(it) => self.typed("const", &it.ty),
            Item::Type(it) => {
                let generics = self.shown(&it.generics, Self::visit_generics_mut);
                self.typed(&format!("type{generics} ="), &it.ty);
            }
            _ => panic!("teach this file the kind of item that {name} is"),
        }
    }

    fn structure(&mut self, item: &ItemStruct) {
        let generics = self.shown(&item.generics, Self::visit_generics_mut);
        // Users can build such a one, so a further field would break them.
        let is_closed = item.fields.iter().all(|it| is_public(&it.vis))
            && !has_attribute(&item.attrs, "non_exhaustive");
        let size = is_closed.then(|| format!(" of exactly {} fields", item.fields.len()));
        self.line(format!("struct{generics}{}", size.unwrap_or_default()));
        for (field, member) in item.fields.iter().zip(item.fields.members()) {
            if is_public(&field.vis) {
                self.typed(&format!("field {}:", member.to_token_stream()), &field.ty);
            }
        }
        self.derives(&item.attrs);
    }

    fn enumeration(&mut self, item: &ItemEnum) {
        let generics = self.shown(&item.generics, Self::visit_generics_mut);
        let size = format!(" of exactly {} variants", item.variants.len());
        let is_open = has_attribute(&item.attrs, "non_exhaustive");
        self.line(format!("enum{generics}{}", if is_open { "" } else { &size }));
        for variant in &item.variants {
            let mut fields: Fields = variant.fields.clone();
            fields.iter_mut().for_each(|field| field.attrs.clear());
            let fields = self.shown(&fields, Self::visit_fields_mut);
            self.line(format!("variant {}{fields}", variant.ident));
        }
        self.derives(&item.attrs);
    }

    /// What an implementer must write is in the first line, so that adding to it is a break.
    fn contract(&mut self, item: &ItemTrait) {
        let mut needs = Vec::from_iter(item.supertraits.iter().map(|bound| match bound {
            TypeParamBound::Trait(it) if self.is_private(&it.path) => "a seal".into(),
            _ => self.shown(bound, Self::visit_type_param_bound_mut),
        }));
        for member in &item.items {
            match member {
                TraitItem::Const(it) => {
                    self.typed(&format!("const {}:", it.ident), &it.ty);
                    needs.extend(it.default.is_none().then(|| it.ident.to_string()));
                }
                TraitItem::Fn(it) => {
                    self.function(&it.sig, "");
                    needs.extend(it.default.is_none().then(|| it.sig.ident.to_string()));
                }
                _ => panic!("teach this file the members of {}", self.owner),
            }
        }
        let generics = self.shown(&item.generics, Self::visit_generics_mut);
        self.line(format!("trait{generics} that needs {}", needs.join(", ")));
    }

    fn implementation(&mut self, block: &ItemImpl) {
        let of_trait = block.trait_.as_ref().map(|(_, path, _)| path);
        let of_type = if let Type::Path(it) = &*block.self_ty { Some(&it.path) } else { None };
        let owner = of_type.into_iter().chain(of_trait).find_map(|path| self.export(path));
        let is_hidden = of_type.into_iter().chain(of_trait).any(|path| self.is_private(path));
        let Some(owner) = owner.filter(|_| !is_hidden) else { return };
        self.owner = owner;
        let is_plain = block.generics.type_params().next().is_none()
            && of_type.is_some_and(|path| self.export(path).is_some());
        let generics = self.shown(&block.generics, Self::visit_generics_mut);
        let subject = self.shown(&*block.self_ty, Self::visit_type_mut);
        let place = if is_plain { String::new() } else { format!(", for{generics} {subject}") };
        if let Some(path) = of_trait {
            let name = self.shown(path, Self::visit_path_mut);
            self.line(format!("impl {name}{place}"));
        }
        for member in &block.items {
            match member {
                ImplItem::Type(it) => self.typed(&format!("type {} =", it.ident), &it.ty),
                ImplItem::Fn(it) if is_public(&it.vis) => self.function(&it.sig, &place),
                ImplItem::Const(it) if is_public(&it.vis) => {
                    self.typed(&format!("const {}:", it.ident), &it.ty);
                }
                ImplItem::Fn(_) | ImplItem::Const(_) => {}
                _ => panic!("teach this file the members of {owner}"),
            }
        }
    }

    fn function(&mut self, signature: &Signature, place: &str) {
        let mut signature = signature.clone();
        for input in &mut signature.inputs {
            match input {
                FnArg::Typed(it) => *it.pat = parse_quote!(_),
                FnArg::Receiver(it) if it.reference.is_none() => it.mutability = None,
                FnArg::Receiver(_) => {}
            }
        }
        let text = self.shown(&signature, Self::visit_signature_mut).replace("_: ", "");
        self.line(text + place);
    }

    fn derives(&mut self, attributes: &[Attribute]) {
        for attribute in attributes.iter().filter(|it| it.path().is_ident("derive")) {
            let paths = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
            for path in paths.unwrap() {
                let names = match self.resolve(&path).join("::") {
                    name if name == "thiserror::Error" => {
                        vec!["std::error::Error".into(), "std::fmt::Display".into()]
                    }
                    _ => vec![self.shown(&path, Self::visit_path_mut)],
                };
                names.into_iter().for_each(|name| self.line(format!("impl {name}")));
            }
        }
    }

    fn typed(&mut self, what: &str, ty: &Type) {
        let ty = self.shown(ty, Self::visit_type_mut);
        self.line(format!("{what} {ty}"));
    }

    fn line(&mut self, text: String) {
        self.lines.push(format!("{}: {text}", self.owner));
    }

    /// As text, with each path as a user would write it.
    fn shown<T: Clone + ToTokens>(&mut self, syntax: &T, visit: fn(&mut Self, &mut T)) -> String {
        let mut syntax = syntax.clone();
        visit(self, &mut syntax);
        spaced(&quote!(#syntax).to_string())
    }

    fn resolve(&self, path: &Path) -> Segments {
        let written = Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        self.source.resolve(self.module, &written)
    }

    fn export(&self, path: &Path) -> Option<&'a str> {
        self.source.exports.get(&self.resolve(path)).map(String::as_str)
    }

    fn is_private(&self, path: &Path) -> bool {
        self.resolve(path)[0] == "crate" && self.export(path).is_none()
    }
}

impl VisitMut for Reader<'_> {
    fn visit_path_mut(&mut self, path: &mut Path) {
        visit_mut::visit_path_mut(self, path);
        let full = self.resolve(path).join("::");
        let is_of_a_crate = full.contains("::") && full.starts_with(char::is_lowercase);
        let may_show =
            !is_of_a_crate || full.starts_with("std::") || SERDE_TRAITS.contains(&&*full);
        let name = self.export(path).or(may_show.then_some(&full));
        let name =
            name.unwrap_or_else(|| panic!("{} shows {full}, which is not public", self.owner));
        if let Ok(mut public) = syn::parse_str::<Path>(name) {
            public.segments.last_mut().unwrap().arguments =
                path.segments.last().unwrap().arguments.clone();
            *path = public;
        }
    }
}

/// Spaces tokens as people do, whatever their line breaks and trailing commas were.
fn spaced(tokens: &str) -> String {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut text = String::new();
    for token in tokens.split_whitespace() {
        let is_apart = text.ends_with(is_word) && token.starts_with(|it| is_word(it) || it == '[');
        text.extend([if is_apart || token == "where" { " " } else { "" }, token]);
    }
    let steps = [(",)", ")"), (",>", ">"), (",", ", "), (":", ": "), (": : ", "::")];
    let steps = steps.into_iter().chain([("->", " -> "), ("+", " + "), ("=", " = ")]);
    steps.fold(text, |text, (from, to)| text.replace(from, to)).trim_end_matches(", ").into()
}
