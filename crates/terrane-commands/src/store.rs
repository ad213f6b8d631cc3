//! Where `execute store` puts the outcome of the command that follows.

use std::rc::Rc;

use terrane_scoreboard::Name;
use terrane_world::BossBar;

use crate::feedback::Result;
use crate::holder::Holder;
use crate::source::Source;

#[derive(Clone)]
pub(crate) struct Store {
    pub place: Place,
    /// Whether to store the result, or else 1 for success.
    pub wants_result: bool,
}

#[derive(Clone)]
pub(crate) enum Place {
    Scores { holders: Rc<[Holder]>, objective: Name },
    BossBar { id: Rc<str>, field: BarField },
}

pub(crate) type BarField = fn(&mut BossBar) -> &mut i32;

impl Store {
    /// `result` is `None` for a command that failed.
    pub async fn write(&self, source: &Source, result: Option<i32>) -> Result<()> {
        let value = result.map_or(0, |result| if self.wants_result { result } else { 1 });
        match &self.place {
            Place::Scores { holders, objective } => {
                for holder in holders.iter() {
                    source.board().set(holder, objective, value)?;
                    source.pace().await;
                }
            }
            Place::BossBar { id, field } => {
                // The command itself may have removed it.
                if let Some(mut bar) = source.shard().boss_bar(id).as_deref().cloned() {
                    *field(&mut bar) = value;
                    source.shard().set_boss_bar(source.token(), id, bar)?;
                }
            }
        }
        Ok(())
    }
}
