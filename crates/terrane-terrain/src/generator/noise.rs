//! The chance that generators draw on. It is part of their frozen output.

use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};

/// Smooth values from -1 to 1 across the map.
pub(super) struct Noise(FastNoiseLite);

impl Noise {
    /// Noises of one seed differ if their `salt` does.
    pub(super) fn new(seed: i64, salt: u64, frequency: f32, octaves: i32) -> Self {
        let mut noise = FastNoiseLite::with_seed((scramble(seed as u64 ^ salt) >> 34) as i32);
        noise.set_noise_type(Some(NoiseType::OpenSimplex2));
        noise.set_fractal_type(Some(FractalType::FBm));
        noise.set_fractal_octaves(Some(octaves));
        noise.set_frequency(Some(frequency));
        Self(noise)
    }

    pub(super) fn at(&self, x: i32, z: i32) -> f32 {
        self.0.get_noise_2d(f64::from(x), f64::from(z))
    }
}

/// SplitMix64's output function. It is here, not from a crate, so that it can never change.
pub(super) fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
