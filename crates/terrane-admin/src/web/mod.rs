//! What `admin.bind` serves: metrics, a health check and the dashboard. Nothing here changes the
//! world, or waits for a region or the global tick.

mod access;
mod dashboard;
mod health;
mod history;
mod metrics;
mod process;
mod routes;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use terrane_server::Server;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::{MissedTickBehavior, sleep, timeout};

use self::history::History;
use crate::guard::Guard;

/// A further connection ends the oldest, so idle ones cannot keep a health check out.
const MAX_CONNECTIONS: usize = 128;
/// For a request's line and headers, from when the connection opened or last answered.
const HEAD_PATIENCE: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 32 << 10;
/// After this a connection takes no further request, and has as long again to finish its answer.
const CONNECTION_LIFE: Duration = Duration::from_secs(60);
/// After a failure to accept, which is nearly always a lack of files.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// What the site needs beyond the server.
pub struct WebSettings {
    /// With none, only requests addressed to `localhost` or an IP address are answered.
    pub token: Option<Guard>,
    /// The dashboard's title.
    pub motd: String,
    /// Whether the world is saved without being asked.
    pub has_autosave: bool,
    /// Whether the server was started without its plugins.
    pub is_safe_mode: bool,
}

struct Site {
    server: Arc<Server>,
    settings: WebSettings,
    started: Instant,
    history: Mutex<History>,
    /// One report is made at a time, however many are asked for.
    turn: Arc<Semaphore>,
}

/// Serves until it is dropped.
pub async fn serve(listener: TcpListener, server: Arc<Server>, settings: WebSettings) {
    let (started, history, turn) = (Instant::now(), Mutex::default(), Semaphore::new(1).into());
    let site = Arc::new(Site { server, settings, started, history, turn });
    tokio::join!(accept(listener, &site), keep_history(&site));
}

async fn accept(listener: TcpListener, site: &Arc<Site>) {
    let mut open = VecDeque::<JoinHandle<()>>::new();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            sleep(ACCEPT_PAUSE).await;
            continue;
        };
        open.retain(|connection| !connection.is_finished());
        if open.len() == MAX_CONNECTIONS {
            open.pop_front().inspect(JoinHandle::abort);
        }
        open.push_back(tokio::spawn(converse(stream, peer.ip(), site.clone())));
    }
}

async fn converse(stream: TcpStream, address: IpAddr, site: Arc<Site>) {
    let service = service_fn(|request| {
        let (site, (head, _)) = (site.clone(), hyper::Request::into_parts(request));
        async move { Ok::<_, Infallible>(routes::answer(&site, address, &head).await) }
    });
    let _ = stream.set_nodelay(true);
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_PATIENCE)
            .max_buf_size(MAX_HEAD_BYTES)
            .half_close(true)
            .serve_connection(TokioIo::new(stream), service)
    );
    // A client's mistake has been answered, and is not for the log.
    if timeout(CONNECTION_LIFE, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(CONNECTION_LIFE, connection).await;
    }
}

async fn keep_history(site: &Arc<Site>) {
    let mut clock = tokio::time::interval(history::PERIOD);
    clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        clock.tick().await;
        site.work(|site| site.history.lock().extend(&site.server, site.started.elapsed())).await;
    }
}

impl Site {
    /// Runs `job` off the network's threads: with thousands of regions it takes milliseconds.
    async fn work<R: Send + 'static>(self: &Arc<Self>, job: fn(&Self) -> R) -> Option<R> {
        let (site, turn) = (self.clone(), self.turn.clone().acquire_owned().await.ok()?);
        let job = move || (job(&site), turn).0;
        tokio::task::spawn_blocking(job).await.ok()
    }
}
