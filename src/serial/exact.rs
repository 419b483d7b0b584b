//! A point in `f64`. In formats for people its numbers are strings, since some readers of JSON get
//! the last bit of a number wrong.

use alloc::string::{String, ToString};

use glam::DVec3;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<S: Serializer>(point: &DVec3, serializer: S) -> Result<S::Ok, S::Error> {
    match serializer.is_human_readable() {
        true => point.to_array().map(|value| value.to_string()).serialize(serializer),
        false => point.to_array().serialize(serializer),
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DVec3, D::Error> {
    if !deserializer.is_human_readable() {
        return <[f64; 3]>::deserialize(deserializer).map(DVec3::from);
    }
    let texts = <[String; 3]>::deserialize(deserializer)?;
    let [x, y, z] = texts.map(|text| text.parse().map_err(D::Error::custom));
    Ok(DVec3::new(x?, y?, z?))
}
