//! `mixcert estimate`.

use mixcert::{Kernel, Mixture};

use crate::Folder;

fn with_data() -> Folder {
    let values =
        Mixture::new(Kernel::GAUSSIAN, [[1.0, 0.0, 1.0]]).unwrap().distribution().unwrap().sample(400, 1);
    let folder = Folder::new();
    folder.write(
        "data.csv",
        &values.iter().fold("x\nNA\n".into(), |text: String, value| format!("{text}{value}\n")),
    );
    folder
}

#[test]
fn the_report_says_what_is_certified() {
    let folder = with_data();
    let report = folder.output("estimate data.csv --support -inf,0", 0);
    for part in [
        "400 observations from the column `x`; 1 row",
        "for the one-scale fit, not for the average",
        "Not certified",
        "the mass outside -inf,0 is 0.",
    ] {
        assert!(report.contains(part), "{part}\n{report}");
    }
    assert!(!report.contains("(7)"));
    let report = folder.output("estimate data.csv --method paper --alpha 1 --k2 0.376", 0);
    assert!(
        report.contains("Bound (7)") && report.contains("m = 20") && report.contains("for this mixture"),
        "{report}"
    );
}

#[test]
fn certify_reads_the_output() {
    let folder = with_data();
    for (options, file) in
        [("-m 3", "out.csv"), ("-m 3", "out.json"), ("--kernel logistic --scale 0.5", "out.csv")]
    {
        folder.output(&format!("estimate data.csv {options} -o {file}"), 0);
        folder.output(&format!("certify {file} --target dnorm(x) --tol 0.08"), 0);
    }
}

#[test]
fn several_columns_give_a_joint_density_that_certify_reads() {
    let normal = Mixture::new(Kernel::GAUSSIAN, [[1.0, 0.0, 1.0]]).unwrap().distribution().unwrap();
    let values = normal.sample(1200, 1);
    let rows = values.chunks(3).map(|row| format!("{},{},{}\n", row[0], row[1], row[2]));
    let folder = Folder::new();
    folder.write("data.csv", &format!("a,b,c\n{}", rows.collect::<String>()));
    let report = folder.output("estimate data.csv -o space.json", 0);
    assert!(report.contains("columns `a`, `b`, `c`") && report.contains("nothing: epsilon"), "{report}");
    folder.output("certify space.json --target dnorm(x1)*dnorm(x2)*dnorm(x3) --tol 0.03", 0);
    let plane = "estimate data.csv --column c --column 1 --support 0,inf";
    let report = folder.output(&format!("{plane} --support -inf,inf -o plane.csv"), 0);
    assert!(report.contains("epsilon = ") && report.contains("outside 0,inf by -inf,inf is 0."), "{report}");
    folder.output("certify plane.csv --target dnorm(x1)*dnorm(x2) --tol 0.04", 0);
    assert!(folder.run(plane).stderr.contains("give --support once for each"));
}

#[test]
fn options_that_do_not_fit_are_refused() {
    let folder = with_data();
    let faults = [
        ("--method paper --alpha 1", "needs --alpha and --k2"),
        ("--k2 1", "no other method uses them"),
        ("--method paper --alpha 1 --k2 -1", "K2 must be positive"),
        ("--method average --scale 1", "needs --method one-scale"),
        ("--method average --kernel laplace", "Gaussian components"),
        ("--scale -1", "the scale must be"),
        ("--scale nan", "the scale must be"),
        ("-m 0", "at least one component"),
        ("--support 1,0", "is empty"),
        ("-o data.csv", "it is an input"),
    ];
    for (options, fault) in faults {
        let run = folder.run(&format!("estimate data.csv {options}"));
        assert!(
            run.status == 2 && run.stderr.contains(fault) && run.stdout.is_empty(),
            "{options}: {}",
            run.stderr
        );
    }
}
