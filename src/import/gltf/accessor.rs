//! Arrays of numbers in a glTF file: strided, quantized or sparse.
//!
//! The `gltf` crate is not used for this: it panics on accessors that do not fit their buffers or their use.

use gltf_json::accessor::{Accessor, ComponentType, Type};
use gltf_json::buffer::View;
use gltf_json::{Index, validation::Checked};

use super::document::Document;
use crate::import::error::Fault;

/// How the elements of an array are stored.
#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    normalized: bool,
    /// The number of components in an element.
    width: usize,
}

impl Document<'_> {
    /// Each element's first `N` components. `f64` holds every kind of component exactly.
    pub fn read<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f64; N]>, Fault> {
        require_finite(self.read_any(index)?, index)
    }

    /// As [`read`](Self::read), for an array that must have `count` elements.
    pub fn read_exactly<const N: usize>(&self, index: Index<Accessor>, count: usize) -> Result<Vec<[f64; N]>, Fault> {
        require_finite(self.read_loosely(index, count)?, index)
    }

    /// As [`read_exactly`](Self::read_exactly), but the numbers need not be finite.
    pub fn read_loosely<const N: usize>(&self, index: Index<Accessor>, count: usize) -> Result<Vec<[f64; N]>, Fault> {
        match self.read_any(index)? {
            values if values.len() == count => Ok(values),
            values => Err(Fault::malformed(format!("accessor {index} has {} elements, not {count}", values.len()))),
        }
    }

    fn read_any<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f64; N]>, Fault> {
        let accessor = self.get("accessor", index)?;
        self.read_accessor(accessor).map_err(|fault| fault.within("accessor", index.value()))
    }

    fn read_accessor<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f64; N]>, Fault> {
        let (Checked::Valid(component), Checked::Valid(kind)) = (accessor.component_type, accessor.type_) else {
            return Err(Fault::malformed("its type is unknown"));
        };
        let layout = Layout { component: component.0, normalized: accessor.normalized, width: kind.multiplicity() };
        // A colour may have an alpha, which is read apart.
        if layout.width != N && !(N == 3 && kind == Type::Vec4) {
            return Err(Fault::malformed(format!("its elements have {} components, not {N}", layout.width)));
        }
        let count = accessor.count.0 as usize;
        self.spend(count.saturating_mul(N))?;
        let mut values = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset.unwrap_or_default().0, count, layout)?,
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let indices = &sparse.indices;
            let changed = sparse.count.0 as usize;
            let Checked::Valid(component) = indices.component_type else {
                return Err(Fault::malformed("the type of its sparse indices is unknown"));
            };
            self.spend(changed.saturating_mul(N))?;
            let whole = Layout { component: component.0, normalized: false, width: 1 };
            let places = self.elements(indices.buffer_view, indices.byte_offset.0, changed, whole)?;
            let changes = self.elements(sparse.values.buffer_view, sparse.values.byte_offset.0, changed, layout)?;
            for ([place], change) in places.into_iter().zip(changes) {
                let beyond = || Fault::malformed(format!("its sparse index {place} is beyond its {count} elements"));
                *values.get_mut(place as usize).ok_or_else(beyond)? = change;
            }
        }
        Ok(values)
    }

    fn elements<const N: usize>(
        &self,
        view: Index<View>,
        offset: u64,
        count: usize,
        layout: Layout,
    ) -> Result<Vec<[f64; N]>, Fault> {
        let bytes = self.view(view)?.get(offset as usize..).unwrap_or_default();
        let size = layout.component.size();
        let length = size * layout.width;
        let stride = self.get("buffer view", view)?.byte_stride.map_or(0, |stride| stride.0).max(length);
        let elements = bytes.chunks(stride).take(count).filter(|element| element.len() >= length);
        let read = |element: &[u8]| std::array::from_fn(|index| layout.number(&element[index * size..][..size]));
        let mut values = Vec::with_capacity(count);
        values.extend(elements.map(read));
        match values.len() {
            found if found == count => Ok(values),
            found => Err(Fault::malformed(format!("buffer view {view} holds only {found} of its {count} elements"))),
        }
    }
}

fn require_finite<const N: usize>(values: Vec<[f64; N]>, index: Index<Accessor>) -> Result<Vec<[f64; N]>, Fault> {
    match values.iter().position(|value| !value.iter().all(|component| component.is_finite())) {
        Some(element) => Err(Fault::malformed(format!("accessor {index}: element {element} is not finite"))),
        None => Ok(values),
    }
}

impl Layout {
    fn number(self, bytes: &[u8]) -> f64 {
        let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        let (value, largest): (f64, f64) = match self.component {
            ComponentType::I8 => ((word as i8).into(), i8::MAX.into()),
            ComponentType::U8 => (word.into(), u8::MAX.into()),
            ComponentType::I16 => ((word as i16).into(), i16::MAX.into()),
            ComponentType::U16 => (word.into(), u16::MAX.into()),
            ComponentType::U32 => (word.into(), u32::MAX.into()),
            ComponentType::F32 => return f32::from_bits(word).into(),
        };
        if self.normalized { (value / largest).max(-1.0) } else { value }
    }
}
