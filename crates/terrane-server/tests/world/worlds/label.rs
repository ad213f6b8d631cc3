//! An added type of creature, whose value is a text.

use std::any::Any;

use serde::{Deserialize, Serialize};
use terrane_server::{Behaviour, BehaviourType, EntityContext, ServerSettings};
use terrane_store::{Heap, Record};
use terrane_world::Entity;

pub const LABEL: BehaviourType = BehaviourType {
    name: Text::NAME,
    aliases: &[],
    load: |store, key| {
        Ok(store.get(key)?.map(|text| Box::new(Label { text, is_saved: true }) as _))
    },
    delete: Heap::delete::<Text>,
};

pub struct Label {
    text: Text,
    is_saved: bool,
}

#[derive(Serialize, Deserialize)]
struct Text(String);

impl Record for Text {
    const NAME: &str = "test:label";
    const VERSION: u16 = 1;
}

impl Label {
    pub fn boxed(text: &str) -> Box<dyn Behaviour> {
        Box::new(Self { text: Text(text.into()), is_saved: false })
    }

    /// The entity's text, if it is of this type.
    pub fn of(entity: &Entity) -> Option<String> {
        let value = entity.custom.as_ref()?.value.as_ref()?;
        let behaviour = value.downcast_ref::<Box<dyn Behaviour>>()?;
        Some((&**behaviour as &dyn Any).downcast_ref::<Self>()?.text.0.clone())
    }
}

impl Behaviour for Label {
    fn tick(&mut self, _: &mut EntityContext<'_, '_>) {}

    fn capture(&mut self, key: &[u8], heap: &mut Heap, is_forced: bool) {
        if is_forced || !self.is_saved {
            self.is_saved = heap.put(key, &self.text);
        }
    }
}

pub fn with_labels(settings: &mut ServerSettings) {
    settings.extensions.registry.register::<Text>();
    settings.extensions.behaviours.push(LABEL);
}
