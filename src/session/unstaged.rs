//! A session's layers with no renderer, for work that needs no GPU.

use super::contents::Contents;
use super::error::SessionError;
use super::held::in_file;
use super::input::{Input, LayerSettings};
use super::looks;
use super::value::Session;
use crate::import::Report;
use crate::scene::{Content, Kind, Layer};

impl Session {
    /// Reads the inputs, and gives each layer with its settings, in its file's coordinates.
    ///
    /// # Errors
    /// If an input cannot be read, or a change or a look does not suit the layers.
    pub fn read_layers(&self) -> Result<Vec<Layer>, SessionError> {
        Ok(self.read_layers_with(|input| input.read(None, None))?.into_iter().map(|(layer, _)| layer).collect())
    }

    /// The same, with another way to `read` an input, as to show progress. Each layer comes with the report of its file.
    ///
    /// # Errors
    /// As for [`read_layers`](Self::read_layers), and those of `read`.
    pub fn read_layers_with<E: From<SessionError>>(
        &self,
        mut read: impl FnMut(&Input) -> Result<Contents, E>,
    ) -> Result<Vec<(Layer, Option<Report>)>, E> {
        let mut layers = Vec::new();
        let mut reports = Vec::new();
        let mut settings = Vec::new();
        for input in &self.inputs {
            // A file that has gone is an error here: no sum or export may quietly lack it.
            let Contents { scene, report } = read(&Input { is_missing: false, ..input.clone() })?;
            for (number, layer) in scene.layers.into_iter().enumerate() {
                settings.push(input.layers.get(number).cloned().unwrap_or_else(|| LayerSettings::of(&layer)));
                layers.push(Layer { transform: in_file(&layer.transform, report.as_ref()), ..layer });
                reports.push(report.clone());
            }
        }
        Ok(self.set(layers, settings)?.into_iter().zip(reports).collect())
    }

    fn set(&self, mut layers: Vec<Layer>, mut settings: Vec<LayerSettings>) -> Result<Vec<Layer>, SessionError> {
        let nameable: Vec<_> = layers.iter().map(|layer| layer.content.nameable(&layer.content.outlines())).collect();
        for change in &self.changes {
            if let Some(number) = change.layer().filter(|&number| number >= layers.len()) {
                let names = layers.into_iter().map(|layer| layer.name).collect();
                return Err(SessionError::NoSuchLayer { number, names });
            }
            change.apply(&mut settings.iter_mut().collect::<Vec<_>>(), &nameable)?;
        }
        for ((layer, mut settings), nameable) in layers.iter_mut().zip(settings).zip(nameable) {
            // Only summaries say which numbers are codes, and they would cost a pass over all values.
            let color = settings.look.color.take();
            let (look, lapses) = looks::fitted(&settings.look, &nameable);
            // A picture can show that a filter has lapsed, but a sum would simply be wrong.
            if let Some(lapse) = lapses.into_iter().next() {
                return Err(SessionError::Lapsed { layer: layer.name.clone(), lapse });
            }
            let attributes = look.with_derived(&nameable)?;
            layer.look = look;
            layer.look.color = color.filter(|by| looks::info_of(&by.attribute, &attributes).is_some());
            layer.visible = settings.visible;
            layer.derive()?;
        }
        Ok(layers)
    }
}

/// The layers to sum or export: the `only` one with this name or number, or else those that are visible boxes or voxels.
///
/// # Errors
/// If there is none.
pub fn choose_layers<T>(mut layers: Vec<(Layer, T)>, only: Option<&str>) -> Result<Vec<(Layer, T)>, SessionError> {
    let names: Vec<String> = layers.iter().map(|(layer, _)| layer.name.clone()).collect();
    if let Some(only) = only {
        let by_number = || only.parse().ok().filter(|&number| number < names.len());
        return match names.iter().position(|name| name == only).or_else(by_number) {
            Some(number) => Ok(vec![layers.swap_remove(number)]),
            None => Err(SessionError::NoLayerCalled { name: only.into(), names }),
        };
    }
    // Of a single layer of meshes, summing it says what is wrong.
    if layers.len() > 1 {
        layers.retain(|(layer, _)| layer.visible && layer.content.kind() != Kind::Meshes);
    }
    if layers.is_empty() { Err(SessionError::NoSolidLayer { names }) } else { Ok(layers) }
}

/// Why sums and exports of `layers` may not be what their user expects. Any that `are_points` got their size by a guess.
pub fn caveats_of_sums(layers: &[Layer], are_points: bool) -> Vec<&'static str> {
    let are_lines = layers.iter().any(|layer| matches!(&layer.content, Content::Boxes(boxes) if boxes.are_lines));
    let are_cut = layers.iter().any(|layer| layer.look.section.is_some() || !layer.look.cuts.is_empty());
    let caveats = [
        (are_points, "these are points, so their size and volume are a guess: give a box size"),
        (are_lines, "these are lines or drillholes, so their volume and mass follow the width that they are drawn at"),
        (are_cut, "items count whole, so cuts and sections take nothing away: use a clip box or a filter"),
    ];
    caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat)).collect()
}
