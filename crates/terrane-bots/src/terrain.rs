//! The blocks that one bot has been sent.
//!
//! Bots in one place are sent the same chunks, so they share each packet. It stays compressed until
//! a bot comes near enough to need its blocks.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, Weak};

use terrane_data::{BlockPos, BlockState, ChunkPos, CollisionBox};
use terrane_protocol::clientbound::ChunkBlocks;
use terrane_protocol::{Frame, FrameDecoder, Reader};

use crate::failure::Failure;

/// The packet that any bot was last sent for each chunk.
static LATEST: LazyLock<Mutex<HashMap<ChunkPos, Weak<ChunkPacket>>>> =
    LazyLock::new(Mutex::default);

#[derive(Default)]
pub struct Terrain {
    chunks: HashMap<ChunkPos, Chunk>,
}

struct Chunk {
    packet: Arc<ChunkPacket>,
    /// The blocks that have been set since.
    changes: HashMap<BlockPos, BlockState>,
}

struct ChunkPacket {
    frame: Box<[u8]>,
    decoder: FrameDecoder,
    /// `None` if the packet cannot be read.
    blocks: OnceLock<Option<ChunkBlocks>>,
}

impl Terrain {
    /// `bytes` are those that `decoder` found `frame` in.
    pub fn load(
        &mut self,
        frame: Frame<'_>,
        bytes: &[u8],
        decoder: FrameDecoder,
    ) -> Result<(), Failure> {
        let mut buffer = [0; 16];
        let mut head = Reader::new(frame.head(&mut buffer)?);
        let _id = head.var_int()?;
        let [x, z] = [head.array()?, head.array()?].map(i32::from_be_bytes);
        let position = ChunkPos::new(x, z);
        let packet = ChunkPacket::shared(position, &bytes[..frame.wire_bytes], decoder);
        self.chunks.insert(position, Chunk { packet, changes: HashMap::new() });
        Ok(())
    }

    pub fn unload(&mut self, fields: &mut Reader<'_>) -> Result<(), Failure> {
        let [z, x] = [fields.array()?, fields.array()?].map(i32::from_be_bytes);
        self.chunks.remove(&ChunkPos::new(x, z));
        Ok(())
    }

    pub fn change_block(&mut self, fields: &mut Reader<'_>) -> Result<(), Failure> {
        self.set(fields.block_pos()?, fields.var_int()?);
        Ok(())
    }

    pub fn change_blocks(&mut self, fields: &mut Reader<'_>) -> Result<(), Failure> {
        let section = fields.i64()?;
        let [x, y, z] = [section >> 42, section << 44 >> 44, section << 22 >> 42];
        let corner = BlockPos::new(16 * x as i32, 16 * y as i32, 16 * z as i32);
        for _ in 0..fields.var_int()? {
            let change = fields.var_int()?;
            self.set(corner.offset(change >> 8 & 15, change & 15, change >> 4 & 15), change >> 12);
        }
        Ok(())
    }

    /// Whether the bot has every chunk that `space` reaches into. It must be under 16 blocks wide.
    pub fn has(&self, space: CollisionBox) -> bool {
        let [min, max] = space.corners().map(BlockPos::chunk);
        let has = |x, z| self.chunks.contains_key(&ChunkPos::new(x, z));
        (min.x..=max.x).all(|x| (min.z..=max.z).all(|z| has(x, z)))
    }

    /// What the bot lacks is air.
    pub fn block(&self, at: BlockPos) -> BlockState {
        let Some(chunk) = self.chunks.get(&at.chunk()) else { return BlockState::AIR };
        let sent = || chunk.packet.blocks().map(|blocks| blocks.get(at));
        chunk.changes.get(&at).copied().or_else(sent).unwrap_or_default()
    }

    fn set(&mut self, at: BlockPos, id: i32) {
        if let Some(chunk) = self.chunks.get_mut(&at.chunk()) {
            let state = u16::try_from(id).ok().and_then(BlockState::from_id);
            chunk.changes.insert(at, state.unwrap_or_default());
        }
    }
}

impl ChunkPacket {
    fn shared(position: ChunkPos, frame: &[u8], decoder: FrameDecoder) -> Arc<Self> {
        let mut latest = LATEST.lock().expect("nothing panics with this lock");
        let known = latest.get(&position).and_then(Weak::upgrade);
        if let Some(packet) = known.filter(|packet| *packet.frame == *frame) {
            return packet;
        }
        // Those that no bot has any more go before the table would grow.
        if latest.len() == latest.capacity() {
            latest.retain(|_, packet| packet.strong_count() > 0);
            let kept = latest.len();
            latest.reserve(kept);
        }
        let packet = Arc::new(Self { frame: frame.into(), decoder, blocks: OnceLock::new() });
        latest.insert(position, Arc::downgrade(&packet));
        packet
    }

    fn blocks(&self) -> Option<&ChunkBlocks> {
        let read = || {
            let packet = self.decoder.peek(&self.frame).ok()??.packet().ok()?;
            let mut fields = Reader::new(&packet);
            let _id = fields.var_int().ok()?;
            ChunkBlocks::read(&mut fields).ok()
        };
        self.blocks.get_or_init(read).as_ref()
    }
}
