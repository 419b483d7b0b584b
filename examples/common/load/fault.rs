//! Why data could not be read, and the limits that keep a small file from taking hours.

use std::cell::Cell;

#[derive(Clone)]
pub enum Fault {
    /// The file may be sound, but the data is missing, compressed or too much. An estimate may do.
    OutOfReach(String),
    /// The file breaks the specification.
    Malformed(String),
}

impl Fault {
    pub fn malformed(what: impl std::fmt::Display) -> Self {
        Self::Malformed(format!("bad glTF: {what}"))
    }
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::Malformed(cause)
    }
}

impl From<Fault> for String {
    fn from((Fault::OutOfReach(cause) | Fault::Malformed(cause)): Fault) -> Self {
        cause
    }
}

/// An allowance for a whole level. Nodes share meshes and meshes share accessors, so the size of
/// the file does not bound the work.
pub struct Budget {
    limit: u64,
    unit: &'static str,
    spent: Cell<u64>,
}

impl Budget {
    pub fn new(limit: u64, unit: &'static str) -> Self {
        Self { limit, unit, spent: Cell::new(0) }
    }

    /// Takes all of `amount` or, if that is more than is left, nothing.
    pub fn spend(&self, amount: u64) -> Result<(), Fault> {
        let (Self { limit, unit, .. }, total) = (self, self.spent.get().saturating_add(amount));
        if total > *limit {
            return Err(Fault::OutOfReach(format!(
                "the level is past the limit of {limit} {unit}"
            )));
        }
        self.spent.set(total);
        Ok(())
    }
}
