//! The save coordinator: the one thread that cuts the engine and commits the store.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use terrane_regions::{Engine, Journal, Simulation};
use terrane_sync::shim::Mutex;
use terrane_sync::{Epoch, Stalled};

use crate::overdue::{Cutter, Urgency};
use crate::{CommitStats, Heap, SaveKind, SaveOverdue, Store};

/// How many requests can wait. Further callers wait their turn.
const QUEUE_REQUESTS: usize = 256;
/// While autosave is off, or keeps failing, the log says so this often.
const REMINDER_INTERVAL: Duration = Duration::from_secs(60);
/// The longest back-off after a stalled cut, which holds up the slow regions for nothing.
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);
/// How much of the newest save a server also holds in memory.
const SPARE_BYTES: u64 = 16 << 20;

/// Asks the coordinator for things, from any thread.
#[derive(Clone)]
pub struct Saves {
    /// Weak, because a queue keeps its messages for as long as it has a sender, and whoever asked
    /// would wait for ever.
    requests: flume::WeakSender<Request>,
    status: Arc<Mutex<SaveStatus>>,
    durable_epoch: Arc<AtomicU64>,
    overdue: SaveOverdue,
}

/// Serves [`Saves`]; give it a thread with [`run`](Self::run).
pub struct Coordinator {
    requests: flume::Receiver<Request>,
    _keeps_open: flume::Sender<Request>,
    /// The requests that [`take_settle_requests`](Self::take_settle_requests) has passed over.
    passed_over: Mutex<Vec<Request>>,
    status: Arc<Mutex<SaveStatus>>,
    durable_epoch: Arc<AtomicU64>,
    overdue: SaveOverdue,
}

/// Calls of [`Saves::settle`] that one cut can answer. Dropping it answers [`SaveError::Stopped`].
#[must_use]
pub struct SettleRequests(Vec<SettleAnswer>);

/// What the coordinator has been doing.
#[derive(Clone, Debug, Default)]
pub struct SaveStatus {
    /// Since when saving has been switched off.
    pub off_since: Option<Instant>,
    /// The last save of this run that succeeded.
    pub last: Option<SaveReport>,
    /// Why the last attempt failed, if it did.
    pub failure: Option<SaveError>,
    /// How many attempts of this run have succeeded.
    pub successes: u64,
    /// How many have failed.
    pub failures: u64,
    /// How many have failed since the last success.
    pub failures_in_a_row: u64,
}

/// One save.
#[derive(Clone, Copy, Debug)]
pub struct SaveReport {
    /// The epoch that it ended.
    pub epoch: Epoch,
    /// When it was on disk.
    pub finished: Instant,
    /// The longest time for which the gate was shut.
    pub gate_wait: Duration,
    /// From the cut until every region had captured.
    pub capture: Duration,
    /// The longest that one region spent capturing.
    pub longest_capture: Duration,
    /// Encoding deferred records, writing and syncing.
    pub write: Duration,
    /// What was written.
    pub stats: CommitStats,
}

/// Why a save did not happen. Its changes stay in memory, and the next save tries again.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SaveError {
    /// Somebody stayed inside one step.
    #[error(transparent)]
    Stalled(#[from] Stalled),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] Arc<crate::Error>),
    /// The engine has halted.
    #[error("the world has stopped")]
    Stopped,
}

impl SaveError {
    /// Whether the save on disk lacks records, which no mere retry will bring.
    pub fn is_loss(&self) -> bool {
        matches!(self, Self::Store(error) if error.is_loss())
    }
}

type Answer = flume::Sender<Result<SaveReport, SaveError>>;
type SettleAnswer = flume::Sender<Result<(), SaveError>>;

enum Request {
    Save(Answer, Urgency),
    Settle(SettleAnswer),
    /// Answers whether that was a change.
    Switch {
        on: bool,
        changed: flume::Sender<bool>,
    },
    End,
}

impl Saves {
    /// The two ends.
    pub fn new() -> (Self, Coordinator) {
        let (sender, requests) = flume::bounded(QUEUE_REQUESTS);
        let status = Arc::new(Mutex::new(SaveStatus::default()));
        let durable_epoch = Arc::new(AtomicU64::new(0));
        let overdue = SaveOverdue::default();
        let saves = Self {
            requests: sender.downgrade(),
            status: status.clone(),
            durable_epoch: durable_epoch.clone(),
            overdue: overdue.clone(),
        };
        let passed_over = Mutex::new(Vec::new());
        let coordinator = Coordinator {
            requests,
            _keeps_open: sender,
            passed_over,
            status,
            durable_epoch,
            overdue,
        };
        (saves, coordinator)
    }

    /// Ends when a save that began after this call is on disk, even if saving is switched off.
    pub async fn save(&self) -> Result<SaveReport, SaveError> {
        self.ask(|answer| Request::Save(answer, Urgency::Normal)).await?
    }

    /// Like [`save`](Self::save), for a server that is about to end. If its cut stalls, the save is
    /// [overdue](Self::overdue) at once.
    pub async fn save_last(&self) -> Result<SaveReport, SaveError> {
        self.ask(|answer| Request::Save(answer, Urgency::LastChance)).await?
    }

