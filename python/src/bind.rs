//! What makes Rust's functions and values into Python's.

use std::any::Any;
use std::ffi::CStr;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;

use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::jobs;

/// Adds functions to a module. Each takes its arguments by position, and is then run by `$run`, without the GIL.
macro_rules! functions {
    ($module:ident, $run:path, { $($file:ident::$name:ident($($argument:ident),*);)* }) => {$(
        let function = pyo3::types::PyCFunction::new_closure($module.py(), None, None, |given, _| -> PyResult<_> {
            let _rest = &mut given.iter();
            $(let $argument = $crate::bind::argument(_rest.next(), stringify!($argument))?;)*
            let work = move || $file::$name($($argument),*);
            pyo3::IntoPyObjectExt::into_py_any($run(given.py(), work)?, given.py())
        })?;
        $module.add(stringify!($name), function)?;
    )*};
}
pub(crate) use functions;

pub fn argument<'py, T: FromPyObjectOwned<'py>>(given: Option<Bound<'py, PyAny>>, name: &str) -> PyResult<T> {
    given.ok_or_else(|| PyTypeError::new_err(format!("{name} is missing")))?.extract().map_err(Into::into)
}

/// A new module, or null with an exception set.
///
/// # Safety
/// The calling thread must be attached to the interpreter.
pub unsafe fn module(name: &'static CStr, fill: fn(&Bound<'_, PyModule>) -> PyResult<()>) -> *mut ffi::PyObject {
    let definition = Box::leak(Box::new(ffi::PyModuleDef {
        m_base: ffi::PyModuleDef_HEAD_INIT,
        m_name: name.as_ptr(),
        m_doc: ptr::null(),
        m_size: -1,
        m_methods: ptr::null_mut(),
        m_slots: ptr::null_mut(),
        m_traverse: None,
        m_clear: None,
        m_free: None,
    }));
    Python::attach(|py| {
        // SAFETY: the definition lives for ever, and the call gives a new reference to a module, or null.
        let module = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyModule_Create(definition)) };
        let filled = module.and_then(|module| fill(module.cast()?).map(|()| module.into_ptr()));
        filled.unwrap_or_else(|error| {
            error.restore(py);
            ptr::null_mut()
        })
    })
}

/// A value that Python holds, and can only hand back.
pub struct Handle<T>(pub Arc<T>);

type Anything = Arc<dyn Any + Send + Sync>;
const HANDLE: &CStr = c"gigacube.handle";

impl<T> Handle<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'py, T: Any + Send + Sync> IntoPyObject<'py> for Handle<T> {
    type Target = PyCapsule;
    type Output = Bound<'py, PyCapsule>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        // A forked child must leave its parent's GPU and locks alone.
        let free = |value: Anything, _| if jobs::is_forked() { std::mem::forget(value) } else { drop(value) };
        PyCapsule::new_with_value_and_destructor(py, self.0 as Anything, HANDLE, free)
    }
}

impl<T: Any + Send + Sync> FromPyObject<'_, '_> for Handle<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let place = object.cast::<PyCapsule>()?.pointer_checked(Some(HANDLE))?;
        // SAFETY: a capsule of this name was made above, and the borrow keeps it alive.
        let value = unsafe { place.cast::<Anything>().as_ref() }.clone();
        value.downcast().map(Self).map_err(|_| PyTypeError::new_err("that is a handle of another kind"))
    }
}
