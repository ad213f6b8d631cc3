//! What a client sends while it plays.

use terrane_data::{
    BlockPos, ClientAnswer, ComponentError, Direction, EntityId, GameMode, Hand, ItemStack,
    Rotation, Uuid, Vec3,
};

use super::answers::{CLICK_ACTION, PLUGIN_MESSAGE, RESOURCE_PACK, read_answer, write_answer};
use super::click::{read_click, write_click};
use super::screens::{BLOCK_DATA, CLIENT_COMMAND, EDIT_BOOK, ENTITY_DATA, SET_GAME_RULES};
use super::screens::{read_edit, write_edit};
use super::{BookEdit, MAX_STRING, ScreenRequest, Settings, WindowClick};
use crate::Packet;
use crate::reader::{DecodeError, Reader, Result, pick};
use crate::writer::Writer;

/// A packet of the play state. Floats are finite, but positions can be anywhere.
///
/// The client predicts what a packet with a `sequence` does to blocks, until the server
/// acknowledges that number.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Play {
    /// The client has obeyed the position sync with this id.
    ConfirmTeleport(i32),
    /// Any of the four movement packets. The position is that of the feet.
    Move {
        position: Option<Vec3>,
        rotation: Option<Rotation>,
        on_ground: bool,
    },
    /// At most 256 characters, with no control character or section sign.
    Chat(Box<str>),
    /// Without its slash, and with no control character or section sign. Signatures are dropped.
    Command(Box<str>),
    /// Asks how `text`, which has its slash, can go on.
    TabComplete {
        transaction: i32,
        text: Box<str>,
    },
    /// The rate that the client wants, clamped to between 0.01 and 64.
    ChunkBatchReceived {
        chunks_per_tick: f32,
    },
    Settings(Settings),
    KeepAlive(i64),
    /// Asks for this number back.
    PingRequest(i64),
    /// The client has acted on all that came before the ping with this number.
    Pong(i32),
    Dig {
        action: DigAction,
        position: BlockPos,
        face: Direction,
        sequence: i32,
    },
    /// A right click on the block at `position`. `cursor` is the point hit, relative to it.
    UseItemOn {
        hand: Hand,
        position: BlockPos,
        face: Direction,
        cursor: [f32; 3],
        sequence: i32,
    },
    /// A right click that hit no block.
    UseItem {
        hand: Hand,
        sequence: i32,
        rotation: Rotation,
    },
    /// The selected hotbar slot, from 0 to 8.
    HeldSlot(u8),
    /// Sets a slot of the inventory window (the hotbar is 36 to 44). A negative one drops the stack.
    CreativeSlot {
        slot: i16,
        stack: Option<ItemStack>,
    },
    /// A [`Self::CreativeSlot`] whose components are malformed or over a limit. The slot must stay
    /// as it is, and the client be told so.
    RefusedStack {
        slot: i16,
        why: Box<ComponentError>,
    },
    WindowClick(Box<WindowClick>),
    CloseWindow(i32),
    /// A left click on an entity.
    Attack(EntityId),
    /// A right click on an entity. The client sends it for the main hand, and often then for the other.
    Interact {
        entity: EntityId,
        hand: Hand,
        /// Of the point that was clicked, in blocks above the entity's feet.
        height: f32,
    },
    /// The player has opened or shut the recipe book.
    RecipeBook,
    PlaceRecipe {
        window: i32,
        recipe: i32,
        wants_all: bool,
    },
    Answer(Box<ClientAnswer>),
    /// What the player has written in the sign editor, without control characters or formatting.
    SignText {
        position: BlockPos,
        is_front: bool,
        lines: Box<[String; 4]>,
    },
    EditBook(Box<BookEdit>),
    Screen(ScreenRequest),
    /// A spectator asks to be taken to this player.
    Spectate(Uuid),
    PickBlock(BlockPos),
    Swing(Hand),
    Input(Input),
    EntityAction(EntityAction),
    Abilities {
        flying: bool,
    },
    /// The button on the death screen.
    Respawn,
    /// A valid packet that Terrane has no use for.
    Ignored,
}

/// What a dig packet does. In creative mode `Start` breaks the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DigAction {
    Start,
    Abort,
    Finish,
    DropStack,
    DropItem,
    ReleaseItem,
    SwapHands,
    Stab,
}

