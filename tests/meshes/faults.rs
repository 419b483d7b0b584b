//! Collecting the failures of a long run, so that one kind does not hide the others.

use std::collections::BTreeMap;

/// Panics when it is dropped, if a check has failed.
#[derive(Default)]
pub struct Faults(BTreeMap<String, (usize, String)>);

impl Faults {
    pub fn add(&mut self, kind: String, example: impl FnOnce() -> String) {
        self.0.entry(kind).or_insert_with(|| (0, example())).0 += 1;
    }
}

impl Drop for Faults {
    fn drop(&mut self) {
        for (kind, (count, example)) in &self.0 {
            println!("{count} times {kind}, first: {example}");
        }
        assert!(self.0.is_empty() || std::thread::panicking(), "{} kinds of fault", self.0.len());
    }
}

/// Unless the condition holds, notes a fault of that kind, with the values that show it.
macro_rules! expect {
    ($faults:expr, $holds:expr, $kind:literal $(, $value:expr)* $(,)?) => {{
        let holds: bool = $holds;
        if !holds {
            let example = || [$(format!("{} = {:?}", stringify!($value), $value)),*].join("; ");
            $faults.add(format!($kind), example);
        }
    }};
}
