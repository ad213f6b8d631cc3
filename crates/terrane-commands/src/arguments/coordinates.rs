//! Positions and angles: absolute, relative (`~`) and local (`^`).

use terrane_data::{Rotation, Text, Vec3};
use terrane_protocol::clientbound::Parser;
use terrane_world::BlockLocation;

use super::Argument;
use crate::feedback::{Failure, Result};
use crate::reader::Reader;
use crate::source::Source;

/// A position that may depend on where a command runs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Coordinates {
    World([Coordinate; 3]),
    /// Blocks to the left, up and forwards.
    Local([f64; 3]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Coordinate {
    value: f64,
    is_relative: bool,
}

/// A yaw and a pitch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Angles([Coordinate; 2]);

/// A point. A whole x or z means the middle of that block.
pub(crate) const fn point(name: &'static str) -> Argument<Coordinates> {
    Argument::new(name, Parser::Vec3, |reader, _| {
        Coordinates::read(reader, [Form::Centered, Form::Exact, Form::Centered])
    })
}

pub(crate) const fn block_position(name: &'static str) -> Argument<Coordinates> {
    Argument::new(name, Parser::BlockPos, |reader, _| Coordinates::read(reader, [Form::Whole; 3]))
}

/// A block's x and z.
pub(crate) const fn column(name: &'static str) -> Argument<Coordinates> {
    Argument::new(name, Parser::ColumnPos, |reader, _| {
        let incomplete = || tr!("argument.pos2d.incomplete");
        let [x, z] = spaced(reader, incomplete, |reader, _| Coordinate::read(reader, Form::Whole))?;
        Ok(Coordinates::World([x, Coordinate::HERE, z]))
    })
}

/// A point's x and z.
pub(crate) const fn flat_point(name: &'static str) -> Argument<Coordinates> {
    Argument::new(name, Parser::Vec2, |reader, _| {
        let incomplete = || tr!("argument.pos2d.incomplete");
        let [x, z] =
            spaced(reader, incomplete, |reader, _| Coordinate::read(reader, Form::Centered))?;
        Ok(Coordinates::World([x, Coordinate::HERE, z]))
    })
}

pub(crate) const fn angles(name: &'static str) -> Argument<Angles> {
    Argument::new(name, Parser::Rotation, |reader, _| {
        let incomplete = || tr!("argument.rotation.incomplete");
        spaced(reader, incomplete, |reader, _| Coordinate::read(reader, Form::Exact)).map(Angles)
    })
}

impl Source {
    /// The position that `coordinates` mean where this source is.
    pub fn locate(&self, coordinates: &Coordinates) -> Vec3 {
        coordinates.resolve(self.position, self.rotation)
    }

    /// The block of this source's world that `coordinates` mean.
    pub fn locate_block(&self, coordinates: &Coordinates) -> BlockLocation {
        BlockLocation::new(self.world, self.locate(coordinates).block())
    }
}

impl Coordinates {
    pub fn resolve(&self, origin: Vec3, rotation: Rotation) -> Vec3 {
        match *self {
            Self::World([x, y, z]) => {
                Vec3::new(x.resolve(origin.x), y.resolve(origin.y), z.resolve(origin.z))
            }
            Self::Local([left, up, forwards]) => {
                let (sin_yaw, cos_yaw) = sin_cos(rotation.yaw);
                let (sin_pitch, cos_pitch) = sin_cos(rotation.pitch);
                let level = Vec3::new(-sin_yaw, 0.0, cos_yaw);
                origin
                    + Vec3::new(cos_yaw, 0.0, sin_yaw) * left
                    + level * (forwards * cos_pitch + up * sin_pitch)
                    + Vec3::new(0.0, up * cos_pitch - forwards * sin_pitch, 0.0)
            }
        }
    }

    fn read(reader: &mut Reader<'_>, forms: [Form; 3]) -> Result<Self> {
        let (start, incomplete) = (reader.cursor, || tr!("argument.pos3d.incomplete"));
        if reader.peek() != Some('^') {
            let axis = |reader: &mut Reader<'_>, axis: usize| Coordinate::read(reader, forms[axis]);
            return spaced(reader, incomplete, axis).map(Self::World);
        }
        let local = spaced(reader, incomplete, |reader, _| match reader.take() {
            Some('^') => offset(reader),
            Some(_) => Err(Failure::at(start, tr!("argument.pos.mixed"))),
            None => Err(reader.fail(tr!("argument.pos.missing.double"))),
        });
        local.map(Self::Local)
    }
}

impl Angles {
    pub fn resolve(&self, base: Rotation) -> Rotation {
        let [yaw, pitch] = self.0;
        let yaw = (yaw.resolve(base.yaw.into()) + 180.0).rem_euclid(360.0) - 180.0;
        Rotation::new(yaw as f32, pitch.resolve(base.pitch.into()).clamp(-90.0, 90.0) as f32)
    }
}

/// How an absolute coordinate is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Whole,
    Exact,
    Centered,
}

impl Coordinate {
    const HERE: Self = Self { value: 0.0, is_relative: true };

    fn resolve(self, origin: f64) -> f64 {
        if self.is_relative { origin + self.value } else { self.value }
    }

    fn read(reader: &mut Reader<'_>, form: Form) -> Result<Self> {
        let start = reader.cursor;
        let value = match (reader.peek(), form) {
            (Some('^'), _) => return Err(reader.fail(tr!("argument.pos.mixed"))),
            (Some('~'), _) => {
                reader.take();
                return Ok(Self { value: offset(reader)?, is_relative: true });
            }
            (None, Form::Whole) => return Err(reader.fail(tr!("argument.pos.missing.int"))),
            (None, _) => return Err(reader.fail(tr!("argument.pos.missing.double"))),
            (_, Form::Whole) => reader.number::<i32>()?.into(),
            _ => reader.number::<f64>()?,
        };
        let centers = form == Form::Centered && !reader.since(start).contains('.');
        Ok(Self { value: if centers { value + 0.5 } else { value }, is_relative: false })
    }
}

/// Exact at right angles, so that `^ ^ ^1` does not fall a hair short of the next block.
fn sin_cos(degrees: f32) -> (f64, f64) {
    let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}

fn offset(reader: &mut Reader<'_>) -> Result<f64> {
    if reader.at_argument_end() { Ok(0.0) } else { reader.number() }
}

/// Reads `N` values with one space between each two.
fn spaced<T: Copy, const N: usize>(
    reader: &mut Reader<'_>,
    incomplete: fn() -> Text,
    read: impl Fn(&mut Reader<'_>, usize) -> Result<T>,
) -> Result<[T; N]> {
    let start = reader.cursor;
    let mut values = [read(reader, 0)?; N];
    for (index, value) in values.iter_mut().enumerate().skip(1) {
        if !reader.eat(" ") {
            return Err(Failure::at(start, incomplete()));
        }
        *value = read(reader, index)?;
    }
    Ok(values)
}
