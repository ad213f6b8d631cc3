//! Works out where the values end up when every target is swapped with every source.
//!
//! One target's turn moves each source's value one place on: the first source gets the target's
//! value, and the target gets the last source's. That is one rotation of a queue.
//!
//! Scores are numbered here: first the sources, then the targets that are no source. A value goes by
//! the number of the score that had it at the start.

use std::collections::VecDeque;

pub(super) struct Plan {
    /// The pairs of scores to swap, in order. There are fewer pairs than scores.
    pub swaps: Vec<(usize, usize)>,
    /// The value that each target has at the end of its own turn.
    pub taken: Vec<usize>,
}

/// `places` has each target's place among the sources, if it is one of them.
pub(super) fn plan(source_count: usize, places: &[Option<usize>]) -> Plan {
    let mut in_sources = VecDeque::from_iter(0..source_count);
    let mut in_other_targets = Vec::new();
    let mut taken = Vec::with_capacity(places.len());
    for &place in places {
        in_sources.rotate_right(1);
        let Some(place) = place else {
            let own_value = source_count + in_other_targets.len();
            let last_value = std::mem::replace(&mut in_sources[0], own_value);
            in_other_targets.push(last_value);
            taken.push(last_value);
            continue;
        };
        // The swap of a target with itself does nothing, so the values pass over its place. At
        // either end of the queue the rotation alone has that effect.
        if place > 0 && place + 1 < source_count {
            in_sources.swap(0, place + 1);
            in_sources.swap(place, place + 1);
        }
        taken.push(in_sources[place]);
    }
    let wanted = Vec::from_iter(in_sources.into_iter().chain(in_other_targets));
    Plan { swaps: swaps_that_give(&wanted), taken }
}

/// `wanted` has the value that each score is to end with. This follows each cycle in it once.
fn swaps_that_give(wanted: &[usize]) -> Vec<(usize, usize)> {
    let mut is_done = vec![false; wanted.len()];
    let mut swaps = Vec::new();
    for start in 0..wanted.len() {
        let mut score = start;
        while !is_done[score] {
            is_done[score] = true;
            if wanted[score] != start {
                swaps.push((score, wanted[score]));
            }
            score = wanted[score];
        }
    }
    swaps
}
