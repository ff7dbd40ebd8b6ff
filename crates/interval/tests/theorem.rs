//! The constants of Theorem 1: against closed forms, against the inequalities that they stand for, and at
//! the traps where a careless constant would be false.

use mixcert_interval::{Bound, Density, Enclosure, Engine, K2Source, Theorem, Variant, constant};
use mixcert_model::{Formula, Mixture, Target};

const WIDTH: f64 = 1e-8;
const GAGLIARDO_WIDTH: f64 = 0.0025;

/// A formula, with its support after ` on `.
fn formula(text: &str) -> Target {
    let (text, support) = text.split_once(" on ").map_or((text, None), |(text, on)| (text, Some(on)));
    let support = support.iter().map(|range| range.parse().unwrap()).collect();
    Target::Formula { formula: text.parse().unwrap(), support }
}

fn mixture(kernel: &str, rows: &[[f64; 3]]) -> Target {
    Target::Mixture(Mixture::univariate(kernel.parse().unwrap(), rows.iter().copied()).unwrap())
}

fn value(text: &str) -> Enclosure {
    constant(&text.parse().unwrap()).unwrap()
}

struct Problem {
    target: Density,
    kernel: Density,
    p: String,
}

impl Problem {
    fn on(engine: Engine, target: &Target, kernel: &str, p: &str) -> Self {
        let kernel = Density::of_kernel(&kernel.parse().unwrap(), engine).unwrap();
        Self { target: Density::of_target(target, engine).unwrap(), kernel, p: p.into() }
    }

    fn new(target: &str, kernel: &str, p: &str) -> Self {
        Self::on(Engine::Fast, &formula(target), kernel, p)
    }

    fn theorem(&self) -> Theorem<'_> {
        Theorem::new(&self.target, &self.kernel, self.p.parse().unwrap(), WIDTH)
    }

    /// The `sharp` bound for 64 components, at the default α if none is given.
    fn sharp(&self, alpha: Option<&str>) -> Result<Bound, String> {
        let alpha: Option<Formula> = alpha.map(|text| text.parse().unwrap());
        self.theorem().bound(Variant::Sharp, 64, alpha.as_ref())
    }
}

fn sharp(target: &str, p: &str, alpha: Option<&str>) -> Result<Bound, String> {
    Problem::new(target, "gaussian", p).sharp(alpha)
}

/// `expected` is good to 15 digits, or to far more than the width.
#[track_caller]
fn assert_encloses(found: Enclosure, expected: f64, width: f64, case: &str) {
    let holds = found.lo() <= expected * (1.0 + 2e-15) && expected * (1.0 - 2e-15) <= found.hi();
    assert!(holds, "{case}: {found:?} misses {expected}");
    assert!(found.hi() - found.lo() <= width * found.hi(), "{case}: {found:?} is too wide");
}

#[track_caller]
fn assert_missing(outcome: Result<Bound, String>, words: &str, case: &str) {
    let reason = outcome.map(|bound| bound.k2).expect_err(case);
    assert!(reason.contains(words), "{case}: {reason}");
}

#[track_caller]
fn assert_seminorm(target: &Target, p: &str, s: &str, expected: f64) {
    let case = format!("p = {p}, s = {s}, expecting {expected}");
    let problem = Problem::on(Engine::Fast, target, "gaussian", p);
    let found = problem.theorem().gagliardo_seminorm(value(s)).expect(&case);
    assert_eq!(found.shortfall, None, "{case}");
    assert_encloses(found.enclosure, expected, GAGLIARDO_WIDTH, &case);
}

