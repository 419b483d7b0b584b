//! A glTF file with real data, built up by a test.

use serde_json::{Value, json};

use super::*;

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// The corners of the triangle that [`Fixture::triangle`] holds.
pub const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The notes of a primitive that keeps its bounds for want of "absent.bin", and estimates them.
pub const ABSENT: [&str; 2] = ["keep their bounds (cannot read the buffer \"absent", "too large"];

pub fn triangle_at(x: f32) -> [f32; 6] {
    [x, 0.0, 0.0, x + 1.0, 1.0, 0.0]
}

#[derive(Clone)]
pub struct Fixture {
    pub json: Value,
    /// Buffer 0.
    pub bytes: Vec<u8>,
}

impl Fixture {
    /// Node 0 shows mesh 0, whose positions are accessor 0, in view 0.
    pub fn new(component: u32, positions: &[[f64; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "buffers": [{}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}],
        });
        let mut fixture = Self { json, bytes: Vec::new() };
        fixture.accessor(component, positions);
        fixture
    }

    pub fn triangle() -> Self {
        Self::new(F32, &TRIANGLE)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Stores `numbers` in a new view, and gives its index.
    pub fn view(&mut self, component: u32, numbers: &[f64]) -> usize {
        let start = self.bytes.len();
        for &number in numbers {
            match component {
                I8 | U8 => self.bytes.push(number as i32 as u8),
                I16 | U16 => self.bytes.extend((number as i32 as u16).to_le_bytes()),
                U32 => self.bytes.extend((number as u32).to_le_bytes()),
                _ => self.bytes.extend((number as f32).to_le_bytes()),
            }
        }
        let length = self.bytes.len() - start;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.bytes.len());
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length}))
    }

    /// Stores `elements` in a new accessor with a view of its own, and gives its index.
    pub fn accessor<const N: usize>(&mut self, component: u32, elements: &[[f64; N]]) -> usize {
        let view = self.view(component, elements.as_flattened());
        let end = |pick: fn(f64, f64) -> f64| -> Vec<_> {
            (0..N).map(|k| elements.iter().map(|element| element[k]).reduce(pick)).collect()
        };
        let accessor = json!({
            "bufferView": view, "componentType": component, "count": elements.len(),
            "type": match N { 1 => "SCALAR".into(), 16 => "MAT4".into(), _ => format!("VEC{N}") },
            "min": end(f64::min), "max": end(f64::max),
        });
        self.push("accessors", accessor)
    }

    pub fn normalized<const N: usize>(&mut self, component: u32, elements: &[[f64; N]]) -> usize {
        let index = self.accessor(component, elements);
        self.json["accessors"][index]["normalized"] = json!(true);
        index
    }

    /// Replaces the elements of a float accessor at `indices`, which are of the type `component`.
    pub fn sparse(
        &mut self,
        accessor: usize,
        component: u32,
        indices: &[f64],
        values: &[[f64; 3]],
    ) {
        self.json["accessors"][accessor]["sparse"] = json!({
            "count": indices.len(),
            "indices": {"bufferView": self.view(component, indices), "componentType": component},
            "values": {"bufferView": self.view(F32, values.as_flattened())},
        });
    }

    /// Gives node 0 instances with these accessors.
    pub fn instance(&mut self, attributes: Value) {
        self.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = attributes;
    }

    /// Marks a view as meshopt does, and points it at a buffer without data.
    pub fn compress(&mut self, view: usize) {
        let fallback = json!({"EXT_meshopt_compression": {"fallback": true}});
        let buffer = self.push("buffers", json!({"byteLength": 1024, "extensions": fallback}));
        let view = &mut self.json["bufferViews"][view];
        view["buffer"] = json!(buffer);
        view["extensions"] = json!({"EXT_meshopt_compression": {"buffer": 0}});
    }

    pub fn push(&mut self, array: &str, item: Value) -> usize {
        let items = self.json[array].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    /// A copy in which the field at a JSON pointer is set.
    pub fn with(&self, pointer: &str, value: Value) -> Self {
        let (mut copy, (object, field)) = (self.clone(), pointer.rsplit_once('/').unwrap());
        copy.json.pointer_mut(object).unwrap()[field] = value;
        copy
    }

    pub fn glb(&self) -> Vec<u8> {
        let word = |value: usize| (value as u32).to_le_bytes();
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = 28 + text.len() + self.bytes.len();
        let header = [*b"glTF", word(2), word(length), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }

    pub fn load(&self) -> Result<Level, String> {
        load("a.glb", self.glb())
    }

    /// Loads it as text, with buffer 0 at `uri`.
    pub fn load_from(&self, uri: &str) -> Result<Level, String> {
        load("a.gltf", self.with("/buffers/0/uri", json!(uri)).json.to_string())
    }
}
