//! Narrow and far peaks, singular points, heavy tails, cancellation, and what is refused.

use mixcert_model::Target;
use mixcert_reference::{Density, ReferenceError};
use rug::ops::Pow;

use crate::{assert_close, assert_digits, big, density, kernel, mixture, p, pi, target};

const BITS: u32 = 48;

/// The expected values are from mpmath at 30 digits.
#[test]
fn distances() {
    let unit: &[_] = &[[1.0, 0.0, 1.0]];
    let wide: &[_] = &[[0.6, 0.1, 0.9], [0.4, -0.3, 2.5]];
    let three: &[_] = &[[0.3, 0.2, 0.15], [0.45, 0.55, 0.2], [0.25, 0.85, 0.1]];
    let spike = "0.999*dnorm(x)+0.001*dnorm(x,3.7,1e-6)";
    for (rows, name, formula, support, exponent, expected) in [
        (unit, "gaussian", "dnorm(x,800,1)", "", "2", 0.7511255444649),
        (unit, "gaussian", spike, "", "1", 0.001999999988819),
        (unit, "gaussian", spike, "", "2", 0.5311262307767),
        (&[[1.0, 1000000.5, 1.0]], "gaussian", "dnorm(x,1000000,1)", "", "1", 0.3948253027317),
        (wide, "gaussian", "dcauchy(x)", "", "1.1", 0.1711611347568),
        (wide, "gaussian", "(1+abs(x))^(-1.5)", "", "1", 0.8173282878596),
        (wide, "gaussian", "exp(-(x-3)^2)", "", "7.5", 0.505776997168),
        (wide, "gaussian", "exp(-x)*exp(-exp(-x))", "", "1.5", 0.1547178534301),
        (wide, "gaussian", "exp(-x)/(1+exp(-x))^2", "", "1", 0.2269965480308),
        (wide, "gaussian", "exp(-log(x)^2/2)/x", "0,inf", "1", 1.030170299153),
        (wide, "gaussian", "exp(-x^4+3*x^2)", "", "3", 0.4288949398648),
        (wide, "gaussian", "exp(-sqrt(abs(x)))", "", "1", 0.8030092583677),
        (wide, "gaussian", "exp(-x^2/2)*(1+sin(5*x)^2)", "", "1", 0.3726104165234),
        (wide, "gaussian", "2*dnorm(x)*pnorm(4*x)", "", "2", 0.4363303343166),
        (wide, "laplace", "dt(x,3)", "", "1.5", 0.1041505725338),
        (wide, "exp(-abs(x))", "dt(x,3)", "", "1.5", 0.1041505725338),
        (three, "gaussian", "x/sqrt(1-x)", "0,1", "1", 0.8567300242462),
        (three, "epanechnikov", "dunif(x,0,1)", "", "1.5", 0.5506626276026),
        (three, "epanechnikov", "dunif(x,0,1)", "", "inf", 1.0),
    ] {
        let f0 = Density::of_target(&target(formula, support), BITS).unwrap();
        let f_m = kernel(name, BITS).mixture(&mixture(name, rows)).unwrap();
        assert_close(&f_m.minus(&f0).norm(p(exponent)), expected, 1e-11);
    }
}

