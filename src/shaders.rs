//! The compiled shaders, in modules that mirror the folder `shaders/`. `build.rs` says what is in them.

use std::ffi::CStr;
use std::hash::{Hash, Hasher};

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// A struct's name, its stride in an array or else 0, and its members' names and offsets.
#[cfg(test)]
type StructLayout = (&'static str, usize, &'static [(&'static str, usize)]);

/// One compiled entry point. `build.rs` makes them all.
pub(crate) struct Shader {
    pub name: &'static str,
    pub entry: &'static CStr,
    pub spirv: &'static [u8],
    /// The bindings of each descriptor set that the shader's file declares.
    pub sets: &'static [&'static [BindingKind]],
    /// How many bytes of push constants it reads.
    pub push_bytes: u32,
    pub needs: Needs,
    #[cfg(test)]
    pub structs: &'static [StructLayout],
}

/// What a shader needs of a device's limits, beyond its bindings.
pub(crate) struct Needs {
    /// The threads of a workgroup.
    pub threads: u32,
    /// The bytes of `groupshared` memory.
    pub shared_bytes: u32,
    /// The attachments, storage buffers and storage images that a pixel shader uses.
    pub pixel_outputs: u32,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// What a shader declares at one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BindingKind {
    Uniform,
    Storage,
    StorageImage,
    Texture,
    Sampler,
}

/// The value of each specialization constant, by its id. All are 32 bits wide.
///
/// It is made from the `Variant` of each file that declares some of a shader's constants, alone or in a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Specialization(pub [u32; Self::IDS]);

impl Specialization {
    pub const IDS: usize = 29;
    /// Every constant is zero or false.
    pub const NONE: Self = Self([0; Self::IDS]);
}

impl<A: Into<Self>, B: Into<Self>> From<(A, B)> for Specialization {
    fn from((first, second): (A, B)) -> Self {
        let [first, second] = [first.into(), second.into()];
        Self(std::array::from_fn(|id| first.0[id] | second.0[id]))
    }
}

impl<A: Into<Self>, B: Into<Self>, C: Into<Self>> From<(A, B, C)> for Specialization {
    fn from((first, second, third): (A, B, C)) -> Self {
        ((first, second), third).into()
    }
}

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
