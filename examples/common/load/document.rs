//! The parts of a glTF file that geometry depends on.
//!
//! `gltf::Gltf` is too strict for real levels: it refuses most required extensions, empty scenes,
//! and animations of anything but nodes. So only the parts that can move a vertex are read into the
//! crate's types.

use gltf::json::buffer::View;
use gltf::json::deserialize::{from_str, from_value};
use gltf::json::{Accessor, Buffer, Error, Index, Mesh, Node, Skin, Value};

use super::extensions;

/// An item that most levels never use, so a fault in it counts only once it is used.
pub type Parsed<T> = Result<T, Error>;

/// A parsed file. Its indices are not yet checked.
pub struct Document<'a> {
    pub accessors: Vec<Accessor>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    /// The root nodes of each scene.
    pub scenes: Vec<Vec<Index<Node>>>,
    pub default_scene: Option<usize>,
    pub skins: Vec<Parsed<Skin>>,
    pub views: Vec<Parsed<View>>,
    pub buffers: Vec<Parsed<Buffer>>,
    /// The `BIN` chunk of a GLB file.
    pub binary: Option<&'a [u8]>,
}

impl<'a> Document<'a> {
    /// Reads binary or text glTF. The content tells which, since files get renamed.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, String> {
        let (text, rest) =
            if bytes.starts_with(b"glTF") { json_chunk(bytes)? } else { (bytes, &[][..]) };
        let mut root = json(text)?;
        match root["asset"]["version"].as_str() {
            Some(version) if version.split('.').next() == Some("2") => {}
            Some(version) => return Err(format!("glTF version {version:?} is not supported")),
            None => return Err("not glTF: the JSON has no asset.version string".into()),
        }
        extensions::check(&field::<Vec<_>>(&mut root, "extensionsRequired", from_value)?)?;
        restore_integers(&mut root);
        let roots = |mut scene: Value| field(&mut scene, "nodes", from_value);
        let scenes: Vec<Value> = field(&mut root, "scenes", from_value)?;
        Ok(Self {
            accessors: field(&mut root, "accessors", from_value)?,
            meshes: field(&mut root, "meshes", from_value)?,
            nodes: field(&mut root, "nodes", from_value)?,
            scenes: scenes.into_iter().map(roots).collect::<Result<_, _>>()?,
            default_scene: field(&mut root, "scene", from_value)?,
            skins: items(&mut root, "skins", from_value),
            views: items(&mut root, "bufferViews", from_value),
            buffers: items(&mut root, "buffers", from_value),
            binary: binary_chunk(rest),
        })
    }
}

pub fn get<'a, T>(items: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, String> {
    items.get(index.value()).ok_or_else(|| format!("bad glTF: {what} {index} does not exist"))
}

pub fn get_parsed<'a, T>(
    items: &'a [Parsed<T>],
    index: Index<T>,
    what: &str,
) -> Result<&'a T, String> {
    let item = get(items, Index::new(index.value() as u32), what)?;
    item.as_ref().map_err(|error| format!("bad glTF in {what} {index}: {error}"))
}

/// Null if the node does not have the extension.
pub fn node_extension<'a>(node: &'a Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

/// glTF lets an integer be written as `3.0`, which the crate's types refuse. The parser has
/// already limited the depth.
fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number == f64::from(number as u32))
            {
                *value = Value::from(whole as u32);
            }
        }
    }
}

/// Takes a field that may be absent out of `object`.
fn field<T: Default>(
    object: &mut Value,
    name: &str,
    convert: fn(Value) -> Result<T, Error>,
) -> Result<T, String> {
    match object.get_mut(name).map(Value::take) {
        None | Some(Value::Null) => Ok(T::default()),
        Some(value) => convert(value).map_err(|error| format!("bad glTF in \"{name}\": {error}")),
    }
}

/// Takes an array out of `object`, and converts each item apart.
fn items<T>(object: &mut Value, name: &str, convert: fn(Value) -> Parsed<T>) -> Vec<Parsed<T>> {
    match object.get_mut(name).map(Value::take) {
        Some(Value::Array(items)) => items.into_iter().map(convert).collect(),
        _ => Vec::new(),
    }
}

fn json(bytes: &[u8]) -> Result<Value, String> {
    if bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]) {
        return Err("the text is UTF-16, and glTF must be saved as UTF-8".into());
    }
    // Exporters write names in legacy encodings, add byte-order marks, and pad with zeros.
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\0');
    match text.trim_start().chars().next() {
        None => Err("the file is blank".into()),
        Some('{') => from_str(text).map_err(|error| {
            format!("{}: {error}", if error.is_eof() { "truncated" } else { "bad JSON" })
        }),
        Some(_) => Err("not glTF: it starts with neither a JSON object nor a GLB header".into()),
    }
}

/// The JSON of a GLB file, and what follows it. `gltf::Glb` would refuse unknown chunks there.
fn json_chunk(bytes: &[u8]) -> Result<(&[u8], &[u8]), String> {
    let truncated = |needed: usize| format!("truncated: it has {} of {needed} bytes", bytes.len());
    let Some((header, rest)) = bytes.split_first_chunk::<20>() else {
        return Err("truncated: it ends inside the GLB header".into());
    };
    let [_, version, length, json_length, _] =
        bytemuck::cast::<_, [u32; 5]>(*header).map(|word| u32::from_le(word) as usize);
    if version != 2 {
        return Err(format!("GLB version {version} is not supported"));
    }
    if bytes.len() < length {
        return Err(truncated(length));
    }
    if !header.ends_with(b"JSON") {
        return Err("bad GLB: its first chunk is not JSON".into());
    }
    rest.split_at_checked(json_length)
        .ok_or_else(|| truncated(json_length.saturating_add(header.len())))
}

/// The data of the chunk that starts `bytes`, if it is the binary one. If it is cut short, the
/// buffer view that runs past its end says so.
fn binary_chunk(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let data = rest.strip_prefix(b"BIN\0")?;
    Some(data.get(..u32::from_le_bytes(*length) as usize).unwrap_or(data))
}
