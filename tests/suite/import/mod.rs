//! Reading files: the same model in every dialect and format, what is inferred, and what is refused.

mod arrays;
mod blocks;
#[cfg(feature = "cli")]
mod cases;
mod containers;
mod damage;
mod dense;
mod dialects;
mod drawings;
mod drillholes;
mod grids;
mod layouts;
mod lidar;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod memory;
mod model;
mod omf;
mod points;
mod projects;
mod roles;
mod samples;
mod scans;
mod surfaces;
mod tables;
mod typed;
mod values;
mod vox;
mod workbooks;

use gigacube::glam::DVec3;
use gigacube::import::{FaultKind, Imported, ReadOptions, read_bytes};
use gigacube::scene::{Column, Content, Voxels};
use gigacube::{Boxes, Color};
use serde_json::Value;

/// A file that was read.
struct Read(Imported);

#[track_caller]
fn read(bytes: impl Into<Vec<u8>>) -> Read {
    read_with(bytes, &ReadOptions::default())
}

#[track_caller]
fn read_with(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Read {
    match read_bytes("file", bytes.into(), options) {
        Ok(imported) => Read(imported),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_refused(bytes: impl Into<Vec<u8>>, kind: FaultKind, phrases: &[&str]) {
    assert_refused_with(bytes, &ReadOptions::default(), kind, phrases);
}

#[track_caller]
fn assert_refused_with(bytes: impl Into<Vec<u8>>, options: &ReadOptions, kind: FaultKind, phrases: &[&str]) {
    let error = match read_bytes("file", bytes.into(), options) {
        Ok(imported) => panic!("read as {}", imported.report),
        Err(error) => error,
    };
    assert_eq!(error.fault.kind, kind, "{error}");
    assert!(phrases.iter().all(|phrase| error.to_string().contains(phrase)), "{phrases:?} are not all in: {error}");
}

impl Read {
    #[track_caller]
    fn boxes(&self) -> &Boxes {
        let Content::Boxes(boxes) = &self.0.layers[0].content else { panic!("not boxes: {}", self.0.report) };
        boxes
    }

    #[track_caller]
    fn voxels(&self) -> &Voxels {
        let Content::Voxels(voxels) = &self.0.layers[0].content else { panic!("not voxels: {}", self.0.report) };
        voxels
    }

    fn centers(&self) -> Vec<DVec3> {
        (0..self.boxes().len()).map(|row| self.boxes().centers.get(row)).collect()
    }

    fn colors(&self) -> Vec<Color> {
        (0..self.boxes().len()).map(|row| self.boxes().colors.get(row)).collect()
    }

    fn names(&self) -> Vec<String> {
        self.0.layers[0].content.attributes().into_iter().map(|info| info.name).collect()
    }

    #[track_caller]
    fn values(&self, name: &str) -> &Column {
        let found = self.boxes().attributes.iter().find(|attribute| attribute.name == name);
        &found.unwrap_or_else(|| panic!("no {name} among {:?}", self.names())).values
    }

    #[track_caller]
    fn numbers(&self, name: &str) -> Vec<Option<f64>> {
        let values = self.values(name);
        assert!(values.labels().is_none(), "{name} holds categories: {}", self.0.report);
        (0..values.len()).map(|row| values.get(row)).collect()
    }

    #[track_caller]
    fn labels(&self, name: &str) -> Vec<Option<&str>> {
        let values = self.values(name);
        assert!(values.labels().is_some(), "{name} holds numbers");
        (0..values.len()).map(|row| values.label(row)).collect()
    }

    fn colored_by(&self) -> Option<&str> {
        self.0.layers[0].look.color.as_ref().map(|by| by.attribute.as_str())
    }

    #[track_caller]
    fn assert_warns(&self, words: &str) {
        assert!(self.0.report.warnings.concat().contains(words), "no {words} in {}", self.0.report);
    }

    fn json(&self) -> Value {
        serde_json::to_value(self.0.info()).unwrap()
    }
}
