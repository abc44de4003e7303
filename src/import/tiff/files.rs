//! Which slices, channels and times each file of a folder holds.

use std::collections::{BTreeMap, BTreeSet};

use super::stack::{CHANNELS, FEW_CHANNELS, SLICES, TIMES};
use crate::import::{Fault, Source};

/// What microscopes put before a number in a file's name, as in `img_t01_z00_ch00.tif`.
const CHANNEL_WORDS: &[&str] = &["c", "ch", "chan", "channel"];
const TIME_WORDS: &[&str] = &["t", "time", "tp"];

pub(super) struct Files<'a> {
    /// How many follow each other as slices, as channels and as times.
    pub sizes: [usize; 3],
    /// Those of each channel, at each time in turn.
    groups: Vec<Vec<&'a Source>>,
}

impl<'a> Files<'a> {
    /// Files that share a channel and a time are slices if they `are_flat`, and else times.
    pub fn arrange(files: &'a [Source], are_flat: bool) -> Result<Self, Fault> {
        let grouped = |words: [&[&str]; 2]| {
            let mut groups: BTreeMap<[Option<u64>; 2], Vec<&Source>> = BTreeMap::new();
            for file in files {
                groups.entry(words.map(|words| number_after(words, &file.name()))).or_default().push(file);
            }
            groups
        };
        // Where that leaves one slice, the times and all but a few channels are stacked, as they are within a file.
        let mut groups = grouped([TIME_WORDS, CHANNEL_WORDS]);
        if !are_flat || groups.len() == files.len() {
            groups = grouped([&[], CHANNEL_WORDS]);
        }
        if groups.len() == files.len() && are_flat && files.len() > FEW_CHANNELS {
            groups = grouped([&[], &[]]);
        }
        let [times, channels] = [0, 1].map(|part| BTreeSet::from_iter(groups.keys().map(|key| key[part])).len());
        let each = files.len() / groups.len();
        if times * channels != groups.len() || groups.values().any(|group| group.len() != each) {
            let cause = "has more files for some of the channels or times that their names give than for others";
            return Err(Fault::malformed(cause).help("keep only the slices of one stack in the folder"));
        }
        let sizes = if are_flat { [each, channels, times] } else { [1, channels, each] };
        Ok(Self { sizes, groups: groups.into_values().collect() })
    }

    pub fn get(&self, at: [usize; 3]) -> &'a Source {
        // Stacks have a group only for each channel, and their times lie within it.
        let group_times = self.groups.len() / self.sizes[CHANNELS];
        self.groups[at[TIMES] % group_times * self.sizes[CHANNELS] + at[CHANNELS]][at[SLICES] + at[TIMES] / group_times]
    }
}

/// The last number in `name` that follows one of the `words`.
fn number_after(words: &[&str], name: &str) -> Option<u64> {
    let name = name.to_ascii_lowercase();
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let pieces = Vec::from_iter(name.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).map(String::from_utf8_lossy));
    pieces.windows(2).rev().filter(|pair| words.contains(&&*pair[0])).find_map(|pair| pair[1].parse().ok())
}
