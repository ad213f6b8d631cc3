//! The effects, attributes and screens of this region's players.

use serde_json::Value;
use terrane_data::{Compound, Dialog, Item, ItemStack, Nbt, StatusEffect, Text};
use terrane_rules::attributes::{attribute, base_attribute};
use terrane_rules::operations::EntityOperation;
use terrane_rules::players::show_dialog;
use terrane_world::{ActiveEffect, Attribute, Notice, OpenDialog, Stored};

use super::Result;
use super::context::Scope;
use super::names::short;
use super::text::check_text;
use crate::refusal::RefusalKind;
use crate::task::Target;

const MAX_PAGES: usize = 100;
const MAX_DIALOG_BYTES: usize = 256 << 10;

impl Scope<'_> {
    /// It takes the place of any effect of its kind. With no `ticks` it does not run out.
    pub fn add_effect(
        &mut self,
        player: Target,
        name: &str,
        level: u16,
        ticks: Option<u32>,
        shows_icon: bool,
    ) -> Result<()> {
        let effect =
            ActiveEffect { effect: effect_named(name)?, level, ticks_left: ticks, shows_icon };
        self.operate(player, EntityOperation::AddEffect(effect)).map(drop)
    }

    /// With no name it ends all. Says whether there was one.
    pub fn remove_effect(&mut self, player: Target, name: Option<&str>) -> Result<bool> {
        let effect = name.map(effect_named).transpose()?;
        Ok(self.operate(player, EntityOperation::RemoveEffect(effect))? > 0)
    }

    pub fn effects(&mut self, player: Target) -> Result<Vec<ActiveEffect>> {
        self.with_player(player, |_, player| player.state.effects.active.clone())
    }

    /// Its value now, and its base value.
    pub fn attribute(&mut self, player: Target, name: &str) -> Result<(f32, f32)> {
        let kind = attribute_named(name)?;
        self.with_player(player, |_, player| {
            (attribute(player, kind), base_attribute(player, kind))
        })
    }

    /// Sets the base value, or with `None` gives it the game's again.
    pub fn set_attribute(&mut self, player: Target, name: &str, base: Option<f32>) -> Result<()> {
        self.operate(player, EntityOperation::SetAttribute(attribute_named(name)?, base)).map(drop)
    }

    /// Shows pages to read. The player gets no item.
    pub fn open_book(&mut self, player: Target, pages: &[Text]) -> Result<()> {
        self.check_may_act()?;
        if !(1..=MAX_PAGES).contains(&pages.len()) {
            return Err(RefusalKind::Limit.because(format!("a book has 1 to {MAX_PAGES} pages")));
        }
        let pages =
            Vec::from_iter(pages.iter().map(|page| serde_json::json!({ "raw": page.to_json() })));
        let content = Nbt::from_json(
            serde_json::json!({ "title": "", "author": "", "resolved": true, "pages": pages }),
        );
        let data =
            Compound::from_iter(content.map(|it| ("minecraft:written_book_content".into(), it)));
        let item = Item::from_name("written_book").expect("the game has this item");
        let book = ItemStack::from_data(item, 1, &data)
            .map_err(|why| RefusalKind::Invalid.because(why.to_string()))?;
        self.with_player(player, |_, player| player.notify(Notice::ShowBook(book)))
    }

    /// Its answer comes as `dialog_answer`, with `name` and `data`.
    pub fn show_dialog(
        &mut self,
        player: Target,
        name: &str,
        data: &Value,
        form: Dialog,
    ) -> Result<()> {
        self.check_may_act()?;
        form.check().map_err(|why| RefusalKind::Invalid.because(why))?;
        let labels =
            form.inputs.iter().map(|it| &it.label).chain(form.buttons.iter().map(|it| &it.label));
        let tooltips = form.buttons.iter().filter_map(|it| it.tooltip.as_ref());
        for text in form.paragraphs.iter().chain([&form.title]).chain(labels).chain(tooltips) {
            check_text(text)?;
        }
        let mut bytes = Vec::new();
        form.to_nbt(0).write(&mut bytes);
        if bytes.len() > MAX_DIALOG_BYTES {
            return Err(RefusalKind::Limit
                .because(format!("a dialog takes {} KiB at most", MAX_DIALOG_BYTES >> 10)));
        }
        let data = Stored::new(self.plugin.data_version, data)?;
        let dialog = OpenDialog {
            owner: self.plugin().clone(),
            name: short("dialog's name", name)?,
            data,
            form,
        };
        self.with_player(player, |_, player| show_dialog(player, Some(dialog)))
    }

    pub fn close_dialog(&mut self, player: Target) -> Result<()> {
        self.check_may_act()?;
        self.with_player(player, |_, player| show_dialog(player, None))
    }
}

fn effect_named(name: &str) -> Result<StatusEffect> {
    StatusEffect::from_name(name)
        .ok_or_else(|| RefusalKind::Invalid.because(format!("there is no effect {name:?}")))
}

fn attribute_named(name: &str) -> Result<Attribute> {
    Attribute::from_name(name).ok_or_else(|| {
        let known = Attribute::OF_PLAYERS.map(|it| it.1).join(", ");
        RefusalKind::Invalid.because(format!("there is no attribute {name:?}; there are {known}"))
    })
}
