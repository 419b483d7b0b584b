//! The steps of a run, and what each checks.

use cullet::{
    Aabb, Capsule, Hit, Lists, Obb, PairFinder, Queries, Query, Scene, Shape, SimdLevel, Sphere,
};
use cullet::{Sweep, Visibility, reference};

use crate::common::{Expected, Form, Order, Probe, Stored, Table, borrowed, numbered, store};
use crate::input::Input;
use crate::model::{Mix, sparse};
use crate::refine::Meshes;
use crate::replay::{Replay, assert_pairs};
use crate::rules::Rules;
use crate::spec::Spec;
use crate::stage::Stage;
use crate::threads::{self, shared};
use crate::watch::Watch;
use crate::{edits, questions};

/// A run ends after about this many scalar tests, so that there can be many runs.
const EFFORT: usize = 400_000;

/// Changing an object costs about as much as this many scalar tests.
const CHANGE: usize = 8;

struct Run<'a> {
    input: Input<'a>,
    effort: usize,
    /// Whether the current step shares its work.
    parallel: bool,
    stage: Stage,
    /// The latest, which are asked again after edits.
    probes: Vec<Probe>,
    rules: Rules,
    replay: Replay,
    finder: PairFinder,
    specs: Vec<Spec>,
    watch: Watch,
}

pub fn run(bytes: &[u8]) {
    let mut run = Run::new(Input::new(bytes));
    while !run.input.is_empty() && run.effort < EFFORT {
        run.effort += 500 + run.len();
        let step = run.input.byte();
        run.parallel = step >= 128;
        match step % 18 {
            0..4 => run.commit(),
            4 => run.frames(),
            5 => run.wear(),
            6..9 => {
                run.probes = questions::probes(&mut run.input, &run.stage.model.shapes());
                run.ask_scene();
            }
            9 => run.ask_scene(),
            10 => run.ask_stores(),
            11 => run.neighbours(),
            12 | 13 => run.pairs(),
            14 => run.views(),
            15 => run.lights(),
            _ => run.refined(),
        }
    }
    run.stage.model.check_contents(&run.stage.scene);
}

impl<'a> Run<'a> {
    fn new(mut input: Input<'a>) -> Self {
        let mix = Mix {
            ids: input.pick(&[|index| index, |index| index, |index| index * 3, sparse]),
            crowded: input.flag(),
            nasty_ranges: true,
            ..Mix::numbered(input.byte().into())
        };
        let stage = Stage::new(input.world(), mix, 0);
        let (probes, rules, replay, finder, specs) = Default::default();
        let watch = Watch::new(&stage);
        Self {
            input,
            effort: 0,
            parallel: false,
            stage,
            probes,
            rules,
            replay,
            finder,
            specs,
            watch,
        }
    }

    fn len(&self) -> usize {
        self.stage.scene.len()
    }

    /// A parallel commit is made to a copy, which must come out the same.
    fn commit(&mut self) {
        let (copy, mut changes) = (self.parallel.then(|| self.stage.scene.clone()), Vec::new());
        self.stage.commit_with(|model| {
            // Seeded changes then name the objects that there are.
            model.size = model.objects.len();
            self.effort += 50 + CHANGE * model.size;
            let change = edits::change(&mut self.input, model, &self.probes);
            change.filter(|_| self.effort < EFFORT).inspect(|change| changes.push(change.clone()))
        });
        if let Some(mut copy) = copy {
            threads::commit(&mut copy, &changes);
            let ids = |scene: &Scene| Vec::from_iter(scene.iter().map(|object| object.0));
            assert_eq!(ids(&copy), ids(&self.stage.scene), "threads change the tree");
            self.stage.model.check_contents(&copy);
        }
    }

    /// Many small commits, which bring on the tree's repairs.
    fn wear(&mut self) {
        let (commits, changes) = self.input.pick(&[(1, 5), (4, 5), (1, 100), (10, 20), (30, 100)]);
        self.stage.model.size = self.len();
        (0..commits).for_each(|_| self.stage.stir(changes));
        self.effort += 2 * CHANGE * commits * changes;
    }

