//! Whether a player's body can get from one place to another in one move.
//!
//! A client moves along one axis at a time, and may step up on the way. A move passes if some such
//! path is clear.
//!
//! Invariant: a body gets into an obstacle only by being put there or built over. An obstacle that it
//! is in does not hold it, so it can leave. One test of overlap decides both, so no series of small
//! moves can creep inside.

use terrane_data::{BlockPos, BlockState, CollisionBox, Vec3};

use super::shapes::any_obstacle;
use super::{Blocks, any_block};

const WIDTH: f64 = 0.6;
/// How far a body may lean into an obstacle. A client does not report a move of under 0.0002.
const TOLERANCE: f64 = 0.0005;
/// How high a body steps without a jump.
const STEP: f64 = 0.6;
/// Up to this length, all the blocks between the ends of a move are few enough to read.
const SHORT_MOVE: f64 = 2.0;
/// The client's own two orders come first.
const AXIS_ORDERS: [[usize; 3]; 6] =
    [[1, 0, 2], [1, 2, 0], [0, 2, 1], [2, 0, 1], [0, 1, 2], [2, 1, 0]];

/// How low a body is. A client ducks by itself where it does not fit, and does not report that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Posture {
    /// Or swimming.
    Crawling,
    Crouching,
    Standing,
}

/// A player's body.
#[derive(Clone, Copy)]
pub struct Body {
    pub feet: Vec3,
    /// The tallest posture that it has had room for there.
    pub posture: Posture,
}

/// The body after a move to `to`, or `None` if something is in the way. `may_crawl` is asked only if
/// the move is not plainly clear.
#[inline]
pub fn pass(
    blocks: &impl Blocks,
    from: Body,
    to: Vec3,
    may_crawl: impl FnOnce() -> bool,
) -> Option<Body> {
    let start = from.space();
    let is_short = (to - from.feet).length_squared() < SHORT_MOVE * SHORT_MOVE;
    let upright = Posture::Standing.between(from.feet, to);
    if is_short && is_clear(blocks, upright, &start) {
        return Some(Body { feet: to, posture: Posture::Standing });
    }
    let lowest = if may_crawl() { Posture::Crawling } else { Posture::Crouching };
    let posture = tallest(blocks, to, &start).filter(|&posture| posture >= lowest)?;
    let is_open = |a, b| is_clear(blocks, lowest.between(a, b), &start);
    let has_path = AXIS_ORDERS.iter().any(|&order| follows_axes(from.feet, to, order, is_open))
        || (is_short && steps_over(blocks, from.feet, to, is_open));
    has_path.then_some(Body { feet: to, posture })
}

impl Body {
    /// A body that is put at `feet`. If no posture fits there, it stands.
    pub fn put_at(blocks: &impl Blocks, feet: Vec3) -> Self {
        let fits = |posture: &Posture| !overlaps_obstacle(blocks, posture.at(feet), |_| true);
        let posture = Posture::TALLEST_FIRST.into_iter().find(fits).unwrap_or(Posture::Standing);
        Self { feet, posture }
    }

    /// Whether the body may be swimming here, or has no room to crouch.
    pub fn may_crawl(self, blocks: &impl Blocks) -> bool {
        let space = Posture::Crouching.at(self.feet);
        let is_cramped = |at: BlockPos| {
            blocks.any(at, |state| any_obstacle(state, |it| it.moved(at.corner()).overlaps(&space)))
        };
        self.posture == Posture::Crawling
            || any_block(&space, |at| blocks.any(at, BlockState::is_water))
            || any_block(&with_fences(space), is_cramped)
    }

    /// Each place where the body's eyes can be.
    pub fn eyes(self, blocks: &impl Blocks) -> impl Iterator<Item = Vec3> {
        let tallest = tallest(blocks, self.feet, &self.space()).unwrap_or(self.posture);
        let is_possible = move |&posture: &Posture| {
            posture <= tallest && (posture != Posture::Crawling || self.may_crawl(blocks))
        };
        let postures = Posture::TALLEST_FIRST.into_iter().filter(is_possible);
        postures.map(move |posture| self.feet + Vec3::new(0.0, posture.eye_height(), 0.0))
    }

    #[inline]
    fn space(self) -> CollisionBox {
        self.posture.at(self.feet)
    }
}

impl Posture {
    const TALLEST_FIRST: [Self; 3] = [Self::Standing, Self::Crouching, Self::Crawling];

    #[inline]
    fn height(self) -> f64 {
        match self {
            Self::Crawling => 0.6,
            Self::Crouching => 1.5,
            Self::Standing => 1.8,
        }
    }

    fn eye_height(self) -> f64 {
        match self {
            Self::Crawling => 0.4,
            Self::Crouching => 1.27,
            Self::Standing => 1.62,
        }
    }

    /// The space that must be clear for a body at `feet`.
    #[inline]
    fn at(self, feet: Vec3) -> CollisionBox {
        CollisionBox::of_body(feet, WIDTH, self.height()).grown(-TOLERANCE, -TOLERANCE)
    }

    #[inline]
    fn between(self, a: Vec3, b: Vec3) -> CollisionBox {
        self.at(a).including(self.at(b))
    }
}

fn tallest(blocks: &impl Blocks, feet: Vec3, start: &CollisionBox) -> Option<Posture> {
    Posture::TALLEST_FIRST.into_iter().find(|posture| is_clear(blocks, posture.at(feet), start))
}

/// Whether each leg is open on the path that goes along the axes in this order.
fn follows_axes(
    from: Vec3,
    to: Vec3,
    order: [usize; 3],
    is_open: impl Fn(Vec3, Vec3) -> bool,
) -> bool {
    let mut here = from;
    for axis in order {
        let next = match axis {
            0 => Vec3 { x: to.x, ..here },
            1 => Vec3 { y: to.y, ..here },
            _ => Vec3 { z: to.z, ..here },
        };
        if next != here && !is_open(here, next) {
            return false;
        }
        here = next;
    }
    true
}

/// Whether a path is open that steps onto something low, goes across and comes down again.
fn steps_over(
    blocks: &impl Blocks,
    from: Vec3,
    to: Vec3,
    is_open: impl Fn(Vec3, Vec3) -> bool + Copy,
) -> bool {
    let highest = from.y + STEP + TOLERANCE;
    overlaps_obstacle(blocks, Posture::Crouching.between(from, to), |obstacle| {
        let top = Vec3 { y: obstacle.max[1], ..from };
        let crosses = |order| follows_axes(top, to, order, is_open);
        (from.y.max(to.y)..=highest).contains(&top.y)
            && is_open(from, top)
            && (crosses([0, 2, 1]) || crosses([2, 0, 1]))
    })
}

/// Whether `space` is free of all obstacles but those that `start` is in.
#[inline]
fn is_clear(blocks: &impl Blocks, space: CollisionBox, start: &CollisionBox) -> bool {
    !overlaps_obstacle(blocks, space, |obstacle| !obstacle.overlaps(start))
}

#[inline]
fn overlaps_obstacle(
    blocks: &impl Blocks,
    space: CollisionBox,
    counts: impl Fn(&CollisionBox) -> bool,
) -> bool {
    any_block(&with_fences(space), |at| {
        blocks.all(at, |state| {
            any_obstacle(state, |obstacle| {
                let obstacle = obstacle.moved(at.corner());
                obstacle.overlaps(&space) && counts(&obstacle)
            })
        })
    })
}

/// Fences and walls reach half a block above their own, so those below `space` must be read too.
#[inline]
fn with_fences(mut space: CollisionBox) -> CollisionBox {
    space.min[1] -= 0.5;
    space
}
