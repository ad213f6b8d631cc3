//! An entity's options, as its metadata.

use terrane_data::entity_options::{
    DESCRIPTION, HIDE_DESCRIPTION, LEFT_ROTATION, RIGHT_ROTATION, SCALE, START_INTERPOLATION,
    Shape, TRANSLATION, VARIANT, Wire,
};
use terrane_data::{
    EntityId, EntityOption, EntityOptions, EntityType, EquipmentSlot, ItemStack, OptionValue, Text,
};

use super::Clientbound;
use super::metadata::{BOOLEAN, BYTE, END, FLOAT, INT, METADATA, POSE, STACK};
use crate::writer::Writer;

const TEXT: u8 = 5;
const OPTIONAL_TEXT: u8 = 6;
const ANGLES: u8 = 9;
const DIRECTION: u8 = 12;
const BLOCK_STATE: u8 = 14;
const PAINTING: u8 = 34;
const VECTOR: u8 = 39;
const QUATERNION: u8 = 40;
const PROFILE: u8 = 41;

/// Brings a client that has the options `before` up to `now`. It is not for players.
#[derive(Clone, Copy, Debug)]
pub struct OptionsMetadata<'a> {
    pub entity: EntityId,
    pub kind: EntityType,
    pub before: &'a EntityOptions,
    pub now: &'a EntityOptions,
}

impl OptionsMetadata<'_> {
    /// The changes that need an [`Equipment`](super::Equipment) packet instead.
    pub fn equipment(&self) -> Vec<(EquipmentSlot, Option<ItemStack>)> {
        let worn = |option: &EntityOption| match option.wire {
            Wire::Equipment(slot) if self.differs(option) => {
                Some((slot, self.now.item(option).cloned()))
            }
            _ => None,
        };
        EntityOption::all_of(self.kind).filter_map(worn).collect()
    }

    fn differs(&self, option: &EntityOption) -> bool {
        self.before.get(option) != self.now.get(option)
    }

    fn must_send(&self, option: &EntityOption) -> bool {
        // A display starts to move towards its new shape when it is told this field.
        let shape = [&TRANSLATION, &SCALE, &LEFT_ROTATION, &RIGHT_ROTATION];
        self.differs(option)
            || (*option == START_INTERPOLATION && shape.into_iter().any(|it| self.differs(it)))
            // A client has its own default for a painting.
            || (*option == VARIANT && self.before.is_empty())
            || (*option == DESCRIPTION && self.differs(&HIDE_DESCRIPTION))
    }

    /// A number, or the place of a word among those of its option.
    fn whole(&self, option: &EntityOption) -> i32 {
        match self.now.value(option) {
            Some(OptionValue::Flag(flag)) => flag.into(),
            Some(OptionValue::Whole(whole)) => whole,
            Some(OptionValue::Word(_)) if option.shape == Shape::Facing => self.now.facing() as i32,
            Some(OptionValue::Word(word)) => {
                option.words().iter().position(|&it| it == word).unwrap_or(0) as i32
            }
            _ => -1,
        }
    }

    fn bits(&self, index: u8) -> u8 {
        let mut bits = 0;
        for option in EntityOption::all_of(self.kind) {
            if let Wire::Bits(own_index, shift) = option.wire
                && own_index == index
            {
                bits |= self.whole(option) << shift;
            }
        }
        bits as u8
    }

    fn optional_text(&self, option: &EntityOption) -> Option<Text> {
        let text = self.now.text(option).cloned();
        if *option != DESCRIPTION {
            return text;
        }
        let usual = || Text::translate("entity.minecraft.mannequin.label", []);
        (!self.now.is(&HIDE_DESCRIPTION)).then(|| text.unwrap_or_else(usual))
    }

    fn write_field<'w>(&self, option: &EntityOption, out: &'w mut Vec<u8>) -> &'w mut Vec<u8> {
        match (option.shape, self.now.value(option)) {
            (Shape::Flag, _) => out.u8(BOOLEAN).bool(self.now.is(option)),
            (Shape::Whole(..) | Shape::Word(_) | Shape::Brightness, _) => {
                out.u8(INT).var_int(self.whole(option))
            }
            (Shape::Number(..), _) => out.u8(FLOAT).f32(self.now.number(option)),
            (Shape::Facing, _) => out.u8(DIRECTION).var_int(self.whole(option)),
            // 0 would mean that the painting's data follows.
            (Shape::Painting, _) => out.u8(PAINTING).var_int(self.whole(option) + 1),
            (Shape::Text, _) => out.u8(TEXT).text(self.now.text(option).unwrap_or(&Text::empty())),
            (Shape::Item, _) => out.u8(STACK).shown_slot(self.now.item(option)),
            (_, Some(OptionValue::Block(state))) => out.u8(BLOCK_STATE).var_int(state.id().into()),
            (_, Some(OptionValue::Vector(numbers))) => floats(out.u8(VECTOR), &numbers),
            (_, Some(OptionValue::Quaternion(numbers))) => floats(out.u8(QUATERNION), &numbers),
            // The profile follows the counts of components gained and lost, and its own id.
            (_, Some(OptionValue::Skin(components))) => {
                out.u8(PROFILE).raw(&components.wire()[3..])
            }
            // A partial profile with no name, id or properties, and no texture of its own.
            _ => out.u8(PROFILE).raw(&[0; 8]),
        }
    }
}

impl Clientbound for OptionsMetadata<'_> {
    const ID: i32 = METADATA;

    fn write_fields(&self, out: &mut Vec<u8>) {
        out.var_int(self.entity.0);
        let mut last_bits = None;
        for option in EntityOption::all_of(self.kind).filter(|it| self.must_send(it)) {
            match (option.wire, self.now.value(option)) {
                (Wire::Field(index), _) => self.write_field(option, out.u8(index)),
                (Wire::Byte(index), _) => out.raw(&[index, BYTE, self.whole(option) as u8]),
                (Wire::Pose(index), _) => out.raw(&[index, POSE]).var_int(self.whole(option)),
                (Wire::OptionalText(index), _) => out
                    .raw(&[index, OPTIONAL_TEXT])
                    .option(self.optional_text(option), |out, text| out.text(&text)),
                (Wire::Angles(index), Some(OptionValue::Vector(angles))) => {
                    floats(out.raw(&[index, ANGLES]), &angles)
                }
                (Wire::Bits(index, _), _) if last_bits != Some(index) => {
                    last_bits = Some(index);
                    out.raw(&[index, BYTE, self.bits(index)])
                }
                _ => continue,
            };
        }
        out.u8(END);
    }
}

fn floats<'w>(out: &'w mut Vec<u8>, numbers: &[f32]) -> &'w mut Vec<u8> {
    numbers.iter().fold(out, |out, &number| out.f32(number))
}