#[test]
fn the_papers_constants_match_known_values() {
    // K1, K2, the kernel's norm, C_p, K, nu and the bound.
    #[rustfmt::skip]
    let cases = [
        ("dnorm(x)", "gaussian", "1.5", 64, [0.7978845608028654, 0.4748681794343709, 0.6430917461240918,
            1.259921049894873, 2.680096764854129, 1.599438849572976, 0.9475572983322413]),
        ("dnorm(x)", "gaussian", "2", 64, [0.7978845608028654, 0.3755627722324712, 0.5311259660135985,
            1.0, 1.725260381155654, 2.084247044791392, 0.4313150952889135]),
        ("dnorm(x)", "gaussian", "3", 64, [0.7978845608028654, 0.3044499402214833, 0.4512527221379971,
            std::f64::consts::SQRT_2, 1.643241095086859, 1.286911459100526, 0.4718970856974504]),
        ("exp((x-exp(x))/2)", "gaussian", "2", 64, [0.7978845608028654, 0.1994711402007163,
            0.5311259660135985, 1.0, 1.397184719594136, 1.366934014034689, 0.349296179898534]),
        ("exp(-x-exp(-x))", "epanechnikov", "1.25", 1000, [0.375, 0.5332130316550154, 0.8957763740155477,
            1.515716566510398, 3.867651167577567, 0.9809253902107138, 1.223058688455469]),
        ("dlogis(x)", "triweight", "4", 10, [0.2734375, 0.1212940524445139, 0.9180421074562644,
            1.732050807568877, 1.122887313626173, 0.1330615188993678, 0.5815966408556718]),
    ];
    for (target, kernel, p, m, expected) in cases {
        let alpha = "1".parse().unwrap();
        let b = Problem::new(target, kernel, p).theorem().bound(Variant::Paper, m, Some(&alpha)).unwrap();
        for (found, expected) in
            [b.k1, b.k2, b.kernel_norm, b.c_p, b.k, b.nu, b.bound].into_iter().zip(expected)
        {
            assert_encloses(found, expected, WIDTH, target);
        }
    }
}

#[test]
fn every_source_of_k2_matches_its_closed_form() {
    use K2Source::*;
    // The normal's squared norms are 1/2, 1/4 and 3/8 over √π, for orders 0, 1 and 2.
    for (target, p, alpha, source, expected) in [
        ("dnorm(x)", "2", "1", Derivative, "sqrt(1/4/sqrt(pi))"),
        ("dlaplace(x)", "3", "1", Derivative, "(1/12)^(1/3)"),
        ("max(0,1-abs(x))", "1.5", "1", Derivative, "2^(2/3)"),
        ("dnorm(x)", "2", "0.75", DerivativeInterpolated, "(1/4)^(3/8)/pi^(1/4)"),
        ("dunif(x,0,4)", "3", "1/3", Variation, "2^(1/3)/4"),
        ("dexp(x,3)", "2", "0.5", Variation, "3*sqrt(2)"),
        ("ifelse(x<1,1,3) on 0,2", "2", "1/2", Variation, "sqrt(3/4*6/4)"),
        ("dexp(x)", "2", "0.25", VariationInterpolated, "2^(1/4)"),
        ("dnorm(x)", "2", "2", SecondDerivative, "sqrt(3/8/sqrt(pi))"),
        ("max(0,1-x^2)^2", "2", "2", SecondDerivative, "sqrt(45/2)"),
        ("dnorm(x)", "2", "1.5", SecondDerivativeInterpolated, "(3/8)^(1/4)/pi^(1/4)"),
        ("dgamma(x,0.8,1)", "2", "1/8", Gagliardo, "sqrt(2*beta(5/8,0.175)/gamma(5/4)/sin(pi/8))"),
    ] {
        let bound = sharp(target, p, Some(alpha)).expect(target);
        assert_eq!(bound.k2_source, source, "{target} at {alpha}");
        let width = if source == Gagliardo { GAGLIARDO_WIDTH } else { WIDTH };
        assert_encloses(bound.k2, value(expected).midpoint(), width, target);
    }
}

#[test]
fn the_gagliardo_seminorm_matches_the_fourier_formula() {
    // At p = 2 its square is the integral of |f̂(t)|²|t|^(2s), over Γ(1 + 2s)·sin(πs).
    let normal = "gamma(S+1/2)";
    for (target, orders, integral) in [
        (formula("dnorm(x)"), &["0.01", "0.5", "0.85"][..], normal),
        (formula("dnorm(x,1e6+0.1,1e-3)"), &["0.3"], "gamma(S+1/2)*1000^(1+2*S)"),
        (formula("dnorm(x,0,1e30)"), &["0.3"], "gamma(S+1/2)/1e30^(1+2*S)"),
        (formula("dcauchy(x)"), &["0.05", "0.6"], "gamma(1+2*S)/4^S"),
        (formula("dlaplace(x,0.1)"), &["0.5", "0.7"], "beta(S+1/2,3/2-S)"),
        (formula("dexp(x)"), &["0.4"], "beta(S+1/2,1/2-S)"),
        (formula("dgamma(x,0.8,1)"), &["1/32", "0.25"], "beta(S+1/2,0.3-S)"),
        (formula("dgamma(3.7-x,0.6,1)"), &["0.05"], "beta(S+1/2,0.1-S)"),
        (formula("dgamma(x,1.3,1)"), &["0.5", "0.6"], "beta(S+1/2,0.8-S)"),
        (mixture("gaussian", &[[1.0, 5000.0, 1.0], [2.0, 5000.0, 1.0]]), &["0.5"], normal),
        (mixture("cauchy", &[[1.0, 0.3, 1.0]]), &["0.25"], "gamma(1+2*S)/4^S"),
        (mixture("laplace", &[[1.0, 0.3, 1.0]]), &["0.5"], "beta(S+1/2,3/2-S)"),
        (mixture("dexp(x)", &[[1.0, 0.3, 1.0]]), &["0.25"], "beta(S+1/2,1/2-S)"),
    ] {
        for s in orders {
            let expected = format!("sqrt({integral}/gamma(1+2*S)/sin(pi*S))").replace('S', &format!("({s})"));
            assert_seminorm(&target, "2", s, value(&expected).midpoint());
        }
    }
}

