//! From the columns of a list to a layer. Tables, point clouds and NumPy lists all come this way.

mod attributes;
mod bins;
mod colors;
mod column;
mod datamine;
mod degrees;
mod doubts;
mod first_rows;
mod geometry;
mod headerless;
mod layer;
mod list;
mod names;
mod numbers;
mod patterns;
mod pose;
mod positions;
mod roles;
mod shape;
pub(super) mod stand_in;

pub(super) use colors::mix;
pub(super) use column::{Column, Data, Labels};
pub(super) use degrees::metres_per_degree;
pub(super) use list::{List, MAX_COLUMNS, MAX_ROWS, unnamed};
pub(super) use names::{EAST, NORTH, Names, UP, find_column, is_among, words};
pub(super) use numbers::Numbers;
pub(super) use positions::draw_in_metres;
pub(super) use shape::Turn;
