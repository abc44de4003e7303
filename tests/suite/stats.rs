//! `gigacube stats`, against sums that are made here.

use gigacube::glam::{DAffine3, DVec3};
use gigacube::scene::{Column, Content, Stats, StatsQuery, VoxelData};
use gigacube::{Bounds, Boxes, Layer, Look, Voxels};
use serde_json::{Value, json};

use crate::support::program::Folder;

struct Block {
    z: f64,
    volume: f64,
    rock: &'static str,
    au: Option<f64>,
    sg: Option<f64>,
}

/// Blocks whose sizes no `f32` holds, some with no grade, density or rock.
fn pit() -> (Folder, Vec<Block>) {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = String::from("x,y,z,dx,dy,dz,au,sg,rock\n");
    let mut blocks = Vec::new();
    for at in 0..600_u32 {
        let height = [0.1, 2.3, 10.0 / 3.0][random.usize(..3)];
        let z = f64::from(at / 100 * 10) + 0.35;
        let au = (at % 17 != 0).then(|| f64::from(random.u8(..40)) / 10.0);
        let sg = (at % 29 != 0).then(|| f64::from(random.u16(200..350)) / 100.0);
        let rock = ["ore", "waste", "=air", ""][random.usize(..4)];
        let cell = |value: Option<f64>| value.map_or_else(String::new, |value| value.to_string());
        let place = [512_000 + at % 10 * 4, 7_000_000 + at / 10 % 10 * 4];
        text += &format!("{},{},{z},3.3,0.7,{height},{},{},{rock}\n", place[0], place[1], cell(au), cell(sg));
        blocks.push(Block { z, volume: 3.3 * 0.7 * height, rock, au, sg });
    }
    (Folder::new().with("pit.csv", text), blocks)
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= 1e-12 * expected.abs(), "{found}, not {expected}");
}

