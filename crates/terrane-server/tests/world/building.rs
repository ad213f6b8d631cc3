//! What placing, breaking and opening do.

use terrane_data::Direction::{self, Down, East, North, South, Up, West};
use terrane_data::{BlockPos, BlockState, ChunkPos, Item, Rotation};
use terrane_rules::Cause;
use terrane_rules::blocks::open_or_shut;
use terrane_rules::building::{break_block, place};
use terrane_world::{Click, Region};

use crate::first_world::InFirstWorld;
use crate::kit::{GROUND, Kit};

/// A builder who looks one way.
struct Site {
    kit: Kit,
    rotation: Rotation,
    cursor: [f32; 3],
}

/// Near the middle of a cell. Up 0 is the first layer above the grass.
fn at(x: i32, up: i32, z: i32) -> BlockPos {
    BlockPos::new(32 + x, GROUND + up, 32 + z)
}

impl Site {
    fn looking(direction: Direction) -> Self {
        let mut site = Self { kit: Kit::new(), rotation: Rotation::default(), cursor: [0.4; 3] };
        site.kit.force(0, 0, true);
        site.look(direction);
        site
    }

    fn look(&mut self, direction: Direction) {
        let (yaw, pitch) =
            [(0, 90), (0, -90), (180, 0), (0, 0), (90, 0), (-90, 0)][direction as usize];
        self.rotation = Rotation::new(yaw as f32, pitch as f32);
    }

    fn act<R: Send + 'static>(
        &mut self,
        act: impl FnOnce(&mut Region<'_>) -> R + Send + 'static,
    ) -> R {
        self.kit.run(async |global| global.at(ChunkPos::default().in_first(), act).await.unwrap())
    }

    fn click(&self, block: BlockPos, face: Direction) -> Click {
        Click { block, face, cursor: self.cursor, rotation: self.rotation, sneaking: false }
    }

    fn place(&mut self, item: &str, against: BlockPos, face: Direction) -> bool {
        let (item, click) = (Item::from_name(item).unwrap(), self.click(against, face));
        self.act(move |region| place(region, item, click, Cause::Rule))
    }

    fn put(&mut self, item: &str, x: i32, z: i32) {
        assert!(self.place(item, at(x, -1, z), Up));
    }

    fn open(&mut self, block: BlockPos) -> bool {
        let click = self.click(block, Up);
        self.act(move |region| open_or_shut(region, click, Cause::Rule))
    }

    fn dig(&mut self, block: BlockPos) {
        self.act(move |region| break_block(region, block, Cause::Command)).unwrap();
    }

    /// Properties that are not named have their defaults.
    #[track_caller]
    fn expect(&mut self, block: BlockPos, state: &str) {
        assert_eq!(self.kit.block(block), state.parse::<BlockState>().unwrap().to_string());
    }
}

#[test]
fn a_block_takes_the_state_that_the_click_calls_for() {
    let cases = [
        ("oak_log", East, North, 0.4, "oak_log[axis=x]"),
        ("oak_stairs", Up, East, 1.0, "oak_stairs[facing=east]"),
        ("oak_stairs", South, North, 0.8, "oak_stairs[facing=north,half=top]"),
        ("oak_slab", Down, North, 0.0, "oak_slab[type=top]"),
        ("oak_slab", West, East, 0.2, "oak_slab[type=bottom]"),
        ("torch", Up, North, 1.0, "torch"),
        ("torch", West, East, 0.4, "wall_torch[facing=west]"),
        ("ladder", South, North, 0.4, "ladder[facing=south]"),
        ("furnace", Up, West, 1.0, "furnace[facing=east]"),
        ("chest", Up, West, 1.0, "chest[facing=east]"),
        ("piston", Up, Down, 1.0, "piston[facing=up]"),
        ("hopper", East, West, 0.4, "hopper[facing=west]"),
        ("lever", Down, East, 0.0, "lever[face=ceiling,facing=east]"),
        ("oak_trapdoor", East, North, 0.9, "oak_trapdoor[facing=east,half=top]"),
        ("oak_sign", Up, West, 1.0, "oak_sign[rotation=12]"),
        ("lantern", Down, North, 0.0, "lantern[hanging=true]"),
    ];
    for (item, face, gaze, height, expected) in cases {
        let (mut site, support) = (Site::looking(gaze), at(0, 5, 0));
        site.kit.fill(support, support, "stone");
        site.cursor[1] = height;
        assert!(site.place(item, support, face));
        site.expect(support.neighbor(face), expected);
    }
}

