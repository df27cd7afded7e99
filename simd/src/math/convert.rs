//! Conversions to and from arrays, `glam` and `mint`.

use super::{Affine, DVec3, Mat4, Quat, Vec3};

/// Implements `From` both ways between our type and theirs.
macro_rules! both_ways {
    ($($ours:ty, $theirs:ty: |$a:ident| $to_theirs:expr, |$b:ident| $to_ours:expr;)*) => {$(
        impl From<$ours> for $theirs {
            #[inline]
            fn from($a: $ours) -> Self {
                $to_theirs
            }
        }

        impl From<$theirs> for $ours {
            #[inline]
            fn from($b: $theirs) -> Self {
                $to_ours
            }
        }
    )*};
}

both_ways! {
    Vec3, [f32; 3]: |v| bytemuck::cast(v), |v| bytemuck::cast(v);
    DVec3, [f64; 3]: |v| bytemuck::cast(v), |v| bytemuck::cast(v);
    Quat, [f32; 4]: |q| bytemuck::cast(q), |q| bytemuck::cast(q);
    Affine, [f32; 12]: |m| bytemuck::cast(m), |m| bytemuck::cast(m);
    Mat4, [f32; 16]: |m| bytemuck::cast(m), |m| bytemuck::cast(m);
}

#[cfg(feature = "glam-0_34")]
both_ways! {
    Vec3, glam::Vec3: |v| Self::from_array(v.into()), |v| v.to_array().into();
    Vec3, glam::Vec3A: |v| Self::from_array(v.into()), |v| v.to_array().into();
    DVec3, glam::DVec3: |v| Self::from_array(v.into()), |v| v.to_array().into();
    Quat, glam::Quat: |q| Self::from_array(q.into()), |q| q.to_array().into();
    Affine, glam::Affine3: |m| Self::from_cols_array(&m.into()), |m| m.to_cols_array().into();
    Affine, glam::Affine3A: |m| Self::from_cols_array(&m.into()), |m| m.to_cols_array().into();
    Mat4, glam::Mat4: |m| Self::from_cols_array(&m.into()), |m| m.to_cols_array().into();
    super::Transform, (glam::Vec3, glam::Quat):
        |t| (t.position.into(), t.rotation.into()), |t| Self::new(t.0.into(), t.1.into());
}

#[cfg(feature = "glam-0_34")]
impl From<Affine> for glam::Mat4 {
    #[inline]
    fn from(matrix: Affine) -> Self {
        Mat4::from(matrix).into()
    }
}

#[cfg(feature = "mint")]
both_ways! {
    Vec3, mint::Vector3<f32>: |v| [v.x, v.y, v.z].into(), |v| Self::new(v.x, v.y, v.z);
    Vec3, mint::Point3<f32>: |v| [v.x, v.y, v.z].into(), |v| Self::new(v.x, v.y, v.z);
    DVec3, mint::Vector3<f64>: |v| [v.x, v.y, v.z].into(), |v| Self::new(v.x, v.y, v.z);
    DVec3, mint::Point3<f64>: |v| [v.x, v.y, v.z].into(), |v| Self::new(v.x, v.y, v.z);
    Quat, mint::Quaternion<f32>: |q| <[f32; 4]>::from(q).into(), |q| Self::from(*q.as_ref());
    Affine, mint::ColumnMatrix3x4<f32>:
        |m| <[f32; 12]>::from(m).into(), |m| <[f32; 12]>::from(m).into();
    Mat4, mint::ColumnMatrix4<f32>: |m| m.columns.into(), |m| Self { columns: m.into() };
}
