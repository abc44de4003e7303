//! What the keys, the buttons and the pointer do to the session.

use std::path::Path;

use glam::DVec3;

use super::clip::Clip;
use super::error::{Result, ViewerError};
use super::host::{Event, Host};
use super::keys::Action;
use super::saving;
use super::state::State;
use super::tools::Tool;
use crate::render::Overlay;
use crate::scene::{Camera, Fit, ItemId, StandardView};
use crate::session::{Framing, Viewpoint};

impl State {
    /// Lets `edit` move the camera.
    pub fn navigate<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.navigator.camera;
        let answer = edit(self);
        // With nothing to see, a stray key must not cost a session its camera.
        let has_inputs = self.session.inputs.iter().any(|input| !input.is_missing);
        if self.has_loaded && has_inputs && self.navigator.camera != before {
            self.session.camera = Viewpoint::Placed(self.navigator.camera);
        }
        answer
    }

    /// Lets `edit` change the clip box, which then cuts every layer.
    pub fn edit_clip(&mut self, edit: impl FnOnce(&mut Clip)) {
        let before = self.clip.bounds();
        edit(&mut self.clip);
        if self.clip.bounds() != before {
            self.session.layers_mut().for_each(|layer| layer.look.clip = self.clip.bounds());
        }
    }

    /// Flies, plays, and takes the pointer's steps.
    pub fn advance(&mut self, seconds: f64, flight: DVec3) {
        if flight != DVec3::ZERO {
            self.navigate(|state| state.navigator.fly(flight * seconds));
            self.pointer.forget_aim();
        }
        if self.is_moving() {
            self.session.time += seconds;
        }
        let shown = self.shown_bounds();
        let steer = |state: &mut Self| {
            state.steering.advance(&mut state.navigator, &mut state.stage.loaded_mut().renderer, shown)
        };
        let clicked = self.navigate(steer).filter(|_| self.has_loaded);
        if let (Some(pick), Tool::Measure { .. }) = (clicked, self.tool) {
            self.measure_to(pick);
        } else if let Some(pick) = clicked {
            let item = pick.hit.and_then(|hit| self.stage.loaded().in_scene(hit.0));
            self.session.picture.highlight = item;
            self.notices.events.extend(item.and_then(|id| self.inspect(id)).map(Event::Picked));
        }
    }

    /// Carries out an action on the camera, the scene or the files.
    pub fn act(&mut self, action: Action) -> Result<()> {
        self.pointer.forget_aim();
        match action {
            Action::Dismiss if self.question.is_some() => self.decline(),
            Action::Dismiss if self.filming.take().is_some() => {}
            _ if !self.has_loaded => {}
            Action::Slab(_) | Action::StepSlab(_) | Action::DrawSection | Action::SectionAcross(_)
                if self.clip.model.is_empty() => {}
            Action::FrameAll => self.frame_from(None)?,
            Action::View(view) => self.look_from(view)?,
            Action::ViewFrom(toward_eye) => self.frame_from(Some(toward_eye))?,
            Action::Orthographic => {
                self.is_lens_borrowed = false;
                self.navigate(|state| state.navigator.toggle_orthographic());
            }
            Action::Slab(axis) => self.edit_clip(|clip| clip.toggle_slab(axis)),
            Action::DrawSection => self.start_line()?,
            Action::SectionAcross(axis) => self.section_across(axis)?,
            Action::Measure => self.toggle_measuring(),
            Action::StepSlab(steps) if self.clip.slab.is_none() => self.step_slice(steps),
            Action::StepSlab(steps) => self.edit_clip(|clip| clip.step_slab(steps)),
            Action::Pause => self.is_playing ^= true,
            Action::Dismiss if self.put_down_tool() => {}
            Action::Dismiss if self.notices.dismiss() => {}
            Action::Dismiss => self.session.picture.highlight = None,
            Action::Reload => self.reload(),
            Action::Reread(input) => self.ask_about(input),
            Action::Remove { input, layer } => self.remove_layer(input, layer),
            Action::Save => self.work.file.clone().map_or(Ok(()), |file| self.save_session(file))?,
            Action::Undo => self.retrace(true),
            Action::Redo => self.retrace(false),
            Action::Screenshot => self.wants_screenshot = true,
            _ => {}
        }
        Ok(())
    }

    /// Picks an item, and brings it to the middle of the picture with its neighbours around it.
    pub fn go_to(&mut self, item: ItemId) {
        /// How many times its size the picture takes in.
        const SURROUNDINGS: f64 = 12.0;
        self.session.picture.highlight = Some(item);
        self.sums.sought = Some(item);
        let Some(bounds) = self.inspect(item).and_then(|it| it.bounds) else { return };
        let size = self.navigator.size;
        let reach = (bounds.size().length() * SURROUNDINGS).min(self.navigator.scene.size().length()) / 4.0;
        let camera = Fit::new(self.navigator.camera, size, [[0; 2], size])
            .including(bounds.center(), DVec3::splat(reach))
            .camera();
        self.navigate(|state| state.navigator.place(camera));
    }

    /// Frames what is shown from a standard direction. Plans and sections are orthographic, and the corner undoes that.
    pub fn look_from(&mut self, view: StandardView) -> Result<()> {
        let toward_eye = match (view, self.plane_in_world()) {
            (StandardView::Section, Some(plane)) => plane.unit_normal(),
            (StandardView::Section, None) => {
                self.notices.tell("There is no section yet. L draws one");
                return Ok(());
            }
            _ => view.toward_eye(),
        };
        let is_orthographic = self.navigator.is_orthographic();
        let wants_orthographic = view != StandardView::Iso || (is_orthographic && !self.is_lens_borrowed);
        if wants_orthographic != is_orthographic {
            self.navigate(|state| state.navigator.toggle_orthographic());
            self.is_lens_borrowed = !is_orthographic;
        }
        self.frame_from(Some(toward_eye))
    }

    /// Changes the exaggeration. The camera keeps its direction and the point that it looks at.
    pub fn set_stretch(&mut self, stretch: DVec3) {
        let factor = stretch / std::mem::replace(&mut self.session.picture.stretch, stretch);
        let now = self.navigator.camera;
        let target = now.target * factor;
        self.navigator.scene = self.navigator.scene.scaled(factor);
        self.navigate(|state| state.navigator.place(Camera { eye: now.eye + target - now.target, target, ..now }));
    }

    /// Fills the picture with what is shown, seen from `toward_eye` or else from the present direction.
    pub fn frame_from(&mut self, toward_eye: Option<DVec3>) -> Result<()> {
        let now = self.navigator.camera;
        let turned = toward_eye.map_or(now, |eye| Camera::look_at(eye, DVec3::ZERO).with_lens(now.lens));
        // An earlier action of this round may have moved the slab.
        self.stage.show_looks(&self.session)?;
        let camera = self.stage.fit(&self.session, turned)?.camera();
        self.navigate(|state| state.navigator.place(camera));
        self.fitted = Some(self.navigator.camera);
        Ok(())
    }

    /// The command that makes the picture again.
    pub fn command(&mut self, host: &dyn Host) -> Result<String> {
        let mut session = self.session.clone();
        session.camera =
            Viewpoint::Framed(Framing::of(self.navigator.camera).scaled(self.stage.inputs().stretch().recip()));
        session.changes = self.stage.changes(&session);
        let command = host.command(&session, &saving::free_name(&session.inputs)).map_err(ViewerError::Host)?;
        self.notices.tell("Copied the command");
        self.notices.events.push(Event::Copied(command.clone()));
        Ok(command)
    }

    /// Saves the last frame's picture in the working folder. No frame may be in flight.
    pub fn save_screenshot(&mut self) -> Result<()> {
        let mut picture = self.renderer().read_picture()?;
        let annotations = self.stage.annotations(&self.session).seen_from(self.navigator.camera);
        picture.draw_overlay(&Overlay::new(&annotations, picture.size));
        let path = saving::save_new(Path::new(""), &self.session.inputs, |file| picture.write_png(file))?;
        self.tell_of_saved(path);
        Ok(())
    }
}
