//! What the events of breaking blocks and writing on signs carry.

use terrane_plugins::event_values::{set_drops, sign_lines};
use terrane_world::Detail;

use super::{BlockBreak, SignChange};
use crate::api::{Error, Item, Position, Result, Text};

impl BlockBreak {
    /// What it will drop, besides what a container holds.
    pub fn drops(&self) -> Vec<Item> {
        detail!(&self.0.event.detail, Block.drops).iter().flatten().map(Item::of).collect()
    }

    /// Changes that, to 64 stacks at most. It fails if the event [is indirect](Self::is_indirect).
    pub fn set_drops(&mut self, drops: &[Item]) -> Result {
        let stacks = drops.iter().map(Item::stack).collect::<Result<_>>()?;
        set_drops(detail!(&mut self.0.event.detail, Block.drops), stacks).map_err(Error::refused)
    }
}

impl SignChange {
    /// Where the sign is, in whole numbers.
    pub fn position(&self) -> Position {
        Position::of(self.0.world(), detail!(&self.0.event.detail, Sign.at).corner())
    }

    /// Whether it is the front that was written on.
    pub fn is_front(&self) -> bool {
        *detail!(&self.0.event.detail, Sign.is_front)
    }

    /// What it will say.
    pub fn lines(&self) -> [Text; 4] {
        (**detail!(&self.0.event.detail, Sign.lines)).clone().map(Text)
    }

    /// Changes that. Lines that are left out are empty.
    pub fn set_lines(&mut self, lines: impl IntoIterator<Item = impl Into<Text>>) -> Result {
        let lines = lines.into_iter().take(5).map(|line| line.into().0).collect();
        **detail!(&mut self.0.event.detail, Sign.lines) =
            sign_lines(lines).map_err(Error::refused)?;
        Ok(())
    }
}
