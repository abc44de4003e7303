//! Faces with any number of corners, and the triangles that fill them.

use glam::{DVec2, DVec3};

use crate::import::Fault;
use crate::memory;

/// The most corners of a face that is not convex, since filling one takes the square of their number in time.
const MAX_CONCAVE_CORNERS: usize = 1 << 12;

/// Faces, as the numbers of their corners' vertices.
#[derive(Debug, Default)]
pub(in crate::import) struct Polygons {
    /// Those of all faces, and of the one that is being added.
    pub corners: Vec<u32>,
    /// Where each face ends among them.
    ends: Vec<usize>,
    /// Whether each is a strip of triangles, which starts anew after a corner of `u32::MAX`.
    pub are_strips: bool,
}

impl Polygons {
    /// Makes a face of the corners that were added since the last.
    pub fn close(&mut self) {
        self.ends.push(self.corners.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The triangles, two fewer than each face has corners, and the face of each.
    pub fn triangles(&self, vertices: &[DVec3]) -> Result<(Vec<[u32; 3]>, Vec<u32>), Fault> {
        let count = self.corners.len().saturating_sub(2 * self.len());
        memory::check(count as u64 * 16)?;
        let mut triangles = Vec::with_capacity(count);
        let mut faces = Vec::with_capacity(count);
        let mut start = 0;
        for (face, &end) in (0..).zip(&self.ends) {
            let corners = &self.corners[std::mem::replace(&mut start, end)..end];
            let is_break = |corner: &u32| self.are_strips && *corner == u32::MAX;
            if corners.iter().any(|corner| *corner as usize >= vertices.len() && !is_break(corner)) {
                let count = vertices.len();
                return Err(Fault::damaged(format!("face {face} has a corner that is none of its {count} vertices")));
            }
            match self.are_strips {
                true => triangles.extend(corners.split(is_break).flat_map(strip)),
                false => fill(corners, vertices, &mut triangles)?,
            }
            faces.resize(triangles.len(), face);
        }
        Ok((triangles, faces))
    }
}

fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]])
}

/// Every other triangle is turned over, so that all face one way.
fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).enumerate().map(|(number, own)| [own[number % 2], own[1 - number % 2], own[2]])
}

/// Cuts off one corner after another that holds no other, until a triangle is left.
fn fill(corners: &[u32], vertices: &[DVec3], triangles: &mut Vec<[u32; 3]>) -> Result<(), Fault> {
    if corners.len() <= 3 {
        triangles.extend(fan(corners));
        return Ok(());
    }
    let at = |corner: u32| vertices[corner as usize] - vertices[corners[0] as usize];
    let normal: DVec3 = fan(corners).map(|[_, b, c]| at(b).cross(at(c))).sum();
    if fan(corners).all(|[_, b, c]| at(b).cross(at(c)).dot(normal) >= 0.0) || !normal.length_squared().is_normal() {
        triangles.extend(fan(corners));
        return Ok(());
    }
    if corners.len() > MAX_CONCAVE_CORNERS {
        let cause =
            format!("has a face of {} corners that is not convex; the limit is {MAX_CONCAVE_CORNERS}", corners.len());
        return Err(Fault::too_large(cause).help("export it as triangles"));
    }
    let (u, v) = normal.normalize().any_orthonormal_pair();
    let mut ring: Vec<(u32, DVec2)> =
        corners.iter().map(|&own| (own, DVec2::new(at(own).dot(u), at(own).dot(v)))).collect();
    let mut first = 0;
    let mut refused = 0;
    while ring.len() > 3 && refused < ring.len() {
        let ear = [0, 1, 2].map(|step| ring[(first + step) % ring.len()]);
        let [a, b, c] = ear.map(|(_, point)| point);
        let is_inside = |&(_, point): &(u32, DVec2)| {
            ![a, b, c].contains(&point)
                && [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| (to - from).perp_dot(point - from) >= 0.0)
        };
        if (b - a).perp_dot(c - b) > 0.0 && !ring.iter().any(is_inside) {
            triangles.push(ear.map(|(corner, _)| corner));
            let tip = (first + 1) % ring.len();
            ring.remove(tip);
            // Only its neighbours have changed. A spiral has no other corner to cut, so a search would go all the way round.
            first = (tip + ring.len() - 2) % ring.len();
            refused = 0;
        } else {
            first = (first + 1) % ring.len();
            refused += 1;
        }
    }
    // More than a triangle is left only of a face that crosses itself.
    triangles.extend(fan(&ring.into_iter().map(|(corner, _)| corner).collect::<Vec<_>>()));
    Ok(())
}
