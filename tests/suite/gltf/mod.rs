//! Reading glTF: what files mean.

mod faults;
pub mod model;
mod samples;

use std::f32::consts::FRAC_1_SQRT_2;

use gigacube::glam::{DVec3, Vec2, Vec3};
use gigacube::import::{ReadOptions, read, read_bytes};
use gigacube::reference::Reference;
use gigacube::scene::{Bounds, Camera, Color, Lens, Meshes, Wrap};
use model::{I16, Model, U8, U16, meshes_of};
use serde_json::json;

/// A quarter turn about glTF's Z.
const QUARTER_TURN: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

/// Every vertex of every instance, in the world.
fn points(meshes: &Meshes, time: f64) -> Vec<DVec3> {
    let instances =
        meshes.groups.iter().flat_map(|group| group.instances.iter().map(move |instance| (group, instance)));
    instances
        .flat_map(|(group, instance)| {
            group.posed(instance.phase, time).into_iter().map(|point| instance.transform.transform_point3(point))
        })
        .collect()
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
}

/// A triangle whose last corner follows a joint at (0, 1, 0), which makes a quarter turn in a second.
fn skinned() -> Model {
    let mut model = Model::triangle();
    model.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 1, 0]}]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);
    let binds = [Vec3::ZERO, Vec3::NEG_Y].map(|shift| gigacube::glam::Mat4::from_translation(shift).to_cols_array());
    model.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": model.floats("MAT4", &binds)}]);
    model.primitive()["attributes"]["JOINTS_0"] = model.accessor("VEC4", U8, &[[0u8, 1, 0, 0]; 3]).into();
    let weights = [[1.0, 0.0, 0.0, 0.0], [0.3, 0.3, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    model.primitive()["attributes"]["WEIGHTS_0"] = model.floats("VEC4", &weights).into();
    model.animate(
        json!({"node": 2, "path": "rotation"}),
        "LINEAR",
        &[0.0, 1.0, 2.0],
        &[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN, QUARTER_TURN],
    );
    model
}

/// A triangle with a texture of two texels, red and blue, from its first corner to its second.
fn textured() -> Model {
    let mut model = Model::triangle();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_raw(2, 1, vec![255, 0, 0, 0, 0, 255])
        .unwrap()
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    model.json["images"] = json!([{"bufferView": model.view(png.get_ref()), "mimeType": "image/png"}]);
    model.json["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]);
    model.json["textures"] = json!([{"source": 0, "sampler": 0}]);
    let base = json!({"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": {"index": 0, "texCoord": 1}});
    model.json["materials"] = json!([{"pbrMetallicRoughness": base}]);
    model.primitive()["material"] = 0.into();
    model.primitive()["attributes"]["TEXCOORD_1"] = model.floats("VEC2", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]).into();
    model
}

#[test]
fn y_up_becomes_z_up_and_missing_normals_are_flat() {
    let meshes = Model::triangle().meshes();
    assert_eq!(meshes.bounds(), Bounds::new([0.0; 3], [1.0, 0.0, 2.0]));
    assert!(meshes.groups[0].mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
}

#[test]
fn every_container_gives_the_same_meshes() {
    let model = skinned();
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("my data")).unwrap();
    std::fs::write(folder.path().join("my data/bin.bin"), &model.buffer).unwrap();
    let marked = ["\u{feff}".as_bytes(), &model.text("my data\\bin.bin")].concat();
    for text in [model.text(&model.data_uri()), model.text("./my%20data/bin.bin"), marked] {
        let path = folder.path().join("model.gltf");
        std::fs::write(&path, text).unwrap();
        assert_eq!(meshes_of(&read(&path, &ReadOptions::default()).unwrap()), &model.meshes());
    }
}

#[test]
fn nodes_compose_and_only_the_default_scene_is_read() {
    let mut model = Model::triangle();
    model.json["nodes"] = json!([
        {"mesh": 0},
        {"children": [2, 3], "translation": [10, 0, 0], "rotation": QUARTER_TURN, "scale": [2, 2, 2]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1]},
        {"mesh": 0, "scale": [-1, 1, 1]},
    ]);
    model.json["scenes"] = json!([{"name": "empty"}, {"nodes": [1]}]);
    model.json["scene"] = 1.into();
    let meshes = model.meshes();
    assert_eq!((meshes.len(), meshes.triangles()), (2, 1));
    assert_near(points(&meshes, 0.0)[1], [10.0, -6.0, 2.0]);
    assert_near(points(&meshes, 0.0)[4], [10.0, 0.0, -2.0]);
}

