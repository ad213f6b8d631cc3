//! Boss bars, each under its id.

use serde::{Deserialize, Serialize};
use terrane_data::{BarColor, BarStyle, Text, Uuid};
use terrane_store::{Heap, Record, Registry, Store};
use terrane_world::BossBar;

use crate::error::{LoadError, unknown};

#[derive(Serialize, Deserialize)]
struct BossBarV1 {
    /// A text component, as JSON.
    name: String,
    color: String,
    style: String,
    value: i32,
    max: i32,
    is_visible: bool,
    players: Vec<[u8; 16]>,
}

impl Record for BossBarV1 {
    const NAME: &str = "terrane:boss_bar";
    const VERSION: u16 = 1;
}

pub fn save_boss_bar(heap: &mut Heap, id: &str, bar: Option<&BossBar>) {
    let Some(&BossBar { ref name, color, style, value, max, is_visible, ref players }) = bar else {
        return heap.delete::<BossBarV1>(id.as_bytes());
    };
    let (name, color, style) =
        (name.to_json().to_string(), color.name().into(), style.name().into());
    let players = players.iter().map(|player| player.into_bytes()).collect();
    heap.put(id.as_bytes(), &BossBarV1 { name, color, style, value, max, is_visible, players });
}

/// For start-up only.
pub fn load_boss_bars(store: &Store) -> Result<Vec<(String, BossBar)>, LoadError> {
    let restore = |(key, record): (Vec<u8>, BossBarV1)| {
        let BossBarV1 { name, color, style, value, max, is_visible, players } = record;
        let id = str::from_utf8(&key).map_err(|_| unknown("the boss bar", &key))?.to_owned();
        let known_color = BarColor::ALL.into_iter().find(|it| it.name() == color);
        let known_style = BarStyle::ALL.into_iter().find(|it| it.name() == style);
        let color = known_color.ok_or_else(|| unknown("the boss bar colour", color))?;
        let style = known_style.ok_or_else(|| unknown("the boss bar style", style))?;
        let text = serde_json::from_str(&name).ok().and_then(|json| Text::from_json(&json).ok());
        // Code can build text that is nested too deeply to read. That must not keep a world shut.
        let name = text.unwrap_or_else(|| {
            tracing::warn!("The name of the boss bar {id} cannot be read, and is shown as JSON");
            Text::literal(name)
        });
        let players = players.into_iter().map(Uuid::from_bytes).collect();
        Ok((id, BossBar { name, color, style, value, max, is_visible, players }))
    };
    store.load_all()?.into_iter().map(restore).collect()
}

pub(crate) fn register(registry: &mut Registry) {
    registry.register::<BossBarV1>();
}
