//! Named values that keep their order.

use serde::{Serialize, Serializer};

/// Serializes `pairs` as one map.
pub(crate) fn as_map<S: Serializer>(pairs: &[(String, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
