//! Answers to the screens and keys of a client that wait for the server.

use std::collections::BTreeMap;
use std::sync::Arc;

use terrane_data::{NamedColor, Text};
use terrane_protocol::clientbound::{
    GameRuleValues, NoQueriedData, StatisticValue, Statistics, SystemChat,
};
use terrane_protocol::serverbound::ScreenRequest;
use terrane_scoreboard::Criterion;
use terrane_world::{PlayerHandle, Rule, RuleValue};

use super::commands::Sender;
use super::context::Global;

/// The game-rule screen needs what the `gamerule` command needs.
const RULES_NODE: &str = "minecraft.command.gamerule";
const RULES_LEVEL: u8 = 2;

impl Global {
    pub(super) async fn answer_screen(&self, player: &Arc<PlayerHandle>, request: ScreenRequest) {
        match request {
            ScreenRequest::Statistics => self.send(player, &Statistics(&self.statistics(player))),
            ScreenRequest::GameRules => {
                let rules =
                    if self.may_edit_rules(player) { self.rule_values(player) } else { vec![] };
                self.send(player, &GameRuleValues(&rules));
            }
            ScreenRequest::SetGameRules(rules) => self.edit_rules(player, rules).await,
            // `setblock` takes no data and `summon` takes little, so F3+I copies commands without.
            ScreenRequest::BlockData { transaction, .. }
            | ScreenRequest::EntityData { transaction, .. } => {
                self.send(player, &NoQueriedData { transaction });
            }
            ScreenRequest::Unsupported(action) => {
                self.refuse(player, format!("This server does not support {}", action.what));
            }
        }
    }

    /// The server counts a statistic only in objectives. If several count one, the highest wins.
    fn statistics(&self, player: &PlayerHandle) -> Vec<StatisticValue> {
        let board = &self.shard().scoreboard;
        let mut values = BTreeMap::new();
        for objective in board.structure().objectives() {
            let Criterion::Statistic(statistic) = objective.criterion else { continue };
            // A score that is not set is sent as 0, or the client would keep what it had.
            let score = board.get(&player.name, &objective.name).ok().flatten().unwrap_or(0);
            let value = values.entry(statistic.protocol_ids()).or_insert(0);
            *value = score.max(*value);
        }
        let values = values.into_iter();
        values.map(|((kind, subject), value)| StatisticValue { kind, subject, value }).collect()
    }

    fn rule_values(&self, player: &PlayerHandle) -> Vec<(String, String)> {
        let mut rules =
            self.shard().world(player.world()).map(|world| world.rules()).unwrap_or_default();
        let entry = |rule: &Rule| {
            let value = match rule.of(&mut rules) {
                RuleValue::Flag(flag) => flag.to_string(),
                RuleValue::Count(count) => count.to_string(),
            };
            (format!("minecraft:{}", rule.name), value)
        };
        Rule::ALL.iter().map(entry).collect()
    }

    /// Each change runs as a command, so that it is checked, logged and announced like one.
    async fn edit_rules(&self, player: &Arc<PlayerHandle>, rules: Vec<(Box<str>, Box<str>)>) {
        if !self.may_edit_rules(player) {
            return self.refuse(player, "You may not change the game rules".into());
        }
        for (name, value) in rules {
            let line = format!("gamerule {name} {value}");
            tracing::info!("{} issued server command: /{line}", player.name);
            self.run_command(Sender::Player(player.clone()), line).await;
        }
    }

    fn may_edit_rules(&self, player: &PlayerHandle) -> bool {
        self.game().access.rights(player.uuid).allow(RULES_NODE, RULES_LEVEL)
    }

    fn refuse(&self, player: &PlayerHandle, why: String) {
        self.send(player, &SystemChat(&Text::literal(why).color(NamedColor::Red)));
    }
}
