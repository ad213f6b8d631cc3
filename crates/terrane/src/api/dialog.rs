//! Dialogs and books.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::Value;
use terrane_data::{DialogButton, DialogInput, InputKind};

use super::data::encode;
use super::{Context, PlayerId, Result, Text};

/// A form with buttons. The answer comes to the plugin that showed it, as
/// [`DialogAnswer`](crate::event::DialogAnswer). A mistake in it is an error of [`Context::show_dialog`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Dialog {
    name: String,
    data: Result<Value>,
    form: terrane_data::Dialog,
}

/// Dialogs and books, for a player of this region.
impl Context<'_> {
    /// Shows a dialog, in the place of any other.
    pub fn show_dialog(&self, player: PlayerId, Dialog { name, data, form }: Dialog) -> Result {
        let data = data?;
        self.call_as_plugin(|scope| scope.show_dialog(player.raw(), &name, &data, form))
    }

    /// Closes the dialog that a player has open.
    pub fn close_dialog(&self, player: PlayerId) -> Result {
        self.try_scope(|scope| scope.close_dialog(player.raw()))
    }

    /// Shows 1 to 100 pages to read. The player gets no item.
    pub fn open_book(
        &self,
        player: PlayerId,
        pages: impl IntoIterator<Item = impl Into<Text>>,
    ) -> Result {
        let pages = Vec::from_iter(pages.into_iter().map(|page| page.into().0));
        self.try_scope(|scope| scope.open_book(player.raw(), &pages))
    }
}

impl Dialog {
    /// It needs a button yet. Its name comes back with the answer.
    pub fn new(name: &str, title: impl Into<Text>) -> Self {
        let form = terrane_data::Dialog {
            title: title.into().0,
            paragraphs: Vec::new(),
            inputs: Vec::new(),
            buttons: Vec::new(),
            columns: 2,
            can_close: true,
        };
        Self { name: name.into(), data: Ok(Value::Null), form }
    }

    /// Adds a paragraph.
    pub fn body(mut self, text: impl Into<Text>) -> Self {
        self.form.paragraphs.push(text.into().0);
        self
    }

    /// Adds a button, which closes the dialog and answers with `id`.
    pub fn button(mut self, id: &str, label: impl Into<Text>, tooltip: Option<Text>) -> Self {
        self.form.buttons.push(DialogButton {
            id: id.into(),
            label: label.into().0,
            tooltip: tooltip.map(|it| it.0),
        });
        self
    }

    /// Adds a line to type in.
    pub fn text_input(
        self,
        key: &str,
        label: impl Into<Text>,
        initial: &str,
        max_length: u32,
    ) -> Self {
        self.input(key, label.into(), InputKind::Text { initial: initial.into(), max_length })
    }

    /// Adds a box to tick.
    pub fn boolean_input(self, key: &str, label: impl Into<Text>, initial: bool) -> Self {
        self.input(key, label.into(), InputKind::Flag { initial })
    }

    /// Adds a choice between words, at first of the one that is `initial`, or else the first.
    pub fn choice_input(
        self,
        key: &str,
        label: impl Into<Text>,
        choices: &[&str],
        initial: Option<&str>,
    ) -> Self {
        let choices = choices.iter().map(|&it| it.into()).collect();
        self.input(
            key,
            label.into(),
            InputKind::Choice { choices, initial: initial.map(Into::into) },
        )
    }

    /// Adds a slider.
    pub fn number_input(
        self,
        key: &str,
        label: impl Into<Text>,
        range: RangeInclusive<f32>,
        step: Option<f32>,
        initial: Option<f32>,
    ) -> Self {
        let (min, max) = range.into_inner();
        self.input(key, label.into(), InputKind::Number { min, max, step, initial })
    }

    /// How many buttons stand side by side. It is 2 by default.
    pub fn columns(mut self, columns: u8) -> Self {
        self.form.columns = columns;
        self
    }

    /// The escape key does not close it.
    pub fn must_answer(mut self) -> Self {
        self.form.can_close = false;
        self
    }

    /// Plain [data](crate::Data) that comes back with the answer.
    pub fn data<T: Serialize + ?Sized>(self, data: &T) -> Self {
        Self { data: encode(data), ..self }
    }

    fn input(mut self, key: &str, label: Text, kind: InputKind) -> Self {
        self.form.inputs.push(DialogInput { key: key.into(), label: label.0, kind });
        self
    }
}
