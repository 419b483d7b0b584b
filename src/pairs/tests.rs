//! Costs, by counted visits.
