//! Random operations against a single-threaded model, with clients, saves and restarts.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use terrane_data::{NamedColor, Style, Text};
use terrane_scoreboard::Criterion::{DeathCount, Dummy, Health, Trigger};
use terrane_scoreboard::*;
use terrane_store::sim::SimDisk;

use super::client::Client;
use super::{World, open};

const OBJECTIVES: [&str; 3] = ["x", "y", "z"];
const TEAMS: [&str; 3] = ["red", "blue", "x"];
/// The last two have one CRC-32, so they share a page.
const HOLDERS: [&str; 7] = ["Alex", "#tmp", "§r", "", "$x", "plumless", "buckeroo"];
const CRITERIA: [Criterion; 5] = [Dummy, Dummy, Trigger, Health, DeathCount];

#[test]
fn the_board_its_clients_and_its_saves_follow_a_simple_model() {
    for seed in 0..40 {
        println!("seed {seed}");
        let (mut rng, disk) = (Rng::with_seed(seed), SimDisk::default());
        let (mut world, mut store) = (World::new(), open(&disk));
        let (mut model, mut saved, mut frozen) = (Model::default(), Model::default(), None);
        let mut client = Client::default();
        for _ in 0..2000 {
            match rng.u8(..200) {
                0..10 => {
                    client.apply(world.board.changes(&world.token));
                    assert_eq!(client, Client::expected(&world.board));
                }
                10..15 => assert_eq!(Client::from(world.board.client_state(&world.token)), client),
                15..20 => frozen = Some((world.cut(), model.clone())),
                20..25 => {
                    if let Some((epoch, model)) = frozen.take() {
                        world.commit(&store, epoch);
                        saved = model;
                    }
                }
                25 => {
                    drop(store);
                    store = open(&disk);
                    world = World::loaded(&store);
                    (model, frozen, client) = (saved.clone(), None, Client::default());
                }
                26..60 => model.edit_structure(&world, &mut rng),
                60..90 => model.edit_members(&world.board, &mut rng),
                _ => model.edit_scores(&world.board, &mut rng),
            }
            assert_eq!(Model::read(&world.board), model);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    objectives: BTreeMap<Name, (Criterion, ObjectiveOptions)>,
    slots: BTreeMap<DisplaySlot, Name>,
    /// By holder and objective.
    scores: BTreeMap<(Name, Name), Score>,
    teams: BTreeMap<Name, TeamOptions>,
    members: BTreeMap<Name, Name>,
}

impl Model {
    /// Also checks that the board's different reads agree.
    fn read(board: &Scoreboard) -> Self {
        let (mut model, structure) = (Self::default(), board.structure());
        for it in structure.objectives() {
            model.objectives.insert(it.name.clone(), (it.criterion, it.options.clone()));
        }
        for slot in DisplaySlot::all() {
            model.slots.extend(structure.displayed(slot).map(|it| (slot, it.name.clone())));
        }
        for team in structure.teams() {
            model.teams.insert(team.name.clone(), team.options.clone());
            for holder in board.membership().members(&team.name) {
                assert_eq!(model.members.insert(holder.clone(), team.name.clone()), None);
            }
        }
        for holder in HOLDERS {
            assert_eq!(
                board.team_of(holder).as_ref().map(|it| &it.name),
                model.members.get(holder)
            );
            for (objective, score) in board.scores_of(holder) {
                assert_eq!(board.get(holder, &objective.name), Ok(Some(score.value)));
                model.scores.insert((holder.into(), objective.name.clone()), score);
            }
        }
        let holders: BTreeSet<_> = model.scores.keys().map(|(holder, _)| holder).collect();
        assert!(board.holders().iter().eq(holders));
        model
    }

    fn edit_structure(&mut self, World { board, token, .. }: &World, rng: &mut Rng) {
        let (name, team) = (pick(rng, OBJECTIVES), pick(rng, TEAMS));
        match rng.u8(..16) {
            0..3 => {
                let criterion = pick(rng, CRITERIA);
                let added = board.add_objective(token, name, criterion, text(rng));
                if self.objectives.contains_key(name) {
                    return assert_eq!(added, Err(Error::DuplicateObjective(name.into())));
                }
                self.objectives.insert(name.into(), (criterion, added.unwrap().options.clone()));
            }
            3 => {
                assert_eq!(
                    board.remove_objective(token, name).map(drop),
                    self.find(name).map(drop)
                );
                self.objectives.remove(name);
                self.slots.retain(|_, shown| **shown != *name);
                self.scores.retain(|(_, objective), _| **objective != *name);
            }
            4..6 => {
                let options = ObjectiveOptions {
                    display_name: text(rng).unwrap_or_default(),
                    render_type: pick(rng, [RenderType::Integer, RenderType::Hearts]),
                    auto_update: rng.bool(),
                    number_format: format(rng),
                };
                let expected = self.find(name).map(|_| self.objectives[name].1 != options);
                assert_eq!(
                    board.modify_objective(token, name, |it| *it = options.clone()),
                    expected
                );
                self.objectives.entry(name.into()).and_modify(|it| it.1 = options);
            }
            6..10 => {
                let slot = DisplaySlot::all().nth(pick(rng, [0, 1, 18])).unwrap();
                let shown = (rng.u8(..3) > 0).then_some(name);
                let expected = match shown {
                    Some(name) => (self.find(name))
                        .map(|_| self.slots.insert(slot, name.into()).as_deref() != Some(name)),
                    None => Ok(self.slots.remove(&slot).is_some()),
                };
                assert_eq!(board.set_display(token, slot, shown), expected);
            }
            10..13 => {
                let added = board.add_team(token, team, text(rng));
                if self.teams.contains_key(team) {
                    return assert_eq!(added, Err(Error::DuplicateTeam(team.into())));
                }
                self.teams.insert(team.into(), added.unwrap().options.clone());
            }
            13 => {
                assert_eq!(board.remove_team(token, team).map(drop), self.find_team(team));
                self.teams.remove(team);
                self.members.retain(|_, on| **on != *team);
            }
            _ => {
                let expected = self.find_team(team).map(|()| {
                    let options = self.teams.get_mut(team).unwrap();
                    let before = options.clone();
                    edit_team(options, &mut rng.clone());
                    before != *options
                });
                assert_eq!(board.modify_team(token, team, |it| edit_team(it, rng)), expected);
            }
        }
    }

    fn edit_members(&mut self, board: &Scoreboard, rng: &mut Rng) {
        let (holder, team) = (pick(rng, HOLDERS), pick(rng, TEAMS));
        match rng.u8(..10) {
            0 => {
                let expected = (self.find_team(team))
                    .map(|()| self.members.extract_if(.., |_, on| **on == *team).count());
                assert_eq!(board.empty_team(team), expected);
            }
            1 => {
                board.forget(holder);
                self.members.remove(holder);
                self.scores.retain(|(of, _), _| **of != *holder);
            }
            2..4 => assert_eq!(board.leave(holder), self.members.remove(holder)),
            _ => {
                let expected = self.find_team(team).map(|()| {
                    self.members.insert(holder.into(), team.into()).as_deref() != Some(team)
                });
                assert_eq!(board.join(holder, team), expected);
            }
        }
    }

    fn edit_scores(&mut self, board: &Scoreboard, rng: &mut Rng) {
        let (name, of, shown) = (pick(rng, HOLDERS), pick(rng, OBJECTIVES), text(rng));
        let holder = Holder { name, display_name: shown.as_ref() };
        let n = pick(rng, [0, 1, 2, -1, -7, i32::MIN, i32::MAX]);
        let key = (name.into(), of.into());
        let found = self.scores.get(&key).map(|score| score.value);
        let (old, writable) = (found.unwrap_or(0), self.writable(of));
        match rng.u8(..14) {
            0 => {
                let expected = writable.map(|()| _ = self.assign(holder, of, n));
                assert_eq!(board.set(holder, of, n), expected);
            }
            1 => {
                let expected = writable.map(|()| self.assign(holder, of, old.wrapping_add(n)));
                assert_eq!(board.add(holder, of, n), expected);
            }
            2 => {
                let expected = writable.and_then(|()| match i64::from(old) + i64::from(n) {
                    result @ -1..=2 => Ok(self.assign(holder, of, result as i32)),
                    result => Err(Error::OutOfBounds { result, min: -1, max: 2 }),
                });
                assert_eq!(board.add_bounded(holder, of, n, -1..=2), expected);
            }
            3 => {
                let guess = pick(rng, [found, None, Some(0)]);
                let expected = writable.and_then(|()| match guess == found {
                    true => Ok(self.assign(holder, of, n)),
                    false => Err(Error::Mismatch { found }),
                });
                assert_eq!(board.compare_and_set(holder, of, guess, n), expected.map(drop));
            }
            4 => {
                let expected = self.find(of).map(|_| self.scores.remove(&key).is_some());
                assert_eq!(board.reset(name, of), expected);
            }
            5 => {
                let expected = self.scores.extract_if(.., |(who, _), _| **who == *name).count();
                assert_eq!(board.reset_all(name), expected);
            }
            6 => {
                let expected = (self.trigger(of))
                    .map(|()| !std::mem::replace(&mut self.score(name, of).enabled, true));
                assert_eq!(board.enable_trigger(name, of), expected);
            }
            7 => {
                let expected = self.trigger(of).and_then(|()| {
                    let score = self.scores.get_mut(&key).filter(|score| score.enabled);
                    score.ok_or(Error::TriggerLocked(of.into()))?.enabled = false;
                    Ok(self.assign(holder, of, n))
                });
                match rng.bool() {
                    true => assert_eq!(board.trigger_set(holder, of, n), expected),
                    false => {
                        assert_eq!(board.trigger_add(holder, of, n.wrapping_sub(old)), expected)
                    }
                }
            }
            8 => {
                let result = board.set_display_name(name, of, shown.clone());
                assert_eq!(
                    result,
                    self.find(of).map(|_| self.score(name, of).display_name = shown)
                );
            }
            9 => {
                let to = format(rng);
                let result = board.set_number_format(name, of, to.clone());
                assert_eq!(result, self.find(of).map(|_| self.score(name, of).number_format = to));
            }
            10 => {
                let (criterion, adds) = pick(rng, [(Health, false), (DeathCount, true)]);
                match adds {
                    true => board.game_add(holder, criterion, n),
                    false => board.game_set(holder, criterion, n),
                }
                for of in OBJECTIVES {
                    if self.find(of) == Ok(criterion) {
                        let base = if adds { self.score(name, of).value } else { 0 };
                        self.assign(holder, of, base.wrapping_add(n));
                    }
                }
            }
            _ => {
                let (source, from) = (pick(rng, HOLDERS), pick(rng, OBJECTIVES));
                let operation = pick(rng, Operation::ALL);
                let expected = self.operate(holder, of, operation, source, from);
                assert_eq!(board.operate(holder, of, operation, source, from), expected);
            }
        }
    }

    fn operate(
        &mut self,
        target: Holder<'_>,
        into: &str,
        operation: Operation,
        source: &str,
        from: &str,
    ) -> Result<i32> {
        self.writable(into)?;
        self.find(from)?;
        if operation == Operation::Swap {
            self.writable(from)?;
        }
        let a = i64::from(self.score(target.name, into).value);
        let b = i64::from(self.score(source, from).value);
        let floor = || (a as f64 / b as f64).floor() as i64;
        let result = match operation {
            Operation::Assign => b,
            Operation::Add => a + b,
            Operation::Subtract => a - b,
            Operation::Multiply => a * b,
            Operation::Divide | Operation::Modulo if b == 0 => return Err(Error::DivideByZero),
            Operation::Divide => floor(),
            Operation::Modulo => a - floor() * b,
            Operation::Min => a.min(b),
            Operation::Max => a.max(b),
            Operation::Swap => {
                self.assign(source.into(), from, a as i32);
                b
            }
        };
        Ok(self.assign(target, into, result as i32))
    }

    fn assign(&mut self, holder: Holder<'_>, objective: &str, value: i32) -> i32 {
        if let Some(name) = holder.display_name.filter(|_| self.objectives[objective].1.auto_update)
        {
            self.score(holder.name, objective).display_name = Some(name.clone());
        }
        self.score(holder.name, objective).value = value;
        value
    }

    fn score(&mut self, holder: &str, objective: &str) -> &mut Score {
        self.scores.entry((holder.into(), objective.into())).or_default()
    }

    fn find(&self, name: &str) -> Result<Criterion> {
        self.objectives.get(name).map(|it| it.0).ok_or(Error::UnknownObjective(name.into()))
    }

    fn writable(&self, name: &str) -> Result<()> {
        (self.find(name)? != Health).then_some(()).ok_or(Error::ReadOnly(name.into()))
    }

    fn trigger(&self, name: &str) -> Result<()> {
        (self.find(name)? == Trigger).then_some(()).ok_or(Error::NotTrigger(name.into()))
    }

    fn find_team(&self, name: &str) -> Result<()> {
        self.teams.get(name).map(drop).ok_or(Error::UnknownTeam(name.into()))
    }
}

fn pick<T, const N: usize>(rng: &mut Rng, options: [T; N]) -> T {
    rng.choice(options).unwrap()
}

fn text(rng: &mut Rng) -> Option<Text> {
    pick(rng, [None, Some("plain".into()), Some(Text::literal("\"").color(NamedColor::Gold))])
}

fn format(rng: &mut Rng) -> Option<NumberFormat> {
    let bold = NumberFormat::Styled(Style { bold: Some(true), ..Style::default() }.into());
    let fixed = text(rng).map(NumberFormat::Fixed);
    pick(rng, [None, Some(NumberFormat::Blank), Some(bold), fixed])
}

fn edit_team(team: &mut TeamOptions, rng: &mut Rng) {
    match rng.u8(..9) {
        0 => team.display_name = text(rng).unwrap_or_default(),
        1 => team.color = pick(rng, [None, Some(NamedColor::Aqua)]),
        2 => team.prefix = text(rng).unwrap_or_default(),
        3 => team.suffix = text(rng).unwrap_or_default(),
        4 => team.friendly_fire = rng.bool(),
        5 => team.see_friendly_invisibles = rng.bool(),
        6 => team.collision_rule = pick(rng, CollisionRule::ALL),
        7 => team.name_tag_visibility = pick(rng, Visibility::ALL),
        _ => team.death_message_visibility = pick(rng, Visibility::ALL),
    }
}
