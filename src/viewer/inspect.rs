//! What there is to say about one item.

use std::fmt;

use glam::{DAffine3, DVec3};

use crate::import::Plain;
use crate::scene::cut::without_noise;
use crate::scene::{Attribute, Content, ItemId, Per};
use crate::session::Scene;
use crate::{Bounds, Boxes, Voxels};

const MISSING: &str = "no value";

/// An item's values as text, with every digit that the input had.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The item.
    pub id: ItemId,
    /// Its layer's name.
    pub layer: String,
    /// What the item's number is called.
    pub noun: &'static str,
    /// Where a box or a voxel is in the world, unless it moves.
    pub bounds: Option<Bounds>,
    /// Its centre, size and colour, each with its name.
    pub geometry: Vec<(String, String)>,
    /// The name and the value of each attribute.
    pub attributes: Vec<(String, String)>,
}

impl Inspection {
    /// Describes the item `id` of `scene`, if there is one. The world is its file's coordinates times `stretch`.
    pub fn new(scene: &Scene, id: ItemId, stretch: DVec3) -> Option<Self> {
        let layer = scene.layers.get(id.layer)?;
        let index = usize::try_from(id.item).ok()?;
        let mut it = Self {
            id,
            layer: layer.name.clone(),
            noun: "row",
            bounds: None,
            geometry: Vec::new(),
            attributes: Vec::new(),
        };
        match &layer.content {
            Content::Boxes(boxes) => (index < boxes.len()).then(|| it.add_box(boxes, index, &layer.transform))?,
            Content::Voxels(voxels) => it.add_voxel(voxels, &layer.transform)?,
            Content::Meshes(meshes) => {
                let instance = meshes.groups.iter().flat_map(|group| &group.instances).nth(index)?;
                it.noun = "instance";
                let place = layer.transform.transform_point3(instance.transform.translation) / stretch;
                it.add_center(place.to_array().map(without_noise));
                it.geometry.push(("colour".into(), format!("#{}", instance.color)));
                let own = meshes.attributes.iter().filter(|(per, _)| *per == Per::Instance);
                it.add_values(own.map(|(_, attribute)| attribute), index);
            }
        }
        let outlines = layer.content.outlines();
        it.attributes.retain(|(name, _)| !outlines.iter().any(|info| info.is_coordinate() && info.name == *name));
        if let Some(bounds) = it.bounds.filter(|_| stretch != DVec3::ONE) {
            for (field, at) in it.geometry.iter_mut().zip((bounds.center() / stretch).to_array()) {
                field.1 = number(without_noise(at));
            }
        }
        // The scene holds a moving layer as it began.
        if scene.motions.iter().any(|motion| motion.0 == id.layer) {
            it.bounds = None;
            it.geometry[..3].iter_mut().for_each(|(name, _)| name.push_str(" at the start"));
        }
        Some(it)
    }

    fn add_box(&mut self, boxes: &Boxes, index: usize, transform: &DAffine3) {
        match &boxes.centers {
            centers if centers.is_single() && *transform == DAffine3::IDENTITY => {
                self.add_center(centers.get(index).as_vec3().to_array())
            }
            centers => self.add_center(transform.transform_point3(centers.get(index)).to_array()),
        }
        self.bounds = Some(boxes.box_bounds(index).transformed(transform));
        self.add_size(boxes.sizes.get(index).to_array());
        if boxes.colors.as_slice().len() > 1 {
            self.geometry.push(("colour".into(), format!("#{}", boxes.colors.get(index))));
        }
        self.add_values(&boxes.attributes, index);
    }

    fn add_values<'a>(&mut self, attributes: impl IntoIterator<Item = &'a Attribute>, index: usize) {
        for attribute in attributes {
            let label = attribute.values.label(index).map(String::from);
            let text = label.or(attribute.values.value(index).map(|value| value.to_string()));
            self.attributes.push((attribute.name.clone(), text.unwrap_or_else(|| MISSING.into())));
        }
    }

    fn add_voxel(&mut self, voxels: &Voxels, transform: &DAffine3) -> Option<()> {
        let cell = voxels.cell_of(self.id.item)?;
        let voxel = voxels.get(cell)?;
        self.noun = "voxel";
        self.bounds = Some(Bounds::around(voxels.center(cell), voxels.cell_size() / 2.0).transformed(transform));
        self.add_center(transform.transform_point3(voxels.center(cell)).to_array());
        self.geometry.push(("cell".into(), format!("{}, {}, {}", cell.x, cell.y, cell.z)));
        self.add_size(voxels.cell_size().to_array());
        if voxels.material().attributes.is_empty() || voxel.index().is_some() {
            self.geometry.push(("colour".into(), format!("#{}", voxel.color())));
        }
        for (index, info) in voxels.material().attributes.iter().enumerate() {
            let text = voxel.number(index).map(|value| info.text(value));
            self.attributes.push((info.name.clone(), text.unwrap_or_else(|| MISSING.into())));
        }
        Some(())
    }

    fn add_center<T: fmt::Debug>(&mut self, center: [T; 3]) {
        self.geometry.extend(["x", "y", "z"].into_iter().zip(center).map(|(name, at)| (name.into(), number(at))));
    }

    fn add_size<T: fmt::Debug>(&mut self, size: [T; 3]) {
        self.geometry.push(("size".into(), size.map(number).join(" × ")));
    }
}

/// The fewest digits that give the number back, with an exponent if it is very large or small.
fn number(value: impl fmt::Debug) -> String {
    format!("{value:?}").trim_end_matches(".0").into()
}

/// One line that is safe to print to a terminal.
impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", Plain(&self.layer), self.noun, self.id.item)?;
        let mut fields = self.geometry.iter().chain(&self.attributes);
        fields.try_for_each(|(name, value)| write!(f, "; {} = {}", Plain(name), Plain(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Layer;
    use crate::scene::VoxelData;

    fn line(content: Content, item: u64) -> Option<String> {
        let scene = Scene::new(vec![Layer::new("pit", content)]);
        Inspection::new(&scene, ItemId { layer: 0, item }, DVec3::ONE).map(|inspection| inspection.to_string())
    }

    #[test]
    fn box_shows_the_digits_that_it_was_given() {
        let boxes = Boxes::new(vec![[0.0; 3], [547_123.456_789, 7_000_000.001, -2.0]]).size([10.0, 10.0, 0.1]);
        let boxes = boxes.attribute("au", vec![0.0_f32, 0.1]).attribute("cu", vec![1.0, f64::NAN]);
        let expected =
            "pit: row 1; x = 547123.456789; y = 7000000.001; z = -2; size = 10 × 10 × 0.1; au = 0.1; cu = no value";
        assert_eq!(line(Content::Boxes(boxes.clone()), 1).unwrap(), expected);
        assert_eq!(line(Content::Boxes(boxes), 2), None);
    }

    #[test]
    fn voxel_shows_its_cell_and_value() {
        let data = VoxelData::numbers(vec![0.5_f32, 1.5, 2.5, 3.1]);
        let voxels = Voxels::from_array([1, 2, 2], &data, |_| true).unwrap();
        let expected = "pit: voxel 3; x = 0.5; y = 1.5; z = 1.5; cell = 0, 1, 1; size = 1 × 1 × 1; value = 3.1";
        assert_eq!(line(Content::Voxels(voxels), 3).unwrap(), expected);
    }
}
