//! Reads `scoreboard.dat`. Since 1.21.5 the game leaves out every field that has its default.

use std::sync::Arc;

use terrane_data::nbt::Tag;
use terrane_data::{NamedColor, Nbt, Text};
use terrane_scoreboard::{
    CollisionRule, Criterion, DisplaySlot, MAX_NAME_BYTES, NumberFormat, RenderType, Score,
    Scoreboard, Visibility,
};
use terrane_sync::GlobalToken;

use crate::tally::{Tally, Topic};
use crate::upgrade::{self, excerpt, flag, list, names, since};

/// Puts all that `file`, the root compound, holds on an empty board. It is read an entry at a time,
/// since as one tree it would take over ten times its size.
pub(crate) fn fill(
    board: &Scoreboard,
    token: &GlobalToken,
    file: Tag<'_>,
    version_if_absent: i32,
    tally: &mut Tally,
) {
    let version = file.get("DataVersion").i32();
    let mut import = Import { board, token, version: version.unwrap_or(version_if_absent), tally };
    let data = file.get("data");
    if !data.exists() {
        return import.lose("the whole file, which has no data");
    }
    let data = data.fields();
    data.get("Objectives").items().for_each(|it| import.objective(&it.tree()));
    data.get("Teams").items().for_each(|it| import.team(&it.tree()));
    data.get("PlayerScores").items().for_each(|it| import.score(&it.tree()));
    data.get("DisplaySlots")
        .fields()
        .iter()
        .for_each(|(slot, it)| import.display(slot, &it.tree()));
    for (key, value) in data.iter() {
        let is_read = match key {
            "Objectives" | "Teams" | "PlayerScores" => value.items().next().is_some(),
            "DisplaySlots" => value.fields().iter().next().is_some(),
            _ => {
                import.lose(&format!("unknown data {}", excerpt(key)));
                continue;
            }
        };
        if !is_read && value.has_content() {
            import.lose(&format!("malformed {key}"));
        }
    }
}

struct Import<'a> {
    board: &'a Scoreboard,
    token: &'a GlobalToken,
    version: i32,
    tally: &'a mut Tally,
}

