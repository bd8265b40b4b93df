//! Takes documents from their paths to their results: discovers, loads, plans, runs and updates them.

pub mod batch;
pub mod documents;
pub mod load;
