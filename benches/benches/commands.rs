//! Every command on a small and a large input: through the library on one thread, and through the binary on
//! one and on two. The binary also starts, reads its files and prints. Build it first, with `--release`.

use std::path::Path;
use std::process::{Command, Stdio};

use criterion::Criterion;
use mixcert::{
    Audit, Data, Error, Estimation, Kernel, Method, Mixture, Problem, Report, Search, approximate, audit,
    certify, constants, estimate, verify, with_threads,
};
use mixcert_benches::{GUMBEL, LOG_CHI_SQUARED, OMORI, Stopwatch, gumbel_quantiles, milliseconds};

const SKEW_NORMAL: &str = "2*dnorm(x)*pnorm(4*x)";
const BANANA: &str = "dnorm(x1)*dnorm(x2,x1^2,1)";

struct Timer<'a> {
    stopwatch: Stopwatch<'a>,
    folder: tempfile::TempDir,
    table: String,
}

impl Timer<'_> {
    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn time<T: Send>(&mut self, arguments: &str, call: impl Fn() -> Result<T, Error> + Sync) {
        let library =
            self.stopwatch.time(&format!("{arguments}/library"), || with_threads(1, &call).unwrap());
        let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../release/mixcert");
        let [one, two] = ["1", "2"].map(|threads| {
            self.stopwatch.time(&format!("{arguments}/binary on {threads}"), || {
                let mut command = Command::new(&binary);
                command.args(arguments.split(' ')).args(["--threads", threads]);
                let status = command.current_dir(&self.folder).stdout(Stdio::null()).status();
                assert!(status.expect("`cargo build --release` has made the binary").success());
            })
        });
        let times = [library, one, two].map(milliseconds).join(" | ");
        self.table += &format!("| `{arguments}` | {times} | {:.2} |\n", one / two);
    }
}

fn problem(target: &str, p: &str) -> Problem {
    let mut problem = Problem::new(target.parse().unwrap());
    problem.p = p.parse().unwrap();
    problem
}

fn certificates(timer: &mut Timer) {
    let quantiles = |kernel: &str, m| gumbel_quantiles(&kernel.parse().unwrap(), m, 0.05);
    for (name, mixture, target, p) in [
        ("omori", Mixture::parse(OMORI, None).unwrap(), LOG_CHI_SQUARED, "2"),
        ("omori", Mixture::parse(OMORI, None).unwrap(), SKEW_NORMAL, "1.5"),
        ("gaussian_1e5", quantiles("gaussian", 100_000), GUMBEL, "2"),
        ("laplace_1e4", quantiles("laplace", 10_000), GUMBEL, "3"),
    ] {
        timer.write(&format!("{name}.csv"), &mixture.to_csv());
        let problem = problem(target, p);
        timer.time(&format!("certify {name}.csv --target {target} -p {p}"), || certify(&mixture, &problem));
    }
    for (name, m) in [("gaussian_10.json", 10), ("gaussian_1000.json", 1000)] {
        let json = certify(&quantiles("gaussian", m), &problem(GUMBEL, "2")).unwrap().to_json();
        timer.write(name, &json);
        timer.time(&format!("verify {name}"), || verify(&json));
    }
}

fn searches(timer: &mut Timer) {
    for (target, m, method, p) in [
        (SKEW_NORMAL, 10, "fit", "2"),
        ("dlnorm(x)", 100, "fit", "2"),
        (BANANA, 20, "fit", "2"),
        (BANANA, 1000, "greedy", "2"),
        (GUMBEL, 64, "greedy", "2"),
        (GUMBEL, 100_000, "greedy", "2"),
        (GUMBEL, 100_000, "greedy", "1.5"),
    ] {
        let (problem, mut search) = (problem(target, p), Search::with_components(m));
        search.method = method.parse::<Method>().unwrap();
        let arguments = format!("approximate --target {target} -m {m} --method {method} -p {p}");
        timer.time(&arguments, || approximate(&problem, &search, &|_| {}));
    }
}

fn theorem(timer: &mut Timer) {
    for target in [SKEW_NORMAL, "dgamma(x,0.8)"] {
        let problem = problem(target, "2");
        timer.time(&format!("constants --target {target} -m 64"), || constants(&problem, 64));
    }
    for m in [4, 64] {
        let (problem, bits) = (problem(GUMBEL, "2"), Audit::DEFAULT_BITS);
        timer.time(&format!("audit --target {GUMBEL} -m {m}"), || audit(&problem, m, bits, &|_| {}));
    }
}

fn estimates(timer: &mut Timer) {
    let source = gumbel_quantiles(&Kernel::GAUSSIAN, 4, 0.3).distribution().unwrap();
    for (name, n) in [("sample_300.csv", 300), ("sample_1e6.csv", 1_000_000)] {
        let values = source.sample(n, 1);
        timer.write(name, &values.iter().map(|value| format!("{value}\n")).collect::<String>());
        let call = || estimate(&Data::new(values.clone())?, &Estimation::default(), &|_| {});
        timer.time(&format!("estimate {name}"), call);
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut timer = Timer {
        stopwatch: Stopwatch::new(&mut criterion, "commands"),
        folder: tempfile::tempdir().unwrap(),
        table: "| Milliseconds | Library | Binary | On two threads | Gain |\n".into(),
    };
    for group in [certificates, searches, theorem, estimates] {
        group(&mut timer);
    }
    println!("{}", timer.table);
}
