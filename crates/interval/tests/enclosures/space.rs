//! Masses, distances and constants in more than one dimension.

use mixcert_interval::{Density, Enclosure, Engine, Theorem, Variant, mixture_norm};
use mixcert_model::{Component, Kernel, Mixture, NamedKernel, Number, Spread, Target};

use super::{assert_encloses, density, error, target, value};

const NORMAL: &str = "dnorm(x1)*dnorm(x2)";
const BANANA: &str = "dnorm(x1)*dnorm(x2,x1^2,1)";

/// Each row is a weight, d coordinates, and one scale, d scales or d² covariances.
fn mixture(kernel: &str, d: usize, rows: &[&[f64]]) -> Mixture {
    let component = |row: &&[f64]| {
        let numbers: Vec<Number> = row.iter().map(|value| Number::new(*value).unwrap()).collect();
        let spread = match &numbers[1 + d..] {
            [scale] => Spread::Scale(*scale),
            scales if scales.len() == d => Spread::Axes(scales.into()),
            entries => Spread::Covariance(entries.chunks(d).map(Vec::from).collect()),
        };
        Component { weight: numbers[0], location: numbers[1..=d].into(), spread }
    };
    Mixture::new(kernel.parse().unwrap(), rows.iter().map(component).collect()).unwrap()
}

fn near(value: f64, accuracy: f64) -> Enclosure {
    Enclosure::new(value * (1.0 - accuracy), value * (1.0 + accuracy)).unwrap()
}

#[test]
fn masses_hold_their_closed_forms() {
    let cases = [
        ("exp(-(x1^2+x1*x2+x2^2))", "2*pi/sqrt(3)", 1e-13),
        ("2*dnorm(x1,1e6,1e-3)*dnorm(x2,0.9*(x1-1e6),1e-4)+(dnorm(x1)+dnorm(x1,3))*dnorm(x2)", "4", 1e-9),
        ("exp(-sqrt((x1-0.1)^2+x2^2+(x3+2)^2))", "8*pi", 1e-12),
        ("(1+(x1^2+x2^2)/3)^-2.5", "2*pi", 1e-12),
        ("(x1^2+x2^2)*dnorm(x1)*dnorm(x2)", "2", 1e-12),
        ("exp(-abs(x1)-x2/2)*dt(x3,3)/(1+x4^2) on -inf,inf;0,inf;-inf,inf;0,1", "pi", 1e-12),
        (BANANA, "1", 1e-12),
        ("exp(-(1-x1)^2-5*(x1^2-x2)^2)*dlogis(x3+x2)", "pi/sqrt(5)", 1e-12),
        ("dnorm(x1)*dnorm(x2,x1^2)*x2^2", "4", 1e-6),
        ("dnorm(x1)*dnorm(x2,abs(x1)) on -inf,inf;0,inf", "3/4", 1e-6),
        ("exp(-sqrt(x1^2+4*x2^2))", "pi", 1e-6),
        ("(1+x1^2+x1*x2+x2^2)^-2", "2*pi/sqrt(3)", 1e-6),
        ("x1*exp(-x1-x2*(1+x1))*(1+x1) on 0,inf;0,inf", "1", 1e-6),
        ("x1+x2*x3 on 0.1,0.7;0,pi;0,1", "0.24*pi+0.15*pi^2", 1e-5),
        ("(x1-2)*(x2-2) on 0,1;0,1", "9/4", 1e-6),
        ("1+dnorm(x1,30,1e-2)*dnorm(x2,x1,1e-3) on 0,40;0,50", "2001", 1e-6),
    ];
    for (text, truth, width) in cases {
        assert_encloses(density(text).mass(), value(truth), width, text);
    }
}

