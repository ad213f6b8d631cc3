//! Writes the protocol's field types.

use terrane_data::{BlockPos, ItemStack, Rotation, Text, Uuid, Vec3};

/// Appends fields to a packet. Numbers of fixed size are big-endian.
pub(crate) trait Writer {
    fn buffer(&mut self) -> &mut Vec<u8>;

    #[inline]
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.buffer().extend_from_slice(bytes);
        self
    }

    #[inline]
    fn u8(&mut self, value: u8) -> &mut Self {
        self.buffer().push(value);
        self
    }

    #[inline]
    fn bool(&mut self, value: bool) -> &mut Self {
        self.u8(value.into())
    }

    /// A byte whose lowest bit is the first flag.
    fn flags(&mut self, flags: &[bool]) -> &mut Self {
        self.u8(flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag)))
    }

    #[inline]
    fn i16(&mut self, value: i16) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    #[inline]
    fn i32(&mut self, value: i32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    #[inline]
    fn i64(&mut self, value: i64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    #[inline]
    fn f32(&mut self, value: f32) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    #[inline]
    fn f64(&mut self, value: f64) -> &mut Self {
        self.raw(&value.to_be_bytes())
    }

    #[inline]
    fn var_int(&mut self, value: i32) -> &mut Self {
        self.var_long((value as u32).into())
    }

    #[inline]
    fn var_long(&mut self, value: i64) -> &mut Self {
        let mut rest = value as u64;
        while rest >= 0x80 {
            self.u8(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.u8(rest as u8)
    }

    #[inline]
    fn count(&mut self, count: usize) -> &mut Self {
        self.var_long(count as i64)
    }

    fn string(&mut self, value: &str) -> &mut Self {
        self.count(value.len()).raw(value.as_bytes())
    }

    fn uuid(&mut self, value: Uuid) -> &mut Self {
        self.raw(value.as_bytes())
    }

    fn text(&mut self, value: &Text) -> &mut Self {
        value.write_nbt(self.buffer());
        self
    }

    #[inline]
    fn vec3(&mut self, value: Vec3) -> &mut Self {
        self.f64(value.x).f64(value.y).f64(value.z)
    }

    #[inline]
    fn rotation(&mut self, value: Rotation) -> &mut Self {
        self.f32(value.yaw).f32(value.pitch)
    }

    /// A whole-number scale, and each component as 15 bits from minus to plus that scale.
    fn short_vec3(&mut self, value: Vec3) -> &mut Self {
        let parts = [value.x, value.y, value.z];
        let scale = parts.iter().fold(1.0, |most, part| part.abs().ceil().max(most));
        let [x, y, z] = parts.map(|part| ((part / scale + 1.0) * 16383.0).round() as u64);
        let (scale, is_long) = (scale as u64, scale > 3.0);
        let bits = scale & 3 | u64::from(is_long) << 2 | x << 3 | y << 18 | z << 33;
        self.raw(&(bits as u16).to_le_bytes()).i32((bits >> 16) as i32);
        if is_long { self.var_int((scale >> 2) as i32) } else { self }
    }

    /// 26 bits of x, 26 of z and 12 of y.
    fn block_pos(&mut self, BlockPos { x, y, z }: BlockPos) -> &mut Self {
        self.i64(i64::from(x) << 38 | i64::from(z & 0x3ff_ffff) << 12 | i64::from(y & 0xfff))
    }

    fn slot(&mut self, stack: Option<&ItemStack>) -> &mut Self {
        crate::stack::write(self.buffer(), stack);
        self
    }

    fn shown_slot(&mut self, stack: Option<&ItemStack>) -> &mut Self {
        crate::stack::write_shown(self.buffer(), stack);
        self
    }

    fn option<T>(
        &mut self,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        match value {
            Some(value) => write(self.bool(true), value),
            None => self.bool(false),
        }
    }

    fn list<T>(
        &mut self,
        values: &[T],
        mut write: impl for<'w> FnMut(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        values.iter().fold(self.count(values.len()), |out, value| write(out, value))
    }
}

impl Writer for Vec<u8> {
    #[inline]
    fn buffer(&mut self) -> &mut Vec<u8> {
        self
    }
}

/// Replaces the spare byte at `at` with the length of all that follows it.
#[inline]
pub(crate) fn patch_length(out: &mut Vec<u8>, at: usize) {
    let length = out.len() - at - 1;
    if length < 0x80 {
        out[at] = length as u8;
    } else {
        patch_long_length(out, at, length);
    }
}

fn patch_long_length(out: &mut Vec<u8>, at: usize, length: usize) {
    let end = out.len();
    out.count(length);
    let width = out.len() - end;
    let mut prefix = [0; 10];
    prefix[..width].copy_from_slice(&out[end..]);
    out.pop();
    out.copy_within(at + 1..end, at + width);
    out[at..at + width].copy_from_slice(&prefix[..width]);
}
