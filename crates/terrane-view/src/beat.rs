//! What is the same for all feeds and viewers of one region on one beat.

use terrane_protocol::Framing;

/// Distant entities move on every so many beats. The client smooths a move over as many ticks.
const THIN_PERIOD: u64 = 3;

/// How much a server shows its clients.
#[derive(Clone, Copy)]
pub struct ViewSettings {
    /// How every connection frames its packets, which lets them share bytes.
    pub framing: Framing,
    /// In chunks.
    pub view_distance: u8,
    /// A player sees at most this many of the nearest entities; 0 means all.
    pub max_visible_entities: usize,
}

#[derive(Clone, Copy)]
pub struct Beat {
    pub(crate) framing: Framing,
    pub has_viewers: bool,
    /// Whether distant entities move on this one.
    pub(crate) is_thin: bool,
    /// How many entities a viewer may have.
    pub(crate) cap: usize,
}

impl Beat {
    pub fn new(number: u64, has_viewers: bool, settings: ViewSettings) -> Self {
        let cap = Some(settings.max_visible_entities).filter(|&cap| cap > 0);
        let is_thin = cap.is_some() && number.is_multiple_of(THIN_PERIOD);
        Self { framing: settings.framing, has_viewers, is_thin, cap: cap.unwrap_or(usize::MAX) }
    }
}
