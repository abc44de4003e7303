//! Giving all voxels of a layer another attribute, and taking attributes away.

use glam::IVec3;

use super::grid::Voxels;
use super::record::{Material, VoxelRef};
use crate::scene::{AttributeInfo, SceneError};

/// Fills the new record of a voxel.
type Rewrite<'a> = &'a (dyn Fn(IVec3, VoxelRef, &mut [u8]) + Sync);

impl Voxels {
    /// Keeps the first `count` attributes.
    pub(in crate::scene) fn truncate_attributes(&mut self, count: usize) {
        if count < self.material.attributes.len() {
            let mut material = self.material.clone();
            material.attributes.truncate(count);
            self.rewrite(material, &|_, old, new| new.copy_from_slice(&old.record[..new.len()]));
        }
    }

    /// Adds an attribute. `info` must be the summary of what `value` gives, which is NaN for none.
    pub(in crate::scene) fn push_attribute(
        &mut self,
        info: AttributeInfo,
        value: impl Fn(IVec3, VoxelRef) -> f64 + Sync,
    ) -> Result<(), SceneError> {
        let encoding = info.encoding;
        let missing = encoding.missing_key().unwrap_or(0);
        let mut material = self.material.clone();
        material.attributes.push(info);
        material.validate()?;
        self.rewrite(material, &|cell, old, new| {
            let (kept, added) = new.split_at_mut(old.record.len());
            kept.copy_from_slice(old.record);
            let value = value(cell, old);
            encoding.scalar.write_key(if value.is_nan() { missing } else { encoding.nearest_key(value) }, added);
        });
        Ok(())
    }

    fn rewrite(&mut self, material: Material, rewrite: Rewrite) {
        let bytes = material.record_bytes();
        *self = self.with_records(material, &|corner, piece| {
            let mut records = vec![0; piece.count as usize * bytes];
            for ((cell, old), new) in self.in_piece(corner, piece).zip(records.chunks_exact_mut(bytes.max(1))) {
                rewrite(cell, old, new);
            }
            records
        });
    }
}
