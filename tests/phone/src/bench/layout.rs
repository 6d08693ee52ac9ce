//! Where things lie, in millimetres from the middle of the board, with y towards the bottom of the picture.

pub const SCREEN_MM: [f64; 2] = [68.0, 68.0 * 1600.0 / 720.0];
const PHONE_PITCH_MM: f64 = 90.0;
/// Nobody lays a phone down perfectly straight.
const PHONE_SKEW: f64 = 0.03;
/// The arm rests out of sight, and its y axis runs the other way.
const REST: [f64; 2] = [-190.0, 110.0];

pub struct Layout {
    pub half_board: [f64; 2],
    /// The centre of each screen.
    pub phones: Vec<[f64; 2]>,
    pub markers: Vec<[f64; 2]>,
}

impl Layout {
    pub fn new(phones: usize) -> Self {
        let half_row = PHONE_PITCH_MM * phones as f64 / 2.0;
        let (side, end) = (half_row + 10.0, 91.0);
        Self {
            half_board: [side + 14.0, end + 14.0],
            phones: (0..phones).map(|index| [PHONE_PITCH_MM * (index as f64 + 0.5) - half_row, 0.0]).collect(),
            markers: [
                [-1.0, -1.0],
                [-0.3, -1.0],
                [1.0, -1.0],
                [1.0, -0.4],
                [1.0, 0.45],
                [1.0, 1.0],
                [-1.0, 1.0],
                [-1.0, 0.2],
            ]
            .map(|[across, down]| [across * side, down * end])
            .to_vec(),
        }
    }

    /// The point in the axes of phone `index`, from the centre of its screen.
    pub fn relative_to(&self, index: usize, [x, y]: [f64; 2]) -> [f64; 2] {
        let ([x, y], (sin, cos)) = ([x - self.phones[index][0], y - self.phones[index][1]], PHONE_SKEW.sin_cos());
        [x * cos + y * sin, y * cos - x * sin]
    }

    /// Which screen the point is on, and at what share of its width and height.
    pub fn on_screen(&self, point: [f64; 2]) -> Option<(usize, [f64; 2])> {
        let mut shares = (0..self.phones.len()).map(|index| (index, share_of_screen(self.relative_to(index, point))));
        shares.find(|(_, share)| share.iter().all(|share| (0.0..1.0).contains(share)))
    }
}

pub fn share_of_screen(relative: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| relative[axis] / SCREEN_MM[axis] + 0.5)
}

/// From a place on the glass to a pixel of a screen that has been turned anticlockwise.
pub fn as_turned(share: [f64; 2], quarter_turns: u8, size: [f64; 2]) -> [f64; 2] {
    let [across, down] = (0..quarter_turns).fold(share, |[across, down], _| [down, 1.0 - across]);
    [across * size[0], down * size[1]]
}

pub fn to_board([x, y]: [f64; 2]) -> [f64; 2] {
    [REST[0] + x, REST[1] - y]
}

pub fn to_arm([x, y]: [f64; 2]) -> [f64; 2] {
    [x - REST[0], REST[1] - y]
}