/// A change in what a player is doing. Sneaking is in [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum EntityAction {
    LeaveBed,
    StartSprinting,
    StopSprinting,
    StartRidingJump,
    StopRidingJump,
    OpenVehicleInventory,
    StartGliding,
}

/// The movement keys that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Input {
    pub forward: bool,
    pub backward: bool,
    pub left: bool,
    pub right: bool,
    pub jump: bool,
    pub sneak: bool,
    pub sprint: bool,
}

impl Play {
    /// Reads a packet of the play state.
    pub fn decode(packet: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(packet);
        let from = &mut reader;
        let packet = match from.var_int()? {
            CONFIRM_TELEPORT => Self::ConfirmTeleport(from.var_int()?),
            COMMAND => Self::Command(typed(from, "command", MAX_STRING)?),
            SIGNED_COMMAND => signed_command(from)?,
            CHAT => chat(from)?,
            CHUNK_BATCH_RECEIVED => Self::ChunkBatchReceived {
                chunks_per_tick: from.f32("chunk rate")?.clamp(0.01, 64.0),
            },
            CLIENT_COMMAND => match from.count("client command", 2)? {
                0 => Self::Respawn,
                1 => Self::Screen(ScreenRequest::Statistics),
                _ => Self::Screen(ScreenRequest::GameRules),
            },
            SET_GAME_RULES => Self::Screen(ScreenRequest::read_rules(from)?),
            BLOCK_DATA => Self::Screen(ScreenRequest::BlockData {
                transaction: from.var_int()?,
                position: from.block_pos()?,
            }),
            ENTITY_DATA => Self::Screen(ScreenRequest::EntityData {
                transaction: from.var_int()?,
                entity: EntityId(from.var_int()?),
            }),
            EDIT_BOOK => Self::EditBook(Box::new(read_edit(from)?)),
            WINDOW_CLICK => Self::WindowClick(Box::new(read_click(from)?)),
            ATTACK => Self::Attack(EntityId(from.var_int()?)),
            INTERACT => interact(from)?,
            id @ (CLICK_ACTION | PLUGIN_MESSAGE | RESOURCE_PACK) => read_answer(id, from)?
                .map_or(Self::Ignored, |answer| Self::Answer(Box::new(answer))),
            RECIPE_BOOK => {
                let (_book, _is_open, _is_filtering) =
                    (from.var_int()?, from.bool()?, from.bool()?);
                Self::RecipeBook
            }
            PLACE_RECIPE => Self::PlaceRecipe {
                window: from.var_int()?,
                recipe: from.var_int()?,
                wants_all: from.bool()?,
            },
            SIGN_TEXT => sign_text(from)?,
            SPECTATE => Self::Spectate(from.uuid()?),
            // The mode switcher does what the command does, and needs the same permission.
            CHANGE_GAME_MODE => {
                let mode = from.choice("game mode", &GameMode::ALL)?;
                Self::Command(format!("gamemode {}", mode.name()).into())
            }
            CLOSE_WINDOW => Self::CloseWindow(from.var_int()?),
            SETTINGS => Self::Settings(Settings::read(from)?),
            TAB_COMPLETE => Self::TabComplete {
                transaction: from.var_int()?,
                text: from.string("text to complete", 32500)?.into(),
            },
            KEEP_ALIVE => Self::KeepAlive(from.i64()?),
            id @ (MOVE | MOVE_AND_LOOK | LOOK | STAND) => Self::Move {
                position: matches!(id, MOVE | MOVE_AND_LOOK)
                    .then(|| from.position())
                    .transpose()?,
                rotation: matches!(id, LOOK | MOVE_AND_LOOK)
                    .then(|| from.rotation())
                    .transpose()?,
                on_ground: from.u8()? & 1 != 0,
            },
            PICK_BLOCK => {
                let (position, _with_data) = (from.block_pos()?, from.bool()?);
                Self::PickBlock(position)
            }
            PING_REQUEST => Self::PingRequest(from.i64()?),
            PONG => Self::Pong(i32::from_be_bytes(from.array()?)),
            ABILITIES => Self::Abilities { flying: from.u8()? & 2 != 0 },
            DIG => dig(from)?,
            ENTITY_ACTION => entity_action(from)?,
            INPUT => {
                let bits = from.u8()?;
                let [forward, backward, left, right, jump, sneak, sprint] =
                    std::array::from_fn(|bit| bits >> bit & 1 != 0);
                Self::Input(Input { forward, backward, left, right, jump, sneak, sprint })
            }
            HELD_SLOT => {
                let slots = [0, 1, 2, 3, 4, 5, 6, 7, 8];
                Self::HeldSlot(pick("hotbar slot", from.i16()?.into(), &slots)?)
            }
            CREATIVE_SLOT => creative_slot(from)?,
            SWING => Self::Swing(hand(from)?),
            USE_ITEM_ON => use_item_on(from)?,
            USE_ITEM => Self::UseItem {
                hand: hand(from)?,
                sequence: sequence(from)?,
                rotation: from.rotation()?,
            },
            id if (0..=LAST_ID).contains(&id) => {
                return Ok(ScreenRequest::unsupported(id).map_or(Self::Ignored, Self::Screen));
            }
            id => return Err(DecodeError::UnknownPacket { state: "play", id }),
        };
        reader.finish(packet)
    }
}

