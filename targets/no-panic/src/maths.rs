use posewire::*;

/// Reaches the conversions between `Ours` and `Theirs`.
fn conversions<Ours: From<Theirs>, Theirs: From<Ours>>() {
    reach![Ours::from, Theirs::from];
}

pub fn reach() {
    reach![Backend::detect, Backend::from_name, Backend::name, Backend::default, || {
        Backend::available().count()
    }];
    reach![Vec3::new, Vec3::dot, Vec3::cross, Vec3::length, Vec3::is_finite, DVec3::new];
    reach![Vec3::distance, Vec3::lerp];
    reach![|a: Vec3, b: Vec3, by: f32| (a + b, a - b, a * b, a / b, a * by, by * a, a / by, -a)];
    reach![Quat::new, Quat::from_axis_angle, Quat::dot, Quat::conjugate, Quat::normalize,];
    reach![|a: Quat, b: Quat, vector: Vec3| (a * b, a * vector)];
    reach![DVec3::to_f32, DVec3::dot, DVec3::cross, DTransform::new, DTransform::to_f32];
    reach![|a: DVec3, b: DVec3, by: f64| (a + b, a - b, a * by)];
    reach![Transform::new, Transform::inverse, |a: Transform, b: Transform| a * b];
    reach![Affine::new, Affine::transform_point, Affine::inverse_transform_point,];
    reach![|a: Affine, b: Affine| (a * b, Mat4::from(a))];

    conversions::<Vec3, [f32; 3]>();
    conversions::<DVec3, [f64; 3]>();
    conversions::<Quat, [f32; 4]>();
    conversions::<Affine, [f32; 12]>();
    conversions::<Mat4, [f32; 16]>();
    #[cfg(feature = "optional")]
    other_crates();
}

#[cfg(feature = "optional")]
fn other_crates() {
    conversions::<Vec3, glam::Vec3>();
    conversions::<Vec3, glam::Vec3A>();
    conversions::<DVec3, glam::DVec3>();
    conversions::<Quat, glam::Quat>();
    conversions::<Affine, glam::Affine3>();
    conversions::<Affine, glam::Affine3A>();
    conversions::<Mat4, glam::Mat4>();
    conversions::<Vec3, mint::Vector3<f32>>();
    conversions::<Vec3, mint::Point3<f32>>();
    conversions::<DVec3, mint::Vector3<f64>>();
    conversions::<DVec3, mint::Point3<f64>>();
    conversions::<Quat, mint::Quaternion<f32>>();
    conversions::<Affine, mint::ColumnMatrix3x4<f32>>();
    conversions::<Mat4, mint::ColumnMatrix4<f32>>();
}
