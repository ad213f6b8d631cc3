//! The players, or the other entities, of one cell: side by side in memory, with generational keys
//! and an index by place.
//!
//! Invariant: an entity that is in the store is listed in the square of its position, except between
//! a [`Batch`] that has moved it and the [`follow`](EntityStore::follow) that comes after it.

use slotmap::SlotMap;
use terrane_data::{BlockPos, CollisionBox, Vec3};

use super::other::Entity;
use super::player::Player;

/// A square of the index is 8×8 blocks, so a cell has 8×8 of them.
const SQUARE_SHIFT: i32 = 3;
const SQUARES_PER_SIDE: i32 = 8;

/// A capture reads this many entities before it writes them, so that their cache misses overlap.
const READ_AHEAD: usize = 16;

slotmap::new_key_type! {
    /// Names an entity within one store. Once the entity has left, the key finds nothing, even if
    /// another has taken its place.
    pub struct EntityKey;
}

/// What the store needs to know of an entity.
pub trait Bodied {
    fn position(&self) -> Vec3;
    fn width(&self) -> f64;

    /// Whether the next capture must look at the entity.
    fn needs_capture(&self) -> bool {
        true
    }
}

pub struct EntityStore<T> {
    indexes: SlotMap<EntityKey, usize>,
    entries: Vec<Entry>,
    /// `None` stands for an entity that is lent out.
    values: Vec<Option<T>>,
    /// For each entity, whether the next capture must look at it. A capture that read every entity
    /// to find the few that changed would spend most of its time on cache misses.
    touched: Vec<bool>,
    /// The indexes of the entities in each square. It is empty until the first entity comes.
    squares: Vec<Vec<u32>>,
    /// How far a body can reach out of its square.
    overhang: f64,
}

#[derive(Clone, Copy)]
struct Entry {
    key: EntityKey,
    square: Square,
    place_in_square: u32,
}

#[derive(Clone, Copy, PartialEq)]
struct Square([i32; 2]);

/// An entity that a [`Batch`] has left unfinished, and the square that it is in now.
#[derive(Clone, Copy)]
pub struct Moved {
    pub key: EntityKey,
    square: Square,
}

/// Some neighbouring entities of a store, for one thread of a parallel phase.
pub struct Batch<'a, T> {
    entries: &'a [Entry],
    values: &'a mut [Option<T>],
    touched: &'a mut [bool],
}

impl<T> Default for EntityStore<T> {
    fn default() -> Self {
        Self {
            indexes: SlotMap::default(),
            entries: Vec::new(),
            values: Vec::new(),
            touched: Vec::new(),
            squares: Vec::new(),
            overhang: 0.0,
        }
    }
}

impl<T: Bodied> EntityStore<T> {
    /// This counts those that are lent out too.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The entity's place in the order of [`iter`](Self::iter). Adding one appends it, and removing
    /// one moves the last into its place, so a caller can keep a list in step.
    pub fn index_of(&self, key: EntityKey) -> Option<usize> {
        self.indexes.get(key).copied()
    }

    pub fn get(&self, key: EntityKey) -> Option<&T> {
        self.values[self.index_of(key)?].as_ref()
    }