#[test]
fn errors_hold_their_closed_forms_on_both_engines() {
    let shifted: &[&[f64]] = &[&[1.0, 0.6, 0.8, 1.0]];
    let far = "dnorm(x1,1e6,1e-3)*dnorm(x2,x1-1e6,1e-3)";
    let cases: [(_, &[&[f64]], _, _, _, _); 11] = [
        (
            "gaussian",
            &[&[0.5, 0.0, -40.0, 1.0]],
            "dnorm(x1+0.875)*dnorm(x2,(x1+0.875)^2)",
            "inf",
            "1/(2*pi)",
            1e-3,
        ),
        ("gaussian", shifted, NORMAL, "2", "sqrt(-expm1(-1/4)/(2*pi))", 1e-6),
        ("gaussian", &[&[1.0, 1e-9, 0.0, 1.0]], NORMAL, "2", "sqrt(-expm1(-2.5e-19)/(2*pi))", 1e-6),
        ("gaussian", shifted, NORMAL, "1", "4*pnorm(1/2)-2", 1e-3),
        ("gaussian", &[&[1.0, 0.0, 0.0, 2.0]], NORMAL, "inf", "3/(8*pi)", 1e-6),
        ("laplace", &[&[3.0, 0.0, 0.0, 1.0]], "exp(-sqrt(x1^2+x2^2))", "3", "2*(2*pi)^(-2/3)*9^(-1/3)", 1e-6),
        (
            "gaussian",
            &[&[1.0, 0.5, 0.5, 1.0, 2.0]],
            "1 on 0,1;0,1",
            "2",
            "sqrt(1+1/(8*pi)-2*(2*pnorm(1/2)-1)*(2*pnorm(1/4)-1))",
            1e-6,
        ),
        ("gaussian", &[&[1.0, 1e6, 0.0, 4e-6, 4e-6, 4e-6, 8e-6]], far, "2", "1e3*sqrt(9/80/pi)", 1e-6),
        ("gaussian", &[&[1.0, 1e6, 0.0, 4e-6, 4e-6, 4e-6, 8e-6]], far, "inf", "3e6/(8*pi)", 1e-3),
        ("epanechnikov", &[&[1.0, 5.0, 5.0, 1.0]], "x1+x2 on 0,1;0,1", "2", "sqrt(4/(3*pi)+7/6)", 1e-3),
        ("gaussian", &[&[1.0, 0.0, -40.0, 1.0]], BANANA, "2", "sqrt(1/(2*pi))", 1e-3),
    ];
    for (index, (kernel, rows, text, p, truth, width)) in cases.into_iter().enumerate() {
        for engine in [Engine::Fast, Engine::Inari].into_iter().take(if p == "1" { 1 } else { 2 }) {
            let error = error(&mixture(kernel, 2, rows), &target(text), p, engine).unwrap();
            assert_encloses(error.enclosure, value(truth), width, &format!("case {index} on {engine:?}"));
        }
    }
}

#[test]
fn cubature_agrees_with_the_closed_form_in_two_and_three_dimensions() {
    let plane = mixture("gaussian", 2, &[&[0.6, 0.1, 0.2, 0.9, 0.3, 0.3, 0.5], &[0.4, -0.3, 0.0, 1.5, 0.7]]);
    let solid = mixture("gaussian", 3, &[&[1.0, 0.1, 0.2, 0.0, 0.9, 0.3, 0.1, 0.3, 0.5, 0.0, 0.1, 0.0, 1.0]]);
    for (mixture, text) in [(plane, "exp(-(x1^2+x1*x2+x2^2))"), (solid, "exp(-x1^2-x2^2-x3^2)")] {
        let closed = error(&mixture, &target(text), "2", Engine::Fast).unwrap().enclosure;
        // A box with no visible loss of mass hides the structure.
        let boxed = target(&format!("{text} on {}", vec!["-9,9"; mixture.dimension()].join(";")));
        assert_encloses(error(&mixture, &boxed, "2", Engine::Fast).unwrap().enclosure, closed, 1e-3, text);
    }
}

#[test]
fn every_radial_kernel_has_mass_one() {
    for named in NamedKernel::ALL {
        let concentric =
            mixture(named.name(), 3, &[&[0.25, 1.0, 2.0, 3.0, 0.5], &[0.75, 1.0, 2.0, 3.0, 2.0]]);
        let kernel = Density::of_kernel_in(concentric.kernel(), 3, Engine::Fast).unwrap();
        let three = "3".parse().unwrap();
        assert!(mixture_norm(&concentric, &kernel, three, 1e-8).unwrap().shortfall.is_none());
        // Away from the target, the L¹ error is the sum of the masses, which cubature must find.
        let apart = mixture(named.name(), 2, &[&[1.0, 1e5, 0.0, 0.5, 2.0]]);
        let error = error(
            &apart,
            &target(NORMAL),
            if named == NamedKernel::Uniform { "inf" } else { "1" },
            Engine::Fast,
        )
        .unwrap();
        assert_encloses(
            error.enclosure,
            if named == NamedKernel::Uniform { value("1/pi") } else { near(2.0, 1e-9) },
            1e-3,
            named.name(),
        );
    }
}

#[test]
fn the_profile_of_hogg_and_lang_has_its_known_errors() {
    // Hogg and Lang (2013), the exponential profile with six components, divided by the total flux.
    let rows: [[f64; 4]; 6] = [
        [0.0006151402464504885, 0.0, 0.0, 0.05072],
        [0.007934890716458615, 0.0, 0.0, 0.13756],
        [0.05320502822768769, 0.0, 0.0, 0.28781],
        [0.21766507466136556, 0.0, 0.0, 0.53195],
        [0.4543233367417072, 0.0, 0.0, 0.91209],
        [0.2648408915483331, 0.0, 0.0, 1.50157],
    ];
    let (theirs, profile) = (
        mixture("gaussian", 2, &rows.each_ref().map(|row| &row[..])),
        target("exp(-1.67834699*sqrt(x1^2+x2^2))"),
    );
    for (p, truth) in [("1", 3.380_410_19e-3), ("2", 4.735_112_7e-4)] {
        assert_encloses(
            error(&theirs, &profile, p, Engine::Fast).unwrap().enclosure,
            near(truth, 2e-8),
            1e-6,
            p,
        );
    }
}

