//! Every option.
#![allow(missing_docs, reason = "docs/entities.md describes each")]

use super::EntityOption;
use super::Shape::*;
use super::Wire::*;
use crate::{EntityType, EquipmentSlot};

/// No body is wider, so that a search for entities knows how far to look.
pub const MAX_WIDTH: f32 = 16.0;
const INT: i64 = i32::MAX as i64;
/// These and the next are in the order of their protocol ids.
const POSES: &[&str] =
    &["standing", "fall_flying", "sleeping", "swimming", "spin_attack", "crouching"];
const ITEM_MODELS: &[&str] = &[
    "none",
    "thirdperson_lefthand",
    "thirdperson_righthand",
    "firstperson_lefthand",
    "firstperson_righthand",
    "head",
    "gui",
    "ground",
    "fixed",
    "on_shelf",
];

mod class {
    pub const PLAYER: u16 = 1 << 0;
    pub const MOB: u16 = 1 << 1;
    pub const STAND: u16 = 1 << 2;
    pub const MANNEQUIN: u16 = 1 << 3;
    pub const FRAME: u16 = 1 << 4;
    pub const PAINTING: u16 = 1 << 5;
    pub const INTERACTION: u16 = 1 << 6;
    pub const BLOCK_DISPLAY: u16 = 1 << 7;
    pub const ITEM_DISPLAY: u16 = 1 << 8;
    pub const TEXT_DISPLAY: u16 = 1 << 9;
    pub const OTHER: u16 = 1 << 10;

    /// What can wear and hold items, apart from players.
    pub const FIGURE: u16 = MOB | STAND | MANNEQUIN;
    pub const DISPLAY: u16 = BLOCK_DISPLAY | ITEM_DISPLAY | TEXT_DISPLAY;
    pub const ANY: u16 = u16::MAX;
    pub const NOT_PLAYER: u16 = !PLAYER;
}

pub(super) fn class_of(kind: EntityType) -> u16 {
    match kind {
        EntityType::PLAYER => class::PLAYER,
        EntityType::ARMOR_STAND => class::STAND,
        EntityType::MANNEQUIN => class::MANNEQUIN,
        EntityType::ITEM_FRAME | EntityType::GLOW_ITEM_FRAME => class::FRAME,
        EntityType::PAINTING => class::PAINTING,
        EntityType::INTERACTION => class::INTERACTION,
        EntityType::BLOCK_DISPLAY => class::BLOCK_DISPLAY,
        EntityType::ITEM_DISPLAY => class::ITEM_DISPLAY,
        EntityType::TEXT_DISPLAY => class::TEXT_DISPLAY,
        _ if kind.is_mob() => class::MOB,
        _ => class::OTHER,
    }
}

macro_rules! options {
    ($($id:ident: $name:literal, $nbt:literal, $classes:expr, $shape:expr, $wire:expr;)+) => {
        $(pub static $id: EntityOption =
            EntityOption { name: $name, nbt: $nbt, classes: $classes, shape: $shape, wire: $wire };)+
        pub(super) static ALL: &[&EntityOption] = &[$(&$id),+];
    };
}