    /// The caller must not move the entity.
    pub fn get_mut(&mut self, key: EntityKey) -> Option<&mut T> {
        let index = self.index_of(key)?;
        self.touched[index] = true;
        self.values[index].as_mut()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (EntityKey, &T)> {
        let all = self.entries.iter().zip(&self.values);
        all.filter_map(|(entry, value)| Some((entry.key, value.as_ref()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.iter().flatten()
    }

    /// The caller must change nothing that is saved.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().flatten()
    }

    /// The entities whose bodies may reach into `area`, and few others.
    pub fn near(&self, area: CollisionBox) -> impl Iterator<Item = (EntityKey, &T)> {
        let [min, max] = area.grown(self.overhang, 0.0).corners().map(|it| Square::of(it.corner()));
        // All entities are in one cell, so any of them tells where the index begins.
        let corner = self.entries.first().map(|entry| entry.square.corner_of_cell());
        let range = move |axis: usize| match corner {
            Some(corner) => {
                min.0[axis].max(corner[axis])
                    ..(max.0[axis] + 1).min(corner[axis] + SQUARES_PER_SIDE)
            }
            None => 0..0,
        };
        let squares = range(1).flat_map(move |z| range(0).map(move |x| Square([x, z])));
        squares.flat_map(|square| &self.squares[square.slot()]).filter_map(|&index| {
            let index = index as usize;
            Some((self.entries[index].key, self.values[index].as_ref()?))
        })
    }

    pub fn insert(&mut self, value: T) -> EntityKey {
        self.squares.resize_with((SQUARES_PER_SIDE * SQUARES_PER_SIDE) as usize, Vec::new);
        self.overhang = self.overhang.max(value.width() / 2.0);
        let index = self.values.len();
        let key = self.indexes.insert(index);
        let square = Square::of(value.position());
        let place_in_square = self.enter_square(square, index);
        self.entries.push(Entry { key, square, place_in_square });
        self.values.push(Some(value));
        self.touched.push(true);
        key
    }

    /// Takes the entity out and keeps its place, until [`put_back`](Self::put_back) or
    /// [`release`](Self::release). The result is `None` if it has left, or is lent out already.
    pub fn lend(&mut self, key: EntityKey) -> Option<T> {
        let index = self.index_of(key)?;
        self.values[index].take()
    }

    /// The entity must still be in this cell.
    pub fn put_back(&mut self, key: EntityKey, value: T) {
        let index = self.indexes[key];
        self.touched[index] |= value.needs_capture();
        self.move_to_square(index, Square::of(value.position()));
        self.values[index] = Some(value);
    }

    /// Gives up the place of an entity that is lent out.
    pub fn release(&mut self, key: EntityKey) {
        let index = self.indexes.remove(key).expect("the entity is lent out");
        self.leave_square(index);
        self.entries.swap_remove(index);
        self.touched.swap_remove(index);
        let lent = self.values.swap_remove(index);
        debug_assert!(lent.is_none());
        if let Some(moved) = self.entries.get(index) {
            self.indexes[moved.key] = index;
            self.squares[moved.square.slot()][moved.place_in_square as usize] = index as u32;
        }
    }

    /// Lists an entity in the square that it has moved to. If that is in another cell the result is
    /// false, and the caller must take the entity there.
    pub fn follow(&mut self, Moved { key, square }: Moved) -> bool {
        let index = self.indexes[key];
        let is_here = square.corner_of_cell() == self.entries[index].square.corner_of_cell();
        if is_here {
            self.move_to_square(index, square);
        }
        is_here
    }

    pub fn batches(&mut self, size: usize) -> impl Iterator<Item = Batch<'_, T>> {
        let parts = self.entries.chunks(size).zip(self.values.chunks_mut(size));
        let parts = parts.zip(self.touched.chunks_mut(size));
        parts.map(|((entries, values), touched)| Batch { entries, values, touched })
    }

    /// Shows `visit` each entity that may have changed. It says whether to show it again next time.
    pub fn visit_touched(&mut self, mut visit: impl FnMut(&mut T) -> bool) {
        let groups = self.touched.chunks_mut(READ_AHEAD).zip(self.values.chunks_mut(READ_AHEAD));
        for (touched, values) in groups {
            for (_, value) in touched.iter().zip(&*values).filter(|(touched, _)| **touched) {
                std::hint::black_box(
                    value.as_ref().map(|it| (it.position().x, it.needs_capture())),
                );
            }
            for (touched, value) in touched.iter_mut().zip(values) {
                if *touched && let Some(value) = value {
                    *touched = visit(value);
                }
            }
        }
    }

    pub fn touch_all(&mut self) {
        self.touched.fill(true);
    }

    fn move_to_square(&mut self, index: usize, square: Square) {
        if square != self.entries[index].square {
            self.leave_square(index);
            let place_in_square = self.enter_square(square, index);
            self.entries[index] = Entry { square, place_in_square, ..self.entries[index] };
        }
    }

    fn enter_square(&mut self, square: Square, index: usize) -> u32 {
        let members = &mut self.squares[square.slot()];
        members.push(index as u32);
        members.len() as u32 - 1
    }

    fn leave_square(&mut self, index: usize) {
        let Entry { square, place_in_square, .. } = self.entries[index];
        let members = &mut self.squares[square.slot()];
        members.swap_remove(place_in_square as usize);
        if let Some(&moved) = members.get(place_in_square as usize) {
            self.entries[moved as usize].place_in_square = place_in_square;
        }
    }
}

impl Batch<'_, Entity> {
    pub fn first(&self) -> Option<&Entity> {
        self.values.first()?.as_ref()
    }

    /// Runs `step` on each entity, and appends to `unfinished` those for which it returns something
    /// or that have left their square. The caller must [`follow`](EntityStore::follow) those.
    #[inline]
    pub fn run<R>(
        &mut self,
        unfinished: &mut Vec<(Moved, Option<R>)>,
        mut step: impl FnMut(&mut Entity) -> Option<R>,
    ) {
        let all = self.entries.iter().zip(&mut *self.values).zip(&mut *self.touched);
        for ((entry, value), touched) in all {
            let Some(entity) = value else { continue };
            let from = entity.position();
            let result = step(entity);
            let has_changed = entity.state.has_changed();
            *touched |= has_changed;
            let to = entity.position();
            let has_moved = has_changed && (to.x != from.x || to.z != from.z);
            if result.is_some() || (has_moved && Square::of(to) != Square::of(from)) {
                unfinished.push((Moved { key: entry.key, square: Square::of(to) }, result));
            }
        }
    }
}

impl Batch<'_, Box<Player>> {
    /// The same for players, whom every capture looks at.
    #[inline]
    pub fn run<R>(
        &mut self,
        unfinished: &mut Vec<(Moved, Option<R>)>,
        mut step: impl FnMut(&mut Player) -> Option<R>,
    ) {
        self.touched.fill(true);
        for (entry, value) in self.entries.iter().zip(&mut *self.values) {
            let player = value.as_mut().expect("no step has a player in hand");
            let result = step(player);
            let square = Square::of(player.position());
            if result.is_some() || square != entry.square {
                unfinished.push((Moved { key: entry.key, square }, result));
            }
        }
    }
}