#[test]
fn beyond_cubature_the_answer_is_a_true_bound_with_a_reason() {
    let own = mixture("gaussian", 5, &[&[1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]]);
    let other = Target::Mixture(mixture("gaussian", 5, &[&[1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]]));
    let error = error(&own, &other, "1", Engine::Fast).unwrap();
    assert_encloses(error.enclosure, value("4*pnorm(1/2)-2"), 1.0, "five dimensions");
    assert!(error.enclosure.hi() < 2.01 && error.shortfall.unwrap().contains("cubature stops at 3"));
}

#[test]
fn refusals_name_the_cause() {
    let cases = [
        ("exp(-(x1-x2)^2)", "give a box"),
        ("1/(1+x1^2+x2^2)", "infinite mass"),
        ("x1-x2 on 0,2;0,1", "is negative near"),
        ("sqrt(x1-x2) on 0,1;0,1", "is undefined near"),
        ("dnorm(x1)*dnorm(x3)", "with x for x2, the target has infinite mass"),
        ("x1+x2+x3+x4 on 0,1;0,1;0,1;0,1", "in up to 3"),
        ("x1*x2 on 0,1", "one for each axis"),
    ];
    for (text, cause) in cases {
        let refusal = Density::of_target(&target(text), Engine::Fast).err().unwrap().to_string();
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
    let indefinite = mixture("gaussian", 2, &[&[1.0, 0.0, 0.0, 1.0, 2.0, 2.0, 1.0]]);
    assert!(
        error(&indefinite, &target(NORMAL), "2", Engine::Fast)
            .unwrap_err()
            .to_string()
            .contains("positive definite")
    );
}

#[test]
fn constants_hold_their_known_values() {
    let bound = |text: &str, p: &str, variant, alpha: &str| {
        let target = density(text);
        let kernel = Density::of_kernel_in(&Kernel::GAUSSIAN, target.dimension(), Engine::Fast).unwrap();
        Theorem::new(&target, &kernel, p.parse().unwrap(), 1e-6).bound(
            variant,
            100,
            Some(&alpha.parse().unwrap()),
        )
    };
    // From mpmath: K₁, K₂, ν*_m and the bound.
    let five = "dnorm(x1)*dnorm(x2)*dnorm(x3)*dnorm(x4)*dnorm(x5)";
    let known = [
        (
            NORMAL,
            "2",
            [1.253_314_137_315_5, 0.282_094_791_773_878, 2.043_945_642_880_864, 0.345_951_852_315_362],
        ),
        (
            five,
            "1.5",
            [2.127_692_162_140_974, 0.196_043_443_813_139, 1.470_089_120_137_752, 0.453_980_747_835_211],
        ),
    ];
    for (text, p, truths) in known {
        let bound = bound(text, p, Variant::Paper, "1").unwrap();
        for (enclosure, truth) in [bound.k1, bound.k2, bound.nu, bound.bound].into_iter().zip(truths) {
            assert_encloses(enclosure, near(truth, 1e-12), 1e-6, text);
        }
    }
    let moduli = [
        ("exp(-(x1^2+x1*x2+x2^2))", "2", "1", "sqrt(sqrt(3)/(2*pi))", 1e-6),
        ("dlogis(x1)*dlaplace(x2)", "2", "1", "sqrt(1/120+1/24)", 1e-6),
        (BANANA, "2", "1", "sqrt(1/(2*pi))", 1e-3),
        ("dnorm(x1)*dnorm(x2) on -9,9;-9,9", "2", "1/2", "sqrt(sqrt(pi/2)/(2*pi))", 1e-3),
        ("1 on 0,1;0,2", "3", "1/3", "(3/4)^(1/3)", 1e-6),
        ("x1^2+x2^2<1", "2", "1/2", "sqrt(2/pi)", 1e-6),
        ("x1+x2 on 0,1;0,1", "2", "1/2", "sqrt(2*(4+sqrt(2)))", 1e-3),
        ("dlogis(x1)*dlogis(x2)", "2", "2", "sqrt(2/252+2/900)", 1e-6),
    ];
    for (text, p, alpha, truth, width) in moduli {
        assert_encloses(bound(text, p, Variant::Sharp, alpha).unwrap().k2, value(truth), width, text);
    }
    for (text, alpha) in [
        ("x1+x2 on 0,1;0,1", "1"),
        ("x1^2+x2^2<1", "1"),
        ("max(0,1-x1^2-x2^2)", "2"),
        ("dlaplace(x1)*dnorm(x2)", "2"),
        ("1+(x1<x2) on 0,0.1;1,2", "1/2"),
    ] {
        assert!(bound(text, "2", Variant::Sharp, alpha).is_err(), "{text}");
    }
}
