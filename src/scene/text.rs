//! Values that are serialized as the text that people type for them.

/// Implements serde's traits through `Display` and `FromStr`. Text reads well in a file, and can hold an infinite end.
macro_rules! serde_as_text {
    ($($type:ty),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

pub(crate) use serde_as_text;

serde_as_text!(super::Classes, super::Formula);
serde_as_text!(super::Measurement, super::Plane, super::Section);
serde_as_text!(super::Bounds, super::Color, super::Colormap, super::Filter);
