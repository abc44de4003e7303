//! Which columns give the positions, the sizes and the colours.

use super::colors::{is_hex, is_packed};
use super::column::Column;
use super::datamine::Frame;
use super::list::List;
use super::names::{Names, Role, find_column};
use super::pose::Pose;
use crate::import::text::{listed, quoted};
use crate::import::{BoxSize, Fault, Format, ReadOption, ReadOptions, Report, message};

/// The columns that give the boxes' extents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// Edge lengths, around the positions.
    Sizes([usize; 3]),
    /// Edge lengths, up from the positions.
    SizesFromCorner([usize; 3]),
    /// The corner opposite the positions.
    HighCorner([usize; 3]),
}

impl Extent {
    pub fn columns(self) -> [usize; 3] {
        let (Self::Sizes(columns) | Self::SizesFromCorner(columns) | Self::HighCorner(columns)) = self;
        columns
    }
}

/// What the columns are for, beyond being attributes.
#[derive(Clone, Debug, Default)]
pub(super) struct Roles {
    pub position: [usize; 3],
    /// Whether the third of those runs downward.
    pub is_depth: bool,
    /// Whether the first two are named as longitude and latitude.
    pub is_in_degrees: bool,
    pub extent: Option<Extent>,
    /// Whether the extent is a length, a width and a height, which are worth filtering by and so stay attributes.
    keeps_extent: bool,
    /// In want of an extent, the columns of the sizes along two axes.
    pub some_sizes: [Option<usize>; 3],
    pub pose: Option<Pose>,
    /// The place of the whole model, if the positions are local to it.
    pub frame: Option<Frame>,
    /// Red, green and blue, or one column of whole colours, or nothing.
    pub color: Vec<usize>,
    /// A column with no name that tells the rows apart.
    id: Option<usize>,
}

impl Roles {
    pub fn find(list: &List, options: &ReadOptions, report: &mut Report) -> Result<Self, Fault> {
        let names = Names::new(list.names());
        let given_position =
            options.position.as_ref().map(|wanted| list.named(ReadOption::Position, wanted)).transpose()?;
        let given_sizes = match &options.box_size {
            Some(BoxSize::Columns(wanted)) => Some(list.named(ReadOption::BoxSize, wanted)?),
            _ => None,
        };
        // Whatever the extra fields of a scan are called, they tell of its points and shape no box.
        let sizes = given_sizes.or_else(|| list.named_sizes(&names).filter(|_| !list.is_scan));
        // An export starts with its boxes as they lie in the world, whatever its attributes are called.
        let exported = list.names().starts_with(&["x", "y", "z", "dx", "dy", "dz", "row"]).then_some([0, 1, 2]);
        let frame = if list.is_scan || exported.is_some() { None } else { Frame::find(list, &names)? };
        let mut id = list.has_row_names.then_some(0);
        let local = frame.and_then(|_| names.all_of(["xc", "yc", "zc"]));
        let (position, extent) = match given_position.or(list.position).or(exported).or(local) {
            Some(position) => (position, sizes.map(Extent::Sizes)),
            None if list.has_names => list.position_by_name(&names, sizes, report)?,
            None if !matches!(report.format, Format::Table | Format::Parquet | Format::Arrow) => {
                ([0, 1, 2], sizes.map(Extent::Sizes))
            }
            None => {
                (list.position_by_place(&mut id, report).ok_or_else(|| list.no_position())?, sizes.map(Extent::Sizes))
            }
        };
        let is_depth = given_position.is_none() && names.is_depth(position[2]);
        let is_in_degrees = names.degrees() == Some([position[0], position[1]]);
        let mut roles = Self { position, is_depth, is_in_degrees, extent, frame, id, ..Self::default() };
        if given_sizes.is_none() {
            let is_overruled = |extent: &Extent| matches!(extent, Extent::Sizes(_)) && options.box_size.is_some();
            let is_taken = |extent: &Extent| extent.columns().iter().any(|column| position.contains(column));
            roles.extent = extent.filter(|extent| !is_overruled(extent) && !is_taken(extent));
        }
        if let (Some(Extent::Sizes([own, y, _])), None) = (roles.extent, &options.box_size)
            && let Some(twin) = names.twin_of(own).filter(|_| own == y)
        {
            let [one, other] = [own, twin].map(|column| quoted(&list.columns[column].name));
            return Err(Fault::ambiguous(format!("has several size columns that name no axis: {one} and {other}"))
                .help(message!["name those for X, Y and Z with ", ReadOption::BoxSize]));
        }
        if list.has_names {
            roles.name_the_rest(list, &names, options);
        } else if list.position.is_none() {
            roles.guess_the_rest(list, options, report);
        }
        if roles.color.iter().any(|column| position.contains(column)) {
            roles.color.clear();
        }
        Ok(roles)
    }

