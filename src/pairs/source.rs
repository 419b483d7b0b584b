//! The containers that a one-shot search takes.

use core::ops::Range;

use crate::bvh::Item;
use crate::flat::{Columns, Element, Store};
use crate::scene::Scene;
use crate::shape::{Kind, Shape};

/// Where a [`PairFinder`](super::PairFinder) looks: a reference to a [`Store`], [`Columns`] or a
/// [`Scene`], or a tuple of any two such references. The trait is sealed.
pub trait PairSource: sealed::Source {}

mod sealed {
    use super::{Item, Range, Scene, Shape};

    pub trait Source {
        #[doc(hidden)]
        fn source(&self) -> Erased<'_>;
    }

    pub enum Erased<'a> {
        Within(Side<'a>),
        Between(Side<'a>, Side<'a>),
    }

    #[derive(Clone, Copy)]
    pub enum Side<'a> {
        Scene(&'a Scene),
        Flat(&'a dyn Flat),
    }

    pub trait Container {
        fn side(&self) -> Side<'_>;
    }

    pub trait Flat: Sync {
        fn ids(&self) -> Range<usize>;
        fn holds_boxes(&self) -> bool;
        fn shape(&self, id: usize) -> Shape;
        /// Writes the bounds and ids of the objects from the id `first` on.
        fn bounds(&self, first: usize, out: &mut [Item]);
    }
}
use sealed::Container;
pub(super) use sealed::{Erased, Flat, Side};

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

impl Container for Scene {
    fn side(&self) -> Side<'_> {
        Side::Scene(self.checked())
    }
}

impl<F: Flat> Container for F {
    fn side(&self) -> Side<'_> {
        Side::Flat(self)
    }
}

impl<C: Container> PairSource for &C {}
impl<C: Container> sealed::Source for &C {
    fn source(&self) -> Erased<'_> {
        Erased::Within(self.side())
    }
}

impl<A: Container, B: Container> PairSource for (&A, &B) {}
impl<A: Container, B: Container> sealed::Source for (&A, &B) {
    fn source(&self) -> Erased<'_> {
        Erased::Between(self.0.side(), self.1.side())
    }
}
