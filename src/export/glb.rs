//! Binary glTF, as Blender reads it: one mesh of the outer faces, with the colours that they show at its vertices.

use std::io::Write;

use glam::{DVec3, Vec3};
use serde_json::{Map, Value, json};

use super::error::ExportError;
use super::field::Field;
use super::outer::{Face, outer_faces};
use super::pieces::write_rows;
use super::selection::Selection;
use crate::scene::{Bounds, Look};

// glTF's numbers for types of component, and for the uses of a buffer.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// The bytes of a vertex's position, normal and colour.
const VERTEX_BYTES: usize = 12 + 12 + 8;
/// A face's two triangles, among its four vertices.
const TRIANGLES: [u32; 6] = [0, 1, 2, 0, 2, 3];
/// glTF allows no NaN, so this stands for a missing value.
const MISSING: f32 = f32::MIN;

pub(super) fn write(selection: &Selection, out: &mut dyn Write) -> Result<(), ExportError> {
    let faces = outer_faces(selection);
    let fields = selection.fields(Vec::new(), Vec::new());
    let look = Look { color: selection.layer.look.color.clone(), solid: selection.layer.look.solid, ..Look::default() };
    let attributes = if look.color.is_some() { selection.layer.content.attributes() } else { Vec::new() };
    let look = look.resolve(&attributes)?;
    let of_face = |face: usize| corners(selection, &faces[face]).into_iter().collect::<Bounds>();
    let bounds = Bounds::union_of(0..faces.len(), of_face);
    // Vertices are single precision, so they are measured from the middle. Every reader can hold that place exactly.
    let origin = bounds.center().round().as_vec3().as_dvec3();

    let face_bytes = 4 * (VERTEX_BYTES + size_of::<f32>() * fields.len()) + size_of_val(&TRIANGLES);
    let data_bytes = faces.len() * face_bytes;
    let mut document = json!({"asset": {"version": "2.0", "generator": "gigacube"}, "scene": 0, "scenes": [{}]});
    if !faces.is_empty() {
        describe(&mut document, &fields, faces.len(), Bounds::new(bounds.min - origin, bounds.max - origin));
        document["nodes"] = json!([{"name": selection.layer.name, "mesh": 0, "translation": origin.to_array()}]);
        document["buffers"] = json!([{"byteLength": data_bytes}]);
    }
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = 20 + text.len() + if faces.is_empty() { 0 } else { 8 + data_bytes };
    let length = u32::try_from(length).map_err(|_| ExportError::TooLarge(length as u64))?;
    out.write_all(
        [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"]
            .as_flattened(),
    )?;
    out.write_all(&text)?;
    if faces.is_empty() {
        return Ok(());
    }

    out.write_all([(data_bytes as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
    write_rows(out, faces.len(), |number, bytes| {
        let row = faces[number].row;
        let corners = corners(selection, &faces[number]);
        let normal = (corners[1] - corners[0]).cross(corners[3] - corners[0]).normalize_or(DVec3::Y).as_vec3();
        let color = look.color(selection.boxes.colors.get(row), |it| selection.boxes.attributes[it].values.value(row));
        let color = (color.to_linear().extend(1.0) * f64::from(u16::MAX)).round().as_u16vec4();
        for corner in corners {
            bytes.extend(bytemuck::bytes_of::<[Vec3; 2]>(&[(corner - origin).as_vec3(), normal]));
            bytes.extend(bytemuck::bytes_of(&color));
        }
    })?;
    write_rows(out, faces.len(), |number, bytes| {
        bytes.extend(bytemuck::bytes_of(&TRIANGLES.map(|corner| 4 * number as u32 + corner)));
    })?;
    for field in &fields {
        write_rows(out, faces.len(), |number, bytes| {
            let value = field.values.get(faces[number].row).map_or(MISSING, |it| (it as f32).clamp(f32::MIN, f32::MAX));
            bytes.extend(bytemuck::bytes_of(&[value; 4]));
        })?;
    }
    Ok(())
}

/// A face's corners, counter-clockwise from outside, in glTF's axes, where Y is up.
fn corners(selection: &Selection, face: &Face) -> [DVec3; 4] {
    let placement = selection.placement(face.row);
    let mirror = if face.axis == 0 { selection.handedness() } else { 1.0 };
    let side = if face.is_high { mirror } else { -mirror };
    let [out, across, along] = [0, 1, 2].map(|turn| DVec3::AXES[(face.axis + turn) % 3]);
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[u, v]| {
        let corner = placement.transform_point3(out * side + across * u * side + along * v);
        DVec3::new(corner.x, corner.z, -corner.y)
    })
}

/// Adds the mesh. Its buffer holds the vertices, the indices, and then each field's value at each vertex.
fn describe(document: &mut Value, fields: &[Field], faces: usize, bounds: Bounds) {
    let count = 4 * faces;
    let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_vec3().to_array());
    let mut end = count * VERTEX_BYTES;
    let mut views = vec![json!({"buffer": 0, "byteLength": end, "byteStride": VERTEX_BYTES, "target": VERTICES})];
    let mut add_view = |bytes: usize, target: u32| {
        views.push(json!({"buffer": 0, "byteOffset": end, "byteLength": bytes, "target": target}));
        end += bytes;
        views.len() - 1
    };
    let indices = add_view(faces * size_of_val(&TRIANGLES), INDICES);
    let mut accessors = vec![
        json!({"bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": count, "min": min, "max": max}),
        json!({"bufferView": 0, "byteOffset": 12, "componentType": FLOAT, "type": "VEC3", "count": count}),
        json!({"bufferView": 0, "byteOffset": 24, "componentType": UNSIGNED_SHORT, "normalized": true, "type": "VEC4", "count": count}),
        json!({"bufferView": indices, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": faces * TRIANGLES.len()}),
    ];
    let mut attributes = json!({"POSITION": 0, "NORMAL": 1, "COLOR_0": 2});
    let mut categories = Map::new();
    for field in fields {
        // An application's own attributes start with an underscore.
        let name = format!("_{}", field.name);
        categories.extend(field.values.labels().map(|labels| (name.clone(), json!(labels))));
        attributes[name] = accessors.len().into();
        let view = add_view(count * size_of::<f32>(), VERTICES);
        accessors.push(json!({"bufferView": view, "componentType": FLOAT, "type": "SCALAR", "count": count}));
    }
    let primitive = json!({"attributes": attributes, "indices": 3, "material": 0});
    document["scenes"] = json!([{"nodes": [0]}]);
    document["meshes"] = json!([{"primitives": [primitive], "extras": {"categories": categories}}]);
    document["materials"] = json!([{"pbrMetallicRoughness": {"metallicFactor": 0.0}}]);
    document["accessors"] = accessors.into();
    document["bufferViews"] = views.into();
}
