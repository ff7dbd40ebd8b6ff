//! Targets in plain doubles.

use std::f64::consts::PI;

use mixcert::{Mixture, Target};

#[test]
fn every_kind_of_target_is_divided_by_its_mass() {
    let formula = |text: &str| text.parse::<Target>().unwrap();
    let file = |text: &str| Target::from(Mixture::parse(text, None).unwrap());
    let cases = [
        (formula("5/(1+(x-1e6)^2)"), &[1e6 + 1.0][..], 0.5 / PI),
        (file("weight,location,scale,kernel\n3,1,2,laplace"), &[1.0], 0.25),
        (file("weight,location1,location2,scale\n3,1,2,2"), &[1.0, 2.0], 0.125 / PI),
        (formula("exp(-(x1-3)^2-x2^2)"), &[3.0, 0.0], 1.0 / PI),
        (formula("exp(-sqrt((x1-3)^2+x2^2))"), &[3.0, 1.0], 0.5 / PI / 1f64.exp()),
        (formula("exp(-abs(x1-3))/(1+x2^2)"), &[3.0, 1.0], 0.25 / PI),
        (formula("x1+x2").on("1,2").unwrap().on("0,1").unwrap(), &[1.5, 0.25], 0.875),
    ];
    for (target, point, value) in cases {
        let density = target.density().unwrap();
        assert!((density.pdf(point)[0] / value - 1.0).abs() < 1e-6, "{target}");
        assert!(density.pdf(&vec![f64::NAN; point.len()])[0].is_nan(), "{target}");
        let heights = density.pdf(&density.outline(200));
        assert!(heights.iter().filter(|height| **height > 0.05 * value).count() > 120, "{target}");
    }
}
