//! What blocks hold, each under its chunk and its place there.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, ChunkPos, PackedComponents, Text};
use terrane_store::{DecodeError, Heap, Record, Store, Stored};
use terrane_world::{BlockEntity, Registries};

use crate::error::{LoadError, unknown};
use crate::keys::{CHUNK_KEY_BYTES, Layer, chunk_key};
use crate::stacks::{SlotsV2, StackV1};

#[derive(Serialize, Deserialize)]
pub(crate) struct BlockEntityV2 {
    slot_count: u8,
    slots: SlotsV2,
    /// Those of the item that the block was placed from.
    components: PackedComponents,
    /// The name of its kind of data, and that data as JSON.
    data: Option<(Cow<'static, str>, String)>,
}

#[derive(Serialize, Deserialize)]
enum BlockEntityV1 {
    Container(Vec<(u8, StackV1)>),
    Sign { sides: [SideV1; 2], is_waxed: bool },
}

#[derive(Serialize, Deserialize)]
struct SideV1 {
    lines: [Text; 4],
    color: Option<String>,
    glows: bool,
}

impl Record for BlockEntityV1 {
    const NAME: &str = "terrane:block_entity";
    const VERSION: u16 = 1;
}

impl Record for BlockEntityV2 {
    const NAME: &str = "terrane:block_entity";
    const VERSION: u16 = 2;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let components = PackedComponents::default();
        Ok(match old.decode()? {
            BlockEntityV1::Container(list) => {
                Self { slot_count: 27, slots: list.into(), components, data: None }
            }
            BlockEntityV1::Sign { sides, is_waxed } => {
                let json = serde_json::json!({ "sides": sides, "is_waxed": is_waxed }).to_string();
                Self {
                    slot_count: 0,
                    slots: SlotsV2::of(&[]),
                    components,
                    data: Some(("terrane:sign".into(), json)),
                }
            }
        })
    }
}

pub(crate) fn save_block_entity(
    heap: &mut Heap,
    layer: Layer,
    at: BlockPos,
    held: Option<&BlockEntity>,
) {
    // After the chunk come y, as four bytes, and a byte of 16 × x + z within the chunk.
    let mut key = [((at.x & 15) << 4 | at.z & 15) as u8; CHUNK_KEY_BYTES + 5];
    key[..CHUNK_KEY_BYTES].copy_from_slice(&chunk_key(layer, at.chunk()));
    key[CHUNK_KEY_BYTES..][..4].copy_from_slice(&at.y.to_be_bytes());
    let Some(held) = held else { return heap.delete::<BlockEntityV2>(&key) };
    heap.put(&key, &BlockEntityV2::of(held));
}

impl BlockEntityV2 {
    pub(crate) fn of(held: &BlockEntity) -> Self {
        Self {
            slot_count: held.slots.len() as u8,
            slots: SlotsV2::of(&held.slots),
            components: PackedComponents(held.components.clone()),
            data: held.data.as_ref().map(|data| (data.kind().into(), data.to_json())),
        }
    }

    pub(crate) fn restore(self, registries: &Registries) -> Result<BlockEntity, LoadError> {
        let mut slots = vec![None; self.slot_count.into()].into_boxed_slice();
        self.slots.restore_into(&mut slots)?;
        let read = |(kind, json): (Cow<'_, str>, String)| {
            registries
                .read_block_data(&kind, &json)
                .map_err(|why| unknown("block data", format!("{kind}: {why}")))
        };
        Ok(BlockEntity {
            slots,
            components: self.components.0,
            data: self.data.map(read).transpose()?,
        })
    }
}

pub(crate) fn load_block_entities(
    store: &Store,
    registries: &Registries,
    layer: Layer,
    chunk: ChunkPos,
) -> Result<Vec<(BlockPos, BlockEntity)>, LoadError> {
    let restore = |(key, record): (Vec<u8>, BlockEntityV2)| {
        let [a, b, c, d, column] = key[CHUNK_KEY_BYTES..] else {
            return Err(unknown("a block entity under the key", &key));
        };
        let at = chunk.block(
            (column >> 4).into(),
            i32::from_be_bytes([a, b, c, d]),
            (column & 15).into(),
        );
        Ok((at, record.restore(registries)?))
    };
    store.scan(&chunk_key(layer, chunk))?.into_iter().map(restore).collect()
}
