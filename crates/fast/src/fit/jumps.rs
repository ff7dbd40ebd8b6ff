//! The terms that a kernel's jumps add to the gradient and the curvature.
//!
//! Moving a jump changes the residual by a delta function, which no column of values can hold. The gradient
//! takes the exact difference of the integrand across the jump. The curvature sees the delta spread over
//! the nearer halves of the two steps beside it, which gives Newton's matrix when the steps are short.

use std::ops::Range;

use nalgebra::Vector3;

use super::envelope::Envelope;
use super::jacobian::Strip;
use super::landmarks::Jump;
use super::mesh::Mesh;
use super::problem::{Part, Problem};

/// A jump of the mixture.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub part: usize,
    at: f64,
    rise: f64,
    /// The derivatives of `at` in the part's coordinates.
    motion: Vector3<f64>,
    /// The nodes over which it is spread.
    spread: Range<usize>,
}

/// Every jump of the mixture on the mesh, from left to right.
pub(super) fn edges(problem: &Problem, mesh: &Mesh, parts: &[Part]) -> Vec<Edge> {
    let basis = &problem.basis;
    let mut edges = Vec::new();
    for jump in &basis.jumps {
        for (index, part) in parts.iter().enumerate() {
            for (image, side) in part.images().zip([1.0, -1.0]) {
                let (at, rise) =
                    (basis.place(&image, jump.at), jump.rise * image.weight / basis.scale(&image));
                let motion =
                    Vector3::new(0.0, side * part.width, basis.lever.mul_add(part.width, at - image.centre));
                edges.push(Edge { part: index, at, rise, motion, spread: 0..0 });
            }
        }
    }
    edges.retain(|edge| !problem.options.symmetric || edge.at > 0.0);
    edges.sort_by(|a, b| a.at.total_cmp(&b.at));
    let places: Vec<f64> = edges.iter().map(|edge| edge.at).collect();
    let mut slopes = places.clone();
    problem.target.shape.slopes(&mut slopes);
    for (index, edge) in edges.iter_mut().enumerate() {
        let width = parts[edge.part].width;
        // A low step on a steep slope is out of place long before it reaches its neighbours.
        let next = mesh.nodes.partition_point(|&node| node < edge.at);
        let longest = 1.0 * (edge.rise / slopes[index]).abs();
        let half_step = |neighbour: Option<&f64>| {
            neighbour
                .map_or(width, |at| (at - edge.at).abs())
                .clamp(width / places.len() as f64, width)
                .min(longest)
                / 2.0
        };
        let ends = [
            edge.at - half_step(places.get(index.wrapping_sub(1))),
            edge.at + half_step(places.get(index + 1)),
        ];
        let [start, end] = ends.map(|end| mesh.nodes.partition_point(|&node| node < end));
        edge.spread = start.min(next.saturating_sub(2))..end.max(next + 2).min(mesh.nodes.len());
    }
    edges
}

/// Moves each edge that has come close to a like jump of the target onto it, and keeps the part's far edge.
pub(super) fn snap(problem: &Problem, parts: &mut [Part]) {
    let Problem { basis, target_jumps, constraints, .. } = problem;
    for part in parts {
        for jump in &basis.jumps {
            let at = basis.place(part, jump.at);
            let near = target_jumps.partition_point(|other| other.at < at - 3e-3 * part.width);
            let is_met = |other: &&Jump| other.at < at + 3e-3 * part.width && other.rise * jump.rise > 0.0;
            let Some(met) = target_jumps.get(near).filter(is_met) else { continue };
            let far = basis
                .jumps
                .iter()
                .map(|other| basis.place(part, other.at))
                .max_by(|a, b| (a - at).abs().total_cmp(&(b - at).abs()));
            if let Some(far) = far.filter(|&far| far != at && !constraints.is_widest(part)) {
                part.width *= (met.at - far) / (at - far);
            }
            part.centre += met.at - basis.place(part, jump.at);
        }
    }
}

