//! The character mover.

use cullet::{Aabb, Character, Controller, Crowd, Error, Manifolds};
use cullet::{Queries, Scene, Shape, Sphere, Stride, Touch};

use crate::{Outcome, UP};

#[test]
fn characters() -> Outcome {
    let body = Shape::from(Sphere::new([0.0, 0.5, 0.0], 0.5));
    assert_eq!(body.reach(UP), Some(1.0));
    let controller = Controller::new(body)?.with_up([0.0, 2.0])?.with_slope(0.5)?.with_one_way(2);
    let controller =
        controller.with_step(0.2)?.with_tread(0.1)?.with_snap(0.1)?.with_skin(0.125)?;
    assert_eq!((controller.up(), controller.skin()), (UP, 0.125));
    let controller = controller.with_carry(f32::INFINITY)?;
    assert!(matches!(
        controller.clone().with_skin(0.0),
        Err(Error::OutOfRange { what: "skin", .. })
    ));

    let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
    let (level, mut player): (Scene, _) =
        ([(4, floor)].into_iter().collect(), Character::new([0.0, 1.0]).with_id(7));
    let stride: Stride = controller.step(&level, &mut player, [0.0, -2.0], &mut Manifolds::new());
    assert_eq!((stride.moved, stride.carried, stride.turned), ([0.0, -0.875, 0.0], [0.0; 3], 0.0));
    assert_eq!(stride.crushed, 0.0);
    let Touch { id, point, normal, triangle, .. } = player.ground().unwrap();
    assert_eq!((id, point, normal, triangle), (4, [0.0; 3], UP, None));
    assert!(
        player.is_grounded()
            && player.id() == Some(7)
            && stride.touches().len() < Stride::MAX_TOUCHES
    );
    assert_eq!(controller.shape_of(&player), Sphere::new([0.0, 0.625, 0.0], 0.5).into());

    player.drop_through();
    player.teleport([0.0, 5.0, 0.0]);
    let (mut crowd, mut all) = (Crowd::new(), [player]);
    assert_eq!(crowd.step(&level, &mut all, &[UP], |_| &controller)[0].moved, UP);
    crowd.shrink_to_fit();
    assert_eq!(all[0].position(), [0.0, 6.0, 0.0]);

    let mut found = [None, None];
    level.query().share((3..5).zip(&mut found), |query, (id, slot)| *slot = query.shape_of(id));
    assert_eq!(found, [None, Some(floor.into())]);
    Ok(())
}