options! {
    NAME: "name", "CustomName", class::ANY, Text, OptionalText(2);
    NAME_VISIBLE: "name_visible", "CustomNameVisible", class::NOT_PLAYER, Flag, Field(3);
    SILENT: "silent", "Silent", class::NOT_PLAYER, Flag, Field(4);
    NO_GRAVITY: "no_gravity", "NoGravity", class::NOT_PLAYER, Flag, Field(5);
    INVISIBLE: "invisible", "Invisible", class::PLAYER | class::FIGURE | class::FRAME, Flag, Bits(0, 5);
    GLOWING: "glowing", "Glowing", class::ANY, Flag, Bits(0, 6);
    INVULNERABLE: "invulnerable", "Invulnerable", class::ANY, Flag, Nowhere;

    LIST_NAME: "list_name", "", class::PLAYER, Text, Nowhere;
    MAY_FLY: "may_fly", "", class::PLAYER, Flag, Nowhere;
    FLY_SPEED: "fly_speed", "", class::PLAYER, Number(0.0, 1.0, 0.05), Nowhere;

    HAND: "hand", "equipment.mainhand", class::FIGURE, Item, Equipment(EquipmentSlot::MainHand);
    OFF_HAND: "off_hand", "equipment.offhand", class::FIGURE, Item, Equipment(EquipmentSlot::OffHand);
    HEAD: "head", "equipment.head", class::FIGURE, Item, Equipment(EquipmentSlot::Head);
    CHEST: "chest", "equipment.chest", class::FIGURE, Item, Equipment(EquipmentSlot::Chest);
    LEGS: "legs", "equipment.legs", class::FIGURE, Item, Equipment(EquipmentSlot::Legs);
    FEET: "feet", "equipment.feet", class::FIGURE, Item, Equipment(EquipmentSlot::Feet);

    SMALL: "small", "Small", class::STAND, Flag, Bits(15, 0);
    SHOW_ARMS: "show_arms", "ShowArms", class::STAND, Flag, Bits(15, 2);
    NO_BASE_PLATE: "no_base_plate", "NoBasePlate", class::STAND, Flag, Bits(15, 3);
    MARKER: "marker", "Marker", class::STAND, Flag, Bits(15, 4);
    HEAD_POSE: "head_pose", "Pose.Head", class::STAND, Vector([0.0; 3]), Angles(16);
    BODY_POSE: "body_pose", "Pose.Body", class::STAND, Vector([0.0; 3]), Angles(17);
    LEFT_ARM_POSE: "left_arm_pose", "Pose.LeftArm", class::STAND, Vector([-10.0, 0.0, -10.0]), Angles(18);
    RIGHT_ARM_POSE: "right_arm_pose", "Pose.RightArm", class::STAND, Vector([-15.0, 0.0, 10.0]), Angles(19);
    LEFT_LEG_POSE: "left_leg_pose", "Pose.LeftLeg", class::STAND, Vector([-1.0, 0.0, -1.0]), Angles(20);
    RIGHT_LEG_POSE: "right_leg_pose", "Pose.RightLeg", class::STAND, Vector([1.0, 0.0, 1.0]), Angles(21);

    POSE: "pose", "pose", class::MANNEQUIN, Word(POSES), Pose(6);
    SKIN: "skin", "profile", class::MANNEQUIN, Skin, Field(17);
    IMMOVABLE: "immovable", "immovable", class::MANNEQUIN, Flag, Field(18);
    DESCRIPTION: "description", "description", class::MANNEQUIN, Text, OptionalText(19);
    HIDE_DESCRIPTION: "hide_description", "hide_description", class::MANNEQUIN, Flag, Nowhere;

    FRAME_FACING: "facing", "Facing", class::FRAME, Facing, Field(8);
    FRAME_ITEM: "item", "Item", class::FRAME, Item, Field(9);
    ITEM_ROTATION: "item_rotation", "ItemRotation", class::FRAME, Whole(0, 7, 0), Field(10);
    FIXED: "fixed", "Fixed", class::FRAME, Flag, Nowhere;
    PAINTING_FACING: "facing", "facing", class::PAINTING, Facing, Field(8);
    VARIANT: "variant", "variant", class::PAINTING, Painting, Field(9);

    INTERACTION_WIDTH: "width", "width", class::INTERACTION, Number(0.0, MAX_WIDTH, 1.0), Field(8);
    INTERACTION_HEIGHT: "height", "height", class::INTERACTION, Number(0.0, 64.0, 1.0), Field(9);
    RESPONSE: "response", "response", class::INTERACTION, Flag, Field(10);

    START_INTERPOLATION: "start_interpolation", "start_interpolation", class::DISPLAY, Whole(-1, INT, 0), Field(8);
    INTERPOLATION_DURATION: "interpolation_duration", "interpolation_duration", class::DISPLAY, Whole(0, INT, 0), Field(9);
    TELEPORT_DURATION: "teleport_duration", "teleport_duration", class::DISPLAY, Whole(0, 59, 0), Field(10);
    TRANSLATION: "translation", "transformation.translation", class::DISPLAY, Vector([0.0; 3]), Field(11);
    SCALE: "scale", "transformation.scale", class::DISPLAY, Vector([1.0; 3]), Field(12);
    LEFT_ROTATION: "left_rotation", "transformation.left_rotation", class::DISPLAY, Quaternion, Field(13);
    RIGHT_ROTATION: "right_rotation", "transformation.right_rotation", class::DISPLAY, Quaternion, Field(14);
    BILLBOARD: "billboard", "billboard", class::DISPLAY, Word(&["fixed", "vertical", "horizontal", "center"]), Byte(15);
    BRIGHTNESS: "brightness", "brightness", class::DISPLAY, Brightness, Field(16);
    VIEW_RANGE: "view_range", "view_range", class::DISPLAY, Number(0.0, 1e6, 1.0), Field(17);
    SHADOW_RADIUS: "shadow_radius", "shadow_radius", class::DISPLAY, Number(0.0, 64.0, 0.0), Field(18);
    SHADOW_STRENGTH: "shadow_strength", "shadow_strength", class::DISPLAY, Number(0.0, 1e6, 1.0), Field(19);
    DISPLAY_WIDTH: "width", "width", class::DISPLAY, Number(0.0, 1e6, 0.0), Field(20);
    DISPLAY_HEIGHT: "height", "height", class::DISPLAY, Number(0.0, 1e6, 0.0), Field(21);
    GLOW_COLOR: "glow_color", "glow_color_override", class::DISPLAY, Whole(-1, 0xff_ffff, -1), Field(22);
    BLOCK: "block", "block_state", class::BLOCK_DISPLAY, Block, Field(23);
    DISPLAYED_ITEM: "item", "item", class::ITEM_DISPLAY, Item, Field(23);
    ITEM_MODEL: "item_display", "item_display", class::ITEM_DISPLAY, Word(ITEM_MODELS), Byte(24);
    TEXT: "text", "text", class::TEXT_DISPLAY, Text, Field(23);
    LINE_WIDTH: "line_width", "line_width", class::TEXT_DISPLAY, Whole(1, INT, 200), Field(24);
    BACKGROUND: "background", "background", class::TEXT_DISPLAY, Whole(-INT - 1, 0xffff_ffff, 0x4000_0000), Field(25);
    TEXT_OPACITY: "text_opacity", "text_opacity", class::TEXT_DISPLAY, Whole(-128, 255, 255), Byte(26);
    SHADOW: "shadow", "shadow", class::TEXT_DISPLAY, Flag, Bits(27, 0);
    SEE_THROUGH: "see_through", "see_through", class::TEXT_DISPLAY, Flag, Bits(27, 1);
    DEFAULT_BACKGROUND: "default_background", "default_background", class::TEXT_DISPLAY, Flag, Bits(27, 2);
    ALIGNMENT: "alignment", "alignment", class::TEXT_DISPLAY, Word(&["center", "left", "right"]), Bits(27, 3);
}