impl Square {
    #[inline]
    fn of(point: Vec3) -> Self {
        Self([BlockPos::floor(point.x) >> SQUARE_SHIFT, BlockPos::floor(point.z) >> SQUARE_SHIFT])
    }

    fn corner_of_cell(self) -> [i32; 2] {
        self.0.map(|along| along & !(SQUARES_PER_SIDE - 1))
    }

    /// Its place among the squares of its cell.
    #[inline]
    fn slot(self) -> usize {
        let [x, z] = self.0.map(|along| along & (SQUARES_PER_SIDE - 1));
        (z * SQUARES_PER_SIDE + x) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Dot(Vec3);

    impl Bodied for Dot {
        fn position(&self) -> Vec3 {
            self.0
        }

        fn width(&self) -> f64 {
            2.0
        }
    }

    /// A point in the cell whose corner is at x=-64 and z=128.
    fn point(random: &mut fastrand::Rng) -> Vec3 {
        Vec3::new(random.f64() * 64.0 - 64.0, 0.0, random.f64() * 64.0 + 128.0)
    }

    #[test]
    fn the_index_finds_what_a_scan_does_and_old_keys_find_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut store = EntityStore::default();
        let (mut keys, mut stale) = (Vec::new(), Vec::new());
        for _ in 0..3000 {
            match random.u8(..4) {
                0 if !keys.is_empty() => {
                    let key = keys.swap_remove(random.usize(..keys.len()));
                    store.lend(key).unwrap();
                    store.release(key);
                    stale.push(key);
                }
                1 if !keys.is_empty() => {
                    let key = keys[random.usize(..keys.len())];
                    store.lend(key).unwrap();
                    assert!(store.lend(key).is_none());
                    store.put_back(key, Dot(point(&mut random)));
                }
                _ => keys.push(store.insert(Dot(point(&mut random)))),
            }
            let area = CollisionBox::of_body(point(&mut random), 6.0, 1.0);
            let overlaps = |(key, dot): (EntityKey, &Dot)| {
                CollisionBox::of_body(dot.0, 2.0, 1.0).overlaps(&area).then_some(key)
            };
            let found: std::collections::BTreeSet<_> =
                store.near(area).filter_map(overlaps).collect();
            assert_eq!(found, store.iter().filter_map(overlaps).collect());
            assert!(store.len() < 200 || store.near(area).count() < store.len() / 4);
        }
        assert!(stale.iter().all(|&key| store.get(key).is_none()));
        assert!(keys.iter().all(|&key| store.get(key).is_some()));
    }
}
