//! Snapshots of each figure's data, at a reduced size, and checks of them against the mathematics.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::LazyLock;

use insta::assert_snapshot;
use mixcert::with_threads;
use tempfile::TempDir;

use super::*;

const REDUCED: Size = Size { is_full: false };

/// One run on three threads, which every test reads.
static RUN: LazyLock<(Written, HashMap<String, String>)> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let mut written = with_threads(3, || write(&folder.path().join("new/folder"), REDUCED, &|_| {})).unwrap();
    let mut files = HashMap::new();
    for path in written.figures.iter_mut().flat_map(|figure| [&mut figure.svg, &mut figure.csv]) {
        let text = std::fs::read_to_string(&path).unwrap();
        *path = Path::new(path).file_name().unwrap().display().to_string();
        files.insert(path.clone(), text);
    }
    (written, files)
});

fn file(name: &str, extension: &str) -> &'static str {
    &RUN.1[&format!("{name}.{extension}")]
}

struct Row(HashMap<String, String>);

impl Row {
    fn get(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }
}

fn rows(name: &str) -> Vec<Row> {
    csv::Reader::from_reader(file(name, "csv").as_bytes())
        .deserialize()
        .map(|row| Row(row.unwrap()))
        .collect()
}

/// Three digits hold on any CPU, and still change with a constant or a method.
fn assert_data(name: &str) {
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(value) if cell.contains(['.', 'e']) => {
            // A value such as 0.1875 would otherwise round either way.
            format!("{:?}", format!("{:.2e}", value * (1.0 + 2e-5)).parse::<f64>().unwrap())
        }
        _ => cell.into(),
    };
    let lines = file(name, "csv").lines().map(|line| line.split(',').map(cell).collect::<Vec<_>>().join(","));
    let data = lines.collect::<Vec<_>>().join("\n");
    assert_snapshot!(name, data);
}

#[test]
fn convergence() {
    assert_data("1-convergence");
}

#[test]
fn rates() {
    assert_data("2-rates");
    for row in rows("2-rates").iter().filter(|row| row.0["series"].ends_with("bound")) {
        let alpha = match (row.0["smoothness"].as_str(), row.0["series"].as_str()) {
            ("smooth", "sharp_bound") => 2.0,
            ("jump", _) => 0.5,
            _ => 1.0,
        };
        assert!((row.get("slope") + alpha / (2.0 * alpha + row.get("d"))).abs() < 1e-6);
    }
}

#[test]
fn terms() {
    assert_data("3-terms");
    for row in rows("3-terms") {
        // The inner product of two centred normal densities, from the sum of their variances.
        let (inner, blur) = (|variance: f64| (2.0 * PI * variance).sqrt().recip(), row.get("nu").powi(-2));
        let smoothing = (inner(2.0) - 2.0 * inner(2.0 + blur) + inner(2.0 + 2.0 * blur)).sqrt();
        let factor = if row.0["variant"] == "paper" { 3.0 } else { 1.0 };
        let pairs = [
            (row.get("smoothing"), smoothing),
            (row.get("sampling_bound"), factor * (inner(2.0 * blur) / 64.0).sqrt()),
            (row.get("bound"), row.get("smoothing_bound") + row.get("sampling_bound")),
        ];
        assert!(pairs.iter().all(|(given, exact)| (given / exact - 1.0).abs() < 1e-5), "{pairs:?}");
    }
}

#[test]
fn slack() {
    assert_data("4-slack");
}

#[test]
fn constants() {
    assert_data("5-constants");
    for row in rows("5-constants") {
        let (p, alpha) = (row.get("p"), row.get("alpha"));
        assert!((row.get("rate") - (1.0 - 1.0 / p.min(2.0)) * alpha / (alpha + 1.0 - 1.0 / p)).abs() < 1e-7);
    }
}

#[test]
fn risk() {
    assert_data("6-risk");
}

#[test]
fn published() {
    assert_data("7-published");
}

#[test]
fn report() {
    assert_snapshot!(format!("{}\n{}", RUN.0, RUN.0.to_json()));
}

#[test]
fn each_picture_is_well_formed_and_the_same_on_one_thread() {
    for (name, make) in FIGURES {
        let figure = with_threads(1, || make(REDUCED)).unwrap();
        assert!(figure.csv == file(name, "csv") && figure.sheet.to_svg() == file(name, "svg"), "{name}");
        roxmltree::Document::parse(file(name, "svg")).unwrap();
        assert!(!file(name, "svg").contains("NaN"), "{name}");
    }
}