    /// The signal for scripts to stop, which is raised once saves have been held up for ten seconds.
    pub fn overdue(&self) -> SaveOverdue {
        self.overdue.clone()
    }

    /// Ends when loads see every change from before this call: a cut that began after it has been
    /// [staged](Store::stage). It writes nothing, so it works while saving is off or the disk is
    /// full, and it does not count as a save.
    pub async fn settle(&self) -> Result<(), SaveError> {
        self.ask(Request::Settle).await?
    }

    /// Switches autosave, compaction and retention on or off, and says whether that was a change.
    /// Once off, no file of the save changes or disappears.
    pub async fn switch(&self, on: bool) -> Result<bool, SaveError> {
        self.ask(|changed| Request::Switch { on, changed }).await
    }

    /// Every change up to the end of this epoch is on disk.
    pub fn durable_epoch(&self) -> Epoch {
        Epoch(self.durable_epoch.load(Ordering::Relaxed))
    }

    /// For a caller that commits saves itself, in place of the [`Coordinator`].
    pub fn note_durable(&self, epoch: Epoch) {
        self.durable_epoch.store(epoch.0, Ordering::Relaxed);
    }

    /// Never waits for the disk.
    pub fn status(&self) -> SaveStatus {
        self.status.lock().clone()
    }

    /// Makes [`Coordinator::run`] return, after the requests that are waiting.
    pub fn end(&self) {
        let _ = self.requests.upgrade().map(|requests| requests.send(Request::End));
    }

    async fn ask<T>(
        &self,
        request: impl FnOnce(flume::Sender<T>) -> Request,
    ) -> Result<T, SaveError> {
        let (answer, wait) = flume::bounded(1);
        let requests = self.requests.upgrade().ok_or(SaveError::Stopped)?;
        requests.into_send_async(request(answer)).await.map_err(|_| SaveError::Stopped)?;
        wait.recv_async().await.map_err(|_| SaveError::Stopped)
    }
}

impl SettleRequests {
    /// Ends each of the calls with `result`.
    pub fn answer(self, result: Result<(), SaveError>) {
        for answer in self.0 {
            // The caller may have stopped waiting.
            let _ = answer.send(result.clone());
        }
    }
}

impl Coordinator {
    /// Takes the calls of [`Saves::settle`] that are waiting, for a caller that cuts and stages by
    /// itself. Its cut must begin after this call, and it must keep that cut until it has staged,
    /// so that no cell unloads meanwhile. Other requests go on waiting for [`run`](Self::run).
    pub fn take_settle_requests(&self) -> Option<SettleRequests> {
        let mut answers = Vec::new();
        for request in self.requests.try_iter() {
            match request {
                Request::Settle(answer) => answers.push(answer),
                other => self.passed_over.lock().push(other),
            }
        }
        (!answers.is_empty()).then_some(SettleRequests(answers))
    }

    /// Saves on request, and every `interval` if there is one, until [`Saves::end`].
    pub fn run<S: Simulation<Journal = Store>>(
        self,
        engine: &Engine<S>,
        interval: Option<Duration>,
    ) {
        let (mut last_save, mut last_warning) = (Instant::now(), None::<Instant>);
        let mut back_off = Duration::ZERO;
        let mut next_reminder = Instant::now() + REMINDER_INTERVAL;
        let store = engine.simulation().journal();
        store.keep_spares(SPARE_BYTES);
        let mut cutter = Cutter::new(self.overdue.clone());
        loop {
            let off_since = self.status.lock().off_since;
            let autosave = interval.filter(|_| off_since.is_none());
            let due = autosave.map(|interval| last_save + interval.max(back_off));
            let due = due.map(|due| cutter.next_try().map_or(due, |sooner| due.min(sooner)));
            let mut urgency = Urgency::Normal;
            // Everybody who has asked by now is answered by one save or one stage.
            let (mut answers, mut settles, mut ending) = (Vec::new(), Vec::new(), false);
            for request in self.wait_for_requests(due.unwrap_or(next_reminder)) {
                match request {
                    Request::Save(answer, asked) => {
                        answers.push(answer);
                        urgency = urgency.max(asked);
                    }
                    Request::Settle(answer) => settles.push(answer),
                    Request::Switch { on, changed } => {
                        next_reminder = Instant::now() + REMINDER_INTERVAL;
                        let _ = changed.send(self.switch(engine, on));
                    }
                    Request::End => ending = true,
                }
            }
            // These get a cut of their own, so that they need not wait for a save's disk.
            if !settles.is_empty() {
                SettleRequests(settles).answer(settle(engine, &mut cutter));
            }
            // The clock decides what is due, since a stream of requests may never let a wait time
            // out.
            let (now, off_since) = (Instant::now(), self.status.lock().off_since);
            if now >= next_reminder {
                next_reminder = now + REMINDER_INTERVAL;
                if let Some(since) = off_since {
                    warn_that_saving_is_off(since.elapsed());
                }
            }
            let is_autosave = !ending && off_since.is_none() && due.is_some_and(|due| now >= due);
            if is_autosave || !answers.is_empty() {
                let started = Instant::now();
                let kind = if answers.is_empty() { SaveKind::Routine } else { SaveKind::Exact };
                let mut outcome = save(engine, &mut cutter, kind, urgency);
                if store.wants_everything() {
                    // What a lost file held is saved from memory before it can unload.
                    outcome = save(engine, &mut cutter, SaveKind::Exact, urgency);
                }
                // A save that outlasts the interval still leaves a gap in which cells can unload.
                let gap_from = Instant::now().checked_sub(interval.unwrap_or_default() / 2);
                last_save = gap_from.map_or(started, |from| from.max(started));
                back_off = match outcome {
                    Err(SaveError::Stalled(_)) => (back_off * 2)
                        .clamp(2 * started.elapsed().min(LONGEST_BACK_OFF / 2), LONGEST_BACK_OFF),
                    _ => Duration::ZERO,
                };
                self.record(&outcome, &mut last_warning);
                answers.into_iter().for_each(|answer| _ = answer.send(outcome.clone()));
            }
            if ending {
                return;
            }
        }
    }

