//! RCON: commands over TCP, behind a password.
//!
//! A connection is a task on the network's runtime. It has at most one command under way, so its
//! commands run in order and it never finds the server's queue full.

pub mod packet;
mod seats;
mod session;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use terrane_access::household;
use terrane_server::Server;
use tokio::net::TcpListener;

pub use self::packet::MAX_PAYLOAD_BYTES as MAX_PASSWORD_BYTES;
use self::seats::Seats;
use crate::guard::Guard;

/// Connections that have not logged in, and those that have. A newcomer unseats one of its kind.
const MAX_STRANGERS: usize = 256;
const MAX_OPERATORS: usize = 64;
/// How long a stopping server waits for replies that are on their way.
const FAREWELL_PATIENCE: Duration = Duration::from_secs(2);
/// After a failure to accept, which is usually a lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Drop it after the server has closed: it waits for replies on their way, such as that to `stop`.
pub struct Rcon {
    shared: Arc<Shared>,
    /// Nothing is sent on it. It ends when the last sender is dropped.
    all_answered: flume::Receiver<()>,
}

struct Shared {
    server: Arc<Server>,
    password: Guard,
    strangers: Seats,
    operators: Seats,
    /// Each command holds a clone until its reply is written.
    answering: Mutex<Option<flume::Sender<()>>>,
}

impl Rcon {
    /// Serves until the runtime that this is called in ends. The password has at most
    /// [`MAX_PASSWORD_BYTES`].
    pub fn start(listener: TcpListener, server: Arc<Server>, password: Guard) -> Self {
        let (answering, all_answered) = flume::bounded(0);
        let shared = Arc::new(Shared {
            server,
            password,
            strangers: Seats::new(MAX_STRANGERS),
            operators: Seats::new(MAX_OPERATORS),
            answering: Mutex::new(Some(answering)),
        });
        tokio::spawn(accept(listener, shared.clone()));
        Self { shared, all_answered }
    }
}

impl Drop for Rcon {
    fn drop(&mut self) {
        self.shared.answering.lock().take();
        let _ = self.all_answered.recv_timeout(FAREWELL_PATIENCE);
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let address = peer.ip().to_canonical();
                let seat = shared.strangers.take(household(address));
                tokio::spawn(session::serve(stream, address, seat, shared.clone()));
                // Whoever was unseated closes before the next is let in.
                tokio::task::yield_now().await;
            }
            Err(error) => {
                tracing::warn!("Cannot accept an RCON connection: {error}");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}