impl Packet for Play {
    fn encode(&self, out: &mut Vec<u8>) {
        match *self {
            Self::ConfirmTeleport(id) => out.var_int(CONFIRM_TELEPORT).var_int(id),
            Self::Move { position, rotation, on_ground } => match (position, rotation) {
                (Some(position), None) => out.var_int(MOVE).vec3(position),
                (Some(position), Some(rotation)) => {
                    out.var_int(MOVE_AND_LOOK).vec3(position).rotation(rotation)
                }
                (None, Some(rotation)) => out.var_int(LOOK).rotation(rotation),
                (None, None) => out.var_int(STAND),
            }
            .bool(on_ground),
            // No time, salt or signature, and no messages seen.
            Self::Chat(ref message) => {
                out.var_int(CHAT).string(message).i64(0).i64(0).bool(false).raw(&[0; 5])
            }
            Self::Command(ref line) => out.var_int(COMMAND).string(line),
            Self::TabComplete { transaction, ref text } => {
                out.var_int(TAB_COMPLETE).var_int(transaction).string(text)
            }
            Self::ChunkBatchReceived { chunks_per_tick } => {
                out.var_int(CHUNK_BATCH_RECEIVED).f32(chunks_per_tick)
            }
            Self::Settings(settings) => settings.write(out.var_int(SETTINGS)),
            Self::KeepAlive(number) => out.var_int(KEEP_ALIVE).i64(number),
            Self::PingRequest(number) => out.var_int(PING_REQUEST).i64(number),
            Self::Pong(number) => out.var_int(PONG).i32(number),
            Self::Dig { action, position, face, sequence } => {
                out.var_int(DIG).u8(action as u8).block_pos(position);
                out.u8(face as u8).var_int(sequence)
            }
            Self::UseItemOn { hand, position, face, cursor: [x, y, z], sequence } => {
                out.var_int(USE_ITEM_ON).u8(hand as u8).block_pos(position).u8(face as u8);
                out.f32(x).f32(y).f32(z).bool(false).bool(false).var_int(sequence)
            }
            Self::UseItem { hand, sequence, rotation } => {
                out.var_int(USE_ITEM).u8(hand as u8).var_int(sequence).rotation(rotation)
            }
            Self::HeldSlot(slot) => out.var_int(HELD_SLOT).i16(slot.into()),
            Self::CreativeSlot { slot, ref stack } => {
                crate::stack::write_creative(out.var_int(CREATIVE_SLOT).i16(slot), stack.as_ref())
            }
            // The stack was not kept, so it is stone that has lost a component which does not exist.
            Self::RefusedStack { slot, .. } => {
                out.var_int(CREATIVE_SLOT).i16(slot).raw(&[1, 1, 0, 1]).var_int(-1)
            }
            Self::PickBlock(position) => out.var_int(PICK_BLOCK).block_pos(position).bool(false),
            Self::Swing(hand) => out.var_int(SWING).u8(hand as u8),
            Self::Input(Input { forward, backward, left, right, jump, sneak, sprint }) => {
                out.var_int(INPUT).flags(&[forward, backward, left, right, jump, sneak, sprint])
            }
            // Servers take the entity from the connection, so its id is left as 0.
            Self::EntityAction(action) => out.var_int(ENTITY_ACTION).raw(&[0, action as u8, 0]),
            Self::Abilities { flying } => out.var_int(ABILITIES).flags(&[false, flying]),
            Self::WindowClick(ref click) => write_click(click, out.var_int(WINDOW_CLICK)),
            Self::Attack(entity) => out.var_int(ATTACK).var_int(entity.0),
            Self::Answer(ref answer) => write_answer(answer, out),
            Self::Interact { entity, hand, height } => {
                out.var_int(INTERACT).var_int(entity.0).u8(hand as u8);
                out.short_vec3(Vec3::new(0.0, height.into(), 0.0)).bool(false)
            }
            Self::SignText { position, is_front, ref lines } => {
                out.var_int(SIGN_TEXT).block_pos(position).bool(is_front);
                lines.iter().fold(out, |out, line| out.string(line))
            }
            Self::RecipeBook => out.var_int(RECIPE_BOOK).u8(0).bool(true).bool(false),
            Self::PlaceRecipe { window, recipe, wants_all } => {
                out.var_int(PLACE_RECIPE).var_int(window).var_int(recipe).bool(wants_all)
            }
            Self::EditBook(ref edit) => write_edit(edit, out),
            Self::Screen(ref request) => request.write(out),
            Self::Spectate(player) => out.var_int(SPECTATE).uuid(player),
            Self::CloseWindow(window) => out.var_int(CLOSE_WINDOW).var_int(window),
            Self::Respawn => out.var_int(CLIENT_COMMAND).u8(0),
            Self::Ignored => out.var_int(TICK_END),
        };
    }
}