#[test]
fn the_gagliardo_seminorm_of_a_uniform_density_is_exact_for_every_p() {
    let halves = mixture("uniform", &[[1.0, 0.35, 0.25], [1.0, 0.85, 0.25]]);
    for target in [formula("dunif(x)"), formula("1 on 0.1,1.1"), halves] {
        for (p, s) in [("2", "0.25"), ("1.1", "0.6"), ("7", "0.02")] {
            let expected = format!("(4/({s}*{p})/(1-{s}*{p}))^(1/{p})");
            assert_seminorm(&target, p, s, value(&expected).midpoint());
        }
    }
    assert_seminorm(&formula("dunif(x)"), "2", "0.49", (4.0_f64 / 0.98 / 0.02).sqrt());
}

#[test]
fn the_gagliardo_seminorm_matches_nested_quadrature() {
    // From SciPy, as 2∫ω(h)^p h^(−1−sp) dh in the variables ln x and ln h.
    for (target, p, s, expected) in [
        ("dnorm(x)", "1.5", "0.5", 2.020459),
        ("dnorm(x)", "3", "0.5", 0.5348778),
        ("dnorm(x)", "10", "0.3", 0.3215895),
        ("dexp(x)", "1.25", "0.6", 8.082026),
        ("dchisq(x,1)", "1.5", "1/8", 17.69970),
        ("dweibull(x,0.75)", "3", "1/32", 4.121148),
        ("dbeta(x,0.7,0.9)", "2", "1/8", 6.223073),
        ("dbeta(x,1.3,2)", "2", "0.6", 5.838941),
        ("-log(x) on 0,1", "3", "1/4", 16.09443),
    ] {
        assert_seminorm(&formula(target), p, s, expected);
    }
    assert_seminorm(&mixture("gaussian", &[[0.3, 0.0, 1.0], [0.7, 2.0, 0.1]]), "2", "0.5", 6.989838);
}

#[test]
fn an_infinite_seminorm_gets_no_bound_and_a_barely_finite_one_a_true_one() {
    for (target, p, alpha, words) in [
        ("dgamma(x,0.8,1)", "2", "0.3", "too singular just above x = 0"),
        ("dgamma(x,0.8,1)", "2", "0.4", "too singular just above x = 0"),
        ("dgamma(x,0.8,1)", "2", "0.5", "may be unbounded just above x = 0"),
        ("dbeta(x,2,1.3)", "2", "0.8", "too singular just below x = 1"),
        ("-log(x) on 0,1", "3", "1/3", "smaller α"),
        ("dexp(x)", "2", "0.51", "jumps near x = 0"),
    ] {
        assert_missing(sharp(target, p, Some(alpha)), words, target);
    }
    let problem = Problem::new("dgamma(x,0.8,1)", "gaussian", "2");
    let barely = problem.theorem().gagliardo_seminorm(value("0.299")).unwrap();
    assert!(barely.shortfall.unwrap().contains("x = 0"));
    let expected = value("sqrt(beta(0.799,0.001)/gamma(1.598)/sin(0.299*pi))").midpoint();
    assert_encloses(barely.enclosure, expected, 0.5, "s = 0.299");
}