#[test]
fn instancing_is_read_even_when_required() {
    let mut model = Model::triangle();
    let attributes = json!({
        "TRANSLATION": model.floats("VEC3", &[[0.0; 3], [5.0, 0.0, 0.0]]),
        "ROTATION": model.accessor("VEC4", I16, &[[0i16, 0, 0, 32767], [0, 0, 23170, 23170]]),
        "SCALE": model.floats("VEC3", &[[1.0; 3], [3.0; 3]]),
    });
    model.json["accessors"][2]["normalized"] = true.into();
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    model.json["nodes"][0] = json!({"mesh": 0, "translation": [0, 1, 0], "extensions": extensions});
    model.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    assert_near(points(&model.meshes(), 0.0)[4], [5.0, 0.0, 4.0]);
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_are_reported() {
    for (mode, order) in [(5, [0u16, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut model = Model::triangle();
        let square = model.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        model.json["meshes"][0]["primitives"] = json!([
            {"attributes": {"POSITION": square}, "indices": model.accessor("SCALAR", U16, &order), "mode": mode},
            {"attributes": {"POSITION": square}, "mode": 1},
        ]);
        let normals: Vec<_> = model.meshes().groups[0].mesh.vertices.iter().map(|vertex| vertex.normal).collect();
        assert_eq!(normals, [Vec3::Z; 6]);
        assert_eq!(model.read().unwrap().report.warnings, ["1 primitive of points or lines left out"]);
    }
}

#[test]
fn primitives_that_share_vertices_keep_only_their_own() {
    let mut model = Model::triangle();
    let positions = model.floats("VEC3", &[[9.0; 3], [0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
    let attributes = json!({"POSITION": positions, "NORMAL": model.floats("VEC3", &[[0.0, 0.0, 1.0]; 5])});
    model.json["meshes"][0]["primitives"] = [[1u16, 2, 3], [1, 3, 4]]
        .map(|indices| json!({"attributes": attributes, "indices": model.accessor("SCALAR", U16, &indices)}))
        .into();
    let meshes = model.meshes();
    assert_eq!((meshes.len(), meshes.groups[0].mesh.vertices.len()), (1, 6));
    assert_eq!(meshes.bounds(), Bounds::new([0.0; 3], [1.0, 0.0, 1.0]));
}

#[test]
fn strided_sparse_and_morphed_positions_are_read() {
    let mut model = Model::triangle();
    let positions = model.accessor("VEC3", I16, &[[0i16, 0, 0, 77], [-4, 0, 0, 77], [0, 2, 0, 77]]);
    model.json["bufferViews"][positions]["byteStride"] = 8.into();
    let places = model.view(&[2]);
    let changes = model.view(bytemuck::cast_slice(&[0i16, 7, 0]));
    model.json["accessors"][positions]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": U8}, "values": {"bufferView": changes}});
    *model.primitive() = json!({"attributes": {"POSITION": positions}, "targets": [{"POSITION": 0}]});
    model.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(model.meshes().bounds(), Bounds::new([-3.5, 0.0, 0.0], [0.0, 0.0, 8.0]));
}

#[test]
fn base_color_is_the_factor_times_the_texture() {
    let imported = textured().read().unwrap();
    let texture = meshes_of(&imported).groups[0].mesh.parts[0].texture.clone().unwrap();
    assert_eq!((texture.wrap, texture.smooth), ([Wrap::Clamp, Wrap::Mirror], false));
    let camera = Camera::look_at([0.5, -5.0, 0.1], [0.5, 0.0, 0.1]).with_lens(Lens::Orthographic { height: 0.5 });
    let hits = Reference::new(&imported.layers).unwrap().picture(&camera.frustum([2, 1]).unwrap());
    // Half the light is 188 in sRGB.
    assert_eq!(
        hits.iter().map(|hit| hit.unwrap().color).collect::<Vec<_>>(),
        [Color::rgb(188, 0, 0), Color::rgb(0, 0, 255)]
    );
}

#[test]
fn texture_transforms_move_the_coordinates() {
    let mut model = textured();
    let transform = json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": transform});
    assert!(model.meshes().groups[0].mesh.vertices[1].uv.abs_diff_eq(Vec2::new(0.0, 0.5), 1e-6));
}

#[test]
fn joints_place_a_skinned_mesh_and_its_own_node_does_not() {
    let meshes = skinned().meshes();
    assert_near(points(&meshes, 0.0)[2], [0.0, 0.0, 2.0]);
    assert_near(points(&meshes, 1.0 / 3.0)[2], [-0.5, 0.0, 1.0 + 0.75f64.sqrt()]);
    assert_near(points(&meshes, 1.0)[1], [1.0, 0.0, 1.0]);
    assert_near(points(&meshes, 3.0)[2], [-1.0, 0.0, 1.0]);
}

#[test]
fn animated_nodes_carry_their_meshes_by_each_interpolation() {
    let along = |values: &[f32]| values.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>();
    let cases = [
        ("STEP", along(&[1.0, 5.0]), 1.0),
        ("LINEAR", along(&[1.0, 5.0]), 2.0),
        ("CUBICSPLINE", along(&[9.0, 1.0, 4.0, 8.0, 5.0, 9.0]), 2.0),
    ];
    for (interpolation, values, expected) in cases {
        let mut model = Model::triangle();
        model.json["nodes"] = json!([{"children": [1]}, {"mesh": 0, "translation": [0, 3, 0]}]);
        model.animate(json!({"node": 0, "path": "translation"}), interpolation, &[0.0, 2.0], &values);
        assert_near(points(&model.meshes(), 0.5)[0], [expected, 0.0, 3.0]);
    }
}

#[test]
fn copies_stand_apart_each_at_its_own_phase() {
    let options = ReadOptions { copies: Some(30), ..ReadOptions::default() };
    let imported = read_bytes("model.glb", skinned().glb(), &options).unwrap();
    let group = &meshes_of(&imported).groups[0];
    let places: Vec<_> =
        group.instances.iter().map(|instance| group.mesh_bounds().transformed(&instance.transform)).collect();
    assert_eq!(places.len(), 30);
    for (first, second) in (0..30).flat_map(|first| (0..first).map(move |second| (first, second))) {
        assert!(places[first].intersection(places[second]).is_empty());
        assert_ne!(group.instances[first].phase, group.instances[second].phase);
    }
}

#[test]
fn map_coordinates_keep_their_digits() {
    let place = [500_000.13, 12.0, -7_200_000.27];
    let matrix = gigacube::glam::DMat4::from_translation(place.into()).to_cols_array();
    for node in [json!({"mesh": 0, "translation": place}), json!({"mesh": 0, "matrix": matrix})] {
        let mut model = Model::triangle();
        model.json["nodes"][0] = node;
        assert_near(points(&model.meshes(), 0.0)[1], [500_001.13, 7_200_000.27, 12.0]);
    }
}

#[test]
fn the_center_of_cesium_rtc_already_has_z_up() {
    let mut model = Model::triangle();
    model.json["extensions"] = json!({"CESIUM_RTC": {"center": [4_000_000.01, 600_000.02, 4_700_000.03]}});
    model.json["extensionsRequired"] = json!(["CESIUM_RTC"]);
    assert_near(points(&model.meshes(), 0.0)[2], [4_000_000.01, 600_000.02, 4_700_002.03]);
}

#[test]
fn a_node_s_weights_replace_those_of_its_mesh() {
    let mut model = Model::triangle();
    model.primitive()["targets"] = json!([{"POSITION": 0}]);
    model.json["meshes"][0]["weights"] = json!([1]);
    model.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "weights": [3]}]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);
    let points = points(&model.meshes(), 0.0);
    assert_eq!([points[1].x, points[4].x], [2.0, 4.0]);
}

#[test]
fn what_nothing_reads_may_hold_anything() {
    for odd in [json!("pump 7"), json!(7), json!([1, "a"]), json!(null)] {
        let mut model = textured();
        for place in ["", "/asset", "/scenes/0", "/nodes/0", "/meshes/0/primitives/0", "/materials/0", "/accessors/0"] {
            model.json.pointer_mut(place).unwrap()["extras"] = odd.clone();
        }
        model.json["nodes"][0]["name"] = odd.clone();
        model.json["cameras"] = json!([{"type": odd}]);
        model.json["nodes"][0]["children"] = json!(null);
        model.json["accessors"][0]["count"] = json!(3.0);
        assert_eq!(model.meshes(), textured().meshes());
    }
}

#[test]
fn primitives_with_no_positions_or_no_opacity_and_hidden_nodes_are_skipped() {
    let mut model = Model::triangle();
    let drawn = model.primitive().clone();
    let clear = json!({"attributes": {"POSITION": 0}, "material": 0});
    model.json["meshes"][0]["primitives"] = json!([{"attributes": {"NORMAL": 0}}, {}, drawn, clear]);
    model.json["materials"] =
        json!([{"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}}]);
    let hidden = json!({"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}});
    model.json["nodes"] = json!([{"mesh": 0}, hidden, {"mesh": 0}]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_eq!(model.meshes(), Model::triangle().meshes());
}

#[test]
fn alpha_counts_as_the_material_s_mode_says() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let texels = image::RgbaImage::from_fn(2, 1, |x, _| [9, 9, 9, 100 + 100 * x as u8].into());
    texels.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    for (mode, vertex, texels) in [("OPAQUE", 1.0, [255, 255]), ("MASK", 1.0, [0, 255]), ("BLEND", 0.375, [100, 200])] {
        let mut model = textured();
        model.json["images"][0] = json!({"bufferView": model.view(bytes.get_ref())});
        model.json["materials"][0]["alphaMode"] = mode.into();
        model.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 1, 1, 0.75]);
        model.primitive()["attributes"]["COLOR_0"] = model.floats("VEC4", &[[1.0, 1.0, 1.0, 0.5]; 3]).into();
        let mesh = model.meshes().groups[0].mesh.clone();
        let texture = mesh.parts[0].texture.as_ref().unwrap();
        assert_eq!((mesh.vertices[0].alpha, [0, 1].map(|at| texture.texels[at].0[3])), (vertex, texels), "{mode}");
    }
}

#[test]
fn normals_that_are_all_nan_are_as_none() {
    let mut model = Model::triangle();
    model.primitive()["attributes"]["NORMAL"] = model.floats("VEC3", &[[f32::NAN; 3]; 3]).into();
    assert_eq!(model.meshes(), Model::triangle().meshes());
}

#[test]
fn a_texture_that_cannot_be_had_leaves_the_shape_in_its_base_color() {
    let images = [
        (json!({"uri": "gone.png"}), "is missing"),
        (json!({"uri": "../paint.png"}), "outside its folder"),
        (json!({"bufferView": 0, "mimeType": "image/webp"}), "not a PNG or a JPEG"),
    ];
    for (image, cause) in images {
        let mut model = textured();
        model.json["images"][0] = image;
        model.json["extensionsRequired"] = json!(["EXT_texture_webp", "KHR_materials_clearcoat"]);
        let imported = model.read().unwrap();
        let mesh = &meshes_of(&imported).groups[0].mesh;
        assert!(mesh.parts[0].texture.is_none());
        assert_eq!(mesh.vertices[0].color, Vec3::new(0.5, 1.0, 1.0));
        assert!(imported.report.warnings[0].contains(cause), "{}", imported.report);
    }
}

#[test]
fn grey_deep_and_jpeg_textures_give_their_colors() {
    use image::{DynamicImage, ImageFormat};
    let orange = DynamicImage::from(image::RgbImage::from_pixel(8, 8, [200, 100, 0].into()));
    let grey = DynamicImage::from(image::GrayImage::from_pixel(8, 8, [90].into()));
    let cases = [
        (orange.to_rgba16().into(), ImageFormat::Png, [200, 100, 0]),
        (grey.to_luma_alpha8().into(), ImageFormat::Png, [90; 3]),
        (orange, ImageFormat::Jpeg, [200, 100, 0]),
        (grey, ImageFormat::Jpeg, [90; 3]),
    ];
    for (picture, format, expected) in cases {
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        let mut model = textured();
        model.json["images"][0] = json!({"bufferView": model.view(bytes.get_ref())});
        let texture = model.meshes().groups[0].mesh.parts[0].texture.clone().unwrap();
        let texel = texture.texels[63].0;
        assert!(expected.iter().zip(texel).all(|(expected, found)| found.abs_diff(*expected) <= 2), "{texel:?}");
    }
}

#[test]
fn the_copies_of_an_animated_node_move_with_it() {
    let mut model = Model::triangle();
    let attributes = json!({"TRANSLATION": model.floats("VEC3", &[[0.0; 3], [5.0, 0.0, 0.0]])});
    model.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let turns = [[0.0, 0.0, 0.0, 1.0], QUARTER_TURN, QUARTER_TURN];
    model.animate(json!({"node": 0, "path": "rotation"}), "LINEAR", &[0.0, 1.0, 2.0], &turns);
    assert_near(points(&model.meshes(), 0.0)[4], [6.0, 0.0, 0.0]);
    assert_near(points(&model.meshes(), 1.0)[4], [0.0, 0.0, 6.0]);
}

#[test]
fn a_scene_of_points_is_a_point_cloud() {
    let mut model = Model::triangle();
    let colors = model.floats("VEC3", &[[1.0, 0.5, 0.0]; 3]);
    *model.primitive() = json!({"attributes": {"POSITION": 0, "COLOR_0": colors}, "mode": 0});
    model.json["nodes"][0]["translation"] = json!([10, 0, 0]);
    let imported = model.read().unwrap();
    let gigacube::scene::Content::Boxes(boxes) = &imported.layers[0].content else { panic!("{}", imported.report) };
    assert_eq!(boxes.len(), 3);
    assert_near(boxes.centers.get(2), [10.0, 0.0, 2.0]);
    assert_eq!(boxes.colors.get(2), Color::rgb(255, 188, 0));
    assert!(imported.report.warnings.is_empty(), "{}", imported.report);
}
