//! Times `import::open`: `cargo bench --bench import [-- FILE...]`.
//!
//! With no files, it makes one of about 5 MB in each text format. It prints the median and the best of its runs.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

const RUNS: usize = 9;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let mut files: Vec<PathBuf> =
        std::env::args_os().skip(1).filter(|arg| arg != "--bench").map(PathBuf::from).collect();
    if files.is_empty() {
        for (name, text) in [
            ("motion.bvh", bvh()?),
            ("grid.obj", obj()?),
            ("grid.dae", collada()),
            ("grid.fbx", fbx()),
            ("grid.x", directx()),
        ] {
            files.push(folder.path().join(name));
            std::fs::write(folder.path().join(name), text)?;
        }
    }
    for file in files {
        let mut times_ms: Vec<f64> = Vec::new();
        for _ in 0..RUNS {
            let started = Instant::now();
            std::hint::black_box(rigscope::import::open(&file)?);
            times_ms.push(started.elapsed().as_secs_f64() * 1e3);
        }
        times_ms.sort_by(f64::total_cmp);
        let (name, megabytes) =
            (file.file_name().unwrap_or_default().to_string_lossy(), file.metadata()?.len() as f64 / 1e6);
        println!("{name:28} {megabytes:5.1} MB  median {:6.1} ms  best {:6.1} ms", times_ms[RUNS / 2], times_ms[0]);
    }
    Ok(())
}

/// A number that looks measured.
fn wobble(seed: usize) -> f32 {
    (seed as f32 * 0.37).sin()
}

fn bvh() -> Result<String, std::fmt::Error> {
    const JOINTS: usize = 60;
    const FRAMES: usize = 2900;
    let mut text = "HIERARCHY\n".to_owned();
    for joint in 0..JOINTS {
        let kind = if joint == 0 { "ROOT" } else { "JOINT" };
        writeln!(text, "{kind} joint{joint}\n{{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation")?;
    }
    writeln!(text, "{}MOTION\nFrames: {FRAMES}\nFrame Time: 0.008333", "}\n".repeat(JOINTS))?;
    for frame in 0..FRAMES {
        (0..3 * JOINTS).try_for_each(|channel| write!(text, "{:.6} ", 12.0 * wobble(frame + 7 * channel)))?;
        text.push('\n');
    }
    Ok(text)
}

/// The points of a bumpy square, `side` to an edge.
fn points(side: usize) -> impl Iterator<Item = [f32; 3]> {
    (0..side * side).map(move |at| [(at % side) as f32 * 0.013, 0.002 * wobble(at), (at / side) as f32 * 0.013])
}

fn quads(side: usize) -> impl Iterator<Item = [usize; 4]> {
    (0..side * (side - 1)).filter(move |at| at % side < side - 1).map(move |at| [at, at + side, at + side + 1, at + 1])
}

fn joined<T: ToString>(items: impl Iterator<Item = T>, separator: &str) -> String {
    items.map(|item| item.to_string()).collect::<Vec<String>>().join(separator)
}

fn obj() -> Result<String, std::fmt::Error> {
    const SIDE: usize = 225;
    let mut text = String::new();
    points(SIDE).try_for_each(|[x, y, z]| writeln!(text, "v {x:.6} {y:.6} {z:.6}\nvt {x:.6} {z:.6}"))?;
    quads(SIDE).try_for_each(|quad| {
        writeln!(text, "f {}", joined(quad.into_iter().map(|at| format!("{0}/{0}", at + 1)), " "))
    })?;
    Ok(text)
}

fn collada() -> String {
    const SIDE: usize = 305;
    let (count, faces) = (SIDE * SIDE, quads(SIDE).count());
    let coordinates = joined(points(SIDE).flatten().map(|value| format!("{value:.6}")), " ");
    let (sizes, corners) = ("4 ".repeat(faces), joined(quads(SIDE).flatten(), " "));
    format!(
        r##"<COLLADA version="1.4.1"><library_geometries><geometry id="grid"><mesh>
<source id="points"><float_array id="numbers" count="{}">{coordinates}</float_array><technique_common>
<accessor source="#numbers" count="{count}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>
<polylist count="{faces}"><input semantic="VERTEX" source="#vertices" offset="0"/>
<vcount>{sizes}</vcount><p>{corners}</p></polylist></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node id="node"><instance_geometry url="#grid"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>"##,
        3 * count
    )
}

fn fbx() -> String {
    const SIDE: usize = 310;
    let coordinates = joined(points(SIDE).flatten().map(|value| format!("{value:.6}")), ",");
    // The last corner of each polygon is written complemented.
    let corners = joined(quads(SIDE).flat_map(|[a, b, c, d]| [a as i64, b as i64, c as i64, !(d as i64)]), ",");
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{\n\
         Geometry: 1, \"Geometry::grid\", \"Mesh\" {{\nVertices: *{} {{\na: {coordinates}\n}}\n\
         PolygonVertexIndex: *{} {{\na: {corners}\n}}\n}}\nModel: 2, \"Model::grid\", \"Mesh\" {{\n}}\n}}\n\
         Connections: {{\nC: \"OO\",2,0\nC: \"OO\",1,2\n}}\n",
        3 * SIDE * SIDE,
        4 * quads(SIDE).count()
    )
}

fn directx() -> String {
    const SIDE: usize = 256;
    let (count, faces) = (SIDE * SIDE, quads(SIDE).count());
    let points_text = joined(points(SIDE).map(|[x, y, z]| format!("{x:.6};{y:.6};{z:.6};")), ",\n");
    let faces_text = joined(quads(SIDE).map(|quad| format!("4;{};", joined(quad.into_iter(), ","))), ",\n");
    let uvs = joined(points(SIDE).map(|[x, _, z]| format!("{x:.6};{z:.6};")), ",\n");
    format!(
        "xof 0303txt 0032\nFrame root {{\nMesh grid {{\n{count};\n{points_text};\n{faces};\n{faces_text};\n\
         MeshTextureCoords {{\n{count};\n{uvs};\n}}\n}}\n}}\n"
    )
}
