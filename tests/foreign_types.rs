//! The types of `glam` and `mint`, as a game hands them over.
#![cfg(all(feature = "glam-0_34", feature = "mint"))]

use posewire::record::{
    Dequantize, Quantize, Strided, StridedMut, TransformLayout, Transforms, TransformsMut,
};
use posewire::scene::{Hierarchy, Locals, NO_PARENT};
use posewire::{Affine, Mat4, Quat, Transform, Vec3, member};

const AT: glam::Vec3 = glam::vec3(1.5, -2.0, 3.25);
const FACING: glam::Quat = glam::quat(0.1, 0.3, -0.5, 0.806);

macro_rules! missile {
    ($name:ident, $vector:ty, $rotation:ty) => {
        posewire::record! {
            struct $name as "missile" {
                velocity: $vector = vector(-8.0, 8.0, 12),
                aim: $rotation = rotation(9),
            }
        }
    };
}

missile!(Ours, Vec3, Quat);
missile!(Glam, glam::Vec3A, glam::Quat);
missile!(Mint, mint::Vector3<f32>, mint::Quaternion<f32>);

#[test]
fn their_fields_cross_the_wire_as_ours_do() {
    let mut ours = [Ours { velocity: AT.into(), aim: FACING.into() }];
    let mut glam = [Glam { velocity: AT.into(), aim: FACING }];
    let mut mint = [Mint { velocity: ours[0].velocity.into(), aim: ours[0].aim.into() }];
    let mut wires = [[0; Ours::LAYOUT.bytes()]; 3];
    Ours::LAYOUT.encode(&ours, &mut wires[0]).unwrap();
    Glam::LAYOUT.encode(&glam, &mut wires[1]).unwrap();
    Mint::LAYOUT.encode(&mint, &mut wires[2]).unwrap();
    assert_eq!(wires, [wires[0]; 3]);

    Ours::LAYOUT.decode(&wires[0], &mut ours).unwrap();
    Glam::LAYOUT.decode(&wires[0], &mut glam).unwrap();
    Mint::LAYOUT.decode(&wires[0], &mut mint).unwrap();
    let decoded = (ours[0].velocity, ours[0].aim);
    assert_ne!(decoded.0, AT.into());
    assert_eq!(decoded, (glam[0].velocity.into(), glam[0].aim.into()));
    assert_eq!(decoded, (mint[0].velocity.into(), mint[0].aim.into()));
}

#[test]
fn members_and_slices_of_glam_types_are_used_in_place() {
    struct Body {
        facing: glam::Quat,
        at: glam::Vec3,
    }
    const LAYOUT: TransformLayout = TransformLayout::DEFAULT;
    let (at, facing) = (member!(Body, at), member!(Body, facing));
    let mut transforms = [Transform::from((AT, FACING))];
    let mut bodies = [Body { facing: FACING, at: AT }];

    let mut wires = [[0; LAYOUT.bytes()]; 3];
    let members = Transforms::members::<_, Vec3>(&bodies, at, facing, None);
    let slices = Transforms::new::<Vec3>(Strided::cast(&[AT]), Strided::cast(&[FACING]));
    LAYOUT.encode(&transforms, &mut wires[0]).unwrap();
    LAYOUT.encode(&members, &mut wires[1]).unwrap();
    LAYOUT.encode(&slices.unwrap(), &mut wires[2]).unwrap();
    assert_eq!(wires, [wires[0]; 3]);

    LAYOUT.decode(&wires[0], &mut transforms).unwrap();
    LAYOUT.decode(&wires[0], &mut TransformsMut::members(&mut bodies, at, facing, None)).unwrap();
    assert_eq!((bodies[0].at, bodies[0].facing), transforms[0].into());
}

#[test]
fn a_world_matrix_converts_to_what_a_renderer_takes() {
    let (scale, facing) = (glam::vec3(1.0, 2.0, 3.0), FACING.normalize());
    let ours = glam::Mat4::from(Affine::new(AT.into(), facing.into(), scale.into()));
    assert!(ours.abs_diff_eq(glam::Mat4::from_scale_rotation_translation(scale, facing, AT), 1e-5));
}

#[test]
fn padded_vectors_and_matrices_are_used_in_place() {
    struct Body {
        at: glam::Vec3A,
    }
    let places = [1.0, 2.0, 3.0].map(|times| glam::Vec3A::from(AT * times));
    let (at, facing) = (Strided::<Vec3>::cast(&places), [Quat::from(FACING); 3]);
    let mut hierarchy = Hierarchy::new(3, [0; Hierarchy::storage_words(3)]).unwrap();
    hierarchy.set_parents(&[NO_PARENT; 3]).unwrap();
    let mut world = [glam::Affine3A::ZERO; 3];
    let mut out = StridedMut::<Mat4>::cast(&mut world);
    hierarchy.resolve(Locals::unscaled(&at, &facing), &mut out).unwrap();
    for (matrix, at) in world.iter().zip(places) {
        let expected = glam::Affine3A::from_rotation_translation(FACING.normalize(), at.into());
        assert!(matrix.abs_diff_eq(expected, 1e-5));
    }

    let mut bodies = places.map(|_| Body { at: glam::Vec3A::ZERO });
    let (layout, mut wire) = (TransformLayout::DEFAULT, [0; 33]);
    layout.encode(&Transforms::new::<Vec3>(at, &facing).unwrap(), &mut wire).unwrap();
    let target = StridedMut::<Vec3>::member(&mut bodies, member!(Body, at));
    layout.decode(&wire, &mut TransformsMut::from_positions::<Vec3>(target)).unwrap();
    assert!(bodies.iter().zip(places).all(|(body, at)| body.at.abs_diff_eq(at, 0.016)));
}