impl Import<'_> {
    fn objective(&mut self, saved: &Nbt) {
        let name = string(saved, "Name").unwrap_or_default();
        let wanted = string(saved, "CriteriaName").unwrap_or("dummy");
        let criterion = criterion(wanted);
        let title = self.text(saved, "DisplayName");
        let counted = criterion.unwrap_or(Criterion::Dummy);
        if self.board.add_objective(self.token, name, counted, title).is_err() {
            return self.lose("an objective without a name of its own");
        }
        if criterion.is_none() {
            self.lose(&format!("criterion {}, now dummy", excerpt(wanted)));
        }
        let render_type = self.choice(saved, "RenderType", |name| match name {
            "integer" => Some(RenderType::Integer),
            "hearts" => Some(RenderType::Hearts),
            _ => None,
        });
        let number_format = self.number_format(saved);
        let modified = self.board.modify_objective(self.token, name, |options| {
            options.render_type = render_type.unwrap_or(RenderType::Integer);
            options.auto_update = flag(saved.get("display_auto_update")).unwrap_or(false);
            options.number_format = number_format;
        });
        modified.expect("the objective was just added");
        self.count("objectives");
    }

    fn score(&mut self, saved: &Nbt) {
        let value = saved.get("Score").map_or(Some(0), |it| it.as_i64()?.try_into().ok());
        let (Some(holder), Some(objective), Some(value)) =
            (saved.get("Name").and_then(holder), string(saved, "Objective"), value)
        else {
            return self.lose("a malformed score");
        };
        let score = Score {
            value,
            enabled: !flag(saved.get("Locked")).unwrap_or(false),
            display_name: self.text(saved, "display"),
            number_format: self.number_format(saved),
        };
        match self.board.restore(holder, objective, score) {
            Ok(true) => self.count("scores"),
            Ok(false) => self.lose("a score that is given twice"),
            Err(_) => {
                self.lose(&format!("a score in the missing objective {}", excerpt(objective)))
            }
        }
    }

    fn team(&mut self, saved: &Nbt) {
        let name = string(saved, "Name").unwrap_or_default();
        let title = self.text(saved, "DisplayName");
        let Ok(team) = self.board.add_team(self.token, name, title) else {
            return self.lose("a team without a name of its own");
        };
        let mut options = team.options.clone();
        let color = |name: &str| match name {
            "reset" => Some(None),
            _ => NamedColor::from_name(name).map(Some),
        };
        options.color = self.choice(saved, "TeamColor", color).flatten();
        options.prefix = self.text(saved, "MemberNamePrefix").unwrap_or_default();
        options.suffix = self.text(saved, "MemberNameSuffix").unwrap_or_default();
        options.friendly_fire = flag(saved.get("AllowFriendlyFire")).unwrap_or(true);
        options.see_friendly_invisibles = flag(saved.get("SeeFriendlyInvisibles")).unwrap_or(true);
        let collisions = self.choice(saved, "CollisionRule", CollisionRule::from_name);
        options.collision_rule = collisions.unwrap_or(CollisionRule::Always);
        let mut visibility =
            |key| self.choice(saved, key, Visibility::from_name).unwrap_or(Visibility::Always);
        options.name_tag_visibility = visibility("NameTagVisibility");
        options.death_message_visibility = visibility("DeathMessageVisibility");
        let modified = self.board.modify_team(self.token, name, |old| *old = options);
        modified.expect("the team was just added");
        self.count("teams");

        for member in list(saved.get("Players")) {
            let Some(member) = holder(member) else {
                self.lose("a malformed team member");
                continue;
            };
            // As in the game, the last team to list a holder gets it.
            match self.board.team_of(member) {
                None => self.count("team members"),
                Some(_) => self.lose("a team member who is listed twice"),
            }
            self.board.join(member, name).expect("the team was just added");
        }
    }

    fn display(&mut self, key: &str, objective: &Nbt) {
        // Slots were numbered until 1.20.2.
        let slot = match key.strip_prefix("slot_") {
            Some(number) => number.parse().ok().and_then(|id| DisplaySlot::all().nth(id)),
            None => DisplaySlot::from_name(key),
        };
        match slot.zip(objective.as_str()) {
            Some((slot, name)) if self.board.set_display(self.token, slot, Some(name)).is_ok() => {
                self.count("display slots");
            }
            _ => self.lose(&format!("display slot {}", excerpt(key))),
        }
    }

    fn number_format(&mut self, owner: &Nbt) -> Option<NumberFormat> {
        let format = owner.get("format")?;
        Some(match (string(format, "type").map(names::short), format.get("value")) {
            (Some("blank"), _) => NumberFormat::Blank,
            (Some("styled"), _) => {
                NumberFormat::Styled(Arc::new(upgrade::style(format, self.tally)))
            }
            // Unlike the file's other text, this was never JSON.
            (Some("fixed"), Some(text)) => {
                NumberFormat::Fixed(upgrade::text(text, since::NBT_TEXT, self.tally))
            }
            _ => {
                self.lose("an unknown number format");
                return None;
            }
        })
    }

    fn text(&mut self, owner: &Nbt, key: &str) -> Option<Text> {
        Some(upgrade::text(owner.get(key)?, self.version, self.tally))
    }

    /// One of a few words. `None` stands for the default.
    fn choice<T>(&mut self, owner: &Nbt, key: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        let word = owner.get(key)?.as_str().unwrap_or_default();
        let found = find(word);
        if found.is_none() {
            self.lose(&format!("{key} {}, now the default", excerpt(word)));
        }
        found
    }

    fn count(&mut self, what: &str) {
        self.tally.add(Topic::Imported, what, 1);
    }

    fn lose(&mut self, what: &str) {
        self.tally.add(Topic::Scoreboard, what, 1);
    }
}

fn string<'a>(owner: &'a Nbt, key: &str) -> Option<&'a str> {
    owner.get(key)?.as_str()
}

/// A client disconnects over a longer name.
fn holder(name: &Nbt) -> Option<&str> {
    name.as_str().filter(|name| name.len() <= MAX_NAME_BYTES)
}

