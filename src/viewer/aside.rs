//! What a window holds back while it shows a sample of what is loading.

use super::details::Details;
use super::navigate::Navigator;
use crate::Camera;
use crate::session::Stage;

pub struct Aside {
    pub stage: Stage,
    pub details: Vec<Details>,
    pub navigator: Navigator,
    pub has_loaded: bool,
    /// Where the sample was first seen from, unless its user has moved away since.
    pub first_camera: Option<Camera>,
}