const CONFIRM_TELEPORT: i32 = 0x00;
const ATTACK: i32 = 0x01;
const CHANGE_GAME_MODE: i32 = 0x05;
const COMMAND: i32 = 0x07;
const SIGNED_COMMAND: i32 = 0x08;
const CHAT: i32 = 0x09;
const CHUNK_BATCH_RECEIVED: i32 = 0x0b;
const TICK_END: i32 = 0x0d;
const SETTINGS: i32 = 0x0e;
const TAB_COMPLETE: i32 = 0x0f;
const WINDOW_CLICK: i32 = 0x12;
const CLOSE_WINDOW: i32 = 0x13;
const INTERACT: i32 = 0x1a;
const KEEP_ALIVE: i32 = 0x1c;
const MOVE: i32 = 0x1e;
const MOVE_AND_LOOK: i32 = 0x1f;
const LOOK: i32 = 0x20;
const STAND: i32 = 0x21;
const PICK_BLOCK: i32 = 0x24;
const PING_REQUEST: i32 = 0x26;
const ABILITIES: i32 = 0x28;
const DIG: i32 = 0x29;
const ENTITY_ACTION: i32 = 0x2a;
const INPUT: i32 = 0x2b;
const PONG: i32 = 0x2d;
const HELD_SLOT: i32 = 0x35;
const CREATIVE_SLOT: i32 = 0x38;
const PLACE_RECIPE: i32 = 0x27;
const RECIPE_BOOK: i32 = 0x2e;
const SIGN_TEXT: i32 = 0x3d;
const SWING: i32 = 0x3f;
const SPECTATE: i32 = 0x40;
const USE_ITEM_ON: i32 = 0x42;
const USE_ITEM: i32 = 0x43;
const LAST_ID: i32 = 0x44;

const SIGNATURE_BYTES: usize = 256;
const TIME_AND_SALT_BYTES: usize = 16;

/// Reads a string that the game's chat box could have produced.
fn typed(from: &mut Reader<'_>, field: &'static str, max: usize) -> Result<Box<str>> {
    let text = from.string(field, max)?;
    if text.contains(|c: char| c.is_ascii_control() || c == '§') {
        return Err(DecodeError::IllegalCharacter(field));
    }
    Ok(text.into())
}