#[test]
fn the_gagliardo_seminorm_wins_only_where_it_is_less() {
    let smooth = sharp("dgamma(x,2,1)", "2", Some("0.6")).unwrap();
    assert_eq!(smooth.k2_source, K2Source::DerivativeInterpolated);
    // Here the derivative's norm is finite, but only just.
    let steep = sharp("dgamma(x,1.50001,1)", "2", Some("0.6")).unwrap();
    assert_eq!(steep.k2_source, K2Source::Gagliardo);
    let expected = value("sqrt(2*beta(1.1,0.40001)/gamma(2.2)/sin(0.6*pi))").midpoint();
    assert_encloses(steep.k2, expected, GAGLIARDO_WIDTH, "a steep start");
}

#[test]
fn unbounded_targets_get_the_best_of_the_last_resorts() {
    for (target, p, alpha) in [
        ("dgamma(x,0.8,1)", "2", "1/4"),
        ("-log(x) on 0,1", "2", "3/8"),
        ("dweibull(x,0.75)", "2", "3/16"),
        ("dgamma(x,0.8,1)", "4", "1/32"),
    ] {
        let (chosen, given) = (sharp(target, p, None).unwrap(), sharp(target, p, Some(alpha)).unwrap());
        assert_eq!((chosen.alpha_text.as_str(), chosen.k2_source), (alpha, K2Source::Gagliardo), "{target}");
        assert_eq!((chosen.k2, chosen.bound), (given.k2, given.bound), "{target}");
    }
    assert_missing(sharp("dchisq(x,1)", "2", None), "not in L^2", "a strong pole");
    assert_missing(sharp("dchisq(x,1)", "1.95", None), "no α down to 1/32", "a pole barely in L^p");
}

#[test]
fn the_engines_agree() {
    for (target, kernel, source) in [
        ("-log(x) on 0,1", "gaussian", K2Source::Gagliardo),
        ("dlaplace(x)", "cauchy", K2Source::DerivativeInterpolated),
    ] {
        let [fast, inari] = [Engine::Fast, Engine::Inari]
            .map(|engine| Problem::on(engine, &formula(target), kernel, "2").sharp(Some("1/4")).unwrap());
        assert_eq!([fast.k2_source, inari.k2_source], [source; 2]);
        assert!((fast.k2 - inari.k2).contains(0.0) && (fast.bound - inari.bound).contains(0.0), "{target}");
        assert!(inari.k2.hi() <= (1.0 + GAGLIARDO_WIDTH) * inari.k2.lo(), "{target}");
    }
}

/// The L^p norm of Σ weight·f(· + shift) on [−60, 60], by a midpoint rule that is graded towards the
/// shifted copies of −1, 0 and 1.
fn norm_of_differences(f: &Formula, terms: &[(f64, f64)], p: f64) -> f64 {
    const STEPS: i32 = 200;
    let mut breaks = vec![-60.0, 60.0];
    breaks.extend(terms.iter().flat_map(|(_, shift)| [-1.0, 0.0, 1.0].map(|point| point - shift)));
    breaks.sort_by(f64::total_cmp);
    let mut sum = 0.0;
    for (end, other) in breaks.windows(2).flat_map(|ends| [(ends[0], ends[1]), (ends[1], ends[0])]) {
        for step in 0..STEPS {
            let (u, half) = ((f64::from(step) + 0.5) / f64::from(STEPS), (other - end) / 2.0);
            let x = end + half * u.powi(4);
            let difference: f64 = terms.iter().map(|(weight, shift)| weight * f.at(&[x + shift])).sum();
            sum += difference.abs().powf(p) * 4.0 * u.powi(3) * half.abs() / f64::from(STEPS);
        }
    }
    sum.powf(p.recip())
}

