//! The weight of each signal, in log odds. Written by training/matching/fit.py.

use crate::evidence::Signals;

pub const WEIGHTS: Signals = Signals {
    prior: -2.6,
    name_equal: 2.0,
    name_equal_at_all: 4.5,
    name_similar: 2.6,
    name_replaced: -0.6,
    name_renumbered: 1.4,
    details_equal: 2.2,
    name_in_details: 1.7,
    id_telling: 3.2,
    id_replaced: -1.5,
    id_in_name: 2.0,
    class_equal: 1.3,
    taps_differ: -1.1,
    heading_equal: 1.2,
    place_near: 0.7,
    size_similar: 1.2,
    neighbours_equal: 1.4,
    rank_equal: 0.6,
    screens_unrelated: -3.0,
    nameless: -1.9,
    nameless_place: 1.4,
    nameless_size: 3.6,
};
