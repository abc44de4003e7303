//! Changing a layer's attributes, while its boxes stay as they are.

use super::layer::BoxLayer;
use super::page::Page;
use crate::gpu::{Result, Uploads};
use crate::render::look::upload_values;
use crate::scene::{Attribute, AttributeInfo};

impl BoxLayer {
    /// Keeps the first `kept` attributes, and adds others that `infos` describe. After a failure, nothing has changed.
    pub fn replace_attributes(
        &mut self,
        uploads: &mut Uploads,
        kept: usize,
        added: &[Attribute],
        infos: &[AttributeInfo],
    ) -> Result<()> {
        let upload = |page: &Page| -> Result<Vec<_>> {
            let pairs = added.iter().zip(infos);
            pairs.map(|(attribute, info)| upload_values(uploads, &attribute.values, info, page.items())).collect()
        };
        let buffers = self.pages.iter().map(upload).collect::<Result<Vec<_>>>()?;
        for (page, buffers) in self.pages.iter_mut().zip(buffers) {
            page.attributes.splice(kept.., buffers);
            page.revision += 1;
        }
        Ok(())
    }
}
