//! The columns that a partitioned table keeps in the names of its folders, as in `bench=120/part-0.parquet`.

use std::iter::repeat_n;

use crate::import::columns::{Column, Labels, List};
use crate::import::{Fault, Source};
use crate::memory;

/// What Hive calls the folder of the rows that have no value.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// Adds a column for each key in the paths of `files`, which have so many `rows` each.
pub(super) fn add_columns(list: &mut List, files: &[Source], rows: &[usize]) -> Result<(), Fault> {
    let settings: Vec<Vec<[String; 2]>> = files.iter().map(settings_of).collect();
    for [key, _] in settings.first().into_iter().flatten() {
        if list.columns.iter().any(|column| column.name == *key) {
            continue;
        }
        memory::check((list.rows * size_of::<f64>()) as u64)?;
        let values: Vec<&str> = settings
            .iter()
            .map(|own| own.iter().find(|[own, value]| own == key && value != NO_VALUE).map_or("", |[_, value]| value))
            .collect();
        let number = |value: &&str| if value.is_empty() { Some(f64::NAN) } else { value.parse().ok() };
        list.columns.push(match values.iter().map(number).collect::<Option<Vec<f64>>>() {
            Some(numbers) => {
                let each = numbers.into_iter().zip(rows).flat_map(|(number, &rows)| repeat_n(number, rows));
                Column::of_numbers(key, each.collect::<Vec<f64>>())
            }
            None => {
                let mut labels = Labels::default();
                let each = values.iter().zip(rows).flat_map(|(value, &rows)| repeat_n(value, rows));
                each.for_each(|value| labels.push(value.as_bytes()));
                Column::new(key, labels.finish())
            }
        });
    }
    Ok(())
}

/// The key and the value of each partition that `file` is in, from the outermost on.
fn settings_of(file: &Source) -> Vec<[String; 2]> {
    let setting = |name: &std::ffi::OsStr| {
        let (key, value) = name.to_str()?.split_once('=')?;
        Some([key, value].map(|text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()))
    };
    let mut settings: Vec<[String; 2]> = file.path.iter().rev().skip(1).map_while(setting).collect();
    settings.reverse();
    settings
}
