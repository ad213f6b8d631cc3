//! What the checks on a player's moves keep between ticks. None of it is saved.

use std::collections::VecDeque;
use std::time::Duration;

use crate::geometry;

#[derive(Default)]
pub struct Movement {
    pub lag: Lag,
    pub flight: Flight,
    pub pace: Pace,
    pub track: Track,
    pub silence: Silence,
    /// Whether the body stays where it is put, even in mid-air, as a player of a plugin's test does.
    pub never_falls: bool,
    pub owed: Option<OwedPosition>,
    pub last_teleport: i32,
    /// Until the client confirms a teleport, its moves still start from the old place.
    pub has_confirmed: bool,
}

/// A position that the client has yet to be sent.
#[derive(Clone, Copy)]
pub struct OwedPosition {
    pub sets_rotation: bool,
}

/// Which changes a client may not have heard of yet. Times are those of the engine's clock.
#[derive(Default)]
pub struct Lag {
    /// The client knows every change before this time. `None` until its first answer.
    pub heard_until: Option<Duration>,
    /// The number and time of the last ping.
    pub last_ping: Option<(i32, Duration)>,
    /// The same for those that are unanswered and not too old to matter, oldest first.
    pub unanswered: VecDeque<(i32, Duration)>,
    pub is_ping_due: bool,
    /// When the allowance of quick pings will be whole again.
    pub rested_at: Duration,
    /// When the player last left spectator mode, and a mode that flies.
    pub left_spectator: Option<Duration>,
    pub left_flight: Option<Duration>,
}

/// How high a body can be.
#[derive(Default)]
pub struct Flight {
    /// The highest that the body can be.
    pub ceiling: f64,
    /// How much that grows with the next move.
    pub rise: f64,
    /// Take-offs in mid-air that the server has caused.
    pub lifts: u8,
    pub lift_ticks: u8,
    /// The fastest that the server has launched the body since it last had no lifts, in blocks a tick.
    pub launch_speed: f64,
    /// The same for its upward part.
    pub launch_rise: f64,
    /// Whether a setback has stopped it since it took off.
    pub has_stalled: bool,
    /// How the body rose in its last move.
    pub last_rise: f64,
}

/// How far a body has moved lately.
#[derive(Default)]
pub struct Pace {
    /// When the allowance will be whole again.
    pub rested_at: Duration,
    /// Further blocks that knock-back allows.
    pub pushed: f64,
}

/// The body after each of its last two moves. A client takes its posture one tick late, and aims from
/// between those two places. After a teleport there are none.
#[derive(Clone, Copy, Default)]
pub struct Track {
    pub latest: Option<geometry::Body>,
    pub previous: Option<geometry::Body>,
}

/// For how long a client has sent no move. Times are those of the players' clock.
#[derive(Default)]
pub struct Silence {
    /// The client's moves account for the time until this. `None` means until now.
    pub accounted_until: Option<Duration>,
    /// Whether the client has not moved since a teleport. Its moves until then do not count.
    pub is_arriving: bool,
    /// Whether it has neither moved nor stood since it got its body.
    pub is_loading: bool,
    /// In blocks a tick, while the server lets the body fall.
    pub fall_speed: f64,
}
