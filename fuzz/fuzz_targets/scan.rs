//! What the targets for volumes and maps share.

use gigacube::import::{ReadOptions, read_bytes};

/// Reads the first volume of a file, and all channels of it. Either ends in an error, or in a layer that can be measured.
pub fn check(name: &str, parts: &[&[u8]]) {
    for array in [None, Some("all".into())] {
        if let Ok(imported) = read_bytes(name, parts.concat(), &ReadOptions { array, ..ReadOptions::default() }) {
            assert_eq!(imported.layers[0].content.bounds().is_empty(), imported.report.count == 0);
            assert!(!imported.info().to_string().chars().any(|letter| letter.is_control() && letter != '\n'));
        }
    }
}
