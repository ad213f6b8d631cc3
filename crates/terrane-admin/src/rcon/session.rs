//! One RCON connection, from its login to its end.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use terrane_access::household;
use terrane_server::Console;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Shared;
use super::packet::{
    self, COMMAND, LOGIN, LOGIN_RESULT, MAX_PAYLOAD_BYTES, Packet, REFUSED, REPLY,
};
use super::seats::Seat;
use crate::guard::Verdict;

const LOGIN_PATIENCE: Duration = Duration::from_secs(10);
const MAX_PACKETS_TO_LOG_IN: usize = 5;
/// For a client that does not read its reply.
const WRITE_PATIENCE: Duration = Duration::from_secs(30);
/// As long as the grammar allows.
const MAX_COMMAND_BYTES: usize = 65_536;
const MAX_REPLY_BYTES: usize = 4 << 20;

/// In all its methods, `None` means that the connection is over.
struct Session {
    stream: TcpStream,
    address: IpAddr,
    received: Vec<u8>,
    shared: Arc<Shared>,
}

/// Gathers a command's lines on the global tick, and hands them over when it is dropped.
struct Reply {
    text: Mutex<String>,
    finished: Option<oneshot::Sender<String>>,
}

pub(super) async fn serve(stream: TcpStream, address: IpAddr, seat: Seat, shared: Arc<Shared>) {
    let _ = stream.set_nodelay(true);
    let mut session = Session { stream, address, received: Vec::new(), shared };
    if let Ok(Some(Some(()))) = timeout(LOGIN_PATIENCE, seat.keep_for(session.log_in())).await {
        drop(seat);
        let seat = session.shared.operators.take(household(address));
        seat.keep_for(session.obey(&seat)).await;
    }
}

impl Session {
    async fn log_in(&mut self) -> Option<()> {
        for _ in 0..MAX_PACKETS_TO_LOG_IN {
            let packet = self.receive(MAX_PAYLOAD_BYTES).await?;
            match packet.kind {
                LOGIN if self.admits(&packet.payload) => {
                    return self.send(packet.id, LOGIN_RESULT, "").await;
                }
                LOGIN | COMMAND => self.send(REFUSED, LOGIN_RESULT, "").await?,
                _ => self.answer_unknown(&packet).await?,
            }
        }
        None
    }

    async fn obey(&mut self, seat: &Seat) -> Option<()> {
        let server = self.shared.server.clone();
        // This waits if a crowd of players is joining.
        let console = tokio::task::spawn_blocking(move || server.console()).await.ok()?;
        loop {
            let packet = self.receive(MAX_COMMAND_BYTES).await?;
            self.shared.operators.touch(seat);
            match packet.kind {
                COMMAND => {
                    let _answering = self.shared.answering.lock().clone();
                    let reply = run(&console, &String::from_utf8_lossy(&packet.payload)).await;
                    self.send(packet.id, REPLY, &reply).await?;
                }
                LOGIN if self.admits(&packet.payload) => {
                    self.send(packet.id, LOGIN_RESULT, "").await?;
                }
                LOGIN => return self.send(REFUSED, LOGIN_RESULT, "").await,
                _ => self.answer_unknown(&packet).await?,
            }
        }
    }

    fn admits(&self, guess: &[u8]) -> bool {
        let address = self.address;
        let why = match self.shared.password.judge(address, guess) {
            Verdict::Right => return true,
            Verdict::Wrong => "the password is wrong",
            Verdict::Throttled => "it has sent too many wrong passwords, and must wait",
        };
        tracing::warn!("Refused an RCON login from {address}: {why}");
        false
    }

    /// Clients send such a packet after a command, to find the end of a long reply.
    async fn answer_unknown(&mut self, packet: &Packet) -> Option<()> {
        self.send(packet.id, REPLY, &format!("Unknown request {:x}", packet.kind)).await
    }

    async fn receive(&mut self, max_payload_bytes: usize) -> Option<Packet> {
        loop {
            let decoded = Packet::decode(&self.received, max_payload_bytes).inspect_err(|why| {
                tracing::warn!("Closed an RCON connection from {}: {why}", self.address);
            });
            if let Some((packet, size)) = decoded.ok()? {
                self.received.drain(..size);
                return Some(packet);
            }
            self.received.reserve(MAX_PAYLOAD_BYTES);
            self.stream.read_buf(&mut self.received).await.ok().filter(|&count| count > 0)?;
        }
    }

    async fn send(&mut self, id: i32, kind: i32, text: &str) -> Option<()> {
        let packets = packet::encode(id, kind, text);
        timeout(WRITE_PATIENCE, self.stream.write_all(&packets)).await.ok()?.ok()
    }
}

/// Ends when the command has finished, with the lines of its answer.
async fn run(console: &Console, line: &str) -> String {
    if line.trim().is_empty() {
        return String::new();
    }
    let (finished, text) = oneshot::channel();
    let reply = Reply { text: Mutex::default(), finished: Some(finished) };
    console.submit_remote(line, move |line| reply.add(&line.to_string()));
    text.await.unwrap_or_default()
}

impl Reply {
    fn add(&self, line: &str) {
        let mut text = self.text.lock();
        if text.len() <= MAX_REPLY_BYTES {
            // Clients in C would take a zero byte for the end.
            text.extend([&line.replace('\0', "\u{fffd}"), "\n"]);
            if text.len() > MAX_REPLY_BYTES {
                *text += &format!("(a reply ends after {} MiB)\n", MAX_REPLY_BYTES >> 20);
            }
        }
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let mut text = std::mem::take(self.text.get_mut());
        text.pop();
        let _ = self.finished.take().map(|finished| finished.send(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_reply_is_cut_short_and_says_so() {
        let (finished, mut text) = oneshot::channel();
        let reply = Reply { text: Mutex::default(), finished: Some(finished) };
        (0..10_000).for_each(|_| reply.add(&"a".repeat(1000)));
        drop(reply);
        let text = text.try_recv().unwrap();
        assert!(
            text.len() < MAX_REPLY_BYTES + 2000 && text.ends_with("a\n(a reply ends after 4 MiB)")
        );
    }
}
