//! The sixteen dyes, and how they mix.

use crate::Item;

/// Its colours are `0xRRGGBB`.
pub(super) struct Dye {
    pub(super) color: &'static str,
    pub(super) on_leather: u32,
    pub(super) in_fireworks: u32,
}

pub(super) static DYES: [Dye; 16] = [
    Dye { color: "white", on_leather: 0xf9_fffe, in_fireworks: 0xf0_f0f0 },
    Dye { color: "orange", on_leather: 0xf9_801d, in_fireworks: 0xeb_8844 },
    Dye { color: "magenta", on_leather: 0xc7_4ebd, in_fireworks: 0xc3_54cd },
    Dye { color: "light_blue", on_leather: 0x3a_b3da, in_fireworks: 0x66_89d3 },
    Dye { color: "yellow", on_leather: 0xfe_d83d, in_fireworks: 0xde_cf2a },
    Dye { color: "lime", on_leather: 0x80_c71f, in_fireworks: 0x41_cd34 },
    Dye { color: "pink", on_leather: 0xf3_8baa, in_fireworks: 0xd8_8198 },
    Dye { color: "gray", on_leather: 0x47_4f52, in_fireworks: 0x43_4343 },
    Dye { color: "light_gray", on_leather: 0x9d_9d97, in_fireworks: 0xab_abab },
    Dye { color: "cyan", on_leather: 0x16_9c9c, in_fireworks: 0x28_7697 },
    Dye { color: "purple", on_leather: 0x89_32b8, in_fireworks: 0x7b_2fbe },
    Dye { color: "blue", on_leather: 0x3c_44aa, in_fireworks: 0x25_3192 },
    Dye { color: "brown", on_leather: 0x83_5432, in_fireworks: 0x51_301a },
    Dye { color: "green", on_leather: 0x5e_7c16, in_fireworks: 0x3b_511a },
    Dye { color: "red", on_leather: 0xb0_2e26, in_fireworks: 0xb3_312c },
    Dye { color: "black", on_leather: 0x1d_1d21, in_fireworks: 0x1e_1b1b },
];

pub(super) fn dye_of(item: Item) -> Option<&'static Dye> {
    let color = item.name().strip_suffix("_dye")?;
    DYES.iter().find(|dye| dye.color == color)
}

/// The mean of one colour or more, made as bright as they are on average.
pub(super) fn mix(colors: &[u32]) -> u32 {
    let channels = |color: &u32| [16, 8, 0].map(|shift| color >> shift & 0xff);
    let mean = |of: &dyn Fn([u32; 3]) -> u32| {
        colors.iter().map(channels).map(of).sum::<u32>() / colors.len() as u32
    };
    let means = [0, 1, 2].map(|channel| mean(&|it| it[channel]));
    let brightest = |[red, green, blue]: [u32; 3]| red.max(green).max(blue);
    let brightness = mean(&brightest);
    means
        .into_iter()
        .fold(0, |color, mean| (color << 8) | (mean * brightness / brightest(means).max(1)))
}
