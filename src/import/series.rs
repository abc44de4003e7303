//! The channels and times of a stack, and the choice among them.

use std::ops::Range;

use super::text::{listed, quoted};
use super::{Fault, Message, ReadOption, ReadOptions, message};
use crate::scene::find_name;

/// What stands for every channel.
const ALL: &str = "all";
/// The most channels of a stack.
const MAX_CHANNELS: usize = 1 << 16;

/// The volumes of a file that holds several, and the one that was read. All count from zero.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Series {
    /// The name of each channel, or else its number.
    pub channels: Vec<String>,
    /// The number of times.
    pub times: usize,
    /// The channel that was read, unless all were.
    pub channel: Option<usize>,
    /// The time that was read.
    pub time: usize,
}

impl Series {
    /// The value of [`ReadOptions::array`] that reads a channel, or else all, at a time.
    pub fn array(&self, channel: Option<usize>, time: usize) -> String {
        match channel {
            Some(channel) => (time * self.channels.len() + channel).to_string(),
            None => format!("{ALL}:{time}"),
        }
    }

    /// Chooses as the options say. `name` gives what the file calls a channel.
    pub(super) fn choose(
        channels: usize,
        times: usize,
        name: impl Fn(usize) -> Option<String>,
        options: &ReadOptions,
    ) -> Result<Self, Fault> {
        if channels > MAX_CHANNELS {
            return Err(Fault::too_large(format!("has {channels} channels, and the limit is {MAX_CHANNELS}")));
        }
        let name = |channel| name(channel).filter(|name| !name.is_empty()).unwrap_or_else(|| channel.to_string());
        let first = Self { channels: (0..channels).map(name).collect(), times, channel: Some(0), time: 0 };
        let Some(wanted) = options.array.as_deref().filter(|_| !first.is_alone()) else { return Ok(first) };
        let Some((channel, time)) = first.find(wanted.trim()).filter(|&(_, time)| time < times) else {
            let cause = message![format!("has no volume {} for ", quoted(wanted)), ReadOption::Array];
            let numbers = format!("give a number from 0 to {}", channels.saturating_mul(times) - 1);
            return Err(Fault::bad_option(cause).help(match channels {
                1 => numbers,
                _ => format!("{numbers}, or {ALL}, or a channel among: {}", listed(&first.channels)),
            }));
        };
        Ok(Self { channel, time, ..first })
    }

    /// The channel and the time of `N`, `CHANNEL` or `CHANNEL:TIME`.
    fn find(&self, wanted: &str) -> Option<(Option<usize>, usize)> {
        let count = self.channels.len();
        let channel = |text: &str| {
            let number = text.parse().ok().filter(|&number| number < count);
            let found = number.or_else(|| find_name(self.channels.iter(), text));
            found.map(Some).or(text.eq_ignore_ascii_case(ALL).then_some(None))
        };
        let numbered = wanted.parse().ok().map(|number: usize| (Some(number % count), number / count));
        numbered.or_else(|| Some((channel(wanted)?, 0))).or_else(|| {
            let (own, time) = wanted.rsplit_once(':')?;
            Some((channel(own)?, time.parse().ok()?))
        })
    }

    /// Whether there is nothing to choose.
    pub(super) fn is_alone(&self) -> bool {
        self.channels.len() <= 1 && self.times <= 1
    }

    /// The channels to read.
    pub(super) fn chosen(&self) -> Range<usize> {
        self.channel.map_or(0..self.channels.len(), |channel| channel..channel + 1)
    }

    /// The names of the attributes, if all channels are read and the file names them. A lone channel is `value`, so that
    /// a look holds from one to the next.
    pub(super) fn attribute_names(&self) -> Vec<String> {
        let are_named = self.channels.iter().all(|name| name.parse::<usize>().is_err());
        if self.channel.is_none() && are_named { self.channels.clone() } else { Vec::new() }
    }

    /// The phrase that says what was read.
    pub(super) fn phrase(&self) -> Message {
        let channel = match self.channel {
            _ if self.channels.len() == 1 => None,
            Some(channel) => Some(format!("channel {} of {}", self.channels[channel], listed(&self.channels))),
            None => Some(format!("channels {}", listed(&self.channels))),
        };
        let time = (self.times > 1).then(|| format!("time {} of 0 to {}", self.time, self.times - 1));
        message![Vec::from_iter(channel.into_iter().chain(time)).join(" at "), " (see ", ReadOption::Array, ")"]
    }
}