    /// A few frames of few changes, which pairs and views follow without starting afresh.
    fn frames(&mut self) {
        let follow = self.input.pick(&[Self::pairs, Self::pairs, Self::views, Self::ask_scene]);
        let changes = self.input.pick(&[1, 3, 10]);
        for _ in 0..4 {
            self.stage.model.size = self.len();
            self.stage.stir(changes);
            follow(self);
        }
    }

    /// Calls `ask` with the scene under some filters, and with the objects that they let through.
    fn with_query(&mut self, ask: impl FnOnce(&Self, Query, &[(u32, Shape)])) {
        let layers = (self.input.below(4) == 1).then(|| self.input.layers());
        let divisor = self.input.pick(&[None, None, None, Some(2), Some(7)]);
        let objects = self.stage.model.shapes_where(|id, properties| {
            divisor.is_none_or(|divisor| !id.is_multiple_of(divisor))
                && layers.is_none_or(|mask| mask & properties.layers != 0)
        });
        let accepts = divisor.map(|divisor| move |id: u32| !id.is_multiple_of(divisor));
        let query = layers.into_iter().fold(self.stage.scene.query(), |q, mask| q.layers(mask));
        let query = accepts.iter().fold(query, |query, accepts| query.filter(accepts));
        ask(self, query, &objects);
    }

    fn ask_scene(&mut self) {
        self.with_query(|run, query, objects| {
            let properties = |id| run.stage.model.objects[&id].1;
            let expected = Expected::with_properties(objects, properties, &run.probes);
            expected.check(shared(query, run.parallel), Order::Unspecified);
            if run.parallel {
                threads::check_order(query, &run.probes);
            }
        });
        self.effort += 4 * (self.probes.len() + 1) * (self.len() + 50);
    }

    /// Asks the same of flat stores. The scene's own order gives them tiles that can be skipped.
    fn ask_stores(&mut self) {
        fn ask<T: Stored>(shapes: &[Shape], probes: &[Probe], parallel: bool) {
            let shapes: Vec<_> = shapes
                .iter()
                .filter(|s| !matches!(s, Shape::Mesh(_)) && Form::of(s) == T::FORM)
                .cloned()
                .collect();
            let expected = Expected::new(&numbered(&shapes), probes);
            expected.check(shared(store::<T>(&shapes).query(), parallel), Order::ById);
            let table = Table::<T>::new(&shapes, 1);
            expected.check(shared(table.columns().query(), parallel), Order::ById);
        }
        let shapes: Vec<_> = match self.input.flag() {
            true => self.stage.scene.iter().map(|object| object.1).collect(),
            false => self.stage.model.objects.values().map(|object| object.0.clone()).collect(),
        };
        ask::<Sphere>(&shapes, &self.probes, self.parallel);
        ask::<Aabb>(&shapes, &self.probes, self.parallel);
        ask::<Obb>(&shapes, &self.probes, self.parallel);
        ask::<Capsule>(&shapes, &self.probes, self.parallel);
        self.effort += 8 * (self.probes.len() + 1) * (self.len() + 150);
    }

    /// Casts with a hook, on the scene and on a store of its objects' bounds.
    fn refined(&mut self) {
        let meshes = Meshes { salt: self.input.byte().into(), honest: self.input.flag() };
        let (objects, parallel) = (self.stage.model.shapes(), self.parallel);
        let (rays, sweeps) = questions::casts(&mut self.input, &objects);
        let rays: Vec<_> = rays.into_iter().map(|ray| [ray; 2]).collect();
        // Under a hook, a sliding sweep offers all that it would hit without sliding.
        let slides = self.input.flag();
        let paired = |sweep: Sweep| [if slides { sweep.sliding() } else { sweep.clone() }, sweep];
        let sweeps: Vec<_> = sweeps.into_iter().map(paired).collect();
        let ask = |query: Query, objects: &[(u32, Shape)]| {
            meshes.check(shared(query, parallel), objects, &rays);
            meshes.check(shared(query, parallel), objects, &sweeps);
        };
        if self.input.flag() {
            let bounds: Vec<Shape> = objects.iter().map(|o| o.1.bounds().into()).collect();
            ask(store::<Aabb>(&bounds).query(), &numbered(&bounds));
        } else {
            self.with_query(|_, query, objects| ask(query, objects));
        }
        self.effort += 8 * rays.len() * (self.len() + 50);
    }