fn chat(from: &mut Reader<'_>) -> Result<Play> {
    let message = typed(from, "chat message", 256)?;
    from.bytes(TIME_AND_SALT_BYTES)?;
    if from.bool()? {
        from.bytes(SIGNATURE_BYTES)?;
    }
    skip_seen_messages(from)?;
    Ok(Play::Chat(message))
}

fn signed_command(from: &mut Reader<'_>) -> Result<Play> {
    let line = typed(from, "command", MAX_STRING)?;
    from.bytes(TIME_AND_SALT_BYTES)?;
    for _ in 0..from.count("number of signed arguments", 8)? {
        from.string("name of a signed argument", 16)?;
        from.bytes(SIGNATURE_BYTES)?;
    }
    skip_seen_messages(from)?;
    Ok(Play::Command(line))
}

/// An offset, 20 bits and a checksum.
fn skip_seen_messages(from: &mut Reader<'_>) -> Result<()> {
    from.var_int()?;
    from.bytes(4).map(drop)
}

fn interact(from: &mut Reader<'_>) -> Result<Play> {
    let (entity, hand) = (EntityId(from.var_int()?), hand(from)?);
    // The point is one zero byte, or a scale and three components of 15 bits.
    let height = match *from.rest() {
        [low @ 1..=u8::MAX, high, a, b, c, d, ..] => {
            let bits = u64::from(u32::from_be_bytes([a, b, c, d])) << 16
                | u64::from(u16::from_le_bytes([low, high]));
            ((bits >> 18 & 0x7fff) as f32 / 16383.0 - 1.0) * f32::from(low & 3)
        }
        _ => 0.0,
    };
    // No rule tells finer or higher places apart.
    let height = (height.clamp(0.0, 2.0) * 64.0).round() / 64.0;
    Ok(Play::Interact { entity, hand, height })
}

fn creative_slot(from: &mut Reader<'_>) -> Result<Play> {
    let slot = from.i16()?;
    Ok(match crate::stack::read_creative(from)? {
        Ok(stack) => Play::CreativeSlot { slot, stack },
        Err(why) => Play::RefusedStack { slot, why: Box::new(why) },
    })
}

fn sign_text(from: &mut Reader<'_>) -> Result<Play> {
    let (position, is_front) = (from.block_pos()?, from.bool()?);
    let mut lines = Box::<[String; 4]>::default();
    for line in lines.iter_mut() {
        *line =
            from.string("line of a sign", 384)?.replace(|c: char| c.is_control() || c == '§', "");
    }
    Ok(Play::SignText { position, is_front, lines })
}

fn dig(from: &mut Reader<'_>) -> Result<Play> {
    use DigAction::*;
    let actions = [Start, Abort, Finish, DropStack, DropItem, ReleaseItem, SwapHands, Stab];
    Ok(Play::Dig {
        action: from.choice("dig action", &actions)?,
        position: from.block_pos()?,
        face: pick("block face", from.u8()?.into(), &Direction::ALL)?,
        sequence: sequence(from)?,
    })
}

fn use_item_on(from: &mut Reader<'_>) -> Result<Play> {
    let (hand, position) = (hand(from)?, from.block_pos()?);
    let face = from.choice("block face", &Direction::ALL)?;
    let cursor = [from.f32("cursor")?, from.f32("cursor")?, from.f32("cursor")?];
    let (_inside_block, _hit_border) = (from.bool()?, from.bool()?);
    Ok(Play::UseItemOn { hand, position, face, cursor, sequence: sequence(from)? })
}

fn entity_action(from: &mut Reader<'_>) -> Result<Play> {
    use EntityAction::*;
    let actions = [
        LeaveBed,
        StartSprinting,
        StopSprinting,
        StartRidingJump,
        StopRidingJump,
        OpenVehicleInventory,
        StartGliding,
    ];
    let _entity = from.var_int()?;
    let action = from.choice("entity action", &actions)?;
    let _jump_strength = from.var_int()?;
    Ok(Play::EntityAction(action))
}

fn hand(from: &mut Reader<'_>) -> Result<Hand> {
    from.choice("hand", &[Hand::Main, Hand::Off])
}

fn sequence(from: &mut Reader<'_>) -> Result<i32> {
    from.count("block sequence", usize::MAX).map(|sequence| sequence as i32)
}