/// The whole vectors of nodes over which a part's edges are spread.
pub(super) fn spread_of(edges: &[Edge], part: usize) -> Option<Range<usize>> {
    let spreads = edges.iter().filter(|edge| edge.part == part);
    let spreads = spreads.map(|edge| edge.spread.start / 4 * 4..edge.spread.end.next_multiple_of(4));
    spreads.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// The residual on a mesh, with what is needed to differentiate its norm.
pub(super) struct Scene<'a> {
    pub problem: &'a Problem,
    pub mesh: &'a Mesh,
    pub residual: &'a [f64],
    pub roots: &'a [f64],
    pub p: f64,
    pub norm: f64,
}

impl Scene<'_> {
    /// The relative change of the norm per unit of length on which the residual is `value`.
    fn density(&self, value: f64) -> f64 {
        let halves = if self.problem.options.symmetric { 2.0 } else { 1.0 };
        halves * (value / self.norm).abs().powf(self.p).min(1e100) / self.p
    }

    /// The residual just left of an edge, and just right of it as if no other edge were there.
    fn sides(&self, edge: &Edge) -> [[f64; 2]; 2] {
        let index = self.mesh.nodes.partition_point(|&node| node < edge.at);
        let [left, right] =
            [index.wrapping_sub(1), index].map(|index| self.residual.get(index).map_or(0.0, |r| *r));
        [[left, left + edge.rise], [right - edge.rise, right]]
    }

    /// Adds an edge's exact gradient, and then its spread column to the strip.
    pub fn add_edge(&self, edge: &Edge, gradient: &mut Vector3<f64>, strip: &mut Strip) {
        // The two differ only where jumps coincide. Then the edge stays unless one way is downhill.
        let [leftwards, rightwards] =
            self.sides(edge).map(|[left, right]| self.density(left) - self.density(right));
        *gradient +=
            edge.motion * if leftwards * rightwards > 0.0 { leftwards.midpoint(rightwards) } else { 0.0 };
        let length: f64 = self.mesh.weights[edge.spread.clone()].iter().sum();
        let halves = if self.problem.options.symmetric { 2.0 } else { 1.0 };
        for node in edge.spread.clone().filter(|_| length > 0.0) {
            for column in 1..3 {
                strip.rows[node / 4 - strip.start][column].as_mut_array()[node % 4] -=
                    self.roots[node] * edge.rise * edge.motion[column] * halves / length;
            }
        }
    }

    /// Ties each edge to a nearby jump that it would cancel, of the target or of another part.
    ///
    /// The norm has a corner where two such jumps meet. The parabola that touches the corner's two sides
    /// draws the edge into it, and then holds it there while everything else goes on moving.
    pub fn add_ties(&self, edges: &[Edge], matrix: &mut Envelope) {
        let stiffness = |edge: &Edge, other_at: f64, other_rise: f64| {
            let [[left, right], _] = self.sides(edge);
            let beyond = if other_at > edge.at { other_rise } else { -other_rise };
            let slope = |shift: f64| self.density(left + shift) - self.density(right + shift);
            let corner = (slope(beyond) - slope(0.0)).abs();
            let gap = (other_at - edge.at).abs().max(1e-7 * edge.motion.amax());
            0.25 * corner / gap
        };
        let targets = &self.problem.target_jumps;
        for (index, edge) in edges.iter().enumerate() {
            let next = targets.partition_point(|jump| jump.at < edge.at);
            let own = edge.motion * edge.motion.transpose();
            for jump in targets[next.saturating_sub(1)..].iter().take(2) {
                if jump.rise * edge.rise > 0.0 && (jump.at - edge.at).abs() < 0.2 * edge.motion.y.abs() {
                    matrix.add(edge.part, edge.part, own * stiffness(edge, jump.at, -jump.rise));
                }
            }
            let is_tied = |other: &&Edge| {
                let near = 0.1 * edge.motion.y.abs().min(other.motion.y.abs());
                other.rise * edge.rise < 0.0 && other.part != edge.part && other.at - edge.at < near
            };
            if let Some(other) = edges[index + 1..].iter().take(4).find(is_tied) {
                let stiffness = stiffness(edge, other.at.max(edge.at.next_up()), other.rise);
                let [upper, lower] = if edge.part < other.part { [edge, other] } else { [other, edge] };
                matrix.add(edge.part, edge.part, own * stiffness);
                matrix.add(other.part, other.part, other.motion * other.motion.transpose() * stiffness);
                matrix.add(lower.part, upper.part, lower.motion * upper.motion.transpose() * -stiffness);
            }
        }
    }
}
