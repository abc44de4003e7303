//! Reading a layer's boxes back from the GPU.

use glam::{DVec3, Quat, Vec3};

use super::layer::BoxLayer;
use super::page::{Page, Stream};
use crate::gpu::{Buffer, Commands, Readback, Result};
use crate::parallel;
use crate::scene::{Boxes, Color, PerBox};

/// The streams of each page of a layer that is in the caller's order, on their way back.
pub(crate) struct BoxesRead(Vec<PageRead>);

struct PageRead {
    count: usize,
    origin: DVec3,
    centers: Option<Readback>,
    residuals: Option<Readback>,
    sizes: StreamRead<Vec3>,
    rotations: StreamRead<Quat>,
    colors: StreamRead<Color>,
}

struct StreamRead<T> {
    own: Option<Readback>,
    shared: T,
}

impl BoxLayer {
    pub fn read(&self, cmd: &mut Commands) -> Result<BoxesRead> {
        let read_page = |page: &Page| {
            Ok(PageRead {
                count: page.count as usize,
                origin: page.origin,
                centers: read(cmd, Some(&page.places.centers))?,
                residuals: read(cmd, page.places.residuals.as_ref())?,
                sizes: StreamRead::new(cmd, &page.sizes)?,
                rotations: StreamRead::new(cmd, &page.rotations)?,
                colors: StreamRead::new(cmd, &page.colors)?,
            })
        };
        self.pages.iter().map(read_page).collect::<Result<_>>().map(BoxesRead)
    }
}

impl BoxesRead {
    /// The commands must have run.
    pub fn boxes(&self) -> Boxes {
        let mut centers = Vec::new();
        let mut boxes = Boxes::new(Vec::<Vec3>::new());
        for page in &self.0 {
            let high = values::<Vec3>(&page.centers, page.count).unwrap_or_default();
            let low = values::<Vec3>(&page.residuals, page.count).unwrap_or_default();
            let center =
                |item: usize| page.origin + high[item].as_dvec3() + low.get(item).unwrap_or(&Vec3::ZERO).as_dvec3();
            let before = centers.len();
            centers.append(&mut parallel::collect(high.len(), center));
            page.sizes.append_to(&mut boxes.sizes, before, page.count);
            page.rotations.append_to(&mut boxes.rotations, before, page.count);
            page.colors.append_to(&mut boxes.colors, before, page.count);
        }
        Boxes { centers: centers.into(), ..boxes }
    }
}

impl<T: bytemuck::Pod + Send + Sync> StreamRead<T> {
    fn new(cmd: &mut Commands, stream: &Stream<T>) -> Result<Self> {
        Ok(Self { own: read(cmd, stream.buffer())?, shared: stream.shared() })
    }

    /// Grows `stream`, which is that of so many boxes `before`, by this page's `count`.
    fn append_to(&self, stream: &mut PerBox<T>, before: usize, count: usize) {
        match (&mut *stream, values::<T>(&self.own, count)) {
            (PerBox::Shared(value), None) => *value = self.shared,
            (PerBox::Shared(value), Some(own)) => *stream = PerBox::Each([&vec![*value; before], own].concat()),
            (PerBox::Each(values), None) => values.resize(before + count, self.shared),
            (PerBox::Each(values), Some(own)) => values.extend_from_slice(own),
        }
    }
}

fn read(cmd: &mut Commands, buffer: Option<&Buffer>) -> Result<Option<Readback>> {
    buffer.map(|buffer| cmd.read(&buffer.into())).transpose()
}

fn values<T: bytemuck::Pod>(read: &Option<Readback>, count: usize) -> Option<&[T]> {
    Some(bytemuck::cast_slice(&read.as_ref()?.get::<u8>()?[..count * size_of::<T>()]))
}
