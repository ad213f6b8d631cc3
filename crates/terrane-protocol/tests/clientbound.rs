//! Encodings that involve arithmetic. The integration tests hold whole packets to an independent
//! parser.

use terrane_data::{Biome, BlockPos, BlockState, ChunkPos, SECTION_COUNT, Vec3};
use terrane_protocol::clientbound::*;
use terrane_protocol::{Packet, Reader};

fn bytes(packet: &impl Packet) -> Vec<u8> {
    let mut out = Vec::new();
    packet.encode(&mut out);
    out
}

#[test]
fn many_short_moves_add_up_without_drift() {
    let at = |step: i32| Vec3::new(f64::from(step) * -0.0137, 0.0, 0.0);
    let moves = (0..10_000).map(|step| Delta::between(at(step), at(step + 1)).unwrap());
    assert_eq!(moves.map(|delta| i32::from(delta.0[0])).sum::<i32>(), -137 * 4096);
}

#[test]
fn a_move_of_eight_blocks_is_not_short() {
    let up = |y| Delta::between(Vec3::ZERO, Vec3::new(0.0, y, 0.0));
    assert_eq!(up(7.5), Some(Delta([0, 30720, 0])));
    assert_eq!((up(8.0), up(-1e300)), (None, None));
}

#[test]
fn angles_wrap_around() {
    assert_eq!([90.0, -90.0, 450.0].map(Angle::from_degrees), [Angle(64), Angle(192), Angle(64)]);
}

#[test]
fn negative_coordinates_keep_to_their_own_bits() {
    let changes = [(BlockPos::new(17, -1, -14), BlockState::AIR)];
    let packet = MultiBlockChange { chunk: ChunkPos::new(1, -1), section_y: -1, changes: &changes };
    assert_eq!(bytes(&packet), [0x54, 0, 0, 7, 255, 255, 255, 255, 255, 1, 0xaf, 0x02]);
}

#[test]
fn direct_blocks_take_fifteen_bits_and_never_span_longs() {
    let states = std::array::from_fn(|index| BlockState::from_id(index as u16 * 7).unwrap());
    let blocks = Blocks::Single(BlockState::AIR);
    let biomes = [Biome::from_name("plains").unwrap(); _];
    let mut sections = [Section { blocks, block_count: 0, fluid_count: 0, biomes }; SECTION_COUNT];
    sections[0].blocks = Blocks::Direct(&states);
    let packet = bytes(&Chunk {
        position: ChunkPos::default(),
        sections: &sections,
        heights: &[0; 256],
        block_entities: &[],
        light: &Light {
            sky: vec![SectionLight::Dark; SECTION_COUNT + 2],
            block: vec![SectionLight::Dark; SECTION_COUNT + 2],
        },
    });

    let mut reader = Reader::new(&packet);
    reader.bytes(1 + 8 + 1 + 3 * (2 + 37 * 8)).unwrap();
    assert_eq!(reader.var_int(), Ok(23 * 8 + 7 + 1024 * 8));
    assert_eq!(reader.bytes(5).unwrap(), [0, 0, 0, 0, 15]);
    for four in states.chunks(4) {
        let long = reader.i64().unwrap();
        assert!((0..4).all(|at| long >> (15 * at) & 0x7fff == i64::from(four[at].id())));
    }
}
