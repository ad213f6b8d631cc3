//! Saved state that knows when it has changed.

use std::ops::Deref;

/// A value is due after this many minor edits. A wandering mob makes them in about five minutes.
pub const MAX_MINOR_EDITS: u16 = 3000;

/// Reads freely. Every way to write marks it as changed, so nobody can forget to.
pub struct Tracked<T> {
    value: T,
    /// How far the value is from what was saved: 0 if it is the same, and otherwise the number of
    /// minor edits. Any other edit counts as [`MAX_MINOR_EDITS`].
    edits: u16,
}

impl<T> Tracked<T> {
    /// A value that the store has, or that needs no saving as it is.
    pub fn saved(value: T) -> Self {
        Self { value, edits: 0 }
    }

    pub fn unsaved(value: T) -> Self {
        Self { value, edits: MAX_MINOR_EDITS }
    }

    #[inline]
    pub fn edit(&mut self) -> &mut T {
        self.mark_unsaved();
        &mut self.value
    }

    /// For a change that a crash may undo with no harm, so that a routine save can put it off.
    #[inline]
    pub fn edit_minor(&mut self) -> &mut T {
        self.edits = MAX_MINOR_EDITS.min(self.edits + 1);
        &mut self.value
    }

    /// Has the next save write the value although it is as it was.
    #[inline]
    pub fn mark_unsaved(&mut self) {
        self.edits = MAX_MINOR_EDITS;
    }

    #[inline]
    pub fn has_changed(&self) -> bool {
        self.edits > 0
    }

    /// Whether even a routine save must write the value.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.edits == MAX_MINOR_EDITS
    }

    /// The value, if it has changed since the last call. The caller must save it.
    #[inline]
    pub fn take_change(&mut self) -> Option<&T> {
        (std::mem::take(&mut self.edits) > 0).then_some(&self.value)
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}
