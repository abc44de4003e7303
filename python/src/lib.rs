//! `gigacube._native`: the library's session, as plain functions. The classes that users see are written in Python.
//!
//! Arrays come in by NumPy's array interface, tables by Arrow's C interface, and settings as the JSON of the library's
//! own values. `gigacube/_native.pyi` has the signatures.

mod array;
mod bind;
mod cameras;
mod column;
mod error;
mod files;
mod items;
mod jobs;
mod layers;
mod options;
mod pictures;
mod state;
mod window;

use pyo3::ffi;
use pyo3::prelude::*;

use bind::functions;

fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("version", env!("CARGO_PKG_VERSION"))?;
    module.add("default_fov", gigacube::Camera::DEFAULT_FOV)?;
    module.add("range_samples", gigacube::scene::AttributeInfo::RANGE_SAMPLES)?;

    functions!(module, jobs::run_here, {
        options::look_options();
        options::read_options();
        items::box_count(items);
        items::are_points(items);
        cameras::from_intrinsics(matrix, pose, size);
        cameras::intrinsics(viewpoint, size);
        pictures::png(color);
        pictures::save_png(color, path);
        state::take_notes(stage);
        window::is_open(viewer);
        window::close(viewer);
        window::run_on_this_thread(viewer);
    });
    functions!(module, jobs::run, {
        items::boxes(base, name, centers, sizes, colors, rotations, attributes);
        items::arrow_table(name, stream, reading);
        items::column_table(name, columns, reading);
        items::voxels(name, values, is_mask, attributes, origin, cell_size, reading);
        items::mesh(name, vertices, triangles, colors, attributes, face_attributes);
        column::kept_column(name, column);

        files::read(paths, reading);
        files::read_layer(paths, reading, changes, layer);
        files::info(items);
        files::stats(items, of, cutoffs, by, density);
        files::caveats(items);
        files::export(items, path);

        state::new_stage(device, gpu_memory);
        layers::add(stage, items);
        layers::replace(stage, key, items);
        layers::open(stage, paths, reading);
        layers::remove(stage, places);
        layers::layers(stage);
        layers::describe(stage, place);
        layers::layer_items(stage, place, to_sum);
        layers::bounds(stage);
        layers::set_look(stage, place, changes);
        layers::shown_look(stage, place);
        layers::put_look(stage, place, look);
        layers::save_session(stage, path);

        cameras::frames(stage, edit, views);
        cameras::turntable(stage, view, count);
        cameras::listed_cameras(stage, json, size);
        cameras::keep_view(stage, name);
        cameras::go_to_view(stage, name);
        cameras::navigate(stage, size, anchor, how, pixels, factor);
        pictures::settings(stage);
        pictures::configure(stage, edit, viewpoint);
        pictures::render(stage, edit, views, colors, depths, ids, layers);
        pictures::film(stage, edit, views, sweep, path, rate);
        pictures::annotate(stage, edit, view, color);
        pictures::pick(stage, view, pixel);
        pictures::picked(stage);

        state::show(stage, size);
        window::wait(viewer);
    });
    jobs::finish_at_exit();
    Ok(())
}

/// What Python calls to import the module.
///
/// # Safety
/// The calling thread must be attached to the interpreter.
#[unsafe(export_name = "PyInit__native")]
pub unsafe extern "C" fn import() -> *mut ffi::PyObject {
    // SAFETY: the caller's promise.
    unsafe { bind::module(c"_native", fill) }
}
