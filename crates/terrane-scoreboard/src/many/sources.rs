//! The values of many sources, in a binary tree whose nodes can apply a whole run of them at once.
//!
//! | Operators | A run is applied at once | Steps for one target |
//! |---|---|---|
//! | `=`, `+=`, `-=`, `*=`, `<`, `>` | always, as one operand | the height of the tree |
//! | `/=` | if its divisors are all 1 or -1, or the target is -1, 0 or 1 | 32 times that, since any other run halves the target |
//! | `%=` | if the target is nearer to 0 than every divisor, and has their sign | the same, if all divisors have one sign |

use crate::Operation;

/// About this many steps through the tree take as long as one write of a score.
const STEPS_PER_PIECE_OF_WORK: usize = 64;

pub(super) struct Sources {
    operation: Operation,
    count: usize,
    /// The node of the sources `start..end` is followed by the subtree of its first half, and then
    /// by that of its second half.
    runs: Vec<Run>,
}

/// The source at `place` was 0, and the target had become `value` by then.
#[derive(Clone, Copy)]
pub(super) struct ZeroDivisor {
    pub place: usize,
    pub value: i32,
}

/// What is known of some neighbouring sources.
#[derive(Clone, Copy)]
struct Run {
    /// The one operand that does what the whole run does. For `/=` it is the product, which is that
    /// operand if the run has only 1 and -1.
    operand: i32,
    min: i32,
    max: i32,
    has_zero: bool,
    /// What dividing by the run makes of -1, 0 and 1.
    small_quotients: [i8; 3],
}

/// A node of the tree, and the sources that it stands for.
#[derive(Clone, Copy)]
struct Node {
    index: usize,
    start: usize,
    end: usize,
}

impl Sources {
    /// There must be a value, and the operation must not be a swap.
    pub fn new(operation: Operation, values: &[i32]) -> Self {
        let runs = vec![Run::of(0); 2 * values.len() - 1];
        let mut sources = Self { operation, count: values.len(), runs };
        sources.fill(sources.root(), values);
        sources
    }

    /// Whether each target may have to visit every source. A zero divisor stops the first target.
    pub fn can_skip_nothing(&self) -> bool {
        let all = self.runs[0];
        self.operation == Operation::Modulo && all.min < 0 && all.max > 0 && !all.has_zero
    }

    pub fn pieces_of_work_per_target(&self) -> usize {
        if self.can_skip_nothing() { self.count.div_ceil(STEPS_PER_PIECE_OF_WORK) } else { 1 }
    }

    /// Applies every source in order. The source at `own_place` is the target itself.
    pub fn apply_to(&self, target: i32, own_place: Option<usize>) -> Result<i32, ZeroDivisor> {
        self.apply(self.root(), target, own_place)
    }

    pub fn set(&mut self, place: usize, value: i32) {
        self.set_below(self.root(), place, value);
    }

    fn root(&self) -> Node {
        Node { index: 0, start: 0, end: self.count }
    }

    fn apply(&self, node: Node, target: i32, own_place: Option<usize>) -> Result<i32, ZeroDivisor> {
        let run = self.runs[node.index];
        let has_target = own_place.is_some_and(|place| (node.start..node.end).contains(&place));
        let Some((first, second)) = node.halves() else {
            let source = if has_target { target } else { run.operand };
            let stopped = ZeroDivisor { place: node.start, value: target };
            return self.operation.apply(target, source).ok_or(stopped);
        };
        if !has_target && let Some(result) = run.apply_at_once(self.operation, target) {
            return Ok(result);
        }
        let halfway = self.apply(first, target, own_place)?;
        self.apply(second, halfway, own_place)
    }

    fn fill(&mut self, node: Node, values: &[i32]) {
        let Some((first, second)) = node.halves() else {
            self.runs[node.index] = Run::of(values[node.start]);
            return;
        };
        self.fill(first, values);
        self.fill(second, values);
        self.runs[node.index] =
            self.runs[first.index].then(self.runs[second.index], self.operation);
    }

    fn set_below(&mut self, node: Node, place: usize, value: i32) {
        let Some((first, second)) = node.halves() else {
            self.runs[node.index] = Run::of(value);
            return;
        };
        self.set_below(if place < first.end { first } else { second }, place, value);
        self.runs[node.index] =
            self.runs[first.index].then(self.runs[second.index], self.operation);
    }
}

impl Run {
    fn of(value: i32) -> Self {
        let quotient = |small| Operation::Divide.apply(small, value).unwrap_or(0) as i8;
        Self {
            operand: value,
            min: value,
            max: value,
            has_zero: value == 0,
            small_quotients: [-1, 0, 1].map(quotient),
        }
    }

    fn then(self, next: Self, operation: Operation) -> Self {
        let operand = match operation {
            Operation::Add | Operation::Subtract => self.operand.wrapping_add(next.operand),
            Operation::Multiply | Operation::Divide => self.operand.wrapping_mul(next.operand),
            Operation::Min => self.operand.min(next.operand),
            Operation::Max => self.operand.max(next.operand),
            Operation::Assign | Operation::Modulo | Operation::Swap => next.operand,
        };
        Self {
            operand,
            min: self.min.min(next.min),
            max: self.max.max(next.max),
            has_zero: self.has_zero || next.has_zero,
            small_quotients: self.small_quotients.map(|it| next.small_quotients[(it + 1) as usize]),
        }
    }

    fn apply_at_once(self, operation: Operation, target: i32) -> Option<i32> {
        match operation {
            Operation::Divide | Operation::Modulo if self.has_zero => None,
            Operation::Divide if (-1..=1).contains(&target) => {
                Some(self.small_quotients[(target + 1) as usize].into())
            }
            Operation::Divide if self.min < -1 || self.max > 1 => None,
            Operation::Modulo => {
                let is_nearer =
                    (0 < target && target < self.min) || (self.max < target && target < 0);
                (target == 0 || is_nearer).then_some(target)
            }
            _ => operation.apply(target, self.operand),
        }
    }
}

impl Node {
    /// A single source has none.
    fn halves(self) -> Option<(Self, Self)> {
        let Self { index, start, end } = self;
        let half = (end - start) / 2;
        let first = Self { index: index + 1, start, end: start + half };
        let second = Self { index: index + 2 * half, start: start + half, end };
        (half > 0).then_some((first, second))
    }
}