    /// A batch that is long enough for its searches to be interleaved.
    fn neighbours(&mut self) {
        let points = questions::points(&mut self.input);
        let count = self.input.pick(&[0, 1, 2, 15, 16, 17, 40]);
        let within = questions::end(&mut self.input, Input::length);
        let bits = |hits: &[Hit]| Vec::from_iter(hits.iter().map(|hit| (hit.id, hit.t.to_bits())));
        let (objects, mut lists) = (self.stage.model.shapes(), Lists::new());
        let nearest = |&at| bits(&reference::nearest(borrowed(&objects), at, count, within));
        let expected: Vec<_> = points.iter().map(nearest).collect();
        for level in SimdLevel::available() {
            let query = shared(self.stage.scene.query(), self.parallel);
            query.simd(level).nearest_each(&points, count, within, &mut lists);
            let found: Vec<_> = lists.iter().map(bits).collect();
            assert_eq!(found, expected, "{count} within {within} of {points:?} on {level}");
        }
        self.effort += 2 * points.len() * (self.len() + 50);
    }

    fn pairs(&mut self) {
        // The double loop would take all the time on a large scene.
        let effort = self.len().pow(2) / 4;
        if effort > EFFORT {
            return;
        }
        if self.input.below(4) == 1 {
            self.rules = Rules::random(&mut self.input.world());
            self.replay.broadphase.refresh();
        }
        let levels: Vec<_> = SimdLevel::available().collect();
        let (level, blindly) = (self.input.pick(&levels), self.input.below(8) == 1);
        let (scene, expected) = (&self.stage.scene, self.rules.pairs(&self.stage.model));
        self.rules.with_options(|options| {
            let options = if self.parallel { options.parallel() } else { *options }.simd(level);
            match blindly {
                true => self.replay.update_blindly(scene, &options),
                false => drop(self.replay.update(scene, &options)),
            }
            assert_pairs(self.replay.broadphase.pairs(), &expected, "the broadphase");
            assert_pairs(self.finder.find(scene, &options).unwrap(), &expected, "the finder");
        });
        self.effort += effort + 8 * expected.len();
    }

    /// Views with every kind of result.
    fn views(&mut self) {
        match (self.input.below(4), self.specs.len()) {
            (0, ..4) | (_, 0) => self.specs.push(questions::spec(&mut self.input)),
            (1, len) => self.specs[self.input.below(len)] = questions::spec(&mut self.input),
            _ => {}
        }
        self.watch.check(&self.stage, &self.specs);
        self.effort += 16 * self.specs.len() * (self.len() + 50);
    }

    fn lights(&mut self) {
        let views = questions::lights(&mut self.input);
        let objects =
            self.stage.model.objects.iter().map(|(&id, object)| (id, &object.0, object.1));
        let seen = |view| reference::cull_view(objects.clone(), view);
        let expected: Vec<_> = views.iter().map(seen).collect();
        for level in SimdLevel::available() {
            let mut visibility = Visibility::new();
            visibility.set_simd(level);
            visibility.set_parallel(self.parallel);
            self.stage.scene.cull_views(&views, &mut visibility);
            assert_eq!(visibility.views().len(), views.len());
            for ((seen, expected), view) in visibility.views().iter().zip(&expected).zip(&views) {
                let mut ids = seen.ids().to_vec();
                ids.sort_unstable();
                assert_eq!(ids, *expected, "{view:?} on {level}");
            }
        }
        self.effort += 4 * views.len() * (self.len() + 50);
    }
}
