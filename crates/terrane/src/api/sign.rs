//! What signs say.

use terrane_plugins::event_values::sign_lines;

use super::{Context, Error, Position, Result, Text};

/// All that a sign holds. To change one, read it, change that, and set it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sign {
    /// The side that faces whoever placed it.
    pub front: SignSide,
    /// The other.
    pub back: SignSide,
    /// Whether players are kept from changing it.
    pub is_waxed: bool,
}

/// One side of a [`Sign`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignSide {
    /// Each has 1 KiB at most.
    pub lines: [Text; 4],
    /// The name of a dye, such as `"red"`, unless it is black.
    pub color: Option<String>,
    /// Whether its text is lit.
    pub is_glowing: bool,
}

/// The signs of this region.
impl Context<'_> {
    /// Reads a sign.
    pub fn get_sign(&self, at: Position) -> Result<Sign> {
        let at = self.block_location(at)?;
        let sign = self.try_scope(|scope| scope.sign(at))?;
        let [front, back] = sign.sides.map(|side| SignSide {
            lines: side.lines.map(Text),
            color: side.color,
            is_glowing: side.glows,
        });
        Ok(Sign { front, back, is_waxed: sign.is_waxed })
    }

    /// Writes on a sign, even one that is waxed.
    pub fn set_sign(&self, at: Position, Sign { front, back, is_waxed }: Sign) -> Result {
        let at = self.block_location(at)?;
        let mut sign = terrane_rules::blocks::Sign { is_waxed, ..Default::default() };
        for (side, given) in sign.sides.iter_mut().zip([front, back]) {
            side.lines =
                sign_lines(given.lines.map(|line| line.0).into()).map_err(Error::refused)?;
            side.color = given.color;
            side.glows = given.is_glowing;
        }
        self.try_scope(|scope| scope.set_sign(at, sign))
    }
}
