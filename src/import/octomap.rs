//! OctoMap's `.bt` and `.ot`: an octree of sixteen levels around the origin, stored depth first.

use glam::{DVec3, IVec3, Vec3};

use super::cells::Cells;
use super::columns::Column;
use super::text::{counted, decode, figure, quoted};
use super::{Fault, Format, Imported, LayerKind, ReadOptions, Report, Source};
use crate::memory;
use crate::parallel;
use crate::scene::{Attribute, Boxes, CellBox, Color, Content, Layer, Look, PerBox};

/// The root is `1 << LEVELS` cells wide.
const LEVELS: u32 = 16;
/// The most cells that leaves are split into, to become voxels.
const MAX_CELLS: u64 = 1 << 28;
/// The attribute that shows the shape of a map with no colours.
const HEIGHT: &str = "height";

/// What a file stores for each node.
#[derive(Clone, Copy, PartialEq)]
enum Nodes {
    /// Two bits for each child.
    Bits,
    /// The logarithm of the odds that it is occupied, and so many bytes of colour.
    Odds { color_bytes: usize },
}

/// An occupied leaf.
#[derive(Clone, Copy)]
struct Leaf {
    corner: IVec3,
    /// In the smallest cells.
    side: i32,
    log_odds: f32,
    color: [u8; 3],
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let bytes = source.bytes(0, source.len)?;
    let mut rest = &bytes[..];
    let Header { nodes, count, resolution } = Header::take(&mut rest)?;
    let mut walk = Walk { rest, occupied: Vec::new(), free: 0, nodes: 0 };
    let root = Leaf { corner: IVec3::splat(-(1 << (LEVELS - 1))), side: 1 << LEVELS, log_odds: 0.0, color: [0; 3] };
    match nodes {
        _ if count == 0 => {}
        Nodes::Bits => walk.bits(root)?,
        Nodes::Odds { color_bytes } => walk.odds(root, color_bytes)?,
    }
    if walk.nodes != count {
        return Err(Fault::damaged(format!("its header promises {count} nodes, and its tree has {}", walk.nodes)));
    }

    let mut report = Report::new(Format::Octomap);
    report.step(format!("resolution {}", figure(resolution)));
    report.step(format!("without {}", counted(walk.free, "free leaf", "free leaves")));
    let is_split = options.kind == Some(LayerKind::Voxels);
    let leaves = if is_split { split(&walk.occupied)? } else { walk.occupied };
    memory::check(64 * leaves.len() as u64)?;
    let center = |leaf: &Leaf| (leaf.corner.as_dvec3() + 0.5 * f64::from(leaf.side)) * resolution;
    let column = |name: &str, value: &(dyn Fn(&Leaf) -> f64 + Sync)| {
        Column::of_numbers(name, parallel::map(&leaves, |leaf| value(leaf) as f32))
    };
    let mut columns = vec![column(HEIGHT, &|leaf| center(leaf).z)];
    if nodes != Nodes::Bits {
        columns.push(column("occupancy", &|leaf| 1.0 / (1.0 + f64::from(-leaf.log_odds).exp())));
    }
    let attributes: Vec<Attribute> = columns.into_iter().map(Column::into_attribute).collect();
    // A tree with room for colours holds white where it has none.
    let has_colors = nodes == Nodes::Odds { color_bytes: 3 } && leaves.iter().any(|leaf| leaf.color != [u8::MAX; 3]);
    let colors = match has_colors {
        true => PerBox::Each(parallel::map(&leaves, |leaf| leaf.color.into())),
        false => PerBox::Shared(Color::DEFAULT),
    };
    let content = if is_split {
        let cells = Cells::like_boxes(parallel::map(&leaves, |leaf| leaf.corner), colors, attributes);
        Cells { size: DVec3::splat(resolution), ..cells }.into_content(options)?
    } else {
        let sizes = parallel::map(&leaves, |leaf| Vec3::splat((f64::from(leaf.side) * resolution) as f32));
        let boxes =
            Boxes { sizes: PerBox::Each(sizes), colors, attributes, ..Boxes::new(parallel::map(&leaves, center)) };
        boxes.validate()?;
        Content::Boxes(boxes)
    };
    let look = if has_colors { Look::default() } else { Look::color_by(HEIGHT) };
    report.tell_colors(&look);
    Ok(Imported::single(Layer { look, ..Layer::new(source.name(), content) }, report))
}

