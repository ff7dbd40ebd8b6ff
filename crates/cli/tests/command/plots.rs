//! `--plot` and `mixcert figures`. The figures crate tests what is drawn.

use insta::assert_snapshot;

use crate::Folder;
use crate::bad_input::messages;

#[test]
fn a_plot_changes_neither_the_report_nor_the_status() {
    let folder = Folder::new();
    folder.write("data.csv", "height\n1.2\n2.3\n2.9\n3.1\n4.8\n");
    let rows = (1..40).map(f64::from).map(|t| format!("{},{},{}\n", t.sin(), (2.3 * t).cos(), t.sqrt()));
    folder.write("space.csv", &format!("a,b,c\n{}", rows.collect::<String>()));
    for (arguments, status, text) in [
        ("approximate --target dgumbel(x) -m 2 --json", 0, "2 gaussian components for dgumbel(x)"),
        ("approximate --target dgumbel(x1)*dnorm(x2) -m 1 --emit r", 0, "\nx2\n"),
        ("certify omori.csv --target dnorm(x) --tol 1e-3", 1, "10 gaussian components for dnorm(x)"),
        ("estimate data.csv", 0, "\nheight\n"),
        ("estimate space.csv --column a --column b", 0, "\nb\n"),
        ("estimate space.csv", 0, "\nc\n"),
    ] {
        let report = folder.output(&format!("{arguments} --plot plot.SVG"), status);
        assert_eq!(report, folder.output(arguments, status));
        assert!(folder.read("plot.SVG").contains(text), "{arguments}");
    }
}

#[test]
fn refusals_come_before_the_work() {
    let folder = Folder::new();
    folder.write("data.svg", "1\n2\n4\n");
    folder.write("old.svg", "old");
    std::fs::create_dir_all(folder.path("taken/7-published.csv")).unwrap();
    let many: Vec<String> = (1..=21).map(|axis| format!("dlogis(x{axis})")).collect();
    let runs = [
        "approximate --target dnorm(x) -m 2 --plot plot.png",
        "certify omori.csv --target sin(x) --plot old.svg",
        "estimate data.svg --plot data.svg",
        "figures taken",
        &format!("certify omori.csv --plot old.svg --target {}", many.join("*")),
    ];
    assert_snapshot!(messages(&folder, runs.map(String::from)).replace('\\', "/"));
    for arguments in ["approximate --target dnorm(x) -m 2 --plot missing/plot.svg", "figures omori.csv"] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.starts_with("error: cannot write"));
    }
    assert_eq!(folder.read("old.svg"), "old");
    assert_eq!(std::fs::read_dir(folder.path("taken")).unwrap().count(), 1);
}
