//! Particles, and what each kind must be told.

use crate::stack::PARTICLE_NAMES;
use crate::{BlockState, Item, Vec3, names};

/// One burst has at most this many. More would stall a client.
const MAX_COUNT: u32 = 10_000;
const OPAQUE: u32 = 0xff00_0000;

/// A kind of particle, with what that kind needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    /// The protocol id of its kind.
    pub id: i32,
    /// What follows the id.
    pub data: ParticleData,
}

/// Colours are `0xAARRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ParticleData {
    None,
    Block(BlockState),
    Item(Item),
    Color(u32),
    /// A colour, and a size or a strength.
    Dust(u32, f32),
    FadingDust(u32, u32, f32),
    Number(f32),
    Delay(i32),
}

/// What a caller says of a particle. Each kind takes only some of it. Colours are `0xRRGGBB`.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct ParticleLook {
    pub block: Option<BlockState>,
    pub item: Option<Item>,
    pub color: Option<u32>,
    pub to_color: Option<u32>,
    pub size: Option<f32>,
}

/// A burst of particles around a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Particles {
    pub particle: Particle,
    pub position: Vec3,
    /// With 0 there is one, which flies along `spread`.
    pub count: u32,
    /// The standard deviation of their places, in blocks.
    pub spread: [f32; 3],
    pub speed: f32,
}

impl Particle {
    /// The error names what the kind lacks, or has no use for.
    pub fn new(name: &str, mut look: ParticleLook) -> Result<Self, String> {
        let name = names::without_namespace(name);
        let id = PARTICLE_NAMES.iter().position(|&known| known == name);
        let id = id.ok_or_else(|| format!("there is no particle {name:?}"))? as i32;
        if look.size.is_some_and(|size| !(0.01..=4.0).contains(&size)) {
            return Err("a particle's size is from 0.01 to 4".into());
        }
        let needs = |what: &str| format!("the particle {name} needs `{what}`");
        let color = |given: &mut Option<u32>, what| {
            given.take().map(|it| it | OPAQUE).ok_or_else(|| needs(what))
        };
        let data = match name {
            "block" | "block_marker" | "block_crumble" | "dust_pillar" | "falling_dust" => {
                ParticleData::Block(look.block.take().ok_or_else(|| needs("block"))?)
            }
            "item" => ParticleData::Item(
                look.item.take().filter(|&it| it != Item::AIR).ok_or_else(|| needs("item"))?,
            ),
            "entity_effect" | "flash" | "tinted_leaves" => {
                ParticleData::Color(color(&mut look.color, "color")?)
            }
            "dust" => ParticleData::Dust(
                color(&mut look.color, "color")?,
                look.size.take().unwrap_or(1.0),
            ),
            "effect" | "instant_effect" => {
                ParticleData::Dust(color(&mut look.color, "color")?, 1.0)
            }
            "dust_color_transition" => ParticleData::FadingDust(
                color(&mut look.color, "color")?,
                color(&mut look.to_color, "to_color")?,
                look.size.take().unwrap_or(1.0),
            ),
            "dragon_breath" => ParticleData::Number(1.0),
            "sculk_charge" => ParticleData::Number(0.0),
            "shriek" => ParticleData::Delay(0),
            "trail" | "vibration" => {
                return Err(format!(
                    "the particle {name} needs a destination, which cannot be given"
                ));
            }
            _ => ParticleData::None,
        };
        match look.first_given() {
            Some(unused) => Err(format!("the particle {name} takes no `{unused}`")),
            None => Ok(Self { id, data }),
        }
    }
}

impl ParticleLook {
    fn first_given(&self) -> Option<&'static str> {
        let fields = [
            ("block", self.block.is_some()),
            ("item", self.item.is_some()),
            ("color", self.color.is_some()),
            ("to_color", self.to_color.is_some()),
            ("size", self.size.is_some()),
        ];
        fields.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name)
    }
}

impl Particles {
    /// Whether a client can show it.
    pub fn check(&self) -> Result<(), String> {
        if self.count > MAX_COUNT {
            Err(format!("a burst has {MAX_COUNT} particles at most"))
        } else if !(self.speed.is_finite() && self.spread.iter().all(|it| it.is_finite())) {
            Err("the spread and speed of particles must be finite numbers".into())
        } else {
            Ok(())
        }
    }
}
