//! Formats that Python opens well, and the three lines that bring each to gigacube.

/// A format that is opened through Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Recipe {
    Dicom,
    Mrc,
    Hdf5,
    Zarr,
}

impl Recipe {
    /// What such an input is.
    pub fn what(self) -> &'static str {
        match self {
            Self::Dicom => "DICOM",
            Self::Mrc => "an MRC map",
            Self::Hdf5 => "an HDF5 file",
            Self::Zarr => "a Zarr store",
        }
    }

    /// The user puts their own names for those in capitals. Each library indexes Z, Y, X, which `.T` reverses.
    pub fn lines(self) -> [&'static str; 3] {
        const SHOW: &str = "scene = gc.Scene(); scene.add_voxels(volume.T); scene.show()";
        match self {
            Self::Dicom => [
                "import gigacube as gc, SimpleITK as sitk",
                "scan = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames('FOLDER'))",
                "scene = gc.Scene(); scene.add_voxels(sitk.GetArrayFromImage(scan).T, cell_size=scan.GetSpacing()); scene.show()",
            ],
            Self::Mrc => [
                "import gigacube as gc, mrcfile",
                "mrc = mrcfile.open('FILE')",
                "scene = gc.Scene(); scene.add_voxels(mrc.data.T, cell_size=mrc.voxel_size.item()); scene.show()",
            ],
            Self::Hdf5 => ["import gigacube as gc, h5py", "volume = h5py.File('FILE')['DATASET'][:]", SHOW],
            Self::Zarr => {
                ["import gigacube as gc, zarr", "volume = zarr.open_array('FOLDER/ARRAY', mode='r')[:]", SHOW]
            }
        }
    }
}
