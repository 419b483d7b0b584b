//! kiddo's immutable k-d tree.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::bench::{Bench, Group};
use crate::workloads::Kind;

const EIGHT: NonZero<usize> = NonZero::new(8).unwrap();

pub fn run(bench: &Bench) {
    if !bench.wants(Group::Knn) {
        return;
    }
    let points: Vec<[f32; 3]> = bench.scene.points().map(Into::into).collect();
    let nearest = |tree: &ImmutableKdTree<f32, 3>, point: [f32; 3]| {
        tree.query(&point).nearest_one::<SquaredEuclidean<f32>>().execute().distance
    };
    let built = bench.build(
        Kind::Points,
        "kiddo",
        || ImmutableKdTree::<f32, 3>::new_from_slice(&points),
        |built| built.as_ref().ok().map(|tree| nearest(tree, points[0])),
    );
    let tree = match built {
        Ok(tree) => tree,
        Err(error) => return eprintln!("note: kiddo rejects this scene: {error:?}"),
    };

    bench.knn(1, "kiddo", |point| nearest(&tree, point.to_array()));
    bench.knn(EIGHT.get(), "kiddo", |point| {
        let point = point.to_array();
        let query = tree.query(&point).nearest_n::<SquaredEuclidean<f32>>(EIGHT);
        query.execute()[EIGHT.get() - 1].distance
    });
}
