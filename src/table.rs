//! An array that its clones share, but for the pages that one of them has changed.

use core::mem::{needs_drop, take};
use core::ops::{Index, IndexMut};

use ecow::EcoVec;

/// A growable array with a clone that copies nothing.
///
/// Until it is changed while it is shared, it is *whole*, and a read costs what it does in a `Vec`.
/// After that it is *patched*: the shared array stays as it is, under copies of the pages that
/// differ. It becomes whole again when it is changed after the others have let go, or when many
/// pages differ. Which of the two it is shows in nothing but time and memory.
#[derive(Clone)]
pub(crate) struct Table<T> {
    /// Empty while it is patched, so that the bounds check is the only test that a read makes.
    whole: EcoVec<T>,
    patched: Patched<T>,
}

#[derive(Clone)]
struct Patched<T> {
    base: EcoVec<T>,
    /// An empty page stands for that part of the base.
    pages: EcoVec<EcoVec<T>>,
    /// How many are not empty.
    copied: usize,
    len: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { whole: EcoVec::new(), patched: Patched::default() }
    }
}

impl<T> Default for Patched<T> {
    fn default() -> Self {
        Self { base: EcoVec::new(), pages: EcoVec::new(), copied: 0, len: 0 }
    }
}

impl<T> Table<T> {
    /// The values on a page, which is up to 4 KiB.
    const PAGE: usize = 1 << (4096 / size_of::<T>()).ilog2();

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.whole.len() + self.patched.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How long it can get before it takes more memory, clones aside.
    pub fn capacity(&self) -> usize {
        self.whole.capacity().max(self.patched.base.capacity()).max(self.patched.len)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        if let Some(value) = self.whole.get(index) {
            return Some(value);
        }
        let Patched { base, pages, .. } = &self.patched;
        pages.get(index / Self::PAGE)?.get(index % Self::PAGE).or(base.get(index))
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// Removes every value, and keeps the memory unless that is shared.
    pub fn clear(&mut self) {
        if self.patched.len > 0 {
            self.whole = take(&mut self.patched).base;
        }
        self.whole.clear();
    }
}

impl<T: Clone> Table<T> {
    pub fn filled(value: T, len: usize) -> Self {
        Self { whole: EcoVec::from_elem(value, len), patched: Patched::default() }
    }

    /// Whether it is whole and has no clone, so that a write allocates nothing.
    #[inline(always)]
    pub fn is_own_and_whole(&mut self) -> bool {
        self.patched.len == 0 && self.whole.is_unique()
    }

    /// All values, if that copies nothing. It spares each of many writes its test.
    #[inline(always)]
    pub fn own_mut(&mut self) -> Option<&mut [T]> {
        self.is_own_and_whole().then(|| self.whole.make_mut())
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index < self.whole.len() && self.whole.is_unique() {
            return Some(&mut self.whole.make_mut()[index]);
        }
        (index < self.len()).then(|| self.unshare(index))
    }

    /// Without [room](Self::reserve), a whole table doubles.
    #[inline]
    pub fn push(&mut self, value: T) {
        if self.is_own_and_whole() || self.choose_form() {
            return self.whole.push(value);
        }
        let page = self.patched.len / Self::PAGE;
        if page == self.patched.pages.len() {
            self.patched.pages.push(EcoVec::new());
        }
        self.own_page(page).push(value);
        self.patched.len += 1;
    }

    /// Makes room for `total` values and no more, unless it is shared: that would copy it.
    pub fn reserve(&mut self, total: usize) {
        if total > self.capacity() && self.is_own_and_whole() {
            self.move_to(total);
        }
    }

    /// Makes it at least so long.
    pub fn grow(&mut self, len: usize, value: T) {
        self.reserve(len);
        let some: [T; 32] = core::array::from_fn(|_| value.clone());
        while self.len() < len {
            match self.is_own_and_whole() {
                true => self.whole.extend_from_slice(&some[..some.len().min(len - self.len())]),
                false => self.push(value.clone()),
            }
        }
    }

    /// Removes the last value of a table that has one.
    pub fn pop(&mut self) -> T {
        if !(self.is_own_and_whole() || self.choose_form()) {
            let last = self.patched.len - 1;
            // The base must not show through where a value has gone.
            if last >= self.patched.base.len() && last > 0 {
                let page = self.own_page(last / Self::PAGE);
                let (value, is_emptied) = (page.pop(), page.is_empty());
                self.patched.copied -= usize::from(is_emptied);
                self.patched.len = last;
                return value.expect("the page is not the base's");
            }
            self.make_whole();
        }
        self.whole.pop().expect("there is a value")
    }

    pub fn truncate(&mut self, len: usize) {
        self.make_whole();
        self.whole.truncate(len);
    }

    /// All values, for a change to most of them.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.make_whole();
        self.whole.make_mut()
    }

    /// Frees spare memory. While that is shared, it takes a copy only if most of it is spare.
    pub fn shrink_to_fit(&mut self) {
        let is_own = self.whole.is_unique() && self.patched.base.is_unique();
        if self.capacity() > if is_own { self.len() } else { 2 * self.len() } {
            let mut whole = EcoVec::with_capacity(self.len());
            self.iter().for_each(|value| whole.push(value.clone()));
            *self = Self { whole, patched: Patched::default() };
        }
    }

