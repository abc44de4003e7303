//! Volumes, VTK's grids and the maps of robots.

mod nifti;
mod nrrd;
mod robotics;
mod samples;
mod tiff;
mod vtk;

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use gigacube::glam::DVec3;
use gigacube::import::FaultKind::Unsupported;
use gigacube::import::{self, ReadOptions};

use super::{Read, assert_refused};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn array(name: &str) -> ReadOptions {
    ReadOptions { array: Some(name.into()), ..ReadOptions::default() }
}

/// Reads the one that is called `name` among some `files` in a folder, or the folder itself if that is empty.
fn read_among(files: &[(&str, Vec<u8>)], name: &str, options: &ReadOptions) -> Result<Read, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    import::read(folder.path().join(name), options).map(Read).map_err(|error| error.to_string())
}

impl Read {
    /// Each voxel's centre in the world and its first value, or the number of its label.
    fn placed(&self) -> Vec<(DVec3, f64)> {
        let voxels = self.voxels();
        let labels = voxels.material().attributes[0].labels();
        let labels: Option<Vec<f64>> = labels.map(|labels| labels.iter().map(|label| label.parse().unwrap()).collect());
        let mut cells: Vec<_> = voxels.iter().collect();
        cells.sort_by_key(|(cell, _)| [cell.z, cell.y, cell.x]);
        let place = |cell| self.0.layers[0].transform.transform_point3(voxels.center(cell));
        let number = |value: f64| labels.as_ref().map_or(value, |labels| labels[value as usize]);
        cells.into_iter().map(|(cell, voxel)| (place(cell), number(voxel.value(0).unwrap()))).collect()
    }

    /// The first values of the voxels, with X running fastest.
    fn in_order(&self) -> Vec<f64> {
        self.placed().into_iter().map(|(_, value)| value).collect()
    }

    /// Checks where the first voxel with this `value` is.
    #[track_caller]
    fn assert_at(&self, value: f64, center: [f64; 3]) {
        let (found, _) = self.placed().into_iter().find(|(_, own)| *own == value).unwrap();
        assert!(found.abs_diff_eq(center.into(), 1e-5), "{value} is at {found}: {}", self.0.report);
    }
}

fn counting(values: impl Iterator<Item = u8>) -> Vec<f64> {
    values.map(f64::from).collect()
}

#[test]
fn formats_that_python_opens_are_refused_with_three_lines_of_it() {
    let marked = |offset: usize, mark: &[u8]| [&vec![0; offset], mark, &[0; 64]].concat();
    let dicom = marked(128, b"DICM\x02");
    for (file, module) in
        [(dicom.clone(), "SimpleITK"), (marked(208, b"MAP D"), "mrcfile"), (marked(0, b"\x89HDF"), "h5py")]
    {
        assert_refused(file, Unsupported, &[&format!(":\n    import gigacube as gc, {module}"), "add_voxels"]);
    }
    let series = [("IM0001", dicom.clone()), ("IM0002", dicom)];
    let store = [(".zarray", b"{}".to_vec()), ("0.0.0", vec![1])];
    for (files, module) in [(series, "SimpleITK"), (store, "zarr")] {
        let message = read_among(&files, "", &ReadOptions::default()).err().unwrap();
        assert!(message.contains(module) && message.lines().count() == 2 + 3, "{message}");
    }
}
