//! The images that all geometry settles, and the ids in them. `common/frame.hlsli` describes each image.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::UVec3;

use super::layers::Tier;
use crate::gpu::{Access, Commands, DeviceClass, Exceeded, Gpu, GpuError, Image, Result, Set};
use crate::scene::{CellBox, ItemId};
use crate::shaders::boxes::page::FACE_BITS;
use crate::shaders::clear;
use crate::shaders::common::frame::ON_TOP_BIT;

/// Where a page's number starts in its word. The bits below are the page's own.
const PAGE_SHIFT: u32 = 16;
const ON_TOP: u32 = 1 << ON_TOP_BIT;
const MAX_PAGES: u32 = (ON_TOP >> PAGE_SHIFT) - 1;

/// The number of the page that has this word, from 1. That of the background is 0.
pub(super) fn page_number(word: u32) -> u32 {
    (word & !ON_TOP) >> PAGE_SHIFT
}

#[derive(Clone)]
pub(crate) struct Surface {
    pub depth: Image,
    pub page: Image,
    pub item: Image,
    pub material: Image,
    /// The depth attachment of draws. It only rejects fragments early: `depth` is what counts.
    pub raster_depth: Image,
}

impl Surface {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let usage =
            Usage::STORAGE | Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        Ok(Self {
            depth: Image::new(gpu, "surface depth", vk::Format::R32_UINT, size, usage)?,
            page: Image::new(gpu, "surface page", vk::Format::R32_UINT, size, usage)?,
            item: Image::new(gpu, "surface item", vk::Format::R32_UINT, size, usage)?,
            material: Image::new(gpu, "surface material", vk::Format::R32G32_UINT, size, usage)?,
            raster_depth: Image::new(gpu, "raster depth", Image::DEPTH_FORMAT, size, Usage::DEPTH_STENCIL_ATTACHMENT)?,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.depth.size()
    }

    /// Makes every pixel background. Items and materials mean nothing there, so they are left undefined.
    pub fn clear(&self, cmd: &mut Commands, frame_set: Set) -> Result<()> {
        // A CPU driver clears at the speed of memory. A GPU may clear with its rasterizer, which on an H200 takes
        // longer than the rest of a frame. The minimal device, which counts as tile-based, takes the GPU's way.
        if cmd.gpu().adapter().class == DeviceClass::Cpu && !cmd.gpu().limits().tile_based {
            cmd.discard(&[&self.item, &self.material, &self.raster_depth]);
            cmd.clear(&[&self.depth, &self.page]);
        } else {
            cmd.discard(&[&self.depth, &self.page, &self.item, &self.material, &self.raster_depth]);
            cmd.compute(&clear::CS_MAIN, &[frame_set])?.dispatch_pixels(self.size());
            cmd.barrier(Access::COMPUTE, Access::COMPUTE | Access::DRAW);
        }
        Ok(())
    }
}

/// How a page's two id words give an item's number within its layer.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ItemCode {
    /// The item word holds a face, and the box's number counted from this one.
    Boxes { first: u64 },
    /// The words hold the low 16 bits of each coordinate of a cell, whose id is its index among these.
    Voxels { space: CellBox },
    /// The item word is the instance's number.
    Meshes,
}

impl ItemCode {
    /// `low_bits` are those of the page word that are the page's own.
    #[inline]
    fn decode(&self, low_bits: u32, item_word: u32) -> u64 {
        match *self {
            Self::Boxes { first } => first + u64::from(item_word >> FACE_BITS),
            Self::Voxels { space } => {
                let bits = UVec3::new(item_word, item_word >> 16, low_bits).as_ivec3();
                space.index_of(space.min + (bits.wrapping_sub(space.min) & 0xffff))
            }
            Self::Meshes => item_word.into(),
        }
    }

    /// The reverse of `decode`, with no page number. `None` if the page's words cannot name the item.
    fn encode(&self, item: u64) -> Option<ItemWords> {
        let (words, item_mask) = match *self {
            Self::Boxes { first } => ([0, item.checked_sub(first)?.checked_mul(1 << FACE_BITS)?], !0 << FACE_BITS),
            Self::Voxels { space } => {
                let bits = (space.cell_at(item)? & 0xffff).as_u64vec3();
                ([bits.z, bits.x | bits.y << 16], !0)
            }
            Self::Meshes => ([0, item], !0),
        };
        Some(ItemWords { words: [words[0] as u32, words[1].try_into().ok()?], mask: [!ON_TOP, item_mask] })
    }
}

/// The page word and the item word of an item's pixels, and the bits of each that say which item it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ItemWords {
    pub words: [u32; 2],
    pub mask: [u32; 2],
}

/// Whose items a page has.
#[derive(Clone, Debug)]
pub(crate) enum Owner {
    /// The layer with this number.
    Layer(usize),
    /// Several layers, each with a stretch of the page's items, in order.
    Merged(Arc<[(usize, Range<u64>)]>),
}

impl Owner {
    /// The page's number for an item, if it may have it.
    fn number_of(&self, id: ItemId) -> Option<u64> {
        match self {
            Self::Layer(layer) => (*layer == id.layer).then_some(id.item),
            Self::Merged(layers) => {
                let (_, items) = layers.iter().find(|(layer, _)| *layer == id.layer)?;
                items.start.checked_add(id.item).filter(|item| items.contains(item))
            }
        }
    }

    /// The reverse.
    #[inline]
    fn id_of(&self, item: u64) -> Option<ItemId> {
        match self {
            &Self::Layer(layer) => Some(ItemId { layer, item }),
            Self::Merged(layers) => {
                let (layer, items) = layers.get(layers.partition_point(|(_, items)| items.end <= item))?;
                Some(ItemId { layer: *layer, item: item - items.start })
            }
        }
    }
}

/// Numbers the pages of one frame. Where depths tie, the page that was added first wins.
#[derive(Clone, Debug, Default)]
pub(crate) struct PageTable {
    pages: Vec<(Owner, ItemCode)>,
    /// That of the pages which are being added.
    tier: Tier,
}

impl PageTable {
    pub fn continued_in(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    /// Adds a page, and gives the word that marks its pixels.
    pub fn add(&mut self, owner: Owner, code: ItemCode) -> Result<u32> {
        self.pages.push((owner, code));
        match self.pages.len() as u32 {
            number @ ..=MAX_PAGES => Ok(number << PAGE_SHIFT | u32::from(self.tier == Tier::Upper) << ON_TOP_BIT),
            _ => Err(GpuError::Limit(Exceeded::Pages { limit: MAX_PAGES as usize })),
        }
    }

    /// The words that name an item, if its layer was drawn. A layer's pages come in order, so it is in the last that
    /// can name it.
    pub fn words(&self, id: ItemId) -> Option<ItemWords> {
        self.pages.iter().enumerate().rev().find_map(|(index, (owner, code))| {
            let ItemWords { words: [low_bits, item], mask } = code.encode(owner.number_of(id)?)?;
            Some(ItemWords { words: [(index as u32 + 1) << PAGE_SHIFT | low_bits, item], mask })
        })
    }

    /// The item that a pixel's two words name, or `None` for the background.
    #[inline]
    pub fn item(&self, page_word: u32, item_word: u32) -> Option<ItemId> {
        let (owner, code) = self.pages.get((page_number(page_word) as usize).checked_sub(1)?)?;
        owner.id_of(code.decode(page_word & ((1 << PAGE_SHIFT) - 1), item_word))
    }
}