#[test]
fn masses() {
    let bessel_series =
        |z: f64| (0..800).map(move |k| (big(z) / 2u32).pow(2 * k) / big(f64::from(k + 1)).gamma().square());
    let bessel = |z| bessel_series(z).fold(big(0.0), |sum, term| sum + term);
    for (formula, support, exact) in [
        ("dnorm(x)+dnorm(x,-12345.678,1e-9)", "", big(2.0)),
        ("exp(-1e12*(x^2-7.4*x+13.69))", "", pi().sqrt() / 1e6),
        ("dnorm(x,0,1e-100)+dcauchy(x,0,1e30)", "", big(2.0)),
        ("exp(-x)/(1+exp(-x))^2+dcauchy(x,0,1e9)", "", big(2.0)),
        ("dnorm(x)*ifelse(abs(x)<4,1,3)*ifelse(x<1e100,1,2)", "", (big(8.0).sqrt()).erfc() * 2u32 + 1u32),
        ("x^1000*exp(-x)", "0,inf", big(1001.0).gamma()),
        ("exp(-5000-x^2)", "", big(-5000.0).exp() * pi().sqrt()),
        ("(1-(x+1)^2)^(-0.5)", "-2,0", pi()),
        ("abs(x-0.1)^(-0.875)", "-0.9,1.1", big(16.0)),
        ("(x^2-2*x+1)^(-1/4)", "0,2", big(4.0)),
        ("1/sqrt(pi-x)", "0,pi", pi().sqrt() * 2u32),
        ("-log(x/3)", "0,3", big(3.0)),
        ("-log1p(-x)", "0,1", big(1.0)),
        ("(1+abs(x))^(-65/64)", "", big(128.0)),
        ("x^3/(exp(x)-1)", "0,inf", pi().pow(4u32) / 15u32),
        ("1-tanh(x)^2", "", big(2.0)),
        ("max(0,(x-100)*(100.125-x))", "", big(0.125).pow(3u32) / 6u32),
        ("abs(sin(x))*exp(-x)", "0,inf", (pi() / 2u32).coth() / 2u32),
        ("exp(1000*cos(x-1))", "-2*pi,4*pi", bessel(1000.0) * pi() * 6u32),
    ] {
        let found =
            Density::of_target(&target(formula, support), BITS).unwrap_or_else(|error| panic!("{error}"));
        println!("{formula}");
        assert_digits(found.mass(), exact, 13);
    }
}

#[test]
fn a_mixture_target_is_its_formula() {
    let rows = [[3.0, -1.0, 0.5], [1.0, 40.0, 1e-7]];
    let from_rows = Density::of_target(&Target::Mixture(mixture("laplace", &rows)), BITS).unwrap();
    let from_text = density("3*dlaplace(x,-1,0.5)+dlaplace(x,40,1e-7)", BITS);
    assert_digits(from_rows.mass(), big(4.0), 15);
    assert_close(&from_rows.integral(), 1.0, 1e-14);
    assert_close(&from_rows.norm(p("3")), from_text.norm(p("3")).to_f64(), 1e-13);
    let difference = from_rows.minus(&from_text).norm(p("1"));
    assert!(difference.to_f64() + difference.error() < 1e-14, "{difference}");
}

/// The difference is below zero only on (0.299, 0.301), which no early node falls in.
#[test]
fn a_close_pair_of_roots_is_found() {
    let on_unit_interval = |formula| Density::of_target(&target(formula, "0,1"), 64).unwrap();
    let parabola = on_unit_interval("1+x^2-0.6*x+0.089999");
    let (mass, level) = (parabola.mass().to_f64(), 1.0 / parabola.mass().to_f64());
    let flat = kernel("uniform", 64).mixture(&mixture("uniform", &[[level, 0.5, 0.5]])).unwrap();
    assert_close(&parabola.minus(&flat).norm(p("1")), (mass - 1.0 + 8e-9 / 3.0) / mass, 1e-13);
}

#[test]
fn what_does_not_converge_claims_no_digits() {
    assert_eq!(density("dgamma(x,0.5)", BITS).norm(p("2")).digits(), 0);
    assert_eq!(density("dgamma(x-3,0.4)", BITS).norm(p("2")).digits(), 0);
    assert_eq!(density("dgamma(x,0.9)", BITS).norm(p("inf")).digits(), 0);
    assert_eq!(Density::of_target(&target("-log(x)", "0,1"), BITS).unwrap().norm(p("inf")).digits(), 0);
    assert_digits(density("(sin(x)/x)^2", BITS).mass(), pi(), 3);
}

#[test]
fn refusals() {
    let refusal = |formula, bits| Density::of_target(&target(formula, ""), bits).err().unwrap();
    assert_eq!(refusal("dnorm(x)", 8), ReferenceError::Bits(8));
    assert_eq!(refusal("dnorm(x1)*dnorm(x2)", BITS), ReferenceError::Dimension(2));
    for (formula, fault) in [
        ("(x+1)*dnorm(x)", "negative at x = -"),
        ("sqrt(x)*dnorm(x)", "undefined at x = -"),
        ("1/(1+abs(x))", "does not converge"),
        ("exp(x)", "does not converge"),
        ("0*x", "mass is zero"),
    ] {
        let message = refusal(formula, BITS).to_string();
        assert!(message.contains(fault), "{message}");
    }
}
