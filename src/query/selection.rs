//! The outputs that take a set of objects.

use alloc::vec::Vec;

use super::{AnyRegion, Query};
use crate::kernel::Cull;
use crate::output::{Bits, Classes, Ids};
use crate::shape::Frustum;

/// Where a set of objects can go: [`Ids`], [`Bits`] or a `Vec<u32>`. The trait is sealed.
pub trait Selection: CullOutput + sealed::Select {}

/// Where culling can go: any [`Selection`], or [`Classes`]. The trait is sealed.
pub trait CullOutput: sealed::Culled {}

mod sealed {
    use super::{AnyRegion, Frustum, Query};

    pub trait Select {
        #[doc(hidden)]
        fn select(&mut self, query: &Query, region: Option<AnyRegion>);
    }

    pub trait Culled {
        #[doc(hidden)]
        fn cull(&mut self, query: &Query, frustum: &Frustum);
    }
}

impl Selection for Ids {}
impl sealed::Select for Ids {
    fn select(&mut self, query: &Query, region: Option<AnyRegion>) {
        query.ids(region, self);
    }
}

impl Selection for Vec<u32> {}
impl sealed::Select for Vec<u32> {
    fn select(&mut self, query: &Query, region: Option<AnyRegion>) {
        let mut ids = Ids::reusing(core::mem::take(self));
        query.ids(region, &mut ids);
        *self = ids.into_vec();
    }
}

impl Selection for Bits {}
impl sealed::Select for Bits {
    fn select(&mut self, query: &Query, region: Option<AnyRegion>) {
        query.container.select_bits(query, region, self);
    }
}

impl CullOutput for Ids {}
impl CullOutput for Vec<u32> {}
impl CullOutput for Bits {}
impl<T: sealed::Select> sealed::Culled for T {
    fn cull(&mut self, query: &Query, frustum: &Frustum) {
        self.select(query, Some(AnyRegion::Cull(&Cull::new(frustum))));
    }
}

impl CullOutput for Classes {}
impl sealed::Culled for Classes {
    fn cull(&mut self, query: &Query, frustum: &Frustum) {
        use sealed::Select;
        self.kept.cull(query, frustum);
        self.inside.select(query, Some(AnyRegion::Cull(&Cull::inside(frustum))));
    }
}
