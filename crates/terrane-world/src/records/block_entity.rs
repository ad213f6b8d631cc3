//! What blocks hold, each under its chunk and its place there.

use serde::{Deserialize, Serialize};
use terrane_data::{BlockPos, ChunkPos, PackedComponents, Text};
use terrane_store::{DecodeError, Heap, Record, Store, Stored};

use super::stacks::{SlotsV2, StackV1};
use super::{CHUNK_KEY_BYTES, LoadError, chunk_key, unknown};
use crate::block_entities::{BlockContent, BlockEntity};
use crate::building::{Side, Sign};

#[derive(Serialize, Deserialize)]
pub(super) struct BlockEntityV2 {
    content: ContentV2,
    /// Those of the item that the block was placed from.
    components: PackedComponents,
}

#[derive(Serialize, Deserialize)]
enum ContentV2 {
    Nothing,
    Container(SlotsV2),
    /// The front, then the back.
    Sign {
        sides: [SideV1; 2],
        is_waxed: bool,
    },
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

impl Record for BlockEntityV2 {
    const NAME: &str = "terrane:block_entity";
    const VERSION: u16 = 2;

    fn migrate(old: Stored<'_>) -> Result<Self, DecodeError> {
        let content = match old.decode()? {
            BlockEntityV1::Container(list) => ContentV2::Container(list.into()),
            BlockEntityV1::Sign { sides, is_waxed } => ContentV2::Sign { sides, is_waxed },
        };
        Ok(Self { content, components: PackedComponents::default() })
    }
}

impl Record for BlockEntityV1 {
    const NAME: &str = "terrane:block_entity";
    const VERSION: u16 = 1;
}

pub(crate) fn save_block_entity(heap: &mut Heap, at: BlockPos, held: Option<&BlockEntity>) {
    // After the chunk come y, as four bytes, big-endian, and a byte of 16 × x + z within the chunk.
    let mut key = [((at.x & 15) << 4 | at.z & 15) as u8; CHUNK_KEY_BYTES + 5];
    key[..CHUNK_KEY_BYTES].copy_from_slice(&chunk_key(at.chunk()));
    key[CHUNK_KEY_BYTES..][..4].copy_from_slice(&at.y.to_be_bytes());
    let Some(held) = held else { return heap.delete::<BlockEntityV2>(&key) };
    let content = match &held.content {
        BlockContent::Nothing => ContentV2::Nothing,
        BlockContent::Container(slots) => ContentV2::Container(SlotsV2::of(&**slots)),
        BlockContent::Sign(sign) => {
            let side = |Side { lines, color, glows }| SideV1 { lines, color, glows };
            ContentV2::Sign { sides: sign.sides.clone().map(side), is_waxed: sign.is_waxed }
        }
    };
    heap.put(
        &key,
        &BlockEntityV2 { content, components: PackedComponents(held.components.clone()) },
    );
}

pub(crate) fn load_block_entities(
    store: &Store,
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
        let content = match record.content {
            ContentV2::Nothing => BlockContent::Nothing,
            ContentV2::Container(slots) => BlockContent::Container(Box::new(slots.restore()?)),
            ContentV2::Sign { sides, is_waxed } => {
                let sides =
                    sides.map(|SideV1 { lines, color, glows }| Side { lines, color, glows });
                BlockContent::Sign(Box::new(Sign { sides, is_waxed }))
            }
        };
        Ok((at, BlockEntity { content, components: record.components.0 }))
    };
    store.scan(&chunk_key(chunk))?.into_iter().map(restore).collect()
}
