//! The `walk` example.

use std::ffi::OsString;

use cullet::{Aabb, Queries, Scene};
use glam::{Vec3, vec3};

use crate::example::options::Options;
use crate::example::tour::Tour;
use crate::example::{check, park};

fn room() -> Scene {
    let walls = [
        Aabb::new([-9.0, 0.0, -9.0], [9.0, 0.0, 9.0]),
        Aabb::new([2.0, 0.0, -9.0], [2.0, 9.0, 9.0]),
    ];
    (0..).zip(walls).collect()
}

#[test]
fn its_check_finds_a_crossing_and_a_body_in_a_wall() {
    let fault = |to: f32| check::fault(room().query(), [1.5, to].map(|x| vec3(x, 0.01, 0.0)), 0.01);
    assert_eq!(fault(1.605), None);
    assert!(
        fault(1.62).unwrap().contains("deeper") && fault(2.5).unwrap().contains("through object 1")
    );
}

#[test]
fn a_crowd_gets_about_the_park() {
    let mut tour = park::tour(25).unwrap();
    assert_eq!((0..600).try_for_each(|_| tour.step()), Ok(()));
    assert!(tour.tracks.iter().all(|it| it.walked > 10.0 && it.lines.len() == 1), "{tour}");
}

#[test]
fn those_that_fall_off_start_again_and_a_bad_start_is_named() {
    let mut tour = Tour::from_point(room(), vec3(0.0, 5.0, 0.0), 10).unwrap();
    assert_eq!((0..900).try_for_each(|_| tour.step()), Ok(()));
    assert!(tour.tracks.iter().any(|it| it.lines.len() > 1), "{tour}");

    let refusal = |level, spawn| Tour::from_point(level, spawn, 1).err().unwrap();
    assert!(refusal(room(), Vec3::splat(20.0)).contains("no ground"));
    let mut low = room();
    low.edit().set(2, Aabb::new([-9.0, 1.5, -9.0], [9.0, 9.0, 9.0]));
    assert!(refusal(low, Vec3::ZERO).contains("no room"));
}

#[test]
fn its_arguments_may_be_negative_and_mistakes_are_refused() {
    let parse = |line: &str| Options::parse(line.split_whitespace().map(OsString::from));
    let both = Options {
        level: Some(("a.obj".into(), vec3(-1.0, 2.5, -3.0))),
        picture: Some("b.png".into()),
        help: false,
    };
    assert_eq!(parse("a.obj -1 2.5 --picture b.png -3"), Ok(both));
    assert_eq!(parse(""), Ok(Options::default()));
    for line in ["a.obj", "a.obj 1 2", "a.obj 1 2 x", "a.obj 1 2 inf", "--fast", "--picture a.obj"]
    {
        assert!(parse(line).is_err(), "{line}");
    }
}
