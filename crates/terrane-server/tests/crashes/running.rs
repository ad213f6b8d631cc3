//! A world on its own threads, when a region hangs or the engine halts.

use crate::first_world::InFirstWorld;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use tempfile::TempDir;
use terrane_access::Rights;
use terrane_data::{BlockState, ChunkPos, Text};
use terrane_protocol::Framing;
use terrane_regions::TICK;
use terrane_rules::Cause;
use terrane_rules::operations::set_block;
use terrane_server::{Commands, Completions, Global, Sender, Server, ServerSettings};
use terrane_terrain::GeneratorKind;

const NEAR: ChunkPos = ChunkPos::new(0, 0);
const FAR: ChunkPos = ChunkPos::new(100, 0);

#[test]
fn a_hung_region_fails_the_save_by_name_while_the_console_and_other_regions_answer() {
    let folder = TempDir::new().unwrap();
    let world = start(&folder);
    let ((entered, is_hung), (release, held)) = (mpsc::channel(), mpsc::channel::<()>());
    world.on_global(async |global| {
        global.clone().spawn(async move {
            let _ = global.at(NEAR.in_first(), move |_| _ = (entered.send(()), held.recv())).await;
        });
    });
    is_hung.recv().unwrap();
    let regions = world.engine().regions();
    let hung = regions.iter().min_by_key(|region| region.bounds.min.x).unwrap().id;

    let error = thread::scope(|scope| {
        let (save, console) =
            (scope.spawn(|| block_on(world.game().saves.save())), world.console());
        while console.run("stone") == ["Done"] {
            if save.is_finished() {
                return save.join().unwrap().unwrap_err().to_string();
            }
        }
        panic!("the console or the far region stopped answering");
    });
    assert!(error.contains(&format!("region {hung} ")), "{error}");

    drop(release);
    world.close().unwrap();
    let saved = world.game().store.summary().save;
    assert_eq!(saved, 1, "only the save after the hang succeeded");
}

#[test]
fn commands_that_wait_when_the_world_halts_are_dropped() {
    let folder = TempDir::new().unwrap();
    let world = start(&folder);
    let (console, (reply, replies)) = (world.console(), mpsc::channel());
    for line in ["wait", "stone"] {
        let reply = reply.clone();
        console.submit(line, move |text| _ = reply.send(text.to_string()));
    }
    drop(reply);
    world.engine().halt();
    let outcome = replies.recv_timeout(Duration::from_secs(30));
    assert_eq!(outcome, Err(mpsc::RecvTimeoutError::Disconnected));
}

#[test]
fn errands_that_wait_when_the_world_halts_are_dropped() {
    let folder = TempDir::new().unwrap();
    let world = start(&folder);
    let release = hang_the_global_tick(&world);
    // A console starts by an errand, and its lines wait behind that.
    let (console, (reply, replies)) = (world.console(), mpsc::channel());
    console.submit("wait", move |text| _ = reply.send(text.to_string()));
    // A step that outlasts a tick is the last before the global tick looks for a halt.
    let stepped_at = world.engine().now();
    world.engine().halt();
    while world.engine().now() < stepped_at + TICK * 2 {
        thread::sleep(TICK);
    }
    drop(release);
    let outcome = replies.recv_timeout(Duration::from_secs(30));
    assert_eq!(outcome, Err(mpsc::RecvTimeoutError::Disconnected));
    assert_eq!(world.on_global(async |_| ()), None);
}

#[test]
fn closing_a_world_whose_global_tick_hangs_ends_with_an_error() {
    let folder = TempDir::new().unwrap();
    let world = start(&folder);
    let _release = hang_the_global_tick(&world);
    let error = world.close().unwrap_err().to_string();
    assert!(error.contains("the global tick"), "{error}");
}

/// `wait` never ends, and any other line puts stone in the far region.
struct TwoCommands;

impl Commands for TwoCommands {
    fn run(
        self: Rc<Self>,
        global: Global,
        sender: Sender,
        line: String,
    ) -> LocalBoxFuture<'static, ()> {
        Box::pin(async move {
            if line == "wait" {
                std::future::pending::<()>().await;
            }
            let stone: BlockState = "stone".parse().unwrap();
            let placed = global
                .at(FAR.in_first(), move |region| {
                    set_block(region, FAR.block(0, 0, 0), stone, Cause::Command)
                })
                .await;
            placed.unwrap().unwrap();
            global.reply(&sender, &Text::literal("Done"));
        })
    }

    fn declare(&self, _: &Rights, _: Framing, _: &mut Vec<u8>) {}

    fn complete(&self, _: &Global, _: &Sender, _: &str) -> Completions {
        Completions::default()
    }
}

fn start(folder: &TempDir) -> Server {
    let mut settings = ServerSettings::new(folder.path());
    settings.generator = GeneratorKind::Void;
    let world = Server::open(settings).unwrap();
    world.start(None, || Rc::new(TwoCommands)).unwrap();
    world.on_global(async |global| {
        for chunk in [NEAR, FAR] {
            global.set_forced(chunk.in_first(), true);
            global.load(chunk.in_first()).await.unwrap();
        }
    });
    world
}

/// It hangs until the result is dropped.
fn hang_the_global_tick(world: &Server) -> mpsc::Sender<()> {
    let ((entered, is_hung), (release, held)) = (mpsc::channel(), mpsc::channel());
    world.on_global(async |global| {
        global.spawn(async move { _ = (entered.send(()), held.recv()) });
    });
    is_hung.recv().unwrap();
    release
}
