//! An objective and how it looks.

use std::sync::Arc;

use terrane_data::{Style, Text};

use crate::structure::Id;
use crate::{Criterion, Name};

/// A named column of scores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objective {
    /// The name that commands use.
    pub name: Name,
    /// What the game counts in it.
    pub criterion: Criterion,
    /// All that can be changed.
    pub options: ObjectiveOptions,
    /// What tells it from other objectives that had this name.
    pub id: Id,
}

/// What can be changed about an [`Objective`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectiveOptions {
    /// The title.
    pub display_name: Text,
    /// How the player list draws a score.
    pub render_type: RenderType,
    /// Whether setting a score also copies its [`Holder`](crate::Holder)'s display name.
    pub auto_update: bool,
    /// The format of scores that have none of their own.
    pub number_format: Option<NumberFormat>,
}

/// How the player list draws a score. The discriminant is the protocol id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum RenderType {
    Integer,
    Hearts,
}

/// What clients show for a score's value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NumberFormat {
    /// Nothing.
    Blank,
    /// The number, in this style.
    Styled(Arc<Style>),
    /// This text.
    Fixed(Text),
}

impl ObjectiveOptions {
    pub(crate) fn new(criterion: Criterion, display_name: Text) -> Self {
        let render_type = match criterion {
            Criterion::Health => RenderType::Hearts,
            _ => RenderType::Integer,
        };
        Self { display_name, render_type, auto_update: false, number_format: None }
    }

    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        (&self.display_name, self.render_type, &self.number_format)
            == (&other.display_name, other.render_type, &other.number_format)
    }
}
