//! What clients see. Each cell encodes its changes once a tick, as a [`Feed`], and every viewer
//! copies the parts that concern it.

mod chunks;
mod entities;
mod feed;
mod pacing;
mod roll;
mod shown;
mod signs;
mod watch;

use terrane_protocol::Framing;
use terrane_regions::{Bounds, CellIndex, CellPos};

pub(crate) use self::chunks::ChunkView;
pub(crate) use self::entities::EntityView;
pub(crate) use self::feed::Feed;
pub(crate) use self::pacing::Backlog;
pub(crate) use self::roll::Pickup;
pub(crate) use self::shown::Shown;
use crate::WorldSettings;
use crate::terrain::Terrain;

/// Distant entities move on every so many beats. The client smooths a move over as many ticks.
const THIN_PERIOD: u64 = 3;

/// What is the same for all feeds and viewers of one region on one beat.
#[derive(Clone, Copy)]
pub(crate) struct Beat {
    framing: Framing,
    pub(crate) has_viewers: bool,
    /// Whether distant entities move on this one.
    is_thin: bool,
    /// How many entities a viewer may have.
    cap: usize,
}

/// All of a region that viewers read.
pub(crate) struct Scene<'a> {
    index: &'a CellIndex,
    cells: Vec<(&'a Terrain, &'a Feed)>,
}

/// The part of a scene that the viewers in one chunk read, so that a crowd looks it up once.
pub(crate) struct Outlook<'a> {
    scene: &'a Scene<'a>,
    bounds: Option<Bounds>,
    /// Those that are not empty.
    feeds: Vec<(CellPos, &'a Feed)>,
    /// The cells that the region does not have.
    missing: Vec<CellPos>,
}

impl Beat {
    pub(crate) fn new(number: u64, has_viewers: bool, settings: &WorldSettings) -> Self {
        let cap = Some(settings.max_visible_entities).filter(|&cap| cap > 0);
        let is_thin = cap.is_some() && number.is_multiple_of(THIN_PERIOD);
        Self { framing: settings.framing, has_viewers, is_thin, cap: cap.unwrap_or(usize::MAX) }
    }
}

impl<'a> Scene<'a> {
    pub(crate) fn new(index: &'a CellIndex, cells: usize) -> Self {
        Self { index, cells: Vec::with_capacity(cells) }
    }

    /// Call for each cell, in the region's order.
    pub(crate) fn push(&mut self, terrain: &'a Terrain, feed: &'a Feed) {
        self.cells.push((terrain, feed));
    }

    fn cell(&self, pos: CellPos) -> Option<(&'a Terrain, &'a Feed)> {
        self.index.get(pos).map(|at| self.cells[at])
    }
}

impl<'a> Outlook<'a> {
    pub(crate) fn new(scene: &'a Scene<'a>) -> Self {
        Self { scene, bounds: None, feeds: Vec::new(), missing: Vec::new() }
    }

    /// Costs nothing if the last viewer's bounds were the same.
    pub(crate) fn cover(&mut self, bounds: Bounds) {
        if self.bounds.replace(bounds) == Some(bounds) {
            return;
        }
        self.feeds.clear();
        self.missing.clear();
        for cell in bounds.cells() {
            match self.scene.cell(cell) {
                Some((_, feed)) if feed.is_empty() => {}
                Some((_, feed)) => self.feeds.push((cell, feed)),
                None => self.missing.push(cell),
            }
        }
    }
}