#[test]
fn every_item_can_be_placed_on_every_face_and_broken_without_a_trace() {
    let mut site = Site::looking(East);
    let support = at(0, 5, 0);
    site.kit.fill(support, support, "stone");
    let clicks = [Up, Down, West].map(|face| site.click(support, face));
    let placed = site.act(move |region| {
        let items = (0..).map_while(Item::from_id);
        let tries = items.flat_map(|item| clicks.map(|click| (item, click)));
        let mut placed = 0;
        for (item, click) in tries {
            let target = support.neighbor(click.face);
            placed += u32::from(place(region, item, click, Cause::Rule));
            break_block(region, target, Cause::Command).unwrap();
            let mut around =
                [target].into_iter().chain(Direction::ALL.map(|side| target.neighbor(side)));
            assert!(
                around.all(|at| region.block(at).unwrap().is_air() == (at != support)),
                "{item}"
            );
        }
        placed
    });
    assert!(placed > 2500, "{placed}");
}

#[test]
fn two_slabs_of_one_kind_make_a_double_slab() {
    let mut site = Site::looking(North);
    site.put("oak_slab", 0, 0);
    site.place("birch_slab", at(0, 0, 0), Up);
    site.place("oak_slab", at(0, 0, 0), Up);
    site.expect(at(0, 0, 0), "oak_slab[type=double]");
    site.expect(at(0, 1, 0), "birch_slab[type=bottom]");
}

#[test]
fn a_block_placed_in_water_holds_it_and_leaves_it_when_broken() {
    let mut site = Site::looking(North);
    site.kit.fill(at(0, 0, 0), at(0, 0, 0), "water");
    site.put("oak_slab", 0, 0);
    site.expect(at(0, 0, 0), "oak_slab[waterlogged=true]");
    site.dig(at(0, 0, 0));
    site.expect(at(0, 0, 0), "water");
}

#[test]
fn doors_pair_up_open_as_a_whole_and_go_as_a_whole() {
    let mut site = Site::looking(North);
    (0..2).for_each(|x| site.put("oak_door", x, 0));
    assert!(site.open(at(1, 1, 0)));
    site.expect(at(0, 1, 0), "oak_door[half=upper,hinge=left]");
    site.expect(at(1, 0, 0), "oak_door[half=lower,hinge=right,open=true]");
    site.dig(at(0, 1, 0));
    site.expect(at(0, 0, 0), "air");
}

#[test]
fn a_bed_or_door_with_no_room_for_its_other_half_is_not_placed() {
    let mut site = Site::looking(East);
    site.put("red_bed", 0, 0);
    site.expect(at(1, 0, 0), "red_bed[facing=east,part=head]");
    let (cell_edge, top) = (at(31, -1, 0), BlockPos::new(0, 318, 0));
    site.kit.fill(top, top, "stone");
    for (item, on) in [("red_bed", at(-1, -1, 0)), ("red_bed", cell_edge), ("oak_door", top)] {
        assert!(!site.place(item, on, Up));
        site.expect(on.neighbor(Up), "air");
    }
}

#[test]
fn a_gate_swings_away_and_iron_does_not_open_by_hand() {
    let mut site = Site::looking(North);
    site.put("oak_fence_gate", 0, 0);
    site.put("iron_door", 5, 0);
    site.look(South);
    assert!(site.open(at(0, 0, 0)) && !site.open(at(5, 0, 0)));
    site.expect(at(0, 0, 0), "oak_fence_gate[facing=south,open=true]");
}

#[test]
fn fences_panes_and_walls_join_what_suits_them_and_let_go_of_what_is_broken() {
    let mut site = Site::looking(North);
    let row =
        ["stone", "oak_fence", "oak_fence_gate", "cobblestone_wall", "glass_pane", "oak_fence"];
    (0..).zip(row).for_each(|(x, item)| site.put(item, x, 0));
    site.expect(at(1, 0, 0), "oak_fence[east=true,west=true]");
    site.expect(at(2, 0, 0), "oak_fence_gate[in_wall=true]");
    site.expect(at(3, 0, 0), "cobblestone_wall[east=low,west=low,up=false]");
    site.expect(at(4, 0, 0), "glass_pane[west=true]");
    site.expect(at(5, 0, 0), "oak_fence");
    site.dig(at(2, 0, 0));
    site.expect(at(1, 0, 0), "oak_fence[west=true]");
    site.expect(at(3, 0, 0), "cobblestone_wall[east=low,up=true]");
}

#[test]
fn stairs_turn_corners() {
    let mut site = Site::looking(North);
    [0, 5].into_iter().for_each(|x| site.put("oak_stairs", x, 0));
    site.look(West);
    [(0, -1), (5, 1)].into_iter().for_each(|(x, z)| site.put("oak_stairs", x, z));
    site.expect(at(0, 0, 0), "oak_stairs[facing=north,shape=outer_left]");
    site.expect(at(5, 0, 0), "oak_stairs[facing=north,shape=inner_left]");
}