    #[cold]
    fn unshare(&mut self, index: usize) -> &mut T {
        match self.choose_form() {
            true => &mut self.whole.make_mut()[index],
            false => &mut self.own_page(index / Self::PAGE).make_mut()[index % Self::PAGE],
        }
    }

    /// Makes a table that is not its own and whole either that, and returns `true`, or patched.
    fn choose_form(&mut self) -> bool {
        let pages = self.len().div_ceil(Self::PAGE);
        let Patched { base, copied, len, .. } = &mut self.patched;
        let is_better_whole = match *len {
            0 => pages <= 4,
            _ => !needs_drop::<T>() && (base.is_unique() || 4 * *copied > pages),
        };
        if is_better_whole {
            self.make_whole();
        } else if *len == 0 {
            let (len, base) = (self.whole.len(), take(&mut self.whole));
            self.patched =
                Patched { base, pages: EcoVec::from_elem(EcoVec::new(), pages), copied: 0, len };
            // The base would keep alive what a value shares, after that value has been replaced.
            if needs_drop::<T>() {
                (0..pages).for_each(|page| _ = self.own_page(page));
                self.patched.base = EcoVec::new();
            }
        }
        is_better_whole
    }

    /// A page of a patched table, copied from the base if it has not been.
    fn own_page(&mut self, page: usize) -> &mut EcoVec<T> {
        let Patched { base, pages, copied, .. } = &mut self.patched;
        let (own, rest) = (&mut pages.make_mut()[page], base.get(page * Self::PAGE..));
        if own.is_empty() {
            *own = rest.map_or_else(EcoVec::new, |rest| rest[..rest.len().min(Self::PAGE)].into());
            *copied += 1;
        }
        own
    }

    /// Makes it its own, too.
    fn make_whole(&mut self) {
        let capacity = self.capacity();
        let Patched { base, pages, len, .. } = take(&mut self.patched);
        if len > 0 {
            self.whole = base;
        }
        if !self.whole.is_unique() || capacity > self.whole.capacity() {
            self.move_to(capacity);
        }
        for (page, start) in pages.iter().zip((0..).step_by(Self::PAGE)) {
            let old = self.whole.make_mut().get_mut(start..).unwrap_or_default();
            let kept = page.len().min(old.len());
            old[..kept].clone_from_slice(&page[..kept]);
            self.whole.extend_from_slice(&page[kept..]);
        }
    }

    fn move_to(&mut self, capacity: usize) {
        let old = core::mem::replace(&mut self.whole, EcoVec::with_capacity(capacity));
        self.whole.extend_from_slice(&old);
    }
}

impl<T: Clone> From<&[T]> for Table<T> {
    fn from(values: &[T]) -> Self {
        Self { whole: values.into(), patched: Patched::default() }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("the index is in range")
    }
}

impl<T: Clone> IndexMut<usize> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.get_mut(index).expect("the index is in range")
    }
}

#[cfg(test)]
mod tests {
    use alloc::rc::Rc;

    use super::*;
    use crate::counts::tests::common::Rng;

    /// Edits a table and a `Vec` alike, among clones that come and go.
    fn follows_a_vec<T: Clone + PartialEq>(seed: u64, value: impl Fn(usize) -> T) {
        let (mut rng, mut clones) = (Rng::new(seed), Vec::<(Table<T>, Vec<T>)>::new());
        let mut model: Vec<_> = (0..rng.pick(&[0, 5, 90, 400])).map(&value).collect();
        let mut table = Table::default();
        model.iter().for_each(|value| table.push(value.clone()));
        for step in 1000..1400 {
            match (rng.below(40), model.len()) {
                (0..4, _) => clones.push((table.clone(), model.clone())),
                (4, _) => clones.clear(),
                (5, _) if !clones.is_empty() => (table, model) = rng.pick(&[&clones[0]]).clone(),
                (6, _) => table.shrink_to_fit(),
                (7, len) => table.reserve(len + 9),
                (8, len) if rng.one_in(4) => (table.truncate(len / 2), model.truncate(len / 2)).0,
                (9, _) if rng.one_in(9) => (table.clear(), model.clear()).0,
                (10..16, 1..) => assert!(Some(table.pop()) == model.pop()),
                (16..30, len @ 1..) => {
                    let index = rng.below(len);
                    (table[index], model[index]) = (value(step), value(step));
                }
                _ => (table.push(value(step)), model.push(value(step))).0,
            }
            assert!(table.iter().eq(&model) && table.get(model.len()).is_none(), "seed {seed}");
        }
        assert!(clones.iter().all(|(table, model)| table.iter().eq(model)));
    }

    #[test]
    fn a_table_and_its_clones_are_as_separate_vectors() {
        for seed in 0..40 {
            follows_a_vec(seed, |number| [number; 100]);
            follows_a_vec(seed, |number| (Rc::new(number), [0u8; 900]));
        }
    }

    #[test]
    fn a_value_that_was_replaced_goes_with_the_last_clone_that_has_it() {
        let shared = Rc::new(0);
        let mut table = Table::filled(Rc::new(1), 100_000);
        table[7] = shared.clone();
        let clone = table.clone();
        table[7] = Rc::new(2);
        drop(clone);
        assert_eq!(Rc::strong_count(&shared), 1);
    }
}
