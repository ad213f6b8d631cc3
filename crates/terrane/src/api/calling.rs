//! Asking other plugins, in Rust or Luau. They answer at once, on this thread.

use serde::Serialize;
use serde::de::DeserializeOwned;
use terrane_world::EventKind;

use super::data::{decode, encode};
use super::{Block, Context, Error, PlayerId, Position, Result};

/// What a player might do to a block, for [`Context::may`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BlockAction {
    /// Break it.
    Break,
    /// Put this block there.
    Place(Block),
    /// Right-click it.
    Use,
    /// Open it, as a container.
    Open,
}

impl Context<'_> {
    /// Runs `PLUGIN:SERVICE` and returns its answer. Inside [`atomic`](Self::atomic), what it changes is
    /// part of that transaction, and an error from it is the end of the transaction.
    ///
    /// ```
    /// # use terrane::{Context, Item, Player, Result};
    /// fn buy_bread(ctx: &Context<'_>, buyer: &Player) -> Result {
    ///     ctx.atomic(|| {
    ///         ctx.call::<()>("bank:withdraw", &(buyer.name(), 5))?;
    ///         ctx.inventory(buyer.id()).give(&Item::new("bread", 1)?)
    ///     })
    /// }
    /// ```
    pub fn call<R: DeserializeOwned>(&self, service: &str, args: &impl Serialize) -> Result<R> {
        let args = encode(args)?;
        let answer = self.try_scope(|scope| scope.call(service, &args))?;
        decode(&answer).map_err(|why| {
            Error::invalid(format!("the answer of {service} does not fit its type: {why}"))
        })
    }

    /// Whether a running plugin provides `PLUGIN:SERVICE`.
    pub fn can_call(&self, service: &str) -> bool {
        self.scope(|scope| scope.can_call(service))
    }

    /// Raises an event that this plugin has [declared](crate::Plugin::event). Returns what the handlers
    /// have left of `data`, or `None` if they have cancelled it.
    pub fn emit<T: Serialize + DeserializeOwned>(
        &self,
        event: &str,
        data: &T,
    ) -> Result<Option<T>> {
        let data = encode(data)?;
        let (is_allowed, data) = self.call_as_plugin(|scope| scope.emit(event, &data))?;
        let misfit = |why| {
            Error::invalid(format!("a handler of {event} has left data of another type: {why}"))
        };
        is_allowed.then(|| decode(&data).map_err(misfit)).transpose()
    }

    /// Asks the guards of all plugins whether an online player may do this at a block of this region.
    pub fn may(&self, player: PlayerId, action: BlockAction, at: Position) -> Result<bool> {
        let at = at.locate(self.shard(), self.world)?.block();
        let (kind, block) = match action {
            BlockAction::Break => (EventKind::BlockBreak, None),
            BlockAction::Place(block) => (EventKind::BlockPlace, Some(block.0)),
            BlockAction::Use => (EventKind::BlockUse, None),
            BlockAction::Open => (EventKind::ContainerOpen, None),
        };
        self.try_scope(|scope| scope.may(player.raw(), kind, at, block))
    }
}
