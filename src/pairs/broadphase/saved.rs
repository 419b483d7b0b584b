//! A broadphase as bytes, and its first update after loading.

use alloc::vec::Vec;

use super::{Broadphase, Criteria, PairOptions};
use crate::error::Error;
use crate::output::Pairs;
use crate::saved::{self, Kind, Reader, check};
use crate::scene::Scene;

const LAYOUT: u32 = 1;

impl Broadphase {
    /// The pairs and their events as bytes, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut settled = self.clone();
        let events = settled.events();
        saved::seal(Kind::Broadphase, |writer| {
            for pairs in [events.pairs, events.began, events.ended] {
                writer.list(pairs.iter().copied());
            }
            let seen =
                self.seen.map(|(seen, criteria)| (seen.position(), criteria)).or(self.loaded);
            writer.index(LAYOUT, |writer| {
                writer.put(u8::from(seen.is_some()));
                if let Some((position, criteria)) = seen {
                    writer.put(position);
                    criteria.write(writer);
                }
            });
        })
    }

    /// The broadphase that was [saved](Self::to_bytes). If it was following the scene that was
    /// saved beside it, it goes on exactly as a clone would. With any other it reports the true
    /// difference. To tell which, its first update searches the whole scene.
    ///
    /// # Errors
    ///
    /// As for [`Scene::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        saved::open(Kind::Broadphase, bytes, |reader| {
            let [pairs, began, ended] =
                [read_pairs(reader), read_pairs(reader), read_pairs(reader)];
            let mut broadphase =
                Self { pairs: pairs?, began: began?, ended: ended?, ..Self::new() };
            if let Some(mut index) = reader.index(LAYOUT)? {
                if index.flag()? {
                    broadphase.loaded = Some((index.get()?, Criteria::read(&mut index)?));
                }
                index.end()?;
            }
            Ok(broadphase)
        })
    }

    /// Goes on as if `scene` had the history that it was following, if that gives the right pairs.
    pub(super) fn resume(
        &mut self,
        (position, criteria): (u64, Criteria),
        scene: &Scene,
        options: &PairOptions,
    ) -> Result<(), Error> {
        let mut trial = self.clone();
        trial.seen = Some((scene.changes().at(position), criteria));
        self.catch_up(scene, options)?;
        if trial.catch_up(scene, options).is_ok() && sorted(&trial.pairs) == sorted(&self.pairs) {
            *self = trial;
        }
        Ok(())
    }
}

fn sorted(pairs: &[[u32; 2]]) -> Vec<u64> {
    let mut keys: Vec<_> = pairs.iter().map(|&[a, b]| u64::from(a) << 32 | u64::from(b)).collect();
    keys.sort_unstable();
    keys
}

fn read_pairs(reader: &mut Reader) -> Result<Pairs, Error> {
    let pairs: Vec<[u32; 2]> = reader.list()?;
    let are_sound = pairs.len() <= 1 << 30
        && pairs.iter().all(|[a, b]| a < b)
        && sorted(&pairs).is_sorted_by(|a, b| a < b);
    check(are_sound, "a pair is repeated, or has the higher id first")?;
    let (len, mut list) = (pairs.len(), Pairs::reusing(pairs));
    list.advance(len);
    Ok(list)
}