    /// The roles in a list whose boxes are placed already, so that no column is a position.
    pub fn of_placed(list: &List) -> Self {
        Self {
            position: [list.columns.len(); 3],
            color: list.color_columns(&Names::new(list.names())),
            ..Self::default()
        }
    }

    /// The columns that are no attributes, since the boxes themselves hold all that they say.
    pub fn spent_columns(&self) -> Vec<usize> {
        let extent = self.extent.filter(|_| !self.keeps_extent).into_iter().flat_map(Extent::columns);
        self.position.into_iter().chain(extent).collect()
    }

    /// Whether a column tells which box a row is or how it lies, and so makes a dull colouring.
    pub fn describes_shape(&self, column: usize) -> bool {
        self.extent.is_some_and(|extent| extent.columns().contains(&column))
            || self.some_sizes.contains(&Some(column))
            || self.pose.as_ref().is_some_and(|pose| pose.columns().contains(&column))
            || self.id == Some(column)
    }

    /// Finds the sizes that have looser names, the rotations and the colours.
    fn name_the_rest(&mut self, list: &List, names: &Names, options: &ReadOptions) {
        let position = self.position;
        let is_free = |column: usize| !position.contains(&column);
        if self.extent.is_none() && options.box_size.is_none() && !list.is_scan {
            let holds_edges = |column: &usize| {
                is_free(*column) && list.columns[*column].numbers().is_some_and(|edges| edges.all(|edge| edge >= 0.0))
            };
            let has_numbers =
                |column: usize| list.columns[column].is_mostly_numbers() && !list.columns[column].is_blank();
            match names.edges() {
                [Some(x), Some(y), Some(z)]
                    if [x, y, z].into_iter().all(|column| is_free(column) && has_numbers(column)) =>
                {
                    self.extent = Some(Extent::Sizes([x, y, z]));
                    self.keeps_extent = true;
                }
                _ => {
                    self.some_sizes =
                        names.two_sizes().filter(|two| two.iter().flatten().all(holds_edges)).unwrap_or_default()
                }
            }
        }
        // Points have no shape to turn, and boxes between two corners lie along the axes.
        let is_sized = options.box_size.is_some() || self.some_sizes != [None; 3];
        if self.extent.map_or(is_sized, |extent| matches!(extent, Extent::Sizes(_))) && !list.is_scan {
            self.pose = Pose::find(list, names).filter(|pose| pose.columns().into_iter().all(is_free));
        }
        self.color = list.color_columns(names);
    }

    /// With no names, the three columns after the position may be sizes or a corner, and the next a colour.
    fn guess_the_rest(&mut self, list: &List, options: &ReadOptions, report: &mut Report) {
        let taken = |roles: &Self| roles.position.into_iter().chain(roles.extent.into_iter().flat_map(Extent::columns));
        let next = |roles: &Self| taken(roles).max().unwrap_or(0) + 1;
        let first = next(self);
        if self.extent.is_none() && options.position.is_none() && list.holds_corners(self.position[0]) {
            self.extent = Some(Extent::HighCorner([first, first + 1, first + 2]));
        }
        if self.extent.is_none() && options.box_size.is_none() && list.holds_sizes(self.position, first) {
            self.extent = Some(Extent::Sizes([first, first + 1, first + 2]));
        }
        // Scanners put an intensity before the colour, and other programs an alpha after it.
        let first = next(self);
        let ends_in_alpha = list.numbers_from::<1>(first + 3).is_some_and(|[last]| last.constant().is_some());
        let starts =
            if list.columns.len() == first + 4 && !ends_in_alpha { [first + 1, first] } else { [first, first + 1] };
        if let Some(red) = starts.into_iter().find(|&red| list.holds_color(red)) {
            self.color = (red..red + 3).collect();
        } else if self.extent.is_none()
            && options.box_size.is_none()
            && list.numbers_from::<3>(first).is_some_and(|three| three.iter().all(|edges| edges.all(|edge| edge > 0.0)))
        {
            let three = list.names_of([first, first + 1, first + 2]).join(",");
            report.warn(message![
                "the columns after the centre are read as attributes; if they are sizes, add ",
                ReadOption::BoxSize.to(three)
            ]);
        }
    }
}

impl List {
    fn named(&self, option: ReadOption, wanted: &[String; 3]) -> Result<[usize; 3], Fault> {
        let names = self.names();
        let find = |name: &String| {
            find_column(&names, name).ok_or_else(|| {
                Fault::bad_option(message![format!("has no column {} for ", quoted(name)), option])
                    .help(format!("its columns are: {}", listed(&names)))
            })
        };
        Ok([find(&wanted[0])?, find(&wanted[1])?, find(&wanted[2])?])
    }

