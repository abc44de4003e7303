//! Carrying out the pointer's steps. What is under the cursor comes back from the GPU a frame or two after it is asked
//! for, so steps wait in a queue and nothing waits for the GPU.

use std::collections::VecDeque;

use super::navigate::Navigator;
use super::pointer::Step;
use crate::render::Pick;
use crate::{Bounds, Camera, Renderer};

/// Why a pixel was asked about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Aim,
    Hover,
}

#[derive(Default)]
pub struct Steering {
    pub steps: VecDeque<Step>,
    /// The pixel that the cursor is over, if it is on the picture.
    pub hovers_at: Option<[u32; 2]>,
    /// What was last found under it.
    pub hovered: Option<Pick>,
    /// The pixel, the camera and the layers' revision that this was last asked for.
    hover_asked: Option<([u32; 2], Camera, u64)>,
    /// Those that are yet to be answered, oldest first.
    questions: VecDeque<Question>,
    aimed_at: Option<Pick>,
}

impl Steering {
    pub fn is_busy(&self) -> bool {
        self.is_aiming() || !self.steps.is_empty()
    }

    /// Whether an answer about the cursor is on its way.
    pub fn is_hovering(&self) -> bool {
        self.questions.contains(&Question::Hover)
    }

    fn is_aiming(&self) -> bool {
        self.questions.contains(&Question::Aim)
    }

    /// Takes all steps that can be taken now. If one was a click, says what it was on.
    pub fn advance(&mut self, navigator: &mut Navigator, renderer: &mut Renderer, shown: Bounds) -> Option<Pick> {
        while let Some(pick) = renderer.take_pick() {
            if self.questions.pop_front() == Some(Question::Hover) {
                self.hovered = Some(pick);
                continue;
            }
            self.aimed_at = Some(pick);
            match pick.hit {
                Some((_, point)) => navigator.aim_at(point),
                None => navigator.aim_at_middle(shown),
            }
        }
        let mut clicked = None;
        while !self.is_aiming()
            && let Some(step) = self.steps.pop_front()
        {
            match step {
                Step::Aim(pixel) => self.ask(renderer, pixel.as_uvec2().into(), Question::Aim),
                Step::Orbit(pixels) => navigator.orbit(pixels),
                Step::Pan(pixels) => navigator.pan(pixels),
                Step::Look(pixels) => navigator.look(pixels),
                Step::Zoom { factor, about } => navigator.zoom(factor, about),
                Step::Center => navigator.center_on_anchor(),
                Step::Select => clicked = self.aimed_at,
            }
        }
        if let Some(pixel) = self.hovers_at.filter(|_| !self.is_hovering()) {
            let now = Some((pixel, navigator.camera, renderer.revision()));
            if std::mem::replace(&mut self.hover_asked, now) != now {
                self.ask(renderer, pixel, Question::Hover);
            }
        }
        clicked
    }

    fn ask(&mut self, renderer: &mut Renderer, pixel: [u32; 2], question: Question) {
        renderer.request_pick(pixel);
        self.questions.push_back(question);
    }
}
