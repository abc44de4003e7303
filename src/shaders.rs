//! The compiled shaders, in modules that mirror the folder `shaders/`. `build.rs` says what is in them.

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// Defines a struct that shaders read under the same name, and a test that both lay it out alike.
///
/// Fields whose names start with `_` are padding that the shader need not declare.
macro_rules! shader_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$doc:meta])* $field_vis:vis $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $vis struct $name { $($(#[$doc])* $field_vis $field: $type,)* }

        #[cfg(test)]
        impl $name {
            const LAYOUT: &[(&str, usize)] = &[$((stringify!($field), std::mem::offset_of!($name, $field))),*];
        }

        #[cfg(test)]
        pastey::paste! {
            #[test]
            fn [<host_and_shaders_agree_on_ $name:snake>]() {
                $crate::shaders::assert_layout(stringify!($name), size_of::<$name>(), $name::LAYOUT);
            }
        }
    };
}
pub(crate) use shader_struct;

#[cfg(test)]
pub(crate) fn assert_layout(name: &str, size: usize, fields: &[(&str, usize)]) {
    let named = |fields: &[(&str, usize)]| -> Vec<(String, usize)> {
        fields.iter().filter(|field| !field.0.starts_with('_')).map(|field| (field.0.into(), field.1)).collect()
    };
    let mut uses = 0;
    for shader in ALL {
        for &(_, stride, members) in shader.structs.iter().filter(|layout| layout.0 == name) {
            assert_eq!(named(members), named(fields), "{name} in {}", shader.name);
            assert!(stride == 0 || stride == size, "{name} has stride {stride} in {}, and size {size}", shader.name);
            uses += 1;
        }
    }
    assert!(uses > 0, "no shader uses a struct called {name}");
}
