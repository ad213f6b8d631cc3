//! Dialogs, and whatever else a client sends only for listeners.

use terrane_data::{ClientAnswer, Nbt};
use terrane_world::{
    Audience, Detail, EntityMut, Event, EventKind, Notice, OpenDialog, Player, Region,
};

/// Shows a dialog in the place of any other, or with `None` closes that.
pub fn show_dialog(player: &mut Player, dialog: Option<OpenDialog>) {
    player.dialog_serial = player.dialog_serial.wrapping_add(1);
    let form = dialog.as_ref().map(|it| it.form.to_nbt(player.dialog_serial));
    player.dialog = dialog.map(Box::new);
    player.notify(Notice::Dialog(form));
}

pub(crate) fn event_of(answer: &ClientAnswer) -> EventKind {
    match answer {
        ClientAnswer::ResourcePack { .. } => EventKind::ResourcePack,
        ClientAnswer::PluginMessage { .. } => EventKind::PluginMessage,
        ClientAnswer::Dialog(_) => EventKind::DialogAnswer,
    }
}

pub(crate) fn pass_on_answer(region: &mut Region<'_>, player: &mut Player, answer: ClientAnswer) {
    let kind = event_of(&answer);
    let detail = match answer {
        ClientAnswer::ResourcePack { id, status } => Detail::ResourcePack { id, status },
        ClientAnswer::PluginMessage { channel, data } => Detail::PluginMessage { channel, data },
        ClientAnswer::Dialog(nbt) => return answer_dialog(region, player, &nbt),
    };
    region.raise(kind, EntityMut::Player(player), || detail);
}

/// A dialog is answered once.
fn answer_dialog(region: &mut Region<'_>, player: &mut Player, mut nbt: &[u8]) {
    let Some(open) = player.dialog.as_ref().filter(|_| region.listens_for(EventKind::DialogAnswer))
    else {
        return;
    };
    let answer = Nbt::read(&mut nbt).ok();
    let Some((button, values)) =
        answer.and_then(|it| open.form.read_answer(player.dialog_serial, &it))
    else {
        return;
    };
    let owner = open.owner.clone();
    let detail = Detail::DialogAnswer {
        dialog: open.name.clone(),
        data: open.data.clone(),
        button: button.into(),
        values,
    };
    player.dialog = None;
    let mut event = Event::new(EventKind::DialogAnswer, Some(player.info()), detail);
    region.raise_to(Audience::Only(&owner), &mut event, EntityMut::Player(player), None);
}
