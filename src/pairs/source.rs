//! The containers that a one-shot search takes.

use crate::bvh::Item;
use crate::flat::{Columns, Element, Store};
use crate::scene::Scene;
use crate::shape::{Kind, Shape};
use core::ops::Range;

/// Where a [`PairFinder`](super::PairFinder) looks: a reference to a [`Store`], [`Columns`] or a
/// [`Scene`], or a tuple of two references to stores or columns. The trait is sealed.
pub trait PairSource: sealed::Source {}

mod sealed {
    use super::{Item, Range, Scene, Shape};

    pub trait Source {
        #[doc(hidden)]
        fn source(&self) -> Erased<'_>;
    }

    pub enum Erased<'a> {
        Scene(&'a Scene),
        Within(&'a dyn Flat),
        Between(&'a dyn Flat, &'a dyn Flat),
    }

    pub trait Flat: Sync {
        fn ids(&self) -> Range<usize>;
        fn holds_boxes(&self) -> bool;
        fn shape(&self, id: usize) -> Shape;
        /// Writes the bounds and ids of the objects from the id `first` on.
        fn bounds(&self, first: usize, out: &mut [Item]);
    }
}
pub(super) use sealed::{Erased, Flat};

impl<T: Element> Flat for Columns<'_, T> {
    fn ids(&self) -> Range<usize> {
        self.ids()
    }

    fn holds_boxes(&self) -> bool {
        T::KIND == Kind::Aabb
    }

    fn shape(&self, id: usize) -> Shape {
        self.at(id).into()
    }

    fn bounds(&self, first: usize, out: &mut [Item]) {
        let part = self.cut(first..first + out.len());
        for (index, item) in out.iter_mut().enumerate() {
            let aabb = part.at(index).into().leaf_box();
            let id = (first + index) as u32;
            *item = Item { aabb, id, source: id };
        }
    }
}

impl<T: Element> Flat for Store<T> {
    fn ids(&self) -> Range<usize> {
        0..self.len()
    }

    fn holds_boxes(&self) -> bool {
        T::KIND == Kind::Aabb
    }

    fn shape(&self, id: usize) -> Shape {
        self.get(id as u32).expect("the id is in range").into()
    }

    fn bounds(&self, first: usize, out: &mut [Item]) {
        Columns::from(self).bounds(first, out);
    }
}

impl PairSource for &Scene {}
impl sealed::Source for &Scene {
    fn source(&self) -> Erased<'_> {
        Erased::Scene(self)
    }
}

impl<F: Flat> PairSource for &F {}
impl<F: Flat> sealed::Source for &F {
    fn source(&self) -> Erased<'_> {
        Erased::Within(*self)
    }
}

impl<A: Flat, B: Flat> PairSource for (&A, &B) {}
impl<A: Flat, B: Flat> sealed::Source for (&A, &B) {
    fn source(&self) -> Erased<'_> {
        Erased::Between(self.0, self.1)
    }
}
