//! Boxes that let something through: translucent ones, ghosts and wireframes. `boxes/veil.hlsli` is the other half.

use glam::DAffine3;

use crate::gpu::{Buffer, Gpu, Result};
use crate::parallel;
use crate::scene::{Color, Opacity, ResolvedLook, Weights};
use crate::shaders::common::opacity::{ABSORBS, PEELS, TRANSLUCENT, VARIED, WIREFRAME};

/// What multiplies the look's opacity for each box of a page.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Weighting {
    #[default]
    None,
    OwnAlpha,
    /// The weights of the attribute with this number.
    Attribute(usize, Weights),
}

/// All that the opacities of a page's boxes depend on, but for the boxes and the filters.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Recipe {
    pub opacity: Opacity,
    pub weighting: Weighting,
    pub ghost: f64,
}

impl Recipe {
    pub fn is_translucent(&self) -> bool {
        self.opacity != Opacity::OPAQUE || self.is_varied()
    }

    fn is_varied(&self) -> bool {
        self.weighting != Weighting::None || self.ghost > 0.0
    }
}

/// How one page lets light through.
#[derive(Default)]
pub(super) struct Veil {
    /// Whether any of the colours that boxes have to themselves may be translucent.
    pub has_alpha: bool,
    pub recipe: Recipe,
    is_wireframe: bool,
    /// Each box's opacity or absorption by item, if they differ.
    pub strengths: Option<Buffer>,
}

impl Veil {
    /// That of boxes with these colours to themselves.
    pub fn of(colors: &[Color]) -> Self {
        Self { has_alpha: has_alpha(colors), ..Self::default() }
    }

    /// The recipe that `look` gives to boxes which share the colour `shared`, or else have their own.
    pub fn recipe_for(&self, look: &ResolvedLook, shared: Option<Color>) -> Recipe {
        let opacity = if look.wireframe { look.opacity.on_surfaces() } else { look.opacity };
        let plain = Recipe { opacity, weighting: Weighting::None, ghost: look.ghost };
        match (&look.colors, &look.weights, look.solid.or(shared)) {
            (Some(table), Some(weights), _) => {
                Recipe { weighting: Weighting::Attribute(table.attribute, weights.clone()), ..plain }
            }
            (None, _, Some(color)) => Recipe { opacity: opacity.times(color.alpha()), ..plain },
            (None, _, None) if self.has_alpha => Recipe { weighting: Weighting::OwnAlpha, ..plain },
            _ => plain,
        }
    }

    /// Takes on a look for so many `items`, and says whether they must be refitted.
    pub fn follow(&mut self, gpu: &Gpu, look: &ResolvedLook, shared: Option<Color>, items: u32) -> Result<bool> {
        let recipe = self.recipe_for(look, shared);
        let fits = |buffer: &Buffer| buffer.size() >= u64::from(items) * size_of::<f32>() as u64;
        let strengths = match self.strengths.clone().filter(fits) {
            _ if !recipe.is_varied() => None,
            None => Some(Buffer::of::<f32>(gpu, "box strengths", items as usize)?),
            kept => kept,
        };
        // Twins are hidden only while the boxes are opaque.
        let is_stale = recipe.is_translucent() != self.recipe.is_translucent()
            || (recipe != self.recipe && (recipe.is_varied() || self.recipe.is_varied()));
        *self = Self { has_alpha: self.has_alpha, recipe, is_wireframe: look.wireframe, strengths };
        Ok(is_stale)
    }

    /// Whether shaders draw the two alike, given each box's own strength where there is one.
    pub fn is_like(&self, other: &Self) -> bool {
        self.bits(false) == other.bits(false) && (self.strengths.is_some() || self.strength() == other.strength())
    }

    /// Becomes [like](Self::is_like) `other`, which has strengths just if this does.
    pub fn imitate(&mut self, other: &Self) {
        self.recipe.clone_from(&other.recipe);
        self.is_wireframe = other.is_wireframe;
    }

    /// The shaders' `VEIL`.
    pub fn bits(&self, peels: bool) -> u32 {
        let is_translucent = self.recipe.is_translucent();
        let bits = [
            (TRANSLUCENT, is_translucent),
            (VARIED, self.strengths.is_some()),
            (ABSORBS, self.recipe.opacity.absorbs()),
            (WIREFRAME, self.is_wireframe),
            (PEELS, is_translucent && peels),
        ];
        bits.into_iter().filter(|bit| bit.1).map(|bit| bit.0).sum()
    }

    /// Whether boxes are anything but opaque and solid, which is all that the rasterizer draws.
    pub fn lets_through(&self) -> bool {
        self.bits(false) != 0
    }

    pub fn strength(&self) -> f32 {
        (self.recipe.opacity.strength() as f32).min(f32::MAX)
    }
}

pub(super) fn has_alpha(colors: &[Color]) -> bool {
    // With no early exit inside a chunk, the loop runs at the speed of memory.
    let least = |chunk: &[Color]| chunk.iter().fold(u32::MAX, |all, color| all & color.to_bits());
    parallel::runs(colors.len(), 1 << 16, |run| Color(least(&colors[run]).to_le_bytes()).is_opaque()).contains(&false)
}

/// No length of 1 in a layer with this transform is longer in the world.
pub(super) fn longest_unit(transform: &DAffine3) -> f32 {
    let squares = (transform.matrix3.transpose() * transform.matrix3).abs();
    (squares.x_axis + squares.y_axis + squares.z_axis).max_element().sqrt() as f32
}
