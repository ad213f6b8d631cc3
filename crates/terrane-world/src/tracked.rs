//! Saved state that knows when it has changed.

use std::ops::Deref;

/// Reads freely. The only way to write marks it for the next save, so nobody can forget to.
pub(crate) struct Tracked<T> {
    value: T,
    dirty: bool,
}

impl<T> Tracked<T> {
    /// A value that the store has, or that needs no saving as it is.
    pub(crate) fn saved(value: T) -> Self {
        Self { value, dirty: false }
    }

    pub(crate) fn unsaved(value: T) -> Self {
        Self { value, dirty: true }
    }

    #[inline]
    pub(crate) fn edit(&mut self) -> &mut T {
        self.dirty = true;
        &mut self.value
    }

    /// Has the next save write the value although it is as it was.
    pub(crate) fn mark_unsaved(&mut self) {
        self.dirty = true;
    }

    #[inline]
    pub(crate) fn has_changed(&self) -> bool {
        self.dirty
    }

    /// The value, if it has changed since the last call. The caller must save it.
    #[inline]
    pub(crate) fn take_change(&mut self) -> Option<&T> {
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