    /// Red, green and blue, or one column of whole colours, or nothing.
    fn color_columns(&self, names: &Names) -> Vec<usize> {
        let hex = names.hex_color().filter(|&column| is_hex(&self.columns[column]));
        let whole = hex.or_else(|| names.packed_color().filter(|&column| is_packed(&self.columns[column])));
        names.channels().map_or_else(|| whole.into_iter().collect(), Vec::from)
    }

    /// The size columns. A lone `Size` of words, such as `coarse`, is a category.
    fn named_sizes(&self, names: &Names) -> Option<[usize; 3]> {
        names.triples(Role::Size).into_iter().find(|&[x, y, _]| x != y || self.columns[x].is_mostly_numbers())
    }

    fn position_by_name(
        &self,
        names: &Names,
        sizes: Option<[usize; 3]>,
        report: &mut Report,
    ) -> Result<([usize; 3], Option<Extent>), Fault> {
        let mut centers = names.triples(Role::Center);
        // Plain names often hold the indices, beside longer ones for the world.
        while let Some(indices) = (0..centers.len()).find(|&own| self.follows_from_another(own, &centers)) {
            centers.remove(indices);
        }
        let corners = names.triples(Role::Low).into_iter().zip(names.triples(Role::High)).next();
        let twins = |position: [usize; 3]| position.iter().find_map(|&own| Some((own, names.twin_of(own)?)));
        let choice = match (&centers[..], corners, names.lone_low_corner().zip(sizes)) {
            (_, Some((low, high)), _) if centers.is_empty() || sizes.is_none() => (low, Some(Extent::HighCorner(high))),
            ([center], ..) => (*center, sizes.map(Extent::Sizes)),
            ([], _, Some((low, sizes))) => (low, Some(Extent::SizesFromCorner(sizes))),
            ([], ..) => return self.position_by_index(names, sizes, report),
            ([one, other, ..], ..) => {
                let [one, other] = [one, other].map(|triple| self.names_of(*triple).join(","));
                return Err(Fault::ambiguous(format!("has two sets of position columns: {one} and {other}"))
                    .help(message!["choose one with ", ReadOption::Position]));
            }
        };
        match twins(choice.0).filter(|&(own, twin)| !self.is_linear_in(twin, own)) {
            Some((own, twin)) => {
                let name = quoted(&self.columns[own].name);
                Err(Fault::ambiguous(format!("has two columns named {name}: numbers {own} and {twin}")).help(message![
                    "choose the three by number with ",
                    ReadOption::Position,
                    ", counting from 0"
                ]))
            }
            None => Ok(choice),
        }
    }

    /// The columns that follow the grid indices, which are the world's coordinates, or else the indices themselves.
    fn position_by_index(
        &self,
        names: &Names,
        sizes: Option<[usize; 3]>,
        report: &mut Report,
    ) -> Result<([usize; 3], Option<Extent>), Fault> {
        let indices = *names.triples(Role::Index).first().ok_or_else(|| self.no_position())?;
        let bookkeeping = names.bookkeeping();
        let follower = |index: usize| {
            (0..self.columns.len()).find(|&column| !bookkeeping[column] && self.is_linear_in(column, index))
        };
        if let [Some(x), Some(y), Some(z)] = indices.map(follower)
            && x != y
        {
            // Any two rows lie on a line, and any column that never changes follows an index that never does.
            if self.rows > 4 && indices.iter().all(|&index| self.columns[index].varies()) {
                return Ok(([x, y, z], sizes.map(Extent::Sizes)));
            }
            let three = self.names_of([x, y, z]).join(",");
            let doubt = format!("the centres are grid indices; if {three} are world coordinates, add ");
            report.warn(message![doubt, ReadOption::Position.to(three)]);
        }
        // Indices are in cells, so sizes in the world's units do not go with them.
        Ok((indices, None))
    }

    fn no_position(&self) -> Fault {
        let bookkeeping = Names::new(self.names()).bookkeeping();
        let is_plain = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let likely = self
            .columns
            .iter()
            .enumerate()
            .filter(|(index, column)| column.is_mostly_numbers() && !bookkeeping[*index]);
        let spell = |(index, column): (usize, &Column)| {
            if is_plain(&column.name) { column.name.clone() } else { index.to_string() }
        };
        let example: Vec<String> = likely.take(3).map(spell).collect();
        let fault = Fault::ambiguous(format!("has no position columns among: {}", listed(self.names())));
        fault.help(match example.len() {
            3 => message!["name them, for example ", ReadOption::Position.to(example.join(","))],
            _ => {
                message!["it needs three columns of numbers for X, Y and Z, which ", ReadOption::Position, " can name"]
            }
        })
    }
}
