//! What tests do to an entity in hand, as a command would.

use terrane_data::{BlockPos, ItemStack, Rotation};
use terrane_rules::Cause;
use terrane_rules::operations::EntityOperation;
use terrane_server::EntityContext;
use terrane_world::{EntityMut, SpawnPoint};

use crate::first_world::InFirstWorld;

pub trait Orders {
    fn order(&mut self, operation: EntityOperation);

    /// How many such items a player has, or a dropped item or an arrow is.
    fn count_items(&mut self, wanted: impl Fn(&ItemStack) -> bool) -> usize;

    fn give(&mut self, stack: ItemStack) {
        self.order(EntityOperation::Give { count: stack.count.into(), sample: stack });
    }

    fn set_spawn_point(&mut self, at: BlockPos, rotation: Rotation) {
        self.order(EntityOperation::SetSpawnPoint(Some(SpawnPoint {
            at: at.in_first(),
            rotation,
            is_bed: false,
        })));
    }
}

impl Orders for EntityContext<'_, '_> {
    fn order(&mut self, operation: EntityOperation) {
        self.operate(operation, Cause::Command).unwrap();
    }

    fn count_items(&mut self, wanted: impl Fn(&ItemStack) -> bool) -> usize {
        let count = |stack: &ItemStack| if wanted(stack) { stack.count.into() } else { 0 };
        match self.entity() {
            EntityMut::Player(player) => {
                player.state.inventory.slots.iter().flatten().map(count).sum()
            }
            EntityMut::Other(other) => other.state.stack().map_or(0, count),
        }
    }
}