#[test]
fn rows_by_rock_and_cutoff_agree_with_plain_sums() {
    let (folder, blocks) = pit();
    let command = "stats pit.csv --of au --cutoffs 2,0.5 --by rock --density sg --filter 'z >= 10.35 and not sg > 3.3'";
    let stats = folder.json(command);
    let rows = stats["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 8);
    assert_eq!([&rows[0]["group"], &rows[0]["cutoff"], &rows[7]["group"]], [&json!("=air"), &json!(2.0), &Value::Null]);
    for row in rows {
        let counts = |it: &&Block| {
            let passes = it.z >= 10.35 && it.sg.is_none_or(|sg| sg <= 3.3);
            passes && it.rock == row["group"].as_str().unwrap_or("") && it.au >= row["cutoff"].as_f64()
        };
        let sum = |value: fn(&Block) -> Option<f64>| blocks.iter().filter(counts).filter_map(value).sum::<f64>();
        let mass = sum(|it| Some(it.volume * it.sg?));
        assert_near(&row["count"], sum(|_| Some(1.0)));
        assert_near(&row["volume"], sum(|it| Some(it.volume)));
        assert_near(&row["mass"], mass);
        let au = &row["attributes"]["au"];
        assert_near(&au["mean"], sum(|it| Some(it.volume * it.sg? * it.au?)) / mass);
        assert_near(&au["max"], blocks.iter().filter(counts).filter_map(|it| it.au).fold(0.0, f64::max));
        assert_eq!(blocks[au["greatest"].as_u64().unwrap() as usize].au, au["max"].as_f64());
    }
}

#[test]
fn missing_values_enter_no_mean_and_tables_stay_text() {
    let (folder, blocks) = pit();
    let row = &folder.json("stats pit.csv --derive 'twice = 2 * au'")["rows"][0];
    let graded = || blocks.iter().filter_map(|it| Some([it.volume, it.au?]));
    let mean = graded().map(|[volume, au]| volume * au).sum::<f64>() / graded().map(|it| it[0]).sum::<f64>();
    assert_near(&row["attributes"]["twice"]["mean"], 2.0 * mean);
    assert_eq!(
        [&row["attributes"]["au"]["missing"], &row["count"], &row["mass"]],
        [&json!(36), &json!(600), &Value::Null]
    );

    let table = folder.run("stats pit.csv --by rock --of au --csv");
    assert!(table.starts_with("rock,count,volume,au mean,au min,au max,au missing\n'=air,"), "{table}");
    let both = folder.run("stats pit.csv pit.csv --of au --csv");
    assert!(both.starts_with("layer,count,") && both.matches("\npit.csv,600,").count() == 2, "{both}");
    folder.fails("stats pit.csv --of ua", 1, "did you mean \"au\"?");
    folder.fails("stats pit.csv --density rock", 1, "holds categories");
    folder.fails("stats pit.csv --density -1", 2, "above zero");
}

#[test]
fn voxels_are_summed_where_their_transform_puts_them() {
    let data = VoxelData::numbers(vec![0.7_f32, 0.5, 4.0, 4.0, 9.0, 0.6]);
    let voxels = Voxels::from_array([6, 1, 1], &data, |_| true).unwrap().with_grid([0.0; 3], [0.1, 1.0, 1.0]).unwrap();
    let mut layer = Layer::new("scan", Content::Voxels(voxels));
    layer.transform = DAffine3::from_scale(DVec3::new(-2.0, 3.0, 1.0));
    layer.look = Look::default().clip(Bounds::new([-0.8, 0.0, 0.0], [0.0, 9.0, 9.0]));
    let query = StatsQuery { of: Some("value".into()), cutoffs: vec![0.7], ..StatsQuery::default() };
    let row = &Stats::of(&layer, &query).unwrap().rows[0];
    assert_eq!((row.count, row.attributes[0].greatest), (3, Some(2)));
    assert!((row.volume - 1.8).abs() < 1e-14, "{row:?}");
}

#[test]
fn picture_sums_and_export_agree_on_what_passes() {
    let rows = (0..48_u32)
        .map(|at| format!("{}.35,{}.1,0.7,{}\n", 512_000 + at % 8, 7_000_000 + at / 8, f64::from(at) / 10.0));
    let folder = Folder::new().with("pit.csv", "x,y,z,au\n".to_owned() + &rows.collect::<String>());
    // Both bounds are met exactly, by the third column and by row 30.
    let look = "pit.csv --derive 'twice = 2 * au' --color-by y --filter 'x + 0 >= 512002.35 and twice + au <= 9'";
    folder.run(&format!("render {look} --view top --size 64x48 --flat -o pit.png --ids ids.npy"));
    let mut drawn = folder.array::<i64>("ids.npy").1;
    drawn.sort_unstable();
    drawn.dedup();
    drawn.retain(|&id| id >= 0);
    assert_eq!(drawn, (0..=30).filter(|id| id % 8 >= 2).collect::<Vec<_>>());
    assert_eq!(folder.json(&format!("stats {look}"))["rows"][0]["count"], drawn.len());
    folder.run(&format!("export {look} -o ore.csv"));
    let text = std::fs::read_to_string(folder.path("ore.csv")).unwrap();
    assert!(
        text.lines().skip(1).map(|line| line.split(',').nth(6).unwrap().parse::<i64>().unwrap()).eq(drawn),
        "{text}"
    );
}

#[test]
fn long_integers_keep_their_extremes_and_the_first_greatest_among_many_rows() {
    const LONG: i64 = 1 << 60;
    let id = |at: i64| LONG + [(17_000, -1), (300, 2), (39_000, 2)].iter().find(|it| it.0 == at).map_or(0, |it| it.1);
    let boxes = Boxes::new(vec![[0.0_f32; 3]; 40_000]).attribute("id", (0..40_000).map(id).collect::<Column>());
    let row = &Stats::of(&Layer::new("pit", Content::Boxes(boxes)), &StatsQuery::default()).unwrap().rows[0];
    let ids = &row.attributes[0];
    assert_eq!((row.count, ids.greatest), (40_000, Some(300)));
    assert_eq!([ids.min, ids.max], [LONG - 1, LONG + 2].map(|end| Some(end.into())));
}
