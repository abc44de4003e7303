//! How the planes of a file make volumes, as ImageJ, OME or tifffile describes it.

use std::collections::HashMap;

use glam::DVec3;

use super::shaped::Shaped;
use super::tags::Tags;
use crate::import::Fault;
use crate::import::grid::count_of;
use crate::import::text::{listed, quoted, rounded};
use crate::import::xml::Element;

pub(super) const SLICES: usize = 0;
pub(super) const CHANNELS: usize = 1;
pub(super) const TIMES: usize = 2;
/// More planes than this, with no slices, are slices that their writer took for channels.
pub(super) const FEW_CHANNELS: usize = 4;

/// Some planes that follow each other in a file.
pub(super) struct Run {
    pub first_plane: usize,
    pub count: usize,
    pub first_page: usize,
    /// The name of the file, unless it is the one with the description.
    pub file: Option<String>,
}

pub(super) struct Stack {
    /// How many slices, channels and times there are.
    pub sizes: [usize; 3],
    /// The planes from one of each to the next.
    steps: [usize; 3],
    /// Where the planes are, by their first. With none, they are the file's pages in order.
    pub runs: Vec<Run>,
    pub spacing: DVec3,
    pub corner: DVec3,
    pub unit: Option<String>,
    pub channel_names: Vec<String>,
    /// Whose description it is.
    pub dialect: Option<&'static str>,
    pub warnings: Vec<String>,
}

impl Stack {
    /// Reads the `description` of a file of so many `pages`.
    pub fn describe(description: &str, shaped: Option<&Shaped>, pages: usize, tags: &Tags) -> Result<Self, Fault> {
        let mut stack = if description.starts_with("ImageJ=") {
            Self::of_imagej(description, pages, tags)?
        } else if description.trim_start().starts_with('<') && description.trim_end().ends_with("OME>") {
            Self::of_ome(&Element::parse(description, 0)?, pages, tags)?
        } else {
            let stack = shaped.and_then(|shaped| Self::of_shape(shaped, pages, tags));
            stack.map_or_else(|| Self::plain(pages), Ok)?.with_resolution(shaped, tags)
        };
        // A writer that is told nothing takes the third axis of an array for channels or times.
        let misnamed = match stack.sizes {
            [1, 1, times] if times > 1 => Some((TIMES, "times")),
            [1, channels, 1] if channels > FEW_CHANNELS => Some((CHANNELS, "channels")),
            _ => None,
        };
        if let Some((axis, name)) = misnamed {
            stack.warnings.push(format!("it has one slice, so its {} {name} are stacked along Z", stack.sizes[axis]));
            stack.sizes.swap(SLICES, axis);
            stack.steps.swap(SLICES, axis);
            stack.channel_names.clear();
        }
        Ok(stack)
    }

    /// The number of a slice's plane.
    pub fn plane(&self, at: [usize; 3]) -> usize {
        (0..3).map(|axis| at[axis] * self.steps[axis]).sum()
    }

    pub fn planes(&self) -> usize {
        self.sizes.iter().product()
    }

    /// The axes are in their `order` from the one that runs fastest.
    fn new(sizes: [usize; 3], order: [usize; 3]) -> Result<Self, Fault> {
        if count_of(sizes)? == 0 {
            return Err(Fault::damaged("its description gives it no planes"));
        }
        let mut steps = [1; 3];
        steps[order[1]] = sizes[order[0]];
        steps[order[2]] = sizes[order[0]] * sizes[order[1]];
        Ok(Self {
            sizes,
            steps,
            runs: Vec::new(),
            spacing: DVec3::ONE,
            corner: DVec3::ZERO,
            unit: None,
            channel_names: Vec::new(),
            dialect: None,
            warnings: Vec::new(),
        })
    }

    fn plain(pages: usize) -> Result<Self, Fault> {
        Self::new([pages, 1, 1], [SLICES, CHANNELS, TIMES])
    }

