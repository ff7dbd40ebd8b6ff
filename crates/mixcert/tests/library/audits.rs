//! What `audit` finds.

use std::f64::consts::PI;

use mixcert::{Outcome, Report, audit};

use crate::problem;

#[test]
fn the_steps_of_a_gaussian_match_their_closed_forms() {
    let audit = audit(&problem("dnorm(x)", "2"), 2, 64, &|_| {}).unwrap();
    assert_eq!(audit.outcome(), Outcome::Done);
    let step = |name| audit.steps.iter().find(|step| step.name == name).unwrap();
    // ⟨N(0, a), N(0, b)⟩ depends only on a + b.
    let inner = |variance: f64| (2.0 * PI * variance).sqrt().recip();
    let kernel = audit.nu_used.powi(-2);
    let smoothing = (inner(2.0) - 2.0 * inner(2.0 + kernel) + inner(2.0 + 2.0 * kernel)).sqrt();
    for (side, exact) in [
        (&step("Part 2, Young").left, inner(2.0 + 2.0 * kernel).sqrt()),
        (&step("Part 2, Young").right, inner(2.0 * kernel).sqrt()),
        (&step("Part 3, Jensen").left, smoothing),
        (&step("Condition (2)").left, (2.0 * inner(2.0) * (1.0 - (-kernel / 4.0).exp())).sqrt()),
        (&step("Condition (2)").right, (inner(2.0) * kernel / 2.0).sqrt()),
        (&step("Theorem 1").right, 1.725_260_381_155_654 / 2f64.cbrt()),
    ] {
        let allowed = 10f64.powi(1 - side.digits as i32).max(1e-13);
        assert!(side.digits >= 3 && (side.value / exact - 1.0).abs() < allowed, "{side:?} for {exact}");
    }
    assert!((step("Lemma 7, constant").slack - 3.0 * step("Part 2, radius").slack / 2.0).abs() < 1e-3);
}