#[test]
fn k2_bounds_the_modulus_and_is_not_far_above_it() {
    // The last entry is how close the modulus must come to its bound somewhere on the grid.
    for (target, p, alpha, closeness) in [
        ("dnorm(x)", "3", "1", 0.99),
        ("dlaplace(x)", "1.5", "1", 0.99),
        ("dlogis(x)", "2", "0.6", 0.6),
        ("dunif(x)", "3", "1/3", 0.99),
        ("dexp(x)", "2", "1/2", 0.7),
        ("dexp(x)", "1.5", "0.3", 0.6),
        ("dgamma(x,0.8,1)", "2", "0.2", 0.15),
        ("dbeta(x,1.3,2)", "3", "0.5", 0.25),
        ("dnorm(x)", "1.5", "2", 0.99),
        ("15/16*max(0,1-x^2)^2", "3", "2", 0.99),
        ("dlogis(x)", "2", "1.4", 0.5),
    ] {
        let (bound, f) = (sharp(target, p, Some(alpha)).unwrap(), target.parse().unwrap());
        let share = |octave: i32| {
            let (y, alpha) = (1.1 * 2.0_f64.powi(octave), bound.alpha.midpoint());
            let terms: &[_] =
                if alpha > 1.0 { &[(1.0, y), (1.0, -y), (-2.0, 0.0)] } else { &[(1.0, y), (-1.0, 0.0)] };
            norm_of_differences(&f, terms, p.parse().unwrap()) / (bound.k2.hi() * y.powf(alpha))
        };
        let greatest = (-10..4).map(share).fold(0.0, f64::max);
        assert!(closeness <= greatest && greatest <= 1.001, "{target} at {alpha}: {greatest}");
    }
}

#[test]
fn a_jump_never_gets_order_one() {
    let formulas = [
        "dunif(x)",
        "dexp(x)",
        "dnorm(x) on -inf,8",
        "dnorm(x) on -30,inf",
        "dnorm(x)*(x>0.1)",
        "dnorm(x)*ifelse(x<0.3,1,1+1e-12)",
        "dnorm(x)*ifelse(x<0.3,1,1+1e-30)",
        "dnorm(x)*ifelse(abs(x-1)<1e-20,2,1)",
        "dnorm(x)*ifelse(x<1e6,1,2)",
        "dnorm(x)*ifelse(exp(x)+x<2,1,2)",
        "dnorm(x)*ifelse(x^5+x<2,1,2)",
        "dnorm(x)*ifelse(sin(x)<0.5,1,2)",
        "dnorm(x)*(2+abs(x)/x)",
        "dnorm(x)*(2+sqrt((x-0.7)^2)/(x-0.7))",
        "dnorm(x)*(2+atan(1/x))",
        "dnorm(x)*(2+erf(1/(x-1)))",
        "dnorm(x)/(1+exp(1/x))",
        "dnorm(x)*max(1,2*(x>1))",
        "dnorm(x)*exp(min(0,ifelse(x<1,-1,1)))",
    ];
    let mixtures =
        [mixture("uniform", &[[1.0, 0.0, 1.0], [1.0, 0.5, 2.0]]), mixture("dexp(x)", &[[1.0, 0.3, 1.0]])];
    let names = formulas.iter().chain(&["a mixture"; 2]);
    for (target, name) in formulas.map(formula).iter().chain(&mixtures).zip(names) {
        let problem = Problem::on(Engine::Fast, target, "gaussian", "2");
        for alpha in ["0.51", "1", "1.5", "2"] {
            assert!(problem.sharp(Some(alpha)).is_err(), "{name} at {alpha}");
        }
        assert!(!problem.sharp(None).is_ok_and(|bound| bound.alpha.hi() > 0.5), "{name}");
    }
    assert_missing(sharp("dexp(x)", "2", Some("1")), "has a jump", "dexp");
}

#[test]
fn a_kink_gets_order_one_and_no_more() {
    let formulas = [
        "dlaplace(x)",
        "dlaplace(x,0.1,3)",
        "max(0,1-abs(x))",
        "ifelse(x<1,x,2-x) on 0,2",
        "dgamma(x,2,1)",
        "1-x^2 on -1,1",
        "exp(-sqrt(x^2))",
        "dnorm(x)*(1+1e-20*abs(x-1))",
        "dnorm(x)*(1+abs(exp(x)+x-2))",
    ];
    let mixtures =
        ["laplace", "triangular", "epanechnikov"].map(|kernel| mixture(kernel, &[[1.0, 0.3, 1.0]]));
    let names = formulas.iter().chain(&["a mixture"; 3]);
    for (target, name) in formulas.map(formula).iter().chain(&mixtures).zip(names) {
        let problem = Problem::on(Engine::Fast, target, "gaussian", "2");
        assert!(problem.sharp(Some("1")).is_ok(), "{name}");
        assert!(problem.sharp(Some("1.01")).is_err() && problem.sharp(Some("2")).is_err(), "{name}");
        assert!(problem.sharp(None).unwrap().alpha.hi() <= 1.0, "{name}");
    }
    assert_missing(sharp("dlaplace(x)", "2", Some("2")), "has a kink", "dlaplace");
}