fn criterion(name: &str) -> Option<Criterion> {
    let Some((kind, subject)) = name.split_once(':') else { return Criterion::from_name(name) };
    let [kind, subject] = [kind, subject].map(|it| it.strip_prefix("minecraft.").unwrap_or(it));
    let subject = match (kind, subject) {
        ("custom", "play_one_minute") => "play_time",
        ("custom", _) => subject,
        ("mined", _) => names::block(subject),
        ("killed" | "killed_by", _) => names::entity(subject),
        _ => names::item(subject),
    };
    Criterion::from_name(&format!("{kind}:{subject}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use terrane_data::Style;
    use terrane_sync::{Gate, GlobalOwner};

    use super::*;
    use crate::upgrade::tests::{mutate, nbt};

    fn filled(file: &Nbt) -> (Scoreboard, Tally) {
        let (owner, mut tally) = (GlobalOwner::new(), Tally::default());
        let board = Scoreboard::new(&owner, Gate::new().into());
        let mut bytes = Vec::new();
        file.write(&mut bytes);
        bytes.splice(1..1, [0, 0]); // A file's root has a name.
        fill(&board, &owner.claim().unwrap(), terrane_data::nbt::root(&bytes), 4786, &mut tally);
        (board, tally)
    }

    fn old_file() -> Value {
        json!({ "DataVersion": 3700, "data": {
            "Objectives": [
                { "Name": "hp", "CriteriaName": "health", "DisplayName": "\"Life\"",
                  "RenderType": "hearts", "display_auto_update": 1,
                  "format": { "type": "minecraft:styled", "bold": 1 } },
                { "Name": "mown", "CriteriaName": "minecraft.mined:minecraft.grass" },
                { "Name": "mana", "CriteriaName": "mod:mana", "format": { "type": "blank" } },
                { "Name": "vote", "CriteriaName": "trigger" },
            ],
            "PlayerScores": [
                { "Name": "Alex", "Objective": "hp", "Score": 17, "Locked": 1, "display": "\"A\"",
                  "format": { "type": "minecraft:fixed", "value": "\"full\"" } },
                { "Name": "Alex", "Objective": "mana", "Score": -4, "Locked": 1 },
                { "Name": "Alex", "Objective": "vote", "Score": 0, "Locked": 0 },
                { "Name": "Alex", "Objective": "gone", "Score": 1 },
            ],
            "Teams": [{
                "Name": "red", "DisplayName": "\"Reds\"", "TeamColor": "red",
                "MemberNamePrefix": "\"<\"", "MemberNameSuffix": "{\"text\":\">\"}",
                "AllowFriendlyFire": 0, "SeeFriendlyInvisibles": 0, "CollisionRule": "pushOwnTeam",
                "NameTagVisibility": "never", "DeathMessageVisibility": "hideForOwnTeam",
                "Players": ["Alex", "Steve"],
            }],
            "DisplaySlots": { "slot_0": "hp", "slot_15": "mana", "below_name": "hp", "top": "hp" },
            "Sidebars": {},
        }})
    }

    #[test]
    fn objectives_come_with_their_options_scores_and_slots() {
        let (board, tally) = filled(&nbt(old_file()));
        let structure = board.structure();
        let options = &structure.objective("hp").unwrap().options;
        let bold = Style { bold: Some(true), ..Style::default() };
        assert_eq!(options.display_name, "Life".into());
        assert_eq!((options.render_type, options.auto_update), (RenderType::Hearts, true));
        assert_eq!(options.number_format, Some(NumberFormat::Styled(bold.into())));
        let mown = structure.objective("mown").unwrap().criterion;
        assert_eq!(mown.to_string(), "minecraft.mined:minecraft.short_grass");

        let number_format = Some(NumberFormat::Fixed("\"full\"".into()));
        let hp = Score { value: 17, enabled: false, display_name: Some("A".into()), number_format };
        assert_eq!(board.scores_in("hp").unwrap()["Alex"], hp);
        assert_eq!(board.get("Alex", "mana"), Ok(Some(-4)));
        assert_eq!(board.trigger_add("Alex", "vote", 2), Ok(2));

        let red = DisplaySlot::TeamSidebar(NamedColor::Red);
        let slots = [DisplaySlot::List, DisplaySlot::BelowName, red];
        assert_eq!(slots.map(|it| &*structure.displayed(it).unwrap().name), ["hp", "hp", "mana"]);

        let imported = ["objectives", "scores", "teams", "team members", "display slots"];
        assert_eq!(imported.map(|it| tally.count(Topic::Imported, it)), [4, 3, 1, 2, 3]);
        for lost in [
            "criterion mod:mana, now dummy",
            "a score in the missing objective gone",
            "display slot top",
            "unknown data Sidebars",
        ] {
            assert_eq!(tally.count(Topic::Scoreboard, lost), 1, "{lost}");
        }
    }

    #[test]
    fn teams_come_with_their_options_and_members() {
        let team = filled(&nbt(old_file())).0.team_of("Steve").unwrap();
        let options = &team.options;
        assert_eq!(team.decorate(options.display_name.clone()).to_string(), "<Reds>");
        assert_eq!(options.color, Some(NamedColor::Red));
        assert!(!options.friendly_fire && !options.see_friendly_invisibles);
        assert_eq!(options.collision_rule, CollisionRule::PushOwnTeam);
        assert_eq!(options.name_tag_visibility, Visibility::Never);
        assert_eq!(options.death_message_visibility, Visibility::HideForOwnTeam);
    }

    #[test]
    fn omitted_fields_have_their_defaults() {
        let (board, _) = filled(&nbt(json!({ "data": {
            "Objectives": [{ "Name": "coins", "DisplayName": "\"Coins\"" }],
            "PlayerScores": [{ "Name": "Alex", "Objective": "coins" }],
            "Teams": [{ "Name": "all", "Players": ["Alex"] }],
        }})));
        let (objective, score) = board.scores_of("Alex").remove(0);
        assert_eq!(objective.criterion, Criterion::Dummy);
        assert_eq!(objective.options.display_name, "\"Coins\"".into());
        assert_eq!((score.value, score.enabled), (0, true));
        let options = &board.team_of("Alex").unwrap().options;
        assert!(options.friendly_fire && options.see_friendly_invisibles);
        assert_eq!(options.display_name, "all".into());
    }

    #[test]
    fn a_mutated_file_gives_the_objectives_that_are_counted() {
        let random = &mut fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut file = nbt(old_file());
            mutate(&mut file, random);
            let (board, tally) = filled(&file);
            let objectives = board.structure().objectives().count() as u64;
            assert_eq!(tally.count(Topic::Imported, "objectives"), objectives);
        }
    }
}
