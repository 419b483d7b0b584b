//! The `serde` feature. Value types go field by field, and what has `to_bytes` as those bytes.

pub(crate) mod exact;
mod field;
mod values;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use crate::{Broadphase, HeightField, Hull, Mesh, Scene};

macro_rules! as_bytes {
    ($($Type:ty),*) => {$(
        impl Serialize for $Type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bytes(&self.to_bytes())
            }
        }

        impl<'de> Deserialize<'de> for $Type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(D::Error::custom)
            }
        }
    )*};
}
as_bytes!(Scene, Mesh, HeightField, Hull, Broadphase);
