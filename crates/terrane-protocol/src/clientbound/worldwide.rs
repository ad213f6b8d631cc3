//! The world border, boss bars and sounds.

use terrane_data::{BarColor, BarStyle, EntityId, SoundCategory, Text, Uuid, Vec3};

use super::{Clientbound, EntityStatus};
use crate::writer::Writer;

/// The whole of the world border. No edge is further than `limit` from the origin.
#[derive(Clone, Copy, Debug)]
pub struct BorderInit {
    pub center: BorderCenter,
    pub resize: BorderResize,
    pub limit: i32,
    pub warning_blocks: i32,
    pub warning_ticks: i32,
}

impl Clientbound for BorderInit {
    const ID: i32 = 0x2b;

    fn write_fields(&self, out: &mut Vec<u8>) {
        self.center.write_fields(out);
        self.resize.write_fields(out);
        out.var_int(self.limit).var_int(self.warning_blocks).var_int(self.warning_ticks);
    }
}

/// The middle of the border.
#[derive(Clone, Copy, Debug)]
pub struct BorderCenter {
    pub x: f64,
    pub z: f64,
}

impl Clientbound for BorderCenter {
    const ID: i32 = 0x58;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.f64(self.x).f64(self.z);
    }
}

/// Starts a steady change of the border's width, which the client carries on by itself.
#[derive(Clone, Copy, Debug)]
pub struct BorderResize {
    pub from: f64,
    pub to: f64,
    pub ticks: u32,
}

impl Clientbound for BorderResize {
    const ID: i32 = 0x59;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.f64(self.from).f64(self.to).var_long(self.ticks.into());
    }
}

/// Sets the border's width, and stops it.
#[derive(Clone, Copy, Debug)]
pub struct BorderSize(pub f64);

impl Clientbound for BorderSize {
    const ID: i32 = 0x5a;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.f64(self.0);
    }
}

/// The screen reddens this long before a shrinking border arrives.
#[derive(Clone, Copy, Debug)]
pub struct BorderWarningTicks(pub i32);

impl Clientbound for BorderWarningTicks {
    const ID: i32 = 0x5b;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.0);
    }
}

/// The screen reddens this near to the border.
#[derive(Clone, Copy, Debug)]
pub struct BorderWarningBlocks(pub i32);

impl Clientbound for BorderWarningBlocks {
    const ID: i32 = 0x5c;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.0);
    }
}

/// Changes a boss bar. Updating one that the client does not have disconnects it.
#[derive(Clone, Copy, Debug)]
pub struct BossEvent<'a> {
    pub bar: Uuid,
    pub change: BossChange<'a>,
}

/// What happens to a boss bar. Progress is from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub enum BossChange<'a> {
    Add { name: &'a Text, progress: f32, color: BarColor, style: BarStyle },
    Remove,
    Progress(f32),
    Name(&'a Text),
    Look(BarColor, BarStyle),
}

impl Clientbound for BossEvent<'_> {
    const ID: i32 = 0x09;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.uuid(self.bar);
        match self.change {
            BossChange::Add { name, progress, color, style } => {
                let dark_sky_music_and_fog = [false; 3];
                out.var_int(0).text(name).f32(progress);
                out.var_int(color as i32).var_int(style as i32).flags(&dark_sky_music_and_fog)
            }
            BossChange::Remove => out.var_int(1),
            BossChange::Progress(progress) => out.var_int(2).f32(progress),
            BossChange::Name(name) => out.var_int(3).text(name),
            BossChange::Look(color, style) => {
                out.var_int(4).var_int(color as i32).var_int(style as i32)
            }
        };
    }
}

/// Plays a sound. It carries 16 blocks, times `volume` if that is over 1.
///
/// `seed` picks among the sound's recordings.
#[derive(Clone, Copy, Debug)]
pub struct SoundEffect<'a> {
    pub sound: SoundRef<'a>,
    pub category: SoundCategory,
    pub position: Vec3,
    pub volume: f32,
    pub pitch: f32,
    pub seed: i64,
}

/// Which sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundRef<'a> {
    /// Its place in the registry, from 0.
    Id(i32),
    /// Any valid resource location, such as one from a resource pack.
    Name(&'a str),
}

impl Clientbound for SoundEffect<'_> {
    const ID: i32 = 0x75;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let has_fixed_range = false;
        match self.sound {
            SoundRef::Id(id) => out.var_int(id + 1),
            SoundRef::Name(name) => out.var_int(0).string(name).bool(has_fixed_range),
        };
        let Vec3 { x, y, z } = self.position * 8.0;
        out.var_int(self.category as i32).i32(x as i32).i32(y as i32).i32(z as i32);
        out.f32(self.volume).f32(self.pitch).i64(self.seed);
    }
}

/// Stops the sounds that match. `None` matches any.
#[derive(Clone, Copy, Debug)]
pub struct StopSound<'a> {
    pub category: Option<SoundCategory>,
    pub sound: Option<&'a str>,
}

impl Clientbound for StopSound<'_> {
    const ID: i32 = 0x77;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.flags(&[self.category.is_some(), self.sound.is_some()]);
        if let Some(category) = self.category {
            out.var_int(category as i32);
        }
        if let Some(sound) = self.sound {
            out.string(sound);
        }
    }
}

impl EntityStatus {
    /// Tells a player whether the debug screen hides coordinates.
    pub fn reduced_debug_info(entity: EntityId, is_reduced: bool) -> Self {
        Self { entity, status: if is_reduced { 22 } else { 23 } }
    }
}
