//! The form in which a field goes to serde.
//!
//! Infinity is an ordinary value here, as in a ray's `t_max`, and JSON would lose it. So in formats
//! for people, a number that is not finite is a string.

use core::fmt;

use serde::de::{self, DeserializeOwned, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Aabb, Levels, OnTriangle};

pub(super) trait Field {
    type Form: Serialize + DeserializeOwned;

    fn form(self) -> Self::Form;

    fn of(form: Self::Form) -> Self;
}

macro_rules! as_they_are {
    ($($Type:ty),*) => {$(
        impl Field for $Type {
            type Form = Self;

            fn form(self) -> Self {
                self
            }

            fn of(form: Self) -> Self {
                form
            }
        }
    )*};
}
as_they_are!(bool, u32, u64, Aabb, Levels, OnTriangle);

impl<T: Field, const N: usize> Field for [T; N]
where
    [T::Form; N]: Serialize + DeserializeOwned,
{
    type Form = [T::Form; N];

    fn form(self) -> Self::Form {
        self.map(T::form)
    }

    fn of(form: Self::Form) -> Self {
        form.map(T::of)
    }
}

impl<T: Field> Field for Option<T> {
    type Form = Option<T::Form>;

    fn form(self) -> Self::Form {
        self.map(T::form)
    }

    fn of(form: Self::Form) -> Self {
        form.map(T::of)
    }
}

impl Field for f32 {
    type Form = Number;

    fn form(self) -> Number {
        Number(self)
    }

    fn of(form: Number) -> Self {
        form.0
    }
}

pub(super) struct Number(pub f32);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() && !self.0.is_finite() {
            true => serializer.collect_str(&self.0),
            false => serializer.serialize_f32(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(Written).map(Self),
            false => f32::deserialize(deserializer).map(Self),
        }
    }
}

struct Written;

impl Visitor<'_> for Written {
    type Value = f32;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a number, "inf", "-inf" or "NaN""#)
    }

    fn visit_f64<E>(self, value: f64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f32, E> {
        text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}
