//! Saved state that knows when it has changed.

use std::ops::Deref;

/// Reads freely. The only way to write marks it for the next save, so nobody can forget to.
pub struct Tracked<T> {
    value: T,
    dirty: bool,
}

impl<T> Tracked<T> {
    /// A value that the store has, or that needs no saving as it is.
    pub fn saved(value: T) -> Self {
        Self { value, dirty: false }
    }

    pub fn unsaved(value: T) -> Self {
        Self { value, dirty: true }
    }

    #[inline]
    pub fn edit(&mut self) -> &mut T {
        self.dirty = true;
        &mut self.value
    }

    /// Has the next save write the value although it is as it was.
    pub fn mark_unsaved(&mut self) {
        self.dirty = true;
    }

    #[inline]
    pub fn has_changed(&self) -> bool {
        self.dirty
    }

    /// The value, if it has changed since the last call. The caller must save it.
    #[inline]
    pub fn take_change(&mut self) -> Option<&T> {
        std::mem::take(&mut self.dirty).then_some(&self.value)
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}
