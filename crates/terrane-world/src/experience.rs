//! Experience points, and the levels that they add up to.

/// A player's experience. No field is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Experience {
    /// The number above the bar.
    pub level: i32,
    /// Points towards the next level.
    pub points: i32,
    /// Points collected. Levels that were given or taken as such do not count.
    pub total: i32,
}

impl Experience {
    /// The points that fill the bar at this level.
    pub fn points_for_next_level(&self) -> i32 {
        let level = i128::from(self.level);
        saturate(points_to_reach(level + 1) - points_to_reach(level))
    }

    /// How full the bar is, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.points as f32 / self.points_for_next_level() as f32
    }

    /// Gives or takes points, and the levels that they make. Taking too many leaves nothing.
    pub fn add_points(&mut self, points: i32) {
        let all = points_to_reach(self.level.into()) + i128::from(self.points) + i128::from(points);
        if all < 0 {
            *self = Self::default();
            return;
        }
        let bits = (0..31).rev().map(|bit| 1 << bit);
        self.level = bits.fold(0, |level: i32, bit| {
            if points_to_reach((level | bit).into()) <= all { level | bit } else { level }
        });
        self.total = self.total.saturating_add(points).max(0);
        self.fill_bar(all - points_to_reach(self.level.into()));
    }

    /// Gives or takes levels, and keeps the bar as full as it was. Taking too many leaves nothing.
    pub fn add_levels(&mut self, levels: i32) {
        let before = i128::from(self.points_for_next_level());
        self.level = self.level.saturating_add(levels);
        if self.level < 0 {
            *self = Self::default();
            return;
        }
        let scaled = i128::from(self.points) * i128::from(self.points_for_next_level());
        self.fill_bar((scaled + before / 2) / before);
    }

    fn fill_bar(&mut self, points: i128) {
        self.points = saturate(points).min(self.points_for_next_level() - 1);
    }
}

/// Each level costs 2 points more than the last, then 5 from level 16 and 9 from level 31.
fn points_to_reach(level: i128) -> i128 {
    match level {
        ..=16 => level * level + 6 * level,
        17..=31 => (5 * level * level - 81 * level) / 2 + 360,
        _ => (9 * level * level - 325 * level) / 2 + 2220,
    }
}

fn saturate(points: i128) -> i32 {
    points.try_into().unwrap_or(i32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(level: i32, points: i32, total: i32) -> Experience {
        Experience { level, points, total }
    }

    #[test]
    fn levels_cost_what_they_do_in_the_game() {
        let costs = [0, 15, 16, 30, 31, 40].map(|level| at(level, 0, 0).points_for_next_level());
        assert_eq!(costs, [7, 37, 42, 112, 121, 202]);
    }

    #[test]
    fn points_add_up_the_same_singly_and_at_once() {
        let mut singly = Experience::default();
        for total in 1..=3000 {
            let mut at_once = Experience::default();
            singly.add_points(1);
            at_once.add_points(total);
            assert_eq!(singly, at_once);
            assert!(total != 1395 || singly == at(30, 0, 1395));
        }
    }

    #[test]
    fn changing_levels_keeps_the_bar_as_full() {
        let mut experience = at(30, 56, 9);
        experience.add_levels(10);
        assert_eq!((experience, experience.progress()), (at(40, 101, 9), 0.5));
    }

    #[test]
    fn extreme_amounts_saturate_or_leave_nothing() {
        let mut experience = Experience::default();
        experience.add_points(i32::MAX);
        assert_eq!((experience.level, experience.total), (21863, i32::MAX));
        experience.add_levels(i32::MAX);
        experience.add_points(i32::MAX);
        assert_eq!(experience, at(i32::MAX, i32::MAX - 1, i32::MAX));
        experience.add_levels(i32::MIN);
        assert_eq!(experience, Experience::default());
        experience.add_levels(3);
        experience.add_points(i32::MIN);
        assert_eq!(experience, Experience::default());
    }
}
