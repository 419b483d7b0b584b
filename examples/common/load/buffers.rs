//! The bytes of a glTF file's buffers, each fetched when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use data_url::DataUrl;
use gltf::json::Index;
use gltf::json::buffer::View;
use percent_encoding::percent_decode_str;

use super::document::{Document, get_parsed};
use super::extensions::MESHOPT;
use super::fault::Fault;

type Bytes = Rc<Vec<u8>>;

pub struct Buffers<'a> {
    pub document: &'a Document<'a>,
    /// Where relative URIs start.
    folder: &'a Path,
    fetched: Vec<OnceCell<Result<Bytes, Fault>>>,
    /// Any number of buffers may name one file, which is held once.
    files: RefCell<HashMap<PathBuf, Bytes>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, folder: &'a Path) -> Self {
        let fetched = vec![OnceCell::new(); document.buffers.len()];
        Self { document, folder, fetched, files: RefCell::default() }
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), Fault> {
        let view = get_parsed(&self.document.views, index, "buffer view")?;
        let buffer = view.buffer;
        let uri = &get_parsed(&self.document.buffers, buffer, "buffer")?.uri;
        let bytes = match (uri, self.document.binary) {
            (Some(uri), _) => {
                let fetched = self.fetched[buffer.value()].get_or_init(|| self.fetch(uri));
                fetched.as_ref().map_err(Fault::clone)?.as_slice()
            }
            (None, Some(chunk)) if buffer.value() == 0 => chunk,
            // A compressed view points to a buffer without data, unless there is a plain copy.
            (None, _) => {
                return Err(Fault::OutOfReach(match compression(view) {
                    Some(name) => format!("the data is compressed with {name}, which is not read"),
                    None => format!("buffer {buffer} has neither a URI nor a GLB chunk"),
                }));
            }
        };
        let start = view.byte_offset.unwrap_or_default().0;
        let (end, length) = (start.saturating_add(view.byte_length.0), bytes.len());
        if end > length as u64 {
            let cause = format!("buffer {buffer} has {length} bytes, and view {index} needs {end}");
            return Err(Fault::Malformed(format!("truncated: {cause}")));
        }
        // Old exporters write a stride of zero for packed data.
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        Ok((&bytes[start as usize..end as usize], stride))
    }

    fn fetch(&self, uri: &str) -> Result<Bytes, Fault> {
        if let Ok(data) = DataUrl::process(uri) {
            let bad = |error| Fault::malformed(format!("a data URI is not base64: {error}"));
            return Ok(Rc::new(data.decode_to_vec().map_err(bad)?.0));
        }
        if uri.starts_with("data:") {
            return Err(Fault::malformed("a data URI has no comma"));
        }
        let name = percent_decode_str(uri).decode_utf8_lossy();
        let read = if uri.contains("://") {
            Err("it must be a path or a data URI".into())
        } else {
            self.file(&self.folder.join(&*name)).map_err(|error| error.to_string())
        };
        read.map_err(|why| Fault::OutOfReach(format!("cannot read the buffer {name:?}: {why}")))
    }

    fn file(&self, path: &Path) -> std::io::Result<Bytes> {
        let path = path.canonicalize()?;
        if let Some(bytes) = self.files.borrow().get(&path) {
            return Ok(bytes.clone());
        }
        // A pipe or a device might never end.
        if !path.is_file() {
            return Err(std::io::Error::other("it is not a file"));
        }
        let bytes = Rc::new(std::fs::read(&path)?);
        super::refuse_lfs_pointer(&bytes).map_err(std::io::Error::other)?;
        self.files.borrow_mut().insert(path, bytes.clone());
        Ok(bytes)
    }
}

fn compression(view: &View) -> Option<&'static str> {
    let extensions = &view.extensions.as_ref()?.others;
    MESHOPT.into_iter().find(|&name| extensions.contains_key(name))
}
