//! The lines of plugins' requests, which an entity's region and the global tick serve by turns.
#![cfg(loom)]

use std::sync::{Arc, Mutex};

use loom::thread;
use loom_tests::model;
use terrane_plugins::{Line, Lines, Place, Serving};

struct Request {
    number: u32,
    _place: Place<Self>,
}

#[test]
fn requests_are_done_once_and_in_order_though_the_region_gives_up() {
    model(|| {
        let abandoned = Arc::new(Mutex::new(Vec::new()));
        let told = abandoned.clone();
        let lines = Lines::new(move |line| told.lock().unwrap().push(line));
        let done = Arc::new(Mutex::new(Vec::new()));
        let mut first = ask(&lines, 1).unwrap();
        let region = thread::spawn({
            let done = done.clone();
            move || {
                let request = first.pop().unwrap();
                done.lock().unwrap().push(request.number);
                drop(request);
                if let Some(too_far) = first.pop() {
                    first.abandon(too_far);
                }
            }
        });
        for number in [2, 3] {
            if let Some(serving) = ask(&lines, number) {
                serve(serving, &done);
            }
        }
        region.join().unwrap();
        let abandoned = std::mem::take(&mut *abandoned.lock().unwrap());
        for line in abandoned {
            serve(lines.resume(line), &done);
        }
        assert_eq!(*done.lock().unwrap(), [1, 2, 3]);
        assert!(!lines.has_any(&Line::Worlds));
    });
}

fn ask(lines: &Arc<Lines<Request>>, number: u32) -> Option<Serving<Request>> {
    lines.push(Line::Worlds, Request { number, _place: lines.reserve(Line::Worlds).unwrap() })
}

fn serve(mut line: Serving<Request>, done: &Mutex<Vec<u32>>) {
    while let Some(request) = line.pop() {
        done.lock().unwrap().push(request.number);
    }
}