    /// Returns all requests that are waiting, or none at `deadline`.
    fn wait_for_requests(&self, deadline: Instant) -> Vec<Request> {
        let mut requests = std::mem::take(&mut *self.passed_over.lock());
        if requests.is_empty() {
            requests.extend(self.requests.recv_deadline(deadline).ok());
        }
        requests.extend(self.requests.drain());
        requests
    }

    fn switch<S: Simulation<Journal = Store>>(&self, engine: &Engine<S>, on: bool) -> bool {
        if self.status.lock().off_since.is_none() == on {
            return false;
        }
        let store = engine.simulation().journal();
        if on {
            store.thaw()
        } else {
            store.freeze()
        };
        self.status.lock().off_since = (!on).then(Instant::now);
        true
    }

    fn record(&self, outcome: &Result<SaveReport, SaveError>, last_warning: &mut Option<Instant>) {
        let mut status = self.status.lock();
        let was_loss = status.failure.as_ref().is_some_and(SaveError::is_loss);
        status.last = outcome.as_ref().ok().copied().or(status.last);
        status.failure = outcome.as_ref().err().cloned();
        status.successes += u64::from(outcome.is_ok());
        status.failures += u64::from(outcome.is_err());
        status.failures_in_a_row = if outcome.is_ok() { 0 } else { status.failures_in_a_row + 1 };
        drop(status);
        if let Ok(report) = outcome {
            self.durable_epoch.store(report.epoch.0, Ordering::Relaxed);
        }
        let is_due = last_warning.is_none_or(|at| at.elapsed() >= REMINDER_INTERVAL);
        match outcome {
            Err(error) if error.is_loss() && (is_due || !was_loss) => {
                *last_warning = Some(Instant::now());
                tracing::error!("The save is incomplete: {error}");
            }
            Ok(_) if last_warning.take().is_some() => tracing::info!("Saving works again"),
            Err(error) if is_due => {
                *last_warning = Some(Instant::now());
                tracing::error!(
                    "Cannot save: {error}. Changes are kept in memory for the next try"
                );
            }
            _ => {}
        }
    }
}

impl Journal for Store {
    type Heap = Heap;

    fn capture(&self, fill: impl FnOnce(&mut Heap)) {
        Store::capture(self, fill);
    }

    fn depart(&self, epoch: Epoch, fill: impl FnOnce(&mut Heap)) {
        Store::depart(self, epoch, fill);
    }
}

fn save<S: Simulation<Journal = Store>>(
    engine: &Engine<S>,
    cutter: &mut Cutter,
    kind: SaveKind,
    urgency: Urgency,
) -> Result<SaveReport, SaveError> {
    engine.simulation().journal().set_save_kind(kind);
    let cut = cutter.cut(engine, urgency)?;
    let cut_at = Instant::now();
    if !cut.wait() {
        return Err(SaveError::Stopped);
    }
    let captured_at = Instant::now();
    let stats = engine.simulation().journal().commit(cut.report.epoch).map_err(Arc::new)?;
    let finished = Instant::now();
    let (capture, write) = (captured_at - cut_at, finished - captured_at);
    Ok(SaveReport {
        epoch: cut.report.epoch,
        finished,
        gate_wait: cut.report.shut_for,
        capture,
        longest_capture: cut.longest_capture(),
        write,
        stats,
    })
}

fn settle<S: Simulation<Journal = Store>>(
    engine: &Engine<S>,
    cutter: &mut Cutter,
) -> Result<(), SaveError> {
    engine.simulation().journal().set_save_kind(SaveKind::Exact);
    // While the cut lives no cell unloads, so no load misses what is captured and not yet staged.
    let cut = cutter.cut(engine, Urgency::Normal)?;
    if !cut.wait() {
        return Err(SaveError::Stopped);
    }
    engine.simulation().journal().stage(cut.report.epoch).map_err(Arc::new)?;
    Ok(())
}

fn warn_that_saving_is_off(since: Duration) {
    let minutes = since.as_secs() / 60;
    tracing::warn!(
        "Saving has been off for {minutes} min, and a crash would lose all that; run save-on"
    );
}
