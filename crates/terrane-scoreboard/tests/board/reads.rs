//! `get` and `top` answer from copies and indexes, which must follow every kind of write.

use std::cmp::Reverse;

use fastrand::Rng;
use terrane_scoreboard::Criterion::Dummy;
use terrane_scoreboard::{Action, Error, Operation, Step};

use crate::World;

#[test]
fn get_and_top_agree_with_a_list_of_all_scores_after_any_writes() {
    let World { board, token } = World::with(&[("n", Dummy)]);
    let rng = &mut Rng::with_seed(2);
    // There are more holders than pages, so that they share pages.
    let holders = Vec::from_iter((0..12_000).map(|number| format!("h{number}")));
    for round in 0..12 {
        for _ in 0..4000 {
            let [holder, other] = [(); 2].map(|()| rng.choice(&holders).unwrap());
            let value = rng.i32(-50..50);
            match rng.u8(..8) {
                0 => drop(board.reset(holder, "n")),
                1 => board.forget(holder),
                2 => drop(board.operate(holder, "n", Operation::Swap, other, "n")),
                3 => board.set_display_name(holder, "n", Some("x".into())).unwrap(),
                4 => {
                    let action = Action::Set(rng.bool().then_some(value));
                    let step = Step { holder: holder.clone(), objective: "n".into(), action };
                    board.transact(&[step]).unwrap();
                }
                _ => drop(board.add(holder, "n", value)),
            }
        }
        let all = board.scores_in("n").unwrap();
        for holder in holders.iter().chain(&holders) {
            let expected = all.get(holder.as_str()).map(|score| score.value);
            assert_eq!(board.get(holder, "n"), Ok(expected), "{holder} in round {round}");
        }
        let mut sorted = Vec::from_iter(all.into_iter().map(|(holder, it)| (holder, it.value)));
        sorted.sort_by_key(|&(_, value)| Reverse(value));
        for limit in [0, 1, 10, 500, usize::MAX] {
            assert_eq!(board.top("n", limit).unwrap(), sorted[..limit.min(sorted.len())]);
        }
        if round == 8 {
            board.remove_objective(&token, "n").unwrap();
            assert_eq!(board.top("n", 1), Err(Error::UnknownObjective("n".into())));
            assert_eq!(board.get("h1", "n"), Err(Error::UnknownObjective("n".into())));
            board.add_objective(&token, "n", Dummy, None).unwrap();
        }
    }
}
