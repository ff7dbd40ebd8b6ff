//! Prints, in Markdown, the certified errors of published mixtures beside fits of the same size.

use mixcert::{Exponent, Mixture, Problem, Search, approximate, certify};

const LOG_CHI_SQUARED: &str = "exp((x-exp(x))/2)";

/// Each table's file, its source and its target.
const TABLES: [[&str; 3]; 6] = [
    ["logchisq_ksc1998_7", "Kim, Shephard and Chib 1998", LOG_CHI_SQUARED],
    ["logchisq_omori2007_10", "Omori et al. 2007", LOG_CHI_SQUARED],
    ["gumbel_fsf2007_10", "Frühwirth-Schnatter and Frühwirth 2007", "exp(-x-exp(-x))"],
    ["logistic_ms1992_4", "Monahan and Stefanski 1992", "dlogis(x)"],
    ["logistic_ms1992_8", "Monahan and Stefanski 1992", "dlogis(x)"],
    ["normal_demars_3", "DeMars, Bishop and Jah 2013", "dnorm(x)"],
];

fn main() -> Result<(), mixcert::Error> {
    println!("| Target | m | Mixture | L¹ | L² | sup |\n|---|---|---|---|---|---|");
    for [file, source, target] in TABLES {
        let path = format!("{}/../../examples/tables/{file}.csv", env!("CARGO_MANIFEST_DIR"));
        let published = Mixture::read(path, None)?;
        let m = published.components().len();
        let mut search = Search::with_components(m);
        // A table that splits a Gaussian is only of use at its own, narrower scale.
        if target == "dnorm(x)" {
            search.scale = published.components()[0].as_univariate().map(|[_, _, scale]| scale.value());
            search.symmetric = true;
        }
        let mut problem = Problem::new(target.parse()?);
        let for_l2 = approximate(&problem, &search, &|_| {})?.mixture;
        let mut rows = [
            format!("| `{target}` | {m} | {source} |"),
            "| | | mixcert, fitted for L² |".to_string(),
            "| | | mixcert, fitted for each norm |".to_string(),
        ];
        for p in [Exponent::one(), Exponent::two(), Exponent::INFINITY] {
            problem.p = p;
            let certificates = [
                certify(&published, &problem)?,
                certify(&for_l2, &problem)?,
                approximate(&problem, &search, &|_| {})?,
            ];
            for (row, certificate) in rows.iter_mut().zip(certificates) {
                *row += &format!(" {} |", rounded_up(certificate.error.hi()));
            }
        }
        println!("{}", rows.join("\n"));
    }
    Ok(())
}

/// Three digits that are still an upper bound.
fn rounded_up(bound: f64) -> String {
    let step = 10.0_f64.powf(bound.log10().floor() - 2.0);
    format!("{:.2e}", (bound * (1.0 + 1e-12) / step).ceil() * step)
}
