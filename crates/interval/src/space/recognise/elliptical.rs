//! Seeing that a formula depends on x through one positive definite quadratic form alone.

use mixcert_model::{Builder, Formula, Node, Op};
use rug::Rational;

use super::merged;
use super::quadratic::Quadratic;
use crate::arithmetic::Interval;
use crate::density::known_constant;
use crate::exact::Known;
use crate::program::Program;
use crate::space::term::Term;
use crate::space::tile::Sums;

/// The polynomial xᵀAx + 2bᵀx, as the rows of A, each followed by its entry of b. The first entry is 1.
type Form = Vec<Vec<Rational>>;

/// The form that a polynomial is a multiple of, but for its constant.
fn form_of<R: Sums>(polynomial: &Quadratic<R>, dimension: usize) -> Option<Form> {
    let lead = polynomial.coefficient(&[0, 0]);
    let entry = |i: usize, j: usize| {
        let axes = [i.min(j), i.max(j)];
        let coefficient = polynomial.coefficient(if j == dimension { &axes[..1] } else { &axes });
        Some(coefficient.div(&lead)?.rational()? / if i == j { 1 } else { 2 })
    };
    (0..dimension).map(|i| (0..=dimension).map(|j| entry(i, j)).collect()).collect()
}

/// The rows of A⁻¹, each after its entry of A⁻¹b, if A is positive definite.
fn solved(form: &Form) -> Option<Vec<Vec<Rational>>> {
    let d = form.len();
    let extend = |(i, row): (usize, &Vec<Rational>)| {
        row.iter().cloned().chain((0..d).map(|j| Rational::from(i == j))).collect::<Vec<_>>()
    };
    let mut rows: Vec<_> = form.iter().enumerate().map(extend).collect();
    for axis in 0..d {
        let pivot = Some(rows[axis][axis].clone()).filter(|pivot| *pivot > 0)?;
        let unit: Vec<Rational> = rows[axis].iter().map(|entry| (entry / &pivot).into()).collect();
        for row in &mut rows {
            let factor = row[axis].clone();
            row.iter_mut().zip(&unit).for_each(|(entry, unit)| *entry -= Rational::from(&factor * unit));
        }
        rows[axis] = unit;
    }
    Some(rows.into_iter().map(|mut row| row.split_off(d)).collect())
}

fn known<R: Sums>(value: Rational) -> Option<Known<R>> {
    let mut builder = Builder::new("");
    let literal = builder.literal(value);
    known_constant(&builder.finish(literal)).ok()
}

/// A term of weight 1 and a function F, such that the formula is F of the term's whitened distance.
pub fn elliptical<R: Sums>(formula: &Formula, dimension: usize) -> Option<(Term<R>, Formula)> {
    let program = Program::<R>::in_space(merged(formula)?);
    let polynomials = Quadratic::of_each(&program, &vec![Known::ZERO; dimension]);

    // The formula sees x only through the polynomials that other instructions read.
    let others = program.formula.ops().iter().zip(&polynomials).filter(|(_, own)| own.is_none());
    let read = others.flat_map(|(op, _)| op.operands()).chain([program.formula.root()]);
    let varying = |node: Node| polynomials[node].as_ref().filter(|polynomial| !polynomial.is_constant());
    let read: Vec<Node> = read.filter(|node| varying(*node).is_some()).collect();
    let mut forms = read.iter().map(|node| form_of(varying(*node)?, dimension));
    let form = forms.next()??;
    let rows = solved(&form).filter(|_| forms.all(|other| other.as_ref() == Some(&form)))?;
    let centre: Vec<Rational> = rows.iter().map(|row| -row[0].clone()).collect();
    let least: Rational = form.iter().zip(&centre).map(|(row, c)| Rational::from(&row[dimension] * c)).sum();

    // On the ray along the first axis, x is the whitened distance. Written in that, a polynomial loses no digits.
    let in_distance = |builder: &mut Builder, node: Node| {
        let polynomial = varying(node).filter(|_| read.contains(&node))?;
        let [lead, constant] = [&[0, 0][..], &[]].map(|axes| polynomial.coefficient(axes).rational());
        let constant = builder.literal(constant? + &least * lead.clone()?);
        let (lead, distance) = (builder.literal(lead?), builder.push(Op::Variable(0)));
        let square = builder.push(Op::Powi(distance, 2));
        let varying = builder.push(Op::Mul(lead, square));
        Some(builder.push(Op::Add(varying, constant)))
    };
    let mut builder = Builder::new(formula.text());
    let on_ray = builder.include_with(&program.formula, |builder, node, op| {
        in_distance(builder, node).unwrap_or_else(|| match op {
            Op::Variable(axis) => {
                let (start, distance) =
                    (builder.literal(centre[axis].clone()), builder.push(Op::Variable(0)));
                if axis == 0 { builder.push(Op::Add(start, distance)) } else { start }
            }
            op => builder.push(op),
        })
    });

    let is_isotropic = (0..dimension).all(|i| form[i][i] == 1);
    let entry =
        |i: usize, j: usize| known(rows[i][1 + j].clone()).map_or(Interval::ENTIRE, |entry| entry.value);
    let centre = centre.iter().cloned().map(known).collect::<Option<_>>()?;
    Some((Term::new(Interval::ONE, centre, is_isotropic, entry)?, builder.finish(on_ray)))
}
