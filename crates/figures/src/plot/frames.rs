//! Which parts of the plane to show.

use super::contours::{Frame, Grid};
use super::scene::Scene;
use super::{FAINT, MAX_VIEWS, quantile};
use crate::chart::Point;
use crate::{hull, padded};

const DRAWS: usize = 3000;
/// This share of the draws gets a view, even if it is only a tail.
const BULK: f64 = 0.2;
/// This share gets a view if it is a peak that lies elsewhere, or is too narrow for the grid.
const NOTABLE: f64 = 0.003;

/// A grid, with the target and the mixture on it.
pub struct View {
    pub grid: Grid,
    pub values: [Vec<f64>; 2],
    /// The density at draws that the view resolves.
    pub heights: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Draw {
    at: Point,
    height: f64,
}

impl View {
    fn new(scene: &Scene, frame: Frame, draws: &[Draw]) -> Self {
        let grid = Grid::new(frame, if scene.mixture.components().len() > 2000 { 90 } else { 180 });
        let view = Self { values: scene.at(&grid.points()), grid, heights: Vec::new() };
        let heights = draws.iter().filter(|draw| view.resolves(draw)).map(|draw| draw.height).collect();
        Self { heights, ..view }
    }

    /// Whether the draw's cell has a corner near its height, and is not just grazed by a peak.
    fn resolves(&self, draw: &Draw) -> bool {
        let corners = |values| self.grid.around(values, &draw.at);
        let is_near = |value: &&f64| (draw.height / 1.5..=draw.height * 1.5).contains(*value);
        let ([a, b], is_inside) = (&self.values, self.grid.frame.holds(&draw.at));
        let higher: Vec<f64> = corners(a).into_iter().zip(corners(b)).map(|(a, b)| a.max(b)).collect();
        is_inside && higher.iter().filter(is_near).count() >= 2
    }
}

/// The view on most of the mass, those on what it misses or blurs, and the share of the mass in none.
pub fn views(scene: &Scene) -> (Vec<View>, f64) {
    let points = scene.outline(DRAWS);
    let [target, mixture] = scene.at(&points);
    let draw = |(index, at): (usize, &Point)| Draw { at: *at, height: target[index].max(mixture[index]) };
    let draws: Vec<Draw> = points.as_chunks().0.iter().enumerate().map(draw).collect();
    let share = |some: &[Draw]| some.len() as f64 / draws.len() as f64;
    let mut views = vec![View::new(scene, frame_around(draws.clone()), &draws)];
    let is_held = |views: &[View], draw: &Draw| views.iter().any(|view| view.grid.frame.holds(&draw.at));
    while views.len() < MAX_VIEWS {
        let missed = draws.iter().filter(|draw| !views.iter().any(|view| view.resolves(draw)));
        let (blurred, outside): (Vec<Draw>, Vec<Draw>) = missed.partition(|draw| is_held(&views, draw));
        let high = faintest(&draws);
        let [peaks, spikes]: [Vec<Draw>; 2] = [&outside, &blurred]
            .map(|some| some.iter().copied().filter(|draw| draw.height >= high).collect());
        let next = if share(&outside) >= BULK {
            Some(frame_around(outside))
        } else if share(&peaks) >= NOTABLE {
            Some(frame_around(peaks))
        } else if share(&spikes) >= NOTABLE {
            close_up(&views, &spikes, share(&spikes) >= BULK)
        } else {
            None
        };
        let Some(frame) = next else { break };
        views.push(View::new(scene, frame, &draws));
    }
    let outside = draws[..DRAWS].iter().filter(|draw| !is_held(&views, draw)).count();
    (views, outside as f64 / DRAWS as f64)
}

/// A frame on blurred draws that is far smaller than the view that holds them. Those beside a jump have none.
fn close_up(views: &[View], blurred: &[Draw], are_many: bool) -> Option<Frame> {
    let top = blurred.iter().max_by(|a, b| a.height.total_cmp(&b.height))?;
    let hosts = views.iter().map(|view| view.grid.frame).filter(|host| host.holds(&top.at));
    let host = hosts.min_by(|a, b| a.area().total_cmp(&b.area()))?;
    let is_near = |draw: &Draw| {
        let (at, centre) = (host.place(&draw.at), host.place(&top.at));
        (0..2)
            .all(|axis| (at[axis] - centre[axis]).abs() < 0.03 * (host.sides[axis][1] - host.sides[axis][0]))
    };
    // Of many narrow peaks, the highest stands for all.
    let one = are_many.then(|| blurred.iter().copied().filter(is_near).collect());
    [blurred.to_vec()]
        .into_iter()
        .chain(one)
        .map(frame_around)
        .find(|frame| frame.area() < host.area() / 10.0)
}

/// The height below which draws do not widen a frame. Half of a very heavy tail's are too low to set it.
fn faintest(draws: &[Draw]) -> f64 {
    let height = |share| quantile(draws.iter().map(|draw| (draw.height, 1.0)), share);
    4.0 * FAINT * height(0.5).max(0.5 * height(0.75))
}

fn frame_around(mut draws: Vec<Draw>) -> Frame {
    let least = faintest(&draws);
    draws.retain(|draw| draw.height >= least);
    let mut draws = &mut draws[..];
    // Each gap that dwarfs what lies on both sides parts two clusters, and the larger stays.
    for axis in [0, 1, 0, 1] {
        draws.sort_by(|a, b| a.at[axis].total_cmp(&b.at[axis]));
        let gap = |index: &usize| draws[*index].at[axis] - draws[index - 1].at[axis];
        let Some(widest) = (1..draws.len()).max_by(|a, b| gap(a).total_cmp(&gap(b))) else { break };
        if gap(&widest) > 0.7 * (draws[draws.len() - 1].at[axis] - draws[0].at[axis]) {
            let (left, right) = draws.split_at_mut(widest);
            draws = if left.len() >= right.len() { left } else { right };
        }
    }
    let frame = Frame { shear: shear(draws), sides: Default::default() };
    // Few draws fall short of the outer contour.
    let margin = 0.06 + 2.0 / (draws.len() as f64).sqrt();
    let side = |axis: usize| match padded(hull(draws.iter().map(|draw| frame.place(&draw.at)[axis])), margin)
    {
        [lo, hi] if lo < hi => [lo, hi],
        _ => [-1.0, 1.0],
    };
    Frame { sides: [0, 1].map(side), ..frame }
}

/// The slope of a ridge that would be a mere line in the plane's own axes, in few digits, or else zero.
fn shear(draws: &[Draw]) -> f64 {
    let mean = [0, 1].map(|axis| draws.iter().map(|draw| draw.at[axis]).sum::<f64>() / draws.len() as f64);
    let centred = || draws.iter().map(|draw| [draw.at[0] - mean[0], draw.at[1] - mean[1]]);
    let moment = |term: &dyn Fn(Point) -> f64| centred().map(term).sum::<f64>();
    let slope = moment(&|[x, y]| x * y) / moment(&|[x, _]| x * x);
    let spread = |slope: f64| moment(&|[x, y]| (y - slope * x).powi(2));
    let short = (0..15).filter_map(|places| format!("{slope:.places$e}").parse().ok());
    let mut good = short.filter(|short| spread(*short) <= 1.05 * spread(slope));
    good.next().filter(|_| spread(slope) < 0.01 * spread(0.0)).unwrap_or(0.0)
}
