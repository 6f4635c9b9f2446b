//! Simplex steps on a working set of rows. All other rows are taken to keep their residual's sign.

use crate::panels::{self, LANES, Panels};
use crate::vertex::Vertex;
use crate::{Error, Result};

/// A row whose fit moves by less than this share of a step cannot enter the basis.
const SMALLEST_PIVOT: f64 = 1e-9;
/// Far more steps for each row than a run ever takes.
const MOST_STEPS_PER_ROW: usize = 50;

/// A place on an edge where a residual changes sign.
#[derive(Debug, Clone, Copy, Default)]
struct Crossing {
    /// The bits of the distance, which is never negative and so sorts as they do.
    distance: u64,
    place: usize,
}

/// The working set. A row's index in it is its *place*.
#[derive(Debug, Clone, Default)]
pub(crate) struct Simplex {
    values: Panels,
    /// The design's row at each place.
    rows: Vec<usize>,
    /// The place of each slot's row.
    places: Vec<usize>,
    residuals: Vec<f64>,
    /// The side of the fit that each row counts on; 0 in the basis. It is kept, not read off the
    /// residual, so that rounding near 0 cannot undo a step.
    signs: Vec<f64>,
    edge: Vec<f64>,
    /// How fast the fit moves at each place along `edge`.
    rates: Vec<f64>,
    distances: Vec<f64>,
    crossings: Vec<Crossing>,
    /// Empty slots whose edge moves the fit at no row.
    idle: Vec<usize>,
}

impl Simplex {
    /// Takes the rows of the basis and `others`.
    #[inline(always)]
    pub(crate) fn load(&mut self, axes: &Panels, vertex: &Vertex, others: &[usize], residuals: &[f64]) {
        self.rows.clear();
        self.places.clear();
        for row in &vertex.slots {
            self.places.push(self.rows.len());
            self.rows.extend(row);
        }
        let in_basis = self.rows.len();
        self.rows.extend_from_slice(others);
        self.values.reset(self.rows.len(), vertex.slots.len());
        let padded = self.rows.len().next_multiple_of(LANES);
        for vector in [&mut self.residuals, &mut self.signs, &mut self.rates, &mut self.distances] {
            vector.clear();
            vector.resize(padded, 0.0);
        }
        self.crossings.resize(padded + 1, Crossing::default());
        for (place, &row) in self.rows.iter().enumerate() {
            self.values.set_row(place, axes.row(row));
            if place >= in_basis {
                (self.residuals[place], self.signs[place]) = (residuals[row], sign(residuals[row]));
            }
        }
    }

    /// Steps until no edge descends, or one does without end because the set lacks rows.
    /// Returns the number of steps.
    #[inline(always)]
    pub(crate) fn descend(&mut self, vertex: &mut Vertex, pull: &mut [f64]) -> Result<usize> {
        self.idle.clear();
        for steps in 0..MOST_STEPS_PER_ROW * (self.rows.len() + vertex.slots.len()) {
            let Some((slot, along)) = vertex.steepest(pull, &self.idle) else { return Ok(steps) };
            let held = vertex.slots[slot].is_some();
            self.edge.clear();
            self.edge.extend(vertex.edges.row(slot).map(|value| value * sign(along)));
            let count = self.find_crossings();
            match lowest_crossing(&mut self.crossings[..count], &self.rates, along.abs() - f64::from(held)) {
                Some(stop) => self.step(vertex, pull, slot, sign(along), stop),
                None if held => return Ok(steps),
                None => self.idle.push(slot),
            }
        }
        Err(Error::Stalled)
    }

    /// Lists the rows that the fit approaches along the edge, and returns how many there are.
    #[inline(always)]
    fn find_crossings(&mut self) -> usize {
        self.values.times(&self.edge, &mut self.rates);
        let slowest = SMALLEST_PIVOT * panels::length(&self.edge);
        for (((distance, rate), residual), sign) in
            self.distances.iter_mut().zip(&self.rates).zip(&self.residuals).zip(&self.signs)
        {
            let ahead = if residual * sign > 0.0 { residual / rate } else { 0.0 };
            *distance = if rate * sign > slowest { ahead } else { -1.0 };
        }
        let mut count = 0;
        for (place, &distance) in self.distances.iter().enumerate() {
            self.crossings[count] = Crossing { distance: distance.to_bits(), place };
            count += usize::from(distance >= 0.0);
        }
        count
    }

    /// Goes to crossing number `stop`, whose row takes over `slot`, past all crossings before it.
    #[inline(always)]
    fn step(&mut self, vertex: &mut Vertex, pull: &mut [f64], slot: usize, direction: f64, stop: usize) {
        let entering = self.crossings[stop].place;
        let distance = self.distances[entering];
        self.residuals.iter_mut().zip(&self.rates).for_each(|(residual, rate)| *residual -= distance * rate);
        vertex.point.iter_mut().zip(&self.edge).for_each(|(value, change)| *value += distance * change);
        for index in 0..stop {
            let place = self.crossings[index].place;
            self.set_sign(pull, place, -self.signs[place]);
        }
        if vertex.slots[slot].is_some() {
            self.set_sign(pull, self.places[slot], -direction);
        }
        self.set_sign(pull, entering, 0.0);
        self.residuals[entering] = 0.0;
        self.places[slot] = entering;
        vertex.exchange(slot, self.rows[entering], &self.values, entering);
    }

    #[inline(always)]
    fn set_sign(&mut self, pull: &mut [f64], place: usize, sign: f64) {
        self.values.add_row_to(pull, sign - self.signs[place], place);
        self.signs[place] = sign;
    }
}

/// The side of the fit that a residual counts on; 0 for a gap.
#[inline(always)]
pub(crate) fn sign(residual: f64) -> f64 {
    (if residual >= 0.0 { 1.0 } else { 0.0 }) - (if residual < 0.0 { 1.0 } else { 0.0 })
}

/// Finds the lowest point of an edge, a weighted median: the loss falls at the rate `descent`, and
/// each crossing takes twice its row's rate off that. Returns its index, with nearer crossings before it.
fn lowest_crossing(crossings: &mut [Crossing], rates: &[f64], mut descent: f64) -> Option<usize> {
    let braking = |crossings: &[Crossing]| 2.0 * crossings.iter().map(|at| rates[at.place].abs()).sum::<f64>();
    let (mut low, mut high) = (0, crossings.len());
    // Most steps pass few rows, so the probe starts at the nearest and then aims past the goal.
    let mut reach = 0;
    while low < high {
        let probe = reach.min((high - low) / 2);
        let (nearer, at, _) = crossings[low..high].select_nth_unstable_by_key(probe, |crossing| crossing.distance);
        let (before, here) = (braking(nearer), braking(&[*at]));
        if probe > 0 && before >= descent {
            high = low + probe;
        } else if before + here >= descent {
            return Some(low + probe);
        } else {
            descent -= before + here;
            low += probe + 1;
            let expected = descent / (before + here) * (probe + 1) as f64;
            reach = (2.0 * expected).min(crossings.len() as f64) as usize + reach + 2;
        }
    }
    // Rounding alone can exhaust a range that was known to hold the lowest point.
    (high < crossings.len()).then_some(high)
}