#[test]
fn the_kernel_limits_the_order() {
    for kernel in ["dexp(x)", "dgumbel(x)", "dnorm(x,1e-20)", "dnorm(x)*pnorm(x)"] {
        let problem = Problem::new("dnorm(x)", kernel, "2");
        assert_missing(problem.sharp(Some("1.5")), "even", kernel);
        assert!(problem.sharp(None).unwrap().alpha.hi() <= 1.0, "{kernel}");
    }
    assert_eq!(Problem::new("dnorm(x)", "1/cosh(x)", "2").sharp(None).unwrap().alpha_text, "2");

    let cauchy = Problem::new("dnorm(x)", "cauchy", "2");
    for alpha in ["1", "1.5", "2"] {
        assert_missing(cauchy.sharp(Some(alpha)), "diverges", alpha);
    }
    assert_encloses(cauchy.sharp(Some("0.9")).unwrap().k1, value("1/cos(0.45*pi)").midpoint(), WIDTH, "K1");
    assert_eq!(cauchy.sharp(None).unwrap().alpha_text, "1/2");
    assert!(Problem::new("dnorm(x)", "dt(x,0.3)", "2").sharp(None).unwrap().alpha.hi() < 0.3);
}

#[test]
fn hypotheses_out_of_range_are_named() {
    for p in ["1", "inf"] {
        assert_missing(sharp("dnorm(x)", p, None), "1 < p < inf", p);
    }
    for (alpha, words) in [("0", "positive"), ("-1", "positive"), ("2.1", "at most 2"), ("x", "constant")] {
        assert_missing(sharp("dnorm(x)", "2", Some(alpha)), words, alpha);
    }
    assert_missing(
        Problem::new("dnorm(x)", "dchisq(x,1)", "2").sharp(None),
        "kernel is not in L^2",
        "a pole",
    );
    let problem = Problem::new("dnorm(x)", "gaussian", "2");
    assert_missing(problem.theorem().bound(Variant::Sharp, 0, None), "at least one", "m = 0");
    let paper = problem.theorem().bound(Variant::Paper, 64, Some(&"2".parse().unwrap())).unwrap();
    assert_eq!(paper.alpha, value("1"));
}

#[test]
fn the_sharp_terms_match_their_definitions() {
    for (p, alpha, sampling, smoothing) in [
        ("2", "2", "(4*pi)^(-1/4)*3^(1/2)/8", "sqrt(3/8/sqrt(pi))/2/9"),
        ("2", "1", "(4*pi)^(-1/4)*3^(1/2)/8", "sqrt(2/pi)*sqrt(1/4/sqrt(pi))/3"),
        ("3", "1", "2^(1/3)*sqrt(2)*(2*pi)^(-1/3)*3^(-1/6)*3^(2/3)/8", "sqrt(2/pi)*0.3044499402214833/3"),
        ("1.5", "1", "2^(2/3)*2^(1/3)*(2*pi)^(-1/6)*1.5^(-1/3)*3^(1/3)/4", "sqrt(2/pi)*0.4748681794343709/3"),
    ] {
        let bound = sharp("dnorm(x)", p, Some(alpha)).unwrap();
        assert_encloses(bound.sampling_term(value("3")), value(sampling).midpoint(), WIDTH, p);
        assert_encloses(bound.smoothing_term(value("3")), value(smoothing).midpoint(), WIDTH, p);
    }
}

#[test]
fn the_bound_is_least_at_nu_star() {
    for (target, p, alpha) in [("dnorm(x)", "1.2", "2"), ("dlogis(x)", "2", "1"), ("dexp(x)", "5", "1/5")] {
        let (problem, alpha) = (Problem::new(target, "logistic", p), alpha.parse().unwrap());
        let theorem = problem.theorem();
        for (variant, m) in [(Variant::Paper, 1), (Variant::Sharp, 1), (Variant::Sharp, 100_000)] {
            let bound = theorem.bound(variant, m, Some(&alpha)).unwrap();
            assert!((bound.at(bound.nu) - bound.bound).contains(0.0), "{target}");
            assert_eq!(m == 1, (bound.k - bound.bound).contains(0.0), "{target}");
            for factor in [1e-3, 0.5, 0.99, 1.01, 2.0, 1e3] {
                let elsewhere = bound.at(Enclosure::point(factor * bound.nu.midpoint()));
                assert!(bound.bound.hi() < elsewhere.lo(), "{target} at {factor}");
            }
        }
    }
}
