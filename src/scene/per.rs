//! What a mesh has values for.

/// What an attribute of meshes has one value for. Each kind is counted through the groups in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    /// Each instance.
    Instance,
    /// Each vertex of each group's mesh. A number is interpolated across a triangle, and a category is that of its
    /// first vertex. A filter keeps the triangles whose three vertices pass.
    Vertex,
    /// Each triangle of each group's mesh.
    Face,
}

impl Per {
    /// What one is called, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Instance => "instance",
            Self::Vertex => "vertex",
            Self::Face => "face",
        }
    }
}