    fn of_imagej(description: &str, pages: usize, tags: &Tags) -> Result<Self, Fault> {
        let fields: HashMap<&str, &str> = description.lines().filter_map(|line| line.trim().split_once('=')).collect();
        let count = |key: &str| fields.get(key).and_then(|text| text.parse::<usize>().ok());
        let number = |key: &str| fields.get(key).and_then(|text| text.parse::<f64>().ok()).filter(|it| it.is_normal());
        let images = count("images").unwrap_or(pages);
        let sizes = ["slices", "channels", "frames"].map(|key| count(key).unwrap_or(1));
        // Slices that were saved apart keep the description of their stack.
        let is_whole = count_of(sizes).is_ok_and(|planes| planes == images);
        let stack = if is_whole { Self::new(sizes, [CHANNELS, SLICES, TIMES])? } else { Self::plain(images)? };

        let units = ["unit", "yunit", "zunit"].map(|key| fields.get(key).map(|unit| unit.replace("\\u00B5", "µ")));
        let [unit, ..] = &units;
        let scale = DVec3::from(units.each_ref().map(|own| ratio(own.as_deref(), unit.as_deref())));
        let spacing = tags.edges.extend(number("spacing").map_or(1.0, f64::abs)) * scale;
        let origin = DVec3::from(["xorigin", "yorigin", "zorigin"].map(|key| number(key).unwrap_or(0.0)));
        Ok(Self { spacing, corner: 0.0 - origin * spacing, unit: unit.clone(), dialect: Some("ImageJ"), ..stack })
    }

    fn of_ome(root: &Element, pages: usize, tags: &Tags) -> Result<Self, Fault> {
        let Some(pixels) = root.child("Image").and_then(|image| image.child("Pixels")) else {
            let warning = "its OME description is in another file, so its pages are read as slices of unit cells";
            return Ok(Self { warnings: vec![warning.into()], ..Self::plain(pages)? });
        };
        let count = |element: &Element, key: &str| element.get(key).and_then(|text| text.parse::<usize>().ok());
        let mut sizes = ["SizeZ", "SizeC", "SizeT"].map(|key| count(pixels, key).unwrap_or(1));
        sizes[CHANNELS] = sizes[CHANNELS].div_ceil(tags.pixels.samples);
        let order = pixels.get("DimensionOrder").unwrap_or_default();
        let mut axes = [SLICES, CHANNELS, TIMES];
        axes.sort_by_key(|&axis| order.find(['Z', 'C', 'T'][axis]));
        let mut stack = Self::new(sizes, axes)?;

        for data in pixels.all("TiffData") {
            let at = ["FirstZ", "FirstC", "FirstT"].map(|key| count(data, key).unwrap_or(0));
            let other = data.child("UUID").filter(|id| Some(id.text.trim()) != root.get("UUID"));
            let first_page = count(data, "IFD");
            if (0..3).all(|axis| at[axis] < sizes[axis]) {
                stack.runs.push(Run {
                    first_plane: stack.plane(at),
                    count: count(data, "PlaneCount").unwrap_or(if first_page.is_some() { 1 } else { pages }),
                    first_page: first_page.unwrap_or(0),
                    file: other.and_then(|id| id.get("FileName")).map(String::from),
                });
            }
        }
        stack.runs.sort_by_key(|run| run.first_plane);
        // A file that names only one file names itself, whatever it has been called since.
        if stack.runs.windows(2).all(|pair| pair[0].file == pair[1].file) {
            stack.runs.iter_mut().for_each(|run| run.file = None);
        }

        let unit_of = |axis: &str| pixels.get(&format!("PhysicalSize{axis}Unit")).unwrap_or("µm");
        let edges = ["X", "Y", "Z"].map(|axis| {
            let edge =
                pixels.get(&format!("PhysicalSize{axis}"))?.parse::<f64>().ok().filter(|edge| edge.is_normal())?;
            Some(edge.abs() * ratio(Some(unit_of(axis)), Some(unit_of("X"))))
        });
        stack.spacing = edges.map(|edge| edge.unwrap_or(1.0)).into();
        stack.unit = edges[0].map(|_| unit_of("X").into());
        stack.channel_names =
            pixels.all("Channel").map(|channel| channel.get("Name").unwrap_or_default().into()).collect();
        stack.dialect = Some("OME");
        let others: Vec<String> =
            root.all("Image").skip(1).map(|image| quoted(image.get("Name").unwrap_or(""))).collect();
        if !others.is_empty() {
            let names = listed(others);
            stack.warnings.push(format!("only its first image is read, and not these: {names}"));
        }
        Ok(stack)
    }

