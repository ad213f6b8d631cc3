//! Saved state that belongs to no place.

use terrane_plugins::Site;
use terrane_server::{Global, GlobalSystem};
use terrane_store::{Heap, Store};

use super::hosted::{Hosted, namespace};
use super::saved::{Saved, Stored, Tracked};
use super::{Context, GlobalContext};

/// There is one record of each system's type.
const KEY: &[u8] = b"";

/// One saved value for the whole shard, such as an economy. It starts as its `Default`.
///
/// Its hooks run on the global tick, so keep them short. If one panics, that is logged and none of
/// them runs until the next start.
///
/// The hooks of systems and entities act as the [`Plugin`](crate::Plugin) whose name is the namespace
/// of their [`NAME`](Saved::NAME), and share its data and tasks. Without one they have neither. They
/// can run before it has started, and while it is disabled.
#[expect(unused_variables, reason = "the hooks do nothing by default")]
pub trait System: Saved + Default {
    /// Runs in every global tick.
    fn tick(this: &mut Tracked<Self>, context: &GlobalContext<'_>) {}

    /// Runs before its first tick, at every start, whether it was in the save or is new.
    fn after_load(this: &mut Tracked<Self>, context: &GlobalContext<'_>) {}

    /// Runs before its next tick once a save that holds a change to it is on disk. It does not run
    /// for the save at shutdown.
    fn after_save(this: &mut Tracked<Self>, context: &GlobalContext<'_>) {}
}

impl<S: System> GlobalSystem for Hosted<S> {
    fn tick(&mut self, global: &Global) {
        global.plugins().as_built_in(namespace::<S>(), Site::Global(global), |plugin, scope| {
            Context::lend_to_hook(scope, plugin, |context| {
                let context = GlobalContext(context);
                self.tick(global.game(), &context, S::after_load, S::after_save, S::tick);
            });
        });
    }

    fn capture(&mut self, heap: &mut Heap) {
        self.capture(KEY, heap, false);
    }
}

pub(super) fn load<S: System>(store: &Store) -> terrane_store::Result<Box<dyn GlobalSystem>> {
    let value = store.get(KEY)?.unwrap_or_else(|| Stored(Tracked::new(S::default())));
    Ok(Box::new(Hosted::loaded(value)))
}
