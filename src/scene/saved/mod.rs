//! A scene as bytes.

mod objects;

use alloc::sync::Arc;
use alloc::vec::Vec;

use self::objects::Source;
use super::changes::{Changes, unique_number};
use super::movers::Movers;
use super::remainders::EXACT;
use super::still::Still;
use super::{Hosted, Scene};
use crate::error::Error;
use crate::saved::{self, Kind, Reader, Writer, check};
use crate::shape::saved::{Loaded, Written};

const LAYOUT: u32 = 1;

const TWICE: &str = "two objects have the same id";

impl Scene {
    /// The scene as bytes, which are the same on every processor. Each hull, mesh and height field
    /// is in them once, however many objects share it.
    ///
    /// ```
    /// use cullet::{Error, Scene, Sphere};
    ///
    /// let scene: Scene = [(7, Sphere::new([0.0; 3], 1.0))].into_iter().collect();
    /// let bytes = scene.to_bytes();
    /// assert_eq!(Scene::from_bytes(&bytes)?.get(7), scene.get(7));
    /// assert!(matches!(Scene::from_bytes(&bytes[..40]), Err(Error::CutShort { .. })));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::seal(Kind::Scene, |writer| self.checked().write(writer))
    }

    /// The scene that was [saved](Self::to_bytes), from bytes at any address. Nothing is built
    /// again, and it goes on exactly as a clone would, order included.
    ///
    /// The bytes need not be trusted. Whatever loads is a sound scene, and its memory is in
    /// proportion to their length.
    ///
    /// # Errors
    ///
    /// If they are [something else](Error::NotSaved), [cut short](Error::CutShort),
    /// [damaged](Error::Damaged), or [from a later release](Error::NewerFormat).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        saved::open(Kind::Scene, bytes, Self::read)
    }

    fn write(&self, writer: &mut Writer) {
        const BYTES_A_BOX: usize = 34;
        writer.reserve(self.len() * BYTES_A_BOX);
        let empty = Still::default();
        let still = self.still.as_deref().unwrap_or(&empty);
        writer.index(LAYOUT, |writer| {
            writer.put(self.clock);
            still.write(writer);
            self.movers.write(writer);
            self.changes.write(writer, self.len());
        });
        writer.put(self.total_shift);

        let (written, tree) = (&mut Written::default(), &still.tree);
        writer.count(self.len());
        for slot in tree.object_slots() {
            objects::write(writer, written, &tree.object(slot), &tree.cargo.remainders.get(slot));
        }
        self.movers.objects().for_each(|mover| objects::write(writer, written, &mover, &EXACT));

        writer.count(self.occluders.iter().count());
        for (id, hosted) in self.occluders.iter() {
            let (host, occluder) = &*hosted.get();
            writer.put(*id);
            written.shape(writer, host);
            written.occluder(writer, occluder);
        }
        writer.count(self.chunks().count());
        for key in self.chunks() {
            writer.put(key);
            writer.list(self.chunks.members(key));
        }
    }

    fn read(reader: &mut Reader) -> Result<Self, Error> {
        let (mut scene, index) = (Self::new(), reader.index(LAYOUT)?);
        scene.total_shift = reader.get()?;
        check(scene.total_shift.iter().all(|it| it.abs() < 1e100), "the total shift is too large")?;
        let left = reader.count(objects::LEAST_BYTES)?;
        check(left <= Self::MAX_LEN, "the scene has too many objects")?;
        let mut source = Source { reader: *reader, loaded: Loaded::default(), left };
        match index {
            Some(index) => scene.read_indexed(index, &mut source)?,
            None => scene.build(&mut source)?,
        }
        check(source.left == 0, "the scene's index lacks some of its objects")?;
        *reader = source.reader;

        for _ in 0..reader.count(4)? {
            let (id, host) = (reader.get()?, source.loaded.shape(reader)?);
            check(
                scene.contains(id) && scene.occluders.get(id).is_none(),
                "an occluder has no object",
            )?;
            scene.occluders.insert(id, Hosted::new(host, source.loaded.occluder(reader)?));
        }
        for _ in 0..reader.count(12)? {
            let (key, ids) = (reader.get()?, reader.list()?);
            let is_sound = !scene.chunks.has(key)
                && ids.iter().all(|&id| scene.contains(id))
                && scene.chunks.insert(key, &ids, left);
            check(is_sound, "a chunk has objects that are not its own")?;
        }
        Ok(scene)
    }

    fn read_indexed(&mut self, mut index: Reader, source: &mut Source) -> Result<(), Error> {
        self.clock = index.get::<u32>()? % (1 << 31);
        let still = Still::read(&mut index, source.left, &mut |cargo, leaf, len| {
            source.fill(cargo, leaf, len)
        })?;
        check(still.tree.cargo.slots.len() == still.tree.object_count(), TWICE)?;
        self.movers = Movers::read(&mut index, source.left, &mut || {
            let (mover, _) = source.next()?;
            check(still.tree.slot_of(mover.id).is_none(), TWICE).map(|()| mover)
        })?;
        (self.still, self.still_version) = (Some(Arc::new(still)), unique_number());
        self.changes = Changes::read(&mut index, self.len())?;
        index.end()
    }

    fn build(&mut self, source: &mut Source) -> Result<(), Error> {
        self.reserve(source.left);
        while source.left > 0 {
            let (object, remainder) = source.next()?;
            check(!self.set(object.id, &object.shape, &object.properties), TWICE)?;
            let tree = &mut self.still_mut().tree;
            let slot = tree.slot_of(object.id).expect("it has just been added");
            tree.cargo.remainders.set(slot, &remainder);
        }
        self.edit().commit();
        Ok(())
    }
}