    /// Takes the spacing from the resolution, and from what tifffile was told in ImageJ's words.
    fn with_resolution(self, shaped: Option<&Shaped>, tags: &Tags) -> Self {
        /// Pixels of fewer millimetres are a microscope's.
        const MICROSCOPIC: f64 = 0.01;
        /// A resolution is a ratio of integers, which comes only so near to what was meant.
        const DIGITS: usize = 7;
        let thickness = shaped.and_then(|shaped| shaped.json["spacing"].as_f64()).filter(|it| it.is_normal());
        let unit = shaped.and_then(|shaped| shaped.json["unit"].as_str());
        let is_told = thickness.is_some() || unit.is_some();
        let (edges, unit) = match tags.edges_mm().filter(|_| tags.is_metric() || !is_told) {
            _ if tags.on_map.is_some() => return self,
            Some(edges) => {
                let unit = unit.unwrap_or(if edges.x < MICROSCOPIC { "µm" } else { "mm" });
                ((edges * ratio(Some("mm"), Some(unit))).map(|edge| rounded(edge, DIGITS)), Some(unit))
            }
            None if is_told => (tags.edges, unit),
            None => return self,
        };
        let dialect =
            if thickness.is_some() { "tifffile" } else { "its resolution, with slices as thick as a pixel is wide" };
        let spacing = edges.extend(thickness.map_or(edges.x, f64::abs));
        Self { spacing, unit: unit.map(String::from), dialect: Some(dialect), ..self }
    }

    fn of_shape(shaped: &Shaped, pages: usize, tags: &Tags) -> Option<Self> {
        let Shaped { shape, json } = shaped;
        let planes = count_of(shape.iter().copied()).ok()? / tags.pixels.count();
        let rank = (0..=shape.len()).find(|&rank| shape[..rank].iter().product::<usize>() == planes)?;
        let letters = shaped.letters();
        let outer: Vec<usize> = (0..rank).filter(|&axis| shape[axis] > 1).collect();
        if outer.len() > 3 || planes == 0 || (planes != pages && json["truncated"] != true) {
            return None;
        }
        // Of the axes with no letter, the longest is Z, and the last of the others holds the channels.
        let mut roles: [Option<usize>; 3] =
            [b'Z', b'C', b'T'].map(|letter| outer.iter().copied().find(|&axis| letters.get(axis) == Some(&letter)));
        for role in [SLICES, CHANNELS, TIMES] {
            let free = outer.iter().copied().filter(|&axis| !roles.contains(&Some(axis)));
            roles[role] = roles[role].or(free.max_by_key(|&axis| if role == SLICES { shape[axis] } else { axis }));
        }
        let mut order = [SLICES, CHANNELS, TIMES];
        order.sort_by_key(|&role| std::cmp::Reverse(roles[role]));
        Self::new(roles.map(|axis| axis.map_or(1, |axis| shape[axis])), order).ok()
    }
}

/// How many of the unit `to` make one of the unit `from`. It is one if either is unknown.
fn ratio(from: Option<&str>, to: Option<&str>) -> f64 {
    let picometres = |unit: Option<&str>| match unit? {
        "pm" => Some(1.0),
        "Å" => Some(1e2),
        "nm" => Some(1e3),
        "µm" | "μm" | "um" | "micron" | "microns" => Some(1e6),
        "mm" => Some(1e9),
        "cm" => Some(1e10),
        "m" => Some(1e12),
        _ => None,
    };
    picometres(from).zip(picometres(to)).map_or(1.0, |(from, to)| from / to)
}
