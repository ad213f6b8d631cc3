//! Sending what a callback has asked for to whoever does it.

use terrane_data::Uuid;

use super::state::Plugins;
use crate::accounts::TicketKind;
use crate::lines::{Line, Serving};
use crate::request::{Asked, Request, Waiting};

impl Plugins {
    /// What the global tick is to do.
    pub fn requests(&self) -> flume::Receiver<Request> {
        self.requests.1.clone()
    }

    /// Whether some request has been accepted and has not ended.
    pub fn has_requests(&self) -> bool {
        self.accounts.any_has(TicketKind::Long) || !self.requests.0.is_empty()
    }

    /// The same for the requests about one entity.
    pub fn has_requests_for(&self, entity: Uuid) -> bool {
        self.lines.has_any(&Line::Entity(entity))
    }

    /// For [`Request::Serve`].
    pub fn resume_line(&self, line: Line) -> Serving<Waiting> {
        self.lines.resume(line)
    }

    pub(crate) fn ask(&self, asked: Asked) {
        match asked {
            Asked::OfGlobal(request) => _ = self.requests.0.send(request),
            Asked::InLine(waiting) => {
                let line = waiting.place.line().clone();
                let serving = self.lines.push(line.clone(), waiting);
                if let (Line::Entity(uuid), Some(serving)) = (line, serving) {
                    self.owners().offer_requests(uuid, serving);
                }
            }
        }
    }
}
