//! Points in a plane, and the perspective maps between planes.

pub type Point = [f64; 2];

/// Top left, top right, bottom right, bottom left.
pub type Quad = [Point; 4];

pub fn distance(from: Point, to: Point) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

pub fn centre(points: &[Point]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64)
}

pub fn rectangle(width: f64, height: f64) -> Quad {
    [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]]
}

/// Whether the point lies in the convex hull of `corners`: then no side of it is free of them.
pub fn surround(corners: &[Point], point: Point) -> bool {
    let mut bearings: Vec<f64> = corners.iter().map(|corner| bearing(point, *corner)).collect();
    bearings.sort_by(f64::total_cmp);
    bearings.extend(bearings.first().map(|first| first + std::f64::consts::TAU));
    corners.len() > 2 && bearings.windows(2).all(|pair| pair[1] - pair[0] <= std::f64::consts::PI)
}

pub fn bearing(from: Point, to: Point) -> f64 {
    (to[1] - from[1]).atan2(to[0] - from[0])
}

/// The map from one plane to another as a camera sees it, at any tilt.
#[derive(Clone, Copy)]
pub struct Homography {
    /// Points are centred and scaled before the fit, which keeps its equations well conditioned.
    from: (Point, f64),
    to: (Point, f64),
    terms: [f64; 8],
}

impl Homography {
    /// The least-squares fit. `None` for fewer than four points, or points along one line.
    pub fn fit(from: &[Point], to: &[Point]) -> Option<Self> {
        let spread = |points: &[Point]| {
            let middle = centre(points);
            (middle, points.iter().map(|&point| distance(point, middle)).sum::<f64>() / points.len() as f64)
        };
        let (from_spread, to_spread) = (spread(from), spread(to));
        let mut equations = [[0.0; 9]; 8];
        for (&source, &target) in from.iter().zip(to) {
            let ([x, y], [u, v]) = (normalised(source, from_spread), normalised(target, to_spread));
            for row in [[x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y, u], [0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y, v]] {
                for (equation, weight) in equations.iter_mut().zip(row) {
                    equation.iter_mut().zip(row).for_each(|(sum, term)| *sum += weight * term);
                }
            }
        }
        Some(Self { from: from_spread, to: to_spread, terms: solve(equations)? })
    }

    pub fn apply(&self, point: Point) -> Point {
        let ([x, y], [a, b, c, d, e, f, g, h]) = (normalised(point, self.from), self.terms);
        let (middle, scale) = self.to;
        let scale = scale / (g * x + h * y + 1.0);
        [(a * x + b * y + c) * scale + middle[0], (d * x + e * y + f) * scale + middle[1]]
    }
}

fn normalised(point: Point, (middle, scale): (Point, f64)) -> Point {
    [(point[0] - middle[0]) / scale, (point[1] - middle[1]) / scale]
}

/// Gauss-Jordan elimination. Normal equations are positive definite, so they need no pivoting.
fn solve(mut rows: [[f64; 9]; 8]) -> Option<[f64; 8]> {
    for column in 0..8 {
        let pivot = Some(rows[column][column]).filter(|&pivot| pivot > 1e-9)?;
        let pivot_row = rows[column].map(|term| term / pivot);
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(pivot_row).for_each(|(term, pivot_term)| *term -= factor * pivot_term);
        }
        rows[column] = pivot_row;
    }
    Some(rows.map(|row| row[8]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_corners_fix_a_perspective() {
        let perspective =
            |[x, y]: Point| [3.0 * x + y + 40.0, 9.0 - 2.0 * y].map(|it| it / (1.0 + x / 900.0 + y / 500.0));
        let corners = rectangle(200.0, 150.0);
        let fitted = Homography::fit(&corners, &corners.map(perspective)).unwrap();
        assert!(distance(fitted.apply([31.0, 77.0]), perspective([31.0, 77.0])) < 1e-6);
    }

    #[test]
    fn points_on_a_line_fix_nothing() {
        let line = [0.0, 1.0, 2.0, 3.0, 4.0].map(|along| [along, 2.0 * along]);
        assert!(Homography::fit(&line, &line).is_none());
        assert!(Homography::fit(&[], &[]).is_none());
    }

    #[test]
    fn a_hull_holds_only_what_lies_inside() {
        let corners = rectangle(10.0, 10.0);
        assert!(surround(&corners, [9.9, 0.1]));
        assert!(!surround(&corners, [10.1, 5.0]) && !surround(&corners, [f64::NAN, 5.0]));
    }
}
