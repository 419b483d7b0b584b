//! The tab-separated output.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Write};
use std::sync::{Mutex, PoisonError};

use super::{Bench, Check, Group, Samples};

/// One contender's result on one workload.
pub struct Row<'a> {
    pub workload: &'a str,
    pub contender: &'a str,
    /// The calls in one sample.
    pub calls: usize,
    /// The objects or queries that one call covers.
    pub items: usize,
    pub samples: Samples,
    pub check: Check,
}

pub fn print_header() {
    print_line(
        "scene\tworkload\tcontender\tmin_us\tmedian_us\tmedian_ns_per_item\truns\tcount\tchecksum",
    );
}

impl Bench<'_> {
    /// Says on standard error, once per run, that a contender lacks its instruction set.
    pub fn skip(&self, group: Group, contender: &'static str, needs: &str) {
        static NOTED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());

        let mut noted = NOTED.lock().unwrap_or_else(PoisonError::into_inner);
        if self.wants(group) && noted.insert(contender) {
            eprintln!("note: cannot measure the rows of `{contender}`: they need {needs}");
        }
    }

    pub(super) fn report(&self, row: Row) {
        let microseconds_per_call = |seconds: f64| seconds * 1e6 / row.calls as f64;
        let min = microseconds_per_call(row.samples.min());
        let median = microseconds_per_call(row.samples.median());
        let per_item = median * 1e3 / row.items as f64;
        print_line(&format!(
            "{}\t{}\t{}\t{min:.3}\t{median:.3}\t{per_item:.3}\t{}\t{}\t{:.6e}",
            self.scene.name,
            row.workload,
            row.contender,
            row.samples.len(),
            row.check.count,
            row.check.sum,
        ));
    }
}

/// Ends the process if nobody can read the results, as when they are piped into `head`.
fn print_line(line: &str) {
    if let Err(error) = writeln!(io::stdout(), "{line}") {
        if error.kind() != ErrorKind::BrokenPipe {
            eprintln!("error: cannot write results: {error}");
        }
        std::process::exit(1);
    }
}