/// The smallest cells that make up `leaves`.
fn split(leaves: &[Leaf]) -> Result<Vec<Leaf>, Fault> {
    let count: u64 = leaves.iter().map(|leaf| (leaf.side as u64).pow(3)).sum();
    if count > MAX_CELLS {
        return Err(Fault::too_large(format!("fills {count} cells, and the limit for voxels is {MAX_CELLS}")));
    }
    memory::check(2 * count * size_of::<Leaf>() as u64)?;
    let cells = |&leaf: &Leaf| {
        CellBox::cube(leaf.corner, leaf.side).cells().map(move |corner| Leaf { corner, side: 1, ..leaf })
    };
    Ok(parallel::flat_map(leaves.len(), |leaf| cells(&leaves[leaf])))
}

struct Header {
    nodes: Nodes,
    count: u64,
    /// The side of the smallest cells.
    resolution: f64,
}

impl Header {
    /// Takes the lines up to `data` from `rest`.
    fn take(rest: &mut &[u8]) -> Result<Self, Fault> {
        let is_binary = rest.starts_with(b"# Octomap OcTree binary");
        let mut id = String::new();
        let mut count = None;
        let mut resolution = None;
        loop {
            let line = memchr::memchr(b'\n', rest).and_then(|end| rest.split_off(..=end));
            let line = decode(line.ok_or_else(|| Fault::cut_short("its header has no line \"data\""))?);
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["data"] => break,
                ["id", name] => id = name.into(),
                ["size", number] => count = number.parse().ok(),
                ["res", number] => {
                    resolution = number.parse().ok().filter(|&side: &f64| side.is_normal() && side > 0.0)
                }
                _ => {}
            }
        }
        let nodes = match id.as_str() {
            _ if is_binary => Nodes::Bits,
            "OcTree" | "OcTreeStamped" | "1" => Nodes::Odds { color_bytes: 0 },
            "ColorOcTree" => Nodes::Odds { color_bytes: 3 },
            _ => {
                let fault =
                    Fault::unsupported(format!("is a tree of the type {}, whose nodes are not known", quoted(&id)));
                return Err(fault.help("save it with writeBinary, as .bt"));
            }
        };
        let missing = || Fault::malformed("lacks a count after \"size\" or a length after \"res\" in its header");
        Ok(Self { nodes, count: count.ok_or_else(missing)?, resolution: resolution.ok_or_else(missing)? })
    }
}

/// A pass over the nodes.
struct Walk<'a> {
    rest: &'a [u8],
    occupied: Vec<Leaf>,
    free: u64,
    nodes: u64,
}

impl<'a> Walk<'a> {
    /// Counts a node, and takes its `bytes`.
    fn node(&mut self, bytes: usize) -> Result<&'a [u8], Fault> {
        self.nodes += 1;
        self.rest.split_off(..bytes).ok_or_else(|| Fault::cut_short("it ends in the middle of its tree"))
    }

    fn leaf(&mut self, leaf: Leaf, is_occupied: bool) -> Result<(), Fault> {
        if self.occupied.len() == self.occupied.capacity() {
            memory::check(2 * size_of_val(&self.occupied[..]) as u64)?;
        }
        self.occupied.extend(is_occupied.then_some(leaf));
        self.free += u64::from(!is_occupied);
        Ok(())
    }

    /// Reads a node that has children, and all below it.
    fn bits(&mut self, node: Leaf) -> Result<(), Fault> {
        const FREE: u8 = 1;
        const OCCUPIED: u8 = 2;
        const INNER: u8 = 3;
        let children = self.node(2)?;
        for index in 0..8 {
            match children[index / 4] >> (index % 4 * 2) & 3 {
                INNER => self.bits(child(node, index)?)?,
                state @ (FREE | OCCUPIED) => {
                    self.node(0).and_then(|_| self.leaf(child(node, index)?, state == OCCUPIED))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads any node, and all below it.
    fn odds(&mut self, mut node: Leaf, color_bytes: usize) -> Result<(), Fault> {
        let (log_odds, rest) = self.node(4 + color_bytes + 1)?.split_at(4);
        let children = rest[color_bytes];
        if children == 0 {
            node.log_odds = bytemuck::pod_read_unaligned(log_odds);
            node.color[..color_bytes].copy_from_slice(&rest[..color_bytes]);
            return self.leaf(node, node.log_odds >= 0.0);
        }
        (0..8)
            .filter(|index| children >> index & 1 != 0)
            .try_for_each(|index| self.odds(child(node, index)?, color_bytes))
    }
}

/// Bits 0, 1 and 2 of `index` choose the high half of X, Y and Z.
fn child(node: Leaf, index: usize) -> Result<Leaf, Fault> {
    let side = node.side / 2;
    if side == 0 {
        return Err(Fault::damaged(format!("its tree is more than {LEVELS} levels deep")));
    }
    let half = IVec3::from([0, 1, 2].map(|axis| (index >> axis & 1) as i32));
    Ok(Leaf { corner: node.corner + half * side, side, ..node })
}
