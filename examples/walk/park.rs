//! A walled park with hills, stairs, ramps, boulders and a turntable.

use std::f32::consts::FRAC_PI_2;

use cullet::{Aabb, Character, Cylinder, Error, HeightField, Hull, Obb, Scene, Shape};
use glam::{Affine3A, Quat, Vec3, vec3};

use super::random::Random;
use super::tour::Tour;

/// From the middle to the wall.
const REACH: f32 = 40.0;

/// `count` characters in rows in the middle of the park.
pub fn tour(count: usize) -> Result<Tour, Error> {
    let turntable = |seconds: f32| {
        Shape::from(Obb::new(
            [22.0, 0.0, 22.0],
            [5.0, 0.3, 5.0],
            Quat::from_rotation_y(0.5 * seconds),
        ))
    };
    let mut shapes = vec![turntable(0.0), hills()?];
    for side in (0..4).map(|side| Affine3A::from_rotation_y(side as f32 * FRAC_PI_2)) {
        let wall = Aabb::new([REACH - 0.5, -9.0, -REACH], [REACH, 20.0, REACH]);
        shapes.push(Obb::from_local(wall, &side.to_cols_array()).into());
    }
    shapes.extend(terrace()?);
    shapes.extend(boulders()?);

    let side = (count as f32).sqrt().ceil() as u32;
    let person = |index: u32| {
        let place =
            vec3((index % side) as f32, 0.0, (index / side) as f32) - (side - 1) as f32 / 2.0;
        Character::new((place * 1.3).with_y(0.1)).with_id(shapes.len() as u32 + index)
    };
    let characters = (0..count as u32).map(person).collect();
    Tour::new((0..).zip(shapes).collect::<Scene>(), vec![(0, Box::new(turntable))], characters)
}

/// The west is hilly, and in places too steep. The rest is flat.
fn hills() -> Result<Shape, Error> {
    const SIDE: usize = 2 * REACH as usize + 1;
    let height = |index: usize| {
        let (x, z) = ((index % SIDE) as f32 - REACH, (index / SIDE) as f32 - REACH);
        ((-x - 12.0) / 16.0).clamp(0.0, 1.0)
            * (2.5 + 2.5 * (0.3 * x).sin() * (0.35 * z).cos() + 0.3 * (1.1 * z + x).sin())
    };
    let field =
        HeightField::new([SIDE; 2], [1.0; 2], &(0..SIDE * SIDE).map(height).collect::<Vec<_>>())?;
    Ok(field.placed(&Affine3A::from_translation(vec3(-REACH, 0.0, -REACH)).to_cols_array()).into())
}

/// Three metres up in the east, by two flights of stairs and by three ramps, of which one is too
/// steep.
fn terrace() -> Result<Vec<Shape>, Error> {
    let mut shapes = vec![Aabb::new([22.0, 0.0, -34.0], [34.0, 3.0, 10.0]).into()];
    for (z, count, tread) in [(-4.0, 15, 0.3), (3.0, 6, 1.0)] {
        for step in (1..=count).map(|step| step as f32) {
            let top = 3.0 * (1.0 - (step - 1.0) / count as f32);
            shapes.push(Aabb::new([22.0 - step * tread, 0.0, z], [22.0, top, z + 6.0]).into());
        }
    }
    for (z, degrees) in [(-12.0, 20f32), (-20.0, 40.0), (-28.0, 55.0)] {
        let foot = 22.0 - 3.0 / degrees.to_radians().tan();
        let side = |z: f32| [[foot, 0.0, z], [22.0, 0.0, z], [22.0, 3.0, z]];
        shapes.push((&Hull::new([z, z + 6.0].into_iter().flat_map(side))?).into());
    }
    Ok(shapes)
}

/// Rocks and posts in the north and the south.
fn boulders() -> Result<Vec<Shape>, Error> {
    let mut random = Random(7);
    let boulder = |index: usize| {
        let center = vec3(
            random.between(-12.0, 10.0),
            0.0,
            random.between(13.0, 37.0) * [1.0, -1.0][index % 2],
        );
        if index.is_multiple_of(5) {
            return Ok(Cylinder::new(center, Vec3::Y, 4.0, 0.5).into());
        }
        let size = random.between(0.3, 2.0);
        let corners =
            [(); 12].map(|()| center + Vec3::from([(); 3].map(|()| random.between(-size, size))));
        Ok((&Hull::new(corners)?).into())
    };
    (0..70).map(boulder).collect()
}
