//! A client that believes the light it is sent, and computes none itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use terrane_data::{BlockPos, LIGHT_BYTES, MIN_Y, Text, offline_uuid};
use terrane_protocol::Reader;
use terrane_protocol::clientbound::{Chunk, Clientbound, UpdateLight};
use terrane_protocol::serverbound::Settings;
use terrane_server::{Client, ClientInput, SteppedServer};
use terrane_view::ClientSink;

const LIGHT_SECTIONS: usize = terrane_data::SECTION_COUNT + 2;

pub const SKY: usize = 0;
pub const BLOCK: usize = 1;

/// The chunk's x and z, the kind of light, and the section's y.
pub type Key = (i32, i32, usize, i32);

pub struct Watcher {
    pub seen: Arc<Screen>,
    _input: ClientInput,
}

#[derive(Default)]
pub struct Screen {
    pub light: Mutex<BTreeMap<Key, [u8; LIGHT_BYTES]>>,
    /// What has come in updates.
    pub updated: Mutex<Vec<Key>>,
}

impl Watcher {
    /// Joins, and waits for as many chunks as the world's view distance gives.
    pub fn join(world: &mut SteppedServer, name: &str) -> Self {
        let seen = Arc::new(Screen::default());
        let (client, _input) =
            Client::new(offline_uuid(name), name, Settings::default(), seen.clone());
        futures::executor::block_on(world.server().join(client));
        let side = 2 * usize::from(world.server().game().settings.view_distance) + 1;
        let has_all = (0..100).any(|_| {
            world.tick(1);
            seen.light.lock().len() == side * side * 2 * LIGHT_SECTIONS
        });
        assert!(has_all, "{name} did not get every chunk");
        Self { seen, _input }
    }

    pub fn level(&self, kind: usize, at: BlockPos) -> u8 {
        let index = ((at.y & 15) << 8 | (at.z & 15) << 4 | at.x & 15) as usize;
        let pair = self.seen.light.lock()[&(at.x >> 4, at.z >> 4, kind, at.y >> 4)][index / 2];
        pair >> (index % 2 * 4) & 15
    }
}

impl ClientSink for Screen {
    fn send(&self, frames: Bytes) {
        let mut frames = Reader::new(&frames);
        while let Ok(length) = frames.var_int() {
            let mut packet = Reader::new(frames.bytes(length as usize).unwrap());
            match packet.var_int().unwrap() {
                Chunk::ID => self.read_chunk(&mut packet),
                UpdateLight::ID => {
                    let chunk = [(); 2].map(|()| packet.var_int().unwrap());
                    let keys = self.read_light(chunk, &mut packet);
                    self.updated.lock().extend(keys);
                }
                _ => {}
            }
        }
    }

    fn disconnect(&self, _: Text) {}
}

impl Screen {
    fn read_chunk(&self, packet: &mut Reader<'_>) {
        let both = packet.i64().unwrap();
        let [x, z] = [(both >> 32) as i32, both as i32];
        for _heightmap in 0..packet.var_int().unwrap() {
            packet.u8().unwrap();
            skip_list(packet, 8);
        }
        skip_list(packet, 1);
        let block_entity_bytes = 5;
        skip_list(packet, block_entity_bytes);
        for y in section_ys() {
            let assumed = [((x, z, SKY, y), [0xff; LIGHT_BYTES]), ((x, z, BLOCK, y), [0; _])];
            self.light.lock().extend(assumed);
        }
        self.read_light([x, z], packet);
    }

    fn read_light(&self, [x, z]: [i32; 2], packet: &mut Reader<'_>) -> Vec<Key> {
        let masks = [(); 4].map(|()| packet.u8().and_then(|_| packet.i64()).unwrap());
        let mut keys = Vec::new();
        for kind in [SKY, BLOCK] {
            packet.var_int().unwrap();
            for (bit, y) in section_ys().enumerate() {
                let array = if masks[kind] >> bit & 1 == 1 {
                    skip_list(packet, 1).try_into().unwrap()
                } else if masks[2 + kind] >> bit & 1 == 1 {
                    [0; LIGHT_BYTES]
                } else {
                    continue;
                };
                let known = self.light.lock().insert((x, z, kind, y), array);
                assert!(known.is_some(), "light came for the missing chunk {x}, {z}");
                keys.push((x, z, kind, y));
            }
        }
        keys
    }
}

fn section_ys() -> impl Iterator<Item = i32> {
    (MIN_Y / 16 - 1..).take(LIGHT_SECTIONS)
}

fn skip_list<'a>(packet: &mut Reader<'a>, item_bytes: usize) -> &'a [u8] {
    let count = packet.var_int().unwrap() as usize;
    packet.bytes(count * item_bytes).unwrap()
}
