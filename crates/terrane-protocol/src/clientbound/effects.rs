//! Status effects and particles.

use terrane_data::{EntityId, ParticleData, Particles, StatusEffect};

use super::Clientbound;
use crate::writer::Writer;

/// Gives a living entity an effect, in the place of any of that kind.
#[derive(Clone, Copy, Debug)]
pub struct AddEffect {
    pub entity: EntityId,
    pub effect: StatusEffect,
    /// One less than its level.
    pub amplifier: u8,
    /// With `None` it never ends.
    pub ticks: Option<u32>,
    pub shows_icon: bool,
}

impl Clientbound for AddEffect {
    const ID: i32 = 0x84;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).var_int(self.effect.id()).var_int(self.amplifier.into());
        out.var_int(self.ticks.map_or(-1, |ticks| ticks.try_into().unwrap_or(i32::MAX)));
        out.flags(&[false, false, self.shows_icon]);
    }
}

/// Ends an effect.
#[derive(Clone, Copy, Debug)]
pub struct RemoveEffect {
    pub entity: EntityId,
    pub effect: StatusEffect,
}

impl Clientbound for RemoveEffect {
    const ID: i32 = 0x4e;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0).var_int(self.effect.id());
    }
}

/// Shows particles to a client that is within 32 blocks of them.
#[derive(Clone, Copy, Debug)]
pub struct ShowParticles<'a>(pub &'a Particles);

impl Clientbound for ShowParticles<'_> {
    const ID: i32 = 0x2f;

    fn write_fields(&self, out: &mut Vec<u8>) {
        let Particles { particle, position, count, spread: [x, y, z], speed } = *self.0;
        let (carries_far, ignores_settings) = (false, false);
        out.bool(carries_far).bool(ignores_settings).vec3(position).f32(x).f32(y).f32(z);
        out.f32(speed).i32(count as i32).var_int(particle.id);
        match particle.data {
            ParticleData::None => out,
            ParticleData::Block(state) => out.var_int(state.id().into()),
            // One item, with no components gained or lost.
            ParticleData::Item(item) => out.var_int(item.id()).raw(&[1, 0, 0]),
            ParticleData::Color(color) => out.i32(color as i32),
            ParticleData::Dust(color, size) => out.i32(color as i32).f32(size),
            ParticleData::FadingDust(from, to, size) => {
                out.i32(from as i32).i32(to as i32).f32(size)
            }
            ParticleData::Number(number) => out.f32(number),
            ParticleData::Delay(ticks) => out.var_int(ticks),
        };
    }
}
