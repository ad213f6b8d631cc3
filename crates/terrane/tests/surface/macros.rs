//! Expands the `macro_rules!` that make items of the library, which stable Rust will not print.
//!
//! It knows repetitions and the fragments `ident` and `meta`, and panics at any other.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Each rule's pattern and template.
pub struct Macro(Vec<(Vec<Piece>, Vec<Piece>)>);

enum Piece {
    Token(TokenTree),
    Group(Delimiter, Vec<Piece>),
    /// A name and, in a pattern, its kind.
    Fragment(String, Option<String>),
    /// What repeats, and its separator.
    Repetition(Vec<Piece>, Option<TokenTree>),
}

#[derive(Default)]
struct Captures {
    fragments: HashMap<String, Vec<TokenTree>>,
    /// The rounds of each repetition.
    repetitions: Vec<Vec<Captures>>,
}

impl Macro {
    pub fn new(rules: TokenStream) -> Self {
        let bodies = Vec::from_iter(rules.into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        }));
        let rule = |it: &[TokenStream]| (pieces(it[0].clone(), true), pieces(it[1].clone(), false));
        Self(bodies.chunks(2).map(rule).collect())
    }

    pub fn expand(&self, input: TokenStream) -> TokenStream {
        let input = Vec::from_iter(input);
        let try_rule = |(pattern, template): &(Vec<Piece>, Vec<Piece>)| {
            let mut captures = Captures::default();
            let is_whole = captures.take(pattern, &input)?.is_empty();
            is_whole.then(|| fill(template, &[&captures]))
        };
        self.0.iter().find_map(try_rule).expect("a rule matches")
    }
}

impl Captures {
    /// Matches the start of `input`, and gives the rest.
    fn take<'a>(&mut self, pattern: &[Piece], input: &'a [TokenTree]) -> Option<&'a [TokenTree]> {
        pattern.iter().try_fold(input, |input, piece| match (piece, input) {
            (Piece::Token(wanted), _) => after(wanted, input),
            (Piece::Group(delimiter, inner), [TokenTree::Group(group), rest @ ..]) => {
                let is_whole = self.take(inner, &Vec::from_iter(group.stream()))?.is_empty();
                (is_whole && group.delimiter() == *delimiter).then_some(rest)
            }
            (Piece::Group(..), _) => None,
            (Piece::Fragment(name, kind), _) => {
                let (taken, rest) = input.split_at(match kind.as_deref() {
                    Some("ident") => matches!(input, [TokenTree::Ident(_), ..]).then_some(1)?,
                    Some("meta") => input.len(),
                    _ => panic!("teach this file the fragment {kind:?}"),
                });
                self.fragments.insert(name.clone(), taken.to_vec());
                Some(rest)
            }
            (Piece::Repetition(inner, separator), _) => {
                let (mut rounds, mut rest, mut next) = (Vec::new(), input, Some(input));
                loop {
                    let mut round = Self::default();
                    let Some(left) = next.and_then(|next| round.take(inner, next)) else { break };
                    rounds.push(round);
                    (rest, next) =
                        (left, separator.as_ref().map_or(Some(left), |it| after(it, left)));
                }
                self.repetitions.push(rounds);
                Some(rest)
            }
        })
    }

    fn is_used_by(&self, template: &[Piece]) -> bool {
        let is_used = |piece: &Piece| match piece {
            Piece::Token(_) => false,
            Piece::Fragment(name, _) => self.fragments.contains_key(name),
            Piece::Group(_, inner) | Piece::Repetition(inner, _) => self.is_used_by(inner),
        };
        template.iter().any(is_used)
    }
}

fn after<'a>(wanted: &TokenTree, input: &'a [TokenTree]) -> Option<&'a [TokenTree]> {
    let (first, rest) = input.split_first()?;
    (first.to_string() == wanted.to_string()).then_some(rest)
}

fn pieces(stream: TokenStream, is_pattern: bool) -> Vec<Piece> {
    let (mut tokens, mut all) = (stream.into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        all.push(match token {
            TokenTree::Group(group) => {
                Piece::Group(group.delimiter(), pieces(group.stream(), is_pattern))
            }
            TokenTree::Punct(sign) if sign.as_char() == '$' => match tokens.next().unwrap() {
                TokenTree::Group(group) => {
                    let separator = tokens.next().filter(|it| !"*+?".contains(&it.to_string()));
                    let _count = separator.as_ref().and_then(|_| tokens.next());
                    Piece::Repetition(pieces(group.stream(), is_pattern), separator)
                }
                name => {
                    let kind = is_pattern.then(|| tokens.nth(1).unwrap().to_string());
                    Piece::Fragment(name.to_string(), kind)
                }
            },
            token => Piece::Token(token),
        });
    }
    all
}

/// `scopes` has the innermost repetition's round first.
fn fill(template: &[Piece], scopes: &[&Captures]) -> TokenStream {
    let fill_one = |piece: &Piece| match piece {
        Piece::Token(token) => vec![token.clone()],
        Piece::Group(delimiter, inner) => vec![Group::new(*delimiter, fill(inner, scopes)).into()],
        Piece::Fragment(name, _) => {
            scopes.iter().find_map(|it| it.fragments.get(name)).expect("it is captured").clone()
        }
        Piece::Repetition(inner, separator) => {
            let rounds = scopes[0].repetitions.iter().flatten().filter(|it| it.is_used_by(inner));
            let rounds = rounds.map(|it| Vec::from_iter(fill(inner, &[&[it], scopes].concat())));
            Vec::from_iter(rounds).join(separator.as_slice())
        }
    };
    template.iter().flat_map(fill_one).collect()
}
