//! The labels that `/tag` sets and selectors test.

use std::sync::Arc;

/// The labels of an entity, as set by `/tag`, in order. Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tags(Option<Arc<Vec<String>>>);

impl Tags {
    /// How many labels an entity can have.
    pub const MAX: usize = 1024;

    /// The labels.
    pub fn as_slice(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |tags| tags)
    }

    /// Whether `tag` is among them.
    pub fn contains(&self, tag: &str) -> bool {
        self.find(tag).is_ok()
    }

    /// Adds a label, unless it is there or there is no room. Returns whether it did.
    pub fn insert(&mut self, tag: &str) -> bool {
        let Err(at) = self.find(tag) else { return false };
        if self.as_slice().len() >= Self::MAX {
            return false;
        }
        Arc::make_mut(self.0.get_or_insert_default()).insert(at, tag.into());
        true
    }

    /// Removes a label, and returns whether it was there.
    pub fn remove(&mut self, tag: &str) -> bool {
        let Ok(at) = self.find(tag) else { return false };
        Arc::make_mut(self.0.get_or_insert_default()).remove(at);
        true
    }

    fn find(&self, tag: &str) -> Result<usize, usize> {
        self.as_slice().binary_search_by(|known| known.as_str().cmp(tag))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Tags {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut tags = Self::default();
        for label in labels {
            tags.insert(label.as_ref());
        }
        tags
    }
}
