//! How plugins reach whoever has a cell or an entity, without the global tick.

use terrane_data::Uuid;
use terrane_regions::{CellPos, Hold};

use crate::lines::Serving;
use crate::request::{PlayerMessage, Waiting};
use crate::task::Task;

/// The server's part. No method blocks, and any thread calls them.
pub trait Owners: Send + Sync {
    /// Sends tasks to the cell that has their target, and says whether there is one. Otherwise they
    /// are dropped, and so left to the global tick.
    fn offer_tasks(&self, tasks: Hold<Task>) -> bool;

    /// Has a cell look at its tasks.
    fn knock(&self, cell: CellPos);

    /// Sends requests to the entity that they are about. If it is not in memory they are dropped, and
    /// so left to the global tick.
    fn offer_requests(&self, entity: Uuid, requests: Serving<Waiting>);

    /// It is true for a player who has left, for whom nothing happens anyway.
    fn is_behind_proxy(&self, player: Uuid) -> bool;

    /// Sends to a player's client, and says whether it could.
    fn show(&self, player: Uuid, message: &PlayerMessage) -> bool;
}
