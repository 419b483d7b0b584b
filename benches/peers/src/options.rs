//! The command line. All of it is checked before anything is timed.

use crate::bench::Group;
use crate::contenders::{PEERS, Run};
use crate::workloads::Scene;

const USAGE: &str = "usage: run SCENES [GROUPS] [PEERS], each a comma-separated list";

/// What to measure.
pub struct Options {
    pub scenes: Vec<Scene>,
    pub groups: Vec<Group>,
    pub peers: Vec<Run>,
}

impl Options {
    pub fn from_command_line() -> Result<Self, String> {
        let arguments: Vec<_> = std::env::args_os()
            .skip(1)
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect();
        if !(1..=3).contains(&arguments.len()) {
            return Err(USAGE.into());
        }
        let list = |position: usize| arguments.get(position).map_or("all", String::as_str);

        let groups = choose("group", list(1), Group::NAMED)?;
        let groups = groups.into_iter().map(|(_, group)| group).collect();
        let peers = choose_peers(list(2))?;
        let scenes = list(0).split(',').map(Scene::from_name);
        Ok(Self { scenes: scenes.collect::<Result<_, _>>()?, groups, peers })
    }
}

/// A peer that is not compiled in is an error if named, and a note under `all`.
fn choose_peers(list: &str) -> Result<Vec<Run>, String> {
    let mut peers = Vec::new();
    for (name, run) in choose("peer", list, PEERS)? {
        match run {
            Some(run) => peers.push(run),
            None if list == "all" => eprintln!("note: skipping `{name}`: its feature is off"),
            None => {
                return Err(format!("peer `{name}` needs a build with `--features {name}`"));
            }
        }
    }
    Ok(peers)
}

/// The entries of `known` that `list` names, in the order of `known`.
fn choose<T: Copy>(
    what: &str,
    list: &str,
    known: &[(&'static str, T)],
) -> Result<Vec<(&'static str, T)>, String> {
    if list == "all" {
        return Ok(known.to_vec());
    }
    let names: Vec<_> = known.iter().map(|&(name, _)| name).collect();
    let wanted: Vec<_> = list.split(',').collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(name)) {
        return Err(format!(
            "unknown {what} `{unknown}`: expected `all` or some of {}",
            names.join(",")
        ));
    }
    let chosen = known.iter().filter(|(name, _)| wanted.contains(name));
    Ok(chosen.copied().collect())
}
